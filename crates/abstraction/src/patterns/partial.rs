//! A pattern that is being filled in, and its matches as columns.

use smallvec::{SmallVec, smallvec};

use super::Search;
use crate::arena::{Arena, Id, Variables};
use crate::view::Span;

/// Where a column starts in [`Search::columns`].
pub type Column = u32;
/// A position in [`Search::pieces`].
pub type Place = u32;

#[derive(Clone, Copy)]
pub enum Piece {
    /// The same term in all matches.
    Whole(Id),
    Lambda(Place),
    Apply(Place, Place),
    /// A parameter, called on some of the pattern's variables, outermost first.
    Parameter(u32, Variables),
}

#[derive(Clone)]
pub struct Partial {
    pub rows: u32,
    /// The subterms of the corpus that match, in the arena's order.
    pub roots: Column,
    /// The leaves that a call would save if the holes needed no more parameters ...
    pub at_most: Column,
    /// ... and those that it saves by repeating arguments.
    pub by_repeats: Column,
    pub holes: SmallVec<[Hole; 8]>,
    pub parameters: SmallVec<[Parameter; 4]>,
    /// The settled leaves that are the same in all matches.
    pub fixed: i32,
    /// The leaves of the invention so far, a hole being one.
    pub size: u32,
    pub places: u32,
}

#[derive(Clone, Copy)]
pub struct Hole {
    pub terms: Column,
    pub place: Place,
    /// The pattern's lambdas above it.
    pub depth: u32,
    pub is_function: bool,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub arguments: Column,
    /// The subterms of the corpus that the arguments were made from.
    pub sources: Column,
}

impl Partial {
    pub fn start(roots: &[Id], search: &mut Search<'_>) -> Self {
        let sizes: Vec<_> = roots.iter().map(|&root| search.view.arena[root].size - 1).collect();
        let terms = search.push(roots.iter().copied());
        Self {
            rows: roots.len() as u32,
            roots: terms,
            at_most: search.push(sizes),
            by_repeats: search.push(roots.iter().map(|_| 0)),
            holes: smallvec![Hole { terms, place: 0, depth: 0, is_function: false }],
            parameters: SmallVec::new(),
            fixed: 0,
            size: 1,
            places: 1,
        }
    }
}

impl Search<'_> {
    #[inline]
    pub(super) fn column(&self, column: Column, pattern: &Partial) -> &[u32] {
        &self.columns[column as usize..][..pattern.rows as usize]
    }

    pub(super) fn push(&mut self, entries: impl IntoIterator<Item = u32>) -> Column {
        let start = self.columns.len() as Column;
        self.columns.extend(entries);
        start
    }

    /// A new column, made row by row from `column`.
    #[inline]
    pub(super) fn derive(
        &mut self,
        column: Column,
        rows: u32,
        mut change: impl FnMut(&mut Arena, u32) -> u32,
    ) -> Column {
        let start = self.columns.len();
        self.columns.extend_from_within(column as usize..(column + rows) as usize);
        self.columns[start..]
            .iter_mut()
            .for_each(|entry| *entry = change(&mut self.view.arena, *entry));
        start as Column
    }

    /// A new column: `column` plus `sign` times the sizes of `terms`.
    pub(super) fn add_sizes(
        &mut self,
        column: Column,
        sign: i32,
        terms: Column,
        rows: u32,
    ) -> Column {
        let sizes = self.derive(terms, rows, |arena, term| (sign * arena[term].size as i32) as u32);
        let (old, new) = self.columns.split_at_mut(sizes as usize);
        new.iter_mut()
            .zip(&old[column as usize..])
            .for_each(|(size, entry)| *size = size.wrapping_add(*entry));
        sizes
    }

    pub(super) fn settle(&mut self, place: Place, piece: Piece) {
        if self.pieces.len() <= place as usize {
            self.pieces.resize(place as usize + 1, piece);
        }
        self.pieces[place as usize] = piece;
    }

    /// Keeps only `rows` of the matches, also in the `extra` columns.
    pub(super) fn select(&mut self, pattern: &mut Partial, rows: &[u32], extra: &mut [Column]) {
        if rows.len() == pattern.rows as usize {
            return;
        }
        let mut gather = |column: &mut Column| {
            let start = self.columns.len();
            self.columns.resize(start + rows.len(), 0);
            let (old, new) = self.columns.split_at_mut(start);
            let old = &old[*column as usize..];
            new.iter_mut().zip(rows).for_each(|(entry, &row)| *entry = old[row as usize]);
            *column = start as Column;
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
    pub(super) fn constant(&self, column: Column, pattern: &Partial) -> Option<Id> {
        let (&first, rest) = self.column(column, pattern).split_first()?;
        rest.iter().all(|&other| other == first).then_some(first)
    }

    /// Whether another pattern has the same matches and fewer parameters: one in which a parameter
    /// that is always the same is written out, or two that are always equal are one.
    pub(super) fn is_redundant(&self, pattern: &Partial) -> bool {
        pattern.parameters.iter().enumerate().any(|(position, parameter)| {
            let arguments = self.column(parameter.arguments, pattern);
            self.constant(parameter.arguments, pattern)
                .is_some_and(|argument| self.view.arena[argument].free == 0)
                || pattern.parameters[..position]
                    .iter()
                    .any(|earlier| self.column(earlier.arguments, pattern) == arguments)
        })
    }

    pub(super) fn is_shared_enough(&self, pattern: &Partial) -> bool {
        let mut span = Span::NONE;
        !self.view.needs_sharing
            || self.column(pattern.roots, pattern).iter().any(|&root| {
                span = span.and(self.spans[root as usize]);
                span.is_shared()
            })
    }
}
