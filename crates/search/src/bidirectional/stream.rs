//! Trying candidates without storing them.
//!
//! Nearly all candidates are in the last levels, and nearly all fail on the first row. So they are
//! evaluated on that row alone, a block at a time: the block is a column whose rows are candidates,
//! and the same vector code serves.

use std::ops::Range;

use dreamcoder_language::Value;
use dreamcoder_language::eval::LANES;
use smallvec::SmallVec;

use super::goal::{GoalId, GoalSearch};
use crate::bank::column::{self, MAX_ROWS};
use crate::bank::rules::GroundRule;
use crate::bank::{Cost, Item, ProducerId, Split, ViewId, Views};

const BLOCK: usize = MAX_ROWS;
const STRETCH: usize = 32 * BLOCK;
const BLOCK_FUEL: usize = 250_000;
const BLOCK_WORK: usize = 60;
const CANDIDATE_WORK: usize = 2;

/// What stays the same for all candidates of one rule.
struct Stream<'r> {
    goal: GoalId,
    rule: &'r GroundRule,
    /// The cost of the candidates in hand.
    cost: Cost,
    /// The rows that matter. One that rejects a candidate moves toward the front.
    rows: SmallVec<[usize; 32]>,
    smallest_rows: SmallVec<[usize; 32]>,
    /// The candidates in a block. Where one may run long they are few, so that the clock is seen in time.
    block: usize,
    /// On the first row: the values of the argument that varies, and a block for each other one.
    varying: Vec<Value>,
    fixed: Vec<[Value; BLOCK]>,
}

/// Candidates that differ only in the argument at `position`.
struct Stretch<'s> {
    others: &'s [Item],
    position: usize,
    view: ViewId,
    items: Range<usize>,
}

