//! Converting between serialized values (64-bit words) and Python objects.

use dreamcoder::Json;
use dreamcoder::language::Value;
use dreamcoder_language::eval::Form;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString};

use super::Bridge;
use super::shape::ValueKind;
use super::words::{MAX_WORDS, Token, push_json, push_list, push_number, take};

/// Why a call has no value.
pub enum Fault {
    /// The function raised this, or gave something of another type.
    Raised(PyErr),
    /// The result exceeds the engine's limits on numbers or sizes.
    TooLarge,
    /// The result cannot be compared or stored. This is a fault of the language, and ends the work.
    Unusable(PyErr),
}

impl From<PyErr> for Fault {
    fn from(error: PyErr) -> Self {
        Self::Raised(error)
    }
}

impl Bridge {
    /// Decodes one value off `words`; `None` if it is not of this `shape`, as a probe may not be.
    pub(super) fn object<'py>(
        &self,
        py: Python<'py>,
        words: &mut &[u64],
        shape: &ValueKind,
    ) -> Option<Bound<'py, PyAny>> {
        let object = match (take(words)?, shape) {
            (Token::Number(number), ValueKind::Int) => number.as_int().into_bound_py_any(py),
            (Token::Number(number), ValueKind::Real) => number.as_real().into_bound_py_any(py),
            (Token::Number(number), _) => match number.form() {
                Form::Real(real) => real.into_bound_py_any(py),
                Form::Bool(truth) => truth.into_bound_py_any(py),
                Form::Char(character) => character.into_bound_py_any(py),
                _ => number.as_int().into_bound_py_any(py),
            },
            (Token::Json(text), _) => {
                let object = self.codec.decode(py, &text.parse().ok()?);
                object.inspect_err(|error| self.abort(error.clone_ref(py)))
            }
            (Token::List(length), ValueKind::Text) => {
                let character = |_| match take(words)? {
                    Token::Number(number) => Some(number.as_char()),
                    _ => None,
                };
                (0..length).map(character).collect::<Option<String>>()?.into_bound_py_any(py)
            }
            (Token::List(length), _) => {
                let (list, element) = (PyList::empty(py), shape.element()?);
                for _ in 0..length {
                    list.append(self.object(py, words, element)?).ok()?;
                }
                Ok(list.into_any())
            }
        };
        object.ok()
    }

    /// Appends `object`, which should be of this `shape`.
    pub(super) fn push(
        &self,
        object: &Bound<'_, PyAny>,
        shape: &ValueKind,
        words: &mut Vec<u64>,
    ) -> Result<(), Fault> {
        let mismatch = || {
            let (found, wanted) = (object.get_type().name()?, shape.name());
            Err(Fault::Raised(PyTypeError::new_err(format!("it gave a {found} for {wanted}"))))
        };
        let is_open = matches!(shape, ValueKind::Any | ValueKind::Foreign);
        let is_text = matches!(shape, ValueKind::Text | ValueKind::Char)
            || (self.has_characters && matches!(shape, ValueKind::Any));
        match shape {
            ValueKind::Int => match object.extract::<i64>() {
                Ok(whole) if Value::INTEGERS.contains(&whole) => {
                    push_number(Value::int(whole), words)
                }
                Err(_) if !object.is_instance_of::<PyInt>() => return mismatch(),
                _ => return Err(Fault::TooLarge),
            },
            ValueKind::Real => match object.extract().map(Value::real) {
                Ok(Value::ERROR) => return Err(Fault::TooLarge),
                Ok(real) => push_number(real, words),
                Err(_) => return mismatch(),
            },
            ValueKind::Bool => match object.extract() {
                Ok(truth) => push_number(Value::bool(truth), words),
                Err(_) => return mismatch(),
            },
            _ if is_text && let Ok(text) = object.cast::<PyString>() => {
                let text = text.to_str()?;
                match (text.chars().count(), shape) {
                    (1, ValueKind::Char | ValueKind::Any) => {}
                    (_, ValueKind::Char) => return mismatch(),
                    (length, _) => push_list(length, words),
                }
                text.chars().take(MAX_WORDS).for_each(|c| push_number(Value::char(c), words));
            }
            _ if let (Ok(list), Some(element)) =
                (object.cast_exact::<PyList>(), shape.element()) =>
            {
                push_list(list.len(), words);
                list.iter().try_for_each(|item| self.push(&item, element, words))?;
            }
            ValueKind::Any if object.is_exact_instance_of::<PyInt>() => {
                self.push(object, &ValueKind::Int, words)?
            }
            _ if is_open && object.is_instance_of::<PyBool>() => {
                self.push(object, &ValueKind::Bool, words)?
            }
            ValueKind::Any if object.is_exact_instance_of::<PyFloat>() => {
                self.push(object, &ValueKind::Real, words)?
            }
            ValueKind::Grid if object.hasattr("tolist")? => {
                self.push(&object.call_method0("tolist")?, shape, words)?
            }
            ValueKind::Any | ValueKind::Foreign | ValueKind::Grid => {
                let json = self.codec.encode(object).map_err(Fault::Unusable)?;
                push_encoded(&json.ok_or(Fault::TooLarge)?, words);
            }
            _ => return mismatch(),
        }
        if words.len() > MAX_WORDS { Err(Fault::TooLarge) } else { Ok(()) }
    }
}

/// Appends `json`, as a number if it is a plain one, so that equal values have equal words.
fn push_encoded(json: &Json, words: &mut Vec<u64>) {
    match Value::of_plain(json) {
        Some(number) => push_number(number, words),
        None => push_json(&json.to_string(), words),
    }
}
