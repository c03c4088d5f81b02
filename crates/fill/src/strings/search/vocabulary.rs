//! Writing programs over the inputs, and functions of one text.

use std::ops::Deref;

use dreamcoder_language::{Primitive, Term, Type};
use dreamcoder_search::{Code, Costs, SearchContext};

use super::StringSearch;
use super::calls::{self, Template};
use crate::strings::ops::pattern::Place;
use crate::strings::primitives::PLACES;

/// What the search may write, and at which costs.
pub struct Vocabulary {
    pub settings: StringSearch,
    costs: Costs,
    pub templates: Vec<Template>,
    /// The cost of an input.
    variable: f64,
    arity: usize,
    /// Stands for the text that a step works on.
    pub subject: Code,
}

impl Deref for Vocabulary {
    type Target = Costs;

    fn deref(&self) -> &Costs {
        &self.costs
    }
}

impl Vocabulary {
    pub fn new(settings: StringSearch, context: &SearchContext<'_>) -> Self {
        let (costs, text) = (context.costs().with_inner_uses(), Type::list(Type::char()));
        Self {
            settings,
            templates: if settings.library_calls {
                calls::templates(context.library(), &costs)
            } else {
                Vec::new()
            },
            variable: costs.of_variable(&text),
            costs,
            arity: context.task().request.arity(),
            subject: Code::leaf(Term::Primitive(Primitive::symbol("_", text)), 0.0),
        }
    }

    pub fn input(&self, column: usize) -> Code {
        Code::leaf(Term::Variable((self.arity - 1 - column) as u32), self.variable)
    }

    pub fn named_place(&self, place: Place) -> Option<Code> {
        PLACES.iter().find(|(_, index)| *index == place.0).map(|(name, _)| self.call(name, &[]))
    }

    /// `step`, working on `argument`.
    pub fn applied(&self, step: &Code, argument: &Code) -> Code {
        self.substitute(step, &self.subject.term, argument)
    }

    /// `step` as a function.
    pub fn function(&self, step: &Code) -> Code {
        self.applied(step, &Code::leaf(Term::Variable(0), self.variable)).under_lambda()
    }

    /// The input that `chain` reads, if that is just one, and the chain as a function of it.
    pub fn factored(&self, chain: &Code) -> Option<[Code; 2]> {
        let mut inputs = Vec::new();
        chain.term.for_each_leaf(&mut |leaf, depth| match *leaf {
            Term::Variable(index) if index >= depth => inputs.push(Term::Variable(index - depth)),
            _ => {}
        });
        let [input] = inputs.try_into().ok()?;
        let body = chain.term.map_leaves(&|leaf, depth| match *leaf {
            Term::Variable(index) if index >= depth => Term::Variable(depth),
            _ => leaf.clone(),
        });
        Some([Code::leaf(input, self.variable), Code::leaf(body.under_lambdas(1), chain.cost)])
    }
}
