//! Reasoning backward: given a goal, a rule and all its arguments but one, what must the last be?
//!
//! The answer is looked up in the bank, which replaces a loop over it. Where it is not there but the
//! step was a real clue, it becomes a goal of its own.

use std::hash::BuildHasher;

use dreamcoder_language::Value;
use dreamcoder_language::eval::Wanted;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::bank::{Item, ViewId, Views};
use super::column::{self, Column};
use super::goal::{Context, Goal, GoalId, Search};
use super::laws::{self, Law};
use super::rules::Rule;
use super::{Cost, knob};

const MAX_GOALS: usize = 4_000;
/// Goals with less than this share of the work would never get a turn.
const LEAST_SHARE: f64 = 1e-4;
/// How many calls of a function become the rows of its body's goal.
const MAX_CALLS: usize = 32;

/// One use of a law: everything but the unknown argument.
struct Step<'a, 's> {
    goal: GoalId,
    rule: &'a Rule,
    unknown: usize,
    known: &'s [Item],
    /// The cost of the whole program without the unknown argument.
    outside: Cost,
}

type Arguments = SmallVec<[Value; 2]>;

impl<'a> Search<'a, '_> {
    /// Uses each law of `rule` on the known arguments that become due at the goal's level.
    pub fn reason_backward(&mut self, id: GoalId, rule: &'a Rule, head_cost: Cost) {
        let Goal { scope, level, outside, .. } = self.goals[id];
        let total = level - self.lag;
        let outside = outside + head_cost + rule.surcharge + total;
        for &law in rule.laws.iter().filter(|_| outside < self.bound).collect::<Vec<_>>() {
            let unknown = law.unknown();
            let others = rule.arguments.iter().enumerate().filter(|&(position, _)| position != unknown);
            let views: Option<Views> = others.map(|(_, a)| self.bank.argument_view(scope, a)).collect();
            let Some(views) = views else { continue };
            let argument = &rule.arguments[unknown];
            let view = self.bank.view(scope, argument.ty, argument.slot, 0);
            let recorder = matches!(law, Law::Elementwise { .. }).then(|| self.bank.machine.recorder(argument.binds.len()));
            for split in self.bank.splits(&views, total, total, false) {
                let mut tuples = self.bank.tuples(&views, &split);
                while let Some(known) = tuples.next(&self.bank) {
                    let step = Step { goal: id, rule, unknown, known, outside };
                    let (cells, goals) = (self.bank.machine.heap.cells(), self.goals.len());
                    match recorder {
                        Some(recorder) => self.deduce_calls(&step, recorder),
                        None => self.deduce_values(&step, law, view),
                    };
                    if self.goals.len() == goals {
                        self.bank.machine.heap.truncate(cells);
                    }
                    self.bank.charge(1, 20);
                    if self.is_over() {
                        return;
                    }
                }
            }
        }
    }

    fn deduce_values(&mut self, step: &Step<'a, '_>, law: Law, view: ViewId) -> Option<()> {
        let Goal { scope, ty: result, rows, .. } = self.goals[step.goal];
        let mut target = self.goals[step.goal].target.clone();
        for row in column::each(rows) {
            let known = self.known_values(step, row);
            let wanted = match law {
                Law::Declared(inverse) if !known.contains(&Value::ERROR) => {
                    (inverse.solve)(&self.bank.machine.heap, target[row], &known)
                }
                Law::Embeds { unknown, spliced } => {
                    laws::embedded(&mut self.bank.machine, step.rule.production, (unknown, spliced), &known, target[row])
                }
                _ => Wanted::Impossible,
            };
            target[row] = match wanted {
                Wanted::Exactly(value) => value,
                Wanted::Several => Value::ERROR,
                Wanted::Impossible => return None,
            };
        }
        self.bank.charge(0, 12 * rows.count_ones() as usize);

        let (goal, ty) = (&self.goals[step.goal], step.rule.arguments[step.unknown].ty);
        let (fingerprint, defined) = column::fingerprint(&target);
        if defined == 0 || (ty == result && column::agreement(&target, &goal.target) & rows == rows) {
            return None;
        }
        let found = match &goal.index {
            Some(index) => index.get(&fingerprint).copied().filter(|_| ty == result),
            None => self.bank.find(view, fingerprint),
        };
        if let Some((entry, cost)) = found {
            self.propose(Some(&step.context()), step.outside + cost, |bank| bank.term(entry));
        } else if !matches!(law, Law::Declared(inverse) if !inverse.selective) {
            let key = Goal::key(scope, ty, &target);
            let share = self.next_share(step.goal, 1, key, knob("SHARE1", 0.6))?;
            self.open_child(step, share, Goal::new(scope, ty, view, target, Some(step.context())));
        }
        Some(())
    }

    /// Runs the rule with a callback that records its arguments, which pairs each call with the
    /// element that it has to give.
    fn deduce_calls(&mut self, step: &Step<'a, '_>, recorder: Value) -> Option<()> {
        let Goal { scope, rows, .. } = self.goals[step.goal];
        let (mut calls, mut results) = (Vec::new(), HashMap::default());
        for row in column::each(rows) {
            let mut arguments = self.known_values(step, row);
            arguments.insert(step.unknown, recorder);
            let records = self.bank.machine.apply(step.rule.production, &arguments);
            let (heap, target) = (&self.bank.machine.heap, self.goals[step.goal].target[row]);
            if records.is_error() || heap.elements(records).count() != heap.elements(target).count() {
                return None;
            }
            for (position, (record, wanted)) in heap.elements(records).zip(heap.elements(target)).enumerate() {
                match results.insert((row, record.identity()), wanted.identity()) {
                    None => calls.push((position, row, record, wanted)),
                    Some(earlier) if earlier != wanted.identity() => return None,
                    Some(_) => {}
                }
            }
        }
        self.bank.charge(0, 60 * calls.len());
        let data: Vec<_> = calls.iter().map(|call| (call.1, call.2.identity(), call.3.identity())).collect();
        let key = foldhash::quality::FixedState::default().hash_one((scope, data));
        let share = self.next_share(step.goal, 0, key, knob("SHARE0", 1.0)).filter(|_| !calls.is_empty())?;

        // Of many calls keep a varied few: each result in turn, at scattered positions.
        let mut times_seen = HashMap::default();
        calls.sort_by_key(|&(position, row, ..)| ((position + 7 * row) % 5, position));
        calls.sort_by_cached_key(|call| *times_seen.entry(call.3.identity()).and_modify(|n| *n += 1).or_insert(0));
        calls.truncate(MAX_CALLS);
        let heap = &self.bank.machine.heap;
        let rows: Vec<(usize, Arguments)> = calls.iter().map(|call| (call.1, heap.elements(call.2).collect())).collect();
        let target: Column = column::padded(calls.iter().map(|call| call.3));

        let argument = &step.rule.arguments[step.unknown];
        let inner = self.bank.called_scope(scope, &argument.binds, &rows);
        let view = self.bank.view(inner, argument.ty, argument.slot, 0);
        self.open_child(step, share, Goal::new(inner, argument.ty, view, target, Some(step.context())));
        Some(())
    }

    fn known_values(&self, step: &Step<'a, '_>, row: usize) -> SmallVec<[Value; 4]> {
        step.known.iter().map(|&item| self.bank.value(item, self.goals[step.goal].scope, row)).collect()
    }

    /// The share of `parent`'s next child of one `kind`, unless the goal `key` is not worth opening.
    /// Children come cheapest first, and their shares sum to a constant.
    fn next_share(&mut self, parent: GoalId, kind: usize, key: u64, first: f64) -> Option<f64> {
        let rank = self.goals[parent].spawned[kind] + 1;
        let share = self.goals[parent].share * first / f64::from(rank).powf(knob("DECAY", 2.0));
        let is_worth_it = share >= LEAST_SHARE && self.goals.len() < MAX_GOALS && !self.bank.is_full();
        (is_worth_it && self.pursued.insert(key)).then(|| {
            self.goals[parent].spawned[kind] = rank;
            share
        })
    }

    fn open_child(&mut self, step: &Step<'a, '_>, share: f64, mut goal: Goal<'a>) {
        (goal.share, goal.outside) = (share, step.outside);
        self.open(goal);
    }
}

impl<'a> Step<'a, '_> {
    fn context(&self) -> Context<'a> {
        let known = self.known.iter().map(|item| item.entry).collect();
        Context { parent: self.goal, rule: self.rule, unknown: self.unknown, known }
    }
}
