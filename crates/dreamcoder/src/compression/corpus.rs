//! Plain programs, and a saved library to write them with.

use std::cell::RefCell;
use std::collections::HashMap;

use dreamcoder_abstraction::{Compressor, Outcome};
use dreamcoder_language::{Library, Primitive, Term, Type};
use serde::Deserialize;

use super::{InputError, from_json};

/// How deep a program may be, each argument of an application counting as a level.
pub const MAX_DEPTH: usize = 5_000;
/// Among plain programs, the saving that the search predicts is close to the real one.
const PROPOSALS: usize = 8;

/// Programs to compress. Without a language they are untyped, and any name is a primitive.
pub struct Corpus {
    language: Option<Library>,
    symbols: RefCell<HashMap<String, Term>>,
    known: Vec<(Primitive, Term)>,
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
        Self { language, symbols: RefCell::default(), known: Vec::new(), programs: Vec::new() }
    }

    /// Reads the `inventions` of an earlier result, each with a `name` and a `body`.
    pub fn read_library(&mut self, json: &str) -> Result<(), InputError> {
        for (number, SavedInvention { name, body }) in
            (1..).zip(from_json::<Saved>(json)?.inventions)
        {
            let fail =
                |problem: String| InputError(format!("invention {number}, {name:?}: {problem}"));
            let (body, ty) = self.parse(&body).map_err(fail)?;
            let symbol = Primitive::symbol(&name, ty);
            let language = self
                .language
                .as_ref()
                .map_or(Vec::new(), |language| language.primitives().cloned().collect());
            let continuation = self.language.as_ref().and_then(Library::continuation).cloned();
            let longer = Library::new([language, vec![symbol.clone()]].concat(), continuation)
                .map_err(|error| fail(error.to_string()))?;
            if self
                .symbols
                .get_mut()
                .insert(name.clone(), Term::Primitive(symbol.clone()))
                .is_some()
            {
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

    /// The inventions of the library that was read, with their bodies.
    pub fn known(&self) -> &[(Primitive, Term)] {
        &self.known
    }

    pub(super) fn is_typed(&self) -> bool {
        self.language.is_some()
    }

    /// Makes the programs as small as it can, library included.
    pub fn compress(self, mut compressor: Compressor) -> Outcome {
        compressor.settings.proposals = PROPOSALS;
        compressor.programs(self.programs, &self.known, self.language)
    }

    fn parse(&self, text: &str) -> Result<(Term, Type), String> {
        let symbol = |name: &str| {
            let known = self.symbols.borrow().get(name).cloned();
            known.or_else(|| {
                let term = Term::Primitive(Primitive::symbol(name, Type::Variable(0)));
                (name != "lam").then(|| {
                    self.symbols.borrow_mut().entry(name.to_owned()).or_insert(term).clone()
                })
            })
        };
        let term = self
            .language
            .as_ref()
            .map_or_else(|| Term::parse(text, &symbol), |language| language.parse(text));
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

fn depth(term: &Term) -> usize {
    match term {
        Term::Lambda(body) => 1 + depth(body),
        Term::Apply(head, arguments) => {
            arguments.iter().fold(depth(head), |inner, argument| 1 + inner.max(depth(argument)))
        }
        _ => 0,
    }
}
