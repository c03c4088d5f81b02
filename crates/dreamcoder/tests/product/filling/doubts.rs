//! A cell is written only if it is believed.

use serde_json::{Value as Json, json};

use super::{each, guesses};
use crate::Scratch;

/// Each table has its rows, and for each gap the value that is written or a word of the doubt.
#[test]
fn each_kind_of_doubt_leaves_its_cells_empty() {
    let tables: [(&[&str], &[&str]); _] = [
        (
            &[
                "7:05 am|07:05",
                "10:40 am|10:40",
                "9:15 am|09:15",
                "3:20 pm|",
                "12:10 am|",
                "8:30 am|",
            ],
            &["?ignores", "?ignores", "08:30"],
        ),
        (&["2.5 kg|2500", "1.2 kg|1200", "0.75 kg|750", "300 g|", "3kg|"], &["?ignores", "3000"]),
        (&["£4.50|4.5", "£17.25|17.25", "£9.00|9", "£2.1bn|", "£8.40|"], &["?ignores", "8.4"]),
        (&["1.5|3", "20.25|40.5", "7.1|14.2", "0,250|", "4.4|"], &["?ignores", "8.8"]),
        (
            &[
                "2020-05-01 08:00+02:00|2020-05-01 09:30+02:00|90",
                "2020-05-02 10:10-04:00|2020-05-02 10:35-04:00|25",
                "2020-05-03 23:00+01:00|2020-05-04 02:05+01:00|185",
                "2020-05-05 08:00+02:00|2020-05-05 09:00+01:00|",
                "2020-05-06 08:00+09:00|2020-05-06 08:45+09:00|",
            ],
            &["?ignores", "45"],
        ),
        (
            &["q=red&p=1|red", "q=tall&p=22|tall", "q=b&p=3|b", "q=caf%C3%A9&p=1|", "q=tea&p=5|"],
            &["?ignores", "tea"],
        ),
        (
            &[
                "21.07.64|1964-07-21",
                "30.01.77|1977-01-30",
                "15.12.81|1981-12-15",
                "18.02.33|",
                "19.03.70|",
            ],
            &["?century", "1970-03-19"],
        ),
        (
            &["3/14/71|Sunday", "5/17/82|Monday", "11/22/63|Friday", "1/22/30|", "1/23/75|"],
            &["?century", "Thursday"],
        ),
        (
            &[
                "14|3|2021|2021-3-14",
                "25|11|1999|1999-11-25",
                "17|7|2024|2024-7-17",
                "31|2|2020|",
                "13|5|2020|",
            ],
            &["?", "2020-5-13"],
        ),
        (
            &[
                "a@b.org|mail",
                "555-0101|phone",
                "c.d@e.com|mail",
                "fg@h.io|mail",
                "555-0199|",
                "k@b.org|",
            ],
            &["?one example", "mail"],
        ),
        (&["pen|13|No. 1", "ink|4|No. 2", "pad|9|No. 3", "nib|5|", "cap|2|"], &["?", "?"]),
        (
            &[
                "9 Elm St, Reno NV|NV",
                "12 Bay Rd, Salem OR|OR",
                "7 Oak Ave, Ely NV|NV",
                "Gate 4, Harbour Lines|",
                "1 Main St, Dover DE|",
            ],
            &["?", "DE"],
        ),
        (
            &["[oak]|oak", "[willow]|willow", "[birch]|birch", "[elm.old]|", "[maple]|"],
            &["?", "maple"],
        ),
        (&["Ann|x", "Bo|x", "Cy|"], &["?too few"]),
    ];
    let scratch = Scratch::new();
    for (rows, wanted) in tables {
        let summary = scratch.fill_rows(rows);
        assert_eq!(summary["cells"].as_array().unwrap().len(), wanted.len());
        for (cell, wanted) in summary["cells"].as_array().unwrap().iter().zip(wanted) {
            let is_as_wanted = match wanted.strip_prefix('?') {
                Some(word) => {
                    cell["value"].is_null() && cell["doubt"].as_str().unwrap().contains(word)
                }
                None => cell["value"] == *wanted,
            };
            assert!(is_as_wanted, "{wanted}: {cell} by {}", summary["rule"]);
        }
    }
}

