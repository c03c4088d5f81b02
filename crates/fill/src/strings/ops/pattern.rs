//! What to look for in a text, and which of its matches is meant.

use std::ops::Range;

use smallvec::SmallVec;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::number::{self, Marks};

/// Matches, in bytes, from left to right. None is empty, and they do not overlap.
pub type Spans = SmallVec<[Range<usize>; 8]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Class(Class),
    Text(String),
    /// The text, with no letter or digit beside it.
    Word(String),
    /// Any one of the characters.
    AnyOf(String),
    /// A word that holds the text, without the punctuation of the sentence around it.
    WordWith(String),
    /// A run of exactly this many digits.
    DigitsOf(usize),
    /// Consecutive chunks of this many characters. The last may be shorter.
    Characters(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Words,
    Spaces,
    Digits,
    Letters,
    Alphanumerics,
    Gaps,
    Names,
    Capitalized,
    Acronyms,
    Uppers,
    Lowers,
    Humps,
    Decimals,
    Numerals,
    Codes,
    Brackets,
    Digit,
    Letter,
    Capital,
    Symbol,
    Character,
}

pub const CLASSES: [(&str, Class); 21] = [
    ("words", Class::Words),
    ("spaces", Class::Spaces),
    ("digits", Class::Digits),
    ("letters", Class::Letters),
    ("alphanumerics", Class::Alphanumerics),
    ("gaps", Class::Gaps),
    ("names", Class::Names),
    ("capitalized", Class::Capitalized),
    ("acronyms", Class::Acronyms),
    ("uppers", Class::Uppers),
    ("lowers", Class::Lowers),
    ("humps", Class::Humps),
    ("decimals", Class::Decimals),
    ("numerals", Class::Numerals),
    ("codes", Class::Codes),
    ("brackets", Class::Brackets),
    ("digit", Class::Digit),
    ("letter", Class::Letter),
    ("capital", Class::Capital),
    ("symbol", Class::Symbol),
    ("character", Class::Character),
];

/// A position among matches: from 0 at the front, or from -1 at the back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place(pub i64);

impl Place {
    pub fn among(self, count: usize) -> Option<usize> {
        let index = if self.0 < 0 { self.0 + count as i64 } else { self.0 };
        usize::try_from(index).ok().filter(|&index| index < count)
    }
}

impl Pattern {
    pub fn find(&self, text: &str) -> Spans {
        match self {
            Self::Class(class) => class.find(text),
            Self::Text(sought) => occurrences(text, sought),
            Self::Word(sought) => only(occurrences(text, sought), |span| {
                !text[..span.start].ends_with(is_alphanumeric)
                    && !text[span.end..].starts_with(is_alphanumeric)
            }),
            Self::AnyOf(characters) => singles(text, |c| characters.contains(c)),
            Self::WordWith(sought) => {
                let bare = |span: Range<usize>| {
                    let word = text[span.clone()].trim_start_matches(['(', '[', '<', '"', '\'']);
                    let start = span.end - word.len();
                    start..start + word.trim_end_matches(|c| ".,;:!?)]>\"'".contains(c)).len()
                };
                let words = Class::Words.find(text).into_iter().map(bare).collect();
                only(words, |span| !span.is_empty() && text[span].contains(sought.as_str()))
            }
            Self::DigitsOf(count) => only(Class::Digits.find(text), |span| span.len() == *count),
            Self::Characters(0) => Spans::new(),
            Self::Characters(count) => {
                let characters = Class::Character.find(text);
                characters.chunks(*count).map(|run| run[0].start..run[run.len() - 1].end).collect()
            }
        }
    }

    pub fn at(&self, text: &str, place: Place) -> Option<Range<usize>> {
        let spans = self.find(text);
        place.among(spans.len()).map(|index| spans[index].clone())
    }
}

