use dreamcoder_language::eval::{LANES, Limits, Wanted};
use dreamcoder_language::{Json, Machine, Type, Value, random};
use rand::seq::IndexedRandom;
use serde_json::json;

use crate::plain::{self, Stop};
use crate::{for_each_sample, library};

const LIMITS: Limits = Limits { fuel: 20_000, length: 1_000 };

fn run(program: &str, inputs: &[Json]) -> Option<Json> {
    let library = library();
    let program = library.parse(program).unwrap();
    Machine::new(&library, Limits::GENEROUS)
        .run_on_json(&program, &program.type_on(inputs).unwrap(), inputs)
        .unwrap()
}

#[test]
fn the_machines_agree_with_a_plain_interpreter() {
    let (library, mut compared) = (library(), [0, 0]);
    let mut machines = [
        Machine::new(&library, LIMITS),
        Machine::remembering(&library, LIMITS, 10_000, &|_| Json::Null),
    ];
    for_each_sample(|_, request, program, _| {
        for input in [json!([]), json!([2]), json!([3, 0, 4, 1]), json!([-2, 5, 5])] {
            let expected = plain::run(program, &input);
            if expected != Err(Stop::TooLong) {
                for machine in &mut machines {
                    let actual = machine
                        .run_on_json(program, request, std::slice::from_ref(&input))
                        .unwrap();
                    assert_eq!(actual, expected.clone().ok(), "{program} on {input}");
                }
                compared[usize::from(expected.is_ok())] += 1;
            }
        }
    });
    assert!(compared.iter().all(|&count| count > 2_000), "{compared:?}");
}

#[test]
fn primitives_follow_the_manual() {
    let most = (1i64 << 62) - 1;
    for (program, inputs, expected) in [
        ("+", json!([most, 1]), Json::Null),
        ("*", json!([most, 2]), Json::Null),
        ("-", json!([2, 5]), json!(-3)),
        ("mod", json!([-7, 3]), json!(-1)),
        ("mod", json!([7, -3]), json!(1)),
        ("mod", json!([7, 0]), Json::Null),
        (
            "(map is-prime)",
            json!([[-2, 0, 1, 2, 9, 199, 211]]),
            json!([false, false, false, true, false, true, true]),
        ),
        (
            "(map is-square)",
            json!([[0, 1, 2, 4611686014132420609i64, most]]),
            json!([true, true, false, true, false]),
        ),
        ("is-square", json!([-1]), Json::Null),
        ("index", json!([1, [7, 8]]), json!(8)),
        ("index", json!([2, [7, 8]]), Json::Null),
        ("index", json!([-1, [7, 8]]), Json::Null),
        ("range", json!([-3]), json!([])),
        ("cdr", json!([[]]), Json::Null),
        ("cdr", json!(["été"]), json!("té")),
        ("(λ (xs) (fold xs 0 -))", json!([[9, 4, 1]]), json!(6)),
        ("(λ (n) (unfold n (eq? 0) (* n) (λ (x) (- x 1))))", json!([3]), json!([9, 6, 3])),
    ] {
        assert_eq!(
            run(program, inputs.as_array().unwrap()).unwrap_or_default(),
            expected,
            "{program} {inputs}"
        );
    }
}

#[test]
fn arguments_are_evaluated_only_when_needed() {
    let endless = "(length (unfold 0 (gt? 0) (+ 0) (+ 1)))";
    assert_eq!(run(&format!("(first-or (range 1) {endless})"), &[]), Some(json!(0)));
    assert_eq!(run(&format!("(first-or empty {endless})"), &[]), None);
    assert_eq!(run("(length (cons (car empty) empty))", &[]), None);
}

#[test]
fn functions_are_values() {
    assert_eq!(run("(map (λ (f) (f two)) (map + (range two)))", &[]), Some(json!([2, 3])));
    assert_eq!(run("(λ (b) (if b + - 0 1))", &[json!(false)]), Some(json!(-1)));
}

