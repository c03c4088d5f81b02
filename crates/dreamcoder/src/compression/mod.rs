//! Input and output of compression: corpora, and the original DreamCoder's grammars and requests.

mod corpus;
mod grammar;
mod import;
mod lists;
mod request;
mod summary;

use dreamcoder_formats::near_fault;
use dreamcoder_language::Term;

pub use corpus::{Corpus, MAX_DEPTH};
#[cfg(feature = "cli")]
pub(crate) use grammar::TypeMessage;
pub(crate) use grammar::read_grammar;
pub use import::import_grammar;
pub use request::{Reply, Request};
pub use summary::Summary;

/// Far above what any program of the paper's runs takes.
const MAX_INLINING_STEPS: usize = 1_000_000;

/// What is wrong with a corpus or a request, and where in it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(String);

impl InputError {
    pub(crate) fn new(problem: impl Into<String>) -> Self {
        Self(problem.into())
    }
}

/// Refuses `term` if inlining all its inventions takes too many steps.
fn check_inlining(term: &Term) -> Result<(), String> {
    let problem =
        || format!("it is too large: inlining it takes more than {MAX_INLINING_STEPS} steps");
    term.inlines_within(MAX_INLINING_STEPS).then_some(()).ok_or_else(problem)
}

/// Reads JSON, naming the field at fault.
pub(crate) fn from_json<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T, InputError> {
    if text.trim().is_empty() {
        return Err(InputError::new("it is empty"));
    }
    let mut json = serde_json::Deserializer::from_str(text);
    let fail = |error: &serde_json::Error, message| match error.is_data() {
        true => InputError(message),
        false => InputError(format!("broken JSON: {message}{}", near_fault(text, error))),
    };
    let value = serde_path_to_error::deserialize(&mut json)
        .map_err(|error| fail(error.inner(), error.to_string()))?;
    json.end().map(|()| value).map_err(|error| fail(&error, error.to_string()))
}
