//! Reading a user's file as text.

use std::io::Read;
use std::path::Path;

/// The size of the largest file.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// Why a file cannot be read as text.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{file}{}: {problem}", line.map_or(String::new(), |line| format!(", line {line}")))]
pub struct TextError {
    pub(crate) file: String,
    pub(crate) line: Option<usize>,
    pub(crate) problem: String,
}

/// The name for messages and the text of the file at `path`, or of standard input if that is `-`.
pub fn read_text(path: &Path) -> Result<(String, String), TextError> {
    let is_piped = path == Path::new("-");
    let file = if is_piped { "standard input".into() } else { path.display().to_string() };
    let fail = |line, problem| TextError { file: file.clone(), line, problem };
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    let size = match is_piped {
        true => read(&mut std::io::stdin()),
        false => std::fs::File::open(path).and_then(|mut source| read(&mut source)),
    };
    if size.map_err(|error| fail(None, error.to_string()))? as u64 > MAX_FILE_BYTES {
        return Err(fail(None, format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        let problem = format!("the text is not valid {}: save the file as UTF-8", encoding.name());
        return Err(fail(line.map(|index| index + 1), problem));
    }
    Ok((file, text.into_owned()))
}
