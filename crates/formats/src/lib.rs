//! What is read from users and written for them: text, task files and the pages' templates.

mod tasks;
pub mod templates;
mod text;

pub use tasks::{TaskFileError, TaskFiles, parse_tasks, read_tasks};
pub use text::{Encoding, MAX_FILE_BYTES, TextError, near_fault, read_text};
