//! SyGuS problems as task files.

use serde_json::{Value as Json, json};

use super::parse;
use crate::Scratch;

macro_rules! problem {
    ($declaration:literal) => {
        concat!(
            "(set-logic SLIA)\n",
            $declaration,
            r##"
(constraint (= (rest "#red") "red"))
(constraint (= (rest "#red") "red"))
(constraint (= "teal" (rest "+teal")))
(check-synth)
"##
        )
    };
}

/// One problem, in versions 1 and 2.
pub const REST: [&str; 2] = [
    problem!(
        "(synth-fun rest ((s String)) String ((Start String (s (str.substr Start N N))) (N Int (1 -1 (str.to.int Start) (str.len Start)))))"
    ),
    problem!(
        "(synth-fun rest ((s String)) String ((S String) (N Int)) ((S String (s (str.substr S N N))) (N Int (1 (- 1) (str.to_int S) (str.len S)))))"
    ),
];

#[test]
fn both_versions_give_the_same_task() {
    let scratch = Scratch::new();
    let expected =
        parse(&crate::task("rest", [("#red", "red"), ("+teal", "teal")]).to_string()).unwrap();
    std::fs::create_dir(scratch.path("both")).unwrap();
    for (file, text) in ["both/v1.sl", "both/v2.SL"].into_iter().zip(REST) {
        assert_eq!(parse(text).unwrap(), expected);
        scratch.write(file, text);
        assert_eq!(
            scratch.json(&format!("solve {file} --domain text"))[0]["program"],
            "(lambda (cdr $0))"
        );

        scratch.write(
            "more.sl",
            format!("{text}(declare-var s String) (constraint (str.suffixof (rest s) s))"),
        );
        scratch.fails("solve more.sl --domain text", 2, &["more.sl, line 7:", "not an example"]);
    }
    ["both/._v1.sl", "both/notes.txt"].into_iter().for_each(|file| scratch.write(file, "?"));
    let learned = scratch.json("learn text --train both --steps 2000 --iterations 1 --out run");
    let names: Vec<_> = learned[0]["solutions"].as_object().unwrap().keys().collect();
    assert_eq!(names, ["v1.sl", "v2.SL"]);
    assert_eq!(scratch.json("solve both --model run").len(), 2);
}

#[test]
fn literals_are_those_of_smt_lib() {
    let output = |sort: &str, formula: &str| -> Json {
        let text = format!("(synth-fun |f| () {sort}) ; \"no literal\r(constraint {formula})");
        parse(&text).unwrap()[0].examples[0].output.clone()
    };
    for (literal, text) in [
        (r#""""#, ""),
        (r#""say ""ok""""#, "say \"ok\""),
        (r#""a;b (c| é""#, "a;b (c| é"),
        (r#""C:\new\""#, r"C:\new\"),
        (r#""\u{e9}\u00e91\u{1F600}\u{5c}u{41}""#, r"éé1😀\u{41}"),
        (r#""\users\u{}\u{30000}\u{+41}\u12""#, r"\users\u{}\u{30000}\u{+41}\u12"),
        ("\"two\r\nlines\"", "two\nlines"),
    ] {
        assert_eq!(output("String", &format!("(= f {literal})")), text);
    }
    for (sort, formula, value) in [
        ("Int", "(= (f) -12)", json!(-12)),
        ("Int", "(and (= (- 12) f))", json!(-12)),
        ("Real", "(= f (- (/ 1 4.0)))", json!(-0.25)),
        ("Bool", "(not f)", json!(false)),
        ("Bool", "f", json!(true)),
    ] {
        assert_eq!(output(sort, formula), value);
    }
}

#[test]
fn faults_are_named_with_their_line() {
    for (from, to, message) in [
        (
            "\"+teal\"",
            "s",
            "line 5: this constraint is not an example, (= (rest INPUT...) OUTPUT): an input is no literal",
        ),
        (
            "\"+teal\"",
            "\"a\" \"b\"",
            "line 5: this constraint is not an example, (= (rest INPUT...) OUTPUT): it has 2",
        ),
        (
            "\"teal\"",
            "7",
            "line 5: this constraint is not an example, (= (rest INPUT...) OUTPUT): the output is no literal of sort String",
        ),
        ("\"teal\"", r#""\ud83d""#, "line 5: the escape for d83d is half of a UTF-16 pair"),
        ("\"+teal\"", "\"+teal", "line 5: a `\"` is never closed"),
        ("\"+teal\")", "\"+teal\"", "line 5: a `(` is never closed"),
        ("(check-synth)", "(check-synth))", "line 6: a `)` closes nothing"),
        ("(check-synth)", "(assume false)", "line 6: the command `assume` has no place"),
        ("(check-synth)", "(synth-fun g () Int)", "line 6: a file may have only one"),
        ("(s String)", "(s (_ BitVec 8))", "line 2: a task can only have the sorts"),
        (
            "synth-fun",
            "define-fun",
            "line 3: expected `(constraint FORMULA)`, after the `synth-fun`",
        ),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let found = parse(&REST[0].replace(from, to).replace('\n', ending)).unwrap_err();
            assert!(found.starts_with(&format!("f, {message}")), "{found}");
        }
    }
}

#[test]
fn a_file_that_is_not_by_example_is_reported_and_the_others_go_on() {
    let scratch = crate::Scratch::new();
    std::fs::create_dir(scratch.path("all")).unwrap();
    for (name, constraint) in
        [("a", r#"(= (f "xy") "y")"#), ("b", "(= (f s) (f (f s)))"), ("c", r#"(= (f "z") "z")"#)]
    {
        scratch.write(
            &format!("all/{name}.sl"),
            format!("(synth-fun f ((s String)) String)\n(constraint {constraint})"),
        );
    }
    let (status, printed, said) = scratch.outcome("solve all --domain text --steps 1000 --json");
    assert_eq!((status, printed.matches("\"solved\":true").count()), (Some(2), 2));
    assert!(said.contains("b.sl, line 2"), "{said}");
}
