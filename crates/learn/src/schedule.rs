//! How long each cycle lasts, and which tasks it wakes on.

use std::time::Duration;

use dreamcoder_language::random;
use rand::seq::SliceRandom;

use crate::{Cycle, Plan, Settings};

/// Early cycles are short, because a little search already yields the first inventions. Later ones
/// are longer, because the tasks that are left are hard.
const FIRST_SECONDS: f64 = 2.5;
const GROWTH: f64 = 1.15;
/// Without a time limit, cycles grow no longer than this.
const LONGEST_SECONDS: f64 = 60.0;
/// A run has at least about this many cycles.
const FEWEST_CYCLES: f64 = 8.0;
/// A cycle shorter than this would do nothing.
const SHORTEST_SECONDS: f64 = 0.2;

/// The purpose of a random generator, which is part of its seed.
#[derive(Clone, Copy)]
pub enum Purpose {
    Batch,
    Search,
    Fantasy,
    Training,
    Validation,
}

/// The next cycle's length; `None` if the plan is fulfilled or little beyond `reserved` is left.
pub fn next_cycle(plan: &Plan, done: &[Cycle], reserved: Duration) -> Option<Duration> {
    let cycles_left = plan.iterations.map(|iterations| iterations.saturating_sub(done.len()));
    let natural = FIRST_SECONDS * GROWTH.powi(done.len() as i32);
    let Some(total) = plan.seconds else {
        return (cycles_left != Some(0))
            .then(|| Duration::from_secs_f64(natural.min(LONGEST_SECONDS)));
    };
    let left = total - done.iter().map(Cycle::seconds).sum::<f64>();
    let seconds = match cycles_left {
        Some(0) => return None,
        Some(cycles) => left / cycles as f64,
        None if !done.is_empty()
            && left - reserved.as_secs_f64() < SHORTEST_SECONDS.max(total / 100.0) =>
        {
            return None;
        }
        None => {
            let seconds = natural.min(total / FEWEST_CYCLES).max(SHORTEST_SECONDS);
            if left < 1.5 * seconds { left } else { seconds }
        }
    };
    Duration::try_from_secs_f64(seconds).ok()
}

/// How many cycles it takes to wake on each of the `tasks` once.
pub fn cycles_per_pass(settings: &Settings, tasks: usize) -> usize {
    tasks.div_ceil(settings.batch.max(1)).max(1)
}

/// The tasks of the batch of `cycle`. Batches walk through the `tasks`, reshuffled on each pass.
pub fn batch(settings: &Settings, cycle: usize, tasks: usize) -> Vec<usize> {
    let per_pass = cycles_per_pass(settings, tasks);
    let mut order: Vec<usize> = (0..tasks).collect();
    order.shuffle(&mut random(settings.seed, &[Purpose::Batch as u64, (cycle / per_pass) as u64]));
    order.into_iter().skip(cycle % per_pass).step_by(per_pass).collect()
}
