//! `dreamcoder experiment`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde::Serialize;

use crate::Task;
use crate::cli::exit::Usage;
use crate::cli::options::{Computer, ReadOptions, count};
use crate::cli::output::Writing;
use crate::cli::picture::PictureFile;
use crate::cli::progress::Progress;
use crate::cli::show::safe;
use crate::experiments::{Addition, DirectionsResult, Finding, Setup, Sorting, SymmetryResult};
use dreamcoder_arc::small::{self, Bars};

#[derive(Subcommand)]
pub enum Experiment {
    /// Show which network learns to write a number as one sum, of all that equal it
    Addition(ExperimentOptions),
    /// Invent "do this to the left, right or up" from six tasks, then use it to reflect
    Directions(ExperimentOptions),
    /// Solve more of ARC's symmetry tasks in the same steps, by learning a library
    Symmetry {
        /// The folder that holds each task as ID.json
        folder: PathBuf,
        /// A file that lists the ids
        ids: PathBuf,
        #[command(flatten)]
        reading: ReadOptions,
        #[command(flatten)]
        options: ExperimentOptions,
    },
    /// Count the steps that it takes to sort n bars, with and without the network
    Sorting {
        /// The largest n
        #[arg(long, value_name = "N", default_value = "6", value_parser = bars)]
        bars: usize,
        /// Also plot the table, into a .svg or .png file
        #[arg(long, value_name = "FILE")]
        plot: Option<PathBuf>,
        #[command(flatten)]
        writing: Writing,
        #[command(flatten)]
        options: ExperimentOptions,
    },
}

#[derive(Args)]
pub struct ExperimentOptions {
    /// Candidate programs per task and search [default: the experiment's own]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = count)]
    steps: Option<u64>,
    /// Wake/sleep cycles [default: the experiment's own]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = count)]
    iterations: Option<u64>,
    /// The source of all randomness
    #[arg(long, value_name = "N", allow_hyphen_values = true, default_value = "0")]
    seed: u64,
    #[command(flatten)]
    computer: Computer,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Experiment {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Addition(options) => options.conduct(Addition::run, addition).map(drop),
            Self::Directions(options) => {
                options.conduct(DirectionsResult::run, directions).map(drop)
            }
            Self::Symmetry { folder, ids, reading, options } => {
                let tasks = listed(&folder, &ids, &reading)?;
                options.conduct(|setup| SymmetryResult::run(tasks, setup), symmetry).map(drop)
            }
            Self::Sorting { bars, plot, writing, options } => {
                writing.needs("--plot", plot.is_some())?;
                let plot =
                    plot.map(|file| PictureFile::claim("--plot", &file, writing)).transpose()?;
                let save =
                    |result: &Sorting| plot.iter().try_for_each(|file| file.save(&result.plot()));
                // Save an empty plot first, to detect an unwritable path before the long run.
                if plot.as_ref().is_some_and(PictureFile::is_new) {
                    save(&Sorting { rows: Vec::new() })?;
                }
                save(&options.conduct(|setup| Sorting::run(bars, setup), sorting)?)
            }
        }
    }
}

impl ExperimentOptions {
    /// Runs an experiment with a progress bar, and prints the result.
    fn conduct<T: Serialize>(
        &self,
        run: impl FnOnce(&Setup<'_>) -> Result<T, crate::Error>,
        lines: fn(&T) -> Vec<String>,
    ) -> anyhow::Result<T> {
        let progress = Progress::new();
        let result = run(&Setup {
            steps: self.steps,
            iterations: self.iterations.map(|iterations| iterations as usize),
            seed: self.seed,
            resources: &self.computer.resources()?,
            observe: &|event| progress.observe(event),
        })?;
        drop(progress);
        let text =
            if self.json { serde_json::to_string(&result)? } else { lines(&result).join("\n") };
        writeln!(io::stdout(), "{text}")?;
        Ok(result)
    }
}

fn bars(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| Bars::COUNTS.contains(count));
    count.ok_or(format!("expected {} to {}", Bars::COUNTS.start(), Bars::COUNTS.end()))
}

/// Reads the tasks in `folder` whose ids the file `ids` lists. No other task file is opened.
fn listed(folder: &Path, ids: &Path, reading: &ReadOptions) -> anyhow::Result<Vec<Task>> {
    let ((file, ids), mut tasks) = (reading.text(ids)?, Vec::new());
    for id in ids.split_whitespace() {
        tasks.extend(reading.tasks(&small::Symmetry, &folder.join(format!("{id}.json")))?);
    }
    if tasks.is_empty() { Err(Usage(format!("{file}: it lists no ids")).into()) } else { Ok(tasks) }
}

fn addition(result: &Addition) -> Vec<String> {
    let heading = "objective  grammar  lean one way  add 0  say 0  samples".to_owned();
    let lines = result.regimes.iter().map(|regime| {
        let (objective, output) = (regime.settings.objective, regime.settings.output);
        let names = format!("{:9}  {:7}", format!("{objective:?}"), format!("{output:?}"));
        let [leaning, adding, saying] =
            [regime.leaning, regime.adding_zero, regime.saying_zero].map(|share| 100.0 * share);
        let (names, samples) = (names.to_lowercase(), regime.samples.join(", "));
        format!("{names}  {leaning:11.1}%  {adding:4.1}%  {saying:4.0}%  {samples}")
    });
    [heading].into_iter().chain(lines).collect()
}

fn directions(result: &DirectionsResult) -> Vec<String> {
    let mut lines = vec![format!("line and move tasks solved: {} of 6", result.solved)];
    for (objective, transfer) in
        [("size", &result.by_size), ("probability", &result.by_probability)]
    {
        lines.push(format!("\ncompressed by {objective}"));
        lines.extend(transfer.findings.iter().map(finding));
        lines.extend(transfer.reflections.iter().map(|reflection| {
            let program = reflection.program.as_deref().unwrap_or("unsolved");
            let [before, after] = [reflection.steps_before, reflection.steps_after].map(steps);
            format!(
                "{}: {program}; steps: {before} before learning, {after} after",
                reflection.task
            )
        }));
    }
    lines
}

fn symmetry(result: &SymmetryResult) -> Vec<String> {
    let SymmetryResult { tasks, steps, solved, findings, unsolved } = result;
    let solved: Vec<_> = solved.iter().map(usize::to_string).collect();
    let mut lines = vec![format!(
        "solved of {tasks} after each cycle, at {steps} steps: {}",
        solved.join(", ")
    )];
    lines.extend(findings.iter().map(finding));
    lines
        .extend((!unsolved.is_empty()).then(|| safe(&format!("unsolved: {}", unsolved.join(" ")))));
    lines
}

fn sorting(result: &Sorting) -> Vec<String> {
    let mut lines = vec![
        "median steps to the first solution, on puzzles not learned from".to_owned(),
        "bars  puzzles  without the network  with the network".to_owned(),
    ];
    lines.extend(result.rows.iter().map(|row| {
        let [without, with] = [row.without_network, row.with_network].map(steps);
        format!("{:4}  {:7}  {without:>19}  {with:>16}", row.n, row.test)
    }));
    lines
}

fn finding(Finding { concept, invention }: &Finding) -> String {
    match invention {
        Some([name, definition]) => format!("{concept}: {name} = {definition}"),
        None => format!("{concept}: not invented"),
    }
}

fn steps(count: Option<u64>) -> String {
    count.map_or("too many".into(), |count| count.to_string())
}
