//! The run folder.
//!
//! A save writes all its files under temporary names, and only then renames them. `run.json` comes
//! last, and names its network's file. So whenever the process dies or the disk fills, the folder
//! holds one whole cycle.

mod export;
mod manifest;
mod testing;
mod verify;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use dreamcoder_formats::parse_tasks;
use dreamcoder_language::{Task, TaskSets};
use dreamcoder_recognition::{Output, Recognizer};
use dreamcoder_search::Domain;

use crate::Run;
use manifest::Manifest;

pub use export::{ExportOptions, Packed};

/// The version of the format of run folders.
pub const FORMAT: u64 = 4;

/// The file name of a run's report. Saving the run removes it, since it is then out of date.
pub const REPORT: &str = "report.html";

const MANIFEST: &str = "run.json";
const LOCK: &str = "run.lock";
const TRAIN: &str = "train.jsonl";
const TEST: &str = "test.jsonl";
const NETWORK_PREFIX: &str = "network-";
const NETWORK_SUFFIX: &str = ".safetensors";
const UNFINISHED_PREFIX: &str = ".unfinished-";

/// Why a run folder cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// A run is there already.
    #[error("{} already holds a run", .0.display())]
    Occupied(PathBuf),
    /// Something other than a run is there.
    #[error("{} exists and is neither empty nor a run folder", .0.display())]
    Foreign(PathBuf),
    /// Another process is learning in it.
    #[error("{} is in use by another process", .0.display())]
    Busy(PathBuf),
    /// A file is missing, damaged, newer than this program or of another domain.
    #[error("{0}")]
    Unreadable(String),
    /// A file could not be written.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
}

/// A run folder that this process alone may write to.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    has_tasks: AtomicBool,
    _lock: File,
}

impl Folder {
    /// Claims `path` for a new run. If `overwrite`, the first save replaces a run that is there.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self, StoreError> {
        let is_empty =
            !path.exists() || fs::read_dir(path).is_ok_and(|mut files| files.next().is_none());
        if !is_empty && !path.join(LOCK).exists() && Manifest::format_in(path).is_err() {
            return Err(StoreError::Foreign(path.to_owned()));
        }
        fs::create_dir_all(path).map_err(|error| StoreError::Unwritable(path.to_owned(), error))?;
        let folder = Self::lock(path)?;
        if !overwrite && path.join(MANIFEST).exists() {
            return Err(StoreError::Occupied(path.to_owned()));
        }
        Ok(folder)
    }

    /// Claims the run at `path`, of one of `domains`, to go on with it.
    pub fn resume(path: &Path, domains: &[Arc<dyn Domain>]) -> Result<(Self, Run), StoreError> {
        Manifest::format_in(path)?;
        let folder = Self::lock(path)?;
        folder.has_tasks.store(true, Ordering::Relaxed);
        Ok((folder, Run::open(path, domains)?))
    }

    /// The folder's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes `run`, which must be the same run each time, the folder's content.
    pub fn save(&self, run: &Run) -> Result<(), StoreError> {
        let (is_first, mut drafts) = (!self.has_tasks.load(Ordering::Relaxed), Vec::new());
        if is_first {
            for (name, tasks) in [(TRAIN, &run.tasks.train), (TEST, &run.tasks.test)] {
                drafts.push(Draft::write(&self.path, name, |file| {
                    tasks.iter().try_for_each(|task| {
                        serde_json::to_writer(&mut *file, task)
                            .map_err(io::Error::from)
                            .and_then(|()| writeln!(file))
                    })
                })?);
            }
        }
        let network = format!("{NETWORK_PREFIX}{}{NETWORK_SUFFIX}", run.cycles.len());
        if let Some(recognizer) = &run.model.recognizer {
            drafts.push(Draft::write(&self.path, &network, |file| {
                file.write_all(&recognizer.to_safetensors())
            })?);
        }
        let manifest = Manifest::of(run, run.model.recognizer.is_some().then_some(&network));
        drafts.push(Draft::write(&self.path, MANIFEST, |file| {
            Ok(serde_json::to_writer_pretty(file, &manifest)?)
        })?);

        // Remove an overwritten run's manifest first, so a crash cannot pair it with new tasks.
        for outdated in [REPORT].into_iter().chain(is_first.then_some(MANIFEST)) {
            let _ = fs::remove_file(self.path.join(outdated));
        }
        drafts.into_iter().try_for_each(Draft::commit)?;
        self.has_tasks.store(true, Ordering::Relaxed);

        for file in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            let cycle = name
                .strip_prefix(NETWORK_PREFIX)
                .and_then(|rest| rest.strip_suffix(NETWORK_SUFFIX));
            let is_network = cycle.is_some_and(|cycle| cycle.parse::<usize>().is_ok());
            // Another process may be writing the report.
            let is_unfinished = name.strip_prefix(UNFINISHED_PREFIX).is_some_and(|of| of != REPORT);
            if (is_network && name != network) || is_unfinished {
                // A leftover does no harm, and the next save tries again.
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(())
    }

    fn lock(path: &Path) -> Result<Self, StoreError> {
        let unwritable = |error| StoreError::Unwritable(path.to_owned(), error);
        let lock =
            File::options().create(true).append(true).open(path.join(LOCK)).map_err(unwritable)?;
        match lock.try_lock() {
            Ok(()) => {
                Ok(Self { path: path.to_owned(), has_tasks: AtomicBool::new(false), _lock: lock })
            }
            Err(fs::TryLockError::WouldBlock) => Err(StoreError::Busy(path.to_owned())),
            Err(fs::TryLockError::Error(error)) => Err(unwritable(error)),
        }
    }
}

