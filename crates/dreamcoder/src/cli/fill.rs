//! `dreamcoder fill`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use clap::Args;
use dreamcoder_formats::Encoding;
use serde::Serialize;

use crate::cli::exit::{Usage, note};
use crate::cli::options::{Searching, duration};
use crate::cli::output::{OutputFile, Writing};
use crate::cli::show::{counted, safe};
use crate::domains::Strings;
use crate::fill::{Column, Dialect, FillError, Filling, Gap, Table, TableError, shipped_model};
use crate::{Model, Resources};

const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// How many doubtful rows get a line of their own.
const DETAILED: usize = 20;
/// Extensions of spreadsheet formats that are not plain text.
const WORKBOOKS: [&str; 6] = ["xlsx", "xlsm", "xlsb", "xls", "ods", "numbers"];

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
    #[command(flatten)]
    writing: Writing,
    /// Also write the cells that are in doubt
    #[arg(long)]
    guess: bool,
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
        let (out, resources) = (self.output()?, self.searching.computer.resources()?);
        let malformed = |error: TableError| Usage(error.to_string());
        let dialect =
            Dialect { encoding: self.encoding.map(Into::into), delimiter: self.delimiter };
        let table =
            Table::read_within(&self.file, &self.column, &dialect, resources.total_memory());
        let table = table.map_err(malformed)?;
        if let Some(out) = &out {
            out.protect(self.writing, "a table with these columns", |path| {
                table.has_columns_of(path, &dialect)
            })?;
        }
        let column = Column::of(&table, &self.from).map_err(malformed)?;
        let model =
            self.searching.model(Strings, self.model.as_deref(), self.unlearned, shipped_model)?;
        let filling =
            (column.gaps() > 0).then(|| self.fill(&column, &model, &resources)).transpose()?;

        let gaps = filling.as_ref().map_or(&[][..], |filling| &filling.gaps);
        let cells = || gaps.iter().filter_map(|gap| Some((gap.row, self.written(gap)?)));
        let write = |to: &mut dyn Write| table.write(cells(), to);
        out.as_ref().map_or(Ok(()), |out| out.write(write))?;
        match &filling {
            Some(filling) => self.explain(filling, &table, &column),
            None => note(format_args!("{:?} has no gaps: nothing was changed", table.column())),
        }
        let mut stdout = BufWriter::new(io::stdout().lock());
        if self.searching.json {
            serde_json::to_writer(&mut stdout, &FillSummary::of(filling.as_ref(), &self))
                .map_err(io::Error::from)?;
            writeln!(stdout)?;
        } else if out.is_none() {
            write(&mut stdout)?;
        }
        Ok(stdout.flush()?)
    }

    /// Claims the `--out` file before the input is read, so that later changes are detected.
    fn output(&self) -> anyhow::Result<Option<OutputFile>> {
        let path = self.out.as_ref().filter(|path| path.as_os_str() != "-");
        self.writing.needs("--out", path.is_some())?;
        let Some(path) = path else { return Ok(None) };
        let out = OutputFile::claim("--out", path, &mut Vec::new())?;
        let ending = path.extension().unwrap_or_default();
        if WORKBOOKS.iter().any(|workbook| ending.eq_ignore_ascii_case(workbook))
            && !out.is(&self.file)
        {
            bail!(Usage(format!(
                "--out {}: workbooks cannot be written; name a .csv file",
                path.display()
            )));
        }
        ensure!(!out.is_read_only(), "--out: the file is read-only");
        Ok(Some(out))
    }

    fn written<'a>(&self, gap: &'a Gap) -> Option<&'a str> {
        if self.guess { gap.guess.as_deref() } else { gap.value() }
    }

    fn fill(
        &self,
        column: &Column<'_>,
        model: &Model,
        resources: &Resources,
    ) -> anyhow::Result<Filling> {
        let effort = self.searching.effort(self.time.unwrap_or(DEFAULT_TIME));
        let limit = if self.searching.steps.is_some() { "--steps" } else { "--time" };
        column.fill(model, effort, resources).map_err(|error| match error {
            FillError::Search(error) => error.into(),
            FillError::Memory(_) => Usage(format!("{}: {error}", self.file.display())).into(),
            FillError::NoRule(_) => anyhow!(
                "{error}: check them for slips, add more, or allow more {limit}. Nothing was filled"
            ),
            _ => anyhow!("{}. Nothing was filled", safe(&error.to_string())),
        })
    }

    fn explain(&self, filling: &Filling, table: &Table, column: &Column<'_>) {
        let Filling { rule, gaps, next } = filling;
        note(safe(&format!("rule: {} = {}", table.column().trim(), rule.formula())));
        note(safe(&format!("program: {}", rule.program)));
        let filled = gaps.iter().filter_map(|gap| self.written(gap)).count();
        let (all, examples) = (counted(gaps.len(), "gap"), counted(column.examples(), "example"));
        note(format_args!("filled {filled} of {all} from {examples}"));
        let Some(next) = next else { return };
        let doubtful = || gaps.iter().filter_map(|gap| Some((gap, gap.doubt.as_ref()?)));
        note(format_args!("{} to check:", counted(doubtful().count(), "row")));
        for (Gap { row, guess, .. }, doubt) in doubtful().take(DETAILED) {
            let cell = match guess {
                None => "left empty".into(),
                Some(guess) if self.guess => format!("guessed {guess:?}"),
                Some(guess) => format!("left empty, perhaps {guess:?}"),
            };
            note(format_args!("  row {row}: {cell}; {doubt}"));
        }
        let rest: Vec<_> = doubtful().skip(DETAILED).map(|(gap, _)| gap.row).collect();
        if !rest.is_empty() {
            note(format_args!("  and {}", dreamcoder_fill::rows(&rest)));
        }
        note(format_args!("most worth filling in next: row {next}"));
        if !self.guess && doubtful().any(|(gap, _)| gap.guess.is_some()) {
            note("fill that in and run the command again, or give --guess to write the guesses");
        }
    }
}

/// What `--json` prints.
#[derive(Serialize)]
struct FillSummary<'a> {
    rule: Option<String>,
    program: Option<String>,
    inputs: &'a [String],
    next: Option<usize>,
    #[serde(serialize_with = "cells")]
    cells: (&'a [Gap], &'a Fill),
}

impl<'a> FillSummary<'a> {
    fn of(filling: Option<&'a Filling>, command: &'a Fill) -> Self {
        Self {
            rule: filling.map(|filling| filling.rule.formula()),
            program: filling.map(|filling| filling.rule.program.to_string()),
            inputs: filling.map_or(&[], |filling| &filling.rule.inputs),
            next: filling.and_then(|filling| filling.next),
            cells: (filling.map_or(&[], |filling| &filling.gaps), command),
        }
    }
}

fn cells<S: serde::Serializer>(
    (gaps, command): &(&[Gap], &Fill),
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(gaps.iter().map(|gap| {
        let (value, doubt) = (command.written(gap), gap.doubt.as_ref().map(ToString::to_string));
        serde_json::json!({"row": gap.row, "value": value, "guess": gap.guess, "doubt": doubt})
    }))
}

fn delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character other than a quote, or `tab`".into()),
    }
}
