//! Sets of items as bits, and tables of such sets.

use multiversion::multiversion;

/// How many items `set` has.
pub fn count(set: &[u64]) -> u32 {
    set.iter().map(|word| word.count_ones()).sum()
}

pub(super) fn both(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

pub(super) fn only_first(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a & !b).collect()
}

/// How many of `wanted` each of the `sets` has. They lie one after another.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt", "x86_64+avx2+popcnt"))]
pub(super) fn overlaps(sets: &[u64], wanted: &[u64]) -> Vec<u32> {
    let mut counts = Vec::with_capacity(sets.len() / wanted.len());
    for set in sets.chunks_exact(wanted.len()) {
        let mut count = 0;
        for (a, b) in set.iter().zip(wanted) {
            count += u64::from((a & b).count_ones());
        }
        counts.push(count as u32);
    }
    counts
}

/// Sets of the same items, each with a cost in nats. They lie one after another in memory.
#[derive(Clone, Default)]
pub struct PricedSets {
    pub(super) bits: Vec<u64>,
    /// One for each set.
    pub costs: Vec<f64>,
}

impl PricedSets {
    /// Adds the set with these `words`, which must be as many as the others have.
    pub fn push(&mut self, words: impl IntoIterator<Item = u64>, cost: f64) {
        self.bits.extend(words);
        self.costs.push(cost);
    }

    /// The set at `position`.
    pub fn get(&self, position: usize) -> &[u64] {
        let words = self.bits.len() / self.costs.len();
        &self.bits[position * words..][..words]
    }
}

#[test]
fn overlaps_agree_with_counting_set_by_set() {
    for words in [1, 7, 8, 9, 100] {
        let bits = Vec::from_iter((0..5 * words).map(dreamcoder_language::fingerprint));
        let (wanted, sets) = bits.split_at(words);
        let plain = sets.chunks(words).map(|set| count(&both(set, wanted)));
        assert_eq!(overlaps(sets, wanted), Vec::from_iter(plain));
    }
}
