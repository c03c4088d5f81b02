//! Ranking features: a rule's outputs on the unlabelled rows should resemble the examples' outputs.

use std::hash::{BuildHasher, Hasher};

use foldhash::{HashMap, HashSet};

use super::boundaries::{WITHIN_WORDS, boundaries};
use super::ops::pattern::{is_alphanumeric, is_digit, is_letter};
use super::ops::text::length;

/// The penalty for a total anomaly of k is `NATS * ln(1 + k)` nats. It is concave because a file
/// with one unusual row is likely to have more.
const NATS: f64 = 8.0;

type TextProperty = fn(&str) -> usize;

/// Features of a text, each with the anomaly of a result that differs where all examples agree.
const TRAITS: [(TextProperty, f64); 9] = [
    (|text| kind(text.chars().next()), 0.25),
    (|text| kind(text.chars().next_back()), 0.25),
    (|text| usize::from(text.trim() == text && !text.contains("  ")), 0.6),
    (|text| text.contains(is_digit).into(), 0.5),
    (|text| text.contains(is_letter).into(), 0.5),
    (|text| text.contains(char::is_lowercase).into(), 0.15),
    (|text| text.contains(char::is_uppercase).into(), 0.15),
    (|text| usize::from(text.matches(['(', '[']).count() == text.matches([')', ']']).count()), 0.5),
    (|text| text.chars().fold(0, |marks, c| marks | mark(c)), 0.3),
];
/// The anomaly of a different length, if the examples are codes: with digits, or no lowercase.
const LENGTH: f64 = 0.4;
/// The anomalies of a new kind of cut into the inputs, between words (`BOUNDARY`) or within one
/// (`SPLIT`), and of losing part of an input that the examples keep whole (`LOSS`).
const BOUNDARY: f64 = 0.6;
const SPLIT: f64 = 1.0;
const LOSS: f64 = 0.6;

/// What all the examples of a task have in common.
pub struct OutputProfile {
    traits: [Option<usize>; TRAITS.len()],
    length: Option<usize>,
    boundaries: u32,
    /// Per input: the output's count of letters and digits minus the input's, if constant and ≥ 0.
    surpluses: Vec<Option<usize>>,
    may_be_empty: bool,
    /// Scales the anomaly: `min(1, 0.4 + 0.2 n)` for n examples with a non-empty output.
    confidence: f64,
}

impl OutputProfile {
    /// The profile of `examples`, each a pair of inputs and an output.
    pub fn of(examples: &[(&[&str], &str)]) -> Self {
        let filled: Vec<_> = examples.iter().filter(|(_, output)| !output.is_empty()).collect();
        let shared = |measure: &dyn Fn(&[&str], &str) -> Option<usize>| {
            let mut values = filled.iter().map(|(inputs, output)| measure(inputs, output));
            values.next()?.filter(|&first| values.all(|value| value == Some(first)))
        };
        let is_code = |text: &str| text.contains(is_digit) || !text.contains(char::is_lowercase);
        let surpluses = (0..examples.first().map_or(0, |example| example.0.len())).map(|column| {
            shared(&|inputs, output| surplus(inputs[column], output))
                .filter(|&surplus| surplus == 0 || filled.len() > 1)
        });
        Self {
            traits: TRAITS.map(|(measure, _)| shared(&|_, output| Some(measure(output)))),
            length: shared(&|_, output| is_code(output).then(|| length(output)))
                .filter(|_| filled.len() > 1),
            boundaries: filled
                .iter()
                .fold(0, |all, (inputs, output)| all | boundaries(inputs, output)),
            surpluses: surpluses.collect(),
            may_be_empty: filled.len() < examples.len(),
            confidence: (0.4 + 0.2 * filled.len() as f64).min(1.0),
        }
    }

