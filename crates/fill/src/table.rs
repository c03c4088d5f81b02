//! A CSV file as it was saved, with the place of its header and of one column.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use encoding_rs::Encoding;

use super::records::{self, CellSpans, Unclosed};
use super::{LEAST_ROOM, TableError, encoding, too_large};

const MAX_BYTES: u64 = 1 << 30;
const MAX_COLUMNS: usize = 16_384;
const MAX_ROW_BYTES: usize = 1 << 20;
/// How ZIP archives (`.xlsx`, `.ods`), `.xls` files and gzip files begin.
const WORKBOOKS: [&[u8]; 3] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0", b"\x1F\x8B"];
/// Memory per row: its position, its gap without the texts, and the lists that refer to it.
const BYTES_PER_ROW: usize = 112;
/// Memory per byte of the row that a rule is run on.
const RUNNING_BYTES: usize = 100;
/// Memory per byte of a file that is not in UTF-8: the bytes, the text, and the re-encoded text.
const DECODING_BYTES: usize = 6;

/// Format options that cannot always be detected from the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// The encoding of a file without a byte-order mark, if that is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The ASCII character between cells. By default it is detected from the header.
    pub delimiter: Option<u8>,
}

/// Delimited text, one column of which is to be filled.
pub struct Table {
    pub(super) file: String,
    pub(super) text: String,
    encoding: &'static Encoding,
    pub(super) delimiter: u8,
    pub(super) header: Row,
    pub(super) names: Vec<String>,
    pub(super) target: usize,
}

/// A row's number in a spreadsheet, and its first byte.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub number: usize,
    pub start: usize,
}

impl Table {
    /// Reads the file at `path` (`-` is standard input), to fill the column named `column`.
    pub fn read(path: &Path, column: &str, dialect: &Dialect) -> Result<Self, TableError> {
        Self::read_within(path, column, dialect, usize::MAX)
    }

    /// Like `read`, but fails if filling the table would take more than `memory` bytes.
    #[doc(hidden)]
    pub fn read_within(
        path: &Path,
        column: &str,
        dialect: &Dialect,
        memory: usize,
    ) -> Result<Self, TableError> {
        let is_piped = path == Path::new("-");
        let file = if is_piped { "standard input".into() } else { path.display().to_string() };
        let fail = |problem| TableError { file: file.clone(), line: None, problem };
        let (mut bytes, room) = (Vec::new(), memory.saturating_sub(LEAST_ROOM));
        let most = MAX_BYTES.min(room as u64);
        let size = match is_piped {
            true => io::stdin().take(most + 1).read_to_end(&mut bytes).map(|size| size as u64),
            false => File::open(path).and_then(|source| match source.metadata()?.len() {
                size if size > most => Ok(size),
                size => {
                    bytes.reserve_exact(size as usize);
                    Ok(source.take(most + 1).read_to_end(&mut bytes)? as u64)
                }
            }),
        };
        let size = size.map_err(|error| fail(error.to_string()))?;
        if size > MAX_BYTES {
            return Err(fail(format!("the file is larger than {} GiB", MAX_BYTES >> 30)));
        }
        let is_utf8 = encoding::of(&bytes, dialect.encoding) == encoding_rs::UTF_8;
        if size as usize * if is_utf8 { 1 } else { DECODING_BYTES } > room {
            // Overestimate: the rows are not counted yet, and short ones need much more memory.
            return Err(fail(too_large(LEAST_ROOM + 2 * DECODING_BYTES * size as usize)));
        }
        let table = Self::new(&file, bytes, column, dialect)?;
        table.room_within(memory).map_err(|needed| fail(too_large(needed)))?;
        Ok(table)
    }

    /// The `memory` that is left beside the table, or as the error an estimate of the total needed.
    pub(super) fn room_within(&self, memory: usize) -> Result<usize, usize> {
        let longest = self.text.split(['\n', '\r']).map(str::len).max().unwrap_or(0);
        let own = self.text.len()
            + BYTES_PER_ROW * records::line_after(&self.text)
            + RUNNING_BYTES * longest;
        memory.checked_sub(own).filter(|&room| room >= LEAST_ROOM).ok_or(LEAST_ROOM + own + own / 2)
    }

    /// Parses the `bytes` of a table, to fill the column named `column`. Errors name it `file`.
    pub fn new(
        file: &str,
        bytes: Vec<u8>,
        column: &str,
        dialect: &Dialect,
    ) -> Result<Self, TableError> {
        if WORKBOOKS.iter().any(|signature| bytes.starts_with(signature)) {
            let problem = "it is a workbook or an archive, and not text: save the sheet as CSV";
            return Err(TableError { file: file.to_owned(), line: None, problem: problem.into() });
        }
        let fail =
            |(line, problem)| TableError { file: file.to_owned(), line: Some(line), problem };
        let (text, encoding) = encoding::decode(bytes, dialect.encoding).map_err(fail)?;
        let header =
            Row { number: 1, start: text.len() - text.trim_start_matches('\u{feff}').len() };
        let mut table = Self {
            file: file.to_owned(),
            text,
            encoding,
            delimiter: b',',
            header,
            names: Vec::new(),
            target: 0,
        };
        (table.delimiter, table.header, table.names) =
            table.find_header(column, dialect.delimiter)?;
        table.target = table.position(column)?;
        Ok(table)
    }

