//! The input of the original's `solver` executable.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use dreamcoder_arc::small::Symmetry;
use dreamcoder_language::Value;
use dreamcoder_language::eval::{Heap, Limits, Mismatch};
use dreamcoder_language::task::type_of_values;
use dreamcoder_search::Domain;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::COUNT;
use super::goal::Criterion;
use super::recursion::SearchSpace;
use crate::compression::{InputError, TypeMessage, from_json, read_grammar};
use crate::{Example, Json, Library, Primitive, Task, Term, Type, original};

/// Roughly the calls per second of the original's interpreter, to convert timeouts into fuel.
const FUEL_PER_SECOND: f64 = 1e7;
const LEAST_FUEL: u64 = 10_000;

/// A grammar, tasks of one type, and the windows to search.
pub struct SolverRequest {
    pub(super) space: SearchSpace,
    /// The grammar's productions, and any other primitives that its inventions use.
    pub(super) runnable: Library,
    pub(super) problems: Vec<SolverTask>,
    pub(super) bounds: Range<f64>,
    pub(super) increment: f64,
    pub(super) max_holes: usize,
    pub(super) timeout: Duration,
    pub(super) limits: Limits,
    threads: usize,
}

pub struct SolverTask {
    pub task: Task,
    pub goal: Criterion,
    /// How many programs to return.
    pub width: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a request: an object with \"DSL\" and \"tasks\"")]
struct SolverMessage {
    #[serde(rename = "DSL")]
    _grammar: IgnoredAny,
    tasks: Vec<TaskMessage>,
    timeout: f64,
    program_timeout: Option<f64>,
    lower_bound: Option<f64>,
    upper_bound: Option<f64>,
    budget_increment: Option<f64>,
    nc: Option<usize>,
    max_parameters: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TaskMessage {
    name: String,
    request: TypeMessage,
    examples: Vec<Example>,
    maximum_frontier: usize,
    special_task: Option<String>,
    #[serde(default)]
    extras: Json,
}

impl SolverRequest {
    /// Reads a request over the primitives of any of the paper's domains.
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let message: SolverMessage = from_json(text)?;
        let increment = message.budget_increment.unwrap_or(1.0);
        if increment <= 0.0 {
            return Err(InputError::new("budgetIncrement must be above 0"));
        }
        let grammar = read_grammar(text)?;
        let runnable = runnable(grammar.library());
        let fuel = (message.program_timeout.unwrap_or(0.1) * FUEL_PER_SECOND) as u64;
        let fuel = fuel.clamp(LEAST_FUEL, Limits::GENEROUS.fuel);
        let runnable = runnable.map_err(|problem| InputError::new(format!("DSL: {problem}")))?;
        let problems = problems(message.tasks).map_err(InputError::new)?;
        Ok(Self {
            space: SearchSpace::new(&grammar, &problems[0].task.request),
            runnable,
            problems,
            bounds: message.lower_bound.unwrap_or(0.0).max(0.0)
                ..message.upper_bound.unwrap_or(99.0),
            increment,
            max_holes: message.max_parameters.unwrap_or(99),
            // The original's driver sends its remaining time, which may be negative.
            timeout: Duration::try_from_secs_f64(message.timeout.max(0.0)).unwrap_or(Duration::MAX),
            limits: Limits { fuel, length: usize::MAX },
            threads: message.nc.unwrap_or(1).max(1),
        })
    }

    /// The number of threads that the request asks for.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The number of tasks in the request.
    pub fn tasks(&self) -> usize {
        self.problems.len()
    }
}

