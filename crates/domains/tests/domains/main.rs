//! The built-in languages, their likelihoods and their bundled tasks.

mod drawing;
mod primitives;
mod regex;

use dreamcoder_domains::{all, original};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::{Json, Library, Machine};
use dreamcoder_search::Domain;

#[test]
fn the_languages_are_the_papers() {
    let core = "0 1 + - if empty cons car cdr empty?";
    let lists = "length index range map fold unfold";
    for domain in all() {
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

/// What `program` gives on the array `inputs`; null if it fails.
fn run(domain: &dyn Domain, program: &str, inputs: &Json) -> Json {
    let library = domain.library().unwrap();
    let (program, inputs) = (library.parse(program).unwrap(), inputs.as_array().unwrap());
    let ty =
        if library.continuation().is_some() { program.infer() } else { program.type_on(inputs) };
    Machine::new(&library, Limits::GENEROUS)
        .run_on_json(&program, &ty.unwrap(), inputs)
        .unwrap()
        .into()
}
