//! The Rust API, on a domain of the user's own.

use std::sync::Arc;

use dreamcoder::{
    Domain, Effort, Error, Event, Folder, Plan, Primitive, Resources, Run, Settings, Task,
    TaskSets, domains,
};

#[path = "../../examples/tunes.rs"]
mod tunes;
#[path = "../../examples/words.rs"]
mod words;

struct Polynomials;

impl Domain for Polynomials {
    fn name(&self) -> &str {
        "polynomials"
    }

    fn primitives(&self) -> Vec<Primitive> {
        vec![
            Primitive::constant("one", 1),
            Primitive::function("add", i64::checked_add),
            Primitive::function("mul", i64::checked_mul),
        ]
    }
}

fn task(function: impl Fn(i64) -> i64) -> Task {
    Task::from_pairs(&function(9).to_string(), (2..12).map(|x| (x, function(x)))).unwrap()
}

fn quartics() -> Run {
    let train =
        (0..4).flat_map(|k| [task(|x| (x + k).pow(4)), task(|x| x.pow(4) + k + 1)]).collect();
    Run::new(Arc::new(Polynomials), TaskSets { train, test: Vec::new() }, Settings::default())
        .unwrap()
}

#[test]
fn the_example_runs() {
    words::main().unwrap();
}

#[test]
fn an_own_domain_learns_saves_and_loads() {
    let (scratch, mut run) = (tempfile::tempdir().unwrap(), quartics());
    let folder = Folder::create(scratch.path(), false).unwrap();
    run.learn(Plan::counted(3, 500_000), &Resources::default(), Some(&folder), |_| {}).unwrap();

    let loaded = Run::open(scratch.path(), &[Arc::new(Polynomials)]).unwrap();
    assert_eq!(loaded.beams(), run.beams());
    let (new, effort) = (task(|x| (x.pow(4) + x).pow(4) % (1 << 61)), Effort::Steps(100_000));
    assert!(loaded.model().solve(&new, effort).program.is_ok());
    assert!(loaded.model().unlearned().solve(&new, effort).program.is_err());
    assert!(
        Run::open(scratch.path(), &domains::all())
            .is_err_and(|error| error.to_string().contains("`polynomials`"))
    );
}

#[test]
fn an_interrupt_leaves_the_last_whole_cycle() {
    let (mut run, resources) = (quartics(), Resources::default());
    let stopped = run.learn(Plan::counted(5, 10_000), &resources, None, |event| {
        if let Event::Began(2, _) = event {
            resources.interrupt.raise();
        }
    });
    assert!(matches!(stopped, Err(Error::Interrupted)) && run.cycles().len() == 1);
}

#[test]
fn a_run_without_limits_ends_once_it_has_settled() {
    let tasks = TaskSets { train: vec![task(|x| x + 1), task(|x| x * x)], test: Vec::new() };
    let mut run = Run::new(Arc::new(Polynomials), tasks, Settings::default()).unwrap();
    run.learn(Plan { steps: Some(10_000), ..Plan::default() }, &Resources::default(), None, |_| {})
        .unwrap();
    assert_eq!((run.solved(), run.cycles().len()), (2, 3));
}

#[test]
fn the_tutorial_learns_a_library_and_leaves_a_report() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(tunes::learn(folder.path()).unwrap(), "(λ (xs) (f1 (f0 (f1 xs))))");
    let report = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(report.contains("data:image/svg+xml"));
}