#[test]
fn runaway_programs_fail() {
    assert_eq!(run("(λ (n) (length (range n)))", &[json!(3_000_000_000u64)]), None);
    let tower = "(λ (f x) (f (f x))) ".repeat(5);
    assert_eq!(run(&format!("({tower} (+ 1) 0)"), &[]), None);
    let chain = "(λ (n) (fold (range n) (+ 0) (λ (x f y) (car (map f (cons y empty)))) 0))";
    assert_eq!(run(chain, &[json!(50)]), Some(json!(0)));
    assert_eq!(run(chain, &[json!(100_000)]), None);
}

/// Awkward values of `ty`, with `t0` as `int`.
fn pool(ty: &Type, machine: &mut Machine<'_>) -> Vec<Value> {
    let ints = [0, 1, 2, 3, -1, -6, 6, 199, *Value::INTEGERS.start(), *Value::INTEGERS.end()]
        .map(Value::int);
    match ty.name() {
        Some("bool") => vec![Value::bool(false), Value::bool(true)],
        Some("list") => (0..6).map(|length| machine.heap.list(&ints[length / 4..length])).collect(),
        _ => ints.into(),
    }
}

#[test]
fn columns_agree_with_rows() {
    let (library, mut random) = (library(), random(0, &[]));
    let mut machine = Machine::new(&library, LIMITS);
    for (position, production) in
        library.productions().iter().enumerate().filter(|(_, p)| p.is_first_order())
    {
        let columns = production.ty().parameters().map(|ty| {
            let pool = [pool(ty, &mut machine), vec![Value::ERROR]].concat();
            (0..40 * LANES).map(|_| *pool.choose(&mut random).unwrap()).collect::<Vec<_>>()
        });
        let columns: Vec<_> = columns.collect();
        let mut results = [Value::ERROR; 40 * LANES];
        let slices: Vec<_> = columns.iter().map(Vec::as_slice).collect();
        assert!(machine.apply_to_columns(position, &slices, &mut results, 40 * LANES, true));
        for (row, result) in results.into_iter().enumerate() {
            let expected = machine
                .apply(position, &columns.iter().map(|column| column[row]).collect::<Vec<_>>());
            assert!(machine.heap.equal(result, expected), "{}", production.name());
        }
    }
}

#[test]
fn inverses_give_back_the_argument() {
    let (library, mut random, mut exact) = (library(), random(0, &[]), 0);
    let mut machine = Machine::new(&library, LIMITS);
    for (position, primitive) in library.primitives().enumerate() {
        for inverse in primitive.inverses().iter().cycle().take(200) {
            let small = |ty| *pool(ty, &mut machine)[..6].choose(&mut random).unwrap();
            let mut arguments: Vec<_> = primitive.ty().parameters().map(small).collect();
            let (result, hidden) =
                (machine.apply(position, &arguments), arguments.remove(inverse.unknown));
            if !result.is_error() {
                let wanted = (inverse.solve)(&machine.heap, result, &arguments);
                assert!(
                    [Wanted::Exactly(hidden), Wanted::Several].contains(&wanted),
                    "{primitive:?}"
                );
                exact += usize::from(wanted != Wanted::Several);
            }
        }
    }
    assert!(exact > 500, "{exact}");
}

#[test]
fn a_call_with_too_few_arguments_is_not_remembered() {
    let library = library();
    let mut machine = Machine::remembering(&library, LIMITS, 10_000, &|_| Json::Null);
    let ty = "list(int) -> list(list(int))".parse().unwrap();
    for text in ["(λ (xs) (map (above xs) xs))", "(λ (xs) (map (above xs) (map (+ 0) xs)))"] {
        let program = library.parse(text).unwrap();
        for input in [[1, 2], [4, 3], [1, 2]] {
            let expected = input.map(|k| Vec::from_iter(input.into_iter().filter(|&x| x > k)));
            let result = machine.run_on_json(&program, &ty, &[json!(input)]);
            assert_eq!(result, Ok(Some(json!(expected))));
        }
    }
}
