//! A drawing as the straight lines that show in it, and where strokes fit on those.
//!
//! Segments that continue or overlap each other become one line, and the lines are sorted. So
//! nothing is left of the order, direction or number of the strokes that made the picture.

use crate::drawing::{Mark, Parts, Placement, Pose};

use super::SIDE;

/// An upper bound on the rounding error in a target's coordinates.
const ROUNDING: f64 = 3e-5;
/// A line is cut into parts of about this length, or longer if there would be too many.
const PART_LENGTH: f64 = 0.1;
const MAX_PARTS: f64 = 1_000.0;
/// The cells along each side of the spatial index that finds the lines near a point.
const SQUARES: usize = 128;
/// The most that a stroke may be off a line.
const MAX_SLACK: f64 = 0.004;
/// A line longer than this may be several strokes, with nothing to show where one of them ends.
const LONG: f64 = 0.5;
/// Caps on stops per line and placements per figure, which bound time and memory on a scribble.
const MAX_STOPS: usize = 64;
const MAX_PLACEMENTS: usize = 4_096;

pub struct Lines {
    lines: Vec<Line>,
    pub parts: usize,
    /// For each square, the lines that touch it.
    near: Vec<Vec<u32>>,
    /// Each line in both directions.
    tracks: Vec<Track>,
}

struct Track {
    start: Pose,
    /// The sorted distances along the track of its ends and its intersections with other lines.
    stops: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct Line {
    /// At one end, heading for the other.
    pub start: Pose,
    pub length: f64,
    first_part: usize,
    parts: usize,
}

impl Lines {
    /// `segments` must be on the canvas.
    pub fn of(segments: &[Mark]) -> Self {
        let mut lines = merged(segments);
        let part = PART_LENGTH.max(lines.iter().map(|line| line.length).sum::<f64>() / MAX_PARTS);
        let (mut parts, mut near) = (0, vec![Vec::new(); SQUARES * SQUARES]);
        for (number, line) in (0..).zip(&mut lines) {
            (line.first_part, line.parts) = (parts, ((line.length / part + 0.3) as usize).max(1));
            parts += line.parts;
            line.for_each_square(|square| {
                if near[square].last() != Some(&number) {
                    near[square].push(number);
                }
            });
        }
        let tracks = lines.iter().flat_map(|line| line.tracks(&lines, &near)).collect();
        Self { lines, parts, near, tracks }
    }

    /// The placements of visible `strokes`, found by trying the first at the stops of each line.
    pub fn place(&self, strokes: &[Mark]) -> Vec<Placement> {
        let Some(first) = strokes.first().map(|&stroke| Line::of(stroke)) else {
            return Vec::new();
        };
        let (back, mut ranges) = (first.start.inverse(), Vec::new());
        let starts = self
            .tracks
            .iter()
            .flat_map(|track| track.starts(first.length).map(move |at| (track, at)));
        let place = |(track, at): (&Track, f64)| {
            let anchor = Pose { position: track.start.locate([at, 0.0]), ..track.start };
            // A short line has an uncertain heading, which matters more the farther a stroke is.
            let (pose, tilt) = (anchor.then(&back), ROUNDING / track.length());
            ranges.clear();
            // The last strokes are the likeliest to miss.
            for &[x1, y1, x2, y2] in strokes.iter().rev() {
                let ends = [pose.locate([x1, y1]), pose.locate([x2, y2])];
                let far: f64 =
                    (0..2).map(|axis| (ends[1][axis] - anchor.position[axis]).abs()).sum();
                ranges.push(self.cover(ends, (4.0 * ROUNDING + tilt * far).min(MAX_SLACK))?);
            }
            let mut covered = Parts::none(self.parts);
            ranges.drain(..).flatten().for_each(|part| covered.insert(part));
            Some(Placement { pose, covered, ..Placement::default() })
        };
        starts.filter_map(place).take(MAX_PLACEMENTS).collect()
    }

    /// The parts whose middles a stroke covers, if it lies on a line.
    #[inline]
    fn cover(&self, ends: [[f64; 2]; 2], slack: f64) -> Option<std::ops::Range<usize>> {
        self.near[square(ends[1])?].iter().find_map(|&line| {
            let line = &self.lines[line as usize];
            let [a, b] = [line.along(ends[1], slack)?, line.along(ends[0], slack)?];
            // 0.47 and not 0.5, since strokes of round lengths often end at a part's exact middle.
            let part =
                |at: f64| line.first_part + (at / line.length * line.parts as f64 + 0.47) as usize;
            Some(part(a.min(b))..part(a.max(b)).min(line.first_part + line.parts))
        })
    }
}

impl Track {
    fn length(&self) -> f64 {
        self.stops[self.stops.len() - 1]
    }

    /// Where a stroke of this `length` may start: from stop to stop, or on a long line with one end
    /// at a stop.
    fn starts(&self, length: f64) -> impl Iterator<Item = f64> {
        let is_stop = |at: f64| {
            let next = self.stops.partition_point(|&stop| stop < at - 2.0 * ROUNDING);
            self.stops.get(next).is_some_and(|&stop| stop <= at + 2.0 * ROUNDING)
        };
        let (room, is_long) = (self.length() + ROUNDING - length, self.length() > LONG);
        let from = self.stops.iter().copied().take_while(move |&at| at <= room);
        let to =
            self.stops.iter().take(if is_long { MAX_STOPS } else { 0 }).map(move |at| at - length);
        from.filter(move |&at| is_long || is_stop(at + length))
            .chain(to.filter(move |&at| at > 0.0 && !is_stop(at)))
    }
}

impl Line {
    fn of([x1, y1, x2, y2]: Mark) -> Self {
        let length = (x2 - x1).hypot(y2 - y1);
        let start = Pose { position: [x1, y1], heading: [(x2 - x1) / length, (y2 - y1) / length] };
        Self { start, length, first_part: 0, parts: 0 }
    }

