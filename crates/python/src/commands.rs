//! The command line, and those of its jobs that need no Python language.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use dreamcoder::abstraction::Compressor;
use dreamcoder::arc::{Puzzles, Submission, shipped_model};
use dreamcoder::compression::{Corpus, Summary};
use dreamcoder::{Domain, defaults};
use dreamcoder_language::Deadline;
use pyo3::prelude::*;
use serde_json::json;

use crate::context::{Context, PythonCall, SearchLimit};
use crate::language::Language;
use crate::run::Run;
use crate::{duration, engine_error, store_error, value_error};

/// Runs the command line, and returns the exit status.
#[pyfunction]
pub fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| dreamcoder::cli::run(arguments))
}

/// Where the command would put a new run of the language with this `name`.
#[pyfunction]
pub fn new_folder(name: &str) -> PathBuf {
    defaults::new_folder(name)
}

/// Compresses `programs` and returns JSON. If `language` has no primitives, they are untyped.
#[pyfunction]
pub fn compress(
    py: Python<'_>,
    programs: Vec<String>,
    language: &Language,
    inventions: Option<usize>,
    max_arity: usize,
    seconds: Option<f64>,
    context: Context,
) -> PyResult<String> {
    let is_typed = !language.domain.primitives.is_empty();
    let library = is_typed.then(|| language.domain.library()).transpose();
    let library = library.map_err(value_error)?;
    context.run(py, language, false, |PythonCall { resources, .. }| {
        let mut corpus = Corpus::new(library);
        programs.iter().try_for_each(|program| corpus.add(program)).map_err(value_error)?;
        let time = seconds.map_or(Duration::MAX, duration);
        let mut compressor = Compressor {
            deadline: Deadline::on(&resources.interrupt).within(time),
            memory: resources.total_memory(),
            ..Compressor::default()
        };
        compressor.settings.max_inventions = inventions.unwrap_or(usize::MAX);
        compressor.settings.max_arity = max_arity;
        let summary = resources.install(|| Summary::of_corpus(corpus, programs, compressor));
        Ok(summary.map_err(engine_error)?.to_json().to_string())
    })?
}

/// Solves ARC tasks, given their path and that of their answers. `keep` gets the result as JSON,
/// also after an interruption.
#[pyfunction]
pub fn arc(
    files: [Option<PathBuf>; 2],
    language: Bound<'_, Language>,
    run: Option<PyRef<'_, Run>>,
    limit: SearchLimit,
    seed: u64,
    context: Context,
    keep: Bound<'_, PyAny>,
) -> PyResult<()> {
    let (py, [path, answers]) = (language.py(), files);
    let read = || {
        let mut puzzles =
            path.map_or_else(|| Ok(Puzzles::bundled()), |path| Puzzles::read(&path))?;
        answers.map_or(Ok(()), |answers| puzzles.read_answers(&answers)).map(|()| puzzles)
    };
    let Puzzles { list, problems, .. } = py.detach(read).map_err(value_error)?;
    let model = run.map(|run| run.model().clone());
    let mut model = py.detach(|| model.map_or_else(shipped_model, Ok)).map_err(store_error)?;
    model.seed = seed;
    let mut submission = Submission::new(&list);
    let finished = context.run(py, language.get(), false, |session| {
        model.cluster = session.cluster.clone();
        let observe = |_: &Submission<'_>, position| session.solved(position + 1, list.len());
        submission.solve(&model, limit.effort(), &session.resources, observe)
    });
    let programs = submission.entries.iter().filter_map(|entry| {
        Some((entry.puzzle.id.clone(), entry.program().ok()?.to_string().into()))
    });
    let result = json!({
        "submission": submission.to_json(),
        "score": submission.score(),
        "programs": programs.collect::<serde_json::Map<_, _>>(),
        "problems": problems,
    });
    keep.call1((result.to_string(),))?;
    finished?.map_err(engine_error)
}
