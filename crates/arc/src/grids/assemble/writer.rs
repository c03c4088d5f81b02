//! Writing programs, and keeping track of what they cost.

use dreamcoder_language::grammar::log_sum_exp;
use dreamcoder_language::{Grammar, Library, Term, Type};
use foldhash::HashMap;

use crate::grids::primitives::{COLORS, LARGEST};

/// A term over the input, with its cost under the prior.
#[derive(Clone)]
pub struct Code {
    pub term: Term,
    pub nats: f64,
}

pub struct Writer<'a> {
    library: &'a Library,
    /// By position in the library, and then for the input.
    nats: Vec<f64>,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Writer<'a> {
    pub fn new(prior: &'a Grammar) -> Self {
        let (library, weights, grid) =
            (&**prior.library(), prior.weights(Library::ROOT), Type::grid());
        let types: Vec<_> = library
            .productions()
            .iter()
            .map(|production| production.ty().result())
            .chain([&grid])
            .collect();
        let mut totals = HashMap::default();
        let nats = types.iter().zip(weights).map(|(&ty, weight)| {
            let rivals = || {
                log_sum_exp(
                    types.iter().zip(weights).filter(|other| *other.0 == ty).map(|other| *other.1),
                )
            };
            *totals.entry(ty).or_insert_with(rivals) - weight
        });
        let positions =
            library.productions().iter().map(|production| production.name()).zip(0..).collect();
        Self { library, nats: nats.collect(), positions }
    }

    pub fn code(&self, term: Term) -> Code {
        let mut nats = 0.0;
        term.for_each_leaf(&mut |leaf, _| {
            nats += self.nats[self.library.position(leaf).unwrap_or(self.library.variable_head())]
        });
        Code { term, nats }
    }

    /// Of the primitive `name` alone.
    pub fn price(&self, name: &str) -> f64 {
        self.nats[self.positions[name]]
    }

    pub fn call(&self, name: &str, arguments: impl IntoIterator<Item = Code>) -> Code {
        let mut nats = self.price(name);
        let arguments: Vec<_> = arguments
            .into_iter()
            .inspect(|argument| nats += argument.nats)
            .map(|argument| argument.term)
            .collect();
        Code {
            term: self.library.productions()[self.positions[name]].term().clone().apply(arguments),
            nats,
        }
    }

    pub fn color(&self, color: u8) -> Code {
        self.call(COLORS[usize::from(color)], [])
    }

    pub fn number(&self, number: usize) -> Code {
        match number.checked_sub(LARGEST.into()).filter(|&rest| rest > 0) {
            Some(rest) => self.call("plus", [self.number(LARGEST.into()), self.number(rest)]),
            None => self.call(&number.to_string(), []),
        }
    }
}
