//! Branch-and-bound search for patterns, which are grown hole by hole over the corpus.
//!
//! The method is that of Stitch (Bowers et al., 2023), except that a hole may use variables that
//! the pattern binds. It then becomes a function parameter (a *callback*), as in `map` and `fold`.
//!
//! The bound is loose where matches are large. So early passes allow few parameters and look only a
//! few leaves ahead, and later ones relax that while work remains. The last pass is exact.

mod branch;
mod finish;
mod partial;
mod refine;
#[cfg(test)]
mod tests;

use dreamcoder_language::Deadline;

use crate::Refactoring;
use crate::arena::{Id, NodeShape};
use crate::view::{CorpusView, Span};
use partial::{PartialPattern, PatternPiece};

const PASSES: [Pass; 5] = [
    Pass { arity: 1, horizon: i32::MAX, reach: 12 },
    Pass { arity: 2, horizon: 3, reach: 12 },
    Pass { arity: usize::MAX, horizon: 3, reach: 12 },
    Pass { arity: usize::MAX, horizon: 8, reach: 12 },
    Pass { arity: usize::MAX, horizon: i32::MAX, reach: i32::MAX },
];
/// Limits that keep a pattern's variables within a bit set, and recursion within the stack.
const MAX_DEPTH: u32 = 16;
const MAX_PIECES: usize = 600;

#[derive(Clone, Copy)]
pub struct PatternOptions {
    pub max_arity: usize,
    pub refactoring: Refactoring,
    /// How many proposals are wanted.
    pub count: usize,
    /// A proposal must gain more than `max(floor, share_of_best * best gain)`.
    pub floor: f64,
    pub share_of_best: f64,
    /// How many matches the search may visit, and the bytes that it may hold them in.
    pub work: usize,
    pub memory: usize,
}

/// A term whose free variables are its parameters, and its estimated gain as an invention.
#[derive(Clone, Copy)]
pub struct PatternProposal {
    pub body: Id,
    pub gain: f64,
    /// A hash of its matches.
    family: u64,
}

/// The inventions with the highest estimated gains, best first.
pub fn propose(
    view: &mut CorpusView,
    options: PatternOptions,
    deadline: &Deadline,
) -> Vec<PatternProposal> {
    let mut search = PatternSearch::new(view, options, deadline);
    let (start, height) = (search.start(), search.columns.len());
    for pass in PASSES {
        search.pass = Pass { arity: pass.arity.min(options.max_arity), ..pass };
        if start.rows > 0 && !search.is_spent() {
            search.grow(start.clone());
            search.columns.truncate(height);
        }
    }
    search.best
}

/// How far one pass of the search looks.
#[derive(Clone, Copy)]
struct Pass {
    arity: usize,
    /// The bound assumes that a match saves at most this many more leaves.
    horizon: i32,
    /// With no parameter left, all holes must be filled with concrete terms. A match counts as 0 in
    /// the bound if it needs more than this many further leaves.
    reach: i32,
}

struct PatternSearch<'a> {
    view: &'a mut CorpusView,
    options: PatternOptions,
    deadline: &'a Deadline,
    /// For each corpus node: the gain per leaf saved there, and (`spans`) the tasks it occurs in.
    weights: Vec<f32>,
    spans: Vec<Span>,
    /// A stack of columns, each with one entry per match of some pattern.
    columns: Vec<u32>,
    /// The filled positions of the current pattern, indexed by `PatternPlace`.
    pieces: Vec<PatternPiece>,
    /// Scratch space with one number per node; all zero between uses.
    sums: Vec<f32>,
    savings: Vec<i32>,
    pass: Pass,
    work: usize,
    next_look_at_clock: usize,
    best: Vec<PatternProposal>,
}

impl<'a> PatternSearch<'a> {
    fn new(view: &'a mut CorpusView, options: PatternOptions, deadline: &'a Deadline) -> Self {
        let nodes = view.arena.len();
        let (mut weights, mut spans) = (vec![0.0; nodes], vec![Span::NONE; nodes]);
        for root in &view.roots {
            weights[root.id as usize] += root.weight as f32;
            spans[root.id as usize] = spans[root.id as usize].and(Span::of(root.task));
        }
        for parent in (0..nodes).rev() {
            for child in view.arena[parent as Id].shape.children() {
                weights[child as usize] += weights[parent];
                spans[child as usize] = spans[child as usize].and(spans[parent]);
            }
        }
        Self {
            view,
            options,
            deadline,
            weights,
            spans,
            columns: Vec::new(),
            pieces: Vec::new(),
            sums: vec![0.0; nodes + branch::FIRST_LEAF as usize],
            savings: vec![0; nodes],
            pass: PASSES[0],
            work: 0,
            next_look_at_clock: 0,
            best: Vec::new(),
        }
    }

    /// The pattern that is one hole. With types, it matches only whole applications of productions.
    fn start(&mut self) -> PartialPattern {
        let arena = &self.view.arena;
        let mut is_whole = vec![!self.view.is_typed; arena.len()];
        for id in 0..arena.len() as Id {
            if let NodeShape::Lambda(whole) | NodeShape::Apply(_, whole) = arena[id].shape {
                is_whole[whole as usize] = true;
            }
        }
        self.view.roots.iter().for_each(|root| is_whole[root.id as usize] = true);
        let is_root = |&id: &Id| {
            let has_fit_head =
                !self.view.is_typed || matches!(arena[arena.head(id)].shape, NodeShape::Leaf(_));
            self.weights[id as usize] > 0.0
                && arena[id].size > 1
                && is_whole[id as usize]
                && has_fit_head
        };
        let roots: Vec<_> = (0..arena.len() as Id).filter(is_root).collect();
        PartialPattern::start(&roots, self)
    }

    fn is_spent(&mut self) -> bool {
        if self.work >= self.next_look_at_clock {
            self.next_look_at_clock = self.work + 100_000;
            if self.deadline.has_passed() {
                self.options.work = 0;
            }
        }
        self.work >= self.options.work
    }

    /// The gain that a new proposal must beat to be kept.
    fn threshold(&self) -> f64 {
        let gain = |rank: usize| self.best.get(rank).map_or(0.0, |proposal| proposal.gain);
        self.options
            .floor
            .max(gain(self.options.count.saturating_sub(1)))
            .max(self.options.share_of_best * gain(0))
    }
}
