//! Python functions as primitives.
//!
//! No Python object lives in the engine. Arguments and results are serialized as [`words`], so a
//! function gets fresh copies that it may mutate, results compare by content in every process, and
//! the [`memo`] answers a repeated call without the GIL.

mod callback;
mod codec;
mod function;
mod memo;
mod objects;
mod shape;
mod tally;
mod words;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::PyErr;

pub use codec::Codec;
pub use function::PythonFunction;
pub use tally::Tally;

/// What the functions of one language share.
pub struct Bridge {
    pub codec: Codec,
    /// Whether strings are lists of characters, as in a built-in language, or foreign data.
    has_characters: bool,
    /// The time limit for one call.
    timeout: Duration,
    memo: Mutex<memo::CallCache>,
    fault: Mutex<Option<PyErr>>,
}

impl Bridge {
    pub fn new(codec: Codec, has_characters: bool, timeout: Duration) -> Self {
        Self { codec, has_characters, timeout, memo: Mutex::default(), fault: Mutex::default() }
    }

    /// Clears the call cache, since a function may read globals that change between two uses.
    pub fn forget(&self) {
        *lock(&self.memo) = memo::CallCache::default();
    }

    /// Ends the work in progress with `error`, unless there is one already.
    pub fn abort(&self, error: PyErr) {
        lock(&self.fault).get_or_insert(error);
    }

    pub fn take_fault(&self) -> Option<PyErr> {
        lock(&self.fault).take()
    }
}

/// Locks `mutex` and ignores poisoning, since no panic leaves this data half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
