//! Running and training the network, with burn.

use std::collections::HashSet;

use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::Device;
use dreamcoder_language::{Deadline, Grammar, Library, Random, Task, Term};
use dreamcoder_search::Domain;
use rand::seq::IndexedRandom;

use crate::features::Features;
use crate::network::{Network, NetworkInput};
use crate::{Output, Recognizer, Training, TrainingExample};

/// Tasks per training step, and how many of those are replays.
const BATCH: usize = 32;
const REPLAYS: usize = 11;
const LEARNING_RATE: f64 = 0.004;
const BEAM_WIDTHS: [usize; 7] = [8, 32, 128, 512, 2_048, 8_192, 32_768];

impl Recognizer {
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

    /// The distinct programs that beam searches of growing width decode for `task` until the
    /// `deadline`; `None` if this model predicts a grammar instead.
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
}
