//! Tasks as pictures, for people and for the network.

use std::fmt::Write;

use dreamcoder_language::{Example, Task};
use dreamcoder_search::Picture;
use svg::node::element::{Group, Path, Rectangle};

use crate::Grid;

/// The colours by which ARC's numbers are usually shown.
const PALETTE: [&str; Grid::COLORS] = [
    "#111", "#0074d9", "#ff4136", "#2ecc40", "#ffdc00", "#aaa", "#f012be", "#ff851b", "#7fdbff",
    "#870c25",
];
const MOST_PAIRS: usize = 3;
/// The side of the square that a grid is fitted into, and the room around each.
const FRAME: usize = 100;
const MARGIN: usize = 8;
/// Grids with a longer side get no grid lines, which would hide the cells.
const MOST_RULED: usize = 30;
const QUARTER: usize = Picture::SIDE / 2;

/// The network's input, in quarters: the first input and output, and the changes in two pairs.
pub fn paint(task: &Task) -> Picture {
    let mut picture = Picture::default();
    for (number, example) in task.examples.iter().take(2).enumerate() {
        let Some([input, output]) = grids(example).as_deref().and_then(<[_]>::as_array).cloned()
        else {
            continue;
        };
        // One scale for both shows how their sizes compare.
        let side = input.size().into_iter().chain(output.size()).fold(1, usize::max);
        for (x, y) in (0..QUARTER).flat_map(|y| (0..QUARTER).map(move |x| (x, y))) {
            let [column, row] = [x, y].map(|pixel| (2 * pixel + 1) * side / (2 * QUARTER));
            let [before, after] = [&input, &output].map(|grid| {
                (column < grid.width && row < grid.height).then(|| grid.at(column, row))
            });
            if number == 0 {
                (picture.0[y][x], picture.0[y][QUARTER + x]) = (shade(before), shade(after));
            }
            picture.0[QUARTER + y][number * QUARTER + x] = change(before, after);
        }
    }
    picture
}

fn shade(cell: Option<u8>) -> f32 {
    match cell {
        None => 0.0,
        Some(0) => 0.15,
        Some(color) => 0.46 + 0.06 * f32::from(color),
    }
}

fn change(before: Option<u8>, after: Option<u8>) -> f32 {
    match (before, after) {
        _ if before == after => 0.0,
        (None, _) | (_, None) => 0.25,
        (_, Some(0)) => 0.5,
        (Some(0), _) => 1.0,
        _ => 0.75,
    }
}

/// An SVG with a row for each of the first examples; `None` unless all their values are grids.
pub fn draw(examples: &[Example]) -> Option<String> {
    let rows: Vec<_> = examples.iter().take(MOST_PAIRS).map(grids).collect::<Option<_>>()?;
    let pitch = FRAME + 2 * MARGIN;
    let [width, height] = [rows.iter().map(Vec::len).max()?, rows.len()].map(|count| count * pitch);
    let paper = Rectangle::new().set("width", width).set("height", height).set("fill", "#fff");
    let mut document = svg::Document::new().set("viewBox", (0, 0, width, height)).add(paper);
    for (row, grids) in rows.iter().enumerate() {
        let middle = row * pitch + pitch / 2;
        for (column, grid) in grids.iter().enumerate() {
            document = document.add(cells(grid, [column * pitch + pitch / 2, middle]));
        }
        if grids.len() > 1 {
            let arrow = format!("M{} {middle}m-4-6l9 6-9 6z", (grids.len() - 1) * pitch);
            document = document.add(Path::new().set("d", arrow).set("fill", "#777"));
        }
    }
    Some(document.to_string())
}

fn grids(example: &Example) -> Option<Vec<Grid>> {
    example.inputs.iter().chain([&example.output]).map(|json| Grid::read(json).ok()).collect()
}

/// One path for each colour, of its runs along the rows.
fn cells(grid: &Grid, [x, y]: [usize; 2]) -> Group {
    let [width, height] = grid.size();
    let mut paths = [const { String::new() }; Grid::COLORS];
    paths[0] = format!("M0 0h{width}v{height}H0");
    for (top, row) in grid.rows().enumerate() {
        let mut left = 0;
        for run in row.chunk_by(u8::eq) {
            if run[0] != 0 {
                let _ = write!(paths[usize::from(run[0])], "M{left} {top}h{}v1H{left}", run.len());
            }
            left += run.len();
        }
    }
    let scale = FRAME as f32 / width.max(height) as f32;
    let [left, top] = [width, height].map(|side| side as f32 / -2.0);
    let place = format!("translate({x} {y})scale({scale:.3})translate({left} {top})");
    let colored = paths.into_iter().zip(PALETTE).filter(|(path, _)| !path.is_empty());
    let group = colored.fold(Group::new().set("transform", place), |group, (path, color)| {
        group.add(Path::new().set("d", path).set("fill", color))
    });
    if width.max(height) > MOST_RULED {
        return group;
    }
    let across = (1..height).map(|y| format!("M0 {y}h{width}"));
    let rules: String = across.chain((1..width).map(|x| format!("M{x} 0v{height}"))).collect();
    group.add(Path::new().set("d", rules).set("stroke", "#555").set("stroke-width", 0.06))
}
