//! The network. The encoder is a convolution along each example, pooled over positions and then
//! examples, or three convolutions over a picture. One more layer scores the heads for each slot.

use burn::module::{Module, Param};
use burn::tensor::activation::{log_softmax, relu};
use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;
use burn::tensor::{Device, Int, Tensor, TensorData};
use dreamcoder_language::{Grammar, Library, Random};
use dreamcoder_search::Picture;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::facts::FACTS;
use crate::features::{ExampleTokens, Features, POSITION_TOKENS, SUMMARY_TOKENS};
use crate::weights::{CHANNELS, Layer, PICTURE_VALUES, WINDOW, Weights};
use crate::{Output, TrainingExample};

/// The most nats by which the network can move a log weight from the prior's.
const MAX_CORRECTION: f32 = 5.0;
/// The log weight of a head that does not fit the type.
pub const EXCLUDED: f32 = -100.0;
/// How many of a task's examples, and what share of its facts, one training step sees.
const SHOWN_EXAMPLES: usize = 2;
const SHOWN_FACTS: f64 = 0.85;

/// What the network is shown of a task.
pub struct NetworkInput<'a> {
    pub examples: Vec<&'a ExampleTokens>,
    pub facts: Vec<u16>,
    pub picture: Option<&'a Picture>,
}

impl<'a> NetworkInput<'a> {
    /// All of a task's features.
    pub fn of(features: &'a Features) -> Self {
        let Features { examples, facts, picture } = features;
        Self {
            examples: examples.iter().collect(),
            facts: facts.clone(),
            picture: picture.as_ref(),
        }
    }

    /// A random subset of the features, as dropout that keeps replays from being memorised.
    pub fn part_of(features: &'a Features, random: &mut Random) -> Self {
        let facts =
            features.facts.iter().copied().filter(|_| random.random_bool(SHOWN_FACTS)).collect();
        let examples = features.examples.sample(random, SHOWN_EXAMPLES).collect();
        Self { examples, facts, picture: features.picture.as_ref() }
    }
}

#[derive(Module, Debug)]
pub struct Network {
    /// The parameters, indexed by [`Layer`].
    layers: Vec<Option<Param<Tensor<2>>>>,
}

impl Network {
    pub fn new(weights: &Weights, device: &Device) -> Self {
        let mut layers = Vec::new();
        for (&layer, matrix) in &weights.0 {
            let data = TensorData::new(matrix.values.clone(), matrix.shape);
            layers.resize(layer as usize, None);
            layers.push(Some(Param::from_data(data, device)));
        }
        Self { layers }
    }

    /// Writes the trained parameters back to the `weights` that the network was built from.
    pub fn store(&self, weights: &mut Weights) {
        for (&layer, matrix) in &mut weights.0 {
            matrix.values = self.layer(layer).into_data().iter().collect();
        }
    }

