//! `dreamcoder check`

use std::io::{self, Write};
use std::path::PathBuf;

use crate::arc::read_tasks_for;
use anyhow::ensure;
use clap::Args;

use crate::cli::exit::note;
use crate::cli::options::Language;
use crate::cli::show;

#[derive(Args)]
pub struct Check {
    /// The task file, or - for standard input
    tasks: PathBuf,
    #[command(flatten)]
    language: Language,
}

impl Check {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self.language.load()?;
        let likelihood = model.domain().likelihood();
        let tasks = read_tasks_for(model.domain(), &self.tasks)?;
        let (file, all) = (self.tasks.display(), show::counted(tasks.len(), "task"));
        let mut unsolvable = 0;
        for task in &tasks {
            if let Some(obstacle) = task.obstacle(model.library(), &likelihood) {
                note(format_args!("{file}, task {:?}: {obstacle}", task.name));
                unsolvable += 1;
            }
        }
        ensure!(unsolvable == 0, "{file}: {unsolvable} of {all} cannot be solved");
        Ok(writeln!(io::stdout(), "{file}: {all}, nothing wrong")?)
    }
}
