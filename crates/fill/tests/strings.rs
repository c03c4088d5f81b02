//! The `strings` language, and its search against the machine that runs what it finds.

use dreamcoder_fill::Strings;
use dreamcoder_fill::strings::{OutputProfile, formula};
use dreamcoder_language::eval::Limits;
use dreamcoder_language::{Example, Grammar, Json, Machine, Task, Type, random};
use dreamcoder_search::{Budget, Domain, Searcher, Strategy};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::json;

/// Each case is the body of a program of `$0`, its input, and its result; `None` if it fails.
fn check(cases: &[(&str, &str, Option<&str>)]) {
    for (body, input, output) in cases {
        let result = run(&format!("(lambda {body})"), &json!([input]));
        assert_eq!(result, json!(output), "{body} of {input:?}");
    }
}

#[test]
fn text_is_cut_and_edited_by_whole_characters() {
    check(&[
        (r#"(field $0 (text ", ") 2nd)"#, "a, b c, d", Some("b c")),
        (r#"(field $0 (text ",") last)"#, "none", Some("none")),
        (r#"(field $0 (text ",") 2nd)"#, "none", None),
        (r#"(before $0 (text "aa") last)"#, "xaaaaa", Some("xaa")),
        ("(after $0 digits 1st)", "ab12cd34", Some("cd34")),
        ("(from $0 capital 2nd)", "McÉwan", Some("Éwan")),
        ("(through $0 words (nth-last 4))", "a b c d e", Some("a b")),
        ("(match $0 names last)", "Sam O'Dell-Ng.", Some("O'Dell-Ng")),
        ("(match $0 (digits-of 5) 1st)", "120400 Elm 83802", Some("83802")),
        (r#"(match $0 (word-with "@") 1st)"#, "Ask <a.b@c.org>.", Some("a.b@c.org")),
        ("(match $0 numerals 1st)", "7 from 10.0.0.1.", Some("10.0.0.1")),
        ("(match $0 codes 1st)", "pay INV-77, now", Some("INV-77")),
        ("(left $0 1)", "e\u{301}a", Some("e\u{301}")),
        ("(right $0 1)", "a👩‍🚀", Some("👩‍🚀")),
        ("(drop-right $0 5)", "abc", Some("")),
        (r#"(left $0 (int "-1"))"#, "abc", None),
        ("(proper $0)", "JEAN-LUC o'brien's 3RD", Some("Jean-Luc O'Brien's 3rd")),
        ("(unaccent $0)", "Søren Müßig 한", Some("Soren Mussig 한")),
        ("(squeeze (remove $0 brackets))", "a (b [c]) <i>d", Some("a d")),
        (r#"(strip $0 (text "0"))"#, "0010200", Some("102")),
        (r#"(replace $0 (word "St") "Street")"#, "Stone St", Some("Stone Street")),
        (r#"(pad-left $0 4 "0")"#, "é1", Some("00é1")),
        (r#"(pad-left $0 (int "999999999999") "0")"#, "1", None),
        (r#"(join (matches $0 humps) "_")"#, "parseHTMLPage2", Some("parse_HTML_Page_2")),
        (r#"(join (matches $0 (characters 2)) ":")"#, "abcde", Some("ab:cd:e")),
        (r#"(join (distinct (sort (split $0 (text ",")))) "<")"#, "10,9,10", Some("9<10")),
        (r#"(join (map (matches $0 words) (lambda (left $0 1))) "")"#, "a bc d", Some("abd")),
        (r#"(suffixed (or-empty $0 (lambda (match $0 digits 1st))) "!")"#, "ab", Some("")),
        ("(or-same $0 (lambda (match $0 digits 1st)))", "ab", Some("ab")),
        (r#"(lookup $0 (entry "a" "b" (entry "b" "c" no-entries)))"#, "b", Some("c")),
        (r#"(lookup $0 (entry "a" "b" no-entries))"#, "b", None),
        (r#"(if (is? $0 digits) "number" (match $0 digits 2nd))"#, "12", Some("number")),
    ]);
}

#[test]
fn numbers_are_exact_decimals() {
    check(&[
        ("(fixed (number $0) 2)", "2.675", Some("2.68")),
        ("(fixed (number $0) 0)", "-2.5", Some("-3")),
        ("(fixed (number $0) 1)", "-0.04", Some("0.0")),
        ("(grouped (number $0) 2)", "-$1234567.5", Some("-1,234,567.50")),
        ("(grouped (number $0) 0)", "-123", Some("-123")),
        ("(plain (number $0))", "(1,200.50)", Some("-1200.5")),
        ("(plain (number $0))", "AB-12", Some("12")),
        ("(plain (number $0))", "1.5e3", Some("1500")),
        ("(plain (number $0))", "1 of 2", None),
        ("(plain (number $0))", &"9".repeat(40), None),
        ("(swap-marks (grouped (comma-number $0) 1))", "1 234,56 €", Some("1.234,6")),
        (r#"(plain (plus (number $0) (number "0.2")))"#, ".1", Some("0.3")),
        (r#"(plain (floor-to (number $0) (number "5")))"#, "-1", Some("-5")),
        (r#"(plain (divide (number $0) (number "0")))"#, "1", None),
        ("(ordinal (number $0))", "112", Some("112th")),
        ("(ordinal (total (matches $0 digits)))", "20+3", Some("23rd")),
    ]);
}

#[test]
fn dates_are_found_as_people_write_them() {
    let iso = |date: &str| format!(r#"(format {date} (YYYY (mark "-" (MM (mark "-" (DD end))))))"#);
    let [mdy, dmy, ymd] = ["mdy", "dmy", "ymd"].map(|order| iso(&format!("(date-{order} $0)")));
    let time = |date: &str| format!(r#"(format {date} (h (mark ":" (mm (am end)))))"#);
    check(&[
        (&mdy, "3/4/21", Some("2021-03-04")),
        (&dmy, "3/4/99", Some("1999-04-03")),
        (&mdy, "13/4/2021", None),
        (&mdy, "2/29/2023", None),
        (&dmy, "2021-03-04T23:00:00-05:00", Some("2021-03-04")),
        (&ymd, "20210304", Some("2021-03-04")),
        (&mdy, "Paid on the 21st of Sept. 2020, late", Some("2020-09-21")),
        (&mdy, "Wed Mar 14 10:22:01 2018", Some("2018-03-14")),
        (&mdy, "March 2021", None),
        (&iso("(add-months (date-mdy $0) 1)"), "2024-01-31", Some("2024-02-29")),
        (&iso("(week-start (month-end (date-mdy $0)))"), "Feb 2023", Some("2023-02-27")),
        (&iso("(serial-date $0)"), "44927", Some("2023-01-01")),
        (&iso("(unix-time $0)"), "1700000000", Some("2023-11-14")),
        (
            r#"(format (date-mdy $0) (Weekday (mark " Q" (Q end))))"#,
            "2024-01-15",
            Some("Monday Q1"),
        ),
        ("(format (date-mdy $0) (Month end))", "7", Some("July")),
        (&time("(date-mdy $0)"), "00:05", Some("12:05am")),
        (&time("(date-mdy $0)"), "12 P.M.", Some("12:00pm")),
        (&time("(date-mdy $0)"), "25:00", None),
        (&time(r#"(floor-minutes (clock $0) (int "15"))"#), "1759", Some("5:45pm")),
    ]);
}

#[test]
fn a_formula_names_its_inputs() {
    let program = r#"(λ (a b) (concat (field a (text " ") last) (format (date-dmy b) (Mon (mark " " (YY end))))))"#;
    let program = Strings.library().unwrap().parse(program).unwrap();
    let written = formula(&program, &["name".into(), "born".into()]);
    assert_eq!(written, r#"field(name, " ", last) & format(date-dmy(born), "Mon YY")"#);

    // An input may have the name of a primitive, or one that reads as a number.
    let program = r#"(λ (a b) (concat a (plain (plus (number b) (number "2")))))"#;
    let program = Strings.library().unwrap().parse(program).unwrap();
    let written = formula(&program, &["end".into(), "inf".into()]);
    assert_eq!(written, "end & plain(plus(number(inf), 2))");
}

#[test]
fn a_result_is_odd_if_it_cuts_where_no_example_does() {
    let profile = OutputProfile::of(&[(&["Hana Voss"], "Voss"), (&["Mei Okafor"], "Okafor")]);
    let results = [Some("Reyes-Holt"), Some("Holt"), None];
    let [whole, part, none] = results.map(|result| profile.anomaly(&["Sam Reyes-Holt"], result));
    assert!(whole == 0.0 && whole < part && part < none, "{whole} {part} {none}");
}

/// How many programs the search finds for `task`. Its own steps run natively, and the verifier on the
/// machine, so it finds none if those disagree.
fn offers(task: &Task, grammar: &Grammar) -> usize {
    let budget = Budget { steps: Some(80_000), ..Budget::default() };
    let outcome =
        Searcher::of(&Strings, grammar.clone(), Strategy::Fast).search(task, grammar, &budget, 0);
    outcome.beam.solutions().len()
}

#[test]
fn what_the_search_offers_fits_when_the_machine_runs_it() {
    let grammar = Grammar::initial(Strings.library().unwrap().into());
    let mut tasks = Strings.bundled_tasks().test;
    tasks.truncate(45);
    for (position, task) in tasks.iter_mut().enumerate() {
        task.examples.truncate(1 + position % 3);
    }
    let solved = tasks.iter().filter(|task| offers(task, &grammar) > 0).count();
    assert!(solved >= 40, "{solved}");
}

#[test]
fn no_text_upsets_the_search_or_a_primitive() {
    const BITS: [&str; 24] = [
        "0",
        "7",
        "12",
        "2024",
        "99999999999999999999999999999",
        "-",
        "−",
        ".",
        ",",
        ":",
        "/",
        " ",
        "\u{a0}",
        "(",
        ")",
        "ß",
        "İ",
        "e\u{301}",
        "👩‍🚀",
        "T",
        "pm",
        "May",
        "e",
        "\n",
    ];
    let (grammar, random) =
        (Grammar::initial(Strings.library().unwrap().into()), &mut random(0, &[]));
    let request = "str -> str".parse().unwrap();
    let text = |random: &mut dreamcoder_language::Random| {
        Json::from(
            (0..random.random_range(0..9))
                .map(|_| *BITS.choose(random).unwrap())
                .collect::<String>(),
        )
    };
    let (mut machine, mut solved) = (Machine::new(grammar.library(), Limits::GENEROUS), 0);
    for _ in 0..3_000 {
        let Some((program, _)) = grammar.sample(&request, 20, random) else { continue };
        machine
            .run_on_json(
                &program.with_literal(grammar.library().holes().next().unwrap().0, &text(random)),
                &request,
                &[text(random)],
            )
            .unwrap();
    }
    for count in (1..=2).cycle().take(40) {
        let examples =
            (0..count).map(|_| Example { inputs: vec![text(random)], output: text(random) });
        let mut examples: Vec<_> = examples.collect();
        examples.dedup_by(|a, b| a.inputs == b.inputs);
        solved += usize::from(offers(&Task::unchecked(request.clone(), examples), &grammar) > 0);
    }
    assert!(solved >= 15, "{solved}");
}

/// What `program` gives on the array `inputs`; null if it fails.
fn run(program: &str, inputs: &Json) -> Json {
    let library = Strings.library().unwrap();
    let program = library.parse(program).unwrap();
    let mut machine = Machine::new(&library, Limits::GENEROUS);
    let ty = Type::function(vec![Type::list(Type::char())], Type::list(Type::char()));
    machine.run_on_json(&program, &ty, inputs.as_array().unwrap()).unwrap().into()
}
