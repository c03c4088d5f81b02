//! The wake/sleep loop of DreamCoder (Ellis et al., 2021), its model, and the run folder.
//!
//! A cycle searches for solutions to a batch of tasks (wake), compresses all solutions into a
//! library (abstraction sleep), and trains the network on them and on fantasies (dream sleep).
//! Nothing here prints: progress is reported as [`Event`]s.

mod cluster;
mod dream;
mod event;
mod fantasy;
mod model;
mod run;
mod schedule;
mod settings;
mod store;
mod testing;
mod validation;
mod wake;
mod workers;

pub use cluster::{Cluster, Found, Job, Worker};
pub use event::{Cycle, Event, Phase};
pub use fantasy::Imagination;
pub use model::{Answer, Model, per_character};
pub use run::Run;
pub use settings::{Effort, Method, Plan, Settings};
pub use store::{Draft, ExportOptions, FORMAT, Folder, Packed, REPORT, StoreError};
pub use testing::{Solved, TestResults};
pub use validation::Validation;
pub use workers::{MIN_MEMORY, Resources};

/// Why learning or solving did not finish.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The interrupt was raised. A run is as it was after its last whole cycle.
    #[error("interrupted")]
    Interrupted,
    /// The run could not be saved.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Training the network for this library needs about this many bytes, which exceeds the limit.
    #[error("the library is too large to train a network within the memory limit: that takes {} MB", .0 / 1_000_000)]
    Memory(usize),
    /// The method trains a network, and the crate was built without its `network` feature.
    #[error(
        "this method trains a network: enable the `network` feature, or use `Method::NoRecognition`"
    )]
    NoNetwork,
    /// The threads could not be started.
    #[error("cannot start threads: {0}")]
    Threads(String),
}
