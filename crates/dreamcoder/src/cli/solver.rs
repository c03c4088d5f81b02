//! `dreamcoder solver`

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;

use crate::cli::exit::note;
use crate::cli::options::{Computer, ReadOptions, located, threads, within_cores};
use crate::cli::show::counted;
use crate::original::solver::SolverRequest;

#[derive(Args)]
pub struct Solver {
    /// The request [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    /// Threads to use [default: as the request's `nc` says, within the cores]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = threads())]
    threads: Option<NonZero<usize>>,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Solver {
    pub fn run(self) -> anyhow::Result<()> {
        let (name, text) = self.reading.text(&self.file)?;
        let request = SolverRequest::parse(&text).map_err(located(&name))?;
        let threads = self.threads.or(within_cores(request.threads()));
        let reply = request.answer(&Computer { threads, memory: None }.resources()?)?;
        note(format_args!(
            "solved {} of {} with {}; {}",
            reply.solved,
            counted(request.tasks(), "task"),
            counted(reply.enumerated as usize, "program"),
            reply.ending
        ));
        Ok(writeln!(io::stdout(), "{}", reply.json)?)
    }
}
