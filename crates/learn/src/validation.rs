//! Validation: a brief search on a fixed sample of test tasks after every cycle, for a score only.

use std::time::Duration;

use dreamcoder_language::random;
use dreamcoder_search::Budget;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::run::Session;
use crate::schedule::Purpose;
use crate::{Effort, Model, Run};

const MOST_TASKS: usize = 40;
/// A validation costs this share of the first cycle, which is the shortest.
const SHARE: f64 = 0.03;
/// Validation is abandoned after this share of a cycle, as when a run resumes with shorter cycles.
const MOST_SHARE: f64 = 0.2;
/// The least budget per task. If the total budget is too small for that, fewer tasks are used.
const LEAST_TIME: Duration = Duration::from_millis(3);
const LEAST_STEPS: u64 = 100;

/// The brief test that follows every cycle. It is set once, so that the scores can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    /// How many test tasks are sampled. The seed chooses them.
    pub tasks: usize,
    /// The search budget per task.
    pub effort: Effort,
    /// How many are solved with nothing learned.
    pub unlearned: Option<usize>,
}

impl Run {
    /// Sets the validation, if there are test tasks and it is not set yet.
    pub(crate) fn set_validation(&mut self, session: &Session<'_>) {
        let most = self.tasks.test.len().min(MOST_TASKS);
        if most == 0 || self.validation.is_some() {
            return;
        }
        let affordable = |tasks: f64| (tasks as usize).clamp(1, most);
        let (tasks, effort) = match (session.length, self.plan.steps) {
            (Some(length), _) => {
                let time = length.mul_f64(SHARE);
                let total = time.mul_f64(session.workers.threads().min(most) as f64);
                let tasks = affordable(total.div_duration_f64(LEAST_TIME));
                (tasks, Effort::Time(time.min(total / tasks as u32)))
            }
            (None, steps) => {
                let batch = self.settings.batch.min(self.beams.len());
                let total = SHARE * batch as f64 * steps.unwrap_or_default() as f64;
                let tasks = affordable(total / LEAST_STEPS as f64);
                let each = (total as u64 / tasks as u64).min(steps.unwrap_or_default());
                (tasks, Effort::Steps(each.max(1)))
            }
        };
        let validation = Validation { tasks, effort, unlearned: None };
        let unlearned = self.score(&validation, &self.model.unlearned(), session);
        self.validation = Some(Validation { unlearned, ..validation });
    }

    /// How many tasks of `validation` are solved by `model`; `None` if time ran out.
    pub(crate) fn score(
        &self,
        validation: &Validation,
        model: &Model,
        session: &Session<'_>,
    ) -> Option<usize> {
        let random = &mut random(self.settings.seed, &[Purpose::Validation as u64]);
        let tasks: Vec<_> = self.tasks.test.sample(random, validation.tasks).collect();
        let time = session.length.map_or(Duration::MAX, |length| length.mul_f64(MOST_SHARE));
        let budget = Budget {
            deadline: session.deadline.within(time),
            steps: None,
            memory: session.workers.memory,
            min_work: 0,
        };
        let (searcher, mut solved) = (model.searcher(), 0);
        let solves = |job: usize| {
            !budget.deadline.has_passed() && {
                let budget = validation.effort.limit(budget.clone());
                model.look(&searcher, tasks[job], true, &budget, model.seed).beam.best().is_some()
            }
        };
        session.workers.run(tasks.len(), solves, |_, is_solved| solved += usize::from(is_solved));
        (!budget.deadline.has_passed()).then_some(solved)
    }

    /// The time that the last cycle must leave for its validation.
    pub(crate) fn validation_time(&self, session: &Session<'_>) -> Duration {
        let (Some(Validation { tasks, effort: Effort::Time(time), .. }), Some(length)) =
            (self.validation, session.length)
        else {
            return Duration::ZERO;
        };
        let turns = tasks.div_ceil(session.workers.threads()) as u32;
        time.saturating_mul(turns).saturating_mul(2).min(length.mul_f64(MOST_SHARE))
    }
}
