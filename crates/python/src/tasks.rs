//! Tasks whose values are Python objects.

use dreamcoder::language::task::HeldOut;
use dreamcoder::{Domain, Example, Json, Task};
use dreamcoder_language::task::MAX_TASK_VALUES;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::domain::PythonDomain;
use crate::value_error;

/// Inputs, and the output if it is known.
type GivenExample = (Vec<Py<PyAny>>, Option<Py<PyAny>>);

/// A task, passed to and from Python as a dictionary.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct GivenTask {
    name: String,
    request: Option<String>,
    examples: Vec<GivenExample>,
    test: Vec<GivenExample>,
    constants: Vec<String>,
    cutoff: Option<f64>,
    scored: bool,
}

impl GivenTask {
    pub fn of(py: Python<'_>, task: &Task, domain: &PythonDomain) -> PyResult<Self> {
        let decode = |json: &Json| domain.bridge.codec.decode(py, json).map(Bound::unbind);
        let case = |inputs: &[Json], output: Option<&Json>| {
            let output = output.map(|json| domain.decode_output(py, json).map(Bound::unbind));
            Ok((inputs.iter().map(decode).collect::<PyResult<_>>()?, output.transpose()?))
        };
        let examples = task.examples.iter().map(|e| case(&e.inputs, Some(&e.output)));
        let test = task.test.iter().map(|e| case(&e.inputs, e.output.as_ref()));
        Ok(Self {
            name: task.name.clone(),
            request: Some(task.request.to_string()),
            examples: examples.collect::<PyResult<_>>()?,
            test: test.collect::<PyResult<_>>()?,
            constants: task.constants.clone(),
            cutoff: task.cutoff,
            scored: task.scored,
        })
    }

    pub fn checked(self, py: Python<'_>, domain: &PythonDomain) -> PyResult<Task> {
        let Self { name, request, examples, test, constants, cutoff, scored } = self;
        let wrong = |problem: String| PyTypeError::new_err(format!("task '{name}': {problem}"));
        let checked = |json: PyResult<Option<Json>>| {
            json.map_err(|error| wrong(error.value(py).to_string()))?.ok_or_else(|| {
                wrong(format!(
                    "a value has over {MAX_TASK_VALUES} parts, is too deep, or holds itself"
                ))
            })
        };
        let case = |(inputs, output): &GivenExample| {
            let inputs = inputs.iter().map(|x| checked(domain.bridge.codec.encode(x.bind(py))));
            let output = output.as_ref().map(|y| checked(domain.encode_output(y.bind(py))));
            Ok(HeldOut { inputs: inputs.collect::<PyResult<_>>()?, output: output.transpose()? })
        };
        let example = |HeldOut { inputs, output }| Example { inputs, output: output.into() };
        let examples = examples.iter().map(|e| case(e).map(example)).collect::<PyResult<_>>()?;
        let test = test.iter().map(case).collect::<PyResult<_>>()?;
        let request = request.map(|text| text.parse().map_err(value_error)).transpose()?;
        let schema = domain.schema();
        let task = Task::new(&name, request, examples, test, &schema);
        let task =
            Task { constants, cutoff, scored, ..task.map_err(|error| wrong(error.to_string()))? };
        task.check_settings(&schema)
            .map_err(|error| value_error(format!("task '{name}': {error}")))?;
        Ok(task)
    }
}
