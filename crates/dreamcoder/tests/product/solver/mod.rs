//! `solver`, in place of the original's executable.

mod libraries;
pub mod special;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dreamcoder::language::Grammar;
use dreamcoder::original::solver::{Ending, SolverRequest};
use dreamcoder::{Domain, Resources, domains};
use dreamcoder_language::random;
use rand::RngExt;
use serde_json::{Value as Json, json};

use crate::Scratch;
use crate::compressing::written;

fn names(domain: &dyn Domain) -> Vec<String> {
    domain.primitives().iter().map(|primitive| primitive.name().to_owned()).collect()
}

/// With all weights 0.
pub fn grammar(expressions: &[impl AsRef<str>]) -> Json {
    let production = |text: &str| json!({"expression": text, "logProbability": 0.0});
    let productions: Json = expressions.iter().map(|text| production(text.as_ref())).collect();
    json!({"logVariable": 0.0, "productions": productions})
}

/// For one task of type `ty`, called `t`, with `pairs` of an input and an output.
pub fn request(grammar: Json, ty: &str, pairs: Json) -> Json {
    let example = |pair: &Json| json!({"inputs": [pair[0]], "output": pair[1]});
    let examples: Json = pairs.as_array().unwrap().iter().map(example).collect();
    let ty = written(&ty.parse().unwrap());
    let task = json!({"name": "t", "request": ty, "examples": examples, "maximumFrontier": 5});
    json!({"DSL": grammar, "tasks": [task], "timeout": 60, "verbose": false, "shatter": 10})
}

pub fn twice_plus_one() -> Json {
    request(grammar(&["0", "1", "+"]), "int -> int", json!([[2, 5], [4, 9], [0, 1]]))
}

/// `request` with the fields of `changes`.
fn with(request: &Json, changes: Json) -> Json {
    let mut request = request.clone();
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    request
}

/// The reply, without the times.
fn answer(request: &Json, threads: usize) -> (Json, Ending) {
    let resources = Resources { threads: threads.try_into().ok(), ..Resources::default() };
    let mut reply = SolverRequest::parse(&request.to_string()).unwrap().answer(&resources).unwrap();
    let lists = reply.json.as_object_mut().unwrap().values_mut().filter_map(Json::as_array_mut);
    for hit in lists.flatten() {
        assert!(hit.as_object_mut().unwrap().remove("time").unwrap().as_f64() >= Some(0.0));
    }
    (reply.json, reply.ending)
}

/// The program, log prior and log likelihood of each hit of the task `t`.
fn hits(request: &Json) -> Vec<(String, f64, f64)> {
    let hit = |hit: &Json| {
        let [prior, likelihood] =
            ["logPrior", "logLikelihood"].map(|key| hit[key].as_f64().unwrap());
        (hit["program"].as_str().unwrap().to_owned(), prior, likelihood)
    };
    answer(request, 1).0["t"].as_array().unwrap().iter().map(hit).collect()
}

#[test]
fn the_solver_answers_or_says_why_not() {
    let (scratch, request) = (Scratch::new(), twice_plus_one());
    let reply = |request: &Json| {
        scratch.write("request.json", request.to_string());
        scratch.text("solver request.json").parse::<Json>().unwrap()
    };
    let best = &reply(&request)["t"][0];
    let program = best["program"].as_str().unwrap();
    assert_eq!(scratch.text(&format!("run '{program}' 20 --domain list")), "41\n");
    assert_eq!(best["logLikelihood"].to_string(), "0.0");
    assert!((best["logPrior"].as_f64().unwrap() + 5.0 * 4f64.ln()).abs() < 1e-9);
    assert_eq!(
        reply(&with(&request, json!({"upperBound": 6}))),
        json!({"number_enumerated": 12, "t": []})
    );

    scratch.fails("solver", 2, &["standard input", "empty"]);
    let other = |key: &str, value| {
        json!([request["tasks"][0], with(&request["tasks"][0], json!({key: value}))])
    };
    for (place, value, message) in [
        ("/DSL", grammar(&["0", "1", "+", "triple"]), "production 4: unknown name `triple`"),
        ("/DSL", grammar(&["0", "1", "0"]), "production 3: it is repeated"),
        (
            "/DSL",
            grammar(&["#(lambda (reassemble $0))"]),
            "`reassemble` is no primitive that the solver can run",
        ),
        ("/DSL", grammar(&["REAL", "STRING"]), "both `REAL` and `STRING`"),
        ("/DSL/productions/1/logProbability", json!("low"), "DSL.productions[1].logProbability"),
        ("/tasks", json!([]), "tasks: there are none"),
        ("/tasks", other("request", json!({"index": 0})), "the first task's is int -> int"),
        ("/tasks", other("examples", json!([])), "another use for this name"),
        ("/tasks/0/examples/1/output", json!([9]), "task \"t\": example 2: output: expected int"),
        ("/tasks/0/examples/2/inputs", json!([]), "example 3: it has 0 input(s)"),
        (
            "/tasks/0/request/arguments/0/constructor",
            json!("number"),
            "cannot hold the type number",
        ),
        ("/tasks/0/request/arguments", json!([]), "example 1: it has 1 input(s), but -> takes 0"),
        ("/timeout", json!("soon"), "timeout"),
    ] {
        let mut faulty = request.clone();
        *faulty.pointer_mut(place).unwrap() = value;
        scratch.write("bad.json", faulty.to_string());
        scratch.fails("solver bad.json", 2, &["bad.json", message]);
    }
    scratch.write("bad.json", json!({"DSL": request["DSL"], "timeout": 5}).to_string());
    scratch.fails("solver bad.json", 2, &["missing field `tasks`"]);
}

