//! The original's likelihood: the probability of a string's best parse, by Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::LN_2;

use dreamcoder_language::Json;
use foldhash::HashSet;

use super::pattern::{CharacterClass, RegexItem, RegexPattern};

/// A regex as an automaton.
pub struct Parser {
    states: Vec<State>,
    start: usize,
}

/// A state of the automaton. Each `usize` is the index of a successor.
enum State {
    End,
    Character(char, usize),
    Class(CharacterClass, usize),
    Fork([usize; 2]),
}

impl Parser {
    /// Compiles the `result` of a program; `None` if it is not a regex.
    pub fn new(result: &Json) -> Option<Self> {
        let mut parser = Self { states: vec![State::End], start: 0 };
        parser.start = parser.add(&RegexPattern::read(result)?, 0);
        Some(parser)
    }

    /// The log probability of the likeliest parse of `text`, if there is one.
    pub fn log_probability(&self, text: &[char]) -> Option<f64> {
        // Costs are never negative, so their bit patterns sort as they do.
        let (mut agenda, mut forked) = (BinaryHeap::new(), HashSet::default());
        let (mut cost, mut state, mut position) = (0.0f64, self.start, 0);
        loop {
            match (&self.states[state], text.get(position)) {
                (State::End, None) => return Some(0.0 - cost),
                (&State::Character(wanted, next), Some(&found)) if wanted == found => {
                    (state, position) = (next, position + 1);
                    continue;
                }
                (&State::Class(class, next), Some(&found)) if class.probability(found) > 0.0 => {
                    let cost = cost - class.probability(found).ln();
                    agenda.push(Reverse((cost.to_bits(), next, position + 1)));
                }
                (State::Fork(ways), _) if forked.insert((state, position)) => {
                    agenda
                        .extend(ways.map(|way| Reverse(((cost + LN_2).to_bits(), way, position))));
                }
                _ => {}
            }
            let Reverse((bits, next, at)) = agenda.pop()?;
            (cost, state, position) = (f64::from_bits(bits), next, at);
        }
    }

    /// Adds states that match `pattern` and continue at `rest`, and returns the first.
    fn add(&mut self, pattern: &RegexPattern, rest: usize) -> usize {
        pattern.0.iter().rfold(rest, |next, item| {
            let own = self.states.len();
            self.states.push(State::End);
            self.states[own] = match item {
                RegexItem::Character(character) => State::Character(*character, next),
                RegexItem::Class(class) => State::Class(*class, next),
                RegexItem::Star(body) => State::Fork([next, self.add(body, own)]),
                RegexItem::Either(a, b) => State::Fork([a, b].map(|body| self.add(body, next))),
            };
            own
        })
    }
}
