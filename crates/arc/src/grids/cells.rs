//! Geometry and colour counts of grids, shared by the primitives.

use crate::Grid;

/// A cell or a step, which may lie outside a grid.
pub type Point = [i32; 2];
/// How many cells have each colour.
pub type Counts = [usize; Grid::COLORS];

/// Up, down, left, right, and the four diagonals.
pub const STEPS: [Point; 8] =
    [[0, -1], [0, 1], [-1, 0], [1, 0], [-1, -1], [1, 1], [1, -1], [-1, 1]];

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub corner: Point,
    pub size: Point,
}

impl Frame {
    pub fn around(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        let widen = |[low, high]: [Point; 2], [x, y]: Point| {
            [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
        };
        let [low, high] = points.into_iter().fold([[i32::MAX; 2], [i32::MIN; 2]], widen);
        (low[0] <= high[0]).then(|| Self { corner: low, size: plus(minus(high, low), [1, 1]) })
    }

    pub fn points(self) -> impl Iterator<Item = Point> + Clone {
        (0..self.size[1])
            .flat_map(move |y| (0..self.size[0]).map(move |x| plus(self.corner, [x, y])))
    }

    pub fn contains(self, point: Point) -> bool {
        (0..2).all(|axis| (0..self.size[axis]).contains(&(point[axis] - self.corner[axis])))
    }

    /// Larger by `margin` on every side.
    pub fn grown(self, margin: i32) -> Self {
        Self { corner: self.corner.map(|x| x - margin), size: self.size.map(|x| x + 2 * margin) }
    }

    /// The centre times two, which is always an integer.
    pub fn double_center(self) -> Point {
        [0, 1].map(|axis| 2 * self.corner[axis] + self.size[axis] - 1)
    }

    pub fn area(self) -> usize {
        (self.size[0] * self.size[1]) as usize
    }
}

pub trait Cells {
    fn get(&self, point: Point) -> Option<u8>;
    /// Does nothing outside the grid.
    fn set(&mut self, point: Point, color: u8);
    fn frame(&self) -> Frame;
    fn counts(&self) -> Counts;
    /// Black, unless another colour clearly dominates the grid.
    fn background(&self) -> u8;
    /// The cells that are not background, by rows.
    fn ink(&self) -> Vec<(Point, u8)>;
    /// What is in `frame`, with background beyond the edge.
    fn cut(&self, frame: Frame) -> Option<Grid>;
    fn map(&self, change: impl FnMut(u8) -> u8) -> Grid;
    /// A grid of the same size, with `cell(point, old colour)` in each cell.
    fn each(&self, cell: impl FnMut(Point, u8) -> u8) -> Grid;
    fn blank(&self) -> Grid;
}

impl Cells for Grid {
    #[inline]
    fn get(&self, [x, y]: Point) -> Option<u8> {
        ((x as usize) < self.width && (y as usize) < self.height)
            .then(|| self.at(x as usize, y as usize))
    }

    #[inline]
    fn set(&mut self, [x, y]: Point, color: u8) {
        if (x as usize) < self.width && (y as usize) < self.height {
            self.cells[y as usize * self.width + x as usize] = color;
        }
    }

    fn frame(&self) -> Frame {
        Frame { corner: [0, 0], size: self.size().map(|side| side as i32) }
    }

    /// One pass per colour vectorises, and is faster than a single pass with a table.
    fn counts(&self) -> Counts {
        let count =
            |chunk: &[u8], color| chunk.iter().map(|&cell| u8::from(cell == color)).sum::<u8>();
        std::array::from_fn(|color| {
            self.cells.chunks(224).map(|chunk| usize::from(count(chunk, color as u8))).sum()
        })
    }

    fn background(&self) -> u8 {
        let black = self.cells.iter().map(|&cell| u16::from(cell == 0)).sum::<u16>() as usize;
        if self.cells.len() < 30 || 5 * black > self.cells.len() {
            return 0;
        }
        let counts = self.counts();
        let most = commonest(&counts).unwrap_or(0);
        let count = counts[usize::from(most)];
        if 20 * count > 9 * self.cells.len() && count > 3 * black { most } else { 0 }
    }

