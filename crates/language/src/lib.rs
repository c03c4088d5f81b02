//! The typed λ-calculus that every other part of dreamcoder speaks.
//!
//! A [`Domain`] supplies [`Primitive`]s. A [`Library`] holds them and the [`Invention`]s made of
//! them, a [`Grammar`] gives each [`Term`] over a library its probability, and a [`Machine`] runs
//! terms on the examples of a [`Task`].

pub mod assembly;
pub mod canvas;
mod deadline;
pub mod deduction;
mod domain;
pub mod eval;
pub mod grammar;
mod likelihood;
mod random;
pub mod syntax;
pub mod task;

pub use deadline::{Deadline, Interrupt};
pub use domain::{Domain, MAX_FEATURES, Picture, TaskSets, Tuning};
pub use eval::{Grid, Machine, Primitive, Value};
pub use grammar::{Beam, Grammar, Library, Solution};
pub use likelihood::{Generator, Likelihood, Observation, Step, numbers_in};
pub use random::{Random, random};
pub use syntax::{Invention, Term, Type, fingerprint};
pub use task::{Example, Json, Task};
