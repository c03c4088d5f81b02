//! What is stored is checked again, and what is exported holds nothing of the tasks.

use safetensors::SafeTensors;
use serde_json::json;

use crate::{LEARN, Scratch, task};

#[test]
fn solutions_are_checked_again_once_their_tasks_are_edited() {
    let scratch = Scratch::new();
    scratch.text(&format!("{LEARN} --test four.jsonl"));
    for file in ["run/train.jsonl", "run/test.jsonl"] {
        scratch.write(file, scratch.read(file).replacen("\"output\":7", "\"output\":98765", 1));
    }
    let (_, _, said) = scratch.outcome("report run");
    assert!(
        said.contains("no longer fit 2 tasks")
            && scratch.read("run/report.html").contains("<dd>3 of 4</dd>"),
        "{said}"
    );
    let learned = scratch.json("learn list --resume --out run").remove(0);
    assert!(
        learned["train"]["solved"] == 3 && learned["unsolved"]["second"].is_string(),
        "{learned}"
    );
}

#[test]
fn a_network_without_its_facts_is_damaged_from_format_3_on() {
    for run in ["format-3", "format-4"] {
        let scratch = Scratch::new();
        scratch.copy_run(run, "run");
        let bytes = std::fs::read(scratch.path("run/network-2.safetensors")).unwrap();
        let mut tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
        tensors.retain(|(name, _)| name != "facts");
        scratch.write("run/network-2.safetensors", safetensors::serialize(tensors, None).unwrap());
        scratch.fails("report run", 2, &["damaged", "facts"]);
    }
}

#[test]
fn lopsided_weights_and_towering_inventions_cannot_hang_a_counted_run() {
    let scratch = Scratch::new();
    scratch.text(LEARN);
    scratch.edit("run/run.json", |run| run["primitives"][2]["log_weight"] = json!(700));
    scratch.write_tasks("noise.jsonl", &[crate::noise("noise")]);
    for search in ["fast", "top-down"] {
        let answer =
            scratch.json(&format!("solve noise.jsonl --model run --steps 2000 --search {search}"));
        assert_eq!(answer[0]["solved"], false);
    }
    let twice = |layer: usize| {
        let inner = layer.checked_sub(1).map_or("cdr".to_owned(), |below| format!("g{below}"));
        json!({"name": format!("g{layer}"), "type": "t0", "log_weight": 0, "definition": format!("(λ (x) ({inner} ({inner} x)))")})
    };
    scratch.edit("run/run.json", |run| run["library"] = (0..60).map(twice).collect());
    scratch.fails("run 1 --model run", 2, &["damaged", "inlining"]);
}

#[test]
fn an_export_has_no_text_of_the_tasks_unless_asked() {
    const TOKEN: &str = "Zk9-SECRET-41";
    let scratch = Scratch::new();
    let edits: [fn(&str) -> String; 4] = [
        str::to_uppercase,
        |name| name[..1].into(),
        |name| name.replace(' ', "_"),
        |name| name.into(),
    ];
    let names = ["ada byron", "li wen", "omar said", "jo march"];
    let tasks = (1..).zip(edits).map(|(number, edit)| {
        task(&number.to_string(), names.map(|name| (name, format!("{}?key={TOKEN}", edit(name)))))
    });
    scratch.write_tasks("mine.jsonl", &Vec::from_iter(tasks));
    scratch.text(
        "learn strings --train mine.jsonl --method full --steps 200000 --iterations 1 --out run",
    );

    let (status, _, said) = scratch.outcome("export run --out model");
    assert!(status == Some(0) && said.contains("f0") && !said.contains(TOKEN), "{said}");
    assert!(!scratch.read("model/run.json").contains(TOKEN));
    assert_eq!(scratch.json("solve mine.jsonl --model model --steps 200000")[0]["solved"], true);
    scratch.text("export run --out model --keep-literals");
    assert!(scratch.read("model/run.json").contains(TOKEN));
}

#[test]
fn a_setting_without_effect_is_refused() {
    let scratch = Scratch::new();
    scratch.write("corpus.json", "[]");
    let mut constant = task("t", [(1, 2)]);
    constant["constants"] = json!(["a"]);
    scratch.write_tasks("constant.jsonl", &[constant]);
    for (line, setting) in [
        (format!("{LEARN} --method no-recognition --grammar unigram"), "--grammar"),
        (format!("{LEARN} --method ec2 --objective map"), "--objective"),
        (format!("{LEARN} --compare"), "--compare"),
        (format!("{LEARN} --test-time 1s"), "--test-time"),
        ("compress corpus.json --refactoring-steps 0 --max-nodes 5".into(), "--max-nodes"),
        ("run 1 --domain list --overwrite".into(), "--overwrite"),
        ("report run --overwrite".into(), "--overwrite"),
        ("solve constant.jsonl --domain list".into(), "`constants`"),
    ] {
        scratch.fails(&line, 2, &[setting, "has no effect"]);
    }
    assert!(!scratch.path("run").exists());
}
