//! Running the rule on every gap, and telling the doubtful ones.

use std::collections::{HashMap, HashSet};
use std::fmt;

use rayon::prelude::*;

use super::FillError;
use super::column::Column;
use super::formulas::Formulas;
use super::rule::{CHUNK, Rule, Rules, Runner};
use super::table::Row;
use crate::domains::strings::{Habits, outline, shape};
use crate::{Effort, Error, Model, Resources};

/// From this oddness on, a result is unlike the examples.
const ODD: f64 = 0.7;
/// How many examples show what is usual.
const USUAL: usize = 10_000;
/// How many rivals are run on each row. In a long file they share so many runs, but are at least two.
const RIVALS: usize = 24;
const RIVAL_RUNS: usize = 2_000_000;

/// What a rule makes of a column's gaps.
pub struct Filling {
    /// The most probable rule that fits all examples.
    pub rule: Rule,
    /// By rising row number.
    pub gaps: Vec<Gap>,
    /// The doubtful row that is most worth filling in next.
    pub next: Option<usize>,
}

/// A cell that was empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// As a spreadsheet numbers it.
    pub row: usize,
    /// `None` if it stays empty.
    pub value: Option<Box<str>>,
    /// Why a person should look at it.
    pub doubt: Option<Doubt>,
}

/// What is amiss with a cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    /// The rule gives nothing.
    Fails,
    /// A spreadsheet would run the result as a formula, of a kind that no example is.
    Formula,
    /// The file's encoding lacks a character of the result.
    Unwritable,
    /// A rule that is nearly as probable gives this instead, or nothing.
    Disputed(Option<Box<str>>),
    /// The result does not look like the examples.
    Unusual,
    /// The examples say too little to rule out that the rule fits by chance.
    Thin,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fails => "the rule gives nothing for it",
            Self::Formula => "a spreadsheet would take the result for a formula",
            Self::Unwritable => "the file's encoding cannot hold the result",
            Self::Disputed(Some(other)) => {
                return write!(f, "a rule nearly as probable gives {other:?}");
            }
            Self::Disputed(None) => "a rule nearly as probable gives nothing for it",
            Self::Unusual => "the result is unlike the examples",
            Self::Thin => "the examples are too few to be sure of the rule",
        })
    }
}

impl Filling {
    /// The new cells, as [`Table::write`](super::Table::write) takes them.
    pub fn cells(&self) -> impl Iterator<Item = (usize, &str)> {
        self.gaps.iter().filter_map(|gap| Some((gap.row, gap.value.as_deref()?)))
    }
}

/// What the examples are like.
struct Precedent {
    habits: Habits,
    formulas: Formulas,
    /// The marks of the examples, if those are codes of one format, as dates and phone numbers are.
    marks: Vec<char>,
}

impl Precedent {
    fn is_unlike(&self, inputs: &[&str], result: &str) -> bool {
        self.habits.oddness(inputs, Some(result)) >= ODD
            || self.marks.iter().any(|&mark| !result.contains(mark))
    }
}

