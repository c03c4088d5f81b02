//! Dream sleep: a network that looks at a task and predicts a grammar for it, Q(ρ | x).
//!
//! The network runs once per task. It outputs the tensor Q_ijk of DreamCoder (Ellis et al., 2021),
//! the weight of head i as argument k of parent j, as a bounded correction to the prior's weights.
//! So an untrained network or a new invention follows the prior, and a bad guess has bounded cost.

#![cfg_attr(not(feature = "network"), allow(dead_code))]

#[cfg(not(feature = "network"))]
mod absent;
mod decoder;
mod example;
mod facts;
mod features;
#[cfg(feature = "network")]
mod network;
#[cfg(feature = "network")]
mod running;
mod weights;

pub use example::TrainingExample;
pub use weights::WeightsError;

use dreamcoder_language::{Library, Random, random};
use dreamcoder_search::Domain;
use serde::{Deserialize, Serialize};

use weights::{Layer, Weights};

/// Whether this build can run and train networks.
pub const HAS_NETWORK: bool = cfg!(feature = "network");

/// What the network predicts and what it is trained for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// What the weights may depend on.
    pub output: Output,
    /// The training objective.
    pub objective: Objective,
}

/// The kind of grammar that the network predicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// One weight per head.
    Unigram,
    /// One weight per head, parent and argument position.
    #[default]
    Bigram,
    /// No grammar: the network [writes](Recognizer::write) whole programs, over a fixed library.
    Sequence,
}

/// What training maximises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Objective {
    /// The probability of each task's most probable program, which breaks symmetries.
    #[default]
    Map,
    /// The expected log probability of each task's programs under the posterior.
    Posterior,
}

/// What a round of training did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// The number of gradient steps.
    pub steps: usize,
    /// The loss in nats per program, as a moving average over about 20 steps.
    pub loss: f64,
}

/// The recognition model for one library. It is plain data.
#[derive(Clone, Debug, PartialEq)]
pub struct Recognizer {
    settings: Settings,
    weights: Weights,
}

impl Recognizer {
    /// An untrained model, which predicts the prior.
    pub fn new(
        domain: &dyn Domain,
        library: &Library,
        settings: Settings,
        random: &mut Random,
    ) -> Self {
        let mut weights = Weights::initial(library, domain.painter().is_some(), random);
        if settings.output == Output::Sequence {
            weights.add_decoder(library, random);
        }
        Self { settings, weights }
    }

    /// The model's output kind and training objective.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Carries what was learned for the library `old` over to `new`.
    pub fn adapt(&mut self, old: &Library, new: &Library) {
        self.weights.adapt(old, new);
    }

    /// The weights, as a safetensors file.
    pub fn to_safetensors(&self) -> Vec<u8> {
        self.weights.to_safetensors()
    }

    /// Loads the model for `library` from a safetensors file. Unless `has_facts`, the file may lack
    /// the facts layer, and the model then ignores facts.
    pub fn from_safetensors(
        bytes: &[u8],
        domain: &dyn Domain,
        library: &Library,
        settings: Settings,
        has_facts: bool,
    ) -> Result<Self, WeightsError> {
        let mut recognizer = Self::new(domain, library, settings, &mut random(0, &[]));
        recognizer.weights.load(bytes, (!has_facts).then_some(Layer::Facts)).map(|()| recognizer)
    }
}
