//! Files that a command writes: never over its input unless that is the point, and wholly or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::cli::exit::Usage;
use crate::learn::replace_file;

pub struct Output {
    /// With links followed, so that a link stays one.
    path: PathBuf,
}

impl Output {
    /// The file that `option` names, unless it is among those `taken`, which it then joins.
    pub fn claim(option: &str, path: &Path, taken: &mut Vec<PathBuf>) -> Result<Self, Usage> {
        let (real, name) = (resolved(path), path.display());
        if real.is_dir() {
            return Err(Usage(format!("{option} {name}: expected a file, and this is a folder")));
        }
        if taken.iter().any(|other| resolved(other) == real) {
            let problem = "the command already reads or writes this file";
            return Err(Usage(format!("{option} {name}: {problem}; choose another")));
        }
        taken.push(real.clone());
        Ok(Self { path: real })
    }

    /// Whether it is a device or a pipe, which can be written only once and not be replaced.
    pub fn is_stream(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    /// Whether its owner has protected it, which replacing it would get around.
    pub fn is_read_only(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly())
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
        if self.is_stream() {
            let mut stream = BufWriter::new(File::create(&self.path)?);
            return Ok(fill(&mut stream).and_then(|()| stream.flush())?);
        }
        let parts = self.path.parent().zip(self.path.file_name().and_then(|name| name.to_str()));
        let (folder, name) = parts.with_context(|| format!("cannot write {:?}", self.path))?;
        Ok(replace_file(folder, name, fill)?)
    }
}

/// `path` without links or dots, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}
