//! The examples (filled cells) and gaps (empty cells) of a column, as a synthesis task.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use dreamcoder_language::task::HeldOut;
use dreamcoder_language::{Example, Json, Task, Type};

use super::records::CellSpans;
use super::table::{Row, Table};
use super::{FillError, TableError};
use crate::strings::{shape, varied};

/// The most columns that a rule is made from.
const MAX_INPUTS: usize = 32;
/// How many examples a search begins with, and how many gaps it sees.
const SEARCHED_EXAMPLES: usize = 100;
const SEARCHED_GAPS: usize = 200;
/// The most bytes of examples, or of gaps, that a search sees; `LEAST_EXAMPLES` are always kept.
const SEARCHED_BYTES: usize = 100_000;
const LEAST_EXAMPLES: usize = 3;
/// Sampling stops reading rows once it has seen this many distinct shapes.
const SHAPES: usize = 5_000;

/// The column of a table that is to be filled.
pub struct Column<'a> {
    pub(super) table: &'a Table,
    /// The positions of the columns that a rule may read.
    pub(super) inputs: Vec<usize>,
    pub(super) examples: Vec<Row>,
    pub(super) gaps: Vec<Row>,
}

impl<'a> Column<'a> {
    /// The target column of `table`. Its inputs are the columns in `from`, or else all others.
    pub fn of(table: &'a Table, from: &[String]) -> Result<Self, TableError> {
        let others = (0..table.names.len()).filter(|&column| column != table.target);
        let mut inputs: Vec<_> =
            from.iter().map(|name| table.position(name)).collect::<Result<_, _>>()?;
        inputs.sort_unstable();
        inputs.dedup();
        if inputs.contains(&table.target) || inputs.len() > MAX_INPUTS {
            return Err(table.error(
                None,
                format!("--from takes up to {MAX_INPUTS} columns, and not the one to fill"),
            ));
        }
        if from.is_empty() {
            inputs.extend(others);
        }
        let mut column = Self { table, inputs, examples: Vec::new(), gaps: Vec::new() };
        table.for_each_row(|row, cells| {
            let is_blank = |&column: &usize| table.cell(cells, column).trim().is_empty();
            // Concatenated files repeat their header.
            let is_header = (0..table.names.len())
                .all(|column| table.cell(cells, column) == table.names[column]);
            match is_blank(&table.target) {
                _ if is_header || column.inputs.iter().all(is_blank) => {}
                true => column.gaps.push(row),
                false => column.examples.push(row),
            }
        })?;
        if column.inputs.is_empty() {
            return Err(table.error(
                None,
                "it has no other column to fill from; if it should have, give --delimiter".into(),
            ));
        }
        column.keep_related();
        Ok(column)
    }

    /// How many of its cells are empty, not counting rows whose inputs are all empty too.
    pub fn gaps(&self) -> usize {
        self.gaps.len()
    }

    /// How many of its cells are filled in.
    pub fn examples(&self) -> usize {
        self.examples.len()
    }

