//! `dreamcoder report`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;

use crate::cli::exit::Usage;
use crate::cli::output::Writing;
use crate::cli::picture::PictureFile;
use crate::cli::show;
use crate::{Report, Run, domains};

#[derive(Args)]
pub struct WriteReport {
    /// A run folder made by `learn`
    run: PathBuf,
    /// Instead, write one picture of the learned drawings and the dreams, as .svg or .png
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    writing: Writing,
}

impl WriteReport {
    pub fn run(self) -> anyhow::Result<()> {
        self.writing.needs("--picture", self.picture.is_some())?;
        let run = Run::open(&self.run, &domains::all())?;
        show::outdated(&run);
        let report = Report::of(&run);
        let file = match self.picture {
            None => report.save(&self.run)?,
            Some(file) => {
                let domain = run.model().domain().name();
                let undrawn = || Usage(format!("--picture: the domain `{domain}` draws nothing"));
                PictureFile::claim("--picture", &file, self.writing)?
                    .save(&report.picture().ok_or_else(undrawn)?)?;
                file
            }
        };
        Ok(writeln!(io::stdout(), "{}", file.display())?)
    }
}
