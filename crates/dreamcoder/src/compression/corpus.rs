//! A corpus of programs without tasks, and optionally a saved library to rewrite them with.

use std::collections::{HashMap, HashSet};

use dreamcoder_abstraction::{Compression, Compressor, Refactoring};
use dreamcoder_language::{Library, Primitive, Term, Type};
use serde::Deserialize;

use super::lists::{self, Symbols};
use super::{InputError, from_json};

/// How deep a program may be, each argument of an application counting as a level.
pub const MAX_DEPTH: usize = 5_000;
/// Candidate inventions to score. Few suffice, as the predicted saving is close to the real one.
const PROPOSALS: usize = 8;

/// Programs to compress. Without a language they are untyped, and any name is a primitive.
pub struct Corpus {
    language: Option<Library>,
    symbols: Symbols,
    /// The inventions of the library that was read, with their bodies.
    pub(super) known: Vec<(Primitive, Term)>,
    programs: Vec<Term>,
}

#[derive(Deserialize)]
#[serde(expecting = "a library: an object with \"inventions\"")]
struct Saved {
    #[serde(alias = "Inventions", alias = "INVENTIONS")]
    inventions: Vec<SavedInvention>,
}

#[derive(Deserialize)]
#[serde(expecting = "an invention: an object with \"name\" and \"body\"")]
struct SavedInvention {
    #[serde(alias = "Name", alias = "NAME")]
    name: String,
    #[serde(alias = "Body", alias = "BODY")]
    body: String,
}

impl Corpus {
    /// An empty corpus, typed by the primitives of `language` if there is one.
    pub fn new(language: Option<Library>) -> Self {
        Self { language, symbols: Symbols::default(), known: Vec::new(), programs: Vec::new() }
    }

    /// Reads the `inventions` of an earlier result, each with a `name` and a `body`.
    pub fn read_library(&mut self, json: &str) -> Result<(), InputError> {
        let mut used = HashSet::new();
        for (number, SavedInvention { name, body }) in
            (1..).zip(from_json::<Saved>(json)?.inventions)
        {
            let fail =
                |problem: String| InputError(format!("invention {number}, {name:?}: {problem}"));
            let (body, ty) = self.parse(&body).map_err(fail)?;
            let (symbol, leaf) = (Primitive::symbol(&name, ty), self.symbols.untyped(&name));
            let language = self
                .language
                .as_ref()
                .map_or(Vec::new(), |language| language.primitives().cloned().collect());
            let continuation = self.language.as_ref().and_then(Library::continuation).cloned();
            let longer = Library::new([language, vec![symbol.clone()]].concat(), continuation)
                .map_err(|error| fail(error.to_string()))?;
            body.for_each_leaf(&mut |leaf, _| _ = used.insert(leaf.clone()));
            if !used.insert(leaf) {
                return Err(fail("its name is used before it is defined".into()));
            }
            self.language = self.language.as_ref().map(|_| longer);
            self.known.push((symbol, body));
        }
        Ok(())
    }

    /// Reads a JSON array of programs. Returns their texts.
    pub fn read_programs(&mut self, json: &str) -> Result<Vec<String>, InputError> {
        let items: Vec<serde_json::Value> = from_json(json)?;
        let read = |(number, item)| match item {
            serde_json::Value::String(text) => self.add(&text).map(|()| text),
            _ => Err(InputError(format!("program {number}: expected a string, as in \"(+ 1 2)\""))),
        };
        (1usize..).zip(items).map(read).collect()
    }

    /// Adds one program.
    pub fn add(&mut self, text: &str) -> Result<(), InputError> {
        let number = self.programs.len() + 1;
        let (program, _) = self
            .parse(text)
            .map_err(|problem| InputError(format!("program {number}: {problem}")))?;
        self.programs.push(program);
        Ok(())
    }

    pub(super) fn is_typed(&self) -> bool {
        self.language.is_some()
    }

    /// Whether the programs are read as curried, so that `((f a) b)` is `(f a b)`. Otherwise they
    /// are Lisp lists, and every bracket is kept.
    pub(crate) fn is_curried(&self) -> bool {
        self.is_typed() || !lists::need_brackets(&self.programs)
    }

