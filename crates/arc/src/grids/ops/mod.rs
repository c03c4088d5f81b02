//! The implementations of the grid primitives, by topic. "Ink" is any cell that is not background.

pub mod arrange;
pub mod colors;
pub mod copying;
pub mod fields;
pub mod geometry;
pub mod lines;
pub mod masks;
pub mod moving;
pub mod objects;
pub mod repair;
pub mod resize;
mod strokes;
pub mod tables;
pub mod topology;
pub mod traits;
