//! Hash-consed terms, in which equal subterms have equal ids.

use dreamcoder_language::Term;
use foldhash::HashMap;
use smallvec::SmallVec;

pub type Id = u32;
pub type Children = SmallVec<[Id; 4]>;

/// A set of de Bruijn indices. The last bit stands for itself and all beyond it.
pub type Variables = u64;
const FAR: Variables = 1 << 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Head {
    /// Its one child is the body.
    Lambda,
    Variable(u32),
    /// A primitive or an invention, by its position among the arena's leaves.
    Leaf(u32),
}

#[derive(Clone)]
pub struct Node {
    pub head: Head,
    pub children: Children,
    /// The number of leaves.
    pub size: u32,
    pub free: Variables,
}

/// β-normal terms. A node's children come before it.
#[derive(Clone, Default)]
pub struct Arena {
    nodes: Vec<Node>,
    ids: HashMap<(Head, Children), Id>,
    leaves: Vec<Term>,
    leaf_ids: HashMap<Term, u32>,
}

impl std::ops::Index<Id> for Arena {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }
}

/// The variables bound by the innermost `depth` lambdas.
pub fn innermost(depth: u32) -> Variables {
    if depth < 63 { (1 << depth) - 1 } else { Variables::MAX }
}

impl Arena {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&mut self, head: Head, children: Children) -> Id {
        *self.ids.entry((head, children)).or_insert_with_key(|(_, children)| {
            let parts = children.iter().map(|&child| &self.nodes[child as usize]);
            let (size, free) =
                parts.fold((0, 0), |(size, free), part| (size + part.size, free | part.free));
            let (size, free) = match head {
                Head::Lambda => {
                    (size, free >> 1 | if free & FAR == 0 { 0 } else { Variables::MAX })
                }
                Head::Variable(index) => (size + 1, free | 1 << index.min(63)),
                Head::Leaf(_) => (size + 1, free),
            };
            self.nodes.push(Node { head, children: children.clone(), size, free });
            self.nodes.len() as Id - 1
        })
    }

    pub fn variable(&mut self, index: u32) -> Id {
        self.node(Head::Variable(index), Children::new())
    }

    pub fn leaf(&mut self, leaf: &Term) -> Head {
        Head::Leaf(*self.leaf_ids.entry(leaf.clone()).or_insert_with(|| {
            self.leaves.push(leaf.clone());
            self.leaves.len() as u32 - 1
        }))
    }

    pub fn add(&mut self, term: &Term) -> Id {
        let (head, arguments) = term.spine();
        let (head, children) = match head {
            Term::Lambda(_) if !arguments.is_empty() => return self.add(&term.shift(0)),
            Term::Lambda(body) => (Head::Lambda, std::slice::from_ref(&**body)),
            Term::Variable(index) => (Head::Variable(*index), arguments),
            leaf => (self.leaf(leaf), arguments),
        };
        let children = children.iter().map(|child| self.add(child)).collect();
        self.node(head, children)
    }

    pub fn term(&self, id: Id) -> Term {
        let mut children = self[id].children.iter().map(|&child| self.term(child));
        match self[id].head {
            Head::Lambda => children.next().expect("a lambda has a body").under_lambdas(1),
            Head::Variable(index) => Term::Variable(index).apply(children),
            Head::Leaf(leaf) => self.leaves[leaf as usize].clone().apply(children),
        }
    }

    /// Replaces each free variable `i` of `id` by `rename(i)`.
    pub fn rename(&mut self, id: Id, rename: &dyn Fn(u32) -> u32) -> Id {
        self.rename_under(id, 0, rename)
    }

    /// What a parameter of an invention must be for its call on `arguments` to be `id`.
    ///
    /// `id` and `arguments` lie under `depth` lambdas of the invention. The result lies outside them:
    /// it is `id` with one lambda for each argument and that lambda's variable in its place. There is
    /// none if `id` uses one of the `depth` variables in another way.
    pub fn abstract_over(&mut self, id: Id, depth: u32, arguments: &[Id]) -> Option<Id> {
        if arguments.is_empty() && (depth == 0 || self[id].free == 0) {
            return Some(id);
        }
        let body = self.replace(id, 0, depth, arguments)?;
        Some(
            arguments
                .iter()
                .fold(body, |body, _| self.node(Head::Lambda, [body].into_iter().collect())),
        )
    }

    fn replace(&mut self, id: Id, inner: u32, depth: u32, arguments: &[Id]) -> Option<Id> {
        let Node { head, children, free, .. } = self[id].clone();
        if free & !innermost(inner.min(62)) == 0 {
            return Some(id);
        }
        let count = arguments.len() as u32;
        let parameter =
            |id: Id| Some(inner + arguments.iter().rev().position(|&a| a == id)? as u32);
        if let Some(index) = parameter(id) {
            return Some(self.variable(index));
        }
        let head = match head {
            Head::Variable(index) if index >= inner + depth => {
                Head::Variable(index - depth + count)
            }
            Head::Variable(index) if index >= inner => {
                Head::Variable(parameter(self.variable(index))?)
            }
            Head::Lambda => {
                let shifted: Children =
                    arguments.iter().map(|&a| self.rename(a, &|i| i + 1)).collect();
                let body = self.replace(children[0], inner + 1, depth, &shifted)?;
                return Some(self.node(head, [body].into_iter().collect()));
            }
            _ => head,
        };
        let children = children.iter().map(|&child| self.replace(child, inner, depth, arguments));
        let children = children.collect::<Option<_>>()?;
        Some(self.node(head, children))
    }

    fn rename_under(&mut self, id: Id, inner: u32, rename: &dyn Fn(u32) -> u32) -> Id {
        let Node { head, children, free, .. } = self[id].clone();
        let (head, inner) = match head {
            _ if free & !innermost(inner.min(62)) == 0 => return id,
            Head::Variable(index) if index >= inner => {
                (Head::Variable(rename(index - inner) + inner), inner)
            }
            Head::Lambda => (head, inner + 1),
            _ => (head, inner),
        };
        let children =
            children.iter().map(|&child| self.rename_under(child, inner, rename)).collect();
        self.node(head, children)
    }
}
