//! The built-in languages, their likelihoods and their bundled tasks.

mod arc;
mod drawing;
mod primitives;
mod regex;
mod strings;

use std::collections::HashSet;

use dreamcoder_domains::small::{Bars, Directions, Symmetry};
use dreamcoder_domains::{all, original};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::task::parse_tasks;
use dreamcoder_language::{Domain, Json, Library, Machine};
use serde_json::json;

/// What `program` gives on the array `inputs`; null if it fails.
fn run(domain: &dyn Domain, program: &str, inputs: &Json) -> Json {
    let library = Library::of(domain).unwrap();
    let (program, inputs) = (library.parse(program).unwrap(), inputs.as_array().unwrap());
    let ty =
        if library.continuation().is_some() { program.infer() } else { program.type_on(inputs) };
    Machine::new(&library, Limits::GENEROUS)
        .run_on_json(&program, &ty.unwrap(), inputs)
        .unwrap()
        .into()
}

#[test]
fn the_languages_are_the_papers() {
    let core = "0 1 + - if empty cons car cdr empty?";
    let lists = "length index range map fold unfold";
    for domain in all().into_iter().filter(|domain| !["arc", "strings"].contains(&domain.name())) {
        let names: Vec<_> =
            domain.primitives().iter().map(|primitive| primitive.name().to_owned()).collect();
        let expected = match domain.name() {
            "list" => format!("{core} {lists} * mod gt? eq? is-prime is-square"),
            "text" => format!("{core} {lists} char-eq? '.' ',' '-' SPACE LPAREN RPAREN STRING"),
            "origami" => format!("{core} gt? eq? fix1"),
            "physics" => "0. 1. pi +. -. *. /. power zip map fold empty cons car cdr".into(),
            "logo" => {
                let own = "IFTY ZL epsL UL ZA epsA UA MULL DIVL MULA DIVA ADDA SUBA FWRT forLoop GETSET PT";
                format!("0 1 2 3 4 5 6 7 8 9 logo_{}", own.replace(' ', " logo_"))
            }
            "tower" => {
                "1 2 3 4 5 6 7 8 1x3 3x1 moveHand reverseHand tower_loopM tower_embed".into()
            }
            "regression" => "+. *. /. REAL".into(),
            "regex" => {
                assert_eq!(names.len(), 105);
                names[..96].join(" ") + " r_dot r_d r_s r_l r_u r_const r_kleene r_maybe r_alt"
            }
            other => panic!("{other} is not tested"),
        };
        assert_eq!(names.join(" "), expected);

        // The original knows a primitive by its name alone.
        let everything = Library::new(original::primitives(), None).unwrap();
        for primitive in domain.primitives() {
            assert_eq!(everything.find(primitive.name()).unwrap().ty(), primitive.ty());
        }
    }
}

#[test]
fn bundled_tasks_are_valid_distinct_and_always_the_same() {
    for domain in all() {
        let (sets, library, likelihood) =
            (domain.bundled_tasks(), Library::of(&*domain).unwrap(), domain.likelihood());
        assert!(sets.train.len() >= 20 && sets.test.len() >= 9);
        assert_eq!(sets.train, domain.bundled_tasks().train);

        let tasks = [sets.train, sets.test].concat();
        let file = serde_json::to_string(&tasks).unwrap();
        assert_eq!(parse_tasks(&file, "bundled", &likelihood).unwrap(), tasks);
        for task in &tasks {
            assert_eq!(task.obstacle(&library, &likelihood), None, "{}", task.name);
            let outputs: HashSet<_> = task.examples.iter().map(|example| &example.output).collect();
            assert!(outputs.len() > 1 || task.examples.len() == 1, "{} is constant", task.name);
        }
    }
}

#[test]
fn the_small_languages_do_what_the_originals_do() {
    let (grid, bars) = (json!([[0, 1, 0], [0, 2, 3]]), Bars::new(3).unwrap());
    let puzzle = &bars.task(&[3, 1, 2]).unwrap().examples[0];
    let sort = |keys| format!("(reassemble (arrange (objects $0) (order {keys})))");
    let cases: [(&dyn Domain, &str, &Json, Json); _] = [
        (&Symmetry, "(object $0)", &grid, json!([[1, 0], [2, 3]])),
        (&Symmetry, "(rotate_cw $0)", &grid, json!([[0, 0], [2, 1], [3, 0]])),
        (&Symmetry, "(overlay $0 (x_mirror $0))", &grid, json!([[0, 1, 3], [0, 2, 3]])),
        (&Symmetry, "(left_half $0)", &grid, json!([[0], [0]])),
        (&Symmetry, "(object (left_half $0))", &grid, Json::Null),
        (&Symmetry, "(combine_grids_vertically $0 (rotate_cw $0))", &grid, Json::Null),
        (&Directions, "(rotate_ccw $0)", &grid, json!([[0, 3], [1, 2], [0, 0]])),
        (&Directions, "(move_down $0)", &grid, json!([[0, 0, 0], [0, 1, 3]])),
        (&Directions, "(draw_line_down $0)", &grid, json!([[0, 1, 0], [0, 1, 3]])),
        (&bars, &sort("2 0 1"), &puzzle.inputs[0], puzzle.output.clone()),
        (
            &bars,
            &sort("1 1 1"),
            &puzzle.output,
            bars.task(&[3, 2, 1]).unwrap().examples[0].inputs[0].clone(),
        ),
    ];
    for (domain, body, input, output) in cases {
        let library = Library::of(domain).unwrap();
        let program = library.parse(&format!("(lambda {body})")).unwrap();
        let (ty, inputs) = (program.infer().unwrap(), std::slice::from_ref(input));
        let result = Machine::new(&library, Limits::GENEROUS).run_on_json(&program, &ty, inputs);
        assert_eq!(Json::from(result.unwrap()), output, "{body}");
    }

    let original = Library::new(original::primitives(), None).unwrap();
    let sorting = "(lambda (reassemble (arrange (objects (input $0)) (order 0 1 2 3 4 5))))";
    assert_eq!(original.parse(sorting).unwrap().infer().unwrap().to_string(), "input -> output");
}
