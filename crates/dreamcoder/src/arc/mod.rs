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

mod attempts;
mod files;
mod outline;
mod page;
mod puzzle;
mod score;
mod submission;

pub use attempts::Attempts;
pub use files::{Malformed, Puzzles, read_tasks_for, read_tasks_in};
pub use puzzle::{Puzzle, Test};
pub use score::Score;
pub use submission::{Entry, Submission};

use std::sync::Arc;

use crate::domains::Grids;
use crate::{Model, StoreError};

/// The model that is built in. It fails only if the primitives have changed since its export.
pub fn shipped_model() -> Result<Model, StoreError> {
    let manifest = include_bytes!("../../models/arc/run.json");
    let network = include_bytes!("../../models/arc/network.safetensors");
    crate::shipped::model(Arc::new(Grids), manifest, network)
}
