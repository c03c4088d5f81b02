//! Finding the header of a table, and its columns by their names.

use std::cmp::Reverse;

use super::TableError;
use super::records::CellSpans;
use super::table::{Row, Table};

/// How many rows from the top the header may be.
const MAX_TITLE_ROWS: usize = 100;
const DELIMITERS: [u8; 4] = *b",;\t|";

impl Table {
    /// Finds the delimiter and the header: the first row with the name `column` and another cell.
    pub(super) fn find_header(
        &self,
        column: &str,
        given: Option<u8>,
    ) -> Result<(u8, Row, Vec<String>), TableError> {
        let delimiters = given.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref);
        let (mut rows, mut failure) = (Vec::new(), None);
        for &delimiter in delimiters {
            let (mut row, mut cells) = (self.header, CellSpans::new());
            while row.start < self.text.len() && row.number <= MAX_TITLE_ROWS {
                let Ok(next) = self
                    .after(row, delimiter, &mut cells)
                    .map_err(|error| failure.get_or_insert(error))
                else {
                    break;
                };
                let names: Vec<_> =
                    (0..cells.len()).map(|column| self.cell(&cells, column).into_owned()).collect();
                let filled = names.iter().filter(|name| !name.trim().is_empty()).count();
                let is_named = names.iter().any(|name| is_named(name, column));
                rows.push(HeaderCandidate { delimiter, row, filled, is_named, names });
                if is_named && filled > 1 {
                    break;
                }
                row = next;
            }
        }
        // A title row may hold the column's name too, but has no other filled cell.
        rows.sort_by_key(|row| {
            (
                !row.is_named,
                Reverse(row.filled.min(2)),
                row.names.len() < 2,
                row.row.start,
                Reverse(row.filled),
            )
        });
        match &rows[..] {
            [a, b, ..] if b.is_named && a.row.start == b.row.start && b.filled > 1 => {
                let [one, other] = [a, b].map(|row| char::from(row.delimiter));
                let problem = format!("cells may be separated by {one:?} or by {other:?}");
                Err(self.error(Some(a.row.start), problem + ": say which with --delimiter"))
            }
            [header, ..] if header.is_named => {
                Ok((header.delimiter, header.row, header.names.clone()))
            }
            [header, ..] if header.filled > 1 => {
                Err(self.error(Some(header.row.start), no_such_column(column, &header.names)))
            }
            _ if let Some(error) = failure => Err(error),
            [first, ..] if first.filled > 0 => {
                let problem = format!(
                    "{}; if another character separates its cells, give --delimiter",
                    no_such_column(column, &first.names)
                );
                Err(self.error(Some(first.row.start), problem))
            }
            _ => Err(self.error(None, "it is empty".into())),
        }
    }

    /// The column with this `name`. Letter case and surrounding spaces only break ties.
    pub(super) fn position(&self, name: &str) -> Result<usize, TableError> {
        let with = |is_it: &dyn Fn(&str) -> bool| {
            (0..self.names.len()).filter(|&column| is_it(&self.names[column])).collect::<Vec<_>>()
        };
        match (&with(&|other| is_named(other, name))[..], &with(&|other| other == name)[..]) {
            ([only], _) | (_, [only]) => Ok(*only),
            ([], _) => Err(self.error(Some(self.header.start), no_such_column(name, &self.names))),
            (several, _) => {
                let problem = format!(
                    "columns {} and {} are both named {name:?}: rename one",
                    several[0] + 1,
                    several[1] + 1
                );
                Err(self.error(Some(self.header.start), problem))
            }
        }
    }
}

/// A row that may be the header, as one delimiter divides it.
struct HeaderCandidate {
    delimiter: u8,
    row: Row,
    names: Vec<String>,
    /// How many of the names are not blank.
    filled: usize,
    /// Whether one of the names is that of the target column.
    is_named: bool,
}

fn is_named(cell: &str, name: &str) -> bool {
    // Quotes that follow a space were kept as part of the cell, so strip them here.
    let bare = |text: &str| text.trim().trim_matches('"').trim().to_lowercase();
    bare(cell) == bare(name)
}

fn no_such_column(name: &str, names: &[String]) -> String {
    let some: Vec<_> = names
        .iter()
        .take(40)
        .map(|name| format!("{:?}", name.chars().take(60).collect::<String>()))
        .collect();
    format!("no column is named {name:?}; the header has {}", some.join(", "))
}