    fn ink(&self) -> Vec<(Point, u8)> {
        let (background, mut ink) = (self.background(), Vec::new());
        for (y, row) in (0..).zip(self.rows()) {
            ink.extend(
                (0..)
                    .zip(row)
                    .filter(|cell| *cell.1 != background)
                    .map(|(x, &color)| ([x, y], color)),
            );
        }
        ink
    }

    fn cut(&self, Frame { corner, size }: Frame) -> Option<Grid> {
        let mut background = None;
        Grid::from_fn(size[0] as usize, size[1] as usize, |x, y| {
            let inside = self.get(plus(corner, [x as i32, y as i32]));
            inside.unwrap_or_else(|| *background.get_or_insert_with(|| self.background()))
        })
    }

    #[inline]
    fn map(&self, change: impl FnMut(u8) -> u8) -> Grid {
        Grid { cells: self.cells.iter().copied().map(change).collect(), ..*self }
    }

    #[inline]
    fn each(&self, mut cell: impl FnMut(Point, u8) -> u8) -> Grid {
        let mut cells = Vec::with_capacity(self.cells.len());
        for (y, row) in (0..).zip(self.rows()) {
            cells.extend((0..).zip(row).map(|(x, &color)| cell([x, y], color)));
        }
        Grid { cells, ..*self }
    }

    fn blank(&self) -> Grid {
        Grid { cells: vec![self.background(); self.cells.len()], ..*self }
    }
}

#[inline]
pub fn plus(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline]
pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

/// The cells after `from`, one `step` apart, to the edge of `grid`.
#[inline]
pub fn walk(grid: &Grid, from: Point, step: Point) -> impl Iterator<Item = (Point, u8)> + Clone {
    let points = (1..).map(move |count| plus(from, step.map(|x| x * count)));
    points.map_while(|point| Some((point, grid.get(point)?)))
}

pub fn tally(colors: impl IntoIterator<Item = u8>) -> Counts {
    let mut counts = Counts::default();
    colors.into_iter().for_each(|color| counts[usize::from(color)] += 1);
    counts
}

/// The colours that occur, in order.
pub fn present(counts: &Counts) -> impl DoubleEndedIterator<Item = u8> {
    (0..Grid::COLORS as u8).filter(|&color| counts[usize::from(color)] > 0)
}

/// Ties go to the lowest colour.
pub fn commonest(counts: &Counts) -> Option<u8> {
    present(counts).rev().max_by_key(|&color| counts[usize::from(color)])
}

pub fn rarest(counts: &Counts) -> Option<u8> {
    present(counts).min_by_key(|&color| counts[usize::from(color)])
}

pub fn without(mut counts: Counts, color: u8) -> Counts {
    counts[usize::from(color)] = 0;
    counts
}

/// The connected components of cells of equal `kind`, where the first `steps` of [`STEPS`] lead to
/// the neighbours. Cells of kind `None` are left out.
pub fn components(grid: &Grid, steps: usize, kind: impl Fn(u8) -> Option<u8>) -> Vec<Vec<Point>> {
    const NONE: u8 = u8::MAX;
    let (mut kinds, mut all) = (grid.map(|color| kind(color).unwrap_or(NONE)), Vec::new());
    for start in 0..kinds.cells.len() {
        let own = std::mem::replace(&mut kinds.cells[start], NONE);
        if own == NONE {
            continue;
        }
        let (mut points, mut done) =
            (vec![[start % grid.width, start / grid.width].map(|x| x as i32)], 0);
        while let Some(&point) = points.get(done) {
            for next in STEPS[..steps].iter().map(|&step| plus(point, step)) {
                if kinds.get(next) == Some(own) {
                    kinds.set(next, NONE);
                    points.push(next);
                }
            }
            done += 1;
        }
        all.push(points);
    }
    all
}
