//! What each kind of task asks of a program, from its `specialTask` and its `extras`.

use dreamcoder_domains::Tower;
use dreamcoder_domains::drawing::{Canvas, Mark};
use dreamcoder_domains::original::Pixels;
use dreamcoder_search::Clip;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Example, Json, Type};

const MAX_LENGTH: usize = 10_000;

pub enum Criterion {
    /// Match every output, with one of the `constants` in each of at most `max_holes` holes.
    Examples {
        constants: Vec<String>,
        max_holes: usize,
    },
    /// Match every output approximately, with fitted real parameters.
    Fit(Fit),
    Picture {
        pixels: Pixels,
        has_line_cost: bool,
    },
    Building(Vec<Mark>),
    /// A regex that can write all the strings.
    Strings {
        strings: Vec<Vec<char>>,
        constant: Option<String>,
        cutoff: Option<f64>,
    },
}

pub struct Fit {
    /// The bound on the mean squared error. Without one, the error lowers the likelihood.
    pub threshold: Option<f64>,
    pub temperature: f64,
    /// The cost of each fitted parameter, in nats.
    pub penalty: f64,
    pub max_holes: usize,
    pub starts: usize,
    pub clip: Clip,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConstantExtras {
    string_constants: Vec<String>,
    max_parameters: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FitExtras {
    loss_threshold: Option<f64>,
    temperature: Option<f64>,
    parameter_penalty: Option<f64>,
    max_parameters: Option<usize>,
    restarts: Option<usize>,
    clip_output: Option<f64>,
    clip_loss: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PictureExtras {
    cost_matters: Option<bool>,
    tolerance: Option<f64>,
}

#[derive(Deserialize)]
struct RegexExtras {
    cutoff: Option<f64>,
    str_const: Option<String>,
}

impl Criterion {
    /// The criterion for a task of this `kind`, or what is wrong with the task.
    pub fn read(
        kind: Option<&str>,
        extras: &Json,
        request: &Type,
        examples: &[Example],
    ) -> Result<Self, String> {
        let continues = |name: &str| {
            let rest = Type::named(name, Vec::new());
            let wanted = Type::function(vec![rest.clone()], rest);
            let wrong = || format!("its type is {request}, and such a task's is {wanted}");
            (*request == wanted).then_some(()).ok_or_else(wrong)
        };
        match kind {
            None => Ok(Self::Examples { constants: Vec::new(), max_holes: 0 }),
            Some("stringConstant") => {
                let extras: ConstantExtras = part("extras", extras)?;
                let max_holes = extras.max_parameters.unwrap_or(1);
                Ok(Self::Examples { constants: extras.string_constants, max_holes })
            }
            Some("differentiable") => Self::fit(part("extras", extras)?, request, examples),
            Some("LOGO") => {
                continues("turtle").and_then(|()| Self::picture(part("extras", extras)?, examples))
            }
            Some("supervisedTower") => {
                continues("tower")?;
                let plan = serde_json::json!({"plan": extras["plan"]});
                Tower.read(&plan).map(Self::Building).map_err(|why| format!("extras: {why}"))
            }
            Some("regex") => {
                continues("pregex").and_then(|()| Self::strings(part("extras", extras)?, examples))
            }
            Some(other) => Err(format!(
                "unknown specialTask {other:?}: expected stringConstant, differentiable, LOGO, supervisedTower or regex"
            )),
        }
    }

    /// Whether the task's examples are the inputs and outputs of the program.
    pub fn has_values(&self) -> bool {
        matches!(self, Self::Examples { .. } | Self::Fit(_))
    }

    /// The name of the hole primitive that this criterion fills, and the most holes allowed.
    pub fn hole(&self) -> (&'static str, usize) {
        match self {
            Self::Examples { max_holes, .. } => ("STRING", *max_holes),
            Self::Fit(fit) => ("REAL", fit.max_holes),
            Self::Strings { constant, .. } => ("r_const", constant.iter().count()),
            Self::Picture { .. } | Self::Building(_) => ("", 0),
        }
    }

    fn fit(extras: FitExtras, request: &Type, examples: &[Example]) -> Result<Self, String> {
        let innermost = std::iter::successors(Some(request.result()), |ty| ty.element()).last();
        if innermost != Some(&Type::real()) || examples.is_empty() {
            return Err("it needs examples whose outputs are reals or lists of them".into());
        }
        let fit = Fit {
            threshold: extras.loss_threshold,
            temperature: extras.temperature.unwrap_or(1.0),
            penalty: extras.parameter_penalty.unwrap_or(0.0),
            max_holes: extras.max_parameters.unwrap_or(99),
            starts: extras.restarts.unwrap_or(300).saturating_add(1),
            clip: Clip {
                result: extras.clip_output.unwrap_or(Clip::NONE.result),
                square: extras.clip_loss.unwrap_or(Clip::NONE.square),
            },
        };
        if fit.temperature.min(fit.clip.result).min(fit.clip.square) <= 0.0 || fit.penalty < 0.0 {
            return Err("temperature, clipOutput and clipLoss must be above 0, and parameterPenalty not below".into());
        }
        Ok(Self::Fit(fit))
    }

    fn picture(extras: PictureExtras, examples: &[Example]) -> Result<Self, String> {
        let [example] = examples else { return Err("it needs exactly one example".into()) };
        let levels: Vec<u8> = part("its output", &example.output)?;
        let pixels = Pixels::new(&levels, extras.tolerance.unwrap_or(Pixels::TOLERANCE).max(0.0))?;
        let has_line_cost = extras.cost_matters.unwrap_or(example.inputs == [1]);
        Ok(Self::Picture { pixels, has_line_cost })
    }

    fn strings(extras: RegexExtras, examples: &[Example]) -> Result<Self, String> {
        let string = |(number, example): (usize, &Example)| {
            let place = format!("example {number}: output");
            let string: Vec<char> = match example.output.as_str() {
                Some(text) => text.chars().collect(),
                None => part(&place, &example.output)?,
            };
            let too_long = || format!("{place}: it is longer than {MAX_LENGTH} characters");
            Some(string).filter(|string| string.len() <= MAX_LENGTH).ok_or_else(too_long)
        };
        Ok(Self::Strings {
            strings: (1..).zip(examples).map(string).collect::<Result<_, _>>()?,
            constant: extras.str_const.filter(|constant| !constant.is_empty()),
            cutoff: extras.cutoff,
        })
    }
}

/// Deserializes `json`. Error messages refer to it as `name`.
fn part<T: DeserializeOwned>(name: &str, json: &Json) -> Result<T, String> {
    serde_path_to_error::deserialize(json).map_err(|error| format!("{name}: {error}"))
}
