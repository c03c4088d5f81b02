//! The result of compressing, as `compress` shows it.

use dreamcoder_abstraction::{Compression, Compressor, Definition, SpaceSize};
use dreamcoder_language::{Json, Primitive, Term};
use serde_json::json;

use super::{Corpus, Reply};

/// A library and the programs that are written with it.
pub struct Summary {
    /// The inventions, sizes and scores.
    pub outcome: Compression,
    /// The rewritten programs in input order, calling inventions by name.
    pub programs: Vec<String>,
    /// Whether the corpus was typed. If not, the types of the inventions are meaningless.
    pub is_typed: bool,
    /// Whether calls were read as curried, so that `((f a) b)` is `(f a b)`, or as Lisp lists.
    pub is_curried: bool,
    /// The old and the new name of each known invention that had to be renamed.
    pub renamed: Vec<[String; 2]>,
    /// Whether the objective is the posterior (DreamCoder's Equation 4) rather than size.
    pub is_posterior: bool,
}

impl Summary {
    /// Compresses `corpus`. The inventions of its saved library are listed first. If the size does
    /// not change, the programs keep their original `texts`.
    pub fn of_corpus(mut corpus: Corpus, texts: Vec<String>, compressor: Compressor) -> Self {
        let (renamed, is_curried) = (corpus.separate_names(), corpus.is_curried());
        let (known, is_typed) = (corpus.known.clone(), corpus.is_typed());
        let mut outcome = corpus.compress(compressor);
        let rewritten = || outcome.programs.iter().flatten();
        let [before, after] = outcome.sizes;
        let programs =
            if before == after { texts } else { rewritten().map(Term::to_string).collect() };
        let define = |(symbol, body): (Primitive, Term)| {
            let (leaf, mut uses) = (Term::Primitive(symbol.clone()), 0);
            for term in rewritten().chain(outcome.inventions.iter().map(|new| &new.body)) {
                term.for_each_leaf(&mut |other, _| uses += usize::from(*other == leaf));
            }
            Definition { symbol, body, uses, saving: None }
        };
        let known: Vec<_> = known.into_iter().map(define).collect();
        outcome.inventions.splice(..0, known);
        Self { outcome, programs, is_typed, is_curried, renamed, is_posterior: false }
    }

    /// Summarizes the reply to a compression request.
    pub fn of_reply(Reply { outcome, grammar, frontiers, .. }: Reply) -> Self {
        let library = grammar.library();
        let by_name = |leaf: &Term, _| {
            let name =
                library.position(leaf).map(|position| library.productions()[position].name());
            let new =
                outcome.inventions.iter().find(|invention| Some(invention.symbol.name()) == name);
            new.map_or(leaf.clone(), |invention| Term::Primitive(invention.symbol.clone()))
        };
        let programs = frontiers.iter().flat_map(|frontier| &frontier.programs);
        let programs = programs.map(|(program, _)| program.map_leaves(&by_name).to_string());
        Self {
            programs: programs.collect(),
            outcome,
            is_typed: true,
            is_curried: true,
            renamed: Vec::new(),
            is_posterior: true,
        }
    }

    /// What `compress --json` prints.
    pub fn to_json(&self) -> Json {
        let Compression { inventions, sizes, scores, limit, spaces, .. } = &self.outcome;
        let invention = |Definition { symbol, body, uses, saving }: &Definition| {
            json!({
                "name": symbol.name(),
                "body": body.to_string(),
                "type": self.is_typed.then(|| symbol.ty()),
                "uses": uses,
                "saving": saving,
            })
        };
        let space = |size: SpaceSize| {
            json!({
                "steps": size.steps,
                "nodes": size.nodes,
                "refactorings": size.refactorings,
            })
        };
        json!({
            "inventions": inventions.iter().map(invention).collect::<Json>(),
            "programs": self.programs,
            "curried": self.is_curried,
            "size": {"before": sizes[0], "after": sizes[1]},
            "score": self.is_posterior.then(|| json!({"before": scores[0], "after": scores[1]})),
            "limit": limit.map(|limit| limit.to_string()),
            "version_space": spaces.map(space),
        })
    }
}
