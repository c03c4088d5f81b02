//! Conditions on cells, and painting where they hold.

use crate::Grid;
use crate::grids::cells::Cells;
use crate::grids::values::{Color, Field, Mask, Number};

pub fn ink(grid: &Grid) -> Option<Mask> {
    let background = grid.background();
    Some(Mask(grid.map(|cell| (cell != background).into())))
}

pub fn is(&Color(color): &Color, grid: &Grid) -> Option<Mask> {
    Some(Mask(grid.map(|cell| (cell == color).into())))
}

pub fn equals(&Number(number): &Number, Field(field): &Field) -> Option<Mask> {
    Some(Mask(field.map(|cell| (u16::from(cell) == number).into())))
}

pub fn exceeds(&Number(number): &Number, Field(field): &Field) -> Option<Mask> {
    Some(Mask(field.map(|cell| (u16::from(cell) > number).into())))
}

pub fn not(Mask(mask): &Mask) -> Option<Mask> {
    Some(Mask(mask.map(|cell| 1 - cell)))
}

pub fn and(a: &Mask, Mask(b): &Mask) -> Option<Mask> {
    copy(a, b, &a.0).map(Mask)
}

/// `grid`, with this colour where the mask holds.
pub fn paint(mask: &Mask, &Color(color): &Color, grid: &Grid) -> Option<Grid> {
    copy(mask, &grid.map(|_| color), grid)
}

/// `grid`, with the cells of `source` where the mask holds.
pub fn copy(Mask(mask): &Mask, source: &Grid, grid: &Grid) -> Option<Grid> {
    (mask.size() == grid.size() && source.size() == grid.size()).then_some(())?;
    let cells = mask.cells.iter().zip(&source.cells).zip(&grid.cells);
    Some(Grid {
        cells: cells.map(|((&holds, &new), &old)| if holds == 1 { new } else { old }).collect(),
        ..*grid
    })
}