impl Class {
    fn find(self, text: &str) -> Spans {
        let has = |span: &Range<usize>, test: fn(char) -> bool| text[span.clone()].contains(test);
        match self {
            Self::Words => runs(text, |c| !c.is_whitespace()),
            Self::Spaces => runs(text, char::is_whitespace),
            Self::Digits => runs(text, is_digit),
            Self::Letters => runs(text, is_letter),
            Self::Alphanumerics => runs(text, is_alphanumeric),
            Self::Gaps => runs(text, |c| !is_alphanumeric(c)),
            Self::Names => joined(text, runs(text, is_letter), "'’-"),
            Self::Capitalized => {
                only(Self::Names.find(text), |span| text[span].starts_with(char::is_uppercase))
            }
            Self::Acronyms => only(Self::Alphanumerics.find(text), |span| {
                span.len() > 1 && text[span].chars().all(char::is_uppercase)
            }),
            Self::Uppers => runs(text, char::is_uppercase),
            Self::Lowers => runs(text, char::is_lowercase),
            Self::Humps => humps(text),
            Self::Decimals => number::spans(text, Marks::POINT),
            Self::Numerals => only(joined(text, runs(text, is_digit), "-./:"), |span| {
                has(&span, |c| !is_digit(c))
            }),
            Self::Codes => only(joined(text, runs(text, is_alphanumeric), "-_/"), |span| {
                has(&span, is_digit) && has(&span, is_letter)
            }),
            Self::Brackets => brackets(text),
            Self::Digit => singles(text, is_digit),
            Self::Letter => only(Self::Character.find(text), |span| has(&span, is_letter)),
            Self::Capital => {
                only(Self::Character.find(text), |span| has(&span, char::is_uppercase))
            }
            Self::Symbol => singles(text, |c| !is_alphanumeric(c) && !c.is_whitespace()),
            Self::Character if text.is_ascii() => (0..text.len()).map(|at| at..at + 1).collect(),
            Self::Character => {
                text.grapheme_indices(true).map(|(at, c)| at..at + c.len()).collect()
            }
        }
    }
}

pub fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// A combining accent counts as a letter, since it may be encoded apart from its base letter.
pub fn is_letter(c: char) -> bool {
    c.is_alphabetic() || !c.is_ascii() && is_combining_mark(c)
}

pub fn is_alphanumeric(c: char) -> bool {
    is_digit(c) || is_letter(c)
}

fn only(mut spans: Spans, keep: impl Fn(Range<usize>) -> bool) -> Spans {
    spans.retain(|span| keep(span.clone()));
    spans
}

fn occurrences(text: &str, sought: &str) -> Spans {
    let Some(first) = sought.chars().next() else { return Spans::new() };
    // Cells are too short to repay the set-up of a proper string search.
    let mut spans = Spans::new();
    for (at, c) in text.char_indices() {
        let is_free = || spans.last().is_none_or(|last| last.end <= at);
        if c == first && is_free() && text[at..].starts_with(sought) {
            spans.push(at..at + sought.len());
        }
    }
    spans
}

fn singles(text: &str, belongs: impl Fn(char) -> bool) -> Spans {
    text.char_indices().filter(|&(_, c)| belongs(c)).map(|(at, c)| at..at + c.len_utf8()).collect()
}

fn runs(text: &str, belongs: impl Fn(char) -> bool) -> Spans {
    let (mut spans, mut start) = (Spans::new(), None);
    for (at, c) in text.char_indices() {
        match belongs(c) {
            true => start = start.or(Some(at)),
            false => spans.extend(start.take().map(|start| start..at)),
        }
    }
    spans.extend(start.map(|start| start..text.len()));
    spans
}

/// Merges neighbouring `parts` that are separated by exactly one character out of `links`.
pub fn joined(text: &str, parts: Spans, links: &str) -> Spans {
    let mut spans = Spans::new();
    for part in parts {
        match spans.last_mut() {
            Some(last)
                if text[last.end..part.start].parse().is_ok_and(|c: char| links.contains(c)) =>
            {
                last.end = part.end
            }
            _ => spans.push(part),
        }
    }
    spans
}

/// Splits at camel-case and digit boundaries: `parseHTMLPage2` gives `parse`, `HTML`, `Page`, `2`.
fn humps(text: &str) -> Spans {
    let mut spans = Spans::new();
    let (mut characters, mut previous) = (text.char_indices().peekable(), ' ');
    while let Some((at, c)) = characters.next() {
        let is_before_lower = characters.peek().is_some_and(|(_, next)| next.is_lowercase());
        let begins = !is_alphanumeric(previous)
            || is_digit(c) != is_digit(previous)
            || c.is_uppercase() && (previous.is_lowercase() || is_before_lower);
        match spans.last_mut() {
            _ if !is_alphanumeric(c) => {}
            Some(last) if !begins => last.end = at + c.len_utf8(),
            _ => spans.push(at..at + c.len_utf8()),
        }
        previous = c;
    }
    spans
}

/// The outermost pairs of brackets, with what is between them.
fn brackets(text: &str) -> Spans {
    const PAIRS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];
    let (mut spans, mut open) = (Spans::new(), Vec::new());
    for (at, c) in text.char_indices() {
        if let Some(&(_, closing)) = PAIRS.iter().find(|pair| pair.0 == c) {
            open.push((at, closing));
        } else if let Some((start, _)) = open.pop_if(|(_, closing)| *closing == c) {
            spans.truncate(spans.partition_point(|inner| inner.start < start));
            spans.push(start..at + 1);
        }
    }
    spans
}
