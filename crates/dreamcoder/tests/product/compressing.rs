//! `compress` and `compression`.

use std::time::{Duration, Instant};

use dreamcoder::{Domain, Type, domains};
use serde_json::{Value as Json, json};

use crate::Scratch;

/// As the original writes a type.
pub fn written(ty: &Type) -> Json {
    if let Type::Variable(index) = ty {
        return json!({"index": index});
    }
    json!({"constructor": ty.name(), "arguments": ty.arguments().iter().map(written).collect::<Json>()})
}

/// A request in the list language, with one task for each program.
fn request(programs: impl IntoIterator<Item = String>, ty: &str) -> Json {
    let productions: Json = domains::List
        .primitives()
        .iter()
        .map(|p| json!({"expression": p.name(), "logProbability": 0}))
        .collect();
    let frontier = |program| json!({"name": "x", "request": written(&ty.parse().unwrap()), "programs": [{"program": program, "logLikelihood": 0}]});
    json!({
        "DSL": {"logVariable": 0, "productions": productions},
        "frontiers": programs.into_iter().map(frontier).collect::<Json>(),
        "arity": 3, "topK": 2, "topI": 300, "bs": 1000000, "aic": 1, "pseudoCounts": 30, "structurePenalty": 1,
    })
}

pub fn two_families() -> Json {
    let families =
        ["(lambda (is-prime (+ 1 (+ 1 (+ 1 X)))))", "(lambda (is-square (* 0 (* 0 (* 0 X)))))"];
    let programs = families.map(|family| {
        ["(car $0)", "(length $0)", "(mod (length $0) (car $0))"].map(|x| family.replace('X', x))
    });
    request(programs.concat(), "list(int) -> bool")
}

impl Scratch {
    fn reply(&self, request: &Json, flags: &str) -> Json {
        self.write("request.json", request.to_string());
        self.text(&format!("compression request.json {flags}")).parse().unwrap()
    }
}

