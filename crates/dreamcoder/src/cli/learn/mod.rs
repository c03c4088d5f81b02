//! `dreamcoder learn`

mod outcome;
mod setup;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::Args;

use crate::cli::exit::note;
use crate::cli::options::{DomainVersion, ReadOptions, Searching, choice, count, domain, duration};
use crate::cli::progress::Progress;
use crate::cli::show;
use crate::recognition::{Objective, Output};
use crate::{Domain, Error, Folder, Method, Report, Run, StoreError, defaults};
use outcome::LearnSummary;

#[derive(Args)]
pub struct Learn {
    /// The domain
    #[arg(value_parser = domain())]
    domain: Arc<dyn Domain>,
    #[command(flatten)]
    version: DomainVersion,
    /// Tasks to learn from [default: the domain's bundled training and test tasks]
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// Tasks to try after learning
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// A grammar of the original DreamCoder, whose inventions and weights to start from
    #[arg(long, value_name = "FILE", conflicts_with = "resume")]
    library: Option<PathBuf>,
    /// The run folder [default: runs/DOMAIN, or runs/DOMAIN-2 and so on if that is taken]
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// Go on with the run in the folder, after its last whole cycle
    #[arg(long)]
    resume: bool,
    /// Replace the run in the folder
    #[arg(long, conflicts_with = "resume", requires = "out")]
    overwrite: bool,
    /// Time for all the learning, as in 30s or 10m [default: 45s, unless cycles or steps are counted]
    #[arg(long, allow_hyphen_values = true, value_parser = duration)]
    time: Option<Duration>,
    /// Time for each test task [default: 500ms, or --steps]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = duration)]
    test_time: Option<Duration>,
    /// Wake/sleep cycles in all [default: as many as fit in the time; 10 with --steps]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = count)]
    iterations: Option<u64>,
    /// Which sleeps there are [default: full]
    #[arg(long, value_parser = choice::<Method>(&["full", "no-library", "no-recognition", "memorize", "memorize-no-recognition", "ec", "ec2", "enumerate", "robustfill"]))]
    method: Option<Method>,
    /// The most tasks that one cycle wakes on [default: 64]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = count)]
    batch: Option<u64>,
    /// The kind of grammar that the network predicts [default: bigram]
    #[arg(long, value_parser = choice::<Output>(&["bigram", "unigram"]))]
    grammar: Option<Output>,
    /// What the network is trained for [default: map]
    #[arg(long, value_parser = choice::<Objective>(&["map", "posterior"]))]
    objective: Option<Objective>,
    /// Also try the test tasks with nothing learned [default: on the bundled tasks, without --test-time or --json]
    #[arg(long)]
    compare: bool,
    #[command(flatten)]
    searching: Searching,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Learn {
    pub fn run(self) -> anyhow::Result<()> {
        let (folder, mut run) = if self.resume { self.reopen()? } else { self.begin()? };
        let resources = self.searching.computer.resources()?;
        let iterations = self.iterations.map(|iterations| iterations as usize);
        let plan = defaults::plan(&run, self.time, iterations, self.searching.steps);
        let path = folder.path().display();
        note(if self.resume {
            format!("resuming {path} after {}", show::counted(run.cycles().len(), "cycle"))
        } else {
            format!("learning from {} into {path}", show::counted(run.tasks().train.len(), "task"))
        });
        show::outdated(&run);
        let is_showcase = self.train.is_none()
            && self.test.is_none()
            && self.test_time.is_none()
            && !self.resume
            && !self.searching.json;
        let effort = defaults::test_effort(self.test_time, plan);

        let progress = Progress::new();
        let learned = run.learn(plan, &resources, Some(&folder), |event| progress.observe(event));
        let outcome = learned.and_then(|()| {
            LearnSummary::test(&mut run, effort, self.compare || is_showcase, &resources, &progress)
        });
        drop(progress);
        match outcome {
            Ok(outcome) => {
                let printed = outcome.print(self.searching.json, folder.path());
                match leave_report(&run, &folder) {
                    Ok(file) => {
                        note(format_args!("to see what was learned, open {}", file.display()))
                    }
                    Err(error) => note(format_args!("warning: there is no report: {error}")),
                }
                printed?;
                self.reading.finish()
            }
            Err(Error::Interrupted) => Err(Error::Interrupted).context(format!(
                "interrupted; {path} holds {}. To go on: dreamcoder learn {} --resume --out {:?}",
                show::counted(run.cycles().len(), "cycle"),
                self.domain.name(),
                folder.path(),
            )),
            Err(error) => Err(error.into()),
        }
    }
}

/// Saves the answers to the test tasks, and the report.
fn leave_report(run: &Run, folder: &Folder) -> Result<PathBuf, StoreError> {
    run.test_results().map_or(Ok(()), |_| folder.save(run))?;
    Report::of(run).save(folder.path())
}
