//! Each `specialTask`.

use dreamcoder::{Domain, Term, domains};
use serde_json::{Value as Json, json};

use super::{answer, grammar, hits, names, request, with};
use crate::compressing::written;

/// Up to `upper` nats, with room for all that fit. Types of the form `k -> k` get a continuation.
fn special(kind: &str, extras: Json, mut request: Json, upper: f64) -> Json {
    let task = json!({"specialTask": kind, "extras": extras, "maximumFrontier": 100_000});
    request["tasks"][0] = with(&request["tasks"][0], task);
    for (_, rest) in [("LOGO", "turtle"), ("supervisedTower", "tower"), ("regex", "pregex")]
        .iter()
        .filter(|pair| pair.0 == kind)
    {
        request["DSL"]["continuationType"] = written(&rest.parse().unwrap());
    }
    with(&request, json!({"upperBound": upper}))
}

fn characters(text: &str) -> Json {
    text.chars().map(String::from).collect()
}

fn likelihood_of(program: &str, request: &Json) -> Option<f64> {
    hits(request).into_iter().find(|hit| hit.0 == program).map(|hit| hit.2)
}

#[track_caller]
fn assert_near(found: Option<f64>, expected: f64) {
    assert!(
        found.is_some_and(|found| (found - expected).abs() < 1e-6),
        "{found:?}, not {expected}"
    );
}

pub fn titles() -> Json {
    let append = "#(lambda (lambda (fold $1 $0 (lambda (lambda (cons $1 $0))))))";
    let pairs = ["Ann", "Bo"].map(|name| [characters(name), characters(&format!("Dr. {name}"))]);
    let request = request(grammar(&[append, "STRING"]), "str -> str", json!(pairs));
    let extras = json!({"stringConstants": ["Dr", "Dr. ", ". ", "x"], "maxParameters": 1});
    special("stringConstant", extras, request, 6.0)
}

#[test]
fn string_constants_are_tried_and_paid_for() {
    let mut titles = titles();
    let found = hits(&titles);
    assert!(found.len() == 1 && found[0].0.ends_with(" STRING $0))"), "{found:?}");
    assert_near(Some(found[0].2), -4.0 * 62f64.ln());

    titles["tasks"][0]["extras"]["maxParameters"] = json!(2);
    assert_eq!(hits(&titles).len(), 3);
    // Of 2 + 4 + 16 programs, these have no STRING or one.
    let limited = answer(&with(&titles, json!({"maxParameters": 1})), 1).0;
    assert!(limited["number_enumerated"] == 2 + 3 + 8 && limited["t"][1].is_null());
}

pub fn curve(extras: Json, function: fn(f64) -> f64) -> Json {
    let pairs: Vec<_> =
        (0..20).map(|n| f64::from(n) / 2.0 - 4.8).map(|x| [x, function(x)]).collect();
    let square = "#(lambda (*. $0 $0))";
    let language = grammar(&["+.", "*.", "/.", "REAL", square, "#(lambda (+. REAL $0))"]);
    special("differentiable", extras, request(language, "real -> real", json!(pairs)), 10.0)
}

#[test]
fn each_written_real_is_one_fitted_parameter() {
    let extras = json!({"lossThreshold": 0.05, "parameterPenalty": 3.0, "restarts": 360});
    let pole = curve(extras.clone(), |x| 2.5 / (x - 1.1));
    assert_near(likelihood_of("(lambda (/. REAL (#(lambda (+. REAL $0)) $0)))", &pole), -6.0);
    assert_eq!(likelihood_of("(lambda (/. REAL $0))", &pole), None);

    let shifted = "(lambda (#(lambda (*. $0 $0)) (#(lambda (+. REAL $0)) $0)))";
    assert_near(likelihood_of(shifted, &curve(extras.clone(), |x| (x + 2.0).powi(2))), -3.0);
    assert_eq!(likelihood_of(shifted, &curve(extras.clone(), |x| (x + 2.0) * (x - 3.0))), None);
    assert!(
        hits(&curve(with(&extras, json!({"maxParameters": 1})), |x| 2.5 / (x - 1.1))).is_empty()
    );
}

#[test]
fn restarts_find_poles_that_one_descent_misses() {
    let form = "#(lambda (/. (+. REAL (*. $0 REAL)) (*. (+. $0 REAL) (+. $0 REAL))))";
    let solves = |restarts: usize| {
        let extras = json!({"lossThreshold": 0.05, "restarts": restarts});
        let request = curve(extras, |x| (4.1 * x + 2.0) / ((x - 3.45) * (x - 1.45)));
        !hits(&with(&request, json!({"DSL": grammar(&[form]), "upperBound": 2}))).is_empty()
    };
    assert_eq!([0, 360].map(solves), [false, true]);
}

