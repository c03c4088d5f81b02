//! Run folders: moved, damaged, reused, interrupted and old.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;

use safetensors::SafeTensors;
use serde_json::{Value as Json, json};

use crate::reports::{NO_ANSWERS, page};
use crate::{LEARN, Scratch};

/// The manifest without the times, and the weights, which are empty if there is no network.
pub fn content(scratch: &Scratch, folder: &str) -> (Json, Vec<u8>) {
    let mut manifest = scratch.read_json(&format!("{folder}/run.json"));
    for cycle in manifest["cycles"].as_array_mut().unwrap() {
        cycle.as_object_mut().unwrap().retain(|key, _| !key.ends_with("seconds"));
    }
    let read = |name| fs::read(scratch.path(folder).join(name)).unwrap();
    let weights = manifest["network"].as_str().map(read).unwrap_or_default();
    (manifest, weights)
}

#[test]
fn a_run_stays_readable_when_moved_away_from_its_tasks() {
    let scratch = Scratch::new();
    let mut learned = scratch.json(LEARN).remove(0);
    assert_eq!(
        (&learned["train"], &learned["test"], &learned["iterations"]),
        (&json!({"tasks": 4, "solved": 4}), &Json::Null, &json!(2))
    );
    let report = page(&scratch, "run");
    fs::rename(scratch.path("run"), scratch.path("moved")).unwrap();
    for file in ["four.jsonl", "moved/report.html"] {
        fs::remove_file(scratch.path(file)).unwrap();
    }

    assert_eq!(
        scratch.text("report moved").trim_end(),
        Path::new("moved").join("report.html").to_str().unwrap()
    );
    assert!(page(&scratch, "moved") == report && report.contains("<dd>4 of 4</dd>"));
    let library = learned["library"].as_array().unwrap();
    assert_eq!(report.matches("id=\"invention-").count(), library.len());
    for name in library.iter().map(|invention| invention["name"].as_str().unwrap()) {
        assert!(report.contains(&format!("id=\"invention-{name}\"")));
    }

    learned["run"] = json!("moved");
    assert_eq!(scratch.json("learn list --resume --out moved")[0], learned);
    assert!(
        scratch
            .json("solve moved/train.jsonl --model moved")
            .iter()
            .all(|answer| answer["solved"] == true)
    );
    let manifest = scratch.read_json("moved/run.json");
    assert_eq!(
        (&manifest["format"], &manifest["version"]),
        (&json!(4), &json!(env!("CARGO_PKG_VERSION")))
    );
    assert_eq!(
        (&manifest["settings"]["seed"], &manifest["plan"]["steps"]),
        (&json!(0), &json!(20_000))
    );
}

#[test]
fn a_damaged_or_newer_run_is_refused() {
    let scratch = Scratch::new();
    scratch.text(&format!("{LEARN} --test four.jsonl"));
    let refused_with = |name: &str, damage: &dyn Fn(&[u8]) -> Vec<u8>, parts: &[&str]| {
        let (file, whole) =
            (format!("run/{name}"), fs::read(scratch.path("run").join(name)).unwrap());
        scratch.write(&file, damage(&whole));
        for command in [
            "solve four.jsonl --model run",
            "run 1 --model run",
            "report run",
            "learn list --resume --out run",
        ] {
            scratch.fails(command, 2, &[&[name], parts].concat());
        }
        scratch.write(&file, whole);
    };
    for name in ["run.json", "train.jsonl", "test.jsonl", "network-2.safetensors"] {
        refused_with(name, &|bytes| bytes[..bytes.len() / 2].to_vec(), &[]);
    }
    for (pointer, value, problem) in [
        ("/format", json!(7), "version is 7, and this dreamcoder reads up to version 4"),
        ("/domain", json!("chess"), "`chess`"),
        ("/primitives/2/name", json!("plus"), "`plus : int -> int -> int`"),
        ("/beams/1/solutions/0/program", json!("(lambda $0)"), "\"third\""),
        ("/beams", json!([]), "0 beams for 4 tasks"),
        ("/exam/answers", json!([]), "0 answers for 4 test tasks"),
        ("/exam/answers/2/program", json!("(lambda $0)"), "\"length\""),
        ("/network", Json::Null, "names no network"),
        ("/paper", Json::Null, "lacks `paper`"),
        ("/primitives/2/log_weight", json!(1e6), "the log weight of `+`"),
        ("/variable_log_weight", json!(-1e6), "beyond ±750"),
        ("/settings/batch", json!(0), "`batch`"),
        ("/network", json!("../four.jsonl"), "not a file in the folder"),
    ] {
        let damage = |bytes: &[u8]| {
            let mut manifest: Json = serde_json::from_slice(bytes).unwrap();
            *manifest.pointer_mut(pointer).unwrap() = value.clone();
            manifest.to_string().into_bytes()
        };
        refused_with("run.json", &damage, &[problem]);
    }
    scratch.fails("solve four.jsonl --model nowhere", 2, &["nowhere"]);
}

