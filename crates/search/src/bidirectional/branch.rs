//! Decision lists over the rows of a goal: entries that each fit some rows, and conditions that tell
//! those rows apart. Any rule whose outermost primitive is `if` can join them.

use dreamcoder_language::{Term, Type, Value};
use smallvec::SmallVec;

use super::goal::{Goal, GoalId, GoalSearch};
use crate::bank::column::{self, RowSet, ValueColumn};
use crate::bank::rules::GroundRule;
use crate::bank::{Bank, Cost, EntryId, QUANTUM, Views};
use crate::decision_list::{CoverPolicy, DecisionList, Learner, PricedSets};

const MAX_VALUES: usize = 128;
const MAX_CONDITIONS: usize = 512;
/// How many of the partial fits are tried as the default, and how many lists are in the beam.
const WIDTH: usize = 4;

/// What one goal knows of partial fits.
#[derive(Default)]
pub struct Branches<'a> {
    /// Cheapest first. None fits only rows that an earlier one does.
    values: Vec<PartialFit>,
    /// The `if`s that lack their branches, with their other arguments.
    tests: Vec<(&'a GroundRule, SmallVec<[EntryId; 3]>)>,
    /// For each of those, the rows where it takes its first branch.
    conditions: PricedSets,
    /// Whether a value or a condition has come since the last try.
    has_news: bool,
    /// The cost of the cheapest list so far.
    best: Option<f64>,
}

#[derive(Clone, Copy)]
struct PartialFit {
    rows: RowSet,
    entry: EntryId,
    cost: Cost,
}

impl Branches<'_> {
    pub fn note_value(&mut self, rows: RowSet, entry: EntryId, cost: Cost) {
        if rows == 0 || self.values.iter().any(|value| value.rows & rows == rows) {
            return;
        }
        // When space runs out, the entry that fits fewest rows gives way.
        if self.values.len() == MAX_VALUES {
            let fitted = |at: usize| self.values[at].rows.count_ones();
            let poorest = (0..MAX_VALUES).rev().min_by_key(|&at| fitted(at)).unwrap_or(0);
            if fitted(poorest) >= rows.count_ones() {
                return;
            }
            self.values.remove(poorest);
        }
        self.values.push(PartialFit { rows, entry, cost });
        self.has_news = true;
    }

    fn write(&self, list: &DecisionList, bank: &Bank<'_>) -> Term {
        let value = |action: usize| bank.term(self.values[action].entry);
        list.clauses.iter().rfold(value(list.default), |rest, clause| {
            let ((condition, holds), action) = (clause.guards[0], value(clause.action));
            let (rule, others) = &self.tests[condition];
            let branches = if holds { [action, rest] } else { [rest, action] };
            let others = others.iter().map(|&entry| bank.term(entry));
            bank.call(rule, arguments(rule, others, branches).into_iter())
        })
    }
}

