//! Whatever is malformed gets status 2 and a message that says where.

use std::fs;

use crate::Scratch;

#[test]
fn a_bad_task_file_is_refused_by_every_command() {
    let scratch = Scratch::new();
    let good = fs::read_to_string(scratch.path("four.jsonl")).unwrap();
    for (content, place) in [
        (
            good.replace("\"output\":1}", "\"output\":1"),
            "bad.jsonl, line 2, task \"third\": broken JSON",
        ),
        (
            good.replace("\"output\":2", "\"output\":[2]"),
            "bad.jsonl, line 2, task \"third\": example 3",
        ),
        (
            good.replace("\"output\":3", "\"output\":99999999999999999999"),
            "line 4, task \"first plus one\"",
        ),
        (
            good.replace("length", "second"),
            "bad.jsonl, line 3, task \"second\": the name is repeated",
        ),
        (String::new(), "bad.jsonl: the file is empty"),
    ] {
        scratch.write("bad.jsonl", content);
        for command in [
            "check bad.jsonl --domain list",
            "solve bad.jsonl --domain list",
            "learn list --train bad.jsonl",
            "learn list --test bad.jsonl",
        ] {
            scratch.fails(command, 2, &[place]);
        }
    }
    scratch.fails("solve nowhere.jsonl --domain list", 2, &["nowhere.jsonl"]);
    assert!(!scratch.path("runs").exists());
}

#[test]
fn senseless_options_are_refused() {
    let scratch = Scratch::new();
    let options = "--time -5s, --time 0s, --time 5, --time 9999years, --test-time soon, --steps 0, --steps -1, \
        --iterations 0, --threads 0, --threads -2, --threads 99999, --memory 1kB, --memory -1GB, --memory lots, \
        --seed -1, --batch 0, --method magic, --search sideways, --steps 5 --time 5s";
    for option in options.split(", ") {
        scratch.fails(&format!("learn list {option}"), 2, &[option.split(' ').next().unwrap()]);
    }
    scratch.fails("learn lists", 2, &["list"]);
    scratch.fails("solve four.jsonl", 2, &["--domain", "--model"]);
}

#[test]
fn run_refuses_what_it_cannot_read() {
    let scratch = Scratch::new();
    for (arguments, problem) in [
        ("'(lambda (triple $0))' 1", "unknown name `triple` at character 10"),
        ("'(car 1)'", "ill typed"),
        ("car", "there are 0 inputs"),
        ("length [] []", "there are 2 inputs"),
        ("car true", "input 1 has type bool"),
        ("car [1,true]", "expected int, found true"),
        ("car [1,", "input 1 is not JSON"),
        ("range 1e99", "out of range"),
    ] {
        scratch.fails(&format!("run {arguments} --domain list"), 2, &[problem]);
    }
}
