//! Abstraction sleep on worked examples and on random corpora.

use std::sync::Arc;
use std::time::Duration;

use dreamcoder_abstraction::{
    Compressed, Compressor, Refactoring, Settings, memorize, reestimate, refactor,
};
use dreamcoder_domains::{List, original};
use dreamcoder_language::{Beam, Deadline, Grammar, Invention, Library, Type, random};
use dreamcoder_search::Domain;

const PAPER: Settings = Settings {
    structure_penalty: 1.5,
    aic: 1.0,
    pseudo_count: 30.0,
    max_arity: 3,
    max_inventions: 99,
    proposals: 64,
};
const ONE_ROUND: Settings = Settings { structure_penalty: 1.0, max_inventions: 1, ..PAPER };

fn beams(library: &Library, programs: &[(String, &str)]) -> Vec<Beam> {
    let grammar = Grammar::uniform(Arc::new(library.clone()));
    let beam = |(program, request): &(String, &str)| {
        let mut beam = Beam::new(request.parse().unwrap());
        beam.offer(library.parse(program).unwrap(), 0.0, &grammar).unwrap();
        beam
    };
    programs.iter().map(beam).collect()
}

fn sleep(library: &Library, beams: &[Beam], settings: &Settings) -> Compressed {
    let result =
        Compressor { settings: settings.clone(), ..Compressor::default() }.beams(library, beams);
    for (before, after) in beams.iter().zip(&result.beams) {
        let inlined = |beam: &Beam| {
            let programs =
                beam.solutions().iter().map(|solution| solution.program.inline_all().to_string());
            programs.collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(inlined(before), inlined(after));
        assert!(after.solutions().iter().all(|solution| solution.log_prior.is_finite()));
    }
    result
}

fn texts(result: &Compressed) -> Vec<String> {
    let library = result.grammar.library();
    let inventions = library
        .inventions()
        .map(|(_, invention)| library.readable(invention.body(), invention.ty()));
    let programs = result
        .beams
        .iter()
        .filter_map(|beam| Some(library.readable(&beam.best()?.program, beam.request())));
    inventions.chain(programs).collect()
}

#[test]
fn one_invention_serves_several_types() {
    let (library, x) = (List.library().unwrap(), "(car (cdr (cdr (cdr $0))))");
    let beams = beams(
        &library,
        &[
            (format!("(lambda (+ 1 {x}))"), "list(int) -> int"),
            (format!("(lambda {x})"), "list(bool) -> bool"),
            (format!("(lambda (is-prime {x}))"), "list(int) -> bool"),
            (format!("(lambda (length {x}))"), "list(list(int)) -> int"),
            (format!("(lambda (map (lambda {x}) $0))"), "list(list(int)) -> list(int)"),
        ],
    );
    let result = sleep(&library, &beams, &ONE_ROUND);
    assert_eq!(texts(&result)[0], "(λ (xs) (car (cdr (cdr (cdr xs)))))");
    assert_eq!(texts(&result)[5], "(λ (xs) (map (λ (ys) (f0 ys)) xs))");
    assert!((reestimate(&library, &beams, &ONE_ROUND).score + 111.03).abs() < 0.01);
    assert!((result.score + 87.33).abs() < 0.01);
}

/// Recursions over a list, each with its own `(cons each rest)` and request.
fn recursions(library: &Library, cases: &[(&str, &'static str)]) -> Vec<Beam> {
    let program = |&(step, ty): &(&str, &'static str)| {
        (
            format!("(lambda (fix1 $0 (lambda (lambda (if (empty? $0) empty {step})))))")
                .replace("rest", "($1 (cdr $0))"),
            ty,
        )
    };
    beams(library, &cases.iter().map(program).collect::<Vec<_>>())
}

fn lisp() -> Library {
    let names = "0 1 + - if empty cons car cdr empty? gt? eq? fix1";
    let primitives = original::primitives()
        .into_iter()
        .filter(|p| names.split(' ').any(|name| name == p.name()));
    Library::new(primitives.collect(), None).unwrap()
}

const INTS: &str = "list(int) -> list(int)";

#[test]
fn figure_2_gives_map_by_either_proposer() {
    let library = lisp();
    let beams = recursions(
        &library,
        &[("(cons (+ (car $0) (car $0)) rest)", INTS), ("(cons (- (car $0) 1) rest)", INTS)],
    );
    let both = Compressor {
        settings: Settings { structure_penalty: 1.0, ..PAPER },
        ..Compressor::default()
    };
    for compressor in [
        Compressor { steps: 0, ..both.clone() },
        Compressor { pattern_work: 0, ..both.clone() },
        both,
    ] {
        let result = compressor.beams(&library, &beams);
        assert_eq!(
            result.grammar.library().find("f0").unwrap().ty().to_string(),
            "list(t0) -> (t0 -> t1) -> list(t1)"
        );
        assert_eq!(
            texts(&result)[1..],
            ["(λ (xs) (f0 xs (λ (x) (+ x x))))", "(λ (xs) (f0 xs (λ (x) (- x 1))))"]
        );
    }
}

#[test]
fn map_is_called_on_the_element_and_serves_several_types() {
    let library = lisp();
    let beams = recursions(
        &library,
        &[
            ("(cons (+ 1 (car $0)) rest)", INTS),
            ("(cons (- 0 (car $0)) rest)", INTS),
            ("(cons (gt? (car $0) 1) rest)", "list(int) -> list(bool)"),
            ("(cons (cdr (car $0)) rest)", "list(list(int)) -> list(list(int))"),
            ("(cons (cons (car $0) empty) rest)", "list(int) -> list(list(int))"),
        ],
    );
    let result = sleep(&library, &beams, &Settings { max_inventions: 99, ..ONE_ROUND });
    assert_eq!(
        result.grammar.library().find("f0").unwrap().ty().to_string(),
        "list(t0) -> (t0 -> t1) -> list(t1)"
    );
    assert!(texts(&result)[1..].iter().all(|program| program.starts_with("(λ (xs) (f0 xs")));
    assert!((reestimate(&library, &beams, &ONE_ROUND).score + 170.61).abs() < 0.01);
    assert!(result.score > -84.03, "{}", result.score);

    // The older methods refactor less, and cannot find it.
    for refactoring in [Refactoring::None, Refactoring::Fragments] {
        let older = Compressor { settings: ONE_ROUND, refactoring, ..Compressor::default() }
            .beams(&library, &beams);
        assert!(older.score < -100.0, "{:?}", texts(&older));
    }
}

#[test]
fn a_callback_gets_several_shared_terms() {
    let library = lisp();
    let steps = [
        "(cons (+ 1 (car $0)) rest)",
        "(if (gt? (car $0) 0) rest (cons (car $0) rest))",
        "(cons (car $0) (cons (car $0) rest))",
        "(cons 0 (cons 1 rest))",
    ];
    let result =
        sleep(&library, &recursions(&library, &steps.map(|step| (step, INTS))), &ONE_ROUND);
    let fold = &texts(&result)[0];
    assert!(
        fold.ends_with("(f (g (cdr ys)) (car ys))))))")
            || fold.ends_with("(f (car ys) (g (cdr ys)))))))"),
        "{fold}"
    );
}

#[test]
fn subterms_have_only_variables_for_parameters() {
    let library = List.library().unwrap();
    let programs = ["0", "1", "(+ 1 1)", "(length $0)"].map(|x| {
        (
            format!("(lambda (is-prime (+ 1 (* (car $0) (- {x} (car (cdr (cdr $0))))))))"),
            "list(int) -> bool",
        )
    });
    let first = |refactoring| {
        texts(
            &Compressor { settings: ONE_ROUND, refactoring, ..Compressor::default() }
                .beams(&library, &beams(&library, &programs)),
        )
        .remove(0)
    };
    assert_eq!(first(Refactoring::None), "(λ (xs) (car (cdr (cdr xs))))");
    assert!(first(Refactoring::Fragments).starts_with("(λ (xs x) (is-prime"));
}

#[test]
fn duplicates_and_wrappers_leave_the_library() {
    let mut library = List.library().unwrap();
    let long = "(* (+ x 1) (- y (* x (+ 1 (+ 1 1)))))";
    for (name, body) in [
        ("one", format!("(λ (x y) {long})")),
        ("flipped", format!("(λ (y x) {long})")),
        ("plus", "(λ (x y) (+ y x))".into()),
    ] {
        library.add(name.into(), Invention::new(library.parse(&body).unwrap()).unwrap()).unwrap();
    }
    let calls = [
        "(one x 0)",
        "(one 1 x)",
        "(plus x (one x x))",
        "(flipped x 1)",
        "(plus (flipped 0 x) 1)",
        "(flipped x (plus x x))",
    ];
    let result = sleep(
        &library,
        &beams(&library, &calls.map(|call| (format!("(λ (x) {call})"), "int -> int"))),
        &PAPER,
    );
    assert_eq!(result.grammar.library().inventions().count(), 1, "{:?}", texts(&result));
}

#[test]
fn memorizing_keeps_each_solution_once() {
    let library = List.library().unwrap();
    let programs = ["(car (cdr $0))", "(car $0)", "(car (cdr $0))"]
        .map(|body| (format!("(lambda {body})"), "list(int) -> int"));
    let result = memorize(&library, &beams(&library, &programs), &PAPER);
    assert_eq!(
        texts(&result),
        ["(λ (xs) (car (cdr xs)))", "(λ (xs) (f0 xs))", "(λ (xs) (car xs))", "(λ (xs) (f0 xs))"]
    );
    assert_eq!(texts(&memorize(result.grammar.library(), &result.beams, &PAPER)), texts(&result));
}

#[test]
fn ties_go_the_same_way_in_any_order() {
    let library = List.library().unwrap();
    let families =
        ["(lambda (is-prime (+ 1 (+ 1 (+ 1 X)))))", "(lambda (is-square (* 0 (* 0 (* 0 X)))))"];
    let programs = families.map(|family| {
        ["(car $0)", "(length $0)", "(mod (length $0) (car $0))"]
            .map(|x| (family.replace('X', x), "list(int) -> bool"))
    });
    let mut beams = beams(&library, programs.as_flattened());
    let forward = sleep(&library, &beams, &ONE_ROUND);
    beams.reverse();
    assert_eq!(texts(&forward)[0], texts(&sleep(&library, &beams, &ONE_ROUND))[0]);
    assert!((forward.score + 143.66).abs() < 0.01, "{}", forward.score);
}

/// Beams of random variations of three random programs.
fn relatives(grammar: &Grammar, seed: u64) -> Vec<Beam> {
    let (mut random, request): (_, Type) =
        (random(seed, &[]), "list(int) -> list(int)".parse().unwrap());
    let samples = std::iter::repeat_with(|| grammar.sample(&request, 16, &mut random)).flatten();
    let ancestors: Vec<_> = samples.filter(|(program, _)| program.size() > 9).take(3).collect();
    let beams = ancestors.iter().cycle().take(24).map(|(ancestor, _)| {
        let mut beam = Beam::new(request.clone());
        for varied in (0..6).filter_map(|_| grammar.vary(ancestor, &request, 5, &mut random)) {
            beam.offer(varied, 0.0, grammar);
        }
        beam
    });
    beams.collect()
}

#[test]
fn inlining_gives_back_random_corpora() {
    let grammar = Grammar::uniform(Arc::new(List.library().unwrap()));
    let (mut layered, mut higher_order) = (0, 0);
    for seed in 0..20 {
        let beams = relatives(&grammar, seed);
        let result = sleep(grammar.library(), &beams, &PAPER);
        assert!(result.score > reestimate(grammar.library(), &beams, &PAPER).score);

        let reversed: Vec<_> = beams.iter().rev().cloned().collect();
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(1 + seed as usize % 4).build().unwrap();
        let mut other = threads.install(|| sleep(grammar.library(), &reversed, &PAPER));
        other.beams.reverse();
        assert_eq!(texts(&other), texts(&result));

        let library = result.grammar.library();
        layered += usize::from(library.depth() > 1);
        higher_order += usize::from(
            library.inventions().any(|(_, i)| i.ty().parameters().any(Type::has_arrow)),
        );
        assert!(sleep(library, &result.beams, &PAPER).score > result.score - 1e-6);
        sleep(library, &result.beams[..3], &PAPER);
    }
    assert!(layered > 5 && higher_order > 5, "{layered} {higher_order}");
}

#[test]
fn old_inventions_are_used_and_unpaid_ones_inlined() {
    let mut library = List.library().unwrap();
    for (name, body) in
        [("two", "(+ 1 1)"), ("triple", "(λ (xs) (map (λ (x) (+ x (* two x))) xs))")]
    {
        library.add(name.into(), Invention::new(library.parse(body).unwrap()).unwrap()).unwrap();
    }
    let programs = ["$0", "(cdr $0)", "(cons 0 $0)"].map(|xs| {
        (format!("(lambda (map (lambda (+ $0 (* (+ 1 1) $0))) {xs}))"), "list(int) -> list(int)")
    });
    let beams = beams(&library, &programs);

    let refactored = refactor(&beams[0], &Grammar::uniform(Arc::new(library.clone())));
    assert_eq!(refactored.best().unwrap().program, library.parse("(λ (xs) (triple xs))").unwrap());
    let expected = ["(λ (xs) (map (λ (x) (+ x (* (+ 1 1) x))) xs))", "(λ (xs) (triple xs))"];
    assert_eq!(texts(&sleep(&library, &beams, &PAPER))[..2], expected);
}

#[test]
fn an_old_invention_comes_to_use_a_newer_one() {
    let mut library = List.library().unwrap();
    let body = library.parse("(λ (xs) (map (λ (x) (* x (+ 1 (+ 1 1)))) xs))").unwrap();
    library.add("triple".into(), Invention::new(body).unwrap()).unwrap();
    let uses = [
        "(triple xs)",
        "(triple (cdr xs))",
        "(cdr (triple xs))",
        "(range 3)",
        "(cons 3 xs)",
        "(map (λ (x) (mod x 3)) xs)",
    ];
    let programs = uses.map(|body| {
        (format!("(λ (xs) {})", body.replace('3', "(+ 1 (+ 1 1))")), "list(int) -> list(int)")
    });
    let expected = ["(+ 1 (+ 1 1))", "(λ (xs) (map (λ (x) (* x f0)) xs))", "(λ (xs) (triple xs))"];
    assert_eq!(texts(&sleep(&library, &beams(&library, &programs), &PAPER))[..3], expected);
}

#[test]
fn nothing_is_invented_for_one_task_or_without_time() {
    let library = List.library().unwrap();
    let program = (
        format!("(lambda (* {0} (* {0} {0})))", "(+ (car $0) (car (cdr (cdr $0))))"),
        "list(int) -> int",
    );
    let twice = beams(&library, &[program.clone(), program]);
    let invented = |beams, deadline| {
        let compressor = Compressor { settings: PAPER, deadline, ..Compressor::default() };
        compressor.beams(&library, beams).grammar.library().depth() > 0
    };
    assert!(invented(&twice, Deadline::default()));
    assert!(!invented(&twice[..1], Deadline::default()));
    assert!(!invented(&twice, Deadline::default().within(Duration::ZERO)));
    assert!(!invented(&[], Deadline::default()));
}
