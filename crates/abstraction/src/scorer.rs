//! Choosing among proposals by the objective itself, on the rewritten corpus.
//!
//! Scoring rewrites the whole corpus, and rounds repeat proposals, so gains are cached. A proposal
//! is rescored only if `cached gain + growth of its estimate + DRIFT` beats the best so far.

use std::cmp::Reverse;
use std::sync::mpsc;

use dreamcoder_language::Term;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::Compressor;
use crate::corpus::IndexedCorpus;
use crate::improve::is_wrapper;
use crate::objective::CompressionObjective;

/// The batch size for rescoring. It is fixed, so that results do not depend on the thread count.
const WAVE: usize = 8;
/// The nats by which a true gain may have grown although the proposer's estimate has not.
const DRIFT: f64 = 5.0;
/// Approximate bytes per subterm of a copy of the corpus, and per node of a version space.
pub const BYTES_PER_NODE: usize = 120;
/// The copies of the corpus that are kept, besides two for each scoring thread.
const KEPT_COPIES: usize = 4;

/// The body of an invention, and the gain that its proposer expects, if it can tell.
pub type Proposal = (Term, Option<f64>);

pub struct CandidateScorer<'a> {
    compressor: &'a Compressor,
    /// For each body, when it was last scored: the proposer's estimate and the true gain.
    verdicts: HashMap<Term, [f64; 2]>,
}

impl<'a> CandidateScorer<'a> {
    pub fn new(compressor: &'a Compressor) -> Self {
        Self { compressor, verdicts: HashMap::default() }
    }

    /// How many threads can score proposals within half the memory limit.
    pub fn threads(&self, corpus: &IndexedCorpus<'_>) -> usize {
        let copies =
            self.compressor.memory / 2 / (BYTES_PER_NODE * corpus.rewriter.arena.len()).max(1);
        (copies.saturating_sub(KEPT_COPIES) / 2).min(rayon::current_num_threads())
    }

    /// `corpus` with the best of `proposals`, if one raises the objective. Proposals that are
    /// unlikely to gain `needed` may be skipped.
    pub fn best<'p>(
        &mut self,
        corpus: &IndexedCorpus<'p>,
        mut proposals: Vec<Proposal>,
        needed: f64,
    ) -> Option<IndexedCorpus<'p>> {
        proposals.retain(|(body, _)| {
            body.strip_lambdas().0 <= self.compressor.settings.max_arity && !is_wrapper(body)
        });
        match (corpus.problem.objective, &corpus.problem.base) {
            (CompressionObjective::Size(price), None) => self.smallest(corpus, &proposals, price),
            _ => self.highest(corpus, proposals, needed),
        }
    }

    /// Picks by predicted size, which for untyped programs needs no rewriting.
    fn smallest<'p>(
        &self,
        corpus: &IndexedCorpus<'p>,
        proposals: &[Proposal],
        price: f64,
    ) -> Option<IndexedCorpus<'p>> {
        let mut sized: Vec<_> = self
            .in_time(corpus, proposals)
            .map(|(_, (body, _))| (corpus.size_with(body, price), body))
            .collect();
        sized.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut paying = sized.into_iter().take_while(|&(size, _)| size < -corpus.score);
        paying.find_map(|(_, body)| corpus.with(body).filter(|with| with.rank() > corpus.rank()))
    }

    /// Scores proposals in batches, highest bound first. A tie goes to the one scored first.
    fn highest<'p>(
        &mut self,
        corpus: &IndexedCorpus<'p>,
        mut proposals: Vec<Proposal>,
        needed: f64,
    ) -> Option<IndexedCorpus<'p>> {
        proposals.sort_by(|a, b| self.hope(b).total_cmp(&self.hope(a)));
        let (mut best, mut waiting) = (None::<IndexedCorpus<'p>>, &proposals[..]);
        loop {
            let bar = best.as_ref().map_or(0.0, |best| best.score - corpus.score).max(needed);
            let [new, hopeful] = [f64::MAX, bar]
                .map(|bar| waiting.iter().take_while(|proposal| self.hope(proposal) > bar).count());
            let Some(wave @ [_, ..]) = waiting.split_off(..hopeful.min(new.max(WAVE))) else {
                return best;
            };
            let rank = best.as_ref().unwrap_or(corpus).rank();
            best = self.winner(corpus, wave).filter(|winner| winner.rank() > rank).or(best);
        }
    }

    /// `corpus` with the best of the batch `wave`, even if that is a loss. Caches the gains.
    fn winner<'p>(
        &mut self,
        corpus: &IndexedCorpus<'p>,
        wave: &[Proposal],
    ) -> Option<IndexedCorpus<'p>> {
        let (sender, gains) = mpsc::channel();
        let scored = self.in_time(corpus, wave).filter_map(|(position, (body, promise))| {
            let with = corpus.with(body);
            let gain = with.as_ref().map_or(f64::MIN, |with| with.score - corpus.score);
            promise.and_then(|promise| sender.send((body.clone(), [promise, gain])).ok());
            Some((position, with?))
        });
        let winner = scored.max_by_key(|(position, with)| (with.rank(), Reverse(*position)));
        self.verdicts.extend(gains.try_iter());
        winner.map(|(_, with)| with)
    }

    /// A heuristic upper bound on a proposal's gain; infinite if no gain is cached.
    fn hope(&self, (body, promise): &Proposal) -> f64 {
        let earlier = promise.zip(self.verdicts.get(body));
        earlier.map_or(f64::INFINITY, |(now, [then, gain])| gain + (now - then).max(0.0) + DRIFT)
    }

    /// The numbered `proposals`, on as many threads as there is memory for, until the deadline.
    fn in_time<'s>(
        &'s self,
        corpus: &IndexedCorpus<'_>,
        proposals: &'s [Proposal],
    ) -> impl ParallelIterator<Item = (usize, &'s Proposal)> + use<'s, 'a> {
        let share = proposals.len().div_ceil(self.threads(corpus).max(1)).max(1);
        let numbered = proposals.par_iter().enumerate().with_min_len(share);
        numbered.filter(|_| !self.compressor.deadline.has_passed())
    }
}
