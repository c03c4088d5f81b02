//! Matching against the original DreamCoder's targets: 28 × 28 grey levels rendered by Cairo.
//!
//! Cairo's levels are up to 15 away from the exact areas, which is more than a short stroke adds to
//! a pixel. So they are compared with a rendering that imitates Cairo: corners snap to 1/256 of a
//! pixel, and a row of pixels is sampled on 15 scan lines. Cairo gives exact areas only for a
//! drawing whose strokes are all axis-aligned.

use std::cell::OnceCell;

use crate::drawing::{Canvas, Mark};

use super::raster::{PIXELS, STROKE_WIDTH, coverage};
use super::{DECIMALS, Logo, SIDE, centred, is_on_canvas};
use crate::drawing::marks::span;

const SCALE: f64 = PIXELS as f64 / SIDE;
const GRID: f64 = 256.0;
const LINES: usize = 15;
const WHITE: f64 = 255.0;
/// Sampling moves no pixel further than this many levels from its area.
const SAMPLING_ERROR: f64 = 40.0;

type CairoPoint = [f64; 2];
/// Grey levels, by rows from the top.
type Levels = Vec<f64>;

/// A picture that Cairo drew.
pub struct Pixels {
    levels: Levels,
    tolerance: f64,
    /// The range of columns, and of rows, of the pixels that must have ink.
    inked: [[f64; 2]; 2],
}

/// The centred strokes of a program, rendered lazily.
pub struct Strokes {
    segments: Vec<Mark>,
    /// The bounding box in pixels, laid out like [`Pixels::inked`].
    reach: [[f64; 2]; 2],
    /// The least and the greatest level that Cairo may give each pixel.
    sampled: OnceCell<Vec<[f64; 2]>>,
}

impl Pixels {
    /// The grey levels by which Cairo may differ. `benchmarks/logo_tolerance.py` measures it.
    pub const TOLERANCE: f64 = 4.0;

    /// A picture from 784 `levels`, by rows from the top. Each may be off by `tolerance`.
    pub fn new(levels: &[u8], tolerance: f64) -> Result<Self, String> {
        if levels.len() != PIXELS * PIXELS {
            return Err(format!("expected {} pixels, found {}", PIXELS * PIXELS, levels.len()));
        }
        let levels: Levels = levels.iter().map(|&level| level.into()).collect();
        let inked = || (0..levels.len()).filter(|&pixel| levels[pixel] > tolerance);
        let inked = [1, PIXELS].map(|step| span(inked().map(|at| (at / step % PIXELS) as f64)));
        Ok(Self { levels, tolerance, inked })
    }

    /// Whether Cairo's rendering of `strokes` matches these pixels.
    pub fn show(&self, strokes: &Strokes) -> bool {
        if !self.may_show(strokes) {
            return false;
        }
        let bounds = strokes.sampled.get_or_init(|| sampled(&strokes.segments));
        let is_within = |slack: f64| {
            let mut pixels = self.levels.iter().zip(bounds);
            pixels.all(|(level, [low, high])| (low - slack..=high + slack).contains(level))
        };
        let is_exact = || {
            let mut pixels = self.levels.iter().zip(coverage(&strokes.segments, PIXELS));
            pixels.all(|(level, area)| (level - WHITE * f64::from(area)).abs() <= self.tolerance)
        };
        is_within(self.tolerance) || (is_within(self.tolerance + SAMPLING_ERROR) && is_exact())
    }

    /// Rules out most drawings without rendering them: they do not reach all the ink, or the middle
    /// of a long stroke is on a blank pixel.
    fn may_show(&self, strokes: &Strokes) -> bool {
        let reaches = |axis: usize| {
            let ([first, last], [low, high]) = (self.inked[axis], strokes.reach[axis]);
            first > last || (low < first + 1.0 && high > last)
        };
        let is_stray = |segment: &Mark| {
            let [from, to] = ends(segment);
            let [x, y] =
                [0, 1].map(|axis| (((from[axis] + to[axis]) / 2.0) as usize).min(PIXELS - 1));
            // A stroke of one pixel's length covers a sixth of the pixel at its middle.
            self.levels[y * PIXELS + x] + self.tolerance < WHITE / 10.0 && distance(from, to) > 1.0
        };
        reaches(0) && reaches(1) && !strokes.segments.iter().any(is_stray)
    }
}

impl Strokes {
    /// Centres traced `marks`; `None` if they do not fit on the canvas.
    pub fn new(marks: &[Mark]) -> Option<Self> {
        let mut segments = Some(centred(marks)).filter(|segments| is_on_canvas(segments))?;
        segments.retain(|segment| Logo.is_visible(segment));
        let reach = [0, 1].map(|axis| {
            let [low, high] = span(segments.iter().flat_map(ends).map(|end| end[axis]));
            [low - 0.5, high + 0.5]
        });
        Some(Self { segments, reach, sampled: OnceCell::new() })
    }

    /// The total length of the strokes, in canvas units.
    pub fn length(&self) -> f64 {
        self.segments.iter().map(|&[x1, y1, x2, y2]| distance([x1, y1], [x2, y2])).sum()
    }
}

/// Where the side of a stroke crosses a scan line, in pixels.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Crossing {
    x: f64,
    /// How far x moves in one row of pixels.
    slope: f64,
}