#[cfg(unix)]
#[test]
fn a_link_stands_in_for_the_original() {
    let scratch = Scratch::new();
    scratch.write("request.json", with(&twice_plus_one(), json!({"nc": 64})).to_string());
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_dreamcoder"), scratch.path("solver")).unwrap();
    let input = std::fs::File::open(scratch.path("request.json")).unwrap();
    let output = std::process::Command::new(scratch.path("solver")).stdin(input).output().unwrap();
    let reply: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reply["t"][0]["program"], hits(&twice_plus_one())[0].0);
}

#[test]
fn windows_hold_as_many_programs_as_the_originals() {
    let unsolvable = json!([[[1], [2]], [[1], [3]]]);
    let base = request(grammar(&names(&domains::List)), "list(int) -> list(int)", unsolvable);
    for (lower, upper, increment, count) in [
        (0.0, 15.0, 1.5, 5_735),
        (0.0, 16.5, 1.0, 13_157),
        (16.5, 18.0, 1.5, 52_570 - 13_157),
        (18.0, 18.0, 1.5, 0),
    ] {
        let window = json!({"lowerBound": lower, "upperBound": upper, "budgetIncrement": increment, "programTimeout": 0.0005});
        for threads in [1, 3] {
            let expected = (json!({"number_enumerated": count, "t": []}), Ending::Bound);
            assert_eq!(answer(&with(&base, window.clone()), threads), expected);
        }
    }
}

#[test]
fn a_bigram_grammar_gives_the_exact_prior_on_any_threads() {
    let (library, random) = (Arc::new(domains::List.library().unwrap()), &mut random(0, &[]));
    let weights = (0..library.slots() * library.heads()).map(|_| random.random_range(-2.0..2.0));
    let prior = Grammar::new(library.clone(), weights.collect());
    // Each row lists its productions in an order of its own.
    let row = |slot: usize| {
        let (weights, mut row) = (prior.weights(slot), grammar(&names(&domains::List)));
        row["logVariable"] = weights[library.variable_head()].into();
        let productions = row["productions"].as_array_mut().unwrap();
        productions.iter_mut().zip(weights).for_each(|(p, &w)| p["logProbability"] = w.into());
        productions.rotate_left(slot % 22);
        row
    };
    let parents = library.productions().iter().rev().map(|parent| {
        let arguments: Json = (0..parent.ty().arity()).map(|i| row(parent.slot(i))).collect();
        json!({"program": parent.name(), "arguments": arguments})
    });
    let bigram = json!({"noParent": row(0), "variableParent": row(1), "productions": parents.collect::<Json>()});
    let ty = "(int -> int) -> list(int) -> int";
    let mut all = with(&request(bigram, ty, json!([])), json!({"upperBound": 12}));
    all["tasks"][0]["maximumFrontier"] = json!(1_000_000);

    let (found, ty) = (hits(&all), ty.parse().unwrap());
    for (program, log_prior, _) in &found {
        let expected = prior.log_probability(&library.parse(program).unwrap(), &ty).unwrap();
        assert!((log_prior - expected).abs() < 1e-9, "{program}");
    }
    let listed: HashSet<_> = found.iter().map(|hit| &hit.0).collect();
    assert!(listed.len() > 300 && answer(&all, 4).0["number_enumerated"] == listed.len());
    for (program, log_prior) in (0..5_000).filter_map(|_| prior.sample(&ty, 12, random)) {
        assert_eq!(listed.contains(&program.to_string()), log_prior > -12.0, "{program}");
    }
    all["tasks"][0]["maximumFrontier"] = json!(100);
    assert_eq!(hits(&all), found[..100]);
    assert_eq!(answer(&all, 4), answer(&all, 1));

    all["DSL"]["productions"][0]["arguments"] = json!([]);
    let message = SolverRequest::parse(&all.to_string()).err().unwrap().to_string();
    assert!(message.contains("`is-square` needs 1 grammar(s)"), "{message}");
}

#[test]
fn only_the_ratios_of_weights_matter() {
    let base = request(grammar(&names(&domains::List)), "list(int) -> int", json!([[[7, 3], 3]]));
    let base = with(&base, json!({"upperBound": 12.1}));
    let count = |request: &Json| answer(request, 1).0["number_enumerated"].as_u64().unwrap();
    for shift in ["-2000.0", "2000.0"] {
        let mut shifted = base.clone();
        shifted["DSL"] = base["DSL"].to_string().replace("0.0", shift).parse().unwrap();
        assert!(count(&shifted) == count(&base) && count(&base) > 100);
    }
}

