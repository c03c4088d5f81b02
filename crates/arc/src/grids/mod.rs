//! The Abstraction and Reasoning Corpus: functions from grids to grids.

mod assemble;
pub(crate) mod cells;
pub(crate) mod ops;
mod picture;
mod primitives;
mod ranking;
mod tasks;
pub(crate) mod values;

use std::sync::Arc;

use dreamcoder_language::{
    Domain, Example, Likelihood, Picture, Primitive, Task, TaskSets, Tuning,
};

/// The domain of ARC puzzles.
pub struct Grids;

impl Domain for Grids {
    fn name(&self) -> &str {
        "arc"
    }

    fn primitives(&self) -> Vec<Primitive> {
        primitives::all()
    }

    fn likelihood(&self) -> Likelihood {
        Likelihood::Assembled(Arc::new(Self))
    }

    /// There are many primitives and few uses of each, and a piece may end up in any slot.
    fn tuning(&self) -> Tuning {
        Tuning { pseudo_count: 2.0, has_bigrams: false, ..Tuning::default() }
    }

    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        Some(picture::paint)
    }

    fn draw(&self, examples: &[Example]) -> Option<String> {
        picture::draw(examples)
    }

    fn bundled_tasks(&self) -> TaskSets {
        tasks::generate()
    }
}