impl<'a> GoalSearch<'a, '_> {
    /// If `rule` is an `if`, takes in its conditions that become due at the goal's level, and
    /// looks for lists.
    pub fn split_rows(&mut self, id: GoalId, rule: &'a GroundRule, head_cost: Cost) {
        // Any two conditions make a third, so for a condition this would only find accidents.
        let is_condition = || self.bank.rules.types[rule.result] == Type::bool();
        if rule.branches.is_none() || self.settings.branches == 0 || is_condition() {
            return;
        }
        self.add_conditions(id, rule, head_cost);
        let Goal { rows, outside, ref mut branches, .. } = self.goals[id];
        let can_fit = branches.values.iter().fold(0, |all, value| all | value.rows) == rows;
        if !(can_fit && !branches.tests.is_empty() && std::mem::take(&mut branches.has_news)) {
            return;
        }
        let branches = &self.goals[id].branches;
        let mut actions = PricedSets::default();
        branches
            .values
            .iter()
            .for_each(|value| actions.push([value.rows], value.cost as f64 * QUANTUM));
        let learner = Learner {
            items: &[rows],
            conditions: &branches.conditions,
            actions: &actions,
            negation: 0.0,
            conjunction: 0.0,
            examples: &[],
            hints: &|_| Vec::new(),
            rank: &DecisionList::loss,
            deadline: self.bank.meter.deadline(),
        };
        let bound = (self.bound.saturating_sub(outside) as f64 * QUANTUM)
            .min(branches.best.unwrap_or(f64::MAX));
        let policy = CoverPolicy {
            width: WIDTH,
            clauses: self.settings.branches,
            bound,
            ..CoverPolicy::default()
        };
        let defaults = learner.best_defaults(0..actions.costs.len(), WIDTH).into_iter();
        let mut found = Vec::new();
        let work = learner.learn(defaults.map(|at| (at, actions.costs[at])), &policy, |list| {
            if list.errors() == 0 && self.is_credible(id, list) {
                found.push((list.cost, branches.write(list, &self.bank)));
            }
        });
        self.bank.charge(0, work as usize);
        for (cost, body) in found {
            let best = self.goals[id].branches.best.get_or_insert(cost);
            *best = best.min(cost - 1e-9);
            self.solve(id, (cost / QUANTUM).round() as Cost, |_| body);
        }
    }

    /// Running `rule` with true and false for its branches shows which it takes on each row.
    fn add_conditions(&mut self, id: GoalId, rule: &'a GroundRule, head_cost: Cost) {
        let Goal { scope, rows, level, ref target, .. } = self.goals[id];
        let (cost, width, free) =
            (level - self.settings.lag, target.len(), self.settings.free_nats);
        if cost as f64 * QUANTUM >= free + f64::from(rows.count_ones()) * std::f64::consts::LN_2 {
            return;
        }
        let is_other =
            |position: &usize| rule.branches.is_some_and(|both| !both.contains(position));
        let others = (0..rule.arguments.len()).filter(is_other);
        let views: Views = others.map(|at| self.bank.view(scope, &rule.arguments[at], 0)).collect();
        let [yes, no, mut taken] =
            [true, false, false].map(|truth| ValueColumn::from_elem(Value::bool(truth), width));
        for split in self.bank.splits(&views, cost, cost, false) {
            let mut tuples = self.bank.tuples(&views, &split);
            while let Some(others) = tuples.next(&self.bank).filter(|_| !self.is_over()) {
                let columns = others
                    .iter()
                    .map(|&item| ValueColumn::from_slice(self.bank.column(item, scope)));
                let columns = arguments(rule, columns, [yes.clone(), no.clone()]);
                let columns: SmallVec<[&[Value]; 4]> =
                    columns.iter().map(|column| &column[..]).collect();
                let (cells, count) = (self.bank.machine.heap.cells(), self.bank.rows(scope).len());
                self.bank.apply(rule, &columns, &mut taken, count);
                self.bank.machine.heap.truncate(cells);
                self.bank.charge(0, 100);
                let holds = column::holding(&taken, Value::bool(true)) & rows;
                let branches = &mut self.goals[id].branches;
                if column::defined(&taken) & rows == rows
                    && (holds != 0 && holds != rows)
                    && cost as f64 * QUANTUM <= free + log_choices(holds, rows)
                    && branches.tests.len() < MAX_CONDITIONS
                {
                    branches.tests.push((rule, others.iter().map(|item| item.entry).collect()));
                    branches.conditions.push([holds], (head_cost + cost) as f64 * QUANTUM);
                    branches.has_news = true;
                    self.bank.overhead += 64;
                }
            }
        }
    }

    /// Something can always be found to patch a near miss. So all of a list but its main branch must
    /// be shorter than listing the rows that this branch misses, with their values.
    fn is_credible(&self, id: GoalId, list: &DecisionList) -> bool {
        let (goal, heap) = (&self.goals[id], &self.bank.machine.heap);
        let actions = list.clauses.iter().map(|clause| clause.action).chain([list.default]);
        let fits = actions.map(|action| goal.branches.values[action]);
        let Some(main) = fits.max_by_key(|fit| fit.rows.count_ones()) else { return false };
        let missed = goal.rows & !main.rows;
        let values: usize =
            column::each(missed).map(|row| 1 + heap.elements(goal.target[row]).count()).sum();
        let listing = log_choices(missed, goal.rows) + self.settings.nats_per_value * values as f64;
        missed != 0 && list.cost - main.cost as f64 * QUANTUM <= listing
    }
}

/// All arguments of the conditional `rule`, from the `others` and its two `branches`.
fn arguments<T>(
    rule: &GroundRule,
    mut others: impl Iterator<Item = T>,
    branches: [T; 2],
) -> Vec<T> {
    let mut branches = branches.map(Some);
    let argument = |position| match rule.branches?.iter().position(|&own| own == position) {
        Some(branch) => branches[branch].take(),
        None => others.next(),
    };
    (0..rule.arguments.len()).filter_map(argument).collect()
}

/// The log of the number of ways to choose as many rows as `some` from `all`.
fn log_choices(some: RowSet, all: RowSet) -> f64 {
    (0..some.count_ones()).map(|i| (f64::from(all.count_ones() - i) / f64::from(i + 1)).ln()).sum()
}
