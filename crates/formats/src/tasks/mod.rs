//! Task files: JSON, SyGuS examples, or a folder of those.

mod json;
mod sexpression;
mod sygus;

use std::fmt;
use std::path::{Path, PathBuf};

use dreamcoder_language::{Schema, Task};

use super::MAX_FILE_BYTES;
use crate::{Encoding, TextError};

/// Concatenated files may have one at the start of each part.
const BYTE_ORDER_MARK: char = '\u{feff}';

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

impl TaskFileError {
    fn new(file: &str, line: Option<usize>, problem: impl ToString) -> Self {
        Self { file: file.to_owned(), line, task: None, problem: problem.to_string() }
    }
}

impl From<TextError> for TaskFileError {
    fn from(TextError { file, line, problem }: TextError) -> Self {
        Self::new(&file, line, problem)
    }
}

/// Reads the tasks in the file at `path`, on standard input if that is `-`, or in the `.sl` files
/// of a folder.
pub fn read_tasks(path: &Path, schema: impl Into<Schema>) -> Result<Vec<Task>, TaskFileError> {
    Encoding::default().read_tasks(path, &schema.into())
}

/// The tasks read from a path. In a folder, files that fail to parse are skipped.
#[derive(Clone, Debug, Default)]
pub struct TaskFiles {
    /// The tasks, in file order.
    pub tasks: Vec<Task>,
    /// The error for each skipped file.
    pub problems: Vec<TaskFileError>,
}

impl Encoding {
    /// As [`read_tasks`], for files in this encoding.
    pub fn read_tasks(self, path: &Path, schema: &Schema) -> Result<Vec<Task>, TaskFileError> {
        let TaskFiles { tasks, problems } = self.read_task_files(path, schema)?;
        problems.into_iter().next().map_or(Ok(tasks), Err)
    }

    /// Like `read_tasks`, but skips a folder's bad files, and fails only if all of them are bad.
    pub fn read_task_files(self, path: &Path, schema: &Schema) -> Result<TaskFiles, TaskFileError> {
        let mut read = TaskFiles::default();
        if !path.is_dir() {
            let (file, text) = self.read_text(path)?;
            return Ok(TaskFiles { tasks: parse_tasks(&text, &file, schema)?, ..read });
        }
        let files = sygus_files(path);
        for path in files.map_err(|why| TaskFileError::new(&path.to_string_lossy(), None, why))? {
            let text = self.read_text(&path).map_err(TaskFileError::from);
            match text.and_then(|(file, text)| sygus::parse(&text, &file, schema)) {
                Ok(task) => read.tasks.push(task),
                Err(problem) => read.problems.push(problem),
            }
        }
        if read.tasks.is_empty() { Err(read.problems.swap_remove(0)) } else { Ok(read) }
    }
}

/// Parses the tasks in `text`. `file` is used in errors, and names the task of a `.sl` file.
pub fn parse_tasks(
    text: &str,
    file: &str,
    schema: impl Into<Schema>,
) -> Result<Vec<Task>, TaskFileError> {
    let schema = &schema.into();
    if text.trim_start_matches(is_blank).starts_with(['(', ';']) {
        return Ok(vec![sygus::parse(text, file, schema)?]);
    }
    json::parse(text, file, schema)
}

/// The sorted paths of the `.sl` files in `folder`, except hidden ones.
fn sygus_files(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let files = folder.read_dir().and_then(|files| files.map(|file| Ok(file?.path())).collect());
    let mut files: Vec<PathBuf> = files.map_err(|error| error.to_string())?;
    files.retain(|path| sygus::file_name(path).is_some_and(|name| !name.starts_with('.')));
    files.sort();
    match files.iter().filter_map(|path| Some(path.metadata().ok()?.len())).sum::<u64>() {
        _ if files.is_empty() => Err("the folder has no .sl files: name a task file".into()),
        0..=MAX_FILE_BYTES => Ok(files),
        _ => Err(format!("its .sl files are larger than {} MiB in all", MAX_FILE_BYTES >> 20)),
    }
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == BYTE_ORDER_MARK
}
