//! What it means for a program's results to fit a task's outputs.

use std::sync::Arc;

use crate::assembly::Assembler;
use crate::canvas::Canvas;
use crate::deduction::Deducer;
use crate::{Json, Random, Type};

/// The log probability of a task's outputs, given a program's results.
#[derive(Clone)]
#[non_exhaustive]
pub enum Likelihood {
    /// Each result must equal its output.
    Exact,
    /// The same, and the domain puts programs together from pieces.
    Assembled(Arc<dyn Assembler>),
    /// The same, and the domain works whole programs out from the outputs.
    Deduced(Arc<dyn Deducer>),
    /// Results are real numbers or lists of them. Their squared error, summed over each list and
    /// averaged over the examples, must be below this.
    Close(f64),
    /// The same, with the limit as a share of the outputs' variance, so that units do not matter.
    /// What error remains must also look like noise, and not like a part of the law.
    Relative(f64),
    /// A function of the output and the result, `None` where they do not fit at all.
    /// The output may be any JSON: a description of the result rather than the result itself.
    /// The search cannot reason backward from it.
    Graded(Arc<Grader>),
    /// The result is a random process, of which the outputs are samples.
    Generative(Arc<dyn Generator>),
    /// The result is a list of commands, which must draw the output.
    Drawn(Arc<dyn Canvas>),
}

type Grader = dyn Fn(&Json, &Json) -> Option<f64> + Send + Sync;

/// The meaning of programs that are random processes.
///
/// They take no inputs and are written with a [continuation](crate::Domain::continuation), so a
/// program is a chain of fragments. Results come as their [structure](crate::eval::Heap::write).
pub trait Generator: Send + Sync {
    /// The type of every program.
    fn request(&self) -> Type;

    /// Says what is wrong with `output`, if it is not the kind of thing that is generated.
    fn check(&self, output: &Json) -> Result<(), String>;

    /// A part of `output` that no program can give, with or without the task's `constants`.
    fn foreign_part(&self, output: &Json, constants: &[String]) -> Option<String>;

    /// Readies `outputs` to be explained.
    fn observe(&self, outputs: &[&Json]) -> Box<dyn Observation>;

    /// Draws one output.
    fn sample(&self, result: &Json, random: &mut Random) -> Option<Json>;

    /// The result as people see it.
    fn show(&self, result: &Json) -> Json;

    /// A program that can give nearly any output. Predictions keep some weight on it.
    fn fallback(&self) -> &str;
}

/// Outputs that are explained from left to right. A *state* says how far a chain has got.
pub trait Observation {
    /// The state of the empty chain.
    fn start(&self) -> Vec<f64>;

    /// What a fragment with this `result` does to a state; `None` if it explains nothing anywhere.
    fn step(&self, result: &Json) -> Option<Step>;

    /// The log likelihood of a chain that ends in `state`.
    fn log_likelihood(&self, state: &[f64]) -> f64;

    /// How many pieces of an output, on average, are likely to be explained.
    fn progress(&self, state: &[f64]) -> f64;

    /// A guess at the log posterior that the rest will bring it to; minus infinity if none can fit.
    fn outlook(&self, state: &[f64]) -> f64;
}

/// Writes the state after a fragment, given the one before it.
pub type Step = Box<dyn Fn(&[f64], &mut [f64])>;

impl Likelihood {
    /// The log likelihood of `output` given `result`, or `None` where they do not fit.
    pub fn of(&self, output: &Json, result: &Json) -> Option<f64> {
        match self {
            Self::Exact | Self::Assembled(_) | Self::Deduced(_) => {
                (output == result).then_some(0.0)
            }
            Self::Close(_) | Self::Relative(_) => self.accepts(&[(output, result)]).then_some(0.0),
            Self::Graded(grade) => grade(output, result).filter(|score| score.is_finite()),
            Self::Generative(generator) => generator.observe(&[output]).explain(result),
            Self::Drawn(canvas) => {
                let target = canvas.target_of(output).ok()?;
                target.is_made_by(&canvas.figure(result)?.marks).then_some(0.0)
            }
        }
    }

    /// Whether each result fits its output, and all together are close enough.
    pub fn accepts(&self, pairs: &[(&Json, &Json)]) -> bool {
        let outputs: Vec<_> = pairs.iter().map(|(output, _)| *output).collect();
        match self.error_limit(&outputs) {
            Some(limit) => {
                pairs.iter().map(|(output, result)| squared_error(output, result)).sum::<f64>()
                    < limit * pairs.len() as f64
            }
            None => pairs.iter().all(|(output, result)| self.of(output, result).is_some()),
        }
    }

