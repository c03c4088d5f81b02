//! What a run keeps for its report, and the files that `report` writes.

use std::fs;

use dreamcoder::{
    Error, Event, Folder, Model, Plan, Report, Resources, Run, Settings, TaskSets, domains,
};
use dreamcoder_learn::Imagination;
use serde_json::json;

use crate::folders::content;
use crate::{LEARN, Scratch};

pub const NO_ANSWERS: &str = "holds no answers to its test tasks";

pub fn page(scratch: &Scratch, folder: &str) -> String {
    fs::read_to_string(scratch.path(folder).join("report.html")).unwrap()
}

#[test]
fn test_tasks_do_not_change_what_is_learned() {
    let scratch = Scratch::new();
    let bundled = domains::find("list").unwrap().bundled_tasks();
    scratch.write_tasks(
        "train.jsonl",
        &bundled.train.iter().map(|task| json!(task)).collect::<Vec<_>>(),
    );
    let test = bundled.test.iter().chain(&bundled.train).map(|task| json!(task));
    scratch.write_tasks("test.jsonl", &test.collect::<Vec<_>>());
    let line = "learn list --train train.jsonl --steps 50000 --iterations 2";
    scratch.text(&format!("{line} --out without"));
    scratch.text(&format!("{line} --out with --test test.jsonl"));
    let (without, with) = (content(&scratch, "without"), content(&scratch, "with"));
    assert!(without.1 == with.1 && without.0["library"] != json!([]));
    for key in ["primitives", "library", "beams"] {
        assert_eq!(without.0[key], with.0[key]);
    }

    // However many test tasks there are, validation has 3% of the steps of a cycle's 64 searches.
    let quiz = &with.0["quiz"];
    assert_eq!((&quiz["tasks"], &quiz["effort"]), (&json!(40), &json!({"steps": 2_400})));
    assert!(
        with.0["cycles"][1]["quiz_solved"].as_u64() > Some(quiz["unlearned"].as_u64().unwrap())
    );
}

#[test]
fn answers_and_reports_never_outlive_what_was_learned() {
    let scratch = Scratch::new();
    let line = format!("{LEARN} --test four.jsonl");
    scratch.text(&line);
    let left_by_learn = page(&scratch, "run");
    scratch.text("report run");
    assert!(page(&scratch, "run") == left_by_learn && !left_by_learn.contains(NO_ANSWERS));

    let (folder, mut run) = Folder::resume(&scratch.path("run"), &domains::all()).unwrap();
    assert!(run.test_results().is_some_and(|test| test.results.iter().flatten().count() == 4));
    let resources = Resources::default();
    let stopped = run.learn(Plan::counted(5, 1_000), &resources, Some(&folder), |event| {
        if let Event::Began(4, _) = event {
            resources.interrupt.raise();
        }
    });
    assert!(
        matches!(stopped, Err(Error::Interrupted)) && !scratch.path("run/report.html").exists()
    );
    scratch.text("report run");
    assert!(page(&scratch, "run").contains(NO_ANSWERS));
    drop(folder);

    scratch.text("learn list --resume --out run");
    assert!(!page(&scratch, "run").contains(NO_ANSWERS));
    scratch.text(&format!("{LEARN} --overwrite"));
    assert!(page(&scratch, "run").contains("has no test tasks"));
}

#[test]
fn a_report_that_cannot_be_written_does_not_cost_the_result() {
    let scratch = Scratch::new();
    scratch.text(LEARN);
    fs::remove_file(scratch.path("run/report.html")).unwrap();
    fs::create_dir(scratch.path("run/report.html")).unwrap();
    let output = scratch.command(&format!("{LEARN} --overwrite")).output().unwrap();
    let [printed, messages] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success() && printed.contains("4 of 4 solved"));
    assert!(messages.contains("warning") && messages.contains("report.html"), "{messages}");
    scratch.fails("report run", 1, &["cannot write", "report.html"]);
}

#[test]
fn a_run_that_has_learned_nothing_has_a_report() {
    let domain = domains::find("list").unwrap();
    for tasks in [domain.bundled_tasks(), TaskSets::default()] {
        let (run, mut page) =
            (Run::new(domain.clone(), tasks, Settings::default()).unwrap(), Vec::new());
        Report::of(&run).write_html(&mut page).unwrap();
        let page = String::from_utf8(page).unwrap();
        assert!(
            page.contains("in 0 cycles") && page.contains("no inventions") && !page.contains("NaN")
        );
    }
}

#[test]
fn variables_are_named_by_their_role_and_read_back() {
    let model = Model::new(domains::find("tower").unwrap()).unwrap();
    for text in [
        "(λ (n k) (tower_loopM n (λ (i k) (tower_loopM i (λ (j k) (moveHand i k)) k)) k))",
        "(λ (k) (tower_embed (λ (k') (1x3 k)) k))",
    ] {
        let program = model.library().parse(text).unwrap();
        assert_eq!(model.library().readable(&program, &program.infer().unwrap()), text);
    }
}

#[test]
fn the_picture_is_svg_or_png() {
    let scratch = Scratch::new();
    scratch.text("learn tower --method no-recognition --steps 20000 --iterations 1 --out towers");
    scratch.text("report towers --picture towers.svg");
    assert!(fs::read_to_string(scratch.path("towers.svg")).unwrap().matches("<image").count() > 36);
    scratch.text("report towers --picture towers.PNG");
    let picture = resvg::tiny_skia::Pixmap::load_png(scratch.path("towers.PNG")).unwrap();
    let is_brick =
        |pixel: &&resvg::tiny_skia::PremultipliedColorU8| pixel.red() > 200 && pixel.blue() < 100;
    assert!(picture.width() == 2_400 && picture.pixels().iter().filter(is_brick).count() > 10_000);

    scratch.fails("report towers --picture towers.gif", 2, &["towers.gif", ".svg or .png"]);
    scratch.fails("report towers --picture nowhere/towers.png", 1, &["nowhere"]);
    scratch.text(LEARN);
    scratch.fails("report run --picture lists.png", 2, &["`list` draws nothing"]);
}

#[test]
fn a_dream_that_would_unfold_without_bound_is_skipped() {
    let model = Model::new(domains::find("regression").unwrap()).unwrap();
    let nested = |depth: usize| {
        let calls = "(#(lambda (+. REAL (*. $0 $0))) ".repeat(depth);
        model.library().parse(&format!("(lambda {calls}$0{})", ")".repeat(depth))).unwrap()
    };
    let (source, random) =
        (&model.domain().bundled_tasks().train[0], &mut dreamcoder_language::random(0, &[]));
    let mut is_dreamed =
        |depth| Imagination::new(&model).task(&nested(depth), source, random).is_some();
    assert!(is_dreamed(2) && !is_dreamed(70));
}
