//! Primitives based on connectivity and distance: filling, growing and eroding.

use crate::Grid;
use crate::grids::cells::{
    Cells, Counts, Frame, Point, STEPS, commonest, components, plus, rarest, tally, without,
};
use crate::grids::values::Color;

/// Background that does not reach the edge gets the colour around it.
pub fn fill_holes(grid: &Grid) -> Option<Grid> {
    let inside = grid.frame().grown(-1);
    fill(grid, |region, around| {
        commonest(around).filter(|_| region.iter().all(|&point| inside.contains(point)))
    })
}

/// Each region of background gets the rarest of the colours around it, if there are several.
pub fn flood(grid: &Grid) -> Option<Grid> {
    fill(grid, |_, around| rarest(&without(*around, commonest(around)?)))
}

/// This colour spreads through the background that it touches.
pub fn pour(&Color(color): &Color, grid: &Grid) -> Option<Grid> {
    fill(grid, |_, around| (around[usize::from(color)] > 0).then_some(color))
}

/// The ink, one cell wider all around.
pub fn grow(grid: &Grid) -> Option<Grid> {
    let (mut grown, ink) = (grid.clone(), grid.ink());
    for step in STEPS.into_iter().rev().chain([[0, 0]]) {
        ink.iter().for_each(|&(point, color)| grown.set(plus(point, step), color));
    }
    Some(grown)
}

/// The ink that has its own colour all around it.
pub fn interior(grid: &Grid) -> Option<Grid> {
    let background = grid.background();
    Some(grid.each(|point, color| {
        let is_inside = color == background
            || STEPS.iter().all(|&step| grid.get(plus(point, step)) == Some(color));
        if is_inside { color } else { background }
    }))
}

/// Each cell gets the colour of the nearest other ink.
pub fn nearest(grid: &Grid) -> Option<Grid> {
    Some(spread(grid, 4).0)
}

/// For each cell, the colour of the nearest ink and its distance, with `steps` (4 or 8) neighbours.
pub fn spread(grid: &Grid, steps: usize) -> (Grid, Grid) {
    let (mut colors, mut distances) = (grid.clone(), grid.map(|_| u8::MAX));
    let (mut front, mut done): (Vec<Point>, _) =
        (grid.ink().into_iter().map(|cell| cell.0).collect(), 0);
    front.iter().for_each(|&point| distances.set(point, 0));
    while let Some(&point) = front.get(done) {
        let [color, distance] =
            [&colors, &distances].map(|grid| grid.at(point[0] as usize, point[1] as usize));
        for next in STEPS[..steps].iter().map(|&step| plus(point, step)) {
            if distances.get(next) == Some(u8::MAX) {
                colors.set(next, color);
                distances.set(next, distance + 1);
                front.push(next);
            }
        }
        done += 1;
    }
    (colors, distances)
}

/// A cell outside any one-colour 2 × 2 block takes an ink that at least two of its neighbours in
/// such blocks have. Otherwise it is erased.
pub fn despeckle(grid: &Grid) -> Option<Grid> {
    let solid = grid.each(|point, color| {
        let is_block = |&[x, y]: &Point| {
            [[x, 0], [0, y], [x, y]].iter().all(|&step| grid.get(plus(point, step)) == Some(color))
        };
        STEPS[4..].iter().any(is_block).into()
    });
    let background = grid.background();
    Some(grid.each(|point, color| {
        if solid.get(point) == Some(1) {
            return color;
        }
        let beside = STEPS[..4]
            .iter()
            .map(|&step| plus(point, step))
            .filter(|&next| solid.get(next) == Some(1));
        let counts = tally(beside.filter_map(|next| grid.get(next)));
        let ink = commonest(&without(counts, background));
        ink.filter(|&ink| counts[usize::from(ink)] >= 2).unwrap_or(background)
    }))
}

/// The largest rectangle of one colour that is at least two cells wide and high.
pub fn largest_block(grid: &Grid, wanted: impl Fn(u8) -> bool) -> Option<Frame> {
    let (mut heights, mut best) = (vec![0; grid.width], None::<Frame>);
    for (y, row) in grid.rows().enumerate() {
        for (x, &color) in row.iter().enumerate() {
            heights[x] = if y > 0 && grid.at(x, y - 1) == color { heights[x] + 1 } else { 1 };
            let mut height = heights[x];
            for left in (0..x).rev().take_while(|&left| row[left] == color && wanted(color)) {
                height = height.min(heights[left]);
                let frame = Frame {
                    corner: [left as i32, y as i32 + 1 - height],
                    size: [(x + 1 - left) as i32, height],
                };
                if height < 2 {
                    break;
                }
                best = best.filter(|best| best.area() >= frame.area()).or(Some(frame));
            }
        }
    }
    best
}

fn fill(grid: &Grid, color: impl Fn(&[Point], &Counts) -> Option<u8>) -> Option<Grid> {
    let (background, mut filled) = (grid.background(), grid.clone());
    for region in components(grid, 4, |cell| (cell == background).then_some(0)) {
        let beside = region.iter().flat_map(|&point| {
            STEPS[..4].iter().filter_map(move |&step| grid.get(plus(point, step)))
        });
        if let Some(color) = color(&region, &without(tally(beside), background)) {
            region.iter().for_each(|&point| filled.set(point, color));
        }
    }
    Some(filled)
}
