//! The Abstraction and Reasoning Corpus: its files, its two attempts per test input, and its score.
//!
//! ```no_run
//! use dreamcoder::arc::{self, Puzzles, Submission};
//! use dreamcoder::{Effort, Resources};
//!
//! let puzzles = Puzzles::read("tasks".as_ref())?;
//! let mut submission = Submission::new(&puzzles.list);
//! submission.solve(&arc::shipped_model()?, Effort::Steps(100_000), &Resources::default(), |_, _| {})?;
//! println!("{}", submission.to_json());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use dreamcoder_arc::{
    Entry, Grid, Malformed, Puzzle, Puzzles, Score, Submission, Test, shipped_model,
};
