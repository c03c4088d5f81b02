//! Waking: searching for solutions to a batch of tasks, within one allowance of time.

use dreamcoder_language::{Deadline, random};
use dreamcoder_search::{Budget, Outcome};
use rand::Rng;

use crate::cluster::Dispatcher;
use crate::run::Session;
use crate::schedule::{self, Purpose};
use crate::{Cycle, Event, Run};

/// A task without a trusted solution gets this many times the time of one that has one.
const OPEN_WEIGHT: f64 = 6.0;

/// Searches that share a deadline. Time that one leaves goes to those that start later.
pub struct Round<'a> {
    run: &'a Run,
    dispatcher: Dispatcher<'a>,
    /// For each job: the task, its weight, and the total weight of this job and all later ones.
    jobs: Vec<(usize, f64, f64)>,
    is_guided: bool,
    threads: usize,
    budget: Budget,
}

impl Run {
    pub(crate) fn wake(
        &mut self,
        session: &mut Session<'_>,
        deadline: &Deadline,
        cycle: &mut Cycle,
    ) {
        let batch = schedule::batch(&self.settings, self.cycles.len(), self.beams.len());
        let workers = session.workers.for_searches(session.length.is_some());
        let round =
            Round::new(self, &batch, true, workers.threads(), self.budget(session, deadline));
        let mut found = Vec::new();
        workers.run(
            round.len(),
            |job| round.search(job),
            |job, outcome| {
                found.push(outcome);
                (session.observe)(Event::Searched(job + 1, round.len()));
            },
        );
        cycle.batch = batch.len();
        self.absorb(found, cycle);
    }

    pub(crate) fn budget(&self, session: &Session<'_>, deadline: &Deadline) -> Budget {
        Budget {
            deadline: deadline.clone(),
            steps: self.plan.steps,
            memory: session.workers.memory,
            ..Budget::default()
        }
    }

    /// Merges the new solutions into the tasks' beams, and counts the candidates tried.
    pub(crate) fn absorb(&mut self, found: Vec<(usize, Outcome)>, cycle: &mut Cycle) {
        for (task, outcome) in found {
            cycle.steps += outcome.steps;
            self.tried[task] = self.tried[task].saturating_add(outcome.steps);
            for solution in outcome.beam.solutions() {
                self.beams[task].offer(
                    solution.program.clone(),
                    solution.log_likelihood,
                    &self.model.grammar,
                );
            }
        }
    }
}

impl<'a> Round<'a> {
    /// Searches for `tasks` on `threads`, guided by the network if `is_guided`, else by the prior.
    pub fn new(
        run: &'a Run,
        tasks: &[usize],
        is_guided: bool,
        threads: usize,
        budget: Budget,
    ) -> Self {
        let weight = |task| if run.is_trusted(task) { 1.0 } else { OPEN_WEIGHT };
        let mut jobs: Vec<_> = tasks.iter().map(|&task| (task, weight(task), 0.0)).collect();
        jobs.sort_by(|a, b| a.1.total_cmp(&b.1));
        jobs.iter_mut().rev().fold(0.0, |later, job| {
            job.2 = later + job.1;
            job.2
        });
        Self {
            run,
            dispatcher: Dispatcher::new(&run.model, true),
            jobs,
            is_guided,
            threads,
            budget,
        }
    }

    pub fn len(&self) -> usize {
        self.jobs.len()
    }

    pub fn search(&self, job: usize) -> (usize, Outcome) {
        let ((index, weight, remaining), model) = (self.jobs[job], &self.run.model);
        let share = (weight * self.threads as f64 / remaining).min(1.0);
        let budget = Budget { deadline: self.budget.deadline.share(share), ..self.budget };
        let task = &self.run.tasks.train[index];
        // Reseed every search: with fixed probe inputs, equivalence could always prune a solution.
        let path = [
            Purpose::Search as u64,
            self.run.cycles.len() as u64,
            index as u64,
            self.is_guided.into(),
        ];
        let seed = random(model.seed, &path).next_u64();
        (index, self.dispatcher.search(task, self.is_guided, &budget, seed))
    }
}
