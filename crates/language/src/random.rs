//! Seeded randomness that is the same on every machine.

use rand::{Rng, SeedableRng};

/// The one generator used everywhere.
pub type Random = rand_chacha::ChaCha8Rng;

/// The generator for the job at `path` (a cycle, a purpose, an index, ...) under `seed`.
///
/// Every job draws from its own generator, so the order in which threads run cannot matter.
pub fn random(seed: u64, path: &[u64]) -> Random {
    path.iter().fold(Random::seed_from_u64(seed), |mut parent, &step| {
        parent.set_stream(step);
        Random::seed_from_u64(parent.next_u64())
    })
}
