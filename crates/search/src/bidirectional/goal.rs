//! Goals, and the scheduler that shares the work among them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dreamcoder_language::Term;
use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::branch::Branches;
use super::recursion::{Recursion, Skeleton};
use crate::bank::column::{self, MAX_ROWS, RowSet, ValueColumn};
use crate::bank::rules::{Argument, GroundRule, TypeId};
use crate::bank::{
    Bank, BankHead, Cost, EntryId, MAX_COST, ProducerId, QUANTUM, ROOT, ScopeId, ViewId, nats,
};
use crate::meter::Meter;
use crate::verifier::Verifier;

/// Storing a program takes far longer than streaming one, so the bank runs this far behind.
pub const LAG: Cost = nats(5.0);
/// Solutions this much costlier than the best are not worth a place in the beam.
const MARGIN: Cost = nats(4.0);
/// What a goal is charged up front, so that unpromising ones wait until the search is long.
const OPENING_WORK: u64 = 20_000;

pub type GoalId = usize;

/// How the bank is searched.
#[derive(Clone, Copy, PartialEq)]
pub enum BankUse {
    /// For the outputs, forward and backward.
    Goals,
    /// The verifier sees each behaviour once.
    Behaviours,
    /// As fragments to string together.
    Chains,
}

/// Wanted values for a part of the program.
pub struct Goal<'a> {
    pub scope: ScopeId,
    pub ty: TypeId,
    pub view: ViewId,
    /// An error stands for a row on which any value will do.
    pub target: ValueColumn,
    pub rows: RowSet,
    pub context: Option<GoalContext<'a>>,
    /// The cost of the rest of the program.
    pub outside: Cost,
    /// Its share of the work.
    pub share: f64,
    /// How many children of each kind it has.
    pub spawned: [u32; 2],
    /// The cost up to which candidates have been streamed.
    pub level: Cost,
    /// The heads still to be taken to that cost, each with its own cost.
    pending: Vec<(ProducerId, BankHead<'a>, Cost)>,
    work: u64,
    /// The bank finds entries by all their rows; this finds them by the rows that matter here.
    pub index: Option<HashMap<u64, (EntryId, Cost)>>,
    pub branches: Branches,
    /// If it is sought by recursion alone.
    pub recursion: Option<Box<Recursion>>,
    /// If it is a constant that need only be close: the least relative error so far.
    pub error: Option<f64>,
}

/// How a goal's solution becomes its parent's.
#[derive(Clone)]
pub enum GoalContext<'a> {
    /// It is the `unknown` argument of `rule`. `picker` is applied to the result, if there is one.
    Argument {
        parent: GoalId,
        picker: Option<&'a GroundRule>,
        rule: &'a GroundRule,
        unknown: usize,
        known: SmallVec<[EntryId; 3]>,
    },
    /// It is the step of a recursion that is the whole program.
    Step(Skeleton),
}

pub struct GoalSearch<'a, 'j> {
    pub bank: Bank<'a>,
    pub goals: Vec<Goal<'a>>,
    /// Hashes of the goals so far, so that none is pursued twice.
    pub pursued: HashSet<u64>,
    /// The cost beyond which solutions are of no interest.
    pub bound: Cost,
    pub verifier: &'a mut Verifier<'j>,
    examples: &'a [usize],
    queue: BinaryHeap<Reverse<(u64, GoalId)>>,
    counterexample: Option<usize>,
}

impl<'a, 'j> GoalSearch<'a, 'j> {
    /// `examples` are the task's examples that are the bank's root rows.
    pub fn new(bank: Bank<'a>, verifier: &'a mut Verifier<'j>, examples: &'a [usize]) -> Self {
        let (goals, pursued, queue) = Default::default();
        Self {
            bank,
            goals,
            pursued,
            bound: MAX_COST,
            verifier,
            examples,
            queue,
            counterexample: None,
        }
    }

