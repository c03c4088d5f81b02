//! Abstraction sleep: growing the library that best compresses the solutions found so far.
//!
//! The objective is the paper's Equation 4:
//!
//! Σ over tasks of ln Σ over the beam of P[task | ρ] P[ρ | D, θ] − λ Σ size of productions − |θ|
//!
//! A pattern search proposes inventions by the leaves they would save. The objective judges the
//! best of them, with types, on the rewritten beams.

mod arena;
mod corpus;
mod pattern;
mod propose;
mod rewrite;

use dreamcoder_language::{Beam, Deadline, Grammar, Invention, Library};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use corpus::Corpus;

/// Of the proposals that pay, this many are tried again before the next pattern search.
const REUSED_PROPOSALS: usize = 12;

/// The constants of the objective, and the limits of the search for inventions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// λ: the nats that each leaf of an invention costs.
    pub structure_penalty: f64,
    /// The nats that each weight costs.
    pub aic: f64,
    /// The strength of the prior on weights.
    pub pseudo_count: f64,
    /// The most parameters of an invention.
    pub max_arity: usize,
    /// The most inventions that one sleep adds.
    pub max_inventions: usize,
    /// How many proposals the objective judges in each round.
    pub proposals: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            structure_penalty: 1.5,
            aic: 1.0,
            pseudo_count: 30.0,
            max_arity: 3,
            max_inventions: 20,
            proposals: 64,
        }
    }
}

/// The result of a sleep.
#[derive(Clone, Debug)]
pub struct Compressed {
    /// The new library with its re-estimated weights.
    pub grammar: Grammar,
    /// The beams, rewritten in it.
    pub beams: Vec<Beam>,
    /// The value of the objective.
    pub score: f64,
}

/// Only re-estimates the weights of `library` on `beams`.
pub fn reestimate(library: &Library, beams: &[Beam], settings: &Settings) -> Compressed {
    Corpus::new(library, beams, settings).finish()
}

/// Rewrites `beams` with the inventions of `library`, adds inventions while that raises the
/// objective, and inlines those that no longer pay. When the `deadline` passes, it returns the best
/// so far; otherwise the result does not depend on the number of threads.
pub fn compress(
    library: &Library,
    beams: &[Beam],
    settings: &Settings,
    deadline: &Deadline,
) -> Compressed {
    let tidy = |corpus| if deadline.has_passed() { corpus } else { Corpus::tidied(corpus) };
    let mut corpus = tidy(Corpus::new(library, beams, settings));
    let (mut added, mut proposals) = (0, Vec::new());
    while added < settings.max_inventions && !deadline.has_passed() {
        let is_fresh = proposals.is_empty();
        if is_fresh {
            proposals = propose::inventions(&corpus, deadline);
        }
        // Ties go by the text of the inventions.
        proposals.sort_by_cached_key(|invention: &Invention| invention.body().to_string());
        let mut paying =
            improvements(&corpus, proposals, deadline, |invention| corpus.with(invention));
        proposals = paying.iter().skip(1).take(REUSED_PROPOSALS).cloned().collect();
        paying.truncate(1);
        match paying.pop().and_then(|best| corpus.with(&best)) {
            Some(better) => (corpus, added) = (better, added + 1),
            None if is_fresh => break,
            None => {}
        }
    }

    corpus = tidy(corpus);
    let names = corpus.library().inventions().map(|(name, _)| name.to_owned()).collect();
    for unpaid in improvements(&corpus, names, deadline, |name| corpus.without(name)) {
        let simpler = (!deadline.has_passed()).then(|| corpus.without(&unpaid)).flatten();
        corpus = simpler.filter(|simpler| simpler.rank() > corpus.rank()).unwrap_or(corpus);
    }
    corpus.finish()
}

/// Rewrites `beam` to use the inventions of `grammar` wherever that makes a program more probable.
pub fn refactor(beam: &Beam, grammar: &Grammar) -> Beam {
    if beam.best().is_none() {
        return beam.clone();
    }
    let mut arena = arena::Arena::default();
    let mut rewriter =
        rewrite::Rewriter::new(grammar.library().inventions().map(|(_, i)| i), &mut arena);
    beam.map(grammar, |program| {
        let smallest = rewriter.refactor(program, &mut arena);
        let [new, old] =
            [&smallest, program].map(|form| grammar.log_probability(form, beam.request()));
        if new > old { smallest } else { program.clone() }
    })
}

/// The `options` for which `change` raises the objective, best first.
fn improvements<'a, T: Send>(
    corpus: &Corpus<'a>,
    options: Vec<T>,
    deadline: &Deadline,
    change: impl Fn(&T) -> Option<Corpus<'a>> + Sync,
) -> Vec<T> {
    let judge = |option: T| {
        let rank = (!deadline.has_passed()).then(|| change(&option))??.rank();
        (rank > corpus.rank()).then_some((rank, option))
    };
    let mut paying: Vec<_> = options.into_par_iter().filter_map(judge).collect();
    paying.sort_by_key(|(rank, _)| -rank);
    paying.into_iter().map(|(_, option)| option).collect()
}
