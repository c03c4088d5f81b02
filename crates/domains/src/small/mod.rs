//! The small languages of *Dreaming with ARC* (Banburski et al., 2020), one for each experiment.

mod bars;
mod directions;
mod symmetry;

pub use bars::Bars;
pub use directions::Directions;
pub use symmetry::Symmetry;

use std::sync::Arc;

use dreamcoder_language::{Grid, Primitive};

/// A column and a row.
type Place = [usize; 2];

fn unary(name: &str, function: fn(&Grid) -> Option<Grid>) -> Primitive {
    Primitive::function(name, move |grid: Arc<Grid>| function(&grid).map(Arc::new))
}

fn rotate_cw(grid: &Grid) -> Option<Grid> {
    Grid::from_fn(grid.height, grid.width, |x, y| grid.at(y, grid.height - 1 - x))
}

fn x_mirror(grid: &Grid) -> Option<Grid> {
    Grid::from_fn(grid.width, grid.height, |x, y| grid.at(x, grid.height - 1 - y))
}

fn stack(above: &Grid, below: &Grid) -> Option<Grid> {
    let (width, height) = (above.width, above.height + below.height);
    (width == below.width && height <= Grid::MAX_SIDE).then(|| Grid {
        width,
        height,
        cells: [&above.cells[..], &below.cells].concat(),
    })
}

/// The places that are not blank, in reading order.
fn inked(grid: &Grid) -> impl Iterator<Item = Place> + Clone {
    let positions = (0..grid.cells.len()).filter(|&position| grid.cells[position] != 0);
    positions.map(|position| [position % grid.width, position / grid.width])
}

/// The box around `places`.
fn cut(grid: &Grid, places: impl Iterator<Item = Place>) -> Option<Grid> {
    let ([left, top], [right, bottom]) = places.map(|place| (place, place)).reduce(|a, b| {
        ([0, 1].map(|axis| a.0[axis].min(b.0[axis])), [0, 1].map(|axis| a.1[axis].max(b.1[axis])))
    })?;
    Grid::from_fn(right + 1 - left, bottom + 1 - top, |x, y| grid.at(left + x, top + y))
}

/// The groups of cells of one colour that share sides, in reading order.
fn objects(grid: &Grid) -> impl Iterator<Item = Vec<Place>> {
    let mut unclaimed = grid.cells.clone();
    inked(grid).filter_map(move |start| {
        let (color, mut object, mut pending) = (grid.at(start[0], start[1]), vec![], vec![start]);
        while let Some([x, y]) = pending.pop() {
            if x < grid.width && y < grid.height && unclaimed[y * grid.width + x] == color {
                unclaimed[y * grid.width + x] = 0;
                object.push([x, y]);
                let [left, up] = [x, y].map(|at| at.wrapping_sub(1));
                pending.extend([[left, y], [x + 1, y], [x, up], [x, y + 1]]);
            }
        }
        (!object.is_empty()).then_some(object)
    })
}
