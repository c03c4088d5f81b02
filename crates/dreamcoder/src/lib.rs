//! A program synthesizer that learns its own language.
//!
//! Give a [`Run`] a [`Domain`] and some [`Task`]s. It searches for programs, refactors them into a
//! library, and trains a network to guide the next search. Its [`Model`] then solves new tasks,
//! and its [`Report`] shows what it learned.
//!
//! ```no_run
#![doc = include_str!("../examples/words.rs")]
//! ```

pub mod arc;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod compression;
pub mod defaults;
pub mod domains;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod experiments;
pub mod fill;
#[doc(hidden)]
pub mod original;
mod report;

pub use dreamcoder_formats::{TaskFileError, parse_tasks, read_tasks};
pub use dreamcoder_language::{
    Example, Interrupt, Json, Library, Likelihood, Primitive, Schema, Task, TaskSets, Term, Type,
};
pub use dreamcoder_learn::{
    Answer, Cycle, Effort, Error, Event, Folder, Method, Model, Phase, Plan, Resources, Run,
    Settings, StoreError,
};
pub use dreamcoder_search::{
    Domain, Failure, Picture, Portfolio, SearchContext, Strategy, Synthesizer, Tuning,
};
pub use report::Report;

/// What primitives and likelihoods of your own work with.
pub mod language {
    pub use dreamcoder_arc::Grid;
    pub use dreamcoder_language::{
        FittingProgram, Grammar, Invention, Machine, OutputModel, OutputScorer, Random, Ranking,
        Value,
    };

    /// Values, and the types of your own.
    pub mod eval {
        pub use dreamcoder_language::eval::{Heap, Hole, JsonForm, Native, Opaque, Wanted};
    }

    /// The parts of a task.
    pub mod task {
        pub use dreamcoder_language::task::{HeldOut, Obstacle};
    }
}

/// The standard synthesizers, and what those of your own work with.
pub mod search {
    pub use dreamcoder_search::{
        Bidirectional, BottomUp, Code, Costs, Expression, Guidance, StoppingRule, TopDown,
    };
}

/// The results and exports of a run, and searching on other computers.
pub mod learn {
    pub use dreamcoder_learn::{
        Cluster, ExportOptions, Found, Job, Packed, Solved, TestResults, Worker,
    };
}

/// Abstraction sleep.
pub mod abstraction {
    pub use dreamcoder_abstraction::{Compressor, Settings};
}

/// Dream sleep.
pub mod recognition {
    pub use dreamcoder_recognition::{Objective, Output, Settings};
}
