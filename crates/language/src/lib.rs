//! The typed λ-calculus on which the other dreamcoder crates are built.
//!
//! A domain supplies [`Primitive`]s. A [`Library`] holds them and the [`Invention`]s made of
//! them, a [`Grammar`] gives each [`Term`] over a library its probability, and a [`Machine`] runs
//! terms on the examples of a [`Task`].

mod deadline;
pub mod eval;
pub mod grammar;
mod likelihood;
mod random;
pub mod syntax;
pub mod task;

pub use deadline::{Deadline, Interrupt};
pub use eval::{Machine, Primitive, Value};
pub use grammar::{Beam, Grammar, Library, Solution};
pub use likelihood::{FittingProgram, Likelihood, OutputModel, OutputScorer, Ranking, numbers_in};
pub use random::{Random, random};
pub use syntax::{Invention, Term, Type, fingerprint};
pub use task::{Example, Json, Schema, Task, TaskSets};
