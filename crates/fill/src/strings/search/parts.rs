//! The pieces that every output holds, grouped by what they give on the examples.

use std::cell::OnceCell;

use dreamcoder_search::Code;
use foldhash::HashMap;

use super::sheet::{Piece, Sheet};
use crate::strings::ops::pattern::{is_digit, is_letter};
use crate::strings::ops::text;
use crate::strings::ranking::{OutputProfile, penalty};

/// How many pieces a group keeps, and how many nats dearer than its best they may be.
const VARIANTS: usize = 10;
const WINDOW: f64 = 10.0;
/// How many groups are kept of those that are empty on some example.
const OPTIONAL: usize = 48;
const VALUE_WORK: u64 = 70;
const ANOMALY_WORK: u64 = 600;

/// Pieces that agree on the examples and differ on the probes, with their ranks, best first.
pub struct Group {
    pub texts: Vec<String>,
    pub pieces: Vec<(f64, Piece)>,
    anomaly: OnceCell<Vec<f64>>,
}

impl Group {
    fn is_optional(&self) -> bool {
        self.texts.iter().any(String::is_empty)
    }

    /// For each piece, how odd it is on all the probes. Few groups are on a path, so it is worked
    /// out late.
    pub fn anomaly(&self, sheet: &Sheet<'_>, work: &mut u64) -> &[f64] {
        self.anomaly.get_or_init(|| {
            let cases: Vec<_> =
                sheet.inputs.iter().copied().zip(self.texts.iter().map(String::as_str)).collect();
            let profile = OutputProfile::of(&cases);
            *work += ANOMALY_WORK * (self.pieces.len() * sheet.inputs.len()) as u64;
            let of = |(_, piece): &(f64, Piece)| {
                let probed = sheet.inputs.iter().zip(&piece.values).skip(sheet.examples());
                probed.map(|(inputs, value)| profile.anomaly(inputs, value.as_deref())).sum()
            };
            self.pieces.iter().map(of).collect()
        })
    }
}

pub struct PartGroups<'a> {
    sheet: &'a Sheet<'a>,
    groups: Vec<Group>,
    positions: HashMap<Vec<String>, usize>,
    work: u64,
}

impl<'a> PartGroups<'a> {
    pub fn new(sheet: &'a Sheet<'a>) -> Self {
        Self { sheet, groups: Vec::new(), positions: HashMap::default(), work: 0 }
    }

    /// The work since the last call.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// Adds the forms of a `chain` of steps, with a fallback if it fails on some example.
    pub fn add_chain(&mut self, chain: &Piece) {
        match chain.values[..self.sheet.examples()].contains(&None) {
            true => self.add_rescued(chain),
            false => self.add_forms(chain),
        }
    }

    /// Adds those forms of `piece` that the outputs hold: trimmed, in another case, or padded.
    pub fn add_forms(&mut self, piece: &Piece) {
        let (sheet, shown) = (self.sheet, &piece.values[..self.sheet.examples()]);
        let has = |test: fn(&str) -> bool| shown.iter().flatten().any(|text| test(text));
        if has(|text| text.trim() != text) && has(|text| !text.trim().is_empty()) {
            let values = piece.values.iter().map(|value| Some(value.as_ref()?.trim().to_owned()));
            self.add_forms(&Piece {
                code: sheet.call("trim", &[&piece.code]),
                values: values.collect(),
            });
        }
        self.add(piece, 0.0, |text| Some(text.to_owned()), || piece.code.clone());
        for (name, change) in
            text::CASES.into_iter().filter(|_| has(|text| text.contains(is_letter)))
        {
            self.add(
                piece,
                sheet.of(name),
                |text| Some(change(text)),
                || sheet.call(name, &[&piece.code]),
            );
        }
        self.add_padded(piece);
    }

    /// The groups, with a separator attached to those that are sometimes empty.
    pub fn finish(mut self) -> Vec<Group> {
        let sheet = self.sheet;
        self.keep_few_optional();
        let optional = self.groups.iter().filter(|group| group.is_optional());
        let optional: Vec<_> =
            optional.flat_map(|group| group.pieces.iter().take(3)).cloned().collect();
        for separator in sheet.separators() {
            let spelled = sheet.spelled("prefixed", separator);
            for (name, prefix, suffix) in [("prefixed", separator, ""), ("suffixed", "", separator)]
            {
                for (_, piece) in &optional {
                    let wrap = |text: &str| Some(text::wrap(text, prefix, suffix));
                    self.add(piece, spelled.cost, wrap, || {
                        sheet.call(name, &[&piece.code, &spelled])
                    });
                }
            }
        }
        self.keep_few_optional();
        self.groups
    }

