//! `dreamcoder fill`: the rules that it finds, and what it says of them.

mod doubts;
mod files;
mod writing;

use std::process::Output;

use serde_json::{Value as Json, json};

use crate::Scratch;

const PEOPLE: &str =
    "name,initials\nAda Byron,A.B.\nAlan Turing,A.T.\nGrace Hopper,G.H.\nÉmile Borel,\n";

impl Scratch {
    /// What `fill` prints for a file with this `content`: the completed file, and the remarks.
    fn fill(&self, content: impl AsRef<[u8]>, options: &str) -> (Vec<u8>, String) {
        self.write("à remplir.csv", content);
        let Output { status, stdout, stderr } =
            self.command(&format!("fill 'à remplir.csv' {options}")).output().unwrap();
        let remarks = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{options}: {remarks}");
        (stdout, remarks)
    }

    /// The JSON for the column `y` of a file whose `rows` have bars between their cells.
    fn fill_rows(&self, rows: &[&str]) -> Json {
        let header: String =
            rows[0].matches('|').enumerate().map(|(column, _)| format!("x{column}|")).collect();
        let (printed, _) =
            self.fill(format!("{header}y\n{}", rows.join("\n")), "--column y --json");
        serde_json::from_slice(&printed).unwrap()
    }
}

fn each(summary: &Json, key: &str) -> Json {
    summary["cells"].as_array().unwrap().iter().map(|cell| cell[key].clone()).collect()
}

/// What `--guess` would write.
fn guesses(summary: &Json) -> Json {
    each(summary, "guess")
}

#[test]
fn a_spreadsheets_export_keeps_every_other_byte() {
    let file = |tails: [&str; 2]| {
        format!(
            "\u{feff}\"code\",\"note\",\"tail\"\r\nkx-41,\"red, large\",41\r\nb-7,\"two\r\nlines\",7\r\nmmq-305,plain,305\r\nzt-88,\"say \"\"ok\"\"\",{}\r\né-6,,{}\r\n",
            tails[0], tails[1]
        )
    };
    let (filled, _) = Scratch::new().fill(file(["", ""]), "--column tail --from code");
    assert_eq!(String::from_utf8(filled).unwrap(), file(["88", "6"]));
}

#[test]
fn a_row_that_the_rule_does_not_fit_is_pointed_out() {
    let file = "item,size\nbolt (M4),M4\nlong screw (M10),M10\nnut (W3),W3\npin (K12),\nwasher,\n";
    let (filled, remarks) = Scratch::new().fill(file, "--column size");
    assert!(String::from_utf8(filled).unwrap().contains("pin (K12),K12\nwasher,"), "{remarks}");
    for part in ["rule: size = ", "1 row to check", "row 6: ", "next: row 6"] {
        assert!(remarks.contains(part), "{remarks}");
    }
}

#[test]
fn a_code_that_lacks_the_marks_of_the_examples_is_pointed_out() {
    let examples = "phone,tidy\n(555) 123-4567,555-123-4567\n555.987.6543,555-987-6543\n";
    let file = format!("{examples}5551112222,\n(444) 333 2222,\n");
    let (filled, remarks) = Scratch::new().fill(file, "--column tidy");
    let is_right = String::from_utf8(filled).unwrap().contains("555-111-2222");
    assert!((is_right || remarks.contains("row 4: ")) && !remarks.contains("row 5"), "{remarks}");
}

#[test]
fn rules_of_each_kind_are_found_and_run_as_printed() {
    let scratch = Scratch::new();
    let cases: [(&[&str], &str); _] = [
        (&["Ann|Lee|alee@x.org", "Bo|Tran|btran@x.org", "Cyd|Marsh|"], "cmarsh@x.org"),
        (&["3/14/2021|Sun 14 Mar", "12/1/1999|Wed 1 Dec", "7/4/2024|"], "Thu 4 Jul"),
        (&["1234.567|$1,234.57", "8.1|$8.10", "2000000|"], "$2,000,000.00"),
        (&["3|4.50|13.50", "12|0.99|11.88", "2|0.10|"], "0.20"),
        (&["42|00042", "7|00007", "1305|"], "01305"),
        (&["ann roe|AR", "bo de la cruz|BDLC", "cy o dale|COD", "al b c d e|"], "ABCDE"),
        (
            &["a@b.org|mail", "555-0101|phone", "c.d@e.com|mail", "555-0199|phone", "f@g.io|"],
            "mail",
        ),
        (&["N|north", "S|south", "W|west", "S|"], "south"),
        (&["Al|B|Cole|Al B Cole", "Di||Eng|Di Eng", "Flo|G|Hu|Flo G Hu", "Io||Jay|"], "Io Jay"),
    ];
    for (rows, wanted) in cases {
        let summary = scratch.fill_rows(rows);
        assert_eq!(guesses(&summary), json!([wanted]), "{summary}");
        let cells: Vec<_> = rows[rows.len() - 1].split('|').collect();
        let cell = |name: &Json| {
            json!(cells[name.as_str().unwrap()[1..].parse::<usize>().unwrap()]).to_string()
        };
        let mut run = scratch.command("run --domain strings");
        run.arg(summary["program"].as_str().unwrap())
            .args(summary["inputs"].as_array().unwrap().iter().map(cell));
        assert_eq!(serde_json::from_slice::<Json>(&run.output().unwrap().stdout).unwrap(), wanted);
    }
}

