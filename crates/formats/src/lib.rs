//! Input and output formats: text encodings, task files, and the templates of HTML pages.

mod tasks;
pub mod templates;
mod text;

pub use tasks::{TaskFileError, TaskFiles, parse_tasks, read_tasks};
pub use text::{Encoding, MAX_FILE_BYTES, TextError, near_fault, read_text};
