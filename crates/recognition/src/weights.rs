//! The network's parameters as plain matrices: their shapes, initialisation and serialisation.

use std::collections::BTreeMap;

use dreamcoder_language::{Library, Random, random};
use dreamcoder_search::Picture;
use rand::RngExt;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::decoder::tokens;
use crate::facts::FACTS;
use crate::features::{POSITION_TOKENS, SUMMARY_TOKENS};

const EMBEDDING: usize = 32;
pub const HIDDEN: usize = 64;
/// How many neighbouring positions the convolution sees.
pub const WINDOW: usize = 3;

/// The channels of a picture, and after each 3 × 3 convolution, which halves its side.
pub const CHANNELS: [usize; 4] = [1, 8, 16, 16];
/// The number of outputs of the last convolution.
pub const PICTURE_VALUES: usize = CHANNELS[3] * (Picture::SIDE / 8) * (Picture::SIDE / 8);

/// The matrices that a network may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Tokens,
    Convolution,
    Example,
    Summary,
    Task,
    Slots,
    Heads,
    Biases,
    Facts,
    /// The convolutions over a picture, and the dense layer after them.
    Picture1,
    Picture2,
    Picture3,
    Picture,
    /// The layers of the sequence decoder.
    DecoderTokens,
    DecoderInput,
    DecoderState,
    DecoderOutput,
}

impl Layer {
    pub const CONVOLUTIONS: [Self; 3] = [Self::Picture1, Self::Picture2, Self::Picture3];

    /// The tensor's name in the safetensors file.
    fn name(self) -> String {
        format!("{self:?}").to_lowercase().replace("decoder", "decoder.")
    }
}

/// Why a file does not hold a network's weights.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct WeightsError(String);

#[derive(Clone, Debug, PartialEq)]
pub struct Weights(pub BTreeMap<Layer, Matrix>);

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f32>,
}

impl Weights {
    /// Random in the encoder and zero in the output, so that the first prediction is the prior.
    pub fn initial(library: &Library, sees_pictures: bool, random: &mut Random) -> Self {
        let mut weights = Self(BTreeMap::new());
        let layers = [
            (Layer::Tokens, [POSITION_TOKENS, EMBEDDING], 0.5),
            (Layer::Convolution, [WINDOW * EMBEDDING, HIDDEN], 0.25),
            (Layer::Example, [HIDDEN, HIDDEN], 0.25),
            (Layer::Summary, [SUMMARY_TOKENS, HIDDEN], 0.3),
            (Layer::Task, [HIDDEN, HIDDEN], 0.25),
            (Layer::Slots, [library.slots(), HIDDEN], 0.5),
            (Layer::Heads, [HIDDEN, library.heads()], 0.0),
            (Layer::Biases, [library.slots(), library.heads()], 0.0),
        ];
        weights.add(layers, random);
        if sees_pictures {
            let convolution = |(layer, pair): (Layer, &[usize])| {
                (layer, [pair[1], 9 * pair[0]], (0.9 / pair[0] as f32).sqrt())
            };
            weights.add(
                Layer::CONVOLUTIONS.into_iter().zip(CHANNELS.windows(2)).map(convolution),
                random,
            );
            weights.add([(Layer::Picture, [PICTURE_VALUES, HIDDEN], 0.15)], random);
        }
        weights.add([(Layer::Facts, [FACTS, HIDDEN], 0.0)], random);
        weights
    }

    pub fn add_decoder(&mut self, library: &Library, random: &mut Random) {
        let layers = [
            (Layer::DecoderTokens, [tokens(library) + 1, HIDDEN], 0.5),
            (Layer::DecoderInput, [HIDDEN, 3 * HIDDEN], 0.15),
            (Layer::DecoderState, [HIDDEN, 3 * HIDDEN], 0.15),
            (Layer::DecoderOutput, [HIDDEN, tokens(library)], 0.0),
        ];
        self.add(layers, random);
    }

    /// Adds layers, each given with its shape and the `r` of its uniform initialisation on ±`r`.
    fn add(
        &mut self,
        layers: impl IntoIterator<Item = (Layer, [usize; 2], f32)>,
        random: &mut Random,
    ) {
        for (layer, shape, range) in layers {
            let values = (0..shape[0] * shape[1]).map(|_| random.random_range(-range..=range));
            self.0.insert(layer, Matrix { shape, values: values.collect() });
        }
    }

    /// Keeps the parameters of the productions in both libraries, and initialises the rest.
    pub fn adapt(&mut self, old: &Library, new: &Library) {
        let mut heads = vec![(old.variable_head(), new.variable_head())];
        let mut slots: Vec<_> =
            [Library::ROOT, Library::VARIABLE_ARGUMENT].map(|slot| (slot, slot)).into();
        for (from, before) in old.productions().iter().enumerate() {
            let mut kept = new.productions().iter().enumerate();
            if let Some((to, after)) =
                kept.find(|(_, p)| (p.name(), p.ty()) == (before.name(), before.ty()))
            {
                heads.push((from, to));
                slots.extend((0..before.ty().arity()).map(|i| (before.slot(i), after.slot(i))));
            }
        }
        let hidden: Vec<_> = (0..HIDDEN).map(|unit| (unit, unit)).collect();
        let fresh = Self::initial(new, false, &mut random(new.slots() as u64, &[]));
        for (layer, rows, columns) in [
            (Layer::Slots, &slots, &hidden),
            (Layer::Heads, &hidden, &heads),
            (Layer::Biases, &slots, &heads),
        ] {
            let (before, mut after) = (&self.0[&layer], fresh.0[&layer].clone());
            for (row, column) in
                rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)))
            {
                after.values[row.1 * after.shape[1] + column.1] =
                    before.values[row.0 * before.shape[1] + column.0];
            }
            self.0.insert(layer, after);
        }
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        let bytes =
            |matrix: &Matrix| matrix.values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let data: Vec<Vec<u8>> = self.0.values().map(bytes).collect();
        let views = self.0.iter().zip(&data).map(|((layer, matrix), bytes)| {
            let view = TensorView::new(Dtype::F32, matrix.shape.into(), bytes);
            (layer.name(), view.expect("a matrix fills its shape"))
        });
        safetensors::serialize(views, None).expect("the header is small")
    }

    /// Replaces every matrix by the one of its name and shape in a file, which may lack the
    /// `optional` one.
    pub fn load(&mut self, bytes: &[u8], optional: Option<Layer>) -> Result<(), WeightsError> {
        let fail = |error: safetensors::SafeTensorError| WeightsError(error.to_string());
        let file = SafeTensors::deserialize(bytes).map_err(fail)?;
        for (&layer, matrix) in &mut self.0 {
            let name = layer.name();
            let tensor = match file.tensor(&name) {
                Err(_) if Some(layer) == optional => continue,
                tensor => tensor.map_err(fail)?,
            };
            let (floats, _) = tensor.data().as_chunks();
            matrix.values = floats.iter().copied().map(f32::from_le_bytes).collect();
            let is_finite = matrix.values.iter().all(|value| value.is_finite());
            if tensor.dtype() != Dtype::F32 || tensor.shape() != matrix.shape || !is_finite {
                return Err(WeightsError(format!(
                    "`{name}` is not a {:?} matrix of finite floats",
                    matrix.shape
                )));
            }
        }
        Ok(())
    }
}
