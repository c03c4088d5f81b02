//! Types and grammars in the JSON format of the original DreamCoder.

use std::collections::HashMap;
use std::sync::Arc;

use crate::original;
use dreamcoder_language::{Grammar, Library, Primitive, Term, Type};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{InputError, check_inlining, from_json};

const MAX_PRODUCTIONS: usize = 10_000;
/// Beyond this, sums of log weights lose the digits that tell programs apart.
const MAX_LOG_WEIGHT: f64 = 1e9;

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "a type: \"constructor\" and \"arguments\", or an \"index\" under 256"
)]
pub enum TypeMessage {
    Constructed { constructor: String, arguments: Vec<TypeMessage> },
    Variable { index: u8 },
}

#[derive(Serialize, Deserialize)]
#[serde(
    rename_all = "camelCase",
    expecting = "a grammar: an object with \"logVariable\" and \"productions\""
)]
pub struct GrammarMessage {
    log_variable: f64,
    productions: Vec<ProductionMessage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    continuation_type: Option<TypeMessage>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProductionMessage {
    expression: String,
    log_probability: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BigramMessage {
    no_parent: GrammarMessage,
    variable_parent: GrammarMessage,
    productions: Vec<ParentMessage>,
}

#[derive(Deserialize)]
struct ParentMessage {
    program: String,
    arguments: Vec<GrammarMessage>,
}

#[derive(Deserialize)]
struct Holder<T> {
    #[serde(rename = "DSL")]
    grammar: T,
}

/// The keys that tell the kinds of file apart.
#[derive(Deserialize)]
#[serde(expecting = "a grammar, or an object with one as \"DSL\"")]
struct FileKeys {
    #[serde(rename = "DSL")]
    grammar: Option<Box<FileKeys>>,
    #[serde(rename = "noParent")]
    no_parent: Option<IgnoredAny>,
}

/// Reads a unigram or bigram grammar of the original, alone or as the `DSL` of a message.
pub fn read_grammar(text: &str) -> Result<Grammar, InputError> {
    let outline: FileKeys = from_json(text)?;
    match (outline.grammar.map(|inner| inner.no_parent), outline.no_parent) {
        (Some(Some(_)), _) => from_json::<Holder<BigramMessage>>(text)?.grammar.read(),
        (Some(None), _) => from_json::<Holder<GrammarMessage>>(text)?.grammar.read(),
        (None, Some(_)) => from_json::<BigramMessage>(text)?.read(),
        (None, None) => from_json::<GrammarMessage>(text)?.read(),
    }
}

impl TypeMessage {
    pub fn read(&self) -> Type {
        match self {
            Self::Constructed { constructor, arguments } => {
                Type::named(constructor, arguments.iter().map(Self::read).collect())
            }
            Self::Variable { index } => Type::Variable((*index).into()),
        }
    }
}

impl GrammarMessage {
    pub fn read(&self) -> Result<Grammar, InputError> {
        let vocabulary = ImportedNames::of([self])?;
        let weights = vocabulary.weights(self)?;
        Ok(Grammar::new(vocabulary.library, weights))
    }

    /// This message with the weights of `grammar`, and its new inventions in front, newest first.
    pub fn extended(self, grammar: &Grammar) -> Self {
        let (library, weights) = (grammar.library(), grammar.weights(Library::ROOT));
        let old = self.productions.iter().filter_map(|production| {
            library.position(&library.parse(&production.expression).ok()?)
        });
        let production = |position: usize| ProductionMessage {
            expression: library.productions()[position].term().to_string(),
            log_probability: weights[position],
        };
        let productions = (self.productions.len()..library.productions().len())
            .rev()
            .chain(old)
            .map(production)
            .collect();
        Self {
            log_variable: weights[library.variable_head()],
            productions,
            continuation_type: None,
        }
    }
}

impl BigramMessage {
    fn read(&self) -> Result<Grammar, InputError> {
        let mut rows = vec![&self.no_parent, &self.variable_parent];
        let inner = self.productions.iter().flat_map(|parent| &parent.arguments);
        let vocabulary = ImportedNames::of(rows.iter().copied().chain(inner))?;
        let mut parents = HashMap::new();
        for (number, parent) in (1..).zip(&self.productions) {
            let leaf = vocabulary.known.parse(&parent.program);
            let leaf = leaf.map_err(|error| in_production(number, error))?;
            parents.insert(vocabulary.library.position(&leaf), &parent.arguments[..]);
        }
        for (position, production) in vocabulary.library.productions().iter().enumerate() {
            let arguments = parents.get(&Some(position)).copied().unwrap_or_default();
            let (leaf, found, wanted) =
                (production.term(), arguments.len(), production.ty().arity());
            if found != wanted {
                return Err(InputError(format!(
                    "DSL: `{leaf}` needs {wanted} grammar(s) as its \"arguments\", and has {found}"
                )));
            }
            rows.extend(arguments);
        }
        if rows.len() * vocabulary.library.heads() > MAX_PRODUCTIONS * 1_000 {
            return Err(InputError("DSL: a bigram grammar may have ten million weights".into()));
        }
        let weights = rows.iter().map(|row| vocabulary.weights(row));
        let weights = weights.collect::<Result<Vec<_>, _>>()?.concat();
        Ok(Grammar::new(vocabulary.library, weights))
    }
}

/// The parsed expressions of some grammars, cached because a bigram grammar repeats each often.
struct ImportedNames<'a> {
    /// All of the original's primitives.
    known: Library,
    leaves: HashMap<&'a str, Term>,
    library: Arc<Library>,
}

impl<'a> ImportedNames<'a> {
    /// The first of `grammars` gives the continuation type.
    fn of(grammars: impl IntoIterator<Item = &'a GrammarMessage>) -> Result<Self, InputError> {
        let known = Library::new(original::primitives(), None).expect("their names are distinct");
        let mut grammars = grammars.into_iter().peekable();
        let continuation = grammars.peek().and_then(|first| first.continuation_type.as_ref());
        let (mut leaves, mut inventions) = (HashMap::new(), Vec::new());
        let mut primitives: Vec<Primitive> = Vec::new();
        for (number, production) in grammars.flat_map(|grammar| (1..).zip(&grammar.productions)) {
            let text = production.expression.as_str();
            if leaves.contains_key(text) {
                continue;
            }
            if leaves.len() == MAX_PRODUCTIONS {
                return Err(InputError(format!(
                    "DSL: it has more than {MAX_PRODUCTIONS} productions"
                )));
            }
            let leaf = known.parse(text).map_err(|error| in_production(number, error))?;
            check_inlining(&leaf).map_err(|problem| in_production(number, problem))?;
            match &leaf {
                Term::Primitive(primitive) if primitives.contains(primitive) => {}
                Term::Primitive(primitive) => primitives.push(primitive.clone()),
                Term::Invention(invention) => inventions.push(invention.clone()),
                other => {
                    let problem = format!("`{other}` is no primitive or invention");
                    return Err(in_production(number, problem));
                }
            }
            leaves.insert(text, leaf);
        }
        let fail = |error| InputError(format!("DSL: {error}"));
        let mut library =
            Library::new(primitives, continuation.map(TypeMessage::read)).map_err(fail)?;
        inventions
            .sort_by_cached_key(|invention| (invention.depth(), invention.body().to_string()));
        inventions.dedup();
        for (position, invention) in inventions.into_iter().enumerate() {
            library.add(format!("old{position}"), invention).map_err(fail)?;
        }
        Ok(Self { known, leaves, library: Arc::new(library) })
    }

    /// The log weights of `grammar`, by production. A production that it omits gets -∞.
    fn weights(&self, grammar: &GrammarMessage) -> Result<Vec<f64>, InputError> {
        let mut row = vec![f64::NEG_INFINITY; self.library.heads()];
        row[self.library.variable_head()] = grammar.log_variable;
        for (number, production) in (1..).zip(&grammar.productions) {
            let position = self.library.position(&self.leaves[production.expression.as_str()]);
            let weight = &mut row[position.expect("the library has every leaf")];
            if std::mem::replace(weight, production.log_probability).is_finite() {
                return Err(in_production(number, "it is repeated"));
            }
        }
        if row.iter().any(|&weight| weight > MAX_LOG_WEIGHT) {
            return Err(InputError(format!("DSL: no log weight may be above {MAX_LOG_WEIGHT:e}")));
        }
        Ok(row)
    }
}

fn in_production(number: usize, problem: impl std::fmt::Display) -> InputError {
    InputError(format!("DSL, production {number}: {problem}"))
}
