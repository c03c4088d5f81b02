//! The figures of `dreamcoder fill` and its domain. All but the longest file use one thread.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::num::NonZero;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use dreamcoder::fill::{Column, Dialect, Table, shipped_model};
use dreamcoder::language::task::HeldOut;
use dreamcoder::{Answer, Effort, Json, Likelihood, Model, Resources, Task, read_tasks};

use crate::{peak_megabytes, timed};

const PEER: &str = include_str!("peer_cvc5.py");
const PEER_TIME: Duration = Duration::from_secs(2);
const DEFAULT_TIME: Effort = Effort::Time(Duration::from_secs(10));

/// The SyGuS string problems: fitting all examples, and predicting the rest from the first three.
pub fn sygus(data: &Path, python: Option<&Path>) -> Result<()> {
    let (tasks, shipped) =
        (read_tasks(&data.join("text/test.jsonl"), &Likelihood::Exact)?, shipped_model()?);
    let few: Vec<_> = tasks.iter().filter_map(from_three).collect();
    for (name, model) in [("shipped", &shipped), ("nothing learned", &shipped.unlearned())] {
        for time in [1_000, 100].map(Duration::from_millis) {
            let answers = solve(model, &tasks, time);
            let fitted = answers.iter().filter(|answer| answer.program.is_ok()).count();
            let seconds = median(answers.iter().map(|answer| answer.time.as_secs_f64()));
            println!(
                "  {name}, {time:?} each: {fitted} of {} fit; median {seconds:.3} s",
                tasks.len()
            );
        }
        let answers = solve(model, &few, Duration::from_secs(1));
        let right = answers.iter().filter(|answer| answer.is_correct == Some(true)).count();
        println!("  {name}, from 3 examples: {right} of {} right on all the rest", few.len());
    }
    python.map_or(Ok(()), |python| cvc5(&data.join("text/sygus"), python))
}

/// Model-written tasks, each as a CSV file with its first few cells filled in.
pub fn written(set: &str) -> Result<()> {
    let (tasks, shipped) = (tasks(set)?, shipped_model()?);
    let unlearned = shipped.unlearned();
    for (name, model, shown) in [
        ("shipped", &shipped, 3),
        ("shipped", &shipped, 2),
        ("shipped", &shipped, 1),
        ("nothing learned", &unlearned, 3),
    ] {
        let scores: Vec<_> =
            tasks.iter().map(|task| score(task, shown, model)).collect::<Result<_>>()?;
        let rows = |is_right, is_flagged: &[bool]| {
            let all = scores.iter().flat_map(|score| score.0.iter().flatten());
            all.filter(|row| row.0 == is_right && is_flagged.contains(&row.1)).count()
        };
        let right = scores
            .iter()
            .filter_map(|score| score.0.as_ref())
            .filter(|rows| rows.iter().all(|row| row.0));
        println!(
            "  {name}, from {shown}: {} of {} right on all rows, {} without a rule; flagged {} of {} wrong rows and {} of {} right ones; median {:.3} s",
            right.count(),
            tasks.len(),
            scores.iter().filter(|score| score.0.is_none()).count(),
            rows(false, &[true]),
            rows(false, &[true, false]),
            rows(true, &[true]),
            rows(true, &[true, false]),
            median(scores.iter().map(|score| score.1)),
        );
    }
    Ok(())
}

/// The everyday edits, each as a CSV file with three cells filled in. Odd and even lines count from 1.
pub fn everyday(data: &Path) -> Result<()> {
    let tasks = read_tasks(&data.join("strings/everyday.jsonl"), &Likelihood::Exact)?;
    let shipped = shipped_model()?;
    for (name, model) in [("shipped", &shipped), ("nothing learned", &shipped.unlearned())] {
        for (first, lines) in ["odd", "even"].into_iter().enumerate() {
            let half = tasks.iter().skip(first).step_by(2);
            let scores: Vec<_> = half.map(|task| score(task, 3, model)).collect::<Result<_>>()?;
            let rows: Vec<_> = scores.iter().flat_map(|score| score.0.iter().flatten()).collect();
            let count = |kind| rows.iter().filter(|&&&row| row == kind).count();
            let [right, wrong, withheld] = [(true, false), (false, false), (true, true)].map(count);
            let share = |part, rest| 100.0 * part as f64 / (part + rest) as f64;
            println!(
                "  {name}, {lines} lines: {} cells written, {:.1}% of them right; that is {:.1}% of the {} that --guess gets right, of {}",
                right + wrong,
                share(right, wrong),
                share(right, withheld),
                right + withheld,
                rows.len(),
            );
        }
    }
    Ok(())
}

