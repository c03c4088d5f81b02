//! Drawing and distance helpers for the primitives on objects.

use super::objects::{Object, Scene};
use crate::Grid;
use crate::grids::cells::{Cells, Frame, Point, commonest, plus, without};

pub fn redrawn(scene: &Scene, mut grid: Grid, draw: impl Fn(&Object, &mut Grid)) -> Grid {
    scene.chosen.iter().for_each(|object| draw(object, &mut grid));
    grid
}

/// The scene's grid, with each chosen object in one `color`.
pub fn repainted(scene: &Scene, color: impl Fn(&Object) -> u8) -> Grid {
    redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        fill(points(object), color(object), grid)
    })
}

pub fn points(object: &Object) -> impl Iterator<Item = Point> {
    object.cells.iter().map(|cell| cell.0)
}

/// The object's commonest ink, or the background if it has no ink.
pub fn ink(object: &Object, scene: &Scene) -> u8 {
    commonest(&without(object.counts, scene.background)).unwrap_or(scene.background)
}

pub fn put(object: &Object, step: Point, grid: &mut Grid) {
    object.cells.iter().for_each(|&(point, color)| grid.set(plus(point, step), color));
}

pub fn fill(points: impl Iterator<Item = Point>, color: u8, grid: &mut Grid) {
    points.for_each(|point| grid.set(point, color));
}

pub fn nearest_other<'a>(object: &Object, scene: &'a Scene) -> Option<&'a Object> {
    scene.others.iter().min_by_key(|other| distance(object.frame, other.frame)).map(AsRef::as_ref)
}

/// The Manhattan distance between the nearest cells of two boxes.
pub fn distance(a: Frame, b: Frame) -> i32 {
    apart(a, b, 0) + apart(a, b, 1)
}

pub fn apart(a: Frame, b: Frame, axis: usize) -> i32 {
    (((a.double_center()[axis] - b.double_center()[axis]).abs() - a.size[axis] - b.size[axis]) / 2
        + 1)
    .max(0)
}
