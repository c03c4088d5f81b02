//! Reasoning backward into a function argument: a witness tells what each call of it must give, and
//! those calls become the examples of its body.

use std::hash::BuildHasher;

use dreamcoder_language::Value;
use dreamcoder_language::eval::Heap;
use foldhash::HashMap;

use super::backward::{BackwardStep, Child};
use super::goal::{Goal, GoalContext, GoalId, GoalSearch};
use crate::bank::Cost;
use crate::bank::column::{self, ValueColumn};
use crate::bank::rules::{Argument, GroundRule};

/// How many calls of a function become the rows of its body's goal.
const MAX_CALLS: usize = 32;

/// What a function must do on one row of the enclosing scope.
pub struct CallExample {
    pub row: usize,
    /// Which of that row's calls it is.
    pub position: usize,
    /// A list of the arguments.
    pub arguments: Value,
    pub result: Value,
}

impl<'a> GoalSearch<'a, '_> {
    /// Runs the rule with a callback that records its arguments, which pairs each call with the
    /// element that it has to give.
    pub fn mapped_calls(
        &mut self,
        step: &BackwardStep<'a, '_>,
        recorder: Value,
    ) -> Option<Vec<CallExample>> {
        let mut calls = Vec::new();
        for row in column::each(self.goals[step.goal].rows) {
            let mut arguments = self.known_values(step, row);
            arguments.insert(step.unknown, recorder);
            let records = self.bank.machine.apply(step.rule.production, &arguments);
            let (heap, target) = (&self.bank.machine.heap, self.goals[step.goal].target[row]);
            if records.is_error() || heap.elements(records).count() != heap.elements(target).count()
            {
                return None;
            }
            let pairs = heap.elements(records).zip(heap.elements(target)).enumerate();
            calls.extend(pairs.map(|(position, (arguments, result))| CallExample {
                row,
                position,
                arguments,
                result,
            }));
        }
        Some(calls)
    }

    /// The test must keep the elements of the target, and no others.
    pub fn selecting_calls(
        &mut self,
        step: &BackwardStep<'a, '_>,
        keeps: bool,
    ) -> Option<Vec<CallExample>> {
        self.sifting_calls(
            step,
            |known| (known[0], Value::EMPTY),
            |heap, element, before, after| {
                (heap.list(&[element]), Value::bool((before != after) == keeps))
            },
        )
    }

    /// What a fold passes along is hidden. But if the target is some elements of the list in front
    /// of the start, it is a fair guess that each call adds its element or nothing.
    pub fn folding_calls(
        &mut self,
        step: &BackwardStep<'a, '_>,
        source: usize,
    ) -> Option<Vec<CallExample>> {
        self.sifting_calls(
            step,
            |known| (known[source], known[1 - source]),
            |heap, element, before, after| (heap.list(&[element, after]), before),
        )
    }

    /// If the target is the beginning of the list in front of the start, another fair guess is that
    /// the next element throws away all that came after it.
    pub fn cutting_calls(
        &mut self,
        step: &BackwardStep<'a, '_>,
        source: usize,
    ) -> Option<Vec<CallExample>> {
        let mut calls = Vec::new();
        for row in column::each(self.goals[step.goal].rows) {
            let known = self.known_values(step, row);
            let (mut rest, mut wanted, heap) =
                (known[source], self.goals[step.goal].target[row], &mut self.bank.machine.heap);
            for position in 0.. {
                let ((element, others), (next, later)) = (heap.split(rest), heap.split(wanted));
                let is_kept = element.identity() == next.identity()
                    && wanted.identity() != known[1 - source].identity();
                if element.is_error() {
                    break;
                }
                calls.push(CallExample {
                    row,
                    position,
                    arguments: heap.list(&[element, if is_kept { later } else { others }]),
                    result: wanted,
                });
                if !is_kept {
                    break;
                }
                (rest, wanted) = (others, later);
            }
            (wanted.identity() == known[1 - source].identity()).then_some(())?;
        }
        Some(calls)
    }

    /// If the target is the start plus how often one value occurs in the list, the same value on
    /// every row, the guess is that each of its occurrences adds one.
    pub fn counting_calls(
        &mut self,
        step: &BackwardStep<'a, '_>,
        source: usize,
    ) -> Option<Vec<CallExample>> {
        let (goal, heap) = (&self.goals[step.goal], &self.bank.machine.heap);
        let parts = |row: usize| {
            let known = self.known_values(step, row);
            (
                known[source],
                known[1 - source].as_int(),
                goal.target[row].as_int().wrapping_sub(known[1 - source].as_int()),
            )
        };
        let occurs = |value: Value, list: Value| {
            heap.elements(list).filter(|element| element.identity() == value.identity()).count()
                as i64
        };
        let (most, _, _) = column::each(goal.rows).map(parts).find(|&(_, _, count)| count > 1)?;
        let counted = heap.elements(most).take(MAX_CALLS).find(|&value| {
            column::each(goal.rows).map(parts).all(|(list, _, count)| occurs(value, list) == count)
        })?;

        let mut calls = Vec::new();
        for (row, (list, mut total, _)) in
            column::each(goal.rows).map(|row| (row, parts(row))).collect::<Vec<_>>()
        {
            let heap = &mut self.bank.machine.heap;
            for (position, element) in
                heap.elements(list).collect::<Vec<_>>().into_iter().rev().enumerate()
            {
                let arguments = heap.list(&[element, Value::int(total)]);
                total += i64::from(element.identity() == counted.identity());
                calls.push(CallExample { row, position, arguments, result: Value::int(total) });
            }
        }
        Some(calls)
    }

    /// One call per element of a list, where the target is some of them, in order, in front of an end.
    /// `parts` finds the list and the end among the known arguments. `call` gives the arguments and
    /// the result from the element and what is left of the target before and after it.
    fn sifting_calls(
        &mut self,
        step: &BackwardStep<'a, '_>,
        parts: impl Fn(&[Value]) -> (Value, Value),
        call: impl Fn(&mut Heap, Value, Value, Value) -> (Value, Value),
    ) -> Option<Vec<CallExample>> {
        let mut calls = Vec::new();
        for row in column::each(self.goals[step.goal].rows) {
            let (mut rest, end) = parts(&self.known_values(step, row));
            let (mut wanted, heap) =
                (self.goals[step.goal].target[row], &mut self.bank.machine.heap);
            for position in 0.. {
                let ((element, others), (next, later)) = (heap.split(rest), heap.split(wanted));
                if element.is_error() {
                    break;
                }
                let is_kept =
                    element.identity() == next.identity() && wanted.identity() != end.identity();
                let after = if is_kept { later } else { wanted };
                let (arguments, result) = call(heap, element, wanted, after);
                calls.push(CallExample { row, position, arguments, result });
                (rest, wanted) = (others, after);
            }
            (rest == Value::EMPTY && wanted.identity() == end.identity()).then_some(())?;
        }
        Some(calls)
    }

    /// For `picker` to get the target from a selection of a list, the test must keep the target, and
    /// drop each element that `picker` would prefer to it. The other elements do not matter.
    pub fn picking_calls(
        &mut self,
        step: &BackwardStep<'a, '_>,
        picker: &GroundRule,
        keeps: bool,
    ) -> Option<Vec<CallExample>> {
        let mut calls = Vec::new();
        for row in column::each(self.goals[step.goal].rows) {
            let (list, wanted) =
                (self.known_values(step, row)[0], self.goals[step.goal].target[row]);
            let machine = &mut self.bank.machine;
            let place = machine
                .heap
                .elements(list)
                .position(|element| element.identity() == wanted.identity())?;
            for (position, element) in
                machine.heap.elements(list).collect::<Vec<_>>().into_iter().enumerate()
            {
                let pair = machine.heap.list(&if position < place {
                    [element, wanted]
                } else {
                    [wanted, element]
                });
                let is_preferred =
                    machine.apply(picker.production, &[pair]).identity() != wanted.identity();
                if position == place || is_preferred {
                    let result = Value::bool((position == place) == keeps);
                    calls.push(CallExample {
                        row,
                        position,
                        arguments: machine.heap.list(&[element]),
                        result,
                    });
                }
            }
        }
        Some(calls)
    }

    pub fn open_callback(
        &mut self,
        step: &BackwardStep<'a, '_>,
        calls: Vec<CallExample>,
    ) -> Option<()> {
        self.open_body(
            step.goal,
            &step.rule.arguments[step.unknown],
            step.context(),
            step.outside,
            calls,
        )
    }

    /// Opens the goal of the body of a function `argument`, unless its calls contradict each other.
    pub fn open_body(
        &mut self,
        parent: GoalId,
        argument: &Argument,
        context: GoalContext<'a>,
        outside: Cost,
        all_calls: Vec<CallExample>,
    ) -> Option<()> {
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
        let scope = self.goals[parent].scope;
        let data: Vec<_> = calls
            .iter()
            .map(|call| (call.row, call.arguments.identity(), call.result.identity()))
            .collect();
        let key = foldhash::quality::FixedState::default().hash_one((scope, data));
        let share = self.next_share(parent, Child::Body, key, 1.0)?;

        // Of many calls keep a varied few: each result and each argument in turn, from scattered places.
        calls.sort_by_key(|call| ((call.position + 7 * call.row) % 5, call.position));
        for property in [|call: &CallExample| call.arguments, |call: &CallExample| call.result] {
            let mut times_seen = HashMap::default();
            calls.sort_by_cached_key(|call| {
                *times_seen.entry(property(call).identity()).and_modify(|n| *n += 1).or_insert(0)
            });
        }
        calls.truncate(MAX_CALLS);
        let heap = &self.bank.machine.heap;
        let rows: Vec<_> =
            calls.iter().map(|call| (call.row, heap.elements(call.arguments).collect())).collect();
        let target: ValueColumn = column::padded(calls.iter().map(|call| call.result));

        let inner = self.bank.called_scope(scope, &argument.binds, &rows);
        let view = self.bank.view(inner, argument, 0);
        self.open_child(outside, share, Goal::new(inner, argument.ty, view, target, Some(context)));
        Some(())
    }
}
