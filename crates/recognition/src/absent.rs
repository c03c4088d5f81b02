//! Without the `network` feature, stored weights are kept and saved again, but never run.

use dreamcoder_language::{Deadline, Grammar, Library, Random, Task, Term};
use dreamcoder_search::Domain;

use crate::{Recognizer, Training, TrainingExample};

impl Recognizer {
    /// Returns the prior, as there is no network.
    pub fn predict(&self, _: &Task, _: &dyn Domain, prior: &Grammar) -> Grammar {
        prior.clone()
    }

    /// Returns `None`, so that the caller falls back on search.
    pub fn write(
        &self,
        _: &Task,
        _: &dyn Domain,
        _: &Library,
        _: &Deadline,
    ) -> Option<std::iter::Empty<Term>> {
        None
    }

    /// Does no training. A run rejects any method that would call this.
    pub fn train(
        &mut self,
        _: &Grammar,
        _: [&[TrainingExample]; 2],
        _: usize,
        _: &Deadline,
        _: &mut Random,
    ) -> Training {
        Training::default()
    }
}
