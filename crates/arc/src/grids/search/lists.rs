//! Decision lists over cells: clauses that paint a colour or copy a piece where a few masks hold,
//! in front of a piece.

use dreamcoder_language::{Deadline, Term};
use dreamcoder_search::Code;
use dreamcoder_search::decision_list::{CoverPolicy, DecisionList, Guards, Learner, count};

use super::state::SearchState;
use super::{Proposals, color_code};
use crate::Grid;

/// The actions from here on copy a piece.
const COPIES: usize = Grid::COLORS;
/// The worth, the breadth and the actions of each [`CoverPolicy`], in the order that they are tried.
const POLICIES: [(f64, usize, usize); 4] =
    [(60.0, 2, 3), (200.0, 2, 4), (30.0, 4, 8), (100.0, 8, 16)];
/// About how often the learner looks for a later guard, and the fewest conditions that it looks through.
const SCANS: usize = 100;
const LEAST_REACH: usize = 1_500;

impl SearchState {
    /// Learns lists under one policy after another, until the work that was `found` reaches `budget`.
    pub fn learn_lists(&mut self, budget: u64, deadline: &Deadline, found: &mut Proposals) {
        let Self { sets, costs, settings, .. } = &*self;
        let Some(first) = sets.sources.first() else { return };
        // Most pieces are right just where they have ink, or where they have it on the input's background.
        let hints = |action: usize| {
            let Some(ink) = sets.sources[action - COPIES].ink else { return Vec::new() };
            let with = |input| {
                [false, true].map(|holds| Guards::from_slice(&[(ink, true), (input, holds)]))
            };
            [Guards::from_slice(&[(ink, true)])]
                .into_iter()
                .chain(first.ink.into_iter().flat_map(with))
                .collect()
        };
        let learner = Learner {
            items: &sets.all,
            conditions: &sets.holds,
            actions: &sets.right,
            negation: costs.of("not"),
            conjunction: costs.of("and"),
            examples: &sets.cases,
            hints: &hints,
            rank: &DecisionList::loss,
            deadline,
        };
        let mut defaults = learner.best_defaults(COPIES..sets.right.costs.len(), 1);
        defaults.extend((defaults != [COPIES]).then_some(COPIES));
        let first_errors = f64::from(count(&sets.all) - count(sets.right.get(COPIES)));
        let common = CoverPolicy {
            clauses: 9,
            guards: 3,
            fixed_actions: COPIES,
            // Later guards come from as many conditions as leave time for a whole list.
            reach: (budget.saturating_sub(found.work) as usize / SCANS / (16 + sets.words))
                .max(LEAST_REACH),
            bound: settings.max_nats.min(self.best + settings.list_margin),
            ..CoverPolicy::default()
        };
        let (mut programs, mut partial) = (Vec::new(), None::<(f64, Term)>);
        // Gives the costliest condition of the list that it finds.
        let mut learn = |default: usize, policy: &CoverPolicy, work: &mut u64| {
            let mut costliest = None;
            *work += learner.learn(
                [(default, sets.sources[default - COPIES].code.cost)],
                policy,
                |list| {
                    let program = self.write(list);
                    if list.errors() == 0 {
                        let conditions = list
                            .clauses
                            .iter()
                            .flat_map(|clause| &clause.guards)
                            .map(|guard| guard.0);
                        costliest = conditions
                            .max_by(|&a, &b| sets.holds.costs[a].total_cmp(&sets.holds.costs[b]));
                        return programs.push(program);
                    }
                    let worth =
                        partial_worth(f64::from(list.errors()) / first_errors, program.cost);
                    if !matches!(program.term, Term::Variable(_))
                        && partial.as_ref().is_none_or(|best| worth > best.0)
                        && (worth > 0.0 || list.clauses.is_empty())
                    {
                        partial = Some((worth, program.term));
                    }
                },
            );
            costliest
        };
        for (worth, breadth, actions) in POLICIES {
            for &default in &defaults {
                let policy = CoverPolicy { worth, breadth, actions, ..common };
                let banned = (found.work < budget)
                    .then(|| learn(default, &policy, &mut found.work))
                    .flatten();
                if banned.is_some() && settings.second_lists {
                    learn(default, &CoverPolicy { banned, ..policy }, &mut found.work);
                }
            }
        }
        programs.into_iter().for_each(|program| self.propose(program, 0.0, found));
        if partial
            .as_ref()
            .is_some_and(|new| self.partial.as_ref().is_none_or(|old| new.0 > old.0 + 1.0))
        {
            self.partial = partial;
        }
    }

    fn write(&self, list: &DecisionList) -> Code {
        let (sets, costs) = (&self.sets, &self.costs);
        list.clauses.iter().rfold(
            sets.sources[list.default - COPIES].code.clone(),
            |behind, clause| {
                let masks = clause.guards.iter().map(|&(condition, holds)| {
                    let mask = sets.write(condition, costs);
                    if holds { mask } else { costs.call("not", &[&mask]) }
                });
                let mask = masks
                    .reduce(|a, b| costs.call("and", &[&a, &b]))
                    .expect("a clause has a guard");
                match clause.action.checked_sub(COPIES) {
                    None => costs
                        .call("paint", &[&mask, &color_code(costs, clause.action as u8), &behind]),
                    Some(source) => {
                        costs.call("copy", &[&mask, &sets.sources[source].code, &behind])
                    }
                }
            },
        )
    }
}

/// The worth in nats of a partial solution with this `cost`, which leaves a share of the input's `errors`.
fn partial_worth(errors: f64, cost: f64) -> f64 {
    70.0 * (1.0 - errors) - 0.7 * cost + 10.0
}
