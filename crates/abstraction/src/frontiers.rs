//! Compression as DreamCoder does it: the library only grows, and every program is kept.

use std::sync::Arc;

use dreamcoder_language::grammar::Estimate;
use dreamcoder_language::{Grammar, Library, Term, Type};

use crate::objective::{CompressionObjective, charged_leaves, contracted, posterior};
use crate::problem::{Given, Problem};
use crate::rewrite::Rewriter;
use crate::{Compression, Compressor, Settings};

/// The programs of one task, any number of them.
#[derive(Clone, Debug)]
pub struct Frontier {
    /// The type of the programs.
    pub request: Type,
    /// The programs, each with its log likelihood.
    pub programs: Vec<(Term, f64)>,
}

impl Compressor {
    /// Adds inventions to the library of `grammar` while that raises Equation 4 on each frontier's
    /// `top` best programs. Returns the outcome, the new library and the rewritten frontiers.
    #[doc(hidden)]
    pub fn frontiers(
        &self,
        grammar: &Grammar,
        frontiers: &[Frontier],
        top: usize,
    ) -> (Compression, Library, Vec<Frontier>) {
        let library = &**grammar.library();
        let best = |frontier: &Frontier| {
            let joint = |(program, fit): &(Term, f64)| {
                grammar
                    .log_probability(program, &frontier.request)
                    .map_or(f64::NEG_INFINITY, |prior| prior + fit)
            };
            let mut ranked: Vec<_> = frontier
                .programs
                .iter()
                .enumerate()
                .map(|(position, program)| (joint(program), program.0.to_string(), position))
                .collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
            ranked.into_iter().take(top).map(|(_, _, position)| position).collect()
        };
        let chosen: Vec<Vec<usize>> = frontiers.iter().map(best).collect();
        let task = |(frontier, chosen): (&Frontier, &Vec<usize>)| Frontier {
            request: frontier.request.clone(),
            programs: chosen.iter().map(|&position| frontier.programs[position].clone()).collect(),
        };
        let problem = Problem {
            objective: CompressionObjective::Posterior(&self.settings),
            base: Some(library.clone()),
            given: Given::all_of(library, true),
            allows_third_order: true,
            tasks: frontiers.iter().zip(&chosen).map(task).collect(),
        };
        let outcome = self.solve(problem, true);
        let (longer, programs) = outcome.linked(library.clone(), |body| contracted(&body));

        let mut rewriter = Rewriter::with(&longer);
        let mut rewritten = frontiers.to_vec();
        if outcome.inventions.is_empty() {
            return (outcome, longer, rewritten);
        }
        for ((frontier, chosen), programs) in rewritten.iter_mut().zip(chosen).zip(programs) {
            for (position, (program, _)) in frontier.programs.iter_mut().enumerate() {
                *program = match chosen.iter().position(|&other| other == position) {
                    Some(rank) => programs[rank].clone(),
                    None => Some(rewriter.smallest(program))
                        .filter(|smallest| longer.derive(smallest, &frontier.request).is_some())
                        .unwrap_or(program.clone()),
                };
            }
        }
        (outcome, longer, rewritten)
    }
}

/// Fits the weights of `library` to `frontiers`. Returns the grammar and DreamCoder's score for it.
pub fn estimate(library: Library, frontiers: &[Frontier], settings: &Settings) -> (Grammar, f64) {
    estimate_charging(library, frontiers, settings, Term::clone)
}

/// Like `estimate`, but an invention is charged for the leaves of `form(body)`.
pub(crate) fn estimate_charging(
    library: Library,
    frontiers: &[Frontier],
    settings: &Settings,
    form: fn(&Term) -> Term,
) -> (Grammar, f64) {
    let derive = |Frontier { request, programs }: &Frontier| {
        let derived =
            |(program, fit): &(Term, f64)| Some((library.derive(program, request)?, *fit));
        programs.iter().filter_map(derived).collect()
    };
    let derivations: Vec<Vec<_>> = frontiers.iter().map(derive).collect();
    let estimate = Estimate::new(
        &library,
        derivations.iter().map(|task| task.iter().map(|(derivation, fit)| (derivation, *fit))),
    );
    let leaves =
        library.inventions().map(|(_, invention)| charged_leaves(&form(invention.body()))).sum();
    let (score, weights) = posterior(&library, &estimate, leaves, settings);
    (Grammar::new(Arc::new(library), weights), score)
}
