//! λ-terms with de Bruijn indices.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Type, TypeError, fingerprint};
use crate::Primitive;

/// A program or a part of one. It prints in DreamCoder's syntax, inventions written out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Term {
    /// `$i`, where `$0` is the innermost bound variable.
    Variable(u32),
    /// A member of the base language.
    Primitive(Primitive),
    /// `#(...)`
    Invention(Invention),
    /// `(lambda body)`
    Lambda(Arc<Term>),
    /// A head that is no application, with one or more arguments. Build it with [`Term::apply`].
    Apply(Arc<Term>, Arc<[Term]>),
}

impl Term {
    /// `self` under `count` lambdas.
    pub fn under_lambdas(self, count: usize) -> Self {
        (0..count).fold(self, |body, _| Self::Lambda(Arc::new(body)))
    }

    /// `self` applied to `arguments`.
    pub fn apply(self, arguments: impl IntoIterator<Item = Term>) -> Self {
        let (head, earlier) = self.spine();
        let arguments: Arc<[Term]> = earlier.iter().cloned().chain(arguments).collect();
        if arguments.is_empty() { self } else { Self::Apply(Arc::new(head.clone()), arguments) }
    }

    /// `self` applied to the `count` innermost variables, outermost first.
    #[doc(hidden)]
    pub fn on_variables(self, count: usize) -> Self {
        self.apply((0..count as u32).rev().map(Self::Variable))
    }

    /// The head and its arguments, of which there may be none.
    pub fn spine(&self) -> (&Term, &[Term]) {
        match self {
            Self::Apply(head, arguments) => (head, arguments),
            head => (head, &[]),
        }
    }

    /// The number of leading lambdas, and what is under them.
    pub fn strip_lambdas(&self) -> (usize, &Term) {
        match self {
            Self::Lambda(body) => {
                let (count, body) = body.strip_lambdas();
                (count + 1, body)
            }
            body => (0, body),
        }
    }

    /// Calls `visit` on each leaf, with the number of lambdas above it.
    pub fn for_each_leaf(&self, visit: &mut impl FnMut(&Term, u32)) {
        fn walk(term: &Term, depth: u32, visit: &mut impl FnMut(&Term, u32)) {
            match term {
                Term::Lambda(body) => walk(body, depth + 1, visit),
                Term::Apply(head, arguments) => {
                    walk(head, depth, visit);
                    arguments.iter().for_each(|argument| walk(argument, depth, visit));
                }
                leaf => visit(leaf, depth),
            }
        }
        walk(self, 0, visit);
    }

    /// How many leaves `counts` accepts, given the number of lambdas above each.
    #[doc(hidden)]
    pub fn count_leaves(&self, counts: impl Fn(&Term, u32) -> bool) -> usize {
        let mut count = 0;
        self.for_each_leaf(&mut |leaf, depth| count += usize::from(counts(leaf, depth)));
        count
    }

    /// The number of leaves, an invention being one.
    pub fn size(&self) -> usize {
        self.count_leaves(|_, _| true)
    }

    /// Whether `leaf` occurs outside all inventions.
    #[doc(hidden)]
    pub fn mentions(&self, leaf: &Term) -> bool {
        self.count_leaves(|other, _| other == leaf) > 0
    }

    /// How often the free variable `$index` occurs.
    #[doc(hidden)]
    pub fn uses_of(&self, index: u32) -> usize {
        self.count_leaves(|leaf, depth| *leaf == Self::Variable(index + depth))
    }

    /// Replaces each leaf by `replace(leaf, number of lambdas above it)`. A head that becomes a
    /// lambda is β-reduced; existing redexes stay.
    #[doc(hidden)]
    pub fn map_leaves(&self, replace: &impl Fn(&Term, u32) -> Term) -> Term {
        fn walk(term: &Term, depth: u32, replace: &dyn Fn(&Term, u32) -> Term) -> Term {
            match term {
                Term::Lambda(body) => walk(body, depth + 1, replace).under_lambdas(1),
                Term::Apply(head, arguments) => {
                    let arguments = arguments.iter().map(|a| walk(a, depth, replace));
                    match walk(head, depth, replace) {
                        new @ Term::Lambda(_) if !matches!(**head, Term::Lambda(_)) => {
                            arguments.fold(new, Term::reduce)
                        }
                        new => new.apply(arguments),
                    }
                }
                leaf => replace(leaf, depth),
            }
        }
        walk(self, 0, replace)
    }

    /// Adds `amount` to every free variable.
    #[doc(hidden)]
    pub fn shift(&self, amount: u32) -> Term {
        self.map_leaves(&|leaf, depth| match *leaf {
            Self::Variable(index) if index >= depth => Self::Variable(index + amount),
            _ => leaf.clone(),
        })
    }

    /// Substitutes `value` for the free variable `$0`. The other variables keep their indices.
    #[doc(hidden)]
    pub fn with_innermost(&self, value: &Term) -> Term {
        self.map_leaves(&|leaf, depth| {
            if *leaf == Self::Variable(depth) { value.shift(depth) } else { leaf.clone() }
        })
    }

    /// The term in primitives alone. It is β-normal if it and its inventions were.
    pub fn inline_all(&self) -> Term {
        self.map_leaves(&|leaf, _| match leaf {
            Self::Invention(invention) => invention.body().inline_all(),
            _ => leaf.clone(),
        })
    }

    fn reduce(self, argument: Term) -> Term {
        let Self::Lambda(body) = &self else { return self.apply([argument]) };
        body.map_leaves(&|leaf, depth| match *leaf {
            Self::Variable(index) if index == depth => argument.shift(depth),
            Self::Variable(index) if index > depth => Self::Variable(index - 1),
            _ => leaf.clone(),
        })
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(index) => write!(f, "${index}"),
            Self::Primitive(primitive) => f.write_str(primitive.name()),
            Self::Invention(invention) => write!(f, "#{}", invention.body()),
            Self::Lambda(body) => write!(f, "(lambda {body})"),
            Self::Apply(head, arguments) => {
                write!(f, "({head}")?;
                arguments.iter().try_for_each(|argument| write!(f, " {argument}"))?;
                f.write_str(")")
            }
        }
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A closed, well-typed term that counts as one leaf. Inventions with equal bodies are equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invention(Arc<InventionData>);

#[derive(Debug, PartialEq, Eq)]
struct InventionData {
    key: u64,
    body: Term,
    ty: Type,
    depth: usize,
    has_hole: bool,
}

impl Invention {
    /// Wraps `body`, unless it is open or ill typed.
    pub fn new(body: Term) -> Result<Self, TypeError> {
        let mut depth = 1;
        body.for_each_leaf(&mut |leaf, _| {
            if let Term::Invention(inner) = leaf {
                depth = depth.max(inner.depth() + 1);
            }
        });
        Ok(Self(Arc::new(InventionData {
            key: fingerprint(&body),
            ty: body.infer()?,
            depth,
            has_hole: body.has_hole(),
            body,
        })))
    }

    /// The definition.
    pub fn body(&self) -> &Term {
        &self.0.body
    }

    /// The most general type of the body.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// The layer: 1 if made of primitives, otherwise one more than the deepest invention inside.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    pub(crate) fn has_hole(&self) -> bool {
        self.0.has_hole
    }
}

impl Hash for Invention {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}
