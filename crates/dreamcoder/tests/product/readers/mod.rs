//! Every reader takes files as people save them, and refuses quickly what is past its limits.

mod fuzzing;
mod sygus;

use std::fs::{self, File};
use std::time::{Duration, Instant};

use dreamcoder::{Likelihood, Task, parse_tasks};
use serde_json::{Value as Json, json};

use crate::{Scratch, utf16};

fn parse(text: &str) -> Result<Vec<Task>, String> {
    parse_tasks(text, "f", &Likelihood::Exact).map_err(|error| error.to_string())
}

/// A command with `FILE` in it, and a file for it, for each reader. Each file has an accent.
fn samples() -> Vec<(&'static str, String)> {
    let pretty = |json: Json| serde_json::to_string_pretty(&json).unwrap();
    let task = |name| crate::task(name, [("été", "té"), ("ab", "b")]);
    let pair = |a, b| json!({"input": [[a, b]], "output": [[b, a]]});
    let puzzles = json!({"café": {"train": [pair(1, 2), pair(3, 4)], "test": [pair(5, 6)]}});
    let mut request = crate::solver::twice_plus_one();
    (request["tasks"][0]["name"], request["upperBound"]) = (json!("café"), json!(6));
    vec![
        ("solve FILE --domain text --steps 2000", format!("{}\n{}\n", task("café"), task("b"))),
        ("solve FILE --domain text --steps 2000", pretty(json!([task("café")]))),
        (
            "solve FILE --domain text --steps 2000",
            format!("; café\n{}", sygus::REST[1].replace("rest", "resté")),
        ),
        ("solve FILE --domain list --steps 2000", LIST_TASKS.replace("head", "tête")),
        ("solve FILE --domain arc --steps 2000", pretty(puzzles.clone())),
        ("arc FILE --unlearned --steps 2000 --out /dev/stdout", pretty(puzzles)),
        ("compress FILE", pretty(json!(["(f (g café a))", "(f (g café b))"]))),
        ("solver FILE", pretty(request)),
    ]
}

#[cfg(unix)]
#[test]
fn files_are_read_as_people_save_them() {
    let scratch = Scratch::new();
    for (command, text) in samples() {
        let line = |file: &str| command.replace("FILE", &format!("'{file}'"));
        scratch.write("clean", &text);
        let expected = scratch.text(&line("clean"));
        assert!(expected.contains(['é', 'ê']), "{expected}");

        let (marked, name) =
            (format!("\u{feff}{}", text.replace('\n', "\r\n")), "my tâches (1).TXT");
        let latin: Vec<u8> = text.chars().map(|c| c as u8).collect();
        for (bytes, flags) in [
            (marked.clone().into_bytes(), ""),
            (utf16(&marked, u16::to_le_bytes), ""),
            (utf16(&marked, u16::to_be_bytes), "--encoding latin1"),
            (text.replace('\n', "\r").into_bytes(), ""),
            (format!("\n \t\n{}\n\n", text.replace('\n', " \n\n")).into_bytes(), ""),
            (latin.clone(), "--encoding Windows-1252"),
            (utf16(&text, u16::to_le_bytes), "--encoding utf-16le"),
        ] {
            scratch.write(name, bytes);
            assert_eq!(scratch.text(&format!("{} {flags}", line(name))), expected);
        }
        scratch.write(name, utf16(&marked, u16::to_le_bytes));
        let piped =
            scratch.command(&line("-")).stdin(File::open(scratch.path(name)).unwrap()).output();
        assert_eq!(String::from_utf8(piped.unwrap().stdout).unwrap(), expected);

        let accent = 1 + text.lines().position(|line| !line.is_ascii()).unwrap();
        scratch.write(name, latin);
        scratch.fails(
            &line(name),
            2,
            &[&format!("{name}, line {accent}:"), "--encoding", "windows-1252"],
        );
        scratch.write(name, utf16(&text, u16::to_le_bytes));
        scratch.fails(&line(name), 2, &[name, "--encoding", "utf-16le"]);
    }
    scratch.fails("check four.jsonl --domain list --encoding klingon", 2, &["--encoding"]);
}

