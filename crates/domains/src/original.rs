//! Every primitive of the original system, and its ways of scoring where they are not ours.

use std::sync::Arc;

use dreamcoder_language::{Domain, Primitive};

pub use crate::logo::{Pixels, Strokes};
pub use crate::regex::Parser;
use crate::small::{Bars, Directions, Symmetry};

/// The names and types of the primitives that no built-in domain runs with that type.
const SYMBOLS: &[(&str, &str)] =
    &[("input", "input -> grid"), ("reassemble", "list(grid) -> output")];
/// The original's `order` takes this many keys.
const BARS: usize = 6;

/// Whether `primitive`, one of [`primitives`], has a behaviour as well as a type.
pub fn can_run(primitive: &Primitive) -> bool {
    SYMBOLS.iter().all(|(name, _)| *name != primitive.name())
}

/// The primitives of all the original's base languages. A name means the same in each.
pub fn primitives() -> Vec<Primitive> {
    let mut domains: Vec<_> = crate::all().iter().filter_map(|domain| domain.paper()).collect();
    let bars = Bars::new(BARS).expect("a possible number of bars");
    domains.extend::<[Arc<dyn Domain>; 3]>([
        Arc::new(Symmetry),
        Arc::new(Directions),
        Arc::new(bars),
    ]);

    let symbol = |(name, ty): &(&str, &str)| Primitive::symbol(name, ty.parse().expect("a type"));
    let mut all: Vec<Primitive> = SYMBOLS.iter().map(symbol).collect();
    all.extend(crate::tower::absolute_moves());
    all.extend(crate::regex::word_and_plus());
    all.push(Primitive::binary_fixpoint("fix2"));
    for primitive in domains.iter().flat_map(|domain| domain.primitives()) {
        if !all.contains(&primitive) {
            all.push(primitive);
        }
    }
    all
}
