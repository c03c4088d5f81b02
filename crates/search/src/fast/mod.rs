//! The fast search.
//!
//! [`rules`] compiles the types away. The [`bank`] builds programs bottom-up, one per behaviour.
//! A [`goal`] is a column of wanted values; it [`stream`]s candidates made of stored parts without
//! storing them, and reasons [`backward`] to simpler goals. All goals share the bank, and the one
//! that has had the least of its share of the work goes next.

mod backward;
mod bank;
mod branch;
mod callback;
mod column;
mod goal;
mod laws;
mod plan;
mod rules;
mod stream;

pub use rules::Rules;

use dreamcoder_language::{Grammar, Likelihood, random};
use rand::seq::SliceRandom;

use crate::judge::Judge;
use crate::meter::Meter;
use bank::Bank;
use goal::Search;

/// A description length, in units of [`QUANTUM`] nats.
type Cost = usize;
const QUANTUM: f64 = 0.4;

const fn nats(amount: f64) -> Cost {
    (amount / QUANTUM + 0.5) as Cost
}

/// How many examples the first attempt works on. The judge always sees all of them.
const FIRST_ROWS: usize = 24;

/// Searches until the judge is content or `meter` is spent, and hands the meter back.
pub fn search(
    rules: &Rules,
    guide: &Grammar,
    judge: &mut Judge<'_>,
    mut meter: Meter,
    memory: usize,
    seed: u64,
) -> Meter {
    let mut rows: Vec<usize> = (0..judge.task.examples.len()).collect();
    let is_exact = matches!(judge.likelihood, Likelihood::Exact);
    if rows.len() > FIRST_ROWS {
        rows.shuffle(&mut random(seed, &[]));
        rows.truncate(if is_exact { FIRST_ROWS } else { column::MAX_ROWS });
    }
    loop {
        let bank = Bank::new(rules, guide, judge, &rows, meter, memory, seed);
        let (left, counterexample) = Search::new(bank, judge, &rows).run();
        meter = left;
        // The examples in use let a wrong program through, so they may have merged away the right one.
        let Some(example) = counterexample else { return meter };
        rows.push(example);
    }
}
