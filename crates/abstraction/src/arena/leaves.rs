//! Between terms and an arena.

use dreamcoder_language::Term;
use foldhash::HashMap;

use super::{Arena, Id, NodeShape};

/// A primitive or an invention, by its position among the [`Leaves`].
pub type Leaf = u32;

#[derive(Clone, Default)]
pub struct Leaves {
    terms: Vec<Term>,
    positions: HashMap<Term, Leaf>,
}

impl Leaves {
    pub fn add(&mut self, term: &Term) -> Leaf {
        self.positions.get(term).copied().unwrap_or_else(|| {
            self.positions.insert(term.clone(), self.terms.len() as Leaf);
            self.terms.push(term.clone());
            self.terms.len() as Leaf - 1
        })
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn term(&self, leaf: Leaf) -> &Term {
        &self.terms[leaf as usize]
    }
}

impl Arena {
    pub fn add(&mut self, term: &Term, leaves: &mut Leaves) -> Id {
        let shape = match term {
            Term::Variable(index) => NodeShape::Variable(*index),
            Term::Lambda(body) => NodeShape::Lambda(self.add(body, leaves)),
            Term::Apply(head, arguments) => {
                return arguments.iter().fold(self.add(head, leaves), |function, argument| {
                    let argument = self.add(argument, leaves);
                    self.node(NodeShape::Apply(function, argument))
                });
            }
            leaf => NodeShape::Leaf(leaves.add(leaf)),
        };
        self.node(shape)
    }

    pub fn term(&self, id: Id, leaves: &Leaves) -> Term {
        match self[id].shape {
            NodeShape::Leaf(leaf) => leaves.term(leaf).clone(),
            NodeShape::Variable(index) => Term::Variable(index),
            NodeShape::Lambda(body) => self.term(body, leaves).under_lambdas(1),
            NodeShape::Apply(..) => {
                let (head, arguments) = self.spine(id);
                let arguments = arguments.iter().map(|&argument| self.term(argument, leaves));
                Term::Apply(self.term(head, leaves).into(), arguments.collect())
            }
        }
    }
}
