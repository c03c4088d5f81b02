//! What the primitives do, on plain Rust values. The search calls the same functions.

pub mod date;
pub mod layout;
pub mod number;
pub mod pattern;
pub mod text;
