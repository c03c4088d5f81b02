//! `learn` on the bundled tasks, counted in steps.

use serde_json::json;

use crate::Scratch;
use crate::folders::content;

#[test]
fn learning_solves_held_out_tasks_that_were_out_of_reach() {
    let scratch = Scratch::new();
    let learned = &scratch
        .json("learn list --steps 1500000 --iterations 3 --batch 100 --compare --out run")[0];
    let count = |pointer| learned.pointer(pointer).unwrap().as_u64().unwrap();
    assert!(count("/test/solved") >= count("/unlearned/solved") + 8, "{learned}");
    assert!(10 * count("/test/correct") >= 9 * count("/test/solved"), "{learned}");

    let library = learned["library"].as_array().unwrap();
    assert!(
        library.len() >= 3 && library.iter().any(|invention| invention["depth"].as_u64() > Some(1))
    );
    let constant = library.iter().find(|invention| invention["type"] == "int").unwrap();
    let by_name = scratch.text(&format!("run {} --model run", constant["name"].as_str().unwrap()));
    assert_eq!(
        by_name,
        scratch.text(&format!("run '{}' --domain list", constant["program"].as_str().unwrap()))
    );
    let program = learned["solutions"]["backwards"].as_str().unwrap();
    assert_eq!(scratch.text(&format!("run '{program}' [1,2,3] --domain list")), "[3,2,1]\n");
}

#[test]
fn threads_do_not_change_a_counted_run_but_the_seed_does() {
    let scratch = Scratch::new();
    for (tasks, memory) in [("--train four.jsonl", ""), ("--test four.jsonl", "--memory 100MB")] {
        let learn = |options: &str| {
            let printed = scratch.text(&format!("learn list {tasks} {memory} --steps 100000 --iterations 2 --out run --overwrite {options}"));
            (printed, content(&scratch, "run"))
        };
        let alone = learn("--threads 1");
        assert!(alone == learn("--threads 4"));
        assert!(alone.1.1 != learn("--seed 1").1.1);
    }
}

#[test]
fn each_method_learns_only_its_part() {
    let scratch = Scratch::new();
    for (method, invents, dreams, weighs) in [
        ("full", true, true, true),
        ("no-library", false, true, true),
        ("no-recognition", true, false, true),
        ("memorize", true, true, true),
        ("memorize-no-recognition", true, false, true),
        ("ec", true, false, true),
        ("ec2", true, true, true),
        ("enumerate", false, false, false),
    ] {
        scratch.text(&format!("learn list --steps 50000 --iterations 1 --test four.jsonl --method {method} --out {method}"));
        let manifest = scratch.read_json(&format!("{method}/run.json"));
        let learned = (
            manifest["library"] != json!([]),
            manifest["network"].is_string(),
            manifest["variable_log_weight"] != 0.0,
        );
        assert_eq!(learned, (invents, dreams, weighs), "{method}");
        assert_eq!(
            scratch.json(&format!("solve four.jsonl --model {method} --steps 50000"))[0]["solved"],
            true
        );
    }
}

#[test]
fn the_search_and_the_network_are_settings() {
    let scratch = Scratch::new();
    let learned = scratch.json(&format!(
        "{} --search top-down --grammar unigram --objective posterior",
        crate::LEARN
    ));
    assert_eq!(learned[0]["train"]["solved"], 4);
    let settings = &scratch.read_json("run/run.json")["settings"];
    assert_eq!(
        (&settings["search"], &settings["recognition"]),
        (&json!("top-down"), &json!({"output": "unigram", "objective": "posterior"}))
    );
}

#[test]
fn progress_names_each_invention_with_its_type_and_a_use() {
    let output = Scratch::new()
        .command("learn list --steps 50000 --iterations 1 --test four.jsonl")
        .output()
        .unwrap();
    let progress = String::from_utf8(output.stderr).unwrap();
    assert!(
        ["cycle 1", "+ f0 : ", "as in ", "network trained"]
            .iter()
            .all(|part| progress.contains(part)),
        "{progress}"
    );
    assert!(!progress.contains(['$', '\r', '\x1b']), "{progress}");
}

#[test]
fn robustfill_learns_to_write_programs_from_samples_alone() {
    let scratch = Scratch::new();
    let options = "--train four.jsonl --method robustfill --steps 2000000 --iterations 1";
    let learned = &scratch.json(&format!("learn list {options} --out run"))[0];
    assert_eq!((&learned["train"]["solved"], &learned["library"]), (&json!(0), &json!([])));
    let answers = scratch.json("solve four.jsonl --model run --steps 40");
    assert_eq!(answers[2]["program"], "(lambda (length $0))");
    assert!(answers[0]["solved"] == true && answers[2]["steps"].as_u64() < Some(8), "{answers:?}");
}
