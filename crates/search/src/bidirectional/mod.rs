//! The fast search.
//!
//! [`rules`] compiles the types away. The [`bank`] builds programs bottom-up, one per behaviour.
//! A [`goal`] is a column of wanted values; it [`stream`]s candidates made of stored parts without
//! storing them, and reasons [`backward`] to simpler goals. All goals share the bank, and the one
//! that has had the least of its share of the work goes next.

pub mod assemble;
mod backward;
mod branch;
mod callback;
mod chain;
mod deduce;
mod figure;
mod goal;
mod pareto;
mod recursion;
mod stream;

pub use deduce::deduce;

use dreamcoder_language::eval::Hole;
use dreamcoder_language::{Grammar, Json, Likelihood, Task, random};
use rand::seq::SliceRandom;

use crate::GroundRules;
use crate::bank::{Bank, column};
use crate::meter::Meter;
use crate::verifier::Verifier;
use goal::{BankUse, GoalSearch};

/// How many examples the first attempt works on. The verifier always sees all of them.
const FIRST_ROWS: usize = 24;
/// The same for chains, whose states grow with each.
const FIRST_SAMPLES: usize = 12;

/// Where results need only be close, this share of the search looks for ones that are exact.
const EXACT_SHARE: f64 = 0.85;
/// While searching, every parameter has this value, which nothing else is likely to have.
const GENERIC_NUMBER: f64 = 1.327_413_59;

/// Searches until the verifier is content or `meter` is spent, and hands the meter back.
pub fn search(
    rules: &GroundRules,
    guide: &Grammar,
    verifier: &mut Verifier<'_>,
    mut meter: Meter,
    memory: usize,
    seed: u64,
) -> Meter {
    if let (Likelihood::Drawn(canvas), Some(target)) =
        (verifier.likelihood, verifier.target.clone())
    {
        let bank = Bank::new(rules, guide, verifier, (&[0], &Json::Null), meter, memory, seed);
        return figure::search(bank, verifier, (&**canvas, &*target));
    }
    if let Likelihood::Assembled(assembler) = verifier.likelihood
        && assembler.request() == verifier.task.request
    {
        let rows = Vec::from_iter(0..verifier.task.examples.len());
        let bank = Bank::new(
            rules,
            guide,
            verifier,
            (&rows[..rows.len().min(assemble::ROWS)], &Json::Null),
            meter,
            memory,
            seed,
        );
        return assemble::search(bank, verifier, &**assembler);
    }
    let has_parameters = matches!(guide.library().hole(), Some((_, Hole::Parameter)));
    let methods: &[_] = match verifier.likelihood {
        likelihood if likelihood.is_exact() => &[(BankUse::Goals, 1.0)],
        likelihood if likelihood.is_close() && !has_parameters => {
            &[(BankUse::Goals, EXACT_SHARE), (BankUse::Behaviours, 1.0 - EXACT_SHARE)]
        }
        Likelihood::Generative(_) => &[(BankUse::Chains, 1.0)],
        _ => &[(BankUse::Behaviours, 1.0)],
    };
    // The bank has one value in its holes, so each constant gets a search of its own.
    let constants = std::mem::take(&mut verifier.constants);
    let mut fillings: Vec<_> = constants
        .iter()
        .map(|constant| (Json::from(constant.as_str()), promise(constant, verifier.task)))
        .collect();
    fillings.sort_by(|a, b| b.1.total_cmp(&a.1));
    if fillings.is_empty() {
        fillings.push((if has_parameters { GENERIC_NUMBER.into() } else { Json::Null }, 1.0));
    }
    let attempts: Vec<_> = methods
        .iter()
        .flat_map(|&(method, share)| {
            fillings.iter().map(move |(filling, weight)| (method, filling, share * weight))
        })
        .collect();
    for (position, &(method, filling, weight)) in attempts.iter().enumerate() {
        // The first attempt is made even if an earlier turn found a solution, to look for a likelier one.
        if meter.is_spent()
            || (position > 0 && method != BankUse::Chains && verifier.is_satisfied())
        {
            break;
        }
        let share = weight / attempts[position..].iter().map(|attempt| attempt.2).sum::<f64>();
        verifier.constants = filling.as_str().map(String::from).into_iter().collect();
        meter.lend([share; 2], |mut meter| {
            let mut rows = first_rows(verifier.task, method, seed);
            loop {
                let bank = Bank::new(rules, guide, verifier, (&rows, filling), meter, memory, seed);
                let (left, counterexample) = GoalSearch::new(bank, verifier, &rows).run(method);
                meter = left;
                // The examples in use let a wrong program through, so they may have merged away the right one.
                let Some(example) = counterexample else { return meter };
                rows.push(example);
            }
        });
    }
    verifier.constants = constants;
    meter
}

fn first_rows(task: &Task, method: BankUse, seed: u64) -> Vec<usize> {
    let mut rows: Vec<usize> = (0..task.examples.len()).collect();
    if rows.len() > FIRST_ROWS {
        rows.shuffle(&mut random(seed, &[]));
    }
    rows.truncate(match method {
        BankUse::Goals => FIRST_ROWS,
        BankUse::Behaviours => column::MAX_ROWS,
        BankUse::Chains => FIRST_SAMPLES,
    });
    rows
}

/// A constant is needed most where an output has it and the inputs do not.
fn promise(constant: &str, task: &Task) -> f64 {
    let has = |json: &Json| json.as_str().is_some_and(|text| text.contains(constant));
    let needing = task
        .examples
        .iter()
        .filter(|example| has(&example.output) && !example.inputs.iter().any(has));
    0.1 + needing.count() as f64 / task.examples.len() as f64
}
