//! `dreamcoder export`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use crate::{Run, domains};

#[derive(Args)]
pub struct Export {
    /// A run folder made by `learn`
    run: PathBuf,
    /// The folder for the model; an earlier export there is replaced
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        Run::open(&self.run, &domains::all())?.export(&self.out)?;
        Ok(writeln!(io::stdout(), "{}", self.out.display())?)
    }
}
