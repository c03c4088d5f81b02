//! What each part of a model, and each witness of a synthesizer, is worth.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dreamcoder::arc::{self, Puzzle, Puzzles};
use dreamcoder::{
    Answer, Domain, Effort, Example, Library, Likelihood, Model, Picture, Plan, Portfolio,
    Primitive, Resources, Task, TaskSets, domains, fill, read_tasks,
};
use dreamcoder_arc::GridSearch;
use dreamcoder_domains::drawing::DrawingSearch;
use dreamcoder_fill::strings::StringSearch;
use dreamcoder_language::Grammar;
use dreamcoder_search::Bidirectional;

use crate::{Setting, filling};

/// For the set-aside ARC tasks and the odd lines of the everyday edits: how many times fewer steps
/// the first solution takes than with nothing learned, on the tasks that both get right.
pub fn savings(data: &Path) -> Result<()> {
    let sets = [
        (arc::shipped_model()?, puzzles(data, true)?, Effort::Steps(100_000)),
        (fill::shipped_model()?, lines(data, "everyday", 0)?, Effort::Steps(2_000_000)),
    ];
    for (model, tasks, effort) in sets {
        let (library, weights) = (model.library(), model.grammar().weights(Library::ROOT));
        let primitives =
            [&weights[..library.primitives().count()], &weights[library.variable_head()..]]
                .concat();
        let plain = solve(&model.unlearned(), &tasks, effort)?;
        println!(
            "  {}, {} tasks: {} right with nothing learned",
            model.domain().name(),
            tasks.len(),
            right(&plain)
        );
        for (name, model) in [
            (
                "the primitives' weights",
                model.with_grammar(Grammar::new(library.base().into(), primitives)),
            ),
            ("and the inventions", model.with_grammar(model.grammar().clone())),
            ("and the network", model.clone()),
        ] {
            let answers = solve(&model, &tasks, effort)?;
            let both = plain
                .iter()
                .zip(&answers)
                .filter(|(a, b)| [a.is_correct, b.is_correct] == [Some(true); 2]);
            let logs: Vec<_> =
                both.map(|(a, b)| (a.steps.max(1) as f64 / b.steps.max(1) as f64).ln()).collect();
            let saving = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
            println!(
                "    {name}: {} right; {saving:.2} times fewer steps on {}",
                right(&answers),
                logs.len()
            );
        }
    }
    Ok(())
}

/// The tasks that are right at the first attempt and at the second, within a small budget. `arc` and `strings` use their
/// shipped models on tasks that may be tuned on, and the other domains learn for 15 s first.
pub fn switches(setting: &Setting, data: &Path) -> Result<()> {
    /// Pairs of a name and a portfolio: as it is, and with each change.
    macro_rules! without {
        ($search:expr, $portfolio:expr, $($switch:ident = $off:expr),*) => {
            vec![("nothing", $portfolio($search)), $((stringify!($switch), {
                let mut search = $search;
                search.$switch = $off;
                $portfolio(search)
            })),*]
        };
    }
    let (model, tasks, effort) = match setting.domain.name() {
        "arc" => (arc::shipped_model()?, puzzles(data, false)?, 3_000),
        "strings" => {
            let practice = filling::tasks("practice")?;
            let tasks = [practice, lines(data, "everyday", 1)?, lines(data, "conditional", 1)?];
            (fill::shipped_model()?, tasks.concat(), 300_000)
        }
        _ => {
            let (mut run, TaskSets { train, test }) = (setting.run()?, &setting.tasks);
            run.learn(Plan::timed(Duration::from_secs(15)), &Resources::default(), None, |_| {})?;
            let steps = if setting.domain.continuation().is_some() { 1_000 } else { 30_000 };
            (run.model().clone(), if test.is_empty() { train } else { test }.clone(), steps)
        }
    };
    let effort = Effort::Steps(effort);
    let standard = |search: Bidirectional| {
        let mut portfolio = setting.domain.portfolio();
        portfolio.synthesizers[0].0 = Arc::new(search);
        portfolio
    };
    let variants = match setting.domain.name() {
        "arc" => {
            without!(
                GridSearch::default(),
                GridSearch::portfolio,
                tables = false,
                resizing = false,
                decision_lists = false,
                second_lists = false,
                partial_solutions = false
            )
        }
        "strings" => {
            without!(
                StringSearch::default(),
                StringSearch::portfolio,
                library_calls = false,
                numbers = false,
                dates = false,
                edits = false,
                decision_lists = false,
                tables = false
            )
        }
        "logo" => {
            without!(
                DrawingSearch::new(&domains::Logo),
                DrawingSearch::portfolio,
                wrapping = false,
                counting = false
            )
        }
        "tower" => without!(
            DrawingSearch::new(&domains::Tower),
            DrawingSearch::portfolio,
            wrapping = false,
            counting = false
        ),
        _ => without!(
            Bidirectional::default(),
            standard,
            inverses = false,
            inherited_inverses = false,
            callbacks = false,
            branches = 0,
            concatenation = false,
            recursion = false
        ),
    };
    for (switch, portfolio) in variants {
        let answers = solve(
            &model.with_domain(Arc::new(Switched(setting.domain.clone(), portfolio))),
            &tasks,
            effort,
        )?;
        let second = tasks.iter().zip(&answers).filter(|(task, answer)| is_second(task, answer));
        println!("  without {switch}: {} + {} of {}", right(&answers), second.count(), tasks.len());
    }
    Ok(())
}

/// A domain with another portfolio.
struct Switched(Arc<dyn Domain>, Portfolio);

impl Domain for Switched {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn primitives(&self) -> Vec<Primitive> {
        self.0.primitives()
    }

    fn likelihood(&self) -> Likelihood {
        self.0.likelihood()
    }

    fn portfolio(&self) -> Portfolio {
        self.1.clone()
    }

    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        self.0.painter()
    }

    fn facts(&self, example: &Example) -> Vec<(&'static str, i64)> {
        self.0.facts(example)
    }
}

/// ARC's training tasks that are set aside, or the others.
fn puzzles(data: &Path, are_set_aside: bool) -> Result<Vec<Task>> {
    let ids = std::fs::read_to_string(data.join("arc/set-aside.txt"))?;
    let puzzles = Puzzles::read(&data.join("arc/training"))?.list;
    Ok(puzzles
        .iter()
        .filter(|puzzle| ids.contains(&puzzle.id) == are_set_aside)
        .filter_map(Puzzle::task)
        .collect())
}

/// Every other line of a set of string tasks, after skipping the `first`.
fn lines(data: &Path, set: &str, first: usize) -> Result<Vec<Task>> {
    let tasks = read_tasks(&data.join(format!("strings/{set}.jsonl")), &Likelihood::Exact)?;
    Ok(tasks.into_iter().skip(first).step_by(2).collect())
}

fn solve(model: &Model, tasks: &[Task], effort: Effort) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    model.solve_all(tasks, effort, &Resources::default(), |_, answer| answers.push(answer))?;
    Ok(answers)
}

/// A task without held-out outputs is right if it is solved.
fn right(answers: &[Answer]) -> usize {
    answers
        .iter()
        .filter(|answer| answer.program.is_ok() && answer.is_correct != Some(false))
        .count()
}

/// Whether the second prediction is the right one.
fn is_second(task: &Task, answer: &Answer) -> bool {
    let expected = task.test.iter().map(|held_out| &held_out.output);
    answer.rivals.first().is_some_and(|(_, predictions)| expected.eq(predictions))
}
