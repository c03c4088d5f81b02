//! The context of every long call: resource limits, an optional cluster, and progress reporting.

use std::num::NonZero;
use std::sync::Arc;

use dreamcoder::cli::Progress;
use dreamcoder::learn::Cluster;
use dreamcoder::{Effort, Event, Interrupt, Phase, Resources};
use pyo3::prelude::*;

use crate::bridge::Bridge;
use crate::cluster::Remote;
use crate::duration;
use crate::language::Language;
use crate::supervisor::supervise;

#[derive(FromPyObject)]
pub struct Context {
    threads: Option<NonZero<usize>>,
    memory: Option<usize>,
    transport: Option<Py<PyAny>>,
    /// Whether progress goes to standard error, as from the command line.
    is_printing: bool,
    /// A notebook's progress bar, called with an activity, the units done and the total.
    bar: Option<Py<PyAny>>,
}

/// A search budget: seconds, and a number of steps that overrides them if given.
#[derive(Clone, Copy, FromPyObject)]
pub struct SearchLimit(f64, Option<u64>);

impl SearchLimit {
    pub fn effort(self) -> Effort {
        self.1.map_or(Effort::Time(duration(self.0)), Effort::Steps)
    }
}

/// A long call in progress.
pub struct PythonCall<'a> {
    pub resources: Resources,
    pub cluster: Option<Arc<dyn Cluster>>,
    terminal: Option<Progress>,
    bar: Option<&'a Py<PyAny>>,
    bridge: &'a Bridge,
}

impl Context {
    /// Runs `work` under the supervisor.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        language: &Language,
        is_lenient: bool,
        work: impl FnOnce(&PythonCall<'_>) -> T + Send,
    ) -> PyResult<T> {
        let bridge = &language.domain.bridge;
        let transport = self.transport.as_ref().map(|transport| transport.clone_ref(py));
        let result = supervise(py, bridge, None, |interrupt: &Interrupt| {
            let remote = |transport| {
                let (bridge, interrupt) = (bridge.clone(), interrupt.clone());
                Arc::new(Remote { transport, is_lenient, bridge, interrupt }) as _
            };
            let (threads, memory, interrupt) = (self.threads, self.memory, interrupt.clone());
            work(&PythonCall {
                cluster: transport.map(remote),
                resources: Resources { threads, memory, interrupt },
                terminal: self.is_printing.then(Progress::new),
                bar: self.bar.as_ref(),
                bridge,
            })
        });
        bridge.forget();
        result
    }
}

impl PythonCall<'_> {
    pub fn observe(&self, event: Event<'_>) {
        match event {
            Event::Began(cycle, phase) => {
                let phase = match phase {
                    Phase::Wake => "wake",
                    Phase::Abstraction => "abstraction sleep",
                    Phase::Dream => "dream sleep",
                    _ => "learning",
                };
                self.show(Some(format!("cycle {cycle}: {phase}")), 0, 0);
            }
            Event::Searched(done, all) => self.show(None, done, all),
            Event::Completed(run, cycle) => {
                let inventions = run.model().library().inventions().count();
                let (cycles, all) = (run.cycles().len(), run.beams().len());
                let text = format!("after cycle {cycles}: {inventions} inventions; tasks solved");
                self.show(Some(text), cycle.solved, all);
            }
            _ => {}
        }
        self.terminal.iter().for_each(|terminal| terminal.observe(event));
    }

    pub fn solved(&self, done: usize, all: usize) {
        self.show(Some("solving".into()), done, all);
        if let Some(terminal) = &self.terminal {
            terminal.begin("solving".into());
            terminal.advance(done, all);
        }
    }

    fn show(&self, activity: Option<String>, done: usize, all: usize) {
        if let Some(bar) = self.bar
            && let Err(error) = Python::attach(|py| bar.call1(py, (activity, done, all)).map(drop))
        {
            self.bridge.abort(error);
        }
    }
}
