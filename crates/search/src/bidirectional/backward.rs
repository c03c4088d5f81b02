//! Reasoning backward: given a goal, a rule and all its arguments but one, what must the last be?
//!
//! The answer is looked up in the bank, which replaces a loop over it. Where it is not there but the
//! step was a real clue, it becomes a goal of its own.

use dreamcoder_language::Value;
use dreamcoder_language::eval::{Inverse, Wanted};
use smallvec::SmallVec;

use super::goal::{Goal, GoalContext, GoalId, GoalSearch};
use crate::bank::rules::{GroundRule, TypeId};
use crate::bank::{BankHead, Cost, Item, QUANTUM, ViewId, Views, column};
use crate::witness::{self, Witness};

/// What a goal's child is the goal of. Each kind is ranked by itself.
#[derive(Clone, Copy)]
pub enum Child {
    /// The body of a function argument.
    Body,
    /// Any other argument.
    Values,
}

/// One use of a witness: everything but the unknown argument.
pub struct BackwardStep<'a, 's> {
    pub goal: GoalId,
    /// What is applied to the result of `rule`, if anything.
    pub picker: Option<&'a GroundRule>,
    pub rule: &'a GroundRule,
    pub unknown: usize,
    pub known: &'s [Item],
    /// The cost of the whole program without the unknown argument.
    pub outside: Cost,
    /// The part of that which this step adds.
    pub cost: Cost,
}

