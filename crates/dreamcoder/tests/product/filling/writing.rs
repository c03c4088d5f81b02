//! `--out` replaces a file wholly or not at all.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::PEOPLE;
use crate::Scratch;

const IN_PLACE: &str = "fill t.csv --column initials --out t.csv";

fn read(scratch: &Scratch) -> String {
    fs::read_to_string(scratch.path("t.csv")).unwrap()
}

#[test]
fn a_file_is_filled_in_place_and_stays_private() {
    let scratch = Scratch::new();
    scratch.write("t.csv", PEOPLE);
    fs::set_permissions(scratch.path("t.csv"), Permissions::from_mode(0o400)).unwrap();
    scratch.fails(IN_PLACE, 1, &["read-only"]);
    fs::set_permissions(scratch.path("t.csv"), Permissions::from_mode(0o600)).unwrap();
    assert_eq!(scratch.text(IN_PLACE), "");
    assert_eq!(read(&scratch), PEOPLE.replace("Borel,", "Borel,É.B."));
    assert_eq!(scratch.path("t.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_the_file() {
    let (scratch, file) = (Scratch::new(), format!("{PEOPLE}{}", "Jo March,\n".repeat(5_000)));
    scratch.write("t.csv", &file);
    // Past its limit on the size of files a process is killed, or if it ignores that, cannot write.
    for (trap, code) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        let script = format!("{trap} ulimit -c 0; ulimit -f 16; exec \"$0\" {IN_PLACE}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_dreamcoder")]).current_dir(scratch.path(""));
        assert_eq!(shell.output().unwrap().status.code(), code);
        assert_eq!(read(&scratch), file);
    }
    scratch.text(IN_PLACE);
    assert!(read(&scratch).ends_with("Jo March,J.M.\n"));
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn a_folder_that_takes_no_new_file_leaves_the_file() {
    let scratch = Scratch::new();
    scratch.write("t.csv", PEOPLE);
    scratch.fails("fill t.csv --column initials --out missing/t.csv", 1, &["missing"]);
    fs::set_permissions(scratch.path(""), Permissions::from_mode(0o500)).unwrap();
    // The superuser may write anywhere.
    if fs::write(scratch.path("probe"), "").is_err() {
        scratch.fails(IN_PLACE, 1, &["t.csv"]);
    }
    fs::set_permissions(scratch.path(""), Permissions::from_mode(0o700)).unwrap();
    assert_eq!(read(&scratch), PEOPLE);
}
