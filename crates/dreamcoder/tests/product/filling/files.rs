//! Tables as people really save them.

use dreamcoder::fill::{Column, Dialect, Table};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::PEOPLE;
use crate::{Scratch, utf16};

type Save = fn(&str) -> Vec<u8>;

#[test]
fn every_way_to_save_a_table_gives_the_same_cells_and_keeps_the_rest() {
    let scratch = Scratch::new();
    let cases: [(Save, &str); _] = [
        (|file| file.into(), ""),
        (|file| file.trim_end().into(), ""),
        (|file| file.replace('\n', "\r\n").into(), ""),
        (|file| file.replace('\n', "\r").into(), ""),
        (|file| file.replace(',', ";").into(), ""),
        (|file| format!("sep=;\n{}", file.replace(',', ";")).into(), ""),
        (|file| file.replace(',', "\t").into(), ""),
        (|file| file.replace(',', "~").into(), "--delimiter ~"),
        (|file| file.replace('\n', "\n\n , \n,\n").into(), ""),
        (|file| file.replace('\n', ",,\n").into(), ""),
        (|file| format!("Initials,\n\"Staff, 2024\"\n\n{file}").into(), ""),
        (|file| file.replace("initials", " INITIALS ").into(), "--from Name"),
        (|file| file.replace("Grace", "name,initials\nGrace").into(), ""),
        (|file| file.replace("Borel,\n", "Borel\n").into(), ""),
        (|file| file.replace("Borel,\n", "Borel,  \n").into(), ""),
        (
            |file| {
                file.lines()
                    .map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")))
                    .collect::<String>()
                    .into()
            },
            "",
        ),
        (|file| utf16(&format!("\u{feff}{}", file.replace(',', "\t")), u16::to_le_bytes), ""),
        (|file| utf16(&format!("\u{feff}{file}"), u16::to_be_bytes), ""),
        (|file| utf16(file, u16::to_le_bytes), "--encoding utf-16le"),
        (|file| file.chars().map(|c| c as u8).collect(), "--encoding windows-1252"),
    ];
    let complete = PEOPLE.replace("Borel,", "Borel,É.B.");
    for (position, (save, options)) in cases.into_iter().enumerate() {
        let options = format!("--column initials {options}");
        assert_eq!(scratch.fill(save(PEOPLE), &options).0, save(&complete), "case {position}");
        assert_eq!(scratch.fill(save(&complete), &options).0, save(&complete), "case {position}");
    }
    let mut piped = scratch.command("fill - --column initials");
    scratch.write("t.csv", PEOPLE);
    piped.stdin(std::fs::File::open(scratch.path("t.csv")).unwrap());
    assert_eq!(piped.output().unwrap().stdout, complete.as_bytes());
}

#[test]
fn what_is_ambiguous_or_too_large_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    let cases: [(Vec<u8>, &[&str]); _] = [
        (b"a,b\nx,1\n\xe9,\n".into(), &["t.csv, line 3", "UTF-8", "--encoding"]),
        (utf16("a,b\n", u16::to_le_bytes), &["zero bytes", "--encoding"]),
        ("a~b\nx~1\n".into(), &["no column is named \"b\"", "--delimiter"]),
        ("b,a;b\n".into(), &["',' or by ';'", "--delimiter"]),
        ("Title\na;c\n".into(), &["line 2", "\"a\", \"c\""]),
        ("a,B, b\n".into(), &["columns 2 and 3"]),
        ("a,b\nx,1\n\"y,\nz,\n".into(), &["line 3", "quote"]),
        ("a,b\nx,1\ny, z,2\n".into(), &["line 3", "3 cells"]),
        ("b\n1\n".into(), &["no other column"]),
        ("\n".into(), &["empty"]),
        (format!("a,b\n{},\n", "x".repeat(1 << 20)).into(), &["line 2", "1 MiB"]),
        (format!("a,b{}\n", ",".repeat(20_000)).into(), &["16384 cells"]),
    ];
    for (file, parts) in cases {
        scratch.write("t.csv", file);
        scratch.fails("fill t.csv --column b", 2, parts);
    }
    std::fs::File::create(scratch.path("t.csv")).unwrap().set_len(2 << 30).unwrap();
    scratch.fails("fill t.csv --column b", 2, &["larger than 1 GiB"]);
    scratch.write("t.csv", PEOPLE);
    scratch.fails("fill t.csv --column initials --from age", 2, &["\"age\""]);
    scratch.fails("fill t.csv --column initials --from initials", 2, &["not the one to fill"]);
    scratch.fails("fill none.csv --column initials", 2, &["none.csv"]);
}

#[test]
fn a_result_that_the_encoding_lacks_is_left_out() {
    let file = b"a,b\nab,AB\ncd,CD\n\xb5m,\n";
    let (filled, remarks) = Scratch::new().fill(file, "--column b --encoding latin1");
    assert!(
        filled == file && remarks.contains("row 4: left empty; the file's encoding"),
        "{remarks}"
    );
}

#[test]
fn a_rule_finds_its_column_among_many() {
    let row = |name: &str, result: &str| {
        let others: String = (0..60).map(|column| format!("{},", column * name.len())).collect();
        format!("{others}{name},{result}\n")
    };
    let file =
        [row("name", "y"), row("Ada Byron", "Byron"), row("Al Kay", "Kay"), row("Jo March", "")];
    assert!(Scratch::new().fill(file.concat(), "--column y").0.ends_with(b"March,March\n"));
}

#[test]
fn written_cells_are_read_back_by_another_parser() {
    let random = &mut dreamcoder_language::random(0, &[]);
    for _ in 0..300 {
        let delimiter = *b",;\t".choose(random).unwrap();
        let mut text = |least| -> String {
            let count = random.random_range(least..4);
            (0..count)
                .map(|_| {
                    *["a", "é", "\"", ",", ";", "\t", "\n", "\r\n", " "].choose(random).unwrap()
                })
                .collect()
        };
        let mut rows = vec![["a", "b", "c"].map(String::from)];
        rows.extend((0..5).map(|_| [text(0) + "x", String::new(), text(0)]));
        let mut file = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        rows.iter().for_each(|row| file.write_record(row).unwrap());
        let table = Table::new("t", file.into_inner().unwrap(), "b", &Dialect::default()).unwrap();
        assert_eq!(Column::of(&table, &[]).unwrap().gaps(), 5);

        rows[1..].iter_mut().for_each(|row| row[1] = text(1));
        let mut written = Vec::new();
        table.write((2..).zip(rows[1..].iter().map(|row| row[1].as_str())), &mut written).unwrap();
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .from_reader(&written[..]);
        assert_eq!(
            reader.into_deserialize().collect::<Result<Vec<[String; 3]>, _>>().unwrap(),
            rows
        );
    }
}