/// Reading, filling and writing longer and longer files, on two threads.
pub fn rows() -> Result<()> {
    const GIVEN: [&str; 5] = ["Ada", "Jean-Luc", "Zoë", "Mary Ann", "Kwame"];
    const FAMILY: [&str; 7] = ["Byron", "O'Neill", "Li", "Muñoz", "Smith-Lane", "Adeyemi", "Park"];
    let (folder, resources) =
        (tempfile::tempdir()?, Resources { threads: NonZero::new(2), ..Resources::default() });
    let [input, output] = ["in.csv", "out.csv"].map(|name| folder.path().join(name));
    for count in [250_000, 500_000, 1_000_000] {
        let mut file = BufWriter::new(File::create(&input)?);
        writeln!(file, "id,name,joined,label")?;
        for row in 0..count {
            let (given, family, year) = (GIVEN[row % 5], FAMILY[row % 7], 1990 + row % 31);
            let label = if row < 3 {
                format!("\"{family}, {}. ({year})\"", &given[..1])
            } else {
                String::new()
            };
            writeln!(
                file,
                "{},{given} {family},{year}-{:02}-{:02},{label}",
                100_000 + row,
                1 + row % 12,
                1 + row % 28
            )?;
        }
        file.flush()?;
        let (filled, seconds) = timed(|| {
            let table = Table::read(&input, "label", &Dialect::default())?;
            let filling =
                Column::of(&table, &[])?.fill(&shipped_model()?, DEFAULT_TIME, &resources)?;
            table.write(filling.guesses(), &mut BufWriter::new(File::create(&output)?))?;
            anyhow::Ok(filling.guesses().count())
        });
        ensure!(filled? == count - 3, "not all rows were filled");
        let size = input.metadata()?.len() / 1_000_000;
        println!("  {count} rows, {size} MB: {seconds:.2} s, peak memory {} MB", peak_megabytes());
    }
    Ok(())
}

/// For each row, whether it is right and whether it is flagged, unless no rule is found; and the seconds.
struct Score(Option<Vec<(bool, bool)>>, f64);

fn score(task: &Task, shown: usize, model: &Model) -> Result<Score> {
    let examples = task.examples.iter().map(|example| (&example.inputs, Some(&example.output)));
    let cases: Vec<_> =
        examples.chain(task.test.iter().map(|case| (&case.inputs, case.output.as_ref()))).collect();
    let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
    let mut file = csv::Writer::from_writer(Vec::new());
    file.write_record(
        (0..task.request.arity()).map(|column| format!("x{column}")).chain(["y".into()]),
    )?;
    for (row, (inputs, output)) in cases.iter().enumerate() {
        file.write_record(
            inputs
                .iter()
                .map(text)
                .chain([output.filter(|_| row < shown).map(text).unwrap_or_default()]),
        )?;
    }
    let table = Table::new(&task.name, file.into_inner()?, "y", &Dialect::default())?;
    let (column, resources) =
        (Column::of(&table, &[])?, Resources { threads: NonZero::new(1), ..Resources::default() });
    let (filling, seconds) = timed(|| column.fill(model, DEFAULT_TIME, &resources));
    let rows = filling.ok().map(|filling| {
        let outcome = |row: usize| {
            // The header is row 1. A row of blank inputs is no gap, and stays as it is.
            let gap = filling.gaps.iter().find(|gap| gap.row == row + 2);
            let value = gap.and_then(|gap| gap.guess.as_deref()).unwrap_or_default();
            (
                cases[row].1.is_some_and(|output| output == value),
                gap.is_some_and(|gap| gap.doubt.is_some()),
            )
        };
        (shown..cases.len()).map(outcome).collect()
    });
    Ok(Score(rows, seconds))
}

/// `task` with its first three distinct inputs as examples and the rest held out, if it has more.
fn from_three(task: &Task) -> Option<Task> {
    let (mut seen, mut examples) = (HashSet::new(), task.examples.clone());
    examples.retain(|example| seen.insert(example.inputs.clone()));
    let rest = (examples.len() > 3).then(|| examples.split_off(3))?;
    let test = rest
        .into_iter()
        .map(|example| HeldOut { inputs: example.inputs, output: Some(example.output) });
    Some(Task { examples, test: test.collect(), ..task.clone() })
}

fn solve(model: &Model, tasks: &[Task], time: Duration) -> Vec<Answer> {
    tasks.iter().map(|task| model.solve(task, Effort::Time(time))).collect()
}

fn cvc5(folder: &Path, python: &Path) -> Result<()> {
    let (mut solved, mut times) = (0, Vec::new());
    for file in fs::read_dir(folder)? {
        let start = Instant::now();
        let mut child = Command::new(python)
            .args(["-c", PEER])
            .arg(file?.path())
            .spawn()
            .context("cannot run Python")?;
        while child.try_wait()?.is_none() && start.elapsed() < PEER_TIME {
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill()?;
        let status = child.wait()?;
        ensure!(status.code() != Some(1), "cvc5 could not be run");
        solved += usize::from(status.success());
        times.push(start.elapsed().as_secs_f64());
    }
    println!(
        "  cvc5, {PEER_TIME:?} each: {solved} of {} fit; median {:.3} s",
        times.len(),
        median(times.iter().copied())
    );
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// A model-written set in `benches/tasks`.
pub fn tasks(set: &str) -> Result<Vec<Task>> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/tasks/{set}.jsonl"));
    Ok(read_tasks(&file, &Likelihood::Exact)?)
}