/// A file written in full under a temporary name. It is removed on drop unless committed.
pub struct Draft {
    path: PathBuf,
    unfinished: PathBuf,
}

impl Draft {
    /// Calls `fill` to write a draft of the file `name` in `folder`.
    pub fn write(
        folder: &Path,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, StoreError> {
        let unfinished = folder.join(format!("{UNFINISHED_PREFIX}{name}"));
        let draft = Self { path: folder.join(name), unfinished };
        let write = || {
            let mut file = io::BufWriter::new(File::create(&draft.unfinished)?);
            if let Ok(old) = fs::metadata(&draft.path) {
                file.get_ref().set_permissions(old.permissions())?;
            }
            fill(&mut file)?;
            file.into_inner()?.sync_all()
        };
        write().map_err(|error| StoreError::Unwritable(draft.path.clone(), error))?;
        Ok(draft)
    }

    /// Atomically renames the draft to its final name.
    pub fn commit(self) -> Result<(), StoreError> {
        fs::rename(&self.unfinished, &self.path)
            .map_err(|error| StoreError::Unwritable(self.path.clone(), error))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.unfinished);
    }
}

impl Run {
    /// Reads the run in the folder at `path`, which belongs to one of `domains` or to the
    /// [paper's version](Domain::paper) of one, and [verifies](Self::verify) its solutions.
    pub fn open(path: &Path, domains: &[Arc<dyn Domain>]) -> Result<Self, StoreError> {
        let mut run = Self::open_unverified(path, domains)?;
        run.verify();
        Ok(run)
    }

    /// Like `open`, without verifying solutions, which is enough for using the model.
    #[doc(hidden)]
    pub fn open_unverified(path: &Path, domains: &[Arc<dyn Domain>]) -> Result<Self, StoreError> {
        let manifest = Manifest::read(path)?;
        let in_manifest = |problem| unreadable(&path.join(MANIFEST), problem);
        let domain = manifest.domain_among(domains).map_err(in_manifest)?;
        let [train, test] = [(TRAIN, manifest.tasks.train), (TEST, manifest.tasks.test)]
            .map(|(name, count)| read_exactly(&path.join(name), count, &*domain));
        let mut run = manifest
            .restore(domain, TaskSets { train: train?, test: test? })
            .map_err(in_manifest)?;
        if let Some(name) = &manifest.network {
            let file = path.join(name);
            let bytes = fs::read(&file).map_err(|error| unreadable(&file, error.to_string()))?;
            run.restore_network(&bytes, &manifest).map_err(|problem| unreadable(&file, problem))?;
        }
        Ok(run)
    }

    fn restore_network(&mut self, bytes: &[u8], manifest: &Manifest) -> Result<(), String> {
        let (domain, library, settings) =
            (self.model.domain(), self.model.library(), self.settings.network());
        // Networks of older formats have no facts layer.
        let has_facts = !matches!((manifest.format, domain.painter()), (1, _) | (2, Some(_)));
        let stored = manifest.library(library)?;
        let network = Recognizer::from_safetensors(bytes, domain, &stored, settings, has_facts);
        let mut network = network.map_err(|error| format!("it is damaged: {error}"))?;
        if !stored.primitives().eq(library.primitives()) {
            if settings.output == Output::Sequence {
                return Err(
                    "a network that writes whole programs cannot take new primitives".into()
                );
            }
            network.adapt(&stored, library);
        }
        self.model.recognizer = Some(network);
        Ok(())
    }
}

fn read_exactly(file: &Path, count: usize, domain: &dyn Domain) -> Result<Vec<Task>, StoreError> {
    if count == 0 {
        return Ok(Vec::new());
    }
    // With their names and types, the tasks may be larger than a user's file can be.
    let text = fs::read_to_string(file).map_err(|error| unreadable(file, error.to_string()))?;
    let tasks = parse_tasks(&text, &file.to_string_lossy(), domain.schema())
        .map_err(|error| StoreError::Unreadable(error.to_string()))?;
    if tasks.len() != count {
        return Err(unreadable(
            file,
            format!("it is damaged: it holds {} tasks, not {count}", tasks.len()),
        ));
    }
    Ok(tasks)
}

fn unreadable(file: &Path, problem: String) -> StoreError {
    StoreError::Unreadable(format!("{}: {problem}", file.display()))
}
