//! The figures that only some domains have.

use std::collections::HashMap;

use anyhow::Result;
use dreamcoder::{Answer, Json, Run, Task, Term};
use dreamcoder_learn::per_character;

use crate::Setting;

/// The characters that a regex can write, and the end of a string.
const SYMBOLS: f64 = 97.0;

/// How many training solutions are right on their held-out examples.
pub fn training(run: &Run) {
    let (model, tasks) = (run.model(), &run.tasks().train);
    let is_right = |position: usize| {
        let predictions = tasks[position].predictions(&run.solution(position)?, model.library());
        tasks[position].accepts(&predictions, &model.domain().likelihood())
    };
    let right = (0..tasks.len()).filter(|&position| is_right(position) == Some(true)).count();
    println!(
        "  training: {} of {} solved, {right} also right on held-out examples",
        run.solved(),
        tasks.len()
    );
}

pub fn test(setting: &Setting, answers: &[Answer]) -> Result<()> {
    let tasks = &setting.tasks.test;
    if let Some(score) =
        per_character(tasks.iter().zip(answers.iter().map(|answer| answer.log_predictive)))
    {
        println!(
            "    log likelihood per character: {score:.3}; a character bigram model: {:.3}",
            bigram_score(setting)
        );
    }
    let (text, sizes) = (test_text(setting)?, sizes(setting, answers)?);
    if !sizes.is_empty() {
        let short = counting(setting, answers)?;
        let (found, known) = sizes.iter().fold((0, 0), |sums, (a, b)| (sums.0 + a, sums.1 + b));
        println!(
            "    {short} have at most 1.5 times the leaves of the task's solution; in all {found} leaves for {known}"
        );
    }
    let parameters =
        text.lines().filter_map(|line| line.parse::<Json>().ok()?["parameters"].as_u64());
    let matches: Vec<_> = parameters
        .zip(answers)
        .map(|(wanted, answer)| {
            answer.program.as_ref().is_ok_and(|program| literals(program) == wanted)
        })
        .collect();
    if !matches.is_empty() {
        println!(
            "    {} have the true number of parameters",
            matches.iter().filter(|&&is_true| is_true).count()
        );
    }
    Ok(())
}

/// How many answers count. Any drawing can be spelled out, so where a task has a known solution,
/// an answer may have at most 1.5 times its leaves.
pub fn counting(setting: &Setting, answers: &[Answer]) -> Result<usize> {
    let too_long =
        sizes(setting, answers)?.iter().filter(|(found, known)| 2 * found > 3 * known).count();
    Ok(answers.iter().filter(|answer| answer.program.is_ok()).count() - too_long)
}

/// The leaves of each answer, and of its task's known solution.
fn sizes(setting: &Setting, answers: &[Answer]) -> Result<Vec<(usize, usize)>> {
    let (library, text) = (setting.domain.library()?, test_text(setting)?);
    let sizes = |(line, answer): (&str, &Answer)| {
        let known = library.parse(line.parse::<Json>().ok()?["solution"].as_str()?).ok()?;
        Some((answer.program.as_ref().ok()?.size(), known.size()))
    };
    Ok(text.lines().zip(answers).filter_map(sizes).collect())
}

fn test_text(setting: &Setting) -> Result<String> {
    Ok(setting.test_file.as_ref().map(std::fs::read_to_string).transpose()?.unwrap_or_default())
}

/// How many fewer candidates the tasks that both solve take for the first.
pub fn steps(when: &str, learned: &[Answer], unlearned: &[Answer]) {
    let both =
        learned.iter().zip(unlearned).filter(|(a, b)| a.program.is_ok() && b.program.is_ok());
    let steps: Vec<_> =
        both.map(|(a, b)| [a.steps, b.steps].map(|steps| steps.max(1) as f64)).collect();
    let [after, before] = [0, 1].map(|side| steps.iter().map(|pair| pair[side]).sum::<f64>());
    let logs: f64 = steps.iter().map(|[after, before]| (before / after).ln()).sum();
    println!(
        "  the {} that both solve take {:.1} times fewer steps {when} in the geometric mean, and {:.1} times in all",
        steps.len(),
        (logs / steps.len() as f64).exp(),
        before / after,
    );
}

fn literals(program: &Term) -> u64 {
    let mut count = 0;
    program.for_each_leaf(&mut |leaf, _| {
        count +=
            u64::from(matches!(leaf, Term::Primitive(primitive) if primitive.literal().is_some()))
    });
    count
}

/// The held-out score of a bigram model of the training examples, with one added to each count.
fn bigram_score(setting: &Setting) -> f64 {
    let pairs = |output: &Json| {
        let symbols: Vec<_> = [None]
            .into_iter()
            .chain(output.as_str().unwrap_or_default().chars().map(Some))
            .chain([None])
            .collect();
        symbols.windows(2).map(|pair| (pair[0], pair[1])).collect::<Vec<_>>()
    };
    let (mut counts, mut totals) = (HashMap::new(), HashMap::new());
    for pair in setting
        .tasks
        .train
        .iter()
        .flat_map(|task| &task.examples)
        .flat_map(|example| pairs(&example.output))
    {
        *counts.entry(pair).or_insert(1.0) += 1.0;
        *totals.entry(pair.0).or_insert(SYMBOLS) += 1.0;
    }
    let log_probability = |pair: (_, _)| {
        f64::ln(counts.get(&pair).unwrap_or(&1.0) / totals.get(&pair.0).unwrap_or(&SYMBOLS))
    };
    let score = |task: &Task| {
        task.test
            .iter()
            .filter_map(|case| case.output.as_ref())
            .flat_map(pairs)
            .map(log_probability)
            .sum()
    };
    per_character(setting.tasks.test.iter().map(|task| (task, Some(score(task)))))
        .unwrap_or(f64::NAN)
}
