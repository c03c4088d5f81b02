//! Pairs from two lists, cheapest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The firsts may come in any order and at any time. The seconds are sorted by cost.
pub struct Sums<F> {
    firsts: Vec<f64>,
    second: F,
    /// The bits of a positive float sort as it does.
    waiting: BinaryHeap<Reverse<(u64, u32, u32)>>,
}

impl<F: Fn(usize) -> Option<f64>> Sums<F> {
    /// `second` gives the cost of the second at a position.
    pub fn new(firsts: impl IntoIterator<Item = f64>, second: F) -> Self {
        let mut sums = Self { firsts: Vec::new(), second, waiting: BinaryHeap::new() };
        firsts.into_iter().for_each(|cost| sums.add(cost));
        sums
    }

    /// Adds a first.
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
    /// The cost, and the two positions.
    type Item = (f64, usize, usize);

    fn next(&mut self) -> Option<Self::Item> {
        let Reverse((sum, first, second)) = self.waiting.pop()?;
        self.offer(first as usize, second as usize + 1);
        Some((f64::from_bits(sum), first as usize, second as usize))
    }
}
