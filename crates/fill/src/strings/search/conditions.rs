//! Tests that tell some examples from the others.

use dreamcoder_search::{Code, SearchContext};
use foldhash::HashMap;
use rust_decimal::Decimal;

use super::bank::TextBank;
use super::numbers::{self, NumberPiece};
use super::sheet::{Piece, Sheet, commonest};
use super::steps::landmarks;
use super::{FIRST_EFFORT, calls, dates};
use crate::strings::ops::pattern::{Class, Pattern};
use crate::strings::ops::text::{self, TESTS, matches};

/// How many pieces besides the inputs are tested, and how many numbers.
const PIECES: usize = 24;
const NUMBERS: usize = 6;
const KEYWORDS: usize = 80;
/// How many conditions are kept of those that agree on the examples.
const VARIANTS: usize = 8;
const TEST_WORK: u64 = 100;

/// A set of a sheet's rows.
pub type Set = u128;

pub struct Condition {
    pub code: Code,
    pub holds: Set,
    pub fails: Set,
}

/// The conditions that hold on some examples and not on others, cheapest first.
pub fn propose(sheet: &Sheet<'_>, context: &mut SearchContext<'_>) -> Option<Vec<Condition>> {
    let bank = TextBank::within(sheet, FIRST_EFFORT / 4, context)?;
    let (inputs, mut tests) = (sheet.cells(), Tests { sheet, found: Vec::new(), tried: 0 });
    let marks: Vec<_> =
        landmarks(sheet, Vec::new()).into_iter().map(|mark| (*mark.pattern).clone()).collect();
    for (column, input) in inputs.iter().enumerate() {
        let values = sheet.inputs.iter().map(|row| Some(row[column].to_lowercase())).collect();
        let lower = Piece { code: sheet.call("lower", &[&input.code]), values };
        tests.of_text(input, &[keywords(sheet, input), marks.clone()].concat());
        tests.of_text(&lower, &keywords(sheet, &lower));
        inputs.iter().for_each(|other| tests.of_pair(input, other));
        context.spend(TEST_WORK * std::mem::take(&mut tests.tried)).then_some(())?;
    }
    let pieces = &bank.pieces[..bank.pieces.len().min(PIECES + inputs.len())];
    for piece in pieces {
        let classes = [Class::Digits, Class::Letters, Class::Uppers].map(Pattern::Class);
        let values = piece.values[..sheet.examples()]
            .iter()
            .flatten()
            .map(|value| Pattern::Text(value.clone()));
        tests.of_text(piece, &values.take(12).chain(classes).collect::<Vec<_>>());
    }
    for called in calls::run(sheet, pieces, FIRST_EFFORT, context, |_, _: &bool| true)? {
        tests.add(|row| called.values[row], || called.code.clone());
    }
    let parts = dates::tested_parts(sheet, &dates::read(sheet, &inputs, context)?);
    numbers::read(sheet, &parts).iter().take(NUMBERS).for_each(|number| tests.of_number(number));
    parts.iter().for_each(|part| tests.of_text(part, &keywords(sheet, part)));
    let (read, measured) = (numbers::read(sheet, pieces), numbers::measure(sheet, &inputs));
    let read = &read[..read.len().min(NUMBERS + inputs.len())];
    read.iter().chain(measured.iter().take(2 * NUMBERS)).for_each(|number| tests.of_number(number));
    for (a, b) in read.iter().flat_map(|a| read.iter().map(move |b| (a, b))) {
        tests.add(
            |row| Some(a.values[row]? < b.values[row]?),
            || sheet.call("less?", &[&a.code, &b.code]),
        );
    }
    context.spend(TEST_WORK * tests.tried).then(|| tests.finish())
}

/// The words of a piece, and its beginnings and endings.
fn keywords(sheet: &Sheet<'_>, piece: &Piece) -> Vec<Pattern> {
    let mut words = Vec::new();
    for text in piece.values[..sheet.examples()].iter().flatten() {
        words.extend(
            [Class::Letters, Class::Words]
                .into_iter()
                .flat_map(|class| matches(text, &Pattern::Class(class))),
        );
        let ends = (1..=3).flat_map(|count| [text::left(text, count), text::right(text, count)]);
        words.extend(ends.chain([text.as_str()]));
    }
    commonest(words.into_iter(), KEYWORDS)
        .into_iter()
        .map(|word| Pattern::Text(word.into()))
        .collect()
}

