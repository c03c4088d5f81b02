//! Both ends of a cluster whose transport is written in Python.

use std::sync::Arc;

use dreamcoder::learn::{self, Cluster, Found, Job, Packed};
use dreamcoder::{Interrupt, Model};
use pyo3::prelude::*;

use crate::bridge::Bridge;
use crate::language::Language;
use crate::supervisor::supervise;
use crate::value_error;

/// The end that sends jobs.
pub struct Remote {
    pub transport: Py<PyAny>,
    pub is_lenient: bool,
    pub bridge: Arc<Bridge>,
    pub interrupt: Interrupt,
}

impl Cluster for Remote {
    fn slots(&self) -> usize {
        self.ask(|py| self.transport.call_method1(py, "slots", (self.flag(),))?.extract(py))
            .unwrap_or(1)
    }

    fn search(&self, model: &Packed, job: &Job) -> Option<Found> {
        let job = serde_json::to_string(job).ok()?;
        let found: String = self.ask(|py| {
            let model = (&model.manifest[..], &model.network[..], self.is_lenient);
            let found = self.transport.call_method1(py, "search", (model, job, self.flag()))?;
            found.extract::<Option<String>>(py)
        })??;
        serde_json::from_str(&found).ok()
    }
}

impl Remote {
    /// Calls the transport. An exception aborts the run, so that the affected cycle is not saved.
    fn ask<T>(&self, question: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        let abort = |error| {
            self.bridge.abort(error);
            self.interrupt.raise();
        };
        Python::attach(question).map_err(abort).ok()
    }

    fn flag(&self) -> IsInterrupted {
        IsInterrupted(self.interrupt.clone())
    }
}

/// A function that tells the transport when to stop waiting.
#[pyclass(frozen)]
struct IsInterrupted(Interrupt);

#[pymethods]
impl IsInterrupted {
    fn __call__(&self) -> bool {
        self.0.is_raised()
    }
}

/// The end that does jobs, for one model.
#[pyclass(frozen, name = "Worker")]
pub struct PythonWorker {
    worker: learn::Worker,
    bridge: Arc<Bridge>,
}

#[pymethods]
impl PythonWorker {
    #[new]
    fn new(
        py: Python<'_>,
        language: &Language,
        manifest: &[u8],
        network: &[u8],
        is_lenient: bool,
    ) -> PyResult<Self> {
        let domain = language.with_leniency(py, is_lenient)?;
        let model = py.detach(|| Model::from_export(domain, manifest, network));
        let worker = learn::Worker::new(model.map_err(value_error)?);
        Ok(Self { worker, bridge: language.domain.bridge.clone() })
    }

    /// Runs a job. `tick` is called periodically, and may raise to end it. `memory` is the most
    /// that the worker can give the job.
    fn perform(
        &self,
        py: Python<'_>,
        job: &str,
        memory: Option<usize>,
        tick: Py<PyAny>,
    ) -> PyResult<String> {
        let job: Job = serde_json::from_str(job).map_err(value_error)?;
        let job = job.within_memory(memory.unwrap_or(usize::MAX));
        let work = |interrupt: &Interrupt| self.worker.perform(&job, interrupt);
        let found = supervise(py, &self.bridge, Some(&tick), work)?;
        serde_json::to_string(&found).map_err(value_error)
    }
}
