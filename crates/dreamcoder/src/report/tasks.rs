//! Every task, with its result.

use serde::Serialize;

use super::calls::note;
use super::exhibit::Exhibit;
use super::source::SourceText;
use crate::learn::Solved;
use crate::{Run, Task, Term, Type};

/// A run and its results. Tasks are numbered with the training tasks first, then the test tasks.
pub struct Results {
    pub run: Run,
    results: Vec<Result<Solved, String>>,
}

#[derive(Serialize)]
pub struct Card<'a> {
    number: usize,
    name: &'a str,
    set: &'static str,
    status: &'static str,
    #[serde(rename = "type")]
    ty: &'a Type,
    exhibit: Exhibit,
    source: Option<SourceText>,
    note: Option<String>,
    reason: Option<&'a str>,
    /// The inventions that its program names.
    uses: Vec<&'a str>,
}

impl Results {
    pub fn of(run: &Run) -> Self {
        let train = (0..run.tasks().train.len()).map(|task| run.result(task));
        let test = run.test_results().map(|test| test.results.clone()).unwrap_or_default();
        Self { results: train.chain(test).collect(), run: run.clone() }
    }

    pub fn len(&self) -> usize {
        self.run.tasks().train.len() + self.run.tasks().test.len()
    }

    pub fn task(&self, number: usize) -> &Task {
        let tasks = self.run.tasks();
        tasks.train.get(number).unwrap_or_else(|| &tasks.test[number - tasks.train.len()])
    }

    /// The number and the program of each solved task, with the program's holes unfilled.
    pub fn sketches(&self) -> impl Iterator<Item = (usize, &Term)> {
        let results = self.results.iter().enumerate();
        results.filter_map(|(number, result)| Some((number, &result.as_ref().ok()?.sketch)))
    }

    pub fn card(&self, number: usize) -> Card<'_> {
        let (task, model, result) = (self.task(number), self.run.model(), self.results.get(number));
        let (solved, library) = (result.and_then(|result| result.as_ref().ok()), model.library());
        let is_used = |term| solved.is_some_and(|solved| solved.sketch.mentions(term));
        let inventions = library.productions().iter().skip(library.primitives().count());
        Card {
            number,
            name: &task.name,
            set: if number < self.run.tasks().train.len() { "train" } else { "test" },
            status: match result {
                None => "untried",
                Some(Err(_)) => "unsolved",
                Some(Ok(Solved { is_correct: Some(false), .. })) => "wrong",
                Some(Ok(Solved { is_correct: None, is_doubtful: true, .. })) => "doubtful",
                Some(Ok(_)) => "solved",
            },
            ty: &task.request,
            exhibit: Exhibit::of(&task.examples, model.domain()),
            source: solved.map(|solved| SourceText::of(&solved.sketch, &task.request, library)),
            note: solved.and_then(|solved| note(&solved.program, Some(&task.request), model)),
            reason: result.and_then(|result| result.as_ref().err()).map(String::as_str),
            uses: inventions.filter(|f| is_used(f.term())).map(|f| f.name()).collect(),
        }
    }
}
