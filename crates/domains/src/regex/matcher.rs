//! The probability of strings under a regex, summed over all parses (the forward algorithm).
//!
//! The positions of all strings are numbered consecutively. A state is a vector with the
//! probability of generating each prefix, and a regex is a sparse matrix that acts on states. Each
//! character's probability is divided by its probability in its narrowest class. That avoids
//! underflow, and makes states comparable when they have consumed different lengths.

use std::ops::Range;

use dreamcoder_language::Json;

use super::pattern::{CLASSES, RegexItem, RegexPattern};

/// The factor by which each unconsumed character is expected to lower the scaled probability.
const DISCOUNT: f64 = 0.6;

pub struct ObservedStrings {
    /// For each position, the next character and the probability that it is divided by.
    next: Vec<Option<(char, f64)>>,
    spans: Vec<Range<usize>>,
    log_scale: f64,
}

/// A sparse matrix, by rows: for each position, the positions that it leads to, with weights.
#[derive(Default)]
struct Transitions {
    ends: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl ObservedStrings {
    pub fn new<'a>(strings: impl Iterator<Item = &'a str>) -> Self {
        let (mut next, mut spans) = (Vec::new(), Vec::new());
        let scale = |c: char| {
            CLASSES
                .iter()
                .map(|class| class.probability(c))
                .fold(CLASSES[0].probability('.'), f64::max)
        };
        for string in strings {
            let start = next.len();
            next.extend(string.chars().map(|c| Some((c, scale(c)))).chain([None]));
            spans.push(start..next.len());
        }
        Self { log_scale: next.iter().flatten().map(|(_, scale)| scale.ln()).sum(), next, spans }
    }

    fn matrix(&self, pattern: &RegexPattern) -> Transitions {
        let items = pattern.0.iter().map(|item| self.item(item));
        let product = |a: Transitions, b: Transitions| {
            self.by_rows(|from, add| {
                a.row(from)
                    .iter()
                    .for_each(|&(via, x)| b.row(via).iter().for_each(|&(to, y)| add(to, x * y)))
            })
        };
        items.reduce(product).unwrap_or_else(|| self.by_rows(|from, add| add(from, 1.0)))
    }

    fn item(&self, item: &RegexItem) -> Transitions {
        let one = |probability: &dyn Fn(char) -> f64| {
            self.by_rows(|from, add| {
                self.next[from]
                    .into_iter()
                    .for_each(|(c, scale)| add(from + 1, probability(c) / scale))
            })
        };
        match item {
            RegexItem::Character(wanted) => one(&|c| f64::from(c == *wanted)),
            RegexItem::Class(class) => one(&|c| class.probability(c)),
            RegexItem::Either(a, b) => {
                let (a, b) = (self.matrix(a), self.matrix(b));
                self.by_rows(|from, add| {
                    a.row(from)
                        .iter()
                        .chain(b.row(from))
                        .for_each(|&(to, weight)| add(to, weight / 2.0))
                })
            }
            RegexItem::Star(body) => {
                let (body, mut waiting) = (self.matrix(body), vec![0.0; self.next.len()]);
                self.by_rows(|from, add| {
                    let (mut at, mut furthest) = (from, from);
                    waiting[from] = 1.0;
                    while at <= furthest {
                        // A body that can match "" loops in place: sum the geometric series.
                        let staying = body
                            .row(at)
                            .iter()
                            .find(|entry| entry.0 == at)
                            .map_or(0.0, |entry| entry.1);
                        let half = std::mem::take(&mut waiting[at]) / (2.0 - staying);
                        add(at, half);
                        for &(to, weight) in
                            body.row(at).iter().filter(|entry| entry.0 > at && half > 0.0)
                        {
                            waiting[to] += half * weight;
                            furthest = furthest.max(to);
                        }
                        at += 1;
                    }
                })
            }
        }
    }

    /// Builds a matrix. `row(from, add)` calls `add(to, weight)`, and weights for one `to` add up.
    fn by_rows(&self, mut row: impl FnMut(usize, &mut dyn FnMut(usize, f64))) -> Transitions {
        let (mut matrix, mut sums) = (Transitions::default(), vec![0.0; self.next.len()]);
        for from in 0..self.next.len() {
            let start = matrix.entries.len();
            row(from, &mut |to, weight| {
                if weight > 0.0 && sums[to] == 0.0 {
                    matrix.entries.push((to, 0.0));
                }
                sums[to] += weight;
            });
            matrix.entries[start..]
                .iter_mut()
                .for_each(|(to, weight)| *weight = std::mem::take(&mut sums[*to]));
            matrix.ends.push(matrix.entries.len());
        }
        matrix
    }
}

impl Transitions {
    fn row(&self, from: usize) -> &[(usize, f64)] {
        &self.entries[from.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[from]]
    }
}

/// The effect of a fragment: reads the state before it, and writes the state after it.
pub type Transition = Box<dyn Fn(&[f64], &mut [f64])>;

impl ObservedStrings {
    /// The log likelihood of the strings under the regex `result`; `None` if one does not match.
    pub fn explain(&self, result: &Json) -> Option<f64> {
        let start = self.start();
        let mut end = vec![0.0; start.len()];
        self.step(result)?(&start, &mut end);
        Some(self.log_likelihood(&end)).filter(|score| score.is_finite())
    }

    /// The state of the empty chain.
    pub fn start(&self) -> Vec<f64> {
        let mut state = vec![0.0; self.next.len()];
        self.spans.iter().for_each(|span| state[span.start] = 1.0);
        state
    }

    /// The transition of the fragment that evaluates to `result`; `None` if it matches nowhere.
    pub fn step(&self, result: &Json) -> Option<Transition> {
        let matrix = Some(self.matrix(&RegexPattern::read(result)?))
            .filter(|matrix| !matrix.entries.is_empty())?;
        Some(Box::new(move |before, after| {
            after.fill(0.0);
            for (from, &weight) in before.iter().enumerate().filter(|&(_, &weight)| weight > 0.0) {
                matrix.row(from).iter().for_each(|&(to, factor)| after[to] += weight * factor);
            }
        }))
    }

    /// The log probability of all the strings under a regex that ends in `state`.
    pub fn log_likelihood(&self, state: &[f64]) -> f64 {
        self.log_scale + self.spans.iter().map(|span| state[span.end - 1].ln()).sum::<f64>()
    }

    /// The expected prefix length under the weights of `outlook`, averaged over the strings.
    pub fn progress(&self, state: &[f64]) -> f64 {
        let expected = |span: &Range<usize>| {
            let weights = (0..).zip(&state[span.clone()]);
            let (moment, total) =
                weights.fold((0.0, 0.0), |(moment, total), (position, weight)| {
                    (moment * DISCOUNT + f64::from(position) * weight, total * DISCOUNT + weight)
                });
            moment / total
        };
        self.spans.iter().map(expected).sum::<f64>() / self.spans.len() as f64
    }

    /// Estimates the log likelihood of the finished chain: `log_scale` plus, for each string,
    /// `ln Σ state[i] * DISCOUNT^(characters after i)`. It is -∞ if some string has no prefix left.
    pub fn outlook(&self, state: &[f64]) -> f64 {
        let mut total = self.log_scale;
        for span in &self.spans {
            match state[span.clone()].iter().fold(0.0, |sum, weight| sum * DISCOUNT + weight) {
                0.0 => return f64::NEG_INFINITY,
                sum => total += sum.ln(),
            }
        }
        total
    }
}
