//! The Pareto front of score against complexity (`detail`). Simpler regexes accept more strings, so
//! they make a mixed prediction robust, where near copies of the best would not.

/// Sorted by falling score, and so also by falling detail.
pub struct ParetoFront<T>(Vec<ParetoPoint<T>>);

struct ParetoPoint<T> {
    score: f64,
    detail: f64,
    chain: T,
}

impl<T> Default for ParetoFront<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Clone> ParetoFront<T> {
    /// Inserts `chain` unless another dominates it, and removes the chains that it dominates.
    pub fn offer(&mut self, score: f64, detail: f64, chain: T) {
        let no_worse = self.0.partition_point(|other| other.score >= score);
        if score.is_finite() && self.0[..no_worse].last().is_none_or(|other| other.detail > detail)
        {
            let better = self.0.partition_point(|other| other.score > score);
            let outdone = self.0[better..].partition_point(|other| other.detail >= detail);
            self.0.splice(better..better + outdone, [ParetoPoint { score, detail, chain }]);
        }
    }

    pub fn into_scored(self) -> impl Iterator<Item = (f64, T)> {
        self.0.into_iter().map(|member| (member.score, member.chain))
    }

    /// At most `count`, spread evenly from the best to the simplest.
    pub fn spread(&self, count: usize) -> Vec<T> {
        let (last, count) = (self.0.len().saturating_sub(1), count.min(self.0.len()));
        (0..count).map(|rank| self.0[rank * last / (count - 1).max(1)].chain.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use dreamcoder_language::random;
    use rand::RngExt;

    use super::*;

    #[test]
    fn it_keeps_just_the_chains_that_none_outdoes() {
        for seed in 0..200 {
            let (mut random, mut front) = (random(seed, &[]), ParetoFront::default());
            let mut draw = || random.random_range(0..12);
            let mut all: Vec<(i32, i32)> = (0..20).map(|_| (draw(), draw())).collect();
            all.iter().for_each(|&chain| front.offer(chain.0.into(), chain.1.into(), chain));
            front.offer(f64::NEG_INFINITY, -1.0, (-1, -1));

            all.sort_by(|a, b| b.cmp(a));
            all.dedup();
            let is_outdone =
                |a: &(i32, i32)| all.iter().any(|b| a != b && b.0 >= a.0 && b.1 <= a.1);
            let kept: Vec<_> = all.iter().copied().filter(|chain| !is_outdone(chain)).collect();
            assert_eq!(front.spread(usize::MAX), kept);
            assert_eq!(front.spread(2).last(), kept.last());
        }
    }
}
