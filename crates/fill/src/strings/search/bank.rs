//! Chains of steps from an input, one for each behaviour, up to a ceiling on their cost.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dreamcoder_language::fingerprint;
use dreamcoder_search::{Code, SearchContext};
use foldhash::HashMap;
use smallvec::SmallVec;

use super::sheet::{Piece, Sheet};
use super::steps::{self, TextStep};
use super::{calls, roots};
use crate::strings::ranking::penalty;

/// A ceiling that takes no more than this work.
const FIRST_CEILING: f64 = 11.0;
const FIRST_CEILING_WORK: f64 = 500_000.0;
/// How far it is raised while the work allows. Where texts are short, there is no end to junk.
const RISE: f64 = 7.0;
/// The inputs are few, so they take every step if they have at most so many bytes.
const INPUT_CEILING: f64 = 60.0;
const SHORT: usize = 1_000;
/// A chain that is nearer than this to the ceiling is kept only if the outputs hold it.
const HEADROOM: f64 = 4.5;
/// What a chain costs on top if it fails on an example, so that it needs a fallback.
const PARTIAL: f64 = 4.0;
/// A chain that begins or ends with each whole output is nearly there, and may go so much further.
/// One that has nothing of some output may go as much less far.
const NEARNESS: f64 = 4.0;
/// Of the chains that agree on the examples, the nth may go so much less far, times ln n.
const REPETITION: f64 = 3.0;
/// The most that the ceiling counts for a root, beyond an input.
const ROOT: f64 = 3.0;
const MOST_BYTES: usize = 100 << 20;
/// The work of proposing a step, of applying one, of each byte in that, and of keeping a value.
const PROPOSING_WORK: u64 = 500;
const STEP_WORK: u64 = 60;
const BYTE_WORK: u64 = 3;
const KEEPING_WORK: u64 = 90;

pub struct TextBank {
    /// Cheapest first.
    pub pieces: Vec<Piece>,
    /// For each piece, whether every output holds it, in some letter case.
    occurs: Vec<bool>,
}

impl TextBank {
    /// The largest bank that takes about so much `effort`.
    pub fn within(sheet: &Sheet<'_>, effort: u64, context: &mut SearchContext<'_>) -> Option<Self> {
        let steps = steps::propose(sheet);
        context.spend(PROPOSING_WORK * steps.len() as u64).then_some(())?;
        let folded: Vec<_> = sheet.outputs.iter().map(|output| output.to_lowercase()).collect();
        let mut roots = roots::all(sheet);
        // The examples have suggested those, so they may go further than their costs allow.
        let mut lengths: Vec<_> =
            roots.iter().map(|root| root.code.cost.min(sheet.input(0).cost + ROOT)).collect();
        let called = calls::run(sheet, &sheet.cells(), effort / 4, context, |_, _: &String| true)?;
        lengths.extend(called.iter().map(|root| root.code.cost));
        roots.extend(called);
        let roots: Vec<_> = roots.into_iter().zip(lengths).collect();
        let mut ceiling = FIRST_CEILING + (effort as f64 / FIRST_CEILING_WORK).log2().max(0.0);
        let highest = ceiling + RISE;
        loop {
            let mut growth = BankBuilder::new(sheet, &folded, ceiling);
            let (bank, work) = growth.run(&roots, &steps, context)?;
            // A bank takes about twice the work for each nat.
            let room = (effort as f64 / work.max(1) as f64).log2();
            if room < 1.0
                || ceiling >= highest
                || growth.bytes > context.memory().min(MOST_BYTES) / 3
            {
                return Some(bank);
            }
            ceiling += room.min(2.5);
        }
    }

    pub fn promising(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().zip(&self.occurs).filter(|(_, occurs)| **occurs).map(|(piece, _)| piece)
    }
}

struct Chain {
    piece: Piece,
    /// Its cost, as the ceiling counts it.
    length: f64,
    occurs: bool,
}

struct BankBuilder<'a> {
    sheet: &'a Sheet<'a>,
    /// The outputs in small letters.
    folded: &'a [String],
    ceiling: f64,
    /// The position in `waiting` of the cheapest piece of each behaviour, and its rank.
    known: HashMap<u64, (usize, f64)>,
    waiting: Vec<Option<Chain>>,
    /// How many chains have had each behaviour on the examples.
    alike: HashMap<u64, u32>,
    /// Ranks are positive, so their bits are in the same order.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    work: u64,
    bytes: usize,
}

impl<'a> BankBuilder<'a> {
    fn new(sheet: &'a Sheet<'a>, folded: &'a [String], ceiling: f64) -> Self {
        let (known, waiting, alike, queue) = Default::default();
        Self { sheet, folded, ceiling, known, waiting, alike, queue, work: 0, bytes: 0 }
    }

