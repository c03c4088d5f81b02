//! Sets of the cells of all examples, as bits.

use multiversion::multiversion;

/// The set of those `cells` for which `holds` is true.
#[inline]
pub fn select(cells: &[u8], holds: impl Fn(u8) -> bool) -> impl Iterator<Item = u64> {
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

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn sets_agree_with_counting_cell_by_cell() {
        let mut random = dreamcoder_language::random(0, &[]);
        for length in [1, 63, 64, 65, 1_000] {
            let cells: Vec<u8> = (0..length).map(|_| random.random_range(0..4)).collect();
            let sets: Vec<_> =
                (0..4).flat_map(|limit| select(&cells, move |cell| cell <= limit)).collect();
            let odd: Vec<_> = select(&cells, |cell| cell % 2 == 1).collect();
            assert!(
                cells
                    .iter()
                    .enumerate()
                    .all(|(at, cell)| (odd[at / 64] >> (at % 64) & 1) as u8 == cell % 2)
            );
            let plain = (0..4).map(|limit| {
                cells.iter().filter(|&&cell| cell <= limit && cell % 2 == 1).count() as u32
            });
            assert_eq!(overlaps(&sets, &odd), plain.collect::<Vec<_>>());
        }
    }
}
