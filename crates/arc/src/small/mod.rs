//! The small languages of *Dreaming with ARC* (Banburski et al., 2020), one for each experiment.

mod bars;
mod directions;
mod symmetry;

pub use bars::Bars;
pub use directions::Directions;
pub use symmetry::Symmetry;

use std::sync::Arc;

use dreamcoder_language::Primitive;

use crate::Grid;
use crate::grids::cells::{Cells, Frame, Point, components};
use crate::grids::ops::geometry::turn;
use crate::grids::values::Motion;

fn unary(name: &str, function: fn(&Grid) -> Option<Grid>) -> Primitive {
    Primitive::function(name, move |grid: Arc<Grid>| function(&grid).map(Arc::new))
}

fn rotate_cw(grid: &Grid) -> Option<Grid> {
    turn(&Motion::TURN_RIGHT, grid)
}

fn rotate_ccw(grid: &Grid) -> Option<Grid> {
    turn(&Motion::TURN_LEFT, grid)
}

fn x_mirror(grid: &Grid) -> Option<Grid> {
    turn(&Motion::MIRROR_Y, grid)
}

fn stack(above: &Grid, below: &Grid) -> Option<Grid> {
    let (width, height) = (above.width, above.height + below.height);
    (width == below.width && height <= Grid::MAX_SIDE).then(|| Grid {
        width,
        height,
        cells: [&above.cells[..], &below.cells].concat(),
    })
}

/// Crops to the bounding box of `points`.
fn cut(grid: &Grid, points: impl IntoIterator<Item = Point>) -> Option<Grid> {
    grid.cut(Frame::around(points)?)
}

/// The groups of cells of one colour that share sides, in reading order. Only black is blank here.
fn objects(grid: &Grid) -> impl Iterator<Item = Vec<Point>> {
    components(grid, 4, |color| (color != 0).then_some(color)).into_iter()
}
