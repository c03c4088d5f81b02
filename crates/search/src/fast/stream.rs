//! Trying candidates without storing them.
//!
//! Nearly all candidates are in the last levels, and nearly all fail on the first row. So they are
//! evaluated on that row alone, a block at a time: the block is a column whose rows are candidates,
//! and the same vector code serves.

use dreamcoder_language::Value;
use dreamcoder_language::eval::LANES;
use smallvec::SmallVec;

use super::Cost;
use super::bank::{Item, ProducerId, ViewId};
use super::column::{self, MAX_ROWS};
use super::goal::{GoalId, Search};
use super::rules::Rule;

const BLOCK: usize = MAX_ROWS;
const BLOCK_WORK: usize = 60;
const CANDIDATE_WORK: usize = 2;

/// What stays the same for all blocks of one rule.
struct Stream<'r> {
    goal: GoalId,
    rule: &'r Rule,
    /// The rows that matter. One that rejects a candidate moves toward the front.
    rows: SmallVec<[usize; 32]>,
}

impl<'a> Search<'a, '_> {
    /// Tries the candidates with this head that become due at the goal's level: those that cost as
    /// much, and cheaper ones with an argument that the bank has only now caught up with.
    pub fn stream(&mut self, id: GoalId, producer: ProducerId, rule: &'a Rule, head_cost: Cost) {
        let goal = &self.goals[id];
        let own = head_cost + rule.surcharge;
        let Some(total) = goal.level.checked_sub(own).filter(|_| !rule.arguments.is_empty()) else { return };
        let (cap, outside) = (goal.level - self.lag, goal.outside);
        let mut stream = Stream { goal: id, rule, rows: self.telling_rows(id) };
        let Some(views) = self.bank.arguments(producer) else { return };
        for split in self.bank.splits(&views, total, cap, true) {
            let cost = own + split.iter().sum::<Cost>();
            if outside + cost <= self.bound && !self.is_over() {
                self.stream_split(&mut stream, &views, &split, cost);
            }
        }
    }

    /// The goal's rows, those first whose target is rare and yet quick to compute.
    fn telling_rows(&self, id: GoalId) -> SmallVec<[usize; 32]> {
        let (goal, heap) = (&self.goals[id], &self.bank.machine.heap);
        let mut rows: SmallVec<[usize; 32]> = column::each(goal.rows).collect();
        rows.sort_by_cached_key(|&row| {
            let wanted = goal.target[row];
            let is_plain = [Value::EMPTY, Value::int(0), Value::int(1)].contains(&wanted);
            let inputs = self.bank.rows(goal.scope)[row].values.iter();
            let size: usize = inputs.map(|&input| heap.elements(input).take(100).count()).sum();
            (column::holding(&goal.target, wanted).count_ones() / 2 + u32::from(is_plain), size.abs_diff(3))
        });
        rows
    }

    fn stream_split(&mut self, stream: &mut Stream<'a>, views: &[ViewId], split: &[Cost], cost: Cost) {
        let (scope, first) = (self.goals[stream.goal].scope, stream.rows[0]);
        let wanted = self.goals[stream.goal].target[first];
        // The argument with the most items runs along the block; the others are the same all along it.
        let widest = (0..views.len()).max_by_key(|&i| self.bank.level(views[i], split[i]).len()).unwrap_or(0);
        let (mut other_views, mut other_costs) = (views.to_vec(), split.to_vec());
        let range = self.bank.level(other_views.remove(widest), other_costs.remove(widest));
        let mut blocks = vec![[Value::ERROR; BLOCK]; views.len()];
        let mut results = [Value::ERROR; BLOCK];
        let block = self.block_length();

        for start in range.clone().step_by(block) {
            let items = start..range.end.min(start + block);
            let width = items.len().next_multiple_of(LANES);
            for (value, &item) in blocks[widest].iter_mut().zip(&self.bank.items(views[widest])[items.clone()]) {
                *value = self.bank.value(item, scope, first);
            }
            blocks[widest][items.len()..].fill(Value::ERROR);

            let mut tuples = self.bank.tuples(&other_views, &other_costs);
            while let Some(others) = tuples.next(&self.bank) {
                for (position, &item) in others.iter().enumerate() {
                    blocks[position + usize::from(position >= widest)][..width].fill(self.bank.value(item, scope, first));
                }
                let count = items.len().min(self.bank.meter.steps_left().min(BLOCK as u64) as usize);
                let columns: SmallVec<[&[Value]; 4]> = blocks.iter().map(|block| &block[..width]).collect();
                let cells = self.bank.machine.heap.cells();
                self.bank.apply(stream.rule, &columns, &mut results[..width], count);
                self.bank.machine.heap.truncate(cells);
                self.bank.charge(count, BLOCK_WORK + CANDIDATE_WORK * count);

                for survivor in column::each(column::holding(&results[..count], wanted)) {
                    let mut arguments: SmallVec<[Item; 4]> = others.into();
                    arguments.insert(widest, self.bank.items(views[widest])[start + survivor]);
                    if self.fits_other_rows(stream, &arguments) {
                        let rule = stream.rule;
                        self.solve(stream.goal, cost, |bank| bank.call(rule, arguments.iter().map(|item| bank.term(item.entry))));
                    }
                }
                if self.is_over() {
                    return;
                }
            }
        }
    }

    /// Where one evaluation may be long, blocks are short, so that the clock is seen in time.
    fn block_length(&self) -> usize {
        (2_000_000 / self.bank.machine.limits().fuel as usize).clamp(1, BLOCK)
    }

    fn fits_other_rows(&mut self, stream: &mut Stream<'a>, arguments: &[Item]) -> bool {
        let goal = &self.goals[stream.goal];
        let cells = self.bank.machine.heap.cells();
        let misfit = stream.rows[1..].iter().position(|&row| {
            let values: SmallVec<[Value; 4]> = arguments.iter().map(|&item| self.bank.value(item, goal.scope, row)).collect();
            let result = self.bank.machine.apply(stream.rule.production, &values);
            self.bank.charge(0, 25);
            result.identity() != goal.target[row].identity() || self.bank.meter.is_late()
        });
        self.bank.machine.heap.truncate(cells);
        match misfit {
            Some(0) => false,
            Some(position) => {
                stream.rows.swap(position, position + 1);
                false
            }
            // An argument that is a solution by itself makes this a padded copy.
            None => !arguments.iter().any(|&item| {
                column::agreement(self.bank.column(item, goal.scope), &goal.target) & goal.rows == goal.rows
            }),
        }
    }
}
