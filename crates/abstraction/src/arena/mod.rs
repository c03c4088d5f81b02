//! Hash-consed terms, in which equal subterms have equal ids.
//!
//! Applications are curried, so the start of a long application is a subterm like any other.

mod leaves;
mod substitute;

pub use leaves::{Leaf, Leaves};

use foldhash::HashMap;
use smallvec::SmallVec;

pub type Id = u32;
pub type Ids = SmallVec<[Id; 4]>;

/// A set of de Bruijn indices. The last bit stands for itself and all beyond it.
pub type Variables = u64;
const FAR: Variables = 1 << 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeShape {
    Leaf(Leaf),
    Variable(u32),
    Lambda(Id),
    Apply(Id, Id),
}

#[derive(Clone, Copy)]
pub struct ArenaNode {
    pub shape: NodeShape,
    /// The number of leaves, variables included.
    pub size: u32,
    pub free: Variables,
}

/// The table of nodes. A node's children have smaller ids than it has.
#[derive(Clone, Default)]
pub struct Arena {
    nodes: Vec<ArenaNode>,
    ids: HashMap<NodeShape, Id>,
}

impl std::ops::Index<Id> for Arena {
    type Output = ArenaNode;

    #[inline]
    fn index(&self, id: Id) -> &ArenaNode {
        &self.nodes[id as usize]
    }
}

/// The variables bound by the innermost `depth` lambdas, up to 63 of them.
pub fn innermost(depth: u32) -> Variables {
    (1 << depth.min(63)) - 1
}

/// The variables of a body that are still free outside its lambda.
pub fn outside_lambda(free: Variables) -> Variables {
    if free & FAR == 0 { free >> 1 } else { Variables::MAX }
}

/// The set of one variable.
pub fn only(index: u32) -> Variables {
    1 << index.min(63)
}

/// The members of `variables`, outermost first.
pub fn outermost_first(variables: Variables) -> impl Iterator<Item = u32> {
    (0..Variables::BITS - variables.leading_zeros())
        .rev()
        .filter(move |index| variables >> index & 1 == 1)
}

impl NodeShape {
    pub fn children(self) -> impl Iterator<Item = Id> {
        let children = match self {
            Self::Lambda(body) => [Some(body), None],
            Self::Apply(function, argument) => [Some(function), Some(argument)],
            _ => [None, None],
        };
        children.into_iter().flatten()
    }
}

impl Arena {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&mut self, shape: NodeShape) -> Id {
        *self.ids.entry(shape).or_insert_with(|| {
            let part = |id: Id| self.nodes[id as usize];
            let (size, free) = match shape {
                NodeShape::Leaf(_) => (1, 0),
                NodeShape::Variable(index) => (1, only(index)),
                NodeShape::Lambda(body) => (part(body).size, outside_lambda(part(body).free)),
                NodeShape::Apply(f, x) => {
                    (part(f).size.saturating_add(part(x).size), part(f).free | part(x).free)
                }
            };
            self.nodes.push(ArenaNode { shape, size, free });
            self.nodes.len() as Id - 1
        })
    }

    pub fn variable(&mut self, index: u32) -> Id {
        self.node(NodeShape::Variable(index))
    }

    pub fn apply(&mut self, function: Id, arguments: &[Id]) -> Id {
        arguments
            .iter()
            .fold(function, |function, &argument| self.node(NodeShape::Apply(function, argument)))
    }

    pub fn under_lambdas(&mut self, body: Id, count: u32) -> Id {
        (0..count).fold(body, |body, _| self.node(NodeShape::Lambda(body)))
    }

    pub fn is_lambda(&self, id: Id) -> bool {
        matches!(self[id].shape, NodeShape::Lambda(_))
    }

    /// The number of leading lambdas, and what is under them.
    pub fn strip_lambdas(&self, mut id: Id) -> (u32, Id) {
        let mut count = 0;
        while let NodeShape::Lambda(body) = self[id].shape {
            (count, id) = (count + 1, body);
        }
        (count, id)
    }

    /// What stands first in an application; `id` itself if it is none.
    #[inline]
    pub fn head(&self, mut id: Id) -> Id {
        while let NodeShape::Apply(function, _) = self[id].shape {
            id = function;
        }
        id
    }

    /// The head and its arguments, of which there may be none.
    pub fn spine(&self, mut id: Id) -> (Id, Ids) {
        let mut arguments = Ids::new();
        while let NodeShape::Apply(function, argument) = self[id].shape {
            arguments.push(argument);
            id = function;
        }
        arguments.reverse();
        (id, arguments)
    }

    /// Copies a term of `other`. `copies` remembers what has been copied from there.
    pub fn copy(&mut self, other: &Self, id: Id, copies: &mut HashMap<Id, Id>) -> Id {
        if let Some(&copy) = copies.get(&id) {
            return copy;
        }
        let shape = match other[id].shape {
            NodeShape::Lambda(body) => NodeShape::Lambda(self.copy(other, body, copies)),
            NodeShape::Apply(f, x) => {
                NodeShape::Apply(self.copy(other, f, copies), self.copy(other, x, copies))
            }
            leaf => leaf,
        };
        let copy = self.node(shape);
        copies.insert(id, copy);
        copy
    }
}
