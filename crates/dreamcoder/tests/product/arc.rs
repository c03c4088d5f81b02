//! `dreamcoder arc`, ARC's layouts in the other commands, and exported models.

use std::fs;
use std::sync::Arc;

use dreamcoder::arc::{Entry, Puzzle, Submission};
use dreamcoder::language::Grid;
use dreamcoder::{Domain, Effort, Model, Primitive, Resources};
use serde_json::{Value as Json, json};

use crate::Scratch;

const QUICK: &str = "--unlearned --steps 20000 --threads 1";
const FLIP: &str = r#"{"test": [{"input": [[1,0,2],[3,4,0]]}, {"output": [[6],[2],[9]], "input": [[9],[2],[6]]}], "name": "x",
 "train": [{"input": [[1,2],[3,4]], "output": [[3,4],[1,2]]},
           {"output": [[8,8,0],[0,7,7],[5,0,6]], "input": [[5,0,6],[0,7,7],[8,8,0]]}]}"#;

fn flip() -> Json {
    FLIP.parse().unwrap()
}

fn flipped() -> Json {
    json!([[[3, 4, 0], [1, 0, 2]], [[6], [2], [9]]])
}

/// Its outputs have nothing to do with its inputs.
pub fn noise() -> Json {
    let grid = |seed: u64| -> Json {
        let cell = |at: u64| (at + seed).pow(5) % 1009 % 10;
        (0..9 + seed).map(|y| (0..12 - seed).map(|x| cell(31 * y + x)).collect::<Json>()).collect()
    };
    let pairs = [0, 1, 2].map(|seed| json!({"input": grid(seed), "output": grid(seed + 4)}));
    json!({"train": pairs, "test": [{"input": grid(3)}]})
}

/// The first attempts by task, once all attempts have been checked to be valid and different.
fn first_attempts(submission: &Json) -> Json {
    let first = |entry: &Json| {
        let [one, two] = ["attempt_1", "attempt_2"].map(|key| Grid::read(&entry[key]).unwrap());
        assert!(one != two && entry.as_object().unwrap().len() == 2, "{entry}");
        one.to_json()
    };
    let tasks = submission.as_object().unwrap().iter();
    tasks
        .map(|(id, all)| (id, Json::from_iter(all.as_array().unwrap().iter().map(first))))
        .collect()
}

fn figures(printed: &Json) -> Json {
    let keys = ["tasks", "fitted", "solved", "scored", "outputs_right", "outputs"];
    keys.iter().map(|key| printed[key].clone()).collect()
}

#[test]
fn every_layout_gives_the_same_submission() {
    let scratch = Scratch::new();
    let mut blind = flip();
    blind["test"][1].as_object_mut().unwrap().remove("output");
    fs::create_dir_all(scratch.path("all/deep")).unwrap();
    scratch.write("all/deep/flip.json", FLIP);
    scratch.write("kaggle.json", json!({"flip": blind}).to_string());
    scratch.write("all/answers.json", json!({"flip": flipped(), "other": [[[1]]]}).to_string());
    scratch.write("wrong.json", json!({"flip": [flipped()[0], [[7, 7]]]}).to_string());
    for (input, expected) in [
        ("all/deep/flip.json", json!([1, 1, 1, 1, 1, 1])),
        // The folder also holds answers, and by now a submission.
        ("all", json!([1, 1, 1, 1, 1, 1])),
        ("kaggle.json", json!([1, 1, null, 0, null, 0])),
        ("kaggle.json --answers all/answers.json", json!([1, 1, 1, 1, 2, 2])),
        ("kaggle.json --answers wrong.json", json!([1, 1, 0, 1, 1, 2])),
    ] {
        let printed = scratch.json(&format!("arc {input} {QUICK} --out all/out.json"));
        assert_eq!(figures(&printed[0]), expected, "{input}");
        assert_eq!(printed[0]["results"][0]["id"], "flip");
        assert_eq!(first_attempts(&scratch.read_json("all/out.json")), json!({"flip": flipped()}));
    }
}

