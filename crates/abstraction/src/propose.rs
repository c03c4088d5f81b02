//! Finding the next invention: two proposers and one judge.

use std::cmp::Reverse;

use dreamcoder_language::Term;
use rayon::prelude::*;

use crate::corpus::Corpus;
use crate::improve::is_wrapper;
use crate::objective::Objective;
use crate::spaces::Refactorings;
use crate::view::{Sample, View};
use crate::{Compressor, Refactoring, SpaceSize, patterns};

/// A corpus gets the pattern search of one with this many more distinct subterms.
const EXTRA_SUBTERMS: usize = 1000;
/// Under the size objective, patterns are sought in a sample of at least this many leaves. That is
/// quicker, and samples differ, which leads exchanges to better libraries.
const SAMPLE_LEAVES: usize = 2000;
/// Under the size objective a predicted gain is close to the real one, so a proposal must promise
/// this share of the best one's, and a replacement this share of what it has to make up.
const CLOSE_ENOUGH: f64 = 0.75;
/// About the nodes that one and two steps of inverse β-reduction take for each subterm.
const NODES_PER_SUBTERM: [usize; 2] = [50, 300];
/// About the bytes that a copy of the corpus takes for each subterm, and a version space for each node.
const BYTES_PER_NODE: usize = 120;
/// The copies of the corpus that are kept, beside two for each thread that judges.
const KEPT_COPIES: usize = 4;

pub struct Proposer<'a> {
    compressor: &'a Compressor,
    /// How many samples have been drawn, and how many times larger than at first they are.
    samples: usize,
    enlargement: usize,
    pub first_space: Option<SpaceSize>,
    spaces_won: bool,
}

impl<'a> Proposer<'a> {
    pub fn new(compressor: &'a Compressor) -> Self {
        Self { compressor, samples: 0, enlargement: 1, first_space: None, spaces_won: true }
    }

    /// `corpus` with the best invention, if one pays. Version spaces cost far more than patterns, so
    /// they propose when the patterns have run out. Where two steps fit, they also propose from the
    /// start, for as long as they win.
    pub fn addition<'p>(&mut self, corpus: &Corpus<'p>) -> Option<Corpus<'p>> {
        let count = self.compressor.settings.proposals;
        let mut by_patterns = self.by_patterns(corpus, count, 0.0);
        while by_patterns.is_none()
            && self.stride(corpus) > 1
            && !self.compressor.deadline.has_passed()
        {
            self.enlargement *= 4;
            by_patterns = self.by_patterns(corpus, count, 0.0);
        }
        let by_spaces = (self.spaces_won || by_patterns.is_none())
            .then(|| self.by_spaces(corpus, NODES_PER_SUBTERM[usize::from(by_patterns.is_some())]))
            .flatten();
        self.spaces_won =
            by_spaces.as_ref().map(Corpus::rank) > by_patterns.as_ref().map(Corpus::rank);
        if self.spaces_won { by_spaces } else { by_patterns }
    }

    /// `corpus` with the best invention that may make up for a `loss`.
    pub fn replacement<'p>(&mut self, corpus: &Corpus<'p>, loss: f64) -> Option<Corpus<'p>> {
        self.by_patterns(
            corpus,
            self.compressor.settings.proposals.div_ceil(2),
            CLOSE_ENOUGH * loss.max(0.0),
        )
    }

    /// How many threads can judge proposals within half the memory.
    pub fn judges(&self, corpus: &Corpus<'_>) -> usize {
        let copies =
            self.compressor.memory / 2 / (BYTES_PER_NODE * corpus.rewriter.arena.len()).max(1);
        (copies.saturating_sub(KEPT_COPIES) / 2).min(rayon::current_num_threads())
    }

    fn by_patterns<'p>(
        &mut self,
        corpus: &Corpus<'p>,
        count: usize,
        floor: f64,
    ) -> Option<Corpus<'p>> {
        let Compressor { settings, refactoring, pattern_work, deadline, memory, .. } =
            self.compressor;
        self.samples += 1;
        let mut view =
            View::of(corpus, Sample { stride: self.stride(corpus), number: self.samples });
        let options = patterns::Options {
            max_arity: settings.max_arity,
            refactoring: *refactoring,
            count,
            floor,
            share_of_best: if let Objective::Size(_) = corpus.problem.objective {
                CLOSE_ENOUGH
            } else {
                0.0
            },
            work: pattern_work.saturating_mul(EXTRA_SUBTERMS + view.arena.len()),
            memory: memory / 4,
        };
        let proposals = patterns::propose(&mut view, options, deadline);
        self.judge(corpus, proposals.iter().map(|proposal| view.invention(proposal.body)).collect())
    }

    fn by_spaces<'p>(
        &mut self,
        corpus: &Corpus<'p>,
        nodes_per_subterm: usize,
    ) -> Option<Corpus<'p>> {
        let Compressor { settings, refactoring, steps, max_nodes, deadline, memory, .. } =
            self.compressor;
        let max_nodes = (memory / 4 / BYTES_PER_NODE).min(*max_nodes);
        (*refactoring == Refactoring::Full && *steps > 0 && corpus.size() < max_nodes / 4)
            .then_some(())?;
        let mut view = View::of(corpus, Sample::ALL);
        (view.arena.len() < max_nodes / nodes_per_subterm).then_some(())?;
        let refactorings = Refactorings::of(&mut view, *steps, max_nodes, deadline);
        self.first_space = self.first_space.or_else(|| Some(refactorings.size()));
        let bodies = refactorings.candidates(&mut view, settings.proposals.div_ceil(2), deadline);
        self.judge(corpus, bodies.into_iter().map(|body| view.invention(body)).collect())
    }

    /// `corpus` with the best of `bodies` as an invention, if one pays. A tie goes to the earlier.
    fn judge<'p>(&self, corpus: &Corpus<'p>, mut bodies: Vec<Term>) -> Option<Corpus<'p>> {
        bodies.retain(|body| {
            body.strip_lambdas().0 <= self.compressor.settings.max_arity && !is_wrapper(body)
        });
        let share = bodies.len().div_ceil(self.judges(corpus).max(1)).max(1);
        let bodies = bodies
            .par_iter()
            .enumerate()
            .with_min_len(share)
            .filter(|_| !self.compressor.deadline.has_passed());
        let if_better = |body| corpus.with(body).filter(|with| with.rank() > corpus.rank());
        if let (Objective::Size(price), None) = (corpus.problem.objective, &corpus.problem.base) {
            let mut sized: Vec<_> =
                bodies.map(|(_, body)| (corpus.size_with(body, price), body)).collect();
            sized.sort_by(|a, b| a.0.total_cmp(&b.0));
            return sized
                .into_iter()
                .take_while(|&(size, _)| size < -corpus.score)
                .find_map(|(_, body)| if_better(body));
        }
        let paying = bodies.filter_map(|(position, body)| Some((position, if_better(body)?)));
        paying
            .max_by_key(|(position, with)| (with.rank(), Reverse(*position)))
            .map(|(_, with)| with)
    }

    /// One in how many programs a sample has.
    fn stride(&self, corpus: &Corpus<'_>) -> usize {
        let wanted = SAMPLE_LEAVES.max(10 * corpus.size().isqrt()) * self.enlargement;
        match corpus.problem.objective {
            Objective::Size(_) => (corpus.size() / wanted)
                .clamp(1, corpus.programs.len().div_ceil(8 * self.enlargement).max(1)),
            Objective::Posterior(_) => 1,
        }
    }
}