#[test]
fn files_with_byte_order_marks_can_be_joined() {
    let [a, b] = ["a", "b"].map(|name| format!("{}\r\n", crate::task(name, [(1, 2)])));
    assert_eq!(parse(&format!("\u{feff}{a}\u{feff}{b}")), Ok(parse(&format!("{a}{b}")).unwrap()));
}

const LIST_TASKS: &str = r#"[{"type": {"input": "list-of-int", "output": "int"}, "name": "head",
    "examples": [{"i": [4, 7], "o": 4}, {"i": [2], "o": 2}]},
  {"type": {"input": "int", "output": "list-of-list-of-bool"}, "name": "none", "examples": [{"i": 1, "o": []}]}]"#;

#[test]
fn the_originals_list_tasks_are_a_task_file() {
    let ours = r#"{"name": "head", "examples": [{"inputs": [[4, 7]], "output": 4}, {"inputs": [[2]], "output": 2}]}
        {"name": "none", "type": "int -> list(list(bool))", "examples": [{"inputs": [1], "output": []}]}"#;
    assert_eq!(parse(LIST_TASKS), Ok(parse(ours).unwrap()));
    for (from, to, message) in [
        (r#""o": 2"#, r#""out": 2"#, "f, line 2, task \"head\": missing field `o`"),
        (r#""i": 1"#, r#""i": [1]"#, "f, line 3, task \"none\": example 1: input 1: expected int"),
        ("-bool", "-cats", "f, line 3, task \"none\": examples cannot hold the type"),
    ] {
        let found = parse(&LIST_TASKS.replace(from, to)).unwrap_err();
        assert!(found.starts_with(message), "{found}");
    }
}

#[test]
fn input_past_a_limit_is_refused_quickly() {
    let scratch = Scratch::new();
    let examples = |all: &str| format!(r#"{{"examples": [{all}{{"inputs": [0], "output": 0}}]}}"#);
    let constraints: String =
        (0..100_001).map(|n| format!("(constraint (= (f {n}) 0))\n")).collect();
    let (open, close) = ("(".repeat(1_000_000), "[".repeat(1_000_000));
    for (command, text, message) in [
        (
            "check",
            examples(&r#"{"inputs":[],"output":0},"#.repeat(200_000)),
            "more than 200000 examples",
        ),
        (
            "check",
            examples(&format!(r#"{{"inputs": [[{}0]], "output": 0}},"#, "0,".repeat(10_000_000))),
            "more than 200000 values",
        ),
        (
            "check",
            examples(&format!(r#"{{"inputs": {close}{}, "output": 0}},"#, "]".repeat(1_000_000))),
            "recursion limit",
        ),
        ("check", format!(r#"{{"type": "{open}", "examples": []}}"#), "nested more than 200 deep"),
        ("check", open.clone(), "line 1: nested more than 200 deep"),
        ("check", format!("(constraint {})", "0 ".repeat(2_000_000)), "more than 1000000 parts"),
        (
            "check",
            format!("(synth-fun f ((n Int)) Int)\n{constraints}"),
            "line 100002: the examples hold more than 200000 values",
        ),
        ("compress", close.clone(), "recursion limit"),
        ("compress", format!("[\"{open}\"]"), "nested more than 200 deep"),
    ] {
        scratch.write("big", text);
        let start = Instant::now();
        scratch.fails(&format!("{command} big --domain list"), 2, &["big", message]);
        assert!(start.elapsed() < Duration::from_secs(5), "{message}");
    }
    let pair = json!({"input": [[1]], "output": [[2]]});
    scratch.write("big", json!({"train": vec![&pair; 1_000], "test": [pair]}).to_string());
    for command in ["arc big", "check big --domain arc"] {
        scratch.fails(command, 2, &["big, task \"big\"", "more than 1000 pairs"]);
    }
    File::create(scratch.path("big")).unwrap().set_len(1 << 30).unwrap();
    for command in
        ["check big --domain list", "arc big", "compress big", "compression big", "solver big"]
    {
        scratch.fails(command, 2, &["big: the file is larger than 64 MiB"]);
    }
    fs::create_dir(scratch.path("empty")).unwrap();
    scratch.fails("check empty --domain list", 2, &["empty: the folder has no .sl files"]);
}
