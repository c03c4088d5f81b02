//! What compression reads and writes: corpora of programs, and the original's requests.

mod corpus;
mod request;

pub use corpus::{Corpus, MAX_DEPTH};
pub use request::{Reply, Request};

/// What is wrong with a corpus or a request, and where in it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(String);

/// Reads JSON, naming the field at fault.
fn from_json<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T, InputError> {
    let mut json = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut json)
        .map_err(|error| InputError(error.to_string()))?;
    json.end().map(|()| value).map_err(|error| InputError(error.to_string()))
}
