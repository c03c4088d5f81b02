//! Choosing the next rule of a cover.
//!
//! It must be right wherever no rule before it applies, and should mend much of what the back layer
//! has wrong for few nats. Its conditions are added one at a time, each the most telling.

use dreamcoder_language::{Deadline, Grid};

use super::bits::{both, count, only_first, overlaps};
use super::rule::{Action, Guard, Rule};
use super::sets::CellSets;
use super::writer::Writer;

const MAX_GUARDS: usize = 3;
/// What a rule costs on top if one example alone speaks for it.
const LONELY_NATS: f64 = 8.0;

/// How rules are sought.
#[derive(Clone, Copy)]
pub struct Policy {
    /// The nats that mending all that is left is worth.
    pub worth: f64,
    /// How many conditions are tried as a rule's first.
    pub breadth: usize,
    /// How many pieces are tried with all conditions.
    pub sources: usize,
}

/// What stays the same through one greedy pass.
pub struct Attempt<'a> {
    pub sets: &'a CellSets,
    pub writer: &'a Writer<'a>,
    pub policy: Policy,
    pub banned: Option<usize>,
    /// How many conditions are looked through for those after a rule's first.
    pub reach: usize,
    pub deadline: &'a Deadline,
}

struct Choice<'a> {
    attempt: &'a Attempt<'a>,
    /// The cells that no rule has taken, and those of them that the back layer has wrong.
    open: &'a [u64],
    wrong: &'a [u64],
    /// The nats that mending one cell is worth.
    each: f64,
    work: &'a mut u64,
    /// The best rule so far, and its score.
    best: Option<(f64, Rule)>,
}

impl Attempt<'_> {
    /// The best rule for the `open` cells, of which some are `wrong`.
    pub fn choose(&self, open: &[u64], wrong: &[u64], work: &mut u64) -> Option<Rule> {
        let each = self.policy.worth / f64::from(count(wrong));
        Choice { attempt: self, open, wrong, each, work, best: None }.run()
    }

    fn rule(&self, action: Action, guards: Vec<Guard>) -> Rule {
        Rule::new(action, guards, self.sets, self.writer)
    }
}

impl Choice<'_> {
    fn run(mut self) -> Option<Rule> {
        let attempt @ &Attempt { sets, policy, banned, .. } = self.attempt;
        let mends = self.overlaps(&sets.right, self.wrong);
        let promise =
            |source: usize| self.each * f64::from(mends[source]) - sets.sources[source].code.nats;
        let mut sources: Vec<_> = (0..mends.len())
            .filter(|&source| mends[source] > 0)
            .map(|source| (promise(source), source))
            .collect();
        sources.sort_by(|a, b| b.0.total_cmp(&a.0));
        *self.work += 60 * sources.len() as u64;

        // Most pieces are right just where they have ink, or where they have it on the input's background.
        for &(_, source) in sources.iter().take(300 * policy.breadth) {
            let Some(ink) = sets.sources[source].ink.filter(|&ink| Some(ink) != banned) else {
                continue;
            };
            let on_input = sets.sources[0]
                .ink
                .into_iter()
                .flat_map(|input| [false, true].map(|holds| vec![(ink, true), (input, holds)]));
            for guards in [vec![(ink, true)]].into_iter().chain(on_input) {
                *self.work += 200 + 4 * sets.words as u64;
                self.consider(attempt.rule(Action::Copy(source), guards));
            }
        }
        let copies = sources.iter().take(policy.sources).map(|source| Action::Copy(source.1));
        for action in (0..Grid::COLORS as u8).map(Action::Paint).chain(copies) {
            self.refine(&attempt.rule(action, Vec::new()));
        }
        self.best.map(|best| best.1)
    }

    /// Tries `rule` with one more guard.
    fn refine(&mut self, rule: &Rule) {
        let attempt @ &Attempt { sets, policy, banned, reach, .. } = self.attempt;
        let (cells, right, each) =
            (rule.cells(self.open, sets), rule.action.right(sets), self.each);
        let (good, bad) = (both(&both(&cells, self.wrong), right), only_first(&cells, right));
        let [all_good, all_bad] = [count(&good), count(&bad)];
        let floor = self.best.as_ref().map_or(f64::NEG_INFINITY, |best| best.0);
        if all_good == 0
            || each * f64::from(all_good) - rule.nats < floor + 2.0
            || attempt.deadline.has_passed()
        {
            return;
        }
        let (reach, breadth) =
            if rule.guards.is_empty() { (10 * reach, policy.breadth) } else { (reach, 1) };
        let reach = reach.min(sets.conditions.len());
        let [goods, bads] =
            [&good, &bad].map(|cells| self.overlaps(&sets.holds[..reach * sets.words], cells));
        let negation = attempt.writer.price("not");
        let before = (f64::from(all_good) / f64::from(all_good + all_bad)).ln();
        let (mut pure, mut telling) = (Vec::new(), Vec::new());
        for (position, condition) in sets.conditions[..reach].iter().enumerate() {
            let (good, bad) = (goods[position], bads[position]);
            for (holds, good, bad, own) in [
                (true, good, bad, condition.nats),
                (false, all_good - good, all_bad - bad, condition.nats + negation),
            ] {
                let (guard, score) = ((position, holds), each * f64::from(good) - own);
                if good == 0 || score - rule.nats < floor {
                    continue;
                }
                if bad == 0 {
                    keep_best(&mut pure, 4, score, guard);
                } else if 10 * bad < 9 * all_bad
                    && rule.guards.len() + 1 < MAX_GUARDS
                    && telling.get(breadth - 1).is_none_or(|last: &(f64, _)| score > last.0)
                {
                    let purity = 1.0 - (f64::from(good) / f64::from(good + bad)).ln() / before;
                    keep_best(&mut telling, breadth, each * f64::from(good) * purity - own, guard);
                }
            }
        }
        *self.work += 12 * reach as u64;
        let with = |(_, guard): (f64, Guard)| {
            let guards = [&rule.guards[..], &[guard]].concat();
            (Some(guard.0) != banned).then(|| attempt.rule(rule.action, guards))
        };
        pure.into_iter().filter_map(with).for_each(|rule| self.consider(rule));
        telling.into_iter().filter_map(with).for_each(|rule| self.refine(&rule));
    }

    fn consider(&mut self, rule: Rule) {
        let sets = self.attempt.sets;
        let cells = rule.cells(self.open, sets);
        if cells.iter().zip(rule.action.right(sets)).any(|(cells, right)| cells & !right != 0) {
            return;
        }
        let mended = both(&cells, self.wrong);
        let is_mended = |case: &&Vec<u64>| case.iter().zip(&mended).any(|(a, b)| a & b != 0);
        let cases = sets.cases.iter().filter(is_mended).count();
        let score = self.each * f64::from(count(&mended))
            - rule.nats
            - if cases == 1 { LONELY_NATS } else { 0.0 };
        if cases > 0 && self.best.as_ref().is_none_or(|best| score > best.0) {
            self.best = Some((score, rule));
        }
    }

    fn overlaps(&mut self, sets: &[u64], wanted: &[u64]) -> Vec<u32> {
        *self.work += (sets.len() / 2 + 3 * sets.len() / wanted.len()) as u64;
        overlaps(sets, wanted)
    }
}

/// Keeps the `count` highest scores, best first.
#[inline]
fn keep_best<T>(best: &mut Vec<(f64, T)>, count: usize, score: f64, item: T) {
    if best.get(count - 1).is_none_or(|last| score > last.0) {
        best.insert(best.partition_point(|other| other.0 >= score), (score, item));
        best.truncate(count);
    }
}
