//! The network's parameters as plain matrices: their shapes, their start and their file.

use dreamcoder_language::{Library, Picture, Random, random};
use rand::RngExt;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::decoder::tokens;
use crate::features::{POSITION_TOKENS, SUMMARY_TOKENS};

const EMBEDDING: usize = 32;
pub const HIDDEN: usize = 64;
/// How many neighbouring positions the convolution sees.
pub const WINDOW: usize = 3;

/// The channels of a picture, and after each 3 × 3 convolution, which halves its side.
pub const CHANNELS: [usize; 4] = [1, 8, 16, 16];
/// The values that the last convolution leaves.
pub const PICTURE_VALUES: usize = CHANNELS[3] * (Picture::SIDE / 8) * (Picture::SIDE / 8);

/// The matrices, in the order of [`Weights::matrices`].
#[derive(Clone, Copy)]
pub enum Layer {
    Tokens,
    Convolution,
    Example,
    Summary,
    Task,
    Slots,
    Heads,
    Biases,
    /// The first of the convolutions over a picture, after which comes the layer that joins the places.
    Picture,
}

/// The same for [`Weights::decoder`].
#[derive(Clone, Copy)]
pub enum DecoderLayer {
    Tokens,
    Input,
    State,
    Output,
}

const DECODER_NAMES: [&str; 4] =
    ["decoder.tokens", "decoder.input", "decoder.state", "decoder.output"];
const NAMES: [&str; 12] = [
    "tokens",
    "convolution",
    "example",
    "summary",
    "task",
    "slots",
    "heads",
    "biases",
    "picture1",
    "picture2",
    "picture3",
    "picture",
];

/// Why a file does not hold a network's weights.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct WeightsError(String);

#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub matrices: Vec<Matrix>,
    /// Empty unless the network writes whole programs.
    pub decoder: Vec<Matrix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f32>,
}

impl Matrix {
    fn random((shape, range): ([usize; 2], f32), random: &mut Random) -> Self {
        let values = (0..shape[0] * shape[1]).map(|_| random.random_range(-range..=range));
        Self { shape, values: values.collect() }
    }
}

impl Weights {
    /// Random in the encoder and zero in the output, so that the first prediction is the prior.
    pub fn initial(library: &Library, sees_pictures: bool, random: &mut Random) -> Self {
        let layers = [
            ([POSITION_TOKENS, EMBEDDING], 0.5),
            ([WINDOW * EMBEDDING, HIDDEN], 0.25),
            ([HIDDEN, HIDDEN], 0.25),
            ([SUMMARY_TOKENS, HIDDEN], 0.3),
            ([HIDDEN, HIDDEN], 0.25),
            ([library.slots(), HIDDEN], 0.5),
            ([HIDDEN, library.heads()], 0.0),
            ([library.slots(), library.heads()], 0.0),
        ];
        let convolutions =
            CHANNELS.windows(2).map(|pair| ([pair[1], 9 * pair[0]], (0.9 / pair[0] as f32).sqrt()));
        let for_pictures =
            convolutions.chain([([PICTURE_VALUES, HIDDEN], 0.15)]).filter(|_| sees_pictures);
        let matrices = layers.into_iter().chain(for_pictures).map(|l| Matrix::random(l, random));
        Self { matrices: matrices.collect(), decoder: Vec::new() }
    }

    pub fn add_decoder(&mut self, library: &Library, random: &mut Random) {
        let (tokens, gates) = (tokens(library), ([HIDDEN, 3 * HIDDEN], 0.15));
        let layers = [([tokens + 1, HIDDEN], 0.5), gates, gates, ([HIDDEN, tokens], 0.0)];
        self.decoder = layers.map(|layer| Matrix::random(layer, random)).into();
    }

    /// Moves the rows and columns of each production that `new` has too, and starts the others afresh.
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
            let after = &mut self.matrices[layer as usize];
            let before = std::mem::replace(after, fresh.matrices[layer as usize].clone());
            for (row, column) in
                rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)))
            {
                after.values[row.1 * after.shape[1] + column.1] =
                    before.values[row.0 * before.shape[1] + column.0];
            }
        }
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        let bytes =
            |matrix: &Matrix| matrix.values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let named = NAMES.iter().zip(&self.matrices).chain(DECODER_NAMES.iter().zip(&self.decoder));
        let data: Vec<Vec<u8>> = named.clone().map(|(_, matrix)| bytes(matrix)).collect();
        let views = named.zip(&data).map(|((name, matrix), bytes)| {
            let view = TensorView::new(Dtype::F32, matrix.shape.into(), bytes);
            (name, view.expect("a matrix fills its shape"))
        });
        safetensors::serialize(views, None).expect("the header is small")
    }

    /// Replaces every matrix by the one of its name and shape in a file.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), WeightsError> {
        let fail = |error: safetensors::SafeTensorError| WeightsError(error.to_string());
        let file = SafeTensors::deserialize(bytes).map_err(fail)?;
        let decoder = DECODER_NAMES.into_iter().zip(&mut self.decoder);
        for (name, matrix) in NAMES.into_iter().zip(&mut self.matrices).chain(decoder) {
            let tensor = file.tensor(name).map_err(fail)?;
            matrix.values = tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| f32::from_le_bytes(bytes))
                .collect();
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
