//! Pruning filters, which keep out of the bank what observational equivalence alone would let in.

use dreamcoder_language::Value;

use super::{Bank, BankHead, Item, ProducerId, ScopeId};

/// Says which programs are of no use to a synthesizer, also as parts of others.
pub trait Filter {
    /// Whether the bank is to make nothing with `head`.
    fn excludes(&self, _head: BankHead<'_>) -> bool {
        false
    }

    /// Whether to drop `entry` without running it.
    fn skips(&self, _bank: &Bank<'_>, _entry: &NewEntry<'_>) -> bool {
        false
    }

    /// Whether to keep `entry`, whose `column` is new.
    fn admits(&mut self, bank: &mut Bank<'_>, entry: &NewEntry<'_>, column: &[Value]) -> Admission;
}

/// A program that the bank is about to store.
pub struct NewEntry<'a> {
    /// What it calls.
    pub head: BankHead<'a>,
    /// On which entries.
    pub arguments: &'a [Item],
    /// Whose variables it may use.
    pub scope: ScopeId,
    /// How many holes it has.
    pub holes: u8,
}

/// What a [`Filter`] decides.
#[derive(Clone, Copy, PartialEq)]
pub enum Admission {
    /// It is stored.
    Keep,
    /// It is not.
    Drop,
    /// Nor is anything else with its head, in its scope.
    DropHead,
}

impl From<bool> for Admission {
    fn from(is_kept: bool) -> Self {
        if is_kept { Self::Keep } else { Self::Drop }
    }
}

impl Bank<'_> {
    pub(super) fn passes(
        &mut self,
        producer: ProducerId,
        entry: &NewEntry<'_>,
        column: &[Value],
    ) -> bool {
        let Some(mut filter) = self.filter.take() else { return true };
        let admission = filter.admits(self, entry, &column[..self.rows(entry.scope).len()]);
        self.filter = Some(filter);
        self.producers[producer].is_dead |= admission == Admission::DropHead;
        admission == Admission::Keep
    }
}
