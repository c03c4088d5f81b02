//! Dates and times in the inputs, and the layouts in which the outputs write them.

use dreamcoder_search::SearchContext;

use super::parts::PartGroups;
use super::sheet::{Piece, Sheet};
use super::{FIRST_EFFORT, calls};
use crate::Arc;
use crate::strings::ops::date::{LANDMARKS, Moment, READINGS, SHIFTS, Shift};
use crate::strings::ops::layout::{LayoutItem, PARTS};
use crate::strings::ops::pattern::is_alphanumeric;
use crate::strings::ops::text::common_prefix;

/// How many readings are kept, how many of them are also moved, and how many of those are kept.
const MOMENTS: usize = 10;
const MOVED: usize = 3;
const MOVES: usize = 10;
/// How many layouts are tried from one place in the outputs.
const LAYOUTS: usize = 40;
const READING_WORK: u64 = 500;
const WRITING_WORK: u64 = 1_500;

/// The cheapest ways to read a date or a time from the `sources`.
pub fn read(
    sheet: &Sheet<'_>,
    sources: &[Piece],
    context: &mut SearchContext<'_>,
) -> Option<Vec<Piece<Moment>>> {
    let mut moments = Vec::new();
    // Days and months that stand in columns of their own.
    let joined = (0..sheet.columns().saturating_sub(2)).map(|first| {
        let space = sheet.spelled("concat", " ");
        let join = |rest, column| {
            sheet.call("concat", &[&sheet.input(column), &sheet.call("concat", &[&space, &rest])])
        };
        let code = [first + 1, first].into_iter().fold(sheet.input(first + 2), join);
        Piece {
            code,
            values: sheet.inputs.iter().map(|row| Some(row[first..first + 3].join(" "))).collect(),
        }
    });
    let joined: Vec<_> = joined.collect();
    for source in sources.iter().take(sources.len() / 4 + sheet.columns()).chain(&joined) {
        for (name, read) in READINGS {
            let value = |row: usize| read(source.values[row].as_ref()?);
            let piece = sheet.whole(value, || sheet.call(name, &[&source.code]));
            let rows = piece.as_ref().map_or(1, |piece| piece.values.len());
            let bytes = source.values[0].as_ref().map_or(0, String::len);
            context.spend((READING_WORK + 20 * bytes as u64) * rows as u64).then_some(())?;
            moments.extend(piece);
        }
    }
    for Piece { code, values } in
        calls::run(sheet, sources, FIRST_EFFORT, context, |_, _: &Arc<Moment>| true)?
    {
        moments.push(Piece {
            code,
            values: values.iter().map(|value| value.as_deref().copied()).collect(),
        });
    }
    Some(sheet.distinct(moments, MOMENTS + 2 * sheet.columns()))
}

/// The `moments` and those a round step away that the outputs show something of. Single parts of
/// them join `parts`, which tries them in other forms.
pub fn calendars(
    sheet: &Sheet<'_>,
    moments: Vec<Piece<Moment>>,
    parts: &mut PartGroups<'_>,
    context: &mut SearchContext<'_>,
) -> Option<Vec<Calendar>> {
    let mut moved = Vec::new();
    for moment in moments.iter().take(MOVED) {
        let shown = Calendar::new(sheet, moment.clone()).parts;
        for other in moves(sheet, moment) {
            context.spend(WRITING_WORK * 2).then_some(())?;
            let calendar = Calendar::new(sheet, other);
            let news = calendar.parts.iter().filter(|part| !shown.contains(part));
            let gain: usize = news.flat_map(|(_, texts)| texts).map(|text| text.len() - 1).sum();
            moved.extend((gain > 0).then_some((calendar.moment.code.cost - gain as f64, calendar)));
        }
    }
    moved.sort_by(|a, b| a.0.total_cmp(&b.0));
    let unmoved = moments.into_iter().map(|moment| Calendar::new(sheet, moment));
    let calendars: Vec<_> =
        unmoved.chain(moved.into_iter().take(MOVES).map(|pair| pair.1)).collect();
    for calendar in calendars.iter().take(MOMENTS) {
        calendar
            .singles(sheet, &["Mon", "Month", "Day", "Weekday", "W", "DDD"])
            .iter()
            .for_each(|piece| parts.add_forms(piece));
        context.spend(WRITING_WORK * 4 + parts.take_work()).then_some(())?;
    }
    Some(calendars)
}

/// The parts of the first of the `moments` that a condition may be about.
pub fn tested_parts(sheet: &Sheet<'_>, moments: &[Piece<Moment>]) -> Vec<Piece> {
    let pieces = moments.iter().take(1).flat_map(|moment| {
        Calendar::new(sheet, moment.clone()).singles(sheet, &["H", "M", "YYYY", "Day"])
    });
    pieces.collect()
}

