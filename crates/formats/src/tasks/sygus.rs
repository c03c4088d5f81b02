//! SyGuS (Alur et al., 2013) problems, version 1 or 2, given by examples. The grammar is ignored.

use std::path::Path;

use dreamcoder_language::syntax::excerpt;
use dreamcoder_language::task::{MAX_INPUTS, MAX_TASK_VALUES};
use dreamcoder_language::{Example, Json, Schema, Task, Type};
use foldhash::HashSet;
use serde_json::Number;

use super::TaskFileError;
use super::sexpression::Expression::{self, List, Text, Word};
use super::sexpression::Reader;

/// Commands that say nothing about what the function must do.
const IGNORED: &str = "check-synth declare-var define-fun define-sort set-feature set-info \
    set-logic set-option set-options";

/// The task has the name of the file if that ends in `.sl`, and otherwise that of the function.
pub fn parse(text: &str, file: &str, schema: &Schema) -> Result<Task, TaskFileError> {
    let fail = |(line, problem)| TaskFileError::new(file, Some(line), problem);
    let mut function = None;
    for command in Reader::new(text) {
        let (line, command) = command.map_err(fail)?;
        obey(&command, &mut function).map_err(|problem| fail((line, problem)))?;
    }
    let Some(SynthFun { name, parameters, result, examples, .. }) = function else {
        return Err(TaskFileError::new(file, None, "it has no `synth-fun`"));
    };
    let name = file_name(Path::new(file)).unwrap_or(name.to_owned());
    let request = Type::function(parameters.into_iter().map(Sort::ty).collect(), result.ty());
    Task::new(&name, Some(request), examples, Vec::new(), schema)
        .map_err(|error| TaskFileError::new(file, None, error))
}

/// The last part of `path`, if it ends in `.sl`.
pub fn file_name(path: &Path) -> Option<String> {
    let is_sygus = path.extension()?.eq_ignore_ascii_case("sl");
    path.file_name().filter(|_| is_sygus).map(|name| name.to_string_lossy().into_owned())
}

fn obey<'a>(command: &Expression<'a>, function: &mut Option<SynthFun<'a>>) -> Result<(), String> {
    match (as_call(command), &mut *function) {
        (Some(("synth-fun", parts)), None) => *function = Some(SynthFun::declared_by(parts)?),
        (Some(("synth-fun", _)), _) => return Err("a file may have only one `synth-fun`".into()),
        (Some(("constraint", [formula])), Some(function)) => function.require(formula)?,
        (Some(("constraint", _)), _) => {
            return Err("expected `(constraint FORMULA)`, after the `synth-fun`".into());
        }
        (Some((name, _)), _) if IGNORED.split(' ').any(|known| known == name) => {}
        (Some((name, _)), _) => {
            return Err(format!("the command `{}` has no place among examples", excerpt(name)));
        }
        (None, _) => return Err("expected a command in parentheses".into()),
    }
    Ok(())
}

/// The function to synthesize, and its distinct examples so far.
struct SynthFun<'a> {
    name: &'a str,
    parameters: Vec<Sort>,
    result: Sort,
    examples: Vec<Example>,
    seen: HashSet<(Vec<Json>, Json)>,
}

