//! Sets of the cells of all examples, as bits.

use multiversion::multiversion;

/// The cells of `grids`, one grid after another, for which `holds` is true.
#[inline]
pub fn select<'a>(cells: &[u8], holds: impl Fn(u8) -> bool + 'a) -> impl Iterator<Item = u64> {
    cells.chunks(64).map(move |chunk| {
        let mut flags = [0u8; 64];
        flags.iter_mut().zip(chunk).for_each(|(flag, &cell)| *flag = holds(cell).into());
        // The product gathers the low bit of each byte into the highest byte.
        let bytes = flags
            .as_chunks::<8>()
            .0
            .iter()
            .map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
        bytes.enumerate().fold(0, |word, (at, byte)| word | byte << (8 * at))
    })
}

pub fn count(set: &[u64]) -> u32 {
    set.iter().map(|word| word.count_ones()).sum()
}

pub fn both(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a & b).collect()
}

pub fn only_first(a: &[u64], b: &[u64]) -> Vec<u64> {
    a.iter().zip(b).map(|(a, b)| a & !b).collect()
}

/// How many of `wanted` each of the `sets` has. They lie one after another.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt", "x86_64+avx2+popcnt"))]
pub fn overlaps(sets: &[u64], wanted: &[u64]) -> Vec<u32> {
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
