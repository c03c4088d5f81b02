//! The decision-list witness: `if guards then action else if ... else default` (Rivest, 1987).
//!
//! *Items* are whatever is decided one by one: rows, or the cells of grids. The learner sees a
//! condition as the set of items where it holds, and an action as the set where it is right. It
//! starts from a default action and adds [clauses](Clause) by sequential covering with a beam, as
//! CN2 does (Clark and Niblett, 1989), until no item is wrong.

mod bits;
mod clause;

pub use bits::{PricedSets, count};

use dreamcoder_language::Deadline;
use foldhash::HashMap;
use smallvec::SmallVec;

use bits::{only_first, overlaps};

/// What an error costs a default action: `ERROR_NATS * ln(1 + wrong items)`.
const ERROR_NATS: f64 = 12.0;

/// What lists are made of.
#[derive(Clone, Copy)]
pub struct Learner<'a> {
    /// All that must come out right.
    pub items: &'a [u64],
    /// Where each holds.
    pub conditions: &'a PricedSets,
    /// Where each is right. Its cost includes that of the clause's own call.
    pub actions: &'a PricedSets,
    /// What a guard costs on top if its condition must fail.
    pub negation: f64,
    /// What each guard after a clause's first costs on top.
    pub conjunction: f64,
    /// The items of each example, if one has many. A clause that one example alone supports is penalised.
    pub examples: &'a [Vec<u64>],
    /// Guards that are likely for an action. They are tried for many more actions than the rest.
    pub hints: &'a dyn Fn(usize) -> Vec<Guards>,
    /// Orders the lists in the beam, lowest first.
    pub rank: &'a dyn Fn(&DecisionList) -> f64,
    /// When to give up.
    pub deadline: &'a Deadline,
}

/// How hard the learner looks.
#[derive(Clone, Copy)]
pub struct CoverPolicy {
    /// The nats that mending all remaining errors is worth. A clause scores its share of that, less its cost.
    pub worth: f64,
    /// The lists in the beam, and the clauses that each is extended by.
    pub width: usize,
    /// How many of the lists in the beam may have the same errors.
    pub alike: usize,
    /// The most clauses in a list.
    pub clauses: usize,
    /// The most guards in a clause.
    pub guards: usize,
    /// How many conditions are tried as a first guard that needs more.
    pub breadth: usize,
    /// So many of the first actions are always tried with all conditions.
    pub fixed_actions: usize,
    /// So are this many of the most promising others.
    pub actions: usize,
    /// How many conditions are looked through for a later guard. A first guard has ten times as many.
    pub reach: usize,
    /// A condition that is not to be used.
    pub banned: Option<usize>,
    /// No list may cost this many nats.
    pub bound: f64,
}

impl Default for CoverPolicy {
    /// A greedy search for clauses with one guard.
    fn default() -> Self {
        Self {
            worth: 60.0,
            width: 1,
            alike: 5,
            clauses: 8,
            guards: 1,
            breadth: 1,
            fixed_actions: 0,
            actions: 8,
            reach: 1 << 20,
            banned: None,
            bound: f64::INFINITY,
        }
    }
}

/// Conditions by position, each with whether it must hold or fail.
pub type Guards = SmallVec<[(usize, bool); 3]>;

/// An action, for the items that pass all guards and that no earlier clause has taken.
#[derive(Clone)]
pub struct Clause {
    /// A conjunction.
    pub guards: Guards,
    /// By position.
    pub action: usize,
    /// In nats.
    pub cost: f64,
}

/// Clauses in front of a default.
#[derive(Clone)]
pub struct DecisionList {
    /// The first that applies to an item decides it.
    pub clauses: Vec<Clause>,
    /// The action for the items that no clause takes.
    pub default: usize,
    /// In nats.
    pub cost: f64,
    /// The items that no clause takes.
    open: Vec<u64>,
    /// Those of them that the default has wrong.
    wrong: Vec<u64>,
}

impl DecisionList {
    /// How many items it has wrong.
    pub fn errors(&self) -> u32 {
        count(&self.wrong)
    }

