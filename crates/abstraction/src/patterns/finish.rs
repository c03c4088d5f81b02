//! From a pattern without holes to proposals.

use dreamcoder_language::fingerprint;

use super::partial::{PartialPattern, PatternPiece, PatternPlace};
use super::refine::refinements;
use super::{PatternProposal, PatternSearch};
use crate::arena::{Id, Ids, NodeShape, outermost_first};

/// How many proposals may have the same matches.
const VARIANTS: usize = 3;

impl PatternSearch<'_> {
    pub(super) fn finish(&mut self, pattern: &PartialPattern) {
        let roots = self.column(pattern.roots, pattern);
        let family = fingerprint(roots);
        let weights: Vec<_> =
            roots.iter().map(|&root| f64::from(self.weights[root as usize])).collect();
        let savings = self
            .column(pattern.at_most, pattern)
            .iter()
            .map(|&saving| f64::from((saving as i32).max(0)));
        let bound: f64 = savings.zip(&weights).map(|(saving, weight)| saving * weight).sum();
        if bound - self.view.price(pattern.size) <= self.threshold() {
            return;
        }
        let mut saving = self.saving(pattern);
        let mut passed = vec![None; pattern.parameters.len()];
        self.offer(&passed, saving, family);

        // Greedily choose, for each function parameter in turn, the best terms to call it on.
        for (position, parameter) in pattern.parameters.iter().enumerate() {
            let Some(count) = self.variables_passed(0, position as u32).filter(|&count| count > 0)
            else {
                continue;
            };
            let callbacks: Vec<_> = self
                .column(parameter.arguments, pattern)
                .iter()
                .copied()
                .zip(weights.iter().copied())
                .collect();
            self.work += 32 * callbacks.len();
            let mut best = (0.0, None);
            for (terms, saved) in refinements(&callbacks, count, &mut self.view.arena) {
                passed[position] = Some(terms.clone());
                let gain = self.offer(&passed, saving + saved, family ^ 1);
                best = if gain > best.0 { (gain, Some((terms, saved))) } else { best };
            }
            saving += best.1.as_ref().map_or(0.0, |(_, saved)| *saved);
            passed[position] = best.1.map(|(terms, _)| terms);
        }
    }

    /// The weighted leaves saved over the corpus, by dynamic programming, as matches may overlap.
    fn saving(&mut self, pattern: &PartialPattern) -> f64 {
        let entry = |column: u32, row: usize| self.columns[column as usize + row];
        let (first, mut row) = (entry(pattern.roots, 0) as usize, 0);
        for id in first..self.savings.len() {
            let mut saved = match self.view.arena[id as Id].shape {
                NodeShape::Lambda(body) => self.savings[body as usize],
                NodeShape::Apply(f, x) => self.savings[f as usize] + self.savings[x as usize],
                _ => 0,
            };
            if row < pattern.rows as usize && entry(pattern.roots, row) as usize == id {
                let inside = pattern
                    .parameters
                    .iter()
                    .map(|parameter| self.savings[entry(parameter.sources, row) as usize]);
                saved = saved.max(entry(pattern.at_most, row) as i32 + inside.sum::<i32>());
                row += 1;
            }
            self.savings[id] = saved;
        }
        self.work += (self.savings.len() - first) / 8;
        let total = self
            .view
            .roots
            .iter()
            .map(|root| root.weight * f64::from(self.savings[root.id as usize]))
            .sum();
        self.savings[first..].fill(0);
        total
    }

    /// Keeps the pattern, with callbacks called on `passed`, if among the best. Returns its gain.
    fn offer(&mut self, passed: &[Option<Ids>], saving: f64, family: u64) -> f64 {
        let body = self.build(0, 0, passed);
        let gain = saving - self.view.price(self.view.arena[body].size);
        let last_variant =
            (0..self.best.len()).filter(|&i| self.best[i].family == family).nth(VARIANTS - 1);
        let is_known = self.best.iter().any(|known| known.body == body);
        if !is_known && gain > last_variant.map_or(self.threshold(), |last| self.best[last].gain) {
            last_variant.map(|last| self.best.remove(last));
            let rank = self.best.partition_point(|proposal| proposal.gain >= gain);
            self.best.insert(rank, PatternProposal { body, gain, family });
            self.best.truncate(self.options.count);
        }
        gain
    }

    /// The fewest variables that the parameter at `position` is called on.
    fn variables_passed(&self, place: PatternPlace, position: u32) -> Option<u32> {
        match self.pieces[place as usize] {
            PatternPiece::Whole(_) => None,
            PatternPiece::Lambda(body) => self.variables_passed(body, position),
            PatternPiece::Apply(f, x) => {
                [f, x].into_iter().filter_map(|part| self.variables_passed(part, position)).min()
            }
            PatternPiece::Parameter(other, variables) => {
                (other == position).then_some(variables.count_ones())
            }
        }
    }

    fn build(&mut self, place: PatternPlace, depth: u32, passed: &[Option<Ids>]) -> Id {
        let shape = match self.pieces[place as usize] {
            PatternPiece::Whole(term) => return term,
            PatternPiece::Lambda(body) => NodeShape::Lambda(self.build(body, depth + 1, passed)),
            PatternPiece::Apply(f, x) => {
                NodeShape::Apply(self.build(f, depth, passed), self.build(x, depth, passed))
            }
            PatternPiece::Parameter(position, variables) => {
                let (arena, variables): (_, Ids) =
                    (&mut self.view.arena, outermost_first(variables).collect());
                let mut own = |index: u32| variables[variables.len() - 1 - index as usize];
                let arguments: Ids = match &passed[position as usize] {
                    Some(terms) => terms.iter().map(|&term| arena.rename(term, &mut own)).collect(),
                    None => variables.iter().map(|&index| arena.variable(index)).collect(),
                };
                let head = arena.variable(depth + position);
                return arena.apply(head, &arguments);
            }
        };
        self.view.arena.node(shape)
    }
}
