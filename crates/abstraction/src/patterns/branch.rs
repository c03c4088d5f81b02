//! The ways to fill one hole, each with a bound on what it can gain.

use smallvec::SmallVec;

use super::partial::{MatchColumn, Parameter, PartialPattern, PatternHole, PatternPiece};
use super::{MAX_DEPTH, MAX_PIECES, Pass, PatternSearch};
use crate::Refactoring;
use crate::arena::{Id, Ids, NodeShape, Variables, innermost, outermost_first};

const NO_FIT: u32 = u32::MAX;
/// Keys that group matches by the node in a hole. A leaf's key is `FIRST_LEAF` plus its id.
const LAMBDA: u32 = 0;
const APPLY: u32 = 1;
const NO_KEY: u32 = 2;
pub const FIRST_LEAF: u32 = 3;

#[derive(Clone, Copy)]
enum HoleFilling {
    /// A concrete node, which keeps only the matches whose entry in `keys` is `key`.
    Written {
        keys: MatchColumn,
        key: u32,
    },
    Parameter {
        position: usize,
        variables: Variables,
        arguments: MatchColumn,
    },
}

type Fillings = SmallVec<[(f32, HoleFilling); 8]>;

impl PatternSearch<'_> {
    pub(super) fn grow(&mut self, mut pattern: PartialPattern) {
        self.work += pattern.rows as usize + 16;
        self.settle_constant_holes(&mut pattern);
        let Some(hole) = self.take_hole(&mut pattern) else { return self.finish(&pattern) };
        let mut fillings = self.written_fillings(&pattern, hole);
        if hole.place > 0 && !(hole.is_function && self.view.is_typed) {
            self.parameter_fillings(&pattern, hole, &mut fillings);
        }
        fillings.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (bound, filling) in fillings {
            let is_full = pattern.places as usize > MAX_PIECES
                || size_of_val(&self.columns[..]) > self.options.memory.min(u32::MAX as usize) / 2;
            if !self.could_pay(bound, &pattern) || is_full || self.is_spent() {
                break;
            }
            let height = self.columns.len();
            if let Some(filled) = self.fill(pattern.clone(), hole, filling) {
                self.grow(filled);
            }
            self.columns.truncate(height);
        }
    }

    fn could_pay(&self, bound: f32, pattern: &PartialPattern) -> bool {
        f64::from(bound) - self.view.price(pattern.size) > self.threshold()
    }

    fn settle_constant_holes(&mut self, pattern: &mut PartialPattern) {
        for position in (0..pattern.holes.len()).rev() {
            let hole = pattern.holes[position];
            if let Some(term) = self.constant(hole.terms, pattern)
                && self.view.arena[term].free & !innermost(hole.depth) == 0
            {
                self.settle(hole.place, PatternPiece::Whole(term));
                pattern.fixed += self.view.arena[term].size as i32;
                pattern.size += self.view.arena[term].size - 1;
                pattern.holes.remove(position);
            }
        }
    }

    /// The hole to fill next. With types, function positions come first, as they split the matches
    /// without adding a parameter. Then comes the largest argument, which tightens the bound most.
    fn take_hole(&self, pattern: &mut PartialPattern) -> Option<PatternHole> {
        let size = |hole: &PatternHole| {
            let terms = self.column(hole.terms, pattern);
            terms
                .iter()
                .step_by(terms.len().div_ceil(8).max(1))
                .map(|&term| self.view.arena[term].size as i64)
                .sum::<i64>()
        };
        let urgency = |&position: &usize| {
            let hole = &pattern.holes[position];
            (
                hole.is_function && self.view.is_typed,
                if hole.is_function { -size(hole) } else { size(hole) },
            )
        };
        let position = (0..pattern.holes.len()).max_by_key(urgency)?;
        Some(pattern.holes.remove(position))
    }

    /// For each match: its weight, and the leaves that it saves so far and at most.
    #[inline]
    fn rows<'a>(
        &'a self,
        pattern: &'a PartialPattern,
    ) -> impl Iterator<Item = (f32, i32, i32)> + 'a {
        let [roots, by_repeats, at_most] = [pattern.roots, pattern.by_repeats, pattern.at_most]
            .map(|column| self.column(column, pattern));
        let rows = roots.iter().zip(by_repeats).zip(at_most);
        rows.map(|((&root, &by_repeats), &at_most)| {
            (self.weights[root as usize], pattern.fixed - 1 + by_repeats as i32, at_most as i32)
        })
    }

    /// This pass's bound on the leaves that a match saves, given how many `parameters` are in use.
    #[inline]
    fn hope(&self, parameters: usize) -> impl Fn(i32, i32) -> f32 + use<> {
        let Pass { horizon, .. } = self.pass;
        let reach = if parameters == self.pass.arity { self.pass.reach } else { i32::MAX };
        move |so_far, at_most| {
            if at_most - so_far > reach {
                0.0
            } else {
                (so_far + horizon.min(at_most - so_far)).max(0) as f32
            }
        }
    }

    fn written_fillings(&mut self, pattern: &PartialPattern, hole: PatternHole) -> Fillings {
        let keys = self.derive(hole.terms, pattern.rows, |arena, term| match arena[term].shape {
            NodeShape::Apply(..) => APPLY,
            NodeShape::Leaf(_) => FIRST_LEAF + term,
            NodeShape::Lambda(_) if hole.depth < MAX_DEPTH => LAMBDA,
            NodeShape::Variable(index) if index < hole.depth => FIRST_LEAF + term,
            _ => NO_KEY,
        });
        let (mut sums, hope) =
            (std::mem::take(&mut self.sums), self.hope(pattern.parameters.len()));
        let mut seen: SmallVec<[u32; 32]> = SmallVec::new();
        for (&key, (weight, so_far, at_most)) in
            self.column(keys, pattern).iter().zip(self.rows(pattern))
        {
            let (sum, promise) = (&mut sums[key as usize], weight * hope(so_far + 1, at_most));
            if *sum == 0.0 && promise > 0.0 {
                seen.push(key);
            }
            *sum += promise;
        }
        let bounds = seen.into_iter().map(|key| (std::mem::take(&mut sums[key as usize]), key));
        let fillings =
            bounds.filter(|&(bound, key)| key != NO_KEY && self.could_pay(bound, pattern));
        let fillings =
            fillings.map(|(bound, key)| (bound, HoleFilling::Written { keys, key })).collect();
        self.sums = sums;
        fillings
    }

    /// Adds the fillings by a new or earlier parameter, for each set of variables a match needs.
    fn parameter_fillings(
        &mut self,
        pattern: &PartialPattern,
        hole: PatternHole,
        fillings: &mut Fillings,
    ) {
        let mut sets: SmallVec<[Variables; 8]> = SmallVec::from_slice(&[0]);
        if hole.depth > 0 && !hole.is_function && self.options.refactoring == Refactoring::Full {
            for &term in self.column(hole.terms, pattern) {
                let used = self.view.arena[term].free & innermost(hole.depth);
                sets.extend((!sets.contains(&used)).then_some(used));
            }
            let all = sets.iter().fold(0, |all, set| all | set);
            sets.extend((!sets.contains(&all)).then_some(all));
        }
        for variables in sets {
            let arguments = self.arguments(pattern, hole, variables);
            for position in 0..self.pass.arity.min(pattern.parameters.len() + 1) {
                let (hope, size) =
                    (self.hope(pattern.parameters.len().max(position + 1)), |term: Id| {
                        self.view.arena[term].size as i32
                    });
                let (new, terms) =
                    (self.column(arguments, pattern), self.column(hole.terms, pattern));
                let mut bound = 0.0;
                match pattern
                    .parameters
                    .get(position)
                    .map(|earlier| self.column(earlier.arguments, pattern))
                {
                    Some(old) if !old.iter().zip(new).any(|(old, new)| old == new) => continue,
                    Some(old) => {
                        for (((old, new), &term), (weight, so_far, at_most)) in
                            old.iter().zip(new).zip(terms).zip(self.rows(pattern))
                        {
                            bound += if old == new {
                                weight * hope(so_far + size(term), at_most)
                            } else {
                                0.0
                            };
                        }
                    }
                    None => {
                        for (&argument, (weight, so_far, at_most)) in
                            new.iter().zip(self.rows(pattern))
                        {
                            bound += if argument == NO_FIT {
                                0.0
                            } else {
                                weight * hope(so_far, at_most - size(argument))
                            };
                        }
                    }
                }
                if self.could_pay(bound, pattern) {
                    fillings
                        .push((bound, HoleFilling::Parameter { position, variables, arguments }));
                }
            }
        }
    }

    /// Each match's argument for a parameter that is called on `variables`, or `NO_FIT`.
    fn arguments(
        &mut self,
        pattern: &PartialPattern,
        hole: PatternHole,
        variables: Variables,
    ) -> MatchColumn {
        let passed: Ids =
            outermost_first(variables).map(|index| self.view.arena.variable(index)).collect();
        let takes_only_variables = self.options.refactoring == Refactoring::None;
        if hole.depth == 0 && !hole.is_function && !takes_only_variables {
            return hole.terms;
        }
        let mut work = 0;
        let arguments = self.derive(hole.terms, pattern.rows, |arena, term| {
            let node = arena[term];
            let fits = match node.shape {
                _ if node.free & innermost(hole.depth) & !variables != 0 => false,
                NodeShape::Variable(_) => true,
                // A callback's own lambdas are written out first, and a redex is never split.
                NodeShape::Lambda(_) if variables != 0 || hole.is_function => false,
                _ => !takes_only_variables,
            };
            work += if node.free == 0 { 0 } else { 4 * node.size as usize };
            fits.then(|| arena.abstract_over(term, hole.depth, &passed)).flatten().unwrap_or(NO_FIT)
        });
        self.work += work;
        arguments
    }

    fn fill(
        &mut self,
        mut pattern: PartialPattern,
        hole: PatternHole,
        filling: HoleFilling,
    ) -> Option<PartialPattern> {
        let (rows, arguments) = match filling {
            HoleFilling::Written { keys, key } => {
                let keys = self.column(keys, &pattern);
                (rows_where(keys.len(), |row| keys[row] == key), None)
            }
            HoleFilling::Parameter { position, arguments, .. } => {
                let new = self.column(arguments, &pattern);
                let old = pattern
                    .parameters
                    .get(position)
                    .map_or(new, |earlier| self.column(earlier.arguments, &pattern));
                (
                    rows_where(new.len(), |row| new[row] != NO_FIT && new[row] == old[row]),
                    Some(arguments),
                )
            }
        };
        self.work += pattern.rows as usize / 4;
        let mut extra: SmallVec<[MatchColumn; 2]> = [hole.terms]
            .into_iter()
            .chain(arguments.filter(|&column| column != hole.terms))
            .collect();
        self.select(&mut pattern, &rows, &mut extra);
        let hole = PatternHole { terms: extra[0], ..hole };
        let piece = match filling {
            HoleFilling::Written { key, .. } => self.write(&mut pattern, hole, key),
            HoleFilling::Parameter { position, variables, .. } => {
                self.take_as_parameter(&mut pattern, hole, position, extra[extra.len() - 1]);
                pattern.size += variables.count_ones();
                PatternPiece::Parameter(position as u32, variables)
            }
        };
        self.settle(hole.place, piece);
        (!self.is_redundant(&pattern) && self.is_shared_enough(&pattern)).then_some(pattern)
    }

    fn write(&mut self, pattern: &mut PartialPattern, hole: PatternHole, key: u32) -> PatternPiece {
        let mut open = |child: usize, depth, is_function| {
            let terms =
                self.derive(hole.terms, pattern.rows, |arena, term| match arena[term].shape {
                    NodeShape::Lambda(body) => body,
                    NodeShape::Apply(function, argument) => [function, argument][child],
                    _ => term,
                });
            pattern.holes.push(PatternHole { terms, place: pattern.places, depth, is_function });
            pattern.places += 1;
            pattern.places - 1
        };
        match key {
            LAMBDA => PatternPiece::Lambda(open(0, hole.depth + 1, false)),
            APPLY => {
                let piece =
                    PatternPiece::Apply(open(0, hole.depth, true), open(1, hole.depth, false));
                pattern.size += 1;
                piece
            }
            _ => {
                pattern.fixed += 1;
                PatternPiece::Whole(key - FIRST_LEAF)
            }
        }
    }

    /// Accounts for `hole` being the parameter at `position`.
    fn take_as_parameter(
        &mut self,
        pattern: &mut PartialPattern,
        hole: PatternHole,
        position: usize,
        arguments: MatchColumn,
    ) {
        if position == pattern.parameters.len() {
            pattern.parameters.push(Parameter { arguments, sources: hole.terms });
            pattern.at_most = self.add_sizes(pattern.at_most, -1, arguments, pattern.rows);
        } else {
            pattern.by_repeats = self.add_sizes(pattern.by_repeats, 1, hole.terms, pattern.rows);
        }
    }
}

fn rows_where(rows: usize, keep: impl Fn(usize) -> bool) -> SmallVec<[u32; 64]> {
    let (mut kept, mut count) = (SmallVec::from_elem(0, rows), 0);
    for row in 0..rows {
        kept[count] = row as u32;
        count += usize::from(keep(row));
    }
    kept.truncate(count);
    kept
}
