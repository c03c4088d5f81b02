//! Options that several commands share, and parsers for their values.

use std::cell::Cell;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use dreamcoder_arc::read_tasks_in;
use dreamcoder_formats::{Encoding, TaskFiles, TextError};
use dreamcoder_learn::MIN_MEMORY;
use serde::de::DeserializeOwned;

use crate::cli::exit::{Usage, note};
use crate::cli::show::{counted, safe};
use crate::compression::{InputError, import_grammar};
use crate::language::Grammar;
use crate::{
    Domain, Effort, Interrupt, Model, Resources, Run, StoreError, Strategy, Task, domains,
};

const MAX_THREADS: u64 = 1024;
const LONGEST: Duration = Duration::from_secs(366 * 24 * 3600);

/// Where the language comes from.
#[derive(Args)]
#[group(skip)]
#[command(group = ArgGroup::new("language").args(["domain", "model"]).required(true).multiple(true))]
pub struct LanguageSource {
    /// A built-in domain, with nothing learned
    #[arg(long, value_parser = domain())]
    domain: Option<Arc<dyn Domain>>,
    /// A run folder made by `learn`
    #[arg(long, value_name = "RUN")]
    model: Option<PathBuf>,
    /// With --domain: a grammar of the original DreamCoder, whose inventions and weights to use
    #[arg(long, value_name = "FILE", requires = "domain", conflicts_with = "model")]
    library: Option<PathBuf>,
    #[command(flatten)]
    version: DomainVersion,
}

impl LanguageSource {
    pub fn load(&self, reading: &ReadOptions) -> anyhow::Result<Model> {
        let domain = self.domain.as_ref().map(|domain| self.version.of(domain)).transpose()?;
        Ok(match (&self.model, domain) {
            (Some(path), domain) => {
                let domains = domain.map_or_else(domains::all, |domain| vec![domain]);
                let model = Run::open_unverified(path, &domains)?.model().clone();
                if self.version.paper && !model.domain().is_paper() {
                    bail!(Usage(format!("--paper: {} was learned without it", path.display())));
                }
                model
            }
            (None, Some(domain)) => match &self.library {
                Some(file) => {
                    Model::new(domain.clone())?.with_grammar(reading.library(&*domain, file)?)
                }
                None => Model::new(domain)?,
            },
            (None, None) => bail!(Usage("give --domain or --model".into())),
        })
    }
}

/// Which version of a built-in domain is meant.
#[derive(Args)]
pub struct DomainVersion {
    /// The paper's language and criterion: integers wrap, primes end at 199, pi is 3.14, and errors have absolute limits
    #[arg(long)]
    pub paper: bool,
}

impl DomainVersion {
    pub fn of(&self, domain: &Arc<dyn Domain>) -> Result<Arc<dyn Domain>, Usage> {
        let version = if self.paper { domain.paper() } else { Some(domain.clone()) };
        version
            .ok_or_else(|| Usage(format!("--paper: the paper has no domain `{}`", domain.name())))
    }
}

/// How a user's files are read.
#[derive(Args)]
pub struct ReadOptions {
    /// The encoding of files without a byte-order mark, as in windows-1252
    #[arg(long, value_name = "NAME", default_value = "utf-8")]
    pub encoding: Encoding,
    #[arg(skip)]
    passed_over: Cell<usize>,
}

impl ReadOptions {
    pub fn text(&self, file: &Path) -> Result<(String, String), TextError> {
        self.encoding.read_text(file)
    }

    /// Reads tasks. Bad files in a folder are reported and skipped; [`Self::finish`] then fails.
    pub fn tasks(&self, domain: &dyn Domain, path: &Path) -> anyhow::Result<Vec<Task>> {
        let TaskFiles { tasks, problems } = read_tasks_in(self.encoding, domain, path)?;
        problems.iter().for_each(|problem| note(safe(&problem.to_string())));
        self.passed_over.set(self.passed_over.get() + problems.len());
        for task in &tasks {
            let unused =
                |error| Usage(format!("{}, task {:?}: {error}", path.display(), task.name));
            task.check_settings(&domain.schema()).map_err(unused)?;
        }
        Ok(tasks)
    }

    /// Fails if any task file was skipped. Call it once the work is done.
    pub fn finish(&self) -> anyhow::Result<()> {
        match self.passed_over.get() {
            0 => Ok(()),
            count => bail!(Usage(format!("passed over {}, see above", counted(count, "file")))),
        }
    }