fn moves(sheet: &Sheet<'_>, moment: &Piece<Moment>) -> Vec<Piece<Moment>> {
    let shift = |from: &Piece<Moment>, (name, shift): (&str, Shift), by| {
        sheet.whole(
            |row| shift(from.values[row]?, by),
            || sheet.call(name, &[&from.code, &sheet.int(by)]),
        )
    };
    let [days, months, minutes, floor] = SHIFTS;
    let both_ways = |amounts: Vec<i64>| amounts.into_iter().flat_map(|amount| [amount, -amount]);
    let mut moves: Vec<_> = LANDMARKS
        .into_iter()
        .filter_map(|(name, find)| {
            sheet.whole(|row| find(moment.values[row]?), || sheet.call(name, &[&moment.code]))
        })
        .collect();
    moves.extend(
        both_ways((1..=7).chain([10, 14, 15, 21, 28, 30, 45, 60, 90]).collect())
            .filter_map(|by| shift(moment, days, by)),
    );
    moves.extend(both_ways(vec![1, 2, 3, 6, 12, 24]).filter_map(|by| shift(moment, months, by)));
    moves.extend(
        both_ways((1..=12).map(|hours| 60 * hours).chain([15, 30, 45, 90, 330]).collect())
            .filter_map(|by| shift(moment, minutes, by)),
    );
    // The two ends of a slot, and the nearest mark.
    for length in [5, 10, 15, 20, 30, 60, 120, 180, 240, 360] {
        let Some(start) = shift(moment, floor, length) else { continue };
        moves.extend([length, length - 1].into_iter().filter_map(|by| shift(&start, minutes, by)));
        moves.extend(
            shift(moment, minutes, length / 2).and_then(|later| shift(&later, floor, length)),
        );
        moves.push(start);
    }
    moves
}

/// A date or a time, with those of its parts that every output holds.
pub struct Calendar {
    moment: Piece<Moment>,
    /// Positions in [`PARTS`], and what they are on the examples.
    parts: Vec<(usize, Vec<String>)>,
}

impl Calendar {
    fn new(sheet: &Sheet<'_>, moment: Piece<Moment>) -> Self {
        let shown = |part: usize| {
            let text = |(output, moment): (&&str, &Option<Moment>)| {
                PARTS[part].of((*moment)?).filter(|text| output.contains(text.as_str()))
            };
            Some((part, sheet.outputs.iter().zip(&moment.values).map(text).collect::<Option<_>>()?))
        };
        Self { parts: (0..PARTS.len()).filter_map(shown).collect(), moment }
    }

    /// The layouts that all the `rests` of the outputs begin with, and the bytes that they spell of each.
    pub fn layouts(&self, rests: &[&str]) -> Vec<(Vec<LayoutItem>, Vec<usize>)> {
        let (mut found, mut open) = (Vec::new(), vec![(Vec::new(), vec![0; rests.len()])]);
        while let Some((layout, lengths)) = open.pop().filter(|_| found.len() < LAYOUTS) {
            let later: Vec<_> =
                rests.iter().zip(&lengths).map(|(rest, &length)| &rest[length..]).collect();
            let shared = if layout.is_empty() { "" } else { common_prefix(&later) };
            let gap = shared.find(is_alphanumeric).map_or(shared, |end| &shared[..end]);
            let mark = if shared.starts_with('T') { "T" } else { gap };
            for (part, texts) in
                self.parts.iter().filter(|(part, _)| !layout.contains(&LayoutItem::Part(*part)))
            {
                let fits = |mark: &&str| {
                    later
                        .iter()
                        .zip(texts)
                        .all(|(rest, text)| rest[mark.len()..].starts_with(text.as_str()))
                };
                let Some(mark) = ["", mark].into_iter().find(fits) else { continue };
                let items = (!mark.is_empty())
                    .then(|| LayoutItem::Mark(mark.to_owned()))
                    .into_iter()
                    .chain([LayoutItem::Part(*part)]);
                let lengths = lengths
                    .iter()
                    .zip(texts)
                    .map(|(length, text)| length + mark.len() + text.len());
                let longer: (Vec<_>, Vec<_>) =
                    (layout.iter().cloned().chain(items).collect(), lengths.collect());
                found.push(longer.clone());
                open.push(longer);
            }
        }
        found
    }

    /// Those of the parts with these `names` that all examples have.
    fn singles(&self, sheet: &Sheet<'_>, names: &[&str]) -> Vec<Piece> {
        let parts = (0..PARTS.len()).filter(|&part| names.contains(&PARTS[part].0));
        let pieces = parts.map(|part| self.piece(sheet, &[LayoutItem::Part(part)]));
        pieces.filter(|piece| !piece.values[..sheet.examples()].contains(&None)).collect()
    }

    pub fn piece(&self, sheet: &Sheet<'_>, layout: &[LayoutItem]) -> Piece {
        let code = layout.iter().rfold(sheet.call("end", &[]), |rest, item| match item {
            LayoutItem::Part(part) => sheet.call(PARTS[*part].0, &[&rest]),
            LayoutItem::Mark(mark) => sheet.call("mark", &[&sheet.spelled("mark", mark), &rest]),
        });
        let write =
            |moment: &Option<Moment>| layout.iter().map(|item| item.of((*moment)?)).collect();
        Piece {
            code: sheet.call("format", &[&self.moment.code, &code]),
            values: self.moment.values.iter().map(write).collect(),
        }
    }
}
