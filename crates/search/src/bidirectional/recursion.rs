//! Recursive programs. A body that recurses has no column, so it is put together from parts that do:
//!
//! `(fix start (λ (self a) (if stop base step)))`, where `step` may use `(self next)`.
//!
//! The start, the stop and the next value make a *walk*: the values of `a` on each example. Few
//! walks end, and those that visit the same values are one. Each base and step is then folded back
//! along each walk, on the shortest example first. Where the output is a list, the step also becomes
//! a goal of its own.

use std::hash::{BuildHasher, Hash, Hasher};

use dreamcoder_language::{Library, Term, Type, Value};
use foldhash::HashSet;
use smallvec::SmallVec;

use super::callback::CallExample;
use super::goal::{Goal, GoalContext, GoalId, GoalSearch};
use crate::bank::rules::{Argument, TypeId};
use crate::bank::{Bank, Cost, EntryId, Item, ROOT, ViewId, nats};

/// About what the fixpoint, the `if` and the recursive call cost.
const SKELETON: Cost = nats(7.0);
/// The most that a leaf is expected to cost.
const LEAF: Cost = nats(6.0);
/// The fixpoint allows no longer walk.
const MAX_WALK: usize = 50;

/// The search for recursions over one type.
pub struct Recursion {
    state: TypeId,
    /// For the start, the stop and the next value; for the base and the step.
    walking: [ViewId; 3],
    folding: [ViewId; 2],
    walks: Vec<Walk>,
    seen: HashSet<u64>,
}

struct Walk {
    parts: [Item; 3],
    /// What the stop gives at the end.
    ends_on: bool,
    cost: Cost,
    /// Each row with its values, shortest first.
    rows: Vec<(usize, SmallVec<[Value; 8]>)>,
}

/// A recursion without its step.
#[derive(Clone)]
pub struct Skeleton {
    walking: [EntryId; 3],
    ends_on: bool,
    base: EntryId,
}

impl GoalSearch<'_, '_> {
    /// Opens a goal like `root` for each type that one can recurse over.
    pub fn open_recursions(&mut self, root: GoalId) -> Option<()> {
        let rules = self.bank.rules;
        let condition = rules.id(&Type::bool()).filter(|_| rules.recursion.is_some())?;
        for state in (0..rules.types.len()).filter(|&ty| ty != condition) {
            let mut view = |binds: &[TypeId], ty| {
                self.bank
                    .argument_view(ROOT, &Argument { binds: binds.into(), ..Argument::root(ty) })
            };
            let walking = [view(&[], state)?, view(&[state], condition)?, view(&[state], state)?];
            let folding =
                [view(&[state], rules.output)?, view(&[state, rules.output], rules.output)?];
            let Goal { ty, view, ref target, .. } = self.goals[root];
            let mut goal = Goal::new(ROOT, ty, view, target.clone(), None);
            goal.recursion = Some(Box::new(Recursion {
                state,
                walking,
                folding,
                walks: Vec::new(),
                seen: HashSet::default(),
            }));
            self.open(goal);
        }
        Some(())
    }

    /// Finds the walks of the goal's next cost, and gives each known walk the steps now due.
    pub fn recurse(&mut self, id: GoalId, recursion: &mut Recursion) {
        self.goals[id].level += 1;
        let level = self.goals[id].level;
        for split in self.bank.splits(&recursion.walking, level, level, false) {
            let mut tuples = self.bank.tuples(&recursion.walking, &split);
            while let Some(&[start, stop, next]) =
                tuples.next(&self.bank).filter(|_| !self.is_over())
            {
                for ends_on in [true, false] {
                    let cells = self.bank.machine.heap.cells();
                    match self.walk([start, stop, next], ends_on, level) {
                        Some(walk) if !self.bank.is_full() && recursion.seen.insert(walk.key()) => {
                            self.bank.overhead += size_of::<Walk>() + size_of_val(&walk.rows[..]);
                            self.open_step(id, recursion, &walk);
                            recursion.walks.push(walk);
                        }
                        _ => self.bank.machine.heap.truncate(cells),
                    }
                    self.bank.charge(1, 30);
                }
            }
        }
        let cheapest = recursion.walks.first().map_or(0, |walk| walk.cost);
        self.goals[id].outside = cheapest + SKELETON;
        for walk in &recursion.walks {
            let total = level + cheapest - walk.cost;
            for split in if self.is_over() {
                Vec::new()
            } else {
                self.bank.splits(&recursion.folding, total, total, false)
            } {
                let [bases, steps] =
                    [0, 1].map(|part| self.bank.level(recursion.folding[part], split[part]));
                for base in bases {
                    self.try_steps(
                        id,
                        walk,
                        self.bank.items(recursion.folding[0])[base],
                        (recursion.folding[1], steps.clone()),
                        SKELETON + walk.cost + total,
                    );
                }
            }
        }
    }

    /// The walk of these parts, if it ends on every row and does not always end at once.
    fn walk(&mut self, parts: [Item; 3], ends_on: bool, cost: Cost) -> Option<Walk> {
        let mut rows = Vec::new();
        for row in 0..self.bank.rows(ROOT).len() {
            let [start, stop, next] = parts.map(|part| self.bank.value(part, ROOT, row));
            let (machine, mut values): (_, SmallVec<[Value; 8]>) =
                (&mut self.bank.machine, SmallVec::from_slice(&[start]));
            while let last = values[values.len() - 1]
                && Some(machine.call_afresh(stop, &[last]))
                    .filter(|done| !done.is_error() && !last.is_error())?
                    .as_bool()
                    != ends_on
            {
                let following = machine.call_afresh(next, &[last]);
                (values.len() < MAX_WALK && following.identity() != last.identity())
                    .then_some(())?;
                values.push(following);
            }
            rows.push((row, values));
        }
        rows.sort_by_key(|(_, values)| values.len());
        (rows.last()?.1.len() > 2).then_some(Walk { parts, ends_on, cost, rows })
    }

