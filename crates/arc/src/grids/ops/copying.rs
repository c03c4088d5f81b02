//! Primitives that copy a scene's chosen objects.

use super::arrange::{pile, remove};
use super::geometry::overlay;
use super::objects::Scene;
use super::strokes::{fill, ink, nearest_other, points, redrawn};
use crate::Grid;
use crate::grids::cells::{Cells, Frame, Point, STEPS, minus, plus, walk};
use crate::grids::values::{Motion, Ways};

/// Adds each object's mirror image beside it, on the sides in `ways`.
pub fn unfold(ways: &Ways, scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        for (step, &(point, color)) in
            ways.steps().flat_map(|step| object.cells.iter().map(move |cell| (step, cell)))
        {
            let across = |axis: usize| {
                object.frame.double_center()[axis] + step[axis] * object.frame.size[axis]
                    - point[axis]
            };
            grid.set(
                [0, 1].map(|axis| if step[axis] == 0 { point[axis] } else { across(axis) }),
                color,
            );
        }
    }))
}

/// Adds each object's images under `motion`, about the centre of the nearest unchosen object.
pub fn orbit(motion: &Motion, scene: &Scene) -> Option<Grid> {
    let mut grid = Grid::clone(&scene.grid);
    for object in &scene.chosen {
        let center = nearest_other(object, scene)?.frame.double_center();
        for &(mut point, color) in &object.cells {
            for _ in 0..3 {
                point = motion.about(center, point).map(|x| x.div_euclid(2));
                if grid.get(point) == Some(scene.background) {
                    grid.set(point, color);
                }
            }
        }
    }
    Some(grid)
}

/// Repeats the first object toward each unchosen object, in that object's colour. The step is the
/// longest at which a copy covers that object, preferring copies that hit no other ink.
pub fn march(scene: &Scene) -> Option<Grid> {
    let (model, mut grid) = (&scene.chosen[0], Grid::clone(&scene.grid));
    for other in scene.others.iter().take(8) {
        let shifts = |way: Point| (1..=8).map(move |count| way.map(|x| x * count));
        let covers = |step: &Point| {
            points(other).all(|point| points(model).any(|own| plus(own, *step) == point))
        };
        let is_clear = |step: &Point| {
            points(model).all(|own| {
                scene.grid.get(plus(own, *step)).is_none_or(|cell| {
                    cell == scene.background || other.counts[usize::from(cell)] > 0
                })
            })
        };
        let steps = STEPS
            .into_iter()
            .flat_map(shifts)
            .filter(|step| model.cells.len() <= 30 && covers(step));
        let Some(step) =
            steps.min_by_key(|step| (!is_clear(step), -(step[0].abs().max(step[1].abs()))))
        else {
            continue;
        };
        for (point, _) in points(model)
            .flat_map(|own| walk(&scene.grid, own, step))
            .filter(|cell| cell.1 == scene.background)
        {
            grid.set(point, ink(other, scene));
        }
    }
    Some(grid)
}

/// Centres a copy of the first object on each unchosen object.
pub fn copy_onto(scene: &Scene) -> Option<Grid> {
    let (model, mut grid) = (&scene.chosen[0], Grid::clone(&scene.grid));
    for other in &scene.others {
        let step = minus(other.frame.double_center(), model.frame.double_center())
            .map(|x| x.div_euclid(2));
        let ink = model.cells.iter().filter(|cell| cell.1 != scene.background);
        ink.for_each(|&(point, color)| grid.set(plus(point, step), color));
    }
    Some(grid)
}

/// Copies each object, turned and scaled as needed, to wherever unchosen ink matches part of it.
/// The copies that match the most ink are placed first.
pub fn imitate(scene: &Scene) -> Option<Grid> {
    let (mut rest, mut grid, mut copies) = (remove(scene)?, Grid::clone(&scene.grid), Vec::new());
    let ink: Vec<_> = scene.others.iter().flat_map(|other| &other.cells).collect();
    let size: usize = scene.chosen.iter().map(|model| model.cells.len()).sum();
    (scene.chosen.len() <= 6
        && (2..=80).contains(&size)
        && (1..=80).contains(&ink.len())
        && scene.chosen.len() <= scene.others.len())
    .then_some(())?;
    let poses = (1..=3).flat_map(|scale| Motion::all().map(move |motion| (scale, motion)));
    for (model, (scale, motion)) in
        scene.chosen.iter().flat_map(|model| poses.clone().map(move |pose| (model, pose)))
    {
        let area = (scale * scale) as usize;
        if scale > 1
            && (area * model.cells.len() > 200
                || scene.others.iter().all(|other| other.cells.len() < area))
        {
            continue;
        }
        let block = |point: Point| {
            Frame { corner: motion.of(point).map(|x| x * scale), size: [scale; 2] }.points()
        };
        let turned: std::rc::Rc<[_]> = model
            .cells
            .iter()
            .flat_map(|&(point, color)| block(point).map(move |at| (at, color)))
            .collect();
        let anchors = turned
            .iter()
            .flat_map(|from| ink.iter().filter(|to| to.1 == from.1).map(|to| minus(to.0, from.0)));
        let mut steps: Vec<_> = anchors.collect();
        steps.sort_unstable();
        for votes in steps.chunk_by(|a, b| a == b) {
            let is_free = |&(point, color): &(Point, u8)| {
                rest.get(plus(point, votes[0]))
                    .is_none_or(|cell| cell == color || cell == scene.background)
            };
            if turned.iter().all(is_free) {
                copies.push((
                    std::cmp::Reverse(votes.len()),
                    (scale, motion.0),
                    turned.clone(),
                    votes[0],
                ));
            }
        }
    }
    copies.sort_by_key(|copy| (copy.0, copy.1));
    for (matched, _, turned, step) in copies {
        let cells = turned.iter().map(|&(point, color)| (plus(point, step), color));
        if cells.clone().filter(|&(point, color)| rest.get(point) == Some(color)).count()
            == matched.0
        {
            cells.clone().for_each(|(point, color)| grid.set(point, color));
            fill(cells.map(|cell| cell.0), scene.background, &mut rest);
        }
    }
    Some(grid)
}

/// Overlays all the objects, and draws the result behind each one.
pub fn share(scene: &Scene) -> Option<Grid> {
    let (all, mut grid) = (pile(scene)?, Grid::clone(&scene.grid));
    for object in &scene.chosen {
        let both = overlay(&scene.grid.cut(object.frame)?, &all)?;
        object.frame.points().zip(both.cells).for_each(|(point, color)| grid.set(point, color));
    }
    Some(grid)
}
