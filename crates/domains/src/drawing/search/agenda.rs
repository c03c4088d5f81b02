//! What to extend next: the cheapest few among those that explain equally much.
//!
//! Cheapest first alone would drown in small parts, and most ink first would spell the target out.
//! So candidates only compete with those that cover about as much and fit about as often. A motif
//! that recurs then survives beside cheaper scribbles of its size.

use std::collections::BTreeMap;

use super::shape::Coverage;

/// Many candidates turn out to be the same, so a class keeps this many for each that it may extend.
const RESERVE: usize = 6;
/// Within a class, the nats that a factor of e in the odds that a part is covered is worth.
const WORTH: f64 = 4.0;

/// Whom a candidate competes with, and how well.
#[derive(Clone, Copy)]
pub struct Standing {
    /// How much it covers, whether it does so from the ground up, and how often it fits.
    class: (i32, bool, u32),
    /// Lower is better.
    rank: f64,
    pub cost: f64,
}

pub struct Agenda<T> {
    classes: BTreeMap<(i32, bool, u32), Queue<T>>,
    parts: usize,
    /// The classes of coverage for each factor of e in those odds.
    resolution: f64,
    width: usize,
}

struct Queue<T> {
    /// Worst first.
    waiting: Vec<(Standing, T)>,
    /// The ranks of those that were extended, best first.
    extended: Vec<f64>,
}

impl<T> Agenda<T> {
    /// For a target of so many `parts`, extending `width` of each class.
    pub fn new(parts: usize, resolution: f64, width: usize) -> Self {
        Self { classes: BTreeMap::new(), parts, resolution, width }
    }

    /// The standing of a candidate, if there is room for it.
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

    /// Of those that rank the same, the earlier goes first.
    pub fn push(&mut self, standing: Standing, candidate: T) {
        let empty = Queue { waiting: Vec::new(), extended: Vec::new() };
        let waiting = &mut self.classes.entry(standing.class).or_insert(empty).waiting;
        let place = waiting.partition_point(|other| other.0.rank > standing.rank + 1e-9);
        waiting.insert(place, (standing, candidate));
        if waiting.len() > RESERVE * self.width {
            waiting.remove(0);
        }
    }

    /// The best of the class that covers least, so that parts come before wholes.
    pub fn pop(&mut self) -> Option<(Standing, T)> {
        self.classes.values_mut().find_map(|queue| {
            let best = queue.waiting.pop().filter(|best| queue.admits(best.0.rank, self.width));
            if best.is_none() {
                queue.waiting.clear();
            }
            best
        })
    }

    /// Notes that a candidate from [`Self::pop`] is new, and has used up a place.
    pub fn note_extended(&mut self, Standing { class, rank, .. }: Standing) {
        if let Some(Queue { extended, .. }) = self.classes.get_mut(&class) {
            extended.insert(extended.partition_point(|&other| other <= rank), rank);
        }
    }

    /// The best of each class, as many as may be extended.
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
