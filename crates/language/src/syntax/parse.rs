//! Reading types and programs from text.

use std::str::FromStr;

use super::{Invention, Term, Type};
use crate::eval::Hole;
use crate::syntax::excerpt;
use crate::{Library, Primitive};

/// How deeply a type or a program may nest.
pub const MAX_NESTING: usize = 200;

/// An error in parsing a type or a program.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{problem} at character {position}")]
pub struct SyntaxError {
    problem: String,
    position: usize,
}

impl FromStr for Type {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let mut cursor = Cursor { text, rest: text };
        let ty = cursor.ty(0)?;
        cursor.finish(ty)
    }
}

impl Library {
    /// Reads a program in DreamCoder's syntax or as [`Self::readable`] prints it. The program may
    /// call this library's inventions by name, and have literals for its holes.
    pub fn parse(&self, text: &str) -> Result<Term, SyntaxError> {
        let meaning = |word: &str| match self.find(word) {
            Some(found) => Some(found.term().clone()),
            None => self.literals(word).next().map(Term::Primitive),
        };
        Term::parse_lists(text, &meaning, &|mut elements| {
            let head = (!elements.is_empty()).then(|| elements.remove(0))?;
            let ty = match &head {
                Term::Primitive(primitive) => Some(primitive.ty()),
                Term::Invention(invention) => Some(invention.ty()),
                _ => None,
            };
            let parameters = ty.into_iter().flat_map(Type::parameters);
            // Where several holes take a literal, the type of the parameter says which is meant.
            for (argument, ty) in elements.iter_mut().zip(parameters) {
                if let Term::Primitive(literal) = argument
                    && literal.literal().is_some()
                {
                    let typed = self.literals(literal.name()).find(|other| other.ty() == ty);
                    *literal = typed.unwrap_or_else(|| literal.clone());
                }
            }
            Some(head.apply(elements))
        })
    }

    /// The literals that `word` can be read as, with tables last.
    fn literals(&self, word: &str) -> impl Iterator<Item = Primitive> {
        let mut holes: Vec<_> = self.holes().collect();
        holes.sort_by_key(|(_, hole)| matches!(hole, Hole::Table(_)));
        holes.into_iter().filter_map(|(holder, hole)| Some(holder.filled(&hole.read(word)?)))
    }
}

impl Term {
    /// Reads a closed program, in which `meaning` says what each name stands for.
    /// `lam` is short for `lambda`, unless it has a meaning. A call is curried: `((f a) b)` is
    /// `(f a b)`, and `(f)` is `f`.
    #[doc(hidden)]
    pub fn parse(text: &str, meaning: &Meaning<'_>) -> Result<Self, SyntaxError> {
        Self::parse_lists(text, meaning, &|mut elements| {
            (!elements.is_empty()).then(|| elements.remove(0).apply(elements))
        })
    }

    /// Like `parse`, but `list` builds the term for each parenthesised list, or rejects it.
    #[doc(hidden)]
    pub fn parse_lists(
        text: &str,
        meaning: &Meaning<'_>,
        list: &List<'_>,
    ) -> Result<Self, SyntaxError> {
        let mut cursor = Cursor { text, rest: text };
        let term = cursor.term((meaning, list), &mut Vec::new(), 0)?;
        cursor.finish(term)
    }
}

type Meaning<'a> = dyn Fn(&str) -> Option<Term> + 'a;
type List<'a> = dyn Fn(Vec<Term>) -> Option<Term> + 'a;

