//! A pattern that is being filled in, and its matches as columns.

use smallvec::{SmallVec, smallvec};

use super::PatternSearch;
use crate::arena::{Arena, Id, Variables};
use crate::view::Span;

/// Where a column starts in [`PatternSearch::columns`].
pub type MatchColumn = u32;
/// A position in [`PatternSearch::pieces`].
pub type PatternPlace = u32;

#[derive(Clone, Copy)]
pub enum PatternPiece {
    /// The same term in all matches.
    Whole(Id),
    Lambda(PatternPlace),
    Apply(PatternPlace, PatternPlace),
    /// A parameter, called on some of the pattern's variables, outermost first.
    Parameter(u32, Variables),
}

#[derive(Clone)]
pub struct PartialPattern {
    pub rows: u32,
    /// The subterms of the corpus that match, in the arena's order.
    pub roots: MatchColumn,
    /// Per match, the leaves that a call would save if the holes needed no more parameters.
    pub at_most: MatchColumn,
    /// Per match, the leaves saved so far by using a parameter more than once.
    pub by_repeats: MatchColumn,
    pub holes: SmallVec<[PatternHole; 8]>,
    pub parameters: SmallVec<[Parameter; 4]>,
    /// The number of concrete leaves so far, which are the same in all matches.
    pub fixed: i32,
    /// The leaves of the invention so far, a hole being one.
    pub size: u32,
    pub places: u32,
}

#[derive(Clone, Copy)]
pub struct PatternHole {
    pub terms: MatchColumn,
    pub place: PatternPlace,
    /// The number of the pattern's lambdas above the hole.
    pub depth: u32,
    pub is_function: bool,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub arguments: MatchColumn,
    /// The subterms of the corpus that the arguments were made from.
    pub sources: MatchColumn,
}

impl PartialPattern {
    pub fn start(roots: &[Id], search: &mut PatternSearch<'_>) -> Self {
        let sizes: Vec<_> = roots.iter().map(|&root| search.view.arena[root].size - 1).collect();
        let terms = search.push(roots.iter().copied());
        Self {
            rows: roots.len() as u32,
            roots: terms,
            at_most: search.push(sizes),
            by_repeats: search.push(roots.iter().map(|_| 0)),
            holes: smallvec![PatternHole { terms, place: 0, depth: 0, is_function: false }],
            parameters: SmallVec::new(),
            fixed: 0,
            size: 1,
            places: 1,
        }
    }
}

impl PatternSearch<'_> {
    #[inline]
    pub(super) fn column(&self, column: MatchColumn, pattern: &PartialPattern) -> &[u32] {
        &self.columns[column as usize..][..pattern.rows as usize]
    }

    pub(super) fn push(&mut self, entries: impl IntoIterator<Item = u32>) -> MatchColumn {
        let start = self.columns.len() as MatchColumn;
        self.columns.extend(entries);
        start
    }

    /// A new column, made row by row from `column`.
    #[inline]
    pub(super) fn derive(
        &mut self,
        column: MatchColumn,
        rows: u32,
        mut change: impl FnMut(&mut Arena, u32) -> u32,
    ) -> MatchColumn {
        let start = self.columns.len();
        self.columns.extend_from_within(column as usize..(column + rows) as usize);
        self.columns[start..]
            .iter_mut()
            .for_each(|entry| *entry = change(&mut self.view.arena, *entry));
        start as MatchColumn
    }

    /// A new column: `column` plus `sign` times the sizes of `terms`.
    pub(super) fn add_sizes(
        &mut self,
        column: MatchColumn,
        sign: i32,
        terms: MatchColumn,
        rows: u32,
    ) -> MatchColumn {
        let sizes = self.derive(terms, rows, |arena, term| (sign * arena[term].size as i32) as u32);
        let (old, new) = self.columns.split_at_mut(sizes as usize);
        new.iter_mut()
            .zip(&old[column as usize..])
            .for_each(|(size, entry)| *size = size.wrapping_add(*entry));
        sizes
    }

    pub(super) fn settle(&mut self, place: PatternPlace, piece: PatternPiece) {
        if self.pieces.len() <= place as usize {
            self.pieces.resize(place as usize + 1, piece);
        }
        self.pieces[place as usize] = piece;
    }

    /// Keeps only `rows` of the matches, also in the `extra` columns.
    pub(super) fn select(
        &mut self,
        pattern: &mut PartialPattern,
        rows: &[u32],
        extra: &mut [MatchColumn],
    ) {
        if rows.len() == pattern.rows as usize {
            return;
        }
        let mut gather = |column: &mut MatchColumn| {
            let start = self.columns.len();
            self.columns.resize(start + rows.len(), 0);
            let (old, new) = self.columns.split_at_mut(start);
            let old = &old[*column as usize..];
            new.iter_mut().zip(rows).for_each(|(entry, &row)| *entry = old[row as usize]);
            *column = start as MatchColumn;
        };
        let holes = pattern.holes.iter_mut().map(|hole| &mut hole.terms);
        [&mut pattern.roots, &mut pattern.at_most, &mut pattern.by_repeats]
            .into_iter()
            .chain(holes)
            .chain(extra)
            .for_each(&mut gather);
        for parameter in &mut pattern.parameters {
            let are_one = parameter.arguments == parameter.sources;
            gather(&mut parameter.arguments);
            if are_one {
                parameter.sources = parameter.arguments
            } else {
                gather(&mut parameter.sources)
            }
        }
        pattern.rows = rows.len() as u32;
    }

    /// The entry of `column`, if it is the same in all matches.
    #[inline]
    pub(super) fn constant(&self, column: MatchColumn, pattern: &PartialPattern) -> Option<Id> {
        let (&first, rest) = self.column(column, pattern).split_first()?;
        rest.iter().all(|&other| other == first).then_some(first)
    }

    /// Whether another pattern has the same matches and fewer parameters, because an argument is
    /// the same closed term in all matches, or two arguments are always equal.
    pub(super) fn is_redundant(&self, pattern: &PartialPattern) -> bool {
        pattern.parameters.iter().enumerate().any(|(position, parameter)| {
            let arguments = self.column(parameter.arguments, pattern);
            self.constant(parameter.arguments, pattern)
                .is_some_and(|argument| self.view.arena[argument].free == 0)
                || pattern.parameters[..position]
                    .iter()
                    .any(|earlier| self.column(earlier.arguments, pattern) == arguments)
        })
    }

    pub(super) fn is_shared_enough(&self, pattern: &PartialPattern) -> bool {
        let mut span = Span::NONE;
        !self.view.needs_sharing
            || self.column(pattern.roots, pattern).iter().any(|&root| {
                span = span.and(self.spans[root as usize]);
                span.is_shared()
            })
    }
}