impl Column<'_> {
    /// Finds the rule with `model`, which is of the domain `strings`, and runs it on the gaps.
    pub fn fill(
        &self,
        model: &Model,
        effort: Effort,
        resources: &Resources,
    ) -> Result<Filling, FillError> {
        resources
            .install(|| self.follow(self.rules(model, effort, resources)?, model, resources))?
    }

    /// Runs the first of `rules` on the gaps, and the others to dispute it.
    fn follow(
        &self,
        mut rules: Rules,
        model: &Model,
        resources: &Resources,
    ) -> Result<Filling, FillError> {
        rules.list.truncate(1 + (RIVAL_RUNS / self.gaps.len().max(1)).clamp(2, RIVALS));
        let precedent = self.precedent(&rules.list[0]);
        let fill = |rows: &[Row]| {
            let mut runner = Runner::new(&rules.list, model.library());
            let rows = rows.iter().take_while(|_| !resources.interrupt.is_raised());
            rows.map(|&row| self.gap(row, &rules, &precedent, &mut runner)).collect::<Vec<_>>()
        };
        let (gaps, kinds): (Vec<_>, Vec<_>) =
            self.gaps.par_chunks(CHUNK).flat_map_iter(fill).unzip();
        if resources.interrupt.is_raised() {
            return Err(Error::Interrupted.into());
        }
        Ok(Filling { next: most_telling(&gaps, &kinds), rule: rules.list.swap_remove(0), gaps })
    }

    fn precedent(&self, rule: &Rule) -> Precedent {
        let examples = || self.examples.iter().step_by(1 + self.examples.len() / USUAL);
        let columns = [&rule.columns[..], &[self.table.target]].concat();
        let rows: Vec<_> = examples().map(|&row| self.cells(row, &columns)).collect();
        let rows: Vec<Vec<&str>> =
            rows.iter().map(|row| row.iter().map(|cell| &**cell).collect()).collect();
        let cases: Vec<_> =
            rows.iter().map(|row| (&row[..rule.columns.len()], row[rule.columns.len()])).collect();
        let formats: HashSet<_> = cases.iter().map(|(_, output)| shape([*output])).collect();
        let code = cases.get(1).map(|(_, output)| *output).filter(|_| formats.len() == 1);
        let code = code.filter(|code| code.contains(char::is_numeric)).unwrap_or_default();
        Precedent {
            marks: code.chars().filter(|c| !c.is_alphanumeric()).collect(),
            habits: Habits::of(&cases),
            formulas: Formulas::of(cases.iter().map(|(_, output)| *output)),
        }
    }

    /// The gap in `row`, the outline of its inputs, and how much its value would settle.
    fn gap(
        &self,
        row: Row,
        rules: &Rules,
        precedent: &Precedent,
        runner: &mut Runner<'_>,
    ) -> (Gap, (u64, f64)) {
        let inputs = self.cells(row, &rules.list[0].columns);
        let texts: Vec<&str> = inputs.iter().map(|cell| &**cell).collect();
        let (kind, value) =
            (outline(&texts), runner.run(0, &inputs).filter(|value| !value.is_empty()));
        let (value, doubt) = match value {
            None => (None, Some((Doubt::Fails, 1.0))),
            Some(value) if !precedent.formulas.allow(&value) => {
                (None, Some((Doubt::Formula, 0.001)))
            }
            Some(value) if !self.table.can_hold(&value) => (None, Some((Doubt::Unwritable, 0.001))),
            Some(value) => {
                let dispute = (1..).zip(&rules.list[1..]).find_map(|(position, rival)| {
                    let other = match rival.columns == rules.list[0].columns {
                        true => runner.run(position, &inputs),
                        false => runner.run(position, &self.cells(row, &rival.columns)),
                    };
                    (other.as_ref() != Some(&value))
                        .then(|| (Doubt::Disputed(other.map(Box::from)), 0.1 + rival.odds))
                });
                let doubt = dispute
                    .or_else(|| {
                        precedent.is_unlike(&texts, &value).then_some((Doubt::Unusual, 0.1))
                    })
                    .or_else(|| rules.is_thin.then_some((Doubt::Thin, 0.01)));
                (Some(value.into()), doubt)
            }
        };
        let (doubt, worth) = doubt.unzip();
        (Gap { row: row.number, value, doubt }, (kind, worth.unwrap_or(0.0)))
    }
}

/// An example also settles the rows of its kind. So this is the most doubtful row of the kind
/// with the most doubt in all.
fn most_telling(gaps: &[Gap], kinds: &[(u64, f64)]) -> Option<usize> {
    let doubtful = || gaps.iter().zip(kinds).filter(|(gap, _)| gap.doubt.is_some());
    let mut totals = HashMap::<u64, f64>::new();
    doubtful().for_each(|(_, &(kind, worth))| *totals.entry(kind).or_default() += worth);
    let merit = |&(kind, worth): &(u64, f64)| totals[&kind] + worth;
    doubtful().min_by(|a, b| merit(b.1).total_cmp(&merit(a.1))).map(|(gap, _)| gap.row)
}
