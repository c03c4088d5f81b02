//! Numbers in the inputs, and the arithmetic that leads from them to those in the outputs.

use dreamcoder_search::{Code, SearchContext};
use rust_decimal::Decimal;

use super::parts::PartGroups;
use super::sheet::{Piece, Sheet, commonest};
use super::steps::landmarks;
use super::{FIRST_EFFORT, calls};
use crate::strings::ops::date::{INTERVALS, Moment};
use crate::strings::ops::number::{
    self, ARITHMETIC, Arithmetic, Marks, NOTATIONS, READINGS, ROUNDINGS,
};
use crate::strings::ops::pattern::{Class, Pattern};
use crate::strings::ops::text;
use crate::strings::primitives::Amount;

/// How many numbers are written as they are, and how many of them are computed with.
const NUMBERS: usize = 60;
const OPERANDS: usize = 6;
/// How many numbers of an output are looked at.
const TARGETS: usize = 12;
/// What numbers are rounded to a multiple of, in hundredths.
const STEPS: [i64; 16] = [
    1, 5, 10, 25, 50, 100, 200, 500, 1_000, 2_000, 2_500, 5_000, 10_000, 50_000, 100_000, 1_000_000,
];
/// What they are multiplied and divided by.
const SCALES: [i64; 12] =
    [10, 100, 1_000, 1_000_000, 1_000_000_000, 2, 12, 24, 60, 3_600, 1_024, 1_048_576];
const VALUE_WORK: u64 = 150;

pub type NumberPiece = Piece<Decimal>;

/// Adds to `parts` the numbers that the outputs hold.
pub fn propose(
    sheet: &Sheet<'_>,
    sources: &[Piece],
    moments: &[Piece<Moment>],
    parts: &mut PartGroups<'_>,
    context: &mut SearchContext<'_>,
) -> Option<()> {
    let targets: Vec<_> = sheet.outputs.iter().map(|output| targets(output)).collect();
    if targets.iter().any(Vec::is_empty) {
        return Some(());
    }
    let (read, mut measured) =
        (read(sheet, sources), [measure(sheet, sources), intervals(sheet, moments)].concat());
    for Piece { code, values } in
        calls::run(sheet, sources, FIRST_EFFORT, context, |_, _: &Amount| true)?
    {
        measured.push(Piece {
            code,
            values: values.iter().map(|value| Some(value.as_ref()?.0)).collect(),
        });
    }
    let rows = sheet.inputs.len() as u64;
    context.spend(VALUE_WORK * rows * (2 * sources.len() + measured.len()) as u64).then_some(())?;
    let mut reckoning = Reckoning { sheet, targets, found: Vec::new(), tried: 0 };
    let (operands, counts) = (
        &read[..read.len().min(OPERANDS + sheet.columns() / 2)],
        &measured[..measured.len().min(OPERANDS)],
    );
    for number in read.iter().chain(&measured) {
        reckoning.try_value(|row| number.values[row], || number.code.clone());
    }
    operands.iter().for_each(|number| reckoning.compute(number, operands));
    let [plus, ..] = ARITHMETIC;
    for count in counts {
        reckoning.try_with(plus, count, Decimal::NEGATIVE_ONE);
        reckoning.try_with(plus, count, Decimal::ONE);
    }
    context.spend(VALUE_WORK * reckoning.tried).then_some(())?;

    let places =
        commonest(reckoning.targets.iter().flatten().map(|target| target.scale() as usize), 4);
    for number in sheet.distinct(reckoning.found, NUMBERS) {
        write(sheet, &number, &places).iter().for_each(|piece| parts.add_forms(piece));
        context.spend(VALUE_WORK * rows * 8 + parts.take_work()).then_some(())?;
    }
    Some(())
}

/// The cheapest numbers that the `sources` spell.
pub fn read(sheet: &Sheet<'_>, sources: &[Piece]) -> Vec<NumberPiece> {
    let readings = sources.iter().flat_map(|source| READINGS.map(|reading| (source, reading)));
    let numbers = readings.filter_map(|(source, (name, marks))| {
        let value = |row: usize| number::read(source.values[row].as_ref()?, marks);
        sheet.whole(value, || sheet.call(name, &[&source.code]))
    });
    sheet.distinct(numbers.collect(), NUMBERS)
}