impl<'a> GoalSearch<'a, '_> {
    /// Tries the candidates with this head that become due at the goal's level: those that cost as
    /// much, and cheaper ones with an argument that the bank has only now caught up with.
    pub fn stream(
        &mut self,
        id: GoalId,
        producer: ProducerId,
        rule: &'a GroundRule,
        head_cost: Cost,
    ) {
        let goal = &self.goals[id];
        let own = head_cost + rule.surcharge;
        let Some(total) = goal.level.checked_sub(own).filter(|_| !rule.arguments.is_empty()) else {
            return;
        };
        let (cap, outside) = (goal.level - self.settings.lag, goal.outside);
        let Some(views) = self.bank.arguments(producer) else { return };
        let splits = self.bank.splits(&views, total, cap, true);
        if splits.is_empty() {
            return;
        }
        let mut stream = self.prepare(id, rule);
        for split in splits {
            stream.cost = own + split.iter().sum::<Cost>();
            if outside + stream.cost <= self.bound && !self.is_over() {
                self.stream_split(&mut stream, &views, &split);
            }
        }
    }

    fn prepare(&mut self, id: GoalId, rule: &'a GroundRule) -> Stream<'a> {
        let goal = &self.goals[id];
        let size = |row: usize| self.bank.rows(goal.scope)[row].size;
        let mut rows: SmallVec<[usize; 32]> = column::each(goal.rows).collect();
        rows.sort_by_key(|&row| size(row));
        let smallest_rows = rows.iter().copied().take(2).collect();
        // First come the rows whose target is rare, and yet quick to compute.
        rows.sort_by_cached_key(|&row| {
            let wanted = goal.target[row];
            let is_plain = [Value::EMPTY, Value::int(0), Value::int(1)].contains(&wanted)
                || wanted == Value::bool(wanted.as_bool());
            (
                column::holding(&goal.target, wanted).count_ones() / 2 + u32::from(is_plain),
                size(row).abs_diff(3),
            )
        });
        self.bank.charge(0, 1_000);
        Stream {
            goal: id,
            rule,
            cost: 0,
            rows,
            smallest_rows,
            block: (BLOCK_FUEL / self.bank.machine.limits().fuel as usize).clamp(1, BLOCK / LANES)
                * LANES,
            varying: Vec::new(),
            fixed: vec![[Value::ERROR; BLOCK]; rule.arguments.len() - 1],
        }
    }

    fn stream_split(&mut self, stream: &mut Stream<'a>, views: &[ViewId], split: &[Cost]) {
        let (scope, first) = (self.goals[stream.goal].scope, stream.rows[0]);
        // The argument with the most items runs along the block; the others are the same all along it.
        let widest = (0..views.len())
            .max_by_key(|&i| self.bank.level(views[i], split[i]).len())
            .unwrap_or(0);
        let (mut other_views, mut other_costs) = (Views::from(views), Split::from(split));
        let range = self.bank.level(other_views.remove(widest), other_costs.remove(widest));
        let runs_bodies = !stream.rule.arguments[widest].binds.is_empty();

        for start in range.clone().step_by(STRETCH) {
            let items = &self.bank.items(views[widest])[start..range.end.min(start + STRETCH)];
            let count = items.len();
            stream.varying.clear();
            stream.varying.extend(items.iter().map(|&item| self.bank.value(item, scope, first)));
            stream.varying.resize(count.next_multiple_of(LANES), Value::ERROR);

            let mut tuples = self.bank.tuples(&other_views, &other_costs);
            while let Some(others) = tuples.next(&self.bank).filter(|_| !self.is_over()) {
                let stretch = Stretch {
                    others,
                    position: widest,
                    view: views[widest],
                    items: start..start + count,
                };
                if !(runs_bodies && count >= LANES && self.fails_with_any_body(stream, &stretch)) {
                    self.stream_stretch(stream, &stretch);
                }
            }
        }
    }

    fn stream_stretch(&mut self, stream: &mut Stream<'a>, stretch: &Stretch<'_>) {
        let (scope, first) = (self.goals[stream.goal].scope, stream.rows[0]);
        let wanted = self.goals[stream.goal].target[first];
        let filled = stream.varying.len().min(BLOCK);
        for (block, &item) in stream.fixed.iter_mut().zip(stretch.others) {
            block[..filled].fill(self.bank.value(item, scope, first));
        }
        let mut results = [Value::ERROR; BLOCK];
        for offset in (0..stretch.items.len()).step_by(stream.block) {
            let count = stream.block.min(stretch.items.len() - offset);
            let width = count.next_multiple_of(LANES);
            let count = self.bank.meter.steps_left().min(count as u64) as usize;
            let mut columns: SmallVec<[&[Value]; 4]> = SmallVec::new();
            stream.fixed.iter().for_each(|block| columns.push(&block[..width]));
            columns.insert(stretch.position, &stream.varying[offset..][..width]);

            let cells = self.bank.machine.heap.cells();
            self.bank.apply(stream.rule, &columns, &mut results[..width], count);
            self.bank.machine.heap.truncate(cells);
            self.bank.charge(count, BLOCK_WORK + CANDIDATE_WORK * count);
            drop(columns);

            for survivor in
                column::each(column::holding(&results[..width], wanted)).take_while(|&i| i < count)
            {
                let mut arguments = SmallVec::<[Item; 4]>::from_slice(stretch.others);
                arguments.insert(
                    stretch.position,
                    self.bank.items(stretch.view)[stretch.items.start + offset + survivor],
                );
                if self.fits_other_rows(stream, &arguments) {
                    let rule = stream.rule;
                    self.solve(stream.goal, stream.cost, |bank| {
                        bank.call(rule, arguments.iter().map(|item| bank.term(item.entry)))
                    });
                }
            }
            if self.is_over() {
                return;
            }
        }
    }

    /// Whether the other arguments already give a wrong result on a row where the function is never
    /// called, as a fold's start does on an empty list. A function that always fails shows that.
    fn fails_with_any_body(&mut self, stream: &Stream<'a>, stretch: &Stretch<'_>) -> bool {
        let goal = &self.goals[stream.goal];
        let failing = self
            .bank
            .constant_function(stream.rule.arguments[stretch.position].binds.len(), Value::ERROR);
        let cells = self.bank.machine.heap.cells();
        let is_wrong = stream.smallest_rows.iter().any(|&row| {
            let mut values = self.bank.values(stretch.others, goal.scope, row);
            let is_hopeless = stream.rule.is_strict && values.contains(&Value::ERROR);
            values.insert(stretch.position, failing);
            let result = self.bank.machine.apply(stream.rule.production, &values);
            self.bank.charge(0, 40);
            is_hopeless || (!result.is_error() && result.identity() != goal.target[row].identity())
        });
        self.bank.machine.heap.truncate(cells);
        is_wrong
    }

    fn fits_other_rows(&mut self, stream: &mut Stream<'a>, arguments: &[Item]) -> bool {
        let goal = &self.goals[stream.goal];
        let cells = self.bank.machine.heap.cells();
        let misfit = stream.rows[1..].iter().position(|&row| {
            let values = self.bank.values(arguments, goal.scope, row);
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
            None => !arguments.iter().zip(&stream.rule.arguments).any(|(&item, argument)| {
                let matched = column::agreement(self.bank.column(item, goal.scope), &goal.target);
                argument.ty == goal.ty && matched & goal.rows == goal.rows
            }),
        }
    }
}
