//! What a run reports as it goes.

use dreamcoder_recognition::Training;
use serde::{Deserialize, Serialize};

use crate::Run;

/// Something that happened during learning.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A phase of the cycle with this number, counted from 1, has begun.
    Began(usize, Phase),
    /// The progress of this phase's searches: the number done, and the total.
    Searched(usize, usize),
    /// A cycle is complete, and saved if the run has a folder.
    Completed(&'a Run, &'a Cycle),
}

/// A part of a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Searching for solutions.
    Wake,
    /// Growing the library.
    Abstraction,
    /// Training the network.
    Dream,
}

/// The record of one cycle.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cycle {
    /// The number of tasks in the wake phase's batch.
    pub batch: usize,
    /// The number of candidates tried in the cycle's searches.
    pub steps: u64,
    /// How many training tasks were solved by its end.
    pub solved: usize,
    /// The names of the inventions that the cycle added.
    pub invented: Vec<String>,
    /// The names of the inventions that the cycle inlined, as they no longer raised the objective.
    pub removed: Vec<String>,
    /// The number of layers of inventions in the library.
    pub depth: usize,
    /// The objective of abstraction sleep, if there was any.
    pub score: Option<f64>,
    /// The number of fantasies generated.
    pub fantasies: usize,
    /// How the network was trained, if it was.
    pub training: Option<Training>,
    /// The wall time of the wake phase.
    pub wake_seconds: f64,
    /// The wall time of abstraction sleep.
    pub abstraction_seconds: f64,
    /// The wall time of dream sleep.
    pub dream_seconds: f64,
    /// How many [`Validation`](crate::Validation) tasks were solved afterwards, if that was run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "quiz_solved")]
    pub validation_solved: Option<usize>,
    /// The wall time of the validation.
    #[serde(default)]
    #[serde(rename = "quiz_seconds")]
    pub validation_seconds: f64,
}

impl Cycle {
    /// The wall time of all three phases and the validation.
    pub fn seconds(&self) -> f64 {
        self.wake_seconds + self.abstraction_seconds + self.dream_seconds + self.validation_seconds
    }
}
