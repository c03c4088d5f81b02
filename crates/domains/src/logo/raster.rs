//! Rasterising by exact area: the fraction of each pixel that the union of the strokes covers.
//!
//! A renderer that samples can change a pixel by many grey levels when a stroke moves by a rounding
//! error. Exact areas change by as little as the stroke does, so the tolerance can be tiny.
//! They are found pixel by pixel, since a general union of polygons takes minutes on a scribble.

use dreamcoder_search::Picture;
use smallvec::SmallVec;

use super::{Logo, SIDE};
use crate::drawing::marks::span;
use crate::drawing::{Canvas, Mark};

pub const PIXELS: usize = 28;
pub const STROKE_WIDTH: f64 = 0.225;
/// Half a grey level, which allows for a target's ends being rounded to 5 decimals.
const TOLERANCE: f32 = 0.5 / 255.0;

/// Blank pieces that are narrower or smaller than this, in pixels, do not count.
const SLIVER: f64 = 1e-7;

type RasterPoint = [f64; 2];
type Polygon = SmallVec<[RasterPoint; 8]>;
/// A line `ax + by + c = 0`, normalised so that `ax + by + c` is the signed distance beyond it.
type Side = [f64; 3];

/// By rows from the top.
pub struct Raster(Vec<f32>);

impl Raster {
    /// `segments` must be on the canvas.
    pub fn of(segments: &[Mark]) -> Self {
        Self(coverage(segments, PIXELS))
    }

    /// Whether `segments`, which are on the canvas, give these pixels.
    pub fn shows(&self, segments: &[Mark]) -> bool {
        self.may_show(segments)
            && Self::of(segments).0.iter().zip(&self.0).all(|(a, b)| (a - b).abs() <= TOLERANCE)
    }

    /// Rules out most drawings without rendering them: they have too little ink, or some in the
    /// middle of a stroke where there should be none.
    fn may_show(&self, segments: &[Mark]) -> bool {
        let pixel = |x: f64| ((x / SIDE * PIXELS as f64) as usize).min(PIXELS - 1);
        let is_stray = |&[x1, y1, x2, y2]: &Mark| {
            let middle = pixel(SIDE - (y1 + y2) / 2.0) * PIXELS + pixel((x1 + x2) / 2.0);
            self.0[middle] <= TOLERANCE && (x2 - x1).hypot(y2 - y1) > 0.04
        };
        !segments.iter().any(is_stray)
            && ink(segments) >= self.0.iter().map(|pixel| (pixel - TOLERANCE).max(0.0)).sum()
    }
}

/// Whether all the ink of `segments` would not show in one pixel.
pub fn is_blank(segments: &[Mark]) -> bool {
    ink(segments) <= TOLERANCE
}

/// The area of the strokes in pixels, as if none overlapped.
fn ink(segments: &[Mark]) -> f32 {
    let length: f64 = segments.iter().map(|[x1, y1, x2, y2]| (x2 - x1).hypot(y2 - y1)).sum();
    (length * STROKE_WIDTH * (PIXELS as f64 / SIDE).powi(2)) as f32
}

/// The network's input for `segments`; blank if they leave the canvas.
pub fn picture(segments: &[Mark]) -> Picture {
    let mut picture = Picture::default();
    if super::is_on_canvas(segments) {
        picture.0.as_flattened_mut().copy_from_slice(&coverage(segments, Picture::SIDE));
    }
    picture
}

/// The covered fraction of each pixel of a `pixels` × `pixels` image.
pub fn coverage(segments: &[Mark], pixels: usize) -> Vec<f32> {
    let scale = pixels as f64 / SIDE;
    // For each pixel that is touched, the convex pieces of it that are still blank.
    let mut blanks: Vec<Option<Vec<Polygon>>> = vec![None; pixels * pixels];
    for &[x1, y1, x2, y2] in segments.iter().filter(|segment| Logo.is_visible(segment)) {
        let ends = [[x1, SIDE - y1], [x2, SIDE - y2]].map(|end| end.map(|x| x * scale));
        let half = STROKE_WIDTH / 2.0 * scale;
        let [columns, rows] = [0, 1].map(|axis| {
            let [low, high] = span(ends.map(|end| end[axis]));
            (low - half) as usize..((high + half) as usize + 1).min(pixels)
        });
        let sides = sides(ends, half);
        for (row, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let pixel = [[0, 0], [1, 0], [1, 1], [0, 1]]
                .map(|[x, y]| [column + x, row + y].map(|x| x as f64));
            if !misses(&pixel, &sides) {
                let blank = &mut blanks[row * pixels + column];
                subtract(blank.get_or_insert_with(|| vec![Polygon::from_slice(&pixel)]), &sides);
            }
        }
    }
    let share = |blank: &Vec<Polygon>| 1.0 - blank.iter().map(|piece| area(piece)).sum::<f64>();
    blanks.iter().map(|blank| blank.as_ref().map_or(0.0, share) as f32).collect()
}

