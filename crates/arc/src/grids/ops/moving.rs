//! Primitives that move a scene's chosen objects, or draw rays from them.

use super::arrange::remove;
use super::objects::{Object, Scene};
use super::strokes::{apart, distance, fill, ink, points, put, redrawn};
use crate::Grid;
use crate::grids::cells::{Cells, Point, commonest, minus, plus, rarest, walk};
use crate::grids::values::{Motion, Ways};

/// Applies `motion` to each object about its own centre.
pub fn turn_each(motion: &Motion, scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, remove(scene)?, |object, grid| {
        let center = object.frame.double_center();
        for &(point, color) in &object.cells {
            grid.set(motion.about(center, point).map(|x| x.div_euclid(2)), color);
        }
    }))
}

/// Moves each object by its own width or height.
pub fn hop(ways: &Ways, scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, remove(scene)?, |object, grid| {
        ways.steps().for_each(|step| {
            put(object, [0, 1].map(|axis| step[axis] * object.frame.size[axis]), grid)
        });
    }))
}

/// Moves each object in the direction `ways` until it meets ink or the edge.
pub fn slide(ways: &Ways, scene: &Scene) -> Option<Grid> {
    let (step, mut order) = (ways.single()?, Vec::from_iter(&scene.chosen));
    order.sort_by_key(|object| {
        -(0..2).map(|axis| step[axis] * object.frame.double_center()[axis]).sum::<i32>()
    });
    Some(order.into_iter().fold(remove(scene)?, |mut grid, object| {
        put(object, glide(object, step, &grid, scene.background), &mut grid);
        grid
    }))
}

/// Slides each object toward the unchosen object that `aim` selects.
pub fn attract(scene: &Scene) -> Option<Grid> {
    (!scene.others.is_empty()).then_some(())?;
    let mut moves: Vec<_> =
        scene.chosen.iter().map(|object| (aim(object, scene), object)).collect();
    moves.sort_by_key(|(aim, _)| aim.map(|aim| aim.0));
    Some(moves.into_iter().fold(remove(scene)?, |mut grid, (aim, object)| {
        put(
            object,
            aim.map_or([0, 0], |(_, step)| glide(object, step, &grid, scene.background)),
            &mut grid,
        );
        grid
    }))
}

/// Draws rays from each object in the direction of [`attract`]. With `hits`, paints just the ends.
pub fn point(hits: bool) -> impl Fn(&Scene) -> Option<Grid> {
    move |scene| {
        (!scene.others.is_empty()).then_some(())?;
        Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
            for (&(from, color), (_, step)) in
                object.cells.iter().zip(aim(object, scene).into_iter().cycle())
            {
                let line = walk(&scene.grid, from, step);
                let free = line.clone().take_while(|cell| cell.1 == scene.background).count();
                let (skipped, drawn) = if hits { (free, 1) } else { (0, free) };
                fill(line.map(|cell| cell.0).skip(skipped).take(drawn), color, grid);
            }
        }))
    }
}

/// Draws rays from each object's rarest colour, away from its centre or `through` it.
pub fn fire(through: bool) -> impl Fn(&Scene) -> Option<Grid> {
    move |scene| {
        Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
            let rare =
                rarest(&object.counts).filter(|&rare| Some(rare) != commonest(&object.counts));
            for &(from, color) in object.cells.iter().filter(|cell| Some(cell.1) == rare) {
                let away = minus(from.map(|x| 2 * x), object.frame.double_center());
                let step = away.map(|x| if through { -x.signum() } else { x.signum() });
                let line =
                    walk(&scene.grid, from, step).take(if step == [0, 0] { 0 } else { usize::MAX });
                fill(
                    line.filter(|cell| cell.1 == scene.background).map(|cell| cell.0),
                    color,
                    grid,
                );
            }
        }))
    }
}

/// The offset by which `object` can slide in the direction `step` over background.
fn glide(object: &Object, step: Point, grid: &Grid, background: u8) -> Point {
    let is_free =
        |by: &Point| points(object).all(|point| grid.get(plus(point, *by)) == Some(background));
    (1..).map(|count| step.map(|x| x * count)).take_while(is_free).last().unwrap_or([0, 0])
}

/// The distance and direction to an unchosen object: by preference in the same row or column, then
/// of the same colour, then nearest.
fn aim(object: &Object, scene: &Scene) -> Option<(i32, Point)> {
    let toward = |other: &Object| {
        let [a, b] = [object.frame, other.frame];
        let way = |axis: usize| {
            i32::from(b.corner[axis] >= a.corner[axis] + a.size[axis])
                - i32::from(a.corner[axis] >= b.corner[axis] + b.size[axis])
        };
        let is_diagonal = apart(a, b, 0) == apart(a, b, 1);
        let step = Some([way(0), way(1)])
            .filter(|&step| step != [0, 0] && (step.contains(&0) || is_diagonal))?;
        Some(((!step.contains(&0), ink(other, scene) != ink(object, scene)), distance(a, b), step))
    };
    scene.others.iter().filter_map(|other| toward(other)).min().map(|(_, far, step)| (far, step))
}
