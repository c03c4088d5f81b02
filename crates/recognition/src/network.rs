//! The network: a convolution along each example, pooled over positions and then over examples,
//! or three convolutions over a picture; and a layer that combines the result with a slot to score the heads.

use burn::module::{Module, Param};
use burn::tensor::activation::{log_softmax, relu};
use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;
use burn::tensor::{Device, Int, Tensor, TensorData};
use dreamcoder_language::{Grammar, Library, Picture};

use crate::features::{Features, POSITION_TOKENS, SUMMARY_TOKENS, Sequence};
use crate::weights::{CHANNELS, DecoderLayer, Layer, Matrix, PICTURE_VALUES, WINDOW, Weights};
use crate::{Lesson, Output};

/// The most nats by which the network can move a log weight from the prior's.
const MAX_CORRECTION: f32 = 3.0;
/// The log weight of a head that does not fit the type.
pub const EXCLUDED: f32 = -100.0;

/// What the network is shown of a task. By default, nothing.
#[derive(Default)]
pub struct Glimpse<'a> {
    pub examples: Vec<&'a Sequence>,
    pub picture: Option<&'a Picture>,
}

impl<'a> Glimpse<'a> {
    /// All that there is to see.
    pub fn of(features: &'a Features) -> Self {
        Self { examples: features.examples.iter().collect(), picture: features.picture.as_ref() }
    }
}

#[derive(Module, Debug)]
pub struct Network {
    layers: Vec<Param<Tensor<2>>>,
    decoder: Vec<Param<Tensor<2>>>,
}

impl Network {
    pub fn new(weights: &Weights, device: &Device) -> Self {
        let layer = |matrix: &Matrix| {
            Param::from_data(TensorData::new(matrix.values.clone(), matrix.shape), device)
        };
        let [layers, decoder] =
            [&weights.matrices, &weights.decoder].map(|all| all.iter().map(layer).collect());
        Self { layers, decoder }
    }

    pub fn weights(&self) -> Weights {
        let matrix = |layer: &Param<Tensor<2>>| Matrix {
            shape: layer.dims(),
            values: layer.val().into_data().iter().collect(),
        };
        let [matrices, decoder] =
            [&self.layers, &self.decoder].map(|all| all.iter().map(matrix).collect());
        Weights { matrices, decoder }
    }

    /// One vector per task, from what it is shown of each.
    pub fn encode(&self, tasks: &[Glimpse<'_>]) -> Tensor<2> {
        if self.layers.len() > Layer::Picture as usize {
            self.encode_pictures(tasks)
        } else {
            self.encode_examples(tasks)
        }
    }

    fn encode_pictures(&self, tasks: &[Glimpse<'_>]) -> Tensor<2> {
        let blank = Picture::default();
        let pixels = tasks
            .iter()
            .flat_map(|task| task.picture.unwrap_or(&blank).0.as_flattened())
            .copied()
            .collect();
        let mut planes = self.matrix(pixels, Picture::SIDE).reshape([
            tasks.len(),
            1,
            Picture::SIDE,
            Picture::SIDE,
        ]);
        let layers = &self.layers[Layer::Picture as usize..];
        for (layer, pair) in layers.iter().zip(CHANNELS.windows(2)) {
            let options = ConvOptions::new([2, 2], [1, 1], [1, 1], 1);
            planes =
                relu(conv2d(planes, layer.val().reshape([pair[1], pair[0], 3, 3]), None, options));
        }
        relu(planes.reshape([tasks.len(), PICTURE_VALUES]).matmul(layers[layers.len() - 1].val()))
            .matmul(self.layer(Layer::Task))
    }

    fn encode_examples(&self, tasks: &[Glimpse<'_>]) -> Tensor<2> {
        let examples: Vec<&Sequence> =
            tasks.iter().flat_map(|task| &task.examples).copied().collect();
        // All examples form one sequence, with an empty position between any two.
        let positions = examples.iter().flat_map(|example| [0].iter().chain(&example.positions));
        let positions: Vec<u128> = positions.chain(&[0, 0]).copied().collect();
        let tokens = self.matrix(multi_hot(&positions, POSITION_TOKENS), POSITION_TOKENS);
        let embedded = relu(tokens.matmul(self.layer(Layer::Tokens)));
        let length = positions.len() + 1 - WINDOW;
        let windows = (0..WINDOW).map(|offset| embedded.clone().narrow(0, offset, length));
        let convolved =
            relu(Tensor::cat(windows.collect(), 1).matmul(self.layer(Layer::Convolution)));

        let pooled = self
            .means(convolved, examples.iter().map(|example| example.positions.len() + 1).collect());
        let summaries: Vec<u128> = examples.iter().map(|example| example.summary).collect();
        let mut summaries = multi_hot(&summaries, SUMMARY_TOKENS);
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

    /// The mean over `lessons` of -ln Q(program | task).
    pub fn loss(
        &self,
        encoded: Tensor<2>,
        lessons: &[&Lesson],
        prior: &Grammar,
        output: Output,
    ) -> Tensor<1> {
        let weights = prior.weights(Library::ROOT);
        let (mut tasks, mut slots, mut priors, mut chosen) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (task, lesson) in (0..).zip(lessons) {
            for target in &lesson.targets {
                tasks.push(task);
                slots.push(if output == Output::Bigram { target.slot as i32 } else { 0 });
                let row = priors.len();
                priors.resize(row + weights.len(), EXCLUDED);
                chosen.resize(row + weights.len(), 0.0);
                chosen[row + target.head] = -target.weight / lessons.len() as f32;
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

    pub fn decoder_layer(&self, layer: DecoderLayer) -> Tensor<2> {
        self.decoder[layer as usize].val()
    }

    pub fn layer(&self, layer: Layer) -> Tensor<2> {
        self.layers[layer as usize].val()
    }

    fn device(&self) -> Device {
        self.layers[0].device()
    }
}

fn multi_hot(rows: &[u128], width: usize) -> Vec<f32> {
    let mut values = vec![0.0; rows.len() * width];
    for (row, mut tokens) in values.chunks_mut(width).zip(rows.iter().copied()) {
        while tokens != 0 {
            row[tokens.trailing_zeros() as usize] = 1.0;
            tokens &= tokens - 1;
        }
    }
    values
}