/// Lengths, counts and totals.
pub fn measure(sheet: &Sheet<'_>, sources: &[Piece]) -> Vec<NumberPiece> {
    let mut numbers = Vec::new();
    for source in sources {
        let length = |row: usize| Some(text::length(source.values[row].as_ref()?).into());
        numbers.extend(sheet.whole(length, || sheet.call("length", &[&source.code])));
    }
    for landmark in landmarks(sheet, Vec::new()) {
        for (column, input) in (0..sheet.columns()).map(|column| (column, sheet.input(column))) {
            let items = |row: usize| text::matches(sheet.inputs[row][column], &landmark.pattern);
            let code = |name, listing| {
                sheet.call(name, &[&sheet.call(listing, &[&input, &landmark.code])])
            };
            for (listing, more) in [("matches", 0), ("split", 1)] {
                let count = |row| Some((items(row).len() + more).into());
                numbers.extend(sheet.whole(count, || code("count", listing)));
            }
            if matches!(
                *landmark.pattern,
                Pattern::Class(Class::Decimals | Class::Digits | Class::Digit)
            ) {
                numbers.extend(
                    sheet.whole(|row| number::total(&items(row)), || code("total", "matches")),
                );
            }
        }
    }
    sheet.distinct(numbers, NUMBERS)
}

fn intervals(sheet: &Sheet<'_>, moments: &[Piece<Moment>]) -> Vec<NumberPiece> {
    let mut numbers = Vec::new();
    for (from, to) in moments.iter().flat_map(|from| moments.iter().map(move |to| (from, to))) {
        numbers.extend(INTERVALS.into_iter().filter_map(|(name, measure)| {
            let value = |row: usize| measure(from.values[row]?, to.values[row]?);
            sheet.whole(value, || sheet.call(name, &[&from.code, &to.code]))
        }));
    }
    sheet.distinct(numbers, NUMBERS)
}

/// The sizes of the numbers in `output`, however its marks are meant, with their decimal places.
fn targets(output: &str) -> Vec<Decimal> {
    let digits =
        Pattern::Class(Class::Digits).find(output).into_iter().map(|span| (span, Marks::POINT));
    let whole = READINGS.into_iter().flat_map(|(_, marks)| {
        number::spans(output, marks).into_iter().map(move |span| (span, marks))
    });
    let mut targets = Vec::new();
    for target in whole
        .chain(digits)
        .filter_map(|(span, marks)| Some(number::read(&output[span], marks)?.abs()))
    {
        if targets.len() < TARGETS
            && !targets
                .iter()
                .any(|known: &Decimal| *known == target && known.scale() == target.scale())
        {
            targets.push(target);
        }
    }
    targets
}

fn write(sheet: &Sheet<'_>, number: &NumberPiece, places: &[usize]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut add = |write: &dyn Fn(Decimal) -> Option<String>, code: &dyn Fn() -> Code| {
        let is_held = |row: usize, text: &String| sheet.outputs[row].contains(text.as_str());
        let (value, swapped) =
            (|row: usize| write(number.values[row]?), || sheet.call("swap-marks", &[&code()]));
        pieces.extend(sheet.piece(value, is_held, code));
        if value(0).is_some_and(|text| text.contains([',', '.'])) {
            pieces.extend(sheet.piece(
                |row| Some(text::swap_marks(&value(row)?)),
                is_held,
                swapped,
            ));
        }
    };
    add(&|number| Some(number::plain(number)), &|| sheet.call("plain", &[&number.code]));
    add(&number::ordinal, &|| sheet.call("ordinal", &[&number.code]));
    for (&places, (name, write)) in
        places.iter().flat_map(|places| NOTATIONS.map(|notation| (places, notation)))
    {
        add(&|number| write(number, places), &|| {
            sheet.call(name, &[&number.code, &sheet.int(places as i64)])
        });
    }
    pieces
}

/// Tries computations, and keeps those that come near a number of each output.
struct Reckoning<'a> {
    sheet: &'a Sheet<'a>,
    targets: Vec<Vec<Decimal>>,
    found: Vec<NumberPiece>,
    tried: u64,
}

