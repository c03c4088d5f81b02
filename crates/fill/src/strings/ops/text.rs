//! Cutting and editing text. A character is a grapheme cluster, such as a letter with its accents.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::pattern::{Class, Pattern, Place, is_alphanumeric, is_letter};

/// The bytes of the longest text that an edit may make.
const LONGEST: usize = 1 << 20;

pub type Cut = for<'a> fn(&'a str, &Pattern, Place) -> Option<&'a str>;
pub type Slice = fn(&str, usize) -> &str;
pub type Edit = fn(&str) -> String;
pub type Erasure = fn(&str, &Pattern) -> String;
pub type TextPredicate = fn(&str, &Pattern) -> bool;
pub type Padding = fn(&str, usize, &str) -> Option<String>;
pub type Rearrangement = fn(Vec<String>) -> Vec<String>;

pub const CUTS: [(&str, Cut); 6] = [
    ("match", |text, pattern, place| Some(&text[pattern.at(text, place)?])),
    ("field", field),
    ("before", |text, pattern, place| Some(&text[..pattern.at(text, place)?.start])),
    ("after", |text, pattern, place| Some(&text[pattern.at(text, place)?.end..])),
    ("from", |text, pattern, place| Some(&text[pattern.at(text, place)?.start..])),
    ("through", |text, pattern, place| Some(&text[..pattern.at(text, place)?.end])),
];

pub const SLICES: [(&str, Slice); 4] = [
    ("left", left),
    ("right", right),
    ("drop-left", |text, count| &text[offset(text, count)..]),
    ("drop-right", |text, count| left(text, length(text).saturating_sub(count))),
];

pub const CASES: [(&str, Edit); 7] = [
    ("upper", str::to_uppercase),
    ("lower", str::to_lowercase),
    ("proper", proper),
    ("title", |text| text.split_inclusive(char::is_whitespace).map(sentence).collect()),
    ("sentence", sentence),
    ("capitalize", |text| with_first_letter(text, str::to_uppercase)),
    ("uncapitalize", |text| with_first_letter(text, str::to_lowercase)),
];

pub const EDITS: [(&str, Edit); 5] = [
    ("trim", |text| text.trim().to_owned()),
    ("squeeze", |text| text.split_whitespace().collect::<Vec<_>>().join(" ")),
    ("unaccent", unaccent),
    ("backwards", |text| text.graphemes(true).rev().collect()),
    ("swap-marks", swap_marks),
];

pub const ERASURES: [(&str, Erasure); 5] = [
    ("remove", |text, pattern| split(text, pattern).concat()),
    ("keep", |text, pattern| matches(text, pattern).concat()),
    ("strip", |text, pattern| strip_right(strip_left(text, pattern), pattern).to_owned()),
    ("strip-left", |text, pattern| strip_left(text, pattern).to_owned()),
    ("strip-right", |text, pattern| strip_right(text, pattern).to_owned()),
];

pub const TESTS: [(&str, TextPredicate); 4] = [
    ("has?", |text, pattern| !pattern.find(text).is_empty()),
    ("starts?", |text, pattern| pattern.at(text, Place(0)).is_some_and(|span| span.start == 0)),
    ("ends?", |text, pattern| strip_right(text, pattern).len() < text.len()),
    ("is?", |text, pattern| pattern.at(text, Place(0)) == Some(0..text.len())),
];

pub const PADDINGS: [(&str, Padding); 2] = [
    ("pad-left", pad_left),
    ("pad-right", |text, width, fill| Some(text.to_owned() + &padding(text, width, fill)?)),
];

pub const REARRANGEMENTS: [(&str, Rearrangement); 3] = [
    ("reverse", |items| items.into_iter().rev().collect()),
    ("sort", |mut items| {
        items.sort_by_cached_key(|item| (item.trim().parse::<i64>().ok(), item.to_lowercase()));
        items
    }),
    ("distinct", |mut items| {
        let mut seen = foldhash::HashSet::default();
        items.retain(|item| seen.insert(item.clone()));
        items
    }),
];

pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).count() }
}

pub fn left(text: &str, count: usize) -> &str {
    &text[..offset(text, count)]
}

pub fn right(text: &str, count: usize) -> &str {
    &text[offset(text, length(text).saturating_sub(count))..]
}

pub fn field<'a>(text: &'a str, pattern: &Pattern, place: Place) -> Option<&'a str> {
    let spans = pattern.find(text);
    let index = place.among(spans.len() + 1)?;
    let start = index.checked_sub(1).map_or(0, |before| spans[before].end);
    Some(&text[start..spans.get(index).map_or(text.len(), |after| after.start)])
}

pub fn matches<'a>(text: &'a str, pattern: &Pattern) -> Vec<&'a str> {
    pattern.find(text).into_iter().map(|span| &text[span]).collect()
}