    /// Guesses that the base is the empty list, and that each step puts one element in front: always
    /// if the output is as long as the walk, and otherwise where that element is or begins `a`.
    fn open_step(&mut self, id: GoalId, recursion: &Recursion, walk: &Walk) -> Option<()> {
        let mut calls = Vec::new();
        for &(row, ref values) in &walk.rows {
            let (mut wanted, heap) = (
                Some(self.goals[id].target[row]).filter(|list| list.is_list())?,
                &mut self.bank.machine.heap,
            );
            let is_always = heap.elements(wanted).count() == values.len() - 1;
            for (position, &value) in values[..values.len() - 1].iter().enumerate() {
                let (next, later) = heap.split(wanted);
                let is_kept = !next.is_error()
                    && (is_always
                        || [value, heap.split(value).0]
                            .iter()
                            .any(|own| own.identity() == next.identity()));
                let rest = if is_kept { later } else { wanted };
                calls.push(CallExample {
                    row,
                    position,
                    arguments: heap.list(&[value, rest]),
                    result: wanted,
                });
                wanted = rest;
            }
            (wanted == Value::EMPTY).then_some(())?;
        }
        let (output, bases) = (self.bank.rules.output, recursion.folding[0]);
        let base = (0..self.bank.level(bases, LEAF).end).find_map(|position| {
            let base = self.bank.items(bases)[position];
            (self.bank.machine.call_afresh(self.bank.value(base, ROOT, 0), &[Value::ERROR])
                == Value::EMPTY)
                .then_some(base)
        })?;
        let step = Argument { binds: [recursion.state, output].into(), ..Argument::root(output) };
        self.open_body(
            id,
            &step,
            GoalContext::Step(walk.skeleton(base)),
            SKELETON + walk.cost,
            calls,
        )
    }

    fn try_steps(
        &mut self,
        id: GoalId,
        walk: &Walk,
        base: Item,
        (view, steps): (ViewId, std::ops::Range<usize>),
        cost: Cost,
    ) {
        let (cells, target) = (self.bank.machine.heap.cells(), self.goals[id].target.clone());
        let mut ends: SmallVec<[Value; 32]> = SmallVec::new();
        let fits = walk.rows.iter().all(|(row, values)| {
            let end = self
                .bank
                .machine
                .call_afresh(self.bank.value(base, ROOT, *row), &[values[values.len() - 1]]);
            ends.push(end);
            !end.is_error() && (values.len() > 1 || end.identity() == target[*row].identity())
        });
        self.bank.charge(0, 100);
        let with_ends = self.bank.machine.heap.cells();
        for position in steps.take_while(|_| fits) {
            let step = self.bank.items(view)[position];
            let solves =
                walk.rows.iter().zip(&ends).filter(|((_, values), _)| values.len() > 1).all(
                    |((row, values), &end)| {
                        let function = self.bank.value(step, ROOT, *row);
                        let mut earlier = values[..values.len() - 1].iter().rev();
                        let result = earlier.try_fold(end, |rest, &value| {
                            Some(self.bank.machine.call_afresh(function, &[value, rest]))
                                .filter(|result| !result.is_error())
                        });
                        result.is_some_and(|result| result.identity() == target[*row].identity())
                    },
                );
            self.bank.machine.heap.truncate(with_ends);
            self.bank.charge(1, 10);
            if solves {
                self.propose(None, cost, |bank| {
                    walk.skeleton(base).around(bank.term(step.entry), bank)
                });
            }
            if self.is_over() {
                break;
            }
        }
        self.bank.machine.heap.truncate(cells);
    }
}

impl Walk {
    fn key(&self) -> u64 {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        for (row, values) in &self.rows {
            (row, values.len()).hash(&mut hasher);
            values.iter().for_each(|value| value.identity().hash(&mut hasher));
        }
        hasher.finish()
    }

    fn skeleton(&self, base: Item) -> Skeleton {
        Skeleton {
            walking: self.parts.map(|part| part.entry),
            ends_on: self.ends_on,
            base: base.entry,
        }
    }
}

impl Skeleton {
    /// The recursion with this `step`, which has `a` and then the recursive result innermost.
    pub fn around(&self, step: Term, bank: &Bank<'_>) -> Term {
        let library: &Library = bank.guide.library();
        let [fix, conditional] = bank
            .rules
            .recursion
            .unwrap_or_default()
            .map(|production| library.productions()[production].term().clone());
        // The parts have `a` innermost, and here `self` comes between it and the inputs.
        let under_self = |entry: EntryId| {
            bank.term(entry).map_leaves(&|leaf, depth| match *leaf {
                Term::Variable(index) if index > depth => Term::Variable(index + 1),
                _ => leaf.clone(),
            })
        };
        let ([start, stop, next], base) = (self.walking, self.base);
        let call = Term::Variable(1).apply([under_self(next)]);
        let step = step.map_leaves(&|leaf, depth| match *leaf {
            Term::Variable(index) if index == depth => call.shift(depth),
            Term::Variable(index) if index == depth + 1 => Term::Variable(depth),
            _ => leaf.clone(),
        });
        let branches =
            if self.ends_on { [under_self(base), step] } else { [step, under_self(base)] };
        fix.apply([
            bank.term(start),
            conditional.apply([under_self(stop)].into_iter().chain(branches)).under_lambdas(2),
        ])
    }
}
