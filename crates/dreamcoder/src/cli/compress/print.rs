//! What `compress` prints.

use std::io::{self, BufWriter, Write};

use dreamcoder_abstraction::Definition;

use crate::cli::show::{counted, safe};
use crate::compression::Summary;
use dreamcoder_abstraction::Compression;

pub fn print(summary: &Summary, as_json: bool) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    if as_json { writeln!(out, "{}", summary.to_json()) } else { write_text(summary, &mut out) }?;
    out.flush()
}

fn write_text(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let Compression { inventions, sizes: [before, after], scores, spaces, .. } = &summary.outcome;
    for Definition { symbol, body, uses, saving } in inventions {
        let ty = if summary.is_typed { format!(" : {}", symbol.ty()) } else { String::new() };
        let saving = match *saving {
            None => String::new(),
            Some(nats) if summary.is_posterior => format!(", saves {nats:.1} nats"),
            Some(1.0) => ", saves 1 leaf".into(),
            Some(leaves) => format!(", saves {leaves} leaves"),
        };
        writeln!(out, "{}{ty}  [{}{saving}]", safe(symbol.name()), counted(*uses, "use"))?;
        writeln!(out, "    {}", safe(&body.to_string()))?;
    }
    writeln!(out, "{}", if inventions.is_empty() { "No invention pays.\n" } else { "" })?;
    summary.programs.iter().try_for_each(|program| writeln!(out, "{}", safe(program)))?;
    let ratio = *before.max(&1) as f64 / *after.max(&1) as f64;
    writeln!(
        out,
        "\nSize in leaves, library included: {before} before, {after} after, a ratio of {ratio:.2}"
    )?;
    if summary.is_posterior {
        writeln!(out, "Score: {:.2} before, {:.2} after", scores[0], scores[1])?;
    }
    let Some(size) = spaces else { return Ok(()) };
    let (nodes, refactorings, steps) = (size.nodes, size.refactorings, counted(size.steps, "step"));
    writeln!(out, "Version space: {nodes} nodes for {refactorings:.1e} refactorings, to {steps}")
}
