//! ARC, the Abstraction and Reasoning Corpus (Chollet, 2019): domain, files, submissions and score.

mod attempts;
mod files;
mod grid;
mod grids;
mod outline;
mod page;
mod puzzle;
mod score;
pub mod small;
mod submission;

pub use attempts::Attempts;
pub use files::{Malformed, Puzzles, read_tasks_for, read_tasks_in};
pub use grid::Grid;
pub use grids::{GridSearch, Grids};
pub use puzzle::{Puzzle, Test};
pub use score::Score;
pub use submission::{Entry, Submission};

use std::sync::Arc;

use dreamcoder_learn::{Model, StoreError};

/// The model that is built in. It fails only if the primitives have changed since its export.
pub fn shipped_model() -> Result<Model, StoreError> {
    let manifest = include_bytes!("../model/run.json");
    let network = include_bytes!("../model/network.safetensors");
    Model::built_in(Arc::new(Grids), manifest, network)
}
