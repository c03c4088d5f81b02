//! A submission: two attempts at every test input, starting from fallback guesses.

use dreamcoder_language::{Json, Term};
use dreamcoder_learn::{Answer, Effort, Error, Model, Resources};
use serde_json::json;

use super::Puzzle;
use crate::Grid;

/// An entry for each puzzle. It is complete and valid at all times.
#[derive(Clone, Debug)]
pub struct Submission<'a> {
    /// In the order of the puzzles.
    pub entries: Vec<Entry<'a>>,
}

/// What is submitted for one puzzle.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    /// The puzzle that this entry answers.
    pub puzzle: &'a Puzzle,
    /// The result of the search, or why no search has finished.
    pub answer: Result<Answer, String>,
    /// Two different grids for each test input.
    pub attempts: Vec<[Grid; 2]>,
}

impl<'a> Submission<'a> {
    /// A submission of fallback guesses only.
    pub fn new(puzzles: &'a [Puzzle]) -> Self {
        let guess = |puzzle: &'a Puzzle| {
            let reason = match &puzzle.train {
                Ok(_) => "it was not tried".to_owned(),
                Err(problem) => format!("it is malformed: {problem}"),
            };
            Entry::new(puzzle, Err(reason))
        };
        Self { entries: puzzles.iter().map(guess).collect() }
    }

    /// Searches for each well-formed puzzle, and tells `observe` of each new entry, in order.
    /// What was found before an interrupt is kept.
    pub fn solve(
        &mut self,
        model: &Model,
        effort: Effort,
        resources: &Resources,
        mut observe: impl FnMut(&Self, usize),
    ) -> Result<(), Error> {
        let entries = self.entries.iter().enumerate();
        let (positions, tasks): (Vec<_>, Vec<_>) =
            entries.filter_map(|(at, entry)| Some((at, entry.puzzle.question()?))).unzip();
        model.try_all(&tasks, effort, resources, |task, answer| {
            let entry = &mut self.entries[positions[task]];
            *entry = Entry::new(entry.puzzle, answer.map_err(|_| "its search crashed".into()));
            observe(self, positions[task]);
        })
    }

    /// The submission in Kaggle's format.
    pub fn to_json(&self) -> Json {
        self.entries.iter().map(|entry| (&entry.puzzle.id, entry.to_json())).collect()
    }
}

impl<'a> Entry<'a> {
    /// Attempts the best prediction and the first different one, filling up with fallback guesses.
    #[doc(hidden)]
    pub fn new(puzzle: &'a Puzzle, answer: Result<Answer, String>) -> Self {
        let attempts = puzzle.tests.iter().enumerate().map(|(position, test)| {
            let ranked = answer.iter().flat_map(|answer| {
                [&answer.predictions].into_iter().chain(answer.rivals.iter().map(|rival| &rival.1))
            });
            let predictions =
                ranked.filter_map(|all| Grid::read(all.get(position)?.as_ref()?).ok());
            let dots = [0, 1].map(|color| Grid { width: 1, height: 1, cells: vec![color] });
            let guesses = commonest_output(puzzle).into_iter().chain(&test.input).chain(&dots);
            let mut grids = predictions.chain(guesses.cloned());
            let first = grids.next().expect("there are guesses");
            let second = grids.find(|grid| *grid != first).expect("two guesses differ");
            [first, second]
        });
        Self { puzzle, attempts: attempts.collect(), answer }
    }

    /// The attempts in Kaggle's format.
    pub fn to_json(&self) -> Json {
        let attempts = |attempts: &[Grid; 2]| {
            let [first, second] = attempts.each_ref().map(Grid::to_json);
            json!({"attempt_1": first, "attempt_2": second})
        };
        self.attempts.iter().map(attempts).collect()
    }

    /// The best program that fits the training pairs, or why there is none.
    pub fn program(&self) -> Result<&Term, String> {
        self.answer.as_ref()?.program.as_ref().map_err(ToString::to_string)
    }

    /// Whether the best program calls an invention.
    pub fn uses_invention(&self) -> bool {
        let Ok(Answer { sketch: Some(sketch), .. }) = &self.answer else { return false };
        sketch.count_leaves(|leaf, _| matches!(leaf, Term::Invention(_))) > 0
    }

    /// For each known test output, whether it is one of the attempts.
    pub fn verdicts(&self) -> impl Iterator<Item = bool> {
        let tests = self.puzzle.tests.iter().zip(&self.attempts);
        tests.filter_map(|(test, attempts)| Some(attempts.contains(test.output.as_ref()?)))
    }

    /// Whether all known test outputs are right; `None` if none is known.
    pub fn is_right(&self) -> Option<bool> {
        self.verdicts().reduce(|a, b| a && b)
    }
}

fn commonest_output(puzzle: &Puzzle) -> Option<&Grid> {
    let outputs = || puzzle.train.iter().flatten().map(|[_, output]| output);
    outputs().max_by_key(|&output| outputs().filter(|&other| other == output).count())
}
