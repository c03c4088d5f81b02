//! Trying pieces under the primitives that take a table.

use dreamcoder_search::Code;

use super::state::SearchState;
use crate::Grid;
use crate::grids::ops::tables;
use crate::grids::search::Proposals;

impl SearchState {
    /// Tries the table `name` with `key` before each of the first `count` pieces.
    pub fn try_with_first(
        &mut self,
        name: &str,
        key: &Code,
        keys: &[&Grid],
        count: usize,
        found: &mut Proposals,
    ) {
        let first = std::mem::take(&mut self.first);
        for base in first.iter().take(count) {
            self.try_table(name, &[(key, keys), (&base.code, &base.column())], found);
        }
        self.first = first;
    }

    /// Proposes the primitive `name` on these `arguments`, if some table leads to the outputs.
    pub fn try_table(
        &mut self,
        name: &str,
        arguments: &[(&Code, &[&Grid])],
        found: &mut Proposals,
    ) {
        let case =
            |(row, output)| (arguments.iter().map(|argument| argument.1[row]).collect(), output);
        let cases: Vec<tables::TableExample<'_>> =
            self.outputs.iter().enumerate().map(case).collect();
        found.work += 700;
        if self.settings.tables
            && let Some((_, price)) = tables::fit(name, &cases)
        {
            let table = self.costs.call("TABLE", &[]);
            let arguments: Vec<_> =
                [&table].into_iter().chain(arguments.iter().map(|a| a.0)).collect();
            self.propose(self.costs.call(name, &arguments), price, found);
        }
    }
}
