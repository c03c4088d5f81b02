//! JSON Lines, a JSON array of the same objects, and the original's `list_tasks.json`.

use dreamcoder_language::task::{HeldOut, MAX_TASK_VALUES};
use dreamcoder_language::{Example, Json, Schema, Task};
use foldhash::HashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{BYTE_ORDER_MARK, TaskFileError, is_blank};
use crate::near_fault;

/// Counts held-out examples too. It equals the limit on values, so every stored task is within it.
const MAX_EXAMPLES: usize = MAX_TASK_VALUES;
const MAX_CONSTANTS: usize = 100;
/// An upper bound on the commas and opening brackets per value, to estimate a size from the text.
const SIGNS_PER_VALUE: usize = 8;

pub fn parse(text: &str, file: &str, schema: &Schema) -> Result<Vec<Task>, TaskFileError> {
    let fail = |line, task, problem| TaskFileError { file: file.to_owned(), line, task, problem };
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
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
        let outline: RawTask<'_> = serde_json::from_str(object).unwrap_or_default();
        outline.check_size().map_err(|problem| fail(Some(line), name_in(object), problem))?;
        let record = match outline.request.is_some_and(|ty| ty.get().starts_with('{')) {
            true => serde_json::from_str::<ListTask>(object).map(TaskRecord::from),
            false => serde_json::from_str(object),
        };
        let record = record.map_err(|error| {
            fail(Some(line + error.line().max(1) - 1), name_in(object), describe(&error))
        })?;
        let name = record.name.clone().unwrap_or_else(|| format!("task {}", tasks.len() + 1));
        let fail = |problem| fail(Some(line), Some(name.clone()), problem);
        if let Some(first) = first_lines.insert(name.clone(), line) {
            return Err(fail(format!("the name is repeated: it is first used on line {first}")));
        }
        tasks.push(record.into_task(&name, schema).map_err(fail)?);
    }
    Ok(tasks)
}

/// A task with its fields unparsed, to check its size first: values take 100 times their text.
#[derive(Default, Deserialize)]
struct RawTask<'a> {
    #[serde(borrow, rename = "type", alias = "Type", alias = "TYPE")]
    request: Option<&'a RawValue>,
    #[serde(borrow, alias = "Examples", alias = "EXAMPLES")]
    examples: Option<&'a RawValue>,
    #[serde(borrow, alias = "Test", alias = "TEST")]
    test: Option<&'a RawValue>,
}

impl RawTask<'_> {
    fn check_size(&self) -> Result<(), String> {
        let parts = || [self.examples, self.test].into_iter().flatten().map(RawValue::get);
        let signs = parts().flat_map(str::bytes).filter(|byte| b",[{".contains(byte)).count();
        let count = |part| serde_json::from_str::<Vec<IgnoredAny>>(part).map_or(0, |all| all.len());
        if signs > MAX_EXAMPLES && parts().map(count).sum::<usize>() > MAX_EXAMPLES {
            return Err(format!("it has more than {MAX_EXAMPLES} examples"));
        }
        if signs > SIGNS_PER_VALUE * MAX_TASK_VALUES {
            return Err(format!("it holds more than {MAX_TASK_VALUES} values"));
        }
        Ok(())
    }
}

#[derive(Default, Deserialize)]
#[serde(expecting = "a task: an object with \"name\", \"type\" and \"examples\"")]
struct TaskRecord {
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

impl TaskRecord {
    fn into_task(self, name: &str, schema: &Schema) -> Result<Task, String> {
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
        let task = Task::new(name, request.transpose()?, self.examples, test, schema)
            .map_err(|error| error.to_string())?;
        Ok(Task { constants, cutoff: self.cutoff, scored: self.scored.unwrap_or(true), ..task })
    }
}

/// A task as the original's `list_tasks.json` has it.
#[derive(Deserialize)]
struct ListTask {
    #[serde(alias = "Name", alias = "NAME")]
    name: Option<String>,
    #[serde(rename = "type", alias = "Type", alias = "TYPE")]
    request: ListType,
    #[serde(alias = "Examples", alias = "EXAMPLES")]
    examples: Vec<ListExample>,
}

#[derive(Deserialize)]
struct ListType {
    #[serde(alias = "Input", alias = "INPUT")]
    input: String,
    #[serde(alias = "Output", alias = "OUTPUT")]
    output: String,
}

#[derive(Deserialize)]
#[serde(expecting = "an example, such as {\"i\": [1, 2], \"o\": 3}")]
struct ListExample {
    #[serde(alias = "I")]
    i: Json,
    #[serde(alias = "O")]
    o: Json,
}

impl From<ListTask> for TaskRecord {
    fn from(ListTask { name, request, examples }: ListTask) -> Self {
        let [input, output] = [request.input, request.output].map(|ty| {
            ty.replace("list-of-", "list(") + &")".repeat(ty.matches("list-of-").count())
        });
        let example = |ListExample { i, o }| Example { inputs: vec![i], output: o };
        Self {
            name,
            request: Some(format!("{input} -> {output}")),
            examples: examples.into_iter().map(example).collect(),
            ..Self::default()
        }
    }
}

/// The text of each task, or the line and the nature of a fault in the JSON.
fn split(text: &str) -> Result<Vec<&RawValue>, (usize, String)> {
    if text.trim_start().starts_with('[') {
        return serde_json::from_str(text)
            .map_err(|error| (error.line(), describe_in(text, &error)));
    }
    let (mut objects, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(is_blank);
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter();
        match stream.next() {
            None => return Ok(objects),
            Some(Ok(object)) => objects.push(object),
            Some(Err(error)) => {
                // The parser reports an unfinished line on a later line, so blame the first.
                let before = text[..text.len() - rest.len()].matches('\n').count();
                let is_one_line = rest.lines().next().is_some_and(|line| line.trim() != "{");
                let line = before + if is_one_line { 1 } else { error.line() };
                return Err((line, describe_in(rest, &error)));
            }
        }
        rest = &rest[stream.byte_offset()..];
    }
}

/// The error without its position, which the caller knows better.
fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let problem = message.rsplit_once(" at line ").map_or(message.as_str(), |(problem, _)| problem);
    if error.is_data() { problem.to_owned() } else { format!("broken JSON: {problem}") }
}

fn describe_in(text: &str, error: &serde_json::Error) -> String {
    describe(error) + &near_fault(text, error)
}

/// The name in the text of a task that may be broken.
fn name_in(text: &str) -> Option<String> {
    let value = text.split_once("\"name\"")?.1.trim_start().strip_prefix(':')?;
    String::deserialize(&mut serde_json::Deserializer::from_str(value)).ok()
}
