//! Untyped programs as nested lists, and the two ways to read their brackets.
//!
//! The compressor works on curried terms, where `((f a) b)` is `(f a b)` and `(f)` is `f`. In a
//! Lisp those differ, so lists are encoded with types that forbid partial application: each head
//! becomes a symbol of fixed arity, and a head that is not a name is wrapped in a marker symbol.

use std::cell::RefCell;
use std::collections::HashMap;

use dreamcoder_language::syntax::{SyntaxError, is_stitch_notation};
use dreamcoder_language::{Primitive, Term, Type};

/// Marker symbols. They cannot collide with a program's names, which never begin with a space.
const LIST: &str = " list";
const FUNCTION: &str = " function";
const REDEX: &str = " redex";
/// A call with more arguments is taken for a command sequence, which only currying compresses.
const LONGEST_CALL: usize = 8;

/// Interns symbols by name.
#[derive(Default)]
pub struct Symbols(RefCell<HashMap<String, Term>>);

impl Symbols {
    /// Parses a program and keeps its brackets: an application may have any head, and may have no
    /// arguments. Every name becomes a symbol, and so does each whole `#(...)`.
    pub fn parse(&self, text: &str) -> Result<Term, SyntaxError> {
        let symbol =
            |name: &str| (name != "lam" && !is_stitch_notation(name)).then(|| self.untyped(name));
        let list = |elements: Vec<Term>| {
            Some(match &elements[..] {
                [] => self.untyped("()"),
                [head, arguments @ ..] => Term::Apply(head.clone().into(), arguments.into()),
            })
        };
        let term = Term::parse_lists(text, &symbol, &list)?;
        Ok(rebuilt(&term, &|leaf| match leaf {
            Term::Invention(_) => self.untyped(&leaf.to_string()),
            _ => leaf.clone(),
        }))
    }

    pub fn untyped(&self, name: &str) -> Term {
        self.symbol(name.to_owned(), || Type::Variable(0))
    }

    /// Encodes the `written` term with typed symbols of fixed arity.
    pub fn encode(&self, written: &Term) -> Term {
        let call =
            |name: &str, function: Option<&Term>, elements: &mut dyn Iterator<Item = &Term>| {
                let function = function.map(|body| self.encode(body).under_lambdas(1));
                let arguments: Vec<_> = elements.map(|element| self.encode(element)).collect();
                let head = self.head(name, function.is_some(), arguments.len());
                head.apply(function.into_iter().chain(arguments))
            };
        match written {
            Term::Lambda(body) => call(FUNCTION, Some(body), &mut [].iter()),
            Term::Apply(head, arguments) => match &**head {
                Term::Lambda(body) => call(REDEX, Some(body), &mut arguments.iter()),
                Term::Primitive(name) => call(name.name(), None, &mut arguments.iter()),
                head => call(LIST, None, &mut [head].into_iter().chain(arguments.iter())),
            },
            Term::Primitive(atom) => self.symbol(format!("{} atom", atom.name()), expression),
            _ => written.clone(),
        }
    }

    /// The inverse of [`Self::encode`]. Inventions and their calls stay as they are.
    pub fn decode(&self, term: &Term) -> Term {
        if let Term::Lambda(body) = term {
            return self.decode(body).under_lambdas(1);
        }
        let (head, arguments) = term.spine();
        let mut arguments: Vec<_> =
            arguments.iter().map(|argument| self.decode(argument)).collect();
        let parts =
            if let Term::Primitive(head) = head { head.name().rsplit_once(' ') } else { None };
        let head = match parts {
            None => return head.clone().apply(arguments),
            Some((name, "atom")) => return self.untyped(name),
            Some((FUNCTION, _)) => return arguments.remove(0),
            Some((LIST | REDEX, _)) => arguments.remove(0),
            Some((name, _)) => self.untyped(name),
        };
        Term::Apply(head.into(), arguments.into())
    }

    /// The symbol for `name` with this many `arguments`, after a function if `has_function`.
    fn head(&self, name: &str, has_function: bool, arguments: usize) -> Term {
        self.symbol(format!("{name} {arguments}"), || {
            let function = has_function.then(|| Type::function(vec![expression()], expression()));
            Type::function(
                function.into_iter().chain(vec![expression(); arguments]).collect(),
                expression(),
            )
        })
    }

    fn symbol(&self, name: String, ty: impl FnOnce() -> Type) -> Term {
        let define = |name: &String| Term::Primitive(Primitive::symbol(name, ty()));
        self.0.borrow_mut().entry(name).or_insert_with_key(define).clone()
    }
}

/// Whether currying would lose brackets that mean something in the `written` programs.
pub fn need_brackets(written: &[Term]) -> bool {
    fn is_uncurried(term: &Term) -> bool {
        matches!(term, Term::Apply(head, arguments) if arguments.is_empty() || matches!(**head, Term::Apply(..)))
    }
    fn has_uncurried_part(term: &Term) -> bool {
        let holds = |part: &Term| is_uncurried(part) || has_uncurried_part(part);
        match term {
            Term::Lambda(body) => holds(body),
            Term::Apply(head, arguments) => {
                arguments.is_empty() || holds(head) || arguments.iter().any(holds)
            }
            _ => false,
        }
    }
    let is_sequence = |term: &Term| is_uncurried(term) && term.spine().1.len() > LONGEST_CALL;
    written.iter().any(has_uncurried_part)
        || (written.iter().any(is_uncurried) && !written.iter().any(is_sequence))
}

/// The `written` term without the brackets that currying makes needless.
pub fn curried(written: &Term) -> Term {
    match written {
        Term::Lambda(body) => curried(body).under_lambdas(1),
        Term::Apply(head, arguments) => curried(head).apply(arguments.iter().map(curried)),
        leaf => leaf.clone(),
    }
}

/// Maps `replace` over the leaves of the `written` term, and keeps its brackets.
pub fn rebuilt(written: &Term, replace: &impl Fn(&Term) -> Term) -> Term {
    let rebuild = |part| rebuilt(part, replace);
    match written {
        Term::Lambda(body) => rebuild(body).under_lambdas(1),
        Term::Apply(head, arguments) => {
            Term::Apply(rebuild(head).into(), arguments.iter().map(rebuild).collect())
        }
        leaf => replace(leaf),
    }
}

fn expression() -> Type {
    Type::named("expression", Vec::new())
}
