//! Laying pieces end to end, so that they spell all the outputs at once.
//!
//! A *stop* says how far each output has been spelled. The best ways on from it do not depend on
//! the way there, so they are worked out once.

use std::borrow::Cow;
use std::rc::Rc;

use dreamcoder_language::deduction::Host;
use foldhash::HashMap;

use super::dates::Calendar;
use super::parts::Group;
use super::sheet::{Piece, Sheet};
use super::vocabulary::Code;
use crate::strings::ops::text::common_prefix;
use crate::strings::ranking::penalty;

/// How many ways are kept from the first stop, and from each other.
const RULES: usize = 48;
const WAYS: usize = 14;
/// The most pieces in a rule, the most stops in a search, and the most of those times the bytes of
/// an output.
const LONGEST: usize = 64;
const MOST_STOPS: usize = 2_000;
const MOST_BYTES: usize = 400_000;
/// How many bytes of a literal may be followed by anything but the end of the outputs' common part.
const LONGEST_LITERAL: usize = 200;
/// Pieces are odd more often than whole results, so their anomaly counts only so much.
const CAUTION: f64 = 0.6;
const GROUP_WORK: u64 = 6;
const EDGE_WORK: u64 = 700;
const WAY_WORK: u64 = 80;

type Stop = Vec<usize>;

/// The rest of a rule.
struct Way {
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
    ways: Rc<[Way]>,
}

/// The best rules, each with other results on the probes.
pub fn best(
    sheet: &Sheet<'_>,
    groups: &[Group],
    calendars: &[Calendar],
    host: &mut dyn Host,
) -> Option<Vec<Code>> {
    let mut paths = Paths { sheet, groups, calendars, host, known: HashMap::default() };
    let ways = paths.ways_from(vec![0; sheet.examples()], 0)?;
    Some(ways.iter().map(|way| way.code.clone().unwrap_or_else(|| sheet.spelled("", ""))).collect())
}

struct Paths<'a> {
    sheet: &'a Sheet<'a>,
    groups: &'a [Group],
    calendars: &'a [Calendar],
    host: &'a mut dyn Host,
    known: HashMap<Stop, Rc<[Way]>>,
}

impl<'a> Paths<'a> {
    fn ways_from(&mut self, stop: Stop, depth: usize) -> Option<Rc<[Way]>> {
        if let Some(ways) = self.known.get(&stop) {
            return Some(ways.clone());
        }
        let rests: Vec<_> =
            self.sheet.outputs.iter().zip(&stop).map(|(output, &at)| &output[at..]).collect();
        let ways: Rc<[Way]> = if rests.iter().all(|rest| rest.is_empty()) {
            let probed = vec![Some(String::new()); self.sheet.inputs.len() - stop.len()];
            Rc::new([Way { code: None, probed, anomaly: 0.0, begins_with_literal: false }])
        } else if depth == LONGEST
            || self.known.len() > MOST_STOPS.min(MOST_BYTES / self.sheet.outputs[0].len().max(1))
        {
            return Some(Rc::new([]));
        } else {
            let edges = self.edges(&stop, &rests, depth + 1)?;
            self.combine(&edges, if depth == 0 { RULES } else { WAYS })?.into()
        };
        self.known.insert(stop, ways.clone());
        Some(ways)
    }

    /// The pieces that come next, and lead somewhere. Long ones are followed first, so that a
    /// stop is first reached by few pieces.
    fn edges(&mut self, stop: &Stop, rests: &[&str], depth: usize) -> Option<Vec<Edge<'a>>> {
        let (sheet, mut edges) = (self.sheet, Vec::new());
        let after = |lengths: &mut dyn Iterator<Item = usize>| {
            stop.iter().zip(lengths).map(|(at, length)| at + length).collect()
        };
        let comes_next =
            |group: &&Group| rests.iter().zip(&group.texts).all(|(rest, text)| begins(rest, text));
        let mut groups: Vec<_> = self.groups.iter().filter(comes_next).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.texts[0].len()));
        self.host.spend(GROUP_WORK * self.groups.len() as u64).then_some(())?;
        for group in groups {
            let ways = self.ways_from(after(&mut group.texts.iter().map(String::len)), depth)?;
            if !ways.is_empty() {
                let mut work = 0;
                for ((_, piece), &anomaly) in
                    group.pieces.iter().zip(group.anomaly(sheet, &mut work))
                {
                    edges.push(Edge {
                        piece: Cow::Borrowed(piece),
                        anomaly,
                        is_literal: false,
                        ways: ways.clone(),
                    });
                }
                self.host.spend(work).then_some(())?;
            }
        }
        for calendar in self.calendars {
            for (layout, lengths) in calendar.layouts(rests) {
                let ways = self.ways_from(after(&mut lengths.into_iter()), depth)?;
                self.host.spend(EDGE_WORK * (1 + layout.len() as u64)).then_some(())?;
                if !ways.is_empty() {
                    let piece = calendar.piece(sheet, &layout);
                    edges.push(Edge {
                        anomaly: piece.values.iter().filter(|value| value.is_none()).count() as f64,
                        piece: Cow::Owned(piece),
                        is_literal: false,
                        ways,
                    });
                }
            }
        }
        let shared = common_prefix(rests);
        let ends = (1..=shared.len()).rev().filter(|&end| shared.is_char_boundary(end));
        for text in ends
            .filter(|&end| end <= LONGEST_LITERAL || end == shared.len())
            .map(|end| &shared[..end])
        {
            let ways = self.ways_from(after(&mut std::iter::repeat(text.len())), depth)?;
            if ways.iter().any(|way| !way.begins_with_literal) {
                self.host.spend(EDGE_WORK * (3 + text.len() as u64 / 4)).then_some(())?;
                let piece = Piece {
                    code: sheet.spelled("concat", text),
                    values: vec![Some(text.to_owned()); sheet.inputs.len()],
                };
                edges.push(Edge { anomaly: 0.0, piece: Cow::Owned(piece), is_literal: true, ways });
            }
        }
        Some(edges)
    }

    fn combine(&mut self, edges: &[Edge<'_>], count: usize) -> Option<Vec<Way>> {
        let (sheet, joining) = (self.sheet, self.sheet.cost("concat"));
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
        let (mut ways, mut tried) = (Vec::<Way>::new(), 0);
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
            ways.push(Way { code: Some(code), probed, anomaly, begins_with_literal });
            if ways.len() == count {
                break;
            }
        }

        self.host.spend(WAY_WORK * (tried + pairs.len() as u64)).then_some(ways)
    }
}

/// Most texts are empty or differ at once, and a call of `memcmp` is slow for both.
fn begins(rest: &str, text: &str) -> bool {
    text.len() <= rest.len() && text.bytes().zip(rest.bytes()).all(|(a, b)| a == b)
}
