//! Completing a column of a CSV file from the cells that are filled in.

mod column;
mod doubts;
mod encoding;
mod filling;
mod header;
mod records;
mod rule;
mod runner;
pub mod strings;
mod table;

pub use column::Column;
pub use doubts::Doubt;
pub use filling::{Filling, Gap};
pub use rule::Rule;
pub use strings::Strings;
pub use table::{Dialect, Table};

use std::sync::Arc;

use dreamcoder_learn::{Model, StoreError};

/// The bytes reserved for the executable itself, and that plus the least that a search needs.
const RESERVED: usize = 40_000_000;
const LEAST_ROOM: usize = RESERVED + 12_000_000;

/// A file that is no table, or lacks a column that was asked for.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{file}{}: {problem}", line.map_or(String::new(), |line| format!(", line {line}")))]
pub struct TableError {
    file: String,
    line: Option<usize>,
    problem: String,
}

/// Why nothing was filled. Rows are numbered as a spreadsheet numbers them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FillError {
    /// The column is empty.
    #[error(
        "there are no examples: fill in two or three cells of the column, such as that of row {0}"
    )]
    NoExamples(usize),
    /// Two examples differ in the column and nowhere else.
    #[error(
        "rows {0} and {1} contradict each other: they have the same inputs and different values"
    )]
    Contradiction(usize, usize),
    /// The search found nothing that fits the examples in these rows.
    #[error("no rule was found that fits the examples in {}", rows(.0))]
    NoRule(Vec<usize>),
    /// The only rule found has a constant branch for each example.
    #[error("no rule was found that does more than list the examples: fill in more of them")]
    OnlyListed,
    /// A rule fits all examples but a few.
    #[error("check {} for slips: all other examples fit the rule {rule}", self::rows(rows))]
    Slips {
        /// The rows that the rule gets wrong.
        rows: Vec<usize>,
        /// The rule, as a formula.
        rule: String,
    },
    /// The work needs about this many bytes, which is more than it may use.
    #[error("{}", too_large(*.0))]
    Memory(usize),
    /// The search did not finish.
    #[error(transparent)]
    Search(#[from] dreamcoder_learn::Error),
}

/// The model that is built in. It fails only if the primitives have changed since its export.
pub fn shipped_model() -> Result<Model, StoreError> {
    let manifest = include_bytes!("../model/run.json");
    let network = include_bytes!("../model/network.safetensors");
    Model::built_in(Arc::new(Strings), manifest, network)
}

fn too_large(needed: usize) -> String {
    let megabytes = needed.div_ceil(1_000_000);
    format!("the table is too large for the memory limit: give --memory {megabytes}MB or more")
}

/// Formats ascending row `numbers`, as in "rows 2-4, 7".
pub fn rows(numbers: &[usize]) -> String {
    const MOST_RUNS: usize = 500;
    let runs: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).take(MOST_RUNS).collect();
    let write = |run: &&[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let list = runs.iter().map(write).collect::<Vec<_>>().join(", ");
    match numbers.len() - runs.iter().map(|run| run.len()).sum::<usize>() {
        0 if numbers.len() == 1 => format!("row {list}"),
        0 => format!("rows {list}"),
        more => format!("rows {list} and {more} more"),
    }
}
