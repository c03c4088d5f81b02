//! Examples as sequences of tokens.
//!
//! Inputs and output are flattened and laid side by side. Each position gets a few tokens: its two
//! values, and how they relate, such as their difference or where the output's value stands in the
//! input. A small network would take far longer than we have to find those relations by itself.

use dreamcoder_language::{Example, Json, Task};
use dreamcoder_search::{Domain, MAX_FEATURES, Picture};

use crate::facts;

const MAX_EXAMPLES: usize = 32;
const MAX_POSITIONS: usize = 12;
/// Flattening cuts long lists and strings off at about this many values.
const MAX_VALUES: usize = 256;

/// The number of different tokens of a position, and of a whole example.
pub const POSITION_TOKENS: usize = 128;
pub const SUMMARY_TOKENS: usize = MAX_FEATURES;

/// What the network sees of a task.
#[derive(Clone, Debug)]
pub struct Features {
    pub examples: Vec<ExampleTokens>,
    /// The hashed properties that most examples share (see the `facts` module).
    pub facts: Vec<u16>,
    /// A picture that replaces the examples, if the domain paints its tasks.
    pub picture: Option<Picture>,
}

/// What the network sees of an example: sets of tokens, as bits.
#[derive(Clone, Debug)]
pub struct ExampleTokens {
    pub summary: u128,
    /// The domain's own features, which stand in for the summary.
    pub own: Vec<f32>,
    pub positions: Vec<u128>,
}

impl Features {
    pub fn of(task: &Task, domain: &dyn Domain) -> Self {
        let picture = domain.painter().map(|paint| paint(task));
        let examples = &task.examples[..MAX_EXAMPLES.min(task.examples.len())];
        let unpainted = if picture.is_some() { &[] } else { examples };
        let sequences = unpainted.iter().map(|example| ExampleTokens::of(example, domain));
        Self { examples: sequences.collect(), facts: facts::of(examples, domain), picture }
    }
}

impl ExampleTokens {
    fn of(example: &Example, domain: &dyn Domain) -> Self {
        let (mut input, mut output) = (Vec::new(), Vec::new());
        example.inputs.iter().for_each(|json| flatten(json, &mut input));
        flatten(&example.output, &mut output);
        let is_single = matches!(example.output, Json::Bool(_) | Json::Number(_));
        let position = |i: usize| {
            let wanted = if is_single { output.first() } else { output.get(i) };
            position_tokens(i, wanted.copied(), &input, &output)
        };
        let positions =
            (0..input.len().max(output.len()).clamp(1, MAX_POSITIONS)).map(position).collect();
        // Domain features may have any magnitude, and training needs small ones, so apply asinh.
        let squash = |x: f32| if x.is_finite() { x.asinh() } else { 0.0 };
        let (summary, own) = match domain.features(example) {
            Some(own) => (0, own.into_iter().take(MAX_FEATURES).map(squash).collect()),
            None => (summary_tokens(&example.output, &input, &output), Vec::new()),
        };
        Self { summary, own, positions }
    }
}

fn position_tokens(i: usize, wanted: Option<i64>, input: &[i64], output: &[i64]) -> u128 {
    let given = input.get(i).copied();
    let both = given.zip(wanted);
    let places = (0..input.len() as i64).filter(|&place| Some(input[place as usize]) == wanted);
    let source = places.min_by_key(|place| (place - i as i64).abs());
    let count = |keep: fn(&i64, &i64) -> bool| {
        source.and(wanted).map(|wanted| input.iter().filter(|x| keep(x, &wanted)).count() as i64)
    };
    let mut tokens = Tokens::default();
    tokens.add(given.map(value_class), -1..=16);
    tokens.add(wanted.map(value_class), -1..=16);
    tokens.add(both.map(|(x, y)| y.saturating_sub(x)), -6..=7);
    tokens.add(both.filter(|&(x, y)| y.checked_rem(x) == Some(0)).map(|(x, y)| y / x), 0..=7);
    tokens.add(both.and_then(|(x, y)| (2..8).rev().find(|k| x >= *k && x % k == y)), 2..=7);
    tokens.add(source.map(|place| place - i as i64), -6..=7);
    tokens.add(source.map(|place| input.len() as i64 - 1 - place), 0..=5);
    tokens.add(count(i64::lt), 0..=5);
    tokens.add(count(i64::gt), 0..=5);
    tokens.add(given.map(|x| output.contains(&x).into()), 0..=1);
    tokens.add(given.map(|x| x.rem_euclid(2)), 0..=1);
    tokens.add(output.get(i + 1).zip(wanted).map(|(next, y)| next.cmp(&y) as i64), -1..=1);
    tokens.add(Some(i as i64), 0..=7);
    tokens.bits
}

