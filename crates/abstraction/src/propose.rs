//! Finding the next invention: two proposers and one [scorer](crate::scorer).

use crate::corpus::IndexedCorpus;
use crate::objective::CompressionObjective;
use crate::scorer::{BYTES_PER_NODE, CandidateScorer};
use crate::spaces::Refactorings;
use crate::view::{CorpusView, Sample};
use crate::{Compressor, Refactoring, SpaceSize, patterns};

/// The pattern search's work budget is `pattern_work * (distinct subterms + EXTRA_SUBTERMS)`.
const EXTRA_SUBTERMS: usize = 1000;
/// Under the size objective, patterns are sought in a sample of at least this many leaves. That is
/// quicker, and samples differ, which leads exchanges to better libraries.
const SAMPLE_LEAVES: usize = 2000;
/// A pattern's predicted gain must reach this share of the loss that a replacement has to make up
/// and, under the size objective, where predictions are accurate, of the best predicted gain.
const CLOSE_ENOUGH: f64 = 0.75;
/// About the nodes that one and two steps of inverse β-reduction take for each subterm.
const NODES_PER_SUBTERM: [usize; 2] = [50, 300];

pub struct Proposer<'a> {
    compressor: &'a Compressor,
    pub scorer: CandidateScorer<'a>,
    /// How many samples have been drawn. `enlargement` multiplies the size of later ones.
    samples: usize,
    enlargement: usize,
    pub first_space: Option<SpaceSize>,
    spaces_won: bool,
}

impl<'a> Proposer<'a> {
    pub fn new(compressor: &'a Compressor) -> Self {
        let scorer = CandidateScorer::new(compressor);
        Self { compressor, scorer, samples: 0, enlargement: 1, first_space: None, spaces_won: true }
    }

