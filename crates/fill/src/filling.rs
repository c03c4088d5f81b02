//! Running the rule on every gap.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use dreamcoder_learn::{Effort, Error, Model, Resources};
use rayon::prelude::*;

use super::FillError;
use super::column::Column;
use super::doubts::{Checks, Doubt};
use super::rule::{RankedRules, Rule};
use super::runner::{CHUNK, Programs, Runner};
use super::table::Row;
use crate::strings::outline;

/// The most rival rules per row, and the most runs of rivals in total. At least two always run.
const RIVALS: usize = 24;
const RIVAL_RUNS: usize = 2_000_000;
/// The memory of the results is added up once per this many rows.
const METERED: usize = 16;
/// What the allocator adds to a text, at most.
const TEXT_OVERHEAD: usize = 32;

/// The result of running a rule on a column's gaps.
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
    /// The row number, as a spreadsheet shows it.
    pub row: usize,
    /// The rule's output, unless it fails or the output is unsafe or impossible to write.
    pub guess: Option<Box<str>>,
    /// Why the guess is not believed.
    pub doubt: Option<Doubt>,
}

impl Gap {
    /// The guess, if there is no doubt about it.
    pub fn value(&self) -> Option<&str> {
        self.guess.as_deref().filter(|_| self.doubt.is_none())
    }

    fn bytes(&self) -> usize {
        let quoted = match &self.doubt {
            Some(Doubt::Disputed(Some(text)) | Doubt::Ignored(text)) => Some(text),
            _ => None,
        };
        self.guess.iter().chain(quoted).map(|text| text.len() + TEXT_OVERHEAD).sum()
    }
}

impl Filling {
    /// The new cells that are not in doubt, as [`Table::write`](super::Table::write) takes them.
    pub fn cells(&self) -> impl Iterator<Item = (usize, &str)> {
        self.gaps.iter().filter_map(|gap| Some((gap.row, gap.value()?)))
    }

    /// All new cells, including those in doubt.
    pub fn guesses(&self) -> impl Iterator<Item = (usize, &str)> {
        self.gaps.iter().filter_map(|gap| Some((gap.row, gap.guess.as_deref()?)))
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
        let room = self.table.room_within(resources.total_memory()).map_err(FillError::Memory)?;
        let searching = Resources { memory: resources.memory.map(|_| room), ..resources.clone() };
        resources.install(|| {
            self.follow(self.rules(model, effort, &searching)?, model, resources, room)
        })?
    }

    /// Runs the best of `rules` on the gaps, and checks it against the others, in `room` bytes.
    fn follow(
        &self,
        mut rules: RankedRules,
        model: &Model,
        resources: &Resources,
        room: usize,
    ) -> Result<Filling, FillError> {
        rules.list.truncate(1 + (RIVAL_RUNS / self.gaps.len().max(1)).clamp(2, RIVALS));
        let checks = Checks::new(self, &rules, model.library());
        if checks.lists_the_examples() {
            return Err(FillError::OnlyListed);
        }
        let (used, room) = (AtomicUsize::new(0), room.saturating_sub(super::RESERVED));
        let goes_on = || !resources.interrupt.is_raised() && used.load(Ordering::Relaxed) <= room;
        let mut gaps = vec![Gap { row: 0, guess: None, doubt: None }; self.gaps.len()];
        gaps.par_chunks_mut(CHUNK).zip(self.gaps.par_chunks(CHUNK)).for_each(|(gaps, rows)| {
            let mut runner = checks.programs.runner(model.library());
            for (gaps, rows) in
                gaps.chunks_mut(METERED).zip(rows.chunks(METERED)).take_while(|_| goes_on())
            {
                gaps.iter_mut().zip(rows).for_each(|(gap, &row)| {
                    *gap = self.gap(row, &rules.list[0], &checks, &mut runner)
                });
                used.fetch_add(gaps.iter().map(Gap::bytes).sum(), Ordering::Relaxed);
            }
        });
        if resources.interrupt.is_raised() {
            return Err(Error::Interrupted.into());
        } else if !goes_on() {
            let done = gaps.iter().filter(|gap| gap.row > 0).count();
            let missing = used.into_inner() / done * (gaps.len() + gaps.len() / 4) - room;
            return Err(FillError::Memory(resources.total_memory() + missing));
        }
        let rule = rules.list.swap_remove(0);
        Ok(Filling { next: self.most_telling(&gaps, &rule), rule, gaps })
    }

    fn gap(&self, row: Row, rule: &Rule, checks: &Checks<'_>, runner: &mut Runner<'_>) -> Gap {
        let inputs = self.cells(row, &rule.columns);
        let texts: Vec<&str> = inputs.iter().map(|cell| &**cell).collect();
        let result =
            runner.run::<String>(Programs::RULE, &texts).filter(|result| !result.is_empty());
        let doubt = match &result {
            Some(result) => checks.doubt(row, &texts, result, runner),
            None => Some(Doubt::Fails),
        };
        let guess = result.filter(|_| !doubt.as_ref().is_some_and(Doubt::forbids_guess));
        Gap { row: row.number, guess: guess.map(|text| text.as_str().into()), doubt }
    }

    /// The row to fill in next. An example also settles similar rows, so group the rows by outline,
    /// and take the most doubtful row of the group whose total plus maximum doubt is highest.
    fn most_telling(&self, gaps: &[Gap], rule: &Rule) -> Option<usize> {
        // For each group: the total worth of its doubts, the highest worth, and the row with that.
        let mut kinds = HashMap::<u64, (f64, f64, usize)>::new();
        for (gap, &row) in gaps.iter().zip(&self.gaps) {
            let Some(worth) = gap.doubt.as_ref().map(Doubt::worth) else { continue };
            let cells = self.cells(row, &rule.columns);
            let texts: Vec<&str> = cells.iter().map(|cell| &**cell).collect();
            let (total, highest, worst_row) = kinds.entry(outline(&texts)).or_default();
            *total += worth;
            if worth > *highest {
                (*highest, *worst_row) = (worth, gap.row);
            }
        }
        let merit = |kind: &(f64, f64, usize)| kind.0 + kind.1;
        kinds
            .values()
            .min_by(|a, b| merit(b).total_cmp(&merit(a)).then(a.2.cmp(&b.2)))
            .map(|kind| kind.2)
    }
}