impl Reckoning<'_> {
    fn compute(&mut self, number: &NumberPiece, operands: &[NumberPiece]) {
        let (sheet, [plus, minus, times, divide, remainder]) = (self.sheet, ARITHMETIC);
        let [round, floor, _] = ROUNDINGS;
        self.try_value(
            |row| Some(number.values[row]?.abs()),
            || sheet.call("abs", &[&number.code]),
        );
        for scale in SCALES.map(Decimal::from) {
            for operation in [times, divide, remainder] {
                self.try_with(operation, number, scale);
            }
            let Some(quotient) = self.with(divide, number, scale) else { continue };
            self.try_with(floor, &quotient, Decimal::ONE);
            self.try_with(round, &quotient, Decimal::new(1, 1));
        }
        for (step, rounding) in STEPS
            .into_iter()
            .flat_map(|step| ROUNDINGS.map(|rounding| (Decimal::new(step, 2), rounding)))
        {
            self.try_with(rounding, number, step);
            // The other end of a range.
            let Some(end) = self.with(rounding, number, step).filter(|_| step > Decimal::ONE)
            else {
                continue;
            };
            for by in [step, step - Decimal::ONE, Decimal::ONE - step, Decimal::ONE] {
                self.try_with(plus, &end, by);
            }
        }
        self.fit(number);
        for other in operands.iter().filter(|other| other.values != number.values) {
            for operation in ARITHMETIC {
                let Some(result) = self.combined(operation, number, other) else { continue };
                for scale in [times, divide] {
                    self.try_with(scale, &result, Decimal::ONE_HUNDRED);
                }
                for third in operands.iter().take(sheet.columns()).filter(|_| sheet.columns() > 2) {
                    for next in [plus, minus, times] {
                        self.combined(next, &result, third);
                    }
                }
            }
            // Hours and minutes, or feet and inches.
            for units in
                [12, 60].map(|count| self.with(times, number, count.into())).iter().flatten()
            {
                self.combined(plus, units, other);
            }
        }
    }

    /// Tries an operation on two numbers, and gives its result.
    fn combined(
        &mut self,
        (name, apply): (&str, Arithmetic),
        a: &NumberPiece,
        b: &NumberPiece,
    ) -> Option<NumberPiece> {
        let (sheet, value) = (self.sheet, |row: usize| apply(a.values[row]?, b.values[row]?));
        let result = sheet.whole(value, || sheet.call(name, &[&a.code, &b.code]))?;
        self.try_value(value, || result.code.clone());
        Some(result)
    }

    /// Works a term, a factor or both out from the outputs.
    fn fit(&mut self, number: &NumberPiece) {
        let [plus, _, times, divide, _] = ARITHMETIC;
        let by_size = |row: &usize| number.values[*row].map(|value| value.abs());
        let rows = 0..self.sheet.examples();
        let (Some(low), Some(high)) = (rows.clone().min_by_key(by_size), rows.max_by_key(by_size))
        else {
            return;
        };
        let (Some(small), Some(large)) = (number.values[low], number.values[high]) else { return };
        let roundings =
            |exact: Option<Decimal>| (1..=6).filter_map(move |digits| exact?.round_sf(digits));
        for (position, target) in self.targets[high].clone().into_iter().enumerate() {
            if let Some(term) = target.checked_sub(large) {
                self.try_with(plus, number, term);
            }
            roundings(target.checked_div(large))
                .for_each(|factor| self.try_with(times, number, factor));
            roundings(large.checked_div(target))
                .for_each(|divisor| self.try_with(divide, number, divisor));
            let Some(&other) =
                self.targets[low].get(position).filter(|_| self.sheet.examples() > 2)
            else {
                continue;
            };
            let slope = large.checked_sub(small).and_then(|run| (target - other).checked_div(run));
            for scaled in roundings(slope)
                .filter_map(|slope| self.with(times, number, slope))
                .collect::<Vec<_>>()
            {
                let term = scaled.values[high].and_then(|value| target.checked_sub(value));
                roundings(term).take(4).for_each(|term| self.try_with(plus, &scaled, term));
            }
        }
    }

    fn with(
        &self,
        (name, apply): (&str, Arithmetic),
        number: &NumberPiece,
        constant: Decimal,
    ) -> Option<NumberPiece> {
        let code = || self.sheet.call(name, &[&number.code, &self.sheet.number(constant)]);
        self.sheet.whole(|row| apply(number.values[row]?, constant), code)
    }

    fn try_with(
        &mut self,
        (name, apply): (&str, Arithmetic),
        number: &NumberPiece,
        constant: Decimal,
    ) {
        let sheet = self.sheet;
        self.try_value(
            |row| apply(number.values[row]?, constant),
            || sheet.call(name, &[&number.code, &sheet.number(constant)]),
        );
    }

    fn try_value(&mut self, value: impl Fn(usize) -> Option<Decimal>, code: impl FnOnce() -> Code) {
        let is_near = |row: usize, value: &Decimal| {
            self.targets[row]
                .iter()
                .any(|&target| number::rounded(value.abs(), target.scale() as usize) == target)
        };
        let piece = self.sheet.piece(value, is_near, code);
        self.tried += 4 + piece.as_ref().map_or(0, |piece| piece.values.len() as u64);
        self.found.extend(piece);
    }
}
