//! An earlier run's submission file, whose answers are kept until a new submission is complete.

use std::path::Path;

use dreamcoder_formats::read_text;
use dreamcoder_language::Json;
use serde_json::Map;

use super::{Entry, Puzzle, Submission};

/// For each task's id, two attempts at each test input.
#[derive(Clone, Debug)]
pub struct Attempts(Map<String, Json>);

impl Attempts {
    /// `None` unless the file at `path` is a submission in Kaggle's format.
    pub fn read(path: &Path) -> Option<Self> {
        let tasks: Map<_, _> = serde_json::from_str(&read_text(path).ok()?.1).ok()?;
        let is_attempt = |test: &Json| test["attempt_1"].is_array();
        let is_entry =
            |tests: &Json| tests.as_array().is_some_and(|all| all.iter().all(is_attempt));
        let has_attempt = tasks.values().any(|tests| is_attempt(&tests[0]));
        (has_attempt && tasks.values().all(is_entry)).then_some(Self(tasks))
    }

    /// Whether every task here is among `puzzles`, with the same number of test inputs.
    pub fn are_for(&self, puzzles: &[Puzzle]) -> bool {
        puzzles.iter().filter(|puzzle| self.of(puzzle).is_some()).count() == self.0.len()
    }

    /// These attempts, with missing or fallback entries taken from an unfinished `submission`.
    pub fn completed_by(&self, submission: &Submission<'_>) -> Json {
        let mut tasks = self.0.clone();
        for entry in &submission.entries {
            let guesses = Entry::new(entry.puzzle, Err(String::new())).to_json();
            if self.of(entry.puzzle).is_none_or(|earlier| *earlier == guesses) {
                tasks.insert(entry.puzzle.id.clone(), entry.to_json());
            }
        }
        tasks.into()
    }

    fn of(&self, puzzle: &Puzzle) -> Option<&Json> {
        let has_all = |tests: &&Json| tests.as_array().map(Vec::len) == Some(puzzle.tests.len());
        self.0.get(&puzzle.id).filter(has_all)
    }
}
