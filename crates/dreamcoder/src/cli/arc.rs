//! `dreamcoder arc`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use clap::Args;
use dreamcoder_arc::Attempts;
use serde_json::json;

use crate::arc::{Entry, Puzzle, Puzzles, Score, Submission, shipped_model};
use crate::cli::exit::{Usage, note};
use crate::cli::options::{ReadOptions, Searching, duration};
use crate::cli::output::{OutputFile, Writing, begins_with_mark};
use crate::cli::progress::Progress;
use crate::cli::show::{counted, safe};
use crate::domains::Grids;
use crate::{Json, Model};

const DEFAULT_OUT: &str = "submission.json";
/// Text near the start of the `--html` page, by which the command recognizes its own file.
const PAGE_MARK: &str = "<title>ARC attempts · dreamcoder";
const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// Time between saves, which bounds the answers that are lost if the process is killed.
const SAVE_EVERY: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Arc {
    /// A task's file, a folder of those, or Kaggle's file of tasks [default: bundled examples]
    path: Option<PathBuf>,
    /// The submission, in Kaggle's format [default: submission.json]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write a page with each task's grids, attempts and program
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
    /// The test outputs to score by, as in Kaggle's {"TASK_ID": [GRID, ...]}
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,
    /// A folder made by `learn arc` or `export` [default: the built-in model]
    #[arg(long, value_name = "RUN")]
    model: Option<PathBuf>,
    /// Use the primitives alone, with nothing learned
    #[arg(long, conflicts_with = "model")]
    unlearned: bool,
    /// Time for each task, as in 500ms or 1m [default: 10s]
    #[arg(long, allow_hyphen_values = true, value_parser = duration)]
    time: Option<Duration>,
    #[command(flatten)]
    searching: Searching,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Arc {
    pub fn run(self) -> anyhow::Result<()> {
        let resources = self.searching.computer.resources()?;
        let model =
            self.searching.model(Grids, self.model.as_deref(), self.unlearned, shipped_model)?;
        let Puzzles { list, problems, mut files, .. } = self.puzzles()?;
        let stored = self.model.iter().flat_map(std::fs::read_dir).flatten().flatten();
        files.extend(stored.map(|file| file.path()));
        let path = self.out.as_deref().unwrap_or(DEFAULT_OUT.as_ref());
        let out = OutputFile::claim("--out", path, &mut files)?;
        let earlier = out.has_content().then(|| Attempts::read(path)).flatten();
        let kind = if self.out.is_some() { "a submission" } else { "a submission for these tasks" };
        out.protect(self.writing, kind, |_| {
            earlier.as_ref().is_some_and(|earlier| self.out.is_some() || earlier.are_for(&list))
        })?;
        let html = self.html.as_ref().map(|path| OutputFile::claim("--html", path, &mut files));
        let html = html.transpose()?;
        if let Some(html) = &html {
            html.protect(self.writing, "a page of this command", |path| {
                begins_with_mark(path, PAGE_MARK)
            })?;
        }
        problems.iter().for_each(|problem| note(safe(problem)));

        let save = |attempts: Json| out.write(|file| writeln!(file, "{attempts}"));
        let so_far = |submission: &Submission<'_>| match &earlier {
            Some(earlier) => earlier.completed_by(submission),
            None => submission.to_json(),
        };
        let save_early = |submission: &Submission<'_>| {
            if out.is_stream() { Ok(()) } else { save(so_far(submission)) }
        };
        let mut submission = Submission::new(&list);
        if !out.has_content() || earlier.is_some() {
            save_early(&submission)?;
        }

        let effort = self.searching.effort(self.time.unwrap_or(DEFAULT_TIME));
        let (progress, mut saved) = (Progress::new(), Instant::now());
        progress.begin("solving".into());
        progress.advance(0, list.len());
        let finished = submission.solve(&model, effort, &resources, |submission, position| {
            let line = describe(&submission.entries[position], &model);
            progress.advance(position + 1, list.len());
            progress.above(|| note(format_args!("[{}/{}] {line}", position + 1, list.len())));
            if saved.elapsed() > SAVE_EVERY {
                // Errors are ignored here: if the fault persists, the final save reports it.
                (_, saved) = (save_early(submission), Instant::now());
            }
        });
        drop(progress);
        save(if finished.is_ok() { submission.to_json() } else { so_far(&submission) })?;
        note(format_args!("the submission is in {}", path.display()));
        let paged = html
            .filter(|html| finished.is_ok() || !html.has_content())
            .map_or(Ok(()), |html| html.write(|file| submission.write_html(model.library(), file)));
        let printed = self.print(&submission);

        finished.context("interrupted; the submission keeps its earlier answers, and has guesses for the remaining tasks")?;
        paged?;
        if !problems.is_empty() {
            bail!(Usage(format!(
                "the input has {}, see above",
                counted(problems.len(), "problem")
            )));
        }
        let has_crashed = |entry: &&Entry<'_>| entry.answer.is_err() && entry.puzzle.train.is_ok();
        match submission.entries.iter().filter(has_crashed).count() {
            0 => Ok(printed?),
            crashed => bail!("the search crashed on {}", counted(crashed, "task")),
        }
    }

    fn puzzles(&self) -> anyhow::Result<Puzzles> {
        let mut puzzles = match &self.path {
            Some(path) => Puzzles::read_in(self.reading.encoding, path)?,
            None => {
                note("solving the bundled examples; for your own tasks: dreamcoder arc PATH");
                Puzzles::bundled()
            }
        };
        self.answers.iter().try_for_each(|path| puzzles.read_answers(path))?;
        Ok(puzzles)
    }

    fn print(&self, submission: &Submission<'_>) -> io::Result<()> {
        let (score, mut out) = (submission.score(), io::stdout());
        if self.searching.json {
            let mut figures = json!(score);
            figures["results"] = submission.entries.iter().map(as_json).collect();
            return writeln!(out, "{figures}");
        }
        let Score { tasks, fitted, with_inventions, scored, outputs, .. } = score;
        writeln!(out, "tasks whose training pairs fit: {fitted} of {tasks}")?;
        writeln!(out, "programs that use an invention: {with_inventions} of {fitted}")?;
        let Some((solved, right)) = score.solved.zip(score.outputs_right) else {
            return writeln!(out, "no test output is known: to score, give --answers");
        };
        let among = if scored < tasks { " with known test outputs" } else { "" };
        writeln!(out, "tasks wholly right within two attempts: {solved} of {scored}{among}")?;
        writeln!(out, "test outputs right: {right} of {outputs}")
    }
}

fn describe(entry: &Entry<'_>, model: &Model) -> String {
    let verdict = match (entry.is_right(), entry.program().is_ok()) {
        (Some(true), _) => "right",
        (Some(false), true) => "fits, but wrong",
        (None, true) => "fits",
        (_, false) => "guessed",
    };
    let readable = |program| model.library().readable(program, &Puzzle::request());
    let detail = entry.program().map_or_else(|reason| reason, readable);
    safe(&format!("{}: {verdict}: {detail}", entry.puzzle.id))
}

fn as_json(entry: &Entry<'_>) -> Json {
    let answer = entry.answer.as_ref().ok();
    json!({
        "id": entry.puzzle.id,
        "fits": entry.program().is_ok(),
        "right": entry.is_right(),
        "program": entry.program().ok().map(ToString::to_string),
        "uses_invention": entry.uses_invention(),
        "seconds": answer.map(|answer| answer.time.as_secs_f64()),
        "steps": answer.map(|answer| answer.steps),
        "reason": entry.program().err(),
    })
}
