//! Checking a task against its type, and finding the type where it is not given.

use serde::Serialize;

use super::{Example, HeldOut, Json, Task};
use crate::eval::{Heap, Hole, is_data};
use crate::{Domain, Likelihood, Primitive, Type};

/// How many numbers, booleans, characters and lists one task may hold.
pub const MAX_TASK_VALUES: usize = 200_000;

/// How many inputs a task may have.
pub const MAX_INPUTS: usize = 32;

/// What is wrong with a task.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct TaskError(String);

impl Task {
    /// A task of one input from `(input, output)` pairs, which settle its type.
    pub fn from_pairs<I: Serialize, O: Serialize>(
        name: &str,
        pairs: impl IntoIterator<Item = (I, O)>,
    ) -> Result<Self, TaskError> {
        let example = |(input, output)| {
            Ok(Example {
                inputs: vec![serde_json::to_value(input)?],
                output: serde_json::to_value(output)?,
            })
        };
        let examples: serde_json::Result<_> = pairs.into_iter().map(example).collect();
        let examples = examples.map_err(|error| TaskError(error.to_string()))?;
        Self::new(name, None, examples, Vec::new(), &Likelihood::Exact)
    }

    /// A task whose values are checked against `request` and put in their standard spelling.
    /// Without a `request`, the examples must settle it.
    pub fn new(
        name: &str,
        request: Option<Type>,
        mut examples: Vec<Example>,
        mut test: Vec<HeldOut>,
        likelihood: &Likelihood,
    ) -> Result<Self, TaskError> {
        if examples.is_empty() {
            return Err(TaskError("it has no examples".into()));
        }
        if examples[0].inputs.len() > MAX_INPUTS {
            return Err(TaskError(format!("it has more than {MAX_INPUTS} inputs")));
        }
        if values_in(&examples, &test) > MAX_TASK_VALUES {
            return Err(TaskError(format!("it holds more than {MAX_TASK_VALUES} values")));
        }
        let request = request.map_or_else(|| settle_type(&examples, likelihood), Ok)?;
        check_type(&request, likelihood).map_err(TaskError)?;

        let shown = examples.iter_mut().map(|e| (&mut e.inputs, Some(&mut e.output)));
        let held_out = test.iter_mut().map(|e| (&mut e.inputs, e.output.as_mut()));
        let shown = (1..).zip(shown).map(|(number, case)| ("example", number, case));
        let held_out = (1..).zip(held_out).map(|(number, case)| ("test example", number, case));
        for (kind, number, (inputs, output)) in shown.chain(held_out) {
            standardise(inputs, output, &request, likelihood)
                .map_err(|problem| TaskError(format!("{kind} {number}: {problem}")))?;
        }
        Ok(Self { name: name.to_owned(), test, ..Self::unchecked(request, examples) })
    }

    /// Says which of its settings would have no effect in `domain`, if one would.
    pub fn check_settings(&self, domain: &dyn Domain) -> Result<(), TaskError> {
        let is_constant = |hole| matches!(hole, Hole::Constant { .. });
        let unused = |key, cause| Err(TaskError(format!("`{key}` has no effect, since {cause}")));
        if !self.constants.is_empty()
            && !domain.primitives().iter().filter_map(Primitive::hole).any(is_constant)
        {
            return unused("constants", "no primitive of this language stands for one");
        }
        if !self.scored && !matches!(domain.likelihood(), Likelihood::Generative(_)) {
            return unused("scored", "this language is not generative");
        }
        Ok(())
    }

    /// About the memory that it takes, at most.
    pub fn bytes(&self) -> usize {
        2 * size_of::<Json>() * values_in(&self.examples, &self.test)
    }
}

/// The type of `values` as the first to show it has it, with `t0` where none does.
pub fn type_of_values(values: &[&Json], number: &Type) -> Type {
    match values.first() {
        Some(Json::Bool(_)) => Type::bool(),
        Some(Json::Number(_)) => number.clone(),
        Some(Json::String(_)) => Type::list(Type::char()),
        Some(Json::Array(_)) => {
            let elements: Vec<_> =
                values.iter().filter_map(|value| value.as_array()).flatten().collect();
            Type::list(type_of_values(&elements, number))
        }
        _ => Type::Variable(0),
    }
}

