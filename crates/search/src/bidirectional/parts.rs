//! Spelling the outputs with the bank's entries, where some primitive or invention appends two lists.

use dreamcoder_language::Value;

use super::goal::GoalSearch;
use crate::bank::{BankHead, Cost, EntryId, ROOT};
use crate::concatenation::{Speller, Ways, spell};

const MAX_PARTS: usize = 256;
const MAX_POSITIONS: usize = 200;
/// Longer outputs are not spelled.
const MAX_LENGTH: usize = 500;

/// The entries whose value is a stretch of the output on every row. Elements are their identities.
#[derive(Default)]
pub struct SpellingParts {
    outputs: Vec<Vec<u64>>,
    parts: Vec<(EntryId, Cost, Vec<Vec<u64>>)>,
    /// What one more append costs.
    joining: Cost,
    /// The cost of the best spelling so far.
    best: Option<Cost>,
    work: usize,
}

impl GoalSearch<'_, '_> {
    /// Takes in the entries that cost `cost`, and proposes the cheapest spelling if it is new.
    pub fn spell_outputs(&mut self, cost: Cost) {
        let view = self.goals[0].view;
        let appends = self.bank.heads(view).into_iter().filter_map(|(_, head, cost)| match head {
            BankHead::Rule(rule) => Some((cost + rule.surcharge, rule, rule.appends?)),
            BankHead::Variable(_) => None,
        });
        let append = appends.min_by_key(|append| append.0).filter(|_| self.settings.concatenation);
        let Some((joining, rule, first)) = append else { return };
        let (positions, spelling) = (self.bank.level(view, cost), &mut self.spelling);
        let elements =
            |list| Vec::from_iter(self.bank.machine.heap.elements(list).map(Value::identity));
        spelling.outputs = self.bank.rows(ROOT).iter().map(|row| elements(row.output)).collect();
        if spelling.outputs.iter().any(|output| output.len() > MAX_LENGTH) {
            return;
        }
        let known = spelling.parts.len();
        for &item in &self.bank.items(view)[positions.clone()] {
            let stretch = |(&value, output): (&Value, &Vec<u64>)| {
                let own = value.is_list().then(|| elements(value))?;
                (own.is_empty() || output.windows(own.len()).any(|part| part == own)).then_some(own)
            };
            let stretches = self.bank.column(item, ROOT).iter().zip(&spelling.outputs).map(stretch);
            if let Some(stretches) = stretches.collect::<Option<Vec<_>>>()
                && stretches.iter().any(|stretch| !stretch.is_empty())
                && spelling.parts.len() < MAX_PARTS
            {
                spelling.parts.push((item.entry, cost, stretches));
            }
        }
        self.bank.charge(0, 100 * positions.len());
        if spelling.parts.len() == known {
            return;
        }
        spelling.joining = joining;
        let lengths: Vec<_> = spelling.outputs.iter().map(Vec::len).collect();
        let found = spell(spelling, &lengths, MAX_POSITIONS);
        self.bank.charge(0, std::mem::take(&mut spelling.work));
        if let Some([(cost, entries)]) = found.as_deref()
            && let [last, earlier @ ..] = &entries[..]
            && spelling.best.is_none_or(|best| *cost < best)
        {
            spelling.best = Some(*cost);
            self.solve(0, *cost, |bank| {
                earlier.iter().fold(bank.term(*last), |rest, &entry| {
                    let mut both = [bank.term(entry), rest];
                    both.rotate_left(first);
                    bank.call(rule, both.into_iter())
                })
            });
        }
    }
}

impl Speller for SpellingParts {
    type Part = usize;
    /// Its cost, and its entries from the last to the first.
    type Suffix = (Cost, Vec<EntryId>);

    fn end(&self) -> Self::Suffix {
        (0, Vec::new())
    }

    fn parts_at(&mut self, position: &[usize]) -> Option<Vec<(usize, Vec<usize>)>> {
        let rests = || self.outputs.iter().zip(position).map(|(output, &at)| &output[at..]);
        let next = self.parts.iter().enumerate().filter_map(|(part, (.., stretches))| {
            let comes_next = rests().zip(stretches).all(|(rest, own)| rest.starts_with(own));
            comes_next.then(|| (part, stretches.iter().map(Vec::len).collect()))
        });
        let next: Vec<_> = next.collect();
        self.work += 15 * self.parts.len() + 200 * next.len();
        Some(next)
    }

    fn best(&mut self, ways: Ways<Self>, _: bool) -> Option<Vec<Self::Suffix>> {
        let sequences = ways.iter().map(|(part, suffixes)| {
            let ((entry, own, _), (rest, entries)) = (&self.parts[*part], &suffixes[0]);
            (own + rest + if entries.is_empty() { 0 } else { self.joining }, entries, *entry)
        });
        let best = sequences.min_by_key(|sequence| sequence.0);
        Some(Vec::from_iter(best.map(|(cost, rest, entry)| (cost, [&rest[..], &[entry]].concat()))))
    }
}
