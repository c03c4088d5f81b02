//! The wake phase: finding the programs ρ that maximise P[task | ρ] P[ρ | library].
//!
//! There are two searches. [`Strategy::TopDown`] is the paper's enumeration in order of
//! probability. [`Strategy::Fast`] builds programs bottom-up, keeps one per behaviour, and reasons
//! backward from the outputs. Both hand what they find to the same verifier, which runs it exactly on
//! every example and scores it under the exact prior.

mod bank;
mod bidirectional;
mod fit;
mod hedge;
mod meter;
mod top_down;
mod verifier;
mod witness;

pub use fit::{Clip, Fitter};
pub use top_down::{Sweep, enumerate};

use std::sync::{Arc, Mutex};
use std::time::Duration;

use dreamcoder_language::task::Obstacle;
use dreamcoder_language::{Beam, Deadline, Grammar, Likelihood, Task, Term, Type};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use bank::rules::GroundRules;
use meter::Meter;
use verifier::Verifier;

/// The fast search merges programs that agree on its probes, and knows a bounded set of types.
/// If it finds nothing, the rest of its time goes to enumeration, which misses nothing.
const FAST_SHARE: f64 = 0.97;
/// Enumerated candidates cost far more than streamed ones, so they get fewer of the steps.
const FAST_SHARE_OF_STEPS: f64 = 0.999;

/// A program that is proposed from outside takes so long that the clock is read after each.
const PROPOSAL_WORK: u64 = 1_000_000;

/// The most rules that are kept for later tasks, over all their types.
const KEPT_RULES: usize = 30_000;

/// Which search to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    /// Bottom-up by behaviour, with backward reasoning.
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
    pub patience: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { deadline: Deadline::default(), steps: None, memory: 1 << 30, patience: 100_000_000 }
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
    prior: Grammar,
    likelihood: Likelihood,
    strategy: Strategy,
    is_training: bool,
    hedges: bool,
    rules: Mutex<HashMap<Type, Arc<GroundRules>>>,
}

impl Searcher {
    /// A searcher that ranks solutions by `prior` and `likelihood`.
    pub fn new(prior: Grammar, likelihood: Likelihood, strategy: Strategy) -> Self {
        Self {
            prior,
            likelihood,
            strategy,
            is_training: false,
            hedges: false,
            rules: Mutex::default(),
        }
    }

    /// The searcher for training tasks, whose solutions must reach their cutoffs.
    pub fn for_training(self) -> Self {
        Self { is_training: true, ..self }
    }

    /// The searcher that keeps part of the effort for the prior, and part for the primitives alone,
    /// since what was learned misleads on tasks of another kind.
    pub fn hedging(self) -> Self {
        Self { hedges: true, ..self }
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
        let mut verifier = Verifier::new(task, self, budget.patience).until(&budget.deadline);
        if let Some(obstacle) = task.obstacle(self.prior.library(), &self.likelihood) {
            return verifier.outcome(0, obstacle.into());
        }
        let mut meter = Meter::new(budget.deadline.clone(), budget.steps);
        if self.strategy == Strategy::Fast {
            meter.lend([FAST_SHARE, FAST_SHARE_OF_STEPS], |share| match &self.likelihood {
                Likelihood::Deduced(deducer) if deducer.serves(&task.request) => {
                    bidirectional::deduce(&**deducer, guide, &mut verifier, share, budget.memory)
                }
                _ => {
                    let rules = self.rules_for(&task.request, &budget.deadline);
                    let search = |guide: &Grammar, verifier: &mut Verifier<'_>, share| {
                        bidirectional::search(&rules, guide, verifier, share, budget.memory, seed)
                    };
                    match self.hedges {
                        true => hedge::take_turns(guide, &mut verifier, share, search),
                        false => search(guide, &mut verifier, share),
                    }
                }
            });
        }
        if !verifier.has_solution() {
            top_down::search(guide, &mut verifier, &mut meter);
        }
        verifier.outcome(meter.steps(), meter.failure())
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
        let goes_on = matches!(self.likelihood, Likelihood::Generative(_));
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

    fn rules_for(&self, request: &Type, deadline: &Deadline) -> Arc<GroundRules> {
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
