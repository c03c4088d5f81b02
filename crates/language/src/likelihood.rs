//! What it means for a program's results to fit a task's outputs.

use std::sync::Arc;

use crate::eval::Heap;
use crate::task::Obstacle;
use crate::{Json, Machine, Random, Task, Term, Type, Value};

/// The log probability of a task's outputs, given a program's results.
#[derive(Clone)]
#[non_exhaustive]
pub enum Likelihood {
    /// Each result must equal its output.
    Exact,
    /// As `Exact`, but a domain's ranking features lower the score of the programs that fit.
    Ranked(Arc<dyn Ranking>),
    /// Results are real numbers or lists of them. Their squared error, summed over each list and
    /// averaged over the examples, must be below this.
    Close(f64),
    /// As `Close`, with the limit as a share of the outputs' variance, so that units do not matter.
    /// The residuals must also look like noise, with no systematic trend.
    Relative(f64),
    /// A function of the output and the result, `None` where they do not fit at all.
    /// The output may be any JSON: a description of the result rather than the result itself.
    /// The search cannot reason backward from it.
    Graded(Arc<Grader>),
    /// Outputs have a form of their own, such as a picture that the result draws, or a sample of
    /// the random process that it describes.
    Custom(Arc<dyn OutputModel>),
}

type Grader = dyn Fn(&Json, &Json) -> Option<f64> + Send + Sync;

/// Tells apart programs that all fit a task's examples.
pub trait Ranking: Send + Sync {
    /// The nats to take from the log likelihood, for example because the program's results on the
    /// test inputs are unlike the outputs.
    fn penalty(&self, fitting: &mut FittingProgram<'_, '_>) -> f64;
}

/// A program that fits all examples, with the means to run it on other inputs.
#[non_exhaustive]
pub struct FittingProgram<'a, 'm> {
    /// The program, with its holes filled.
    pub program: &'a Term,
    /// The task. A ranking must not read the outputs of its `test` examples.
    pub task: &'a Task,
    /// The inputs and the output of each example, as values of the `machine`.
    pub examples: &'a [(Vec<Value>, Value)],
    /// Runs programs.
    pub machine: &'a mut Machine<'m>,
    /// The ranking adds the work that it does, in about nanoseconds.
    pub work: u64,
}

impl<'a, 'm> FittingProgram<'a, 'm> {
    #[doc(hidden)]
    pub fn new(
        program: &'a Term,
        task: &'a Task,
        examples: &'a [(Vec<Value>, Value)],
        machine: &'a mut Machine<'m>,
    ) -> Self {
        Self { program, task, examples, machine, work: 0 }
    }
}

/// P[output | result], for programs that take no inputs but a continuation.
///
/// A result in JSON is its [structure](Heap::write): integers in nested arrays.
pub trait OutputModel: Send + Sync {
    /// The type of every program.
    fn request(&self) -> Type;

    /// Says what is wrong with `output`, if it does not have the right form.
    fn check(&self, output: &Json) -> Result<(), String>;

    /// The function that scores results against `output`.
    fn scorer(&self, output: &Json) -> OutputScorer;

    /// Samples an output from P[output | `result`]; `None` if no task could have it.
    fn sample(&self, result: &Json, random: &mut Random) -> Option<Json>;

    /// The result as people see it.
    fn show(&self, result: &Json) -> Json;

    /// Why no program can solve `task` with these `constants`, if that shows without searching.
    fn obstacle(&self, _task: &Task, _constants: &[String]) -> Option<Obstacle> {
        None
    }

    /// The fuel that a program for `output` needs, if the size of its JSON is a poor guide.
    fn fuel(&self, _output: &Json) -> Option<u64> {
        None
    }

    /// For a generative model: a program that can give nearly any output. Predictions are a mixture
    /// of this program and those that were found.
    fn fallback(&self) -> Option<&str> {
        None
    }
}

/// Gives the log likelihood of one output for a result on a heap, or `None` if they do not fit.
/// It adds the work that it does, in about nanoseconds, to its last argument.
pub type OutputScorer = Box<dyn Fn(Value, &Heap, &mut u64) -> Option<f64>>;

impl Likelihood {
    /// The log likelihood of `output` given `result`, or `None` where they do not fit.
    #[doc(hidden)]
    pub fn of(&self, output: &Json, result: &Json) -> Option<f64> {
        match self {
            Self::Exact | Self::Ranked(_) => (output == result).then_some(0.0),
            Self::Close(_) | Self::Relative(_) => self.accepts(&[(output, result)]).then_some(0.0),
            Self::Graded(grade) => grade(output, result).filter(|score| score.is_finite()),
            Self::Custom(model) => {
                let mut heap = Heap::default();
                let result = heap.read_foreign(result);
                model.scorer(output)(result, &heap, &mut 0)
            }
        }
    }

    /// Whether each result fits its output, and all together are close enough.
    #[doc(hidden)]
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
    #[doc(hidden)]
    pub fn error_limit(&self, outputs: &[&Json]) -> Option<f64> {
        match *self {
            Self::Close(limit) => Some(limit),
            Self::Relative(share) => Some((share * variance(outputs)).max(f64::MIN_POSITIVE)),
            _ => None,
        }
    }

    /// Whether results are reals that need only be close to the outputs.
    #[doc(hidden)]
    pub fn is_close(&self) -> bool {
        matches!(self, Self::Close(_) | Self::Relative(_))
    }

    /// `result` as people see it.
    #[doc(hidden)]
    pub fn show(&self, result: Json) -> Json {
        self.model().map_or_else(|| result.clone(), |model| model.show(&result))
    }

    /// The output model of a `Custom` likelihood.
    #[doc(hidden)]
    pub fn model(&self) -> Option<&dyn OutputModel> {
        if let Self::Custom(model) = self { Some(&**model) } else { None }
    }

    /// The type of all programs, if an output model fixes it.
    #[doc(hidden)]
    pub fn request(&self) -> Option<Type> {
        self.model().map(OutputModel::request)
    }

    /// Whether outputs are random samples, so that many programs give them with some probability.
    #[doc(hidden)]
    pub fn is_generative(&self) -> bool {
        self.model().is_some_and(|model| model.fallback().is_some())
    }

    /// Whether outputs are values of the program's result type.
    #[doc(hidden)]
    pub fn has_plain_outputs(&self) -> bool {
        self.is_exact() || self.is_close()
    }

    /// Whether each result must equal its output.
    #[doc(hidden)]
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Exact | Self::Ranked(_))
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
