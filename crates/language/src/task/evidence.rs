//! Telling solutions from accidents.
//!
//! Fifteen yes/no answers are at most fifteen bits, and a search that tries millions of programs
//! fits them by chance. A program is trusted only if it is not much longer than what it explains.

use foldhash::{HashMap, HashSet};

use super::{Json, Task};
use crate::eval::Heap;
use crate::{Library, Likelihood, Solution};

/// A solution is doubtful if `-log prior > NATS_PER_NAT * evidence + FREE_NATS`. The factor exceeds
/// 1 because many programs behave alike.
const NATS_PER_NAT: f64 = 1.25;
const FREE_NATS: f64 = 6.0;

/// A real is taken to be known to about three decimals.
const FRACTION_NATS: f64 = 7.0;

/// Under a graded likelihood, a solution must get this share of the way from the score of
/// mismatched outputs to that of the outputs themselves (McFadden's pseudo-R²).
const EXPLAINED: f64 = 0.9;

/// What a task's examples can show about a solution.
#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    /// The nats that it takes to write down the outputs without a program.
    nats: f64,
    /// A solution with a lower log likelihood than this is doubtful.
    least_fit: f64,
    /// The largest log-likelihood penalty for using one of the task's constants.
    price_of_hole: f64,
}

impl Task {
    /// How much evidence the task's examples give for a solution over `library`.
    #[doc(hidden)]
    pub fn evidence(&self, library: &Library, likelihood: &Likelihood) -> Evidence {
        let mut evidence =
            Evidence { nats: self.nats(), least_fit: f64::NEG_INFINITY, price_of_hole: 0.0 };
        if let Likelihood::Graded(_) = likelihood {
            evidence.least_fit = self.cutoff.unwrap_or_else(|| self.least_fit(library, likelihood));
            let constants = self.constants_for(library).into_iter();
            let prices = constants.map(|constant| library.price_of_constant(&constant));
            evidence.price_of_hole = prices.fold(0.0, f64::max);
        }
        evidence
    }

    fn nats(&self) -> f64 {
        let mut seen = HashSet::default();
        let (mut code, mut inputs) = (AdaptiveCode::default(), 0);
        for example in self.examples.iter().filter(|example| seen.insert(&example.inputs)) {
            code.write(&example.output);
            inputs += example.inputs.len();
        }
        // Without inputs there is nothing to generalise to, and so no way to be wrong.
        if inputs == 0 { f64::INFINITY } else { code.nats }
    }

    /// Σ over outputs of `mismatched + EXPLAINED * (perfect - mismatched)`, where an output is
    /// scored against itself and against the next. One that is no valid result counts ln 0.5.
    fn least_fit(&self, library: &Library, likelihood: &Likelihood) -> f64 {
        let as_result = |output, result: &Json| {
            Heap::of(library.primitives()).read(result, self.request.result()).ok()?;
            likelihood.of(output, result)
        };
        let least = |(output, other)| match as_result(output, output) {
            None => 0.5f64.ln(),
            Some(perfect) => {
                let mismatched = as_result(output, other).unwrap_or(perfect).min(perfect);
                mismatched + EXPLAINED * (perfect - mismatched)
            }
        };
        self.outputs().zip(self.outputs().cycle().skip(1)).map(least).sum()
    }
}

impl Solution {
    /// Whether this may well fit by chance, or fits poorly, given its task's `evidence`.
    pub fn is_doubtful(&self, evidence: Evidence) -> bool {
        const ROUNDING: f64 = 1e-9;
        let price = || if self.program.has_hole() { evidence.price_of_hole } else { 0.0 };
        -self.log_prior > NATS_PER_NAT * evidence.nats + FREE_NATS
            || self.log_likelihood + price() < evidence.least_fit - ROUNDING
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Symbol {
    Truth(bool),
    Number(i64),
    Length(usize),
    Character(char),
}

/// An adaptive code: a symbol costs `-ln((count + 2 / alternatives) / (total + 2))` nats.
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

    /// Encodes `symbol`, whose base probability is `1 / alternatives`.
    fn symbol(&mut self, symbol: Symbol, alternatives: f64) {
        const NOVELTY: f64 = 2.0;
        let count = self.counts.entry(symbol).or_default();
        self.nats -= ((*count + NOVELTY / alternatives) / (self.total + NOVELTY)).ln();
        *count += 1.0;
        self.total += 1.0;
    }
}
