//! The speed of the parts, each beside its plain counterpart.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dreamcoder::language::{Grammar, Invention, Machine, Value};
use dreamcoder::{Domain, Library, Likelihood, Strategy, Task, domains};
use dreamcoder_language::Deadline;
use dreamcoder_language::eval::Limits;
use dreamcoder_search::{Budget, Searcher, enumerate};

use crate::{Setting, timed};

pub fn enumeration() -> Result<()> {
    let grammar = Grammar::uniform(Arc::new(domains::List.library()?));
    let request = "list(int) -> list(int)".parse()?;
    for (bound, original) in [(15.0, 3.2), (16.5, 11.2), (18.0, 45.2)] {
        let mut programs = 0;
        let ((), seconds) =
            timed(|| enumerate(&grammar, &request, 0.0..bound, |_, _| programs += 1));
        let ratio = original / seconds;
        println!(
            "  below {bound} nats: {programs} programs in {seconds:.3} s, {ratio:.0} times the original's speed ({original} s)"
        );
    }
    Ok(())
}

pub fn columns() -> Result<()> {
    const ROWS: usize = 32;
    const REPEATS: usize = 2_000_000;
    let mut library = Library::new(dreamcoder::original::primitives(), None)?;
    let mut machine = Machine::new(&library, Limits::GENEROUS);

    let mut results = [Value::ERROR; ROWS];
    for name in ["+", "*", "gt?", "+.", "*.", "/."] {
        let value =
            |n: i64| if name.ends_with('.') { Value::real(n as f64) } else { Value::int(n) };
        let column: Vec<_> = (1..=ROWS as i64).map(value).collect();
        let production = library.position(&library.parse(name)?).expect("a primitive");
        let ((), whole) = timed(|| {
            for _ in 0..REPEATS {
                machine.apply_to_columns(
                    production,
                    black_box(&[&column, &column]),
                    &mut results,
                    ROWS,
                    true,
                );
            }
        });
        let ((), single) = timed(|| {
            for (result, &value) in (0..REPEATS).flat_map(|_| column.iter().enumerate()) {
                results[result] = machine.apply(production, black_box(&[value, value]));
            }
        });
        let nanoseconds = whole * 1e9 / REPEATS as f64;
        println!(
            "  {name}: {nanoseconds:.1} ns for {ROWS} rows, {:.1} times as fast as row by row",
            single / whole
        );
    }

    // Sums of squares, from a primitive and from an invention that does the same.
    struct Squares(bool);
    impl dreamcoder::Domain for Squares {
        fn name(&self) -> &str {
            "squares"
        }

        fn primitives(&self) -> Vec<dreamcoder::Primitive> {
            let own = dreamcoder::Primitive::function("norm", |a: i64, b: i64| {
                a.wrapping_mul(a).wrapping_add(b.wrapping_mul(b))
            });
            // These wrap, as `norm` does.
            let arithmetic = domains::List
                .paper()
                .expect("one of the paper's")
                .primitives()
                .into_iter()
                .filter(|p| ["1", "+", "*"].contains(&p.name()));
            arithmetic.chain(self.0.then_some(own)).collect()
        }
    }
    library = Squares(false).library()?;
    library.add("norm".into(), Invention::new(library.parse("(λ (a b) (+ (* a a) (* b b)))")?)?)?;
    let task = Task::from_pairs("", (2..18i64).map(|x| (x, x.pow(7) % 1013)))?;
    let [primitive, invention] = [Squares(true).library()?, library].map(|library| {
        let grammar = Grammar::uniform(Arc::new(library));
        let budget = Budget { steps: Some(30_000_000), ..Budget::default() };
        timed(|| {
            Searcher::new(grammar.clone(), Likelihood::Exact, Strategy::Fast)
                .search(&task, &grammar, &budget, 0)
        })
        .1
    });
    println!(
        "  a search with a² + b² as an invention takes {:.2} times as long as with a primitive",
        invention / primitive
    );
    Ok(())
}

pub fn searches(setting: &Setting) -> Result<()> {
    let grammar = Grammar::initial(Arc::new(setting.domain.library()?));
    let [fast, top_down] = [Strategy::Fast, Strategy::TopDown].map(|strategy| {
        let searcher = Searcher::of(&*setting.domain, grammar.clone(), strategy);
        let search = |task| {
            let deadline = Deadline::default().within(Duration::from_secs(1));
            searcher.search(
                task,
                &grammar,
                &Budget { deadline, min_work: 0, ..Budget::default() },
                setting.seed,
            )
        };
        let (outcomes, seconds) =
            timed(|| setting.tasks.train.iter().map(search).collect::<Vec<_>>());
        let times: Vec<_> = outcomes
            .iter()
            .map(|outcome| outcome.first.map(|first| first.time.as_secs_f64()))
            .collect();
        let rate = outcomes.iter().map(|outcome| outcome.steps).sum::<u64>() as f64 / seconds;
        println!(
            "  {strategy:?}: {} of {} solved at 1 s each, {rate:.0} candidates a second",
            times.iter().flatten().count(),
            times.len()
        );
        (times, rate)
    });
    let both: Vec<_> =
        fast.0.iter().zip(&top_down.0).filter_map(|(fast, top_down)| fast.zip(*top_down)).collect();
    let (ours, theirs) =
        both.iter().fold((0.0, 0.0), |sums, times| (sums.0 + times.0, sums.1 + times.1));
    println!("  {:.0} times the candidates a second", fast.1 / top_down.1);
    println!(
        "  the {} tasks that both solve take {ours:.3} s against {theirs:.3} s: {:.0} times as fast",
        both.len(),
        theirs / ours
    );
    Ok(())
}

/// Both searches on ten of the training tasks, with nothing learned, for half a second each.
pub fn rates(setting: &Setting) -> Result<()> {
    let grammar = Grammar::initial(Arc::new(setting.domain.library()?));
    let tasks = setting.tasks.train.iter().step_by(setting.tasks.train.len().div_ceil(10));
    print!("  {:10}", setting.domain.name());
    for strategy in [Strategy::Fast, Strategy::TopDown] {
        let searcher = Searcher::of(&*setting.domain, grammar.clone(), strategy);
        let search = |task| {
            let deadline = Deadline::default().within(Duration::from_millis(500));
            searcher.search(
                task,
                &grammar,
                &Budget { deadline, min_work: u64::MAX - 1, ..Budget::default() },
                setting.seed,
            )
        };
        let (outcomes, seconds) = timed(|| tasks.clone().map(search).collect::<Vec<_>>());
        let rate = outcomes.iter().map(|outcome| outcome.steps).sum::<u64>() as f64 / seconds;
        let solved = outcomes.iter().filter(|outcome| outcome.first.is_some()).count();
        print!(
            "  {strategy:?}: {solved} of {} solved, {rate:9.0} candidates a second",
            outcomes.len()
        );
    }
    println!();
    Ok(())
}
