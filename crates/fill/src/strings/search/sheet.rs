//! The few rows that one search works on, and the search for rules without conditions.

use std::hash::Hash;
use std::ops::Deref;

use dreamcoder_search::{Code, SearchContext};
use foldhash::HashSet;
use rust_decimal::Decimal;

use super::bank::TextBank;
use super::parts::PartGroups;
use super::trial::Rows;
use super::vocabulary::Vocabulary;
use super::{calls, dates, edits, numbers, paths};
use crate::strings::ops::pattern::{CLASSES, Class, Pattern, Place};
use crate::strings::ops::text::matches;
use crate::strings::primitives::GREATEST;
use crate::strings::ranking::penalty;
use crate::strings::spelling;

/// Some examples, and after them some probes.
pub struct Sheet<'a> {
    vocabulary: &'a Vocabulary,
    /// The position of each among the task's rows.
    pub positions: Vec<usize>,
    pub inputs: Vec<&'a [&'a str]>,
    pub outputs: Vec<&'a str>,
    /// All those of the task.
    pub rows: &'a Rows<'a>,
}

/// Code, and its value on each row of a sheet; `None` where it fails.
#[derive(Clone)]
pub struct Piece<T = String> {
    pub code: Code,
    pub values: Vec<Option<T>>,
}

impl Deref for Sheet<'_> {
    type Target = Vocabulary;

    fn deref(&self) -> &Vocabulary {
        self.vocabulary
    }
}

impl<'a> Sheet<'a> {
    pub fn new(
        rows: &'a Rows<'a>,
        vocabulary: &'a Vocabulary,
        examples: &[usize],
        probes: &[usize],
    ) -> Self {
        Self {
            vocabulary,
            positions: [examples, probes].concat(),
            inputs: examples.iter().chain(probes).map(|&row| &rows.inputs[row][..]).collect(),
            outputs: examples.iter().map(|&example| rows.outputs[example]).collect(),
            rows,
        }
    }

    /// The best rules within about so much `effort`, each with other results on the probes.
    pub fn rules(&self, effort: u64, context: &mut SearchContext<'_>) -> Option<Vec<Code>> {
        let (bank, mut parts) = (TextBank::within(self, effort, context)?, PartGroups::new(self));
        for piece in bank.promising() {
            parts.add_chain(piece);
            context.spend(parts.take_work()).then_some(())?;
        }
        // How many of the cheapest pieces are read as numbers and dates, or edited.
        let reach = 4 * (effort / 1_000).isqrt() as usize;
        let sources = &bank.pieces[..reach.min(bank.pieces.len())];
        for piece in calls::run(self, sources, effort, context, |row, text: &String| {
            self.may_hold(row, text)
        })? {
            parts.add_forms(&piece);
        }
        let moments =
            if self.settings.dates { dates::read(self, sources, context)? } else { Vec::new() };
        if self.settings.numbers {
            numbers::propose(self, sources, &moments, &mut parts, context)?;
        }
        if self.settings.edits {
            edits::propose(self, sources, &mut parts, context)?;
        }
        let calendars = dates::calendars(self, moments, &mut parts, context)?;
        paths::best(self, &parts.finish(), &calendars, context)
    }

    /// Whether the output of an example holds `text`, in some letter case and without its outer spaces.
    fn may_hold(&self, example: usize, text: &str) -> bool {
        self.outputs[example].to_lowercase().contains(&text.trim().to_lowercase())
    }

    pub fn examples(&self) -> usize {
        self.outputs.len()
    }

    pub fn columns(&self) -> usize {
        self.inputs[0].len()
    }

