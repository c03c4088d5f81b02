use dreamcoder_formats::parse_tasks;
use dreamcoder_language::task::{MAX_TASK_VALUES, Obstacle};
use dreamcoder_language::{Grammar, Likelihood, Solution, Task};
use serde_json::json;

use crate::library;

const SUM: &str = r#"{"name": "sum", "type": "list(int) -> int", "examples": [{"inputs": [[1, 2]], "output": 3}]}"#;

fn parse(text: &str) -> Result<Vec<Task>, String> {
    parse_tasks(text, "f", &Likelihood::Exact).map_err(|error| error.to_string())
}

#[test]
fn other_spellings_give_the_same_task() {
    let pretty = serde_json::to_string_pretty(&SUM.parse::<serde_json::Value>().unwrap()).unwrap();
    for text in [
        format!("\r\n{SUM}\r\n\r\n"),
        format!("[\n{SUM}\n]"),
        pretty,
        SUM.replace(r#""type": "list(int) -> int""#, r#""note": [1], "test": null"#),
        SUM.replace('3', "3.0"),
        SUM.replace("name", "Name").replace("inputs", "INPUTS"),
    ] {
        assert_eq!(parse(&text), Ok(parse(SUM).unwrap()), "{text}");
    }
}

#[test]
fn faults_are_named_with_line_and_task() {
    let other = SUM.replace("sum", "other");
    for (second, problem) in [
        (other[..60].to_owned(), "broken JSON"),
        (other.replace("]}", "]"), "broken JSON"),
        (other.replace('3', "true"), "example 1: output: expected int, found true"),
        (other.replace('2', "2.5"), "example 1: input 1: expected int, found 2.5"),
        (
            other.replace('3', "4611686018427387904"),
            "example 1: output: 4611686018427387904 is out of range",
        ),
        (other.replace('3', "1e30"), "example 1: output: 1e+30 is out of range"),
        (
            other.replace("[[1, 2]]", "[1, 2]"),
            "example 1: \"inputs\" lists 2 value(s), but list(int) -> int takes 1",
        ),
        (other.replace("output", "result"), "missing field `output`"),
        (other.replace("list(int)", "list(int"), "its type: expected `)`"),
        (other.replace("-> int", "-> t0"), "examples cannot hold the type t0"),
        (
            other.replace("]}", r#"], "test": [{"inputs": ["x"]}]}"#),
            "test example 1: input 1: expected list(int)",
        ),
        (other.replace("1, 2", &"[".repeat(9_999)), "broken JSON"),
        (other.replace("1, ", &"1, ".repeat(MAX_TASK_VALUES)), "it holds more than"),
        (r#"{"name": "other", "examples": []}"#.into(), "it has no examples"),
        (
            r#"{"name": "other", "examples": [{"inputs": [[]], "output": 0}]}"#.into(),
            "its examples only show the type list(t0) -> int",
        ),
    ] {
        let message =
            parse(&format!("{SUM}\n\n{second}\n{}\n", SUM.replace("sum", "last"))).unwrap_err();
        assert!(message.starts_with(&format!("f, line 3, task \"other\": {problem}")), "{message}");
    }
    let repeated = "f, line 3, task \"sum\": the name is repeated: it is first used on line 2";
    assert_eq!(parse(&format!("[\n{SUM},\n{SUM}]")).unwrap_err(), repeated);
    for empty in ["", " \n", "[]"] {
        assert_eq!(parse(empty).unwrap_err(), "f: the file is empty: it holds no tasks");
    }
}

#[test]
fn a_sygus_example_is_a_repeat_however_its_reals_are_written() {
    let formulas = ["(= (f 2) 0)", "(= (f 2.0) 0.0)", "(= (f (/ 4 2)) (- 0))"].join(" ");
    let text = format!("(synth-fun f ((x Real)) Real) (constraint (and {formulas}))");
    let examples = json!(parse(&text).unwrap()[0].examples);
    assert_eq!(examples, json!([{"inputs": [2.0], "output": 0.0}]));
}

#[test]
fn too_many_sygus_parameters_are_named_with_their_line() {
    let text = format!("\n(synth-fun f ({}) Int)", "(x Int)".repeat(33));
    assert_eq!(parse(&text).unwrap_err(), "f, line 2: it has more than 32 inputs");
}

#[test]
fn obstacles_show_without_searching() {
    let obstacle = |task: Result<Task, _>| task.unwrap().obstacle(&library(), &Likelihood::Exact);
    assert_eq!(obstacle(Task::from_pairs("", [(1, 2), (3, 4), (1, 2)])), None);
    assert_eq!(
        obstacle(Task::from_pairs("", [(1, 2), (3, 4), (3, 5)])),
        Some(Obstacle::Contradiction(2, 3))
    );
    assert_eq!(obstacle(Task::from_pairs("", [("ab", ["b"])])), None);
    assert_eq!(obstacle(Task::from_pairs("", [(1, [[true]])])), None);
    assert_eq!(obstacle(Task::from_pairs("", [(1, "")])), None);
    let text = "char".parse().unwrap();
    assert_eq!(obstacle(Task::from_pairs("", [(1, "one")])), Some(Obstacle::Unreachable(text)));
}

#[test]
fn held_out_outputs_may_be_missing() {
    let tests = r#"], "test": [{"inputs": [[5]], "output": 5}, {"inputs": [[]]}]}"#;
    let task = &parse(&SUM.replace("]}", tests)).unwrap()[0];
    let predictions = task.predictions(&library().parse("(lambda (car $0))").unwrap(), &library());
    assert_eq!(predictions, [Some(json!(5)), None]);
    assert_eq!(task.accepts(&predictions, &Likelihood::Exact), Some(true));
    assert_eq!(task.accepts(&[None, None], &Likelihood::Exact), Some(false));
    assert_eq!(parse(SUM).unwrap()[0].accepts(&[], &Likelihood::Exact), None);
}

#[test]
fn a_long_program_for_a_few_bits_is_doubtful() {
    let is_doubtful = |program: &str, task: &Task| {
        let program = library().parse(program).unwrap();
        let log_prior =
            Grammar::uniform(library()).log_probability(&program, &task.request).unwrap();
        Solution { program, log_prior, log_likelihood: 0.0 }
            .is_doubtful(task.evidence(&library(), &Likelihood::Exact))
    };
    let long = "(λ (x) (is-prime (+ (* x (+ x x)) (mod (* x x) (+ 1 (+ x 1))))))";
    let coin_flips = |count| Task::from_pairs("", (0..count).map(|n| (n, n % 2 == 0))).unwrap();
    assert!(is_doubtful(long, &coin_flips(15)));
    assert!(!is_doubtful(long, &coin_flips(100)));
    assert!(!is_doubtful("(λ (x) (is-prime x))", &coin_flips(15)));
    assert!(is_doubtful(
        long,
        &Task::from_pairs("", (0..100).map(|n| (n % 4, n % 2 == 0))).unwrap()
    ));
}
