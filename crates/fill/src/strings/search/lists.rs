//! Decision lists over rows, whose actions are the rules of a pool.

use dreamcoder_search::decision_list::{CoverPolicy, DecisionList, Learner, PricedSets};
use dreamcoder_search::{Code, SearchContext};

use super::conditions::{Condition, Set};
use super::trial::unsplit;
use super::vocabulary::Vocabulary;
use crate::strings::ranking::penalty;

/// About the nats of a condition.
pub const BRANCH: f64 = 14.0;
/// The lists in the beam, and how many complete ones are kept.
const BEAM: usize = 32;
const LISTS: usize = 24;

/// A rule for some of the rows.
pub struct Pooled {
    pub code: Code,
    pub fits: Set,
    /// The probes where its result is unlike its examples'.
    pub odd: Set,
    /// Whether it spells out most of its outputs.
    pub is_made_up: bool,
}

/// What lists are made of, and the rows that they are for.
pub struct Lists<'a> {
    pub pool: &'a [Pooled],
    pub conditions: &'a [Condition],
    pub vocabulary: &'a Vocabulary,
    pub examples: Set,
    pub probes: Set,
}

impl Lists<'_> {
    /// The best that serve all examples.
    pub fn best(&self, context: &mut SearchContext<'_>) -> Option<Vec<DecisionList>> {
        let Self { examples, probes, .. } = *self;
        let (mut conditions, mut actions) = (PricedSets::default(), PricedSets::default());
        for Condition { code, holds, fails } in self.conditions {
            let is_split = holds & probes != 0 && probes & !holds & !fails != 0;
            let unsplit = if is_split { 0.0 } else { unsplit(probes.count_ones() as usize) };
            conditions
                .push([(holds & examples) as u64], self.vocabulary.of("if") + code.cost + unsplit);
        }
        self.pool.iter().for_each(|rule| actions.push([rule.fits as u64], rule.code.cost));
        let rank = |list: &DecisionList| list.loss() + penalty(self.odd_probes(list).into());
        let learner = Learner {
            items: &[examples as u64],
            conditions: &conditions,
            actions: &actions,
            negation: 0.0,
            conjunction: 0.0,
            examples: &[],
            hints: &|_| Vec::new(),
            rank: &rank,
            deadline: context.deadline(),
        };
        let policy =
            CoverPolicy { width: BEAM, clauses: 7, actions: BEAM, ..CoverPolicy::default() };
        let defaults = learner.best_defaults(0..self.pool.len(), BEAM).into_iter();
        let mut complete = Vec::new();
        let work =
            learner.learn(defaults.map(|rule| (rule, actions.costs[rule])), &policy, |list| {
                // A branch for each example only lists them, unless the branches work their outputs out.
                let made_up =
                    self.branches(list).into_iter().filter(|&(rule, _)| self.pool[rule].is_made_up);
                let is_listing =
                    list.clauses.len() + 1 >= examples.count_ones() as usize && made_up.count() > 1;
                if list.errors() == 0 && !list.clauses.is_empty() && !is_listing {
                    complete.push((rank(list), list.clone()));
                }
            });
        complete.sort_by(|a, b| a.0.total_cmp(&b.0));
        context
            .spend(work)
            .then(|| complete.into_iter().take(LISTS).map(|(_, list)| list).collect())
    }

    /// The rule of each branch, the default last, with the rows that it gets. A row on which a
    /// condition fails gets none.
    pub fn branches(&self, list: &DecisionList) -> Vec<(usize, Set)> {
        let mut left = self.examples | self.probes;
        let mut branches = Vec::from_iter(list.clauses.iter().map(|clause| {
            let (condition, side) = clause.guards[0];
            let Condition { holds, fails, .. } = self.conditions[condition];
            let taken = left & !fails & if side { holds } else { !holds };
            left &= !taken & !fails;
            (clause.action, taken)
        }));
        branches.push((list.default, left));
        branches
    }

    /// `list` as code, with one of the `rules` in each branch.
    pub fn write(&self, list: &DecisionList, rules: &[Code]) -> Code {
        list.clauses.iter().zip(rules).rfold(
            rules[rules.len() - 1].clone(),
            |rest, (clause, rule)| {
                let (condition, side) = clause.guards[0];
                let [then, otherwise] = if side { [rule, &rest] } else { [&rest, rule] };
                self.vocabulary.call("if", &[&self.conditions[condition].code, then, otherwise])
            },
        )
    }

    /// How many probes get an odd result or none. While there are errors the default may yet lose its rows.
    fn odd_probes(&self, list: &DecisionList) -> u32 {
        let branches = self.branches(list);
        let lost = branches.iter().fold(self.probes, |lost, (_, taken)| lost & !taken);
        let settled = &branches[..branches.len() - usize::from(list.errors() > 0)];
        settled
            .iter()
            .fold(lost, |odd, &(rule, taken)| odd | self.pool[rule].odd & taken)
            .count_ones()
    }
}