impl SolverTask {
    /// The inputs and the output of each example, if those are values.
    pub fn load(&self, heap: &mut Heap) -> Result<Vec<(Vec<Value>, Value)>, String> {
        let request = &self.task.request;
        let load = |(number, example): (usize, &Example)| {
            let (found, wanted) = (example.inputs.len(), request.arity());
            let fail = |problem: String| format!("example {number}: {problem}");
            if found != wanted {
                return Err(fail(format!("it has {found} input(s), but {request} takes {wanted}")));
            }
            let is_unknown = |ty: &&Type| ty.variables() == 0 && !heap.is_data(ty);
            if let Some(ty) = request.parameters().chain([request.result()]).find(is_unknown) {
                return Err(fail(format!("it cannot hold the type {ty}")));
            }
            let inputs = example.inputs.iter().zip(request.parameters());
            let inputs: Result<_, _> = inputs.map(|(json, ty)| read(json, ty, heap)).collect();
            let inputs = inputs.map_err(|error| fail(format!("an input: {error}")))?;
            let output = read(&example.output, request.result(), heap);
            Ok((inputs, output.map_err(|error| fail(format!("output: {error}")))?))
        };
        (1..).zip(&self.task.examples).filter(|_| self.goal.has_values()).map(load).collect()
    }
}

/// Reads `json` as a value of `ty`. If `ty` has variables, the type is inferred from the value.
fn read(json: &Json, ty: &Type, heap: &mut Heap) -> Result<Value, Mismatch> {
    if ty.variables() == 0 {
        return heap.read(json, ty);
    }
    let mut with = |number: Type| heap.read(json, &type_of_values(&[json], &number));
    with(Type::int()).or_else(|_| with(Type::real()))
}

/// Reads the tasks. Exact duplicates are dropped, since the original's regression set has some.
fn problems(messages: Vec<TaskMessage>) -> Result<Vec<SolverTask>, String> {
    let request = messages.first().ok_or("tasks: there are none")?.request.read();
    let (mut problems, mut seen) = (Vec::new(), HashMap::new());
    for message in &messages {
        let fail = |problem: String| format!("task {:?}: {problem}", message.name);
        let TaskMessage { name, examples, special_task, extras, .. } = message;
        let own = message.request.read();
        if own != request {
            return Err(fail(format!("its type is {own}, but the first task's is {request}")));
        }
        match seen.insert(name, (examples, extras)) {
            None if name != COUNT => {}
            Some(earlier) if earlier == (examples, extras) => continue,
            _ => return Err(fail("the reply has another use for this name".into())),
        }
        let goal =
            Criterion::read(special_task.as_deref(), extras, &request, examples).map_err(fail)?;
        let task = Task { name: name.clone(), ..Task::unchecked(own, examples.clone()) };
        let problem = SolverTask { task, goal, width: message.maximum_frontier };
        problem.load(&mut Heap::of(&Symmetry.primitives())).map_err(fail)?;
        problems.push(problem);
    }
    Ok(problems)
}

fn runnable(library: &Library) -> Result<Library, String> {
    fn gather(term: &Term, all: &mut Vec<Primitive>) {
        term.for_each_leaf(&mut |leaf, _| match leaf {
            Term::Primitive(primitive) if !all.contains(primitive) => all.push(primitive.clone()),
            Term::Invention(invention) => gather(invention.body(), all),
            _ => {}
        });
    }
    let mut primitives = Vec::new();
    library.productions().iter().for_each(|member| gather(member.term(), &mut primitives));
    let is_idle = |p: &&Primitive| !original::can_run(p) || p.literal().is_some();
    if let Some(idle) = primitives.iter().find(is_idle) {
        return Err(format!("`{}` is no primitive that the solver can run", idle.name()));
    }
    if let [a, b, ..] = primitives.iter().filter(|p| p.hole().is_some()).collect::<Vec<_>>()[..] {
        return Err(format!("it may not have both `{}` and `{}`", a.name(), b.name()));
    }
    let mut runnable = Library::new(primitives, None).map_err(|error| error.to_string())?;
    for (name, invention) in library.inventions() {
        runnable.add(name.to_owned(), invention.clone()).map_err(|error| error.to_string())?;
    }
    Ok(runnable)
}
