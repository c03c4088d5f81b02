//! Converting between Python objects and JSON, the format of tasks, run folders and foreign values.
//!
//! A value of a type that JSON lacks becomes an object whose one key names its class, as in
//! `{"tuple": [1, 2]}`. The Python package flattens and rebuilds such values, one level at a time.

use dreamcoder::Json;
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};
use serde_json::{Map, json};

/// Limits on the parts of one value and on their nesting depth, which JSON readers bound.
const MAX_PARTS: usize = dreamcoder_language::task::MAX_TASK_VALUES;
const MAX_DEPTH: usize = 100;
/// The relative and the absolute tolerance for comparing floats.
const RELATIVE: f64 = 1e-9;
const ABSOLUTE: f64 = 1e-12;

pub struct Codec(pub Py<PyAny>);

impl Codec {
    /// `None` if `object` is too large or too deep.
    pub fn encode(&self, object: &Bound<'_, PyAny>) -> PyResult<Option<Json>> {
        let mut left = MAX_PARTS;
        match self.encode_part(object, 0, &mut left) {
            Err(error) if error.is_instance_of::<PyOverflowError>(object.py()) => Ok(None),
            json => Ok(Some(json?).filter(|_| left > 0)),
        }
    }

    fn encode_part(
        &self,
        object: &Bound<'_, PyAny>,
        depth: usize,
        left: &mut usize,
    ) -> PyResult<Json> {
        *left = if depth > MAX_DEPTH { 0 } else { left.saturating_sub(1) };
        Ok(match object {
            _ if *left == 0 || object.is_none() => Json::Null,
            _ if let Ok(truth) = object.cast::<PyBool>() => truth.is_true().into(),
            _ if object.is_exact_instance_of::<PyInt>()
                && let Ok(whole) = object.extract::<i64>() =>
            {
                whole.into()
            }
            _ if let Ok(real) = object.cast_exact::<PyFloat>()
                && real.value().is_finite() =>
            {
                real.value().into()
            }
            _ if let Ok(text) = object.cast_exact::<PyString>() => {
                *left = left.saturating_sub(text.len()?);
                text.to_str()?.into()
            }
            _ if let Ok(list) = object.cast_exact::<PyList>() => {
                self.encode_all(list.iter(), depth + 1, left)?
            }
            _ if let Ok(tuple) = object.cast_exact::<PyTuple>() => {
                json!({"tuple": self.encode_all(tuple.iter(), depth + 2, left)?})
            }
            _ => self.encode_instance(object, depth, left)?,
        })
    }

    fn encode_all<'py>(
        &self,
        mut items: impl Iterator<Item = Bound<'py, PyAny>>,
        depth: usize,
        left: &mut usize,
    ) -> PyResult<Json> {
        let mut parts = Vec::new();
        while let Some(item) = items.next().filter(|_| *left > 0) {
            parts.push(self.encode_part(&item, depth, left)?);
        }
        Ok(Json::Array(parts))
    }

    fn encode_instance(
        &self,
        object: &Bound<'_, PyAny>,
        depth: usize,
        left: &mut usize,
    ) -> PyResult<Json> {
        let py = object.py();
        let flat = self.0.bind(py).call_method1(intern!(py, "flatten"), (object,))?;
        let (class, content): (Option<String>, Bound<'_, PyAny>) = flat.extract()?;
        let mut content = match content.cast_exact::<PyDict>() {
            Ok(fields) => {
                let field = |(name, field): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
                    Ok((name.extract()?, self.encode_part(&field, depth + 2, left)?))
                };
                Json::Object(fields.iter().map(field).collect::<PyResult<_>>()?)
            }
            Err(_) => self.encode_part(&content, depth + 1, left)?,
        };
        if let (Some("set" | "frozenset"), Json::Array(members)) = (class.as_deref(), &mut content)
        {
            members.sort_by_cached_key(Json::to_string);
        }
        Ok(match class {
            Some(class) => Json::Object(Map::from_iter([(class, content)])),
            None => content,
        })
    }

    pub fn decode<'py>(&self, py: Python<'py>, json: &Json) -> PyResult<Bound<'py, PyAny>> {
        let all = |items: &[Json]| -> PyResult<Vec<_>> {
            items.iter().map(|item| self.decode(py, item)).collect()
        };
        let build = |class: &str, content: Bound<'py, PyAny>| {
            self.0.bind(py).call_method1(intern!(py, "build"), (class, content))
        };
        match (json, instance(json)) {
            (Json::Bool(truth), _) => truth.into_bound_py_any(py),
            (Json::Number(number), _) if number.is_i64() => number.as_i64().into_bound_py_any(py),
            (Json::Number(number), _) => number.as_f64().into_bound_py_any(py),
            (Json::String(text), _) => text.into_bound_py_any(py),
            (Json::Array(items), _) => all(items)?.into_bound_py_any(py),
            (_, Some(("tuple", Json::Array(items)))) => {
                Ok(PyTuple::new(py, all(items)?)?.into_any())
            }
            (_, Some((class, Json::Object(fields)))) => {
                let content = PyDict::new(py);
                for (name, field) in fields {
                    content.set_item(name, self.decode(py, field)?)?;
                }
                build(class, content.into_any())
            }
            (_, Some((class, content))) => build(class, self.decode(py, content)?),
            (_, None) => Ok(py.None().into_bound(py)),
        }
    }

    /// The classes seen so far that define their own `==`.
    pub fn loose_classes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.0.bind(py).getattr("loose")?.extract()
    }

    /// Whether a result that differs from `output` in content may still be [alike](Self::alike).
    pub fn needs_leniency(output: &Json, loose: &[String]) -> bool {
        let needs = |part| Self::needs_leniency(part, loose);
        match (output, instance(output)) {
            (_, Some((class, _))) if class == "ndarray" || loose.iter().any(|c| c == class) => true,
            (Json::Array(items), _) => items.iter().any(needs),
            (Json::Object(fields), _) => fields.values().any(needs),
            _ => output.is_f64(),
        }
    }

    /// Equality up to rounding errors and NumPy's element types, and by `==` for `loose` classes.
    pub fn alike(&self, output: &Json, result: &Json, loose: &[String]) -> bool {
        let number = |json: &Json| json.as_f64().or(json.as_bool().map(f64::from));
        let all = |a: &mut dyn Iterator<Item = &Json>, b: &mut dyn Iterator<Item = &Json>| {
            a.zip(b).all(|(a, b)| self.alike(a, b, loose))
        };
        match (output, result, instance(output)) {
            _ if output == result => true,
            (.., Some(("ndarray", array))) => {
                self.alike(&array["values"], &result["ndarray"]["values"], loose)
            }
            (.., Some((class, _))) if loose.iter().any(|c| c == class) => Python::attach(|py| {
                let is_equal = || self.decode(py, output)?.eq(self.decode(py, result)?);
                is_equal().unwrap_or(false)
            }),
            (Json::Array(a), Json::Array(b), _) => {
                a.len() == b.len() && all(&mut a.iter(), &mut b.iter())
            }
            (Json::Object(a), Json::Object(b), _) => {
                a.keys().eq(b.keys()) && all(&mut a.values(), &mut b.values())
            }
            _ if output.is_i64() && result.is_i64() => false,
            _ => number(output).zip(number(result)).is_some_and(|(a, b)| {
                (a - b).abs() <= ABSOLUTE.max(RELATIVE * a.abs().max(b.abs()))
            }),
        }
    }
}

/// The class and the content, if `json` is an object.
fn instance(json: &Json) -> Option<(&str, &Json)> {
    json.as_object()?.iter().next().map(|(class, content)| (class.as_str(), content))
}
