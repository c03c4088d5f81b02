//! `dreamcoder fill`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use serde::Serialize;

use crate::Model;
use crate::cli::exit::{Usage, note};
use crate::cli::options::{Searching, duration, model_for};
use crate::cli::output::Output;
use crate::cli::show::{counted, safe};
use crate::domains::Strings;
use crate::fill::{self, Column, Dialect, FillError, Filling, Gap, Table, TableError};
use crate::language::Encoding;

const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// How many doubtful rows get a line of their own.
const DETAILED: usize = 20;

#[derive(Args)]
pub struct Fill {
    /// The CSV or TSV file, or - for standard input
    file: PathBuf,
    /// The column to complete. Its filled cells are the examples
    #[arg(long, value_name = "NAME")]
    column: String,
    /// A column to make it from; may be given several times [default: all others]
    #[arg(long, value_name = "NAME")]
    from: Vec<String>,
    /// Where the completed file goes, which may be the input [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The character between cells, or `tab` [default: comma, semicolon, tab or bar, as the header shows]
    #[arg(long, value_name = "CHARACTER", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The encoding of a file without a byte-order mark, as in windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// A run folder made by `learn strings` [default: the built-in model]
    #[arg(long, value_name = "RUN")]
    model: Option<PathBuf>,
    /// Use the primitives alone
    #[arg(long, conflicts_with = "model")]
    unlearned: bool,
    /// Time to look for a rule, as in 500ms or 1m [default: 10s]
    #[arg(long, allow_hyphen_values = true, value_parser = duration)]
    time: Option<Duration>,
    #[command(flatten)]
    searching: Searching,
}

impl Fill {
    pub fn run(self) -> anyhow::Result<()> {
        let out = self.out.as_ref().filter(|path| path.as_os_str() != "-");
        let out = out.map(|path| Output::claim("--out", path, &mut Vec::new())).transpose()?;
        ensure!(!out.as_ref().is_some_and(Output::is_read_only), "--out: the file is read-only");
        let malformed = |error: TableError| Usage(error.to_string());
        let dialect =
            Dialect { encoding: self.encoding.map(Into::into), delimiter: self.delimiter };
        let table = Table::read(&self.file, &self.column, &dialect).map_err(malformed)?;
        let (column, model) = (Column::of(&table, &self.from).map_err(malformed)?, self.model()?);
        let filling = (column.gaps() > 0).then(|| self.fill(&column, &model)).transpose()?;

        let write = |to: &mut dyn Write| table.write(filling.iter().flat_map(Filling::cells), to);
        out.as_ref().map_or(Ok(()), |out| out.write(write))?;
        match &filling {
            Some(filling) => explain(filling, &table, &column),
            None => note(format_args!("{:?} has no gaps: nothing was changed", table.column())),
        }
        let mut stdout = BufWriter::new(io::stdout().lock());
        if self.searching.json {
            serde_json::to_writer(&mut stdout, &Summary::of(filling.as_ref()))
                .map_err(io::Error::from)?;
            writeln!(stdout)?;
        } else if out.is_none() {
            write(&mut stdout)?;
        }
        Ok(stdout.flush()?)
    }

    fn model(&self) -> anyhow::Result<Model> {
        let run = self.model.as_deref();
        let model = model_for(Arc::new(Strings), run, self.unlearned, fill::shipped_model)?;
        Ok(self.searching.configure(model))
    }

    fn fill(&self, column: &Column<'_>, model: &Model) -> anyhow::Result<Filling> {
        let effort = self.searching.effort(self.time.unwrap_or(DEFAULT_TIME));
        column.fill(model, effort, &self.searching.computer.resources()?).map_err(|error| {
            match error {
                FillError::Search(error) => error.into(),
                error => anyhow::Error::new(error).context("nothing was filled"),
            }
        })
    }
}

fn explain(filling: &Filling, table: &Table, column: &Column<'_>) {
    let Filling { rule, gaps, next } = filling;
    note(safe(&format!("rule: {} = {}", table.column().trim(), rule.formula())));
    note(safe(&format!("program: {}", rule.program)));
    let (filled, examples) = (filling.cells().count(), counted(column.examples(), "example"));
    note(format_args!("filled {filled} of {} from {examples}", counted(gaps.len(), "gap")));
    let Some(next) = next else { return };
    let doubtful: Vec<_> = gaps.iter().filter_map(|gap| Some((gap, gap.doubt.as_ref()?))).collect();
    note(format_args!("{} to check:", counted(doubtful.len(), "row")));
    let (detailed, rest) = doubtful.split_at(doubtful.len().min(DETAILED));
    for (Gap { row, value, .. }, doubt) in detailed {
        let value = value.as_ref().map_or("left empty".into(), |value| format!("{value:?}"));
        note(format_args!("  row {row}: {value}; {doubt}"));
    }
    if !rest.is_empty() {
        note(format_args!(
            "  and {}",
            fill::rows(&rest.iter().map(|(gap, _)| gap.row).collect::<Vec<_>>())
        ));
    }
    note(format_args!("most worth filling in next: row {next}"));
}

/// What `--json` prints.
#[derive(Serialize)]
struct Summary<'a> {
    rule: Option<String>,
    program: Option<String>,
    inputs: &'a [String],
    next: Option<usize>,
    #[serde(serialize_with = "cells")]
    cells: &'a [Gap],
}

impl<'a> Summary<'a> {
    fn of(filling: Option<&'a Filling>) -> Self {
        Self {
            rule: filling.map(|filling| filling.rule.formula()),
            program: filling.map(|filling| filling.rule.program.to_string()),
            inputs: filling.map_or(&[], |filling| &filling.rule.inputs),
            next: filling.and_then(|filling| filling.next),
            cells: filling.map_or(&[], |filling| &filling.gaps),
        }
    }
}

fn cells<S: serde::Serializer>(gaps: &[Gap], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(gaps.iter().map(|Gap { row, value, doubt }| {
        let doubt = doubt.as_ref().map(ToString::to_string);
        serde_json::json!({"row": row, "value": value, "doubt": doubt})
    }))
}

fn delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character other than a quote, or `tab`".into()),
    }
}
