//! How many tasks are solved, on how many threads, before and after learning.

use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use dreamcoder::{Answer, Effort, Event, Model, Plan, Resources, Run, Settings, Task};

use crate::{Setting, peak_megabytes, scores, timed};

pub fn unlearned(setting: &Setting) -> Result<()> {
    let tasks = [&setting.tasks.train[..], &setting.tasks.test].concat();
    report("nothing learned, 1 s each", &model(setting)?, &tasks, Duration::from_secs(1)).map(drop)
}

pub fn threads(setting: &Setting) -> Result<()> {
    let (model, tasks) = (model(setting)?, &setting.tasks.train);
    let solve = |count| {
        timed(|| model.solve_all(tasks, Effort::Steps(2_000_000), &on_threads(count), |_, _| {}))
    };
    let learn = |count| {
        timed(|| {
            new_run(setting)?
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

pub fn learning(setting: &Setting, time: Duration) -> Result<()> {
    let (mut run, mut solved) = (new_run(setting)?, 0);
    let observe = |event: Event<'_>| {
        if let Event::Completed(run, cycle) = event
            && std::mem::replace(&mut solved, cycle.solved) != cycle.solved
        {
            println!(
                "  after {:.0} s: {} of {} training tasks",
                run.seconds(),
                cycle.solved,
                run.beams().len()
            );
        }
    };
    let (learned, seconds) = timed(|| run.learn(Plan::timed(time), &on_threads(2), None, observe));
    learned?;
    let library = run.model().library();
    println!(
        "  {seconds:.1} s, {} cycles, {} inventions in {} layers:",
        run.cycles().len(),
        library.inventions().count(),
        library.depth()
    );
    for (name, invention) in library.inventions() {
        println!("    {name} = {}", library.readable(invention.body(), invention.ty()));
    }
    for (task, beam) in setting.tasks.train.iter().zip(run.beams()) {
        match beam.best() {
            Some(best) if best.program.inline_all().size() > 40 => {
                println!("    {}: {}", task.name, library.readable(&best.program, &task.request))
            }
            Some(_) => {}
            None => println!("    {}: unsolved", task.name),
        }
    }
    scores::training(&run);
    let (mut all, model) = (Vec::new(), run.model());
    for (name, model) in [
        ("learned", model),
        ("the library without the network", &model.with_grammar(model.grammar().clone())),
        ("nothing learned", &model.unlearned()),
    ] {
        if !setting.tasks.test.is_empty() {
            let answers = report(
                &format!("{name}, 5 s each"),
                model,
                &setting.tasks.test,
                Duration::from_secs(5),
            )?;
            scores::test(setting, &answers)?;
            all.push(answers);
        }
    }
    if let [learned, unguided, unlearned] = &all[..] {
        scores::steps("after learning", learned, unlearned);
        scores::steps("with the network", learned, unguided);
    }
    println!("  peak memory: {} MB", peak_megabytes());
    Ok(())
}

fn report(name: &str, model: &Model, tasks: &[Task], time: Duration) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    model.solve_all(tasks, Effort::Time(time), &on_threads(2), |_, answer| answers.push(answer))?;
    println!(
        "  {name}: {} of {} solved, {} also right on held-out examples; the longest took {:.2?}",
        answers.iter().filter(|answer| answer.program.is_ok()).count(),
        tasks.len(),
        answers.iter().filter(|answer| answer.is_correct == Some(true)).count(),
        answers.iter().map(|answer| answer.time).max().unwrap_or_default(),
    );
    Ok(answers)
}

fn model(setting: &Setting) -> Result<Model> {
    Ok(new_run(setting)?.model().clone())
}

fn new_run(setting: &Setting) -> Result<Run> {
    let settings = Settings { seed: setting.seed, ..Settings::for_domain(&*setting.domain) };
    Ok(Run::new(setting.domain.clone(), setting.tasks.clone(), settings)?)
}

pub fn on_threads(count: usize) -> Resources {
    Resources { threads: NonZero::new(count), ..Resources::default() }
}
