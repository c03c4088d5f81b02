//! The parts that the [concatenation witness](dreamcoder_search::concatenation) spells the outputs
//! with, and how their sequences are ranked.

use std::borrow::Cow;
use std::rc::Rc;

use dreamcoder_search::concatenation::{Speller, Ways, spell};
use dreamcoder_search::{Code, SearchContext};

use super::dates::Calendar;
use super::parts::Group;
use super::sheet::{Piece, Sheet};
use crate::strings::ops::layout::LayoutItem;
use crate::strings::ops::text::common_prefix;
use crate::strings::ranking::penalty;

/// How many ways are kept from the first position, and from each other.
const RULES: usize = 48;
const WAYS: usize = 14;
/// The most positions in a search, and the most of those times the bytes of an output.
const MOST_POSITIONS: usize = 2_000;
const MOST_BYTES: usize = 400_000;
/// How many bytes of a literal may be followed by anything but the end of the outputs' common part.
const LONGEST_LITERAL: usize = 200;
/// Pieces are odd more often than whole results, so their anomaly counts only so much.
const CAUTION: f64 = 0.6;
const GROUP_WORK: u64 = 6;
const EDGE_WORK: u64 = 700;
const WAY_WORK: u64 = 80;

/// What may come next in all outputs.
enum Stretch<'a> {
    Group(&'a Group),
    Date(&'a Calendar, Vec<LayoutItem>),
    Literal(&'a str),
}

/// The rest of a rule.
struct Suffix {
    /// `None` at the end.
    code: Option<Code>,
    probed: Vec<Option<String>>,
    /// The sum of its pieces'.
    anomaly: f64,
    begins_with_literal: bool,
}

struct Edge<'a> {
    piece: Cow<'a, Piece>,
    anomaly: f64,
    is_literal: bool,
    ways: Rc<[Suffix]>,
}

/// The best rules, each with other results on the probes.
pub fn best(
    sheet: &Sheet<'_>,
    groups: &[Group],
    calendars: &[Calendar],
    context: &mut SearchContext<'_>,
) -> Option<Vec<Code>> {
    let lengths: Vec<_> = sheet.outputs.iter().map(|output| output.len()).collect();
    let positions = MOST_POSITIONS.min(MOST_BYTES / lengths[0].max(1));
    let ways = spell(&mut Paths { sheet, groups, calendars, context }, &lengths, positions)?;
    Some(ways.iter().map(|way| way.code.clone().unwrap_or_else(|| sheet.spelled("", ""))).collect())
}

struct Paths<'a, 'c> {
    sheet: &'a Sheet<'a>,
    groups: &'a [Group],
    calendars: &'a [Calendar],
    context: &'a mut SearchContext<'c>,
}

impl<'a> Speller for Paths<'a, '_> {
    type Part = Stretch<'a>;
    type Suffix = Suffix;

    fn end(&self) -> Suffix {
        let probed = vec![Some(String::new()); self.sheet.inputs.len() - self.sheet.examples()];
        Suffix { code: None, probed, anomaly: 0.0, begins_with_literal: false }
    }

    /// Long parts come first, so that a position is first reached by few.
    fn parts_at(&mut self, position: &[usize]) -> Option<Vec<(Stretch<'a>, Vec<usize>)>> {
        let rests: Vec<_> =
            self.sheet.outputs.iter().zip(position).map(|(output, &at)| &output[at..]).collect();
        let comes_next =
            |group: &&Group| rests.iter().zip(&group.texts).all(|(rest, text)| begins(rest, text));
        let mut groups: Vec<_> = self.groups.iter().filter(comes_next).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.texts[0].len()));
        let lengths = |group: &Group| group.texts.iter().map(String::len).collect();
        let mut parts: Vec<_> =
            groups.into_iter().map(|group| (Stretch::Group(group), lengths(group))).collect();
        let mut work = GROUP_WORK * self.groups.len() as u64;
        for calendar in self.calendars {
            for (layout, lengths) in calendar.layouts(&rests) {
                work += EDGE_WORK * (1 + layout.len() as u64);
                parts.push((Stretch::Date(calendar, layout), lengths));
            }
        }
        let shared = common_prefix(&rests);
        let ends = (1..=shared.len()).rev().filter(|&end| shared.is_char_boundary(end));
        for end in ends.filter(|&end| end <= LONGEST_LITERAL || end == shared.len()) {
            parts.push((Stretch::Literal(&shared[..end]), vec![end; rests.len()]));
        }
        self.context.spend(work).then_some(parts)
    }

    fn best(&mut self, ways: Ways<Self>, is_whole: bool) -> Option<Vec<Suffix>> {
        let (sheet, mut edges, mut work) = (self.sheet, Vec::new(), 0);
        for (stretch, ways) in ways {
            let is_literal = matches!(stretch, Stretch::Literal(_));
            let mut add = |piece, anomaly| {
                edges.push(Edge { piece, anomaly, is_literal, ways: ways.clone() })
            };
            match stretch {
                Stretch::Group(group) => {
                    let pieces = group.pieces.iter().zip(group.anomaly(sheet, &mut work));
                    pieces.for_each(|((_, piece), &anomaly)| add(Cow::Borrowed(piece), anomaly));
                }
                Stretch::Date(calendar, layout) => {
                    let piece = calendar.piece(sheet, &layout);
                    let failures = piece.values.iter().filter(|value| value.is_none()).count();
                    add(Cow::Owned(piece), failures as f64);
                }
                Stretch::Literal(text) if ways.iter().any(|way| !way.begins_with_literal) => {
                    work += EDGE_WORK * (3 + text.len() as u64 / 4);
                    let values = vec![Some(text.to_owned()); sheet.inputs.len()];
                    add(Cow::Owned(Piece { code: sheet.spelled("concat", text), values }), 0.0);
                }
                Stretch::Literal(_) => {}
            }
        }
        self.context
            .spend(work)
            .then(|| self.combine(&edges, if is_whole { RULES } else { WAYS }))?
    }
}

