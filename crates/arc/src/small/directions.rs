//! Actions that only work downward, and turns to point them elsewhere.

use dreamcoder_language::task::generated;
use dreamcoder_language::{Primitive, Task, TaskSets, random};
use dreamcoder_search::Domain;
use rand::RngExt;

use super::{objects, rotate_ccw, rotate_cw, stack, unary, x_mirror};
use crate::Grid;
use crate::grids::cells::{Cells, Point};

const DIRECTIONS: [(&str, Point); 3] = [("left", [-1, 0]), ("right", [1, 0]), ("up", [0, -1])];

/// The language for six tasks that draw lines and move dots. Its test tasks are reflections.
pub struct Directions;

impl Domain for Directions {
    fn name(&self) -> &str {
        "directions"
    }

    fn primitives(&self) -> Vec<Primitive> {
        vec![
            unary("rotate_cw", rotate_cw),
            unary("rotate_ccw", rotate_ccw),
            unary("move_down", move_down),
            unary("draw_line_down", draw_line_down),
            unary("reflect_down", |grid| stack(grid, &x_mirror(grid)?)),
        ]
    }

    fn bundled_tasks(&self) -> TaskSets {
        let mut sets = TaskSets::default();
        for (name, step) in DIRECTIONS {
            sets.train
                .push(task(&format!("line {name}"), step, |dot, step| trail(dot, step, 0..9)));
            sets.train
                .push(task(&format!("move {name}"), step, |dot, step| trail(dot, step, 1..2)));
            sets.test.push(task(&format!("reflect {name}"), step, reflection));
        }
        sets
    }
}

/// Moves the first object down by one cell. Cells that leave the grid are lost.
fn move_down(grid: &Grid) -> Option<Grid> {
    let (object, mut moved) = (objects(grid).next()?, grid.clone());
    object.iter().for_each(|&point| moved.set(point, 0));
    for [x, y] in object {
        moved.set([x, y + 1], grid.get([x, y])?);
    }
    Some(moved)
}

fn draw_line_down(grid: &Grid) -> Option<Grid> {
    let [column, top] = objects(grid).next()?[0].map(|at| at as usize);
    Grid::from_fn(grid.width, grid.height, |x, y| {
        grid.at(x, if x == column { y.min(top) } else { y })
    })
}

/// Each input is one dot, away from the edges.
fn task(name: &str, step: Point, rule: fn(&Grid, Point) -> Option<Grid>) -> Task {
    let random = &mut random(0, &name.bytes().map(u64::from).collect::<Vec<_>>());
    generated(name, "grid -> grid", [3, 1], || {
        let size = [(); 2].map(|()| random.random_range(6..=9));
        let (dot, color) =
            (size.map(|side| random.random_range(2..side - 2)), random.random_range(1..=9));
        let input = Grid::from_fn(size[0], size[1], |x, y| if [x, y] == dot { color } else { 0 });
        let input = input.expect("a small grid");
        (vec![input.to_json()], rule(&input, step).expect("a small grid").to_json())
    })
}

/// A copy of the dot at each of these `distances` along `step`.
fn trail(dot: &Grid, [dx, dy]: Point, distances: std::ops::Range<i32>) -> Option<Grid> {
    Some(dot.each(|[x, y], _| {
        let behind = |distance| dot.get([x - dx * distance, y - dy * distance]);
        distances.clone().filter_map(behind).max().unwrap_or(0)
    }))
}

/// The grid with its mirror image on the side that `step` points to.
fn reflection(grid: &Grid, [dx, dy]: Point) -> Option<Grid> {
    let source = |at: usize, side: usize, sign| match sign {
        0 => at,
        1 => at.min(2 * side - 1 - at),
        _ => side - 1 - at.min(2 * side - 1 - at),
    };
    let (width, height) = (grid.width << dx.abs(), grid.height << dy.abs());
    Grid::from_fn(width, height, |x, y| {
        grid.at(source(x, grid.width, dx), source(y, grid.height, dy))
    })
}
