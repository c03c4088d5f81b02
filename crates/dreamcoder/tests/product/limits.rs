//! Time and memory limits hold. The margins are generous, since tests share the computer.

use std::fs::{self, File};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::{Scratch, noise, task};

/// The exit status, the seconds and, where the system tells, the peak bytes of a command.
fn watch(scratch: &Scratch, line: &str) -> (Option<i32>, f64, u64) {
    let (start, mut peak) = (Instant::now(), 0);
    let [out, err] = ["printed", "said"].map(|name| File::create(scratch.path(name)).unwrap());
    let mut child = scratch.command(line).stdout(out).stderr(err).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse().ok());
        peak = peak.max(1024 * kilobytes.unwrap_or(0u64));
        std::thread::sleep(Duration::from_millis(5));
    }
    (child.wait().unwrap().code(), start.elapsed().as_secs_f64(), peak)
}

/// The same for a command that succeeds, with its JSON lines in place of the status.
fn measure(scratch: &Scratch, line: &str) -> (Vec<Json>, f64, u64) {
    let (status, seconds, peak) = watch(scratch, &format!("{line} --json"));
    assert!(status == Some(0) && (peak > 0 || !cfg!(target_os = "linux")));
    let printed = fs::read_to_string(scratch.path("printed")).unwrap();
    (printed.lines().map(|line| line.parse().unwrap()).collect(), seconds, peak)
}