#[test]
fn malformed_tasks_are_reported_and_the_others_go_on() {
    let scratch = Scratch::new();
    let with = |place: &str, grid: Json| {
        let mut task = flip();
        *task.pointer_mut(place).unwrap() = grid;
        task
    };
    let tasks = json!({
        "ragged": with("/train/0/input", json!([[1, 2], [3]])),
        "empty": with("/test/1/input", json!([])),
        "pink": with("/train/1/output", json!([[10]])),
        "flip": flip(),
    });
    fs::create_dir(scratch.path("all")).unwrap();
    scratch.write("all/kaggle.json", tasks.to_string());
    scratch.write("all/cut.json", &FLIP[..50]);
    scratch.write("all/ragged.txt", "not a task");
    let output = scratch.command(&format!("arc all {QUICK} --json")).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    for part in [
        "cut.json: broken JSON",
        "task \"ragged\": train pair 1, input: the grid is ragged",
        "task \"empty\": test pair 2, input: the grid is empty",
        "task \"pink\": train pair 2, output: row 1 has 10",
        "4 problems",
    ] {
        assert!(message.contains(part), "{part}: {message}");
    }
    let printed: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!([&printed["tasks"], &printed["malformed"], &printed["solved"]], [4, 3, 1]);
    let attempts = first_attempts(&scratch.read_json("submission.json"));
    assert_eq!(attempts["flip"], flipped());
    assert!(
        ["ragged", "empty", "pink"].iter().all(|id| attempts[id].as_array().unwrap().len() == 2)
    );
}

#[test]
fn an_id_that_one_file_has_twice_is_reported() {
    let scratch = Scratch::new();
    scratch.write("kaggle.json", format!(r#"{{"a": {FLIP}, "a": {}}}"#, noise()));
    let output = scratch.command(&format!("arc kaggle.json {QUICK}")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("has the same id"));
    assert_eq!(first_attempts(&scratch.read_json("submission.json")), json!({"a": flipped()}));
}

#[test]
fn no_input_is_written_over() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("all")).unwrap();
    scratch.write("all/flip.json", FLIP);
    for name in ["answers.json", "all/solutions.json"] {
        scratch.write(name, json!({"flip": flipped()}).to_string());
    }
    for options in [
        "--out all/../all/flip.json",
        "--html all/flip.json",
        "--answers answers.json --out answers.json",
        "--out all/solutions.json",
        "--out both --html both",
    ] {
        scratch.fails(&format!("arc all {QUICK} {options}"), 2, &["already reads or writes"]);
    }
    scratch.fails(&format!("arc all {QUICK} --out no/such.json"), 1, &["cannot write"]);
    scratch.fails(&format!("arc answers.json {QUICK}"), 2, &["answers.json", "no ARC tasks"]);
    scratch.fails(&format!("arc all {QUICK} --answers all/flip.json"), 2, &["answers none"]);
    assert_eq!(scratch.read_json("all/flip.json"), flip());
    assert!(!scratch.path("submission.json").exists());
}

#[test]
fn the_largest_grids_are_ordinary_and_ids_stay_text_in_the_page() {
    let scratch = Scratch::new();
    let rows = |seed: usize| -> Vec<Vec<usize>> {
        (0..100)
            .map(|y| (0..100).map(|x| (x * seed + y * y / 7 + x * y / 13) % 10).collect())
            .collect()
    };
    let pair =
        |seed| json!({"input": rows(seed), "output": Vec::from_iter(rows(seed).into_iter().rev())});
    let task = json!({"train": [pair(1), pair(2)], "test": [pair(3)]});
    scratch.write("big.json", json!({"<script>x</script>": task}).to_string());
    let printed = scratch.json("arc big.json --unlearned --steps 2000 --html page.html");
    assert_eq!(printed[0]["solved"], 1);
    let page = fs::read_to_string(scratch.path("page.html")).unwrap();
    assert!(page.contains("&lt;script&gt;x") && !page.contains("<script"));
    assert!(page.contains("attempt 1, right") && page.contains("<pre>(λ"));
    assert_eq!(page.matches("100 by 100 grid").count(), 8);
}

#[cfg(unix)]
#[test]
fn a_stopped_command_leaves_a_whole_submission() {
    use std::io::{BufRead, BufReader};

    let scratch = Scratch::new();
    scratch.write("three.json", json!({"flip": flip(), "a": noise(), "b": noise()}).to_string());
    for (signal, status) in [("KILL", None), ("INT", Some(130))] {
        let line = format!("arc three.json --unlearned --time 1m --threads 1 --out {signal}");
        let mut child = scratch.command(&line).spawn().unwrap();
        let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
        messages.find(|line| line.as_ref().unwrap().starts_with("[1/3]")).unwrap().unwrap();
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), status);
        let attempts = first_attempts(&scratch.read_json(signal));
        let counts = ["flip", "a", "b"].map(|id| attempts[id].as_array().unwrap().len());
        assert_eq!(counts, [2, 1, 1]);
        assert!(signal == "KILL" || attempts["flip"] == flipped());
    }
}

