//! `dreamcoder compress`

mod print;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use dreamcoder_abstraction::Limit;
use dreamcoder_language::Deadline;

use crate::abstraction::{Compressor, Settings};
use crate::cli::exit::{Usage, note};
use crate::cli::options::{
    Computer, DomainVersion, ReadOptions, count, domain, duration, located, within_cores,
};
use crate::cli::show::{counted, safe};
use crate::compression::{Corpus, Request, Summary};
use crate::{Domain, Error, Resources};

/// Memory estimates, in bytes: for the executable itself, and per byte of input.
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
    #[command(flatten)]
    version: DomainVersion,
    /// Write the programs with the inventions in this file, which --json printed
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: CompressLimits,
}

/// `dreamcoder compression`
#[derive(Args)]
pub struct Compression {
    /// The request [default: standard input]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    #[command(flatten)]
    effort: CompressLimits,
}

#[derive(Args)]
struct CompressLimits {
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
    reading: ReadOptions,
}

impl Compress {
    pub fn run(self) -> anyhow::Result<()> {
        let (mut compressor, resources) = self.effort.begin()?;
        let (name, text) = self.effort.read(&self.file, &mut compressor)?;
        let domain = self.domain.as_ref().map(|domain| self.version.of(domain)).transpose()?;
        ensure!(domain.is_some() || !self.version.paper, Usage("--paper needs a --domain".into()));
        let summary = if text.trim_start().starts_with('{') {
            let advice =
                "a request has its own library and types: leave out --library and --domain";
            ensure!(
                self.library.is_none() && self.domain.is_none(),
                Usage(format!("{name}: {advice}"))
            );
            let mut request = Request::parse(&text).map_err(located(&name))?;
            self.restrict(&mut request.settings);
            Summary::of_reply(resources.install(|| request.answer(compressor))?)
        } else {
            let mut corpus = Corpus::new(domain.as_deref().map(Domain::library).transpose()?);
            if let Some(file) = &self.library {
                let (name, text) = self.effort.read(file, &mut compressor)?;
                corpus.read_library(&text).map_err(located(&name))?;
            }
            let texts = corpus.read_programs(&text).map_err(located(&name))?;
            compressor.settings.max_inventions =
                if self.library.is_some() { 0 } else { usize::MAX };
            self.restrict(&mut compressor.settings);
            resources.install(|| Summary::of_corpus(corpus, texts, compressor))?
        };
        finish(summary.outcome.limit, &resources)?;
        for [old, new] in &summary.renamed {
            note(safe(&format!(
                "the library's `{old}` is now `{new}`, as the programs have an `{old}` of their own"
            )));
        }
        Ok(print::print(&summary, self.json)?)
    }

    fn restrict(&self, settings: &mut Settings) {
        settings.max_inventions = self.inventions.unwrap_or(settings.max_inventions);
        settings.max_arity = self.max_arity.map_or(settings.max_arity, usize::from);
    }
}

impl Compression {
    pub fn run(self) -> anyhow::Result<()> {
        let (mut compressor, mut resources) = self.effort.begin()?;
        let (name, text) = self.effort.read(&self.file, &mut compressor)?;
        let request = Request::parse(&text).map_err(located(&name))?;
        resources.threads = resources.threads.or(within_cores(request.threads()));
        let reply = resources.install(|| request.answer(compressor))?;
        finish(reply.outcome.limit, &resources)?;
        let [before, after] = reply.outcome.scores;
        note(format_args!(
            "{}; the score went from {before:.2} to {after:.2}",
            counted(reply.outcome.inventions.len(), "invention")
        ));
        Ok(writeln!(io::stdout(), "{}", reply.json)?)
    }
}

impl CompressLimits {
    /// Builds the compressor. Its time limit starts here, so that it includes reading the input.
    fn begin(&self) -> anyhow::Result<(Compressor, Resources)> {
        ensure!(
            self.max_nodes.is_none() || self.refactoring_steps != Some(0),
            Usage("--max-nodes has no effect, since there are no --refactoring-steps".into())
        );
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

    /// Reads a file's name and text, and deducts its memory from the budget of `compressor`.
    fn read(&self, file: &Path, compressor: &mut Compressor) -> anyhow::Result<(String, String)> {
        let (name, text) = self.reading.text(file)?;
        let needed = BYTES_PER_BYTE * text.len();
        compressor.memory = compressor.memory.checked_sub(needed).ok_or_else(|| {
            let problem = "it is too large to read within the memory limit";
            let megabytes = (2 * needed + RESERVED).div_ceil(1_000_000);
            Usage(format!("{name}: {problem}: give --memory {megabytes}MB or more"))
        })?;
        Ok((name, text))
    }
}

fn finish(limit: Option<Limit>, resources: &Resources) -> Result<(), Error> {
    if resources.interrupt.is_raised() {
        return Err(Error::Interrupted);
    }
    if let Some(limit) = limit {
        note(format_args!("the {limit} limit cut the work short: this is the best result so far"));
    }
    Ok(())
}
