//! The table witness: calls of a lookup, whose table the verifier then reads off the examples.

use dreamcoder_language::Term;

use super::rules::{Argument, GroundRule};
use super::{Bank, BankHead, Cost, ScopeId, Views};

/// The most calls of one cost.
const MAX_CALLS: usize = 20_000;

impl Bank<'_> {
    /// The calls of the `wanted` lookup rules that have the output type and cost exactly `cost` in
    /// `scope`, with their tables unfilled.
    pub fn table_calls(
        &mut self,
        scope: ScopeId,
        cost: Cost,
        wanted: impl Fn(&GroundRule) -> bool,
    ) -> Vec<Term> {
        let (rules, library, mut calls) = (self.rules, self.guide.library(), Vec::new());
        let table = |argument: &Argument| library.table_of(&rules.types[argument.ty]);
        let root = self.view(scope, &Argument::root(rules.output), 0);
        for (_, head, own) in self.heads(root) {
            let BankHead::Rule(rule @ GroundRule { looks_up: true, .. }) = head else { continue };
            let Some(total) = cost.checked_sub(own).filter(|_| wanted(rule)) else { continue };
            let keys = rule.arguments.iter().filter(|argument| table(argument).is_none());
            let views: Views = keys.map(|argument| self.view(scope, argument, 0)).collect();
            for split in self.splits(&views, total, total, false) {
                let mut tuples = self.tuples(&views, &split);
                while let Some(keys) = tuples.next(self).filter(|_| calls.len() < MAX_CALLS) {
                    let mut keys = keys.iter().map(|key| self.term(key.entry));
                    let arguments = rule.arguments.iter().filter_map(|argument| {
                        table(argument)
                            .map(|hole| Term::Primitive(hole.clone()))
                            .or_else(|| keys.next())
                    });
                    calls.push(self.call(rule, arguments));
                }
            }
        }
        self.charge(0, 300 * calls.len());
        calls
    }
}