impl<'a> SynthFun<'a> {
    fn declared_by(parts: &[Expression<'a>]) -> Result<Self, String> {
        const FORM: &str = "expected `(synth-fun NAME ((PARAMETER SORT) ...) SORT ...)`";
        let [Word(name), List(parameters), result, ..] = parts else { return Err(FORM.into()) };
        if parameters.len() > MAX_INPUTS {
            return Err(format!("it has more than {MAX_INPUTS} inputs"));
        }
        let parameter = |pair| match as_call(pair) {
            Some((_, [sort])) => Sort::read(sort),
            _ => Err(FORM.into()),
        };
        Ok(Self {
            name,
            parameters: parameters.iter().map(parameter).collect::<Result<_, _>>()?,
            result: Sort::read(result)?,
            examples: Vec::new(),
            seen: HashSet::default(),
        })
    }

    fn require(&mut self, formula: &Expression<'_>) -> Result<(), String> {
        let (call, output) = match as_call(formula) {
            Some(("and", all)) => return all.iter().try_for_each(|formula| self.require(formula)),
            Some(("=", [output, call])) if self.arguments(call).is_some() => (call, output),
            Some(("=", [call, output])) => (call, output),
            Some(("not", [call])) => (call, &Word("false")),
            _ => (formula, &Word("true")),
        };
        let (name, count) = (self.name, self.parameters.len());
        let no_example = |why: &str| {
            format!(
                "this constraint is not an example, (= ({} INPUT...) OUTPUT){why}",
                excerpt(name)
            )
        };
        let arguments = self.arguments(call).ok_or_else(|| no_example(""))?;
        if arguments.len() != count {
            return Err(no_example(&format!(": it has {} input(s), not {count}", arguments.len())));
        }
        let value = |sort: Sort, literal, place: &str| {
            let wrong = || no_example(&format!(": {place} is no literal of sort {sort:?}"));
            sort.value(literal).ok_or_else(wrong)
        };
        let inputs = self.parameters.iter().zip(arguments);
        let inputs = inputs.map(|(&sort, literal)| value(sort, literal, "an input"));
        let inputs: Vec<_> = inputs.collect::<Result<_, _>>()?;
        let output = value(self.result, output, "the output")?;
        if self.seen.insert((inputs.clone(), output.clone())) {
            self.examples.push(Example { inputs, output });
        }
        if self.examples.len() * (count + 1) > MAX_TASK_VALUES {
            return Err(format!("the examples hold more than {MAX_TASK_VALUES} values"));
        }
        Ok(())
    }

    /// The arguments of `expression`, if it is a call of this function.
    fn arguments<'e, 't>(&self, expression: &'e Expression<'t>) -> Option<&'e [Expression<'t>]> {
        match (expression, as_call(expression)) {
            (Word(name), _) if *name == self.name => Some(&[]),
            (_, Some((name, arguments))) if name == self.name => Some(arguments),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Sort {
    String,
    Int,
    Real,
    Bool,
}

impl Sort {
    fn read(sort: &Expression<'_>) -> Result<Self, String> {
        match sort {
            Word("String") => Ok(Self::String),
            Word("Int") => Ok(Self::Int),
            Word("Real") => Ok(Self::Real),
            Word("Bool") => Ok(Self::Bool),
            _ => Err("a task can only have the sorts String, Int, Real and Bool".into()),
        }
    }

    fn ty(self) -> Type {
        match self {
            Self::String => Type::list(Type::char()),
            Self::Int => Type::int(),
            Self::Real => Type::real(),
            Self::Bool => Type::bool(),
        }
    }

    /// The value of `literal`, if it is one of this sort. Version 1 writes -1 for `(- 1)`.
    fn value(self, literal: &Expression<'_>) -> Option<Json> {
        match (self, literal, as_call(literal)) {
            (Self::String, Text(text), _) => Some(text.as_str().into()),
            (Self::Bool, Word(word), _) => word.parse::<bool>().ok().map(Json::from),
            (Self::Int, Word(word), _) => word.parse::<i64>().ok().map(Json::from),
            (Self::Real, Word(word), _) => word.parse::<Number>().ok()?.as_f64().map(Json::from),
            (Self::Int, _, Some(("-", [inner]))) => {
                self.value(inner)?.as_i64()?.checked_neg().map(Json::from)
            }
            (Self::Real, _, Some(("-", [inner]))) => Some((-self.value(inner)?.as_f64()?).into()),
            (Self::Real, _, Some(("/", [above, below]))) => {
                let ratio = self.value(above)?.as_f64()? / self.value(below)?.as_f64()?;
                Number::from_f64(ratio).map(Json::Number)
            }
            _ => None,
        }
    }
}

/// The first word of a list, and the rest.
fn as_call<'e, 't>(expression: &'e Expression<'t>) -> Option<(&'t str, &'e [Expression<'t>])> {
    let List(items) = expression else { return None };
    let [Word(name), rest @ ..] = &items[..] else { return None };
    Some((name, rest))
}
