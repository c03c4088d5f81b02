//! Where the cells of delimited text are, so that one can be replaced and all other bytes kept.

use std::borrow::Cow;
use std::ops::Range;

/// The bytes of each cell of a row, quotes included.
pub type CellSpans = Vec<Range<usize>>;

/// A quote, at this byte, that nothing closes.
#[derive(Debug, PartialEq)]
pub struct Unclosed(pub usize);

/// Finds the `cells` of the row that begins at `start`, keeping at most `most + 1`. Returns the
/// start of the next row.
pub fn scan(
    text: &str,
    start: usize,
    delimiter: u8,
    most: usize,
    cells: &mut CellSpans,
) -> Result<usize, Unclosed> {
    let (bytes, mut at) = (text.as_bytes(), start);
    cells.clear();
    loop {
        let first = at;
        // A doubled quote closes the cell and opens it again.
        while bytes.get(at) == Some(&b'"') {
            at += 2 + text[at + 1..].find('"').ok_or(Unclosed(first))?;
        }
        at += bytes[at..]
            .iter()
            .take_while(|&&byte| byte != delimiter && byte != b'\r' && byte != b'\n')
            .count();
        if cells.len() <= most {
            cells.push(first..at);
        }
        match bytes[at..] {
            [] => return Ok(at),
            [b'\r', b'\n', ..] => return Ok(at + 2),
            [b'\r' | b'\n', ..] => return Ok(at + 1),
            _ => at += 1,
        }
    }
}

/// The text that a `cell` stands for.
pub fn unquoted(cell: &str) -> Cow<'_, str> {
    match cell.strip_prefix('"').map(|rest| rest.rsplit_once('"').unwrap_or((rest, ""))) {
        None => cell.into(),
        Some((inner, "")) if !inner.contains('"') => inner.into(),
        Some((inner, after)) => (inner.replace("\"\"", "\"") + after).into(),
    }
}

/// Writes `text` as a cell, in quotes if it needs them or if `always` is set.
pub fn quoted(text: &str, delimiter: u8, always: bool) -> Cow<'_, str> {
    match always || text.contains([char::from(delimiter), '"', '\r', '\n']) {
        true => format!("\"{}\"", text.replace('"', "\"\"")).into(),
        false => text.into(),
    }
}

/// The number of the line that `text` ends in.
pub fn line_after(text: &str) -> usize {
    1 + text.matches('\n').count().max(text.matches('\r').count())
}
