//! The search for domains that put programs together from pieces.

use std::sync::Arc;

use dreamcoder_arc::{Grid, Grids};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::task::HeldOut;
use dreamcoder_language::{Example, Grammar, Json, Machine, Random, Task, Type, random};
use dreamcoder_search::{Budget, Domain, Searcher, Strategy};
use rand::RngExt;

/// Four rectangles of different sizes, one in each quarter.
fn rectangles(random: &mut Random) -> Json {
    let mut sizes = [[1, 1], [2, 2], [3, 3], [4, 3]];
    sizes.rotate_left(random.random_range(0..4));
    let (side, placed) = (
        random.random_range(6..9),
        sizes.map(|size| (size, random.random_range(0..2), random.random_range(1..4))),
    );
    let cell = |x: usize, y: usize| {
        let ([width, height], margin, color) = placed[x / side + 2 * (y / side)];
        if (margin..margin + width).contains(&(x % side)) && (1..1 + height).contains(&(y % side)) {
            color
        } else {
            0
        }
    };
    Grid::from_fn(2 * side, 2 * side, cell).unwrap().to_json()
}

#[test]
fn it_finds_pieces_sizes_tables_rules_and_what_builds_on_those() {
    let library = Arc::new(Grids.library().unwrap());
    let (grammar, request) =
        (Grammar::initial(library.clone()), Type::function(vec![Grid::ty()], Grid::ty()));
    let searcher = Searcher::of(&Grids, grammar.clone(), Strategy::Fast);
    let (mut machine, mut random) = (Machine::new(&library, Limits::GENEROUS), random(0, &[]));
    for body in [
        "(cut (most area (parts x)))",
        "(stretch (times 2 (width x)) (height x) x)",
        "(gauge 4 1 (count_colors x) gray)",
        "(mosaic \"as_is turn_right / turn_left blank\" x)",
        "(recolor \"0>5 1>2 2>1\" (fall down x))",
        "(paint (ink (interior x)) cyan (paint (and (ink (grow x)) (not (ink x))) gray x))",
        "(rays down (paint (ink (interior x)) cyan (paint (ink x) black x)))",
        "(paint (ink (interior (tile (times 2 (width x)) (height x) x))) gray (tile (times 2 (width x)) (height x) x))",
    ] {
        let program = library.parse(&format!("(λ (x) {body})")).unwrap();
        let mut cases = std::iter::repeat_with(|| {
            let inputs = vec![rectangles(&mut random)];
            Example {
                output: machine.run_on_json(&program, &request, &inputs).unwrap().unwrap(),
                inputs,
            }
        });
        let (examples, held_out) = (cases.by_ref().take(5).collect(), cases.next().unwrap());
        let test = vec![HeldOut { inputs: held_out.inputs, output: None }];
        let task = Task { test, ..Task::unchecked(request.clone(), examples) };

        let beam = searcher
            .search(&task, &grammar, &Budget { steps: Some(40_000), ..Budget::default() }, 0)
            .beam;
        let (found, _) = searcher.finish(&task, &beam.best().expect(body).program).unwrap();
        let printed = library.parse(&found.to_string()).unwrap();
        assert_eq!(
            task.predictions(&printed, &library),
            [Some(held_out.output)],
            "{found}, for {body}"
        );
    }
}
