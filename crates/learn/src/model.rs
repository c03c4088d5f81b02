//! What has been learned, and solving tasks with it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use dreamcoder_abstraction::refactor;
use dreamcoder_language::eval::Limits;
use dreamcoder_language::grammar::{LibraryError, log_sum_exp};
use dreamcoder_language::{Beam, Deadline, Grammar, Json, Library, Machine, Task, Term};
use dreamcoder_recognition::Recognizer;
use dreamcoder_search::{Budget, Domain, Failure, Outcome, Searcher, Strategy};

use crate::cluster::Dispatcher;
use crate::workers::Workers;
use crate::{Cluster, Effort, Error, Resources};

/// A domain with a library, its weights and perhaps a network.
#[derive(Clone)]
pub struct Model {
    /// The search strategy for solving tasks.
    pub strategy: Strategy,
    /// The seed of the search.
    pub seed: u64,
    /// Where its searches run, if not on this computer.
    pub cluster: Option<Arc<dyn Cluster>>,
    pub(crate) domain: Arc<dyn Domain>,
    pub(crate) grammar: Grammar,
    pub(crate) recognizer: Option<Recognizer>,
}

/// The result of trying to solve one task.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The most probable program that fits all examples, holes filled, or why there is none.
    pub program: Result<Term, Failure>,
    /// The program as the library writes it, with its holes unfilled.
    pub sketch: Option<Term>,
    /// The program's log likelihood, including the penalties for filling its holes.
    pub log_likelihood: Option<f64>,
    /// The other programs found, one per distinct prediction on the held-out inputs, most probable
    /// first, with those predictions. Empty unless results are compared exactly.
    pub rivals: Vec<(Term, Vec<Option<Json>>)>,
    /// Whether the examples say too little to rule out that the program fits by chance, or under a
    /// graded likelihood, whether it fits poorly.
    pub is_doubtful: bool,
    /// The program's result on each held-out input; `None` where it fails.
    pub predictions: Vec<Option<Json>>,
    /// Whether all known held-out outputs match; `None` if none is known.
    pub is_correct: Option<bool>,
    /// In a generative domain, the log probability of all known held-out outputs together, under
    /// the posterior over the programs found and the domain's fallback.
    pub log_predictive: Option<f64>,
    /// The candidates tried up to the first solution, or in all if there is none.
    pub steps: u64,
    /// The wall time of the search.
    pub time: Duration,
    /// The wall time up to the first solution.
    pub time_to_solve: Option<Duration>,
}

impl Model {
    /// The model of `domain` with nothing learned.
    pub fn new(domain: Arc<dyn Domain>) -> Result<Self, LibraryError> {
        let grammar = Grammar::initial(Arc::new(domain.library()?));
        let strategy = Strategy::default();
        Ok(Self { strategy, seed: 0, cluster: None, domain, grammar, recognizer: None })
    }

    /// This model with nothing learned.
    pub fn unlearned(&self) -> Self {
        self.with_library(self.library().base())
    }

    /// This model with another `library` over its primitives, initial weights, and no network.
    pub fn with_library(&self, library: Library) -> Self {
        self.with_grammar(Grammar::initial(Arc::new(library)))
    }

    /// This model with another unigram `grammar` over its primitives, and no network.
    pub fn with_grammar(&self, grammar: Grammar) -> Self {
        Self { grammar, recognizer: None, ..self.clone() }
    }

    /// This model for `domain`, which has the same primitives but may have another likelihood.
    pub fn with_domain(&self, domain: Arc<dyn Domain>) -> Self {
        Self { domain, ..self.clone() }
    }

