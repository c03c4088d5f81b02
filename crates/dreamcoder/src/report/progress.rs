//! The figures of a run: how many tasks it solved after each cycle, and where its time went.

use serde::Serialize;

use crate::{Cycle, Effort, Run};

#[derive(Serialize)]
pub struct ProgressSection {
    cycles: Vec<Cycle>,
    train_tasks: usize,
    train_solved: usize,
    test_tasks: usize,
    validation: Option<LearningCurve>,
    test_results: Option<Final>,
    seconds: f64,
    /// The seconds of the longest cycle.
    longest: f64,
}

#[derive(Serialize)]
struct LearningCurve {
    tasks: usize,
    effort: String,
    /// Pairs of a cycle (0 is before learning) and the number of tasks solved after it.
    points: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct Final {
    effort: String,
    solved: usize,
    /// How many are right on their held-out examples, if any has some.
    correct: Option<usize>,
    unlearned: Option<usize>,
}

impl ProgressSection {
    pub fn of(run: &Run) -> Self {
        let validation = run.validation().map(|validation| {
            let scores = run.cycles().iter().map(|cycle| cycle.validation_solved);
            let scores = [validation.unlearned].into_iter().chain(scores).enumerate();
            let points = scores.filter_map(|(cycle, solved)| Some([cycle, solved?])).collect();
            LearningCurve { tasks: validation.tasks, effort: spelled(validation.effort), points }
        });
        let test_results = run.test_results().map(|test_results| {
            let solved = || test_results.results.iter().flatten();
            let verdicts = solved().filter_map(|solved| solved.is_correct.map(usize::from));
            Final {
                effort: spelled(test_results.effort),
                solved: solved().count(),
                correct: verdicts.reduce(|a, b| a + b),
                unlearned: test_results.unlearned,
            }
        });
        Self {
            cycles: run.cycles().to_vec(),
            train_tasks: run.tasks().train.len(),
            train_solved: run.solved(),
            test_tasks: run.tasks().test.len(),
            validation,
            test_results,
            seconds: run.seconds(),
            longest: run.cycles().iter().map(Cycle::seconds).fold(f64::EPSILON, f64::max),
        }
    }
}

fn spelled(effort: Effort) -> String {
    match effort {
        Effort::Time(time) => duration(time.as_secs_f64()),
        Effort::Steps(steps) => format!("{steps} candidates"),
    }
}

/// As in "6 ms", "4.2 s" and "12 min".
pub fn duration(seconds: f64) -> String {
    let (number, unit) = match seconds {
        ..1.0 => (seconds * 1e3, "ms"),
        ..120.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "min"),
        _ => (seconds / 3600.0, "h"),
    };
    format!("{number:.0$} {unit}", usize::from(number < 9.95))
}
