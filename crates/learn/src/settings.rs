//! What to learn with, and for how long.

use std::time::Duration;

use dreamcoder_recognition::{HAS_NETWORK, Objective, Output};
use dreamcoder_search::{Budget, Domain, Strategy, Tuning};
use serde::{Deserialize, Serialize};

/// What stays the same throughout a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The learning method, which decides the sleep phases.
    pub method: Method,
    /// The search strategy of the wake phase.
    pub search: Strategy,
    /// The source of all randomness.
    pub seed: u64,
    /// The most tasks that one cycle wakes on.
    pub batch: usize,
    /// The settings of abstraction sleep.
    pub abstraction: dreamcoder_abstraction::Settings,
    /// The settings of dream sleep.
    pub recognition: dreamcoder_recognition::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: if HAS_NETWORK { Method::Full } else { Method::NoRecognition },
            search: Strategy::default(),
            seed: 0,
            batch: 64,
            abstraction: Default::default(),
            recognition: Default::default(),
        }
    }
}

impl Settings {
    /// The defaults, as `domain` tunes them.
    pub fn for_domain(domain: &dyn Domain) -> Self {
        let (
            Tuning { structure_penalty, pseudo_count, max_arity, has_network, has_bigrams },
            mut settings,
        ) = (domain.tuning(), Self::default());
        settings.abstraction = dreamcoder_abstraction::Settings {
            structure_penalty,
            pseudo_count,
            max_arity,
            ..settings.abstraction
        };
        settings.method = if has_network { settings.method } else { Method::NoRecognition };
        settings.recognition.output = if has_bigrams { Output::Bigram } else { Output::Unigram };
        settings
    }

    /// The settings of the network, of which a method may fix some.
    pub(crate) fn network(&self) -> dreamcoder_recognition::Settings {
        match self.method {
            Method::Ec2 => dreamcoder_recognition::Settings {
                output: Output::Unigram,
                objective: Objective::Posterior,
            },
            Method::Robustfill => {
                dreamcoder_recognition::Settings { output: Output::Sequence, ..self.recognition }
            }
            _ => self.recognition,
        }
    }
}

/// The whole algorithm, or one of the paper's ablations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Both sleeps.
    #[default]
    Full,
    /// The network and the weights of the primitives, but no inventions.
    NoLibrary,
    /// The library, but no network.
    NoRecognition,
    /// Each task's best program joins the library whole, and there is a network.
    Memorize,
    /// `Memorize` without a network.
    MemorizeNoRecognition,
    /// EC (Dechter et al., 2013): inventions are subterms, and there is no network.
    Ec,
    /// EC² (Ellis et al., 2018): inventions are subterms with holes; the network predicts unigrams.
    Ec2,
    /// Search alone; nothing is learned.
    Enumerate,
    /// No search: a network is trained on samples of the primitives, and writes whole programs.
    Robustfill,
}

impl Method {
    /// Whether the method trains a network.
    pub fn dreams(self) -> bool {
        matches!(self, Self::Full | Self::NoLibrary | Self::Memorize | Self::Ec2 | Self::Robustfill)
    }

    pub(crate) fn learns_from_solutions(self) -> bool {
        !matches!(self, Self::Enumerate | Self::Robustfill)
    }
}

/// How much one search may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effort {
    /// Wall time.
    Time(Duration),
    /// Candidate programs. The result then depends on the seed alone.
    Steps(u64),
}

impl Effort {
    /// `budget` limited to this effort, for a search that begins now.
    pub(crate) fn limit(self, budget: Budget) -> Budget {
        match self {
            Self::Time(time) => Budget { deadline: budget.deadline.within(time), ..budget },
            Self::Steps(steps) => Budget { steps: Some(steps), ..budget },
        }
    }
}

/// How long a run goes on, counting all its cycles so far. Without `seconds` or `iterations`, that
/// is until it has solved every task and its library has settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The seconds of wall time for all learning.
    pub seconds: Option<f64>,
    /// The number of cycles.
    pub iterations: Option<usize>,
    /// The candidates for each search. If set, the sleep phases are also limited by counted work,
    /// and unless `seconds` runs out, the result depends on the seed alone.
    pub steps: Option<u64>,
}

impl Plan {
    /// Learning for at most `time`.
    pub fn timed(time: Duration) -> Self {
        Self { seconds: Some(time.as_secs_f64()), ..Self::default() }
    }

    /// A repeatable run of `iterations` cycles, with `steps` candidates for each search.
    pub fn counted(iterations: usize, steps: u64) -> Self {
        Self { seconds: None, iterations: Some(iterations), steps: Some(steps) }
    }
}
