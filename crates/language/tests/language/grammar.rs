use std::sync::Arc;

use dreamcoder_language::grammar::Estimate;
use dreamcoder_language::{Beam, Grammar, Primitive, Type, Value, random};
use dreamcoder_search::Domain;

use crate::for_each_sample;

/// A language of types alone.
struct Signatures(Vec<Primitive>, Option<Type>);

impl Domain for Signatures {
    fn name(&self) -> &str {
        "signatures"
    }

    fn primitives(&self) -> Vec<Primitive> {
        self.0.clone()
    }

    fn continuation(&self) -> Option<Type> {
        self.1.clone()
    }
}

fn declare<const N: usize>(name: &str, ty: &str) -> Primitive {
    Primitive::new::<N>(name, ty, |_, _| Value::ERROR)
}

fn uniform(primitives: Vec<Primitive>, continuation: Option<&str>) -> Grammar {
    let domain = Signatures(primitives, continuation.map(|ty| ty.parse().unwrap()));
    Grammar::uniform(Arc::new(domain.library().unwrap()))
}

fn sums() -> Grammar {
    uniform(
        vec![
            declare::<0>("0", "int"),
            declare::<0>("1", "int"),
            declare::<2>("+", "int -> int -> int"),
        ],
        None,
    )
}

/// One over the probability.
fn odds(grammar: &Grammar, program: &str, request: &str) -> Option<f64> {
    let program = grammar.library().parse(program).unwrap();
    grammar.log_probability(&program, &request.parse().unwrap()).map(|log| (-log).exp().round())
}

#[test]
fn samples_are_well_typed_and_score_as_they_were_drawn() {
    for_each_sample(|grammar, request, program, log_probability| {
        assert_eq!(program.infer_as(request).as_ref(), Ok(request));
        let scored = grammar.log_probability(program, request).unwrap();
        assert!((scored - log_probability).abs() < 1e-9, "{program}");
    });
}

#[test]
fn samples_come_as_often_as_they_should() {
    let (grammar, request, mut random) = (sums(), "int -> int".parse().unwrap(), random(0, &[]));
    let samples = (0..20_000).filter_map(|_| grammar.sample(&request, 50, &mut random));
    let count = samples.filter(|(program, _)| program.to_string() == "(lambda (+ $0 1))").count();
    assert!(count.abs_diff(20_000 / 64) < 60, "{count}");
}

#[test]
fn variations_keep_the_type() {
    let (mut random, mut changed) = (random(0, &[]), 0);
    for_each_sample(|grammar, request, program, _| {
        if let Some(varied) = grammar.vary(program, request, 4, &mut random) {
            assert!(grammar.log_probability(&varied, request).is_some(), "{varied}");
            changed += usize::from(varied != *program);
        }
    });
    assert!(changed > 500, "{changed}");
}

#[test]
fn probabilities_match_worked_examples() {
    assert_eq!(odds(&sums(), "(lambda (+ 1 (+ $0 $0)))", "int -> int"), Some(4f64.powi(5)));
    assert_eq!(odds(&sums(), "(lambda (lambda $1))", "int -> int -> int"), Some(8.0));
    let pairs = vec![
        declare::<2>("mk", "t0 -> t1 -> pair(t0, t1)"),
        declare::<1>("fst", "pair(t0, t1) -> t0"),
        declare::<1>("snd", "pair(t0, t1) -> t1"),
    ];
    let swap = "(lambda (mk (snd $0) (fst $0)))";
    assert_eq!(
        odds(&uniform(pairs, None), swap, "pair(int, bool) -> pair(bool, int)"),
        Some(192.0)
    );
}

#[test]
fn only_normal_forms_of_the_right_type_have_a_probability() {
    let (grammar, request) = (Grammar::uniform(crate::library()), "list(list(int)) -> list(int)");
    assert!(odds(&grammar, "(lambda (map (lambda (car $0)) $0))", request).is_some());
    for program in
        ["(lambda (map car $0))", "car", "(lambda ((lambda (car $0)) $0))", "(lambda (cdr $0))"]
    {
        assert_eq!(odds(&grammar, program, request), None, "{program}");
    }
}

#[test]
fn only_the_innermost_continuation_is_a_candidate() {
    let primitives = || vec![declare::<2>("embed", "(tower -> tower) -> tower -> tower")];
    let [inner, outer] = ["(lambda (embed (lambda $0) $0))", "(lambda (embed (lambda $1) $0))"];
    assert_eq!(odds(&uniform(primitives(), None), outer, "tower -> tower"), Some(16.0));
    assert_eq!(odds(&uniform(primitives(), Some("tower")), inner, "tower -> tower"), Some(8.0));
    assert_eq!(odds(&uniform(primitives(), Some("tower")), outer, "tower -> tower"), None);
}

#[test]
fn reestimation_counts_programs_by_their_posterior() {
    let (grammar, request) = (sums(), "int".parse().unwrap());
    let library = grammar.library();
    let derivations = ["1", "(+ 0 1)"]
        .map(|text| library.derive(&library.parse(text).unwrap(), &request).unwrap());
    let estimate = Estimate::new(
        library,
        [derivations.iter().map(|derivation| (derivation, 0.0))].into_iter(),
    );
    assert!((estimate.log_evidence(&[0.0; 4]).exp() - (1.0 / 3.0 + 1.0 / 27.0)).abs() < 1e-12);

    // The posteriors are 0.9 and 0.1, so there were 1.2 choices, and none had a variable to offer.
    let expected = [2.1 / 3.2, 3.0 / 3.2, 2.1 / 3.2, 1.0];
    for (weight, expected) in estimate.reestimate(&[0.0; 4], 2.0).into_iter().zip(expected) {
        assert!((weight.exp() - expected).abs() < 1e-12);
    }
}

#[test]
fn a_beam_keeps_the_five_best_by_posterior() {
    let (grammar, mut beam) = (sums(), Beam::new("int".parse().unwrap()));
    let offers = [
        ("(+ 0 0)", 0.0),
        ("0", -9.0),
        ("(+ 0 1)", 0.0),
        ("1", 0.0),
        ("1", 0.0),
        ("(+ 1 0)", -1.0),
        ("(+ 1 1)", -2.0),
    ];
    for (text, log_likelihood) in offers {
        beam.offer(grammar.library().parse(text).unwrap(), log_likelihood, &grammar);
    }
    let kept: Vec<_> =
        beam.solutions().iter().map(|solution| solution.program.to_string()).collect();
    assert_eq!(kept, ["1", "(+ 0 0)", "(+ 0 1)", "(+ 1 0)", "(+ 1 1)"]);
}
