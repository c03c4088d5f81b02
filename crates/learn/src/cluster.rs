//! Searching on other computers. A job is plain data, and so is what it finds.

use std::sync::Arc;
use std::time::Duration;

use dreamcoder_language::{Beam, Deadline, Interrupt, Task};
use dreamcoder_search::{Budget, Failure, Outcome, Searcher, Used};
use serde::{Deserialize, Serialize};

use crate::{Model, Packed};

/// Computers that run searches, each in a [`Worker`]. Scheduling them is up to the cluster.
pub trait Cluster: Send + Sync {
    /// How many searches it can run at once, at present. It is first asked before any clock
    /// starts, so it may wait for a worker.
    fn slots(&self) -> usize;

    /// Waits for a worker with `model` to do `job`; `None` if none could. To end the whole
    /// run instead, raise its [`Interrupt`]. It is called from more threads than there are slots,
    /// so that a cluster that can grow sees a backlog.
    fn search(&self, model: &Packed, job: &Job) -> Option<Found>;
}

/// One search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    task: Task,
    is_training: bool,
    is_guided: bool,
    time: Option<Duration>,
    steps: Option<u64>,
    memory: usize,
    min_work: u64,
    seed: u64,
}

impl Job {
    /// This job on a worker that can give it at most so many `bytes`.
    pub fn within_memory(self, bytes: usize) -> Self {
        Self { memory: self.memory.min(bytes), ..self }
    }
}

/// The result of a [`Job`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Found {
    /// Each program, and its log likelihood.
    solutions: Vec<(String, f64)>,
    width: usize,
    steps: u64,
    first: Option<(u64, Duration)>,
    ending: JobEnding,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum JobEnding {
    OutOfTime,
    OutOfSteps,
    Exhausted,
}

/// Does jobs for one model, on any number of threads.
pub struct Worker {
    model: Model,
    /// The searcher for test tasks, and the one for training tasks.
    searchers: [Searcher; 2],
}

impl Worker {
    /// A worker for a `model` that was [unpacked](Model::from_export) on this computer.
    pub fn new(model: Model) -> Self {
        Self { searchers: [model.searcher(), model.searcher().for_training()], model }
    }

    /// Does `job` on this thread, which needs a large stack. Its time counts from now.
    pub fn perform(&self, job: &Job, interrupt: &Interrupt) -> Found {
        let budget = Budget {
            deadline: Deadline::on(interrupt).within(job.time.unwrap_or(Duration::MAX)),
            steps: job.steps,
            memory: job.memory,
            min_work: job.min_work,
        };
        let searcher = &self.searchers[usize::from(job.is_training)];
        let Outcome { beam, steps, first, ending } =
            self.model.search(searcher, &job.task, job.is_guided, &budget, job.seed);
        let solutions = beam.solutions().iter();
        Found {
            solutions: solutions.map(|s| (s.program.to_string(), s.log_likelihood)).collect(),
            width: beam.width(),
            steps,
            first: first.map(|first| (first.steps, first.time)),
            ending: match ending {
                Failure::OutOfTime(_) => JobEnding::OutOfTime,
                Failure::OutOfSteps(_) => JobEnding::OutOfSteps,
                _ => JobEnding::Exhausted,
            },
        }
    }
}

/// Searches with one model: on its cluster if it has one, and otherwise on the calling thread.
pub(crate) struct Dispatcher<'a> {
    model: &'a Model,
    pub searcher: Searcher,
    is_training: bool,
    remote: Option<(Arc<dyn Cluster>, Packed)>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(model: &'a Model, is_training: bool) -> Self {
        let searcher = if is_training { model.searcher().for_training() } else { model.searcher() };
        let remote = model.cluster.clone().map(|cluster| (cluster, model.pack()));
        Self { model, searcher, is_training, remote }
    }

    pub fn search(&self, task: &Task, is_guided: bool, budget: &Budget, seed: u64) -> Outcome {
        let model = self.model;
        let is_worth_sending = || {
            !budget.deadline.has_passed()
                && task.obstacle(model.library(), &model.domain.likelihood()).is_none()
        };
        let Some((cluster, packed)) = self.remote.as_ref().filter(|_| is_worth_sending()) else {
            return model.search(&self.searcher, task, is_guided, budget, seed);
        };
        let mut task = Task { name: String::new(), ..task.clone() };
        task.test.iter_mut().for_each(|case| case.output = None);
        let &Budget { steps, memory, min_work, .. } = budget;
        let (is_training, time) = (self.is_training, budget.deadline.remaining());
        let job = Job { task, is_training, is_guided, time, steps, memory, min_work, seed };
        let found = cluster.search(packed, &job).and_then(|found| self.outcome(found, &job.task));
        found.unwrap_or_else(|| {
            let beam = Beam::new(job.task.request);
            Outcome { beam, steps: 0, first: None, ending: Failure::Lost }
        })
    }

    fn outcome(&self, found: Found, task: &Task) -> Option<Outcome> {
        let (grammar, steps) = (&self.model.grammar, found.steps);
        let mut beam = Beam::with_width(task.request.clone(), found.width);
        for (program, log_likelihood) in found.solutions {
            beam.offer(grammar.library().parse(&program).ok()?, log_likelihood, grammar);
        }
        let ending = match found.ending {
            JobEnding::OutOfTime => Failure::OutOfTime(steps),
            JobEnding::OutOfSteps => Failure::OutOfSteps(steps),
            JobEnding::Exhausted => Failure::Exhausted(steps),
        };
        let first = found.first.map(|(steps, time)| Used { steps, time });
        Some(Outcome { beam, steps, first, ending })
    }
}
