//! The probability of a program, P[ρ | D, θ] in DreamCoder (Ellis et al., 2021).
//!
//! A program is β-normal and η-long. Where a function is requested it is a lambda, at no cost.
//! Anywhere else its head is chosen among the productions and variables whose result fits the
//! request, in proportion to their weights, and takes all its arguments.

mod beam;
mod derive;
mod estimate;
mod library;
mod sample;

pub use beam::{Beam, Solution};
pub use derive::{Choice, Derivation, Head, Scope};
pub use estimate::Estimate;
pub use library::{Library, LibraryError, Production, Slot};

use std::sync::Arc;

use crate::{Primitive, Term, Type};

/// A library with log weights: one per production and then one for all variables.
/// A unigram grammar has one such row; a bigram grammar has one for each [`Slot`].
#[derive(Clone, Debug)]
pub struct Grammar {
    library: Arc<Library>,
    weights: Vec<f64>,
}

impl Grammar {
    /// A bound on the magnitude of a stored log weight. It covers the log of any positive double.
    #[doc(hidden)]
    pub const MAX_LOG_WEIGHT: f64 = 750.0;

    /// The unigram grammar with all weights equal.
    pub fn uniform(library: Arc<Library>) -> Self {
        Self { weights: vec![0.0; library.heads()], library }
    }

    /// The unigram grammar with the weights that the primitives declare.
    pub fn initial(library: Arc<Library>) -> Self {
        let mut weights: Vec<_> = library.primitives().map(Primitive::log_weight).collect();
        weights.resize(library.heads(), 0.0);
        Self { library, weights }
    }

    /// A grammar from one row of `weights`, or from one row per slot.
    ///
    /// # Panics
    /// On any other number of weights.
    pub fn new(library: Arc<Library>, weights: Vec<f64>) -> Self {
        let sizes = [library.heads(), library.heads() * library.slots()];
        assert!(sizes.contains(&weights.len()), "{} weights, not {sizes:?}", weights.len());
        Self { library, weights }
    }

    /// The library that the weights belong to.
    pub fn library(&self) -> &Arc<Library> {
        &self.library
    }

    /// Whether the weights depend on the slot.
    #[doc(hidden)]
    pub fn is_bigram(&self) -> bool {
        self.weights.len() > self.library.heads()
    }

    /// Whether `other`, a grammar over the same library, has the same weights.
    #[doc(hidden)]
    pub fn has_weights_of(&self, other: &Self) -> bool {
        self.weights == other.weights
    }

    /// The log weights of the heads that could fill `slot`.
    pub fn weights(&self, slot: Slot) -> &[f64] {
        let heads = self.library.heads();
        &self.weights[if self.is_bigram() { slot * heads } else { 0 }..][..heads]
    }

    /// The log probability of `program` as a `request`; `None` if the grammar cannot generate it.
    pub fn log_probability(&self, program: &Term, request: &Type) -> Option<f64> {
        let choices = self.library.derive(program, request)?.choices;
        let log_probability = |choice: &Choice| {
            let weights = self.weights(choice.slot);
            let candidates = self.library.candidates(choice).map(|head| weights[head]);
            weights[choice.head(&self.library)]
                - log_sum_exp(candidates)
                - choice.log_alternatives()
        };
        Some(choices.iter().map(log_probability).sum())
    }
}

/// ln Σ exp, without overflow.
pub fn log_sum_exp(terms: impl Iterator<Item = f64>) -> f64 {
    let terms: smallvec::SmallVec<[f64; 64]> = terms.collect();
    let largest = terms.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        return largest;
    }
    largest + terms.iter().map(|term| (term - largest).exp()).sum::<f64>().ln()
}
