//! A beam search for lists of conditions that hand each example to a rule that fits it.

use dreamcoder_language::deduction::Host;
use foldhash::HashMap;

use super::conditions::{Condition, Set};
use super::trial::unsplit;
use super::vocabulary::{Code, Vocabulary};
use crate::strings::ranking::penalty;

/// About the nats of a condition.
pub const BRANCH: f64 = 14.0;
const MOST_BRANCHES: usize = 8;
/// How many lists are extended, and how many of those may leave the same examples.
const BEAM: usize = 32;
const ALIKE: usize = 5;
/// How many complete lists are kept.
const LISTS: usize = 24;
const CHOICE_WORK: u64 = 15;

/// A rule for some of the rows.
pub struct Pooled {
    pub code: Code,
    pub fits: Set,
    /// The probes where its result is unlike its examples'.
    pub odd: Set,
    /// Whether it spells out most of its outputs.
    pub is_made_up: bool,
}

/// The rule at a position in the pool, for the rows `taken` by a condition or by its opposite.
#[derive(Clone, Copy)]
pub struct Branch {
    pub rule: usize,
    pub taken: Set,
    guard: Option<(usize, bool)>,
}

pub struct List {
    pub branches: Vec<Branch>,
    /// The rows that no branch has taken.
    left: Set,
    cost: f64,
    /// How many probes get an odd result or none.
    odd: u32,
}

impl List {
    /// As code, with one of the `rules` in each branch.
    pub fn write(&self, rules: &[Code], conditions: &[Condition], vocabulary: &Vocabulary) -> Code {
        let guarded = self
            .branches
            .iter()
            .zip(rules)
            .filter_map(|(branch, rule)| Some((branch.guard?, rule)));
        guarded.rfold(rules[rules.len() - 1].clone(), |rest, ((condition, side), rule)| {
            let [then, otherwise] = if side { [rule, &rest] } else { [&rest, rule] };
            vocabulary.call("if", &[&conditions[condition].code, then, otherwise])
        })
    }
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
    pub fn best(&self, host: &mut dyn Host) -> Option<Vec<List>> {
        let left = self.examples | self.probes;
        let mut open = vec![List { branches: Vec::new(), left, cost: 0.0, odd: 0 }];
        let mut complete = Vec::new();
        for _ in 0..MOST_BRANCHES {
            let mut longer = Vec::new();
            for list in &open {
                if !list.branches.is_empty() {
                    complete.extend(self.extended(list, list.left, None, 0.0));
                }
                self.add_guarded(list, &mut longer);
                let choices = self.conditions.len() * (10 + self.pool.len());
                host.spend(CHOICE_WORK * choices as u64).then_some(())?;
            }
            self.sort(&mut longer);
            // Some of each remainder, so that one cheap start does not fill the beam.
            let mut counts = HashMap::<Set, usize>::default();
            longer.retain(|list| {
                let count = counts.entry(list.left & self.examples).or_default();
                *count += 1;
                *count <= ALIKE
            });
            longer.truncate(BEAM);
            open = longer;
        }
        // A branch for each example is a list of them, unless they work their outputs out.
        complete.retain(|list| {
            let made_up = list.branches.iter().filter(|branch| self.pool[branch.rule].is_made_up);
            list.branches.len() < self.examples.count_ones() as usize || made_up.count() <= 1
        });
        self.sort(&mut complete);
        complete.truncate(LISTS);
        Some(complete)
    }

    /// Adds to `longer` what `list` becomes by each condition that takes some of its examples.
    fn add_guarded(&self, list: &List, longer: &mut Vec<List>) {
        let Self { examples, probes, .. } = *self;
        let branching = self.vocabulary.cost("if");
        for (position, Condition { code, holds, fails }) in self.conditions.iter().enumerate() {
            let is_split = holds & probes != 0 && probes & !holds & !fails != 0;
            let unsplit_penalty =
                if is_split { 0.0 } else { unsplit(probes.count_ones() as usize) };
            let cost = branching + code.cost + unsplit_penalty;
            for (side, taken) in [(true, list.left & holds), (false, list.left & !holds & !fails)] {
                if taken & examples != 0 && list.left & examples & !taken != 0 {
                    longer.extend(self.extended(list, taken, Some((position, side)), cost));
                }
            }
        }
    }

    /// `list` with the best rule that fits the rows `taken`, under a `guard` of this `cost`.
    fn extended(
        &self,
        list: &List,
        taken: Set,
        guard: Option<(usize, bool)>,
        cost: f64,
    ) -> Option<List> {
        let rank = |rule: &Pooled| rule.code.cost + penalty((rule.odd & taken).count_ones().into());
        let fitting =
            (0..).zip(self.pool).filter(|(_, rule)| taken & self.examples & !rule.fits == 0);
        let (rule, pooled) = fitting.min_by(|a, b| rank(a.1).total_cmp(&rank(b.1)))?;
        let lost = guard.map_or(0, |(condition, _)| self.conditions[condition].fails);
        Some(List {
            branches: [&list.branches[..], &[Branch { rule, taken, guard }]].concat(),
            left: list.left & !taken & !lost,
            cost: list.cost + pooled.code.cost + cost,
            odd: list.odd + (pooled.odd & taken | lost & list.left).count_ones(),
        })
    }

    fn sort(&self, lists: &mut [List]) {
        let rank = |list: &List| {
            let left = f64::from((list.left & self.examples).count_ones());
            list.cost + penalty(list.odd.into()) + BRANCH * left.ln_1p()
        };
        lists.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    }
}