    /// The cells of each example.
    pub fn shown(&self) -> &[&'a [&'a str]] {
        &self.inputs[..self.examples()]
    }

    /// The best `count` of the `pieces` that differ. Failing on a probe counts against one.
    pub fn distinct<T: Clone + Eq + Hash>(
        &self,
        mut pieces: Vec<Piece<T>>,
        count: usize,
    ) -> Vec<Piece<T>> {
        let rank = |piece: &Piece<T>| {
            let failures = piece.values[self.examples()..].iter().filter(|value| value.is_none());
            piece.code.cost + penalty(failures.count() as f64)
        };
        pieces.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
        let mut seen = HashSet::default();
        pieces.retain(|piece| seen.insert(piece.values.clone()));
        pieces.truncate(count);
        pieces
    }

    /// The piece that `value` gives on each row, if that `suits` each example.
    pub fn piece<T>(
        &self,
        value: impl Fn(usize) -> Option<T>,
        suits: impl Fn(usize, &T) -> bool,
        code: impl FnOnce() -> Code,
    ) -> Option<Piece<T>> {
        let shown =
            (0..self.examples()).map(|row| value(row).filter(|value| suits(row, value)).map(Some));
        let mut values: Vec<_> = shown.collect::<Option<_>>()?;
        values.extend((self.examples()..self.inputs.len()).map(value));
        Some(Piece { code: code(), values })
    }

    /// The same, if it only must not fail on an example.
    pub fn whole<T>(
        &self,
        value: impl Fn(usize) -> Option<T>,
        code: impl FnOnce() -> Code,
    ) -> Option<Piece<T>> {
        self.piece(value, |_, _| true, code)
    }

    /// The inputs as they are.
    pub fn cells(&self) -> Vec<Piece> {
        let input = |column: usize| {
            self.whole(|row| Some(self.inputs[row][column].to_owned()), || self.input(column))
        };
        (0..self.columns()).filter_map(input).collect()
    }

    /// `text` as an argument of `parent`.
    pub fn spelled(&self, parent: &str, text: &str) -> Code {
        let examples = self.inputs.iter().copied().zip(self.outputs.iter().copied());
        self.literal("STRING", &text.into(), spelling::price(parent, text, examples))
    }

    pub fn int(&self, number: i64) -> Code {
        match (0..=GREATEST as i64).contains(&number) {
            true => self.call(&number.to_string(), &[]),
            false => self.of_text("int", &number.to_string()),
        }
    }

    pub fn number(&self, number: Decimal) -> Code {
        self.of_text("number", &number.normalize().to_string())
    }

    pub fn place(&self, place: Place) -> Code {
        self.named_place(place).unwrap_or_else(|| match place.0 {
            0.. => self.call("nth", &[&self.int(place.0 + 1)]),
            _ => self.call("nth-last", &[&self.int(-place.0)]),
        })
    }

    pub fn pattern(&self, pattern: &Pattern) -> Code {
        match pattern {
            Pattern::Class(class) => self.call(CLASSES[*class as usize].0, &[]),
            Pattern::Text(text) => self.of_text("text", text),
            Pattern::Word(text) => self.of_text("word", text),
            Pattern::AnyOf(text) => self.of_text("any-of", text),
            Pattern::WordWith(text) => self.of_text("word-with", text),
            Pattern::DigitsOf(count) => self.call("digits-of", &[&self.int(*count as i64)]),
            Pattern::Characters(count) => self.call("characters", &[&self.int(*count as i64)]),
        }
    }

    /// What may stand between the items of an output.
    pub fn separators(&self) -> Vec<&'a str> {
        let each = |class| {
            self.outputs.iter().flat_map(move |output| matches(output, &Pattern::Class(class)))
        };
        let single = each(Class::Symbol).chain(each(Class::Spaces));
        commonest(each(Class::Gaps).filter(|gap| gap.len() <= 5).chain(single), 7)
    }

    fn of_text(&self, name: &str, text: &str) -> Code {
        self.call(name, &[&self.spelled(name, text)])
    }
}

/// At most `count` distinct `items`, the most frequent first.
pub fn commonest<T: Ord + Clone>(items: impl Iterator<Item = T>, count: usize) -> Vec<T> {
    let mut items: Vec<_> = items.take(2_000).collect();
    items.sort_unstable();
    let mut runs: Vec<_> = items.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs.into_iter().take(count).map(|run| run[0].clone()).collect()
}
