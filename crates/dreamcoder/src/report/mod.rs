//! What a run learned, as one page or one picture. Nothing here is specific to a domain.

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

use dreamcoder_learn::{Draft, REPORT};

use crate::{Run, StoreError, Task};
use dreams::Dreams;
use library::InventionCard;
use tasks::Results;

/// What a run learned, for people. The same run always gives the same report.
pub struct Report {
    results: Arc<Results>,
    library: Vec<InventionCard>,
    dreams: Dreams,
}

impl Report {
    /// Runs the inventions and samples dreams. Test tasks have answers only after [`Run::test`].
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
        Draft::write(folder, REPORT, |file| self.write_html(file))?.commit()?;
        Ok(folder.join(REPORT))
    }

    /// The learned drawings and the dreams as one SVG picture; `None` if the domain draws nothing.
    pub fn picture(&self) -> Option<String> {
        poster::draw(self)
    }
}

/// Scales down a `count` of attempts or examples if the tasks or the library of `run` are large, so
/// that neither the time nor the size of a report grows with them.
fn affordable(count: usize, run: &Run) -> usize {
    /// Roughly the size of a task with 1,500 values, and of the largest built-in language.
    const USUAL_BYTES: usize = 200_000;
    const USUAL_HEADS: usize = 300;
    const LEAST: usize = 2;
    let tasks = &run.tasks().train;
    let bytes = tasks.iter().map(Task::bytes).sum::<usize>() / tasks.len().max(1);
    let by_size = USUAL_BYTES as f64 / bytes.max(USUAL_BYTES) as f64;
    // Each choice in a sample scans the library, and a larger library gives longer samples.
    let by_library =
        (USUAL_HEADS as f64 / run.model().library().heads().max(USUAL_HEADS) as f64).powi(3);
    ((count as f64 * by_size * by_library) as usize).max(LEAST)
}

/// At most `most` characters of `text`.
fn shortened(text: &str, most: usize) -> String {
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
