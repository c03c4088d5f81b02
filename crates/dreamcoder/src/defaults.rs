//! The defaults of `learn`, shared by the command line and Python.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::{Effort, Plan, Run};

const SECONDS: f64 = 45.0;
const ITERATIONS: usize = 10;
const TEST_TIME: Duration = Duration::from_millis(500);
const RUNS: &str = "runs";

/// The plan for these limits. Without any, a resumed run keeps its plan. `time` counts from now.
pub fn plan(
    run: &Run,
    time: Option<Duration>,
    iterations: Option<usize>,
    steps: Option<u64>,
) -> Plan {
    let stored = run.plan();
    let seconds = time.map(|time| run.seconds() + time.as_secs_f64());
    let steps = steps.or(stored.steps.filter(|_| time.is_none()));
    match (Plan { seconds, iterations, steps }) {
        given if seconds.is_some() || iterations.is_some() => given,
        given if steps.is_some() => {
            Plan { iterations: stored.iterations.or(Some(ITERATIONS)), ..given }
        }
        _ if stored != Plan::default() => stored,
        given => Plan { seconds: Some(SECONDS), ..given },
    }
}

/// The budget per test task: `time` if given, else the steps of `plan` if any, else 500 ms.
pub fn test_effort(time: Option<Duration>, plan: Plan) -> Effort {
    time.map(Effort::Time).or(plan.steps.map(Effort::Steps)).unwrap_or(Effort::Time(TEST_TIME))
}

/// The folder for a new run of this `domain`: `runs/DOMAIN`, then `runs/DOMAIN-2` and so on.
pub fn new_folder(domain: &str) -> PathBuf {
    let mut folders = (last_number(domain) + 1..).map(|number| folder(domain, number));
    folders.find(|path| !path.exists()).expect("some number is free")
}

/// The folder of the latest run of this `domain`, which is the one with the highest number.
pub fn last_folder(domain: &str) -> PathBuf {
    folder(domain, last_number(domain).max(1))
}

fn folder(domain: &str, number: u64) -> PathBuf {
    Path::new(RUNS).join(if number == 1 { domain.to_owned() } else { format!("{domain}-{number}") })
}

/// The highest number among the run folders of `domain`, or 0 if there are none.
fn last_number(domain: &str) -> u64 {
    let number = |name: &str| match name.strip_prefix(domain)? {
        "" => Some(1),
        suffix => suffix.strip_prefix('-')?.parse::<u32>().ok(),
    };
    let folders = std::fs::read_dir(RUNS).into_iter().flatten().flatten();
    folders.filter_map(|folder| number(folder.file_name().to_str()?)).max().map_or(0, u64::from)
}
