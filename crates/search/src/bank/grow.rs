//! Growing the bank: each level is made when it is first asked for.

use std::ops::Range;

use dreamcoder_language::Value;
use smallvec::SmallVec;

use super::{Bank, BankEntry, BankHead, Behaviour, EntryId, Item, ProducerId, ViewId, with_holes};
use crate::bank::column::{self, ValueColumn};
use crate::bank::{Cost, NewEntry};

/// The work of making, hashing and looking up one column, apart from its rows.
const CANDIDATE_WORK: usize = 120;
/// The work and the bytes of filing a new entry, apart from the arrays that hold it.
const ENTRY_WORK: usize = 300;
const ENTRY_BYTES: usize = 48;

/// One cost for each argument of a rule.
pub type Split = SmallVec<[Cost; 4]>;

impl Bank<'_> {
    /// The positions of the items of `view` that cost exactly `cost`, which are made if need be.
    pub fn level(&mut self, view: ViewId, cost: Cost) -> Range<usize> {
        while self.views[view].ends.len() <= cost {
            self.extend_view(view);
        }
        let ends = &self.views[view].ends;
        cost.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[cost] as usize
    }

    /// The items of `view` that have been built so far, cheapest first.
    #[inline]
    pub fn items(&self, view: ViewId) -> &[Item] {
        &self.views[view].items
    }

    /// The ways to split `total` among `views`, each getting a cost of at most `cap` at which it
    /// has items. With `or_capped`, a split that contains `cap` may sum to less.
    pub fn splits(
        &mut self,
        views: &[ViewId],
        total: Cost,
        cap: Cost,
        or_capped: bool,
    ) -> Vec<Split> {
        // Grow each view only up to `total` minus the least costs of the other arguments.
        let floor = |view: &ViewId| self.views[*view].least.unwrap_or(total + 1);
        let mut least: Split = views.iter().map(floor).collect();
        for (position, &view) in views.iter().enumerate() {
            loop {
                if least.iter().sum::<Cost>() > total || least[position] > cap {
                    return Vec::new();
                }
                if !self.level(view, least[position]).is_empty() {
                    break;
                }
                least[position] += 1;
            }
        }
        let spare = total - least.iter().sum::<Cost>();
        for (&view, least) in views.iter().zip(least) {
            self.level(view, cap.min(least + spare));
        }
        let mut splits = Vec::new();
        let visited = self.complete(views, total, (cap, or_capped), &mut Split::new(), &mut splits);
        self.charge(0, 50 + 5 * visited);
        splits
    }

    /// The tuples with one item from each of `views`, at the costs of `split`.
    pub fn tuples(&mut self, views: &[ViewId], split: &[Cost]) -> Tuples {
        let ranges = views.iter().zip(split).map(|(&view, &cost)| {
            let range = self.level(view, cost);
            (view, range.start, range)
        });
        Tuples { dials: ranges.collect(), items: SmallVec::new(), has_started: false }
    }

    fn complete(
        &self,
        views: &[ViewId],
        left: Cost,
        limits: (Cost, bool),
        split: &mut Split,
        splits: &mut Vec<Split>,
    ) -> usize {
        let (cap, or_capped) = limits;
        let Some((&view, rest)) = views.split_first() else {
            if left == 0 || (or_capped && split.contains(&cap)) {
                splits.push(split.clone());
            }
            return 1;
        };
        let costs = self.views[view].occupied.iter().take_while(|&&cost| cost <= left.min(cap));
        let with = |&cost: &Cost| {
            split.push(cost);
            let visited = self.complete(rest, left - cost, limits, split, splits);
            split.pop();
            visited
        };
        1 + costs.map(with).sum::<usize>()
    }

    fn extend_view(&mut self, view: ViewId) {
        let cost = self.views[view].ends.len();
        let producers = self.nonterminals[self.views[view].nonterminal].producers.clone();
        for (position, producer) in producers.enumerate() {
            let Some(level) = cost.checked_sub(self.views[view].costs[position]) else { continue };
            while self.producers[producer].grown <= level {
                self.produce(producer);
            }
            for position in 0..self.producers[producer].levels.get(level).map_or(0, Vec::len) {
                self.admit(view, self.producers[producer].levels[level][position]);
            }
        }
        let view = &mut self.views[view];
        if view.ends.last().map_or(0, |&end| end as usize) < view.items.len() {
            view.occupied.push(cost);
        }
        view.ends.push(view.items.len() as u32);
    }

    /// Adds `entry` to `view`, unless the view has its behaviour at a lower cost.
    fn admit(&mut self, view: ViewId, entry: EntryId) {
        let number =
            self.behaviours[self.entries[entry as usize].behaviour as usize].number as usize;
        let (seen, word, bit) = (&mut self.views[view].seen, number / 64, 1 << (number % 64));
        if seen.len() <= word {
            seen.resize(word + 1, 0);
        }
        let is_new = seen[word] & bit == 0;
        seen[word] |= bit;
        if is_new && !self.is_full() && !self.meter.is_spent() {
            let item = self.item(entry, view);
            self.views[view].items.push(item);
            self.overhead += size_of::<Item>();
            self.charge(0, 20);
        }
    }

    /// Makes the next level of `producer`.
    fn produce(&mut self, producer: ProducerId) {
        let level = self.producers[producer].grown;
        self.producers[producer].grown += 1;
        let (arity, surcharge) = match self.producers[producer].head {
            BankHead::Variable(_) => (0, 0),
            BankHead::Rule(rule) => (rule.arguments.len(), rule.surcharge),
        };
        let Some(total) = level.checked_sub(surcharge).filter(|&total| total >= arity) else {
            return;
        };
        if (arity == 0 && total > 0)
            || self.producers[producer].is_dead
            || self.is_full
            || self.meter.is_spent()
        {
            return;
        }
        let views = if arity == 0 { Some(SmallVec::new()) } else { self.arguments(producer) };
        let Some(views) = views else { return };
        let scope = self.nonterminals[self.producers[producer].nonterminal].scope;
        let mut column = ValueColumn::from_elem(Value::ERROR, self.scopes[scope].width());
        for split in self.splits(&views, total, total, false) {
            let mut tuples = self.tuples(&views, &split);
            while let Some(arguments) = tuples.next(self) {
                if self.is_full || self.meter.is_spent() {
                    return;
                }
                self.try_candidate(producer, arguments, level, &mut column);
            }
        }
    }

    #[inline]
    fn try_candidate(
        &mut self,
        producer: ProducerId,
        arguments: &[Item],
        level: Cost,
        column: &mut [Value],
    ) {
        let (head, nonterminal) =
            (self.producers[producer].head, self.producers[producer].nonterminal);
        let (scope, cells) = (self.nonterminals[nonterminal].scope, self.machine.heap.cells());
        let entry =
            self.holes_of(head, arguments).map(|holes| NewEntry { head, arguments, scope, holes });
        let is_skipped =
            |entry: &_| self.filter.as_ref().is_some_and(|filter| filter.skips(self, entry));
        let Some(entry @ NewEntry { holes, .. }) = entry.filter(|entry| !is_skipped(entry)) else {
            return self.charge(0, 20);
        };
        let finished = self.evaluate(head, arguments, scope, column);
        self.charge(1, CANDIDATE_WORK + column.len());
        let (fingerprint, defined) = column::fingerprint(column);
        let is_answer =
            self.nonterminals[nonterminal].answer == Some(fingerprint) && !arguments.is_empty();
        if !finished || defined == 0 || is_answer {
            return self.machine.heap.truncate(cells);
        }

        let (fingerprint, known) =
            (with_holes(fingerprint, holes), &self.nonterminals[nonterminal].known);
        let bit = 1 << (producer % 64);
        let behaviour = match known.find(fingerprint, |known| known.0 == fingerprint) {
            Some(&(_, behaviour)) => {
                self.machine.heap.truncate(cells);
                // With bigrams another head may be the cheaper one in some slot.
                if !self.guide.is_bigram()
                    || self.behaviours[behaviour as usize].producers & bit != 0
                {
                    return;
                }
                behaviour
            }
            None => {
                if !self.passes(producer, &entry, column) {
                    return self.machine.heap.truncate(cells);
                }
                let known = &mut self.nonterminals[nonterminal].known;
                let (behaviour, number) = (self.behaviours.len() as u32, known.len() as u32);
                known.insert_unique(fingerprint, (fingerprint, behaviour), |known| known.0);
                let column = (self.scopes[scope].depth == 0).then(|| self.store_column(column));
                if column.is_none() {
                    self.machine.heap.truncate(cells);
                }
                let first = self.entries.len() as EntryId;
                self.behaviours.push(Behaviour {
                    first,
                    number,
                    column,
                    cost: level as u16,
                    holes,
                    producers: 0,
                });
                behaviour
            }
        };
        self.behaviours[behaviour as usize].producers |= bit;
        self.file(producer, arguments, behaviour, level);
    }

    fn file(&mut self, producer: ProducerId, arguments: &[Item], behaviour: u32, level: Cost) {
        let levels = &mut self.producers[producer].levels;
        if levels.len() <= level {
            self.overhead += (level + 1 - levels.len()) * size_of::<Vec<EntryId>>();
            levels.resize(level + 1, Vec::new());
        }
        levels[level].push(self.entries.len() as EntryId);
        let children = self.children.len() as u32;
        self.entries.push(BankEntry { producer: producer as u32, children, behaviour, node: None });
        self.children.extend_from_slice(arguments);
        self.overhead += ENTRY_BYTES;
        self.charge(0, ENTRY_WORK);
        self.is_full();
    }
}

/// Iterates over the Cartesian product of ranges of views, borrowing the bank only for each step.
pub struct Tuples {
    dials: SmallVec<[(ViewId, usize, Range<usize>); 4]>,
    items: SmallVec<[Item; 4]>,
    has_started: bool,
}

impl Tuples {
    /// The next tuple, if there is one.
    #[inline]
    pub fn next(&mut self, bank: &Bank<'_>) -> Option<&[Item]> {
        if !std::mem::replace(&mut self.has_started, true) {
            let first = |(view, _, range): &(ViewId, usize, Range<usize>)| {
                bank.items(*view)[range.clone()].first().copied()
            };
            self.items = self.dials.iter().map(first).collect::<Option<_>>()?;
            return Some(&self.items);
        }
        for (dial, (view, position, range)) in self.dials.iter_mut().enumerate().rev() {
            let wraps = *position + 1 == range.end;
            *position = if wraps { range.start } else { *position + 1 };
            self.items[dial] = bank.items(*view)[*position];
            if !wraps {
                return Some(&self.items);
            }
        }
        None
    }
}
