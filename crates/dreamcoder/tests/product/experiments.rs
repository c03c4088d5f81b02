//! The papers' experiments, small and without outside data.

use dreamcoder::Domain;
use dreamcoder::domains::Grids;
use serde_json::json;

use crate::Scratch;

#[test]
fn only_bigrams_with_map_break_the_symmetries_of_addition() {
    let result = &Scratch::new().json("experiment addition")[0];
    for regime in result["regimes"].as_array().unwrap() {
        let [leaning, adding, saying] =
            ["leaning", "adding_zero", "saying_zero"].map(|key| regime[key].as_f64().unwrap());
        let is_map = regime["objective"] == "map";
        assert_eq!(leaning > 0.95, is_map && regime["output"] == "bigram", "{regime}");
        assert_eq!(adding < 0.1, is_map, "{regime}");
        assert!(saying > 0.3, "{regime}");
    }
}

#[test]
fn directions_are_invented_and_carry_over_to_a_reflection() {
    let result = &Scratch::new().json("experiment directions")[0];
    assert_eq!(result["solved"], 6);
    let (findings, up) = (&result["by_size"]["findings"], &result["by_size"]["reflections"][2]);
    assert!((0..3).all(|direction| findings[direction]["invention"].is_array()), "{findings}");
    let call = format!("({} ", findings[2]["invention"][0].as_str().unwrap());
    assert!(up["program"].as_str().unwrap().contains(&call), "{up}");
    assert!(up["steps_after"].as_u64().unwrap() < up["steps_before"].as_u64().unwrap());
}

#[test]
fn a_library_solves_more_symmetry_tasks_in_the_same_steps() {
    let (scratch, bundled) = (Scratch::new(), Grids.bundled_tasks());
    let kinds = ["upside", "mirror", "transpose", "turn", "half", "unfold", "twice", "kaleido"];
    let mut ids = String::new();
    for task in bundled.train.iter().chain(&bundled.test) {
        if kinds.iter().any(|kind| task.name.contains(kind)) {
            let id = task.name.replace(' ', "-");
            scratch.write_tasks(&format!("{id}.json"), &[json!(task)]);
            ids += &format!("{id}\r\n");
        }
    }
    scratch.write("ids.txt", ids);
    let result = &scratch.json("experiment symmetry . ids.txt --steps 5000 --iterations 3")[0];
    let [first, last] = [0, 2].map(|cycle| result["solved"][cycle].as_u64().unwrap());
    assert!(0 < first && first < last, "{result}");
    assert!(result["findings"][0]["invention"].is_array(), "{result}");

    scratch.write("ids.txt", "absent");
    scratch.fails("experiment symmetry . ids.txt", 2, &["absent.json"]);
}

#[test]
fn the_network_spares_the_search_for_an_order_of_bars() {
    let scratch = Scratch::new();
    let result = &scratch.json("experiment sorting --bars 4 --steps 2000000 --plot plot.svg")[0];
    let steps = |row: usize, key: &str| result["rows"][row][key].as_u64().unwrap();
    assert!(steps(1, "without_network") > 2 * steps(0, "without_network"), "{result}");
    assert!(steps(1, "without_network") > 4 * steps(1, "with_network"), "{result}");
    let plot = std::fs::read_to_string(scratch.path("plot.svg")).unwrap();
    assert_eq!(plot.matches("<circle").count(), 4);
}
