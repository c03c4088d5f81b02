//! An immutable snapshot of a language that was defined in Python.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use dreamcoder::arc::Grid;
use dreamcoder::language::Value;
use dreamcoder::language::eval::Heap;
use dreamcoder::{Domain, Library, Primitive, Task, Type, domains};
use dreamcoder_arc::read_tasks_in;
use dreamcoder_formats::{Encoding, TaskFiles};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::bridge::{Bridge, Codec, PythonFunction, Tally};
use crate::domain::{Hook, PythonDomain};
use crate::tasks::GivenTask;
use crate::{duration, value_error};

#[pyclass(frozen)]
pub struct Language {
    pub domain: PythonDomain,
    tallies: Vec<Arc<Tally>>,
}

/// A primitive, as the Python half describes it.
#[derive(FromPyObject)]
pub struct GivenPrimitive {
    name: String,
    /// `function`, `constant`, `conditional` or `lookup`
    kind: String,
    spelled_type: String,
    value: Py<PyAny>,
    weight: f64,
}

#[pymethods]
impl Language {
    /// `base` has the name of a built-in domain, and whether the paper's version is meant.
    #[new]
    fn new(
        name: String,
        base: Option<(String, bool)>,
        members: Vec<GivenPrimitive>,
        mut hooks: HashMap<String, Py<PyAny>>,
        codec: Bound<'_, PyAny>,
        has_characters: bool,
        timeout: f64,
    ) -> PyResult<Self> {
        let py = codec.py();
        let bridge =
            Arc::new(Bridge::new(Codec(codec.unbind()), has_characters, duration(timeout)));
        let base = base.map(|(name, is_paper)| find(&name, is_paper)).transpose()?;
        let mut primitives = base.as_ref().map(|base| base.primitives()).unwrap_or_default();
        let mut tallies = Vec::new();
        let mut tally = |name: &str| {
            let tally = Arc::new(Tally::new(name));
            tallies.push(tally.clone());
            tally
        };
        for GivenPrimitive { name, kind, spelled_type, value, weight } in members {
            let ty = spelled_type.parse().map_err(value_error)?;
            if kind == "lookup" {
                let (key, value) =
                    Type::as_arrow(&ty).ok_or_else(|| value_error("a lookup takes a key"))?;
                let both = Primitive::lookup(&name, key.clone(), value.clone());
                primitives.extend(both.map(|primitive| primitive.with_weight(weight)));
                continue;
            }
            let primitive = match kind.as_str() {
                "conditional" => Primitive::conditional(&name),
                "constant" => constant(&name, ty, value.bind(py), &bridge.codec)?,
                _ => PythonFunction::primitive(primitives.len(), ty, value, &tally(&name), &bridge),
            };
            primitives.push(primitive.with_weight(weight).with_data::<Grid>());
        }
        Library::new(primitives.clone(), None).map_err(value_error)?;
        let [likelihood, features, picture] = ["likelihood", "features", "picture"].map(|name| {
            let callable = hooks.remove(name)?.into();
            Some(Hook { callable, tally: tally(&format!("the {name}")) })
        });
        let domain = PythonDomain {
            name,
            base,
            primitives,
            bridge,
            likelihood,
            features,
            picture,
            leniency: None,
        };
        Ok(Self { domain, tallies })
    }

    /// Per user function, since the last call: its name, whether it succeeded, its first exception.
    pub fn tallies(&self) -> Vec<(String, bool, Option<PyErr>)> {
        self.tallies.iter().map(|tally| tally.take()).collect()
    }

    /// Reads tasks. Also returns what is wrong with each file of a folder that was skipped.
    fn read_tasks(&self, py: Python<'_>, path: PathBuf) -> PyResult<(Vec<GivenTask>, Vec<String>)> {
        let read = py.detach(|| read_tasks_in(Encoding::default(), &self.domain, &path));
        let TaskFiles { tasks, problems } = read.map_err(value_error)?;
        Ok((self.hand_out(py, &tasks)?, problems.iter().map(ToString::to_string).collect()))
    }

    /// The training and the test tasks.
    fn bundled_tasks(&self, py: Python<'_>) -> PyResult<[Vec<GivenTask>; 2]> {
        let tasks = py.detach(|| self.domain.bundled_tasks());
        Ok([self.hand_out(py, &tasks.train)?, self.hand_out(py, &tasks.test)?])
    }

