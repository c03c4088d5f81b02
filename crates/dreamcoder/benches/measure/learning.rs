//! Learning for the standard time, and what each part of it is worth on tasks that it has not seen.

use std::time::Duration;

use anyhow::Result;
use dreamcoder::{Answer, Event, Plan, Run};

use crate::results::{on_threads, report};
use crate::{Setting, lists, peak_megabytes, scores};

const TEST_TIME: Duration = Duration::from_secs(5);

pub fn learning(setting: &Setting, time: Duration) -> Result<()> {
    let run = learn(setting, time)?;
    scores::training(&run);
    if setting.tasks.test.is_empty() {
        return Ok(());
    }
    let model = run.model();
    let test = |name, model| {
        let answers = report(name, model, &setting.tasks.test, TEST_TIME)?;
        scores::test(setting, &answers).map(|()| answers)
    };
    let (without_network, unlearned) =
        (model.with_grammar(model.grammar().clone()), model.unlearned());
    let learned = test("learned", model)?;
    scores::steps("with the network", &learned, &test("without the network", &without_network)?);
    scores::steps("after learning", &learned, &test("nothing learned", &unlearned)?);
    println!("  peak memory: {} MB", peak_megabytes());
    Ok(())
}

/// Learning on the list tasks of `setting`, and then solving differently written ones.
pub fn transfer(setting: &Setting, time: Duration) -> Result<()> {
    let (run, all) = (learn(setting, time)?, lists::all()?);
    for (first, half) in ["practice", "held-out"].into_iter().enumerate() {
        println!("  {half}");
        let tasks: Vec<_> = all.iter().skip(first).step_by(2).cloned().collect();
        let learned = report("learned", run.model(), &tasks, TEST_TIME)?;
        let unlearned = report("nothing learned", &run.model().unlearned(), &tasks, TEST_TIME)?;
        let lost = |has: fn(&Answer) -> bool| {
            learned
                .iter()
                .zip(&unlearned)
                .filter(|(after, before)| has(before) && !has(after))
                .count()
        };
        println!(
            "  learning loses {} that were solved, and {} that were right",
            lost(|answer| answer.program.is_ok()),
            lost(|answer| answer.is_correct == Some(true)),
        );
    }
    Ok(())
}

/// Prints a line whenever more is solved or the time has grown by a tenth of the whole.
fn learn(setting: &Setting, time: Duration) -> Result<Run> {
    let (mut run, mut last) = (setting.run()?, (0, 0));
    run.learn(Plan::timed(time), &on_threads(2), None, |event| {
        if let Event::Completed(run, cycle) = event
            && let now = (cycle.solved, (10.0 * run.seconds() / time.as_secs_f64()) as u32)
            && std::mem::replace(&mut last, now) != now
        {
            let (seconds, tasks, peak) = (run.seconds(), run.beams().len(), peak_megabytes());
            println!(
                "  after {seconds:.0} s: {} of {tasks} training tasks, {peak} MB at the peak",
                cycle.solved
            );
        }
    })?;
    let library = run.model().library();
    println!(
        "  {:.1} s, {} cycles, {} inventions in {} layers:",
        run.seconds(),
        run.cycles().len(),
        library.inventions().count(),
        library.depth()
    );
    for (name, invention) in library.inventions() {
        println!("    {name} = {}", library.readable(invention.body(), invention.ty()));
    }
    for (task, _) in
        setting.tasks.train.iter().zip(run.beams()).filter(|(_, beam)| beam.best().is_none())
    {
        println!("    {}: unsolved", task.name);
    }
    Ok(run)
}
