//! Reasoning backward through `if`: two entries that each fit some rows, and a condition that
//! tells those rows apart.

use dreamcoder_language::Value;

use super::goal::{Goal, GoalId, GoalSearch, LAG};
use crate::bank::column::{self, RowSet};
use crate::bank::rules::GroundRule;
use crate::bank::{Cost, EntryId, QUANTUM};

const MAX_VALUES: usize = 128;
const MAX_CONDITIONS: usize = 512;
/// Some long condition picks out any few rows, so a condition may cost only this many nats more
/// than it takes to list them.
const FREE_NATS: f64 = 6.0;
const NATS_PER_VALUE: f64 = 2.0;

/// What one goal knows of partial fits.
#[derive(Default)]
pub struct Branches {
    /// Entries with the rows that they fit, cheapest first; none fits only rows that an earlier does.
    values: Vec<Part>,
    /// Whether a value or a condition has come since the last try.
    has_news: bool,
    /// Conditions that still lack a branch, with the rows where they hold.
    conditions: Vec<Part>,
}

#[derive(Clone, Copy)]
struct Part {
    rows: RowSet,
    entry: EntryId,
    cost: Cost,
}

impl Branches {
    pub fn note_value(&mut self, rows: RowSet, entry: EntryId, cost: Cost) {
        if rows == 0 || self.fitting(rows).is_some() {
            return;
        }
        // When space runs out, the entry that fits fewest rows gives way.
        if self.values.len() == MAX_VALUES {
            let poorest = (0..MAX_VALUES)
                .rev()
                .min_by_key(|&i| self.values[i].rows.count_ones())
                .unwrap_or(0);
            if self.values[poorest].rows.count_ones() >= rows.count_ones() {
                return;
            }
            self.values.remove(poorest);
        }
        self.values.push(Part { rows, entry, cost });
        self.has_news = true;
    }

    fn fitting(&self, rows: RowSet) -> Option<Part> {
        self.values.iter().find(|value| value.rows & rows == rows).copied()
    }
}

impl<'a> GoalSearch<'a, '_> {
    /// Takes in the conditions that become due at the goal's level, and tries those that are open.
    pub fn split_rows(&mut self, id: GoalId, rule: &'a GroundRule, head_cost: Cost) {
        let Goal { scope, ty, rows, level, .. } = self.goals[id];
        // Any two conditions make a third, so for a condition this would only find accidents.
        if rule.arguments[0].ty == ty {
            return;
        }
        let (cost, Some(view)) = (level - LAG, self.bank.argument_view(scope, &rule.arguments[0]))
        else {
            return;
        };
        if cost as f64 * QUANTUM < FREE_NATS + f64::from(rows.count_ones()) * std::f64::consts::LN_2
        {
            for position in self.bank.level(view, cost) {
                let (item, branches) =
                    (self.bank.items(view)[position], &mut self.goals[id].branches);
                let column = self.bank.column(item, scope);
                let holds = column::holding(column, Value::bool(true)) & rows;
                let is_total = column::defined(column) & rows == rows;
                if is_total
                    && is_credible(holds, rows, cost)
                    && branches.conditions.len() < MAX_CONDITIONS
                {
                    branches.conditions.push(Part { rows: holds, entry: item.entry, cost });
                    branches.has_news = true;
                    self.bank.overhead += size_of::<Part>();
                }
                self.bank.charge(0, 50);
            }
        }

        let branches = &mut self.goals[id].branches;
        if !std::mem::take(&mut branches.has_news) {
            return;
        }
        self.bank.charge(0, branches.conditions.len() * branches.values.len());
        let mut complete = Vec::new();
        let mut conditions = std::mem::take(&mut branches.conditions);
        conditions.retain(|&condition| {
            let both =
                branches.fitting(condition.rows).zip(branches.fitting(rows & !condition.rows));
            complete.extend(both.map(|(then, otherwise)| [condition, then, otherwise]));
            both.is_none()
        });
        branches.conditions = conditions;
        for parts @ [condition, then, otherwise] in complete {
            let (main, patch) = if then.rows.count_ones() >= otherwise.rows.count_ones() {
                (then, otherwise)
            } else {
                (otherwise, then)
            };
            let patching = head_cost + condition.cost + patch.cost;
            if main.rows != rows
                && patching as f64 * QUANTUM <= self.exceptions(id, rows & !main.rows)
            {
                self.solve(id, patching + main.cost, |bank| {
                    bank.call(rule, parts.iter().map(|part| bank.term(part.entry)))
                });
            }
        }
    }

    /// The nats that it takes to list the `missed` rows of a goal with their values. Something can
    /// always be found to patch a near miss, and a patch that is longer than this explains nothing.
    fn exceptions(&self, id: GoalId, missed: RowSet) -> f64 {
        let (goal, heap) = (&self.goals[id], &self.bank.machine.heap);
        let values: usize =
            column::each(missed).map(|row| 1 + heap.elements(goal.target[row]).count()).sum();
        log_choices(missed, goal.rows) + NATS_PER_VALUE * values as f64
    }
}

fn is_credible(holds: RowSet, rows: RowSet, cost: Cost) -> bool {
    holds != 0 && holds != rows && cost as f64 * QUANTUM <= FREE_NATS + log_choices(holds, rows)
}

/// The log of the number of ways to choose as many rows as `some` from `all`.
fn log_choices(some: RowSet, all: RowSet) -> f64 {
    (0..some.count_ones()).map(|i| (f64::from(all.count_ones() - i) / f64::from(i + 1)).ln()).sum()
}
