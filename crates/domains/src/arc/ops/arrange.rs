//! From objects back to grids: drawing, cutting out, copying and moving them.

use dreamcoder_language::Grid;

use super::geometry::{overlay, turn};
use super::objects::{Object, Scene};
use crate::arc::cells::{
    Cells, Frame, Point, STEPS, commonest, minus, plus, rarest, walk, without,
};
use crate::arc::values::{Color, Motion, Ways};

/// Only the chosen ones.
pub fn draw(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, scene.grid.blank(), |object, grid| put(object, [0, 0], grid)))
}

/// The grid without them.
pub fn remove(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        fill(points(object), scene.background, grid)
    }))
}

/// What is in the box of the first.
pub fn cut(scene: &Scene) -> Option<Grid> {
    scene.grid.cut(scene.chosen[0].frame)
}

/// The box of each, filled with its colour.
pub fn boxes(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, scene.grid.blank(), |object, grid| {
        fill(object.frame.points(), ink(object, scene), grid)
    }))
}

/// The middle cells of the box of each.
pub fn centers(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, scene.grid.blank(), |object, grid| {
        let center = object.frame.double_center();
        let middle = Frame { corner: center.map(|x| x / 2), size: center.map(|x| 1 + x % 2) };
        fill(middle.points(), ink(object, scene), grid);
    }))
}

/// Each all in its commonest ink.
pub fn flatten(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        fill(points(object), ink(object, scene), grid)
    }))
}

/// Each all in its rarest colour.
pub fn stain(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        fill(points(object), rarest(&object.counts).unwrap_or(0), grid)
    }))
}

/// In each, the colours from the outside in are put in reverse order.
pub fn evert(scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        let mut order = Vec::new();
        object
            .cells
            .iter()
            .for_each(|cell| order.extend(Some(cell.1).filter(|color| !order.contains(color))));
        let opposite = |color| {
            order
                .iter()
                .rev()
                .zip(&order)
                .find(|pair| *pair.1 == color)
                .map_or(color, |pair| *pair.0)
        };
        object.cells.iter().for_each(|&(point, color)| grid.set(point, opposite(color)));
    }))
}

/// Each takes the colour of the nearest of the others.
pub fn borrow(scene: &Scene) -> Option<Grid> {
    (!scene.others.is_empty()).then_some(())?;
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        let nearest = scene.others.iter().min_by_key(|other| distance(object.frame, other.frame));
        fill(points(object), nearest.map_or(0, |other| ink(other, scene)), grid);
    }))
}

/// Each takes the colour of another that has its shape.
pub fn liken(scene: &Scene) -> Option<Grid> {
    (!scene.others.is_empty()).then_some(())?;
    Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
        let step = |other: &Object| minus(object.frame.corner, other.frame.corner);
        let is_alike = |other: &&std::sync::Arc<Object>| {
            points(other).map(|point| plus(point, step(other))).eq(points(object))
        };
        scene
            .others
            .iter()
            .find(is_alike)
            .into_iter()
            .for_each(|other| put(other, step(other), grid));
    }))
}

/// Each in its own box.
pub fn turn_each(motion: &Motion, scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, remove(scene)?, |object, grid| {
        let center = object.frame.double_center();
        for &(point, color) in &object.cells {
            grid.set(
                plus(motion.of(minus(point.map(|x| 2 * x), center)), center)
                    .map(|x| x.div_euclid(2)),
                color,
            );
        }
    }))
}

/// Each with its mirror image beside it, on these sides.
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

/// Each moved by its own size.
pub fn hop(ways: &Ways, scene: &Scene) -> Option<Grid> {
    Some(redrawn(scene, remove(scene)?, |object, grid| {
        ways.steps().for_each(|step| {
            put(object, [0, 1].map(|axis| step[axis] * object.frame.size[axis]), grid)
        });
    }))
}

/// Each moves this way until it meets ink or the edge.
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

/// Each moves to the nearest of the others, one in line with it and of its colour first.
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

/// Each sends a line to where [`attract`] would move it, and with `hits`, colours only what it hits.
pub fn point(hits: bool) -> impl Fn(&Scene) -> Option<Grid> {
    move |scene| {
        (!scene.others.is_empty()).then_some(())?;
        Some(redrawn(scene, Grid::clone(&scene.grid), |object, grid| {
            for (&(from, color), (_, step)) in
                object.cells.iter().zip(aim(object, scene).into_iter().cycle())
            {
                let line = walk(&scene.grid, from, step);
                let free = line.clone().take_while(|cell| cell.1 == scene.background).count();
                fill(
                    line.map(|cell| cell.0).take(free + usize::from(hits)).skip(if hits {
                        free
                    } else {
                        0
                    }),
                    color,
                    grid,
                );
            }
        }))
    }
}

/// The rarest colour of each shoots away from its middle, or with `through`, across it.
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

