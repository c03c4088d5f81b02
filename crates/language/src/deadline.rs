//! When long work has to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A request to stop, shared between threads. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Asks everything that watches this flag to stop.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether a stop was asked for.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// An interrupt and, optionally, a moment by which to stop. The default never passes.
#[derive(Clone, Debug, Default)]
pub struct Deadline {
    end: Option<Instant>,
    interrupt: Interrupt,
}

impl Deadline {
    /// Passes only when `interrupt` is raised.
    pub fn on(interrupt: &Interrupt) -> Self {
        Self { end: None, interrupt: interrupt.clone() }
    }

    /// The earlier of this deadline and `time` from now.
    pub fn within(&self, time: Duration) -> Self {
        let end = self.end.into_iter().chain(Instant::now().checked_add(time)).min();
        Self { end, interrupt: self.interrupt.clone() }
    }

    /// The deadline that passes after `share` of the remaining time.
    pub fn share(&self, share: f64) -> Self {
        self.remaining().map_or_else(|| self.clone(), |time| self.within(time.mul_f64(share)))
    }

    /// The time left, if time is limited.
    pub fn remaining(&self) -> Option<Duration> {
        self.end.map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// Whether to stop now.
    pub fn has_passed(&self) -> bool {
        self.interrupt.is_raised() || self.end.is_some_and(|end| Instant::now() >= end)
    }
}
