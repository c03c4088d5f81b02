//! Reasoning backward: given a goal, a rule and all its arguments but one, what must the last be?
//!
//! The answer is looked up in the bank, which replaces a loop over it. Where it is not there but the
//! step was a real clue, it becomes a goal of its own.

use std::hash::BuildHasher;

use dreamcoder_language::Value;
use dreamcoder_language::eval::{Inverse, Wanted};
use foldhash::HashMap;
use smallvec::SmallVec;

use super::bank::{Item, ViewId, Views};
use super::column::{self, Column};
use super::goal::{Context, Goal, GoalId, Search};
use super::laws::{self, Law};
use super::rules::Rule;
use super::{Cost, QUANTUM, knob};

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
    /// The part of that which this step adds.
    cost: Cost,
}

/// What a function must do on one row of the enclosing scope.
struct Call {
    row: usize,
    /// Which of that row's calls it is.
    position: usize,
    /// A list of the arguments.
    arguments: Value,
    result: Value,
}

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
            let view = self.bank.view(scope, argument, 0);
            let recorder = self.bank.machine.recorder(argument.binds.len());
            for split in self.bank.splits(&views, total, total, false) {
                let mut tuples = self.bank.tuples(&views, &split);
                while let Some(known) = tuples.next(&self.bank) {
                    let step = Step { goal: id, rule, unknown, known, outside, cost: head_cost + total };
                    let (cells, goals) = (self.bank.machine.heap.cells(), self.goals.len());
                    match law {
                        Law::Elementwise { .. } => self.mapped_calls(&step, recorder).and_then(|calls| self.open_body(&step, calls)),
                        Law::Selects { keeps, .. } => self.selecting_calls(&step, keeps).and_then(|calls| self.open_body(&step, calls)),
                        _ => self.deduce_values(&step, law, view),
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
        } else {
            let promise = if let Law::Declared(inverse) = law { self.promise(step, inverse) } else { 1.0 };
            let share = self.next_share(step.goal, 1, Goal::key(scope, ty, &target), promise * knob("SHARE1", 0.6))?;
            self.open_child(step, share, Goal::new(scope, ty, view, target, Some(step.context())));
        }
        Some(())
    }

    /// How likely it is, from 0 to 1, that a possible step is no coincidence. Any sum has a second
    /// term, but finding each output in its own input list is a clue. The test is whether the step
    /// stays possible when the known arguments are taken from other rows.
    fn promise(&mut self, step: &Step<'a, '_>, inverse: Inverse) -> f64 {
        const TRIALS: usize = 12;
        let goal = &self.goals[step.goal];
        let shuffled = column::each(goal.rows).zip(column::each(goal.rows).skip(1)).take(TRIALS);
        let impossible = shuffled.filter(|&(row, other)| {
            let known = self.known_values(step, other);
            (inverse.solve)(&self.bank.machine.heap, goal.target[row], &known) == Wanted::Impossible
        });
        let chance = 1.0 - impossible.count() as f64 / (TRIALS + 1) as f64;
        let surprise = -chance.ln() * f64::from(goal.rows.count_ones());
        self.bank.charge(0, 15 * TRIALS);
        if step.known.is_empty() { 1.0 } else { (surprise * knob("SURPRISE", 0.7) - step.cost as f64 * QUANTUM).min(0.0).exp() }
    }

    /// Runs the rule with a callback that records its arguments, which pairs each call with the
    /// element that it has to give.
    fn mapped_calls(&mut self, step: &Step<'a, '_>, recorder: Value) -> Option<Vec<Call>> {
        let mut calls = Vec::new();
        for row in column::each(self.goals[step.goal].rows) {
            let mut arguments = self.known_values(step, row);
            arguments.insert(step.unknown, recorder);
            let records = self.bank.machine.apply(step.rule.production, &arguments);
            let (heap, target) = (&self.bank.machine.heap, self.goals[step.goal].target[row]);
            if records.is_error() || heap.elements(records).count() != heap.elements(target).count() {
                return None;
            }
            let pairs = heap.elements(records).zip(heap.elements(target)).enumerate();
            calls.extend(pairs.map(|(position, (arguments, result))| Call { row, position, arguments, result }));
        }
        Some(calls)
    }

    /// The test must keep the elements of the target, which must come in order, and no others.
    fn selecting_calls(&mut self, step: &Step<'a, '_>, keeps: bool) -> Option<Vec<Call>> {
        let mut calls = Vec::new();
        for row in column::each(self.goals[step.goal].rows) {
            let (mut rest, mut wanted) = (self.known_values(step, row)[0], self.goals[step.goal].target[row]);
            let heap = &mut self.bank.machine.heap;
            for position in 0.. {
                let ((element, others), (next, later)) = (heap.split(rest), heap.split(wanted));
                if element.is_error() {
                    break;
                }
                let is_kept = element.identity() == next.identity();
                calls.push(Call { row, position, arguments: heap.list(&[element]), result: Value::bool(is_kept == keeps) });
                (rest, wanted) = (others, if is_kept { later } else { wanted });
            }
            (rest == Value::EMPTY && wanted == Value::EMPTY).then_some(())?;
        }
        Some(calls)
    }

    /// Opens the goal of a function's body, unless the `calls` contradict each other.
    fn open_body(&mut self, step: &Step<'a, '_>, all_calls: Vec<Call>) -> Option<()> {
        self.bank.charge(0, 60 * all_calls.len());
        let (mut calls, mut results) = (Vec::new(), HashMap::default());
        for call in all_calls {
            match results.insert((call.row, call.arguments.identity()), call.result.identity()) {
                None => calls.push(call),
                Some(earlier) if earlier != call.result.identity() => return None,
                Some(_) => {}
            }
        }
        calls.first()?;
        let scope = self.goals[step.goal].scope;
        let data: Vec<_> = calls.iter().map(|call| (call.row, call.arguments.identity(), call.result.identity())).collect();
        let key = foldhash::quality::FixedState::default().hash_one((scope, data));
        let share = self.next_share(step.goal, 0, key, knob("SHARE0", 1.0))?;

        // Of many calls keep a varied few: each result and each argument in turn, from scattered places.
        calls.sort_by_key(|call| ((call.position + 7 * call.row) % 5, call.position));
        for property in [|call: &Call| call.arguments, |call: &Call| call.result] {
            let mut times_seen = HashMap::default();
            calls.sort_by_cached_key(|call| *times_seen.entry(property(call).identity()).and_modify(|n| *n += 1).or_insert(0));
        }
        calls.truncate(MAX_CALLS);
        let heap = &self.bank.machine.heap;
        let rows: Vec<_> = calls.iter().map(|call| (call.row, heap.elements(call.arguments).collect())).collect();
        let target: Column = column::padded(calls.iter().map(|call| call.result));

        let argument = &step.rule.arguments[step.unknown];
        let inner = self.bank.called_scope(scope, &argument.binds, &rows);
        let view = self.bank.view(inner, argument, 0);
        self.open_child(step, share, Goal::new(inner, argument.ty, view, target, Some(step.context())));
        Some(())
    }

    fn known_values(&self, step: &Step<'a, '_>, row: usize) -> SmallVec<[Value; 4]> {
        self.bank.values(step.known, self.goals[step.goal].scope, row)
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