    /// Where results need only be close: the limit on their mean squared error from `outputs`.
    pub fn error_limit(&self, outputs: &[&Json]) -> Option<f64> {
        match *self {
            Self::Close(limit) => Some(limit),
            Self::Relative(share) => Some((share * variance(outputs)).max(f64::MIN_POSITIVE)),
            _ => None,
        }
    }

    /// Whether results are reals that need only be close to the outputs.
    pub fn is_close(&self) -> bool {
        matches!(self, Self::Close(_) | Self::Relative(_))
    }

    /// `result` as people see it; null if it is a drawing that does not fit on the canvas.
    pub fn show(&self, result: Json) -> Json {
        match self {
            Self::Generative(generator) => generator.show(&result),
            Self::Drawn(canvas) => {
                canvas.figure(&result).and_then(|figure| canvas.write(&figure.marks)).into()
            }
            _ => result,
        }
    }

    /// An output that `result` fits, if there is one that a task could have.
    pub fn sample(&self, result: Json, random: &mut Random) -> Option<Json> {
        match self {
            Self::Generative(generator) => generator.sample(&result, random),
            Self::Drawn(canvas) => {
                let marks = canvas.figure(&result)?.marks;
                let output = marks.iter().any(|mark| canvas.is_visible(mark));
                output.then(|| canvas.write(&marks))?.filter(|output| canvas.read(output).is_ok())
            }
            _ => Some(result),
        }
    }

    /// How hard to look for a shorter program before one of so many `nats` is taken for the answer,
    /// where 1 is a short look. What is put together from pieces can be spelled out piece by
    /// piece, so a long one says little.
    pub fn scrutiny(&self, nats: f64) -> f64 {
        match self {
            Self::Drawn(_) | Self::Assembled(_) => (nats / 15.0).powi(3),
            _ => 0.0,
        }
    }

    /// The type of all programs, where they take no inputs but a continuation.
    pub fn request(&self) -> Option<Type> {
        match self {
            Self::Generative(generator) => Some(generator.request()),
            Self::Drawn(canvas) => Some(canvas.request()),
            _ => None,
        }
    }

    /// Says what is wrong with `output`, if outputs have a form of their own and it has another.
    pub fn check(&self, output: &Json) -> Result<(), String> {
        match self {
            Self::Generative(generator) => generator.check(output),
            Self::Drawn(canvas) => canvas.read(output).map(drop),
            _ => Ok(()),
        }
    }

    /// Whether outputs are values of the program's result type.
    pub fn has_plain_outputs(&self) -> bool {
        self.is_exact() || self.is_close()
    }

    /// Whether each result must equal its output.
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Exact | Self::Assembled(_) | Self::Deduced(_))
    }
}

impl dyn Observation {
    /// The log likelihood of a whole program's `result`, if it can give all the outputs.
    pub fn explain(&self, result: &Json) -> Option<f64> {
        let start = self.start();
        let mut end = vec![0.0; start.len()];
        self.step(result)?(&start, &mut end);
        Some(self.log_likelihood(&end)).filter(|score| score.is_finite())
    }
}

fn squared_error(a: &Json, b: &Json) -> f64 {
    match (a, b) {
        (Json::Array(a), Json::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).map(|(a, b)| squared_error(a, b)).sum()
        }
        _ => a.as_f64().zip(b.as_f64()).map_or(f64::INFINITY, |(a, b)| (a - b).powi(2)),
    }
}

/// The numbers in `json`, in order.
pub fn numbers_in(json: &Json) -> Vec<f64> {
    match json {
        Json::Array(items) => items.iter().flat_map(numbers_in).collect(),
        _ => json.as_f64().into_iter().collect(),
    }
}

/// The mean squared error of the best constant, or that of 0 if the `outputs` are all the same.
fn variance(outputs: &[&Json]) -> f64 {
    /// Outputs that vary by less than this share of their mean square differ only by rounding.
    const CONSTANT: f64 = 1e-18;
    let numbers: Vec<_> = outputs.iter().flat_map(|output| numbers_in(output)).collect();
    let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
    let [about_mean, about_zero] =
        [mean, 0.0].map(|centre| numbers.iter().map(|x| (x - centre).powi(2)).sum::<f64>());
    (if about_mean > CONSTANT * about_zero { about_mean } else { about_zero })
        / outputs.len() as f64
}