    /// The cells of `row` in these `columns`.
    pub(super) fn cells(&self, row: Row, columns: &[usize]) -> Vec<Cow<'a, str>> {
        let mut cells = CellSpans::with_capacity(self.table.names.len());
        self.table.after(row, self.table.delimiter, &mut cells).expect("the row was read before");
        columns.iter().map(|&column| self.table.cell(&cells, column)).collect()
    }

    pub(super) fn output(&self, example: Row) -> Cow<'a, str> {
        self.cells(example, &[self.table.target]).remove(0)
    }

    /// The examples to begin a search with. Fails if there are none or two contradict each other.
    pub(super) fn first_examples(&self) -> Result<Vec<Row>, FillError> {
        if let ([], [gap, ..]) = (&self.examples[..], &self.gaps[..]) {
            return Err(FillError::NoExamples(gap.number));
        }
        let (mut first_with, hasher) = (HashMap::new(), std::hash::RandomState::new());
        for &later in &self.examples {
            let inputs = self.cells(later, &self.inputs);
            let earlier = *first_with
                .entry(std::hash::BuildHasher::hash_one(&hasher, &inputs))
                .or_insert(later);
            if self.output(earlier) != self.output(later)
                && self.cells(earlier, &self.inputs) == inputs
            {
                return Err(FillError::Contradiction(earlier.number, later.number));
            }
        }
        Ok(self.shortest(self.sample(&self.examples, SEARCHED_EXAMPLES), LEAST_EXAMPLES))
    }

    /// The task of these `examples`, with a sample of the gaps to test on.
    pub(super) fn task(&self, examples: &[Row]) -> Task {
        let inputs = |row| self.cells(row, &self.inputs).into_iter().map(Json::from).collect();
        let examples = examples
            .iter()
            .map(|&row| Example { inputs: inputs(row), output: self.output(row).into() });
        let gaps = self
            .shortest(self.sample(&self.gaps, SEARCHED_GAPS), 0)
            .into_iter()
            .map(|row| HeldOut { inputs: inputs(row), output: None });
        let text = Type::list(Type::char());
        let request = Type::function(vec![text.clone(); self.inputs.len()], text);
        Task { test: gaps.collect(), ..Task::unchecked(request, examples.collect()) }
    }

    /// At most `count` of the `rows`, chosen for variety of shape, in their original order.
    pub(super) fn sample(&self, rows: &[Row], count: usize) -> Vec<Row> {
        if rows.len() <= count {
            return rows.to_vec();
        }
        let (mut counts, mut few) = (HashMap::<u64, usize>::new(), Vec::new());
        for &row in rows {
            let cells = self.cells(row, &self.inputs);
            let seen = counts.entry(shape(cells.iter().map(|cell| &**cell))).or_default();
            *seen += 1;
            if *seen <= 2 || few.len() < 2 * count {
                few.push((row, cells));
            }
            if counts.len() == SHAPES {
                break;
            }
        }
        let texts: Vec<Vec<&str>> =
            few.iter().map(|(_, cells)| cells.iter().map(|cell| &**cell).collect()).collect();
        let mut chosen = varied(&texts, &[], count);
        chosen.sort_unstable();
        chosen.into_iter().map(|position| few[position].0).collect()
    }

    /// Drops the longest `rows` until the rest fit in `SEARCHED_BYTES`, but keeps at least `least`.
    fn shortest(&self, mut rows: Vec<Row>, least: usize) -> Vec<Row> {
        let columns = [&self.inputs[..], &[self.table.target]].concat();
        let bytes = |row| self.cells(row, &columns).iter().map(|cell| cell.len()).sum::<usize>();
        rows.sort_by_cached_key(|&row| bytes(row));
        let totals = rows.iter().scan(0, |total, &row| {
            *total += bytes(row);
            Some(*total)
        });
        rows.truncate(totals.take_while(|&total| total <= SEARCHED_BYTES).count().max(least));
        rows.sort_by_key(|row| row.number);
        rows
    }

    /// Keeps the `MAX_INPUTS` columns that share the most character bigrams with the outputs.
    fn keep_related(&mut self) {
        if self.inputs.len() <= MAX_INPUTS {
            return;
        }
        let pairs = |text: &str| {
            let characters: Vec<_> = [' '].into_iter().chain(text.to_lowercase().chars()).collect();
            characters.windows(2).map(|pair| [pair[0], pair[1]]).collect::<HashSet<_>>()
        };
        let mut scores: Vec<_> = self.inputs.iter().map(|&column| (0.0, column)).collect();
        for &row in self.examples.iter().take(10) {
            let wanted = pairs(&self.output(row));
            for ((score, _), cell) in scores.iter_mut().zip(self.cells(row, &self.inputs)) {
                let given = pairs(&cell);
                *score +=
                    given.intersection(&wanted).count() as f64 / (1.0 + given.len() as f64).sqrt();
            }
        }
        scores.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.inputs = scores.into_iter().take(MAX_INPUTS).map(|(_, column)| column).collect();
        self.inputs.sort_unstable();
    }
}
