//! The built-in languages are true, and `--paper` has them as the paper does.

use std::f64::consts::PI;

use dreamcoder::language::{Machine, Value};
use dreamcoder::{Domain, domains};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::random;
use rand::RngExt;
use serde_json::{Value as Json, json};

use crate::{LEARN, Scratch, task};

const SQUARE: &str = "'(λ (x) (* x x))' 3000000000";

#[test]
fn overflow_fails_and_primes_are_primes() {
    let scratch = Scratch::new();
    scratch.fails(&format!("run {SQUARE} --domain list"), 1, &["fails"]);
    assert_eq!(
        scratch.text(&format!("run {SQUARE} --domain list --paper")),
        "-223372036854775808\n"
    );
    for domain in ["list", "text", "origami"] {
        scratch.fails(&format!("run + 4611686018427387903 1 --domain {domain}"), 1, &["fails"]);
    }
    for (number, is_prime) in
        [(211i64, true), (221, false), (-7, false), (3_215_031_751, false), ((1 << 61) - 1, true)]
    {
        assert_eq!(
            scratch.text(&format!("run is-prime {number} --domain list")),
            format!("{is_prime}\n")
        );
    }
    assert_eq!(scratch.text("run is-prime 211 --domain list --paper"), "false\n");
}

#[test]
fn arithmetic_on_columns_is_exact_or_fails() {
    let (library, random) = (domains::List.library().unwrap(), &mut random(0, &[]));
    let mut machine = Machine::new(&library, Limits::GENEROUS);
    type Operation = fn(i128, i128) -> i128;
    let operations: [(_, Operation); 3] =
        [("+", |a, b| a + b), ("-", |a, b| a - b), ("*", |a, b| a * b)];
    for (name, exact) in operations.into_iter().cycle().take(3_000) {
        let mut column = || {
            [(); 8].map(|()| {
                Value::int(
                    random.random::<i64>() >> [1, 1, 31, 32, 33, 62][random.random_range(0..6)],
                )
            })
        };
        let (columns, mut results) = ([column(), column()], [Value::ERROR; 8]);
        let production = library.position(&library.parse(name).unwrap()).unwrap();
        machine.apply_to_columns(production, &[&columns[0], &columns[1]], &mut results, 8, true);
        for (row, result) in results.into_iter().enumerate() {
            let [a, b] = columns.map(|column| i128::from(column[row].as_int()));
            let wanted = i64::try_from(exact(a, b)).ok().filter(|n| Value::INTEGERS.contains(n));
            assert_eq!(result, wanted.map_or(Value::ERROR, Value::int), "{a} {name} {b}");
        }
    }
}

fn solved(scratch: &Scratch, options: &str, tasks: &[Json]) -> Vec<Json> {
    scratch.write_tasks("tasks.jsonl", tasks);
    scratch.json(&format!("solve tasks.jsonl --steps 300000 {options}"))
}

#[test]
fn a_close_fit_explains_the_data_whatever_its_units() {
    let scratch = Scratch::new();
    for scale in [1e-9, 1.0, 1e6] {
        let curve = |name, law: fn(f64) -> f64| {
            task(name, (0..30).map(|n| f64::from(n) / 3.0 - 4.9).map(|x| (x, scale * law(x))))
        };
        let tasks = [
            curve("exact", |x| 1.5 * x * x + 0.7),
            curve("noisy", |x| 2.0 * x + 1.0 + 0.05 * (x * x * 1e3).sin()),
            curve("beyond the language", |x| (-x / 3.0).exp()),
        ];
        let answers = solved(&scratch, "--domain regression", &tasks);
        let found: Vec<_> = answers.iter().map(|answer| answer["solved"] == true).collect();
        assert_eq!(found, [true, true, false], "{scale}: {answers:?}");
        assert_eq!(
            solved(&scratch, "--domain regression --paper", &tasks[2..])[0]["solved"],
            scale <= 1.0
        );
    }
}

#[test]
fn a_law_is_true_as_printed() {
    let scratch = Scratch::new();
    let law = |name: &str, law: fn(f64, f64) -> f64| {
        let inputs = (1..=20).map(|n| [n * 7 % 11 + 1, n * 5 % 13 + 2].map(|k| f64::from(k) / 3e3));
        json!({"name": name, "examples": inputs.map(|[a, b]| json!({"inputs": [a, b], "output": law(a, b)})).collect::<Json>()})
    };
    let tasks = [
        law("tiny", |a, b| a * b),
        law("circle", |r, _| PI * r * r),
        law("gravity", |m, r| 6.674e-11 * m / (r * r)),
    ];
    let answers = solved(&scratch, "--domain physics", &tasks);
    let run = |answer: &Json, options| {
        let program = answer["program"].as_str().unwrap();
        scratch
            .text(&format!("run '{program}' 2 5 --domain physics {options}"))
            .trim()
            .parse::<f64>()
            .unwrap()
    };
    assert_eq!([run(&answers[0], ""), run(&answers[1], "")], [10.0, 4.0 * PI]);
    assert_eq!(answers[2]["solved"], false);

    let circle = task("circle", (1..20).map(|r| (f64::from(r), 0.314 * f64::from(10 * r * r))));
    let answer = solved(&scratch, "--domain physics --paper", &[circle]).remove(0);
    assert!(answer["description"].as_str().unwrap().contains("3.14"), "{answer}");
}

#[test]
fn a_run_keeps_the_language_that_it_was_learned_under() {
    let scratch = Scratch::new();
    scratch.text(LEARN);
    scratch.text(&format!("{LEARN}-paper --paper"));
    scratch.text("export run-paper --out exported");
    scratch.copy_run("format-3-physics", "old");
    scratch.text("learn physics --resume --out old --iterations 3");

    scratch.fails(&format!("run {SQUARE} --model run"), 1, &["fails"]);
    for model in ["run-paper", "run-paper --paper", "exported --domain list"] {
        assert!(scratch.text(&format!("run {SQUARE} --model {model}")).starts_with('-'));
    }
    assert_eq!(scratch.text("run pi --model old"), "3.14\n");
    scratch.fails("run 1 --model run --paper", 2, &["--paper"]);
    scratch.fails("learn list --resume --out run --paper", 2, &["paper"]);
    for domain in domains::all() {
        assert_eq!(domain.paper().is_none(), ["arc", "strings"].contains(&domain.name()));
    }
    scratch.fails("run 1 --domain strings --paper", 2, &["the paper has no domain `strings`"]);
}