    /// `corpus` with the best invention, if one raises the objective. Version spaces cost far more
    /// than patterns, so they are used once patterns find nothing. If two inverse β steps fit the
    /// node cap, they are also used from the first round, for as long as they beat patterns.
    pub fn addition<'p>(&mut self, corpus: &IndexedCorpus<'p>) -> Option<IndexedCorpus<'p>> {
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
        self.spaces_won = by_spaces.as_ref().map(IndexedCorpus::rank)
            > by_patterns.as_ref().map(IndexedCorpus::rank);
        if self.spaces_won { by_spaces } else { by_patterns }
    }

    /// `corpus` with the best invention that may make up for a `loss`.
    pub fn replacement<'p>(
        &mut self,
        corpus: &IndexedCorpus<'p>,
        loss: f64,
    ) -> Option<IndexedCorpus<'p>> {
        self.by_patterns(corpus, self.compressor.settings.proposals.div_ceil(2), loss.max(0.0))
    }

    fn by_patterns<'p>(
        &mut self,
        corpus: &IndexedCorpus<'p>,
        count: usize,
        needed: f64,
    ) -> Option<IndexedCorpus<'p>> {
        let Compressor { settings, refactoring, pattern_work, deadline, memory, .. } =
            self.compressor;
        self.samples += 1;
        let mut view =
            CorpusView::of(corpus, Sample { stride: self.stride(corpus), number: self.samples });
        let options = patterns::PatternOptions {
            max_arity: settings.max_arity,
            refactoring: *refactoring,
            count,
            floor: CLOSE_ENOUGH * needed,
            share_of_best: if let CompressionObjective::Size(_) = corpus.problem.objective {
                CLOSE_ENOUGH
            } else {
                0.0
            },
            work: pattern_work.saturating_mul(EXTRA_SUBTERMS + view.arena.len()),
            memory: memory / 4,
        };
        let proposals = patterns::propose(&mut view, options, deadline);
        let proposals =
            proposals.iter().map(|found| (view.invention(found.body), Some(found.gain)));
        self.scorer.best(corpus, proposals.collect(), needed)
    }

    fn by_spaces<'p>(
        &mut self,
        corpus: &IndexedCorpus<'p>,
        nodes_per_subterm: usize,
    ) -> Option<IndexedCorpus<'p>> {
        let Compressor { settings, refactoring, steps, max_nodes, deadline, memory, .. } =
            self.compressor;
        let max_nodes = (memory / 4 / BYTES_PER_NODE).min(*max_nodes);
        (*refactoring == Refactoring::Full && *steps > 0 && corpus.size() < max_nodes / 4)
            .then_some(())?;
        let mut view = CorpusView::of(corpus, Sample::ALL);
        (view.arena.len() < max_nodes / nodes_per_subterm).then_some(())?;
        let refactorings = Refactorings::of(&mut view, *steps, max_nodes, deadline);
        self.first_space = self.first_space.or_else(|| Some(refactorings.size()));
        let bodies = refactorings.candidates(&mut view, settings.proposals.div_ceil(2), deadline);
        let proposals = bodies.into_iter().map(|body| (view.invention(body), None));
        self.scorer.best(corpus, proposals.collect(), 0.0)
    }

    /// The `n` for which a sample takes every `n`th program.
    fn stride(&self, corpus: &IndexedCorpus<'_>) -> usize {
        let wanted = SAMPLE_LEAVES.max(10 * corpus.size().isqrt()) * self.enlargement;
        match corpus.problem.objective {
            CompressionObjective::Size(_) => (corpus.size() / wanted)
                .clamp(1, corpus.programs.len().div_ceil(8 * self.enlargement).max(1)),
            CompressionObjective::Posterior(_) => 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use dreamcoder_search::Domain;
    use std::sync::Arc;

    use dreamcoder_domains::List;
    use dreamcoder_language::{Grammar, Type, random};

    use super::*;
    use crate::Frontier;
    use crate::problem::Problem;

    /// Tasks whose one program is a random variation of one of four others.
    fn variations(grammar: &Grammar, seed: u64) -> Vec<Frontier> {
        let (mut random, request): (_, Type) =
            (random(seed, &[]), "list(int) -> int".parse().unwrap());
        let samples = std::iter::repeat_with(|| grammar.sample(&request, 16, &mut random));
        let themes: Vec<_> =
            samples.flatten().filter(|(term, _)| term.size() > 9).take(4).collect();
        let varied = themes
            .iter()
            .cycle()
            .filter_map(|(theme, _)| grammar.vary(theme, &request, 5, &mut random));
        let task = |program| Frontier { request: request.clone(), programs: vec![(program, 0.0)] };
        varied.take(60).map(task).collect()
    }

    /// A new proposer has no cached gains, so it scores every proposal. The bound on a cached gain
    /// is a heuristic, so a proposer with a cache may pick a close second.
    #[test]
    fn passing_over_proposals_gains_almost_as_much_as_judging_all() {
        let (compressor, library) = (Compressor::default(), List.library().unwrap());
        let (grammar, mut later_rounds) = (Grammar::uniform(Arc::new(library.clone())), 0);
        for seed in 0..8 {
            let problem = Problem {
                objective: CompressionObjective::Posterior(&compressor.settings),
                base: Some(library.clone()),
                given: Vec::new(),
                tasks: variations(&grammar, seed),
                allows_third_order: false,
            };
            let (mut corpus, mut remembering) =
                (IndexedCorpus::new(&problem), Proposer::new(&compressor));
            let (mut possible, mut gained) = (0.0, 0.0);
            for round in 0.. {
                let [plain, fast] = [&mut Proposer::new(&compressor), &mut remembering]
                    .map(|proposer| proposer.by_patterns(&corpus, 64, 0.0));
                possible += plain.map_or(0.0, |with| with.score - corpus.score);
                let Some(better) = fast else { break };
                gained += better.score - corpus.score;
                corpus = better;
                later_rounds += usize::from(round > 0);
            }
            assert!(gained > 0.99 * possible, "seed {seed}: {gained} of {possible}");
        }
        assert!(later_rounds >= 16, "{later_rounds}");
    }
}
