//! A language defined in Python, as a domain. What it does not define comes from its base domain.

use std::sync::Arc;

use dreamcoder::{
    Domain, Example, Json, Likelihood, Picture, Portfolio, Primitive, Schema, Task, TaskSets, Term,
    Tuning, Type,
};
use dreamcoder_search::MAX_FEATURES;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::bridge::{Bridge, Tally};
use crate::supervisor::host;

#[derive(Clone)]
pub struct PythonDomain {
    pub name: String,
    pub base: Option<Arc<dyn Domain>>,
    /// All primitives, including those of the base.
    pub primitives: Vec<Primitive>,
    pub bridge: Arc<Bridge>,
    pub likelihood: Option<Hook>,
    pub features: Option<Hook>,
    pub picture: Option<Hook>,
    /// Set if results need only be [alike](crate::bridge::Codec::alike): the classes defining `==`.
    pub leniency: Option<Arc<[String]>>,
}

/// Inputs and their output.
pub type PythonExample<'py> = (Bound<'py, PyTuple>, Bound<'py, PyAny>);

/// A user's function that is not a primitive: the likelihood, the features or the picture.
#[derive(Clone)]
pub struct Hook {
    pub callable: Arc<Py<PyAny>>,
    pub tally: Arc<Tally>,
}

impl Domain for PythonDomain {
    fn name(&self) -> &str {
        &self.name
    }

    fn primitives(&self) -> Vec<Primitive> {
        self.primitives.clone()
    }

    fn likelihood(&self) -> Likelihood {
        let bridge = self.bridge.clone();
        let base = self.base.as_ref().map_or(Likelihood::Exact, |base| base.likelihood());
        match (self.likelihood.clone(), self.leniency.clone(), base) {
            (Some(hook), ..) => Likelihood::Graded(Arc::new(move |output, result| {
                hook.grade(output, result, &bridge)
            })),
            (None, Some(loose), Likelihood::Exact) => {
                Likelihood::Graded(Arc::new(move |output, result| {
                    bridge.codec.alike(output, result, &loose).then_some(0.0)
                }))
            }
            (.., base) => base,
        }
    }

    /// A graded likelihood gets the standard portfolio, as the base's synthesizers assume its own.
    fn portfolio(&self) -> Portfolio {
        match (self.likelihood(), &self.base) {
            (likelihood @ Likelihood::Graded(_), _) | (likelihood, None) => {
                Portfolio::standard(&likelihood)
            }
            (_, Some(base)) => base.portfolio(),
        }
    }

    fn schema(&self) -> Schema {
        let request = self.base.as_ref().and_then(|base| base.schema().request());
        Schema::new(self.likelihood(), &self.primitives, request)
    }

    fn continuation(&self) -> Option<Type> {
        self.base.as_ref()?.continuation()
    }

    fn tuning(&self) -> Tuning {
        self.base.as_ref().map(|base| base.tuning()).unwrap_or_default()
    }

    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        self.base.as_ref().filter(|_| self.features.is_none())?.painter()
    }

    fn facts(&self, example: &Example) -> Vec<(&'static str, i64)> {
        self.base.as_ref().map(|base| base.facts(example)).unwrap_or_default()
    }

    fn features(&self, example: &Example) -> Option<Vec<f32>> {
        let features = self.features.as_ref()?.call(&self.bridge, |py, callable| {
            let numbers = callable.call1(self.pair(py, example)?)?.try_iter()?;
            let numbers: Vec<f32> =
                numbers.map(|number| number?.extract()).collect::<PyResult<_>>()?;
            if numbers.len() > MAX_FEATURES {
                let problem =
                    format!("it gave {} numbers, and may give {MAX_FEATURES}", numbers.len());
                return Err(PyValueError::new_err(problem));
            }
            Ok(numbers)
        });
        Some(features.unwrap_or_default())
    }

    fn draw(&self, examples: &[Example]) -> Option<String> {
        let Some(picture) = &self.picture else { return self.base.as_ref()?.draw(examples) };
        picture.call(&self.bridge, |py, callable| {
            let pairs = examples.iter().map(|example| self.pair(py, example));
            callable.call1((pairs.collect::<PyResult<Vec<_>>>()?,))?.extract()
        })?
    }

    fn describe(&self, program: &Term, request: &Type) -> Option<String> {
        let base = self.base.as_ref()?;
        let (known, mut is_own) = (base.primitives(), false);
        program.inline_all().for_each_leaf(&mut |leaf, _| {
            is_own |= matches!(leaf, Term::Primitive(p) if p.literal().is_none() && !known.contains(p));
        });
        (!is_own).then(|| base.describe(program, request))?
    }

    fn bundled_tasks(&self) -> TaskSets {
        self.base.as_ref().map(|base| base.bundled_tasks()).unwrap_or_default()
    }

    fn is_paper(&self) -> bool {
        self.base.as_ref().is_some_and(|base| base.is_paper())
    }

    fn host(&self, work: &mut (dyn FnMut() + Send)) {
        host(work);
    }
}

impl PythonDomain {
    /// Converts `example` to a Python pair of inputs and output.
    pub fn pair<'py>(&self, py: Python<'py>, example: &Example) -> PyResult<PythonExample<'py>> {
        let inputs = example.inputs.iter().map(|input| self.bridge.codec.decode(py, input));
        let inputs = PyTuple::new(py, inputs.collect::<PyResult<Vec<_>>>()?)?;
        Ok((inputs, self.decode_output(py, &example.output)?))
    }

    pub fn decode_output<'py>(
        &self,
        py: Python<'py>,
        output: &Json,
    ) -> PyResult<Bound<'py, PyAny>> {
        match self.has_own_outputs() {
            true => py.import("json")?.call_method1("loads", (output.to_string(),)),
            false => self.bridge.codec.decode(py, output),
        }
    }

    pub fn encode_output(&self, output: &Bound<'_, PyAny>) -> PyResult<Option<Json>> {
        if !self.has_own_outputs() {
            return self.bridge.codec.encode(output);
        }
        let text: String =
            output.py().import("json")?.call_method1("dumps", (output,))?.extract()?;
        Ok(text.parse().ok())
    }

    /// Whether outputs are plain JSON as in task files: an object is a drawing, not an instance.
    fn has_own_outputs(&self) -> bool {
        self.likelihood().request().is_some()
    }
}

impl Hook {
    fn call<T>(
        &self,
        bridge: &Bridge,
        work: impl for<'py> FnOnce(Python<'py>, &Bound<'py, PyAny>) -> PyResult<T>,
    ) -> Option<T> {
        Python::attach(|py| self.tally.note(py, work(py, self.callable.bind(py)), bridge))
    }

    fn grade(&self, output: &Json, result: &Json, bridge: &Bridge) -> Option<f64> {
        self.call(bridge, |py, callable| {
            let pair = (bridge.codec.decode(py, output)?, bridge.codec.decode(py, result)?);
            callable.call1(pair)?.extract()
        })?
    }
}