#[test]
fn nothing_is_overwritten_unasked() {
    let scratch = Scratch::new();
    scratch.text(LEARN);
    let before = content(&scratch, "run");
    scratch.fails(&format!("{LEARN} --seed 5"), 2, &["--resume", "--overwrite"]);
    scratch.fails(&format!("{LEARN} --seed 5 --resume"), 2, &["--seed"]);
    scratch.write_tasks("other.jsonl", &[crate::noise("noise")]);
    scratch.fails("learn list --train other.jsonl --out run --resume", 2, &["other.jsonl"]);
    assert_eq!(content(&scratch, "run"), before);
    scratch.text(&format!("{LEARN} --seed 5 --overwrite"));
    assert_eq!(content(&scratch, "run").0["settings"]["seed"], 5);

    for folder in [".", "four.jsonl"] {
        scratch.fails(
            &format!("learn list --out {folder} --overwrite"),
            2,
            &["neither empty nor a run folder"],
        );
    }
    for expected in ["list", "list-2"] {
        let learned = scratch.json(LEARN.strip_suffix(" --out run").unwrap());
        assert_eq!(
            Path::new(learned[0]["run"].as_str().unwrap()),
            Path::new("runs").join(expected)
        );
    }
}

#[cfg(unix)]
#[test]
fn a_stopped_run_resumes_as_if_nothing_had_happened() {
    let (scratch, line) =
        (Scratch::new(), "learn list --steps 60000 --iterations 3 --test four.jsonl --json");
    scratch.text(&format!("{line} --out whole"));
    for (signal, status) in [("KILL", None), ("INT", Some(130))] {
        let mut child = scratch.command(&format!("{line} --out {signal}")).spawn().unwrap();
        let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
        messages.find(|line| line.as_ref().unwrap().starts_with("cycle 1")).unwrap().unwrap();
        let send = |signal| {
            assert!(
                Command::new("sh")
                    .args(["-c", &format!("kill -{signal} {}", child.id())])
                    .status()
                    .unwrap()
                    .success()
            )
        };
        send("STOP");
        scratch.fails(
            &format!("{line} --out {signal} --resume"),
            2,
            &["in use by another process"],
        );
        send(signal);
        send("CONT");
        assert_eq!(child.wait().unwrap().code(), status);

        assert!((1..3).contains(&content(&scratch, signal).0["cycles"].as_array().unwrap().len()));
        scratch.text(&format!("learn list --out {signal} --resume"));
        assert!(content(&scratch, signal) == content(&scratch, "whole"));
    }
}

#[test]
fn a_folder_from_each_release_still_opens() {
    let releases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runs")).unwrap();
    let releases: Vec<_> = releases.map(|folder| folder.unwrap().path()).collect();
    assert!(
        (1..=dreamcoder_learn::FORMAT).all(|format| releases
            .iter()
            .any(|folder| folder.ends_with(format!("format-{format}"))))
    );
    for release in releases {
        let scratch = Scratch::new();
        scratch.copy_run(release.file_name().unwrap().to_str().unwrap(), "old");
        let (stored, weights) = content(&scratch, "old");
        assert!(!stored["library"].as_array().unwrap().is_empty());

        scratch.text("report old");
        let (report, has_tests) = (page(&scratch, "old"), stored["tasks"]["test"] != 0);
        assert!(report.contains("id=\"invention-"));
        assert_eq!(report.contains(NO_ANSWERS), has_tests && stored["exam"].is_null());
        assert_eq!(
            report.contains("not tried after each cycle"),
            has_tests && stored["quiz"].is_null()
        );

        let resume = format!("learn {} --out old --resume", stored["domain"].as_str().unwrap());
        scratch.text(&resume);
        let (saved, saved_weights) = content(&scratch, "old");
        assert!(["library", "settings", "cycles"].iter().all(|key| saved[key] == stored[key]));
        let [before, after] = [&weights, &saved_weights]
            .map(|file| SafeTensors::deserialize(file).map_or(Vec::new(), |file| file.tensors()));
        assert_eq!(before.is_empty(), stored["network"].is_null());
        assert!(before.iter().all(|tensor| after.contains(tensor)));
        let is_neutral =
            |data: &[u8]| data.as_chunks().0.iter().all(|&x| f32::from_le_bytes(x) == 0.0);
        assert!(after.iter().all(|new| before.contains(new) || is_neutral(new.1.data())));
        assert!(
            scratch
                .json("solve old/train.jsonl --model old --steps 200000")
                .iter()
                .all(|answer| answer["solved"] == true)
        );
        assert_eq!(scratch.json(&format!("{resume} --iterations 3"))[0]["iterations"], 3);
    }
}