impl Paths<'_, '_> {
    fn combine(&mut self, edges: &[Edge<'_>], count: usize) -> Option<Vec<Suffix>> {
        let (sheet, joining) = (self.sheet, self.sheet.of("concat"));
        let mut pairs = Vec::new();
        for edge in edges {
            let ways = edge.ways.iter().filter(|way| !(edge.is_literal && way.begins_with_literal));
            pairs.extend(ways.map(|way| {
                let rest = way.code.as_ref().map_or(0.0, |code| joining + code.cost);
                (
                    edge.piece.code.cost + rest + CAUTION * penalty(edge.anomaly + way.anomaly),
                    edge,
                    way,
                )
            }));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut ways, mut tried) = (Vec::<Suffix>::new(), 0);
        for (_, edge, way) in pairs.iter().take(5 * count) {
            tried += way.probed.len() as u64 + 4;
            let join = |(first, rest): (&Option<String>, &Option<String>)| {
                Some([first.as_deref()?, rest.as_deref()?].concat())
            };
            let probed: Vec<_> =
                edge.piece.values[sheet.examples()..].iter().zip(&way.probed).map(join).collect();
            // A way that begins with a literal cannot follow one, so it stands in for no other.
            if ways.iter().any(|known| {
                known.probed == probed && (edge.is_literal || !known.begins_with_literal)
            }) {
                continue;
            }
            let first = &edge.piece.code;
            let code = way
                .code
                .as_ref()
                .map_or(first.clone(), |rest| sheet.call("concat", &[first, rest]));
            let (anomaly, begins_with_literal) = (edge.anomaly + way.anomaly, edge.is_literal);
            ways.push(Suffix { code: Some(code), probed, anomaly, begins_with_literal });
            if ways.len() == count {
                break;
            }
        }

        self.context.spend(WAY_WORK * (tried + pairs.len() as u64)).then_some(ways)
    }
}

/// Most texts are empty or differ at once, and a call of `memcmp` is slow for both.
fn begins(rest: &str, text: &str) -> bool {
    text.len() <= rest.len() && text.bytes().zip(rest.bytes()).all(|(a, b)| a == b)
}
