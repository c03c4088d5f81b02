//! What compression maximises.

use dreamcoder_language::grammar::Estimate;
use dreamcoder_language::{Library, Term};

use crate::Settings;

#[derive(Clone, Copy)]
pub enum CompressionObjective<'a> {
    /// Minus the leaves of all programs, and those of all inventions at this price.
    Size(f64),
    /// The paper's Equation 4.
    Posterior(&'a Settings),
}

/// Equation 4 and the log weights that it holds for.
pub fn posterior(
    library: &Library,
    estimate: &Estimate<'_>,
    invented_leaves: usize,
    settings: &Settings,
) -> (f64, Vec<f64>) {
    // As in the original, estimation starts from equal productions and half for variables.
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

/// The leaves of an invention that Equation 4 charges for. As in the original, the outermost
/// fixpoint of a recursive function is free.
pub fn charged_leaves(body: &Term) -> usize {
    match body.strip_lambdas().1.spine() {
        (Term::Primitive(head), [Term::Variable(_), function]) if head.is_fixpoint() => {
            function.size()
        }
        _ => body.size(),
    }
}

/// `body` without the last parameters that it only passes on: `(lambda (+ 1 $0))` is `(+ 1)`.
/// A call has all its arguments, so it reduces to the same term either way.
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
