//! Output files: written atomically, and never over a file of another origin unless asked.

use std::cell::Cell;
use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail};
use clap::Args;
use dreamcoder_learn::Draft;

use crate::cli::exit::Usage;

/// What every command that writes a file takes.
#[derive(Args, Clone, Copy)]
pub struct Writing {
    /// Replace a file that the command would otherwise keep
    #[arg(long)]
    pub overwrite: bool,
}

pub struct OutputFile {
    /// The option and the path as they were given, for messages.
    name: String,
    /// The path with symbolic links resolved, so that writing does not replace a link.
    path: PathBuf,
    /// The file as it was when it was claimed or last written.
    version: Cell<Option<Version>>,
}

/// A file's size and timestamps, to detect that it was changed.
#[derive(Clone, Copy, PartialEq)]
struct Version {
    bytes: u64,
    times: [Option<SystemTime>; 2],
}

impl Writing {
    /// Refuses `--overwrite` if the `option` that names an output file was not given.
    pub fn needs(self, option: &str, is_given: bool) -> Result<(), Usage> {
        match self.overwrite && !is_given {
            true => Err(Usage(format!("--overwrite has no effect without {option}"))),
            false => Ok(()),
        }
    }
}

impl OutputFile {
    /// Reserves `path` for `option` and adds it to `taken`. Fails if it is taken or is a folder.
    pub fn claim(option: &str, path: &Path, taken: &mut Vec<PathBuf>) -> Result<Self, Usage> {
        let (real, name) = (resolved(path), format!("{option} {}", path.display()));
        if real.is_dir() {
            return Err(Usage(format!("{name}: expected a file, and this is a folder")));
        }
        if taken.iter().any(|other| resolved(other) == real) {
            let problem = "the command already reads or writes this file";
            return Err(Usage(format!("{name}: {problem}; choose another")));
        }
        taken.push(real.clone());
        Ok(Self { name, version: Version::of(&real).into(), path: real })
    }

    /// Refuses to replace a non-empty file, unless `is_own` accepts it or `--overwrite` is given.
    pub fn protect(
        &self,
        writing: Writing,
        kind: &str,
        is_own: impl FnOnce(&Path) -> bool,
    ) -> Result<(), Usage> {
        if writing.overwrite || !self.has_content() || is_own(&self.path) {
            return Ok(());
        }
        let remedy = "choose another name, or give --overwrite to replace it";
        Err(Usage(format!("{}: the file exists and is not {kind}; {remedy}", self.name)))
    }

    pub fn is(&self, path: &Path) -> bool {
        self.path == resolved(path)
    }

    pub fn has_content(&self) -> bool {
        self.version.get().is_some_and(|version| version.bytes > 0)
    }

    /// Whether it is a device or a pipe, which can be written only once and not be replaced.
    pub fn is_stream(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    /// Whether the file is read-only. An atomic replacement would bypass that protection.
    pub fn is_read_only(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly())
    }

    /// Writes the file with `fill`. Fails if another program has changed it since it was claimed.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
        if self.is_stream() {
            let mut stream = BufWriter::new(File::create(&self.path)?);
            return Ok(fill(&mut stream).and_then(|()| stream.flush())?);
        }
        let parts = self.path.parent().zip(self.path.file_name().and_then(|name| name.to_str()));
        let (folder, name) = parts.with_context(|| format!("cannot write {:?}", self.path))?;
        let draft = Draft::write(folder, name, fill)?;
        if Version::of(&self.path).is_some_and(|now| Some(now) != self.version.get()) {
            let problem = "the file was changed by another program while the command ran";
            bail!(Usage(format!("{}: {problem}, and is left as it is", self.name)));
        }
        draft.commit()?;
        self.version.set(Version::of(&self.path));
        Ok(())
    }
}

impl Version {
    /// `None` if there is no such plain file.
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self { bytes: file.len(), times: [file.modified().ok(), file.created().ok()] })
    }
}

/// Whether `mark` stands near the start of the file at `path`.
pub fn begins_with_mark(path: &Path, mark: &str) -> bool {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(mark)
}

/// The canonical form of `path`, or of its parent folder if the file does not exist.
fn resolved(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}
