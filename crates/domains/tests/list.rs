//! The list domain's language and bundled tasks.

use std::collections::HashSet;

use dreamcoder_domains::List;
use dreamcoder_language::task::parse_tasks;
use dreamcoder_language::{Domain, Library, Likelihood};

#[test]
fn the_language_is_the_papers() {
    let names: Vec<_> =
        List.primitives().iter().map(|primitive| primitive.name().to_owned()).collect();
    let expected = "0 1 + - if empty cons car cdr empty? length index range map fold unfold * mod gt? eq? is-prime is-square";
    assert_eq!(names.join(" "), expected);
}

#[test]
fn bundled_tasks_are_valid_distinct_and_always_the_same() {
    let (sets, library) = (List.bundled_tasks(), Library::of(&List).unwrap());
    assert!(sets.train.len() > 80 && sets.test.len() > 30);
    assert_eq!(sets.train, List.bundled_tasks().train);

    let tasks = [sets.train, sets.test].concat();
    let file = serde_json::to_string(&tasks).unwrap();
    assert_eq!(parse_tasks(&file, "bundled", &Likelihood::Exact).unwrap(), tasks);
    for task in &tasks {
        assert_eq!(task.obstacle(&library, &Likelihood::Exact), None, "{}", task.name);
        let outputs: HashSet<_> = task.examples.iter().map(|example| &example.output).collect();
        assert!(outputs.len() > 1, "{} is constant", task.name);
    }
}
