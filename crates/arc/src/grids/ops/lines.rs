//! Primitives that draw lines from ink cells, or move ink along lines.

use crate::Grid;
use crate::grids::cells::{
    Cells, Point, STEPS, commonest, minus, plus, rarest, tally, walk, without,
};
use crate::grids::values::{Color, Ways};

/// Extends each ink cell in the directions `ways`, until it meets other ink.
pub fn rays(ways: &Ways, grid: &Grid) -> Option<Grid> {
    send(grid, *ways, |_, _, length| Some(length))
}

/// Like `rays`, but only from cells of this colour.
pub fn shoot(&Color(color): &Color, ways: &Ways, grid: &Grid) -> Option<Grid> {
    send(grid, *ways, |own, _, length| (own == color).then_some(length))
}

/// Like `shoot`, but only the rays that end at ink of another colour.
pub fn reach(&Color(color): &Color, ways: &Ways, grid: &Grid) -> Option<Grid> {
    send(grid, *ways, |own, met, length| (own == color && met? != color).then_some(length))
}

/// Lines between cells of the same colour.
pub fn connect(ways: &Ways, grid: &Grid) -> Option<Grid> {
    send(grid, *ways, |own, met, length| (met == Some(own)).then_some(length))
}

/// Lines between any two cells, each half in the colour of its end.
pub fn meet(ways: &Ways, grid: &Grid) -> Option<Grid> {
    send(grid, *ways, |_, met, length| met.map(|_| length.div_ceil(2)))
}

/// Lines between cells of the same colour, over whatever lies between.
pub fn span(ways: &Ways, grid: &Grid) -> Option<Grid> {
    let mut drawn = grid.clone();
    for ((point, color), step) in pairs(&grid.ink(), *ways).filter(|_| ways.0.count_ones() > 1) {
        let length = walk(grid, point, step).position(|cell| cell.1 == color).unwrap_or(0);
        walk(grid, point, step).take(length).for_each(|cell| drawn.set(cell.0, color));
    }
    Some(drawn)
}

/// Extends each straight run of two or more cells to the edge.
pub fn prolong(grid: &Grid) -> Option<Grid> {
    let (mut drawn, background) = (grid.clone(), grid.background());
    for (point, color) in grid.ink() {
        let mut alike =
            STEPS.into_iter().filter(|&step| grid.get(minus(point, step)) == Some(color));
        if let (Some(step), None) = (alike.next(), alike.next()) {
            walk(grid, point, step)
                .filter(|cell| cell.1 == background)
                .for_each(|cell| drawn.set(cell.0, color));
        }
    }
    Some(drawn)
}

/// Draws a diagonal ray from each outer corner of the ink.
pub fn corner_rays(grid: &Grid) -> Option<Grid> {
    let (mut drawn, background) = (grid.clone(), grid.background());
    for ((point, color), [x, y]) in pairs(&grid.ink(), Ways(0xF0)) {
        let has = |step: Point| grid.get(plus(point, step)) == Some(color);
        if has([-x, 0]) && has([0, -y]) && !has([x, 0]) && !has([0, y]) {
            walk(grid, point, [x, y])
                .take_while(|cell| cell.1 == background)
                .for_each(|cell| drawn.set(cell.0, color));
        }
    }
    Some(drawn)
}

/// Each cell of the rarest ink goes on diagonally, and is reflected by the sides and by other ink.
pub fn bounce(ways: &Ways, grid: &Grid) -> Option<Grid> {
    let (background, mut drawn) = (grid.background(), grid.clone());
    let ball = rarest(&without(grid.counts(), background)).filter(|_| ways.0 & 15 == 0)?;
    let is_open =
        |point: Point| grid.get(point).is_some_and(|cell| cell == background || cell == ball);
    // The ray leaves the grid at either end of the longer axis.
    let long = usize::from(grid.height >= grid.width);
    for ((mut point, _), mut step) in pairs(&grid.ink(), *ways).filter(|pair| pair.0.1 == ball) {
        while (0..grid.frame().size[long]).contains(&(point[long] + step[long])) {
            step[1 - long] *= if is_open(plus(point, step)) { 1 } else { -1 };
            point = Some(plus(point, step)).filter(|&next| is_open(next))?;
            drawn.set(point, ball);
        }
    }
    Some(drawn)
}

/// Continues the pattern of each row or column periodically, in the direction `ways`.
pub fn repeat_lines(ways: &Ways, grid: &Grid) -> Option<Grid> {
    let (step, background, mut drawn) =
        (ways.single().filter(|step| step.contains(&0))?, grid.background(), grid.clone());
    for start in edge(grid, step) {
        let line: Vec<_> =
            walk(grid, start, step).skip_while(|cell| cell.1 == background).collect();
        let length = line.iter().rposition(|cell| cell.1 != background).map_or(0, |last| last + 1);
        let period = (1..length)
            .find(|&period| (period..length).all(|at| line[at].1 == line[at - period].1));
        let motif = line[..period.unwrap_or(length)].iter().cycle();
        line.iter().zip(motif).for_each(|(place, cell)| drawn.set(place.0, cell.1));
    }
    Some(drawn)
}

/// Fills each whole line in the direction `ways` with its commonest ink.
pub fn stripes(ways: &Ways, grid: &Grid) -> Option<Grid> {
    let (step, background, mut drawn) = (ways.single()?, grid.background(), grid.clone());
    (step > [0, 0]).then_some(())?;
    for start in edge(grid, step) {
        let color =
            commonest(&without(tally(walk(grid, start, step).map(|cell| cell.1)), background));
        walk(grid, start, step).for_each(|cell| drawn.set(cell.0, color.unwrap_or(background)));
    }
    Some(drawn)
}

/// Each cell of ink falls as far as it can.
pub fn fall(ways: &Ways, grid: &Grid) -> Option<Grid> {
    let (up, background, mut fallen) =
        (ways.single()?.map(|x| -x), grid.background(), grid.blank());
    for start in edge(grid, up) {
        let ink = walk(grid, start, up).filter(|cell| cell.1 != background);
        walk(grid, start, up).zip(ink).for_each(|(place, cell)| fallen.set(place.0, cell.1));
    }
    Some(fallen)
}

/// The points just outside `grid` from which `step` leads through it.
fn edge(grid: &Grid, step: Point) -> impl Iterator<Item = Point> {
    grid.frame()
        .points()
        .map(move |point| minus(point, step))
        .filter(|&point| grid.get(point).is_none())
}

fn pairs(ink: &[(Point, u8)], ways: Ways) -> impl Iterator<Item = ((Point, u8), Point)> {
    ways.steps().flat_map(move |step| ink.iter().map(move |&cell| (cell, step)))
}

/// Draws rays of `length(source colour, ink that the ray meets, free cells before that ink)` cells.
fn send(
    grid: &Grid,
    ways: Ways,
    length: impl Fn(u8, Option<u8>, usize) -> Option<usize>,
) -> Option<Grid> {
    let (mut drawn, background) = (grid.clone(), grid.background());
    for ((point, color), step) in pairs(&grid.ink(), ways) {
        let free = walk(grid, point, step).take_while(|cell| cell.1 == background).count();
        let met = grid.get(plus(point, step.map(|x| x * (free as i32 + 1))));
        walk(grid, point, step)
            .take(length(color, met, free).unwrap_or(0))
            .for_each(|cell| drawn.set(cell.0, color));
    }
    Some(drawn)
}
