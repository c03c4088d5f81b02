//! Scoring a submission.

use serde::Serialize;

use super::{Entry, Submission};

/// What a submission achieves. A test output is right if it is one of its two attempts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Score {
    /// All tasks, malformed ones too.
    pub tasks: usize,
    /// The tasks whose known test outputs are all right; `None` if no task has any.
    pub solved: Option<usize>,
    /// The tasks with a known test output.
    pub scored: usize,
    /// The tasks with a program that fits all their training pairs.
    pub fitted: usize,
    /// The fitted tasks whose program calls an invention.
    pub with_inventions: usize,
    /// The known test outputs.
    pub outputs: usize,
    /// How many known test outputs are right; `None` if none is known.
    pub outputs_right: Option<usize>,
    /// The tasks that could not be read.
    pub malformed: usize,
}

impl Submission<'_> {
    /// Scores the submission against the known test outputs.
    pub fn score(&self) -> Score {
        let count =
            |holds: fn(&Entry<'_>) -> bool| self.entries.iter().filter(|e| holds(e)).count();
        let verdicts = || self.entries.iter().flat_map(Entry::verdicts);
        let outputs = verdicts().count();
        Score {
            tasks: self.entries.len(),
            solved: (outputs > 0).then(|| count(|entry| entry.is_right() == Some(true))),
            scored: count(|entry| entry.is_right().is_some()),
            fitted: count(|entry| entry.program().is_ok()),
            with_inventions: count(|entry| entry.uses_invention()),
            outputs,
            outputs_right: (outputs > 0).then(|| verdicts().filter(|&is_right| is_right).count()),
            malformed: count(|entry| entry.puzzle.train.is_err()),
        }
    }
}
