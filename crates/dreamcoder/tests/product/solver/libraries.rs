//! Bringing the original's libraries and tasks over.

use dreamcoder::compression::import_grammar;
use dreamcoder::domains;
use serde_json::json;

use super::{grammar, names};
use crate::{Scratch, utf16};

const REST: &str = "#(lambda (cdr (cdr $0)))";

#[test]
fn a_grammar_of_the_original_serves_as_a_library() {
    let (scratch, third) = (Scratch::new(), format!("#(lambda (car ({REST} $0)))"));
    let mut theirs = grammar(&[vec![third.clone(), REST.into()], names(&domains::List)].concat());
    theirs["productions"][0]["logProbability"] = json!(1.5);
    for content in [json!({"DSL": theirs, "frontiers": []}), theirs.clone()] {
        scratch.write("library.json", content.to_string());
        assert_eq!(scratch.text("run f1 [4,5,6] --domain list --library library.json"), "6\n");
    }
    let answers =
        scratch.json("solve four.jsonl --domain list --library library.json --steps 5000");
    assert_eq!(answers[1]["program"], format!("(lambda ({third} $0))"));

    // A method without sleeps keeps the library as it came.
    scratch.text("learn list --train four.jsonl --library library.json --method enumerate --steps 5000 --iterations 1 --out run");
    let stored = &scratch.read_json("run/run.json")["library"][1];
    assert_eq!((&stored["name"], &stored["log_weight"]), (&json!("f1"), &json!(1.5)));
    assert_eq!(scratch.text("run f1 [4,5,6] --model run"), "6\n");
    let learned = scratch
        .json("learn list --train four.jsonl --library library.json --steps 5000 --iterations 2");
    assert_eq!(learned[0]["train"]["solved"], 4);

    scratch.fails(
        "run 1 --domain text --library library.json",
        2,
        &["library.json", "`text`", "`*`"],
    );
    scratch.write("library.json", grammar(&["#(lambda (* $0 $0))"]).to_string());
    scratch.fails("learn text --library library.json", 2, &["`text`", "has no `*`"]);
}

#[test]
fn a_library_is_read_in_the_given_encoding() {
    let scratch = Scratch::new();
    scratch.write("library.json", utf16(&grammar(&[REST]).to_string(), u16::to_le_bytes));
    let line = "run f0 [4,5,6] --domain list --library library.json";
    scratch.fails(line, 2, &["library.json", "--encoding"]);
    assert_eq!(scratch.text(&format!("{line} --encoding utf-16le")), "[6]\n");
}

#[test]
fn partial_calls_in_inventions_are_made_whole() {
    let append = "#(lambda (lambda (fold $0 $1 (lambda (lambda (cons $1 $0))))))";
    let theirs = [
        "#(+ 1)",
        "#(lambda (+ 1 $0))",
        "#(lambda (map $0))",
        &format!("#(lambda ({append} (cdr $0)))"),
    ];
    let ours = import_grammar(&grammar(&theirs).to_string(), &domains::List).unwrap();
    let inventions: Vec<_> =
        ours.library().inventions().map(|(_, own)| own.body().to_string()).collect();
    assert_eq!(
        inventions,
        [
            "(lambda (+ 1 $0))",
            "(lambda (lambda (map (lambda ($2 $0)) $0)))",
            &format!("(lambda (lambda ({append} (cdr $1) $0)))"),
        ]
    );
}

#[test]
fn a_tower_may_be_given_by_its_plan() {
    let scratch = Scratch::new();
    let task = |name, output| json!({"name": name, "examples": [{"inputs": [], "output": output}]});
    let plan = task("plan", json!({"plan": [[0, 2, 6], [4, 2, 6], [2, 6, 2]]}));
    let blocks = task("blocks", json!({"blocks": [[-2, 3, 2, 6], [2, 3, 2, 6], [0, 7, 6, 2]]}));
    scratch.write_tasks("arches.jsonl", &[plan, blocks]);
    let answers = scratch.json("solve arches.jsonl --domain tower --steps 20000");
    assert!(answers[0]["solved"] == true && answers[0]["program"] == answers[1]["program"]);
}

#[test]
fn inventions_that_explode_when_inlined_are_refused() {
    let scratch = Scratch::new();
    let doubling = (0..40)
        .fold("#(lambda $0)".to_owned(), |inner, _| format!("#(lambda ({inner} (+ $0 $0)))"));
    scratch.write("library.json", grammar(&[doubling]).to_string());
    scratch.fails(
        "run 1 --domain list --library library.json",
        2,
        &["production 1: it is too large"],
    );
}
