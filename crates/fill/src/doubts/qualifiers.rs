//! Detecting parts of an input that change its meaning, but that no example exercises.
//!
//! A *qualifier* stands beside a number: a sign or currency before it, or a unit, `PM` or UTC
//! offset after it. To find whether the rule depends on one, edit the row and run the rule again.

use std::ops::Range;

use super::Case;
use crate::runner::Runner;

/// Limits on the examples, the numbers per cell and the substitute qualifiers that are tried.
const EXAMPLES: usize = 200;
const NUMBERS: usize = 16;
const SUBSTITUTES: usize = 4;
const ORDINALS: [&str; 4] = ["st", "nd", "rd", "th"];

/// The kinds of qualifier: a prefix (0), a unit after a number (1), an offset after a time (2).
const KINDS: usize = 3;
const UNIT: usize = 1;
const OFFSET: usize = 2;

/// A number, a time or a date in one input, and its qualifier of each kind, which may be empty.
struct Quantity {
    input: usize,
    digits: Range<usize>,
    qualifiers: [Range<usize>; KINDS],
}

/// What the examples show about one kind of qualifier, on the numbers that the rule uses.
enum Precedent {
    /// The qualifiers vary freely, so the rule is meant to ignore them.
    Free,
    /// Only these have been seen, and nothing shows that another would mean the same.
    Only(Vec<String>),
    /// The qualifiers vary from row to row, but never within a row.
    Alike,
}

/// A special case in which a number does not mean what similar numbers do.
#[derive(Clone, Copy, PartialEq)]
enum Pitfall {
    /// `12:10 am` comes before `1:10 am`.
    Twelve,
    /// In `0,125` the comma cannot set thousands apart.
    ZeroThousands,
}

pub struct Qualifiers {
    precedents: [Precedent; KINDS],
    /// The pitfalls that occur in the examples.
    pitfalls: Vec<Pitfall>,
}

