//! Covering the outputs with rules, from the front to the back.
//!
//! The backmost layer is a piece. A rule paints a colour or copies a piece where a few conditions
//! hold. It must be right wherever no rule before it applies, and should mend much of what the back
//! layer has wrong for few nats. Its conditions are added one at a time, each the most telling.

use dreamcoder_language::{Deadline, Term};

use super::bits::{both, count, only_first, overlaps};
use super::sheets::Sheets;
use super::writer::{Code, Writer};
use crate::arc::primitives::COLORS;

const MAX_RULES: usize = 9;
const MAX_CONDITIONS: usize = 3;
/// No program of more nats is of interest.
const MAX_NATS: f64 = 220.0;
/// In turn: the nats that mending all that is left is worth, how many conditions are tried as a
/// rule's first, and how many pieces are tried with all conditions.
const ATTEMPTS: [(f64, usize, usize); 4] =
    [(60.0, 2, 3), (200.0, 2, 4), (30.0, 4, 8), (100.0, 8, 16)];
/// About how often an attempt looks for a later condition, and the fewest that it looks through.
const SCANS: usize = 100;
const LEAST_REACH: usize = 1_500;
/// What a rule costs on top if one example alone speaks for it.
const LONELY_NATS: f64 = 8.0;

/// What the attempts found.
#[derive(Default)]
pub struct Cover {
    pub programs: Vec<Code>,
    pub work: u64,
    /// The program that gets furthest for its cost, with that worth.
    pub stone: Option<(f64, Term)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Paint(u8),
    Copy(usize),
}

#[derive(Clone)]
struct Rule {
    /// Each with whether it must hold or fail.
    conditions: Vec<(usize, bool)>,
    action: Action,
    nats: f64,
}

/// One greedy pass.
struct Attempt<'a> {
    sheets: &'a Sheets,
    writer: &'a Writer<'a>,
    worth: f64,
    breadth: usize,
    sources: usize,
    banned: &'a [usize],
    reach: usize,
    deadline: &'a Deadline,
    work: u64,
    /// The cells that no rule has taken, and those of them that the back layer has wrong.
    open: Vec<u64>,
    wrong: Vec<u64>,
    /// The best next rule so far, and its score.
    best: Option<(f64, Rule)>,
}

impl Cover {
    /// Tries until `budget` is spent, for programs not much above `bound` nats.
    pub fn search(
        sheets: &Sheets,
        writer: &Writer<'_>,
        bound: f64,
        budget: u64,
        deadline: &Deadline,
    ) -> Self {
        // Later conditions of a rule come from as many as leave time for a whole attempt.
        let reach = (budget as usize / SCANS / (16 + sheets.words)).max(LEAST_REACH);
        let (mut cover, bound) = (Self::default(), MAX_NATS.min(bound + 25.0));
        let backs = backs(sheets);
        for (&back, (worth, breadth, sources)) in
            ATTEMPTS.into_iter().flat_map(|attempt| backs.iter().map(move |back| (back, attempt)))
        {
            // Without the dearest condition of a program, another may turn up that predicts better.
            let mut banned = Vec::new();
            while banned.len() < 2 && (cover.work < budget || banned.len() == 1) {
                let (open, wrong) =
                    (sheets.all.clone(), only_first(&sheets.all, sheets.right(back)));
                let mut attempt = Attempt {
                    sheets,
                    writer,
                    worth,
                    breadth,
                    sources,
                    banned: &banned,
                    reach,
                    deadline,
                    work: 0,
                    open,
                    wrong,
                    best: None,
                };
                let rules = attempt.run(back, bound, &mut cover);
                cover.work += attempt.work;
                let conditions = rules
                    .into_iter()
                    .flatten()
                    .flat_map(|rule| rule.conditions)
                    .map(|condition| condition.0);
                let Some(dearest) = conditions.max_by(|&a, &b| {
                    sheets.conditions[a].nats.total_cmp(&sheets.conditions[b].nats)
                }) else {
                    break;
                };
                banned.push(dearest);
            }
        }
        cover
    }
}

/// The first piece, and the one that is most right for its cost.
fn backs(sheets: &Sheets) -> Vec<usize> {
    let (right, cells) = (overlaps(&sheets.right, &sheets.all), count(&sheets.all));
    let loss = |&source: &usize| {
        12.0 * f64::from(cells - right[source] + 1).ln() + sheets.sources[source].code.nats
    };
    let best = (0..right.len()).min_by(|a, b| loss(a).total_cmp(&loss(b)));
    best.into_iter().chain(best.filter(|&best| best > 0).map(|_| 0)).collect()
}

