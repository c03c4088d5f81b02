//! Chains of steps from an input, one for each behaviour, up to a ceiling on their cost.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use dreamcoder_language::deduction::Host;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::sheet::{Piece, Sheet};
use super::steps::{self, Step};
use super::vocabulary::Code;
use crate::strings::habits::surprise;

const FIRST_CEILING: f64 = 11.0;
const LAST_CEILING: f64 = 60.0;
/// A chain that is nearer than this to the ceiling is kept only if the outputs hold it.
const HEADROOM: f64 = 4.5;
/// What a chain costs on top if it fails on an example, so that it needs a fallback.
const PARTIAL: f64 = 4.0;
/// A chain that begins or ends with each whole output is nearly there, and may go so much further.
const NEARNESS: f64 = 4.0;
const MOST_BYTES: usize = 100 << 20;
/// The work of proposing a step, of applying one, of each byte in that, and of keeping a value.
const PROPOSING_WORK: u64 = 500;
const STEP_WORK: u64 = 50;
const BYTE_WORK: u64 = 3;
const KEEPING_WORK: u64 = 90;

pub struct Bank {
    /// Cheapest first.
    pub pieces: Vec<Piece>,
    /// For each piece, whether every output holds it, in some letter case.
    occurs: Vec<bool>,
}

impl Bank {
    /// The largest bank that takes about so much `effort`.
    pub fn within(sheet: &Sheet<'_>, effort: u64, host: &mut dyn Host) -> Option<Self> {
        let steps = steps::propose(sheet);
        host.spend(PROPOSING_WORK * steps.len() as u64).then_some(())?;
        let folded: Vec<_> = sheet.outputs.iter().map(|output| output.to_lowercase()).collect();
        let mut ceiling = FIRST_CEILING;
        loop {
            let mut growth = Growth::new(sheet, &folded, ceiling);
            let (bank, work) = growth.run(&steps, host)?;
            // A bank takes about twice the work for each nat.
            let room = (effort as f64 / work.max(1) as f64).log2();
            if room < 1.0
                || ceiling >= LAST_CEILING
                || growth.bytes > host.memory().min(MOST_BYTES) / 3
            {
                return Some(bank);
            }
            ceiling += room.min(3.0);
        }
    }

    pub fn promising(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().zip(&self.occurs).filter(|(_, occurs)| **occurs).map(|(piece, _)| piece)
    }
}

struct Growth<'a> {
    sheet: &'a Sheet<'a>,
    /// The outputs in small letters.
    folded: &'a [String],
    ceiling: f64,
    /// The position in `waiting` of the cheapest piece of each behaviour, and its rank.
    known: HashMap<u64, (usize, f64)>,
    waiting: Vec<Option<(Piece, bool)>>,
    /// Ranks are positive, so their bits are in the same order.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    work: u64,
    bytes: usize,
}

impl<'a> Growth<'a> {
    fn new(sheet: &'a Sheet<'a>, folded: &'a [String], ceiling: f64) -> Self {
        let (known, waiting, queue) = Default::default();
        Self { sheet, folded, ceiling, known, waiting, queue, work: 0, bytes: 0 }
    }

    fn run(&mut self, steps: &[Step], host: &mut dyn Host) -> Option<(Bank, u64)> {
        let sheet = self.sheet;
        for column in 0..sheet.columns() {
            let code = sheet.input(column);
            self.consider(
                code.cost,
                f64::MAX,
                |row| Some(sheet.inputs[row][column].into()),
                || code,
            );
        }
        let (mut bank, mut work) = (Bank { pieces: Vec::new(), occurs: Vec::new() }, 0);
        let memory = host.memory().min(MOST_BYTES);
        while let Some(Reverse((rank, position))) = self.queue.pop() {
            let Some((parent, occurs)) = self.waiting[position].take() else { continue };
            let shown = &parent.values[..sheet.examples()];
            let has_parts =
                shown.iter().flatten().any(|value| value.len() > 1) && self.bytes < memory;
            let is_near = |(value, output): (&Option<String>, &String)| {
                value.as_ref().is_none_or(|text| borders(text, output))
            };
            let ceiling = self.ceiling
                + if shown.iter().zip(self.folded).all(is_near) { NEARNESS } else { 0.0 };
            let room = ceiling - f64::from_bits(rank);
            for step in steps.iter().take_while(|step| has_parts && step.code.cost <= room) {
                let mut step_work = 0;
                let value = |row: usize| {
                    let text = parent.values[row].as_deref()?;
                    step_work += STEP_WORK + BYTE_WORK * text.len() as u64;
                    (step.apply)(text)
                };
                let cost = parent.code.cost + step.code.cost;
                self.consider(cost, ceiling, value, || sheet.applied(&step.code, &parent.code));
                step_work += std::mem::take(&mut self.work);
                work += step_work;
                host.spend(step_work).then_some(())?;
            }
            bank.pieces.push(parent);
            bank.occurs.push(occurs);
        }
        Some((bank, work))
    }

    /// Keeps a chain if it is new or cheaper, and may be of use.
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
            if rank > if occurs { ceiling } else { kept } && ceiling < f64::MAX {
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
        rank += if rank > cost { 0.0 } else { surprise(failures as f64) / 2.0 };
        let behaviour = foldhash::quality::FixedState::default().hash_one(&values[..]);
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
        self.waiting.push(Some((Piece { code: code(), values }, occurs)));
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
