//! Checking a task against its type, and finding the type where it is not given.

use serde::Serialize;

use super::{Example, HeldOut, Json, Task};
use crate::eval::{DataType, Heap, Hole, count_values};
use crate::{Likelihood, Primitive, Type};

/// How many numbers, booleans, characters and lists one task may hold.
pub const MAX_TASK_VALUES: usize = 200_000;

/// How many inputs a task may have.
pub const MAX_INPUTS: usize = 32;

/// What is wrong with a task.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct TaskError(String);

/// What a domain's tasks may hold. A likelihood converts to a schema without opaque types.
#[derive(Clone)]
pub struct Schema {
    likelihood: Likelihood,
    data_types: Vec<DataType>,
    has_constants: bool,
    request: Option<Type>,
}

impl Schema {
    /// For a language of `primitives`, whose tasks have the type `request` unless they give one.
    pub fn new(likelihood: Likelihood, primitives: &[Primitive], request: Option<Type>) -> Self {
        let is_constant = |hole| matches!(hole, Hole::Constant { .. });
        Self {
            request: likelihood.request().or(request),
            likelihood,
            data_types: Heap::of(primitives).data_types,
            has_constants: primitives.iter().filter_map(Primitive::hole).any(is_constant),
        }
    }

    /// The default type of a task. If `None`, the type is inferred from the examples.
    pub fn request(&self) -> Option<Type> {
        self.request.clone()
    }

    fn heap(&self) -> Heap {
        let mut heap = Heap::default();
        heap.data_types.clone_from(&self.data_types);
        heap
    }
}

impl From<&Likelihood> for Schema {
    fn from(likelihood: &Likelihood) -> Self {
        Self::new(likelihood.clone(), &[], None)
    }
}

impl From<&Self> for Schema {
    fn from(schema: &Self) -> Self {
        schema.clone()
    }
}

impl Task {
    /// A task of one input from `(input, output)` pairs, from which its type is inferred.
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

    /// A task whose values are checked against `request` and normalised. Without a `request`, the
    /// type is the schema's default, or else is inferred from the examples.
    pub fn new(
        name: &str,
        request: Option<Type>,
        mut examples: Vec<Example>,
        mut test: Vec<HeldOut>,
        schema: impl Into<Schema>,
    ) -> Result<Self, TaskError> {
        let schema = &schema.into();
        if examples.is_empty() {
            return Err(TaskError("it has no examples".into()));
        }
        if examples[0].inputs.len() > MAX_INPUTS {
            return Err(TaskError(format!("it has more than {MAX_INPUTS} inputs")));
        }
        if values_in(&examples, &test) > MAX_TASK_VALUES {
            return Err(TaskError(format!("it holds more than {MAX_TASK_VALUES} values")));
        }
        let request = request.map_or_else(|| settle_type(&examples, schema), Ok)?;
        check_type(&request, schema).map_err(TaskError)?;

        let shown = examples.iter_mut().map(|e| (&mut e.inputs, Some(&mut e.output)));
        let held_out = test.iter_mut().map(|e| (&mut e.inputs, e.output.as_mut()));
        let shown = (1..).zip(shown).map(|(number, case)| ("example", number, case));
        let held_out = (1..).zip(held_out).map(|(number, case)| ("test example", number, case));
        for (kind, number, (inputs, output)) in shown.chain(held_out) {
            standardise(inputs, output, &request, schema)
                .map_err(|problem| TaskError(format!("{kind} {number}: {problem}")))?;
        }
        Ok(Self { name: name.to_owned(), test, ..Self::unchecked(request, examples) })
    }

    /// Fails if the task sets `constants` or `scored` where `schema` gives that no effect.
    #[doc(hidden)]
    pub fn check_settings(&self, schema: &Schema) -> Result<(), TaskError> {
        let unused = |key, cause| Err(TaskError(format!("`{key}` has no effect, since {cause}")));
        if !self.constants.is_empty() && !schema.has_constants {
            return unused("constants", "no primitive of this language stands for one");
        }
        if !self.scored && !schema.likelihood.is_generative() {
            return unused("scored", "this language is not generative");
        }
        Ok(())
    }

    /// A rough upper bound on the task's memory, in bytes.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        2 * size_of::<Json>() * values_in(&self.examples, &self.test)
    }
}

/// The type of `values`, read off the first value at each list depth; `t0` if there is none.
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

fn check_type(request: &Type, schema: &Schema) -> Result<(), String> {
    let (likelihood, heap) = (&schema.likelihood, schema.heap());
    match likelihood.request() {
        Some(fixed) if fixed == *request => return Ok(()),
        Some(fixed) => {
            return Err(format!("its type is {request}, but this domain's tasks are {fixed}"));
        }
        None => {}
    }
    let innermost = std::iter::successors(Some(request.result()), |ty| ty.element()).last();
    let unwritable = request.parameters().chain([request.result()]).find(|ty| !heap.is_data(ty));
    match unwritable {
        Some(ty) => Err(format!(
            "examples cannot hold the type {ty}: use int, real, bool, char, str{} and list(...)",
            String::from_iter(schema.data_types.iter().map(|data| format!(", {}", data.name)))
        )),
        _ if likelihood.is_close() && innermost != Some(&Type::real()) => Err(format!(
            "its type is {request}, but this domain's outputs are reals or lists of them"
        )),
        _ => Ok(()),
    }
}

fn settle_type(examples: &[Example], schema: &Schema) -> Result<Type, TaskError> {
    if let Some(fixed) = schema.request() {
        return Ok(fixed);
    }
    let number = if schema.likelihood.is_close() { Type::real() } else { Type::int() };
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
    schema: &Schema,
) -> Result<(), String> {
    let likelihood = &schema.likelihood;
    if let Some(model) = likelihood.model() {
        let checked = output
            .map_or(Ok(()), |output| model.check(output))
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
    let mut heap = schema.heap();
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
