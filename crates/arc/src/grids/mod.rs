//! The Abstraction and Reasoning Corpus: functions from grids to grids.

pub(crate) mod cells;
pub(crate) mod ops;
mod picture;
mod primitives;
mod ranking;
mod search;
mod tasks;
pub(crate) mod values;

pub use search::GridSearch;

use std::sync::Arc;

use dreamcoder_language::{Example, Likelihood, Primitive, Schema, Task, TaskSets, Type};
use dreamcoder_search::{Domain, Picture, Portfolio, Tuning};

use crate::Grid;

/// The domain of ARC puzzles.
pub struct Grids;

impl Grids {
    /// The type of every puzzle's program.
    pub(crate) fn request() -> Type {
        Type::function(vec![Grid::ty()], Grid::ty())
    }
}

impl Domain for Grids {
    fn name(&self) -> &str {
        "arc"
    }

    fn primitives(&self) -> Vec<Primitive> {
        primitives::all()
    }

    fn likelihood(&self) -> Likelihood {
        Likelihood::Ranked(Arc::new(Self))
    }

    fn portfolio(&self) -> Portfolio {
        GridSearch::default().portfolio()
    }

    fn schema(&self) -> Schema {
        Schema::new(self.likelihood(), &self.primitives(), Some(Self::request()))
    }

    fn facts(&self, example: &Example) -> Vec<(&'static str, i64)> {
        let grids = example.inputs.first().and_then(|input| Grid::read(input).ok());
        let pair = grids.zip(Grid::read(&example.output).ok());
        pair.map_or_else(Vec::new, |(input, output)| ranking::stated_facts([&input, &output]))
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
