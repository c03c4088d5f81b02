//! One row of a generated task: fields whose values are sampled on first use.
//!
//! `{name}` writes a field, and `{name:filter:filter}` transforms it first; a filter may take a
//! `$field`. `fields.txt` lists each field's values, where `#` is a digit, `!4` a number of up to
//! four digits and `^` a capital. `name1` and `name2` are independent draws from the list `name`.

use chrono::{DateTime, NaiveDateTime};
use dreamcoder_language::Random;
use foldhash::HashMap;
use rand::RngExt;
use rand::seq::IndexedRandom;

const FIELDS: &str = include_str!("fields.txt");

pub struct Record<'a> {
    random: &'a mut Random,
    values: HashMap<String, String>,
}

/// The names of the fields that `form` writes.
pub fn fields(form: &str) -> impl Iterator<Item = &str> {
    form.split('{').skip(1).filter_map(|rest| rest.split(['}', ':']).next())
}

impl<'a> Record<'a> {
    pub fn new(random: &'a mut Random) -> Self {
        Self { random, values: HashMap::default() }
    }

    pub fn write(&mut self, form: &str) -> String {
        let Some((before, rest)) = form.split_once('{') else { return form.to_owned() };
        let (call, after) = rest.split_once('}').expect("a closing brace");
        let (call, layout) =
            call.split_once(":%").map_or((call, None), |(call, layout)| (call, Some(layout)));
        let mut parts = call.split(':');
        let value = self.field(parts.next().unwrap_or_default());
        let value = parts.fold(value, |value, call| match call.split_once('$') {
            Some((name, other)) => filter(&(name.to_owned() + &self.field(other)), &value),
            None => filter(call, &value),
        });
        let value = layout
            .map_or(value.clone(), |layout| time(&value).format(&format!("%{layout}")).to_string());
        [before, &value, &self.write(after)].concat()
    }

    fn field(&mut self, name: &str) -> String {
        if let Some(value) = self.values.get(name) {
            return value.clone();
        }
        let value = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "none" => String::new(),
            "time" => self.random.random_range(600_000_000..1_800_000_000i64).to_string(),
            list => {
                let line =
                    FIELDS.lines().find_map(|line| line.strip_prefix(list)?.strip_prefix(" = "));
                let choices: Vec<_> = line.expect("a listed field").split(" | ").collect();
                let mask = choices.choose(self.random).expect("a choice");
                let form = self.unmasked(mask);
                Record::new(self.random).write(&form)
            }
        };
        self.values.insert(name.to_owned(), value.clone());
        value
    }

    fn unmasked(&mut self, mask: &str) -> String {
        let (mut text, mut characters) = (String::new(), mask.chars());
        while let Some(c) = characters.next() {
            match c {
                '#' => text.push(self.random.random_range('0'..='9')),
                '^' => text.push(self.random.random_range('A'..='Z')),
                '!' => {
                    let most =
                        characters.next().and_then(|c| c.to_digit(10)).expect("a count of digits");
                    let least = 10u64.pow(self.random.random_range(0..most));
                    text += &self.random.random_range(least..10 * least).to_string();
                }
                _ => text.push(c),
            }
        }
        text
    }
}

/// Applies a filter. These are implemented apart from the primitives, so that the tasks test those.
fn filter(call: &str, value: &str) -> String {
    let (name, argument) = call.split_once(' ').unwrap_or((call, ""));
    let number = |text: &str| text.parse::<f64>().expect("a number");
    let (count, characters) = (argument.parse().unwrap_or(0), value.chars());
    let capital = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect::<String>()
    };
    let short = |number: f64| ((number * 1e6).round() / 1e6).to_string();
    match name {
        "upper" => value.to_uppercase(),
        "lower" => value.to_lowercase(),
        "capital" => capital(value),
        "title" => value.split_inclusive(' ').map(capital).collect(),
        "plain" => {
            value.replace(['é', 'ë'], "e").replace('ü', "u").replace('ñ', "n").replace('í', "i")
        }
        "first" => characters.take(count).collect(),
        "last" => characters.skip(value.chars().count().saturating_sub(count)).collect(),
        "skip" => characters.skip(count).collect(),
        "chop" => characters.take(value.chars().count().saturating_sub(count)).collect(),
        "pad" => format!("{value:0>count$}"),
        "length" => characters.count().to_string(),
        "words" => value.split(' ').count().to_string(),
        "initials" => value.split(' ').filter_map(|word| word.chars().next()).collect(),
        "reversed" => value.rsplit(' ').collect::<Vec<_>>().join(" "),
        "spaced" => value.replace(' ', argument),
        "masked" => argument.repeat(characters.count()),
        "plus" => short(number(value) + number(argument)),
        "times" => short(number(value) * number(argument)),
        "over" => short(number(value) / number(argument)),
        "modulo" => short(number(value) % number(argument)),
        "round" => short((number(value) / number(argument) + 1e-9).round() * number(argument)),
        "floor" => short((number(value) / number(argument)).floor() * number(argument)),
        "ceil" => short((number(value) / number(argument)).ceil() * number(argument)),
        "fixed" => format!("{:.count$}", number(value) + 1e-7),
        "grouped" => {
            let (whole, fraction) = value.split_at(value.find('.').unwrap_or(value.len()));
            let groups = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            groups.collect::<Vec<_>>().join(",") + fraction
        }
        "european" => value.replace(',', " ").replace('.', ",").replace(' ', "."),
        _ => panic!("`{name}` is no filter"),
    }
}

fn time(seconds: &str) -> NaiveDateTime {
    seconds
        .parse()
        .ok()
        .and_then(|seconds| DateTime::from_timestamp(seconds, 0))
        .expect("a time")
        .naive_utc()
}
