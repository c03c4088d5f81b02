//! The trait that a problem domain implements.

use std::sync::Arc;

use dreamcoder_language::grammar::LibraryError;
use dreamcoder_language::{
    Example, Library, Likelihood, Primitive, Schema, Task, TaskSets, Term, Type,
};

use crate::Portfolio;

/// The most [features](Domain::features) of an example.
pub const MAX_FEATURES: usize = 64;

/// A base language, and what it means to solve a task in it.
///
/// Only a name and primitives are required. Whatever makes the search faster (whole-column
/// evaluation, inverses) hangs on the [`Primitive`]s themselves.
pub trait Domain: Send + Sync {
    /// The name recorded in run folders.
    fn name(&self) -> &str;

    /// The base language. Names must be distinct.
    fn primitives(&self) -> Vec<Primitive>;

    /// How well a result fits an example.
    fn likelihood(&self) -> Likelihood {
        Likelihood::Exact
    }

    /// The synthesizers that propose programs, and how they share a search.
    fn portfolio(&self) -> Portfolio {
        Portfolio::standard(&self.likelihood())
    }

    /// What its tasks may look like. Readers of task files check them against this.
    fn schema(&self) -> Schema {
        Schema::new(self.likelihood(), &self.primitives(), None)
    }

    /// The base language as a library. No domain needs to implement this.
    fn library(&self) -> Result<Library, LibraryError> {
        let library = Library::new(self.primitives(), self.continuation())?;
        match library.parameter().filter(|_| !self.likelihood().is_close()) {
            Some(primitive) => Err(LibraryError::Unfittable(primitive.name().to_owned())),
            None => Ok(library),
        }
    }

    /// The type that stands for "the rest of the program", in a language written in that style.
    /// Of the variables of this type, programs may use only the innermost.
    fn continuation(&self) -> Option<Type> {
        None
    }

    /// The constants that learning starts from.
    fn tuning(&self) -> Tuning {
        Tuning::default()
    }

    /// How to paint a task for the network, which then sees that instead of the examples.
    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        None
    }

    /// Up to [`MAX_FEATURES`] numbers that replace the network's built-in summary of an example.
    fn features(&self, _example: &Example) -> Option<Vec<f32>> {
        None
    }

    /// Properties of an example, as pairs of a name and a value. The network gets those that most
    /// of a task's examples share, even if it sees the task as a picture.
    fn facts(&self, _example: &Example) -> Vec<(&'static str, i64)> {
        Vec::new()
    }

    /// The examples of a task, or what a program makes of them, as an SVG picture for people.
    fn draw(&self, _examples: &[Example]) -> Option<String> {
        None
    }

    /// A finished program in the field's own notation, such as a formula.
    fn describe(&self, _program: &Term, _request: &Type) -> Option<String> {
        None
    }

    /// Tasks to learn from when the user brings none.
    fn bundled_tasks(&self) -> TaskSets {
        TaskSets::default()
    }

    /// The version of this domain with the DreamCoder paper's primitives and success criterion, if
    /// it is one of the paper's.
    fn paper(&self) -> Option<Arc<dyn Domain>> {
        None
    }

    /// Whether this is such a version. A run folder records it.
    fn is_paper(&self) -> bool {
        false
    }

    /// Calls `work`, a thread's run of searches, with whatever the primitives need on that thread.
    fn host(&self, work: &mut (dyn FnMut() + Send)) {
        work();
    }
}

/// The constants of learning that suit a domain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// The nats that each leaf of an invention costs.
    pub structure_penalty: f64,
    /// The strength of the prior on weights.
    pub pseudo_count: f64,
    /// The most parameters of an invention.
    pub max_arity: usize,
    /// Whether a network is trained, unless a method is chosen.
    pub has_network: bool,
    /// Whether it predicts bigrams rather than unigrams.
    pub has_bigrams: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            structure_penalty: 1.5,
            pseudo_count: 30.0,
            max_arity: 3,
            has_network: true,
            has_bigrams: true,
        }
    }
}

/// A small square image, by rows, from 0 for blank to 1 for ink.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture(pub Box<[[f32; Self::SIDE]; Self::SIDE]>);

impl Picture {
    /// The pixels along each side.
    pub const SIDE: usize = 32;
}

impl Default for Picture {
    fn default() -> Self {
        Self(Box::new([[0.0; Self::SIDE]; Self::SIDE]))
    }
}
