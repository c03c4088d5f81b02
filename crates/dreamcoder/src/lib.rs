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
pub mod cli;
pub mod compression;
pub mod defaults;
pub mod domains;
pub mod experiments;
pub mod fill;
pub mod original;
mod report;

pub use dreamcoder_formats::{parse_tasks, read_tasks};
pub use dreamcoder_language::{
    Domain, Example, Interrupt, Json, Library, Likelihood, Picture, Primitive, Task, TaskSets,
    Term, Tuning, Type,
};
pub use dreamcoder_learn::{
    Answer, Cycle, Effort, Error, Event, Folder, Method, Model, Phase, Plan, Resources, Run,
    Settings, StoreError,
};
pub use dreamcoder_search::{Failure, Strategy};
pub use report::Report;
pub use {
    dreamcoder_abstraction as abstraction, dreamcoder_formats as formats,
    dreamcoder_language as language, dreamcoder_learn as learn,
    dreamcoder_recognition as recognition, dreamcoder_search as search,
};