struct Cursor<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    fn ty(&mut self, depth: usize) -> Result<Type, SyntaxError> {
        self.check_depth(depth)?;
        let from = if self.eat("(") {
            let inner = self.ty(depth + 1)?;
            self.expect(")")?;
            inner
        } else {
            self.named_type(depth)?
        };
        Ok(if self.eat("->") { Type::function(vec![from], self.ty(depth + 1)?) } else { from })
    }

    fn named_type(&mut self, depth: usize) -> Result<Type, SyntaxError> {
        let name = self.peek_while(|c| c.is_alphanumeric() || c == '_' || c == '.');
        if name.is_empty() {
            return self.fail("expected a type".into());
        }
        self.eat(name);
        let mut arguments = Vec::new();
        if self.eat("(") {
            while arguments.is_empty() || self.eat(",") {
                arguments.push(self.ty(depth + 1)?);
            }
            self.expect(")")?;
        }
        let variable = name.strip_prefix('t').and_then(|number| number.parse::<u8>().ok());
        Ok(match variable {
            Some(index) if arguments.is_empty() => Type::Variable(index.into()),
            _ if name == "str" && arguments.is_empty() => Type::list(Type::char()),
            _ => Type::named(name, arguments),
        })
    }

    /// `scope` names the variable of each enclosing lambda; the name is empty for a de Bruijn one.
    fn term(
        &mut self,
        reader @ (meaning, list): (&Meaning<'_>, &List<'_>),
        scope: &mut Vec<&'a str>,
        depth: usize,
    ) -> Result<Term, SyntaxError> {
        self.check_depth(depth)?;
        if is_stitch_notation(self.word()) && meaning(self.word()).is_none() {
            let word = excerpt(self.word());
            return self.fail(format!(
                "`{word}` is in Stitch's notation: use `lambda` and `$0`, without tags,"
            ));
        }
        if self.eat("#") {
            let start = Cursor { ..*self };
            let body = self.term(reader, &mut Vec::new(), depth + 1)?;
            return Invention::new(body)
                .map(Term::Invention)
                .or_else(|error| start.fail(format!("{error}, in the invention")));
        }
        if !self.eat("(") {
            return self.leaf(meaning, scope);
        }
        let binders = self.binders(meaning)?;
        let term = if binders.is_empty() {
            let mut elements = Vec::new();
            while !self.word_or_bracket().is_empty() {
                elements.push(self.term(reader, scope, depth + 1)?);
            }
            list(elements).map_or_else(|| self.fail("expected a program".into()), Ok)?
        } else {
            scope.extend(&binders);
            let body = self.term(reader, scope, depth + binders.len())?;
            scope.truncate(scope.len() - binders.len());
            body.under_lambdas(binders.len())
        };
        self.expect(")")?;
        Ok(term)
    }

    /// Consumes a lambda's keyword and parameters, and returns the names; none if it is no lambda.
    fn binders(&mut self, meaning: &Meaning<'_>) -> Result<Vec<&'a str>, SyntaxError> {
        let word = self.word();
        if !(["lambda", "λ"].contains(&word) || word == "lam" && meaning(word).is_none()) {
            return Ok(Vec::new());
        }
        self.eat(word);
        let mut ahead = Cursor { ..*self };
        // After `lambda`, a list of words is the body unless something follows it.
        let names = match ahead.names() {
            Some(names) if word == "λ" || !ahead.word_or_bracket().is_empty() => names,
            None if word == "λ" => return self.fail("expected parameters, as in `(x y)`".into()),
            _ => return Ok(vec![""]),
        };
        if names.is_empty() {
            return self.fail("a function needs a parameter".into());
        }
        *self = ahead;
        Ok(names)
    }

    fn names(&mut self) -> Option<Vec<&'a str>> {
        let mut names = self.eat("(").then(Vec::new)?;
        while let name = self.word()
            && !name.is_empty()
        {
            self.eat(name);
            names.push(name);
        }
        self.eat(")").then_some(names)
    }

    fn leaf(&mut self, meaning: &Meaning<'_>, scope: &[&str]) -> Result<Term, SyntaxError> {
        let word = self.word();
        let index = word.strip_prefix('$').and_then(|number| number.parse().ok());
        let term = match index.or_else(|| scope.iter().rev().position(|&name| name == word)) {
            _ if word.is_empty() => return self.fail("expected a program".into()),
            Some(index) if index < scope.len() => Term::Variable(index as u32),
            Some(_) => return self.fail(format!("`{}` is not bound by any lambda", excerpt(word))),
            None => match meaning(word) {
                Some(term) => term,
                None => return self.fail(format!("unknown name `{}`", excerpt(word))),
            },
        };
        self.eat(word);
        Ok(term)
    }

    /// Peeks at the next name or JSON string. A string may contain spaces and parentheses.
    fn word(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        if self.rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
            if let Some(Ok(_)) = strings.next() {
                return &self.rest[..strings.byte_offset()];
            }
        }
        self.peek_while(|c| !c.is_whitespace() && c != '(' && c != ')')
    }

    fn word_or_bracket(&mut self) -> &'a str {
        if self.rest.trim_start().starts_with('(') { "(" } else { self.word() }
    }

    fn peek_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        self.rest = self.rest.trim_start();
        &self.rest[..self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len())]
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), SyntaxError> {
        if self.eat(token) { Ok(()) } else { self.fail(format!("expected `{token}`")) }
    }

    fn check_depth(&self, depth: usize) -> Result<(), SyntaxError> {
        if depth > MAX_NESTING {
            return self.fail(format!("nested more than {MAX_NESTING} deep"));
        }
        Ok(())
    }

    fn finish<T>(mut self, parsed: T) -> Result<T, SyntaxError> {
        self.rest = self.rest.trim_start();
        if self.rest.is_empty() { Ok(parsed) } else { self.fail("unexpected text".into()) }
    }

    fn fail<T>(&self, problem: String) -> Result<T, SyntaxError> {
        let position = self.text[..self.text.len() - self.rest.len()].chars().count() + 1;
        Err(SyntaxError { problem, position })
    }
}

/// Whether `word` is a tagged binder or variable (`lam_1`, `$0_1`), or a parameter (`#0`).
pub fn is_stitch_notation(word: &str) -> bool {
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    match word.split_once('_') {
        Some((bare, tag)) => {
            is_number(tag)
                && (["lam", "lambda"].contains(&bare)
                    || bare.strip_prefix('$').is_some_and(is_number))
        }
        None => word.strip_prefix('#').is_some_and(is_number),
    }
}
