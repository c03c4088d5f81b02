//! Examples that count the rows, such as `R-001`, `R-002`, `R-003`.
//!
//! A rule reads only one row, so it fits such examples by chance, unless an input is a counter too.

use super::{Case, digit_runs};

/// Fewer examples could follow the row numbers by chance.
const LEAST_EXAMPLES: usize = 3;

/// The constant difference between the last number of each output and its row number.
pub struct RowCounter(i64);

impl RowCounter {
    pub fn of(examples: &[Case<'_>]) -> Option<Self> {
        let first = offset(*examples.get(LEAST_EXAMPLES - 1)?)?;
        let is_copied = |case: &Case<'_>| {
            let mut numbers = case.inputs.iter().flat_map(|input| digit_runs(input));
            numbers.any(|run| run.parse() == Ok(first + case.row.number as i64))
        };
        let is_sequence = examples.iter().all(|&case| offset(case) == Some(first));
        (is_sequence && !examples.iter().all(is_copied)).then_some(Self(first))
    }

    pub fn is_broken_by(&self, case: Case<'_>) -> bool {
        offset(case) != Some(self.0)
    }
}

fn offset(case: Case<'_>) -> Option<i64> {
    Some(digit_runs(case.result).last()?.parse::<i64>().ok()? - case.row.number as i64)
}
