//! Counting what a search has used.

use std::time::{Duration, Instant};

use dreamcoder_language::Deadline;

use crate::Failure;

const CLOCK_PERIOD: Duration = Duration::from_micros(200);
const LONGEST_STRIDE: u64 = 200_000;

/// Counts steps and work. Work is an estimate, in about nanoseconds, that is the same on every
/// computer; all scheduling goes by it, and the clock only ends the search.
#[derive(Clone)]
pub struct Meter {
    deadline: Deadline,
    max_steps: u64,
    steps: u64,
    work: u64,
    is_late: bool,
    /// The work between looks at the clock. It shrinks if primitives are slower than estimated.
    stride: u64,
    next_look: u64,
    last_look: Instant,
}

impl Meter {
    pub(crate) fn new(deadline: Deadline, max_steps: Option<u64>) -> Self {
        Self {
            is_late: deadline.has_passed(),
            deadline,
            max_steps: max_steps.unwrap_or(u64::MAX),
            steps: 0,
            work: 0,
            stride: 1,
            next_look: 0,
            last_look: Instant::now(),
        }
    }

    /// Counts `steps` candidates and `work`.
    #[inline]
    pub fn charge(&mut self, steps: u64, work: u64) {
        self.steps += steps;
        self.work += work;
        if self.work >= self.next_look {
            self.look();
        }
    }

    /// A meter that goes on from this one, with shares of its remaining time and steps.
    pub(crate) fn share(&self, [time, steps]: [f64; 2]) -> Self {
        let max_steps = (self.max_steps < u64::MAX)
            .then(|| self.steps + (self.steps_left() as f64 * steps) as u64);
        Self {
            steps: self.steps,
            work: self.work,
            ..Self::new(self.deadline.share(time), max_steps)
        }
    }

    /// Takes over what a [`Self::share`] has used.
    pub(crate) fn absorb(&mut self, share: &Self) {
        (self.steps, self.work) = (share.steps, share.work);
        self.look();
    }

    /// Brings the deadline forward by `time`.
    pub fn hasten(&mut self, time: Duration) {
        if let Some(left) = self.deadline.remaining() {
            self.deadline = self.deadline.within(left.saturating_sub(time));
            self.look();
        }
    }

    /// Whether the time or the steps have run out.
    #[inline]
    pub fn is_spent(&self) -> bool {
        self.is_late || self.steps >= self.max_steps
    }

    /// When the time runs out.
    pub fn deadline(&self) -> &Deadline {
        &self.deadline
    }

    pub(crate) fn is_late(&self) -> bool {
        self.is_late
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    pub(crate) fn steps_left(&self) -> u64 {
        self.max_steps.saturating_sub(self.steps)
    }

    /// The work so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Why a search that found nothing ended.
    pub(crate) fn failure(&self) -> Failure {
        match self.steps {
            steps if steps >= self.max_steps => Failure::OutOfSteps(steps),
            steps if self.is_late => Failure::OutOfTime(steps),
            steps => Failure::Exhausted(steps),
        }
    }

    #[cold]
    fn look(&mut self) {
        let since = std::mem::replace(&mut self.last_look, Instant::now()).elapsed();
        self.stride = match since < CLOCK_PERIOD {
            true => (self.stride * 2).min(LONGEST_STRIDE),
            false => (self.stride / 4).max(1),
        };
        self.next_look = self.work + self.stride;
        self.is_late = self.deadline.has_passed();
    }
}
