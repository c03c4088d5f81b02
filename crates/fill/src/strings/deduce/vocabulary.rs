//! Writing programs in primitives, at the costs that a grammar implies for them.

use dreamcoder_language::{Grammar, Library, Primitive, Term, Type};
use foldhash::HashMap;

use crate::strings::ops::pattern::Place;
use crate::strings::primitives::PLACES;

/// How deep into programs the uses of each production are counted.
const GENERATIONS: usize = 10;

/// A part of a program and its nats, with those of its literals.
#[derive(Clone)]
pub struct Code {
    pub term: Term,
    pub cost: f64,
}

pub struct Vocabulary {
    leaves: HashMap<String, Code>,
    variable: f64,
    arity: usize,
    /// Stands for the text that a step works on.
    pub subject: Code,
}

impl Vocabulary {
    /// A primitive is as probable as its uses make it, those inside inventions included. The
    /// search writes no invention, but so it finds early what inventions will make short.
    pub fn new(grammar: &Grammar, arity: usize) -> Self {
        let (library, text) = (grammar.library(), Type::list(Type::char()));
        let mut menus = vec![text.clone()];
        let mut menu = |ty: &Type| {
            let ty = if ty.result().name().is_some() { ty.result() } else { &text };
            menus.iter().position(|known| known == ty).unwrap_or_else(|| {
                menus.push(ty.clone());
                menus.len() - 1
            })
        };
        let signature = |ty: &Type| (menu(ty), ty.parameters().map(&mut menu).collect::<Vec<_>>());
        let signatures: Vec<_> = library
            .productions()
            .iter()
            .map(|production| production.ty())
            .chain([&text])
            .map(signature)
            .collect();
        let shares = |weights: &[f64]| {
            let mut totals = vec![0.0; menus.len()];
            signatures.iter().zip(weights).for_each(|((menu, _), weight)| totals[*menu] += weight);
            signatures
                .iter()
                .zip(weights)
                .map(|((menu, _), weight)| weight / totals[*menu])
                .collect::<Vec<_>>()
        };

        let weights: Vec<_> =
            grammar.weights(Library::ROOT).iter().map(|weight| weight.exp()).collect();
        let (chances, mut uses) = (shares(&weights), vec![0.0; weights.len()]);
        let mut requests: Vec<_> = (0..menus.len()).map(|menu| f64::from(menu == 0)).collect();
        for _ in 0..GENERATIONS {
            let current = std::mem::replace(&mut requests, vec![0.0; menus.len()]);
            for (head, (menu, arguments)) in signatures.iter().enumerate() {
                let count = current[*menu] * chances[head];
                uses[head] += count;
                arguments.iter().for_each(|&argument| requests[argument] += count);
            }
        }
        let hole = library.hole().map(|(hole, _)| Term::Primitive(hole.clone()));
        for (head, production) in library.productions().iter().enumerate().rev() {
            let Term::Invention(invention) = production.term() else { continue };
            let count = std::mem::take(&mut uses[head]);
            invention.body().for_each_leaf(&mut |leaf, _| {
                let is_literal =
                    matches!(leaf, Term::Primitive(primitive) if primitive.literal().is_some());
                let leaf = hole.as_ref().filter(|_| is_literal).unwrap_or(leaf);
                library.position(leaf).into_iter().for_each(|inner| uses[inner] += count);
            });
        }

        let costs: Vec<_> = shares(&uses).into_iter().map(|share| -share.ln()).collect();
        let leaf = |(primitive, &cost): (&Primitive, _)| {
            (primitive.name().to_owned(), Code { term: Term::Primitive(primitive.clone()), cost })
        };
        Self {
            leaves: library.primitives().zip(&costs).map(leaf).collect(),
            variable: costs[library.variable_head()] + (arity.max(1) as f64).ln(),
            arity,
            subject: Code { term: Term::Primitive(Primitive::symbol("_", text)), cost: 0.0 },
        }
    }

    pub fn cost(&self, name: &str) -> f64 {
        self.leaves[name].cost
    }

    pub fn call(&self, name: &str, arguments: &[&Code]) -> Code {
        let head = &self.leaves[name];
        Code {
            term: head.term.clone().apply(arguments.iter().map(|argument| argument.term.clone())),
            cost: head.cost + arguments.iter().map(|argument| argument.cost).sum::<f64>(),
        }
    }

    pub fn input(&self, column: usize) -> Code {
        Code { term: Term::Variable((self.arity - 1 - column) as u32), cost: self.variable }
    }

    pub fn literal(&self, text: &str, price: f64) -> Code {
        let Code { term: Term::Primitive(hole), cost } = &self.leaves["STRING"] else {
            unreachable!()
        };
        Code { term: Term::Primitive(hole.filled(&text.into())), cost: cost + price }
    }

    pub fn named_place(&self, place: Place) -> Option<Code> {
        PLACES.iter().find(|(_, index)| *index == place.0).map(|(name, _)| self.call(name, &[]))
    }

    /// `step`, working on `argument`.
    pub fn applied(&self, step: &Code, argument: &Code) -> Code {
        let replace =
            |leaf: &Term, _| if *leaf == self.subject.term { &argument.term } else { leaf }.clone();
        Code { term: step.term.map_leaves(&replace), cost: step.cost + argument.cost }
    }

    /// `step` as a function.
    pub fn function(&self, step: &Code) -> Code {
        let Code { term, cost } =
            self.applied(step, &Code { term: Term::Variable(0), cost: self.variable });
        Code { term: term.under_lambdas(1), cost }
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
        Some([
            Code { term: input, cost: self.variable },
            Code { term: body.under_lambdas(1), ..*chain },
        ])
    }
}
