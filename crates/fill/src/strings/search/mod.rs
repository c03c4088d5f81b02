//! The search, which reasons backward from the outputs.
//!
//! The [`bank`] applies [`steps`] to the [`roots`], cheapest first. [`parts`] keeps what occurs in
//! every output, with the [`numbers`] and [`edits`] that the outputs suggest, and [`paths`] lays
//! parts, [`dates`] and literals end to end. Where one rule does not serve all the examples,
//! [`branches`] splits them, and [`lists`] hands them to rules by [`conditions`], or a [`lookup`]
//! lists the outputs. Each round does four times the work of the last.

mod bank;
mod branches;
mod calls;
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

use dreamcoder_language::{FittingProgram, Ranking, Task, Term, Type};
use dreamcoder_search::{Bidirectional, Code, Portfolio, SearchContext, Synthesizer};

use super::{Strings, spelling, varied};
use sheet::Sheet;
use trial::{Rows, Trial};
use vocabulary::Vocabulary;

/// The work of the first round.
const FIRST_EFFORT: u64 = 2_000_000;

/// The synthesizer of [`Strings`]. Each witness can be switched off.
#[derive(Clone, Copy, Debug)]
pub struct StringSearch {
    /// Calling inventions and a user's primitives on the machine.
    pub library_calls: bool,
    /// Working out arithmetic from the numbers in the outputs.
    pub numbers: bool,
    /// Working out layouts from the dates in the outputs.
    pub dates: bool,
    /// Reading replacements off the differences between inputs and outputs.
    pub edits: bool,
    /// Decision lists over the rows.
    pub decision_lists: bool,
    /// Reading a table off the examples.
    pub tables: bool,
    /// The work of the last round.
    last_effort: u64,
    /// A rule of up to so many nats is taken once a round has had so much work. A longer one is more
    /// likely to be patched together where a deeper search finds the reason.
    stopping: [(f64, u64); 3],
    /// A rule is also taken if it is so many times shorter than a list of the outputs, and those are not few.
    compression: f64,
    /// The nats that a rule may have beyond a list of the outputs. With more it is no better than that list.
    slack: f64,
    /// The examples that a search begins with, and the most that it grows to by counterexamples.
    first_examples: usize,
    most_examples: usize,
    /// How many rows without an output tell pieces apart.
    probes: usize,
    /// How many rules are kept that are found without those.
    unprobed: usize,
}

impl Default for StringSearch {
    fn default() -> Self {
        Self {
            library_calls: true,
            numbers: true,
            dates: true,
            edits: true,
            decision_lists: true,
            tables: true,
            last_effort: FIRST_EFFORT << 10,
            stopping: [(22.0, 8_000_000), (45.0, 32_000_000), (f64::MAX, 128_000_000)],
            compression: 4.0,
            slack: 38.0,
            first_examples: 4,
            most_examples: 14,
            probes: 8,
            unprobed: 2,
        }
    }
}

impl StringSearch {
    /// The portfolio that has this synthesizer alone.
    pub fn portfolio(self) -> Portfolio {
        let mut portfolio = Portfolio::of(self);
        // The rules that predict something else may rank far down.
        portfolio.stopping.test_width = 24;
        portfolio
    }
}

impl Synthesizer for StringSearch {
    fn run(&self, context: &mut SearchContext<'_>) {
        if !is_on_texts(context.task()) {
            return Bidirectional::default().run(context);
        }
        let rows = &Rows::of(context.task());
        let (trial, vocabulary) =
            (Trial::new(rows, context.library()), &Vocabulary::new(*self, context));
        TextSearch { settings: *self, rows, vocabulary, trial, context }.run();
    }
}

impl Ranking for Strings {
    /// The price of spelling the literals, and a penalty for results on the test inputs that are unlike the outputs.
    fn penalty(&self, fitting: &mut FittingProgram<'_, '_>) -> f64 {
        const RANKING_WORK: u64 = 15_000;
        if !is_on_texts(fitting.task) {
            return 0.0;
        }
        fitting.work += RANKING_WORK;
        let (rows, program, mut price) =
            (Rows::of(fitting.task), fitting.program.inline_all(), 0.0);
        spelling::for_each_literal(&program, "", &mut |parent, text| {
            price += spelling::price(parent, text, rows.cases(rows.examples()));
        });
        price + Trial::new(&rows, fitting.machine.library()).appraise(program.strip_lambdas().1).0
    }
}

