//! Bringing a grid to a given width and height.

use super::geometry::{pad, unit};
use crate::Grid;
use crate::grids::cells::{Cells, Frame, commonest, tally, without};
use crate::grids::values::{Color, Number};

pub type Resize = fn([usize; 2], &Grid) -> Option<Grid>;

pub const RESIZINGS: [(&str, Resize); 11] = [
    ("stretch", |size, grid| stretch(size, grid, true)),
    ("sample", |size, grid| stretch(size, grid, false)),
    ("inset", |size, grid| pad(&stretch(size.map(|side| side.saturating_sub(2)), grid, true)?)),
    ("tile", tile),
    ("continue", |size, grid| tile(size, &unit(grid)?)),
    ("reflect", |[width, height], grid| {
        let fold = |at: usize, side: usize| (at % (2 * side)).min(2 * side - 1 - at % (2 * side));
        Grid::from_fn(width, height, |x, y| grid.at(fold(x, grid.width), fold(y, grid.height)))
    }),
    ("top_left", |size, grid| window([0, 0], size, grid)),
    ("top_right", |size, grid| window([2, 0], size, grid)),
    ("bottom_left", |size, grid| window([0, 2], size, grid)),
    ("bottom_right", |size, grid| window([2, 2], size, grid)),
    ("centered", |size, grid| window([1, 1], size, grid)),
];

/// A black grid whose first `count` cells, in reading order, have `color`.
pub fn gauge(
    &Number(width): &Number,
    &Number(height): &Number,
    &Number(count): &Number,
    &Color(color): &Color,
) -> Option<Grid> {
    Grid::from_fn(width.into(), height.into(), |x, y| {
        if y * usize::from(width) + x < count.into() { color } else { 0 }
    })
}

/// Rescales the grid. A shrunk block becomes its commonest colour, or ink if `prefers_ink`.
fn stretch([width, height]: [usize; 2], grid: &Grid, prefers_ink: bool) -> Option<Grid> {
    let divides = |a: usize, b: usize| a.is_multiple_of(b) || b.is_multiple_of(a) || a > 2 * b;
    (width * height > 0 && divides(grid.width, width) && divides(grid.height, height))
        .then_some(())?;
    let background = grid.background();
    let block = |at: usize, new: usize, old: usize| {
        at * old / new..((at + 1) * old / new).max(at * old / new + 1)
    };
    Grid::from_fn(width, height, |x, y| {
        let counts = tally(
            block(y, height, grid.height)
                .flat_map(|y| block(x, width, grid.width).map(move |x| grid.at(x, y))),
        );
        commonest(&if prefers_ink { without(counts, background) } else { counts })
            .unwrap_or(background)
    })
}

fn tile([width, height]: [usize; 2], grid: &Grid) -> Option<Grid> {
    Grid::from_fn(width, height, |x, y| grid.at(x % grid.width, y % grid.height))
}

/// Crops or pads to `size`. On each axis, `halves` aligns to the start (0), centre (1) or end (2).
fn window(halves: [i32; 2], size: [usize; 2], grid: &Grid) -> Option<Grid> {
    let size = size.map(|side| side as i32);
    grid.cut(Frame {
        corner: [0, 1].map(|axis| (grid.frame().size[axis] - size[axis]) * halves[axis] / 2),
        size,
    })
}
