//! Detecting a user's function that fails on every call.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use super::{Bridge, lock};

/// Whether one of the user's functions has ever succeeded, and its first exception.
pub struct Tally {
    pub name: String,
    has_worked: AtomicBool,
    first_error: Mutex<Option<PyErr>>,
}

impl Tally {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), has_worked: false.into(), first_error: Mutex::default() }
    }

    pub fn succeed(&self) {
        self.has_worked.store(true, Ordering::Relaxed);
    }

    /// An ordinary exception fails one call. Others, such as `SystemExit`, end the work.
    pub fn fail(&self, py: Python<'_>, error: PyErr, bridge: &Bridge) {
        if !error.is_instance_of::<PyException>(py) {
            bridge.abort(error);
        } else if !self.has_worked.load(Ordering::Relaxed) {
            // Dropping an exception may run Python, which must not happen under a lock.
            let mut first = lock(&self.first_error);
            let _later = if first.is_none() { first.replace(error) } else { Some(error) };
            drop(first);
        }
    }

    /// Records `result`, and gives its value.
    pub fn note<T>(&self, py: Python<'_>, result: PyResult<T>, bridge: &Bridge) -> Option<T> {
        result.inspect(|_| self.succeed()).map_err(|error| self.fail(py, error, bridge)).ok()
    }

    /// The function's name, whether it has succeeded, and its first exception. Resets the tally.
    pub fn take(&self) -> (String, bool, Option<PyErr>) {
        let has_worked = self.has_worked.swap(false, Ordering::Relaxed);
        (self.name.clone(), has_worked, lock(&self.first_error).take())
    }
}
