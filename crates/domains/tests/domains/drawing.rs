//! What the programs of `logo` and `tower` make, and which targets they can have.

use dreamcoder_domains::{Logo, Tower};
use dreamcoder_formats::parse_tasks;
use dreamcoder_language::Json;
use dreamcoder_search::Domain;
use serde_json::json;

fn result(domain: &dyn Domain, body: &str) -> Json {
    crate::run(domain, &format!("(λ (k) {body})"), &json!([]))
}

fn drawn(domain: &dyn Domain, body: &str) -> Json {
    domain.likelihood().show(result(domain, body))
}

/// Why a task with these `outputs` is refused or cannot be solved.
fn problem(domain: &dyn Domain, outputs: &[Json]) -> String {
    let examples: Json =
        outputs.iter().map(|output| json!({"inputs": [], "output": output})).collect();
    let (file, likelihood) = (json!({"examples": examples}).to_string(), domain.likelihood());
    match parse_tasks(&file, "file", &likelihood) {
        Ok(tasks) => {
            let obstacle = tasks[0].obstacle(&domain.library().unwrap(), &likelihood);
            obstacle.map_or("none".into(), |obstacle| format!("unsolvable: {obstacle}"))
        }
        Err(error) => format!("refused: {error}"),
    }
}

#[test]
fn the_turtle_draws_as_in_the_paper() {
    let quarter = "(logo_DIVA logo_UA 4)";
    let line = "(logo_FWRT logo_UL logo_ZA k)";
    for (body, segments) in [
        // It moves and then turns left, and the loop counts from 0.
        (
            format!("(logo_forLoop 3 (λ (i k) (logo_FWRT (logo_MULL logo_UL i) {quarter} k)) k)"),
            json!([[5.5, 4.0, 5.5, 4.0], [5.5, 4.0, 5.5, 5.0], [5.5, 5.0, 3.5, 5.0]]),
        ),
        (
            format!("(logo_GETSET (λ (k) (logo_FWRT logo_UL {quarter} k)) {line})"),
            json!([[4.0, 4.5, 5.0, 4.5], [4.0, 4.5, 5.0, 4.5]]),
        ),
        // The pen stays up until the outer body ends. A stroke without length still counts for the centre.
        (
            format!(
                "(logo_FWRT logo_ZL logo_ZA (logo_PT (λ (k) (logo_PT (λ (k) {line}) {line})) {line}))"
            ),
            json!([[3.0, 4.5, 3.0, 4.5], [5.0, 4.5, 6.0, 4.5]]),
        ),
        (
            "(logo_FWRT (logo_MULL logo_UL 9) (logo_DIVA logo_UA 0) k)".into(),
            json!([[0.0, 4.5, 9.0, 4.5]]),
        ),
    ] {
        assert_eq!(drawn(&Logo, &body), json!({"segments": segments}), "{body}");
    }
    for off_canvas in [
        "(logo_FWRT (logo_MULL logo_UL logo_IFTY) logo_ZA k)".into(),
        "(logo_FWRT (logo_DIVL logo_UL 0) logo_ZA k)".into(),
        format!("(logo_FWRT logo_UL (logo_DIVA logo_ZA 0) {line})"),
    ] {
        assert_eq!(drawn(&Logo, &off_canvas), Json::Null, "{off_canvas}");
    }
}

#[test]
fn a_drawing_fits_when_the_pictures_agree() {
    let corner = result(
        &Logo,
        "(logo_FWRT (logo_MULL logo_UL 2) (logo_DIVA logo_UA 4) (logo_FWRT logo_UL logo_ZA k))",
    );
    let fits =
        |segments: Json| Logo.likelihood().of(&json!({"segments": segments}), &corner).is_some();
    assert!(fits(json!([[3, 2, 3, 1], [2.5, 1, 3, 1], [2.7, 1.00001, 1, 1]])));
    assert!(!fits(json!([[3, 2.005, 3, 1], [1, 1, 3, 1]])));
    assert!(!fits(json!([[1, 2, 1, 1], [1, 1, 3, 1]])));
}

