//! Goals, and the scheduler that shares the work among them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dreamcoder_language::Term;
use dreamcoder_language::eval::Node;
use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::branch::Branches;
use super::recursion::{Recursion, Skeleton};
use crate::Bidirectional;
use crate::bank::column::{self, RowSet, ValueColumn};
use crate::bank::rules::{Argument, GroundRule, TypeId};
use crate::bank::{
    Bank, BankHead, Cost, EntryId, MAX_COST, ProducerId, ROOT, ScopeId, ViewId, bound_after,
};
use crate::bidirectional::parts::SpellingParts;
use crate::meter::Meter;
use crate::verifier::Verifier;

/// What a goal is charged up front, so that unpromising ones wait until the search is long.
const OPENING_WORK: u64 = 20_000;

pub type GoalId = usize;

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
    pub branches: Branches<'a>,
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
    pub settings: Bidirectional,
    pub bank: Bank<'a>,
    pub goals: Vec<Goal<'a>>,
    /// Hashes of the goals so far, so that none is pursued twice.
    pub pursued: HashSet<u64>,
    /// The cost beyond which solutions are of no interest.
    pub bound: Cost,
    pub verifier: &'a mut Verifier<'j>,
    pub spelling: SpellingParts,
    /// By production, the compiled [outer arguments](GroundRule::outer_arguments) of inventions.
    pub outer_arguments: HashMap<usize, Vec<Node>>,
    examples: &'a [usize],
    queue: BinaryHeap<Reverse<(u64, GoalId)>>,
    counterexample: Option<usize>,
}

impl<'a, 'j> GoalSearch<'a, 'j> {
    /// `examples` are the task's examples that are the bank's root rows.
    pub fn new(
        settings: Bidirectional,
        bank: Bank<'a>,
        verifier: &'a mut Verifier<'j>,
        examples: &'a [usize],
    ) -> Self {
        let (goals, pursued, queue, spelling, outer_arguments) = Default::default();
        let (bound, counterexample) = (MAX_COST, None);
        Self {
            settings,
            bank,
            goals,
            pursued,
            bound,
            verifier,
            spelling,
            outer_arguments,
            examples,
            queue,
            counterexample,
        }
    }

    /// Returns the meter, and an example to add to the rows if the search should start again.
    pub fn run(mut self) -> (Meter, Option<usize>) {
        let ty = self.bank.rules.output;
        let view = self.bank.view(ROOT, &Argument::root(ty), 0);
        let target = column::padded(self.bank.rows(ROOT).iter().map(|row| row.output));
        self.bank.withhold(view, column::fingerprint(&target).0);
        self.open(Goal::new(ROOT, ty, view, target, None));
        if !self.goals.is_empty() && self.settings.recursion {
            self.open_recursions(0);
        }
        self.pursue();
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
        self.verifier.is_over(&self.bank.meter) || self.counterexample.is_some()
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
            self.bound = self.bound.min(bound_after(cost, log_likelihood));
        } else if !self.verifier.has_solution() {
            self.counterexample = self.verifier.counterexample(self.examples);
        }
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
            if self.goals[id].outside + self.goals[id].level <= self.bound + self.settings.lag {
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
            let Some(stored) = goal.level.checked_sub(self.settings.lag) else { return };
            goal.pending = self.bank.heads(goal.view);
            goal.pending.reverse();
            self.bank.charge(0, 1_000);
            self.scan(id, stored);
            if id == 0 {
                self.spell_outputs(stored);
                self.try_tables(stored);
            }
            return;
        };
        if let BankHead::Rule(rule) = head {
            self.reason_backward(id, rule, cost);
            self.stream(id, producer, rule, cost);
            self.split_rows(id, rule, cost);
        }
    }

    /// Proposes the lookups whose keys cost `cost`. The verifier reads their tables off the examples.
    fn try_tables(&mut self, cost: Cost) {
        for call in self.bank.table_calls(ROOT, cost, |_| self.settings.tables) {
            if self.is_over() {
                break;
            }
            self.bank.charge(1, 0);
            self.propose(None, cost, |_| call);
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
