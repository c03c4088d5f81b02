//! Time and memory limits hold. The margins are generous, since tests share the computer.

use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::{Scratch, noise, task};

/// The JSON lines, the seconds and, where the system tells, the peak bytes of a command.
fn measure(scratch: &Scratch, line: &str) -> (Vec<Json>, f64, u64) {
    let (start, mut peak) = (Instant::now(), 0);
    let mut command = scratch.command(&format!("{line} --json"));
    let mut child =
        command.stdout(std::fs::File::create(scratch.path("printed")).unwrap()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")?.trim().parse().ok());
        peak = peak.max(1024 * kilobytes.unwrap_or(0u64));
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(child.wait().unwrap().success() && (peak > 0 || !cfg!(target_os = "linux")));
    let printed = std::fs::read_to_string(scratch.path("printed")).unwrap();
    (
        printed.lines().map(|line| line.parse().unwrap()).collect(),
        start.elapsed().as_secs_f64(),
        peak,
    )
}

#[test]
fn a_runaway_candidate_costs_only_itself() {
    let scratch = Scratch::new();
    let next = task("next", [(3_000_000_000i64, 3_000_000_001i64), (5_000_000_000, 5_000_000_001)]);
    scratch.write_tasks("huge.jsonl", &[next, noise("noise")]);
    for search in ["fast", "top-down"] {
        let (answers, _, peak) = measure(
            &scratch,
            &format!("solve huge.jsonl --domain list --time 2s --search {search}"),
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