    /// Whether two values have the same content.
    fn same(&self, a: &Bound<'_, PyAny>, b: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.bridge().codec.encode(a)? == self.bridge().codec.encode(b)?)
    }

    /// Whether `result` would count as `output`.
    fn fits(&self, output: &Bound<'_, PyAny>, result: &Bound<'_, PyAny>) -> PyResult<bool> {
        let codec = &self.domain.bridge.codec;
        let (Some(wanted), Some(given)) = (codec.encode(output)?, codec.encode(result)?) else {
            return Ok(false);
        };
        let lenient = self.with_leniency(output.py(), true)?;
        Ok(lenient.likelihood().of(&wanted, &given).is_some())
    }
}

impl Language {
    pub fn bridge(&self) -> &Bridge {
        &self.domain.bridge
    }

    pub fn check(&self, py: Python<'_>, tasks: Vec<GivenTask>) -> PyResult<Vec<Task>> {
        tasks.into_iter().map(|task| task.checked(py, &self.domain)).collect()
    }

    fn hand_out(&self, py: Python<'_>, tasks: &[Task]) -> PyResult<Vec<GivenTask>> {
        tasks.iter().map(|task| GivenTask::of(py, task, &self.domain)).collect()
    }

    /// Whether some of `tasks` need approximate comparison. Exact comparison is faster.
    pub fn needs_leniency<'a>(
        &self,
        py: Python<'_>,
        tasks: impl IntoIterator<Item = &'a Task>,
    ) -> PyResult<bool> {
        let loose = self.bridge().codec.loose_classes(py)?;
        let mut examples = tasks.into_iter().flat_map(|task| &task.examples);
        Ok(examples.any(|example| Codec::needs_leniency(&example.output, &loose)))
    }

    pub fn with_leniency(&self, py: Python<'_>, is_lenient: bool) -> PyResult<Arc<dyn Domain>> {
        let leniency = is_lenient.then(|| self.bridge().codec.loose_classes(py)).transpose()?;
        Ok(Arc::new(PythonDomain { leniency: leniency.map(Arc::from), ..self.domain.clone() }))
    }
}

/// The name and the type of each primitive of a built-in domain.
#[pyfunction]
pub fn built_in(name: &str, is_paper: bool) -> PyResult<Vec<(String, String)>> {
    Ok(find(name, is_paper)?
        .primitives()
        .iter()
        .map(|p| (p.name().into(), p.ty().to_string()))
        .collect())
}

/// Whether `name` is one of the paper's domains.
#[pyfunction]
pub fn is_in_paper(name: &str) -> bool {
    find(name, true).is_ok()
}

/// A type as nested pairs of a name and its arguments. Variables are named `t0`, `t1`, ...
#[pyfunction]
pub fn parse_type(py: Python<'_>, text: &str) -> PyResult<Py<PyAny>> {
    fn tree(py: Python<'_>, ty: &Type) -> PyResult<Py<PyAny>> {
        let arguments = ty.arguments().iter().map(|part| tree(py, part));
        let name = ty.name().map_or_else(|| ty.to_string(), String::from);
        (name, arguments.collect::<PyResult<Vec<_>>>()?).into_py_any(py)
    }
    tree(py, &text.parse().map_err(value_error)?)
}

fn find(name: &str, is_paper: bool) -> PyResult<Arc<dyn Domain>> {
    let domain = domains::find(name).ok_or_else(|| {
        let names: Vec<_> = domains::all().iter().map(|domain| domain.name().to_owned()).collect();
        value_error(format!(
            "there is no built-in language {name:?}: choose from {}",
            names.join(", ")
        ))
    })?;
    let version = if is_paper { domain.paper() } else { Some(domain) };
    version.ok_or_else(|| value_error(format!("the paper has no language {name:?}")))
}

fn constant(name: &str, ty: Type, value: &Bound<'_, PyAny>, codec: &Codec) -> PyResult<Primitive> {
    let wrong = |problem: String| PyTypeError::new_err(format!("the constant `{name}`: {problem}"));
    let json = codec.encode(value)?.ok_or_else(|| wrong("it is too large".into()))?;
    Heap::of([&Primitive::symbol(name, ty.clone()).with_data::<Grid>()])
        .read(&json, &ty)
        .map_err(|mismatch| wrong(mismatch.to_string()))?;
    Ok(Primitive::dynamic(name, ty.clone(), move |machine, _| {
        machine.heap.read(&json, &ty).unwrap_or(Value::ERROR)
    }))
}