/// Bounds on each pixel's level. Rounding may go either way, so it renders with a nudge in each.
fn sampled(segments: &[Mark]) -> Vec<[f64; 2]> {
    let mut bounds = vec![span([]); PIXELS * PIXELS];
    for nudge in [-1.0, 1.0] {
        let mut lines = vec![Vec::new(); PIXELS * LINES];
        for segment in segments {
            scan(segment.map(|x| x + nudge / DECIMALS), &mut lines);
        }
        lines.iter_mut().for_each(merge);
        for (lines, bounds) in lines.chunks(LINES).zip(bounds.chunks_mut(PIXELS)) {
            for row in [Some(row_by_lines(lines)), row_at_once(lines, nudge)].iter().flatten() {
                for ([low, high], &level) in bounds.iter_mut().zip(row) {
                    (*low, *high) = (low.min(level), high.max(level));
                }
            }
        }
    }
    bounds
}

/// Adds to each scan line the part of it that the stroke covers.
fn scan(segment: Mark, lines: &mut [Vec<[Crossing; 2]>]) {
    let on_grid = |x: f64| (x * GRID).round_ties_even() / GRID;
    let [from, to] = ends(&segment).map(|end| end.map(on_grid));
    if from == to {
        return;
    }
    let half = STROKE_WIDTH / 2.0 * SCALE / distance(from, to);
    let across = [from[1] - to[1], to[0] - from[0]].map(|x| on_grid(x * half));
    let corners = [(from, 1.0), (to, 1.0), (to, -1.0), (from, -1.0)]
        .map(|(end, side)| [end[0] + side * across[0], end[1] + side * across[1]]);
    let lines_of = |[top, bottom]: [f64; 2]| {
        let line = |y: f64| ((y * LINES as f64 + 0.5) as usize).min(PIXELS * LINES);
        line(top)..line(bottom)
    };
    let sides = [0, 1, 2, 3].map(|corner| {
        let (a, b) = (corners[corner], corners[(corner + 1) % 4]);
        (lines_of(span([a[1], b[1]])), a, (b[0] - a[0]) / (b[1] - a[1]))
    });
    for line in lines_of(span(corners.map(|corner| corner[1]))) {
        let y = (line as f64 + 0.5) / LINES as f64;
        let mut crossings = (sides.iter().filter(|side| side.0.contains(&line)))
            .map(|&(_, start, slope)| Crossing { x: start[0] + (y - start[1]) * slope, slope });
        if let Some((a, b)) = crossings.next().zip(crossings.next()) {
            lines[line].push(if a < b { [a, b] } else { [b, a] });
        }
    }
}

/// Sorts the covered parts of a line, and joins those that overlap.
fn merge(parts: &mut Vec<[Crossing; 2]>) {
    parts.sort_unstable_by(|a, b| a[0].x.total_cmp(&b[0].x));
    parts.dedup_by(|[start, end], [_, known]| {
        let overlaps = start.x <= known.x;
        if overlaps && end > known {
            *known = *end;
        }
        overlaps
    });
}

fn row_by_lines(lines: &[Vec<[Crossing; 2]>]) -> [f64; PIXELS] {
    let mut row = [0.0; PIXELS];
    for [start, end] in lines.iter().flatten() {
        for (column, level) in
            row.iter_mut().enumerate().take(end.x as usize + 1).skip(start.x as usize)
        {
            let width = end.x.min(column as f64 + 1.0) - start.x.max(column as f64);
            *level += width.max(0.0) * WHITE / LINES as f64;
        }
    }
    row
}

/// If the same edges cross a whole row of pixels, Cairo fills trapezoids instead of scan lines. It
/// rounds the height at which an edge enters the next pixel down to a scan line.
fn row_at_once(lines: &[Vec<[Crossing; 2]>], nudge: f64) -> Option<[f64; PIXELS]> {
    let [top, bottom] = [0, LINES - 1].map(|line| lines[line].as_flattened());
    let is_same = |(a, b): (&Crossing, &Crossing)| (a.slope - b.slope).abs() < 0.1;
    if top.is_empty() || top.len() != bottom.len() || !top.iter().zip(bottom).all(is_same) {
        return None;
    }
    let (mut row, lines) = ([0.0; PIXELS], LINES as f64);
    for (Crossing { x, slope }, sign) in top.iter().zip([WHITE, -WHITE].into_iter().cycle()) {
        let first = x - slope / lines / 2.0 + nudge / GRID;
        let [left, right] = span([first, first + slope]);
        let height = |x: f64| match x {
            _ if x >= right => 1.0,
            _ if x <= left => 0.0,
            _ => (lines * (x - left) / (right - left)).floor() / lines,
        };
        for (level, x) in row.iter_mut().zip((0..).map(f64::from)) {
            let beyond = x + 1.0 - (left.max(x) + right.min(x + 1.0)) / 2.0;
            *level += sign * (height(x) + (height(x + 1.0) - height(x)) * beyond);
        }
    }
    Some(row)
}

/// The ends of a stroke in pixels, with y pointing down.
fn ends(&[x1, y1, x2, y2]: &Mark) -> [CairoPoint; 2] {
    [[x1, SIDE - y1], [x2, SIDE - y2]].map(|end| end.map(|x| x * SCALE))
}

fn distance(from: CairoPoint, to: CairoPoint) -> f64 {
    ((to[0] - from[0]).powi(2) + (to[1] - from[1]).powi(2)).sqrt()
}
