//! Each domain through the commands.

use std::collections::HashSet;

use dreamcoder::{Library, parse_tasks};
use serde_json::{Value as Json, json};

use crate::{Scratch, task};

fn column(name: &str, strings: &[&str]) -> Json {
    let cases: Vec<_> = strings.iter().map(|text| json!({"inputs": [], "output": text})).collect();
    json!({"name": name, "examples": cases[..5], "test": cases[5..]})
}

fn curve(name: &str, function: impl Fn(f64) -> f64) -> Json {
    task(
        name,
        (0..50)
            .map(|step| f64::from(step) / 5.0 - 4.93)
            .map(|x| (x, function(x)))
            .filter(|(_, y)| y.abs() < 10.0),
    )
}

impl Scratch {
    fn solve(&self, domain: &str, tasks: &[Json], steps: u64) -> Vec<Json> {
        self.write_tasks("tasks.jsonl", tasks);
        self.json(&format!("solve tasks.jsonl --domain {domain} --steps {steps}"))
    }

    /// Runs an answer's program as it was printed.
    fn rerun(&self, domain: &str, answer: &Json, inputs: &[Json]) -> Json {
        let mut command = self.command(&format!("run --domain {domain} --"));
        let output = command
            .arg(answer["program"].as_str().unwrap())
            .args(inputs.iter().map(Json::to_string))
            .output()
            .unwrap();
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

#[test]
fn text_fills_in_constants_and_reasons_back_through_folds() {
    let scratch = Scratch::new();
    let inputs = ["Zoë Ann-1", "Li Wu-22", "Omar Said-3 x", "Jo-Bo K", "Émile Z-9"];
    let edit =
        |name, edit: fn(&str) -> String| task(name, inputs.map(|input| (input, edit(input))));
    let tasks = [
        edit("title", |text| format!("Prof (\"{text}")),
        edit("first word", |text| text.split(' ').next().unwrap().into()),
    ];
    let answers = scratch.solve("text", &tasks, 3_000_000);
    assert_eq!(scratch.rerun("text", &answers[0], &[json!("語")]), "Prof (\"語");
    assert_eq!(scratch.rerun("text", &answers[1], &[json!("Ada-L King")]), "Ada-L");

    // The constant may be used once only.
    let mut twice = task("twice", inputs.map(|input| (input, "abcabc")));
    twice["constants"] = json!(["abc"]);
    assert!(
        scratch.solve("text", &[twice], 100_000)[0]["program"]
            .as_str()
            .is_none_or(|program| program.matches("\"abc\"").count() < 2)
    );
    scratch.fails("run STRING --domain text", 2, &["unfilled `STRING`"]);
}

#[test]
fn regex_finds_the_shape_of_a_column() {
    let scratch = Scratch::new();
    let prices = column("prices", &["$5.70", "$2.80", "$7.60", "$3.40", "$9.10", "$1.20"]);
    let phones = column(
        "phones",
        &[
            "(210) 555-0143",
            "(734) 981-2760",
            "(968) 402-8815",
            "(345) 167-3392",
            "(587) 723-6408",
            "(103) 846-9021",
        ],
    );
    let foreign = column("foreign", &["a", "b", "c", "é", "d"]);
    let answers = scratch.solve("regex", &[prices, phones, foreign], 2_000_000);
    assert_eq!(answers[0]["predictions"], json!([r"\$\d\.\d0"]));
    assert_eq!(scratch.rerun("regex", &answers[1], &[]), r"\(\d\d\d\) \d\d\d-\d\d\d\d");
    assert!(
        (answers[0]["log_predictive"].as_f64().unwrap() - 0.01f64.ln()).abs() < 0.1
            && answers[0]["correct"] == true
    );
    assert!(answers[0]["description"].as_str().unwrap().contains("as in \"$"));
    assert_eq!(answers[2]["reason"], "no primitive can produce the \"é\" in example 4");
}

#[test]
fn regex_allows_for_a_constant_that_turns_out_to_vary() {
    let strings = ["00240", "00169", "00868", "00591", "00753"].map(|n| format!("INV-2031-{n}"));
    let strings: Vec<_> = strings.iter().map(String::as_str).chain(["INV-2032-00317"]).collect();
    let answer = &Scratch::new().solve("regex", &[column("invoices", &strings)], 2_000_000)[0];
    assert_eq!(answer["predictions"], json!([r"INV-2031-00\d\d\d"]));
    // What `.*` alone would score: its weight falls with each of the five examples, too.
    let anything = -6.0 * 14.0 * 192f64.ln();
    assert!(answer["log_predictive"].as_f64().unwrap() > anything / 2.0, "{answer}");
}

#[test]
fn regex_heeds_a_rare_string_in_a_long_column() {
    let scratch = Scratch::new();
    let strings =
        (0..200).map(|n| format!("{}ID-{:03}", if n == 150 { "#" } else { "" }, n * 37 % 1000));
    let column = json!({"examples": strings.map(|text| json!({"inputs": [], "output": text})).collect::<Json>()});
    let pattern = scratch.rerun("regex", &scratch.solve("regex", &[column], 3_000_000)[0], &[]);
    assert!(pattern.as_str().unwrap().ends_with(r"ID-\d\d\d"), "{pattern}");
}

#[test]
fn a_cutoff_counts_in_training_only() {
    let scratch = Scratch::new();
    let mut digits = column("digits", &["1", "5", "7", "2", "9"]);
    digits["cutoff"] = json!(-1.0);
    assert_eq!(scratch.solve("regex", &[digits], 50_000)[0]["solved"], true);
    assert_eq!(
        scratch.json("learn regex --train tasks.jsonl --steps 50000 --iterations 1")[0]["train"]["solved"],
        0
    );
}

#[test]
fn regression_recovers_known_parameters() {
    let scratch = Scratch::new();
    type Function = fn(f64) -> f64;
    let functions: [(usize, Function); 5] = [
        (1, |x| x - 2.3),
        (2, |x| 1.7 * x + 0.6),
        (2, |x| -3.1 / (x - 1.4)),
        (3, |x| 0.7 * x * x - 1.9 * x + 0.3),
        (3, |x| 1.3 / ((x + 2.2) * (x - 0.9))),
    ];
    let tasks: Vec<_> = functions
        .iter()
        .enumerate()
        .map(|(number, (_, function))| curve(&number.to_string(), function))
        .collect();
    let answers = scratch.solve("regression", &tasks, 400_000);
    assert_eq!(answers[0]["description"], "f(x) = x - 2.3");
    for (answer, (parameters, function)) in answers.iter().zip(functions) {
        let words = answer["program"].as_str().unwrap().split(['(', ')', ' ']);
        assert_eq!(
            words.filter(|word| word.parse::<f64>().is_ok()).count(),
            parameters,
            "{answer}"
        );
        assert!(
            (scratch.rerun("regression", answer, &[json!(20)]).as_f64().unwrap() / function(20.0)
                - 1.0)
                .abs()
                < 1e-4,
            "{answer}"
        );
    }
}

#[test]
fn the_papers_physics_prefers_exact_laws_and_accepts_close_ones() {
    let scratch = Scratch::new();
    let law = |name: &str, function: fn(f64, f64) -> f64| {
        let inputs =
            (1..=20).map(|n| (f64::from(n * 7 % 11 + 1) / 3.0, f64::from(n * 5 % 13 + 2) / 7.0));
        json!({"name": name, "examples": inputs.map(|(a, b)| json!({"inputs": [a, b], "output": function(a, b)})).collect::<Json>()})
    };
    let tasks = [
        law("exact", |a, b| a * b * b / 2.0),
        law("rounded", |a, b| (a / b * 100.0).round() / 100.0),
        law("gravity", |a, _| 9.8 * a),
    ];
    let answers = scratch.solve("physics --paper", &tasks, 3_000_000);
    for (answer, (expected, error)) in answers.iter().zip([(37.5, 1e-9), (0.6, 1e-9), (29.4, 0.03)])
    {
        assert!(
            (scratch.rerun("physics --paper", answer, &[json!(3), json!(5)]).as_f64().unwrap()
                - expected)
                .abs()
                < error,
            "{answer}"
        );
    }
}

#[test]
fn origami_recurses_over_lists_and_numbers() {
    let scratch = Scratch::new();
    let lists = [
        vec![],
        vec![4],
        vec![2, 1, 7],
        vec![5, 0, 3],
        vec![1, 1, 8, 6],
        vec![9, 3, 0, 2, 1, 4],
        vec![0, 2, 2, 0],
        vec![6, -1, 1],
        vec![3, 7, 1, 5, 0],
    ];
    let tasks = [
        task(
            "increment",
            lists.iter().map(|xs| (xs, xs.iter().map(|x| x + 1).collect::<Vec<_>>())),
        ),
        task(
            "above one",
            lists.iter().map(|xs| (xs, xs.iter().filter(|&&x| x > 1).collect::<Vec<_>>())),
        ),
        task("count down", (0..7).map(|n| (n, (1..=n).rev().collect::<Vec<_>>()))),
    ];
    let answers = scratch.solve("origami", &tasks, 3_000_000);
    assert_eq!(scratch.rerun("origami", &answers[1], &[json!([0, 12, 1, 2, -5])]), json!([12, 2]));
    assert_eq!(
        scratch.rerun("origami", &answers[0], &[json!([10, 20, 30, 40, 50, 60, 70])]),
        json!([11, 21, 31, 41, 51, 61, 71])
    );
    assert_eq!(
        scratch.rerun("origami", &answers[2], &[json!(9)]),
        json!([9, 8, 7, 6, 5, 4, 3, 2, 1])
    );
}

#[test]
fn every_domain_learns_the_same_on_any_threads_and_reopens() {
    let scratch = Scratch::new();
    for domain in &dreamcoder::domains::all()[1..] {
        let (name, tasks) = (domain.name(), domain.bundled_tasks().train);
        scratch.write("few.json", serde_json::to_string(&tasks[..12]).unwrap());
        let [one, two] = [1, 2].map(|threads| {
            let mut learned = scratch.json(&format!("learn {name} --train few.json --steps 40000 --iterations 2 --threads {threads} --out {name}{threads}")).remove(0);
            learned["run"].take();
            learned
        });
        assert_eq!(one, two);
        assert!(one["train"]["solved"].as_u64() > Some(1), "{name}: {one}");
        assert!(
            !one["solutions"].to_string().contains("REAL")
                && !one["solutions"].to_string().contains("r_const")
        );
        let reopened =
            scratch.json(&format!("learn {name} --resume --iterations 2 --out {name}1")).remove(0);
        assert_eq!(
            (&reopened["solutions"], &reopened["library"]),
            (&one["solutions"], &one["library"])
        );
    }
}

#[test]
fn tasks_of_another_domain_are_refused() {
    let scratch = Scratch::new();
    for (domain, task, cause) in [
        ("physics", task("t", [("a", "b")]), "outputs are reals"),
        ("regression", task("t", [(1.0, 1e200)]), "out of range"),
        ("regex", task("t", [("a", "b")]), "\"inputs\" must be empty"),
        ("regex", json!({"examples": [{"inputs": [], "output": 7}]}), "expected a string"),
        (
            "regex",
            json!({"type": "str -> str", "examples": [{"inputs": ["a"], "output": "b"}]}),
            "pregex -> pregex",
        ),
        (
            "text",
            json!({"constants": "Dr", "examples": [{"inputs": ["a"], "output": "b"}]}),
            "expected a sequence",
        ),
    ] {
        scratch.write("bad.jsonl", format!("\n{task}"));
        scratch.fails(
            &format!("check bad.jsonl --domain {domain}"),
            2,
            &["bad.jsonl, line 2", cause],
        );
    }
}

#[test]
fn bundled_tasks_are_valid_distinct_and_always_the_same() {
    for domain in dreamcoder::domains::all() {
        let (sets, library, likelihood) =
            (domain.bundled_tasks(), domain.library().unwrap(), domain.likelihood());
        assert!(sets.train.len() >= 20 && sets.test.len() >= 9);
        assert_eq!(sets.train, domain.bundled_tasks().train);

        let tasks = [sets.train, sets.test].concat();
        let file = serde_json::to_string(&tasks).unwrap();
        assert_eq!(parse_tasks(&file, "bundled", domain.schema()).unwrap(), tasks);
        for task in &tasks {
            assert_eq!(task.obstacle(&library, &likelihood), None, "{}", task.name);
            let outputs: HashSet<_> = task.examples.iter().map(|example| &example.output).collect();
            assert!(outputs.len() > 1 || task.examples.len() == 1, "{} is constant", task.name);
        }
    }
}

#[test]
fn the_originals_primitives_include_those_of_its_arc_experiments() {
    let original = Library::new(dreamcoder::original::primitives(), None).unwrap();
    let sorting = "(lambda (reassemble (arrange (objects (input $0)) (order 0 1 2 3 4 5))))";
    assert_eq!(original.parse(sorting).unwrap().infer().unwrap().to_string(), "input -> output");
}