#[test]
fn blocks_fall_as_in_the_paper() {
    for (body, blocks) in [
        (
            "(1x3 (moveHand 4 (1x3 (reverseHand (moveHand 2 (3x1 k))))))",
            json!([[-2, 3, 2, 6], [0, 7, 6, 2], [2, 3, 2, 6]]),
        ),
        // Touching is no overlap, nothing topples, and the centre is rounded down.
        (
            "(3x1 (moveHand 4 (1x3 (moveHand 3 (3x1 k)))))",
            json!([[-3, 1, 6, 2], [1, 3, 2, 6], [4, 7, 6, 2]]),
        ),
        (
            "(tower_embed (λ (k) (reverseHand (moveHand 2 k))) (tower_loopM 3 (λ (i k) (moveHand i (1x3 k))) k))",
            json!([[-1, 3, 2, 6], [0, 9, 2, 6], [2, 3, 2, 6]]),
        ),
    ] {
        assert_eq!(drawn(&Tower, body), json!({"blocks": blocks}), "{body}");
    }
}

#[test]
fn targets_that_cannot_be_made_say_why() {
    let [stroke, longer] = [2, 3].map(|end| json!({"Segments": [[1, 1, end, 1]]}));
    let post = json!([0, 3, 2, 6]);
    let cases: [(&dyn Domain, &[Json], &str); 16] = [
        (&Logo, &[stroke.clone(), stroke.clone()], "none"),
        (&Logo, &[stroke, longer], "unsolvable: examples 1 and 2 contradict"),
        (&Logo, &[json!({"segments": []})], "unsolvable: the drawing is blank"),
        (&Logo, &[json!({"segments": [[2, 2, 2, 2]]})], "unsolvable: the drawing is blank"),
        (
            &Logo,
            &[json!({"segments": [[-0.5, 2, 9.5, 2]]})],
            "unsolvable: the drawing is off the canvas",
        ),
        (&Logo, &[json!({"segments": [[1, 2, 3]]})], "entry 1 of \"segments\" is not four numbers"),
        (&Logo, &[json!({"blocks": []})], "expected {\"segments\""),
        (&Logo, &[json!({"segments": vec![[1, 1, 2, 2]; 2_001]})], "more than 2000 segments"),
        (&Tower, &[json!({"blocks": [[102.5, 7, 6, 2], [100.5, 3, 2, 6]]})], "none"),
        (&Tower, &[json!({"blocks": []})], "unsolvable: the tower is blank"),
        (&Tower, &[json!({"blocks": [post, [4, 7, 6, 2]]})], "impossible: block 2 floats"),
        (&Tower, &[json!({"blocks": [post, post]})], "impossible: block 2 overlaps"),
        (&Tower, &[json!({"blocks": [[0, 0, 6, 2]]})], "impossible: block 1 is below the floor"),
        (
            &Tower,
            &[json!({"blocks": [post, [5.5, 3, 2, 6]]})],
            "impossible: block 2 is no whole number",
        ),
        (&Tower, &[json!({"blocks": [[0, 2, 4, 4]]})], "impossible: block 1 is 4 by 4"),
        (&Tower, &[json!({"blocks": [[1e300, 3, 2, 6]]})], "refused: file, line 1"),
    ];
    for (domain, outputs, expected) in cases {
        let problem = problem(domain, outputs);
        assert!(problem.contains(expected), "{problem}, not {expected}");
    }
}

#[test]
fn bundled_pictures_differ_for_people_and_for_the_network() {
    for domain in [&Logo as &dyn Domain, &Tower] {
        let sets = domain.bundled_tasks();
        let (tasks, paint) = ([sets.train, sets.test].concat(), domain.painter().unwrap());
        let views: Vec<_> =
            tasks.iter().map(|task| (domain.draw(&task.examples).unwrap(), paint(task))).collect();
        for (position, view) in views.iter().enumerate() {
            let same =
                views[..position].iter().position(|other| other.0 == view.0 || other.1 == view.1);
            assert_eq!(same.map(|same| &tasks[same].name), None, "{}", tasks[position].name);
        }
    }
}