fn check_type(request: &Type, likelihood: &Likelihood) -> Result<(), String> {
    match likelihood.request() {
        Some(fixed) if fixed == *request => return Ok(()),
        Some(fixed) => {
            return Err(format!("its type is {request}, but this domain's tasks are {fixed}"));
        }
        None => {}
    }
    let innermost = std::iter::successors(Some(request.result()), |ty| ty.element()).last();
    let unwritable = request.parameters().chain([request.result()]).find(|ty| !is_data(ty));
    match unwritable {
        Some(ty) => Err(format!(
            "examples cannot hold the type {ty}: use int, real, bool, char, str, grid and list(...)"
        )),
        _ if likelihood.is_close() && innermost != Some(&Type::real()) => Err(format!(
            "its type is {request}, but this domain's outputs are reals or lists of them"
        )),
        _ => Ok(()),
    }
}

fn settle_type(examples: &[Example], likelihood: &Likelihood) -> Result<Type, TaskError> {
    if let Some(fixed) = likelihood.request() {
        return Ok(fixed);
    }
    if let Likelihood::Assembled(assembler) = likelihood {
        return Ok(assembler.request());
    }
    let number = if likelihood.is_close() { Type::real() } else { Type::int() };
    let parameters = (0..examples[0].inputs.len()).map(|position| {
        type_of_values(
            &examples.iter().filter_map(|e| e.inputs.get(position)).collect::<Vec<_>>(),
            &number,
        )
    });
    let result = type_of_values(&examples.iter().map(|e| &e.output).collect::<Vec<_>>(), &number);
    let request = Type::function(parameters.collect(), result);
    if request.variables() > 0 {
        return Err(TaskError(format!(
            "its examples only show the type {request}: give it a \"type\""
        )));
    }
    Ok(request)
}

fn standardise(
    inputs: &mut [Json],
    output: Option<&mut Json>,
    request: &Type,
    likelihood: &Likelihood,
) -> Result<(), String> {
    if likelihood.request().is_some() {
        let checked = output
            .map_or(Ok(()), |output| likelihood.check(output))
            .map_err(|problem| format!("output: {problem}"));
        return if inputs.is_empty() {
            checked
        } else {
            Err("\"inputs\" must be empty in this domain".into())
        };
    }
    let output = output.filter(|_| likelihood.has_plain_outputs());
    if inputs.len() != request.arity() {
        let (found, wanted) = (inputs.len(), request.arity());
        return Err(format!("\"inputs\" lists {found} value(s), but {request} takes {wanted}"));
    }
    let mut heap = Heap::default();
    let mut respell = |json: &mut Json, ty: &Type| {
        let value = heap.read(json, ty)?;
        *json = heap.write(value, ty, usize::MAX).unwrap_or_default();
        Ok::<_, crate::eval::Mismatch>(())
    };
    for (number, (input, ty)) in (1..).zip(inputs.iter_mut().zip(request.parameters())) {
        respell(input, ty).map_err(|problem| format!("input {number}: {problem}"))?;
    }
    let output = output.map_or(Ok(()), |output| respell(output, request.result()));
    output.map_err(|problem| format!("output: {problem}"))
}

fn values_in(examples: &[Example], test: &[HeldOut]) -> usize {
    let shown = examples.iter().flat_map(|e| e.inputs.iter().chain([&e.output]));
    let held_out = test.iter().flat_map(|e| e.inputs.iter().chain(&e.output));
    shown.chain(held_out).map(count_values).sum()
}

fn count_values(json: &Json) -> usize {
    1 + match json {
        Json::String(text) => text.chars().count(),
        Json::Array(items) => items.iter().map(count_values).sum(),
        Json::Object(fields) => fields.values().map(count_values).sum(),
        _ => 0,
    }
}
