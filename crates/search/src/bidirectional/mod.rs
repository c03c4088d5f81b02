//! The general search: bottom-up from the inputs, and backward from the outputs by witness functions
//! (Polozov and Gulwani, 2015), meeting in the middle as Duet does (Lee, 2021).
//!
//! A [`goal`] is a column of wanted values. It [`stream`]s candidates made of the bank's entries
//! without storing them, and reasons [`backward`] to simpler goals. All goals share the bank, and the
//! one that has had the least of its share of the work goes next.

mod backward;
mod branch;
mod callback;
mod goal;
mod parts;
mod recursion;
mod stream;

use crate::bank::{Bank, Cost, attempts, nats};
use crate::{SearchContext, Synthesizer};
use goal::GoalSearch;

/// The standard synthesizer for outputs that are values. Each witness can be switched off.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bidirectional {
    /// Working out an argument of `+`, `index` or `cons` from the result and the others.
    pub inverses: bool,
    /// The same through the inventions whose outermost primitive has an inverse.
    pub inherited_inverses: bool,
    /// Working out examples for the function that a map, a filter or a fold calls.
    pub callbacks: bool,
    /// The most `if`s in a row that split the examples among programs that each fit some.
    pub branches: usize,
    /// Spelling the outputs with any number of parts, where the language can append.
    pub concatenation: bool,
    /// Reading a table off the examples, where the language has a lookup.
    pub tables: bool,
    /// Putting recursive programs together, where the language has a fixpoint.
    pub recursion: bool,
    /// How many examples it works on at first. The verifier always sees all.
    first_rows: usize,
    /// Storing a program takes far longer than streaming one, so the bank runs this far behind.
    lag: Cost,
    /// A backward step is worth more than its rule's probability, so only costlier rules have to wait.
    prompt_cost: Cost,
    max_goals: usize,
    /// Goals with less than this share of the work would never get a turn.
    least_share: f64,
    /// The share of a goal's first child, unless that is a function's body, which gets as much as the
    /// goal. It is below 1 because chains of such children can go on for ever.
    value_share: f64,
    /// A real constant is tried in place of another if their relative difference is below this.
    near: f64,
    /// Some long condition picks out any few rows, so a condition may cost only this many nats more
    /// than listing them does.
    free_nats: f64,
    /// What listing one value of an exception costs.
    nats_per_value: f64,
}

impl Default for Bidirectional {
    fn default() -> Self {
        Self {
            inverses: true,
            inherited_inverses: true,
            callbacks: true,
            branches: 3,
            concatenation: true,
            tables: true,
            recursion: true,
            first_rows: 24,
            lag: nats(5.0),
            prompt_cost: nats(4.0),
            max_goals: 4_000,
            least_share: 1e-4,
            value_share: 0.6,
            near: 0.01,
            free_nats: 6.0,
            nats_per_value: 2.0,
        }
    }
}

impl Synthesizer for Bidirectional {
    fn run(&self, context: &mut SearchContext<'_>) {
        // The values of a formula with unfitted numbers cannot be compared with the outputs.
        if context.library().parameter().is_some() {
            return;
        }
        attempts(context, self.first_rows, |context, rows| {
            let mut counterexample = None;
            Bank::search(context, rows, |bank, verifier| {
                let meter;
                (meter, counterexample) = GoalSearch::new(*self, bank, verifier, rows).run();
                meter
            });
            counterexample
        });
    }
}
