//! Drawings and towers through the commands.

use std::fs;

use serde_json::{Value as Json, json};

use crate::Scratch;

fn picture(name: &str, output: Json) -> Json {
    json!({"name": name, "examples": [{"inputs": [], "output": output}]})
}

#[test]
fn impossible_targets_are_reported_and_the_others_go_on() {
    let scratch = Scratch::new();
    let arch = json!({"blocks": [[-2, 3, 2, 6], [0, 7, 6, 2], [2, 3, 2, 6]]});
    let corner = json!({"segments": [[3.5, 4.0, 5.5, 4.0], [5.5, 4.0, 5.5, 5.0]]});
    for (domain, possible, impossible, reason) in [
        ("tower", arch, json!({"blocks": [[0, 7, 6, 2]]}), "physically impossible"),
        ("logo", corner, json!({"segments": [[0, 0, 10, 0]]}), "off the canvas"),
    ] {
        scratch.write_tasks(
            "two.jsonl",
            &[picture("no", impossible), picture("yes", possible.clone())],
        );
        let answers = scratch.json(&format!("solve two.jsonl --domain {domain} --steps 50000"));
        assert!(answers[0]["reason"].as_str().unwrap().contains(reason));
        let program = answers[1]["program"].as_str().unwrap();
        assert_eq!(
            scratch.text(&format!("run '{program}' --domain {domain}")).trim(),
            possible.to_string()
        );
        scratch.fails(&format!("check two.jsonl --domain {domain}"), 1, &["\"no\"", reason]);
    }
}

#[test]
fn run_draws_a_call_with_numbers_and_programs_as_arguments() {
    let scratch = Scratch::new();
    let polygon =
        "'(λ (n k l) (logo_forLoop n (λ (i k) (logo_FWRT l (logo_DIVA logo_UA n) k)) k))'";
    let square = json!({"segments": [[3.0, 3.0, 6.0, 3.0], [6.0, 3.0, 6.0, 6.0], [6.0, 6.0, 3.0, 6.0], [3.0, 6.0, 3.0, 3.0]]});
    for (inputs, file) in [("4 3.0", "a.svg"), ("4 '(logo_MULL logo_UL 3)'", "a.png")] {
        let printed = scratch.text(&format!("run {polygon} {inputs} --domain logo --out {file}"));
        assert_eq!(printed.trim(), square.to_string());
    }
    assert!(
        fs::read_to_string(scratch.path("a.svg")).unwrap().contains("M3,6 L6,6 L6,3 L3,3 L3,6")
    );
    assert!(fs::read(scratch.path("a.png")).unwrap().starts_with(b"\x89PNG"));

    scratch.fails(&format!("run {polygon} 4 30 --domain logo"), 1, &["leaves the canvas"]);
    scratch.fails(&format!("run {polygon} 4 --domain logo"), 2, &["there are 1 inputs"]);
    scratch.fails(&format!("run {polygon} 4.5 1 --domain logo"), 2, &["expected int"]);
    scratch.fails("run 1x3 --domain tower --out a.gif", 2, &[".svg or .png"]);
    scratch.fails("run 1 --domain list --out a.svg", 2, &["no pictures"]);
}

#[test]
fn learning_to_draw_invents_routines_that_shorten_the_search() {
    let scratch = Scratch::new();
    let run = &scratch.json("learn logo --steps 40000 --iterations 3 --out run --test-time 1ms")[0];
    let types: Vec<_> =
        run["library"].as_array().unwrap().iter().map(|f| f["type"].as_str().unwrap()).collect();
    assert!(
        types.iter().any(|ty| ty.contains("(turtle -> turtle)") && ty.contains("int")),
        "{types:?}"
    );
    assert!(
        types
            .iter()
            .any(|ty| ty.contains("tlength") && ty.contains("int") && ty.ends_with("turtle")),
        "{types:?}"
    );

    let solved = |language: &str| {
        let answers = scratch.json(&format!("solve run/test.jsonl {language} --steps 1500"));
        answers.iter().filter(|answer| answer["solved"] == true).count()
    };
    let (after, before) = (solved("--model run"), solved("--domain logo"));
    assert!(after >= before + 4, "{after} against {before}");
}