fn is_on_texts(task: &Task) -> bool {
    let text = Type::list(Type::char());
    task.request.parameters().chain([task.request.result()]).all(|ty| *ty == text)
}

/// The body of a program that fits.
struct FoundRule {
    body: Term,
    /// With those that the probes take.
    nats: f64,
    /// A hash of its results on the probes.
    behaviour: u64,
}

/// Methods give `None` once the context has no more time.
struct TextSearch<'a, 'c> {
    settings: StringSearch,
    rows: &'a Rows<'a>,
    vocabulary: &'a Vocabulary,
    trial: Trial<'a>,
    context: &'a mut SearchContext<'c>,
}

impl<'a, 'c> TextSearch<'a, 'c> {
    fn run(&mut self) -> Option<()> {
        let examples = Vec::from_iter(self.rows.examples());
        let confirmed = if examples.len() > self.settings.first_examples {
            self.listing() / self.settings.compression
        } else {
            0.0
        };
        let (mut rules, mut effort) = (Vec::new(), FIRST_EFFORT);
        while effort <= self.settings.last_effort {
            let mut found = self.plain(&examples, &self.first_probes(), effort)?;
            if effort == FIRST_EFFORT {
                // Probes steer a search away from a rule that fails on some, even the simplest.
                found.extend(
                    self.plain(&examples, &[], effort)?.into_iter().take(self.settings.unprobed),
                );
            }
            let mut best = self.offer(&mut rules, found)?;
            if effort > FIRST_EFFORT
                && best > self.settings.stopping[0].0.max(confirmed)
                && examples.len() > 1
            {
                let mut found = if self.settings.tables { self.lookups()? } else { Vec::new() };
                if self.settings.decision_lists {
                    found.extend(self.branches(effort / 8)?);
                }
                best = self.offer(&mut rules, found)?;
            }
            if best <= confirmed && effort > FIRST_EFFORT
                || self
                    .settings
                    .stopping
                    .iter()
                    .any(|&(nats, enough)| best <= nats && effort >= enough)
            {
                break;
            }
            effort *= 4;
        }
        Some(())
    }

    /// Adds what was `found` to the `rules`, which each predict something else, and offers them all.
    /// Returns the nats of the best.
    fn offer(&mut self, rules: &mut Vec<FoundRule>, found: Vec<Code>) -> Option<f64> {
        let longest = if self.rows.outputs.len() > 1 {
            self.listing() + self.settings.slack
        } else {
            f64::MAX
        };
        let known = rules.len();
        for code in found.into_iter().filter(|code| code.cost <= longest) {
            let (price, behaviour) = self.trial.appraise(&code.term);
            rules.push(FoundRule { body: code.term, nats: code.cost + price, behaviour });
        }
        self.context.spend(self.trial.take_work()).then_some(())?;
        if rules.len() > known {
            rules.sort_by(|a, b| a.nats.total_cmp(&b.nats));
            let mut seen = foldhash::HashSet::default();
            rules.retain(|rule| seen.insert(rule.behaviour));
            let programs =
                rules.iter().map(|rule| rule.body.clone().under_lambdas(self.rows.arity));
            self.context.offer_instead(&Vec::from_iter(programs));
        }
        Some(rules.first().map_or(f64::INFINITY, |rule| rule.nats))
    }

    /// Rules without conditions that fit the `examples`, best first.
    fn plain(&mut self, examples: &[usize], probes: &[usize], effort: u64) -> Option<Vec<Code>> {
        let mut chosen = self.some_of(examples, self.settings.first_examples);
        loop {
            let mut rules = self.sheet(&chosen, probes).rules(effort, self.context)?;
            if chosen.len() == examples.len() {
                return Some(rules);
            }
            let misfit =
                rules.first().and_then(|best| self.trial.misfits(&best.term, examples).next());
            match misfit {
                Some(example)
                    if chosen.len() < self.settings.most_examples && !chosen.contains(&example) =>
                {
                    chosen.push(example)
                }
                _ => {
                    rules.retain(|rule| self.trial.misfits(&rule.term, examples).next().is_none());
                    return self.context.spend(self.trial.take_work()).then_some(rules);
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
        self.rows.probes().take(self.settings.probes).collect()
    }

    fn sheet(&self, examples: &[usize], probes: &[usize]) -> Sheet<'a> {
        Sheet::new(self.rows, self.vocabulary, examples, probes)
    }
}
