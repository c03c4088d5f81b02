//! Finding the rule of a column, and its rivals.

use std::borrow::Cow;

use rayon::prelude::*;

use super::FillError;
use super::column::Column;
use super::table::Row;
use crate::domains::strings::formula;
use crate::language::Machine;
use crate::language::eval::{Limits, Native, Node};
use crate::search::Searcher;
use crate::{Answer, Effort, Library, Model, Resources, Task, Term};

/// A rule is a rival if it is within so many nats of the best.
const NEAR: f64 = 6.5;
/// A rule of more nats than this, and so many for each example, is likely to be patched together.
const SHORT: f64 = 14.0;
const PER_EXAMPLE: f64 = 8.0;
/// How many examples that refute a rule join the next search.
const COUNTEREXAMPLES: usize = 20;
/// The rows that one thread takes at a time.
pub const CHUNK: usize = 4_096;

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
pub(super) struct Rules {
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
    ) -> Result<Rules, FillError> {
        let (mut examples, start) = (self.first_examples()?, std::time::Instant::now());
        loop {
            let (task, mut answer) = (self.task(&examples), None);
            let effort = match effort {
                Effort::Time(time) => Effort::Time(time.saturating_sub(start.elapsed())),
                steps => steps,
            };
            model.solve_all(std::slice::from_ref(&task), effort, resources, |_, found| {
                answer = Some(found)
            })?;
            let no_rule = || FillError::NoRule(examples.iter().map(|row| row.number).collect());
            let rules =
                answer.and_then(|answer| self.weigh(&answer, &task, model)).ok_or_else(no_rule)?;
            let misfits = self.misfits(&rules.list[0], model.library());
            if misfits.is_empty() {
                return Ok(rules);
            }
            let known = examples.len();
            examples.extend(self.sample(&misfits, COUNTEREXAMPLES));
            examples.sort_by_key(|row| row.number);
            examples.dedup_by_key(|row| row.number);
            if examples.len() == known {
                return Err(FillError::NoRule(misfits.iter().map(|row| row.number).collect()));
            }
        }
    }

    fn weigh(&self, answer: &Answer, task: &Task, model: &Model) -> Option<Rules> {
        let searcher =
            Searcher::new(model.grammar().clone(), model.domain().likelihood(), model.strategy);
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
        Some(Rules { list, is_thin: answer.is_doubtful || is_long })
    }

    fn misfits(&self, rule: &Rule, library: &Library) -> Vec<Row> {
        let check = |rows: &[Row]| {
            let mut runner = Runner::new(std::slice::from_ref(rule), library);
            let is_misfit = |&row: &Row| {
                runner.run(0, &self.cells(row, &rule.columns)).as_deref() != Some(&self.output(row))
            };
            rows.iter().copied().filter(is_misfit).collect::<Vec<_>>()
        };
        self.examples.par_chunks(CHUNK).flat_map_iter(check).collect()
    }
}

/// Runs rules on row after row.
pub(super) struct Runner<'a> {
    machine: Machine<'a>,
    nodes: Vec<Node>,
}

impl<'a> Runner<'a> {
    pub fn new(rules: &[Rule], library: &'a Library) -> Self {
        let mut machine = Machine::new(library, Limits::GENEROUS);
        Self { nodes: rules.iter().map(|rule| machine.compile(&rule.program)).collect(), machine }
    }

    /// What the `rule` at this position makes of its `inputs`.
    pub fn run(&mut self, rule: usize, inputs: &[Cow<'_, str>]) -> Option<String> {
        let cells = self.machine.heap.cells();
        let inputs: Vec<_> =
            inputs.iter().map(|text| text.to_string().into_value(&mut self.machine)).collect();
        let result = self.machine.run(self.nodes[rule], &inputs);
        let result = (!result.is_error()).then(|| String::from_value(result, &self.machine.heap));
        self.machine.heap.truncate(cells);
        result
    }
}
