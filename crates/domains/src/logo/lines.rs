//! A drawing as the straight lines that show in it, and where strokes fit on those.
//!
//! Segments that continue or overlap each other become one line, and the lines are sorted. So
//! nothing is left of the order, direction or number of the strokes that made the picture.

use dreamcoder_language::canvas::{Canvas, Mark, Parts, Placement, Pose};

use super::{Logo, SIDE};

/// How far a point of a target may be from where it belongs, with room to spare.
const ROUNDING: f64 = 3e-5;
/// A line is cut into parts of about this length, or longer if there would be too many.
const PART_LENGTH: f64 = 0.1;
const MAX_PARTS: f64 = 1_000.0;
/// The squares along each side of the grid that finds the lines near a point.
const SQUARES: usize = 64;
/// The most that a stroke may be off a line.
const MAX_SLACK: f64 = 0.004;

pub struct Lines {
    lines: Vec<Line>,
    parts: usize,
    /// For each square, the lines that touch it.
    near: Vec<Vec<u32>>,
    /// Where a line ends or meets another, heading along it, and how far it goes ahead and behind.
    anchors: Vec<(Pose, [f64; 2])>,
}

#[derive(Clone, Copy)]
struct Line {
    /// At one end, heading for the other.
    start: Pose,
    length: f64,
    first_part: usize,
    parts: usize,
}

impl Lines {
    /// Of `segments` that are on the canvas.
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
        let anchors = lines.iter().flat_map(|line| line.anchors(&lines, &near)).collect();
        Self { lines, parts, near, anchors }
    }

    pub fn parts(&self) -> usize {
        self.parts
    }

    /// The placements of `marks` in which the first stroke starts or ends at an anchor.
    pub fn place(&self, marks: &[Mark]) -> Vec<Placement> {
        let strokes: Vec<_> = marks.iter().filter(|mark| Logo.is_visible(mark)).collect();
        let Some(first) = strokes.first().map(|&&mark| Line::of(mark)) else { return Vec::new() };
        let [from_start, from_end] = [first.start, first.at(first.length)].map(|end| end.inverse());
        let (mut placements, mut covered) = (Vec::new(), Vec::new());
        let mut starts: &[_] = &[];
        for (number, &(anchor, [ahead, behind])) in self.anchors.iter().enumerate() {
            // A line's anchors of one heading are listed together, in order.
            starts =
                &self.anchors[if behind == 0.0 { number } else { number - starts.len() }..=number];
            let starts_at_anchor = starts
                .iter()
                .any(|other| (behind - other.1[1] - first.length).abs() < 2.0 * ROUNDING);
            let options = [(ahead, from_start, true), (behind, from_end, !starts_at_anchor)];
            for (room, back, is_new) in options {
                if !is_new || room + ROUNDING < first.length {
                    continue;
                }
                // A short line has an uncertain heading, which matters more the farther a stroke is.
                let (pose, tilt) = (anchor.then(&back), ROUNDING / (ahead + behind));
                covered.clear();
                let fits = strokes.iter().all(|&&[x1, y1, x2, y2]| {
                    let ends = [pose.locate([x1, y1]), pose.locate([x2, y2])];
                    let far = (0..2).map(|i| (ends[1][i] - anchor.position[i]).abs()).sum::<f64>();
                    let slack = (4.0 * ROUNDING + tilt * far).min(MAX_SLACK);
                    self.cover(ends, slack).map(|parts| covered.push(parts)).is_some()
                });
                if fits {
                    let mut parts = Parts::none(self.parts);
                    covered.drain(..).flatten().for_each(|part| parts.insert(part));
                    placements.push(Placement { pose, covered: parts, ..Placement::default() });
                }
            }
        }
        placements
    }

    /// The parts whose middles a stroke covers, if it lies on a line.
    #[inline]
    fn cover(&self, ends: [[f64; 2]; 2], slack: f64) -> Option<std::ops::Range<usize>> {
        self.near[square(ends[1])?].iter().find_map(|&line| {
            let line = &self.lines[line as usize];
            let [a, b] = [line.along(ends[1], slack)?, line.along(ends[0], slack)?];
            // Off the very middle, where strokes of round lengths would end.
            let part =
                |at: f64| line.first_part + (at / line.length * line.parts as f64 + 0.47) as usize;
            Some(part(a.min(b))..part(a.max(b)).min(line.first_part + line.parts))
        })
    }
}