pub fn split<'a>(text: &'a str, pattern: &Pattern) -> Vec<&'a str> {
    let (spans, mut start) = (pattern.find(text), 0);
    let field = |span: Range<usize>| &text[std::mem::replace(&mut start, span.end)..span.start];
    spans.into_iter().chain(Some(text.len()..text.len())).map(field).collect()
}

pub fn join<S: std::borrow::Borrow<str>>(items: &[S], separator: &str) -> Option<String> {
    (items.len() * separator.len() <= LONGEST).then(|| items.join(separator))
}

pub fn replace(text: &str, pattern: &Pattern, replacement: &str) -> Option<String> {
    join(&split(text, pattern), replacement)
}

pub fn pad_left(text: &str, width: usize, fill: &str) -> Option<String> {
    Some(padding(text, width, fill)? + text)
}

/// `text` between two others, unless it is empty.
pub fn wrap(text: &str, prefix: &str, suffix: &str) -> String {
    if text.is_empty() { String::new() } else { [prefix, text, suffix].concat() }
}

pub fn swap_marks(text: &str) -> String {
    let swap = |c| match c {
        '.' => ',',
        ',' => '.',
        other => other,
    };
    text.chars().map(swap).collect()
}

/// The common prefix and the common suffix of `texts`, each if it is not empty.
pub fn affixes(texts: &[&str]) -> impl Iterator<Item = String> {
    let both = [common_prefix(texts), common_suffix(texts)];
    both.into_iter().filter(|affix| !affix.is_empty()).map(String::from)
}

pub fn common_prefix<'a>(texts: &[&'a str]) -> &'a str {
    let shared = |a: &'a str, b: &'a str| {
        &a[..a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()]
    };
    texts.iter().copied().reduce(shared).unwrap_or_default()
}

fn common_suffix<'a>(texts: &[&'a str]) -> &'a str {
    let shared = |a: &'a str, b: &'a str| {
        let same = a.chars().rev().zip(b.chars().rev()).take_while(|(a, b)| a == b);
        &a[a.len() - same.map(|(a, _)| a.len_utf8()).sum::<usize>()..]
    };
    texts.iter().copied().reduce(shared).unwrap_or_default()
}

/// Where the character after the first `count` begins.
fn offset(text: &str, count: usize) -> usize {
    match text.is_ascii() {
        true => count.min(text.len()),
        false => text.grapheme_indices(true).nth(count).map_or(text.len(), |(at, _)| at),
    }
}

fn strip_left<'a>(text: &'a str, pattern: &Pattern) -> &'a str {
    let adjoin = |start, span: Range<usize>| if span.start == start { span.end } else { start };
    &text[pattern.find(text).into_iter().fold(0, adjoin)..]
}

fn strip_right<'a>(text: &'a str, pattern: &Pattern) -> &'a str {
    let adjoin = |end, span: Range<usize>| if span.end == end { span.start } else { end };
    &text[..pattern.find(text).into_iter().rfold(text.len(), adjoin)]
}

fn padding(text: &str, width: usize, fill: &str) -> Option<String> {
    let missing = width.saturating_sub(length(text));
    (length(fill) == 1 && missing.saturating_mul(fill.len()) <= LONGEST)
        .then(|| fill.repeat(missing))
}

fn with_first_letter(text: &str, change: Edit) -> String {
    let (before, rest) = text.split_at(text.find(is_alphanumeric).unwrap_or(0));
    let first = left(rest, 1);
    [before, &change(first), &rest[first.len()..]].concat()
}

fn sentence(text: &str) -> String {
    with_first_letter(&text.to_lowercase(), str::to_uppercase)
}

/// Capitalizes each word, as in `Jean-Luc O'Brien's 3rd`.
fn proper(text: &str) -> String {
    let (mut result, mut previous) = (String::new(), 0..0);
    for span in Pattern::Class(Class::Alphanumerics).find(text) {
        let (gap, word) = (&text[previous.end..span.start], &text[span.clone()]);
        let is_ending = ["'", "’"].contains(&gap)
            && !previous.is_empty()
            && word.chars().filter(|&c| is_letter(c)).count() <= 2;
        result += gap;
        result += &if is_ending { word.to_lowercase() } else { sentence(word) };
        previous = span;
    }
    result + &text[previous.end..]
}

fn unaccent(text: &str) -> String {
    // Unicode does not decompose these into a letter and an accent.
    const LETTERS: [(char, &str); 11] = [
        ('ß', "ss"),
        ('æ', "ae"),
        ('Æ', "Ae"),
        ('œ', "oe"),
        ('Œ', "Oe"),
        ('ø', "o"),
        ('Ø', "O"),
        ('ł', "l"),
        ('Ł', "L"),
        ('đ', "d"),
        ('Đ', "D"),
    ];
    let mut bare = String::new();
    for c in text.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).nfc() {
        match LETTERS.iter().find(|letter| letter.0 == c) {
            Some((_, plain)) => bare += plain,
            None => bare.push(c),
        }
    }
    bare
}