#[test]
fn without_a_threshold_the_least_error_counts() {
    // The mean of x is -0.05, and the squares around it sum to 166.25.
    let plain = curve(json!({"temperature": 2.0, "parameterPenalty": 1.0}), |x| x);
    assert_near(likelihood_of("(lambda REAL)", &plain), -1.0 - 166.25 / 2.0);
    assert_near(likelihood_of("(lambda $0)", &plain), 0.0);

    let outlier = |x| if x > 4.5 { 30.0 } else { 1.0 };
    assert_near(likelihood_of("(lambda REAL)", &curve(json!({"clipLoss": 9.0}), outlier)), -9.0);
    let capped = curve(json!({"clipOutput": 2.0}), |x| x.clamp(-2.0, 2.0));
    assert_near(likelihood_of("(lambda $0)", &capped), 0.0);
}

/// A target of Cairo's, from the rows of its ink and the pixel where the first of them starts.
fn drawing(expressions: &[&str], corner: usize, rows: &[&[u8]], upper: f64) -> Json {
    let mut levels = vec![0; 784];
    for (row, ink) in rows.iter().enumerate() {
        levels[corner + 28 * row..][..ink.len()].copy_from_slice(ink);
    }
    let request = request(grammar(expressions), "turtle -> turtle", json!([[0, levels]]));
    special("LOGO", json!({"costMatters": false, "cost": 1.0, "proto": false}), request, upper)
}

pub fn line() -> Json {
    let language = ["logo_FWRT", "logo_UL", "logo_epsL", "logo_ZA"];
    drawing(&language, 13 * 28 + 12, &[&[49, 90, 90, 49], &[49, 90, 90, 49]], 6.0)
}

#[test]
fn a_drawing_must_give_the_pixels_that_cairo_drew() {
    let (mut line, unit) = (line(), "(lambda (logo_FWRT logo_UL logo_ZA $0))");
    // One that is 0.05 longer differs by 7 levels.
    assert_eq!(hits(&line).iter().map(|hit| (&*hit.0, hit.2)).collect::<Vec<_>>(), [(unit, 0.0)]);
    line["tasks"][0]["extras"] = json!({"costMatters": true});
    assert_near(likelihood_of(unit, &line), -10.0);
    line["tasks"][0]["extras"] = json!({"tolerance": 9});
    assert_eq!(hits(&line).len(), 3);

    let ink: [&[u8]; 7] = [
        &[0, 0, 0, 117, 117],
        &[0, 0, 33, 179, 176, 36],
        &[0, 0, 168, 43, 40, 166],
        &[0, 65, 142, 0, 0, 143, 69],
        &[3, 190, 18, 0, 0, 16, 191, 4],
        &[55, 221, 170, 170, 170, 170, 221, 55],
        &[2, 17, 17, 17, 17, 17, 17, 2],
    ];
    let triangle = "#(lambda (lambda (logo_forLoop 3 (lambda (lambda (logo_FWRT (logo_MULL logo_UL 2) (logo_MULA (logo_DIVA logo_UA 3) $3) $0))) $0)))";
    // Turning twice as far draws it upside down.
    let found = hits(&drawing(&[triangle, "1", "2"], 11 * 28 + 10, &ink, 3.0));
    assert!(found.len() == 1 && found[0].0.ends_with(" 1 $0))"), "{found:?}");
}

pub fn tower() -> Json {
    let request = request(grammar(&names(&domains::Tower)), "tower -> tower", json!([]));
    special("supervisedTower", json!({"plan": [[40, 2, 6], [43, 6, 2]]}), request, 11.0)
}

#[test]
fn a_tower_must_come_to_rest_as_its_plan_does() {
    let found: Vec<_> = hits(&tower()).into_iter().map(|hit| (hit.0, hit.2)).collect();
    assert_eq!(found, [("(lambda (1x3 (moveHand 3 (3x1 $0))))".to_owned(), 0.0)]);
}

pub fn column(extras: Json, strings: &[&str]) -> Json {
    let language = ["string_a", "r_d", "r_dot", "r_const", "r_kleene", "r_maybe", "r_alt"];
    let mut request = request(grammar(&language), "pregex -> pregex", json!([]));
    let example = |text: &&str| json!({"inputs": [], "output": characters(text)});
    request["tasks"][0]["examples"] = strings.iter().map(example).collect();
    special("regex", extras, request, 15.0)
}

