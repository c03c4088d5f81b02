//! The pruning filter for pieces.

use dreamcoder_language::grammar::Production;
use dreamcoder_language::{Library, Primitive, Term, Value};
use dreamcoder_search::bank::{Admission, Bank, BankHead, Filter, NewEntry};

use crate::grids::primitives;
use crate::grids::search::LazyLock;
use crate::grids::values::{Color, GridType};
use crate::{Arc, Grid};

/// Drops the pieces that fail on some row, are colours that no example has, or are far too large.
pub struct PieceFilter {
    /// By production: the primitives whose arguments are worked out from the outputs, and all that takes a table.
    is_excluded: Vec<bool>,
    examples: usize,
    /// The colours of the examples, as bits.
    palette: u16,
    most_cells: usize,
}

impl PieceFilter {
    pub fn new(library: &Library, pairs: &[[Grid; 2]]) -> Self {
        static WITNESSED: LazyLock<Vec<Primitive>> = LazyLock::new(primitives::witnessed);
        let is_excluded = |production: &Production| match production.term() {
            Term::Primitive(primitive) => WITNESSED.contains(primitive),
            invention => invention.has_hole(),
        };
        let grids = pairs.as_flattened();
        Self {
            is_excluded: library.productions().iter().map(is_excluded).collect(),
            examples: pairs.len(),
            palette: grids
                .iter()
                .flat_map(|grid| &grid.cells)
                .fold(0, |bits, color| bits | 1 << color),
            most_cells: 2 * grids.iter().map(|grid| grid.cells.len()).max().unwrap_or(0) + 20,
        }
    }
}

impl Filter for PieceFilter {
    fn excludes(&self, head: BankHead<'_>) -> bool {
        matches!(head, BankHead::Rule(rule) if self.is_excluded[rule.production])
    }

    fn admits(&mut self, bank: &mut Bank<'_>, entry: &NewEntry<'_>, column: &[Value]) -> Admission {
        let (BankHead::Rule(rule), false) = (entry.head, bank.is_probed(entry.scope)) else {
            return Admission::Keep;
        };
        let (mut shown, heap) = (column.iter().take(self.examples), &bank.machine.heap);
        let is_small = |grid: Arc<Grid>| grid.cells.len() <= self.most_cells;
        let mut is_plausible = || match bank.rules.types[rule.result].name() {
            Some(Color::TYPE) => shown.all(|color| self.palette >> color.as_int() & 1 == 1),
            Some(Grid::TYPE) => shown.all(|&grid| heap.get(grid).is_some_and(is_small)),
            _ => true,
        };
        (!column.contains(&Value::ERROR) && is_plausible()).into()
    }
}
