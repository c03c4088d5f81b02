//! The search, which reasons backward from the outputs.
//!
//! The [`bank`] applies [`steps`] to the [`roots`], cheapest first. [`parts`] keeps what occurs in
//! every output, with the [`numbers`] and [`edits`] that the outputs suggest, and [`paths`] lays
//! parts, [`dates`] and literals end to end. Where one rule does not serve all the examples,
//! [`branches`] splits them, and [`lists`] hands them to rules by [`conditions`], or a [`lookup`]
//! lists the outputs. Each round does four times the work of the last.

mod bank;
mod branches;
mod conditions;
mod dates;
mod edits;
mod lists;
mod lookup;
mod numbers;
mod parts;
mod paths;
mod roots;
mod sheet;
mod steps;
mod trial;
mod vocabulary;

use dreamcoder_language::deduction::{Deducer, Host};
use dreamcoder_language::{Grammar, Library, Task, Term, Type};

use super::{Strings, spelling, varied};
use sheet::Sheet;
use trial::{Rows, Trial};
use vocabulary::{Code, Vocabulary};

/// The work of the first round and of the last.
const FIRST_EFFORT: u64 = 2_000_000;
const LAST_EFFORT: u64 = FIRST_EFFORT << 10;
/// A rule of up to so many nats is taken once a round has had so much work. A longer one is more
/// likely to be patched together where a deeper search finds the reason.
const SCRUTINY: [(f64, u64); 3] = [(22.0, 8_000_000), (45.0, 32_000_000), (f64::MAX, 128_000_000)];
/// So is a rule that is so many times shorter than a list of the outputs, if those are not few.
const COMPRESSION: f64 = 4.0;
/// The nats that a rule may have beyond a list of the outputs. With more it is no better than that list.
const SLACK: f64 = 38.0;
/// The examples that a search begins with, and the most that it grows to by counterexamples.
const FIRST_EXAMPLES: usize = 4;
const MOST_EXAMPLES: usize = 14;
/// The rows without an output that tell pieces apart.
const PROBES: usize = 8;
/// How many rules are kept that are found without them.
const UNPROBED: usize = 2;

impl Deducer for Strings {
    fn serves(&self, request: &Type) -> bool {
        let text = Type::list(Type::char());
        request.parameters().chain([request.result()]).all(|ty| *ty == text)
    }

    fn deduce(&self, task: &Task, guide: &Grammar, host: &mut dyn Host) {
        let rows = Rows::of(task);
        let trial = Trial::new(&rows, guide.library());
        let vocabulary = &Vocabulary::new(guide, rows.arity);
        TextSearch { rows: &rows, vocabulary, trial, host }.run();
    }

    fn price(&self, task: &Task, program: &Term, library: &Library) -> f64 {
        if !self.serves(&task.request) {
            return 0.0;
        }
        let (rows, program, mut price) = (Rows::of(task), program.inline_all(), 0.0);
        spelling::for_each_literal(&program, "", &mut |parent, text| {
            price += spelling::price(parent, text, rows.cases(rows.examples()));
        });
        price + Trial::new(&rows, library).appraise(program.strip_lambdas().1).0
    }
}

/// The body of a program that fits.
struct FittingProgram {
    body: Term,
    /// With those that the probes take.
    nats: f64,
    /// A hash of its results on the probes.
    behaviour: u64,
}

/// Methods give `None` once the host has no more time.
struct TextSearch<'a> {
    rows: &'a Rows<'a>,
    vocabulary: &'a Vocabulary,
    trial: Trial<'a>,
    host: &'a mut dyn Host,
}

