//! `dreamcoder solve`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::json;

use crate::cli::exit::note;
use crate::cli::options::{LanguageSource, ReadOptions, Searching, duration};
use crate::cli::progress::Progress;
use crate::cli::show;
use crate::{Answer, Json, Model, Task};

const DEFAULT_TIME: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Solve {
    /// The task file, a folder of .sl files, or - for standard input
    tasks: PathBuf,
    #[command(flatten)]
    language: LanguageSource,
    /// Time for each task, as in 500ms or 5s [default: 5s]
    #[arg(long, allow_hyphen_values = true, value_parser = duration)]
    time: Option<Duration>,
    #[command(flatten)]
    searching: Searching,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Solve {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self.searching.configure(self.language.load(&self.reading)?);
        let tasks = self.reading.tasks(model.domain(), &self.tasks)?;
        let effort = self.searching.effort(self.time.unwrap_or(DEFAULT_TIME));
        let (resources, progress) = (self.searching.computer.resources()?, Progress::new());
        progress.begin("solving".into());

        let (mut done, mut solved, mut printed) = (0, 0, Ok(()));
        let mut scores = Vec::new();
        let finished = model.solve_all(&tasks, effort, &resources, |task, answer| {
            scores.push(answer.log_predictive);
            (done, solved) = (done + 1, solved + usize::from(answer.program.is_ok()));
            let text = match self.searching.json {
                true => as_json(task, &answer, &model).to_string(),
                false => as_text(task, &answer, &model),
            };
            progress.advance(done, tasks.len());
            printed = progress.above(|| writeln!(io::stdout(), "{text}"));
            if printed.is_err() {
                resources.interrupt.raise();
            }
        });
        drop(progress);
        printed?;
        finished?;
        note(format_args!("solved {solved} of {}", show::counted(tasks.len(), "task")));
        if let Some(score) = dreamcoder_learn::per_character(tasks.iter().zip(scores)) {
            note(format_args!("held-out log likelihood per character: {score:.3}"));
        }
        self.reading.finish()
    }
}

/// The answer, and below it a prediction for each test entry that has no output.
fn as_text(task: &Task, answer: &Answer, model: &Model) -> String {
    let mut text = show::answer(task, answer, model);
    for (case, prediction) in task.test.iter().zip(&answer.predictions) {
        if answer.program.is_ok() && case.output.is_none() {
            let inputs: Vec<_> = case.inputs.iter().map(Json::to_string).collect();
            let prediction = prediction.as_ref().map_or("fails".into(), Json::to_string);
            text += &format!("\n  {} -> {prediction}", inputs.join(" "));
        }
    }
    text
}

fn as_json(task: &Task, answer: &Answer, model: &Model) -> Json {
    let program = answer.program.as_ref().ok();
    json!({
        "name": task.name,
        "solved": answer.program.is_ok(),
        "program": program.map(ToString::to_string),
        "predictions": answer.predictions,
        "correct": answer.is_correct,
        "seconds": answer.time.as_secs_f64(),
        "steps": answer.steps,
        "doubtful": answer.is_doubtful,
        "description": program.and_then(|program| model.domain().describe(program, &task.request)),
        "log_predictive": answer.log_predictive,
        "reason": answer.program.as_ref().err().map(ToString::to_string),
    })
}