    /// Returns the meter, and an example to add to the rows if the search should start again.
    pub fn run(mut self, method: BankUse) -> (Meter, Option<usize>) {
        let ty = self.bank.rules.output;
        let view = self.bank.view(ROOT, &Argument::root(ty), 0);
        let target = column::padded(self.bank.rows(ROOT).iter().map(|row| row.output));
        match method {
            BankUse::Goals => {
                self.bank.withhold(view, column::fingerprint(&target).0);
                self.open(Goal::new(ROOT, ty, view, target, None));
                if !self.goals.is_empty() {
                    self.open_recursions(0);
                }
                self.pursue();
            }
            BankUse::Behaviours => self.try_every_behaviour(view),
            BankUse::Chains => self.string_fragments(view),
        }
        (self.bank.meter, self.counterexample)
    }

    pub fn open(&mut self, mut goal: Goal<'a>) {
        if goal.rows == 0 {
            return;
        }
        if goal.rows.count_ones() as usize != self.bank.rows(goal.scope).len() {
            goal.index = Some(HashMap::default());
        }
        self.pursued.insert(Goal::key(goal.scope, goal.ty, &goal.target));
        self.bank.overhead +=
            2 * size_of::<Goal<'_>>() + size_of_val(&self.bank.heads(goal.view)[..]);
        self.goals.push(goal);
        self.schedule(self.goals.len() - 1);
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        let meter = &self.bank.meter;
        meter.is_spent()
            || meter.work() > self.verifier.content_at()
            || self.counterexample.is_some()
    }

