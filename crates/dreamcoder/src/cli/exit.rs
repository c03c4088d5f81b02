//! From errors to messages and exit statuses.

use std::io::{self, Write};

use dreamcoder_formats::TextError;

use crate::arc::Malformed;
use crate::{Error, StoreError};

/// Bad usage or malformed input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Writes a line to standard error. If nobody is listening there, the work goes on.
pub fn note(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub fn status(result: anyhow::Result<()>) -> u8 {
    let Err(error) = result else { return 0 };
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return 0;
    }
    if let Some(Error::Interrupted) = error.downcast_ref() {
        note(error);
        return 130;
    }
    note(format_args!("error: {error:#}"));
    let is_bad_folder = |error: &StoreError| !matches!(error, StoreError::Unwritable(..));
    let is_bad_input = error.is::<Usage>()
        || matches!(error.downcast_ref(), Some(Error::Memory(_)))
        || error.is::<Malformed>()
        || error.is::<TextError>()
        || error.downcast_ref().is_some_and(is_bad_folder);
    if is_bad_input { 2 } else { 1 }
}
