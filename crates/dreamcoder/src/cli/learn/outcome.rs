//! Testing a run, and printing the results.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Map, json};

use crate::cli::progress::Progress;
use crate::cli::show;
use crate::{Answer, Effort, Error, Json, Resources, Run, Task, Term};

pub struct LearnSummary<'a> {
    run: &'a Run,
    /// One answer per test task.
    answers: Vec<Answer>,
    /// The answers of the unlearned model, if a comparison was made.
    baseline: Option<Vec<Answer>>,
}

impl<'a> LearnSummary<'a> {
    pub fn test(
        run: &'a mut Run,
        effort: Effort,
        compare: bool,
        resources: &Resources,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let tasks = run.tasks().test.len();
        let advance = |done| progress.advance(done, tasks);
        progress.begin("solving the test tasks".to_owned());
        let answers = run.test(effort, resources, advance)?;
        let baseline = compare.then(|| {
            progress.begin("for comparison, with nothing learned".to_owned());
            run.test_unlearned(effort, resources, advance)
        });
        Ok(Self { run, answers, baseline: baseline.transpose()? })
    }

    pub fn print(&self, as_json: bool, folder: &Path) -> io::Result<()> {
        let out = &mut io::stdout().lock();
        if as_json { writeln!(out, "{}", self.json(folder)) } else { self.write_text(out, folder) }
    }

    fn json(&self, folder: &Path) -> Json {
        let (run, library) = (self.run, self.run.model().library());
        let score = |answers: &[Answer]| {
            json!({
                "tasks": answers.len(),
                "solved": solved(answers),
                "correct": correct(answers),
                "log_likelihood_per_character": self.per_character(answers),
            })
        };
        let unsolved = self.unsolved().map(|(task, reason)| (task.name.clone(), reason.into()));
        let solutions = run.tasks().train.iter().enumerate();
        let solutions = solutions.filter_map(|(position, task)| {
            Some((task.name.clone(), run.solution(position)?.to_string().into()))
        });
        let inventions = library.inventions().map(|(name, invention)| {
            let program = Term::Invention(invention.clone()).to_string();
            json!({"name": name, "type": invention.ty(), "program": program, "depth": invention.depth()})
        });
        json!({
            "train": {"tasks": run.beams().len(), "solved": run.solved()},
            "test": (!self.answers.is_empty()).then(|| score(&self.answers)),
            "unlearned": self.baseline.as_deref().filter(|answers| !answers.is_empty()).map(score),
            "iterations": run.cycles().len(),
            "solutions": solutions.collect::<Map<_, _>>(),
            "unsolved": unsolved.collect::<Map<_, _>>(),
            "library": inventions.collect::<Vec<_>>(),
            "run": folder.to_string_lossy(),
        })
    }

    fn write_text(&self, out: &mut impl Write, folder: &Path) -> io::Result<()> {
        let (run, library) = (self.run, self.run.model().library());
        let inventions = show::counted(library.inventions().count(), "invention");
        writeln!(out, "\nLibrary: {inventions} in {}", show::counted(library.depth(), "layer"))?;
        for (name, invention) in library.inventions() {
            writeln!(out, "  {}", show::invention(name, invention, library))?;
        }
        writeln!(out, "\nTraining tasks: {} of {} solved", run.solved(), run.beams().len())?;
        // The training solutions are listed only if there are no test tasks.
        let listed = if self.answers.is_empty() { &run.tasks().train[..] } else { &[] };
        for (position, task) in listed.iter().enumerate() {
            if let Some(program) = run.solution(position) {
                let remark = if run.is_doubtful(position) { show::DOUBTFUL } else { "" };
                writeln!(out, "  {}", show::solution(task, &program, remark, run.model()))?;
            }
        }
        for (task, reason) in self.unsolved() {
            writeln!(out, "  {}: unsolved: {reason}", show::name(task))?;
        }
        if !self.answers.is_empty() {
            self.write_tests(out)?;
        }
        writeln!(out, "\nTo use what was learned: dreamcoder solve TASKS --model {folder:?}")
    }

    fn write_tests(&self, out: &mut impl Write) -> io::Result<()> {
        let answers = &self.answers;
        writeln!(out, "\nTest tasks:")?;
        for (position, (task, answer)) in self.run.tasks().test.iter().zip(answers).enumerate() {
            let was_unsolved =
                self.baseline.as_ref().is_some_and(|before| before[position].program.is_err());
            let mark = if was_unsolved && answer.program.is_ok() { '*' } else { ' ' };
            writeln!(out, "{mark} {}", show::answer(task, answer, self.run.model()))?;
        }
        write!(out, "{} of {} solved", solved(answers), answers.len())?;
        if answers.iter().any(|answer| answer.is_correct.is_some()) {
            write!(out, ", {} also right on held-out examples", correct(answers))?;
        }
        match &self.baseline {
            Some(before) => {
                writeln!(out, "; {} with nothing learned (* only after learning)", solved(before))?
            }
            None => writeln!(out)?,
        }
        let Some(score) = self.per_character(answers) else { return Ok(()) };
        let before = self.baseline.as_deref().and_then(|before| self.per_character(before));
        writeln!(
            out,
            "Held-out log likelihood per character: {score:.3}{}",
            before.map_or(String::new(), |before| format!("; {before:.3} with nothing learned"))
        )
    }

    fn per_character(&self, answers: &[Answer]) -> Option<f64> {
        dreamcoder_learn::per_character(
            self.run.tasks().test.iter().zip(answers.iter().map(|answer| answer.log_predictive)),
        )
    }

    fn unsolved(&self) -> impl Iterator<Item = (&Task, String)> {
        let reasons = self.run.tasks().train.iter().enumerate();
        reasons.filter_map(|(position, task)| Some((task, self.run.failure(position)?.to_string())))
    }
}

fn solved(answers: &[Answer]) -> usize {
    answers.iter().filter(|answer| answer.program.is_ok()).count()
}

fn correct(answers: &[Answer]) -> usize {
    answers.iter().filter(|answer| answer.is_correct == Some(true)).count()
}
