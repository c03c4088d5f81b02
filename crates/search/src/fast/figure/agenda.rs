//! What to extend next: the cheapest few among those that explain equally much.
//!
//! Cheapest first alone would drown in small parts, and most ink first would spell the target out.
//! So candidates only compete with those that cover about as much and fit about as often. A motif
//! that recurs then survives beside cheaper scribbles of its size.

use std::collections::BTreeMap;

use super::shape::Tally;

/// Many candidates turn out to be the same, so a class keeps this many for each that it may extend.
const RESERVE: usize = 6;

/// How much a candidate covers, whether it does so from the ground up, and how often it fits.
pub type Class = (i32, bool, u32);

pub struct Agenda<T> {
    classes: BTreeMap<Class, Queue<T>>,
    parts: usize,
    /// The classes of coverage for each factor of e in the odds that a part is covered.
    resolution: f64,
    width: usize,
}

struct Queue<T> {
    /// Dearest first.
    waiting: Vec<(f64, T)>,
    /// The costs of those that were extended, cheapest first.
    extended: Vec<f64>,
}

impl<T> Agenda<T> {
    /// For a target of so many `parts`, extending `width` of each class.
    pub fn new(parts: usize, resolution: f64, width: usize) -> Self {
        Self { classes: BTreeMap::new(), parts, resolution, width }
    }

    pub fn class(&self, Tally { fits, coverage, is_founded }: Tally) -> Class {
        let odds = (coverage as f64 + 0.5) / (self.parts.saturating_sub(coverage) as f64 + 0.5);
        ((self.resolution * odds.ln()).round() as i32, is_founded, fits.max(1).ilog2().div_ceil(2))
    }

    pub fn has_room(&self, class: Class, cost: f64) -> bool {
        self.classes.get(&class).is_none_or(|queue| {
            queue.admits(cost, self.width)
                && (queue.waiting.len() < RESERVE * self.width || cost < queue.waiting[0].0)
        })
    }

    /// Of those that cost the same, the earlier goes first.
    pub fn push(&mut self, class: Class, cost: f64, candidate: T) {
        if self.has_room(class, cost) {
            let queue = self.classes.entry(class);
            let waiting =
                &mut queue.or_insert(Queue { waiting: Vec::new(), extended: Vec::new() }).waiting;
            waiting
                .insert(waiting.partition_point(|other| other.0 > cost + 1e-9), (cost, candidate));
            if waiting.len() > RESERVE * self.width {
                waiting.remove(0);
            }
        }
    }

    /// The cheapest of the class that covers least, so that parts come before wholes.
    pub fn pop(&mut self) -> Option<(Class, f64, T)> {
        self.classes.iter_mut().find_map(|(&class, queue)| {
            let (cost, candidate) = queue.waiting.pop()?;
            if !queue.admits(cost, self.width) {
                queue.waiting.clear();
                return None;
            }
            Some((class, cost, candidate))
        })
    }

    /// Notes that a candidate from [`Self::pop`] is new, and has used up a place.
    pub fn note_extended(&mut self, class: Class, cost: f64) {
        if let Some(Queue { extended, .. }) = self.classes.get_mut(&class) {
            extended.insert(extended.partition_point(|&other| other <= cost), cost);
        }
    }

    /// The first of each class, as many as may be extended.
    pub fn leaders(&self) -> impl Iterator<Item = &T> {
        let queues = self.classes.values();
        queues.flat_map(|queue| queue.waiting.iter().rev().take(self.width).map(|entry| &entry.1))
    }
}

impl<T> Queue<T> {
    fn admits(&self, cost: f64, width: usize) -> bool {
        self.extended.get(width - 1).is_none_or(|&last| cost < last - 1e-9)
    }
}
