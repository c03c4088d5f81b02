//! What one compression is given.

use dreamcoder_language::{Library, Term};

use crate::Frontier;
use crate::objective::CompressionObjective;

pub struct Problem<'a> {
    pub objective: CompressionObjective<'a>,
    /// The primitives and the fixed inventions; `None` for untyped programs.
    pub base: Option<Library>,
    /// Inventions that may be inlined and used anew, each after those that it uses.
    pub given: Vec<Given>,
    pub tasks: Vec<Frontier>,
    /// Whether an invention may pass functions to its callbacks. Bottom-up search cannot call it.
    pub allows_third_order: bool,
}

pub struct Given {
    pub name: String,
    /// The leaf by which programs call the invention.
    pub leaf: Term,
    pub body: Term,
    /// Whether the invention may be neither rewritten nor removed.
    pub is_fixed: bool,
}

impl Given {
    pub fn all_of(library: &Library, is_fixed: bool) -> Vec<Self> {
        library
            .inventions()
            .map(|(name, invention)| Self {
                name: name.to_owned(),
                leaf: Term::Invention(invention.clone()),
                body: invention.body().clone(),
                is_fixed,
            })
            .collect()
    }
}

impl Problem<'_> {
    /// Sorts the tasks canonically, so that the result cannot depend on their given order. Returns
    /// each task's original index.
    pub fn sort(&mut self) -> Vec<usize> {
        let mut tasks: Vec<_> = std::mem::take(&mut self.tasks).into_iter().enumerate().collect();
        tasks.sort_by_cached_key(|(_, task)| format!("{:?} {}", task.programs, task.request));
        let origins;
        (origins, self.tasks) = tasks.into_iter().unzip();
        origins
    }
}
