//! Learning "do this in that direction" from line and move tasks, then using it for reflections.
//!
//! Under the grammar, `(f x (λ (y) (move_down y)))` costs as much as the four leaves that it
//! replaces, so abstraction sleep gains nothing by inventing `f`. Counted by size, the call is just
//! `(f move_down)`. The experiment compresses with both objectives.

use dreamcoder_abstraction::Definition;
use dreamcoder_arc::small;
use serde::Serialize;

use super::concept::{Concept, Finding};
use super::{PENALTY, Setup};
use crate::abstraction::Compressor;
use crate::language::Invention;
use crate::{Domain, Effort, Error, Method, Model, Run, Task};

const PLAN: (usize, u64) = (1, 20_000);
const CONCEPTS: [Concept; 3] = [
    Concept {
        name: "apply an action to the left",
        meaning: "(rotate_cw (reflect_down (move_down (rotate_ccw $0))))",
    },
    Concept {
        name: "apply an action to the right",
        meaning: "(rotate_ccw (reflect_down (move_down (rotate_cw $0))))",
    },
    Concept {
        name: "apply an action upward",
        meaning: "(rotate_cw (rotate_cw (reflect_down (move_down (rotate_cw (rotate_cw $0))))))",
    },
];

/// The results of learning from six line and move tasks.
#[derive(Clone, Debug, Serialize)]
pub struct DirectionsResult {
    /// How many of the six are solved.
    pub solved: usize,
    /// With the library that makes their programs smallest.
    pub by_size: Transfer,
    /// With the library of abstraction sleep, which makes them most probable.
    pub by_probability: Transfer,
}

/// Which concepts a library has, and how it transfers to unseen tasks.
#[derive(Clone, Debug, Serialize)]
pub struct Transfer {
    /// The paper's three inventions.
    pub findings: Vec<Finding>,
    /// One reflection task per direction.
    pub reflections: Vec<Reflection>,
}

/// A new task, tried before learning and after. A solution must be right on a held-out pair too.
#[derive(Clone, Debug, Serialize)]
pub struct Reflection {
    /// Its name.
    pub task: String,
    /// Its most probable program after learning.
    pub program: Option<String>,
    /// The candidates tried up to the first solution before learning; `None` if unsolved.
    pub steps_before: Option<u64>,
    /// The same after learning.
    pub steps_after: Option<u64>,
}

impl DirectionsResult {
    /// Runs the experiment.
    pub fn run(setup: &Setup<'_>) -> Result<Self, Error> {
        let settings = setup.settings(Method::NoRecognition);
        let tasks = small::Directions.bundled_tasks();
        let (run, steps) = setup.learn(small::Directions, tasks, settings, PLAN)?;
        let smallest = setup.resources.install(|| compressed_by_size(&run, steps))?;
        let [by_size, by_probability] = [&smallest, run.model()].map(|model| Transfer {
            findings: CONCEPTS.iter().map(|concept| concept.find_in(model.library())).collect(),
            reflections: run.tasks().test.iter().map(|t| Reflection::of(t, model, steps)).collect(),
        });
        Ok(Self { solved: run.solved(), by_size, by_probability })
    }
}

impl Reflection {
    fn of(task: &Task, model: &Model, steps: u64) -> Self {
        let [before, after] = [&model.unlearned(), model].map(|model| {
            Some(model.solve(task, Effort::Steps(steps))).filter(|a| a.is_correct == Some(true))
        });
        let program = after.as_ref().and_then(|answer| answer.program.as_ref().ok());
        Self {
            task: task.name.clone(),
            program: program.map(|program| model.library().readable(program, &task.request)),
            steps_before: before.map(|answer| answer.steps),
            steps_after: after.map(|answer| answer.steps),
        }
    }
}

/// The model whose library minimizes the size of the solutions that are found without learning.
fn compressed_by_size(run: &Run, steps: u64) -> Model {
    let unlearned = run.model().unlearned();
    let solve = |task| unlearned.solve(task, Effort::Steps(steps)).program.ok();
    let corpus = run.tasks().train.iter().filter_map(solve).collect();
    let compressor = Compressor { leaf_price: PENALTY, ..Compressor::default() };
    let mut library = run.model().library().base();
    for Definition { symbol, body, .. } in compressor.programs(corpus, &[], None).inventions {
        let body = library.parse(&body.to_string()).expect("it calls only earlier inventions");
        let invention = Invention::new(body).expect("a part of a well-typed program");
        library.add(symbol.name().to_owned(), invention).expect("inventions differ");
    }
    run.model().with_library(library)
}
