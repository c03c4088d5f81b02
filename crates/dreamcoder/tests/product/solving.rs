//! `solve`, `run` and `check`.

use serde_json::json;

use crate::{Scratch, noise, task};

#[test]
fn solutions_run_as_printed() {
    let scratch = Scratch::new();
    let mut sum = task(
        "sum",
        [(json!([1, 2]), 3), (json!([]), 0), (json!([9, 4, 17]), 30), (json!([5, 5, 8, 1]), 19)],
    );
    sum["test"] = json!([{"inputs": [[1, 2, 3]], "output": 6}, {"inputs": [[40, 2]]}]);
    scratch.write_tasks("sum.jsonl", &[sum]);
    for search in ["fast", "top-down"] {
        let line = format!("solve sum.jsonl --domain list --steps 200000 --search {search}");
        let answer = &scratch.json(&line)[0];
        assert_eq!(
            [&answer["solved"], &answer["correct"], &answer["predictions"]],
            [&json!(true), &json!(true), &json!([6, 42])]
        );
        assert!(answer["steps"].as_u64() > Some(0) && answer["seconds"].is_f64());

        let text = scratch.text(&line);
        let (readable, predictions) = text.strip_prefix("sum: ").unwrap().split_once('\n').unwrap();
        assert!(
            readable.starts_with("(λ (xs) (fold xs 0") && predictions == "  [40,2] -> 42\n",
            "{text}"
        );
        for program in [answer["program"].as_str().unwrap(), readable] {
            assert_eq!(scratch.text(&format!("run '{program}' [10,20] --domain list")), "30\n");
        }
    }
}

#[test]
fn unsolved_tasks_say_why_and_the_others_go_on() {
    let scratch = Scratch::new();
    let tasks = [
        noise("noise"),
        task("torn", [(1, 2), (1, 3)]),
        task("words", [(1, "one")]),
        task("next", [(1, 2), (7, 8)]),
    ];
    scratch.write_tasks("mixed.jsonl", &tasks);
    let reasons = [
        "out of steps after 5000 candidates",
        "examples 1 and 2 contradict",
        "no primitive can produce the type char",
    ];

    let answers = scratch.json("solve mixed.jsonl --domain list --steps 5000");
    let learned = &scratch
        .json("learn list --train mixed.jsonl --steps 5000 --iterations 1 --method enumerate")[0];
    for (answer, reason) in answers.iter().zip(reasons) {
        assert!(
            answer["solved"] == false && answer["program"].is_null() && answer["correct"].is_null()
        );
        assert!(answer["reason"].as_str().unwrap().contains(reason), "{answer}");
        assert_eq!(learned["unsolved"][answer["name"].as_str().unwrap()], answer["reason"]);
    }
    assert_eq!(
        (&answers[3]["solved"], &learned["train"]),
        (&json!(true), &json!({"tasks": 4, "solved": 1}))
    );

    scratch.fails(
        "check mixed.jsonl --domain list",
        1,
        &["mixed.jsonl", "\"torn\"", reasons[1], reasons[2], "2 of 4"],
    );
    assert_eq!(
        scratch.text("check four.jsonl --domain list"),
        "four.jsonl: 4 tasks, nothing wrong\n"
    );
}

#[test]
fn names_and_held_out_outputs_do_not_steer_the_search() {
    let scratch = Scratch::new();
    let answer = |name: &str, output: i64| {
        let mut task = task(name, [(2, 4)]);
        task["test"] = json!([{"inputs": [3], "output": output}]);
        scratch.write_tasks("one.jsonl", &[task]);
        scratch.json("solve one.jsonl --domain list --steps 10000").remove(0)
    };
    let (double, square) = (answer("double", 6), answer("square", 9));
    assert_eq!((&double["program"], &double["steps"]), (&square["program"], &square["steps"]));
    assert_ne!(double["correct"], square["correct"]);
}

#[test]
fn run_takes_any_well_typed_program() {
    let scratch = Scratch::new();
    assert_eq!(scratch.text("run --domain list '(lambda (lambda (- $1 $0)))' -3 4"), "-7\n");
    assert_eq!(
        scratch.text("run '(map #(lambda (cdr $0)))' '[\"abc\", \"de\"]' --domain list"),
        "[\"bc\",\"e\"]\n"
    );
    assert_eq!(scratch.text("run empty --domain list"), "[]\n");
    scratch.fails("run car [] --domain list", 1, &["fails on these inputs"]);
    scratch.fails("run range 99999999999 --domain list", 1, &["limit"]);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let scratch = Scratch::new();
    scratch
        .write_tasks("many.jsonl", &(0..2_000).map(|n| noise(&n.to_string())).collect::<Vec<_>>());
    let mut child = scratch.command("solve many.jsonl --domain list --time 200ms").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
