//! The native half of the `dreamcoder` Python package. Users see only the Python half.
//!
//! [`bridge`] turns Python functions into primitives, and [`language`] turns those into a domain.
//! The rest wraps the Rust API. All long work runs under [`supervisor`], which releases the GIL.

mod bridge;
mod cluster;
mod commands;
mod context;
mod domain;
mod language;
mod program;
mod run;
mod strict;
mod supervisor;
mod tasks;

use std::fmt::Display;
use std::time::Duration;

use dreamcoder::StoreError;
use pyo3::exceptions::{PyFileExistsError, PyOSError, PyValueError};
use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        cluster::PythonWorker,
        commands::{arc, compress, main, new_folder},
        language::{Language, built_in, is_in_paper, parse_type},
        program::Program,
        run::Run,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}

/// Converts `seconds`, which the Python half has checked to be positive.
fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}

fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn store_error(error: StoreError) -> PyErr {
    match error {
        StoreError::Occupied(_) => {
            PyFileExistsError::new_err(format!("{error}: to replace it, give overwrite=True"))
        }
        StoreError::Foreign(_) => PyFileExistsError::new_err(error.to_string()),
        StoreError::Unreadable(_) => value_error(error),
        _ => PyOSError::new_err(error.to_string()),
    }
}

fn engine_error(error: dreamcoder::Error) -> PyErr {
    match error {
        dreamcoder::Error::Store(error) => store_error(error),
        _ => PyOSError::new_err(error.to_string()),
    }
}