    /// The model's domain.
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
        self.answer(&Dispatcher::new(self, false), task, effort, Budget::default())
    }

    /// Solves `tasks`, each on one thread, and hands the answers to `receive` in order.
    pub fn solve_all(
        &self,
        tasks: &[Task],
        effort: Effort,
        resources: &Resources,
        mut receive: impl FnMut(&Task, Answer),
    ) -> Result<(), Error> {
        self.try_all(tasks, effort, resources, |index, answer| {
            let answer = answer.unwrap_or_else(|panic| resume_unwind(panic));
            if !resources.interrupt.is_raised() {
                receive(&tasks[index], answer);
            }
        })
    }

    /// As [`Self::solve_all`], by position, but a search that panics costs only its own task, and
    /// one that is interrupted still hands over what it has found.
    #[doc(hidden)]
    pub fn try_all(
        &self,
        tasks: &[Task],
        effort: Effort,
        resources: &Resources,
        mut receive: impl FnMut(usize, std::thread::Result<Answer>),
    ) -> Result<(), Error> {
        let is_counted = matches!(effort, Effort::Steps(_));
        let workers = Workers::new(resources, self, tasks.iter(), is_counted)?.for_searches(false);
        let (dispatcher, interrupt) = (Dispatcher::new(self, false), &resources.interrupt);
        let budget = Budget {
            deadline: Deadline::on(interrupt),
            memory: workers.memory,
            ..Budget::default()
        };
        let solve = |index| {
            let answer = || self.answer(&dispatcher, &tasks[index], effort, budget.clone());
            (!interrupt.is_raised()).then(|| catch_unwind(AssertUnwindSafe(answer)))
        };
        workers.run(tasks.len(), solve, |index, answer| {
            if let Some(answer) = answer {
                receive(index, answer);
            }
        });
        if interrupt.is_raised() { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn searcher(&self) -> Searcher {
        Searcher::of(self.domain(), self.grammar.clone(), self.strategy)
    }

    /// Searches, then rewrites the solutions to use the library's inventions.
    pub(crate) fn search(
        &self,
        searcher: &Searcher,
        task: &Task,
        is_guided: bool,
        budget: &Budget,
        seed: u64,
    ) -> Outcome {
        let mut outcome = self.look(searcher, task, is_guided, budget, seed);
        outcome.beam = refactor(&outcome.beam, &self.grammar);
        outcome
    }

    /// Searches, or decodes programs if the network is a sequence model.
    pub(crate) fn look(
        &self,
        searcher: &Searcher,
        task: &Task,
        is_guided: bool,
        budget: &Budget,
        seed: u64,
    ) -> Outcome {
        let network =
            self.recognizer.as_ref().filter(|_| is_guided && !budget.deadline.has_passed());
        let (domain, library) = (self.domain(), self.library());
        match network.and_then(|network| network.write(task, domain, library, &budget.deadline)) {
            Some(programs) => searcher.choose(task, programs, budget),
            None => {
                let guide = network.map(|network| network.predict(task, domain, &self.grammar));
                searcher.search(task, guide.as_ref().unwrap_or(&self.grammar), budget, seed)
            }
        }
    }

    fn log_predictive(&self, searcher: &Searcher, task: &Task, beam: &Beam) -> Option<f64> {
        let likelihood = self.domain.likelihood();
        let fallback = self.library().parse(likelihood.model()?.fallback()?).ok()?;
        let outputs: Vec<_> = task.test.iter().filter_map(|case| case.output.as_ref()).collect();
        if outputs.is_empty() {
            return None;
        }
        let found = beam.solutions().iter().filter(|found| found.program != fallback);
        let found = found
            .filter_map(|found| Some((finish(searcher, task, &found.program)?, found.log_joint())));
        let fallback = searcher.finish(task, &fallback).and_then(|(finished, log_likelihood)| {
            Some((
                finished,
                self.grammar.log_probability(&fallback, &task.request)? + log_likelihood,
            ))
        });
        let mut machine = Machine::new(self.library(), Limits::GENEROUS);
        let score = |(program, weight): (Term, f64)| {
            let result = machine.run_on_json(&program, &task.request, &[]).ok()??;
            let each = outputs.iter().map(|output| likelihood.of(output, &result));
            Some((weight, each.sum::<Option<f64>>().unwrap_or(f64::NEG_INFINITY)))
        };
        let weighed: Vec<_> = found.chain(fallback).filter_map(score).collect();
        let total = log_sum_exp(weighed.iter().map(|(weight, _)| *weight));
        Some(log_sum_exp(weighed.iter().map(|(weight, score)| weight - total + score)))
    }

    fn answer(
        &self,
        dispatcher: &Dispatcher<'_>,
        task: &Task,
        effort: Effort,
        budget: Budget,
    ) -> Answer {
        let (start, budget) = (Instant::now(), effort.limit(budget));
        let (outcome, searcher) =
            (dispatcher.search(task, true, &budget, self.seed), &dispatcher.searcher);
        let (time, likelihood) = (start.elapsed(), self.domain.likelihood());
        let best = outcome
            .beam
            .solutions()
            .iter()
            .find_map(|best| Some((best, finish(searcher, task, &best.program)?)));
        let results = best.as_ref().map_or(vec![None; task.test.len()], |(_, program)| {
            task.predictions(program, self.library())
        });
        let mut rivals: Vec<(Term, _)> = Vec::new();
        let others = outcome
            .beam
            .solutions()
            .iter()
            .skip(1)
            .filter(|_| likelihood.is_exact() && !task.test.is_empty());
        for program in others.filter_map(|other| finish(searcher, task, &other.program)) {
            let predictions = task.predictions(&program, self.library());
            if predictions != results && rivals.iter().all(|rival| rival.1 != predictions) {
                rivals.push((program, predictions));
            }
        }
        Answer {
            rivals,
            is_doubtful: best.as_ref().is_some_and(|(best, _)| {
                best.is_doubtful(task.evidence(self.library(), &likelihood))
            }),
            log_likelihood: best.as_ref().map(|(best, _)| best.log_likelihood),
            sketch: best.as_ref().map(|(best, _)| best.program.clone()),
            program: best.map(|(_, program)| program).ok_or(outcome.ending),
            is_correct: task.accepts(&results, &likelihood),
            predictions: results
                .into_iter()
                .map(|result| result.map(|result| likelihood.show(result)))
                .collect(),
            log_predictive: self.log_predictive(searcher, task, &outcome.beam),
            steps: outcome.first.map_or(outcome.steps, |first| first.steps),
            time,
            time_to_solve: outcome.first.map(|first| first.time),
        }
    }
}

/// The held-out log likelihood per character, given the [`Answer::log_predictive`] of each task.
/// Tasks that have none, or are not scored, do not count.
pub fn per_character<'a>(answers: impl Iterator<Item = (&'a Task, Option<f64>)>) -> Option<f64> {
    let characters = |task: &Task| {
        task.test
            .iter()
            .filter_map(|case| case.output.as_ref()?.as_str())
            .map(|text| text.chars().count())
            .sum::<usize>()
    };
    let scored = answers
        .filter_map(|(task, score)| Some((score.filter(|_| task.scored)?, characters(task))));
    scored
        .reduce(|a, b| (a.0 + b.0, a.1 + b.1))
        .map(|(total, characters)| total / characters.max(1) as f64)
}

/// A solution of `task` with its holes filled.
pub(crate) fn finish(searcher: &Searcher, task: &Task, program: &Term) -> Option<Term> {
    if program.has_hole() {
        searcher.finish(task, program).map(|(finished, _)| finished)
    } else {
        Some(program.clone())
    }
}
