//! `dreamcoder check`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;

use crate::cli::exit::note;
use crate::cli::options::{LanguageSource, ReadOptions};
use crate::cli::show;

#[derive(Args)]
pub struct Check {
    /// The task file, a folder of .sl files, or - for standard input
    tasks: PathBuf,
    #[command(flatten)]
    language: LanguageSource,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Check {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self.language.load(&self.reading)?;
        let likelihood = model.domain().likelihood();
        let tasks = self.reading.tasks(model.domain(), &self.tasks)?;
        let (file, all) = (self.tasks.display(), show::counted(tasks.len(), "task"));
        let mut unsolvable = 0;
        for task in &tasks {
            if let Some(obstacle) = task.obstacle(model.library(), &likelihood) {
                note(format_args!("{file}, task {:?}: {obstacle}", task.name));
                unsolvable += 1;
            }
        }
        self.reading.finish()?;
        ensure!(unsolvable == 0, "{file}: {unsolvable} of {all} cannot be solved");
        Ok(writeln!(io::stdout(), "{file}: {all}, nothing wrong")?)
    }
}
