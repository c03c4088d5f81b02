//! The product as people use it: the real binary in a scratch folder, and the Rust API.

mod api;
mod arc;
mod bad_input;
mod brackets;
#[cfg(unix)]
mod browser;
mod compressing;
mod domains;
mod drawing;
mod engine;
mod experiments;
mod filling;
mod folders;
mod learning;
mod limits;
#[cfg(unix)]
mod page;
mod paper;
mod reach;
mod readers;
mod replacing;
mod reports;
mod solver;
mod solving;
mod stored;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

/// A quick run on the tasks that every [`Scratch`] starts with.
const LEARN: &str = "learn list --train four.jsonl --steps 20000 --iterations 2 --out run";

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(tempfile::Builder::new().prefix("dream cödér ").tempdir().unwrap());
        let inputs = [json!([4, 7, 1, 9]), json!([2, 0, 5, 3, 8]), json!([6, 6, 2, 1])];
        let tasks = [
            ("second", [7, 0, 6]),
            ("third", [1, 5, 2]),
            ("length", [4, 5, 4]),
            ("first plus one", [5, 3, 7]),
        ];
        scratch.write_tasks(
            "four.jsonl",
            &tasks.map(|(name, outputs)| task(name, inputs.iter().zip(outputs))),
        );
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn write_tasks(&self, name: &str, tasks: &[Json]) {
        self.write(name, tasks.iter().map(|task| format!("{task}\n")).collect::<String>());
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Changes the JSON in a file.
    fn edit(&self, name: &str, change: impl FnOnce(&mut Json)) {
        let mut json = self.read_json(name);
        change(&mut json);
        self.write(name, json.to_string());
    }

    /// Copies a stored run of an earlier release to `folder`.
    fn copy_run(&self, run: &str, folder: &str) {
        fs::create_dir(self.path(folder)).unwrap();
        let stored = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/runs").join(run);
        for file in fs::read_dir(stored).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), self.path(folder).join(file.file_name())).unwrap();
        }
    }

    /// The exit status of a command, what it prints, and what it says.
    fn outcome(&self, line: &str) -> (Option<i32>, String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
    }

    fn read_json(&self, name: &str) -> Json {
        serde_json::from_slice(&fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// Arguments are separated by spaces; those in single quotes may hold some.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dreamcoder"));
        for (index, part) in line.split('\'').enumerate() {
            command.args(if index % 2 == 1 {
                vec![part]
            } else {
                part.split_whitespace().collect()
            });
        }
        command
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// What a command that succeeds prints.
    fn text(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    fn json(&self, line: &str) -> Vec<Json> {
        self.text(&format!("{line} --json")).lines().map(|line| line.parse().unwrap()).collect()
    }

    /// Checks that a command ends with `code`, prints no result, and says all of `parts`.
    fn fails(&self, line: &str, code: i32, parts: &[&str]) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert_eq!((status.code(), stdout.len()), (Some(code), 0), "{line}: {message}");
        assert!(parts.iter().all(|part| message.contains(part)), "{line}: {message}");
    }
}

fn task<I: serde::Serialize, O: serde::Serialize>(
    name: &str,
    pairs: impl IntoIterator<Item = (I, O)>,
) -> Json {
    let examples: Json = pairs
        .into_iter()
        .map(|(input, output)| json!({"inputs": [input], "output": output}))
        .collect();
    json!({"name": name, "examples": examples})
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// No short program fits it, and it invites huge ranges and endless loops.
fn noise(name: &str) -> Json {
    task(name, [(3_000_000_000i64, 7), (4_000_000_000, -98_765), (5_000_000_000, 123_456_789)])
}
