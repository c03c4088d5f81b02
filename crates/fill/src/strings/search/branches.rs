//! Rules with conditions, for examples that are of several kinds.
//!
//! Examples join a cluster as long as one rule serves them all. That gives a pool of rules, from
//! which [`Lists`] are made.

use dreamcoder_search::Code;
use foldhash::HashMap;

use super::TextSearch;
use super::conditions::{self, Set, first};
use super::lists::{BRANCH, Lists, Pooled};
use crate::strings::ops::pattern::is_alphanumeric;
use crate::strings::ranking::OutputProfile;
use crate::strings::spelling::{REWORDING, for_each_literal};

/// The examples that a search begins with, and the most that it grows to by counterexamples.
const FIRST_EXAMPLES: usize = 10;
const MOST_EXAMPLES: usize = 64;
/// With up to so many examples, each begins a cluster, even if another has taken it in.
const FEW: usize = 4;
/// How many rules of each cluster join the pool.
const POOLED: usize = 3;

/// The search on some examples, which with all the probes are its rows.
struct Branching<'s, 'a, 'c> {
    search: &'s mut TextSearch<'a, 'c>,
    rows: Vec<usize>,
    examples: usize,
    effort: u64,
    pool: Vec<Pooled>,
    /// The rules for some examples and probes.
    solved: HashMap<Set, Vec<Code>>,
}

impl TextSearch<'_, '_> {
    /// Rules with conditions that fit all examples. Each branch gets so much `effort`.
    pub fn branches(&mut self, effort: u64) -> Option<Vec<Code>> {
        let all = Vec::from_iter(self.rows.examples());
        let (mut chosen, mut pool) = (self.some_of(&all, FIRST_EXAMPLES), Vec::new());
        loop {
            let rows = chosen.iter().copied().chain(self.rows.probes()).collect();
            let (examples, solved) = (chosen.len(), HashMap::default());
            let mut branching =
                Branching { search: self, rows, examples, effort, pool: Vec::new(), solved };
            pool.into_iter().for_each(|rule| branching.add(rule));
            let mut rules = branching.run()?;
            pool = branching.pool.into_iter().map(|pooled| pooled.code).collect();
            let Some(best) = rules.first() else { return Some(rules) };
            let misfits: Vec<_> = self
                .trial
                .misfits(&best.term, &all)
                .filter(|row| !chosen.contains(row))
                .take(200)
                .collect();
            if misfits.is_empty() || chosen.len() + FEW > MOST_EXAMPLES {
                rules.retain(|rule| self.trial.misfits(&rule.term, &all).next().is_none());
                return Some(rules);
            }
            chosen.extend(self.some_of(&misfits, FEW));
        }
    }
}

impl Branching<'_, '_, '_> {
    fn run(&mut self) -> Option<Vec<Code>> {
        self.cluster()?;
        let sheet = self.search.sheet(&self.rows[..self.examples], &self.rows[self.examples..]);
        let conditions = conditions::propose(&sheet, self.search.context)?;
        let (examples, vocabulary) = (first(self.examples), self.search.vocabulary);
        let probes = first(self.rows.len()) & !examples;
        let pool = std::mem::take(&mut self.pool);
        let lists = Lists { pool: &pool, conditions: &conditions, vocabulary, examples, probes };
        let mut rules = Vec::new();
        for (position, list) in lists.best(self.search.context)?.iter().enumerate() {
            let branches = lists.branches(list);
            let pooled: Vec<_> =
                branches.iter().map(|&(rule, _)| pool[rule].code.clone()).collect();
            rules.push(lists.write(list, &pooled));
            // Now that each branch has its own examples and probes, it may have better rules.
            let served =
                branches.iter().enumerate().filter(|(_, (_, taken))| taken & examples != 0);
            for (index, &(_, taken)) in served.filter(|_| position < 2) {
                for rule in self.solve(taken)?.into_iter().take(2 * POOLED) {
                    let mut codes = pooled.clone();
                    codes[index] = rule;
                    rules.push(lists.write(list, &codes));
                }
            }
        }
        self.pool = pool;
        Some(rules)
    }

    fn cluster(&mut self) -> Option<()> {
        let probes = first(self.rows.len()) & !first(self.examples);
        for seed in 0..self.examples {
            let is_served = |pool: &[Pooled], row: usize| {
                pool.iter().any(|rule| rule.fits >> row & 1 == 1 && rule.fits.count_ones() > 2)
            };
            if self.examples > FEW && is_served(&self.pool, seed) {
                continue;
            }
            let (mut cluster, mut cost) = (0, f64::MAX);
            let mut others: Vec<_> =
                (0..self.examples).cycle().skip(seed).take(self.examples).collect();
            others[1..].sort_by_key(|&row| is_served(&self.pool, row));
            for row in others {
                let larger: Set = cluster | 1 << row;
                if cluster >> row & 1 == 1 || larger == first(self.examples) {
                    continue;
                }
                let rules = self.solve(larger | probes)?;
                rules.iter().take(POOLED).for_each(|rule| self.add(rule.clone()));
                // The rule may grow by a condition and a rule for the new example.
                if let Some(best) = rules.first().filter(|best| best.cost < cost + 2.0 * BRANCH) {
                    (cluster, cost) = (larger | self.fits(best), best.cost);
                }
            }
        }
        Some(())
    }

    fn solve(&mut self, rows: Set) -> Option<Vec<Code>> {
        if !self.solved.contains_key(&rows) {
            let among = |range: std::ops::Range<usize>| {
                range.filter(|row| rows >> row & 1 == 1).map(|row| self.rows[row])
            };
            let examples: Vec<_> = among(0..self.examples).collect();
            let probes: Vec<_> = among(self.examples..self.rows.len())
                .take(self.search.settings.probes / 2 + 1)
                .collect();
            let rules = self.search.plain(&examples, &probes, self.effort)?;
            self.solved.insert(rows, rules);
        }
        Some(self.solved[&rows].clone())
    }

    fn fits(&mut self, rule: &Code) -> Set {
        let examples = &self.rows[..self.examples];
        let misfits: Vec<_> = self.search.trial.misfits(&rule.term, examples).collect();
        set_of(examples.iter().map(|row| !misfits.contains(row)))
    }

    fn add(&mut self, code: Code) {
        if self.pool.iter().any(|known| known.code.term == code.term) {
            return;
        }
        let fits = self.fits(&code);
        let fitted = (0..self.examples).filter(|row| fits >> row & 1 == 1);
        let rows = self.search.rows;
        let cases: Vec<_> = rows.cases(fitted.map(|row| self.rows[row])).collect();
        let results = self.search.trial.results::<String>(&code.term, rows.probes());
        let odd = set_of(rows.anomaly(&OutputProfile::of(&cases), &results).map(|odd| odd > 0.5))
            << self.examples;
        let letters = |text: &str| text.chars().filter(|&c| is_alphanumeric(c)).count();
        let mut spelled = 0;
        for_each_literal(&code.term, "", &mut |parent, text| {
            if ["", "concat", "replace", REWORDING, "number"].contains(&parent) {
                spelled += letters(text);
            }
        });
        let is_made_up = cases.iter().all(|(_, output)| 2 * spelled >= letters(output));
        self.pool.push(Pooled { code, fits, odd, is_made_up });
    }
}

fn set_of(members: impl Iterator<Item = bool>) -> Set {
    members.enumerate().map(|(row, is_member)| Set::from(is_member) << row).sum()
}
