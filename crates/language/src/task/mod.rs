//! Problems to solve, given by examples.

mod evidence;
mod file;
mod settle;

pub use file::{MAX_FILE_BYTES, TaskFileError, parse_tasks, read_tasks};
pub use settle::{MAX_TASK_VALUES, TaskError, type_of_values};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::eval::{Limits, Mismatch};
use crate::syntax::Unifier;
use crate::{Library, Likelihood, Machine, Term, Type, Value};

/// Data as it stands in task files.
pub type Json = serde_json::Value;

/// A function to find, given by examples. It is plain data.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Task {
    /// For people only; nothing that searches or learns reads it.
    pub name: String,
    /// The type of the program.
    #[serde(rename = "type")]
    pub request: Type,
    /// What a solution must fit.
    pub examples: Vec<Example>,
    /// Examples that no search sees.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub test: Vec<HeldOut>,
}

/// Inputs and the output that they give.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an example, such as {\"inputs\": [[1, 2]], \"output\": 3}")]
pub struct Example {
    /// One value per argument.
    pub inputs: Vec<Json>,
    /// The result.
    pub output: Json,
}

/// Inputs to predict an output for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an example, such as {\"inputs\": [[1, 2]], \"output\": 3}")]
pub struct HeldOut {
    /// One value per argument.
    pub inputs: Vec<Json>,
    /// The right result, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Json>,
}

/// Why no program can solve a task.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    /// Two examples, counted from 1, contradict each other.
    #[error("examples {0} and {1} contradict each other: same inputs, different outputs")]
    Contradiction(usize, usize),
    /// Nothing makes a value of this type from the task's inputs.
    #[error("no primitive can produce the type {0} from the inputs")]
    Unreachable(Type),
}

impl Task {
    /// What makes this task unsolvable, if that shows without searching.
    pub fn obstacle(&self, library: &Library, likelihood: &Likelihood) -> Option<Obstacle> {
        let contradiction = matches!(likelihood, Likelihood::Exact).then(|| self.contradiction());
        contradiction.flatten().or_else(|| {
            let result = self.request.result();
            (!can_produce(library, &self.request)).then(|| Obstacle::Unreachable(result.clone()))
        })
    }

    /// What `program` gives on each held-out input; `None` where it fails.
    pub fn predictions(&self, program: &Term, library: &Library) -> Vec<Option<Json>> {
        let mut machine = Machine::new(library, Limits::GENEROUS);
        let run =
            |case: &HeldOut| machine.run_on_json(program, &self.request, &case.inputs).ok()?;
        self.test.iter().map(run).collect()
    }

    /// Whether `predictions` fit all the known held-out outputs; `None` if none is known.
    pub fn accepts(&self, predictions: &[Option<Json>], likelihood: &Likelihood) -> Option<bool> {
        let verdicts = self.test.iter().zip(predictions).filter_map(|(case, prediction)| {
            let output = case.output.as_ref()?;
            Some(prediction.as_ref().is_some_and(|result| likelihood.of(output, result).is_some()))
        });
        verdicts.reduce(|a, b| a && b)
    }

    fn contradiction(&self) -> Option<Obstacle> {
        let mut first_with = HashMap::default();
        self.examples.iter().enumerate().find_map(|(later, example)| {
            let earlier = *first_with.entry(&example.inputs).or_insert(later);
            (self.examples[earlier].output != example.output)
                .then_some(Obstacle::Contradiction(earlier + 1, later + 1))
        })
    }
}

impl Machine<'_> {
    /// Reads one input per parameter of `request`.
    pub fn read_inputs(&mut self, inputs: &[Json], request: &Type) -> Result<Vec<Value>, Mismatch> {
        inputs.iter().zip(request.parameters()).map(|(json, ty)| self.heap.read(json, ty)).collect()
    }

    /// Runs `program`, of type `request`, on one input per parameter. It gives `None` if it fails.
    pub fn run_on_json(
        &mut self,
        program: &Term,
        request: &Type,
        inputs: &[Json],
    ) -> Result<Option<Json>, Mismatch> {
        self.with_compiled(program, |machine, node| {
            let inputs = machine.read_inputs(inputs, request)?;
            let result = machine.run(node, &inputs);
            Ok(machine.heap.write(result, request.result(), 2 * machine.limits().length + 1))
        })
    }
}

/// Whether the result of `request` can be had from its inputs. It errs toward yes: any part of an
/// available type counts as available, and any function argument as writable.
fn can_produce(library: &Library, request: &Type) -> bool {
    let mut available: Vec<&Type> = request.parameters().collect();
    let mut unused: Vec<&Type> = library.primitives().map(|primitive| primitive.ty()).collect();
    let mut visited = 0;
    loop {
        while let Some(ty) = available.get(visited) {
            available.extend(ty.arguments());
            visited += 1;
        }
        let is_available = |wanted: &Type| {
            available.iter().any(|ty| {
                let mut unifier = Unifier::default();
                let (wanted, ty) = (unifier.instantiate(wanted), unifier.instantiate(ty));
                unifier.unify(wanted, ty)
            })
        };
        if is_available(request.result()) {
            return true;
        }
        let is_usable = |ty: &&Type| ty.parameters().all(|p| p.has_arrow() || is_available(p));
        let Some(position) = unused.iter().position(is_usable) else { return false };
        // A variable in a result only passes on what the arguments held.
        let result = unused.swap_remove(position).result();
        if result.variables() == 0 {
            available.push(result);
        } else if result.name().is_some() && result.name() == request.result().name() {
            return true;
        }
    }
}