fn summary_tokens(result: &Json, input: &[i64], output: &[i64]) -> u128 {
    let kind = |json: &Json| {
        [json.is_boolean(), json.is_number(), json.is_string(), true].iter().position(|&is| is)
    };
    let (before, after) = (input.len() as i64, output.len() as i64);
    let mut rest = input.iter();
    let mut tokens = Tokens::default();
    tokens.add(kind(result).map(|kind| kind as i64), 0..=3);
    tokens.add(result.get(0).and_then(kind).map(|kind| kind as i64), 0..=3);
    tokens.add(Some(before), 0..=8);
    tokens.add(Some(after), 0..=10);
    tokens.add(Some(after - before), -7..=4);
    tokens.add((after.checked_rem(before) == Some(0)).then(|| after / before), 0..=4);
    tokens.add(Some(output.iter().all(|y| rest.any(|x| x == y)).into()), 0..=1);
    tokens.add(Some(output.iter().all(|y| input.contains(y)).into()), 0..=1);
    tokens.add(Some(output.is_sorted().into()), 0..=1);
    tokens.add(result.as_i64().map(|y| y.cmp(&before) as i64), -1..=1);
    tokens.bits
}

/// Builds a multi-hot encoding, in which each property is one-hot in its own range of bits.
#[derive(Default)]
struct Tokens {
    bits: u128,
    used: i64,
}

impl Tokens {
    /// A value beyond the range counts as its nearest end; a missing one adds no token.
    fn add(&mut self, value: Option<i64>, range: std::ops::RangeInclusive<i64>) {
        let (low, high) = range.into_inner();
        self.bits |= value.map_or(0, |value| 1 << (self.used + value.clamp(low, high) - low));
        self.used += high - low + 1;
    }
}

/// Maps a character to its class (upper case, letter, digit, or a hashed mark); numbers stay.
fn value_class(value: i64) -> i64 {
    match value.checked_sub(CHARACTERS).and_then(|code| char::from_u32(code.try_into().ok()?)) {
        Some(c) if c.is_uppercase() => 0,
        Some(c) if c.is_alphabetic() => 1,
        Some(c) if c.is_numeric() => 2,
        Some(c) => 3 + c as i64 % 14,
        None => value,
    }
}

/// Characters are flattened to numbers from here on, beyond all integers.
pub const CHARACTERS: i64 = 1 << 62;

pub fn flatten(json: &Json, values: &mut Vec<i64>) {
    let room = MAX_VALUES.saturating_sub(values.len());
    match json {
        Json::Null => {}
        Json::Bool(truth) => values.push((*truth).into()),
        Json::Number(number) => values.extend(
            number.as_i64().or_else(|| Some(number.as_f64()?.clamp(-1e9, 1e9).round() as i64)),
        ),
        Json::String(text) => values.extend(text.chars().take(room).map(|c| CHARACTERS + c as i64)),
        Json::Array(items) => items.iter().take(room).for_each(|item| flatten(item, values)),
        Json::Object(fields) => fields.values().take(room).for_each(|field| flatten(field, values)),
    }
}
