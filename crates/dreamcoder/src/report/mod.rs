//! What a run learned, as one page or one picture. It knows a domain only by its general hooks.

mod calls;
mod dreams;
mod exhibit;
mod graph;
mod library;
mod page;
mod poster;
mod progress;
mod source;
mod tasks;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dreamcoder_learn::{REPORT, replace_file};

use crate::{Run, StoreError};
use dreams::Dreams;
use library::Entry;
use tasks::Results;

/// What a run learned, for people. The same run always gives the same report.
pub struct Report {
    results: Arc<Results>,
    library: Vec<Entry>,
    dreams: Dreams,
}

impl Report {
    /// Runs the inventions on examples, and dreams. Test tasks have answers after [`Run::test`].
    pub fn of(run: &Run) -> Self {
        let results = Arc::new(Results::of(run));
        Self { library: library::entries(&results), dreams: Dreams::of(run), results }
    }

    /// Writes one HTML page that needs no other file and no network.
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        page::write(self, out).map_err(io::Error::other)
    }

    /// Writes the page into a run's `folder`, and gives the path of the file.
    pub fn save(&self, folder: &Path) -> Result<PathBuf, StoreError> {
        replace_file(folder, REPORT, |file| self.write_html(file))?;
        Ok(folder.join(REPORT))
    }

    /// The learned drawings and the dreams as one SVG picture; `None` if the domain draws nothing.
    pub fn picture(&self) -> Option<String> {
        poster::draw(self)
    }
}

/// At most `most` characters of `text`.
fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
