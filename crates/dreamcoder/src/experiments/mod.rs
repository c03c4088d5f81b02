//! Figure 6 of *DreamCoder*, and the experiments of *Dreaming with ARC* (Banburski et al., 2020).
//!
//! Each of the three ARC experiments is an ordinary [`Run`] with the top-down search and a budget
//! in steps, in one of the [small languages](dreamcoder_arc::small).

mod addition;
mod concept;
mod directions;
mod sorting;
mod symmetry;

pub use addition::{Addition, Regime};
pub use concept::Finding;
pub use directions::{DirectionsResult, Reflection, Transfer};
pub use sorting::{Sorting, SortingResult};
pub use symmetry::SymmetryResult;

use std::sync::Arc;

use crate::{Domain, Error, Event, Method, Plan, Resources, Run, Settings, Strategy, TaskSets};

/// The nats that the paper's authors charge for an invention, and for each of its leaves.
const PENALTY: f64 = 0.1;

/// What an experiment runs with.
pub struct Setup<'a> {
    /// The candidates for each search, in place of the experiment's own number.
    pub steps: Option<u64>,
    /// The cycles, in place of the experiment's own number.
    pub iterations: Option<usize>,
    /// The source of all randomness.
    pub seed: u64,
    /// The threads and memory that it may use.
    pub resources: &'a Resources,
    /// Called on each event of the learning.
    pub observe: &'a dyn Fn(Event<'_>),
}

impl Setup<'_> {
    fn settings(&self, method: Method) -> Settings {
        let mut settings = Settings {
            method,
            search: Strategy::TopDown,
            seed: self.seed,
            batch: usize::MAX,
            ..Settings::default()
        };
        (settings.abstraction.structure_penalty, settings.abstraction.aic) = (PENALTY, PENALTY);
        settings
    }

    /// Learns from `tasks`. Returns the run and the step budget of each search.
    fn learn(
        &self,
        domain: impl Domain + 'static,
        tasks: TaskSets,
        settings: Settings,
        (iterations, steps): (usize, u64),
    ) -> Result<(Run, u64), Error> {
        let mut run = Run::new(Arc::new(domain), tasks, settings).expect("its names are distinct");
        let steps = self.steps.unwrap_or(steps);
        let plan = Plan::counted(self.iterations.unwrap_or(iterations), steps);
        run.learn(plan, self.resources, None, self.observe)?;
        Ok((run, steps))
    }
}