#[test]
fn junk_for_arc_is_refused_without_being_built() {
    let (scratch, junk) = (Scratch::new(), format!("[{}0]", "0,".repeat(3_000_000)));
    fs::create_dir(scratch.path("all")).unwrap();
    let pair = json!({"input": [[1]], "output": [[2]]});
    scratch.write("a.json", json!({"train": [pair], "test": [pair]}).to_string());
    for (line, file, message) in [
        ("arc all/j.json", "JUNK", "expected a task"),
        ("arc all", r#"{"a": JUNK}"#, "expected a task"),
        ("arc all", r#"{"a": {"train": JUNK}}"#, "more than 1000 pairs"),
        ("check all/j.json --domain arc", r#"{"train": [{"input": [JUNK]}]}"#, "100 by 100"),
        ("check all/j.json --domain arc", r#"{"examples": JUNK}"#, "more than 200000 examples"),
        ("arc a.json --answers all/j.json --steps 1", r#"{"a": [[JUNK]]}"#, "100 by 100"),
    ] {
        scratch.write("all/j.json", file.replace("JUNK", &junk));
        let (status, _, peak) = watch(&scratch, line);
        let said = fs::read_to_string(scratch.path("said")).unwrap();
        assert!(status == Some(2) && said.contains(message), "{file}: {said}");
        assert!(peak < 100_000_000, "{file}: {peak} bytes");
    }
}

#[test]
fn a_runaway_candidate_costs_only_itself() {
    let scratch = Scratch::new();
    let next = task("next", [(3_000_000_000i64, 3_000_000_001i64), (5_000_000_000, 5_000_000_001)]);
    scratch.write_tasks("huge.jsonl", &[next, noise("noise")]);
    for search in ["fast", "top-down"] {
        let (answers, _, peak) = measure(
            &scratch,
            &format!("solve huge.jsonl --domain list --time 2s --memory 400MB --search {search}"),
        );
        assert!(
            ["(lambda (+ $0 1))", "(lambda (+ 1 $0))"]
                .contains(&answers[0]["program"].as_str().unwrap())
        );
        assert_eq!(
            answers[1]["reason"],
            format!("out of time after {} candidates", answers[1]["steps"])
        );
        assert!(
            answers.iter().all(|answer| answer["seconds"].as_f64() < Some(4.0))
                && peak < 500_000_000,
            "{peak}"
        );
    }
}

#[test]
fn long_examples_keep_to_the_limits() {
    let scratch = Scratch::new();
    let scrambled =
        |length: i64, by: i64| json!((0..length).map(|n| n * n * by % 1009).collect::<Vec<_>>());
    scratch.write_tasks(
        "long.jsonl",
        &[task("long", (1..9).map(|by| (scrambled(5_000, by), scrambled(5_000, by + 9))))],
    );
    let (_, seconds, peak) =
        measure(&scratch, "solve long.jsonl --domain list --time 2s --memory 100MB");
    assert!(seconds < 4.0 && peak < 120_000_000, "{seconds} s, {peak} bytes");
}

#[test]
fn learning_keeps_to_the_limits() {
    let line = "learn list --test four.jsonl --time 6s --memory 64MB --threads 4";
    let (learned, seconds, peak) = measure(&Scratch::new(), line);
    assert!(learned[0]["iterations"].as_u64() > Some(1));
    assert!(seconds < 10.0 && peak < 76_800_000, "{seconds} s, {peak} bytes");
}

#[test]
fn deep_types_and_large_libraries_keep_to_the_limits() {
    let scratch = Scratch::new();
    let nested =
        |depth: usize, number: i64| (0..depth).fold(json!(number), |inner, _| json!([inner]));
    let identity = |depth| task(&format!("{depth}"), [(nested(depth, 3), nested(depth, 3))]);
    scratch.write_tasks("deep.jsonl", &[9, 100].map(identity));
    let sum = |n: usize| {
        (0..10).fold("$1".to_owned(), |inner, bit| format!("(+ {} {inner})", n >> bit & 1))
    };
    let inventions = |count| {
        Vec::from_iter(
            (0..count)
                .map(|n| format!("#(lambda (lambda (lambda (if (eq? 1 {}) $0 $2))))", sum(n))),
        )
    };
    scratch.write("large.json", crate::solver::grammar(&inventions(1_000)).to_string());
    for library in ["", "--library large.json"] {
        let line = format!("solve deep.jsonl --domain list --steps 1000 --memory 100MB {library}");
        let (answers, _, peak) = measure(&scratch, &line);
        assert!(
            answers.iter().all(|answer| answer["solved"] == true) && peak < 100_000_000,
            "{peak}"
        );
    }
    scratch.fails("learn list --library large.json --memory 100MB", 2, &["memory limit"]);
    scratch.write("large.json", crate::solver::grammar(&inventions(1_001)).to_string());
    scratch.fails(
        "check deep.jsonl --domain list --library large.json",
        2,
        &["more than 1000 inventions"],
    );
}

#[test]
fn a_table_is_filled_within_the_memory_or_refused() {
    let scratch = Scratch::new();
    scratch.write(
        "t.csv",
        format!("x,y\nAda Byron,Byron\nAlan Turing,Turing\n{}", "Grace Hopper,\n".repeat(600_000)),
    );
    let line = |megabytes| format!("fill t.csv --column y --out filled.csv --memory {megabytes}MB");
    let (status, _, peak) = watch(&scratch, &line(100));
    assert!(status == Some(2) && peak < 100_000_000 && !scratch.path("filled.csv").exists());
    let advice = scratch.read("said");
    let megabytes: u64 =
        advice.split_once("--memory ").unwrap().1.split_once("MB").unwrap().0.parse().unwrap();
    let (status, _, peak) = watch(&scratch, &line(megabytes));
    assert!(status == Some(0) && peak < megabytes * 1_000_000, "{advice}: {peak}");
}

#[test]
fn the_report_on_large_grids_is_small() {
    let scratch = Scratch::new();
    let puzzle = |number: u64| {
        let pairs = [0, 1, 2].map(|pair: u64| {
            let row = |y: u64| Vec::from_iter((0..100).map(|x: u64| (x + 101 * y + 7 * number + pair).pow(3) % 10_007 % 10));
            json!({"input": Vec::from_iter((0..100).map(row)), "output": Vec::from_iter((0..100).rev().map(row))})
        });
        (number.to_string(), json!({"train": pairs, "test": pairs[..1]}))
    };
    scratch.write("large.json", (0..4).map(puzzle).collect::<Json>().to_string());
    scratch.text("learn arc --train large.json --steps 300 --iterations 1 --out run");
    assert!(scratch.path("run/report.html").metadata().unwrap().len() < 4_000_000);
}
