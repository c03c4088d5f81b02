//! Seeded mutations of good input. No parser may panic or hang, and what one accepts must be usable.
//! `FUZZ_SCALE=100` makes it a hundred times as long.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use dreamcoder::abstraction::Compressor;
use dreamcoder::compression::{self, Corpus, import_grammar};
use dreamcoder::language::Machine;
use dreamcoder::original::solver;
use dreamcoder::{Domain, Resources, Type, domains, parse_tasks};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::{Deadline, Random, random};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value as Json, json};

use super::{LIST_TASKS, sygus};
use crate::solver::special;

const TOKENS: &str = "( ) # $0 $1 $99999999999999999999 lambda lam λ (λ -> , t0 t255 t256 list( \" \"\" \\ \\u \
    \\u{ } | ; \r \n \u{feff} é 😀 - 0. 1e999 -0.0 9223372036854775808 [ ] { : null";

/// Runs `check` on `rounds` mutants of the `seeds`. It says whether it accepted one, as some must be.
fn fuzz<T>(
    rounds: usize,
    seeds: &[T],
    mutate: impl Fn(&T, &mut Random) -> String,
    check: impl Fn(&str) -> bool,
) {
    let scale = std::env::var("FUZZ_SCALE").map_or(1, |scale| scale.parse().unwrap());
    let (random, mut accepted) = (&mut random(0, &[]), 0);
    for seed in seeds.iter().cycle().take(scale * rounds) {
        let (text, start) = (mutate(seed, random), Instant::now());
        let is_accepted = catch_unwind(AssertUnwindSafe(|| check(&text)));
        accepted += usize::from(is_accepted.unwrap_or_else(|_| panic!("it failed on {text}")));
        assert!(start.elapsed() < Duration::from_secs(10), "it was slow on {text}");
    }
    assert!((2..95).contains(&(100 * accepted / (scale * rounds))), "{accepted} were accepted");
}

/// Cuts, repeats, moves and replaces pieces of `text`.
fn garbled(text: &impl AsRef<str>, random: &mut Random) -> String {
    let (mut text, tokens) = (text.as_ref().to_owned(), Vec::from_iter(TOKENS.split(' ')));
    for _ in 0..random.random_range(1..4) {
        let [piece, other] = [(); 2].map(|()| {
            let (start, most) = (random.random_range(0..=text.len()), random.random_range(0..6));
            let end = start + random.random_range(0..1 << most);
            text.floor_char_boundary(start)..text.floor_char_boundary(end)
        });
        let new = match random.random_range(0..8) {
            0 | 1 => String::new(),
            2 => text[piece.clone()].repeat(*[2, 3, 300].choose(random).unwrap()),
            3 | 4 => text[other].to_owned(),
            _ => (*tokens.choose(random).unwrap()).to_owned(),
        };
        text.replace_range(piece, &new);
    }
    text
}

/// Replaces values of `json` by odd ones, by others of its own, or by garbled text.
fn reshaped(json: &Json, random: &mut Random) -> String {
    fn somewhere<'a>(json: &'a mut Json, random: &mut Random) -> &'a mut Json {
        let size = json.as_array().map(Vec::len).or(json.as_object().map(|all| all.len()));
        let Some(size @ 1..) = size.filter(|_| random.random_bool(0.9)) else { return json };
        let at = random.random_range(0..size);
        match json {
            Json::Object(fields) => somewhere(fields.values_mut().nth(at).unwrap(), random),
            array => somewhere(&mut array[at], random),
        }
    }
    let odd = json!([null, true, 0, 1, -1, 0.5, 1e-300, 1e300, -1e300, 1e18, u64::MAX, "", "->", "real", "REAL", "fix1", "r_const", [], [[]], {}, {"index": 0}]);
    let mut json = json.clone();
    for _ in 0..random.random_range(1..4) {
        let other = somewhere(&mut json, random).clone();
        let place = somewhere(&mut json, random);
        *place = match (random.random_range(0..4), &*place) {
            (0, _) => other,
            (1, Json::String(text)) => garbled(text, random).into(),
            _ => odd.as_array().unwrap().choose(random).unwrap().clone(),
        };
    }
    json.to_string()
}

#[test]
fn types_that_parse_print_as_themselves() {
    let seeds = ["(t0 -> t1) -> list(t0) -> list(t1)", "pair(int -> str, list(t3)) -> turtle"];
    fuzz(20_000, &seeds, garbled, |text| {
        text.parse().is_ok_and(|ty: Type| {
            assert_eq!(ty.to_string().parse(), Ok(ty));
            true
        })
    });
}