#[test]
fn programs_are_compressed_and_further_ones_use_the_saved_library() {
    let scratch = Scratch::new();
    let programs = [
        "(g (lam (+ $0 (* 2 a))) f0)",
        "(g (lambda (+ $0 (* 2 b))) f0)",
        "(g (lam (+ $0 (* 2 c))) f0)",
    ];
    scratch.write("some.json", json!(programs).to_string());
    let result = scratch.json("compress some.json").remove(0);
    assert_eq!(
        result["inventions"],
        json!([{"name": "f1", "body": "(lambda (g (lambda (+ $0 (* 2 $1))) f0))", "type": null, "uses": 3, "saving": 8.0}])
    );
    assert_eq!(result["programs"], json!(["(f1 a)", "(f1 b)", "(f1 c)"]));
    assert!(scratch.text("compress some.json").contains("21 before, 13 after"));

    scratch.write("library.json", result.to_string());
    scratch.write("more.json", r#"["(h (g (lambda (+ $0 (* 2 (k z)))) f0))", "(f1 y)", "z"]"#);
    let more = scratch.json("compress more.json --library library.json").remove(0);
    assert_eq!(more["programs"], json!(["(h (f2 (k z)))", "(f1 y)", "z"]));
    assert_eq!(more["inventions"][0]["name"], "f2", "the corpus has an `f1` of its own");
    assert_eq!(more["inventions"][0]["body"], result["inventions"][0]["body"]);
}

#[test]
fn an_arity_of_zero_asks_for_subterms_as_they_stand() {
    let (scratch, mut request) = (Scratch::new(), two_families());
    let inventions = |request: &Json| {
        let productions = scratch.reply(request, "")["DSL"]["productions"].take();
        let all = productions.as_array().unwrap().iter().map(|one| one["expression"].to_string());
        all.filter(|expression| expression.contains('#')).collect::<String>()
    };
    assert!(inventions(&request).contains("is-prime"));
    request["arity"] = json!(0);
    assert!(!inventions(&request).contains("is-prime"));

    let shared = "(+ (car $0) (* (length $1) (length $1)))";
    let programs = ["(is-prime X)", "(is-square X)", "(eq? 1 X)", "(gt? X 0)"];
    let programs = programs.map(|body| format!("(lambda (lambda {}))", body.replace('X', shared)));
    let mut request = self::request(programs, "list(int) -> list(int) -> bool");
    request["arity"] = json!(0);
    assert!(inventions(&request).contains("(+ (car $"));
}

#[test]
fn a_domain_gives_types() {
    let scratch = Scratch::new();
    let fourth = "(car (cdr (cdr (cdr $0))))";
    scratch.write(
        "typed.json",
        json!(
            ["(+ 1 X)", "(is-prime X)", "(length X)"]
                .map(|body| format!("(lambda {})", body.replace('X', fourth)))
        )
        .to_string(),
    );
    let result = scratch.json("compress typed.json --domain list").remove(0);
    assert_eq!(result["inventions"][0]["type"], "list(t0) -> t0");
    scratch.write("library.json", result.to_string());
    assert_eq!(
        scratch.json("compress typed.json --domain list --library library.json")[0]["programs"],
        result["programs"]
    );
}

#[test]
fn a_corpus_with_nothing_to_share_comes_back_unchanged() {
    let scratch = Scratch::new();
    for programs in [json!([]), json!(["a"]), json!(["(lam  (f $0))", "((g x) y)"])] {
        scratch.write("plain.json", programs.to_string());
        let result = scratch.json("compress plain.json").remove(0);
        assert_eq!((&result["programs"], &result["inventions"]), (&programs, &json!([])));
    }
}

#[test]
fn bad_programs_are_refused_with_their_position() {
    let scratch = Scratch::new();
    let deep = format!("{}a{}", "(f ".repeat(100_000), ")".repeat(100_000));
    let cases = [
        (json!(["a", "(f a"]), "", "program 2: expected `)` at character 5"),
        (json!(["(lambda $1)"]), "", "program 1: `$1` is not bound"),
        (json!(["a", 7]), "", "program 2: expected a string"),
        (json!([deep]), "", "program 1: nested more than 200 deep at character"),
        (json!([format!("(f{})", " a".repeat(6000))]), "", "program 1: nested more than 5000 deep"),
        (json!(["1", "(+ 1 empty)"]), "--domain list", "program 2: ill typed: `empty` has type"),
        (json!(["(plus 1 1)"]), "--domain list", "program 1: unknown name `plus` at character 2"),
        (json!("(f a)"), "", "expected a sequence"),
    ];
    for (corpus, flags, message) in cases {
        scratch.write("bad.json", corpus.to_string());
        scratch.fails(&format!("compress bad.json {flags}"), 2, &["bad.json", message]);
    }
    scratch.fails("compression", 2, &["standard input", "empty"]);
    let faults = [
        ("/DSL/productions/2/expression", json!("triple"), "production 3: unknown name `triple`"),
        (
            "/frontiers/1/programs/0/program",
            json!("(lambda (+ 1 1))"),
            "frontier 2, program 1: ill typed",
        ),
        (
            "/frontiers/1/programs/0/program",
            json!("empty?"),
            "frontier 2, program 1: the DSL cannot generate it",
        ),
        ("/frontiers/0/request", json!("int"), "frontiers[0].request"),
        ("/arity", json!(-1), "arity"),
    ];
    for (place, value, message) in faults {
        let mut request = two_families();
        *request.pointer_mut(place).unwrap() = value;
        scratch.write("bad.json", request.to_string());
        scratch.fails("compression bad.json", 2, &["bad.json", message]);
    }
}

#[test]
fn ties_are_broken_the_same_way_every_time() {
    let (scratch, mut request) = (Scratch::new(), two_families());
    request["iterations"] = json!(1);
    let first = scratch.reply(&request, "")["DSL"]["productions"][0]["expression"].clone();
    for run in 0..10 {
        request["frontiers"].as_array_mut().unwrap().reverse();
        assert_eq!(
            scratch.reply(&request, ["--threads 1", "--threads 4"][run / 5])["DSL"]["productions"]
                [0]["expression"],
            first
        );
    }
    let score = &scratch.json("compress request.json")[0]["score"];
    assert!(
        (score["before"].as_f64().unwrap() + 174.66).abs() < 0.01
            && (score["after"].as_f64().unwrap() + 143.66).abs() < 0.01,
        "{score}"
    );
}

#[test]
fn a_reply_is_a_request_again() {
    let (scratch, mut request) = (Scratch::new(), two_families());
    request["topK"] = json!(1);
    request["DSL"]["continuationType"] = written(&"turtle".parse().unwrap());
    let runner_up = json!({"program": "(lambda (is-prime (+ 1 (+ 1 (+ 1 (+ 0 (car $0)))))))", "logLikelihood": -1.5});
    request["frontiers"][0]["programs"].as_array_mut().unwrap().insert(0, runner_up);
    let reply = scratch.reply(&request, "");
    let expressions = |message: &Json| {
        message["DSL"]["productions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|p| p["expression"].to_string())
            .collect::<Vec<_>>()
    };
    let (old, new) = (expressions(&request), expressions(&reply));
    assert!(
        new.len() > old.len()
            && new.ends_with(&old)
            && reply["DSL"].get("continuationType").is_none()
    );
    let first = &reply["frontiers"][0];
    assert!(first.get("name").is_none() && first["programs"][0]["logLikelihood"] == -1.5);
    assert!(first["programs"][0]["program"].as_str().unwrap().contains('#'));

    // With nothing to add, or with an `aic` that forbids it, the input comes back.
    let mut again = request.clone();
    (again["DSL"], again["frontiers"]) = (reply["DSL"].clone(), reply["frontiers"].clone());
    assert_eq!(scratch.reply(&again, ""), reply);
    request["aic"] = json!(501);
    assert_eq!(expressions(&scratch.reply(&request, "")), old);
}

#[cfg(unix)]
#[test]
fn a_link_stands_in_for_the_original() {
    let scratch = Scratch::new();
    let expected = scratch.reply(&two_families(), "");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_dreamcoder"), scratch.path("compression"))
        .unwrap();
    let input = std::fs::File::open(scratch.path("request.json")).unwrap();
    let output =
        std::process::Command::new(scratch.path("compression")).stdin(input).output().unwrap();
    assert_eq!(serde_json::from_slice::<Json>(&output.stdout).unwrap(), expected);
}

#[test]
fn limits_hold_on_large_trees() {
    fn tree(depth: u32, n: usize) -> String {
        match depth {
            0 => ["$0", "0", "1"][n % 3].into(),
            _ => format!(
                "({} {} {})",
                ["+", "-", "*"][n % 3],
                tree(depth - 1, (7 * n + 1) % 101),
                tree(depth - 1, (11 * n + 3) % 101)
            ),
        }
    }
    let (scratch, mut request) = (
        Scratch::new(),
        request((0..30).map(|n| format!("(lambda {})", tree(7, n))), "int -> int"),
    );
    request["arity"] = json!(4);
    let start = Instant::now();
    let reply = scratch.reply(&request, "--time 3s --memory 1GB");
    assert!(start.elapsed() < Duration::from_secs(12));
    let library = dreamcoder::domains::List.library().unwrap();
    let inlined = |message: &Json, task: usize| {
        library
            .parse(message["frontiers"][task]["programs"][0]["program"].as_str().unwrap())
            .unwrap()
            .inline_all()
    };
    assert!((0..30).all(|task| inlined(&reply, task) == inlined(&request, task)));

    let output = scratch.command("compression request.json --time 1ms").output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains("time limit")
    );
}
