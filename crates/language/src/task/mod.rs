//! Problems to solve, given by examples.

mod evidence;
mod generate;
mod obstacle;
mod settle;

pub use evidence::Evidence;
pub use generate::{generated, hold_out};
pub use obstacle::Obstacle;
pub use settle::{MAX_INPUTS, MAX_TASK_VALUES, Schema, TaskError, type_of_values};

use serde::{Deserialize, Serialize};

use crate::eval::{Hole, Limits, Mismatch};
use crate::{Library, Likelihood, Machine, Term, Type, Value};

/// Data as it stands in task files.
pub type Json = serde_json::Value;

/// A function to find, given by examples. Only [`Task::new`] and the file readers validate it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// For people only; nothing that searches or learns reads it.
    pub name: String,
    /// The type of the program.
    #[serde(rename = "type")]
    pub request: Type,
    /// What a solution must fit.
    pub examples: Vec<Example>,
    /// Examples whose outputs no search sees.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub test: Vec<HeldOut>,
    /// Strings that a program may use, in a language with a [hole](crate::eval::Hole) for them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constants: Vec<String>,
    /// In training, the least log likelihood that counts as a solution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cutoff: Option<f64>,
    /// Whether its held-out outputs count toward the score of a generative domain.
    #[serde(default = "yes", skip_serializing_if = "Clone::clone")]
    pub scored: bool,
}

fn yes() -> bool {
    true
}

/// Inputs and the output that they give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an example, such as {\"inputs\": [[1, 2]], \"output\": 3}")]
pub struct Example {
    /// One value per argument.
    #[serde(alias = "Inputs", alias = "INPUTS")]
    pub inputs: Vec<Json>,
    /// The result.
    #[serde(alias = "Output", alias = "OUTPUT")]
    pub output: Json,
}

/// Inputs to predict an output for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an example, such as {\"inputs\": [[1, 2]], \"output\": 3}")]
pub struct HeldOut {
    /// One value per argument.
    #[serde(alias = "Inputs", alias = "INPUTS")]
    pub inputs: Vec<Json>,
    /// The right result, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(alias = "Output", alias = "OUTPUT")]
    pub output: Option<Json>,
}

impl Task {
    /// The result of `program` on each held-out input; `None` where it fails.
    pub fn predictions(&self, program: &Term, library: &Library) -> Vec<Option<Json>> {
        let mut machine = Machine::new(library, Limits::GENEROUS);
        let run =
            |case: &HeldOut| machine.run_on_json(program, &self.request, &case.inputs).ok()?;
        self.test.iter().map(run).collect()
    }

    /// Whether `predictions` fit all the known held-out outputs; `None` if none is known.
    pub fn accepts(&self, predictions: &[Option<Json>], likelihood: &Likelihood) -> Option<bool> {
        let known = self
            .test
            .iter()
            .zip(predictions)
            .filter_map(|(case, prediction)| Some((case.output.as_ref()?, prediction)));
        let pairs: Option<Vec<_>> =
            known.map(|(output, prediction)| Some((output, prediction.as_ref()?))).collect();
        let Some(pairs) = pairs else { return Some(false) };
        // A few held-out outputs give a poor variance, so the training outputs count too.
        let outputs: Vec<_> = self.outputs().chain(pairs.iter().map(|pair| pair.0)).collect();
        let close = likelihood.error_limit(&outputs).map(Likelihood::Close);
        (!pairs.is_empty()).then(|| close.as_ref().unwrap_or(likelihood).accepts(&pairs))
    }

    /// The outputs of the training examples.
    pub fn outputs(&self) -> impl Iterator<Item = &Json> + Clone {
        self.examples.iter().map(|example| &example.output)
    }

    /// The task's string constants, or if it lists none, those that `library` guesses for it.
    #[doc(hidden)]
    pub fn constants_for(&self, library: &Library) -> Vec<String> {
        let constants = library.holes().find_map(|(_, hole)| match hole {
            Hole::Constant { guess, .. } if self.constants.is_empty() => {
                Some(guess(&self.examples))
            }
            Hole::Constant { .. } => Some(self.constants.clone()),
            _ => None,
        });
        constants.unwrap_or_default()
    }

    /// A task with nothing but `examples`, which are taken to be of type `request`.
    #[doc(hidden)]
    pub fn unchecked(request: Type, examples: Vec<Example>) -> Self {
        Self {
            name: String::new(),
            request,
            examples,
            test: Vec::new(),
            constants: Vec::new(),
            cutoff: None,
            scored: true,
        }
    }
}

impl Machine<'_> {
    /// Reads one input per parameter of `request`. An omitted continuation is the empty list.
    pub fn read_inputs(&mut self, inputs: &[Json], request: &Type) -> Result<Vec<Value>, Mismatch> {
        inputs
            .iter()
            .chain([&Json::Null])
            .zip(request.parameters())
            .map(|(json, ty)| self.heap.read(json, ty))
            .collect()
    }

    /// Runs `program`, of type `request`, on one input per parameter. Returns `None` if the program
    /// fails or its result holds more than `MAX_TASK_VALUES` values.
    pub fn run_on_json(
        &mut self,
        program: &Term,
        request: &Type,
        inputs: &[Json],
    ) -> Result<Option<Json>, Mismatch> {
        self.with_compiled(program, |machine, node| {
            let inputs = machine.read_inputs(inputs, request)?;
            let result = machine.run(node, &inputs);
            Ok(machine.heap.write(result, request.result(), MAX_TASK_VALUES))
        })
    }
}

/// Tasks to learn from, and tasks held out to measure what was learned.
#[derive(Clone, Debug, Default)]
pub struct TaskSets {
    /// Tasks to learn from.
    pub train: Vec<Task>,
    /// Tasks that learning never sees.
    pub test: Vec<Task>,
}
