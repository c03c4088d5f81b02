//! Evaluation on all test tasks. A run keeps the results until its next cycle.

use dreamcoder_language::Term;

use crate::{Answer, Effort, Error, Model, Resources, Run};

/// The results on all the test tasks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TestResults {
    /// The search budget per task.
    pub effort: Effort,
    /// For each task, its solution or the reason that it has none.
    pub results: Vec<Result<Solved, String>>,
    /// How many are solved with nothing learned, if that was tried.
    pub unlearned: Option<usize>,
}

/// The solution of a task.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solved {
    /// The program in terms of the library, with its holes unfilled.
    pub sketch: Term,
    /// The program with its holes filled.
    pub program: Term,
    /// The log likelihood. Runs before format 4 do not have it for their test tasks.
    pub log_likelihood: Option<f64>,
    /// Whether the program may fit by chance, or fits poorly.
    pub is_doubtful: bool,
    /// Whether all known held-out outputs match; `None` if none is known.
    pub is_correct: Option<bool>,
}

impl Answer {
    /// The task's solution, or the reason that it has none.
    pub fn result(&self) -> Result<Solved, String> {
        let program = self.program.clone().map_err(|failure| failure.to_string())?;
        let sketch = self.sketch.clone().unwrap_or_else(|| program.clone());
        let Self { log_likelihood, is_doubtful, is_correct, .. } = *self;
        Ok(Solved { sketch, program, log_likelihood, is_doubtful, is_correct })
    }
}

impl Run {
    /// Solves the test tasks, and remembers the results as its [`Self::test_results`].
    /// `progress` is told how many are done.
    pub fn test(
        &mut self,
        effort: Effort,
        resources: &Resources,
        progress: impl FnMut(usize),
    ) -> Result<Vec<Answer>, Error> {
        let answers = self.answers(&self.model, effort, resources, progress)?;
        let test_results = TestResults {
            effort,
            results: answers.iter().map(Answer::result).collect(),
            unlearned: None,
        };
        self.test_results = (!answers.is_empty()).then_some(test_results);
        Ok(answers)
    }

    /// Solves the test tasks with nothing learned. Test results of equal `effort` record the count.
    pub fn test_unlearned(
        &mut self,
        effort: Effort,
        resources: &Resources,
        progress: impl FnMut(usize),
    ) -> Result<Vec<Answer>, Error> {
        let answers = self.answers(&self.model.unlearned(), effort, resources, progress)?;
        if let Some(test_results) =
            self.test_results.as_mut().filter(|test_results| test_results.effort == effort)
        {
            test_results.unlearned =
                Some(answers.iter().filter(|answer| answer.program.is_ok()).count());
        }
        Ok(answers)
    }

    /// The results of [`Self::test`], unless there has been a cycle since.
    pub fn test_results(&self) -> Option<&TestResults> {
        self.test_results.as_ref()
    }

    fn answers(
        &self,
        model: &Model,
        effort: Effort,
        resources: &Resources,
        mut progress: impl FnMut(usize),
    ) -> Result<Vec<Answer>, Error> {
        let mut answers = Vec::new();
        model.solve_all(&self.tasks.test, effort, resources, |_, answer| {
            answers.push(answer);
            progress(answers.len());
        })?;
        Ok(answers)
    }
}