/// Each with its images under `motion`, about the middle of the nearest of the others.
pub fn orbit(motion: &Motion, scene: &Scene) -> Option<Grid> {
    let mut grid = Grid::clone(&scene.grid);
    for object in &scene.chosen {
        let center = scene
            .others
            .iter()
            .min_by_key(|other| distance(object.frame, other.frame))?
            .frame
            .double_center();
        for &(mut point, color) in &object.cells {
            for _ in 0..3 {
                point = plus(motion.of(minus(point.map(|x| 2 * x), center)), center)
                    .map(|x| x.div_euclid(2));
                fill(
                    Some(point).filter(|&at| grid.get(at) == Some(scene.background)).into_iter(),
                    color,
                    &mut grid,
                );
            }
        }
    }
    Some(grid)
}

/// Copies of the first, again and again, toward each of the others and in its colour. The step is
/// the longest at which a copy covers that.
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

/// A copy of the first on the middle of each of the others.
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

/// Copies of each, turned and enlarged if need be, wherever the other ink is a part of it. The copies that
/// explain most ink go first.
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
        if scale > 1
            && scene.others.iter().all(|other| other.cells.len() < (scale * scale) as usize)
        {
            continue;
        }
        let block = |point: Point| {
            Frame { corner: motion.of(point).map(|x| x * scale), size: [scale; 2] }.points()
        };
        let turned: Vec<_> = model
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
            let cells: Vec<_> =
                turned.iter().map(|&(point, color)| (plus(point, votes[0]), color)).collect();
            if cells.iter().all(|&(point, color)| {
                rest.get(point).is_none_or(|cell| cell == color || cell == scene.background)
            }) {
                copies.push((std::cmp::Reverse(votes.len()), (scale, motion.0), cells));
            }
        }
    }
    copies.sort_by_key(|copy| (copy.0, copy.1));
    for (matched, _, cells) in copies {
        if cells.iter().filter(|&&(point, color)| rest.get(point) == Some(color)).count()
            == matched.0
        {
            cells.iter().for_each(|&(point, color)| grid.set(point, color));
            fill(cells.iter().map(|cell| cell.0), scene.background, &mut rest);
        }
    }
    Some(grid)
}

/// All on top of each other, middle on middle, the first in front.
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

/// Each gets the ink of all, behind its own.
pub fn share(scene: &Scene) -> Option<Grid> {
    let (all, mut grid) = (pile(scene)?, Grid::clone(&scene.grid));
    for object in &scene.chosen {
        let both = overlay(&scene.grid.cut(object.frame)?, &all)?;
        fill_with(object.frame, &both, &mut grid);
    }
    Some(grid)
}

/// One cell for each, in its commonest ink, laid out as they lie.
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

/// A row with one cell for each, in order.
pub fn list(scene: &Scene) -> Option<Grid> {
    Grid::from_fn(scene.chosen.len(), 1, |x, _| ink(&scene.chosen[x], scene))
}

/// Their boxes side by side, or with `is_column` one above the other.
pub fn line_up(is_column: bool) -> impl Fn(&Scene) -> Option<Grid> {
    move |scene| {
        let facing = Motion(if is_column { 0 } else { 4 });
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

fn redrawn(scene: &Scene, mut grid: Grid, draw: impl Fn(&Object, &mut Grid)) -> Grid {
    scene.chosen.iter().for_each(|object| draw(object, &mut grid));
    grid
}

fn points(object: &Object) -> impl Iterator<Item = Point> {
    object.cells.iter().map(|cell| cell.0)
}

/// Its commonest colour but for the background, unless that is all it has.
fn ink(object: &Object, scene: &Scene) -> u8 {
    commonest(&without(object.counts, scene.background)).unwrap_or(scene.background)
}

fn put(object: &Object, step: Point, grid: &mut Grid) {
    object.cells.iter().for_each(|&(point, color)| grid.set(plus(point, step), color));
}

fn fill(points: impl Iterator<Item = Point>, color: u8, grid: &mut Grid) {
    points.for_each(|point| grid.set(point, color));
}

fn fill_with(frame: Frame, part: &Grid, grid: &mut Grid) {
    frame.points().zip(&part.cells).for_each(|(point, &color)| grid.set(point, color));
}

/// How far `object` gets by steps over the background.
fn glide(object: &Object, step: Point, grid: &Grid, background: u8) -> Point {
    let is_free =
        |by: &Point| points(object).all(|point| grid.get(plus(point, *by)) == Some(background));
    (1..).map(|count| step.map(|x| x * count)).take_while(is_free).last().unwrap_or([0, 0])
}

/// The cells between two boxes, along both axes.
fn distance(a: Frame, b: Frame) -> i32 {
    apart(a, b, 0) + apart(a, b, 1)
}

fn apart(a: Frame, b: Frame, axis: usize) -> i32 {
    (((a.double_center()[axis] - b.double_center()[axis]).abs() - a.size[axis] - b.size[axis]) / 2
        + 1)
    .max(0)
}

/// How far the nearest of the others is, and which way. Those that lie straight from `object` come first.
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
