//! How the work grows with the tasks, and shrinks with the threads.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dreamcoder::domains::List;
use dreamcoder::{Answer, Cycle, Effort, Model, Plan, Resources, Run, Settings, Task, TaskSets};

use crate::{Setting, forget_peak, lists, peak_megabytes, timed};

pub fn unlearned(setting: &Setting) -> Result<()> {
    let tasks = [&setting.tasks.train[..], &setting.tasks.test].concat();
    report("nothing learned", setting.run()?.model(), &tasks, Duration::from_secs(1)).map(drop)
}

pub fn threads(setting: &Setting) -> Result<()> {
    let (model, tasks) = (setting.run()?.model().clone(), &setting.tasks.train);
    let solve = |count| {
        timed(|| model.solve_all(tasks, Effort::Steps(2_000_000), &on_threads(count), |_, _| {}))
    };
    let learn = |count| {
        timed(|| {
            setting
                .run()?
                .learn(Plan::counted(3, 2_000_000), &on_threads(count), None, |_| {})
                .map_err(anyhow::Error::from)
        })
    };
    let compare = |name, one: f64, two: f64| {
        println!(
            "  {name}: {one:.1} s on one thread, {two:.1} s on two: {:.2} times as fast",
            one / two
        )
    };
    let ((first, one), (second, two)) = (solve(1), solve(2));
    first.and(second)?;
    compare("solving", one, two);
    let ((first, one), (second, two)) = (learn(1), learn(2));
    first.and(second)?;
    compare("learning", one, two);
    Ok(())
}

/// Counted cycles on ten times the tasks, ten times the examples, and both.
pub fn scale() -> Result<()> {
    println!("  the first three cycles, each of which wakes on all tasks");
    for (tasks, examples) in [(100, 15), (100, 150), (1_000, 15), (1_000, 150)] {
        forget_peak();
        last_cycles(tasks, examples, tasks, 3)?;
        println!("      {} MB at the peak", peak_megabytes());
    }
    // The process keeps the memory of the largest run, so there is no peak to tell from here on.
    println!("  with the default batch, the three cycles after it has passed over 1,000 tasks");
    let batch = Settings::default().batch;
    for (tasks, examples) in [(100, 15), (1_000, 150)] {
        last_cycles(tasks, examples, batch, 1_000usize.div_ceil(batch) + 3)?;
    }
    Ok(())
}

/// Prints the means of the last three of so many `cycles`.
fn last_cycles(tasks: usize, examples: usize, batch: usize, cycles: usize) -> Result<()> {
    let sets = TaskSets { train: lists::chained(tasks, examples)?, test: Vec::new() };
    let mut run = Run::new(Arc::new(List), sets, Settings { batch, ..Settings::default() })?;
    run.learn(Plan::counted(cycles, 100_000), &on_threads(2), None, |_| {})?;
    let mean = |of: fn(&Cycle) -> f64| run.cycles()[cycles - 3..].iter().map(of).sum::<f64>() / 3.0;
    println!(
        "    {tasks} tasks of {examples} examples: {} solved; a cycle takes {:.1} s ({:.1} + {:.1} + {:.1}) and makes {:.0} inventions",
        run.solved(),
        mean(Cycle::seconds),
        mean(|cycle| cycle.wake_seconds),
        mean(|cycle| cycle.abstraction_seconds),
        mean(|cycle| cycle.dream_seconds),
        mean(|cycle| cycle.invented.len() as f64),
    );
    Ok(())
}

pub fn report(name: &str, model: &Model, tasks: &[Task], time: Duration) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    model.solve_all(tasks, Effort::Time(time), &on_threads(2), |_, answer| answers.push(answer))?;
    println!(
        "  {name}, {time:?} each: {} of {} solved, {} also right on held-out examples; the longest took {:.2?}",
        answers.iter().filter(|answer| answer.program.is_ok()).count(),
        tasks.len(),
        answers.iter().filter(|answer| answer.is_correct == Some(true)).count(),
        answers.iter().map(|answer| answer.time).max().unwrap_or_default(),
    );
    Ok(answers)
}

pub fn on_threads(count: usize) -> Resources {
    Resources { threads: NonZero::new(count), ..Resources::default() }
}
