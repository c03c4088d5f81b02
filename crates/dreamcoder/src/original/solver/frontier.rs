//! The best programs of one task, which all threads add to.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use serde_json::json;

use crate::{Json, Term};

pub struct SolverFrontier {
    width: usize,
    start: Instant,
    /// Keyed by rank and then by text, so that the order of arrival does not matter.
    hits: Mutex<BTreeMap<(i64, String), Hit>>,
    /// The rank of the worst program once the frontier is full: the threshold for admission.
    bar: AtomicI64,
}

struct Hit {
    seconds: f64,
    log_prior: f64,
    log_likelihood: f64,
}

impl SolverFrontier {
    /// With room for `width` programs, whose times count from `start`.
    pub fn new(width: usize, start: Instant) -> Self {
        let bar = if width == 0 { i64::MIN } else { i64::MAX };
        Self { width, start, hits: Mutex::default(), bar: bar.into() }
    }

    /// Whether a program could enter. Likelihoods are at most 1, so its prior bounds its score.
    pub fn admits(&self, log_prior: f64) -> bool {
        rank(log_prior) <= self.bar.load(Ordering::Relaxed)
    }

    pub fn add(&self, program: &Term, log_prior: f64, log_likelihood: f64) {
        if !self.admits(log_prior + log_likelihood) {
            return;
        }
        let hit = Hit { seconds: self.start.elapsed().as_secs_f64(), log_prior, log_likelihood };
        let key = (rank(log_prior + log_likelihood), program.to_string());
        let mut hits = self.hits.lock().unwrap_or_else(PoisonError::into_inner);
        hits.insert(key, hit);
        if hits.len() > self.width {
            hits.pop_last();
        }
        if let Some(((last, _), _)) = hits.last_key_value().filter(|_| hits.len() == self.width) {
            self.bar.store(*last, Ordering::Relaxed);
        }
    }

    /// The programs, best first.
    pub fn into_json(self) -> Vec<Json> {
        let hits = self.hits.into_inner().unwrap_or_else(PoisonError::into_inner);
        let entry = |((_, program), hit): (_, Hit)| {
            json!({
                "program": program,
                "time": hit.seconds,
                "logLikelihood": hit.log_likelihood + 0.0,
                "logPrior": hit.log_prior + 0.0,
            })
        };
        hits.into_iter().map(entry).collect()
    }
}

/// The cost in units of 1e-9 nats. Rounding hides differences due to the order of summation.
fn rank(log_probability: f64) -> i64 {
    (-log_probability * 1e9).round() as i64
}
