//! Finding the rule of a column, and its rivals.

use std::time::Instant;

use dreamcoder_language::{Library, Task, Term};
use dreamcoder_learn::{Answer, Effort, Model, Resources};
use dreamcoder_search::Searcher;
use rayon::prelude::*;

use super::FillError;
use super::column::Column;
use super::runner::{CHUNK, Programs};
use super::table::Row;
use crate::strings::formula;

/// A rule is a rival if it is within so many nats of the best.
const NEAR: f64 = 6.5;
/// A rule of more nats than this, and so many for each example, is likely to be patched together.
const SHORT: f64 = 14.0;
const PER_EXAMPLE: f64 = 8.0;
/// Fewer equal examples than this do not show that the column is constant.
const CONSTANT_EXAMPLES: usize = 5;
/// How many examples that refute a rule join the next search.
const COUNTEREXAMPLES: usize = 20;
/// Where no rule fits all examples, one is sought on so many sets of so many, each with this share
/// of the time, and those that it misses are taken for slips if they are at most one in so many.
const SLIP_SEARCHES: usize = 3;
const SLIP_EXAMPLES: usize = 3;
const SLIP_SHARE: f64 = 0.04;
const SLIP_RARITY: usize = 5;

/// A program that makes the column from others.
#[derive(Clone, Debug)]
pub struct Rule {
    /// In primitives, so that `dreamcoder run --domain strings` runs it.
    pub program: Term,
    /// The names of the columns that it takes, in order.
    pub inputs: Vec<String>,
    pub(super) columns: Vec<usize>,
    /// Its probability over that of the best rule.
    pub(super) odds: f64,
}

/// The rules that fit all examples, most probable first.
pub(super) struct RankedRules {
    pub list: Vec<Rule>,
    /// Whether the examples say too little to rule out that the best fits by chance.
    pub is_thin: bool,
}

impl Rule {
    /// As a spreadsheet would write it, such as `left(first, 1) & ". " & last`.
    pub fn formula(&self) -> String {
        let name = |name: &String| match name.trim() {
            name if name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c.is_alphanumeric() || c == '_') =>
            {
                name.to_owned()
            }
            name => format!("[{name}]"),
        };
        formula(&self.program, &self.inputs.iter().map(name).collect::<Vec<_>>())
    }

    /// Whether this is `other` with further steps: whether it has all its leaves, in their order.
    pub(super) fn extends(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|rule| {
            let mut leaves = Vec::new();
            rule.program.for_each_leaf(&mut |leaf, _| leaves.push(leaf.clone()));
            leaves
        });
        let mut own = own.iter();
        self.columns == other.columns && others.iter().all(|leaf| own.any(|next| next == leaf))
    }

    /// The programs that lack one of its calls of a one-argument function such as `sort` or `trim`.
    pub(super) fn shortened(&self) -> Vec<Term> {
        let is_step = |leaf: &Term| {
            let Term::Primitive(primitive) = leaf else { return false };
            primitive.ty().as_arrow().is_some_and(|(argument, result)| argument == result)
        };
        let without = |skipped: usize| {
            let seen = std::cell::Cell::new(0);
            self.program.map_leaves(&|leaf, _| {
                let is_skipped = is_step(leaf) && seen.replace(seen.get() + 1) == skipped;
                if is_skipped { Term::Variable(0).under_lambdas(1) } else { leaf.clone() }
            })
        };
        (0..self.program.count_leaves(|leaf, _| is_step(leaf))).map(without).collect()
    }

    /// Calls `visit` on each call of a primitive outside all inner functions, with its arguments.
    pub(super) fn for_each_call(&self, visit: &mut dyn FnMut(&str, &[Term])) {
        let mut terms = vec![self.program.strip_lambdas().1];
        while let Some(term) = terms.pop() {
            if let (Term::Primitive(head), arguments) = term.spine() {
                visit(head.name(), arguments);
                terms.extend(arguments);
            }
        }
    }

    /// The program that takes the same inputs, and gives the value of `term`, a part of this one.
    pub(super) fn part(&self, term: &Term) -> Term {
        term.clone().under_lambdas(self.columns.len())
    }

    /// `program`, which takes all inputs of `column`, without those that it does not read.
    fn new(program: &Term, odds: f64, column: &Column<'_>) -> Self {
        let (inlined, mut read) = (program.inline_all(), Vec::new());
        let (count, body) = inlined.strip_lambdas();
        body.for_each_leaf(&mut |leaf, depth| match *leaf {
            Term::Variable(index) if index >= depth => read.push(index - depth),
            _ => {}
        });
        read.sort_unstable();
        read.dedup();
        let body = body.map_leaves(&|leaf, depth| match *leaf {
            Term::Variable(index) if index >= depth => {
                Term::Variable(depth + read.partition_point(|&other| other < index - depth) as u32)
            }
            _ => leaf.clone(),
        });
        let columns: Vec<_> =
            read.iter().rev().map(|&index| column.inputs[count - 1 - index as usize]).collect();
        let inputs = columns.iter().map(|&position| column.table.names[position].clone()).collect();
        Self { program: body.under_lambdas(read.len()), inputs, columns, odds }
    }
}

