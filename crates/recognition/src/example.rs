//! Training data: a task, and the choices that should be likely for it.

use dreamcoder_language::grammar::{Slot, log_sum_exp};
use dreamcoder_language::{Beam, Library, Solution, Task, Term};
use dreamcoder_search::Domain;

use crate::Objective;
use crate::features::Features;

/// A replay or a fantasy, ready to train on.
#[derive(Clone, Debug)]
pub struct TrainingExample {
    pub(crate) features: Features,
    pub(crate) targets: Vec<TargetChoice>,
}

/// One choice of a head, by positions in a row of weights.
#[derive(Clone, Debug)]
pub(crate) struct TargetChoice {
    pub slot: Slot,
    pub candidates: Vec<u16>,
    pub head: usize,
    pub weight: f32,
}

impl TrainingExample {
    /// The example that trains a [sequence model](crate::Output::Sequence) to write `program`.
    pub fn sequence(
        task: &Task,
        domain: &dyn Domain,
        program: &Term,
        library: &Library,
    ) -> Option<Self> {
        let targets = crate::decoder::targets(program, &task.request, library)?;
        Some(Self { features: Features::of(task, domain), targets })
    }

    /// The training example for `task` and its `beam` under `objective`; `None` for an empty beam.
    pub fn new(
        task: &Task,
        domain: &dyn Domain,
        beam: &Beam,
        library: &Library,
        objective: Objective,
    ) -> Option<Self> {
        let solutions = match objective {
            Objective::Map => beam.solutions().get(..1)?,
            Objective::Posterior => beam.solutions(),
        };
        let total = log_sum_exp(solutions.iter().map(Solution::log_joint));
        let mut targets = Vec::new();
        for solution in solutions {
            let choices = library.derive(&solution.program, beam.request())?.choices;
            targets.extend(choices.iter().map(|choice| TargetChoice {
                slot: choice.slot,
                candidates: library.candidates(choice).map(|head| head as u16).collect(),
                head: choice.head(library),
                weight: (solution.log_joint() - total).exp() as f32,
            }));
        }
        (!targets.is_empty()).then(|| Self { features: Features::of(task, domain), targets })
    }
}
