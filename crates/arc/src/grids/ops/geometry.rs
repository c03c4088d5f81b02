//! Turning, cutting and combining whole grids.

use crate::Grid;
use crate::grids::cells::{Cells, Frame, Point, minus, plus};
use crate::grids::values::{Color, Motion, Ways};

pub fn turn(&Motion(bits): &Motion, grid: &Grid) -> Option<Grid> {
    let [width, height] = if bits & 4 == 0 { grid.size() } else { [grid.height, grid.width] };
    Grid::from_fn(width, height, |x, y| {
        let [x, y] = if bits & 4 == 0 { [x, y] } else { [y, x] };
        let x = if bits & 1 == 0 { x } else { grid.width - 1 - x };
        grid.at(x, if bits & 2 == 0 { y } else { grid.height - 1 - y })
    })
}

/// Overlays the grid on its images under `motion`.
pub fn symmetrize(motion: &Motion, grid: &Grid) -> Option<Grid> {
    (0..3).try_fold(grid.clone(), |all, _| overlay(&all, &turn(motion, &all)?))
}

/// The ink of `front` on `back`.
pub fn overlay(front: &Grid, back: &Grid) -> Option<Grid> {
    let background = (front.size() == back.size()).then(|| front.background())?;
    let cells =
        front.cells.iter().zip(&back.cells).map(|(&a, &b)| if a == background { b } else { a });
    Some(Grid { cells: cells.collect(), ..*front })
}

/// Crops to the bounding box of the ink.
pub fn crop(grid: &Grid) -> Option<Grid> {
    grid.cut(Frame::around(grid.ink().into_iter().map(|cell| cell.0))?)
}

pub fn crop_to(color: &Color, grid: &Grid) -> Option<Grid> {
    grid.cut(frame_of(color, grid)?)
}

pub fn frame_of(&Color(color): &Color, grid: &Grid) -> Option<Frame> {
    Frame::around(grid.frame().points().filter(|&point| grid.get(point) == Some(color)))
}

pub fn trim(grid: &Grid) -> Option<Grid> {
    grid.cut(grid.frame().grown(-1))
}

pub fn pad(grid: &Grid) -> Option<Grid> {
    grid.cut(grid.frame().grown(1))
}

/// The half or quarter in the direction `ways`, without the middle line of an odd side.
pub fn half(ways: &Ways, grid: &Grid) -> Option<Grid> {
    let (step, whole) = (ways.single()?, grid.frame().size);
    let size = [0, 1].map(|axis| if step[axis] == 0 { whole[axis] } else { whole[axis] / 2 });
    grid.cut(Frame {
        corner: [0, 1].map(|axis| step[axis].max(0) * (whole[axis] - size[axis])),
        size,
    })
}

/// Removes the rows and columns that repeat the one before.
pub fn dedupe(grid: &Grid) -> Option<Grid> {
    keep_lines(grid, |lines, at| at == 0 || lines[at] != lines[at - 1])
}

/// Removes the rows and columns that have no ink.
pub fn compact(grid: &Grid) -> Option<Grid> {
    let background = grid.background();
    keep_lines(grid, |lines, at| lines[at].iter().any(|&cell| cell != background))
}

/// Removes the rows and columns that are filled with one ink.
pub fn unrule(grid: &Grid) -> Option<Grid> {
    let background = grid.background();
    keep_lines(grid, |lines, at| {
        lines[at][0] == background || lines[at].iter().any(|&cell| cell != lines[at][0])
    })
}

/// The smallest top-left block that tiles the grid.
pub fn unit(grid: &Grid) -> Option<Grid> {
    let size = [0, 1].map(|axis| {
        (1..).find(|&period| mismatches(grid, axis, period).next().is_none()).unwrap_or(1)
    });
    grid.cut(Frame { corner: [0, 0], size })
}

/// The cells that differ from the one `period` further along `axis`.
pub fn mismatches(grid: &Grid, axis: usize, period: i32) -> impl Iterator<Item = Point> {
    let step = if axis == 0 { [period, 0] } else { [0, period] };
    grid.frame().points().filter(move |&point| {
        grid.get(plus(point, step)).is_some_and(|cell| Some(cell) != grid.get(point))
    })
}

/// `tile` in the place of each cell of ink in `layout`.
pub fn nest(layout: &Grid, tile: &Grid) -> Option<Grid> {
    let background = layout.background();
    let fits = layout.cells.len() * tile.cells.len() <= 1_000;
    Grid::from_fn(
        fits.then_some(layout.width * tile.width)?,
        layout.height * tile.height,
        |x, y| {
            let is_ink = layout.at(x / tile.width, y / tile.height) != background;
            if is_ink { tile.at(x % tile.width, y % tile.height) } else { background }
        },
    )
}

/// Shifts the whole grid by one step, wrapping around the edges.
pub fn roll(ways: &Ways, grid: &Grid) -> Option<Grid> {
    let (step, size) = (ways.single()?, grid.frame().size);
    Some(grid.each(|point, _| {
        let [x, y] = minus(point, step);
        grid.at(x.rem_euclid(size[0]) as usize, y.rem_euclid(size[1]) as usize)
    }))
}

/// The union of the ink shifted by one step in each direction in `ways`.
pub fn shift(ways: &Ways, grid: &Grid) -> Option<Grid> {
    let (mut moved, ink) = (grid.blank(), grid.ink());
    for step in ways.steps() {
        ink.iter().for_each(|&(point, color)| moved.set(plus(point, step), color));
    }
    Some(moved)
}

fn keep_lines(grid: &Grid, keep: impl Fn(&[&[u8]], usize) -> bool) -> Option<Grid> {
    let [columns, rows] = [&turn(&Motion::TRANSPOSE, grid)?, grid].map(|grid| {
        let lines: Vec<_> = grid.rows().collect();
        (0..lines.len()).filter(|&at| keep(&lines, at)).collect::<Vec<_>>()
    });
    Grid::from_fn(columns.len(), rows.len(), |x, y| grid.at(columns[x], rows[y]))
}
