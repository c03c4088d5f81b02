//! Task files: JSON Lines, or a JSON array of the same objects.

use std::fmt;

use std::path::Path;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Example, HeldOut, MAX_TASK_VALUES, Task};
use crate::{Likelihood, TextError, read_text};

const MAX_CONSTANTS: usize = 100;

/// What is wrong with a task file, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct TaskFileError {
    file: String,
    line: Option<usize>,
    task: Option<String>,
    problem: String,
}

impl fmt::Display for TaskFileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        if let Some(task) = &self.task {
            write!(f, ", task {task:?}")?;
        }
        write!(f, ": {}", self.problem)
    }
}

/// Reads the tasks in the file at `path`, or on standard input if that is `-`.
pub fn read_tasks(path: &Path, likelihood: &Likelihood) -> Result<Vec<Task>, TaskFileError> {
    let (file, text) = read_text(path).map_err(|TextError { file, line, problem }| {
        TaskFileError { file, line, task: None, problem }
    })?;
    parse_tasks(&text, &file, likelihood)
}

/// Reads the tasks in `text`. Errors call it `file`.
pub fn parse_tasks(
    text: &str,
    file: &str,
    likelihood: &Likelihood,
) -> Result<Vec<Task>, TaskFileError> {
    let fail = |line, task, problem| TaskFileError { file: file.to_owned(), line, task, problem };
    let objects = split(text).map_err(|(line, problem)| {
        let task = text.lines().nth(line.saturating_sub(1)).and_then(name_in);
        fail(Some(line), task, problem)
    })?;
    if objects.is_empty() {
        return Err(fail(None, None, "the file is empty: it holds no tasks".into()));
    }

    let (mut tasks, mut first_lines) = (Vec::new(), HashMap::default());
    let (mut line, mut counted) = (1, 0);
    for object in objects.iter().map(|object| object.get()) {
        let start = object.as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let record: Record = serde_json::from_str(object).map_err(|error| {
            fail(Some(line + error.line().max(1) - 1), name_in(object), describe(&error))
        })?;
        let name = record.name.clone().unwrap_or_else(|| format!("task {}", tasks.len() + 1));
        let fail = |problem| fail(Some(line), Some(name.clone()), problem);
        if let Some(first) = first_lines.insert(name.clone(), line) {
            return Err(fail(format!("the name is repeated: it is first used on line {first}")));
        }
        tasks.push(record.into_task(&name, likelihood).map_err(fail)?);
    }
    Ok(tasks)
}

#[derive(Deserialize)]
#[serde(expecting = "a task: an object with \"name\", \"type\" and \"examples\"")]
struct Record {
    #[serde(alias = "Name", alias = "NAME")]
    name: Option<String>,
    #[serde(rename = "type")]
    #[serde(alias = "Type", alias = "TYPE")]
    request: Option<String>,
    #[serde(alias = "Examples", alias = "EXAMPLES")]
    examples: Vec<Example>,
    #[serde(alias = "Test", alias = "TEST")]
    test: Option<Vec<HeldOut>>,
    #[serde(alias = "Constants", alias = "CONSTANTS")]
    constants: Option<Vec<String>>,
    #[serde(alias = "Cutoff", alias = "CUTOFF")]
    cutoff: Option<f64>,
    #[serde(alias = "Scored", alias = "SCORED")]
    scored: Option<bool>,
}

impl Record {
    fn into_task(self, name: &str, likelihood: &Likelihood) -> Result<Task, String> {
        let request =
            self.request.map(|text| text.parse().map_err(|error| format!("its type: {error}")));
        let (constants, test) = (self.constants.unwrap_or_default(), self.test.unwrap_or_default());
        if constants.len() > MAX_CONSTANTS
            || constants.iter().any(|constant| constant.len() > MAX_TASK_VALUES / MAX_CONSTANTS)
        {
            return Err(format!(
                "it may have {MAX_CONSTANTS} constants, of {} bytes each",
                MAX_TASK_VALUES / MAX_CONSTANTS
            ));
        }
        let task = Task::new(name, request.transpose()?, self.examples, test, likelihood)
            .map_err(|error| error.to_string())?;
        Ok(Task { constants, cutoff: self.cutoff, scored: self.scored.unwrap_or(true), ..task })
    }
}

/// The text of each task, or the line and the nature of a fault in the JSON.
fn split(text: &str) -> Result<Vec<&RawValue>, (usize, String)> {
    if text.trim_start().starts_with('[') {
        return serde_json::from_str(text)
            .map_err(|error| (error.line(), describe_in(text, &error)));
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let mut objects = Vec::new();
    loop {
        let rest = text[stream.byte_offset()..].trim_start();
        match stream.next() {
            None => return Ok(objects),
            Some(Ok(object)) => objects.push(object),
            Some(Err(error)) => {
                // An unfinished line only shows as a fault on a later one.
                let start = text[..text.len() - rest.len()].matches('\n').count() + 1;
                let is_one_line = rest.lines().next().is_some_and(|line| line.trim() != "{");
                return Err((
                    if is_one_line { start } else { error.line() },
                    describe_in(text, &error),
                ));
            }
        }
    }
}

/// The error without its position, which the caller knows better.
fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let problem = message.rsplit_once(" at line ").map_or(message.as_str(), |(problem, _)| problem);
    if error.is_data() { problem.to_owned() } else { format!("broken JSON: {problem}") }
}

/// The error with the text around it, since lines are long.
fn describe_in(text: &str, error: &serde_json::Error) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let around = &line[line.floor_char_boundary(error.column().saturating_sub(12))
        ..line.floor_char_boundary(error.column() + 12)];
    if error.is_eof() { describe(error) } else { format!("{}, near {around:?}", describe(error)) }
}

/// The name in the text of a task that may be broken.
fn name_in(text: &str) -> Option<String> {
    let value = text.split_once("\"name\"")?.1.trim_start().strip_prefix(':')?;
    String::deserialize(&mut serde_json::Deserializer::from_str(value)).ok()
}