    /// How unlike the examples `result` is, from 0 to 1. A failure (`None`) scores 1.
    pub fn anomaly(&self, inputs: &[&str], result: Option<&str>) -> f64 {
        let text = match result {
            None => return 1.0,
            Some("") => return f64::from(!self.may_be_empty),
            Some(text) => text,
        };
        let differs = |usual: Option<usize>, measure: TextProperty| {
            usual.is_some_and(|usual| measure(text) != usual)
        };
        let loses = |(usual, input): (&Option<usize>, &&str)| {
            usual.is_some() && surplus(input, text) != *usual
        };
        let traits = TRAITS
            .iter()
            .zip(self.traits)
            .map(|(&(measure, weight), usual)| (differs(usual, measure), weight));
        let boundaries = boundaries(inputs, text) & !self.boundaries;
        let others = [
            (differs(self.length, length), LENGTH),
            (boundaries & !WITHIN_WORDS != 0, BOUNDARY),
            (boundaries & WITHIN_WORDS != 0, SPLIT),
            (self.surpluses.iter().zip(inputs).any(loses), LOSS),
        ];
        let broken = traits.chain(others).filter(|(is_broken, _)| *is_broken);
        self.confidence * broken.map(|(_, weight)| weight).sum::<f64>().min(1.0)
    }
}

fn surplus(input: &str, output: &str) -> Option<usize> {
    let count = |text: &str| text.chars().filter(|&c| is_alphanumeric(c)).count();
    count(output).checked_sub(count(input))
}

/// The nats to subtract from a rule's log likelihood, given the total `anomaly` of its results.
pub(super) fn penalty(anomaly: f64) -> f64 {
    NATS * anomaly.ln_1p()
}

/// A hash of a row's sequence of character kinds. Lengths count, except in runs of letters.
pub fn shape<'a>(cells: impl IntoIterator<Item = &'a str>) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    for cell in cells {
        let mut previous = 0;
        for (c, kind) in cell.chars().map(|c| (c, kind(Some(c)) + usize::from(c.is_uppercase()))) {
            if kind != previous || !is_letter(c) {
                hasher.write_usize(kind);
            }
            previous = kind;
        }
        hasher.write_usize(0);
    }
    hasher.finish()
}

/// A hash that is coarser than [`shape`]: for each cell, its set of punctuation marks, the kind of
/// its first character, and whether it has digits and letters.
pub fn outline(cells: &[&str]) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    for cell in cells {
        hasher.write_usize(cell.chars().fold(0, |marks, c| marks | mark(c)));
        hasher.write_usize(kind(cell.chars().next()));
        hasher.write_usize(
            usize::from(cell.contains(is_digit)) + 2 * usize::from(cell.contains(is_letter)),
        );
    }
    hasher.finish()
}

/// The positions of at most `count` distinct, non-blank `rows`, taken round-robin over their
/// shapes. The `known` rows count as already taken, so new shapes come first.
pub fn varied(rows: &[Vec<&str>], known: &[Vec<&str>], count: usize) -> Vec<usize> {
    let (mut seen, mut turns) = (HashSet::from_iter(known), HashMap::default());
    let mut turn = |row: &[&str]| {
        let turn = turns.entry(shape(row.iter().copied())).or_insert(0);
        *turn += 1;
        *turn
    };
    known.iter().for_each(|row| _ = turn(row));
    let is_new = |&position: &usize| {
        rows[position].iter().any(|cell| !cell.trim().is_empty()) && seen.insert(&rows[position])
    };
    let mut chosen: Vec<_> =
        (0..rows.len()).filter(is_new).map(|position| (turn(&rows[position]), position)).collect();
    chosen.sort_unstable();
    chosen.into_iter().take(count).map(|(_, position)| position).collect()
}

/// Letters are one kind and digits another. Any other character is a kind of its own.
fn kind(c: Option<char>) -> usize {
    match c {
        None => 0,
        Some(c) if is_digit(c) => 1,
        Some(c) if is_letter(c) => 2,
        Some(c) => 4 + c as usize,
    }
}

/// A hashed bit for a punctuation mark, or 0 for a character that occurs in names and words.
fn mark(c: char) -> usize {
    if is_alphanumeric(c) || " '’-.".contains(c) { 0 } else { 1 << (c as u32 % 61 % usize::BITS) }
}