#[test]
fn the_unfilled_rows_are_evidence_and_disputes_are_listed() {
    let scratch = Scratch::new();
    let examples = ["03/04/2021|March", "01/02/2020|January"];
    let summary = scratch.fill_rows(&[&examples[..], &["05/06/2019|"]].concat());
    assert_eq!(guesses(&summary), json!(["May"]));
    // Both orders fit these examples, and only one can read the third gap.
    let examples = ["03/03/2021|March", "01/01/2020|January", "06/06/2018|", "05/07/2019|"];
    let summary = scratch.fill_rows(&examples);
    assert_eq!((&summary["cells"][0]["doubt"], &summary["next"]), (&Json::Null, &json!(5)));
    let summary = scratch.fill_rows(&[&examples[..], &["25/12/2019|", "31/08/2019|"]].concat());
    assert_eq!(guesses(&summary), json!(["June", "July", "December", "August"]));
}

#[test]
fn a_late_example_that_refutes_the_rule_changes_it() {
    let mut rows: Vec<_> = (1_000..3_000).map(|n| format!("id-{n}|{n}")).collect();
    rows.extend(["id-7777|closed", "id-7778|closed", "id-7779|", "id-1234|"].map(String::from));
    let summary = Scratch::new().fill_rows(&rows.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(guesses(&summary), json!(["closed", "1234"]), "{summary}");
}

#[test]
fn without_a_rule_nothing_is_filled_and_the_cause_is_named() {
    let scratch = Scratch::new();
    for (file, parts) in [
        ("a,b\nx,\ny,\n", ["no examples", "row 2"]),
        ("a,b\nx,1\ny,2\n\nx,3\nz,\n", ["contradict", "rows 2 and 5"]),
        ("a,b\nant,qzv\nbee,Kw81p\ncat,jjx-r\nfly,\ndog,Umoy\n", ["no rule", "rows 2-4, 6"]),
    ] {
        scratch.write("t.csv", file);
        scratch.fails("fill t.csv --column b --steps 400000 --out t.csv", 1, &parts);
        assert_eq!(std::fs::read_to_string(scratch.path("t.csv")).unwrap(), file);
    }
}

#[test]
fn a_filled_cell_is_no_formula_that_the_examples_are_not() {
    let scratch = Scratch::new();
    let gaps =
        ["g:=1+1|", "h:@SUM(A1)|", "i:-2+3|", "j:+cmd(x)|", "k:-5.5|", "l:+44 (0) 20|", "m:plain|"];
    let summary = scratch
        .fill_rows(&[&["a:one two|one two", "bb:3.x|3.x", "ccc:#(z)|#(z)"], &gaps[..]].concat());
    assert_eq!(
        guesses(&summary),
        json!([null, null, null, null, "-5.5", null, "plain"]),
        "{summary}"
    );
    assert!(summary["cells"][0]["doubt"].as_str().unwrap().contains("formula"));
    let summary = scratch
        .fill_rows(&[&["a:+1 (2) 3|+1 (2) 3", "bb:3.x|3.x", "ccc:#z|#z"], &gaps[..]].concat());
    assert_eq!(
        guesses(&summary),
        json!([null, null, null, null, "-5.5", "+44 (0) 20", "plain"]),
        "{summary}"
    );
}

#[test]
fn a_users_own_run_fills_and_solves() {
    let scratch = Scratch::new();
    let task = |name: &str, mark: &str| {
        crate::task(
            name,
            ["ab cd", "e fgh", "ijk l"]
                .map(|text| (text, format!("{mark}[{}]", text.to_uppercase()))),
        )
    };
    scratch
        .write_tasks("mine.jsonl", &["1", "#", "Re: ", "x=", "to "].map(|mark| task(mark, mark)));
    let learned = scratch
        .json("learn strings --train mine.jsonl --steps 100000 --iterations 1 --out run")
        .remove(0);
    assert!(learned["library"].to_string().contains("upper"), "{learned}");
    assert!(
        scratch.json("solve mine.jsonl --model run").iter().all(|answer| answer["solved"] == true)
    );
    for model in ["--model run", "--unlearned"] {
        let (filled, _) = scratch.fill(PEOPLE, &format!("--column initials --guess {model}"));
        assert!(filled.ends_with("É.B.\n".as_bytes()));
    }
    scratch.text(&crate::LEARN.replace("run", "lists"));
    scratch.fails("fill 'à remplir.csv' --column initials --model lists", 2, &["list"]);
}

#[test]
fn tasks_of_other_types_get_the_general_search() {
    let scratch = Scratch::new();
    let texts = ["a1", "b", "22", "c d", "e3f", "-", "7", "gh"];
    scratch.write_tasks(
        "t.jsonl",
        &[crate::task("t", texts.map(|text| (text, text.contains(char::is_numeric))))],
    );
    let answer = scratch.json("solve t.jsonl --domain strings --steps 20000").remove(0);
    assert!(answer["program"].as_str().unwrap().starts_with("(lambda (has? $0 digit"), "{answer}");
}
