//! The Abstraction and Reasoning Corpus: functions from grids to grids.

mod picture;
mod tasks;

use dreamcoder_language::{Domain, Example, Grid, Picture, Primitive, Task, TaskSets};

/// The domain of ARC puzzles.
pub struct Grids;

impl Domain for Grids {
    fn name(&self) -> &str {
        "arc"
    }

    fn primitives(&self) -> Vec<Primitive> {
        let flip = |grid: std::sync::Arc<Grid>| {
            Grid::from_fn(grid.width, grid.height, |x, y| grid.at(x, grid.height - 1 - y))
                .map(std::sync::Arc::new)
        };
        vec![Primitive::function("flip", flip)]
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
