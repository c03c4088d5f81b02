//! The regex likelihood against brute force, and against sampling.

use std::collections::HashMap;
use std::sync::Arc;

use dreamcoder_domains::Regex;
use dreamcoder_language::{Grammar, Json, Library, OutputModel, Task, Term, random};
use dreamcoder_search::Domain;
use serde_json::json;

use crate::run;

/// Repeats of a body that writes nothing add less than 2⁻⁴⁰ beyond these.
const MAX_REPEATS: usize = 40;

/// For each end, the probability that `term` writes `text` from the weighted `starts` up to there.
/// It reads the program itself, and unrolls a star.
fn advance(term: &Term, text: &[char], starts: Vec<f64>) -> Vec<f64> {
    let (head, arguments) = term.strip_lambdas().1.spine();
    let Some((rest, bodies)) = arguments.split_last() else { return starts };
    let half = |weights: &[f64], other: &[f64]| {
        weights.iter().zip(other).map(|(a, b)| (a + b) / 2.0).collect::<Vec<_>>()
    };
    let one = |members: &str| {
        let moved = text
            .iter()
            .zip(&starts)
            .map(|(&c, weight)| weight * f64::from(members.contains(c)) / members.len() as f64);
        [0.0].into_iter().chain(moved).collect()
    };
    let ends = match head.to_string().as_str() {
        "r_maybe" => half(&starts, &advance(&bodies[0], text, starts.clone())),
        "r_alt" => half(
            &advance(&bodies[0], text, starts.clone()),
            &advance(&bodies[1], text, starts.clone()),
        ),
        "r_kleene" => {
            let repeats = std::iter::successors(Some(starts.clone()), |before| {
                Some(advance(&bodies[0], text, before.clone()))
            });
            let repeats: Vec<_> = repeats.take(MAX_REPEATS).collect();
            repeats.iter().rfold(vec![0.0; starts.len()], |later, now| half(now, &later))
        }
        "r_d" => one("0123456789"),
        "r_s" => one(" \t"),
        "r_dot" => one(&(' '..='~').chain(['\t']).collect::<String>()),
        name => one(&name["string_".len()..]),
    };
    advance(rest, text, ends)
}

fn random_programs(count: usize) -> Vec<Term> {
    let names = ["string_a", "string_1", "r_d", "r_s", "r_dot", "r_kleene", "r_maybe", "r_alt"];
    let primitives =
        Regex.primitives().into_iter().filter(|primitive| names.contains(&primitive.name()));
    let library = Library::new(primitives.collect(), Regex.continuation()).unwrap();
    let grammar =
        Grammar::new(Arc::new(library), vec![0.5, 0.5, -1.0, 0.0, -1.0, 0.0, 0.0, 0.0, 1.3]);
    let random = &mut random(0, &[]);
    let programs = std::iter::repeat_with(|| grammar.sample(&Regex.request(), 12, random))
        .flatten()
        .map(|(program, _)| program);
    programs
        .filter(|program| program.size() > 4 && program.to_string().matches("kleene").count() < 3)
        .take(count)
        .collect()
}

#[test]
fn the_likelihood_sums_over_all_parses() {
    let texts = ["", "a", "1", "aa", "a1", "7 ", "1a1", "aaa1", "11\t1a"];
    let mut possible = 0;
    for program in random_programs(500) {
        let result = run(&Regex, &program.to_string(), &json!([]));
        let mut joint = 1.0;
        for (position, text) in texts.iter().enumerate() {
            let characters: Vec<_> = text.chars().collect();
            let starts = (0..=characters.len()).map(|start| f64::from(start == 0)).collect();
            let expected = advance(&program, &characters, starts)[characters.len()];
            let found = Regex.likelihood().of(&json!(text), &result).map_or(0.0, f64::exp);
            assert!(
                (found - expected).abs() <= 1e-6 * expected,
                "{program} on {text:?}: {found}, not {expected}"
            );
            possible += usize::from(expected > 0.0);
            joint *= if position < 3 { expected } else { 1.0 };
        }
        let each = ["", "a", "1"].map(|text| Regex.likelihood().of(&json!(text), &result));
        let together = each.into_iter().sum::<Option<f64>>().map_or(0.0, f64::exp);
        assert!((together - joint).abs() <= 1e-6 * joint);
    }
    assert!(possible > 200, "{possible}");
}

#[test]
fn samples_are_as_frequent_as_the_likelihood_says() {
    const SAMPLES: usize = 4_000;
    let random = &mut random(1, &[]);
    for program in random_programs(20) {
        let result = run(&Regex, &program.to_string(), &json!([]));
        let mut counts: HashMap<Json, f64> = HashMap::new();
        (0..SAMPLES)
            .filter_map(|_| Regex.sample(&result, random))
            .for_each(|text| *counts.entry(text).or_default() += 1.0);
        for (text, count) in counts {
            let expected = SAMPLES as f64 * Regex.likelihood().of(&text, &result).unwrap().exp();
            assert!((count - expected).abs() < 5.0 * expected.sqrt() + 5.0, "{program} on {text}");
        }
    }
}

#[test]
fn patterns_are_shown_in_ordinary_notation() {
    for (program, shown) in [
        ("(λ (k) (string_dollar (r_d (string_period (r_d (string_0 k))))))", r"\$\d\.\d0"),
        (
            "(λ (k) (string_right_paren (r_u (r_l (r_s (string_left_paren k))))))",
            r"\([A-Z][a-z][ \t]\)",
        ),
        (
            "(λ (k) (r_kleene (λ (k) (r_maybe r_dot k)) (r_alt (\"é*\") string_tab k)))",
            r"(.?)*(é\*|\x09)",
        ),
    ] {
        assert_eq!(Regex.show(&run(&Regex, program, &json!([]))), shown);
    }
}

#[test]
fn the_constant_is_what_the_first_four_strings_share() {
    let task = Task::from_pairs(
        "",
        ["ID-7x", "xID-8", "ID-9x", "xxID-", "none"].map(|output| (0, output)),
    )
    .unwrap();
    assert_eq!(task.constants_for(&Regex.library().unwrap()), ["ID-"]);
}
