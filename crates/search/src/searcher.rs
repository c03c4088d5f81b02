//! One search: its budget, its outcome, and the searcher that runs a portfolio for it.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dreamcoder_language::task::Obstacle;
use dreamcoder_language::{Beam, Deadline, Grammar, Likelihood, Task, Term, Type};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::bank::rules::GroundRules;
use crate::context::Synthesizer;
use crate::{Domain, Guidance, Meter, Portfolio, SearchContext, TopDown, Verifier, top_down};

/// The portfolio's shares of the time and of the steps. Its synthesizers can miss programs, so if
/// they find nothing the rest goes to enumeration, whose candidates each take far longer.
const PORTFOLIO_SHARES: [f64; 2] = [0.97, 0.999];
/// A program that is proposed from outside takes so long that the clock is read after each.
const PROPOSAL_WORK: u64 = 1_000_000;

/// The most rules that are kept for later tasks, over all their types.
const KEPT_RULES: usize = 30_000;

/// Which search to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    /// The domain's portfolio of synthesizers.
    #[default]
    Fast,
    /// The paper's enumeration.
    TopDown,
}

/// What one search may use. It ends at the first limit that it meets.
#[derive(Clone, Debug)]
pub struct Budget {
    /// When to stop.
    pub deadline: Deadline,
    /// The number of candidate programs.
    pub steps: Option<u64>,
    /// The bytes to store candidates in. Beyond them the search goes on without storing.
    pub memory: usize,
    /// The least work, in units of about a nanosecond, to spend on improving a solution.
    pub min_work: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { deadline: Deadline::default(), steps: None, memory: 1 << 30, min_work: 100_000_000 }
    }
}

/// What a search found.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The best solutions.
    pub beam: Beam,
    /// The candidates tried in all.
    pub steps: u64,
    /// What it took to find the first solution.
    pub first: Option<Used>,
    /// Why the search ended, if the beam is empty.
    pub ending: Failure,
}

/// What a search has used.
#[derive(Clone, Copy, Debug)]
pub struct Used {
    /// The candidates tried.
    pub steps: u64,
    /// The wall time.
    pub time: Duration,
}

/// Why a task is unsolved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// No search was needed to see it.
    #[error(transparent)]
    Obstacle(#[from] Obstacle),
    /// The deadline passed.
    #[error("out of time after {0} candidates")]
    OutOfTime(u64),
    /// The steps ran out.
    #[error("out of steps after {0} candidates")]
    OutOfSteps(u64),
    /// The language has no more programs of this type, within the size that enumeration goes to.
    #[error("no program of up to {max} leaves fits; all {0} candidates were tried", max = top_down::MAX_LEAVES)]
    Exhausted(u64),
    /// It was sent to another computer, and no answer came.
    #[error("its search was lost on the cluster")]
    Lost,
}

/// Searches for programs over one library. It can serve many threads at once.
pub struct Searcher {
    pub(crate) prior: Grammar,
    pub(crate) likelihood: Likelihood,
    pub(crate) portfolio: Portfolio,
    pub(crate) is_training: bool,
    strategy: Strategy,
    rules: Mutex<HashMap<Type, Arc<GroundRules>>>,
}

impl Searcher {
    /// A searcher with the standard synthesizers that ranks solutions by `prior` and `likelihood`.
    pub fn new(prior: Grammar, likelihood: Likelihood, strategy: Strategy) -> Self {
        let portfolio = Portfolio::standard(&likelihood);
        Self { prior, likelihood, portfolio, strategy, is_training: false, rules: Mutex::default() }
    }

    /// A searcher with the likelihood and the synthesizers of `domain`.
    pub fn of(domain: &dyn Domain, prior: Grammar, strategy: Strategy) -> Self {
        Self::new(prior, domain.likelihood(), strategy).with_portfolio(domain.portfolio())
    }

    /// This searcher with other synthesizers.
    pub fn with_portfolio(self, portfolio: Portfolio) -> Self {
        Self { portfolio, ..self }
    }

    /// The searcher for training tasks, whose solutions must reach their cutoffs.
    pub fn for_training(self) -> Self {
        Self { is_training: true, ..self }
    }

    /// This searcher with one turn, which follows the guide alone.
    pub fn following_guide(mut self) -> Self {
        self.portfolio.turns = vec![(Guidance::Guide, 1.0)];
        self.portfolio.training_turns.clone_from(&self.portfolio.turns);
        self
    }

    /// `program` with its holes filled for `task`, and its log likelihood, if it fits.
    pub fn finish(&self, task: &Task, program: &Term) -> Option<(Term, f64)> {
        let verdict = Verifier::new(task, self, 0)
            .verdict(program, &mut Meter::new(Deadline::default(), None))?;
        Some((verdict.program, verdict.log_likelihood))
    }

    /// The grammar that ranks solutions.
    pub fn prior(&self) -> &Grammar {
        &self.prior
    }

    /// Searches on this thread, in the order of `guide`, a grammar over the prior's library.
    /// Unless the deadline ends it, the outcome depends on the arguments alone.
    pub fn search(&self, task: &Task, guide: &Grammar, budget: &Budget, seed: u64) -> Outcome {
        let mut context = SearchContext::new(self, task, guide, budget, seed);
        if let Some(obstacle) = task.obstacle(self.prior.library(), &self.likelihood) {
            return context.verifier.outcome(0, obstacle.into());
        }
        if self.strategy == Strategy::Fast {
            context.lend(PORTFOLIO_SHARES, |context| self.portfolio.run(guide, context));
        }
        if !context.verifier.has_solution() {
            context.guide = Cow::Borrowed(guide);
            TopDown.run(&mut context);
        }
        context.verifier.outcome(context.meter.steps(), context.meter.failure())
    }

    /// Tries just `programs`, in their order, until one is a solution.
    pub fn choose(
        &self,
        task: &Task,
        mut programs: impl Iterator<Item = Term>,
        budget: &Budget,
    ) -> Outcome {
        let mut verifier = Verifier::new(task, self, 0).until(&budget.deadline);
        if let Some(obstacle) = task.obstacle(self.prior.library(), &self.likelihood) {
            return verifier.outcome(0, obstacle.into());
        }
        let mut meter = Meter::new(budget.deadline.clone(), budget.steps);
        // Any of many programs gives a generative task's outputs, and the first is seldom the best.
        let goes_on = self.likelihood.is_generative();
        while !meter.is_spent()
            && (goes_on || !verifier.has_solution())
            && let Some(program) = programs.next()
        {
            meter.charge(1, PROPOSAL_WORK);
            verifier.consider(program, &mut meter);
        }
        meter.charge(0, PROPOSAL_WORK);
        let ending = if meter.is_late() { Failure::OutOfTime } else { Failure::OutOfSteps };
        verifier.outcome(meter.steps(), ending(meter.steps()))
    }

    pub(crate) fn rules_for(&self, request: &Type, deadline: &Deadline) -> Arc<GroundRules> {
        let mut known = self.rules.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let compile = || Arc::new(GroundRules::compile(self.prior.library(), request, deadline));
        let rules = known.get(request).cloned().unwrap_or_else(compile);
        if rules.is_complete {
            if known.values().map(|rules| rules.rules.len()).sum::<usize>() > KEPT_RULES {
                known.clear();
            }
            known.insert(request.clone(), rules.clone());
        }
        rules
    }
}