    pub fn ends(&self) -> [[f64; 2]; 2] {
        [self.start.position, self.at(self.length)]
    }

    fn at(&self, distance: f64) -> [f64; 2] {
        self.start.locate([distance, 0.0])
    }

    /// How far `point` is along the line and to its left.
    #[inline]
    fn offset(&self, point: [f64; 2]) -> [f64; 2] {
        let Pose { position: [x, y], heading: [cos, sin] } = self.start;
        let [x, y] = [point[0] - x, point[1] - y];
        [x * cos + y * sin, y * cos - x * sin]
    }

    /// How far along the line `point` is, if it is on it.
    #[inline]
    fn along(&self, point: [f64; 2], slack: f64) -> Option<f64> {
        let [along, aside] = self.offset(point);
        (aside.abs() <= slack && along >= -slack && along <= self.length + slack).then_some(along)
    }

    /// The union of this line and `other`, if they are collinear and touch.
    fn joined(&self, other: &Self) -> Option<Self> {
        let ([start, end], ends) = (self.ends(), other.ends());
        let [[a, left], [b, right]] = ends.map(|end| self.offset(end));
        let slack = ROUNDING * (2.0 + other.length / self.length);
        let touches = a.max(b) >= -ROUNDING && a.min(b) <= self.length + ROUNDING;
        (touches && left.abs().max(right.abs()) <= slack.min(MAX_SLACK)).then(|| {
            let [low, high] = if a < b { ends } else { [ends[1], ends[0]] };
            let [x1, y1] = if a.min(b) < 0.0 { low } else { start };
            let [x2, y2] = if a.max(b) > self.length { high } else { end };
            Self::of([x1, y1, x2, y2])
        })
    }

    /// Visits each square within the slack of the line, some of them more than once.
    fn for_each_square(&self, mut visit: impl FnMut(usize)) {
        let step = SIDE / SQUARES as f64 / 4.0;
        let reach = step / 2.0 + MAX_SLACK;
        for sample in 0..=(self.length / step).ceil() as usize {
            let [x, y] = self.at((sample as f64 * step).min(self.length));
            let corners =
                [-reach, reach].map(|dx| [-reach, reach].map(|dy| square([x + dx, y + dy])));
            corners.into_iter().flatten().flatten().for_each(&mut visit);
        }
    }

    fn tracks(&self, lines: &[Self], near: &[Vec<u32>]) -> [Track; 2] {
        let mut others: Vec<u32> = Vec::new();
        self.for_each_square(|square| others.extend(&near[square]));
        others.sort_unstable();
        others.dedup();
        let crossing = |other: &Self| {
            let [[a, left], [b, right]] = other.ends().map(|end| self.offset(end));
            let crosses = left.min(right) <= ROUNDING && left.max(right) >= -ROUNDING;
            let at = match [left, right].map(|aside| aside.abs() <= ROUNDING) {
                [true, _] => a,
                [_, true] => b,
                _ => a + (b - a) * left / (left - right),
            };
            (crosses && at > MAX_SLACK && at < self.length - MAX_SLACK).then_some(at)
        };
        let mut stops: Vec<_> =
            others.iter().filter_map(|&other| crossing(&lines[other as usize])).collect();
        stops.extend([0.0, self.length]);
        stops.sort_by(f64::total_cmp);
        stops.dedup_by(|a, b| *a - *b < 2.0 * ROUNDING);
        stops.drain(stops.len().min(MAX_STOPS) - 1..stops.len() - 1);
        let about = Pose { position: [self.length, 0.0], heading: [-1.0, 0.0] };
        let back = Track {
            start: self.start.then(&about),
            stops: stops.iter().rev().map(|at| self.length - at).collect(),
        };
        [Track { start: self.start, stops }, back]
    }
}

/// The longest lines that `segments` make, in an order that depends on the picture alone.
pub fn merged(segments: &[Mark]) -> Vec<Line> {
    let oriented = |[x1, y1, x2, y2]: Mark| {
        Line::of(if key([x1, y1]) <= key([x2, y2]) { [x1, y1, x2, y2] } else { [x2, y2, x1, y1] })
    };
    let mut pieces: Vec<_> = segments.iter().map(|&segment| oriented(segment)).collect();
    pieces.retain(|piece| piece.length > ROUNDING);
    pieces.sort_by(|a, b| a.ends().partial_cmp(&b.ends()).expect("numbers"));
    let mut lines: Vec<Line> = Vec::new();
    for mut line in pieces {
        lines.retain(|other| {
            let (long, short) =
                if other.length > line.length { (other, &line) } else { (&line, other) };
            long.joined(short).map(|joined| line = joined).is_none()
        });
        lines.push(line);
    }
    lines.sort_by_key(|line| line.ends().map(key));
    lines
}

/// A key that is equal for points that differ by rounding, unless they straddle a cell border.
pub fn key(point: [f64; 2]) -> [i64; 2] {
    point.map(|x| (x * 1e3 + 0.37).floor() as i64)
}

#[inline]
fn square(point: [f64; 2]) -> Option<usize> {
    let [x, y] = point.map(|x| (x + MAX_SLACK) * (SQUARES as f64 / (SIDE + 4.0 * MAX_SLACK)));
    let is_inside = |x: f64| (0.0..SQUARES as f64).contains(&x);
    (is_inside(x) && is_inside(y)).then(|| y as usize * SQUARES + x as usize)
}
