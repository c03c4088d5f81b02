//! Geometric features of a drawing that are too fine for the network to see in 32 × 32 pixels.
//!
//! Stored networks depend on the names and the scales.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use crate::drawing::Mark;
use num_complex::Complex;

use super::lines::{Line, key, merged};

/// Sizes are quantised to an eighth of an octave, and headings to 5°.
const STEPS_PER_OCTAVE: f64 = 8.0;
const HEADINGS: f64 = 36.0;
/// The highest order of symmetry tested, and the relative size below which a harmonic is noise.
const MAX_SYMMETRY: i64 = 12;
const NOISE: f64 = 1e-3;

/// The features of `segments`, which must be on the canvas.
pub fn of(segments: &[Mark]) -> Vec<(&'static str, i64)> {
    let lines = merged(segments);
    let mut lengths = BTreeMap::<_, Vec<_>>::new();
    let mut ends = BTreeMap::<_, Vec<_>>::new();
    for line in &lines {
        lengths.entry(size(line.length)).or_default().push(line);
        for (end, sign) in line.ends().into_iter().zip([1.0, -1.0]) {
            let inwards = line.start.heading.map(|part| sign * part);
            ends.entry(key(end)).or_default().push(inwards);
        }
    }
    let Some((&longest, long)) = lengths.last_key_value() else { return Vec::new() };
    let count = |count: usize| size(count.max(1) as f64);
    let loose = ends.values().filter(|meeting| meeting.len() == 1).count();
    let mut facts = vec![
        ("lines", count(lines.len())),
        ("ink", size(lines.iter().map(|line| line.length).sum()) / 2),
        ("lengths", count(lengths.len())),
        ("longest", longest),
        ("loose ends", count(1 + loose)),
        ("symmetry", symmetry(&lines)),
        ("slant", long.iter().map(|line| heading(line)).min().unwrap_or_default()),
    ];
    for (&length, alike) in &lengths {
        facts.extend([("length", length), ("alike", count(alike.len()))]);
    }
    facts.extend(ends.values().map(|meeting| match meeting[..] {
        [[a, b], [c, d]] => ("turn", size((a * d - b * c).abs().atan2(-a * c - b * d))),
        _ => ("meeting", meeting.len() as i64),
    }));
    facts
}

fn size(amount: f64) -> i64 {
    (STEPS_PER_OCTAVE * amount.max(NOISE).log2()).round() as i64
}

fn heading(line: &Line) -> i64 {
    let [x, y] = line.start.heading;
    (y.atan2(x) / PI * HEADINGS).round().rem_euclid(HEADINGS) as i64
}

/// The order of rotational symmetry: the least k ≥ 2 with `Σ z^k ≠ 0`, over the centred line ends z
/// as complex numbers. If the sum for k + 1 is also nonzero, the order is 1.
fn symmetry(lines: &[Line]) -> i64 {
    let ends = lines.iter().flat_map(Line::ends).map(|[x, y]| Complex::new(x, y));
    let centre = ends.clone().sum::<Complex<f64>>() / (2 * lines.len()) as f64;
    let norm = |z: Complex<f64>| z.re.hypot(z.im);
    let is_present = |harmonic: i64| {
        let powers = ends.clone().map(|end| (end - centre).powi(harmonic as i32));
        norm(powers.clone().sum()) > NOISE * powers.map(norm).sum::<f64>()
    };
    match (2..=MAX_SYMMETRY).find(|&harmonic| is_present(harmonic)) {
        Some(order) if is_present(order + 1) => 1,
        order => order.unwrap_or(MAX_SYMMETRY + 1),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::drawing::Pose;

    use super::*;

    fn polygon(sides: i32) -> Vec<Mark> {
        let turn = 2.0 * PI / f64::from(sides);
        let step = Pose { position: [1.0, 0.0], heading: [turn.cos(), turn.sin()] };
        let mut pose = Pose { position: [4.0, 3.0], ..Pose::default() };
        let side = |_| {
            let [x1, y1] = pose.position;
            pose = pose.then(&step);
            [x1, y1, pose.position[0], pose.position[1]]
        };
        (0..sides).map(side).collect()
    }

    fn facts(segments: &[Mark]) -> BTreeSet<(&'static str, i64)> {
        of(segments).into_iter().collect()
    }

    #[test]
    fn the_facts_are_those_that_stored_networks_know() {
        let square = [
            ("alike", 16),
            ("ink", 8),
            ("length", 0),
            ("lengths", 0),
            ("lines", 16),
            ("longest", 0),
            ("loose ends", 0),
            ("slant", 0),
            ("symmetry", 4),
            ("turn", 5),
        ];
        assert_eq!(facts(&polygon(4)), square.into());
        assert!(facts(&[]).is_empty() && facts(&[[1.0; 4]]).is_empty());
    }

    #[test]
    fn facts_are_of_the_picture_and_not_of_its_strokes() {
        for sides in 3..10 {
            let whole = polygon(sides);
            let halves = whole.iter().rev().flat_map(|&[x1, y1, x2, y2]| {
                let [x, y] = [x1.midpoint(x2), y1.midpoint(y2)];
                [[x2, y2, x, y], [x1, y1, x, y]]
            });
            assert_eq!(facts(&whole), facts(&Vec::from_iter(halves)));
            assert!(facts(&whole).contains(&("symmetry", sides.into())));
            assert!(facts(&whole[1..]).contains(&("symmetry", 1)));
        }
    }
}
