//! The original DreamCoder's primitives, and its likelihoods where they differ from ours.

use dreamcoder_language::Primitive;

pub use crate::logo::{Pixels, Strokes};
pub use crate::regex::Parser;

/// The primitives of the original's versions of the eight domains. A name means the same in each.
pub fn primitives() -> Vec<Primitive> {
    let mut all = Vec::from_iter(crate::tower::absolute_moves());
    all.extend(crate::regex::word_and_plus());
    all.push(Primitive::binary_fixpoint("fix2"));
    let domains = crate::all().into_iter().filter_map(|domain| domain.paper());
    for primitive in domains.flat_map(|domain| domain.primitives()) {
        if !all.contains(&primitive) {
            all.push(primitive);
        }
    }
    all
}
