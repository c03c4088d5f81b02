//! Reading, rounding and writing numbers. They are exact decimals, as money needs.

use rust_decimal::{Decimal, RoundingStrategy};

use super::pattern::{Spans, is_alphanumeric, is_digit};

/// The most decimal places that are written.
const MOST_PLACES: usize = 12;

pub type Arithmetic = fn(Decimal, Decimal) -> Option<Decimal>;
pub type Notation = fn(Decimal, usize) -> Option<String>;

/// How a country writes numbers.
#[derive(Clone, Copy)]
pub struct Marks {
    decimal: char,
    groups: &'static str,
}

impl Marks {
    pub const POINT: Self = Self { decimal: '.', groups: ",'’" };
    pub const COMMA: Self = Self { decimal: ',', groups: ". \u{a0}\u{202f}" };
}

pub const READINGS: [(&str, Marks); 2] = [("number", Marks::POINT), ("comma-number", Marks::COMMA)];

pub const ARITHMETIC: [(&str, Arithmetic); 5] = [
    ("plus", Decimal::checked_add),
    ("minus", Decimal::checked_sub),
    ("times", Decimal::checked_mul),
    ("divide", Decimal::checked_div),
    ("remainder", Decimal::checked_rem),
];

/// Roundings of the first number to a multiple of the second.
pub const ROUNDINGS: [(&str, Arithmetic); 3] = [
    ("round-to", |number, step| rounded(number.checked_div(step)?, 0).checked_mul(step)),
    ("floor-to", |number, step| number.checked_div(step)?.floor().checked_mul(step)),
    ("ceil-to", |number, step| number.checked_div(step)?.ceil().checked_mul(step)),
];

/// Notations that take a number of decimal places.
pub const NOTATIONS: [(&str, Notation); 2] = [("fixed", fixed), ("grouped", grouped)];

/// The numbers in `text`, with their signs.
pub fn spans(text: &str, marks: Marks) -> Spans {
    let digits = |from: usize| text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let stands_alone = |at: usize| !text[..at].ends_with(|c| is_alphanumeric(c) || c == '.');
    let (mut spans, mut end) = (Spans::new(), 0);
    while let Some(mut start) = text[end..].find(is_digit).map(|at| end + at) {
        end = start + digits(start);
        if text[..start].ends_with(marks.decimal) && stands_alone(start - 1) {
            start -= 1;
        } else {
            let may_group = end - start <= 3;
            while let Some(mark) = text[end..].chars().next()
                && may_group
                && marks.groups.contains(mark)
                && digits(end + mark.len_utf8()) == 3
            {
                end += mark.len_utf8() + 3;
            }
            if text[end..].starts_with(marks.decimal) && digits(end + 1) > 0 {
                end += 1 + digits(end + 1);
            }
        }
        let signed = text[..start].strip_suffix(['-', '−']).map(str::len);
        spans.push(signed.filter(|&at| stands_alone(at)).unwrap_or(start)..end);
    }
    spans
}

/// The number in `text`, if it has just one. `-$5` and `(5)` are negative.
pub fn read(text: &str, marks: Marks) -> Option<Decimal> {
    let text = text.trim();
    if text.contains(['e', 'E'])
        && text.parse::<f64>().is_ok()
        && let Ok(number) = Decimal::from_scientific(text)
    {
        return Some(number);
    }
    let [span] = &spans(text, marks)[..] else { return None };
    let kept = text[span.clone()].chars().filter(|&c| is_digit(c) || c == marks.decimal);
    let digits: String =
        ['0'].into_iter().chain(kept.map(|c| if is_digit(c) { c } else { '.' })).collect();
    let size: Decimal = digits.parse().ok()?;
    let before = text[..span.start].trim_end_matches(['$', '€', '£', '¥']);
    let is_negative = text[span.clone()].starts_with(['-', '−'])
        || before == "-"
        || before == "(" && &text[span.end..] == ")";
    Some(if is_negative { -size } else { size })
}

/// Rounds halves away from zero, as a spreadsheet does.
pub fn rounded(number: Decimal, places: usize) -> Decimal {
    number.round_dp_with_strategy(places as u32, RoundingStrategy::MidpointAwayFromZero)
}

pub fn plain(number: Decimal) -> String {
    rounded(number, MOST_PLACES).normalize().to_string()
}

fn fixed(number: Decimal, places: usize) -> Option<String> {
    let text = (places <= MOST_PLACES).then(|| plain(rounded(number, places)))?;
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    Some(if places == 0 { text } else { format!("{whole}.{fraction:0<places$}") })
}

fn grouped(number: Decimal, places: usize) -> Option<String> {
    let mut text = fixed(number, places)?;
    let (first, point) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    (first + 1..=point).rev().step_by(3).skip(1).for_each(|at| text.insert(at, ','));
    Some(text)
}

/// As in `22nd`.
pub fn ordinal(number: Decimal) -> Option<String> {
    let whole: u64 = plain(number).parse().ok()?;
    let ending = match (whole / 10 % 10, whole % 10) {
        (1, _) | (_, 0 | 4..) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        _ => "rd",
    };
    Some(format!("{whole}{ending}"))
}

pub fn total<S: AsRef<str>>(items: &[S]) -> Option<Decimal> {
    let add = |sum: Decimal, item: &S| sum.checked_add(read(item.as_ref(), Marks::POINT)?);
    items.iter().try_fold(Decimal::ZERO, add)
}
