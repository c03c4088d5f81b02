//! Unification that never copies a type.
//!
//! A polymorphic type is instantiated by pairing it with an offset into the table of bindings, and
//! bindings are undone from a trail, so enumeration can unify and backtrack without allocating.

use std::cell::Cell;
use std::sync::LazyLock;

use super::Type;

/// Types can double in size with each application; past this many nodes an operation fails.
const MAX_VISITS: u32 = 2_000;

static ANY: Type = Type::Variable(0);
static ANY_ARROW: LazyLock<Type> =
    LazyLock::new(|| Type::function(vec![Type::Variable(0)], Type::Variable(1)));

/// A type whose variables live in a [`Unifier`].
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    ty: &'a Type,
    offset: u32,
}

impl<'a> Instance<'a> {
    /// A part of the instantiated type, sharing its variables.
    pub fn part(self, ty: &'a Type) -> Self {
        Self { ty, offset: self.offset }
    }
}

/// A point to which a [`Unifier`] can return.
#[derive(Clone, Copy)]
pub struct UnifierMark {
    variables: usize,
    trail: usize,
}

/// The bindings of type variables.
#[derive(Clone, Default)]
pub struct Unifier<'a> {
    bindings: Vec<Option<Instance<'a>>>,
    trail: Vec<u32>,
    visits: Cell<u32>,
}

impl<'a> Unifier<'a> {
    /// `ty` with fresh variables.
    pub fn instantiate(&mut self, ty: &'a Type) -> Instance<'a> {
        let offset = self.bindings.len();
        self.bindings.resize(offset + ty.variables() as usize, None);
        Instance { ty, offset: offset as u32 }
    }

    /// A fresh variable.
    pub fn fresh(&mut self) -> Instance<'a> {
        self.instantiate(&ANY)
    }

    /// Makes `ty` a function type and returns its two sides, unless it cannot be one.
    pub fn expect_arrow(&mut self, ty: Instance<'a>) -> Option<(Instance<'a>, Instance<'a>)> {
        if let Some(sides) = self.as_arrow(ty) {
            return Some(sides);
        }
        let arrow = self.instantiate(&ANY_ARROW);
        self.unify(ty, arrow).then(|| self.as_arrow(arrow)).flatten()
    }

    /// Both sides of `ty`, if it is known to be an arrow.
    pub fn as_arrow(&self, ty: Instance<'a>) -> Option<(Instance<'a>, Instance<'a>)> {
        let ty = self.follow(ty);
        ty.ty.as_arrow().map(|(from, to)| (ty.part(from), ty.part(to)))
    }

    /// The result type of `ty`, after all its known arrows.
    pub fn result(&self, ty: Instance<'a>) -> Instance<'a> {
        self.as_arrow(ty).map_or(ty, |(_, to)| self.result(to))
    }

    /// The present state, for [`Self::undo`].
    pub fn mark(&self) -> UnifierMark {
        UnifierMark { variables: self.bindings.len(), trail: self.trail.len() }
    }

    /// Forgets everything since `mark`.
    pub fn undo(&mut self, mark: UnifierMark) {
        for variable in self.trail.drain(mark.trail..) {
            self.bindings[variable as usize] = None;
        }
        self.bindings.truncate(mark.variables);
    }

    /// Makes two types equal. A failure may leave bindings behind.
    pub fn unify(&mut self, a: Instance<'a>, b: Instance<'a>) -> bool {
        self.visits.set(0);
        self.unify_parts(a, b)
    }

    /// Whether two types could be made equal.
    pub fn could_unify(&mut self, a: Instance<'a>, b: Instance<'a>) -> bool {
        let mark = self.mark();
        let unifies = self.unify(a, b);
        self.undo(mark);
        unifies
    }

    /// `ty` with its bindings applied and its variables numbered from 0, unless it is too large.
    pub fn resolve(&self, ty: Instance<'a>) -> Option<Type> {
        self.visits.set(0);
        self.resolve_parts(ty, &mut Vec::new())
    }

    /// A hash of what [`Self::resolve`] would return, without building it.
    pub fn shape(&self, ty: Instance<'a>) -> u64 {
        self.visits.set(0);
        self.shape_of_parts(ty, &mut smallvec::SmallVec::new())
    }

    fn visit(&self) -> bool {
        self.visits.set(self.visits.get() + 1);
        self.visits.get() < MAX_VISITS
    }

    fn follow(&self, mut ty: Instance<'a>) -> Instance<'a> {
        while let Type::Variable(index) = ty.ty
            && let Some(bound) = self.bindings[(index + ty.offset) as usize]
        {
            ty = bound;
        }
        ty
    }

    fn unify_parts(&mut self, a: Instance<'a>, b: Instance<'a>) -> bool {
        let (a, b) = (self.follow(a), self.follow(b));
        match (a.ty, b.ty) {
            (Type::Variable(i), Type::Variable(j)) if i + a.offset == j + b.offset => true,
            (Type::Variable(index), _) => self.bind(index + a.offset, b),
            (_, Type::Variable(index)) => self.bind(index + b.offset, a),
            (Type::Constructed(x), Type::Constructed(y)) => {
                let mut pairs = x.arguments.iter().zip(&y.arguments);
                x.key == y.key
                    && self.visit()
                    && pairs.all(|(x, y)| self.unify_parts(a.part(x), b.part(y)))
            }
        }
    }

    fn bind(&mut self, variable: u32, ty: Instance<'a>) -> bool {
        if self.occurs(variable, ty) {
            return false;
        }
        self.bindings[variable as usize] = Some(ty);
        self.trail.push(variable);
        true
    }

    fn occurs(&self, variable: u32, ty: Instance<'a>) -> bool {
        let ty = self.follow(ty);
        match ty.ty {
            Type::Variable(index) => index + ty.offset == variable,
            other if other.variables() == 0 => false,
            other => {
                !self.visit() || other.arguments().iter().any(|a| self.occurs(variable, ty.part(a)))
            }
        }
    }

    fn resolve_parts(&self, ty: Instance<'a>, seen: &mut Vec<u32>) -> Option<Type> {
        let ty = self.follow(ty);
        match ty.ty {
            _ if !self.visit() => None,
            Type::Variable(index) => {
                let variable = index + ty.offset;
                let number = seen.iter().position(|&v| v == variable).unwrap_or_else(|| {
                    seen.push(variable);
                    seen.len() - 1
                });
                Some(Type::Variable(number as u32))
            }
            ground if ground.variables() == 0 => Some(ground.clone()),
            Type::Constructed(parts) => {
                let arguments = parts.arguments.iter();
                let arguments = arguments.map(|a| self.resolve_parts(ty.part(a), seen));
                Some(Type::named(&parts.name, arguments.collect::<Option<_>>()?))
            }
        }
    }

    fn shape_of_parts(&self, ty: Instance<'a>, seen: &mut smallvec::SmallVec<[u32; 8]>) -> u64 {
        let ty = self.follow(ty);
        match ty.ty {
            _ if !self.visit() => 0,
            Type::Variable(index) => {
                let variable = index + ty.offset;
                seen.push(variable);
                seen.iter().take_while(|&&v| v != variable).count() as u64
            }
            Type::Constructed(parts) => parts.arguments.iter().fold(parts.key, |hash, a| {
                super::fingerprint((hash, self.shape_of_parts(ty.part(a), seen)))
            }),
        }
    }
}