/// The four sides of the stroke between `ends`.
fn sides([from, to]: [RasterPoint; 2], half_width: f64) -> [Side; 4] {
    let length = (to[0] - from[0]).hypot(to[1] - from[1]);
    let [x, y] = [0, 1].map(|axis| (to[axis] - from[axis]) / length);
    let side = |[a, b]: RasterPoint, room: f64| [a, b, -a * from[0] - b * from[1] - room];
    [
        side([x, y], length),
        side([-x, -y], 0.0),
        side([-y, x], half_width),
        side([y, -x], half_width),
    ]
}

fn beyond([a, b, c]: &Side, [x, y]: RasterPoint) -> f64 {
    a * x + b * y + c
}

fn misses(polygon: &[RasterPoint], sides: &[Side; 4]) -> bool {
    sides.iter().any(|side| polygon.iter().all(|&corner| beyond(side, corner) >= -SLIVER))
}

/// Subtracts the stroke with these `sides` from the convex `pieces`.
fn subtract(pieces: &mut Vec<Polygon>, sides: &[Side; 4]) {
    for position in (0..pieces.len()).rev() {
        if !misses(&pieces[position], sides) {
            sides.iter().fold(pieces.swap_remove(position), |piece, side| {
                let [outer, inner] = split(&piece, side);
                pieces.extend((area(&outer) > SLIVER).then_some(outer));
                inner
            });
        }
    }
}

/// The parts of `polygon` beyond `side`, and before it.
fn split(polygon: &[RasterPoint], side: &Side) -> [Polygon; 2] {
    let mut parts = [Polygon::new(), Polygon::new()];
    for (from, to) in edges(polygon) {
        let [a, b] = [from, to].map(|corner| beyond(side, corner));
        parts[usize::from(a < 0.0)].push(from);
        if (a < 0.0) != (b < 0.0) {
            let crossing = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * a / (a - b));
            parts.iter_mut().for_each(|part| part.push(crossing));
        }
    }
    parts
}

fn area(polygon: &[RasterPoint]) -> f64 {
    edges(polygon).map(|(from, to)| (from[0] - to[0]) * (from[1] + to[1])).sum::<f64>() / 2.0
}

fn edges(polygon: &[RasterPoint]) -> impl Iterator<Item = (RasterPoint, RasterPoint)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    /// The share of a grid of points in each pixel that lie in a stroke.
    fn sampled(segments: &[Mark]) -> Vec<f32> {
        const GRID: usize = 24;
        let is_inked = |column: usize, row: usize| {
            let [x, y] = [column, row].map(|at| (at as f64 + 0.5) / (GRID * PIXELS) as f64 * SIDE);
            segments.iter().any(|&[x1, y1, x2, y2]| {
                let ([dx, dy], [x, y]) = ([x2 - x1, y2 - y1], [x - x1, SIDE - y - y1]);
                (0.0..=dx * dx + dy * dy).contains(&(x * dx + y * dy))
                    && (x * dy - y * dx).abs() <= STROKE_WIDTH / 2.0 * dx.hypot(dy)
            })
        };
        let share = |pixel: usize| {
            let [left, top] = [pixel % PIXELS * GRID, pixel / PIXELS * GRID];
            let inked =
                (0..GRID * GRID).filter(|point| is_inked(left + point % GRID, top + point / GRID));
            inked.count() as f32 / (GRID * GRID) as f32
        };
        (0..PIXELS * PIXELS).map(share).collect()
    }

    #[test]
    fn areas_agree_with_sampling_and_survive_rounding() {
        let mut random = dreamcoder_language::random(0, &[]);
        for reach in [0.1, 0.5, 2.0, 9.0, 9.0] {
            let segments: Vec<Mark> =
                (0..12).map(|_| [(); 4].map(|()| random.random_range(0.0..reach))).collect();
            let raster = Raster::of(&segments);
            assert!(
                raster
                    .0
                    .iter()
                    .zip(sampled(&segments))
                    .all(|(exact, near)| (exact - near).abs() < 0.025)
            );

            let shifted = |by: f64| {
                segments.iter().map(|mark| mark.map(|x| (x / by).floor() * by)).collect::<Vec<_>>()
            };
            assert!(raster.shows(&shifted(1e-5)) && !raster.shows(&shifted(1e-2)));
        }
    }
}