    /// Its cost with a penalty for its errors, which stands for the clauses still to come.
    pub fn loss(&self) -> f64 {
        self.cost + ERROR_NATS * f64::from(self.errors()).ln_1p()
    }
}

impl Learner<'_> {
    /// The `count` actions of `candidates` that are most right for their cost, best first.
    pub fn best_defaults(&self, candidates: std::ops::Range<usize>, count: usize) -> Vec<usize> {
        let (right, all) = (overlaps(&self.actions.bits, self.items), bits::count(self.items));
        let mut best = Vec::new();
        for action in candidates {
            let loss =
                ERROR_NATS * f64::from(all - right[action]).ln_1p() + self.actions.costs[action];
            clause::keep_best(&mut best, count, -loss, action);
        }
        best.into_iter().map(|(_, action)| action).collect()
    }

    /// Builds lists on the `defaults`, each an action with its cost as a default, and shows `visit`
    /// every list in the beam, with errors or without. Returns the work that it took.
    pub fn learn(
        &self,
        defaults: impl IntoIterator<Item = (usize, f64)>,
        policy: &CoverPolicy,
        mut visit: impl FnMut(&DecisionList),
    ) -> u64 {
        let start = |(default, cost)| {
            let (open, wrong) =
                (self.items.to_vec(), only_first(self.items, self.actions.get(default)));
            DecisionList { clauses: Vec::new(), default, cost, open, wrong }
        };
        let (mut beam, mut work): (Vec<_>, _) = (defaults.into_iter().map(start).collect(), 0);
        while !beam.is_empty() {
            beam.iter().for_each(&mut visit);
            beam.retain(|list| list.errors() > 0 && list.clauses.len() < policy.clauses);
            let mut longer = Vec::new();
            for list in beam.iter().take_while(|_| !self.deadline.has_passed()) {
                let clauses = clause::best(self, policy, list, &mut work).into_iter();
                let clauses = clauses.filter(|clause| list.cost + clause.cost < policy.bound);
                let lists = clauses.map(|clause| self.extended(list, clause));
                longer.extend(lists.map(|list| ((self.rank)(&list), list)));
            }
            longer.sort_by(|a, b| a.0.total_cmp(&b.0));
            work += 300 * longer.len() as u64;
            // Few lists with the same errors, so that one cheap start does not fill the beam.
            let (mut counts, mut unfinished) = (HashMap::<Vec<u64>, usize>::default(), 0);
            let is_kept = |list: &DecisionList| {
                let alike = counts.entry(list.wrong.clone()).or_default();
                *alike += 1;
                if list.errors() == 0 {
                    return *alike <= policy.width;
                }
                unfinished += usize::from(*alike <= policy.alike);
                *alike <= policy.alike && unfinished <= policy.width
            };
            beam = longer.into_iter().map(|(_, list)| list).filter(is_kept).collect();
        }
        work
    }

    fn extended(&self, list: &DecisionList, clause: Clause) -> DecisionList {
        let taken = self.passing(&clause.guards, &list.open);
        DecisionList {
            default: list.default,
            cost: list.cost + clause.cost,
            open: only_first(&list.open, &taken),
            wrong: only_first(&list.wrong, &taken),
            clauses: list.clauses.iter().cloned().chain([clause]).collect(),
        }
    }

    /// Those of the `open` items that pass all `guards`.
    fn passing(&self, guards: &Guards, open: &[u64]) -> Vec<u64> {
        let mut items = open.to_vec();
        for &(condition, holds) in guards {
            let flip = if holds { 0 } else { u64::MAX };
            let set = self.conditions.get(condition);
            items.iter_mut().zip(set).for_each(|(word, set)| *word &= set ^ flip);
        }
        items
    }

    fn clause(&self, action: usize, guards: Guards) -> Clause {
        let each = guards.iter().map(|&(condition, holds)| {
            self.conditions.costs[condition] + if holds { 0.0 } else { self.negation }
        });
        let joining = self.conjunction * guards.len().saturating_sub(1) as f64;
        Clause { cost: self.actions.costs[action] + each.sum::<f64>() + joining, guards, action }
    }
}
