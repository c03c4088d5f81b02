//! What `compress` prints.

use std::io::{self, BufWriter, Write};

use crate::abstraction::{Definition, Outcome};
use crate::compression::Reply;
use crate::language::Primitive;
use crate::{Json, Term};
use serde_json::json;

use crate::cli::show::{counted, safe};

pub struct Report {
    pub outcome: Outcome,
    programs: Vec<String>,
    is_typed: bool,
    /// Whether the objective is Equation 4 rather than size.
    is_posterior: bool,
}

impl Report {
    /// The `known` inventions are listed first, and a program that is not changed keeps its `text`.
    pub fn of_corpus(
        mut outcome: Outcome,
        texts: Vec<String>,
        known: Vec<(Primitive, Term)>,
        is_typed: bool,
    ) -> Self {
        let is_unchanged = outcome.sizes[0] == outcome.sizes[1];
        let programs = if is_unchanged {
            texts
        } else {
            outcome.programs.iter().flatten().map(Term::to_string).collect()
        };
        let define = |(symbol, body): (Primitive, Term)| {
            let (leaf, mut uses) = (Term::Primitive(symbol.clone()), 0);
            let terms = outcome
                .programs
                .iter()
                .flatten()
                .chain(outcome.inventions.iter().map(|invention| &invention.body));
            terms.for_each(|term| {
                term.for_each_leaf(&mut |other, _| uses += usize::from(*other == leaf))
            });
            Definition { symbol, body, uses, saving: None }
        };
        let known: Vec<_> = known.into_iter().map(define).collect();
        outcome.inventions.splice(..0, known);
        Self { outcome, programs, is_typed, is_posterior: false }
    }

    pub fn of_reply(Reply { outcome, grammar, frontiers, .. }: Reply) -> Self {
        let library = grammar.library();
        let by_name = |leaf: &Term, _| {
            let name =
                library.position(leaf).map(|position| library.productions()[position].name());
            let new =
                outcome.inventions.iter().find(|invention| Some(invention.symbol.name()) == name);
            new.map_or(leaf.clone(), |invention| Term::Primitive(invention.symbol.clone()))
        };
        let programs = frontiers
            .iter()
            .flat_map(|frontier| &frontier.programs)
            .map(|(program, _)| program.map_leaves(&by_name).to_string());
        Self { programs: programs.collect(), outcome, is_typed: true, is_posterior: true }
    }

    pub fn print(&self, as_json: bool) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if as_json {
            writeln!(out, "{}", self.as_json())?
        } else {
            self.write(&mut out)?
        }
        out.flush()
    }

    fn as_json(&self) -> Json {
        let Outcome { inventions, sizes, scores, limit, spaces, .. } = &self.outcome;
        let invention = |Definition { symbol, body, uses, saving }: &Definition| json!({"name": symbol.name(), "body": body.to_string(), "type": self.is_typed.then(|| symbol.ty()), "uses": uses, "saving": saving});
        json!({
            "inventions": inventions.iter().map(invention).collect::<Json>(),
            "programs": self.programs,
            "size": {"before": sizes[0], "after": sizes[1]},
            "score": self.is_posterior.then(|| json!({"before": scores[0], "after": scores[1]})),
            "limit": limit.map(|limit| limit.to_string()),
            "version_space": spaces.map(|size| json!({"steps": size.steps, "nodes": size.nodes, "refactorings": size.refactorings})),
        })
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Outcome { inventions, sizes: [before, after], scores, spaces, .. } = &self.outcome;
        for Definition { symbol, body, uses, saving } in inventions {
            let ty = if self.is_typed { format!(" : {}", symbol.ty()) } else { String::new() };
            let saving = saving.map_or(String::new(), |saving| match self.is_posterior {
                true => format!(", saves {saving:.1} nats"),
                false => {
                    format!(", saves {saving} {}", if saving == 1.0 { "leaf" } else { "leaves" })
                }
            });
            writeln!(
                out,
                "{}{ty}  [{}{saving}]\n    {}",
                safe(symbol.name()),
                counted(*uses, "use"),
                safe(&body.to_string())
            )?;
        }
        writeln!(out, "{}", if inventions.is_empty() { "No invention pays.\n" } else { "" })?;
        self.programs.iter().try_for_each(|program| writeln!(out, "{}", safe(program)))?;
        let ratio = *before.max(&1) as f64 / *after.max(&1) as f64;
        writeln!(
            out,
            "\nSize in leaves, library included: {before} before, {after} after, a ratio of {ratio:.2}"
        )?;
        if self.is_posterior {
            writeln!(out, "Score: {:.2} before, {:.2} after", scores[0], scores[1])?;
        }
        spaces.map_or(Ok(()), |size| {
            writeln!(
                out,
                "Version space: {} nodes for {:.1e} refactorings, to {}",
                size.nodes,
                size.refactorings,
                counted(size.steps, "step")
            )
        })
    }
}
