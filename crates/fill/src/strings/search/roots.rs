//! What chains of steps start from: the inputs, and what one input makes of another.

use super::edits;
use super::sheet::{Piece, Sheet};
use crate::strings::ops::pattern::{Class, Pattern, Place};
use crate::strings::ops::text;

/// Pairs of inputs are tried among so many.
const PAIRED: usize = 8;

pub fn all(sheet: &Sheet<'_>) -> Vec<Piece> {
    let inputs = sheet.cells();
    let mut roots = [&inputs[..], &edits::reworded(sheet)].concat();
    let some = &inputs[..inputs.len().min(PAIRED)];
    for (whole, other) in some.iter().flat_map(|whole| some.iter().map(move |other| (whole, other)))
    {
        if whole.values != other.values {
            roots.extend(by_text(sheet, whole, other, some));
            roots.extend(by_count(sheet, whole, other));
        }
    }
    roots
}

/// `whole`, cut or edited where it holds the input `sought`.
fn by_text(sheet: &Sheet<'_>, whole: &Piece, sought: &Piece, inputs: &[Piece]) -> Vec<Piece> {
    let at = |row: usize| {
        Some((whole.values[row].as_deref()?, Pattern::Text(sought.values[row].clone()?)))
    };
    let holding = (0..sheet.examples())
        .filter_map(at)
        .filter(|(text, pattern)| !pattern.find(text).is_empty());
    if 2 * holding.count() <= sheet.examples() {
        return Vec::new();
    }
    let (pattern, mut roots) = (sheet.call("text", &[&sought.code]), Vec::new());
    for place in [Place(0), Place(-1)] {
        let value = |row| {
            at(row).and_then(|(text, pattern)| text::field(text, &pattern, place).map(String::from))
        };
        roots.extend(
            sheet.whole(value, || {
                sheet.call("field", &[&whole.code, &pattern, &sheet.place(place)])
            }),
        );
    }
    let edited =
        |row, by: &str| at(row).and_then(|(text, pattern)| text::replace(text, &pattern, by));
    roots.extend(
        sheet.whole(|row| edited(row, ""), || sheet.call("remove", &[&whole.code, &pattern])),
    );
    roots.extend(inputs.iter().filter(|by| by.values != whole.values).filter_map(|by| {
        let code = || sheet.call("replace", &[&whole.code, &pattern, &by.code]);
        sheet.whole(|row| edited(row, by.values[row].as_ref()?), code)
    }));
    roots
}

/// So many characters of `whole` as the input `count` says, or that word of it.
fn by_count(sheet: &Sheet<'_>, whole: &Piece, count: &Piece) -> Vec<Piece> {
    let at = |row: usize| {
        let number: usize = count.values[row].as_ref()?.trim().parse().ok()?;
        Some((whole.values[row].as_deref()?, number))
    };
    if !(0..sheet.examples()).all(|row| at(row).is_some_and(|(text, count)| count <= text.len())) {
        return Vec::new();
    }
    let (number, words) = (sheet.call("int", &[&count.code]), Pattern::Class(Class::Words));
    let slices = text::SLICES.into_iter().filter_map(|(name, slice)| {
        let value = |row| at(row).map(|(text, count)| slice(text, count).to_owned());
        sheet.whole(value, || sheet.call(name, &[&whole.code, &number]))
    });
    let word = |row| {
        at(row).and_then(|(text, count)| {
            Some(text::matches(text, &words).get(count.checked_sub(1)?)?.to_string())
        })
    };
    let code = || {
        sheet.call("match", &[&whole.code, &sheet.pattern(&words), &sheet.call("nth", &[&number])])
    };
    slices.chain(sheet.whole(word, code)).collect()
}