#[test]
fn programs_that_parse_print_as_themselves_and_run() {
    let cases: [(&dyn Domain, &[&str]); 3] = [
        (
            &domains::Text,
            &[
                r#"(lambda (fold $0 "a \"b\" (c" (lambda (lambda (cons $1 $0)))))"#,
                "(λ (xs) (map (λ (x y) (#(lam (if (char-eq? $0 '.') SPACE $0)) x)) xs))",
            ],
        ),
        (&domains::Regression, &["(lambda (+. -1.5 (#(lambda (*. $0 REAL)) (/. $0 2.0))))"]),
        (
            &domains::Origami,
            &["(lambda (fix1 $0 (lambda (lambda (if (empty? $0) 0 (+ 1 ($1 (cdr $0))))))))"],
        ),
    ];
    for (domain, seeds) in cases {
        let library = domain.library().unwrap();
        fuzz(10_000, seeds, garbled, |text| {
            let _ = Corpus::new(None).add(text);
            let Ok(program) = library.parse(text) else { return false };
            assert_eq!(library.parse(&program.to_string()).as_ref(), Ok(&program));
            for inputs in [json!("a.b"), json!(0.5), json!([1, 2])].map(|input| [input]) {
                let Ok(ty) = program.type_on(&inputs) else { continue };
                assert_eq!(library.parse(&library.readable(&program, &ty)).as_ref(), Ok(&program));
                let _ =
                    Machine::new(&library, Limits::GENEROUS).run_on_json(&program, &ty, &inputs);
            }
            true
        });
    }
}

/// Whether `text` is a task file. If so, it comes back the same from a run folder's form.
fn reads_back(text: &str, domain: &dyn Domain) -> bool {
    let likelihood = domain.likelihood();
    let Ok(tasks) = parse_tasks(text, "f", domain.schema()) else { return false };
    let library = domain.library().unwrap();
    tasks.iter().for_each(|task| _ = task.obstacle(&library, &likelihood));
    assert_eq!(parse_tasks(&json!(tasks).to_string(), "f", domain.schema()), Ok(tasks));
    true
}

#[test]
fn task_files_that_parse_can_be_stored() {
    let literals = r#"(synth-fun f ((a Int) (b Real)) String) ; é
        (constraint (and (= (f (- 1) (/ 1 2.5)) "\u{e9}""\u00e9") (= "" (|f| -7 0.0))))"#;
    let seeds = [sygus::REST[0], sygus::REST[1], literals, LIST_TASKS];
    fuzz(20_000, &seeds, garbled, |text| reads_back(text, &domains::Text));
    for domain in domains::all() {
        let mut task = domain.bundled_tasks().train.swap_remove(0);
        task.examples.truncate(2);
        fuzz(500, &[json!(task)], reshaped, |text| reads_back(text, &*domain));
    }
}

#[test]
fn requests_that_parse_are_answered() {
    let mut bigram = crate::solver::twice_plus_one();
    let row = bigram["DSL"].clone();
    let parents =
        json!([{"program": "+", "arguments": [row, row]}, {"program": "0", "arguments": []}]);
    bigram["DSL"] = json!({"noParent": row, "variableParent": row, "productions": parents});
    let limits = json!({"lowerBound": 0, "budgetIncrement": 1.5, "programTimeout": 0.001, "maxParameters": 3});
    bigram.as_object_mut().unwrap().extend(limits.as_object().unwrap().clone());
    let seeds = [
        bigram,
        special::titles(),
        special::curve(json!({"lossThreshold": 0.1, "clipLoss": 2, "temperature": 1}), f64::abs),
        special::line(),
        special::tower(),
        special::column(json!({"cutoff": -50, "str_const": "a"}), &["a1", ""]),
    ];
    let resources = Resources { threads: 1.try_into().ok(), ..Resources::default() };
    fuzz(1_200, &seeds, reshaped, |text| {
        let mut brief: Json = text.parse().unwrap();
        brief.get_mut("timeout").into_iter().for_each(|timeout| *timeout = json!(0.003));
        let _ = import_grammar(text, &domains::List);
        solver::SolverRequest::parse(&brief.to_string())
            .map(|request| request.answer(&resources).unwrap())
            .is_ok()
    });
    fuzz(500, &[crate::compressing::two_families()], reshaped, |text| {
        let deadline = Deadline::default().within(Duration::from_millis(5));
        let compressor = Compressor { deadline, ..Compressor::default() };
        compression::Request::parse(text).map(|request| request.answer(compressor)).is_ok()
    });
}
