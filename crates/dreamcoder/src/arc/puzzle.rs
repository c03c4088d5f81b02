//! One ARC task, from its JSON.

use crate::domains::Grids;
use crate::language::Grid;
use crate::language::assembly::Assembler;
use crate::language::task::HeldOut;
use crate::{Example, Json, Task, Type};

/// A task as ARC has it. A malformed one keeps its tests, since a submission must list them.
#[derive(Clone, Debug, PartialEq)]
pub struct Puzzle {
    /// The name of its file, or its key in Kaggle's.
    pub id: String,
    /// The input and output of each training pair, or the first thing that is wrong with the task.
    pub train: Result<Vec<[Grid; 2]>, String>,
    /// What is to be predicted.
    pub tests: Vec<Test>,
}

/// A test input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Test {
    /// `None` if it is malformed.
    pub input: Option<Grid>,
    /// The right output, if it is known.
    pub output: Option<Grid>,
}

impl Puzzle {
    /// The type of every puzzle's program.
    pub fn request() -> Type {
        Grids.request()
    }

    /// Reads an object with `train` and `test`. Other keys are ignored.
    pub fn from_json(id: &str, json: &Json) -> Self {
        let test =
            |pair| Test { input: grid(pair, "input").ok(), output: grid(pair, "output").ok() };
        let tests = pairs(json, "test").unwrap_or_default().iter().map(test).collect();
        Self { id: id.to_owned(), train: checked_training(json), tests }
    }

    /// The puzzle of a `grid -> grid` task.
    pub fn from_task(task: &Task) -> Self {
        let pair = |inputs: &[Json], output: Option<&Json>| serde_json::json!({"input": inputs.first(), "output": output});
        let train: Json = task.examples.iter().map(|e| pair(&e.inputs, Some(&e.output))).collect();
        let test: Json = task.test.iter().map(|e| pair(&e.inputs, e.output.as_ref())).collect();
        Self::from_json(&task.name, &serde_json::json!({"train": train, "test": test}))
    }

    /// As a task with its known test outputs; `None` if it is malformed.
    pub fn task(&self) -> Option<Task> {
        let example = |[input, output]: &[Grid; 2]| Example {
            inputs: vec![input.to_json()],
            output: output.to_json(),
        };
        let held_out = |test: &Test| HeldOut {
            inputs: test.input.iter().map(Grid::to_json).collect(),
            output: test.output.as_ref().map(Grid::to_json),
        };
        let examples = self.train.as_ref().ok()?.iter().map(example).collect();
        Some(Task {
            name: self.id.clone(),
            test: self.tests.iter().map(held_out).collect(),
            ..Task::unchecked(Self::request(), examples)
        })
    }

    /// All that a search may see: the task without its id and its test outputs.
    pub fn question(&self) -> Option<Task> {
        let mut task = self.task()?;
        task.name.clear();
        task.test.iter_mut().for_each(|test| test.output = None);
        Some(task)
    }
}

/// The training pairs, if nothing is wrong with them or with the tests.
fn checked_training(json: &Json) -> Result<Vec<[Grid; 2]>, String> {
    let train = (1..).zip(pairs(json, "train")?).map(|(number, pair)| {
        let [input, output] = ["input", "output"].map(|key| {
            grid(pair, key).map_err(|problem| format!("train pair {number}, {problem}"))
        });
        Ok([input?, output?])
    });
    let train: Vec<_> = train.collect::<Result<_, String>>()?;
    for (number, pair) in (1..).zip(pairs(json, "test")?) {
        for key in ["input", "output"] {
            if key == "input" || !pair[key].is_null() {
                grid(pair, key).map_err(|problem| format!("test pair {number}, {problem}"))?;
            }
        }
    }
    if train.is_empty() { Err("it has no train pairs".into()) } else { Ok(train) }
}

fn pairs<'a>(json: &'a Json, key: &str) -> Result<&'a [Json], String> {
    let pairs = json[key].as_array().map(Vec::as_slice);
    pairs.ok_or_else(|| format!("expected \"{key}\", with an array of pairs"))
}

fn grid(pair: &Json, key: &str) -> Result<Grid, String> {
    let json = pair.get(key).ok_or_else(|| format!("{key}: there is no \"{key}\""))?;
    Grid::read(json).map_err(|problem| format!("{key}: {problem}"))
}
