//! The primitives of text, physics, regression and origami, and their notations.

use dreamcoder_domains::{Origami, Physics, Regression, Text};
use dreamcoder_language::eval::{Limits, Wanted};
use dreamcoder_language::{Json, Machine, Task, Value, random};
use dreamcoder_search::Domain;
use rand::RngExt;
use serde_json::json;

use crate::run;

#[test]
fn text_is_any_unicode() {
    let characters =
        "(cons '.' (cons ',' (cons '-' (cons SPACE (cons LPAREN (cons RPAREN empty))))))";
    assert_eq!(run(&Text, characters, &json!([])), ".,- ()");
    let dashes = "(map (λ (c) (if (char-eq? c (car \"🙂 (\\\"\")) '-' c)))";
    assert_eq!(run(&Text, dashes, &json!(["é🙂語"])), "é-語");
}

#[test]
fn text_constants_are_guessed_from_outputs() {
    let library = Text.library().unwrap();
    let guess = |outputs: &[&str]| {
        Task::from_pairs("", outputs.iter().map(|output| ("", output)))
            .unwrap()
            .constants_for(&library)
    };
    assert_eq!(guess(&["Dr. Ann", "Dr. Bo", "Dr. Cy"]), ["Dr. "]);
    assert_eq!(guess(&["Ann née", "Bo née"]), [" née"]);
    // Too short, and shared by one pair only.
    assert!(
        guess(&["a, b", "c, d", "e, f"]).is_empty() && guess(&["annex", "annie", "bob"]).is_empty()
    );
    let listed = Task {
        constants: vec!["x".into()],
        ..Task::from_pairs("", [("", "abc"), ("", "abc")]).unwrap()
    };
    assert_eq!(listed.constants_for(&library), ["x"]);
}

#[test]
fn reals_are_doubles_and_fail_where_those_are_not_finite() {
    let random = &mut random(0, &[]);
    for _ in 0..300 {
        let [a, b] = [(); 2].map(|()| {
            random.random_range(-30.0..30.0f64).exp() * [1.0, -1.0][random.random_range(0..2)]
        });
        for (name, expected) in [("+.", a + b), ("-.", a - b), ("*.", a * b), ("/.", a / b)] {
            assert_eq!(run(&Physics, name, &json!([a, b])), expected);
        }
    }
    for (program, inputs, expected) in [
        ("power", json!([9, 0.5]), json!(3.0)),
        ("(*. pi)", json!([100]), json!(100.0 * std::f64::consts::PI)),
        ("/.", json!([1, 0]), Json::Null),
        ("/.", json!([0, 0]), Json::Null),
        ("power", json!([-1, 0.5]), Json::Null),
        ("power", json!([10, 200]), Json::Null),
        ("(λ (u v) (zip u v -.))", json!([[5, 7], [1, 2.5]]), json!([4.0, 4.5])),
        ("(λ (u v) (zip u v -.))", json!([[5, 7], [1]]), Json::Null),
        ("(λ (u v) (zip u v -.))", json!([[], [1]]), Json::Null),
    ] {
        assert_eq!(run(&Physics, program, &inputs), expected, "{program} on {inputs}");
    }
    assert_eq!(run(&Regression, "(lambda (+. -1.5 (*. $0 0.25)))", &json!([2])), -1.0);
}

#[test]
fn columns_of_reals_agree_with_single_rows() {
    let (library, random) = (Physics.library().unwrap(), &mut random(0, &[]));
    let mut machine = Machine::new(&library, Limits::GENEROUS);
    let values = [0.0, -0.0, 1.0, -2.5, 1e-100, 1e150, f64::NAN].map(Value::real);
    for name in ["+.", "-.", "*.", "/.", "power"] {
        let production = library.position(&library.parse(name).unwrap()).unwrap();
        let [a, b] =
            [(); 2].map(|()| [(); 256].map(|()| values[random.random_range(0..values.len())]));
        let mut results = [Value::ERROR; 256];
        machine.apply_to_columns(production, &[&a, &b], &mut results, 256, true);
        assert_eq!(
            results,
            std::array::from_fn(|row| machine.apply(production, &[a[row], b[row]])),
            "{name}"
        );
    }
}

#[test]
fn inverses_undo_arithmetic_up_to_rounding() {
    let (random, heap) = (&mut random(0, &[]), Default::default());
    for primitive in Physics.primitives() {
        for inverse in primitive.inverses().iter().cycle().take(200) {
            let numbers = [(); 2].map(|()| random.random_range(0.2..5.0));
            let result = run(&Physics, primitive.name(), &json!(numbers)).as_f64().unwrap();
            let Wanted::Exactly(found) = (inverse.solve)(
                &heap,
                Value::real(result),
                &[Value::real(numbers[1 - inverse.unknown])],
            ) else {
                panic!("{primitive:?}")
            };
            assert_eq!(found.identity(), Value::real(numbers[inverse.unknown]).identity());
        }
    }
    assert_ne!(Value::real(1.0).identity(), Value::real(1.000_001).identity());
    assert_ne!(Value::real(1.0).identity(), Value::real(-1.0).identity());
}

#[test]
fn the_fiftieth_recursive_call_fails() {
    let count = "(λ (n) (fix1 n (λ (self k) (if (eq? k 0) 0 (+ 1 (self (- k 1)))))))";
    assert_eq!(
        [49, 50, -1].map(|n| run(&Origami, count, &json!([n]))),
        [json!(49), Json::Null, Json::Null]
    );
    // Calls count in all, not in depth: 30 and 62 here.
    let tree = "(λ (n) (fix1 n (λ (self k) (if (eq? k 0) 1 (+ (self (- k 1)) (self (- k 1)))))))";
    assert_eq!([4, 5].map(|n| run(&Origami, tree, &json!([n]))), [json!(16), Json::Null]);
    // Each fixpoint has its own count, and an argument that is not needed is not evaluated.
    let nested =
        format!("(λ (n) (fix1 n (λ (self k) (if (eq? k 0) ({count} n) (+ 1 (self (- k 1)))))))");
    assert_eq!(run(&Origami, &nested, &json!([49])), 98);
    assert_eq!(run(&Origami, "(fix1 (car empty) (λ (self k) 1))", &json!([])), 1);
}

#[test]
fn formulas_keep_their_meaning() {
    let describe = |domain: &dyn Domain, program: &str| {
        let program = domain.library().unwrap().parse(program).unwrap();
        domain.describe(&program, &program.infer().unwrap()).unwrap()
    };
    for (program, formula) in [
        ("(λ (a b c) (/. (-. a (+. b c)) (*. a b)))", "f(x, y, z) = (x - (y + z)) / (x * y)"),
        ("(λ (a b) (/. a (/. b (power (+. a 1.) pi))))", "f(x, y) = x / (y / (x + 1)^pi)"),
        (
            "(λ (m v) (*. m (fold (map (λ (a) (*. a a)) v) 0. (λ (a b) (+. b a)))))",
            "f(x, u) = x * sum([a^2 for a in u])",
        ),
        ("(λ (u v) (zip u v (λ (a b) (-. a b))))", "f(u, v) = [a - b for a, b in zip(u, v)]"),
        ("(λ (v) (fold v 0. +.))", "f(u) = sum(u)"),
        ("(λ (m) (map (/. m)))", "f(x, u) = [x / a for a in u]"),
    ] {
        assert_eq!(describe(&Physics, program), formula);
    }
    assert_eq!(
        describe(&Regression, "(λ (x) (+. (*. -2.0 (+. x -1.5)) (+. -3.0 x)))"),
        "f(x) = -2.0 * (x - 1.5) - 3.0 + x"
    );
}
