//! Dream sleep: a network that looks at a task and predicts a grammar for it, Q(ρ | x).
//!
//! It runs once per task. Its output is the paper's tensor Q_ijk, the weight of head i as argument
//! k of parent j, expressed as a bounded correction to the library's own weights: an untrained
//! network or a new invention follows the prior, and a bad guess costs a bounded factor.

mod decoder;
mod example;
mod facts;
mod features;
mod network;
mod weights;

pub use example::TrainingExample;
pub use weights::WeightsError;

use std::collections::HashSet;

use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::Device;
use dreamcoder_language::{Deadline, Domain, Grammar, Library, Random, Task, Term, random};
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use features::Features;
use network::{Network, NetworkInput};
use weights::{Layer, Weights};

/// Tasks per training step, and how many of those are replays.
const BATCH: usize = 32;
const REPLAYS: usize = 11;
const LEARNING_RATE: f64 = 0.004;
const BEAM_WIDTHS: [usize; 7] = [8, 32, 128, 512, 2_048, 8_192, 32_768];

/// What the network predicts and what it is trained for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// What the weights may depend on.
    pub output: Output,
    /// Which programs it learns from.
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
    /// No grammar: it [writes](Recognizer::write) whole programs, for a library that stays the same.
    Sequence,
}

/// What training maximises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Objective {
    /// The probability of each task's most probable program, which breaks symmetries.
    #[default]
    Map,
    /// The expected log probability of its programs under the posterior.
    Posterior,
}

/// What a round of training did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Training {
    /// The number of gradient steps.
    pub steps: usize,
    /// The nats per program over the last steps.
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

    /// What it predicts and is trained for.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Carries what was learned for the library `old` over to `new`.
    pub fn adapt(&mut self, old: &Library, new: &Library) {
        self.weights.adapt(old, new);
    }

    /// The grammar to search for `task` with. `prior` is over this model's library.
    pub fn predict(&self, task: &Task, domain: &dyn Domain, prior: &Grammar) -> Grammar {
        let library = prior.library();
        let slots = match self.settings.output {
            Output::Unigram => 1,
            Output::Bigram => library.slots(),
            Output::Sequence => return prior.clone(),
        };
        let features = Features::of(task, domain);
        let network = Network::new(&self.weights, &Device::flex());
        let encoded = network.encode(&[NetworkInput::of(&features)]);
        let corrections = network.corrections(encoded, vec![0; slots], (0..slots as i32).collect());
        let priors = prior.weights(Library::ROOT).iter().cycle();
        let weights =
            corrections.into_data().iter::<f64>().zip(priors).map(|(a, b)| a + b).collect();
        Grammar::new(library.clone(), weights)
    }

    /// The distinct programs that beam searches of growing width write for `task`, until the
    /// `deadline`; `None` if it predicts a grammar instead.
    pub fn write<'a>(
        &self,
        task: &'a Task,
        domain: &dyn Domain,
        library: &'a Library,
        deadline: &'a Deadline,
    ) -> Option<impl Iterator<Item = Term> + use<'a>> {
        (self.settings.output == Output::Sequence).then_some(())?;
        let (features, mut seen) = (Features::of(task, domain), HashSet::new());
        let network = Network::new(&self.weights, &Device::flex());
        let encoded = network.encode(&[NetworkInput::of(&features)]);
        let decode =
            move |width| network.decode(&encoded, (library, &task.request), width, deadline);
        Some(BEAM_WIDTHS.into_iter().flat_map(decode).filter(move |term| seen.insert(term.clone())))
    }

    /// Trains on `replays` and `fantasies` for `steps`, or until the `deadline`.
    pub fn train(
        &mut self,
        prior: &Grammar,
        [replays, fantasies]: [&[TrainingExample]; 2],
        steps: usize,
        deadline: &Deadline,
        random: &mut Random,
    ) -> Training {
        let sources: Vec<_> =
            [replays, fantasies].into_iter().filter(|examples| !examples.is_empty()).collect();
        let mut network = Network::new(&self.weights, &Device::flex().autodiff());
        let mut optimizer = AdamConfig::new().init();
        let mut training = Training::default();
        while training.steps < steps && !sources.is_empty() && !deadline.has_passed() {
            let source = |position| sources[if position < REPLAYS { 0 } else { sources.len() - 1 }];
            let batch: Vec<_> =
                (0..BATCH).filter_map(|position| source(position).choose(random)).collect();
            let shown =
                batch.iter().map(|example| NetworkInput::part_of(&example.features, random));
            let encoded = network.encode(&shown.collect::<Vec<_>>());
            let loss = match self.settings.output {
                Output::Sequence => network.sequence_loss(encoded, &batch),
                output => network.loss(encoded, &batch, prior, output),
            };
            let gradients = GradientsParams::from_grads(loss.backward(), &network);
            network = optimizer.step(LEARNING_RATE, network, gradients);

            training.steps += 1;
            training.loss +=
                (loss.into_scalar::<f64>() - training.loss) / training.steps.min(20) as f64;
        }
        network.store(&mut self.weights);
        training
    }

    /// The weights, as a safetensors file.
    pub fn to_safetensors(&self) -> Vec<u8> {
        self.weights.to_safetensors()
    }

    /// The model for `library` whose weights are in a safetensors file.
    pub fn from_safetensors(
        bytes: &[u8],
        domain: &dyn Domain,
        library: &Library,
        settings: Settings,
    ) -> Result<Self, WeightsError> {
        let mut recognizer = Self::new(domain, library, settings, &mut random(0, &[]));
        recognizer.weights.load(bytes, None).map(|()| recognizer)
    }

    /// The same for a file from before networks were told facts. The model then ignores them.
    pub fn from_safetensors_without_facts(
        bytes: &[u8],
        domain: &dyn Domain,
        library: &Library,
        settings: Settings,
    ) -> Result<Self, WeightsError> {
        let mut recognizer = Self::new(domain, library, settings, &mut random(0, &[]));
        recognizer.weights.load(bytes, Some(Layer::Facts)).map(|()| recognizer)
    }
}