    /// Hands the verifier `body` in its `context`, if the whole program's `cost` is of interest.
    pub fn propose(
        &mut self,
        context: Option<&GoalContext<'a>>,
        cost: Cost,
        body: impl FnOnce(&Bank<'a>) -> Term,
    ) {
        if cost > self.bound {
            return;
        }
        let program = self.enclose(context, body(&self.bank));
        if let Some(log_likelihood) = self.verifier.consider(program, &mut self.bank.meter) {
            let misfit = (-log_likelihood / QUANTUM).clamp(0.0, MAX_COST as f64) as Cost;
            self.bound = self.bound.min(cost + misfit + MARGIN);
        } else if !self.goals.is_empty() && !self.verifier.has_solution() {
            self.note_misfit();
        }
    }

    /// Has the search start again if the last program failed on an example that it does not see.
    pub fn note_misfit(&mut self) {
        let is_news =
            |example: &usize| self.examples.len() < MAX_ROWS && !self.examples.contains(example);
        self.counterexample = self.verifier.take_misfit().filter(is_news);
    }

    /// Proposes `body`, which costs `cost`, as a solution of `goal`.
    pub fn solve(&mut self, goal: GoalId, cost: Cost, body: impl FnOnce(&Bank<'a>) -> Term) {
        let Goal { context, outside, .. } = &self.goals[goal];
        self.propose(context.clone().as_ref(), outside + cost, body);
    }

    fn enclose(&self, context: Option<&GoalContext<'a>>, body: Term) -> Term {
        let (parent, picker, rule, unknown, known) = match context {
            None => return body.under_lambdas(self.bank.rules.inputs.len()),
            Some(GoalContext::Step(skeleton)) => {
                return self.enclose(None, skeleton.around(body, &self.bank));
            }
            Some(GoalContext::Argument { parent, picker, rule, unknown, known }) => {
                (parent, picker, rule, unknown, known)
            }
        };
        let mut arguments: Vec<_> = known.iter().map(|&entry| self.bank.term(entry)).collect();
        arguments.insert(*unknown, body);
        let call = self.bank.call(rule, arguments.into_iter());
        let call =
            picker.iter().fold(call, |call, picker| self.bank.call(picker, [call].into_iter()));
        self.enclose(self.goals[*parent].context.as_ref(), call)
    }

    fn schedule(&mut self, id: GoalId) {
        let goal = &self.goals[id];
        self.queue.push(Reverse(((goal.work as f64 / goal.share) as u64, id)));
    }

    fn pursue(&mut self) {
        while let Some(Reverse((_, id))) = self.queue.pop().filter(|_| !self.is_over()) {
            if self.goals[id].outside + self.goals[id].level <= self.bound + LAG {
                let before = self.bank.meter.work();
                self.advance(id);
                self.goals[id].work += self.bank.meter.work() - before;
                self.schedule(id);
            }
        }
    }

    /// Takes one head to the goal's level, or starts the next level.
    fn advance(&mut self, id: GoalId) {
        let goal = &mut self.goals[id];
        if let Some(mut recursion) = goal.recursion.take() {
            self.recurse(id, &mut recursion);
            return self.goals[id].recursion = Some(recursion);
        }
        if let Some(error) = goal.error {
            return self.approach(id, error);
        }
        let Some((producer, head, cost)) = goal.pending.pop() else {
            goal.level += 1;
            let Some(stored) = goal.level.checked_sub(LAG) else { return };
            goal.pending = self.bank.heads(goal.view);
            goal.pending.reverse();
            self.bank.charge(0, 1_000);
            return self.scan(id, stored);
        };
        if let BankHead::Rule(rule) = head {
            self.reason_backward(id, rule, cost);
            self.stream(id, producer, rule, cost);
            if rule.is_conditional {
                self.split_rows(id, rule, cost);
            }
        }
    }

    /// Compares the stored entries of one cost with the target.
    fn scan(&mut self, id: GoalId, cost: Cost) {
        let (scope, view) = (self.goals[id].scope, self.goals[id].view);
        for position in self.bank.level(view, cost) {
            let (item, goal) = (self.bank.items(view)[position], &mut self.goals[id]);
            let column = self.bank.column(item, scope);
            let matched = column::agreement(column, &goal.target) & goal.rows;
            goal.branches.note_value(matched, item.entry, cost);
            if let Some(index) = &mut goal.index {
                let pairs = column.iter().zip(&goal.target);
                let masked: ValueColumn = pairs
                    .map(|(&value, &wanted)| if wanted.is_error() { wanted } else { value })
                    .collect();
                if !self.bank.is_full() {
                    index.entry(column::fingerprint(&masked).0).or_insert((item.entry, cost));
                    self.bank.overhead += 2 * size_of::<(u64, (EntryId, Cost))>();
                }
                self.bank.charge(0, 80);
            }
            self.bank.charge(0, 20);
            if matched == goal.rows {
                self.solve(id, cost, |bank| bank.term(item.entry));
            }
            if self.is_over() {
                return;
            }
        }
    }

    /// Proposes each constant of the next cost that comes closer to the target than any before.
    fn approach(&mut self, id: GoalId, mut error: f64) {
        self.goals[id].level += 1;
        let Goal { scope, view, level, ref target, .. } = self.goals[id];
        let wanted = target[0].as_real();
        for position in self.bank.level(view, level) {
            let item = self.bank.items(view)[position];
            let own = (self.bank.value(item, scope, 0).as_real() / wanted - 1.0).abs();
            if own < error {
                error = own;
                self.solve(id, level, |bank| bank.term(item.entry));
            }
        }
        self.bank.charge(0, 1_000);
        self.goals[id].error = Some(error);
    }

    /// Without exact outputs there is nothing to aim at.
    fn try_every_behaviour(&mut self, view: ViewId) {
        let mut cost = 0;
        while cost <= self.bound && !self.is_over() {
            for position in self.bank.level(view, cost) {
                let entry = self.bank.items(view)[position].entry;
                self.propose(None, cost, |bank| bank.term(entry));
                if self.is_over() {
                    return;
                }
            }
            cost += 1;
        }
    }
}

impl<'a> Goal<'a> {
    pub fn new(
        scope: ScopeId,
        ty: TypeId,
        view: ViewId,
        target: ValueColumn,
        context: Option<GoalContext<'a>>,
    ) -> Self {
        Self {
            scope,
            ty,
            view,
            rows: column::defined(&target),
            target,
            context,
            outside: 0,
            share: 1.0,
            spawned: [0; 2],
            level: 0,
            pending: Vec::new(),
            work: OPENING_WORK,
            index: None,
            branches: Branches::default(),
            recursion: None,
            error: None,
        }
    }

    pub fn key(scope: ScopeId, ty: TypeId, target: &ValueColumn) -> u64 {
        column::fingerprint(target).0 ^ ((scope as u64) << 8 | ty as u64)
    }
}
