//! What compression maximises.

use dreamcoder_language::grammar::Estimate;
use dreamcoder_language::{Library, Term};

use crate::Settings;

#[derive(Clone, Copy)]
pub enum CompressionObjective<'a> {
    /// `-(leaves of all programs + price * leaves of all inventions)`, for this price.
    Size(f64),
    /// DreamCoder's Equation 4; see the crate's documentation.
    Posterior(&'a Settings),
}

/// `log evidence - aic * productions - structure_penalty * size`, and the re-estimated log weights.
pub fn posterior(
    library: &Library,
    estimate: &Estimate<'_>,
    invented_leaves: usize,
    settings: &Settings,
) -> (f64, Vec<f64>) {
    // As in DreamCoder, estimation starts from weight 1/n per production and 1/2 for variables.
    let productions = library.productions().len() as f64;
    let mut start = vec![-productions.ln(); library.heads()];
    start[library.variable_head()] = 0.5f64.ln();
    let weights = estimate.reestimate(&start, settings.pseudo_count);
    let size = (library.primitives().count() + invented_leaves) as f64;
    let score = estimate.log_evidence(&weights)
        - settings.aic * productions
        - settings.structure_penalty * size;
    (score, weights)
}

/// The leaves of an invention that Equation 4 charges for. As in DreamCoder, the outermost fixpoint
/// of a recursive function is free.
pub fn charged_leaves(body: &Term) -> usize {
    match body.strip_lambdas().1.spine() {
        (Term::Primitive(head), [Term::Variable(_), function]) if head.is_fixpoint() => {
            function.size()
        }
        _ => body.size(),
    }
}

/// η-reduces `body`: `(lambda (+ 1 $0))` becomes `(+ 1)`. Calls are η-long, so they reduce to the
/// same term either way.
pub fn contracted(body: &Term) -> Term {
    let (mut lambdas, inner) = body.strip_lambdas();
    let (head, all) = inner.spine();
    let (mut kept, mut dropped) = (all, 0);
    while let [rest @ .., Term::Variable(last)] = kept
        && *last == dropped
        && lambdas > 0
        && matches!(head, Term::Primitive(_) | Term::Invention(_))
        && rest.iter().all(|argument| argument.uses_of(dropped) == 0)
    {
        (kept, dropped, lambdas) = (rest, dropped + 1, lambdas - 1);
    }
    let shorter = head.clone().apply(kept.iter().cloned()).map_leaves(&|leaf, depth| match *leaf {
        Term::Variable(index) if index >= depth => Term::Variable(index - dropped),
        _ => leaf.clone(),
    });
    shorter.under_lambdas(lambdas)
}
