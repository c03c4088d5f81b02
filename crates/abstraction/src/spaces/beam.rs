//! Extraction of smallest members, and the beam over candidate inventions (DreamCoder, §3.2).

use std::ops::Range;

use dreamcoder_language::Deadline;
use foldhash::HashMap;

use super::Refactorings;
use super::table::{Space, SpaceKind};
use crate::arena::{Arena, Id, NodeShape};
use crate::view::{CorpusView, Span};

/// How many candidates each space keeps.
const WIDTH: usize = 32;
/// Costs are in hundredths of a leaf. A variable is a little cheaper than a production, so that
/// of two forms of one size the more general is extracted.
const LEAF: u32 = 100;
const VARIABLE: u32 = 99;
const IMPOSSIBLE: u32 = u32::MAX / 4;

/// The cost of the smallest member. A member is β-normal, so no lambda may stand as a function.
#[derive(Clone, Copy, PartialEq)]
struct SmallestSize {
    as_argument: u32,
    as_function: u32,
}

impl SmallestSize {
    const NONE: Self = Self::both(IMPOSSIBLE);

    const fn both(cost: u32) -> Self {
        Self { as_argument: cost, as_function: cost }
    }

    fn lambda(body: Self) -> Self {
        Self { as_argument: body.as_argument, as_function: IMPOSSIBLE }
    }

    fn apply(function: Self, argument: Self) -> Self {
        Self::both((function.as_function + argument.as_argument).min(IMPOSSIBLE))
    }

    fn or(self, other: Self) -> Self {
        Self {
            as_argument: self.as_argument.min(other.as_argument),
            as_function: self.as_function.min(other.as_function),
        }
    }
}

/// The smallest members of a space, as an argument and as a function.
#[derive(Clone, Copy)]
struct Smallest {
    cost: SmallestSize,
    argument: Option<Id>,
    function: Option<Id>,
}

impl Smallest {
    const NONE: Self = Self { cost: SmallestSize::NONE, argument: None, function: None };

    fn or(self, other: Self) -> Self {
        let better = |cost: fn(SmallestSize) -> u32| {
            if cost(other.cost) < cost(self.cost) { other } else { self }
        };
        Self {
            cost: self.cost.or(other.cost),
            argument: better(|cost| cost.as_argument).argument,
            function: better(|cost| cost.as_function).function,
        }
    }
}

impl Refactorings {
    /// The `count` terms that would shrink the corpus most as inventions, their free variables
    /// being parameters. Each is the smallest member of a space that two tasks have.
    pub fn candidates(&self, view: &mut CorpusView, count: usize, deadline: &Deadline) -> Vec<Id> {
        let mut spans = vec![Span::NONE; self.table.len()];
        for (root, &space) in view.roots.iter().zip(&self.spaces) {
            spans[space as usize] = spans[space as usize].and(Span::of(root.task));
        }
        let mut reachable = Vec::new();
        for space in (0..spans.len()).rev() {
            if spans[space] != Span::NONE {
                reachable.push(space as Space);
                for part in self.table.parts(space as Space) {
                    spans[part as usize] = spans[part as usize].and(spans[space]);
                }
            }
        }
        reachable.reverse();

        let mut arena = Arena::default();
        let smallest = self.extract(&reachable, &mut arena);
        let mut shared = vec![Span::NONE; arena.len()];
        for &space in &reachable {
            if let Some(term) = smallest[space as usize].argument {
                shared[term as usize] = shared[term as usize].and(spans[space as usize]);
            }
        }
        let is_candidate = |&term: &Id| {
            let parameters = arena.strip_lambdas(term).0 + arena[term].free.count_ones();
            shared[term as usize].is_shared() && arena[term].size > parameters + 1
        };

        let mut beams = Beams { entries: Vec::new(), ranges: vec![0..0; self.table.len()] };
        for (done, &space) in reachable.iter().enumerate() {
            if done % 4096 == 0 && deadline.has_passed() {
                return Vec::new();
            }
            let own = smallest[space as usize].argument.filter(is_candidate).map(|term| {
                (term, SmallestSize::both(LEAF + VARIABLE * arena[term].free.count_ones()))
            });
            beams.add(self, space, own, &|space| smallest[space as usize].cost);
        }

        let mut gains: HashMap<Id, f64> = HashMap::default();
        for (root, &space) in view.roots.iter().zip(&self.spaces) {
            for &(term, cost) in beams.of(space) {
                let saved =
                    smallest[space as usize].cost.as_argument.saturating_sub(cost.as_argument);
                *gains.entry(term).or_insert(-view.price(arena[term].size)) +=
                    root.weight * f64::from(saved) / f64::from(LEAF);
            }
        }
        let mut best: Vec<_> = gains.into_iter().filter(|&(_, gain)| gain > 0.0).collect();
        best.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let mut copies = HashMap::default();
        best.iter()
            .take(count)
            .map(|&(term, _)| view.arena.copy(&arena, arena.strip_lambdas(term).1, &mut copies))
            .collect()
    }

