//! Primitives that compute a field: a number for each cell.

use super::topology::spread;
use crate::Grid;
use crate::grids::cells::{Cells, Point, STEPS, plus, walk};
use crate::grids::values::{Field, Ways};

/// Each cell's distance to the nearest edge in the directions `ways`, counting from 1.
pub fn depth(ways: &Ways, grid: &Grid) -> Option<Field> {
    let size = (ways.0 < 16).then(|| grid.frame().size)?;
    along(grid, |point| {
        let far = |step: Point| {
            (0..2)
                .map(|axis| {
                    [point[axis] + 1, 0, size[axis] - point[axis]][(step[axis] + 1) as usize]
                })
                .sum::<i32>()
        };
        ways.steps().map(far).min().unwrap_or(0) as usize
    })
}

/// 1 + the number of a cell's neighbours in `ways` that have its colour.
pub fn alike(ways: &Ways, grid: &Grid) -> Option<Field> {
    along(grid, |point| {
        1 + ways.steps().filter(|&step| grid.get(plus(point, step)) == grid.get(point)).count()
    })
}

/// 1 + the number of directions in `ways` in which a cell sees ink, at any distance.
pub fn sight(ways: &Ways, grid: &Grid) -> Option<Field> {
    let (background, mut seen) = (grid.background(), grid.map(|_| 1));
    for (step, (point, _)) in
        ways.steps().flat_map(|step| grid.ink().into_iter().map(move |cell| (step, cell)))
    {
        for (place, color) in walk(grid, point, step.map(|x| -x)) {
            seen.set(place, seen.get(place)? + 1);
            if color != background {
                break;
            }
        }
    }
    Some(Field(seen))
}

/// The length of the one-colour run through each cell, along `ways`.
pub fn run(ways: &Ways, grid: &Grid) -> Option<Field> {
    (ways.0.count_ones() <= 2 && ways.0 < 16).then_some(())?;
    along(grid, |point| {
        let length = |step| {
            walk(grid, point, step).take_while(|cell| Some(cell.1) == grid.get(point)).count()
        };
        1 + ways.steps().map(length).sum::<usize>()
    })
}

/// 1 + the number of ink cells in each cell's row, or in its column.
pub fn line_ink(ways: &Ways, grid: &Grid) -> Option<Field> {
    let (axis, mut counts) =
        ([12, 3].iter().position(|&both| both == ways.0)?, [1; Grid::MAX_SIDE]);
    grid.ink().iter().for_each(|cell| counts[cell.0[1 - axis] as usize] += 1);
    along(grid, |point| counts[point[1 - axis] as usize])
}

/// Each cell's Chebyshev distance to the nearest ink.
pub fn distance(grid: &Grid) -> Option<Field> {
    Some(Field(spread(grid, 8).1))
}

/// The side of the largest one-colour square that contains each cell, up to 4.
pub fn thickness(grid: &Grid) -> Option<Field> {
    let (mut ending, mut sides) = (grid.map(|_| 1), grid.map(|_| 1));
    for point in grid.frame().points() {
        let before = [STEPS[0], STEPS[2], STEPS[4]].map(|step| plus(point, step));
        let side = before
            .map(|at| ending.get(at).filter(|_| grid.get(at) == grid.get(point)).unwrap_or(0));
        let side = (1 + side[0].min(side[1]).min(side[2])).min(4);
        ending.set(point, side);
        for back in (0..i32::from(side))
            .flat_map(|y| (0..i32::from(side)).map(move |x| plus(point, [-x, -y])))
        {
            sides.set(back, sides.get(back)?.max(side));
        }
    }
    Some(Field(sides))
}

/// For each ink cell, the number of cells of its colour.
pub fn frequency(grid: &Grid) -> Option<Field> {
    let (counts, background) = (grid.counts(), grid.background());
    Some(Field(grid.map(|color| {
        if color == background { 0 } else { counts[usize::from(color)].min(255) as u8 }
    })))
}

/// Replaces each nonzero number by its dense rank, from the highest or `from_lowest`.
pub fn rank(from_lowest: bool) -> impl Fn(&Field) -> Option<Field> {
    move |Field(field)| {
        let (mut ranks, mut count) = ([0u8; 256], 0);
        field.cells.iter().for_each(|&number| ranks[usize::from(number)] = u8::from(number > 0));
        for at in (1..256).map(|at| if from_lowest { at } else { 256 - at }) {
            count += ranks[at];
            ranks[at] *= count;
        }
        Some(Field(field.map(|number| ranks[usize::from(number)])))
    }
}

/// Maps each nonzero n to `1 + (n - 1) % period`.
pub fn cycle(period: u8) -> impl Fn(&Field) -> Option<Field> {
    move |Field(field)| {
        Some(Field(
            field.map(|number| number.checked_sub(1).map_or(0, |before| 1 + before % period)),
        ))
    }
}

fn along(grid: &Grid, number: impl Fn(Point) -> usize) -> Option<Field> {
    Some(Field(grid.each(|point, _| number(point).min(255) as u8)))
}