struct Tests<'a> {
    sheet: &'a Sheet<'a>,
    found: Vec<Condition>,
    tried: u64,
}

impl Tests<'_> {
    fn of_text(&mut self, piece: &Piece, patterns: &[Pattern]) {
        let (sheet, text) = (self.sheet, |row: usize| piece.values[row].as_deref());
        self.add(|row| Some(text(row)?.trim().is_empty()), || sheet.call("blank?", &[&piece.code]));
        for (pattern, (name, test)) in
            patterns.iter().flat_map(|pattern| TESTS.map(|test| (pattern, test)))
        {
            self.add(
                |row| Some(test(text(row)?, pattern)),
                || sheet.call(name, &[&piece.code, &sheet.pattern(pattern)]),
            );
        }
    }

    fn of_pair(&mut self, a: &Piece, b: &Piece) {
        let sheet = self.sheet;
        self.add(
            |row| Some(a.values[row] == b.values[row]),
            || sheet.call("same?", &[&a.code, &b.code]),
        );
        for (name, test) in TESTS {
            let test = |row: usize| {
                Some(test(a.values[row].as_ref()?, &Pattern::Text(b.values[row].clone()?)))
            };
            self.add(test, || sheet.call(name, &[&a.code, &sheet.call("text", &[&b.code])]));
        }
    }

    /// Between each two values lie a round threshold and the two furthest.
    fn of_number(&mut self, number: &NumberPiece) {
        let mut values: Vec<_> =
            number.values[..self.sheet.examples()].iter().flatten().copied().collect();
        values.sort_unstable();
        values.dedup();
        let sheet = self.sheet;
        for (&low, &high) in values.iter().zip(values.iter().skip(1)) {
            let steps = (0..12)
                .flat_map(|power| [1, 5].map(|digit| Decimal::new(digit * 10i64.pow(power), 2)));
            let round =
                steps.rev().filter_map(|step| high.checked_div(step)?.floor().checked_mul(step));
            for limit in round.filter(|&limit| limit >= low).take(2).chain([low, high]) {
                let spelled = sheet.number(limit);
                self.add(
                    |row| Some(number.values[row]? < limit),
                    || sheet.call("less?", &[&number.code, &spelled]),
                );
                self.add(
                    |row| Some(number.values[row]? > limit),
                    || sheet.call("less?", &[&spelled, &number.code]),
                );
            }
        }
    }

    fn add(&mut self, test: impl Fn(usize) -> Option<bool>, code: impl FnOnce() -> Code) {
        let (examples, mut holds, mut fails) = (self.sheet.examples(), 0, 0);
        for row in 0..self.sheet.inputs.len() {
            self.tried += 1;
            match test(row) {
                Some(truth) => holds |= Set::from(truth) << row,
                None if row < examples => return,
                None => fails |= 1 << row,
            }
            if row + 1 == examples && [0, first(examples)].contains(&holds) {
                return;
            }
        }
        self.tried += 10;
        self.found.push(Condition { code: code(), holds, fails });
    }

    fn finish(mut self) -> Vec<Condition> {
        self.found.sort_by(|a, b| a.code.cost.total_cmp(&b.code.cost));
        let (all, shown) = (first(self.sheet.inputs.len()), first(self.sheet.examples()));
        let mut kept = HashMap::<Set, Vec<Set>>::default();
        self.found.retain(|condition| {
            // A condition and its opposite are one, since either side may be taken first.
            let side = if condition.holds & 1 == 1 {
                condition.holds
            } else {
                all & !condition.holds & !condition.fails
            };
            let variants = kept.entry(side & shown).or_default();
            let is_new = variants.len() < VARIANTS && !variants.contains(&side);
            variants.extend(is_new.then_some(side));
            is_new
        });
        self.found
    }
}

/// The set of the first `count` rows.
pub fn first(count: usize) -> Set {
    (1 << count) - 1
}
