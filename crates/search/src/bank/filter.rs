//! Pruning filters, which keep out of the bank what observational equivalence alone would let in.

use dreamcoder_language::Value;

use super::{Bank, BankHead, Item, ProducerId, ScopeId};

/// Says which programs are of no use to a synthesizer, also as parts of others.
pub trait Filter {
    /// Whether the bank should build no program with this `head`.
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
    /// The program's head.
    pub head: BankHead<'a>,
    /// The entries that are its arguments.
    pub arguments: &'a [Item],
    /// The scope whose variables the program may use.
    pub scope: ScopeId,
    /// The number of holes in the program.
    pub holes: u8,
}

/// What a [`Filter`] decides.
#[derive(Clone, Copy, PartialEq)]
pub enum Admission {
    /// Store the program.
    Keep,
    /// Discard the program.
    Drop,
    /// Discard the program, and stop building programs with its head in its scope.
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
