//! The queue of fragments to extend: a diverse beam, with a few places for each class.
//!
//! Ordering by cost alone would flood the search with small pieces, and by coverage alone would
//! trace the target stroke by stroke. So candidates compete only with those of similar coverage and
//! number of placements. A recurring motif then survives beside cheaper one-off pieces.

use std::collections::BTreeMap;

use super::shape::Coverage;

/// Many candidates prove to be duplicates, so a class queues `RESERVE * width` of them.
const RESERVE: usize = 6;
/// The nats of cost that one unit of `ln(covered parts / uncovered parts)` is worth.
const WORTH: f64 = 4.0;

/// A candidate's class, and its rank within that class.
#[derive(Clone, Copy)]
pub struct Standing {
    /// Bucketed log odds of coverage, whether it can start a program, bucketed placement count.
    class: (i32, bool, u32),
    /// `cost - WORTH * log odds of coverage`. Lower is better.
    rank: f64,
    pub cost: f64,
}

pub struct Agenda<T> {
    classes: BTreeMap<(i32, bool, u32), Queue<T>>,
    parts: usize,
    /// The number of classes per unit of the log odds of coverage.
    resolution: f64,
    width: usize,
}

struct Queue<T> {
    /// Worst first.
    waiting: Vec<(Standing, T)>,
    /// The ranks of the candidates already extended, best first.
    extended: Vec<f64>,
}

impl<T> Agenda<T> {
    /// An agenda for a target with `parts` parts, which extends the best `width` of each class.
    pub fn new(parts: usize, resolution: f64, width: usize) -> Self {
        Self { classes: BTreeMap::new(), parts, resolution, width }
    }

    /// The standing of a candidate, or `None` if its class is full of better ones.
    pub fn room(
        &self,
        Coverage { fits, coverage, is_founded }: Coverage,
        cost: f64,
    ) -> Option<Standing> {
        let odds = ((coverage as f64 + 0.5) / ((self.parts - coverage) as f64 + 0.5)).ln();
        let class = ((self.resolution * odds).round() as i32, is_founded, fits.ilog2().div_ceil(2));
        let rank = cost - WORTH * odds;
        let has_room = self.classes.get(&class).is_none_or(|queue| {
            queue.admits(rank, self.width)
                && (queue.waiting.len() < RESERVE * self.width || rank < queue.waiting[0].0.rank)
        });
        has_room.then_some(Standing { class, rank, cost })
    }

    /// Queues `candidate`. Ties in rank go to the one queued first.
    pub fn push(&mut self, standing: Standing, candidate: T) {
        let empty = Queue { waiting: Vec::new(), extended: Vec::new() };
        let waiting = &mut self.classes.entry(standing.class).or_insert(empty).waiting;
        let place = waiting.partition_point(|other| other.0.rank > standing.rank + 1e-9);
        waiting.insert(place, (standing, candidate));
        if waiting.len() > RESERVE * self.width {
            waiting.remove(0);
        }
    }

    /// Pops the best candidate of the least-covering class, so that pieces come before wholes.
    pub fn pop(&mut self) -> Option<(Standing, T)> {
        self.classes.values_mut().find_map(|queue| {
            let best = queue.waiting.pop().filter(|best| queue.admits(best.0.rank, self.width));
            if best.is_none() {
                queue.waiting.clear();
            }
            best
        })
    }

    /// Records that a candidate from [`Self::pop`] was no duplicate, and used a place in its class.
    pub fn note_extended(&mut self, Standing { class, rank, .. }: Standing) {
        if let Some(Queue { extended, .. }) = self.classes.get_mut(&class) {
            extended.insert(extended.partition_point(|&other| other <= rank), rank);
        }
    }

    /// The best `width` waiting candidates of each class.
    pub fn leaders(&self) -> impl Iterator<Item = &T> {
        let queues = self.classes.values();
        queues.flat_map(|queue| queue.waiting.iter().rev().take(self.width).map(|entry| &entry.1))
    }
}

impl<T> Queue<T> {
    fn admits(&self, rank: f64, width: usize) -> bool {
        self.extended.get(width - 1).is_none_or(|&last| rank < last - 1e-9)
    }
}