#[test]
fn a_date_that_is_only_rearranged_must_exist() {
    let rows = [
        "Due 14 of 03/2021|2021/03/14",
        "Due 22 of 11/2019|2019/11/22",
        "Due 30 of 06/2020|2020/06/30",
        "Due 30 of 02/2019|",
    ];
    assert_eq!(each(&Scratch::new().fill_rows(&rows), "value"), json!([null]));
}

#[test]
fn a_rule_is_not_dropped_for_the_rows_that_it_cannot_read() {
    let mut rows = vec![
        "02/07/2018|2 July 2018".to_owned(),
        "09/01/2020|9 January 2020".into(),
        "10/08/2017|10 August 2017".into(),
        "19/11/2016|".into(),
    ];
    rows.extend((13..30).map(|month| format!("45/{month}/2019|")));
    let summary = Scratch::new().fill_rows(&Vec::from_iter(rows.iter().map(String::as_str)));
    let mut wanted = vec![Json::Null; 18];
    wanted[0] = json!("19 November 2016");
    assert_eq!(guesses(&summary), json!(wanted), "{summary}");
}

#[test]
fn typing_the_row_that_is_asked_for_corrects_the_rule_in_place() {
    let (scratch, line) = (Scratch::new(), "fill t.csv --column y --out t.csv");
    let examples = "x,y\n06:40 AM,06:40\n08:05 AM,08:05\n10:20 AM,10:20\n";
    scratch.write("t.csv", format!("{examples}02:10 PM,\n11:00 AM,\n09:45 PM,\n"));
    let (guessed, _) = scratch.fill(scratch.read("t.csv"), "--column y --guess");
    assert!(guessed.ends_with(b"09:45 PM,09:45\n"));

    let (_, _, said) = scratch.outcome(line);
    assert!(
        said.contains("row 5: left empty, perhaps \"02:10\"") && said.contains("next: row 5"),
        "{said}"
    );
    scratch.write("t.csv", scratch.read("t.csv").replace("02:10 PM,", "02:10 PM,14:10"));
    scratch.text(line);
    assert_eq!(
        scratch.read("t.csv"),
        format!("{examples}02:10 PM,14:10\n11:00 AM,11:00\n09:45 PM,21:45\n")
    );
}

#[test]
fn a_list_of_the_examples_is_no_rule() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "name,floor\nIda Frost,17\nKen Abe,\n");
    scratch.fails("fill t.csv --column floor --guess", 1, &["list the examples"]);
}

#[test]
fn no_cell_becomes_a_formula_under_another_delimiter() {
    let scratch = Scratch::new();
    for (own, other) in [(',', ';'), (';', ','), (',', '\t')] {
        let file = format!(
            "x{own}y\n<ab c>{own}ab c\n<d>{own}d\n<e.f>{own}e.f\n<a{other}=1+2>{own}\n<a{other}b>{own}\n"
        );
        let (printed, _) = scratch.fill(file, "--column y --guess --json");
        let summary: Json = serde_json::from_slice(&printed).unwrap();
        assert_eq!(each(&summary, "value"), json!([null, format!("a{other}b")]), "{summary}");
    }
}

#[test]
fn the_true_cause_comes_first() {
    let scratch = Scratch::new();
    let first_line = |line: &str| scratch.outcome(line).2.lines().next().unwrap().to_owned();
    scratch.write("book.xlsx", b"PK\x03\x04\x14\x00\x06\x00\xff\xfe");
    scratch.fails("fill book.xlsx --column y", 2, &["book.xlsx: it is a workbook"]);

    let row = |n: u64| match n % 500 {
        9 => format!("id-{n},zq{}\n", n.pow(3) % 99_991),
        _ => format!("id-{n},{n}\n"),
    };
    scratch.write("t.csv", format!("x,y\n{}id-7,\n", (2..5_000).map(row).collect::<String>()));
    assert!(
        first_line("fill t.csv --column y --steps 400000")
            .starts_with("error: check rows 9, 509, 1009,")
    );

    scratch.write("t.csv", "x,y\nant,qzv\nbee,Kw81p\ncat,jjx-r\nfly,\n");
    let said = first_line("fill t.csv --column y --steps 1000");
    assert!(said.contains("--steps") && !said.contains("--time"), "{said}");
}
