//! Colours, and counting.

use crate::Grid;
use crate::grids::cells::{Cells, Counts, commonest, present, rarest, without};
use crate::grids::values::{Color, Number};

pub fn major(grid: &Grid) -> Option<Color> {
    commonest(&of_ink(grid)).map(Color)
}

pub fn minor(grid: &Grid) -> Option<Color> {
    rarest(&of_ink(grid)).map(Color)
}

pub fn dominant(grid: &Grid) -> Option<Color> {
    commonest(&grid.counts()).map(Color)
}

pub fn first(grid: &Grid) -> Option<Color> {
    grid.ink().first().map(|cell| Color(cell.1))
}

pub fn last(grid: &Grid) -> Option<Color> {
    grid.ink().last().map(|cell| Color(cell.1))
}

pub fn middle(grid: &Grid) -> Option<Color> {
    Some(Color(grid.at(grid.width / 2, grid.height / 2)))
}

pub fn only(&Color(color): &Color, grid: &Grid) -> Option<Grid> {
    let background = Some(grid.background()).filter(|&background| background != color)?;
    Some(grid.map(|cell| if cell == color { cell } else { background }))
}

pub fn erase(&Color(color): &Color, grid: &Grid) -> Option<Grid> {
    let background = grid.background();
    Some(grid.map(|cell| if cell == color { background } else { cell }))
}

pub fn solid(&Color(color): &Color, grid: &Grid) -> Option<Grid> {
    Some(grid.map(|_| color))
}

/// Swaps the commonest colour with black, which makes it the background.
pub fn darken(grid: &Grid) -> Option<Grid> {
    Some(exchanged(grid, 0, commonest(&grid.counts())?))
}

/// Swaps ink and background. The new ink has the old ink's commonest colour.
pub fn invert(grid: &Grid) -> Option<Grid> {
    let (Color(color), background) = (major(grid)?, grid.background());
    Some(grid.map(|cell| if cell == background { color } else { background }))
}

/// Swaps the commonest and the rarest ink.
pub fn swap(grid: &Grid) -> Option<Grid> {
    let counts = of_ink(grid);
    let most = commonest(&counts)?;
    Some(exchanged(grid, most, rarest(&without(counts, most))?))
}

/// A column of the colours of the ink, commonest first.
pub fn ranking(grid: &Grid) -> Option<Grid> {
    let counts = of_ink(grid);
    let mut colors: Vec<_> = present(&counts).collect();
    colors.sort_by_key(|&color| std::cmp::Reverse(counts[usize::from(color)]));
    Grid::from_fn(1, colors.len(), |_, y| colors[y])
}

pub fn count_colors(grid: &Grid) -> Option<Number> {
    Some(Number(present(&of_ink(grid)).count() as u16))
}

pub fn count_ink(grid: &Grid) -> Option<Number> {
    Some(Number(of_ink(grid).iter().sum::<usize>() as u16))
}

fn of_ink(grid: &Grid) -> Counts {
    without(grid.counts(), grid.background())
}

fn exchanged(grid: &Grid, a: u8, b: u8) -> Grid {
    grid.map(|cell| {
        if cell == a {
            b
        } else if cell == b {
            a
        } else {
            cell
        }
    })
}
