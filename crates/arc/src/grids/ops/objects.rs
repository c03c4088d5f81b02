//! Segmenting a grid into objects, and choosing among them.

use std::sync::Arc;

use dreamcoder_language::eval::Opaque;

use super::topology::largest_block;
use super::traits::measures;
use crate::Grid;
use crate::grids::cells::{Cells, Counts, Frame, Point, components, present, tally};
use crate::grids::values::{Color, Number, Trait};

/// A grid with more objects is treated as noise.
const MAX_OBJECTS: usize = 150;

/// A grid with its objects, of which some are chosen.
#[derive(PartialEq, Eq, Hash)]
pub struct Scene {
    pub grid: Arc<Grid>,
    pub background: u8,
    /// Never empty.
    pub chosen: Vec<Arc<Object>>,
    pub others: Vec<Arc<Object>>,
}

#[derive(PartialEq, Eq)]
pub struct Object {
    /// By rows.
    pub cells: Vec<(Point, u8)>,
    pub frame: Frame,
    pub counts: Counts,
}

impl std::hash::Hash for Object {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.frame, self.cells.len()).hash(state);
    }
}

impl Opaque for Scene {
    const NAME: &str = "objects";

    /// An overestimate, since scenes share their grids and objects.
    fn bytes(&self) -> usize {
        100 + self.grid.cells.len()
            + self.chosen.iter().map(|object| 160 + 12 * object.cells.len()).sum::<usize>()
    }
}

impl Scene {
    fn new(grid: &Grid, groups: Vec<Vec<Point>>) -> Option<Self> {
        (1..=MAX_OBJECTS).contains(&groups.len()).then_some(())?;
        let object = |mut points: Vec<Point>| {
            points.sort_unstable_by_key(|&[x, y]| y << 8 | x);
            let cells: Vec<_> = points
                .iter()
                .map(|&point| Some((point, grid.get(point)?)))
                .collect::<Option<_>>()?;
            Some(Arc::new(Object {
                counts: tally(cells.iter().map(|cell| cell.1)),
                frame: Frame::around(points)?,
                cells,
            }))
        };
        let chosen = groups.into_iter().map(object).collect::<Option<_>>()?;
        Some(Self {
            grid: Arc::new(grid.clone()),
            background: grid.background(),
            chosen,
            others: Vec::new(),
        })
    }

    fn keeping(&self, keep: impl Fn(usize, &Object) -> bool) -> Option<Self> {
        let (mut chosen, mut others) = (Vec::new(), self.others.clone());
        for (position, object) in self.chosen.iter().enumerate() {
            if keep(position, object) { &mut chosen } else { &mut others }.push(object.clone());
        }
        (!chosen.is_empty()).then(|| Self { grid: self.grid.clone(), chosen, others, ..*self })
    }
}

/// The connected components of ink, with `steps` (4 or 8) neighbours, of one colour or of any.
pub fn connected(steps: usize, is_one_color: bool) -> impl Fn(&Grid) -> Option<Scene> {
    move |grid| {
        let background = grid.background();
        let kind = |color| (color != background).then_some(if is_one_color { color } else { 0 });
        Scene::new(grid, components(grid, steps, kind))
    }
}

/// All the ink as one object.
pub fn whole(grid: &Grid) -> Option<Scene> {
    Scene::new(grid, vec![grid.ink().into_iter().map(|cell| cell.0).collect()])
}

/// One object for each colour of ink.
pub fn by_color(grid: &Grid) -> Option<Scene> {
    let (ink, counts) = (grid.ink(), grid.counts());
    let of =
        |color| ink.iter().filter(|cell| cell.1 == color).map(|cell| cell.0).collect::<Vec<_>>();
    Scene::new(grid, present(&counts).map(of).filter(|points| !points.is_empty()).collect())
}

/// The regions of each colour, the background too.
pub fn regions(grid: &Grid) -> Option<Scene> {
    Scene::new(grid, components(grid, 4, Some))
}

