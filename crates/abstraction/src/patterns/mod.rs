//! Pattern search: growing patterns hole by hole over the corpus, pruned by a bound on the saving.
//!
//! The method is that of Stitch (Bowers et al., POPL 2023), except that a hole may use the pattern's
//! own variables. It then becomes a function parameter, which is how `map` and `fold` are found.
//!
//! The bound is loose where matches are large. So the search first takes few parameters and looks only
//! a few leaves ahead, and then more while its work lasts. A search that ends its last pass is exact.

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
/// Patterns stay within the variables that a bit set tells apart, and within the stack.
const MAX_DEPTH: u32 = 16;
const MAX_PIECES: usize = 600;

#[derive(Clone, Copy)]
pub struct PatternOptions {
    pub max_arity: usize,
    pub refactoring: Refactoring,
    /// How many proposals are wanted.
    pub count: usize,
    /// What a proposal must gain at least, outright and as a share of the best one's gain.
    pub floor: f64,
    pub share_of_best: f64,
    /// How many matches the search may visit, and the bytes that it may hold them in.
    pub work: usize,
    pub memory: usize,
}

/// A term whose free variables are its parameters, and about what it gains as an invention.
#[derive(Clone, Copy)]
pub struct PatternProposal {
    pub body: Id,
    pub gain: f64,
    /// A hash of its matches.
    family: u64,
}

/// The inventions that promise the most, best first.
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
    /// How many more leaves a match is hoped to save.
    horizon: i32,
    /// With no parameter left, the holes of a match must be written out. It is given up if they
    /// hold more leaves than this.
    reach: i32,
}

struct PatternSearch<'a> {
    view: &'a mut CorpusView,
    options: PatternOptions,
    deadline: &'a Deadline,
    /// For each node of the corpus: what saving a leaf of it gains, and the tasks that it is in.
    weights: Vec<f32>,
    spans: Vec<Span>,
    /// A stack of columns, each with one entry per match of some pattern.
    columns: Vec<u32>,
    /// What is settled in the present pattern, by its place.
    pieces: Vec<PatternPiece>,
    /// Room for one number per node; all zero between uses.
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

    /// What a proposal must gain.
    fn threshold(&self) -> f64 {
        let gain = |rank: usize| self.best.get(rank).map_or(0.0, |proposal| proposal.gain);
        self.options
            .floor
            .max(gain(self.options.count.saturating_sub(1)))
            .max(self.options.share_of_best * gain(0))
    }
}