    /// The name of the column that is to be filled, as the file spells it.
    pub fn column(&self) -> &str {
        &self.names[self.target]
    }

    /// Whether the file at `path` is a table with the same columns. Only its start is read.
    #[doc(hidden)]
    pub fn has_columns_of(&self, path: &Path, dialect: &Dialect) -> bool {
        let mut start = Vec::new();
        let read = File::open(path)
            .and_then(|file| file.take(2 * MAX_ROW_BYTES as u64).read_to_end(&mut start));
        let (text, _, _) = dialect.encoding.unwrap_or(encoding_rs::UTF_8).decode(&start);
        let plain = Dialect { encoding: None, ..*dialect };
        read.is_ok()
            && Self::new("", text.as_bytes().into(), self.column(), &plain)
                .is_ok_and(|other| other.names == self.names)
    }

    /// Writes the file unchanged but for the new `cells`: row numbers, ascending, with their texts.
    pub fn write<'a>(
        &self,
        cells: impl Iterator<Item = (usize, &'a str)>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let mut put = |text: &str| {
            out.write_all(&encoding::encode(text, self.encoding).ok_or(io::ErrorKind::InvalidData)?)
        };
        let (mut cells, mut written, mut outcome) = (cells.peekable(), 0, Ok(()));
        let walked = self.for_each_row(|row, spans| {
            let Some((_, text)) = cells.next_if(|(number, _)| *number == row.number) else {
                return;
            };
            // A row may end before the column.
            let end = spans[spans.len() - 1].end;
            let old = spans.get(self.target).cloned().unwrap_or(end..end);
            let missing = char::from(self.delimiter)
                .to_string()
                .repeat((self.target + 1).saturating_sub(spans.len()));
            let is_quoted = self.text[old.clone()].starts_with('"');
            let parts = [
                &self.text[written..old.start],
                &missing,
                &records::quoted(text, self.delimiter, is_quoted),
            ];
            if outcome.is_ok() {
                outcome = parts.into_iter().try_for_each(&mut put);
            }
            written = old.end;
        });
        walked.map_err(io::Error::other).and(outcome)?;
        put(&self.text[written..])
    }

    /// Calls `visit` on each row below the header.
    pub(super) fn for_each_row(
        &self,
        mut visit: impl FnMut(Row, &CellSpans),
    ) -> Result<(), TableError> {
        let mut cells = CellSpans::new();
        let mut row = self.after(self.header, self.delimiter, &mut cells)?;
        while row.start < self.text.len() {
            let next = self.after(row, self.delimiter, &mut cells)?;
            if (self.names.len()..cells.len())
                .any(|column| !self.cell(&cells, column).trim().is_empty())
            {
                let (count, expected) = (cells.len(), self.names.len());
                let problem = format!(
                    "the row has {count} cells and the header {expected}: put cells that hold a {:?} in quotes, or give another --delimiter",
                    char::from(self.delimiter)
                );
                return Err(self.error(Some(row.start), problem));
            }
            visit(row, &cells);
            row = next;
        }
        Ok(())
    }

    /// The text in a `column` of a row with these `cells`.
    pub(super) fn cell(&self, cells: &CellSpans, column: usize) -> Cow<'_, str> {
        cells.get(column).map_or("".into(), |span| records::unquoted(&self.text[span.clone()]))
    }

    pub(super) fn can_hold(&self, text: &str) -> bool {
        text.is_ascii() || encoding::encode(text, self.encoding).is_some()
    }

    /// A `problem` with the line of this `byte`, or with the whole file.
    pub(super) fn error(&self, byte: Option<usize>, problem: String) -> TableError {
        let line = byte.map(|byte| records::line_after(&self.text[..byte]));
        TableError { file: self.file.clone(), line, problem }
    }

    /// Finds the `cells` of `row`, and returns the next row.
    pub(super) fn after(
        &self,
        row: Row,
        delimiter: u8,
        cells: &mut CellSpans,
    ) -> Result<Row, TableError> {
        let (byte, problem) =
            match records::scan(&self.text, row.start, delimiter, MAX_COLUMNS, cells) {
                Err(Unclosed(quote)) => {
                    (quote, "a quote opens a cell and nothing closes it".into())
                }
                Ok(_) if cells.len() > MAX_COLUMNS => {
                    (row.start, format!("the row has more than {MAX_COLUMNS} cells"))
                }
                Ok(end) if end - row.start > MAX_ROW_BYTES => {
                    (row.start, format!("the row is longer than {} MiB", MAX_ROW_BYTES >> 20))
                }
                Ok(start) => return Ok(Row { number: row.number + 1, start }),
            };
        Err(self.error(Some(byte), problem))
    }
}