/// Its one primitive turns a grid upside down, and panics on a large one.
struct Fragile;

impl Domain for Fragile {
    fn name(&self) -> &str {
        "fragile"
    }

    fn primitives(&self) -> Vec<Primitive> {
        vec![Primitive::function("flip", |grid: Arc<Grid>| {
            assert!(grid.width < 5);
            Arc::new(Grid { cells: grid.rows().rev().flatten().copied().collect(), ..*grid })
        })]
    }
}

#[test]
fn a_crash_costs_only_its_task() {
    let puzzles = [Puzzle::from_json("noise", &noise()), Puzzle::from_json("flip", &flip())];
    let (mut submission, model) =
        (Submission::new(&puzzles), Model::new(Arc::new(Fragile)).unwrap());
    submission.solve(&model, Effort::Steps(1_000), &Resources::default(), |_, _| {}).unwrap();
    assert_eq!(submission.entries[0].program(), Err("its search crashed".into()));
    assert_eq!(first_attempts(&submission.to_json())["flip"], flipped());
}

#[test]
fn the_search_sees_no_test_output_and_the_second_attempt_is_the_first_rival_that_differs() {
    let puzzle = Puzzle::from_json("flip", &flip());
    let question = puzzle.question().unwrap();
    assert!(question.name.is_empty() && question.test.iter().all(|test| test.output.is_none()));

    let mut answer = Model::new(Arc::new(Fragile)).unwrap().solve(&question, Effort::Steps(1_000));
    let program = answer.program.clone().unwrap();
    answer.predictions[1] = None;
    answer.rivals = vec![
        (program.clone(), vec![Some(flipped()[0].clone()), Some(json!([[5]]))]),
        (program, vec![Some(json!([[4]])), Some(flipped()[1].clone())]),
    ];
    let entry = Entry::new(&puzzle, Ok(answer));
    let attempts: Json = entry.attempts.as_flattened().iter().map(Grid::to_json).collect();
    assert_eq!(attempts, json!([flipped()[0], [[4]], [[5]], flipped()[1]]));
    assert_eq!(entry.is_right(), Some(true));
}

#[test]
fn the_bundled_examples_and_the_shipped_model_work_out_of_the_box() {
    let scratch = Scratch::new();
    let printed = &scratch.json("arc --steps 20000")[0];
    assert!(printed["tasks"] == 15 && printed["solved"].as_u64() >= Some(5), "{printed}");
    assert_eq!(
        first_attempts(&scratch.read_json("submission.json")).as_object().unwrap().len(),
        15
    );
}

#[test]
fn other_commands_read_the_layouts_and_an_export_solves_as_its_run_does() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("all")).unwrap();
    scratch.write("all/flip.json", FLIP);
    scratch.write("kaggle.json", json!({"flip": flip(), "noise": noise()}).to_string());
    scratch.write("ragged.json", FLIP.replace("[[1,2],[3,4]]", "[[1,2],[3]]"));
    assert!(scratch.text("check kaggle.json --domain arc").contains("2 tasks"));
    scratch.fails("check ragged.json --domain arc", 2, &["task \"ragged\": train pair 1"]);

    let line = "learn arc --train kaggle.json --test all --steps 2000 --iterations 1 --out run";
    assert_eq!(scratch.json(line)[0]["test"]["correct"], 1);
    scratch.text("export run --out small");
    scratch.text("export run --out small");
    scratch.fails("export run --out run", 2, &["already holds a run"]);
    scratch.fails("export run --out all", 2, &["neither empty nor a run"]);
    assert_eq!(fs::read_dir(scratch.path("small")).unwrap().count(), 2);
    assert_eq!(scratch.read_json("small/run.json")["beams"], json!([]));

    let [whole, small] = ["run", "small"].map(|model| {
        let mut answer = scratch.json(&format!("solve all/flip.json --model {model} --steps 2000"));
        answer[0]["seconds"].take();
        answer
    });
    assert!(whole == small && small[0]["predictions"] == flipped());
    assert_eq!(scratch.json("solve run/test.jsonl --model small --steps 2000")[0]["correct"], true);
}