impl Qualifiers {
    pub fn of(examples: &[Case<'_>], runner: &mut Runner<'_>) -> Self {
        let examples = examples.iter().step_by(1 + examples.len() / EXAMPLES);
        let used: Vec<(Case<'_>, Vec<_>)> = examples
            .map(|&case| (case, quantities(case).filter(|one| one.is_used(case, runner)).collect()))
            .collect();
        let pitfalls = used
            .iter()
            .flat_map(|(case, all)| all.iter().filter_map(|one| Some(one.pitfall(*case)?.0)));
        Self {
            pitfalls: pitfalls.collect(),
            precedents: std::array::from_fn(|kind| Precedent::of(kind, &used, runner)),
        }
    }

    /// A quantity that the rule uses, but whose new qualifier or pitfall it ignores.
    pub fn ignored(&self, case: Case<'_>, runner: &mut Runner<'_>) -> Option<Box<str>> {
        if self.precedents.iter().all(|precedent| matches!(precedent, Precedent::Free)) {
            return None;
        }
        let all: Vec<_> = quantities(case).collect();
        for one in &all {
            if let Some((pitfall, span, other)) = one.pitfall(case)
                && !self.pitfalls.contains(&pitfall)
                && (pitfall != Pitfall::Twelve
                    || matches!(self.precedents[UNIT], Precedent::Only(_)))
                && case.ignores(one.input, span, other, runner)
                && one.is_used(case, runner)
            {
                return Some(one.text(case));
            }
        }
        for (kind, precedent) in self.precedents.iter().enumerate() {
            let first;
            let known = match precedent {
                Precedent::Free => continue,
                Precedent::Only(known) => &known[..],
                Precedent::Alike => {
                    let given = all.iter().map(|one| one.qualifier(kind, case));
                    first = Vec::from_iter(
                        given.filter(|text| !text.is_empty()).take(1).map(String::from),
                    );
                    &first[..]
                }
            };
            for one in &all {
                let own = one.qualifier(kind, case);
                let is_known = known.iter().any(|other| is_same(other, own))
                    || (own.is_empty() && matches!(precedent, Precedent::Alike));
                if !is_known
                    && known
                        .iter()
                        .take(SUBSTITUTES)
                        .any(|other| one.ignores(kind, other, case, runner))
                    && one.is_used(case, runner)
                {
                    return Some(one.text(case));
                }
            }
        }
        None
    }
}

impl Precedent {
    fn of(kind: usize, used: &[(Case<'_>, Vec<Quantity>)], runner: &mut Runner<'_>) -> Self {
        let rows: Vec<Vec<_>> = used
            .iter()
            .map(|(case, all)| all.iter().map(|one| one.qualifier(kind, *case)).collect())
            .collect();
        let mut seen: Vec<String> = Vec::new();
        for &text in rows.iter().flatten() {
            seen.extend((!seen.iter().any(|other| is_same(other, text))).then(|| text.to_owned()));
        }
        let has_all =
            |row: &Vec<&str>| seen.iter().all(|text| row.iter().any(|own| is_same(own, text)));
        // A rule that merely copies a qualifier also passes, and then ignores no new qualifier.
        let mut is_heeded = || {
            used.iter().any(|(case, all)| {
                let mut pairs = all
                    .iter()
                    .flat_map(|one| seen.iter().take(SUBSTITUTES).map(move |text| (one, text)));
                pairs.any(|(one, text)| {
                    !text.is_empty()
                        && !one.qualifier(kind, *case).is_empty()
                        && !one.ignores(kind, text, *case, runner)
                })
            })
        };
        let is_uniform = |row: &Vec<&str>| {
            let given: Vec<_> = row.iter().filter(|text| !text.is_empty()).collect();
            given.len() > 1 && given.iter().all(|text| is_same(text, given[0]))
        };
        match () {
            _ if seen.is_empty() => Self::Free,
            _ if rows.iter().all(has_all) || is_heeded() => Self::Only(seen),
            _ if rows.iter().all(is_uniform) => Self::Alike,
            _ => Self::Free,
        }
    }
}

impl Quantity {
    fn text(&self, case: Case<'_>) -> Box<str> {
        let end = self.qualifiers[UNIT].end.max(self.qualifiers[OFFSET].end);
        case.inputs[self.input][self.qualifiers[0].start..end].into()
    }

    /// The quantity's pitfall, with an edit (span, new text) that must change a correct result.
    fn pitfall(&self, case: Case<'_>) -> Option<(Pitfall, Range<usize>, &'static str)> {
        let (digits, unit) =
            (&case.inputs[self.input][self.digits.clone()], self.qualifier(UNIT, case));
        if digits.starts_with("0,") || digits.starts_with("0.") {
            let mark = self.digits.start + 1;
            return (digits.len() == 5).then_some((Pitfall::ZeroThousands, mark..mark + 1, ""));
        }
        let is_twelve = digits.split([':', '.']).next() == Some("12");
        let (_, other) = [("am", " pm"), ("pm", " am")]
            .into_iter()
            .find(|half| is_twelve && is_same(half.0, unit))?;
        Some((Pitfall::Twelve, self.qualifiers[UNIT].clone(), other))
    }

    fn qualifier<'a>(&self, kind: usize, case: Case<'a>) -> &'a str {
        &case.inputs[self.input][self.qualifiers[kind].clone()]
    }

    fn ignores(&self, kind: usize, other: &str, case: Case<'_>, runner: &mut Runner<'_>) -> bool {
        case.ignores(self.input, self.qualifiers[kind].clone(), other, runner)
    }

    /// Whether the result depends on the first digit, or on the last digit of one of the groups.
    fn is_used(&self, case: Case<'_>, runner: &mut Runner<'_>) -> bool {
        let bytes = case.inputs[self.input].as_bytes();
        let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
        let tried = self
            .digits
            .clone()
            .filter(|&at| is_digit(at) && (at == self.digits.start || !is_digit(at + 1)));
        tried.take(SUBSTITUTES).any(|at| {
            let other = if bytes[at] == b'1' { "2" } else { "1" };
            case.edited(self.input, at..at + 1, other, runner)
                .is_some_and(|result| result != case.result)
        })
    }
}

/// Whether two qualifiers are equal up to spacing, dots, a plural `s` and the case of words.
fn is_same(a: &str, b: &str) -> bool {
    let bare = |text: &str| match text.trim().replace('.', "") {
        word if word.len() > 2 => word.trim_end_matches('s').to_lowercase(),
        word if ["am", "pm"].contains(&&*word.to_lowercase()) => word.to_lowercase(),
        word => word,
    };
    a == b || bare(a) == bare(b)
}

fn quantities(case: Case<'_>) -> impl Iterator<Item = Quantity> {
    case.inputs.iter().enumerate().flat_map(|(input, &text)| {
        let mut rest = 0;
        let next = move || {
            let start = rest + text[rest..].find(|c: char| c.is_ascii_digit())?;
            let end = start + number_length(&text[start..]);
            let is_time = text[start..end].contains(':');
            let offset = end + if is_time { offset_length(&text[end..]) } else { 0 };
            let mut qualifiers = [prefix(text, rest, start)..start, end..end, end..end];
            match offset > end {
                true => qualifiers[OFFSET].end = offset,
                false => qualifiers[UNIT].end += unit_length(&text[end..]),
            }
            rest = offset;
            Some(Quantity { input, digits: start..end, qualifiers })
        };
        std::iter::from_fn(next).take(NUMBERS)
    })
}

/// The length of the leading digits of `text`, with any single `.`, `,` or `:` between them.
fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let belongs = |&at: &usize| {
        bytes[at].is_ascii_digit()
            || b".,:".contains(&bytes[at]) && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
    };
    (0..bytes.len()).take_while(belongs).count()
}

/// The length of a leading UTC offset such as `Z`, `+02:00` or ` -0500`; 0 if there is none.
fn offset_length(text: &str) -> usize {
    let zone = text.strip_prefix(' ').unwrap_or(text);
    let length = match zone.as_bytes() {
        [b'Z', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphabetic) => 1,
        [b'+' | b'-', b'0' | b'1', ..] => 1 + number_length(&zone[1..]),
        _ => return 0,
    };
    text.len() - zone.len() + length
}

/// The length of a leading unit. After a space, a capitalized word of over 3 bytes is no unit.
fn unit_length(text: &str) -> usize {
    let rest = text.strip_prefix([' ', '\u{a0}']).unwrap_or(text);
    let belongs = |c: char| c.is_alphabetic() || "%‰°$€£¥".contains(c);
    let dotted = ["a.m.", "p.m."]
        .into_iter()
        .find(|half| rest.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(half)));
    let word =
        &rest[..dotted.map(str::len).or_else(|| rest.find(|c| !belongs(c))).unwrap_or(rest.len())];
    let is_name = rest.len() < text.len()
        && word.len() > 3
        && word.starts_with(char::is_uppercase)
        && dotted.is_none();
    if word.is_empty() || is_name || ORDINALS.contains(&word) {
        0
    } else {
        text.len() - rest.len() + word.len()
    }
}

/// Where the sign and currency before the number at `start` begin, no earlier than `from`.
fn prefix(text: &str, from: usize, start: usize) -> usize {
    let before = text[from..start].trim_end_matches(['-', '−', '$', '€', '£', '¥', '₹']);
    let is_hyphen = text[..from + before.len()].ends_with(char::is_alphanumeric);
    if is_hyphen { start } else { from + before.len() }
}
