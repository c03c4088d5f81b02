//! `dreamcoder export`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use crate::cli::exit::note;
use crate::cli::show::{counted, safe};
use crate::learn::ExportOptions;
use crate::{Run, domains};

#[derive(Args)]
pub struct Export {
    /// A run folder made by `learn`
    run: PathBuf,
    /// The folder for the model; an earlier export there is replaced
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// Also export the inventions that hold text from the tasks
    #[arg(long)]
    keep_literals: bool,
    /// Write the model's two files even if the folder holds something else, unless that is a run
    #[arg(long)]
    overwrite: bool,
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        let Self { keep_literals, overwrite, .. } = self;
        let run = Run::open_unverified(&self.run, &domains::all())?;
        let left_out = run.export_with(&self.out, ExportOptions { keep_literals, overwrite })?;
        if !left_out.is_empty() {
            let (count, names) = (counted(left_out.len(), "invention"), safe(&left_out.join(", ")));
            note(format_args!(
                "left out {count} with text from the tasks: {names}; to export that too, give --keep-literals"
            ));
        }
        Ok(writeln!(io::stdout(), "{}", self.out.display())?)
    }
}