#[test]
fn stored_tasks_may_be_larger_than_a_task_file() {
    let scratch = Scratch::new();
    scratch.text(LEARN);
    let tasks = fs::read_to_string(scratch.path("run/train.jsonl")).unwrap();
    scratch.write("run/train.jsonl", tasks + &" ".repeat(64 << 20));
    assert_eq!(scratch.text("run 1 --model run"), "1\n");
}

/// The files of `folder`, but for those that a killed process had not finished.
#[cfg(unix)]
fn files(scratch: &Scratch, folder: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(scratch.path(folder)).unwrap().map(Result::unwrap);
    let files =
        files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()));
    files.filter(|(name, _)| !name.starts_with(".unfinished-")).collect()
}

/// Commands that write into `run`, or into the export `model`.
#[cfg(unix)]
const WRITERS: [&str; 4] = [
    "learn list --out run --resume --iterations 3",
    "learn list --out run --overwrite --train four.jsonl --seed 1 --steps 9000 --iterations 1",
    "report run",
    "export other --out model",
];

#[cfg(unix)]
fn with_folders() -> Scratch {
    let scratch = Scratch::new();
    let other =
        "learn list --train four.jsonl --steps 100 --iterations 1 --method enumerate --out other";
    [LEARN, other, "export run --out model"].into_iter().for_each(|line| _ = scratch.text(line));
    scratch
}

/// A limit on the size of files makes a write fail as on a full disk, or kills the process in it.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_folders_intact() {
    let scratch = with_folders();
    let before = ["run", "model"].map(|folder| files(&scratch, folder));
    let limited = |line: &str, trap: &str, blocks: u32| {
        let script = format!("{trap} ulimit -c 0; ulimit -f {blocks}; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_dreamcoder")]).current_dir(scratch.path(""));
        shell.output().unwrap()
    };
    // The task files fit into two blocks, and no manifest does.
    for (line, blocks) in WRITERS.into_iter().flat_map(|line| [(line, 0), (line, 2)]) {
        for (trap, status) in [("", None), ("trap '' XFSZ;", Some(1))] {
            let output = limited(line, trap, blocks);
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), status, "{line}: {message}");
            assert!(status.is_none() || message.contains("cannot write"), "{line}: {message}");
            assert!(["run", "model"].map(|folder| files(&scratch, folder)) == before, "{line}");
        }
    }
    WRITERS.into_iter().for_each(|line| _ = scratch.text(line));

    // What a first attempt leaves behind is not in the way of the second.
    for line in ["export run --out fresh", &LEARN.replace("--out run", "--out new")] {
        assert_eq!(limited(line, "", 2).status.code(), None);
        scratch.text(line);
    }
    fs::rename(scratch.path("fresh/run.json"), scratch.path("fresh/.unfinished-run.json")).unwrap();
    scratch.text("export run --out fresh");
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_can_be_used_and_stays_as_it_is() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65_534;

    let scratch = with_folders();
    let before = ["run", "model"].map(|folder| files(&scratch, folder));
    let allow = |mode| {
        for folder in ["", "run", "model"] {
            fs::set_permissions(scratch.path(folder), fs::Permissions::from_mode(mode)).unwrap();
        }
    };
    // Root may write anywhere, so it runs a copy of the program as someone else.
    let is_root = scratch.path("run").metadata().unwrap().uid() == 0;
    let program = if is_root { "./dreamcoder" } else { env!("CARGO_BIN_EXE_dreamcoder") };
    if is_root {
        let mut copy = Command::new("cp");
        copy.arg(env!("CARGO_BIN_EXE_dreamcoder")).arg(scratch.path(program));
        assert!(copy.status().unwrap().success());
    }
    let output = |line: &str| {
        let mut command = Command::new(scratch.path(program));
        command.args(line.split(' ')).current_dir(scratch.path(""));
        if is_root { command.uid(NOBODY) } else { &mut command }.output().unwrap()
    };
    allow(0o555);
    let (written, read) =
        (WRITERS.map(output), output("solve four.jsonl --model run --steps 9000"));
    allow(0o755);
    for output in written {
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("cannot write"), "{message}");
    }
    assert!(
        read.status.success() && ["run", "model"].map(|folder| files(&scratch, folder)) == before
    );
}