    /// Encodes each task as one vector.
    pub fn encode(&self, tasks: &[NetworkInput<'_>]) -> Tensor<2> {
        let seen = match self.layers[..].get(Layer::Picture as usize) {
            Some(Some(_)) => self.encode_pictures(tasks),
            _ => self.encode_examples(tasks),
        };
        // The facts layer is by far the largest, so skip it when no task has facts.
        match tasks.iter().any(|task| !task.facts.is_empty()) {
            true => seen + self.encode_facts(tasks),
            false => seen,
        }
    }

    fn encode_facts(&self, tasks: &[NetworkInput<'_>]) -> Tensor<2> {
        let facts = tasks.iter().map(|task| task.facts.iter().map(|&fact| fact.into()));
        self.matrix(multi_hot(facts, FACTS), FACTS).matmul(self.layer(Layer::Facts))
    }

    fn encode_pictures(&self, tasks: &[NetworkInput<'_>]) -> Tensor<2> {
        let pictures = tasks.iter().filter_map(|task| task.picture);
        let pixels = pictures.flat_map(|picture| picture.0.as_flattened()).copied().collect();
        let mut planes = self.matrix(pixels, Picture::SIDE).reshape([
            tasks.len(),
            1,
            Picture::SIDE,
            Picture::SIDE,
        ]);
        for (layer, pair) in Layer::CONVOLUTIONS.into_iter().zip(CHANNELS.windows(2)) {
            let options = ConvOptions::new([2, 2], [1, 1], [1, 1], 1);
            planes = relu(conv2d(
                planes,
                self.layer(layer).reshape([pair[1], pair[0], 3, 3]),
                None,
                options,
            ));
        }
        relu(planes.reshape([tasks.len(), PICTURE_VALUES]).matmul(self.layer(Layer::Picture)))
            .matmul(self.layer(Layer::Task))
    }

    fn encode_examples(&self, tasks: &[NetworkInput<'_>]) -> Tensor<2> {
        let examples: Vec<&ExampleTokens> =
            tasks.iter().flat_map(|task| &task.examples).copied().collect();
        // All examples form one sequence, with an empty position between any two.
        let positions = examples.iter().flat_map(|example| [0].iter().chain(&example.positions));
        let positions: Vec<u128> = positions.chain(&[0, 0]).copied().collect();
        let tokens = multi_hot(positions.iter().copied().map(bits), POSITION_TOKENS);
        let tokens = self.matrix(tokens, POSITION_TOKENS);
        let embedded = relu(tokens.matmul(self.layer(Layer::Tokens)));
        let length = positions.len() + 1 - WINDOW;
        let windows = (0..WINDOW).map(|offset| embedded.clone().narrow(0, offset, length));
        let convolved =
            relu(Tensor::cat(windows.collect(), 1).matmul(self.layer(Layer::Convolution)));

        let pooled = self
            .means(convolved, examples.iter().map(|example| example.positions.len() + 1).collect());
        let summaries = examples.iter().map(|example| bits(example.summary));
        let mut summaries = multi_hot(summaries, SUMMARY_TOKENS);
        for (row, example) in summaries.chunks_mut(SUMMARY_TOKENS).zip(&examples) {
            row[..example.own.len()].copy_from_slice(&example.own);
        }
        let summaries = self.matrix(summaries, SUMMARY_TOKENS).matmul(self.layer(Layer::Summary));
        let examples = relu(pooled.matmul(self.layer(Layer::Example)) + summaries);
        self.means(examples, tasks.iter().map(|task| task.examples.len()).collect())
            .matmul(self.layer(Layer::Task))
    }

    /// What to add to the prior's log weights: a row for each pair of an encoded task and a slot.
    pub fn corrections(&self, encoded: Tensor<2>, tasks: Vec<i32>, slots: Vec<i32>) -> Tensor<2> {
        let slots = self.indices(slots);
        let hidden = encoded.select(0, self.indices(tasks))
            + self.layer(Layer::Slots).select(0, slots.clone());
        let scores = relu(hidden).matmul(self.layer(Layer::Heads))
            + self.layer(Layer::Biases).select(0, slots);
        (scores / MAX_CORRECTION).tanh() * MAX_CORRECTION
    }

    /// The mean over `examples` of -ln Q(program | task).
    pub fn loss(
        &self,
        encoded: Tensor<2>,
        examples: &[&TrainingExample],
        prior: &Grammar,
        output: Output,
    ) -> Tensor<1> {
        let weights = prior.weights(Library::ROOT);
        let (mut tasks, mut slots, mut priors, mut chosen) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (task, example) in (0..).zip(examples) {
            for target in &example.targets {
                tasks.push(task);
                slots.push(if output == Output::Bigram { target.slot as i32 } else { 0 });
                let row = priors.len();
                priors.resize(row + weights.len(), EXCLUDED);
                chosen.resize(row + weights.len(), 0.0);
                chosen[row + target.head] = -target.weight / examples.len() as f32;
                for head in target.candidates.iter().map(|&head| usize::from(head)) {
                    priors[row + head] = weights[head] as f32;
                }
            }
        }
        let logits = self.corrections(encoded, tasks, slots) + self.matrix(priors, weights.len());
        (log_softmax(logits, 1) * self.matrix(chosen, weights.len())).sum()
    }

    /// The mean of each run of rows, given the runs' `lengths`.
    fn means(&self, rows: Tensor<2>, lengths: Vec<usize>) -> Tensor<2> {
        let runs = (0..).zip(&lengths).flat_map(|(run, &length)| std::iter::repeat_n(run, length));
        let sums = Tensor::zeros([lengths.len(), rows.dims()[1]], &self.device());
        let sums = sums.select_assign(
            0,
            self.indices(runs.collect()),
            rows,
            burn::tensor::IndexingUpdateOp::Add,
        );
        sums * self.matrix(lengths.iter().map(|&length| 1.0 / length.max(1) as f32).collect(), 1)
    }

    pub fn matrix(&self, values: Vec<f32>, width: usize) -> Tensor<2> {
        let shape = [values.len() / width, width];
        Tensor::from_data(TensorData::new(values, shape), &self.device())
    }

    pub fn indices(&self, values: Vec<i32>) -> Tensor<1, Int> {
        Tensor::from_ints(values.as_slice(), &self.device())
    }

    pub fn layer(&self, layer: Layer) -> Tensor<2> {
        self.layers[layer as usize].as_ref().expect("a network uses only its own layers").val()
    }

    fn device(&self) -> Device {
        self.layer(Layer::Task).device()
    }
}

/// A multi-hot matrix: each row has ones at the indices that it lists.
fn multi_hot(rows: impl ExactSizeIterator<Item: Iterator<Item = usize>>, width: usize) -> Vec<f32> {
    let mut values = vec![0.0; rows.len() * width];
    for (row, places) in values.chunks_mut(width).zip(rows) {
        places.for_each(|place| row[place] = 1.0);
    }
    values
}

/// The places of the ones in `set`.
fn bits(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (set != 0).then_some(set.trailing_zeros())?;
        set &= set - 1;
        Some(place as usize)
    })
}
