//! The primitives and inventions that programs are made of.

use foldhash::HashMap;

use crate::eval::Hole;
use crate::{Invention, Primitive, Term, Type};

/// A bigram context: the root, an argument of a variable, or one argument of one production.
pub type Slot = usize;

/// A primitive or an invention, as a member of a library.
#[derive(Clone, Debug)]
pub struct Production {
    name: String,
    term: Term,
    ty: Type,
    first_slot: Slot,
    loops: bool,
}

impl Production {
    /// The name that people see.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The leaf that stands for it in programs.
    pub fn term(&self) -> &Term {
        &self.term
    }

    /// The production's type.
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The slot of the production's argument at `position`.
    pub fn slot(&self, position: usize) -> Slot {
        self.first_slot + position
    }

    /// The production applied to variables and fully inlined, if that takes at most `max_steps`.
    pub fn inlined(&self, max_steps: usize) -> Option<Term> {
        let is_small = self.term.inlines_within(max_steps);
        is_small.then(|| self.term.clone().on_variables(self.ty.arity()).inline_all())
    }

    /// Whether it takes and returns no functions.
    pub fn is_first_order(&self) -> bool {
        !self.ty.parameters().chain([self.ty.result()]).any(Type::has_arrow)
    }

    /// Whether the production is higher order or calls one that is, and so is costly to run.
    #[inline]
    pub fn loops(&self) -> bool {
        self.loops
    }
}

/// Why something cannot join a library.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LibraryError {
    /// The name or the definition is taken.
    #[error("`{0}` is defined twice")]
    Repeated(String),
    /// Programs with this name in them would not parse.
    #[error("`{0}` cannot be a name: it is empty, reserved, or has spaces or parentheses")]
    BadName(String),
    /// The primitive is a fitted number, but the likelihood has no squared error to minimise.
    #[error("`{0}` is fitted by least squares, which does not work with another likelihood")]
    Unfittable(String),
}

/// A domain's primitives, followed by inventions, each after those that it uses.
#[derive(Clone, Debug)]
pub struct Library {
    productions: Vec<Production>,
    positions: HashMap<Term, usize>,
    slots: usize,
    continuation: Option<Type>,
}

impl Library {
    /// The slot of a whole program.
    pub const ROOT: Slot = 0;
    /// The slot of every argument of a variable.
    #[doc(hidden)]
    pub const VARIABLE_ARGUMENT: Slot = 1;

    /// The language of `primitives`, with a continuation type if given.
    pub fn new(
        primitives: Vec<Primitive>,
        continuation: Option<Type>,
    ) -> Result<Self, LibraryError> {
        let slots = Self::VARIABLE_ARGUMENT + 1;
        let mut library =
            Self { productions: Vec::new(), positions: HashMap::default(), slots, continuation };
        for primitive in primitives {
            let (name, ty) = (primitive.name().to_owned(), primitive.ty().clone());
            library.push(name, Term::Primitive(primitive), ty)?;
        }
        Ok(library)
    }

    /// This library without its inventions.
    pub fn base(&self) -> Self {
        Self::new(self.primitives().cloned().collect(), self.continuation.clone())
            .expect("they were members")
    }

    /// Adds `invention` under `name`.
    pub fn add(&mut self, name: String, invention: Invention) -> Result<(), LibraryError> {
        let ty = invention.ty().clone();
        self.push(name, Term::Invention(invention), ty)
    }

    /// The continuation type, if there is one.
    #[doc(hidden)]
    pub fn continuation(&self) -> Option<&Type> {
        self.continuation.as_ref()
    }

    /// The primitives that each task fills in.
    #[doc(hidden)]
    pub fn holes(&self) -> impl Iterator<Item = (&Primitive, Hole)> {
        self.primitives().filter_map(|primitive| Some((primitive, primitive.hole()?)))
    }

    /// The primitive that stands for a table of type `ty`, if there is one.
    #[doc(hidden)]
    pub fn table_of(&self, ty: &Type) -> Option<&Primitive> {
        self.primitives().find(|p| matches!(p.hole(), Some(Hole::Table(_))) && p.ty() == ty)
    }

    /// The primitive that stands for a fitted number, if there is one.
    #[doc(hidden)]
    pub fn parameter(&self) -> Option<&Primitive> {
        self.primitives().find(|primitive| matches!(primitive.hole(), Some(Hole::Parameter)))
    }

    /// The description length of `constant` in nats; 0 if no primitive stands for a constant.
    #[doc(hidden)]
    pub fn price_of_constant(&self, constant: &str) -> f64 {
        let each = self.holes().find_map(|(_, hole)| match hole {
            Hole::Constant { nats_per_character, .. } => Some(nats_per_character),
            _ => None,
        });
        each.unwrap_or(0.0) * constant.chars().count() as f64
    }

    /// The primitives, then the inventions.
    #[doc(hidden)]
    pub fn productions(&self) -> &[Production] {
        &self.productions
    }

    /// The primitives, in order.
    pub fn primitives(&self) -> impl Iterator<Item = &Primitive> {
        self.productions.iter().filter_map(|production| match &production.term {
            Term::Primitive(primitive) => Some(primitive),
            _ => None,
        })
    }

    /// The inventions and their names, each after those that it uses.
    pub fn inventions(&self) -> impl Iterator<Item = (&str, &Invention)> {
        self.productions.iter().filter_map(|production| match &production.term {
            Term::Invention(invention) => Some((production.name(), invention)),
            _ => None,
        })
    }

    /// The number of layers of inventions.
    pub fn depth(&self) -> usize {
        self.inventions().map(|(_, invention)| invention.depth()).max().unwrap_or(0)
    }

    /// Where `leaf` stands among the productions.
    #[doc(hidden)]
    pub fn position(&self, leaf: &Term) -> Option<usize> {
        let is_member = matches!(leaf, Term::Primitive(_) | Term::Invention(_));
        is_member.then(|| self.positions.get(leaf).copied()).flatten()
    }

    /// The production called `name`.
    #[doc(hidden)]
    pub fn find(&self, name: &str) -> Option<&Production> {
        self.productions.iter().find(|production| production.name == name)
    }

    /// The position, in a row of weights, that all variables share.
    #[doc(hidden)]
    pub fn variable_head(&self) -> usize {
        self.productions.len()
    }

    /// The length of a row of weights.
    #[doc(hidden)]
    pub fn heads(&self) -> usize {
        self.productions.len() + 1
    }

    /// The number of slots.
    #[doc(hidden)]
    pub fn slots(&self) -> usize {
        self.slots
    }

    fn push(&mut self, name: String, term: Term, ty: Type) -> Result<(), LibraryError> {
        if ["", "lambda", "λ"].contains(&name.as_str())
            || name.starts_with(['$', '#'])
            || name.contains(|c: char| c.is_whitespace() || c == '(' || c == ')')
        {
            return Err(LibraryError::BadName(name));
        }
        if self.find(&name).is_some() || self.positions.contains_key(&term) {
            return Err(LibraryError::Repeated(name));
        }
        let first_slot = self.slots;
        self.slots += ty.arity();
        self.positions.insert(term.clone(), self.productions.len());
        self.productions.push(Production { loops: loops(&term), name, term, ty, first_slot });
        Ok(())
    }
}

fn loops(leaf: &Term) -> bool {
    match leaf {
        Term::Primitive(primitive) => primitive.ty().parameters().any(Type::has_arrow),
        Term::Invention(invention) => {
            let mut found = invention.ty().parameters().any(Type::has_arrow);
            invention.body().for_each_leaf(&mut |inner, _| found = found || loops(inner));
            found
        }
        _ => false,
    }
}
