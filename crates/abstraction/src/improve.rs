//! Local search over libraries: greedily add inventions, then try to exchange each for a better.

use std::cmp::Reverse;

use dreamcoder_language::Term;

use crate::arena::Leaf;
use crate::corpus::IndexedCorpus;
use crate::propose::Proposer;
use crate::{Compressor, Limit, SpaceSize};

/// How often every new invention is offered for exchange, at most.
const EXCHANGE_PASSES: usize = 3;

pub struct Improver<'a> {
    compressor: &'a Compressor,
    proposer: Proposer<'a>,
    limit: Option<Limit>,
}

impl<'a> Improver<'a> {
    /// Returns the best corpus found, any limit reached, and the size of the first version space.
    pub fn run<'p>(
        compressor: &'a Compressor,
        corpus: IndexedCorpus<'p>,
    ) -> (IndexedCorpus<'p>, Option<Limit>, Option<SpaceSize>) {
        let mut improver = Self { compressor, proposer: Proposer::new(compressor), limit: None };
        let corpus = improver.improved(corpus);
        (corpus, improver.limit, improver.proposer.first_space)
    }

    fn improved<'p>(&mut self, mut corpus: IndexedCorpus<'p>) -> IndexedCorpus<'p> {
        if self.has_stopped(&corpus) {
            return corpus;
        }
        corpus = self.grown(tidied(corpus));
        for _ in 0..EXCHANGE_PASSES {
            let before = corpus.rank();
            corpus = self.exchanged(corpus);
            if corpus.rank() == before {
                break;
            }
            corpus = self.grown(corpus);
        }
        if !self.has_stopped(&corpus) {
            corpus = self.pruned(tidied(corpus));
        }
        cleaned(corpus)
    }

    /// Adds the best invention for as long as one raises the objective.
    fn grown<'p>(&mut self, mut corpus: IndexedCorpus<'p>) -> IndexedCorpus<'p> {
        while new_leaves(&corpus).len() < self.compressor.settings.max_inventions
            && !self.has_stopped(&corpus)
            && let Some(better) = self.proposer.addition(&corpus)
        {
            corpus = better;
        }
        self.has_stopped(&corpus);
        corpus
    }

    /// An early greedy choice may be poor given later ones. So each new invention is removed in
    /// turn and the best replacement is sought; the exchange is kept if it raises the objective.
    fn exchanged<'p>(&mut self, mut corpus: IndexedCorpus<'p>) -> IndexedCorpus<'p> {
        for leaf in new_leaves(&corpus) {
            if !self.has_stopped(&corpus)
                && let Some(smaller) = corpus.without(leaf)
            {
                let other = self
                    .proposer
                    .replacement(&smaller, corpus.score - smaller.score)
                    .unwrap_or(smaller);
                corpus = if other.rank() > corpus.rank() { other } else { corpus };
            }
        }
        corpus
    }

    /// Inlines the inventions that do not raise the objective, the worst first.
    fn pruned<'p>(&mut self, mut corpus: IndexedCorpus<'p>) -> IndexedCorpus<'p> {
        let in_time = corpus.free_members().take_while(|_| !self.compressor.deadline.has_passed());
        let mut unpaid: Vec<_> = in_time
            .filter_map(|member| Some((corpus.without(member.leaf)?.rank(), member.leaf)))
            .collect();
        unpaid.retain(|&(rank, _)| rank >= corpus.rank());
        unpaid.sort_by_key(|&(rank, _)| Reverse(rank));
        for (_, leaf) in unpaid {
            if !self.has_stopped(&corpus) {
                corpus = corpus
                    .without(leaf)
                    .filter(|simpler| simpler.rank() >= corpus.rank())
                    .unwrap_or(corpus);
            }
        }
        corpus
    }

    fn has_stopped(&mut self, corpus: &IndexedCorpus<'_>) -> bool {
        let time = self.compressor.deadline.has_passed().then_some(Limit::Time);
        let memory = (self.proposer.scorer.threads(corpus) == 0).then_some(Limit::Memory);
        self.limit = self.limit.or(time).or(memory);
        self.limit.is_some()
    }
}

/// Whether `body` only renames one production, perhaps with its arguments in another order.
pub fn is_wrapper(body: &Term) -> bool {
    let (head, arguments) = body.strip_lambdas().1.spine();
    let is_parameter = |(position, argument): (usize, &Term)| {
        matches!(argument, Term::Variable(_)) && !arguments[..position].contains(argument)
    };
    matches!(head, Term::Primitive(_) | Term::Invention(_))
        && arguments.iter().enumerate().all(is_parameter)
}

fn new_leaves(corpus: &IndexedCorpus<'_>) -> Vec<Leaf> {
    corpus.members.iter().filter(|member| member.is_new).map(|member| member.leaf).collect()
}

fn tidied(corpus: IndexedCorpus<'_>) -> IndexedCorpus<'_> {
    corpus.tidied().filter(|tidy| tidy.rank() > corpus.rank()).unwrap_or(corpus)
}

/// Inlines the inventions that rewriting has turned into wrappers, even at a loss.
fn cleaned(mut corpus: IndexedCorpus<'_>) -> IndexedCorpus<'_> {
    loop {
        let cleaner = corpus
            .free_members()
            .filter(|member| is_wrapper(&member.body.form))
            .find_map(|member| corpus.without(member.leaf));
        match cleaner {
            Some(cleaner) => corpus = cleaner,
            None => return corpus,
        }
    }
}