impl<'a> GoalSearch<'a, '_> {
    /// Uses each witness of `rule` on the known arguments that become due at the goal's level.
    pub fn reason_backward(&mut self, id: GoalId, rule: &'a GroundRule, head_cost: Cost) {
        let delay = head_cost.saturating_sub(self.settings.prompt_cost);
        let Some(total) = self.goals[id].level.checked_sub(self.settings.lag + delay) else {
            return;
        };
        let settings = self.settings;
        let is_on = |witness: &&Witness| match witness {
            Witness::Inverse { .. } if !rule.outer_arguments.is_empty() => {
                settings.inherited_inverses
            }
            Witness::Inverse { .. } | Witness::Embeds { .. } => settings.inverses,
            _ => settings.callbacks,
        };
        for &witness in rule.witnesses.iter().filter(is_on) {
            let Witness::Picks = witness else {
                self.use_witness(id, None, rule, witness, head_cost, total);
                continue;
            };
            // What is picked says little about the whole list, but much about a selection from it.
            let view = self.bank.view(self.goals[id].scope, &rule.arguments[0], 0);
            for (_, head, cost) in self.bank.heads(view) {
                if let BankHead::Rule(inner) = head
                    && let [witness @ Witness::Selects { .. }] = inner.witnesses[..]
                    && let Some(total) = total.checked_sub(cost)
                {
                    self.use_witness(
                        id,
                        Some(rule),
                        inner,
                        witness,
                        head_cost + rule.surcharge + cost,
                        total,
                    );
                }
            }
        }
    }

    /// Takes a step with each tuple of known arguments that costs `total`.
    fn use_witness(
        &mut self,
        id: GoalId,
        picker: Option<&'a GroundRule>,
        rule: &'a GroundRule,
        witness: Witness,
        head_cost: Cost,
        total: Cost,
    ) -> Option<()> {
        let (scope, unknown, cost) = (self.goals[id].scope, witness.unknown(), head_cost + total);
        let outside = Some(self.goals[id].outside + rule.surcharge + cost)
            .filter(|&outside| outside < self.bound)?;
        let others = rule.arguments.iter().enumerate().filter(|&(position, _)| position != unknown);
        let views: Views =
            others.map(|(_, a)| self.bank.argument_view(scope, a)).collect::<Option<_>>()?;
        let view = self.bank.view(scope, &rule.arguments[unknown], 0);
        let recorder = self.bank.machine.recorder(rule.arguments[unknown].binds.len());
        for split in self.bank.splits(&views, total, total, false) {
            let mut tuples = self.bank.tuples(&views, &split);
            while let Some(known) = tuples.next(&self.bank).filter(|_| !self.is_over()) {
                let step = BackwardStep { goal: id, picker, rule, unknown, known, outside, cost };
                let (cells, goals) = (self.bank.machine.heap.cells(), self.goals.len());
                let calls = match (witness, picker) {
                    (Witness::Elementwise { .. }, _) => self.mapped_calls(&step, recorder),
                    (Witness::Folds { source, .. }, _) => {
                        self.cutting_calls(&step, source)
                            .and_then(|calls| self.open_callback(&step, calls));
                        self.folding_calls(&step, source)
                    }
                    (Witness::Counts { source, .. }, _) => self.counting_calls(&step, source),
                    (Witness::Selects { keeps, .. }, None) => self.selecting_calls(&step, keeps),
                    (Witness::Selects { keeps, .. }, Some(picker)) => {
                        self.picking_calls(&step, picker, keeps)
                    }
                    _ => {
                        self.deduce_values(&step, witness, view);
                        None
                    }
                };
                calls.and_then(|calls| self.open_callback(&step, calls));
                if self.goals.len() == goals {
                    self.bank.machine.heap.truncate(cells);
                }
                self.bank.charge(1, 20);
            }
        }
        Some(())
    }

    fn deduce_values(
        &mut self,
        step: &BackwardStep<'a, '_>,
        witness: Witness,
        view: ViewId,
    ) -> Option<()> {
        let Goal { scope, ty: result, rows, .. } = self.goals[step.goal];
        let mut target = self.goals[step.goal].target.clone();
        for row in column::each(rows) {
            let known = self.known_values(step, row);
            let wanted = match witness {
                Witness::Inverse { inverse, .. } => self.invert(step, inverse, row, target[row]),
                Witness::Embeds { unknown, spliced } => witness::embedded(
                    &mut self.bank.machine,
                    step.rule.production,
                    (unknown, spliced),
                    &known,
                    target[row],
                ),
                Witness::Repeats { function, .. } => witness::repetitions(
                    &mut self.bank.machine,
                    known[function],
                    known[1 - function],
                    target[row],
                ),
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
        // A function that is used at most once is no repetition.
        let is_short = |&list: &Value| self.bank.machine.heap.elements(list).nth(1).is_none();
        if defined == 0
            || (matches!(witness, Witness::Repeats { .. }) && target.iter().all(is_short))
            || (ty == result && column::agreement(&target, &goal.target) & rows == rows)
        {
            return None;
        }
        let found = match &goal.index {
            Some(index) => index.get(&fingerprint).copied().filter(|_| ty == result),
            None => self.bank.find(view, fingerprint),
        };
        if let Some((entry, cost)) = found {
            self.propose(Some(&step.context()), step.outside + cost, |bank| bank.term(entry));
        } else if self.is_constant_to_approach(ty, &target) {
            let (scope, target) = (self.bank.closed_scope(), column::padded([target[0]]));
            let share =
                self.next_share(step.goal, Child::Body, Goal::key(scope, ty, &target), 1.0)?;
            let view = self.bank.view(scope, &step.rule.arguments[step.unknown], 0);
            let mut goal = Goal::new(scope, ty, view, target, Some(step.context()));
            goal.error = Some(self.settings.near);
            self.open_child(step.outside, share, goal);
        } else {
            let promise = if let Witness::Inverse { inverse, .. } = witness {
                self.promise(step, inverse)
            } else {
                1.0
            };
            let share =
                self.next_share(step.goal, Child::Values, Goal::key(scope, ty, &target), promise)?;
            self.open_child(
                step.outside,
                share,
                Goal::new(scope, ty, view, target, Some(step.context())),
            );
        }
        Some(())
    }

    /// What the unknown argument must be for the step to give `result`, with the others as on `row`.
    fn invert(
        &mut self,
        step: &BackwardStep<'a, '_>,
        inverse: Inverse,
        row: usize,
        result: Value,
    ) -> Wanted {
        let (mut known, machine) = (self.known_values(step, row), &mut self.bank.machine);
        if !step.rule.outer_arguments.is_empty() {
            let compile =
                || step.rule.outer_arguments.iter().map(|term| machine.compile(term)).collect();
            let nodes = self.outer_arguments.entry(step.rule.production).or_insert_with(compile);
            known.insert(step.unknown, Value::ERROR);
            let others =
                nodes.iter().enumerate().filter(|&(position, _)| position != inverse.unknown);
            known = others.map(|(_, &node)| machine.run(node, &known)).collect();
        }
        match known.contains(&Value::ERROR) {
            true => Wanted::Impossible,
            false => (inverse.solve)(&machine.heap, result, &known),
        }
    }

    /// Whether `target` is one real on all of several rows, where a number close to it will do.
    fn is_constant_to_approach(&self, ty: TypeId, target: &[Value]) -> bool {
        let rows = column::defined(target);
        self.verifier.likelihood.is_close()
            && rows & 0b111 == 0b111
            && column::holding(target, target[0]) == rows
            && self.bank.rules.types[ty].name() == Some("real")
    }

    /// How likely it is, from 0 to 1, that a possible step is no coincidence. Any sum has a second
    /// term, but finding each output in its own input list is a clue. The test is whether the step
    /// stays possible when the known arguments are taken from other rows.
    fn promise(&mut self, step: &BackwardStep<'a, '_>, inverse: Inverse) -> f64 {
        const TRIALS: usize = 12;
        // Rows are not independent, so the surprise is discounted.
        const TRUST: f64 = 0.7;
        let rows = self.goals[step.goal].rows;
        let shuffled = column::each(rows).zip(column::each(rows).skip(1)).take(TRIALS);
        let impossible = shuffled.filter(|&(row, other)| {
            self.invert(step, inverse, other, self.goals[step.goal].target[row])
                == Wanted::Impossible
        });
        let chance = 1.0 - impossible.count() as f64 / (TRIALS + 1) as f64;
        let surprise = -chance.ln() * f64::from(rows.count_ones());
        self.bank.charge(0, 15 * TRIALS);
        if step.known.is_empty() {
            1.0
        } else {
            (surprise * TRUST - step.cost as f64 * QUANTUM).min(0.0).exp()
        }
    }

    pub fn known_values(&self, step: &BackwardStep<'a, '_>, row: usize) -> SmallVec<[Value; 4]> {
        self.bank.values(step.known, self.goals[step.goal].scope, row)
    }

    /// The share of `parent`'s next child of one `kind`, unless the goal `key` is not worth opening.
    /// Children come cheapest first, and their shares sum to a constant.
    pub fn next_share(
        &mut self,
        parent: GoalId,
        kind: Child,
        key: u64,
        promise: f64,
    ) -> Option<f64> {
        let rank = self.goals[parent].spawned[kind as usize] + 1;
        let first = match kind {
            Child::Body => 1.0,
            Child::Values => self.settings.value_share,
        };
        let share = self.goals[parent].share * (promise * first) / f64::from(rank).powi(2);
        let is_worth_it = share >= self.settings.least_share
            && self.goals.len() < self.settings.max_goals
            && !self.bank.is_full();
        (is_worth_it && self.pursued.insert(key)).then(|| {
            self.goals[parent].spawned[kind as usize] = rank;
            share
        })
    }

    pub fn open_child(&mut self, outside: Cost, share: f64, mut goal: Goal<'a>) {
        (goal.share, goal.outside) = (share, outside);
        self.open(goal);
    }
}

impl<'a> BackwardStep<'a, '_> {
    pub fn context(&self) -> GoalContext<'a> {
        let known = self.known.iter().map(|item| item.entry).collect();
        GoalContext::Argument {
            parent: self.goal,
            picker: self.picker,
            rule: self.rule,
            unknown: self.unknown,
            known,
        }
    }
}
