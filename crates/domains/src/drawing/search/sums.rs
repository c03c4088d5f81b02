//! Lazily enumerates pairs from two lists, in order of the sum of their costs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The first list may be unsorted, and may grow during iteration. The second must be sorted.
pub struct Sums<F> {
    firsts: Vec<f64>,
    second: F,
    /// `(bits of the sum, first, second)`. Non-negative floats sort as their bits do.
    waiting: BinaryHeap<Reverse<(u64, u32, u32)>>,
}

impl<F: Fn(usize) -> Option<f64>> Sums<F> {
    /// `second(i)` is the cost of item `i` of the second list, or `None` past its end.
    pub fn new(firsts: impl IntoIterator<Item = f64>, second: F) -> Self {
        let mut sums = Self { firsts: Vec::new(), second, waiting: BinaryHeap::new() };
        firsts.into_iter().for_each(|cost| sums.add(cost));
        sums
    }

    /// Appends an item to the first list.
    pub fn add(&mut self, cost: f64) {
        self.firsts.push(cost);
        self.offer(self.firsts.len() - 1, 0);
    }

    fn offer(&mut self, first: usize, second: usize) {
        if let Some(cost) = (self.second)(second) {
            let sum = (self.firsts[first] + cost).max(0.0);
            self.waiting.push(Reverse((sum.to_bits(), first as u32, second as u32)));
        }
    }
}

impl<F: Fn(usize) -> Option<f64>> Iterator for Sums<F> {
    /// The summed cost, and the index in each list.
    type Item = (f64, usize, usize);

    fn next(&mut self) -> Option<Self::Item> {
        let Reverse((sum, first, second)) = self.waiting.pop()?;
        self.offer(first as usize, second as usize + 1);
        Some((f64::from_bits(sum), first as usize, second as usize))
    }
}
