//! Types and terms: their structure, inference, parsing and printing.

mod infer;
mod inlining;
mod parse;
mod readable;
mod term;
mod types;
mod unify;

pub use infer::TypeError;
pub use parse::{MAX_NESTING, SyntaxError, is_stitch_notation};
pub use term::{Invention, Term};
pub use types::Type;
pub use unify::{Instance, Unifier};

use std::hash::{BuildHasher, Hash};

/// A hash that is the same in every run.
#[inline]
pub fn fingerprint(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// The start of a user's `text`, short enough for a message and safe for a terminal.
pub fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    start.replace(char::is_control, "\u{fffd}") + if start.len() < text.len() { "..." } else { "" }
}
