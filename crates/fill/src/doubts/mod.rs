//! Reasons to distrust a filled cell. Each [`Doubt`] is a named check of the rule on one row.

mod branches;
mod cuts;
mod dates;
mod escapes;
mod formulas;
mod looks;
mod qualifiers;
mod sequence;

use std::fmt;
use std::ops::Range;

use dreamcoder_language::Library;

use super::column::Column;
use super::rule::{RankedRules, Rule};
use super::runner::{Programs, Runner};
use super::table::Row;
use branches::BranchSupport;
use cuts::Cuts;
use dates::{Centuries, DateFormat};
use escapes::Escapes;
use formulas::Formulas;
use looks::Looks;
use qualifiers::Qualifiers;
use sequence::RowCounter;

/// The most examples that the checks take their statistics from.
const USUAL: usize = 10_000;
/// A rival rule that only changes the letter case, or has a step that no example needs, disputes a
/// cell only if it has at least these odds. Such variants are many, and nothing supports them.
const VARIANT_ODDS: f64 = 0.1;

/// Why a filled cell may be wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Doubt {
    /// The rule gives nothing.
    Fails,
    /// A spreadsheet would run the result as a formula, of a kind that no example is.
    Formula,
    /// The file's encoding lacks a character of the result.
    Unwritable,
    /// The examples are dates or times, and the result is not a valid one.
    ImpossibleDate,
    /// The result rests on a century that neither the input nor the examples show.
    Century,
    /// The rule takes no account of this part of the input, such as `PM`, an offset or a unit.
    Ignored(Box<str>),
    /// The result comes from a branch that at most one example takes.
    LoneBranch,
    /// The row lacks the words that mark its branch's examples, or has one of the other branch.
    WrongBranch,
    /// The rule cuts at a fixed count, where the texts have no field of a fixed width.
    Cut,
    /// The examples number the rows consecutively, and the result breaks the sequence.
    Sequence,
    /// Another rule that is nearly as probable gives this result instead, or fails (`None`).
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
            Self::ImpossibleDate => "there is no such date or time",
            Self::Century => "the century is a guess",
            Self::Ignored(part) => return write!(f, "the rule ignores what is new in {part:?}"),
            Self::LoneBranch => "its branch of the rule rests on one example at most",
            Self::WrongBranch => "it is unlike the examples of its branch of the rule",
            Self::Cut => "the rule counts characters in a text whose parts vary in length",
            Self::Sequence => "the examples count the rows, which a rule cannot",
            Self::Disputed(Some(other)) => {
                return write!(f, "a rule nearly as probable gives {other:?}");
            }
            Self::Disputed(None) => "a rule nearly as probable gives nothing for it",
            Self::Unusual => "the result is unlike the examples",
            Self::Thin => "the examples are too few to be sure of the rule",
        })
    }
}

impl Doubt {
    /// Whether the result is unsafe or impossible to write, even as a guess.
    pub(crate) fn forbids_guess(&self) -> bool {
        matches!(self, Self::Fails | Self::Formula | Self::Unwritable)
    }

    /// How informative it would be to have the user fill in a cell with this doubt.
    pub(super) fn worth(&self) -> f64 {
        match self {
            Self::Formula | Self::Unwritable => 0.001,
            Self::Thin => 0.01,
            Self::Unusual => 0.1,
            Self::Disputed(_) => 0.5,
            _ => 1.0,
        }
    }
}

/// A row as the rule sees it.
#[derive(Clone, Copy)]
struct Case<'a> {
    row: Row,
    /// The cells that the rule reads.
    inputs: &'a [&'a str],
    result: &'a str,
}

/// Statistics of the examples and of the rule's behaviour on them, to check new rows against.
pub(super) struct Checks<'a> {
    column: &'a Column<'a>,
    rules: &'a RankedRules,
    /// The ranked rules, followed by the subprograms of the best rule that the checks run.
    pub programs: Programs,
    /// The positions of the rules that may dispute the best one.
    rivals: Vec<usize>,
    formulas: Formulas,
    format: DateFormat,
    centuries: Centuries,
    qualifiers: Qualifiers,
    escapes: Escapes,
    branches: BranchSupport,
    cuts: Cuts,
    sequence: Option<RowCounter>,
    looks: Looks,
}

