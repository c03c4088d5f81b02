//! The primitives of `arc`.

use std::sync::Arc;

use dreamcoder_arc::{Grid, Grids};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::{Grammar, Json, Machine, Type, random};
use dreamcoder_search::Domain;
use rand::RngExt;
use serde_json::json;

/// The grid with these rows of digits.
fn grid(rows: &str) -> Json {
    rows.split('/').map(|row| row.chars().map(|c| c.to_digit(10)).collect::<Vec<_>>()).collect()
}

#[test]
fn primitives_do_what_their_names_say() {
    for (body, input, output) in [
        ("(turn turn_right x)", "12/34/56", "531/642"),
        ("(turn turn_left x)", "12/34/56", "246/135"),
        ("(turn antitranspose x)", "12/34", "42/31"),
        ("(symmetrize mirror_x x)", "100/020", "101/020"),
        ("(only (minor x) x)", "112/010", "002/000"),
        ("(swap x)", "112/010", "221/020"),
        ("(ranking x)", "322/203/100", "2/3/1"),
        ("(crop x)", "0000/0120/0030", "12/03"),
        ("(trim (crop_to red x))", "02220/02720/02220", "7"),
        ("(half down_right x)", "123/456/789", "9"),
        ("(dedupe x)", "1122/1122/3344", "12/34"),
        ("(compact x)", "102/000/304", "12/34"),
        ("(unrule x)", "150/555/052", "10/02"),
        ("(unit x)", "12121/34343/12121", "12/34"),
        ("(nest x x)", "10/02", "1000/0200/0010/0002"),
        ("(roll right x)", "123", "312"),
        ("(fall down x)", "12/00/30", "00/10/32"),
        ("(rays right x)", "010020", "011122"),
        ("(reach blue horizontal x)", "010020", "011120"),
        ("(connect horizontal x)", "1001020", "1111020"),
        ("(span horizontal x)", "10201", "11111"),
        ("(meet horizontal x)", "100002", "111222"),
        ("(prolong x)", "1000/0100/0000/0000", "1000/0100/0010/0001"),
        ("(bounce up_right x)", "00/00/00/10", "01/10/01/10"),
        ("(repeat_lines right x)", "1210000", "1212121"),
        ("(fill_holes x)", "0300/3030/0300", "0300/3330/0300"),
        ("(pour red x)", "20100", "22100"),
        ("(grow x)", "0000/0100/0000", "1110/1110/1110"),
        ("(interior x)", "111/111/111", "000/010/000"),
        ("(mend brown x)", "1221/3993/3443/1221", "1221/3443/3443/1221"),
        ("(uncover brown x)", "1221/3993/3443/1221", "44"),
        ("(complete mirror_x x)", "0101/0303/0200", "0101/0303/0202"),
        ("(wallpaper x)", "1212/2100/1200", "1212/2121/1212"),
        ("(carry_on x)", "1010000", "1010101"),
        ("(cut (most area (shapes x)))", "1022/0020", "22/20"),
        ("(draw (least same_color (parts x)))", "10201", "00200"),
        ("(remove (most holed (parts x)))", "11102/10102/11102", "00002/00002/00002"),
        ("(boxes (blobs x))", "100/010/000", "110/110/000"),
        ("(summary (panels x))", "10502/55555/00533", "12/03"),
        ("(pile (panels x))", "1003/0204", "13/02"),
        ("(list (sort area (parts x)))", "102220330", "231"),
        ("(slide right (parts x))", "110200", "000112"),
        ("(attract (having blue (parts x)))", "10002", "00012"),
        ("(borrow (having blue (parts x)))", "3010002", "3030002"),
        ("(orbit mirror_x (having blue (parts x)))", "1102000", "1102011"),
        ("(copy_onto (most area (blobs x)))", "1210020", "1210121"),
        ("(imitate (most area (blobs x)))", "1230032000", "1230032100"),
        ("(stretch 4 2 x)", "12", "1122/1122"),
        ("(reflect 5 1 x)", "12", "12211"),
        ("(continue (plus (width x) 2) 1 x)", "121", "12121"),
        ("(gauge 2 2 (count_ink x) red)", "101/001", "22/20"),
        ("(paint (and (ink x) (not (equals 1 (depth left x)))) red x)", "101/110", "102/120"),
        ("(copy (is black x) (turn mirror_x x) x)", "120", "121"),
        ("(recolor \"1>2 2>1\" x)", "123", "213"),
        ("(by_number \"1,5>1 2,5>2\" (rank (measure area (parts x))) x)", "5055", "2011"),
        ("(stamp \"2,-1,0>4 10,1,0>10\" x)", "020030", "422033"),
        ("(mosaic \"as_is mirror_x / blank as_is\" x)", "12", "1221/0012"),
        ("(by_case \"1>5 2>12/21\" (count_colors x))", "340", "12/21"),
        // A hash, which stored tables hold.
        ("(by_case \"29>5\" (value shape (shapes x)))", "11/10", "5"),
    ] {
        let result = run(&format!("(λ (x) {body})"), &json!([grid(input)]));
        assert_eq!(result, grid(output), "{body}");
    }
    for failing in [
        "(trim x)",
        "(tile 0 1 x)",
        "(recolor \"1>77\" x)",
        "(mosaic \"as_is / \" x)",
        "(by_case \"2>x\" 2)",
    ] {
        assert_eq!(run(&format!("(λ (x) {failing})"), &json!([grid("12")])), Json::Null);
    }
}

#[test]
fn random_programs_give_valid_grids_or_fail() {
    let library = Arc::new(Grids.library().unwrap());
    let (grammar, request) =
        (Grammar::initial(library.clone()), Type::function(vec![Grid::ty()], Grid::ty()));
    let (mut machine, mut random, mut results) =
        (Machine::new(&library, Limits::GENEROUS), random(0, &[]), 0);
    for round in 0..40_000 {
        let Some((program, _)) = grammar.sample(&request, 7, &mut random) else { continue };
        let reach = if round % 200 == 0 { Grid::MAX_SIDE } else { 9 };
        let ([width, height], density) =
            ([(); 2].map(|()| random.random_range(1..=reach)), random.random::<f64>().powi(2));
        let input = Grid::from_fn(width, height, |_, _| {
            if random.random_bool(density) { random.random_range(1..4) } else { 0 }
        });
        if let Some(result) =
            machine.run_on_json(&program, &request, &[input.unwrap().to_json()]).unwrap()
        {
            assert!(Grid::read(&result).is_ok(), "{program}");
            results += 1;
        }
    }
    assert!(results > 5_000, "{results}");
}

/// What `program` gives on the array `inputs`; null if it fails.
fn run(program: &str, inputs: &Json) -> Json {
    let library = Grids.library().unwrap();
    let program = library.parse(program).unwrap();
    let mut machine = Machine::new(&library, Limits::GENEROUS);
    let ty = Type::function(vec![Grid::ty()], Grid::ty());
    machine.run_on_json(&program, &ty, inputs.as_array().unwrap()).unwrap().into()
}
