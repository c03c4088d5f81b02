//! Compatibility with the original DreamCoder: its primitives, and its `solver` executable.

#[cfg(feature = "cli")]
pub mod solver;

use dreamcoder_arc::small::{Bars, Directions, Symmetry};

use crate::{Domain, Primitive};

/// Primitives that have only a name and a type, since no built-in domain implements them so.
const SYMBOLS: &[(&str, &str)] =
    &[("input", "input -> grid"), ("reassemble", "list(grid) -> output")];
/// The original's `order` takes this many keys.
const BARS: usize = 6;

/// Whether `primitive`, one of [`primitives`], has an implementation as well as a type.
pub fn can_run(primitive: &Primitive) -> bool {
    SYMBOLS.iter().all(|(name, _)| *name != primitive.name())
}

/// The primitives of all the original's base languages, those of *Dreaming with ARC* included.
pub fn primitives() -> Vec<Primitive> {
    let symbol = |(name, ty): &(&str, &str)| Primitive::symbol(name, ty.parse().expect("a type"));
    let mut all: Vec<Primitive> = SYMBOLS.iter().map(symbol).collect();
    let bars = Bars::new(BARS).expect("a possible number of bars");
    let small = [Symmetry.primitives(), Directions.primitives(), bars.primitives()].concat();
    for primitive in dreamcoder_domains::original::primitives().into_iter().chain(small) {
        if !all.contains(&primitive) {
            all.push(primitive);
        }
    }
    all
}