    /// Imports a grammar of the original DreamCoder from `file` into `domain`.
    pub fn library(&self, domain: &dyn Domain, file: &Path) -> anyhow::Result<Grammar> {
        let (name, text) = self.text(file)?;
        Ok(import_grammar(&text, domain).map_err(located(&name))?)
    }
}

pub fn located(file: &str) -> impl Fn(InputError) -> Usage {
    move |error| Usage(format!("{file}: {error}"))
}

/// What every command that searches takes.
#[derive(Args)]
pub struct Searching {
    /// Candidate programs per task and search, in place of --time; the result then depends on the seed alone
    #[arg(long, value_name = "N", conflicts_with = "time", allow_hyphen_values = true, value_parser = count)]
    pub steps: Option<u64>,
    /// The search: `top-down` is the paper's plain enumeration [default: fast]
    #[arg(long, value_parser = choice::<Strategy>(&["fast", "top-down"]))]
    pub search: Option<Strategy>,
    /// The source of all randomness [default: 0]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub computer: Computer,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl Searching {
    /// The budget of each search: `--steps` if given, and otherwise `time`.
    pub fn effort(&self, time: Duration) -> Effort {
        self.steps.map_or(Effort::Time(time), Effort::Steps)
    }

    /// Applies `--search` and `--seed` to `model`.
    pub fn configure(&self, mut model: Model) -> Model {
        model.strategy = self.search.unwrap_or_default();
        model.seed = self.seed.unwrap_or_default();
        model
    }

    /// The configured model: that of `run` if given, else an unlearned one if asked for, else the
    /// `shipped` one.
    pub fn model(
        &self,
        domain: impl Domain + 'static,
        run: Option<&Path>,
        unlearned: bool,
        shipped: fn() -> Result<Model, StoreError>,
    ) -> anyhow::Result<Model> {
        Ok(self.configure(match run {
            Some(path) => Run::open_unverified(path, &[Arc::new(domain)])?.model().clone(),
            None if unlearned => Model::new(Arc::new(domain))?,
            None => shipped()?,
        }))
    }
}

/// What the work may use.
#[derive(Args)]
pub struct Computer {
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N", allow_hyphen_values = true, value_parser = threads())]
    pub threads: Option<NonZero<usize>>,
    /// Memory to use in all, as in 500MB or 4GB [default: half of what is installed, and for a search at most 1.8GB per thread]
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true, value_parser = memory)]
    pub memory: Option<usize>,
}

impl Computer {
    /// Also installs a Ctrl-C handler that raises the interrupt of the returned resources.
    pub fn resources(&self) -> anyhow::Result<Resources> {
        let interrupt = Interrupt::default();
        let handle = interrupt.clone();
        ctrlc::set_handler(move || handle.raise())?;
        Ok(Resources { threads: self.threads, memory: self.memory, interrupt })
    }
}

/// Caps the thread count that a request `asked` for at the number of available cores.
pub fn within_cores(asked: usize) -> Option<NonZero<usize>> {
    NonZero::new(asked).min(std::thread::available_parallelism().ok())
}

pub fn threads() -> impl TypedValueParser<Value = NonZero<usize>> {
    clap::value_parser!(u64)
        .range(1..=MAX_THREADS)
        .try_map(|count| NonZero::try_from(count as usize))
}

pub fn domain() -> impl TypedValueParser<Value = Arc<dyn Domain>> {
    let names: Vec<String> = domains::all().iter().map(|domain| domain.name().to_owned()).collect();
    PossibleValuesParser::new(names).try_map(|name| domains::find(&name).ok_or("no such domain"))
}

/// A parser that accepts one of `names`, and deserializes it as a run folder's settings do.
pub fn choice<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let duration =
        humantime::parse_duration(text).ok().filter(|time| !time.is_zero() && *time <= LONGEST);
    duration
        .ok_or("expected a time above zero and within a year, as in 500ms, 5s, 10m or 2h".into())
}

pub fn count(text: &str) -> Result<u64, String> {
    text.parse().ok().filter(|&count| count > 0).ok_or("expected a whole number, at least 1".into())
}

fn memory(text: &str) -> Result<usize, String> {
    let bytes = text.parse().ok().and_then(|ByteSize(bytes)| usize::try_from(bytes).ok());
    let least = MIN_MEMORY / 1_000_000;
    bytes
        .filter(|&bytes| bytes >= MIN_MEMORY)
        .ok_or(format!("expected a size of at least {least}MB, as in 500MB or 4GB"))
}
