//! Symmetry tasks of ARC, where a learned library solves more tasks within the same budget.

use serde::Serialize;

use super::Setup;
use super::concept::{Concept, Finding};
use crate::{Error, Example, Method, Task, TaskSets};
use dreamcoder_arc::small;

const PLAN: (usize, u64) = (5, 20_000);
const CONCEPTS: [Concept; 3] = [
    Concept { name: "flip horizontally", meaning: "(rotate_cw (rotate_cw (x_mirror $0)))" },
    Concept { name: "turn anticlockwise", meaning: "(rotate_cw (rotate_cw (rotate_cw $0)))" },
    Concept {
        name: "stack horizontally",
        meaning: "(rotate_cw (x_mirror (combine_grids_vertically (rotate_cw (x_mirror $0)) (rotate_cw (x_mirror $1)))))",
    },
];

/// The results of learning from symmetry tasks.
#[derive(Clone, Debug, Serialize)]
pub struct SymmetryResult {
    /// How many tasks there are.
    pub tasks: usize,
    /// The candidates for each task in each cycle.
    pub steps: u64,
    /// How many are solved after each cycle. The first searches with nothing learned.
    pub solved: Vec<usize>,
    /// Three of the paper's inventions.
    pub findings: Vec<Finding>,
    /// The names of the unsolved tasks.
    pub unsolved: Vec<String>,
}

impl SymmetryResult {
    /// Runs the experiment. As in the paper, a solution must also fit a task's first test pair.
    pub fn run(mut train: Vec<Task>, setup: &Setup<'_>) -> Result<Self, Error> {
        for task in &mut train {
            let first = std::mem::take(&mut task.test).into_iter().next();
            task.examples.extend(
                first.and_then(|pair| Some(Example { inputs: pair.inputs, output: pair.output? })),
            );
            small::Symmetry::wrap(task);
        }
        let (tasks, settings) =
            (TaskSets { train, test: Vec::new() }, setup.settings(Method::NoRecognition));
        let (run, steps) = setup.learn(small::Symmetry, tasks, settings, PLAN)?;
        let tasks = run.tasks().train.iter().zip(run.beams());
        let unsolved = tasks.filter(|(_, beam)| beam.best().is_none());
        Ok(Self {
            tasks: run.beams().len(),
            steps,
            solved: run.cycles().iter().map(|cycle| cycle.solved).collect(),
            findings: CONCEPTS.iter().map(|idea| idea.find_in(run.model().library())).collect(),
            unsolved: unsolved.map(|(task, _)| task.name.clone()).collect(),
        })
    }
}