    /// Pieces that are sometimes empty fit nearly anywhere, and would lead the paths all over.
    fn keep_few_optional(&mut self) {
        let merit = |group: &Group| {
            let shown = group.texts.iter().map(|text| text.len().min(4)).sum::<usize>();
            group.pieces[0].0 - 2.0 * shown as f64 / group.texts.len() as f64
        };
        self.groups.sort_by(|a, b| merit(a).total_cmp(&merit(b)));
        let mut count = 0;
        self.groups.retain(|group| {
            count += usize::from(group.is_optional());
            !group.is_optional() || count <= OPTIONAL
        });
        self.positions = self.groups.iter().map(|group| group.texts.clone()).zip(0..).collect();
    }

    /// `piece` fails on some example, where it may be meant to give nothing or its whole input.
    fn add_rescued(&mut self, piece: &Piece) {
        let sheet = self.sheet;
        let Some([input, function]) = sheet.factored(&piece.code) else { return };
        let Some(column) =
            (0..sheet.columns()).find(|&column| sheet.input(column).term == input.term)
        else {
            return;
        };
        for (name, keeps) in [("or-empty", false), ("or-same", true)] {
            let rescue = |(value, row): (&Option<String>, &&[&str])| {
                value.clone().or_else(|| Some(if keeps { row[column] } else { "" }.to_owned()))
            };
            let values = piece.values.iter().zip(&sheet.inputs).map(rescue).collect();
            self.add_forms(&Piece { code: sheet.call(name, &[&input, &function]), values });
        }
    }

    /// The example where `piece` is shortest shows the fill beside it, and so the width.
    fn add_padded(&mut self, piece: &Piece) {
        let sheet = self.sheet;
        let shown = piece.values.iter().flatten().zip(&sheet.outputs);
        let shortest =
            shown.filter(|(text, _)| !text.is_empty()).min_by_key(|(text, _)| text.len());
        let Some((text, output)) = shortest else { return };
        for (at, _) in output.match_indices(text.as_str()).take(3) {
            let sides: [Vec<_>; 2] = [
                output[..at].chars().rev().take(80).collect(),
                output[at + text.len()..].chars().take(80).collect(),
            ];
            for ((name, pad), side) in text::PADDINGS.into_iter().zip(sides) {
                let run = side.iter().take_while(|&&c| c == side[0]).count();
                let is_fill = |&&c: &&char| {
                    c == '0' || run > 1 && !is_digit(c) && (!is_letter(c) || "xX".contains(c))
                };
                let Some(fill) = side.first().filter(is_fill).map(char::to_string) else {
                    continue;
                };
                for width in
                    (run.saturating_sub(2).max(1)..=run).map(|count| text::length(text) + count)
                {
                    let code = || {
                        sheet.call(
                            name,
                            &[&piece.code, &sheet.int(width as i64), &sheet.spelled(name, &fill)],
                        )
                    };
                    self.add(piece, sheet.of(name), |text| pad(text, width, &fill), code);
                }
            }
        }
    }

    /// Adds what `change` makes of `piece`, which costs at least so much `more`, if the outputs hold it.
    fn add(
        &mut self,
        piece: &Piece,
        more: f64,
        change: impl Fn(&str) -> Option<String>,
        code: impl FnOnce() -> Code,
    ) {
        let sheet = self.sheet;
        let mut value = |row: usize| {
            self.work +=
                VALUE_WORK + sheet.outputs.get(row).map_or(0, |output| output.len() as u64);
            change(piece.values[row].as_ref()?)
        };
        let held = |(row, output): (usize, &&str)| {
            value(row).filter(|text| output.contains(text.as_str()))
        };
        let Some(texts) = sheet.outputs.iter().enumerate().map(held).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        let known = self.positions.get(&texts).copied();
        let bar = known.map_or(f64::MAX, |position| {
            let pieces = &self.groups[position].pieces;
            pieces.get(VARIANTS - 1).map_or(f64::MAX, |last| last.0).min(pieces[0].0 + WINDOW)
        });
        if piece.code.cost + more >= bar || texts.iter().all(String::is_empty) {
            return;
        }
        let probed: Vec<_> = (sheet.examples()..sheet.inputs.len()).map(value).collect();
        let may_be_empty = texts.iter().any(String::is_empty);
        let is_odd = |value: &&Option<String>| {
            value.as_ref().is_none_or(|text| text.is_empty() && !may_be_empty)
        };
        let code = code();
        let rank = code.cost + penalty(probed.iter().filter(is_odd).count() as f64);
        let piece = Piece { code, values: texts.iter().cloned().map(Some).chain(probed).collect() };
        let position = known.unwrap_or_else(|| {
            self.positions.insert(texts.clone(), self.groups.len());
            self.groups.push(Group { texts, pieces: Vec::new(), anomaly: OnceCell::new() });
            self.groups.len() - 1
        });
        let pieces = &mut self.groups[position].pieces;
        if pieces.iter().all(|(known, other)| other.values != piece.values || *known > rank) {
            pieces.retain(|(_, other)| other.values != piece.values);
            pieces.insert(pieces.partition_point(|other| other.0 <= rank), (rank, piece));
            pieces.truncate(VARIANTS);
        }
    }
}
