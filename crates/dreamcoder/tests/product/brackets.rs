//! `compress` on programs of other languages: inlining gives them back, or they are refused.

use std::collections::HashMap;

use dreamcoder_language::{Random, random};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value as Json, json};

use crate::Scratch;

/// A program as nested arrays of words.
fn tree(text: &str) -> Json {
    let mut open = vec![Vec::new()];
    for word in text.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
        match word {
            "(" => open.push(Vec::new()),
            ")" => {
                let list = open.pop().unwrap().into();
                open.last_mut().unwrap().push(list);
            }
            _ => open.last_mut().unwrap().push(json!(word)),
        }
    }
    open[0].remove(0)
}

/// With each variable that is free below so many `lambdas` as `replace` makes it.
fn substituted(term: &Json, lambdas: usize, replace: &dyn Fn(usize, usize) -> Json) -> Json {
    match (
        term.as_array(),
        term.as_str().and_then(|word| word.strip_prefix('$')?.parse::<usize>().ok()),
    ) {
        (Some(parts), _) => {
            let inner = lambdas + usize::from(term[0] == "lambda");
            parts.iter().map(|part| substituted(part, inner, replace)).collect()
        }
        (_, Some(index)) if index >= lambdas => replace(index - lambdas, lambdas),
        _ => term.clone(),
    }
}

/// As a Lisp's macros would be: each parameter is replaced by its argument, and no bracket moves.
fn inlined(term: &Json, bodies: &HashMap<&str, Json>) -> Json {
    let Some(parts) = term.as_array() else {
        return bodies
            .get(term.as_str().unwrap())
            .map_or(term.clone(), |body| inlined(body, bodies));
    };
    let mut body = parts
        .first()
        .and_then(|head| bodies.get(head.as_str()?))
        .filter(|body| body[0] == "lambda");
    let arguments = parts.get(1..).unwrap_or_default();
    arguments.iter().for_each(|_| body = body.map(|function| &function[1]));
    let Some(body) = body else { return parts.iter().map(|part| inlined(part, bodies)).collect() };
    let argument = |index: usize, lambdas: usize| {
        let shifted = |index, inner| json!(format!("${}", index + inner + lambdas));
        substituted(&arguments[arguments.len() - 1 - index], 0, &shifted)
    };
    inlined(&substituted(body, 0, &argument), bodies)
}

fn compressed(scratch: &Scratch, programs: &[String], options: &str) -> Json {
    scratch.write("corpus.json", json!(programs).to_string());
    let result = scratch.json(&format!("compress corpus.json {options}")).remove(0);
    let inventions = result["inventions"].as_array().unwrap().iter();
    let bodies =
        inventions.map(|one| (one["name"].as_str().unwrap(), tree(one["body"].as_str().unwrap())));
    let bodies: HashMap<_, _> = bodies.collect();
    for (program, written) in programs.iter().zip(result["programs"].as_array().unwrap()) {
        assert_eq!(inlined(&tree(written.as_str().unwrap()), &bodies), tree(program), "{result}");
    }
    result
}

fn lisp(depth: usize, lambdas: usize, random: &mut Random) -> String {
    if depth == 0 {
        let variable = format!("${}", random.random_range(0..lambdas.max(1)));
        let atoms = ["n", "f0", "(newline)", "()", if lambdas > 0 { &variable } else { "1" }];
        return atoms.choose(random).unwrap().to_string();
    }
    let forms = [
        "(cond ((= _ 0) 1) (else _))",
        "(begin (newline) _ _ x)",
        "(begin _)",
        "(let ((x _)) (f0 x))",
        "(map (lambda ~) xs)",
        "((lambda ~) 2)",
        "((_ a) b)",
    ];
    let form = forms.choose(random).unwrap().chars();
    form.map(|c| match c {
        '_' | '~' => lisp(depth - 1, lambdas + usize::from(c == '~'), random),
        _ => c.into(),
    })
    .collect()
}

#[test]
fn a_lisp_comes_back_bracket_for_bracket() {
    let (scratch, random) = (Scratch::new(), &mut random(0, &[]));
    for _ in 0..12 {
        let [some, more] =
            [(); 2].map(|()| Vec::from_iter((0..15).map(|n| lisp(1 + n % 3, 0, random))));
        let result = compressed(&scratch, &some, "");
        assert!(
            result["curried"] == false
                && result["size"]["after"].as_u64() < result["size"]["before"].as_u64()
        );
        scratch.write("library.json", result.to_string());
        let again = compressed(&scratch, &more, "--library library.json");
        assert!(again["size"]["after"].as_u64() < again["size"]["before"].as_u64(), "{again}");
    }
}

#[test]
fn sequences_of_commands_are_curried_and_named_parameters_are_read() {
    let scratch = Scratch::new();
    let programs =
        ["h", "t", "(r 2)"].map(|last| format!("((l 1) h (r 4) t (l 2) h h (r 1) t t {last})"));
    scratch.write("corpus.json", json!(programs).to_string());
    let result = scratch.json("compress corpus.json").remove(0);
    assert_eq!(
        (&result["curried"], &result["size"]),
        (&json!(true), &json!({"before": 46, "after": 21}))
    );

    let sizes =
        ["(lambda (x y) (g (* x x) y 1 2))", "(λ (x y) (g (* x x) y 1 2))"].map(|function| {
            scratch.write(
                "corpus.json",
                json!([format!("(a {function})"), format!("(b {function})")]).to_string(),
            );
            scratch.json("compress corpus.json").remove(0)
        });
    assert!(
        sizes[0] == sizes[1] && sizes[0]["inventions"].to_string().contains("(* $1 $1)"),
        "{sizes:?}"
    );
}

#[test]
fn stitchs_own_notation_is_refused() {
    let scratch = Scratch::new();
    for (program, word) in [("(lam_1 (g $0_1))", "`lam_1`"), ("(lam (g $0_1))", "`$0_1`")] {
        scratch.write("corpus.json", json!([program]).to_string());
        scratch.fails("compress corpus.json", 2, &[word, "Stitch"]);
    }
    scratch.write("corpus.json", r#"["(g a a)"]"#);
    scratch.write("library.json", r#"{"inventions": [{"name": "fn_0", "body": "(g #0 #0)"}]}"#);
    scratch.fails("compress corpus.json --library library.json", 2, &["`#0`", "Stitch"]);
}
