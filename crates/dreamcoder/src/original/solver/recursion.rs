//! Recursion as the original enumerates it: never by choosing `fix1` or `fix2` as a production.
//!
//! If the grammar has the fixpoint of the request's arity, programs get an extra first parameter of
//! the request's type for recursive calls, and are wrapped in the fixpoint at no cost.

use dreamcoder_language::Grammar;

use crate::{Library, Term, Type};

/// The fixpoint combinators of arity 1 and 2.
const FIXPOINTS: [&str; 2] = ["fix1", "fix2"];

/// What is enumerated for a request.
pub struct SearchSpace {
    /// The request's grammar, with the fixpoints disabled.
    pub grammar: Grammar,
    /// The type of the terms.
    pub ty: Type,
    /// The fixpoint for the request, and its number of arguments.
    fixpoint: Option<(Term, usize)>,
}

impl SearchSpace {
    pub fn new(grammar: &Grammar, request: &Type) -> Self {
        let (library, arity) = (grammar.library(), request.arity());
        let heads = FIXPOINTS.map(|name| library.position(library.find(name)?.term()));
        let row = |slot| {
            let weights = grammar.weights(slot).iter().enumerate();
            weights.map(
                |(head, &weight)| {
                    if heads.contains(&Some(head)) { f64::NEG_INFINITY } else { weight }
                },
            )
        };
        let slots = if grammar.is_bigram() { library.slots() } else { 1 };
        let fixpoint = heads.get(arity.wrapping_sub(1)).copied().flatten();
        let fixpoint = fixpoint.filter(|&head| grammar.weights(Library::ROOT)[head].is_finite());
        Self {
            grammar: Grammar::new(library.clone(), (0..slots).flat_map(row).collect()),
            ty: Type::function(Vec::from_iter(fixpoint.map(|_| request.clone())), request.clone()),
            fixpoint: fixpoint.map(|head| (library.productions()[head].term().clone(), arity)),
        }
    }

    /// The program of the request's type that an enumerated `term` stands for.
    pub fn program(&self, term: Term) -> Term {
        match (&self.fixpoint, &term) {
            (Some(_), Term::Lambda(body)) if body.uses_of(0) == 0 => Term::clone(body),
            (Some((fixpoint, arity)), _) => {
                fixpoint.clone().on_variables(*arity).apply([term]).under_lambdas(*arity)
            }
            (None, _) => term,
        }
    }
}
