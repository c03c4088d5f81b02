//! Working whole programs out from their outputs, where a domain knows how.
//!
//! Such a program may hold any number of [literals](crate::Primitive::filled). They stay in it when
//! it is slept on, so inventions can hold them too. Each has the probability of the hole that it fills.

use crate::{Grammar, Library, Task, Term, Type};

/// A domain's own search. The results of its programs must still equal the outputs.
pub trait Deducer: Send + Sync {
    /// Whether it is for tasks of this type. Others are searched as usual.
    fn serves(&self, request: &Type) -> bool;

    /// Offers `host` programs for `task` that are probable under `guide`.
    fn deduce(&self, task: &Task, guide: &Grammar, host: &mut dyn Host);

    /// What a `program` that fits takes from the log likelihood: for spelling its literals, and
    /// for how unlike the outputs its results on the test inputs are.
    fn price(&self, task: &Task, program: &Term, library: &Library) -> f64;
}

/// The search that a [`Deducer`] works for.
pub trait Host {
    /// Counts `work`, an estimate in nanoseconds that does not depend on the computer.
    /// Returns whether there is time for more.
    fn spend(&mut self, work: u64) -> bool;

    /// The bytes that may be kept.
    fn memory(&self) -> usize;

    /// Takes `programs` that seem to fit, best first, in place of those offered before.
    fn offer(&mut self, programs: Vec<Term>);
}
