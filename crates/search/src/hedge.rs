//! Sharing one search among grammars that trust what was learned less and less.
//!
//! The tasks that a search solves grow with the logarithm of its effort. So a quarter of the effort
//! keeps nearly all that the primitives alone would solve, and costs the learned grammars little.

use std::borrow::Cow;
use std::cell::OnceCell;

use dreamcoder_language::grammar::log_sum_exp;
use dreamcoder_language::{Grammar, Library, Likelihood};

use crate::meter::Meter;
use crate::verifier::Verifier;
use Order::{Blend, Guide, Prior, Unlearned};

/// The log weight of an invention that is not to be used.
const UNUSED: f64 = -1_000.0;

/// Whose order a search follows.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    Guide,
    /// The mean of the guide and the prior.
    Blend,
    Prior,
    /// The first weights of the primitives, with none for the inventions.
    Unlearned,
}

/// Runs `search` under `guide` and the more cautious grammars in turn, and hands `meter` back.
pub fn take_turns<'j>(
    guide: &Grammar,
    verifier: &mut Verifier<'j>,
    mut meter: Meter,
    search: impl Fn(&Grammar, &mut Verifier<'j>, Meter) -> Meter,
) -> Meter {
    let (prior, grammars) = (verifier.prior, <[OnceCell<_>; 4]>::default());
    let mut turns: Vec<(Order, &Grammar, f64)> = Vec::new();
    for &(order, share) in schedule(verifier) {
        let grammar = &**grammars[order as usize].get_or_init(|| order.grammar(guide, prior));
        // Where nothing was learned, some of the grammars are one.
        match turns.last_mut().filter(|last| last.1.has_weights_of(grammar)) {
            Some(last) => last.2 += share,
            None => turns.push((order, grammar, share)),
        }
    }
    while !turns.is_empty() && !meter.is_spent() && meter.work() <= verifier.content_at() {
        let left: f64 = turns.iter().map(|turn| turn.2).sum();
        let ((order, grammar, share), mut is_finished) = (turns.remove(0), false);
        meter.lend([share / left; 2], |share| {
            let share = search(grammar, verifier, share);
            is_finished = !share.is_spent();
            share
        });
        turns.retain(|later| !(is_finished && later.0 == order));
        // The prior still looks for a more probable solution, but the primitives are for need only.
        turns.retain(|later| !(verifier.is_satisfied() && later.0 == Unlearned));
    }
    meter
}

/// The turns of a search, each with its share.
fn schedule(verifier: &Verifier<'_>) -> &'static [(Order, f64)] {
    match verifier.likelihood {
        // These soon have some answer and then improve on it, so they lose much by starting again.
        Likelihood::Generative(_) | Likelihood::Assembled(_) => &[(Blend, 1.0)],
        Likelihood::Drawn(_) => &[(Guide, 0.05), (Blend, 0.95)],
        // A training task is tried again and again, and is open because the primitives did not suffice.
        _ if verifier.is_training => &[(Guide, 0.7), (Prior, 0.3)],
        // A guide that is right is right soon. The later turns are the same as without one, so it
        // costs no solution. What is easy for the primitives need not wait for the long turn.
        _ => &[(Guide, 0.06), (Unlearned, 0.02), (Prior, 0.69), (Unlearned, 0.23)],
    }
}

impl Order {
    fn grammar<'g>(self, guide: &'g Grammar, prior: &'g Grammar) -> Cow<'g, Grammar> {
        let library = prior.library();
        match self {
            Guide => Cow::Borrowed(guide),
            Blend if !guide.has_weights_of(prior) => {
                let slots = if guide.is_bigram() { library.slots() } else { 1 };
                let rows = (0..slots).flat_map(|slot| {
                    let [a, b] = [guide, prior].map(|grammar| normalised(grammar.weights(slot)));
                    a.zip(b).map(|pair| log_sum_exp(<[f64; 2]>::from(pair).into_iter()))
                });
                Cow::Owned(Grammar::new(library.clone(), rows.collect()))
            }
            Blend | Prior => Cow::Borrowed(prior),
            Unlearned => {
                let mut weights = Grammar::initial(library.clone()).weights(Library::ROOT).to_vec();
                weights[library.primitives().count()..library.variable_head()].fill(UNUSED);
                Cow::Owned(Grammar::new(library.clone(), weights))
            }
        }
    }
}

fn normalised(weights: &[f64]) -> impl Iterator<Item = f64> {
    let total = log_sum_exp(weights.iter().copied());
    weights.iter().map(move |weight| weight - total)
}
