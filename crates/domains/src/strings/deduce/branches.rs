//! Rules with conditions, for examples that are of several kinds.
//!
//! Examples join a cluster as long as one rule serves them all. That gives a pool of rules, and a
//! beam search finds the lists of conditions that hand each example to a rule that fits it.

use foldhash::HashMap;

use super::conditions::{self, Condition, Set, first};
use super::trial::unsplit;
use super::vocabulary::Code;
use super::{PROBES, Search};
use crate::strings::habits::{Habits, surprise};
use crate::strings::ops::pattern::is_alphanumeric;
use crate::strings::spelling::{REWORDING, for_each_literal};

/// The examples that a search begins with, and the most that it grows to by counterexamples.
const FIRST_EXAMPLES: usize = 10;
const MOST_EXAMPLES: usize = 64;
/// With up to so many examples, each begins a cluster, even if another has taken it in.
const FEW: usize = 4;
/// About the nats of a condition. A cluster's rule may grow by those of a condition and a rule for
/// one more example.
const BRANCH: f64 = 14.0;
/// How many rules of each cluster join the pool.
const POOLED: usize = 3;
const MOST_BRANCHES: usize = 8;
const BEAM: usize = 16;
const LISTS: usize = 24;
const CHOICE_WORK: u64 = 15;

/// A rule for some of the rows.
struct Pooled {
    code: Code,
    fits: Set,
    /// The probes where its result is unlike its examples'.
    odd: Set,
    /// Whether it spells out most of its outputs.
    is_made_up: bool,
}

/// The rule at a position in the pool, for the rows `taken` by a condition or by its opposite.
#[derive(Clone, Copy)]
struct Branch {
    rule: usize,
    taken: Set,
    guard: Option<(usize, bool)>,
}

#[derive(Clone)]
struct List {
    branches: Vec<Branch>,
    left: Set,
    cost: f64,
    odd: u32,
}

impl List {
    fn rank(&self, examples: Set) -> f64 {
        self.cost
            + surprise(self.odd.into())
            + BRANCH * f64::from((self.left & examples).count_ones()).ln_1p()
    }
}

/// The search on some examples, which with all the probes are its rows.
struct Branching<'s, 'a> {
    search: &'s mut Search<'a>,
    rows: Vec<usize>,
    examples: usize,
    effort: u64,
    pool: Vec<Pooled>,
    /// The rules for some examples and probes.
    solved: HashMap<Set, Vec<Code>>,
}