/// The probability of every parse by which `term` writes a start of `text`, with what is left.
fn parses<'a>(term: &Term, text: &'a str) -> Vec<(f64, &'a str)> {
    fn repeats<'a>(body: &Term, text: &'a str) -> Vec<(f64, &'a str)> {
        let once = parses(body, text).into_iter().filter(|(_, rest)| rest.len() < text.len());
        let more = once.flat_map(|(p, rest)| {
            repeats(body, rest).into_iter().map(move |(q, rest)| (p * q, rest))
        });
        more.chain([(1.0, text)]).map(|(p, rest)| (p / 2.0, rest)).collect()
    }
    let (head, arguments) = term.strip_lambdas().1.spine();
    let Some((next, bodies)) = arguments.split_last() else { return vec![(1.0, text)] };
    let one = |p, rest: Option<&'a str>| rest.map(|rest| (p, rest)).into_iter().collect();
    let either =
        |a: Vec<(f64, _)>, b| a.into_iter().chain(b).map(|(p, rest)| (p / 2.0, rest)).collect();
    let own: Vec<_> = match head.to_string().as_str() {
        "r_kleene" => repeats(&bodies[0], text),
        "r_maybe" => either(parses(&bodies[0], text), vec![(1.0, text)]),
        "r_alt" => either(parses(&bodies[0], text), parses(&bodies[1], text)),
        "r_d" => one(0.1, text.strip_prefix(|c: char| c.is_ascii_digit())),
        "r_dot" => one(1.0 / 96.0, text.get(1..)),
        "r_const" => one(1.0, text.strip_prefix("a1")),
        _ => one(1.0, text.strip_prefix('a')),
    };
    own.into_iter()
        .flat_map(|(p, rest)| parses(next, rest).into_iter().map(move |(q, rest)| (p * q, rest)))
        .collect()
}

#[test]
fn a_regex_is_scored_by_the_likeliest_parse() {
    let (strings, library) = (["a1", "a17"], domains::Regex.library().unwrap());
    let extras = json!({"cutoff": null, "str_const": "a1"});
    let all = hits(&column(extras.clone(), &[]));
    let mut expected: Vec<_> = all
        .into_iter()
        .filter_map(|(program, ..)| {
            let term = library.parse(&program).unwrap();
            let best = |text| {
                parses(&term, text)
                    .iter()
                    .filter(|parse| parse.1.is_empty())
                    .fold(0.0, |best, parse| parse.0.max(best))
            };
            Some((program, strings.map(best).iter().product::<f64>().ln()))
                .filter(|hit| hit.1.is_finite())
        })
        .collect();
    let mut found: Vec<_> =
        hits(&column(extras, &strings)).into_iter().map(|hit| (hit.0, hit.2)).collect();
    [&mut expected, &mut found].into_iter().for_each(|list| list.sort_by(|a, b| a.0.cmp(&b.0)));
    assert!(found.len() == expected.len() && found.len() > 200, "{}", found.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(found.0 == expected.0 && (found.1 - expected.1).abs() < 1e-9, "{found:?}");
    }
}

#[test]
fn a_cutoff_brings_the_price_of_the_constant() {
    let program = "(lambda (r_const (r_d $0)))";
    let score = |cutoff: f64, constant: &str| {
        likelihood_of(
            program,
            &column(json!({"cutoff": cutoff, "str_const": constant}), &["ab1", "ab2"]),
        )
    };
    assert_near(score(-5.0, "ab"), -(100f64.ln()) - 2.0 * 96f64.ln());
    assert_eq!([score(-4.0, "ab"), score(-5.0, "")], [None, None]);
}

#[test]
fn the_originals_other_tower_and_regex_languages_run() {
    let mut tower = request(
        grammar(&["1x3", "3x1", "left", "right", "4", "reverseHand"]),
        "tower -> tower",
        json!([]),
    );
    tower = special("supervisedTower", json!({"plan": [[0, 2, 6], [-4, 6, 2]]}), tower, 9.0);
    assert_eq!(likelihood_of("(lambda (1x3 (left 4 (3x1 $0))))", &tower), Some(0.0));
    assert_eq!(likelihood_of("(lambda (3x1 (right 4 (1x3 $0))))", &tower), Some(0.0));
    assert_eq!(likelihood_of("(lambda (1x3 (right 4 (3x1 $0))))", &tower), None);

    let mut regex = request(grammar(&["r_w", "r_plus", "r_d"]), "pregex -> pregex", json!([]));
    regex["tasks"][0]["examples"] = json!([{"inputs": [], "output": characters("aZ7")}]);
    regex = special("regex", json!({"cutoff": null, "str_const": null}), regex, 8.0);
    let word = "(lambda (r_plus (lambda (r_w $0)) $0))";
    assert_near(likelihood_of(word, &regex), -3.0 * (2.0 * 62f64).ln());

    for (mut request, program) in [(tower, "(lambda (left 4 (right 4 $0)))"), (regex, word)] {
        let programs = json!([{"program": program, "logLikelihood": 0}]);
        request["frontiers"] =
            json!([{"request": request["tasks"][0]["request"], "programs": programs}]);
        let settings =
            json!({"arity": 3, "topK": 2, "aic": 1, "pseudoCounts": 30, "structurePenalty": 1});
        dreamcoder::compression::Request::parse(&with(&request, settings).to_string()).unwrap();
    }
}
