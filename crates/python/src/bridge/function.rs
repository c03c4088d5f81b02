//! One Python function, as the machine calls it.

use std::cell::RefCell;
use std::sync::Arc;

use dreamcoder::language::{Machine, Value};
use dreamcoder::{Primitive, Type};
use pyo3::exceptions::{PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use super::callback::{Abandoned, CallbackFrame};
use super::objects::Fault;
use super::shape::{Signature, ValueKind};
use super::words::{freeze, thaw};
use super::{Bridge, Tally, lock};
use crate::supervisor::{Overdue, watched};

/// The fuel charged per call, on top of a charge for the size of its data. A cached call costs the
/// same, so that runs with a step budget do not depend on what other threads have cached.
pub const CALL_FUEL: u64 = 6;
/// Larger integers are first replaced by the two [`PROBES`], to see if the result grows with them.
const LARGE: u64 = 1_000;
const PROBES: [i64; 2] = [16, 128];

/// Status codes, stored in the first word of a result.
const GAVE: u64 = 0;
const FAILED: u64 = 1;
const TOO_LARGE: u64 = 2;

thread_local! {
    /// A pool of reusable buffers. One is not enough, since calls nest through callbacks.
    static SPARE: RefCell<Vec<Vec<u64>>> = const { RefCell::new(Vec::new()) };
}

pub struct PythonFunction {
    /// The function's index in the language, which is the first word of its cache keys.
    number: u64,
    callable: Py<PyAny>,
    signature: Signature,
    is_first_order: bool,
    tally: Arc<Tally>,
    bridge: Arc<Bridge>,
}

impl PythonFunction {
    pub fn primitive(
        number: usize,
        ty: Type,
        callable: Py<PyAny>,
        tally: &Arc<Tally>,
        bridge: &Arc<Bridge>,
    ) -> Primitive {
        let function = Self {
            number: number as u64,
            callable,
            signature: Signature::of(&ty),
            is_first_order: !ty.parameters().any(Type::has_arrow),
            tally: tally.clone(),
            bridge: bridge.clone(),
        };
        Primitive::dynamic(&tally.name, ty, move |machine, arguments| {
            function.apply(machine, arguments).unwrap_or(Value::ERROR)
        })
    }

    fn apply(&self, machine: &mut Machine<'_>, arguments: &[Value]) -> Option<Value> {
        if self.would_explode(machine, arguments) {
            return None;
        }
        with_buffer(|result| {
            self.evaluate(machine, arguments, result);
            let [GAVE, value @ ..] = &result[..] else { return None };
            thaw(&mut &*value, &self.signature.result, machine)
        })
    }

    /// Predicts a huge result: `list(range(10**9))` or `9 ** 10**9` cannot be stopped once it runs.
    fn would_explode(&self, machine: &mut Machine<'_>, arguments: &[Value]) -> bool {
        let large = LARGE.max(machine.limits().length as u64);
        let pairs = || arguments.iter().zip(&self.signature.parameters);
        let is_large = |(value, shape): (&Value, &ValueKind)| {
            matches!(shape, ValueKind::Int) && value.as_int().unsigned_abs() > large
        };
        if !self.is_first_order || !pairs().any(is_large) {
            return false;
        }
        let [small, larger] = PROBES.map(|probe| {
            let replace = |pair: (&Value, &ValueKind)| match is_large(pair) {
                true => Value::int(probe * pair.0.as_int().signum()),
                false => *pair.0,
            };
            with_buffer(|result| {
                self.evaluate(machine, &pairs().map(replace).collect::<SmallVec<[_; 4]>>(), result);
                (result[0], result.len())
            })
        });
        larger.0 == TOO_LARGE || (small.0 == GAVE && larger.1 > 3 * small.1)
    }

    fn evaluate(&self, machine: &mut Machine<'_>, arguments: &[Value], result: &mut Vec<u64>) {
        with_buffer(|call| {
            call.push(self.number);
            let mut pairs = arguments.iter().zip(&self.signature.parameters);
            let is_data = pairs.all(|(&value, shape)| {
                matches!(shape, ValueKind::Function(_))
                    || freeze(value, shape, &machine.heap, call).is_some()
            });
            if !is_data {
                return result.push(FAILED);
            }
            if self.is_first_order {
                result.extend(lock(&self.bridge.memo).get(call).unwrap_or_default());
            }
            if result.is_empty() {
                let is_lasting = self.ask_python(machine, arguments, &call[1..], result);
                if is_lasting && self.is_first_order {
                    lock(&self.bridge.memo).insert(call, result);
                }
            }
            machine.charge(CALL_FUEL + (call.len() + result.len()) as u64 / 2);
        });
    }

    /// Calls Python. Returns whether `result` may be cached, as it owes nothing to the deadline.
    fn ask_python(
        &self,
        machine: &mut Machine<'_>,
        arguments: &[Value],
        words: &[u64],
        result: &mut Vec<u64>,
    ) -> bool {
        if machine.gives_up() {
            result.push(FAILED);
            return false;
        }
        Python::attach(|py| {
            result.push(GAVE);
            let deadline = machine.deadline.within(self.bridge.timeout);
            let outcome =
                watched(py, deadline, || self.call(py, machine, arguments, words, result));
            let Err(fault) = outcome else {
                self.tally.succeed();
                return true;
            };
            result.clear();
            result.push(if let Fault::TooLarge = fault { TOO_LARGE } else { FAILED });
            match fault {
                Fault::TooLarge => self.tally.succeed(),
                Fault::Raised(error) if error.is_instance_of::<Abandoned>(py) => {}
                Fault::Raised(error) | Fault::Unusable(error)
                    if error.is_instance_of::<Overdue>(py) =>
                {
                    if machine.gives_up() {
                        return false;
                    }
                    let limit = self.bridge.timeout;
                    let problem = format!("it took more than the language's timeout of {limit:?}");
                    self.tally.fail(py, PyTimeoutError::new_err(problem), &self.bridge);
                }
                Fault::Raised(error) => self.tally.fail(py, error, &self.bridge),
                Fault::Unusable(error) => self.bridge.abort(error),
            }
            !machine.gives_up()
        })
    }

    fn call(
        &self,
        py: Python<'_>,
        machine: &mut Machine<'_>,
        arguments: &[Value],
        mut words: &[u64],
        result: &mut Vec<u64>,
    ) -> Result<(), Fault> {
        let mut frame = CallbackFrame::new(machine, &self.bridge);
        let mut objects = SmallVec::<[Bound<'_, PyAny>; 4]>::new();
        for (&value, shape) in arguments.iter().zip(&self.signature.parameters) {
            objects.push(match shape {
                ValueKind::Function(signature) => {
                    Bound::new(py, frame.callback(value, signature))?.into_any()
                }
                _ => self
                    .bridge
                    .object(py, &mut words, shape)
                    .ok_or_else(|| Abandoned::new_err(()))?,
            });
        }
        let object = frame.enter(|| self.callable.bind(py).call1(PyTuple::new(py, objects)?))?;
        if object.is_none() {
            return Err(PyValueError::new_err("it returned None").into());
        }
        self.bridge.push(&object, &self.signature.result, result)
    }
}

fn with_buffer<T>(work: impl FnOnce(&mut Vec<u64>) -> T) -> T {
    let mut buffer = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    let result = work(&mut buffer);
    buffer.clear();
    SPARE.with_borrow_mut(|spare| spare.push(buffer));
    result
}