impl Search<'_> {
    /// Rules with conditions that fit all examples. Each branch gets so much `effort`.
    pub fn branches(&mut self, effort: u64) -> Option<Vec<Code>> {
        let all = Vec::from_iter(0..self.rows.outputs.len());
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

impl Branching<'_, '_> {
    fn run(&mut self) -> Option<Vec<Code>> {
        self.cluster()?;
        let sheet = self.search.sheet(&self.rows[..self.examples], &self.rows[self.examples..]);
        let conditions = conditions::propose(&sheet, self.search.host)?;
        let mut rules = Vec::new();
        for (position, list) in self.lists(&conditions)?.iter().enumerate() {
            let pooled: Vec<_> =
                list.branches.iter().map(|branch| self.pool[branch.rule].code.clone()).collect();
            rules.push(self.write(list, &conditions, &pooled));
            // Now that each branch has its own examples and probes, it may have better rules.
            for (index, branch) in list.branches.iter().enumerate().filter(|_| position < 2) {
                for rule in self.solve(branch.taken)?.into_iter().take(2 * POOLED) {
                    let mut codes = pooled.clone();
                    codes[index] = rule;
                    rules.push(self.write(list, &conditions, &codes));
                }
            }
        }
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
            let probes: Vec<_> =
                among(self.examples..self.rows.len()).take(PROBES / 2 + 1).collect();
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
        let odd = set_of(rows.oddness(&Habits::of(&cases), &results).map(|odd| odd > 0.5))
            << self.examples;
        let letters = |text: &str| text.chars().filter(|&c| is_alphanumeric(c)).count();
        let mut spelled = 0;
        for_each_literal(&code.term, "", &mut |parent, text| {
            spelled += if ["", "concat", "replace", REWORDING, "number"].contains(&parent) {
                letters(text)
            } else {
                0
            }
        });
        let is_made_up = cases.iter().all(|(_, output)| 2 * spelled >= letters(output));
        self.pool.push(Pooled { code, fits, odd, is_made_up });
    }

    /// The best lists that serve all examples.
    fn lists(&mut self, conditions: &[Condition]) -> Option<Vec<List>> {
        let (examples, branching) = (first(self.examples), self.search.words.cost("if"));
        let probes = first(self.rows.len()) & !examples;
        let mut open =
            vec![List { branches: Vec::new(), left: examples | probes, cost: 0.0, odd: 0 }];
        let mut complete = Vec::new();
        for _ in 0..MOST_BRANCHES {
            let mut longer = Vec::new();
            for list in &open {
                let extended = |rule: usize, taken: Set, guard, cost: f64, lost: Set| List {
                    branches: [&list.branches[..], &[Branch { rule, taken, guard }]].concat(),
                    left: list.left & !taken & !lost,
                    cost: list.cost + self.pool[rule].code.cost + cost,
                    odd: list.odd + (self.pool[rule].odd & taken | lost & list.left).count_ones(),
                };
                let fitting = |taken: Set| {
                    let rules = (0..self.pool.len())
                        .filter(|&rule| taken & examples & !self.pool[rule].fits == 0);
                    let rank = |&rule: &usize| {
                        self.pool[rule].code.cost
                            + surprise((self.pool[rule].odd & taken).count_ones().into())
                    };
                    rules.min_by(|a, b| rank(a).total_cmp(&rank(b)))
                };
                let last = fitting(list.left).filter(|_| !list.branches.is_empty());
                complete.extend(last.map(|rule| extended(rule, list.left, None, 0.0, 0)));
                for (position, Condition { code, holds, fails }) in conditions.iter().enumerate() {
                    let is_split = holds & probes != 0 && probes & !holds & !fails != 0;
                    let cost = branching
                        + code.cost
                        + if is_split { 0.0 } else { unsplit(probes.count_ones() as usize) };
                    for (side, taken) in
                        [(true, list.left & holds), (false, list.left & !holds & !fails)]
                    {
                        if taken & examples != 0 && list.left & examples & !taken != 0 {
                            longer.extend(fitting(taken).map(|rule| {
                                extended(rule, taken, Some((position, side)), cost, *fails)
                            }));
                        }
                    }
                }
                self.search
                    .host
                    .spend(CHOICE_WORK * (conditions.len() * (10 + self.pool.len())) as u64)
                    .then_some(())?;
            }
            longer.sort_by(|a, b| a.rank(examples).total_cmp(&b.rank(examples)));
            // Some of each remainder, so that one cheap start does not fill the beam.
            let mut counts = HashMap::<Set, usize>::default();
            longer.retain(|list| {
                *counts.entry(list.left & examples).and_modify(|count| *count += 1).or_insert(1)
                    <= BEAM / 3
            });
            longer.truncate(BEAM * 2);
            open = longer;
        }
        // A branch for each example is a list of them, unless they work their outputs out.
        complete.retain(|list| {
            list.branches.len() < self.examples
                || list.branches.iter().filter(|branch| self.pool[branch.rule].is_made_up).count()
                    <= 1
        });
        complete.sort_by(|a, b| a.rank(examples).total_cmp(&b.rank(examples)));
        complete.truncate(LISTS);
        Some(complete)
    }

    fn write(&self, list: &List, conditions: &[Condition], rules: &[Code]) -> Code {
        let guarded = list
            .branches
            .iter()
            .zip(rules)
            .filter_map(|(branch, rule)| Some((branch.guard?, rule)));
        guarded.rfold(rules[rules.len() - 1].clone(), |rest, ((condition, side), rule)| {
            let [then, otherwise] = if side { [rule, &rest] } else { [&rest, rule] };
            self.search.words.call("if", &[&conditions[condition].code, then, otherwise])
        })
    }
}

fn set_of(members: impl Iterator<Item = bool>) -> Set {
    members.enumerate().map(|(row, is_member)| Set::from(is_member) << row).sum()
}