impl Attempt<'_> {
    /// The rules, if they cover all.
    fn run(&mut self, back: usize, bound: f64, cover: &mut Cover) -> Option<Vec<Rule>> {
        let (sheets, mut rules) = (self.sheets, Vec::new());
        let first_wrong = f64::from(count(&only_first(&sheets.all, sheets.right(0))));
        loop {
            let (program, wrong) = (self.write(back, &rules), count(&self.wrong));
            if wrong == 0 {
                cover.programs.push(program);
                return Some(rules);
            }
            let worth = 70.0 * (1.0 - f64::from(wrong) / first_wrong) - 0.7 * program.nats + 10.0;
            if !matches!(program.term, Term::Variable(_))
                && cover.stone.as_ref().is_none_or(|stone| worth > stone.0)
                && (worth > 0.0 || rules.is_empty())
            {
                cover.stone = Some((worth, program.term.clone()));
            }
            (rules.len() < MAX_RULES && !self.deadline.has_passed()).then_some(())?;
            let rule = self.next_rule().filter(|rule| program.nats + rule.nats < bound)?;
            let cells = self.cells(&rule.conditions);
            (self.open, self.wrong) =
                (only_first(&self.open, &cells), only_first(&self.wrong, &cells));
            rules.push(rule);
        }
    }

    fn next_rule(&mut self) -> Option<Rule> {
        let (sheets, each) = (self.sheets, self.worth / f64::from(count(&self.wrong)));
        let mends = self.overlaps(&sheets.right, &self.wrong.clone());
        let promise =
            |source: usize| each * f64::from(mends[source]) - sheets.sources[source].code.nats;
        let mut sources: Vec<_> = (0..mends.len())
            .filter(|&source| mends[source] > 0)
            .map(|source| (promise(source), source))
            .collect();
        sources.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.work += 60 * sources.len() as u64;

        // Most pieces are right just where they have ink, or where they have it on the input's background.
        for &(_, source) in sources.iter().take(300 * self.breadth) {
            let Some(ink) = sheets.sources[source].ink.filter(|ink| !self.banned.contains(ink))
            else {
                continue;
            };
            let guards =
                sheets.sources[0].ink.into_iter().flat_map(|input| [(input, false), (input, true)]);
            for conditions in
                [vec![(ink, true)]].into_iter().chain(guards.map(|guard| vec![(ink, true), guard]))
            {
                self.work += 200 + 4 * sheets.words as u64;
                self.consider(
                    Rule {
                        nats: self.price(Action::Copy(source), &conditions),
                        conditions,
                        action: Action::Copy(source),
                    },
                    each,
                );
            }
        }
        let paints = (0..10).map(Action::Paint);
        for action in
            paints.chain(sources.iter().take(self.sources).map(|source| Action::Copy(source.1)))
        {
            self.refine(action, Vec::new(), each);
        }
        self.best.take().map(|best| best.1)
    }

    /// Tries the rule with one more condition.
    fn refine(&mut self, action: Action, conditions: Vec<(usize, bool)>, each: f64) {
        let (sheets, cells, nats) =
            (self.sheets, self.cells(&conditions), self.price(action, &conditions));
        let (good, bad) = (
            both(&both(&cells, &self.wrong), self.right(action)),
            only_first(&cells, self.right(action)),
        );
        let [all_good, all_bad] = [count(&good), count(&bad)];
        let floor = self.best.as_ref().map_or(f64::NEG_INFINITY, |best| best.0);
        if all_good == 0
            || each * f64::from(all_good) - nats < floor + 2.0
            || self.deadline.has_passed()
        {
            return;
        }
        let reach = sheets.conditions.len().min(if conditions.is_empty() {
            10 * self.reach
        } else {
            self.reach
        });
        let [goods, bads] =
            [&good, &bad].map(|cells| self.overlaps(&sheets.holds[..reach * sheets.words], cells));
        let (negation, before) =
            (self.writer.price("not"), (f64::from(all_good) / f64::from(all_good + all_bad)).ln());
        let (mut pure, mut telling) = (Vec::new(), Vec::new());
        let breadth = if conditions.is_empty() { self.breadth } else { 1 };
        for (position, condition) in sheets.conditions[..reach].iter().enumerate() {
            let (good, bad) = (goods[position], bads[position]);
            for (holds, good, bad, own) in [
                (true, good, bad, condition.nats),
                (false, all_good - good, all_bad - bad, condition.nats + negation),
            ] {
                let score = each * f64::from(good) - own;
                if good == 0 || score - nats < floor {
                } else if bad == 0 {
                    keep_best(&mut pure, 4, score, (position, holds));
                } else if 10 * bad < 9 * all_bad
                    && conditions.len() + 1 < MAX_CONDITIONS
                    && telling.get(breadth - 1).is_none_or(|last: &(f64, _)| score > last.0)
                {
                    let purity = 1.0 - (f64::from(good) / f64::from(good + bad)).ln() / before;
                    keep_best(
                        &mut telling,
                        breadth,
                        each * f64::from(good) * purity - own,
                        (position, holds),
                    );
                }
            }
        }
        self.work += 12 * reach as u64;
        let with = |condition: (usize, bool)| [&conditions[..], &[condition]].concat();
        for (_, condition) in pure.into_iter().filter(|found| !self.banned.contains(&found.1.0)) {
            self.consider(
                Rule {
                    nats: self.price(action, &with(condition)),
                    conditions: with(condition),
                    action,
                },
                each,
            );
        }
        for (_, condition) in telling.into_iter().filter(|found| !self.banned.contains(&found.1.0))
        {
            self.refine(action, with(condition), each);
        }
    }

    fn consider(&mut self, rule: Rule, each: f64) {
        let cells = self.cells(&rule.conditions);
        if cells.iter().zip(self.right(rule.action)).any(|(cells, right)| cells & !right != 0) {
            return;
        }
        let mended = both(&cells, &self.wrong);
        let cases = self
            .sheets
            .cases
            .iter()
            .filter(|case| case.iter().zip(&mended).any(|(a, b)| a & b != 0))
            .count();
        let score = each * f64::from(count(&mended))
            - rule.nats
            - if cases == 1 { LONELY_NATS } else { 0.0 };
        if cases > 0 && self.best.as_ref().is_none_or(|best| score > best.0) {
            self.best = Some((score, rule));
        }
    }

    /// The open cells that meet `conditions`.
    fn cells(&self, conditions: &[(usize, bool)]) -> Vec<u64> {
        conditions.iter().fold(self.open.clone(), |mut cells, &(condition, holds)| {
            let flip = if holds { 0 } else { u64::MAX };
            cells
                .iter_mut()
                .zip(self.sheets.holds(condition))
                .for_each(|(cells, set)| *cells &= set ^ flip);
            cells
        })
    }

    fn right(&self, action: Action) -> &[u64] {
        match action {
            Action::Paint(color) => &self.sheets.colors[usize::from(color)],
            Action::Copy(source) => self.sheets.right(source),
        }
    }

    fn overlaps(&mut self, sets: &[u64], wanted: &[u64]) -> Vec<u32> {
        self.work += (sets.len() / 2 + 3 * sets.len() / wanted.len()) as u64;
        overlaps(sets, wanted)
    }

    fn price(&self, action: Action, conditions: &[(usize, bool)]) -> f64 {
        let price = |name| self.writer.price(name);
        let each = conditions.iter().map(|&(condition, holds)| {
            self.sheets.conditions[condition].nats + if holds { 0.0 } else { price("not") }
        });
        let own = match action {
            Action::Paint(color) => price("paint") + price(COLORS[usize::from(color)]),
            Action::Copy(source) => price("copy") + self.sheets.sources[source].code.nats,
        };
        own + each.sum::<f64>() + price("and") * conditions.len().saturating_sub(1) as f64
    }

    fn write(&self, back: usize, rules: &[Rule]) -> Code {
        let (sheets, writer) = (self.sheets, self.writer);
        rules.iter().rfold(sheets.sources[back].code.clone(), |behind, rule| {
            let masks = rule.conditions.iter().map(|&(condition, holds)| {
                let mask = sheets.write(condition, writer);
                if holds { mask } else { writer.call("not", [mask]) }
            });
            let mask = masks.reduce(|a, b| writer.call("and", [a, b])).into_iter();
            match rule.action {
                Action::Paint(color) => {
                    writer.call("paint", mask.chain([writer.color(color), behind]))
                }
                Action::Copy(source) => {
                    writer.call("copy", mask.chain([sheets.sources[source].code.clone(), behind]))
                }
            }
        })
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
