//! Telling solutions from accidents.
//!
//! Fifteen yes/no answers are at most fifteen bits, and a search that tries millions of programs
//! fits them by chance. A program is trusted only if it is not much longer than what it explains.

use foldhash::{HashMap, HashSet};

use super::{Json, Task};
use crate::Solution;

/// Many programs behave alike, so chance needs this many nats of program per nat of evidence ...
const NATS_PER_NAT: f64 = 1.25;
/// ... and this many more before anything depends on the input at all.
const FREE_NATS: f64 = 6.0;

/// A real is taken to be known to about three decimals.
const FRACTION_NATS: f64 = 7.0;

impl Task {
    /// The nats that it takes to write down the outputs without a program.
    pub fn evidence(&self) -> f64 {
        let mut seen = HashSet::default();
        let (mut code, mut inputs) = (AdaptiveCode::default(), 0);
        for example in self.examples.iter().filter(|example| seen.insert(&example.inputs)) {
            code.write(&example.output);
            inputs += example.inputs.len();
        }
        // Without inputs there is nothing to generalise to, and so no way to be wrong.
        if inputs == 0 { f64::INFINITY } else { code.nats }
    }
}

impl Solution {
    /// Whether this may well fit by chance, given the task's [`evidence`](Task::evidence).
    pub fn is_doubtful(&self, evidence: f64) -> bool {
        -self.log_prior > NATS_PER_NAT * evidence + FREE_NATS
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Symbol {
    Truth(bool),
    Number(i64),
    Length(usize),
    Character(char),
}

/// A code in which a symbol gets cheaper each time that it is written.
#[derive(Default)]
struct AdaptiveCode {
    counts: HashMap<Symbol, f64>,
    total: f64,
    nats: f64,
}

impl AdaptiveCode {
    fn write(&mut self, json: &Json) {
        match json {
            Json::Null => {}
            Json::Bool(truth) => self.symbol(Symbol::Truth(*truth), 2.0),
            Json::Number(number) => {
                let number = number.as_f64().unwrap_or_default();
                self.symbol(Symbol::Number(number as i64), 4.0 * (2.0 + number.abs()));
                self.nats += if number.fract() == 0.0 { 0.0 } else { FRACTION_NATS };
            }
            Json::String(text) => {
                text.chars().for_each(|c| self.symbol(Symbol::Character(c), 64.0))
            }
            Json::Array(items) => {
                self.symbol(Symbol::Length(items.len()), 4.0 * (2.0 + items.len() as f64));
                items.iter().for_each(|item| self.write(item));
            }
            Json::Object(fields) => fields.values().for_each(|field| self.write(field)),
        }
    }

    /// Before it is first seen, `symbol` is one among `alternatives`.
    fn symbol(&mut self, symbol: Symbol, alternatives: f64) {
        const NOVELTY: f64 = 2.0;
        let count = self.counts.entry(symbol).or_default();
        self.nats -= ((*count + NOVELTY / alternatives) / (self.total + NOVELTY)).ln();
        *count += 1.0;
        self.total += 1.0;
    }
}
