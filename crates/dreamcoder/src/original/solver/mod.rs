//! A replacement for the original DreamCoder's `solver` executable. It enumerates all programs in
//! successive windows of description length, and scores them on each task as the original does.
//!
//! ```
//! use dreamcoder::{Resources, original::solver::SolverRequest};
//!
//! let request = SolverRequest::parse(r#"{
//!     "DSL": {"logVariable": 0, "productions": [{"expression": "1", "logProbability": 0}]},
//!     "tasks": [{"name": "one", "request": {"constructor": "int", "arguments": []},
//!                "examples": [{"inputs": [], "output": 1}], "maximumFrontier": 5}],
//!     "timeout": 1
//! }"#)?;
//! assert_eq!(request.answer(&Resources::default())?.json["one"][0]["program"], "1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod frontier;
mod goal;
mod holes;
mod recursion;
mod request;
mod scorer;

use std::ops::Range;
use std::time::Instant;

use dreamcoder_language::Deadline;
use dreamcoder_search::Sweep;

use crate::{Error, Json, Resources};
use frontier::SolverFrontier;
pub use request::SolverRequest;
use scorer::Scorer;

/// The one key of the reply that is not a task's name.
const COUNT: &str = "number_enumerated";

/// The answer to a [`SolverRequest`].
pub struct SolverReply {
    /// The programs that were tried.
    pub enumerated: u64,
    /// How many tasks have a program.
    pub solved: usize,
    /// Why the search ended.
    pub ending: Ending,
    /// The reply in the original's format.
    pub json: Json,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ending {
    /// Every window was searched.
    #[error("the upper bound was reached")]
    Bound,
    /// There is no program beyond the last window.
    #[error("the grammar has no more programs")]
    Exhausted,
    /// No later program could be among the best of any task.
    #[error("every frontier is full")]
    Full,
    /// The timeout passed.
    #[error("the time ran out")]
    Time,
}

impl SolverRequest {
    /// Searches window by window. Unless time runs out, only the `time` of each program in the
    /// reply depends on the threads or the computer.
    pub fn answer(&self, resources: &Resources) -> Result<SolverReply, Error> {
        let start = Instant::now();
        let deadline = Deadline::on(&resources.interrupt).within(self.timeout);
        let frontiers: Vec<_> =
            self.problems.iter().map(|problem| SolverFrontier::new(problem.width, start)).collect();
        let mut enumerated = 0;
        let ending = resources.install(|| {
            for window in self.windows() {
                if frontiers.iter().all(|frontier| !frontier.admits(-window.start)) {
                    return Ending::Full;
                }
                let (count, has_more) = self.sweep(window, &frontiers, &deadline);
                enumerated += count;
                match has_more.filter(|_| !deadline.has_passed()) {
                    None => return Ending::Time,
                    Some(false) => return Ending::Exhausted,
                    Some(true) => {}
                }
            }
            Ending::Bound
        })?;
        if resources.interrupt.is_raised() {
            return Err(Error::Interrupted);
        }
        let mut reply = serde_json::Map::from_iter([(COUNT.to_owned(), enumerated.into())]);
        let mut solved = 0;
        for (problem, frontier) in self.problems.iter().zip(frontiers) {
            let programs = frontier.into_json();
            solved += usize::from(!programs.is_empty());
            reply.insert(problem.task.name.clone(), programs.into());
        }
        Ok(SolverReply { enumerated, solved, ending, json: reply.into() })
    }

    fn windows(&self) -> impl Iterator<Item = Range<f64>> {
        let Range { start, end } = self.bounds;
        let edge = move |number: u64| end.min(start + number as f64 * self.increment);
        (0..)
            .map(move |number| edge(number)..edge(number + 1))
            .take_while(move |window| window.start < end)
    }

    /// Searches `window` on all threads. Returns the number of programs in it and, unless the
    /// deadline passed, whether there may be more beyond it.
    fn sweep(
        &self,
        window: Range<f64>,
        frontiers: &[SolverFrontier],
        deadline: &Deadline,
    ) -> (u64, Option<bool>) {
        let sweep = Sweep::new(&self.space.grammar, &self.space.ty, window);
        let parts = rayon::broadcast(|_| {
            let (mut scorer, mut count) = (Scorer::new(self, deadline), 0);
            let has_more = sweep.work(deadline, |term, log_prior| {
                let program = self.space.program(term);
                let holes = holes::count(&program);
                if holes <= self.max_holes {
                    count += 1;
                    scorer.offer(&program, holes, log_prior, frontiers);
                }
            });
            (count, has_more)
        });
        let has_more = parts.iter().try_fold(false, |any, &(_, has_more)| Some(any | has_more?));
        (parts.iter().map(|(count, _)| count).sum(), has_more)
    }
}