impl Column<'_> {
    /// A search sees a sample of the examples. Those that refute its rule join the next.
    pub(super) fn rules(
        &self,
        model: &Model,
        effort: Effort,
        resources: &Resources,
    ) -> Result<RankedRules, FillError> {
        let (mut examples, start) = (self.first_examples()?, Instant::now());
        let may_slip = self.examples.len() >= SLIP_RARITY;
        let share = if may_slip { 1.0 - SLIP_SHARE * SLIP_SEARCHES as f64 } else { 1.0 };
        loop {
            let left = match effort {
                Effort::Time(time) => {
                    Effort::Time(time.mul_f64(share).saturating_sub(start.elapsed()))
                }
                steps => steps,
            };
            let Some(rules) = self.search(&examples, model, left, resources)? else { break };
            let (misfits, known) = (self.misfits(&rules.list[0], model.library()), examples.len());
            if misfits.is_empty() {
                return Ok(rules);
            }
            examples.extend(self.sample(&misfits, COUNTEREXAMPLES));
            examples.sort_by_key(|row| row.number);
            examples.dedup_by_key(|row| row.number);
            if examples.len() == known {
                break;
            }
        }
        let slips = may_slip.then(|| self.slips(model, effort, resources)).transpose()?.flatten();
        Err(slips.unwrap_or_else(|| {
            FillError::NoRule(self.examples.iter().map(|row| row.number).collect())
        }))
    }

    /// The few examples that a rule for all the others misses, if there is such a rule.
    fn slips(
        &self,
        model: &Model,
        effort: Effort,
        resources: &Resources,
    ) -> Result<Option<FillError>, FillError> {
        let effort = match effort {
            Effort::Time(time) => Effort::Time(time.mul_f64(SLIP_SHARE)),
            steps => steps,
        };
        let (count, mut tried) = (self.examples.len(), Vec::new());
        for search in 0..SLIP_SEARCHES {
            let spread =
                (0..SLIP_EXAMPLES).map(|part| (search + part * count / SLIP_EXAMPLES) % count);
            let some: Vec<_> = spread.map(|position| self.examples[position]).collect();
            if let Some(mut rules) = self.search(&some, model, effort, resources)? {
                tried.push((
                    self.misfits(&rules.list[0], model.library()),
                    rules.list.swap_remove(0),
                ));
            }
        }
        tried.retain(|(misfits, _)| (1..=count / SLIP_RARITY).contains(&misfits.len()));
        Ok(tried.into_iter().min_by_key(|(misfits, _)| misfits.len()).map(|(misfits, rule)| {
            FillError::Slips {
                rows: misfits.iter().map(|row| row.number).collect(),
                rule: rule.formula(),
            }
        }))
    }

    fn search(
        &self,
        examples: &[Row],
        model: &Model,
        effort: Effort,
        resources: &Resources,
    ) -> Result<Option<RankedRules>, FillError> {
        let (task, mut answer) = (self.task(examples), None);
        model.solve_all(std::slice::from_ref(&task), effort, resources, |_, found| {
            answer = Some(found)
        })?;
        Ok(answer.and_then(|answer| self.weigh(&answer, &task, model)))
    }

    fn weigh(&self, answer: &Answer, task: &Task, model: &Model) -> Option<RankedRules> {
        let searcher = Searcher::of(model.domain(), model.grammar().clone(), model.strategy);
        let log_joint = |program: &Term| {
            Some(
                model.grammar().log_probability(program, &task.request)?
                    + searcher.finish(task, program)?.1,
            )
        };
        let best = answer.program.as_ref().ok()?;
        let (most, mut list) = (log_joint(best)?, vec![Rule::new(best, 1.0, self)]);
        for (rival, _) in &answer.rivals {
            let shortfall = log_joint(rival).map(|joint| most - joint).filter(|&nats| nats <= NEAR);
            list.extend(shortfall.map(|nats| Rule::new(rival, (-nats).exp(), self)));
        }
        let nats = -model.grammar().log_probability(best, &task.request)?;
        let is_long = nats > SHORT + PER_EXAMPLE * task.examples.len() as f64;
        let is_constant = list[0].columns.is_empty() && self.examples.len() < CONSTANT_EXAMPLES;
        Some(RankedRules { list, is_thin: answer.is_doubtful || is_long || is_constant })
    }

    fn misfits(&self, rule: &Rule, library: &Library) -> Vec<Row> {
        let check = |rows: &[Row]| {
            let mut runner = Programs::of(&rule.program).runner(library);
            let is_misfit = |&row: &Row| {
                runner.run::<String>(Programs::RULE, &self.cells(row, &rule.columns)).as_deref()
                    != Some(&self.output(row))
            };
            rows.iter().copied().filter(is_misfit).collect::<Vec<_>>()
        };
        self.examples.par_chunks(CHUNK).flat_map_iter(check).collect()
    }
}
