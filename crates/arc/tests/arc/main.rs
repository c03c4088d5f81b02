//! ARC's languages and its search.

mod language;
mod search;

use dreamcoder_arc::small::{Bars, Directions, Symmetry};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::{Json, Machine};
use dreamcoder_search::Domain;
use serde_json::json;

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
        let library = domain.library().unwrap();
        let program = library.parse(&format!("(lambda {body})")).unwrap();
        let (ty, inputs) = (program.infer().unwrap(), std::slice::from_ref(input));
        let result = Machine::new(&library, Limits::GENEROUS).run_on_json(&program, &ty, inputs);
        assert_eq!(Json::from(result.unwrap()), output, "{body}");
    }
}
