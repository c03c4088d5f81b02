//! Function arguments of higher-order Python primitives. Calling one re-enters the evaluator.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dreamcoder::language::{Machine, Value};
use pyo3::create_exception;
use pyo3::exceptions::{PyBaseException, PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use scoped_tls_hkt::scoped_thread_local;

use super::Bridge;
use super::objects::Fault;
use super::shape::Signature;
use super::words::{freeze, thaw};

create_exception!(dreamcoder, Abandoned, PyBaseException, "A function of the program has failed.");

scoped_thread_local!(static mut CURRENT: for<'a> &'a mut (dyn Caller + 'a));

/// Erases the machine's lifetime, so that a thread-local can hold it while Python runs.
trait Caller {
    fn call<'py>(
        &mut self,
        callback: &Callback,
        arguments: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>>;
}

/// One call of a higher-order primitive. Its callbacks work only while it lasts.
pub struct CallbackFrame<'a, 'b> {
    machine: &'a mut Machine<'b>,
    bridge: &'a Bridge,
    number: u64,
    words: Vec<u64>,
}

#[pyclass(frozen, module = "dreamcoder")]
pub struct Callback {
    function: Value,
    signature: Arc<Signature>,
    frame: u64,
}

impl<'a, 'b> CallbackFrame<'a, 'b> {
    pub fn new(machine: &'a mut Machine<'b>, bridge: &'a Bridge) -> Self {
        static FRAMES: AtomicU64 = AtomicU64::new(0);
        Self { machine, bridge, number: FRAMES.fetch_add(1, Ordering::Relaxed), words: Vec::new() }
    }

    pub fn callback(&self, function: Value, signature: &Arc<Signature>) -> Callback {
        Callback { function, signature: signature.clone(), frame: self.number }
    }

    pub fn enter<T>(&mut self, work: impl FnOnce() -> T) -> T {
        CURRENT.set(self, work)
    }
}

impl Caller for CallbackFrame<'_, '_> {
    fn call<'py>(
        &mut self,
        Callback { function, signature, frame }: &Callback,
        arguments: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let Self { machine, bridge, number, words } = self;
        if frame != number {
            return Err(outlived());
        }
        let abandoned = || Abandoned::new_err(());
        let mut values = smallvec::SmallVec::<[Value; 4]>::new();
        for (argument, shape) in arguments.iter().zip(&signature.parameters) {
            words.clear();
            bridge.push(&argument, shape, words).map_err(|fault| match fault {
                Fault::Raised(error) | Fault::Unusable(error) => error,
                Fault::TooLarge => abandoned(),
            })?;
            values.push(thaw(&mut &words[..], shape, machine).ok_or_else(abandoned)?);
        }
        machine.charge(super::function::CALL_FUEL);
        let result = machine.call(*function, &values);
        words.clear();
        freeze(result, &signature.result, &machine.heap, words)
            .and_then(|()| bridge.object(arguments.py(), &mut &words[..], &signature.result))
            .ok_or_else(abandoned)
    }
}

#[pymethods]
impl Callback {
    #[pyo3(signature = (*arguments))]
    fn __call__<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (wanted, given) = (self.signature.parameters.len(), arguments.len());
        if wanted != given {
            let problem = format!("its function takes {wanted} arguments at once, and got {given}");
            return Err(PyTypeError::new_err(problem));
        }
        if !CURRENT.is_set() {
            return Err(outlived());
        }
        CURRENT.with(|frame| frame.call(self, arguments))
    }
}

fn outlived() -> PyErr {
    PyRuntimeError::new_err("a primitive may call its functions only itself, and before it returns")
}
