//! Primitives from scenes back to grids, which draw or recolour a scene's chosen objects.

use super::geometry::turn;
use super::objects::{Object, Scene};
use super::strokes::{fill, ink, nearest_other, points, put, redrawn, repainted};
use crate::Grid;
use crate::grids::cells::{Cells, Frame, minus, plus, rarest};
use crate::grids::values::{Color, Motion};

/// The chosen objects on a blank grid.
pub fn draw(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, scene.grid.blank(), |object, grid| put(object, [0, 0], grid)))
}

/// The grid with the chosen objects erased.
pub fn remove(scene: &Scene) -> Option<Grid> {
    Some(repainted(scene, |_| scene.background))
}

/// The contents of the first object's bounding box.
pub fn cut(scene: &Scene) -> Option<Grid> {
    scene.grid.cut(scene.chosen[0].frame)
}

/// The contents of the first object's bounding box, with a margin of one cell.
pub fn surroundings(scene: &Scene) -> Option<Grid> {
    scene.grid.cut(scene.chosen[0].frame.grown(1))
}

/// The outline of each object's bounding box, in the object's colour.
pub fn rims(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, scene.grid.blank(), |object, grid| {
        let rim = object.frame.points().filter(|&point| !object.frame.grown(-1).contains(point));
        fill(rim, ink(object, scene), grid);
    }))
}

/// Each object's bounding box, filled with the object's colour.
pub fn boxes(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, scene.grid.blank(), |object, grid| {
        fill(object.frame.points(), ink(object, scene), grid)
    }))
}

/// The central cells of each object's bounding box.
pub fn centers(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, scene.grid.blank(), |object, grid| {
        let center = object.frame.double_center();
        let middle = Frame { corner: center.map(|x| x / 2), size: center.map(|x| 1 + x % 2) };
        fill(middle.points(), ink(object, scene), grid);
    }))
}

/// Paints each object in its commonest ink.
pub fn flatten(scene: &Scene) -> Option<Grid> {
    Some(repainted(scene, |object| ink(object, scene)))
}

/// Paints each object in its rarest colour.
pub fn stain(scene: &Scene) -> Option<Grid> {
    Some(repainted(scene, |object| rarest(&object.counts).unwrap_or(0)))
}

/// Reverses each object's colours in order of appearance, which turns nested rings inside out.
pub fn evert(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        let mut order = Vec::new();
        for &(_, color) in &object.cells {
            if !order.contains(&color) {
                order.push(color);
            }
        }
        let opposite = |color| {
            let from_end = order.iter().rev().position(|&other| other == color);
            from_end.map_or(color, |at| order[at])
        };
        object.cells.iter().for_each(|&(point, color)| grid.set(point, opposite(color)));
    }))
}

/// Paints each object in the colour of the nearest unchosen object.
pub fn borrow(scene: &Scene) -> Option<Grid> {
    (!scene.others.is_empty()).then_some(())?;
    Some(repainted(scene, |object| {
        nearest_other(object, scene).map_or(0, |other| ink(other, scene))
    }))
}

/// Paints each object in the colours of an unchosen object of the same shape.
pub fn liken(scene: &Scene) -> Option<Grid> {
    (!scene.others.is_empty()).then_some(())?;
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        let step = |other: &Object| minus(object.frame.corner, other.frame.corner);
        let is_alike = |other: &&std::sync::Arc<Object>| {
            points(other).map(|point| plus(point, step(other))).eq(points(object))
        };
        if let Some(other) = scene.others.iter().find(is_alike) {
            put(other, step(other), grid);
        }
    }))
}

/// Overlays the objects with their centres aligned, the first in front.
pub fn pile(scene: &Scene) -> Option<Grid> {
    let size = [0, 1]
        .map(|axis| scene.chosen.iter().map(|object| object.frame.size[axis]).max().unwrap_or(0));
    let empty = Grid::from_fn(size[0] as usize, size[1] as usize, |_, _| scene.background)?;
    Some(scene.chosen.iter().rev().fold(empty, |mut grid, object| {
        let step = minus(minus(size, object.frame.size).map(|x| x / 2), object.frame.corner);
        let ink = object.cells.iter().filter(|cell| cell.1 != scene.background);
        ink.for_each(|&(point, color)| grid.set(plus(point, step), color));
        grid
    }))
}

/// One cell per object, in its commonest ink, keeping the objects' rows and columns.
pub fn summary(scene: &Scene) -> Option<Grid> {
    let [columns, rows] = [0, 1].map(|axis| {
        let mut spans: Vec<_> = scene
            .chosen
            .iter()
            .map(|o| [o.frame.corner[axis], o.frame.corner[axis] + o.frame.size[axis]])
            .collect();
        spans.sort_unstable();
        spans.dedup_by(|later, first| later[0] < first[1]);
        spans
    });
    let mut grid = Grid::from_fn(columns.len(), rows.len(), |_, _| scene.background)?;
    for object in &scene.chosen {
        let place = |spans: &[[i32; 2]], axis: usize| {
            spans.partition_point(|span| span[0] <= object.frame.corner[axis]) as i32 - 1
        };
        grid.set([place(&columns, 0), place(&rows, 1)], ink(object, scene));
    }
    Some(grid)
}

/// A row with one cell per object, in order.
pub fn list(scene: &Scene) -> Option<Grid> {
    Grid::from_fn(scene.chosen.len(), 1, |x, _| ink(&scene.chosen[x], scene))
}

/// The first 12 objects' bounding boxes in a row, or with `is_column` in a column.
pub fn line_up(is_column: bool) -> impl Fn(&Scene) -> Option<Grid> {
    move |scene| {
        let facing = if is_column { Motion::AS_IS } else { Motion::TRANSPOSE };
        let parts = scene
            .chosen
            .iter()
            .take(12)
            .map(|object| turn(&facing, &scene.grid.cut(object.frame)?));
        let parts: Vec<_> = parts.collect::<Option<_>>()?;
        let rows: Vec<_> = parts.iter().flat_map(Grid::rows).collect();
        let width = parts.iter().map(|part| part.width).max()?;
        turn(
            &facing,
            &Grid::from_fn(width, rows.len(), |x, y| {
                rows[y].get(x).copied().unwrap_or(scene.background)
            })?,
        )
    }
}

pub fn color(scene: &Scene) -> Option<Color> {
    Some(Color(ink(&scene.chosen[0], scene)))
}
