use dreamcoder_language::syntax::MAX_NESTING;
use dreamcoder_language::{Invention, Type};

use crate::{for_each_sample, library};

#[test]
fn both_ways_of_printing_parse_back() {
    for_each_sample(|grammar, request, program, _| {
        let library = grammar.library();
        assert_eq!(library.base().parse(&program.to_string()).as_ref(), Ok(program));
        assert_eq!(library.parse(&library.readable(program, request)).as_ref(), Ok(program));
    });
}

#[test]
fn the_steps_of_inlining_go_with_its_size() {
    for_each_sample(|_, _, program, _| {
        let size = program.inline_all().size();
        assert!(!program.inlines_within(size - 1) && program.inlines_within(20 * size));
    });
}

#[test]
fn an_argument_that_is_dropped_takes_its_steps_once() {
    let nested = |call: &str| format!("{}0{}", format!("({call} ").repeat(60), ")".repeat(60));
    let is_quick = |text: &str| library().parse(text).unwrap().inlines_within(1_000);
    assert!(!is_quick(&format!("(#(lambda 1) {})", nested("#(lambda (+ $0 $0))"))));
    assert!(is_quick(&nested("#(lambda (#(lambda 1) $0))")));
}

#[test]
fn types_print_as_they_parse() {
    for text in
        ["int", "(t0 -> t1) -> list(t0) -> list(t1)", "pair(int -> int, list(t3)) -> turtle"]
    {
        assert_eq!(text.parse::<Type>().unwrap().to_string(), text);
    }
    assert_eq!("str->str".parse::<Type>().unwrap().to_string(), "list(char) -> list(char)");
    assert_eq!(
        "pair(t0, t1 -> t0".parse::<Type>().unwrap_err().to_string(),
        "expected `)` at character 18"
    );
}

#[test]
fn people_see_names() {
    let library = library();
    let program = library.parse("(lambda (fold $0 #(+ 1 1) (lambda (lambda (+ $1 $0)))))").unwrap();
    let request = "list(int) -> int".parse().unwrap();
    assert_eq!(library.readable(&program, &request), "(λ (xs) (fold xs two (λ (x y) (+ x y))))");
}

#[test]
fn inference_finds_the_most_general_type() {
    for (program, ty) in [
        ("(lambda (map (lambda (car $0)) $0))", "list(list(t0)) -> list(t0)"),
        ("keep", "list(t0) -> (t0 -> bool) -> list(t0)"),
        ("(cons (car (cons 1 empty)) empty)", "list(int)"),
        ("(lambda (lambda ($1 ($1 $0))))", "(t0 -> t0) -> t0 -> t0"),
    ] {
        assert_eq!(library().parse(program).unwrap().infer().unwrap().to_string(), ty);
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let deep = format!("{}0{}", "(car ".repeat(100_000), ")".repeat(100_000));
    let doubling = (0..30).fold("(lambda (lambda ($0 $1 $1)))".to_owned(), |inner, _| {
        format!("(lambda (#{inner} (#(lambda (lambda ($0 $1 $1))) $0)))")
    });
    for (text, problem) in [
        ("", "expected a program at character 1"),
        ("(+ 1", "expected `)` at character 5"),
        ("(+ 1 triple)", "unknown name `triple` at character 6"),
        ("(lambda $1)", "`$1` is not bound by any lambda at character 9"),
        ("(lambda #(+ $0 1))", "`$0` is not bound"),
        ("1 1", "unexpected text at character 3"),
        ("#(car 1)", "`1` has type int where list(t0) is needed"),
        ("#(lambda ($0 $0))", "is needed"),
        (&deep, &format!("nested more than {MAX_NESTING} deep")),
        (&doubling, "in the invention"),
    ] {
        let message = library().parse(text).unwrap_err().to_string();
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn a_library_refuses_repeats_and_names_that_would_not_parse() {
    let mut library = (*library()).clone();
    let [two, three] =
        ["(+ 1 1)", "(+ 1 two)"].map(|body| Invention::new(library.parse(body).unwrap()).unwrap());
    assert_eq!((two.depth(), three.depth()), (1, 2));
    assert!(library.add("again".into(), two).is_err());
    for name in ["car", "a b", "$0", "lambda", ""] {
        assert!(library.add(name.into(), three.clone()).is_err(), "{name}");
    }
    library.add("three".into(), three).unwrap();
}
