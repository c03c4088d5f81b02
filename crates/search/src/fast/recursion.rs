//! Recursive programs. A body that recurses has no column, so it is put together from parts that do:
//!
//! `(fix start (λ (self a) (if stop base step)))`, where `step` may use `(self next)`.
//!
//! The start, the stop and the next value make a *walk*: the values of `a` on each example. Few
//! walks end, and those that visit the same values are one. Each base and step is then folded back
//! along each walk, on the shortest example first.

use std::hash::BuildHasher;

use dreamcoder_language::{Library, Term, Type, Value};
use foldhash::HashSet;
use smallvec::SmallVec;

use super::bank::{Bank, Item, ROOT, ViewId};
use super::column;
use super::goal::{Goal, GoalId, Search};
use super::rules::{Argument, TypeId};
use super::{Cost, nats};

/// About what the fixpoint, the `if` and the recursive call cost.
const SKELETON: Cost = nats(7.0);
/// The fixpoint allows no longer walk.
const MAX_WALK: usize = 50;

/// The search for recursions over one type.
pub struct Recursion {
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

impl Search<'_, '_> {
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
                self.propose(None, cost, |bank| walk.program(base, step, bank));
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
        let rows: Vec<(usize, column::Column)> = self
            .rows
            .iter()
            .map(|(row, values)| {
                (
                    *row,
                    values.iter().map(|value| Value::int((value.identity() >> 1) as i64)).collect(),
                )
            })
            .collect();
        foldhash::quality::FixedState::default().hash_one(rows)
    }

    fn program(&self, base: Item, step: Item, bank: &Bank<'_>) -> Term {
        let library: &Library = bank.guide.library();
        let [fix, conditional] = bank
            .rules
            .recursion
            .unwrap_or_default()
            .map(|production| library.productions()[production].term().clone());
        // The parts have `a` innermost, and here `self` comes between it and the inputs.
        let under_self = |item: Item| {
            bank.term(item.entry).map_leaves(&|leaf, depth| match *leaf {
                Term::Variable(index) if index > depth => Term::Variable(index + 1),
                _ => leaf.clone(),
            })
        };
        let [start, stop, next] = self.parts;
        let call = Term::Variable(1).apply([under_self(next)]);
        let step = bank.term(step.entry).map_leaves(&|leaf, depth| match *leaf {
            Term::Variable(index) if index == depth => call.shift(depth),
            Term::Variable(index) if index == depth + 1 => Term::Variable(depth),
            _ => leaf.clone(),
        });
        let branches =
            if self.ends_on { [under_self(base), step] } else { [step, under_self(base)] };
        fix.apply([
            bank.term(start.entry),
            conditional.apply([under_self(stop)].into_iter().chain(branches)).under_lambdas(2),
        ])
    }
}