    fn run(
        &mut self,
        roots: &[(Piece, f64)],
        steps: &[TextStep],
        context: &mut SearchContext<'_>,
    ) -> Option<(TextBank, u64)> {
        let sheet = self.sheet;
        for &(ref root, length) in roots {
            self.consider(
                length,
                f64::INFINITY,
                |row| root.values[row].as_deref().map(Cow::from),
                || root.code.clone(),
            );
        }
        let (mut bank, mut work) = (TextBank { pieces: Vec::new(), occurs: Vec::new() }, 0);
        let memory = context.memory().min(MOST_BYTES);
        while let Some(Reverse((rank, position))) = self.queue.pop() {
            let Some(Chain { piece: parent, length, occurs }) = self.waiting[position].take()
            else {
                continue;
            };

            let is_short = parent.values.iter().flatten().all(|text| text.len() <= SHORT);
            let takes_all = parent.code.term.size() == 1 && is_short;
            let ceiling = if takes_all { INPUT_CEILING } else { self.ceiling_for(&parent) };
            let room = if self.bytes < memory { ceiling - f64::from_bits(rank) } else { 0.0 };
            for step in steps.iter().take_while(|step| step.code.cost <= room) {
                let mut step_work = 0;
                let value = |row: usize| {
                    let text = parent.values[row].as_deref()?;
                    step_work += STEP_WORK + BYTE_WORK * text.len() as u64;
                    (step.apply)(text)
                };
                self.consider(length + step.code.cost, ceiling, value, || {
                    sheet.applied(&step.code, &parent.code)
                });
                step_work += std::mem::take(&mut self.work);
                work += if takes_all { 0 } else { step_work };
                context.spend(step_work).then_some(())?;
            }
            bank.pieces.push(parent);
            bank.occurs.push(occurs);
        }
        Some((bank, work))
    }

    /// The ceiling on the chains that go on from `parent`.
    fn ceiling_for(&mut self, parent: &Piece) -> f64 {
        let shown = &parent.values[..self.folded.len()];
        let all = |test: fn(&str, &str) -> bool| {
            shown
                .iter()
                .zip(self.folded)
                .all(|(value, output)| value.as_ref().is_none_or(|text| test(text, output)))
        };
        if all(|text, _| text.len() <= 1) {
            return 0.0;
        }
        let alike = self.alike.entry(fingerprint(shown)).or_default();
        *alike += 1;
        let nearness = if all(borders) {
            NEARNESS
        } else if all(overlaps) {
            0.0
        } else {
            -NEARNESS
        };
        self.ceiling + nearness - REPETITION * f64::from(*alike).ln()
    }

    /// Keeps a chain if it is new or cheaper, and may be of use. With no `ceiling`, any may be.
    fn consider<'v>(
        &mut self,
        cost: f64,
        ceiling: f64,
        mut value: impl FnMut(usize) -> Option<Cow<'v, str>>,
        code: impl FnOnce() -> Code,
    ) {
        let (mut values, mut rank) = (SmallVec::<[_; 16]>::new(), cost);
        let (mut occurs, mut is_near) = (true, true);
        for (row, output) in self.folded.iter().enumerate() {
            let text = value(row);
            match &text {
                Some(text) => {
                    occurs = occurs && holds(output, text.trim());
                    is_near = is_near && borders(text, output);
                }
                None => rank = cost + PARTIAL,
            }
            let kept = self.ceiling - HEADROOM + if is_near { NEARNESS } else { 0.0 };
            if rank > if occurs { ceiling } else { kept } && ceiling.is_finite() {
                return;
            }
            values.push(text);
        }
        if values.iter().flatten().all(|text| text.is_empty()) {
            return;
        }
        values.extend((self.folded.len()..self.sheet.inputs.len()).map(value));
        // Half, since the rule may yet be the best, or be rescued by a fallback.
        let failures = values[self.folded.len()..].iter().filter(|value| value.is_none()).count();
        rank += if rank > cost { 0.0 } else { penalty(failures as f64) / 2.0 };
        let behaviour = fingerprint(&values[..]);
        match self.known.get(&behaviour) {
            Some(&(_, known)) if known <= rank => return,
            Some(&(dearer, _)) => self.waiting[dearer] = None,
            None => {}
        }
        self.work += KEEPING_WORK * (4 + values.len() as u64);
        self.bytes += 400 + values.iter().flatten().map(|text| 48 + text.len()).sum::<usize>();
        let values = values.into_iter().map(|text| text.map(Cow::into_owned)).collect();
        self.known.insert(behaviour, (self.waiting.len(), rank));
        self.queue.push(Reverse((rank.to_bits(), self.waiting.len())));
        self.waiting.push(Some(Chain {
            piece: Piece { code: code(), values },
            length: cost,
            occurs,
        }));
    }
}

/// Whether `text` begins or ends with `folded`, which is in small letters, in any case.
fn borders(text: &str, folded: &str) -> bool {
    let (text, folded) = (text.as_bytes(), folded.as_bytes());
    text.len().checked_sub(folded.len()).is_some_and(|more| {
        text[..folded.len()].eq_ignore_ascii_case(folded)
            || text[more..].eq_ignore_ascii_case(folded)
    })
}

/// Whether `text` has two bytes in a row of `folded`, or may be a number or a date that that is
/// made from.
fn overlaps(text: &str, folded: &str) -> bool {
    let (text, folded) = (&text.as_bytes()[..text.len().min(200)], folded.as_bytes());
    folded.len() < 2
        || text.iter().any(u8::is_ascii_digit) && folded.iter().any(u8::is_ascii_digit)
        || text
            .windows(2)
            .any(|pair| folded.windows(2).take(200).any(|other| pair.eq_ignore_ascii_case(other)))
}

/// Whether `folded`, which is in small letters, holds `text` in any case.
fn holds(folded: &str, text: &str) -> bool {
    match text.as_bytes() {
        [] => true,
        bytes if bytes.is_ascii() => folded.as_bytes().windows(bytes.len()).any(|part| {
            part[0] == bytes[0].to_ascii_lowercase() && part.eq_ignore_ascii_case(bytes)
        }),
        _ => {
            folded.contains(&text.to_lowercase())
                || folded.contains(&text.to_uppercase().to_lowercase())
        }
    }
}
