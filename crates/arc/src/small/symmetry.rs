//! Flipping, turning, cutting and stacking, each in only one direction.

use std::sync::Arc;

use dreamcoder_language::{Primitive, Task, Type};
use dreamcoder_search::Domain;

use super::{cut, objects, rotate_cw, stack, unary, x_mirror};
use crate::Grid;

/// The language for ARC's symmetry tasks. It has no tasks of its own.
pub struct Symmetry;

impl Symmetry {
    /// Turns a `grid -> grid` task into one of this language. As in the original, its input has a
    /// type of its own, here a list of one grid, which only the primitive `input` can open.
    pub fn wrap(task: &mut Task) {
        task.request = Type::function(vec![Type::list(Grid::ty())], Grid::ty());
        let examples = task.examples.iter_mut().map(|example| &mut example.inputs);
        for inputs in examples.chain(task.test.iter_mut().map(|test| &mut test.inputs)) {
            *inputs = vec![std::mem::take(inputs).into()];
        }
    }
}

impl Domain for Symmetry {
    fn name(&self) -> &str {
        "symmetry"
    }

    fn primitives(&self) -> Vec<Primitive> {
        let binary = |name, function: fn(&Grid, &Grid) -> Option<Grid>| {
            Primitive::function(name, move |a: Arc<Grid>, b: Arc<Grid>| {
                function(&a, &b).map(Arc::new)
            })
        };
        vec![
            Primitive::function("input", |input: Vec<Arc<Grid>>| input.into_iter().next()),
            unary("object", |grid| cut(grid, objects(grid).flatten())),
            unary("x_mirror", x_mirror),
            unary("rotate_cw", rotate_cw),
            unary("left_half", |grid| {
                Grid::from_fn(grid.width / 2, grid.height, |x, y| grid.at(x, y))
            }),
            binary("overlay", overlay),
            binary("combine_grids_vertically", stack),
        ]
    }
}

fn overlay(front: &Grid, back: &Grid) -> Option<Grid> {
    let cells = front.cells.iter().zip(&back.cells).map(|(&a, &b)| if a == 0 { b } else { a });
    (front.size() == back.size()).then(|| Grid { cells: cells.collect(), ..*front })
}
