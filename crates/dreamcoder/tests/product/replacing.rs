//! A command replaces only files of its own kind, and no answer by a worse one.

use serde_json::{Value as Json, json};

use crate::Scratch;

const NOTES: &str = "my notes\n";
const NAMES: &str = "name,last\nAda Byron,Byron\nAlan Turing,Turing\nJo March,\n";
const ARC: &str = "arc --unlearned --steps 20000 --threads 1";

fn with_puzzles() -> Scratch {
    let scratch = Scratch::new();
    let pair = |color: u8| json!({"input": [[color, 0], [1, 2]], "output": [[1, 2], [color, 0]]});
    let puzzle = json!({"train": [pair(3), pair(4)], "test": [pair(5)]});
    ["a.json", "b.json"].into_iter().for_each(|name| scratch.write(name, puzzle.to_string()));
    scratch.write("names.csv", NAMES);
    scratch
}

#[test]
fn a_file_of_another_kind_is_kept_and_a_command_can_be_repeated() {
    let scratch = with_puzzles();
    let tower = "run '(λ (k) (1x3 k))' --domain tower --out";
    for (line, file) in [
        (format!("{ARC} a.json --out"), "notes.md"),
        (format!("{ARC} a.json --html"), "page.html"),
        ("fill names.csv --column last --out".into(), "other.csv"),
        (tower.into(), "mine.svg"),
        (tower.into(), "mine.png"),
    ] {
        scratch.write(file, NOTES);
        scratch.fails(&format!("{line} {file}"), 2, &[file, "--overwrite"]);
        assert_eq!(scratch.read(file), NOTES);
        scratch.text(&format!("{line} {file} --overwrite"));
        scratch.text(&format!("{line} {file}"));
        scratch.write(file, "");
        scratch.text(&format!("{line} {file}"));
        assert!(scratch.path(file).metadata().unwrap().len() > 40);
    }
    scratch.write("other.csv", "name,last,more\n");
    scratch.fails("fill names.csv --column last --out other.csv", 2, &["these columns"]);
    scratch.fails("fill names.csv --column last --out new.XLSX --overwrite", 2, &["workbook"]);
    assert!(!scratch.path("new.XLSX").exists());
}

#[test]
fn the_default_submission_never_replaces_that_of_other_tasks() {
    let scratch = with_puzzles();
    scratch.text(&format!("{ARC} a.json"));
    let first = scratch.read("submission.json");
    for line in [format!("{ARC} b.json"), ARC.into()] {
        scratch.fails(&line, 2, &["submission.json", "for these tasks"]);
    }
    scratch.text(&format!("{ARC} a.json"));
    assert_eq!(scratch.read("submission.json"), first);
    scratch.text(&format!("{ARC} b.json --out submission.json"));
    assert_eq!(scratch.read("submission.json"), first.replace("\"a\"", "\"b\""));
}

#[cfg(unix)]
#[test]
fn a_stopped_repeat_leaves_no_worse_answers() {
    use std::io::{BufRead, BufReader};

    let scratch = with_puzzles();
    let tasks = json!({"a": scratch.read_json("a.json"), "b": crate::arc::noise()});
    scratch.write("both.json", tasks.to_string());
    let attempt = json!([{"attempt_1": [[7]], "attempt_2": [[8]]}]);
    for signal in ["KILL", "INT"] {
        scratch.write("submission.json", json!({"b": attempt}).to_string());
        let mut child =
            scratch.command("arc both.json --unlearned --time 10m --threads 1").spawn().unwrap();
        let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
        said.find(|line| line.as_ref().unwrap().starts_with("[1/2]")).unwrap().unwrap();
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        child.wait().unwrap();
        let left: Json = scratch.read_json("submission.json");
        assert!(left["b"] == attempt && left["a"].is_array(), "{left}");
    }
}

/// The command reads the table from a pipe, so it is sure to be running when the file is saved.
#[cfg(unix)]
#[test]
fn an_edit_made_meanwhile_is_not_lost() {
    use std::io::Write;

    let scratch = with_puzzles();
    let made = std::process::Command::new("mkfifo").arg(scratch.path("pipe")).status();
    assert!(made.unwrap().success());
    let child = scratch.command("fill pipe --column last --out names.csv").spawn().unwrap();
    let mut pipe = std::fs::File::create(scratch.path("pipe")).unwrap();
    let edited = format!("{NAMES}Li Wen,\n");
    scratch.write("names.csv", &edited);
    pipe.write_all(NAMES.as_bytes()).unwrap();
    drop(pipe);
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("changed by another program"));
    assert_eq!((output.status.code(), scratch.read("names.csv")), (Some(2), edited));
}
