//! The paper's Figure 7: every method on every domain, at equal time.
//!
//! Each run leaves a record in the output folder, and one that is there is not repeated.

mod plots;
mod tables;

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use dreamcoder::{Answer, Effort, Method, Plan, Run, domains};
use dreamcoder_learn::{Draft, per_character};
use serde::{Deserialize, Serialize};

use crate::results::on_threads;
use crate::{Setting, scores};

const DOMAINS: [&str; 6] = ["list", "text", "logo", "tower", "regex", "regression"];
const METHODS: [&str; 9] = [
    "full",
    "no-library",
    "no-recognition",
    "memorize",
    "memorize-no-recognition",
    "ec",
    "ec2",
    "enumerate",
    "robustfill",
];
/// How many of the first [`METHODS`] get more than one seed.
const MAIN_METHODS: usize = 3;
/// `full`, with every cycle waking on all the training tasks.
const UNBATCHED: &str = "full-unbatched";
/// The comparisons of the paper's text, outside the figure.
const OTHERS: [(&str, &str); 5] = [
    ("physics", "full"),
    ("physics", "ec2"),
    ("origami", "no-recognition"),
    ("origami", "ec2"),
    ("list", UNBATCHED),
];
const TEST_TIME: Duration = Duration::from_millis(250);

/// What came of one run.
#[derive(Serialize, Deserialize)]
pub struct Record {
    domain: String,
    method: String,
    seed: u64,
    /// The share of test tasks that count, or of training tasks where there are no others.
    /// In a generative domain, the held-out log likelihood per character.
    score: f64,
    /// The seconds to the first solution, for each solved test task.
    solve_times: Vec<f64>,
    inventions: usize,
    depth: usize,
    /// After each cycle: the seconds so far, and the training tasks solved.
    cycles: Vec<(f64, usize)>,
}

pub fn figure_7(data: Option<&Path>, time: Duration, seeds: u64, out: &Path) -> Result<()> {
    let (main, rest) = METHODS.split_at(MAIN_METHODS);
    // The main comparison comes first, one seed at a time.
    let rounds = (0..seeds).map(|seed| (main, seed)).chain([(rest, 0)]);
    let grid = rounds.flat_map(|(methods, seed)| {
        methods.iter().flat_map(move |&method| DOMAINS.map(|domain| (domain, method, seed)))
    });
    let others = OTHERS.iter().map(|&(domain, method)| (domain, method, 0));
    // Runs of another length or on other tasks are no substitute.
    let tasks = if data.is_some() { "data" } else { "bundled" };
    let folder = out.join(format!("{tasks}-{}ms", time.as_millis()));
    fs::create_dir_all(&folder)?;
    let mut records = Vec::new();
    for (domain, method, seed) in grid.chain(others) {
        let name = format!("{domain}.{method}.{seed}.json");
        if !folder.join(&name).exists() {
            let setting = Setting::load(
                domains::find(domain).and_then(|domain| domain.paper()).context("a domain")?,
                data,
                seed,
            )?;
            let record = measure(&setting, method, time)?;
            Draft::write(&folder, &name, |file| Ok(serde_json::to_writer(file, &record)?))?
                .commit()?;
        }
        let record: Record =
            serde_json::from_slice(&fs::read(folder.join(&name))?).context(name)?;
        let Record { score, inventions, depth, cycles, .. } = &record;
        // The first cycle that reached the final count.
        let (seconds, solved) =
            cycles.iter().rev().max_by_key(|cycle| cycle.1).unwrap_or(&(0.0, 0));
        println!(
            "  {domain}, {method}, seed {seed}: {score:.3}; {inventions} inventions in {depth} layers; {solved} training tasks after {seconds:.0} s"
        );
        records.push(record);
    }
    tables::print(&records);
    plots::draw(&records, &folder)?;
    println!("\n  the records and the plots are in {}", folder.display());
    Ok(())
}

fn measure(setting: &Setting, name: &str, time: Duration) -> Result<Record> {
    let mut settings = setting.settings();
    match name {
        UNBATCHED => settings.batch = usize::MAX,
        _ => settings.method = serde_json::from_value(name.into())?,
    }
    // Nothing comes of enumerating the training tasks.
    let is_idle = settings.method == Method::Enumerate;
    let mut run = Run::new(setting.domain.clone(), setting.tasks.clone(), settings)?;
    let plan =
        if is_idle { Plan { iterations: Some(0), ..Plan::default() } } else { Plan::timed(time) };
    run.learn(plan, &on_threads(2), None, |_| {})?;
    let answers = run.test(Effort::Time(TEST_TIME), &on_threads(2), |_| {})?;

    let mut solve_times: Vec<_> =
        answers.iter().filter_map(|answer| Some(answer.time_to_solve?.as_secs_f64())).collect();
    solve_times.sort_by(f64::total_cmp);
    let cycles = run.cycles().iter().scan(0.0, |seconds, cycle| {
        *seconds += cycle.seconds();
        Some((*seconds, cycle.solved))
    });
    Ok(Record {
        domain: setting.domain.name().into(),
        method: name.into(),
        seed: setting.seed,
        score: score(setting, &run, &answers)?,
        solve_times,
        inventions: run.model().library().inventions().count(),
        depth: run.model().library().depth(),
        cycles: cycles.collect(),
    })
}

fn score(setting: &Setting, run: &Run, answers: &[Answer]) -> Result<f64> {
    let predictive = setting.tasks.test.iter().zip(answers.iter().map(|one| one.log_predictive));
    Ok(match per_character(predictive) {
        Some(score) => score,
        None if answers.is_empty() => run.solved() as f64 / run.beams().len() as f64,
        None => scores::counting(setting, answers)? as f64 / answers.len() as f64,
    })
}
