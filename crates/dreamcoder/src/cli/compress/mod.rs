//! `dreamcoder compress`

mod print;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::abstraction::{Compressor, Limit};
use crate::compression::{Corpus, Request};
use crate::language::Deadline;
use crate::{Domain, Error, Library};
use clap::Args;

use crate::cli::exit::{Usage, note};
use crate::cli::options::{Computer, Reading, count, domain, duration, located, within_cores};
use print::Report;

/// For the program itself, and for each byte of input once it is parsed and printed again.
const RESERVED: usize = 20_000_000;
const BYTES_PER_BYTE: usize = 60;

#[derive(Args)]
pub struct Compress {
    /// A JSON array of programs, or a request for the original's compressor; - for standard input
    file: PathBuf,
    /// The most inventions to make [default: as many as pay; none with --library]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    inventions: Option<usize>,
    /// The most parameters of an invention [default: 3, or as a request says]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = clap::value_parser!(u8).range(..=16))]
    max_arity: Option<u8>,
    /// Keep the programs well typed in this domain [default: untyped, any name being a primitive]
    #[arg(long, value_parser = domain())]
    domain: Option<Arc<dyn Domain>>,
    /// Write the programs with the inventions in this file, which --json printed
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: Effort,
}

/// `dreamcoder compression`
#[derive(Args)]
pub struct Compression {
    /// The request [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Args)]
struct Effort {
    /// Stop after this time, with the best result so far [default: no limit]
    #[arg(long, allow_hyphen_values = true, value_parser = duration)]
    time: Option<Duration>,
    /// Steps of inverse β-reduction in version spaces; 0 turns them off [default: 3]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = clap::value_parser!(u8).range(..=16))]
    refactoring_steps: Option<u8>,
    /// The cap on the nodes of a version space [default: 50000]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = count)]
    max_nodes: Option<u64>,
    #[command(flatten)]
    computer: Computer,
    #[command(flatten)]
    reading: Reading,
}

impl Compress {
    pub fn run(self) -> anyhow::Result<()> {
        let (mut compressor, resources) = self.effort.begin()?;
        let (name, text) = self.effort.read(&self.file, &mut compressor)?;
        let report = if text.trim_start().starts_with('{') {
            if self.library.is_some() || self.domain.is_some() {
                return Err(Usage(format!("{name}: a request has its own library and types: leave out --library and --domain")).into());
            }
            let mut request = Request::parse(&text).map_err(located(&name))?;
            request.settings.max_inventions =
                self.inventions.unwrap_or(request.settings.max_inventions);
            request.settings.max_arity =
                self.max_arity.map_or(request.settings.max_arity, usize::from);
            Report::of_reply(resources.install(|| request.answer(compressor))?)
        } else {
            let mut corpus = Corpus::new(self.domain.as_deref().map(Library::of).transpose()?);
            if let Some(file) = &self.library {
                let (name, text) = self.effort.read(file, &mut compressor)?;
                corpus.read_library(&text).map_err(located(&name))?;
            }
            let (texts, known) =
                (corpus.read_programs(&text).map_err(located(&name))?, corpus.known().to_vec());
            compressor.settings.max_inventions =
                self.inventions.unwrap_or(if self.library.is_some() { 0 } else { usize::MAX });
            compressor.settings.max_arity =
                self.max_arity.map_or(compressor.settings.max_arity, usize::from);
            Report::of_corpus(
                resources.install(|| corpus.compress(compressor))?,
                texts,
                known,
                self.domain.is_some(),
            )
        };
        finish(report.outcome.limit, &resources)?;
        Ok(report.print(self.json)?)
    }
}

impl Compression {
    pub fn run(self) -> anyhow::Result<()> {
        use std::io::Write;
        let (mut compressor, mut resources) = self.effort.begin()?;
        let (name, text) = self.effort.read(&self.file, &mut compressor)?;
        let request = Request::parse(&text).map_err(located(&name))?;
        resources.threads = resources.threads.or(within_cores(request.threads()));
        let reply = resources.install(|| request.answer(compressor))?;
        finish(reply.outcome.limit, &resources)?;
        let [before, after] = reply.outcome.scores;
        note(format_args!(
            "{}; the score went from {before:.2} to {after:.2}",
            crate::cli::show::counted(reply.outcome.inventions.len(), "invention")
        ));
        Ok(writeln!(std::io::stdout(), "{}", reply.json)?)
    }
}

impl Effort {
    /// The clock starts here, so that reading counts.
    fn begin(&self) -> anyhow::Result<(Compressor, crate::Resources)> {
        let (resources, default) = (self.computer.resources()?, Compressor::default());
        let compressor = Compressor {
            steps: self.refactoring_steps.map_or(default.steps, usize::from),
            max_nodes: self
                .max_nodes
                .map_or(default.max_nodes, |nodes| nodes.min(1 << 30) as usize),
            deadline: Deadline::on(&resources.interrupt).within(self.time.unwrap_or(Duration::MAX)),
            memory: resources.total_memory().saturating_sub(RESERVED),
            ..default
        };
        Ok((compressor, resources))
    }

    /// The name and the text of a file, whose memory is taken from that of `compressor`.
    fn read(&self, file: &Path, compressor: &mut Compressor) -> anyhow::Result<(String, String)> {
        let (name, text) = self.reading.text(file)?;
        let needed = BYTES_PER_BYTE * text.len();
        compressor.memory = compressor.memory.checked_sub(needed).ok_or_else(|| {
            Usage(format!("{name}: it is too large to read within the memory limit: give --memory {}MB or more", (2 * needed + RESERVED).div_ceil(1_000_000)))
        })?;
        Ok((name, text))
    }
}

fn finish(limit: Option<Limit>, resources: &crate::Resources) -> Result<(), Error> {
    if resources.interrupt.is_raised() {
        return Err(Error::Interrupted);
    }
    limit.inspect(|limit| {
        note(format_args!("the {limit} limit cut the work short: this is the best result so far"))
    });
    Ok(())
}