#[test]
fn it_stops_when_nothing_is_left_to_do_or_time_is_up() {
    let finite = request(grammar(&["0", "1", "is-prime"]), "int -> bool", json!([[4, true]]));
    let endless = with(&finite, json!({"upperBound": 1e12}));
    assert_eq!(answer(&endless, 2), (json!({"number_enumerated": 3, "t": []}), Ending::Exhausted));
    let leafless = request(grammar(&["+", "*", "eq?"]), "list(int) -> bool", json!([]));
    assert_eq!(answer(&leafless, 2).1, Ending::Exhausted);
    assert_eq!(answer(&twice_plus_one(), 2).1, Ending::Full);

    let huge = json!([[3_000_000_000u64, 7], [4_000_000_000u64, -98_765]]);
    let (noise, start) =
        (request(grammar(&names(&domains::List)), "int -> int", huge), Instant::now());
    for timeout in [-0.5, 0.3] {
        let limits = json!({"timeout": timeout, "lowerBound": 20, "programTimeout": 100});
        assert_eq!(answer(&with(&noise, limits), 2).1, Ending::Time);
    }
    assert!(start.elapsed() < Duration::from_secs(5));
}

#[test]
fn tasks_share_one_enumeration_and_keep_their_own_frontiers() {
    // Its primitives are no productions, and the type of the tasks has a variable.
    let second = "#(lambda (car (cdr $0)))";
    let mut both = request(grammar(&[second, "car"]), "list(t0) -> t0", json!([[[1.5, 2.5], 2.5]]));
    let first = json!({"name": "first", "maximumFrontier": 1, "examples": [{"inputs": [["a", "b"]], "output": "a"}]});
    both["tasks"] = json!([both["tasks"][0], with(&both["tasks"][0], first), both["tasks"][0]]);
    let (reply, _) = answer(&with(&both, json!({"upperBound": 9})), 1);
    assert_eq!(reply["t"][0]["program"], format!("(lambda ({second} $0))"));
    assert_eq!(
        reply["first"].as_array().unwrap()[..]
            .iter()
            .map(|hit| &hit["program"])
            .collect::<Vec<_>>(),
        ["(lambda (car $0))"]
    );
}

#[test]
fn recursion_is_enumerated_as_the_original_does() {
    let lisp = ["0", "1", "+", "-", "if", "empty", "cons", "car", "cdr", "empty?", "gt?", "eq?"];
    let lengths = json!([[[], 0], [[5, 5], 2], [[7, 1, 9], 3], [[4], 1]]);
    let [recursive, plain] =
        [&["fix1", "fix2"][..], &[]].map(|more| grammar(&[&lisp[..], more].concat()));
    let found = hits(&with(
        &request(recursive.clone(), "list(int) -> int", lengths),
        json!({"upperBound": 17.5}),
    ));
    assert!(
        found[0].0.starts_with("(lambda (fix1 $0 (lambda (lambda (if (empty? $0) 0 (+"),
        "{found:?}"
    );
    assert!((found[0].1 + 16.7).abs() < 0.05, "{found:?}");

    // A program that does not recurse comes without the fixpoint, and without the parameter.
    let first = |grammar| {
        hits(&with(
            &request(grammar, "list(int) -> int", json!([[[8, 3], 8], [[6], 6]])),
            json!({"upperBound": 6}),
        ))
    };
    assert_eq!([&first(recursive)[0].0, &first(plain)[0].0], ["(lambda (car $0))"; 2]);

    let mut append = request(
        grammar(&["fix2", "if", "empty?", "cons", "car", "cdr"]),
        "list(int) -> list(int) -> list(int)",
        json!([]),
    );
    append["tasks"][0]["examples"] = json!([{"inputs": [[1, 2, 3], [4]], "output": [1, 2, 3, 4]}, {"inputs": [[], [5, 6]], "output": [5, 6]}]);
    append["tasks"][0]["maximumFrontier"] = json!(1);
    assert!(hits(&append)[0].0.starts_with("(lambda (lambda (fix2 $1 $0 (lambda"));
}

/// As the manual has it: a script that the driver runs by its path, with a request on its input.
#[cfg(unix)]
#[test]
fn a_wrapper_script_stands_in_for_the_executable() {
    let scratch = Scratch::new();
    scratch.write("request.json", twice_plus_one().to_string());
    let manual = include_str!("../../../../../docs/original.md");
    let steps = manual.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    ["solver", "compression"].into_iter().for_each(|name| scratch.write(name, "the original"));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-ec", &format!("{steps}./solver < request.json")]).current_dir(scratch.path(""));
    let output = shell.env("DREAMCODER", env!("CARGO_BIN_EXE_dreamcoder")).output().unwrap();
    assert!(serde_json::from_slice::<Json>(&output.stdout).unwrap()["t"][0]["program"].is_string());
    assert_eq!(scratch.read("solver.ocaml"), "the original");
}