    /// Renames each invention of the saved library whose name already occurs in an untyped program.
    /// Returns the old and the new names.
    pub(crate) fn separate_names(&mut self) -> Vec<[String; 2]> {
        if self.is_typed() || self.known.is_empty() {
            return Vec::new();
        }
        let (own, taken) = (names_in(self.programs.iter()), self.names());
        let mut fresh = (0..).map(|n| format!("f{n}")).filter(|name| !taken.contains(name));
        let (mut renamed, mut names) = (HashMap::<Term, Term>::new(), Vec::new());
        for (symbol, body) in &mut self.known {
            *body = lists::rebuilt(body, &|leaf| renamed.get(leaf).unwrap_or(leaf).clone());
            if own.contains(symbol.name()) {
                let new =
                    Primitive::symbol(&fresh.next().expect("names never end"), symbol.ty().clone());
                names.push([symbol.name(), new.name()].map(String::from));
                renamed.insert(Term::Primitive(symbol.clone()), Term::Primitive(new.clone()));
                *symbol = new;
            }
        }
        names
    }

    /// Minimizes the total size of the programs and the library.
    pub fn compress(mut self, mut compressor: Compressor) -> Compression {
        self.separate_names();
        compressor.settings.proposals = PROPOSALS;
        if !self.is_curried() {
            return self.compress_lists(compressor);
        }
        let known = self.known.iter().map(|(symbol, body)| (symbol.clone(), lists::curried(body)));
        let programs = self.programs.into_iter().map(|program| lists::curried(&program));
        compressor.programs(programs.collect(), &Vec::from_iter(known), self.language)
    }

    /// Compresses Lisp lists. An invention is a list with holes, each filled by a whole subtree.
    fn compress_lists(self, compressor: Compressor) -> Compression {
        let symbols = &self.symbols;
        // Later bodies call an earlier invention by its encoded symbol, so that is its name.
        let encode = |(name, body): &(Primitive, Term)| {
            let (parameters, inner) = body.strip_lambdas();
            let call = symbols.encode(&Term::Primitive(name.clone()).on_variables(parameters));
            let Term::Primitive(symbol) = call.spine().0 else { unreachable!("a call has a name") };
            (symbol.clone(), symbols.encode(inner).under_lambdas(parameters))
        };
        let known: Vec<_> = self.known.iter().map(encode).collect();
        // This library only lists names that new inventions must avoid; terms carry their types.
        let mut taken = self.names();
        taken.retain(|name| name.strip_prefix('f').is_some_and(|rest| rest.parse::<u64>().is_ok()));
        let taken = taken.iter().map(|name| Primitive::symbol(name, Type::int()));
        let language = Library::new(taken.collect(), None).expect("they are distinct names");

        let programs = self.programs.iter().map(|program| symbols.encode(program)).collect();
        let compressor = Compressor { refactoring: Refactoring::Fragments, ..compressor };
        let mut outcome = compressor.programs(programs, &known, Some(language));
        let bodies = outcome.inventions.iter_mut().map(|invention| &mut invention.body);
        // The compressor counted the encoding's markers as leaves, so recompute the sizes.
        let (before, mut after) = (self.programs.iter().map(Term::size).sum(), 0);
        for term in bodies.chain(outcome.programs.iter_mut().flatten()) {
            *term = symbols.decode(term);
            after += term.size();
        }
        if after >= before {
            outcome.inventions.clear();
            outcome.programs = self.programs.into_iter().map(|program| vec![program]).collect();
        }
        outcome.inventions.iter_mut().for_each(|invention| invention.saving = None);
        outcome.sizes = [before, after.min(before)];
        outcome
    }

    /// The names that occur in the programs or in the saved library.
    fn names(&self) -> HashSet<String> {
        let bodies = self.known.iter().map(|(_, body)| body);
        let mut names = names_in(self.programs.iter().chain(bodies));
        names.extend(self.known.iter().map(|(symbol, _)| symbol.name().to_owned()));
        names
    }

    fn parse(&self, text: &str) -> Result<(Term, Type), String> {
        let term = match &self.language {
            Some(language) => language.parse(text),
            None => self.symbols.parse(text),
        };
        let term = term.map_err(|error| error.to_string())?;
        if depth(&term) > MAX_DEPTH {
            return Err(format!(
                "nested more than {MAX_DEPTH} deep, counting each argument as a level"
            ));
        }
        let ty = if self.is_typed() { term.infer() } else { Ok(Type::Variable(0)) };
        Ok((term, ty.map_err(|error| format!("ill typed: {error}"))?))
    }
}

fn names_in<'a>(terms: impl Iterator<Item = &'a Term>) -> HashSet<String> {
    let mut leaves = HashSet::new();
    terms.for_each(|term| term.for_each_leaf(&mut |leaf, _| _ = leaves.insert(leaf.clone())));
    leaves.iter().map(Term::to_string).collect()
}

fn depth(term: &Term) -> usize {
    match term {
        Term::Lambda(body) => 1 + depth(body),
        Term::Apply(head, arguments) => {
            arguments.iter().fold(depth(head), |inner, argument| 1 + inner.max(depth(argument)))
        }
        _ => 0,
    }
}
