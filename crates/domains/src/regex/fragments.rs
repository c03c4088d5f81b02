//! The pruning filter that limits the bank to single fragments with distinct effects on a state.

use dreamcoder_language::{Value, fingerprint};
use dreamcoder_search::bank::{Admission, Bank, BankHead, Filter, NewEntry, ROOT, ScopeId};
use foldhash::HashSet;

use super::matcher::{ObservedStrings, Transition};

/// The most parts in a fragment's result.
const MAX_PARTS: usize = 400;

pub struct FragmentFilter<'a> {
    pub strings: &'a ObservedStrings,
    /// Hashes of each fragment's effect on a generic state, for observational equivalence.
    pub effects: HashSet<(ScopeId, u64)>,
}

impl Filter for FragmentFilter<'_> {
    /// Skips top-level concatenations, which the beam search builds outside the bank.
    fn skips(&self, bank: &Bank<'_>, entry: &NewEntry<'_>) -> bool {
        let (BankHead::Rule(rule), ROOT) = (entry.head, entry.scope) else { return false };
        rule.arguments.iter().zip(entry.arguments).any(|(argument, item)| {
            let is_rest = argument.binds.is_empty() && argument.ty == rule.result;
            is_rest && matches!(bank.head(item.entry), BankHead::Rule(_))
        })
    }

    fn admits(&mut self, bank: &mut Bank<'_>, entry: &NewEntry<'_>, column: &[Value]) -> Admission {
        if matches!(entry.head, BankHead::Rule(rule) if rule.result != bank.rules.output) {
            return Admission::Keep;
        }
        let Some(step) = transition(self.strings, column[0], bank) else {
            // A head that matches nowhere alone also matches nowhere in front of a continuation.
            let is_alone = matches!(entry.head, BankHead::Rule(rule)
                if matches!(&rule.arguments[..], [rest] if rest.binds.is_empty())
                    && matches!(bank.head(entry.arguments[0].entry), BankHead::Variable(_)));
            return if is_alone { Admission::DropHead } else { Admission::Drop };
        };
        let generic =
            Vec::from_iter((0..self.strings.start().len()).map(|at| (at as f64 + 2.0).sqrt()));
        let mut effect = vec![0.0; generic.len()];
        step(&generic, &mut effect);
        self.effects.insert((entry.scope, state_key(&effect, entry.holes))).into()
    }
}

/// The transition of the fragment that evaluates to `result`; `None` if it matches nowhere.
pub fn transition(
    strings: &ObservedStrings,
    result: Value,
    bank: &mut Bank<'_>,
) -> Option<Transition> {
    let result =
        bank.machine.heap.write(result, &bank.rules.types[bank.rules.output], MAX_PARTS)?;
    bank.charge(0, 10_000);
    strings.step(&result)
}

/// A hash that is the same for states that agree up to rounding errors.
pub fn state_key(state: &[f64], holes: u8) -> u64 {
    fingerprint(state.iter().fold(u64::from(holes), |key, &weight| {
        (key ^ u64::from((weight as f32).to_bits()))
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
    }))
}
