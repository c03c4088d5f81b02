//! The benchmarks behind docs/benchmarks.md. Each prints its figures and the ratios between them.

mod ablations;
mod compression;
mod engine;
mod filling;
mod learning;
mod lists;
mod methods;
mod results;
mod scores;

use std::io::Write;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use dreamcoder::{Domain, Run, Settings, TaskSets, domains, read_tasks};

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: all before `savings`]
    benchmarks: Vec<Benchmark>,
    /// A folder with DOMAIN/train.jsonl and DOMAIN/test.jsonl, or DOMAIN/tasks.jsonl; absolute or from
    /// the repository's root [default: the bundled tasks]
    #[arg(long)]
    data: Option<PathBuf>,
    #[arg(long, default_value = "list")]
    domain: String,
    /// The paper's version of the domains, which `figure7` always uses
    #[arg(long)]
    paper: bool,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many seeds `figure7` gives each of its three main methods
    #[arg(long, default_value = "3")]
    seeds: NonZeroU64,
    /// The time to learn for [default: 10m, and 1m for each run of `figure7`]
    #[arg(long)]
    time: Option<humantime::Duration>,
    /// Where `figure7` keeps its records and plots; absolute or from the repository's root
    #[arg(long, default_value = "runs/figure7")]
    out: PathBuf,
    /// A Python that has `stitch-core`, for `corpora`, or `cvc5`, for `sygus`
    #[arg(long)]
    python: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Benchmark {
    /// Finding `map` in the paper's Figure 2
    Figure2,
    /// The original's compression requests, beside its replies
    Requests,
    /// Compressing plain programs, beside Stitch
    Corpora,
    /// Compressing more and more programs
    Scaling,
    /// Top-down enumeration without evaluation
    Enumeration,
    /// Whole columns against single rows, and inventions against primitives
    Columns,
    /// The two searches on the training tasks
    Searches,
    /// The speed of both searches in every domain
    Rates,
    /// All tasks with nothing learned
    Unlearned,
    /// Two threads against one
    Threads,
    /// Ten times the tasks, and ten times the examples
    Scale,
    /// Filling a million rows. Its memory is that of the whole process, so run it alone
    Rows,
    /// The SyGuS string problems in `strings`, beside cvc5
    Sygus,
    /// Filling the model-written tasks that the search was tuned on
    Practice,
    /// Filling those that it was not
    HeldOut,
    /// Which cells of the everyday string edits are written, and how many of those are right
    Everyday,
    /// The steps that the shipped models of `arc` and `strings` save
    Savings,
    /// The synthesizer of the domain, with each of its witnesses switched off in turn
    Switches,
    /// Learning, then the test tasks with and without what was learned
    Learning,
    /// Learning, then differently written list tasks
    Transfer,
    /// Every method on every domain
    Figure7,
}

/// What the benchmarks run on.
struct Setting {
    domain: Arc<dyn Domain>,
    tasks: TaskSets,
    seed: u64,
    /// The file of the test tasks, unless they are bundled.
    test_file: Option<PathBuf>,
}

impl Setting {
    /// A domain without a split has only training tasks.
    fn load(domain: Arc<dyn Domain>, data: Option<&Path>, seed: u64) -> Result<Self> {
        // The data of `arc` and `strings` has layouts of its own.
        let data = data.filter(|_| domain.paper().is_some());
        let Some(folder) = data.map(|data| data.join(domain.name())) else {
            return Ok(Self { tasks: domain.bundled_tasks(), domain, seed, test_file: None });
        };
        let read = |name| read_tasks(&folder.join(name), domain.schema());
        let test_file = Some(folder.join("test.jsonl")).filter(|file| file.exists());
        let tasks = match test_file {
            Some(_) => TaskSets { train: read("train.jsonl")?, test: read("test.jsonl")? },
            None => TaskSets { train: read("tasks.jsonl")?, test: Vec::new() },
        };
        Ok(Self { domain, tasks, seed, test_file })
    }

    fn settings(&self) -> Settings {
        Settings { seed: self.seed, ..Settings::for_domain(&*self.domain) }
    }

    fn run(&self) -> Result<Run> {
        Ok(Run::new(self.domain.clone(), self.tasks.clone(), self.settings())?)
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let data = arguments.data.as_ref().map(|data| root.join(data));
    let time = |minutes| arguments.time.map_or(Duration::from_mins(minutes), Into::into);
    let domain = domains::find(&arguments.domain).ok_or(anyhow::anyhow!("no such domain"))?;
    let load = |domain: Arc<dyn Domain>| {
        let domain = domain.paper().filter(|_| arguments.paper).unwrap_or(domain);
        Setting::load(domain, data.as_deref(), arguments.seed)
    };
    let setting = load(domain)?;
    let quick =
        Benchmark::value_variants().split_last_chunk::<5>().map_or(&[][..], |(rest, _)| rest);
    for benchmark in if arguments.benchmarks.is_empty() { quick } else { &arguments.benchmarks } {
        println!("\n{benchmark:?}");
        let with_data = |measure: &dyn Fn(&Path) -> Result<()>| {
            data.as_deref()
                .map_or_else(|| Ok(writeln!(std::io::stdout(), "needs --data")?), measure)
        };
        match benchmark {
            Benchmark::Figure2 => compression::figure_2()?,
            Benchmark::Requests => with_data(&compression::requests)?,
            Benchmark::Corpora => {
                with_data(&|data| compression::corpora(data, arguments.python.as_deref()))?
            }
            Benchmark::Scaling => with_data(&compression::scaling)?,
            Benchmark::Enumeration => engine::enumeration()?,
            Benchmark::Columns => engine::columns()?,
            Benchmark::Searches => engine::searches(&setting)?,
            Benchmark::Rates => {
                // The other two have searches, and so measures, of their own.
                let mut papers =
                    domains::all().into_iter().filter(|domain| domain.paper().is_some());
                papers.try_for_each(|domain| engine::rates(&load(domain)?))?
            }
            Benchmark::Unlearned => results::unlearned(&setting)?,
            Benchmark::Threads => results::threads(&setting)?,
            Benchmark::Scale => results::scale()?,
            Benchmark::Rows => filling::rows()?,
            Benchmark::Sygus => {
                with_data(&|data| filling::sygus(data, arguments.python.as_deref()))?
            }
            Benchmark::Practice => filling::written("practice")?,
            Benchmark::HeldOut => filling::written("held-out")?,
            Benchmark::Everyday => with_data(&filling::everyday)?,
            Benchmark::Savings => with_data(&ablations::savings)?,
            Benchmark::Switches => with_data(&|data| ablations::switches(&setting, data))?,
            Benchmark::Learning => learning::learning(&setting, time(10))?,
            Benchmark::Transfer => learning::transfer(&setting, time(10))?,
            Benchmark::Figure7 => {
                let out = root.join(&arguments.out);
                methods::figure_7(data.as_deref(), time(1), arguments.seeds.get(), &out)?
            }
        }
    }
    Ok(())
}

/// The result of `work` and the seconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// Starts [`peak_megabytes`] again from the memory now in use.
fn forget_peak() {
    let _ = std::fs::write("/proc/self/clear_refs", "5");
}

/// The most memory that this process has held, on Linux.
fn peak_megabytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<usize>().ok()
    });
    kilobytes.unwrap_or(0) * 1024 / 1_000_000
}
