//! One ARC task, from its JSON.

use dreamcoder_language::task::HeldOut;
use dreamcoder_language::{Example, Json, Task, Type};
use serde_json::json;

use super::outline::{Fields, Outline};
use crate::{Grid, Grids};

/// A task as ARC has it. A malformed one keeps its tests, since a submission must list them.
#[derive(Clone, Debug, PartialEq)]
pub struct Puzzle {
    /// The stem of its file's name, or its key in Kaggle's file.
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
    #[doc(hidden)]
    pub fn request() -> Type {
        Grids::request()
    }

    /// Reads an object with `train` and `test`. Other keys are ignored.
    pub fn from_json(id: &str, json: &Json) -> Self {
        let text = json.to_string();
        Self::read(id, &Outline::parse(&text).expect("JSON is printed well formed").fields())
    }

    pub(super) fn read(id: &str, task: &Fields<'_>) -> Self {
        let [train, tests] = ["train", "test"].map(|key| pairs(task, key));
        let test = |Pair { input, output, .. }: &Pair| Test {
            input: input.clone().ok(),
            output: output.clone().ok(),
        };
        Self {
            id: id.to_owned(),
            tests: tests.iter().flatten().map(test).collect(),
            train: checked_training(train, tests),
        }
    }

    /// The puzzle of a `grid -> grid` task.
    pub(crate) fn from_task(task: &Task) -> Self {
        let pair = |inputs: &[Json], output| json!({"input": inputs.first(), "output": output});
        let train: Json = task.examples.iter().map(|e| pair(&e.inputs, Some(&e.output))).collect();
        let test: Json = task.test.iter().map(|e| pair(&e.inputs, e.output.as_ref())).collect();
        Self::from_json(&task.name, &json!({"train": train, "test": test}))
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
    #[doc(hidden)]
    pub fn question(&self) -> Option<Task> {
        let mut task = self.task()?;
        task.name.clear();
        task.test.iter_mut().for_each(|test| test.output = None);
        Some(task)
    }
}

/// The grids of a pair, or what is wrong with each.
struct Pair {
    input: Result<Grid, String>,
    output: Result<Grid, String>,
    has_output: bool,
}

type Pairs = Result<Vec<Pair>, String>;

fn pairs(task: &Fields<'_>, set: &str) -> Pairs {
    let pairs = task.get(set).and_then(Outline::items);
    let pairs = pairs.ok_or_else(|| format!("expected \"{set}\", with an array of pairs"))?;
    let read = |(number, pair): (usize, Outline<'_>)| {
        let pair = pair.fields();
        let [input, output] = ["input", "output"].map(|key| {
            let grid = pair.get(key).ok_or_else(|| format!("there is no \"{key}\""));
            grid.and_then(Outline::grid).map_err(|why| format!("{set} pair {number}, {key}: {why}"))
        });
        let has_output = pair.get("output").is_some_and(|output| !output.starts_with("null"));
        Pair { input, output, has_output }
    };
    Ok((1..).zip(pairs).map(read).collect())
}

/// The training pairs, if nothing is wrong with them or with the tests.
fn checked_training(train: Pairs, tests: Pairs) -> Result<Vec<[Grid; 2]>, String> {
    let train = train?.into_iter().map(|pair| Ok([pair.input?, pair.output?]));
    let train: Vec<_> = train.collect::<Result<_, String>>()?;
    for Pair { input, output, has_output } in tests? {
        input?;
        has_output.then_some(output).transpose()?;
    }
    if train.is_empty() { Err("it has no train pairs".into()) } else { Ok(train) }
}
