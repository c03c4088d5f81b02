//! Covering the outputs with rules, from the front to the back.
//!
//! The backmost layer is a piece. Each attempt adds the [best rule](super::choice) for what is still
//! wrong, until nothing is.

use dreamcoder_language::{Deadline, Term};

use super::bits::{count, only_first, overlaps};
use super::choice::{Attempt, Policy};
use super::rule::Rule;
use super::sets::CellSets;
use super::writer::{Code, Writer};

const MAX_RULES: usize = 9;
/// No program of more nats is of interest.
const MAX_NATS: f64 = 220.0;
const POLICIES: [Policy; 4] = [
    Policy { worth: 60.0, breadth: 2, sources: 3 },
    Policy { worth: 200.0, breadth: 2, sources: 4 },
    Policy { worth: 30.0, breadth: 4, sources: 8 },
    Policy { worth: 100.0, breadth: 8, sources: 16 },
];
/// About how often an attempt looks for a later condition, and the fewest that it looks through.
const SCANS: usize = 100;
const LEAST_REACH: usize = 1_500;

/// What the attempts found.
#[derive(Default)]
pub struct Cover {
    pub programs: Vec<Code>,
    pub work: u64,
    /// The program that gets furthest for its cost, with that worth.
    pub partial: Option<(f64, Term)>,
}

impl Cover {
    /// Tries until `budget` is spent, for programs not much above `bound` nats.
    pub fn search(
        sets: &CellSets,
        writer: &Writer<'_>,
        bound: f64,
        budget: u64,
        deadline: &Deadline,
    ) -> Self {
        // Later conditions of a rule come from as many as leave time for a whole attempt.
        let reach = (budget as usize / SCANS / (16 + sets.words)).max(LEAST_REACH);
        let (mut cover, bound) = (Self::default(), MAX_NATS.min(bound + 25.0));
        let backs = backs(sets);
        for policy in POLICIES {
            for &back in &backs {
                if cover.work >= budget {
                    return cover;
                }
                let attempt = Attempt { sets, writer, policy, banned: None, reach, deadline };
                let rules = cover.attempt(&attempt, back, bound).unwrap_or_default();
                // Without the dearest condition, another may turn up that predicts better.
                let conditions = rules.iter().flat_map(|rule| &rule.guards).map(|guard| guard.0);
                let nats = |&condition: &usize| sets.conditions[condition].nats;
                let banned = conditions.max_by(|a, b| nats(a).total_cmp(&nats(b)));
                if banned.is_some() {
                    cover.attempt(&Attempt { banned, ..attempt }, back, bound);
                }
            }
        }
        cover
    }

    /// The rules in front of the piece `back`, if they cover all.
    fn attempt(&mut self, attempt: &Attempt<'_>, back: usize, bound: f64) -> Option<Vec<Rule>> {
        let &Attempt { sets, writer, deadline, .. } = attempt;
        let wrong_in = |source| only_first(&sets.all, sets.right(source));
        let (mut open, mut wrong) = (sets.all.clone(), wrong_in(back));
        let (first_wrong, mut rules) = (f64::from(count(&wrong_in(0))), Vec::new());
        loop {
            let write = |behind, rule: &Rule| rule.write(behind, sets, writer);
            let program = rules.iter().rfold(sets.sources[back].code.clone(), write);
            let left = count(&wrong);
            if left == 0 {
                self.programs.push(program);
                return Some(rules);
            }
            let worth = 70.0 * (1.0 - f64::from(left) / first_wrong) - 0.7 * program.nats + 10.0;
            if !matches!(program.term, Term::Variable(_))
                && self.partial.as_ref().is_none_or(|partial| worth > partial.0)
                && (worth > 0.0 || rules.is_empty())
            {
                self.partial = Some((worth, program.term));
            }
            (rules.len() < MAX_RULES && !deadline.has_passed()).then_some(())?;
            let rule = attempt.choose(&open, &wrong, &mut self.work);
            let rule = rule.filter(|rule| program.nats + rule.nats < bound)?;
            let cells = rule.cells(&open, sets);
            (open, wrong) = (only_first(&open, &cells), only_first(&wrong, &cells));
            rules.push(rule);
        }
    }
}

/// The first piece, and the one that is most right for its cost.
fn backs(sets: &CellSets) -> Vec<usize> {
    let (right, cells) = (overlaps(&sets.right, &sets.all), count(&sets.all));
    let loss = |&source: &usize| {
        12.0 * f64::from(cells - right[source] + 1).ln() + sets.sources[source].code.nats
    };
    let best = (0..right.len()).min_by(|a, b| loss(a).total_cmp(&loss(b)));
    best.into_iter().chain(best.filter(|&best| best > 0).map(|_| 0)).collect()
}