impl<'a> TextSearch<'a> {
    fn run(&mut self) -> Option<()> {
        let examples = Vec::from_iter(self.rows.examples());
        let confirmed =
            if examples.len() > FIRST_EXAMPLES { self.listing() / COMPRESSION } else { 0.0 };
        let (mut rules, mut effort) = (Vec::new(), FIRST_EFFORT);
        while effort <= LAST_EFFORT {
            let mut found = self.plain(&examples, &self.first_probes(), effort)?;
            if effort == FIRST_EFFORT {
                // Probes steer a search away from a rule that fails on some, even the simplest.
                found.extend(self.plain(&examples, &[], effort)?.into_iter().take(UNPROBED));
            }
            let mut best = self.offer(&mut rules, found)?;
            if effort > FIRST_EFFORT && best > SCRUTINY[0].0.max(confirmed) && examples.len() > 1 {
                let found = [self.lookups()?, self.branches(effort / 8)?].concat();
                best = self.offer(&mut rules, found)?;
            }
            if best <= confirmed && effort > FIRST_EFFORT
                || SCRUTINY.iter().any(|&(nats, enough)| best <= nats && effort >= enough)
            {
                break;
            }
            effort *= 4;
        }
        Some(())
    }

    /// Adds what was `found` to the `rules`, which each predict something else, and offers them all.
    /// Returns the nats of the best.
    fn offer(&mut self, rules: &mut Vec<FittingProgram>, found: Vec<Code>) -> Option<f64> {
        let longest = if self.rows.outputs.len() > 1 { self.listing() + SLACK } else { f64::MAX };
        let known = rules.len();
        for code in found.into_iter().filter(|code| code.cost <= longest) {
            let (price, behaviour) = self.trial.appraise(&code.term);
            rules.push(FittingProgram { body: code.term, nats: code.cost + price, behaviour });
        }
        self.host.spend(self.trial.take_work()).then_some(())?;
        if rules.len() > known {
            rules.sort_by(|a, b| a.nats.total_cmp(&b.nats));
            let mut seen = foldhash::HashSet::default();
            rules.retain(|rule| seen.insert(rule.behaviour));
            let programs =
                rules.iter().map(|rule| rule.body.clone().under_lambdas(self.rows.arity));
            self.host.offer(programs.collect());
        }
        Some(rules.first().map_or(f64::INFINITY, |rule| rule.nats))
    }

    /// Rules without conditions that fit the `examples`, best first.
    fn plain(&mut self, examples: &[usize], probes: &[usize], effort: u64) -> Option<Vec<Code>> {
        let mut chosen = self.some_of(examples, FIRST_EXAMPLES);
        loop {
            let mut rules = self.sheet(&chosen, probes).rules(effort, self.host)?;
            if chosen.len() == examples.len() {
                return Some(rules);
            }
            let misfit =
                rules.first().and_then(|best| self.trial.misfits(&best.term, examples).next());
            match misfit {
                Some(example) if chosen.len() < MOST_EXAMPLES && !chosen.contains(&example) => {
                    chosen.push(example)
                }
                _ => {
                    rules.retain(|rule| self.trial.misfits(&rule.term, examples).next().is_none());
                    return self.host.spend(self.trial.take_work()).then_some(rules);
                }
            }
        }
    }

    /// At most `count` of the `examples`, as unlike each other as can be.
    fn some_of(&self, examples: &[usize], count: usize) -> Vec<usize> {
        if examples.len() <= count {
            return examples.to_vec();
        }
        let whole = |(inputs, output): (&[&'a str], &'a str)| [inputs, &[output, "."]].concat();
        let rows: Vec<_> = self.rows.cases(examples.iter().copied()).map(whole).collect();
        varied(&rows, &[], count).into_iter().map(|position| examples[position]).collect()
    }

    /// The nats of a list of the outputs.
    fn listing(&self) -> f64 {
        self.rows.outputs.iter().map(|output| 2.0 + spelling::written(output)).sum()
    }

    fn first_probes(&self) -> Vec<usize> {
        self.rows.probes().take(PROBES).collect()
    }

    fn sheet(&self, examples: &[usize], probes: &[usize]) -> Sheet<'a> {
        Sheet::new(self.rows, self.vocabulary, examples, probes)
    }
}