impl Line {
    fn of([x1, y1, x2, y2]: Mark) -> Self {
        let length = (x2 - x1).hypot(y2 - y1);
        let start = Pose { position: [x1, y1], heading: [(x2 - x1) / length, (y2 - y1) / length] };
        Self { start, length, first_part: 0, parts: 0 }
    }

    fn at(&self, distance: f64) -> Pose {
        Pose { position: self.start.locate([distance, 0.0]), ..self.start }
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

    /// This line lengthened by `other`, if that is in line with it and touches it.
    fn joined(&self, other: &Self) -> Option<Self> {
        let ends = [other.start.position, other.at(other.length).position];
        let [[a, left], [b, right]] = ends.map(|end| self.offset(end));
        let slack = ROUNDING * (2.0 + other.length / self.length);
        let touches = a.max(b) >= -ROUNDING && a.min(b) <= self.length + ROUNDING;
        (touches && left.abs().max(right.abs()) <= slack.min(MAX_SLACK)).then(|| {
            let [low, high] = if a < b { ends } else { [ends[1], ends[0]] };
            let [x1, y1] = if a.min(b) < 0.0 { low } else { self.start.position };
            let [x2, y2] =
                if a.max(b) > self.length { high } else { self.at(self.length).position };
            Self::of([x1, y1, x2, y2])
        })
    }

    /// Visits each square within the slack of the line, some of them more than once.
    fn for_each_square(&self, mut visit: impl FnMut(usize)) {
        let step = SIDE / SQUARES as f64 / 4.0;
        let reach = step / 2.0 + MAX_SLACK;
        for sample in 0..=(self.length / step).ceil() as usize {
            let [x, y] = self.at((sample as f64 * step).min(self.length)).position;
            let corners =
                [-reach, reach].map(|dx| [-reach, reach].map(|dy| square([x + dx, y + dy])));
            corners.into_iter().flatten().flatten().for_each(&mut visit);
        }
    }

    fn anchors(&self, lines: &[Self], near: &[Vec<u32>]) -> Vec<(Pose, [f64; 2])> {
        let mut others: Vec<u32> = Vec::new();
        self.for_each_square(|square| others.extend(&near[square]));
        others.sort_unstable();
        others.dedup();
        let crossing = |other: &Self| {
            let [[a, left], [b, right]] =
                [0.0, other.length].map(|at| self.offset(other.at(at).position));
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
        let about = Pose { position: [0.0; 2], heading: [-1.0, 0.0] };
        let forward = stops.iter().map(|&at| (self.at(at), [self.length - at, at]));
        let backward =
            stops.iter().rev().map(|&at| (self.at(at).then(&about), [at, self.length - at]));
        forward.chain(backward).collect()
    }
}

/// The longest lines that `segments` make, in an order that depends on the picture alone.
fn merged(segments: &[Mark]) -> Vec<Line> {
    let key = |[x, y]: [f64; 2]| [x, y].map(|x| (x * 1e3 + 0.37).floor() as i64);
    let oriented = |[x1, y1, x2, y2]: Mark| {
        Line::of(if key([x1, y1]) <= key([x2, y2]) { [x1, y1, x2, y2] } else { [x2, y2, x1, y1] })
    };
    let ends = |line: &Line| [line.start.position, line.at(line.length).position];
    let mut pieces: Vec<_> = segments.iter().map(|&segment| oriented(segment)).collect();
    pieces.retain(|piece| piece.length > ROUNDING);
    pieces.sort_by(|a, b| {
        ends(a).as_flattened().partial_cmp(ends(b).as_flattened()).expect("numbers")
    });
    let mut lines: Vec<Line> = Vec::new();
    for mut line in pieces {
        lines.retain(|other| {
            let (long, short) =
                if other.length > line.length { (other, &line) } else { (&line, other) };
            long.joined(short).map(|joined| line = joined).is_none()
        });
        lines.push(line);
    }
    lines.sort_by_key(|line| ends(line).map(key));
    lines
}

#[inline]
fn square(point: [f64; 2]) -> Option<usize> {
    let [x, y] = point.map(|x| (x + MAX_SLACK) * (SQUARES as f64 / (SIDE + 4.0 * MAX_SLACK)));
    let is_inside = |x: f64| (0.0..SQUARES as f64).contains(&x);
    (is_inside(x) && is_inside(y)).then(|| y as usize * SQUARES + x as usize)
}
