//! What one compression is given.

use dreamcoder_language::{Library, Term};

use crate::Frontier;
use crate::objective::CompressionObjective;

pub struct Problem<'a> {
    pub objective: CompressionObjective<'a>,
    /// All that programs may use, other than the inventions that are not fixed. Untyped programs
    /// have none.
    pub base: Option<Library>,
    /// Inventions that may be inlined and used anew, each after those that it uses.
    pub given: Vec<Given>,
    pub tasks: Vec<Frontier>,
    /// Whether an invention may pass functions to its callbacks. The fast search cannot call one that does.
    pub allows_third_order: bool,
}

pub struct Given {
    pub name: String,
    /// What stands for it in the programs.
    pub leaf: Term,
    pub body: Term,
    /// Whether it must stay as it is.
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
    /// Puts the tasks in an order of their own, so that the result cannot depend on the one that
    /// they came in. Returns where each came from.
    pub fn sort(&mut self) -> Vec<usize> {
        let mut tasks: Vec<_> = std::mem::take(&mut self.tasks).into_iter().enumerate().collect();
        tasks.sort_by_cached_key(|(_, task)| format!("{:?} {}", task.programs, task.request));
        let origins;
        (origins, self.tasks) = tasks.into_iter().unzip();
        origins
    }
}
