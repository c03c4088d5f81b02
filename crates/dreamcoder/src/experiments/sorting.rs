//! Sorting n bars, where the recognition network spares the search from trying every order.

use std::collections::HashSet;

use dreamcoder_arc::small::Bars;
use dreamcoder_formats::templates;
use dreamcoder_language::random;
use minijinja::context;
use minijinja::value::Serde;
use rand::RngExt;
use serde::Serialize;

use super::Setup;
use crate::recognition::Objective;
use crate::{Effort, Error, Method, Model, Settings, Task, TaskSets};

const STEPS: u64 = 10_000_000;
const DRAWS: usize = 700;
/// Tasks per cycle. Only the first batch is searched without a network, which is the slow part.
const BATCH: usize = 50;
/// One puzzle in this many is a test task, up to `MOST_TESTS`.
const TEST_SHARE: usize = 4;
const MOST_TESTS: usize = 15;

/// The results of sorting increasing numbers of bars.
#[derive(Clone, Debug, Serialize)]
pub struct Sorting {
    /// One for each number of bars.
    pub rows: Vec<SortingResult>,
}

/// The search for one number of bars, on puzzles that learning never saw.
#[derive(Clone, Debug, Serialize)]
pub struct SortingResult {
    /// The number of bars.
    pub n: usize,
    /// How many puzzles the network learned from.
    pub train: usize,
    /// How many puzzles were tested.
    pub test: usize,
    /// The median number of candidates up to the first solution; `None` if over the budget.
    pub without_network: Option<u64>,
    /// The same with the network.
    pub with_network: Option<u64>,
}

impl Sorting {
    /// Runs the experiment for up to `most` bars, with a network of its own for each number.
    pub fn run(most: usize, setup: &Setup<'_>) -> Result<Self, Error> {
        let rows = Bars::COUNTS.filter(|&n| n <= most).map(|n| SortingResult::measure(n, setup));
        Ok(Self { rows: rows.collect::<Result<_, _>>()? })
    }

    /// The steps against the number of bars, on a logarithmic scale, as SVG.
    pub fn plot(&self) -> String {
        let curve = |steps: fn(&SortingResult) -> Option<u64>| -> Vec<_> {
            let point = |row: &SortingResult| Some((row.n, (steps(row)? as f64).log10()));
            self.rows.iter().filter_map(point).collect()
        };
        let curves = [curve(|row| row.without_network), curve(|row| row.with_network)];
        let decades =
            curves.iter().flatten().fold(1, |most, point| most.max(point.1.ceil() as u32));
        let counts: Vec<_> = self.rows.iter().map(|row| row.n).collect();
        let ticks: Vec<_> = (0..=decades).map(|power| 10u64.pow(power).to_string()).collect();
        let plot =
            context! { curves => Serde(curves), counts => Serde(counts), ticks => Serde(ticks) };
        templates::environment()
            .render_str(include_str!("sorting.svg"), plot)
            .expect("a valid template")
    }
}

impl SortingResult {
    fn measure(n: usize, setup: &Setup<'_>) -> Result<Self, Error> {
        let bars = Bars::new(n).expect("a possible number of bars");
        let mut train = puzzles(bars, n, setup.seed);
        let test: Vec<_> = train.drain(..MOST_TESTS.min(train.len() / TEST_SHARE)).collect();
        let mut settings = Settings { batch: BATCH, ..setup.settings(Method::NoLibrary) };
        // Many equally probable programs solve each puzzle, so there is no single MAP target.
        settings.recognition.objective = Objective::Posterior;
        let plan = (train.len().div_ceil(BATCH), STEPS);
        let (run, steps) =
            setup.learn(bars, TaskSets { train, test: Vec::new() }, settings, plan)?;
        Ok(Self {
            n,
            train: run.solved(),
            test: test.len(),
            without_network: median_steps(&run.model().unlearned(), &test, steps, setup)?,
            with_network: median_steps(run.model(), &test, steps, setup)?,
        })
    }
}

/// Distinct puzzles that are not in order already.
fn puzzles(bars: Bars, n: usize, seed: u64) -> Vec<Task> {
    let (random, mut seen) = (&mut random(seed, &[n as u64]), HashSet::new());
    let draws = (0..DRAWS).map(|_| Vec::from_iter((0..n).map(|_| random.random_range(1..=n))));
    let fresh = draws.filter(|lengths| !lengths.is_sorted() && seen.insert(lengths.clone()));
    fresh.filter_map(|lengths| bars.task(&lengths)).collect()
}

fn median_steps(
    model: &Model,
    tasks: &[Task],
    steps: u64,
    setup: &Setup<'_>,
) -> Result<Option<u64>, Error> {
    let mut needed = Vec::new();
    model.solve_all(tasks, Effort::Steps(steps), setup.resources, |_, answer| {
        needed.extend(answer.program.is_ok().then_some(answer.steps));
    })?;
    needed.sort();
    Ok(needed.get(tasks.len() / 2).copied())
}