impl<'a> Checks<'a> {
    pub fn new(column: &'a Column<'a>, rules: &'a RankedRules, library: &Library) -> Self {
        let (rule, arity) = (&rules.list[0], rules.list[0].columns.len());
        let mut programs = Programs::of(&rule.program);
        rules.list[1..].iter().for_each(|rival| _ = programs.add(rival.program.clone()));

        let columns = [&rule.columns[..], &[column.table.target]].concat();
        let rows = || column.examples.iter().copied().step_by(1 + column.examples.len() / USUAL);
        let cells: Vec<_> = rows().map(|row| column.cells(row, &columns)).collect();
        let texts: Vec<Vec<&str>> =
            cells.iter().map(|row| row.iter().map(|cell| &**cell).collect()).collect();
        let examples: Vec<_> = rows()
            .zip(&texts)
            .map(|(row, texts)| Case { row, inputs: &texts[..arity], result: texts[arity] })
            .collect();
        let outputs = || examples.iter().map(|case| case.result);

        let has_idle_step = |rival: &Rule| {
            rival.shortened().iter().any(|shorter| {
                let mut runner = Programs::of(shorter).runner(library);
                rows().all(|row| {
                    let result =
                        runner.run::<String>(Programs::RULE, &column.cells(row, &rival.columns));
                    result.as_deref() == Some(&column.output(row))
                })
            })
        };
        let is_rival = |&position: &usize| {
            let other = &rules.list[position];
            other.odds >= VARIANT_ODDS || !(other.extends(rule) || has_idle_step(other))
        };
        Self {
            rivals: (1..rules.list.len()).filter(is_rival).collect(),
            formulas: Formulas::of(outputs(), column.table.delimiter),
            format: DateFormat::of(outputs()),
            centuries: Centuries::of(rule, &examples, &mut programs, library),
            qualifiers: Qualifiers::of(&examples, &mut programs.runner(library)),
            escapes: Escapes::of(&examples),
            branches: BranchSupport::of(rule, column, &mut programs, library),
            cuts: Cuts::of(rule, &examples, &mut programs, library),
            sequence: RowCounter::of(&examples),
            looks: Looks::of(&examples),
            column,
            rules,
            programs,
        }
    }

    /// Whether the rule does nothing but spell out each example in a branch of its own.
    pub fn lists_the_examples(&self) -> bool {
        self.branches.list_the_examples()
    }

    /// The most serious doubt about `result`, the rule's output on the `inputs` of `row`.
    pub fn doubt(
        &self,
        row: Row,
        inputs: &[&str],
        result: &str,
        runner: &mut Runner<'_>,
    ) -> Option<Doubt> {
        let case = Case { row, inputs, result };
        let check = |is_amiss: bool, doubt| is_amiss.then_some(doubt);
        check(!self.formulas.allow(result), Doubt::Formula)
            .or_else(|| check(!self.column.table.can_hold(result), Doubt::Unwritable))
            .or_else(|| check(!self.format.admits(result), Doubt::ImpossibleDate))
            .or_else(|| check(self.centuries.is_guess(case, runner), Doubt::Century))
            .or_else(|| self.qualifiers.ignored(case, runner).map(Doubt::Ignored))
            .or_else(|| self.escapes.ignored(case, runner).map(Doubt::Ignored))
            .or_else(|| self.branches.doubt(case, self.column, runner))
            .or_else(|| {
                check(self.sequence.as_ref().is_some_and(|s| s.is_broken_by(case)), Doubt::Sequence)
            })
            .or_else(|| self.dispute(case, runner))
            .or_else(|| check(self.cuts.are_astray(case, runner), Doubt::Cut))
            .or_else(|| check(self.looks.are_unlike(case), Doubt::Unusual))
            .or_else(|| check(self.rules.is_thin, Doubt::Thin))
    }

    fn dispute(&self, case: Case<'_>, runner: &mut Runner<'_>) -> Option<Doubt> {
        self.rivals.iter().find_map(|&position| {
            let Rule { columns, odds, .. } = &self.rules.list[position];
            let other: Option<String> = match *columns == self.rules.list[0].columns {
                true => runner.run(position, case.inputs),
                false => runner.run(position, &self.column.cells(case.row, columns)),
            };
            let agrees = other.as_ref().is_some_and(|other| {
                other == case.result
                    || *odds < VARIANT_ODDS && other.to_lowercase() == case.result.to_lowercase()
            });
            (!agrees).then(|| Doubt::Disputed(other.map(Box::from)))
        })
    }
}

impl Case<'_> {
    /// The rule's output after a `span` of one `input` is replaced `by` another text.
    fn edited(
        self,
        input: usize,
        span: Range<usize>,
        by: &str,
        runner: &mut Runner<'_>,
    ) -> Option<String> {
        let (mut text, mut inputs) = (self.inputs[input].to_owned(), self.inputs.to_vec());
        text.replace_range(span, by);
        inputs[input] = &text;
        runner.run(Programs::RULE, &inputs)
    }

    /// Whether such an edit leaves the result as it is.
    fn ignores(self, input: usize, span: Range<usize>, by: &str, runner: &mut Runner<'_>) -> bool {
        self.edited(input, span, by, runner).as_deref() == Some(self.result)
    }
}

fn digit_runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty())
}
