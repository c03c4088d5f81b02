//! Reading a user's file as text.

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

/// The largest file size accepted.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Why a file cannot be read as text.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{file}{}: {problem}", line.map_or(String::new(), |line| format!(", line {line}")))]
pub struct TextError {
    pub(crate) file: String,
    pub(crate) line: Option<usize>,
    pub(crate) problem: String,
}

/// The text encoding of a file, which a byte-order mark overrides. The default is UTF-8. It parses
/// from the names that browsers know, such as `windows-1252`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        encoding_rs::Encoding::for_label_no_replacement(
            name.replace("latin-1", "latin1").as_bytes(),
        )
        .map(Self)
        .ok_or("expected an encoding, as in utf-8, windows-1252, utf-16le or shift_jis")
    }
}

impl From<Encoding> for &'static encoding_rs::Encoding {
    fn from(encoding: Encoding) -> Self {
        encoding.0
    }
}

/// Reads the file at `path`, or standard input for `-`. Returns a name for messages, and the text.
pub fn read_text(path: &Path) -> Result<(String, String), TextError> {
    Encoding::default().read_text(path)
}

impl Encoding {
    /// As [`read_text`], for a file in this encoding.
    pub fn read_text(self, path: &Path) -> Result<(String, String), TextError> {
        let is_piped = path == Path::new("-");
        let file = if is_piped { "standard input".into() } else { path.display().to_string() };
        let fail = |line, problem| TextError { file: file.clone(), line, problem };
        let mut bytes = Vec::new();
        let mut read =
            |source: &mut dyn Read| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
        let size = match is_piped {
            true => read(&mut std::io::stdin()),
            false => std::fs::File::open(path).and_then(|mut source| read(&mut source)),
        };
        if size.map_err(|error| fail(None, error.to_string()))? as u64 > MAX_FILE_BYTES {
            let problem = format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20);
            return Err(fail(None, problem));
        }
        let (text, encoding, is_malformed) = self.0.decode(&bytes);
        let fault = if text.contains('\0') { '\0' } else { char::REPLACEMENT_CHARACTER };
        if is_malformed || fault == '\0' {
            let likely = if fault == '\0' { "utf-16le" } else { "windows-1252" };
            let problem = format!(
                "the text is not valid {}: save the file as UTF-8, or give its --encoding, as in {likely}",
                encoding.name()
            );
            let line = text.lines().position(|line| line.contains(fault));
            return Err(fail(line.map(|index| index + 1), problem));
        }
        Ok((file, text.into_owned()))
    }
}

/// A suffix for a JSON syntax error that quotes the `text` around the fault, since lines are long.
pub fn near_fault(text: &str, error: &serde_json::Error) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let around = &line[line.floor_char_boundary(error.column().saturating_sub(12))
        ..line.floor_char_boundary(error.column() + 12)];
    if error.is_eof() { String::new() } else { format!(", near {around:?}") }
}
