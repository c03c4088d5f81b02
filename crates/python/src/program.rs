//! A finished program, or the definition of an invention.

use std::sync::Arc;

use dreamcoder::language::{Grammar, Machine};
use dreamcoder::{Domain, Example, Json, Term, Type};
use dreamcoder_language::Deadline;
use dreamcoder_language::eval::Limits;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use serde_json::json;

use crate::domain::{PythonDomain, PythonExample};
use crate::strict::made_strict;
use crate::supervisor::supervise;
use crate::value_error;

#[pyclass(frozen)]
pub struct Program {
    pub term: Term,
    /// The program with its holes unfilled.
    pub sketch: Term,
    pub ty: Type,
    /// The examples of its task.
    pub examples: Vec<Example>,
    pub grammar: Grammar,
    pub domain: Arc<PythonDomain>,
}

#[pymethods]
impl Program {
    /// The program in the original DreamCoder's syntax, with the inventions written out.
    fn text(&self) -> String {
        self.term.to_string()
    }

    fn readable(&self) -> String {
        self.grammar.library().readable(&self.term, &self.ty)
    }

    fn spelled_type(&self) -> String {
        self.ty.to_string()
    }

    fn log_prior(&self) -> Option<f64> {
        self.grammar.log_probability(&self.sketch, &self.ty)
    }

    fn examples<'py>(&self, py: Python<'py>) -> PyResult<Vec<PythonExample<'py>>> {
        self.examples.iter().map(|example| self.domain.pair(py, example)).collect()
    }

    fn description(&self) -> Option<String> {
        self.domain.describe(&self.term, &self.ty)
    }

    /// Its result as SVG, if it takes no inputs and the domain draws.
    fn picture(&self, py: Python<'_>) -> PyResult<Option<String>> {
        let output = self.domain.likelihood().request().map(|_| self.evaluate(py, &[]));
        let example = |output| [Example { inputs: Vec::new(), output }];
        Ok(output.transpose()?.and_then(|output| self.domain.draw(&example(output))))
    }

    fn run<'py>(
        &self,
        py: Python<'py>,
        inputs: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let codec = &self.domain.bridge.codec;
        let wanted = self.domain.likelihood().request().map_or(self.ty.arity(), |_| 0);
        if inputs.len() != wanted {
            let problem = format!("the program takes {wanted} inputs, and got {}", inputs.len());
            return Err(PyTypeError::new_err(problem));
        }
        let encode =
            |input| codec.encode(input)?.ok_or_else(|| value_error("an input is too large"));
        let inputs = inputs.iter().map(encode).collect::<PyResult<Vec<_>>>()?;
        self.domain.decode_output(py, &self.evaluate(py, &inputs)?)
    }

    /// JSON pairs of a name and a tree, for the inventions that the program needs and then for the
    /// program. The trees are safe to evaluate strictly. They follow the readable form, with arrays
    /// for parentheses and `{kind: word}` for leaves.
    fn definitions(&self) -> String {
        let library = self.grammar.library();
        let mut needed = vec![("program", made_strict(&self.term, library), &self.ty)];
        for (name, invention) in library.inventions().collect::<Vec<_>>().into_iter().rev() {
            let leaf = Term::Invention(invention.clone());
            if needed.iter().any(|(_, term, _)| term.mentions(&leaf)) {
                needed.push((name, made_strict(invention.body(), library), invention.ty()));
            }
        }
        let word = |word: String, leaf: Option<&Term>| match leaf {
            None => json!(word),
            Some(Term::Invention(_)) => json!({"invention": word}),
            Some(Term::Primitive(primitive)) => primitive
                .literal()
                .map_or_else(|| json!({"primitive": word}), |(_, value)| json!({"literal": value})),
            Some(_) => json!({"variable": word}),
        };
        let define = |(name, term, ty): &(&str, Term, &Type)| {
            json!([name, library.fold_readable(term, ty, &word, &Json::Array)])
        };
        needed.iter().rev().map(define).collect::<Json>().to_string()
    }
}

impl Program {
    fn evaluate(&self, py: Python<'_>, inputs: &[Json]) -> PyResult<Json> {
        let bridge = &self.domain.bridge;
        // An invention may be polymorphic.
        let shown = (self.ty.variables() > 0).then(|| self.term.type_on(inputs)).transpose();
        let ty = shown.map_err(|error| PyTypeError::new_err(error.to_string()))?;
        let result = supervise(py, bridge, None, |interrupt| {
            let mut machine = Machine::new(self.grammar.library(), Limits::GENEROUS);
            machine.deadline = Deadline::on(interrupt);
            machine.run_on_json(&self.term, ty.as_ref().unwrap_or(&self.ty), inputs)
        });
        bridge.forget();
        let result = result?.map_err(|error| PyTypeError::new_err(format!("an input: {error}")))?;
        let result = result.ok_or_else(|| value_error("the program fails on these inputs"))?;
        Ok(self.domain.likelihood().show(result))
    }
}
