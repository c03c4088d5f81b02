//! Choosing the next clause of a decision list.
//!
//! A clause must be right on every open item that it takes. Its score is
//! `worth * mended / errors - cost`. Guards are added one at a time by information gain, as in FOIL
//! (Quinlan, 1990).

use super::bits::{both, count, only_first, overlaps};
use super::{Clause, CoverPolicy, DecisionList, Guards, Learner};

/// What a clause costs on top if one example alone supports it.
const LONELY_NATS: f64 = 8.0;
/// For each unit of breadth, this many actions are tried with their hints.
const HINTED: usize = 300;

/// The best clauses to go on from `list` with, best first.
pub fn best(
    learner: &Learner<'_>,
    policy: &CoverPolicy,
    list: &DecisionList,
    work: &mut u64,
) -> Vec<Clause> {
    let each = policy.worth / f64::from(list.errors());
    let mut search = ClauseSearch { learner, policy, list, each, work, best: Vec::new() };
    let mends = search.overlaps(&learner.actions.bits, &list.wrong);
    let promise = |action: usize| each * f64::from(mends[action]) - learner.actions.costs[action];
    let others = (policy.fixed_actions..mends.len()).filter(|&action| mends[action] > 0);
    let mut others: Vec<_> = others.map(|action| (promise(action), action)).collect();
    others.sort_by(|a, b| b.0.total_cmp(&a.0));
    *search.work += 60 * others.len() as u64;
    for &(_, action) in others.iter().take(HINTED * policy.breadth) {
        let hints = (learner.hints)(action).into_iter();
        for guards in hints.filter(|guards| Some(guards[0].0) != policy.banned) {
            *search.work += 200 + 4 * list.open.len() as u64;
            search.consider(learner.clause(action, guards));
        }
    }
    let promising = others.iter().take(policy.actions).map(|&(_, action)| action);
    for action in (0..policy.fixed_actions).chain(promising) {
        search.refine(&learner.clause(action, Guards::new()));
    }
    search.best.into_iter().map(|(_, clause)| clause).collect()
}

struct ClauseSearch<'a> {
    learner: &'a Learner<'a>,
    policy: &'a CoverPolicy,
    list: &'a DecisionList,
    /// The nats that mending one item is worth.
    each: f64,
    work: &'a mut u64,
    /// The best clauses so far, with their scores.
    best: Vec<(f64, Clause)>,
}

impl ClauseSearch<'_> {
    /// Tries `clause` with one more guard.
    fn refine(&mut self, clause: &Clause) {
        let Self { learner, policy, list, each, .. } = *self;
        let (taken, right) =
            (learner.passing(&clause.guards, &list.open), learner.actions.get(clause.action));
        let (good, bad) = (both(&both(&taken, &list.wrong), right), only_first(&taken, right));
        let [all_good, all_bad] = [count(&good), count(&bad)];
        let least = self.best.get(policy.width - 1).map_or(f64::NEG_INFINITY, |last| last.0);
        let is_hopeless = all_good == 0 || each * f64::from(all_good) - clause.cost < least + 2.0;
        if is_hopeless || learner.deadline.has_passed() {
            return;
        }
        let (reach, breadth) = if clause.guards.is_empty() {
            (10 * policy.reach, policy.breadth)
        } else {
            (policy.reach, 1)
        };
        let costs = &learner.conditions.costs[..reach.min(learner.conditions.costs.len())];
        let sets = &learner.conditions.bits[..costs.len() * taken.len()];
        let [goods, bads] = [&good, &bad].map(|items| self.overlaps(sets, items));
        let before = (f64::from(all_good) / f64::from(all_good + all_bad)).ln();
        // The guards that leave no bad item, and those that gain most information toward that.
        let (mut pure, mut telling) = (Vec::new(), Vec::new());
        for (position, &cost) in costs.iter().enumerate() {
            let (good, bad) = (goods[position], bads[position]);
            for (holds, good, bad, own) in [
                (true, good, bad, cost),
                (false, all_good - good, all_bad - bad, cost + learner.negation),
            ] {
                let (guard, score) = ((position, holds), each * f64::from(good) - own);
                if good == 0 || score - clause.cost < least {
                    continue;
                }
                if bad == 0 {
                    keep_best(&mut pure, policy.width.max(4), score, guard);
                } else if 10 * bad < 9 * all_bad
                    && clause.guards.len() + 1 < policy.guards
                    && telling.get(breadth - 1).is_none_or(|last: &(f64, _)| score > last.0)
                {
                    let purity = 1.0 - (f64::from(good) / f64::from(good + bad)).ln() / before;
                    keep_best(&mut telling, breadth, each * f64::from(good) * purity - own, guard);
                }
            }
        }
        *self.work += 12 * costs.len() as u64;
        let with = |(_, guard): (f64, (usize, bool))| {
            let guards = clause.guards.iter().copied().chain([guard]).collect();
            (Some(guard.0) != policy.banned).then(|| learner.clause(clause.action, guards))
        };
        pure.into_iter().filter_map(with).for_each(|clause| self.consider(clause));
        telling.into_iter().filter_map(with).for_each(|clause| self.refine(&clause));
    }

    fn consider(&mut self, clause: Clause) {
        let Self { learner, list, .. } = *self;
        let taken = learner.passing(&clause.guards, &list.open);
        if taken
            .iter()
            .zip(learner.actions.get(clause.action))
            .any(|(taken, right)| taken & !right != 0)
        {
            return;
        }
        let mended = both(&taken, &list.wrong);
        let is_mended = |example: &&Vec<u64>| example.iter().zip(&mended).any(|(a, b)| a & b != 0);
        let is_lonely = learner.examples.iter().filter(is_mended).count() == 1;
        let score = self.each * f64::from(count(&mended)) - clause.cost;
        if count(&mended) > 0 {
            let score = score - if is_lonely { LONELY_NATS } else { 0.0 };
            keep_best(&mut self.best, self.policy.width, score, clause);
        }
    }

    fn overlaps(&mut self, sets: &[u64], wanted: &[u64]) -> Vec<u32> {
        *self.work += (sets.len() / 2 + 3 * sets.len() / wanted.len()) as u64;
        overlaps(sets, wanted)
    }
}

/// Keeps the `count` highest scores, best first.
#[inline]
pub fn keep_best<T>(best: &mut Vec<(f64, T)>, count: usize, score: f64, item: T) {
    if best.get(count - 1).is_none_or(|last| score > last.0) {
        best.insert(best.partition_point(|other| other.0 >= score), (score, item));
        best.truncate(count);
    }
}
