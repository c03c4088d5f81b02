//! What has been learned, and solving tasks with it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dreamcoder_abstraction::refactor;
use dreamcoder_language::grammar::LibraryError;
use dreamcoder_language::{Deadline, Domain, Grammar, Json, Library, Task, Term};
use dreamcoder_recognition::Recognizer;
use dreamcoder_search::{Budget, Failure, Outcome, Searcher, Strategy};

use crate::workers::Workers;
use crate::{Effort, Error, Resources};

/// A domain with a library, its weights and perhaps a network.
#[derive(Clone)]
pub struct Model {
    /// Which search it solves tasks with.
    pub strategy: Strategy,
    /// The source of that search's randomness.
    pub seed: u64,
    pub(crate) domain: Arc<dyn Domain>,
    pub(crate) grammar: Grammar,
    pub(crate) recognizer: Option<Recognizer>,
}

/// What came of one task.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The most probable program that fits all examples, or why there is none.
    pub program: Result<Term, Failure>,
    /// Whether the examples say too little to rule out that the program fits by chance.
    pub is_doubtful: bool,
    /// The program's result on each held-out input; `None` where it fails.
    pub predictions: Vec<Option<Json>>,
    /// Whether all known held-out outputs match; `None` if none is known.
    pub is_correct: Option<bool>,
    /// The candidates tried up to the first solution, or in all if there is none.
    pub steps: u64,
    /// The wall time of the search.
    pub time: Duration,
}

impl Model {
    /// The model of `domain` with nothing learned.
    pub fn new(domain: Arc<dyn Domain>) -> Result<Self, LibraryError> {
        let grammar = Grammar::uniform(Arc::new(Library::of(&*domain)?));
        Ok(Self { strategy: Strategy::default(), seed: 0, domain, grammar, recognizer: None })
    }

    /// This model with nothing learned.
    pub fn unlearned(&self) -> Self {
        let grammar = Grammar::uniform(Arc::new(self.library().base()));
        Self { grammar, recognizer: None, ..self.clone() }
    }

    /// The domain that it belongs to.
    pub fn domain(&self) -> &dyn Domain {
        &*self.domain
    }

    /// The primitives and inventions.
    pub fn library(&self) -> &Library {
        self.grammar.library()
    }

    /// The prior over programs.
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// Solves one task on this thread.
    pub fn solve(&self, task: &Task, effort: Effort) -> Answer {
        self.answer(&self.searcher(), task, effort, Budget::default())
    }

    /// Solves `tasks`, each on one thread, and hands the answers to `receive` in order.
    pub fn solve_all(
        &self,
        tasks: &[Task],
        effort: Effort,
        resources: &Resources,
        mut receive: impl FnMut(&Task, Answer),
    ) -> Result<(), Error> {
        let workers = Workers::new(resources, tasks.iter(), matches!(effort, Effort::Steps(_)))?;
        let (searcher, interrupt) = (self.searcher(), &resources.interrupt);
        let budget = Budget {
            deadline: Deadline::on(interrupt),
            memory: workers.memory,
            ..Budget::default()
        };
        let solve = |index| {
            (!interrupt.is_raised())
                .then(|| self.answer(&searcher, &tasks[index], effort, budget.clone()))
        };
        workers.run(tasks.len(), solve, |index, answer| {
            if let Some(answer) = answer.filter(|_| !interrupt.is_raised()) {
                receive(&tasks[index], answer);
            }
        });
        if interrupt.is_raised() { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn searcher(&self) -> Searcher {
        Searcher::new(self.grammar.clone(), self.domain.likelihood(), self.strategy)
    }

    /// The grammar that the network predicts for `task`, or the prior if there is no network.
    pub(crate) fn guide(&self, task: &Task) -> Grammar {
        self.recognizer
            .as_ref()
            .map_or_else(|| self.grammar.clone(), |network| network.predict(task, &self.grammar))
    }

    /// Searches, then writes what backward reasoning found in primitives with the library.
    pub(crate) fn search(
        &self,
        searcher: &Searcher,
        task: &Task,
        guide: &Grammar,
        budget: &Budget,
        seed: u64,
    ) -> Outcome {
        let mut outcome = searcher.search(task, guide, budget, seed);
        outcome.beam = refactor(&outcome.beam, &self.grammar);
        outcome
    }

    fn answer(
        &self,
        searcher: &Searcher,
        task: &Task,
        effort: Effort,
        mut budget: Budget,
    ) -> Answer {
        let start = Instant::now();
        match effort {
            Effort::Time(time) => budget.deadline = budget.deadline.within(time),
            Effort::Steps(steps) => budget.steps = Some(steps),
        }
        let outcome = self.search(searcher, task, &self.guide(task), &budget, self.seed);
        let (time, best) = (start.elapsed(), outcome.beam.best());
        let predictions = match best {
            Some(best) => task.predictions(&best.program, self.library()),
            None => vec![None; task.test.len()],
        };
        Answer {
            program: best.map(|best| best.program.clone()).ok_or(outcome.ending),
            is_doubtful: best.is_some_and(|best| best.is_doubtful(task.evidence())),
            is_correct: task.accepts(&predictions, &self.domain.likelihood()),
            predictions,
            steps: outcome.first.map_or(outcome.steps, |first| first.steps),
            time,
        }
    }
}