    /// The smallest members of each `reachable` space, indexed by space.
    fn extract(&self, reachable: &[Space], arena: &mut Arena) -> Vec<Smallest> {
        let mut smallest = vec![Smallest::NONE; self.table.len()];
        for &space in reachable {
            let of = |space: Space| smallest[space as usize];
            let both = |cost, term| Smallest { cost, argument: term, function: term };
            let mut leaf = |cost, shape| both(SmallestSize::both(cost), Some(arena.node(shape)));
            smallest[space as usize] = match self.table.kind(space) {
                SpaceKind::Void | SpaceKind::Any => continue,
                SpaceKind::Leaf(position) => leaf(LEAF, NodeShape::Leaf(position)),
                SpaceKind::Variable(index) => leaf(VARIABLE, NodeShape::Variable(index)),
                SpaceKind::Lambda(body) => Smallest {
                    cost: SmallestSize::lambda(of(body).cost),
                    argument: of(body).argument.map(|body| arena.node(NodeShape::Lambda(body))),
                    function: None,
                },
                SpaceKind::Apply(f, x) => {
                    let parts = of(f).function.zip(of(x).argument);
                    let term = parts.map(|(f, x)| arena.node(NodeShape::Apply(f, x)));
                    both(SmallestSize::apply(of(f).cost, of(x).cost), term)
                }
                SpaceKind::Union(union) => {
                    let members = self.table.members(union);
                    members.iter().fold(Smallest::NONE, |best, &member| best.or(of(member)))
                }
            };
        }
        smallest
    }
}

/// For each space, the candidates that make it cheaper, in the order of their ids.
struct Beams {
    entries: Vec<(Id, SmallestSize)>,
    ranges: Vec<Range<u32>>,
}

impl Beams {
    fn of(&self, space: Space) -> &[(Id, SmallestSize)] {
        let range = &self.ranges[space as usize];
        &self.entries[range.start as usize..range.end as usize]
    }

    /// Computes the beam of `space` from its parts' beams and `own`, its own candidate if any.
    fn add(
        &mut self,
        all: &Refactorings,
        space: Space,
        own: Option<(Id, SmallestSize)>,
        plain: &impl Fn(Space) -> SmallestSize,
    ) {
        let mut beam: smallvec::SmallVec<[(Id, SmallestSize); 2 * WIDTH]> =
            own.into_iter().collect();
        let with = |part: Space, term: Id| {
            let beam = self.of(part);
            beam.binary_search_by_key(&term, |entry| entry.0)
                .map_or(plain(part), |position| beam[position].1)
        };
        match all.table.kind(space) {
            SpaceKind::Lambda(body) => beam.extend(
                self.of(body).iter().map(|&(term, cost)| (term, SmallestSize::lambda(cost))),
            ),
            SpaceKind::Apply(f, x) => {
                beam.extend(
                    self.of(f)
                        .iter()
                        .map(|&(term, cost)| (term, SmallestSize::apply(cost, with(x, term)))),
                );
                if plain(f).as_function < IMPOSSIBLE {
                    beam.extend(
                        self.of(x)
                            .iter()
                            .map(|&(term, cost)| (term, SmallestSize::apply(plain(f), cost))),
                    );
                }
            }
            SpaceKind::Union(union) => all
                .table
                .members(union)
                .iter()
                .for_each(|&member| beam.extend_from_slice(self.of(member))),
            _ => {}
        }
        let base = plain(space);
        beam.retain(|(_, cost)| {
            *cost = cost.or(base);
            *cost != base
        });
        beam.sort_unstable_by_key(|entry| entry.0);
        beam.dedup_by(|later, first| {
            first.1 = if later.0 == first.0 { first.1.or(later.1) } else { first.1 };
            later.0 == first.0
        });
        if beam.len() > WIDTH {
            beam.select_nth_unstable_by_key(WIDTH, |&(term, cost)| {
                (cost.as_argument.min(cost.as_function), term)
            });
            beam.truncate(WIDTH);
            beam.sort_unstable_by_key(|entry| entry.0);
        }
        let start = self.entries.len() as u32;
        self.entries.extend(beam);
        self.ranges[space as usize] = start..self.entries.len() as u32;
    }
}