/// The regions of background.
pub fn gaps(grid: &Grid) -> Option<Scene> {
    let background = grid.background();
    Scene::new(grid, components(grid, 4, |color| (color == background).then_some(0)))
}

/// The largest rectangle of one ink.
pub fn block(grid: &Grid) -> Option<Scene> {
    let background = grid.background();
    Scene::new(grid, vec![largest_block(grid, |color| color != background)?.points().collect()])
}

/// The largest rectangle of this colour.
pub fn block_of(&Color(wanted): &Color, grid: &Grid) -> Option<Scene> {
    Scene::new(grid, vec![largest_block(grid, |color| color == wanted)?.points().collect()])
}

/// Splits the grid into panels: at full lines of one ink, or else into a row of equal squares, or
/// else at full lines of background.
pub fn panels(grid: &Grid) -> Option<Scene> {
    let (background, size) = (grid.background(), grid.frame().size);
    let between = |color: u8| {
        [0, 1].map(|axis| {
            let cell =
                |line, along| grid.get(if axis == 0 { [line, along] } else { [along, line] });
            let lines = (0..size[axis])
                .filter(|&line| (0..size[1 - axis]).all(|along| cell(line, along) == Some(color)));
            let ends: Vec<_> = [-1].into_iter().chain(lines).chain([size[axis]]).collect();
            ends.windows(2)
                .map(|ends| [ends[0] + 1, ends[1] - ends[0] - 1])
                .filter(|span| span[1] > 0)
                .collect::<Vec<_>>()
        })
    };
    let counts = grid.counts();
    let ruled =
        present(&counts).map(|color| (if color == background { 0 } else { 2 }, between(color)));
    let side =
        Some(size[0].min(size[1])).filter(|side| size.iter().all(|length| length % side == 0));
    let squares = side.map(|side| {
        (1, size.map(|length| (0..length / side).map(|at| [at * side, side]).collect()))
    });
    let options = ruled
        .chain(squares)
        .map(|(rank, spans): (_, [Vec<_>; 2])| ((rank, spans[0].len() * spans[1].len()), spans));
    let (_, [columns, rows]) =
        options.filter(|option| option.0.1 > 1).max_by_key(|option| option.0)?;
    let frames = rows.iter().flat_map(|row| {
        columns
            .iter()
            .map(|column| Frame { corner: [column[0], row[0]], size: [column[1], row[1]] })
    });
    Scene::new(grid, frames.map(|frame| frame.points().collect()).collect())
}

pub fn most(measure: &Trait, scene: &Scene) -> Option<Scene> {
    let values = measures(*measure, scene);
    let highest = values.iter().max()?;
    scene.keeping(|position, _| values[position] == *highest)
}

pub fn least(measure: &Trait, scene: &Scene) -> Option<Scene> {
    let values = measures(*measure, scene);
    let lowest = values.iter().min()?;
    scene.keeping(|position, _| values[position] == *lowest)
}

pub fn having(&Color(color): &Color, scene: &Scene) -> Option<Scene> {
    scene.keeping(|_, object| object.counts[usize::from(color)] > 0)
}

/// Swaps the chosen and the unchosen objects.
pub fn others(scene: &Scene) -> Option<Scene> {
    let (chosen, others) = (scene.others.clone(), scene.chosen.clone());
    (!chosen.is_empty()).then(|| Scene { grid: scene.grid.clone(), chosen, others, ..*scene })
}

/// Sorts the chosen objects by `measure`, highest first.
pub fn sort(measure: &Trait, scene: &Scene) -> Option<Scene> {
    let mut measured: Vec<_> =
        measures(*measure, scene).into_iter().zip(scene.chosen.iter().cloned()).collect();
    measured.sort_by_key(|(value, _)| std::cmp::Reverse(*value));
    let chosen = measured.into_iter().map(|(_, object)| object).collect();
    Some(Scene { grid: scene.grid.clone(), chosen, others: scene.others.clone(), ..*scene })
}

pub fn count(scene: &Scene) -> Option<Number> {
    Some(Number(scene.chosen.len() as u16))
}
