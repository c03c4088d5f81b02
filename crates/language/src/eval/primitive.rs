//! The members of a base language.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::operation::{FUELLED, Operation, PLAIN, Strict, Variadic};
use super::{Function, Heap, Hole, Machine, Native, Value, hole};
use crate::eval::{DataType, Opaque};
use crate::syntax::fingerprint;
use crate::{Json, Type};

/// A named, typed operation. Primitives with equal names are equal.
#[derive(Clone)]
pub struct Primitive(Arc<PrimitiveData>);

#[derive(Clone)]
struct PrimitiveData {
    key: u64,
    name: String,
    ty: Type,
    operation: Arc<dyn Operation>,
    role: PrimitiveKind,
    log_weight: f64,
    inverses: Vec<Inverse>,
    data_types: Vec<DataType>,
}

/// What the engine must know about a primitive, beyond its behaviour.
#[derive(Clone)]
enum PrimitiveKind {
    Plain,
    Conditional,
    Fixpoint,
    Hole(Hole),
    /// A filled hole: the primitive that has the hole, and the value.
    Literal(Primitive, Json),
}

/// A witness function: computes one argument of a primitive from its result and other arguments.
#[derive(Clone, Copy)]
pub struct Inverse {
    /// The position of the argument that is worked out.
    pub unknown: usize,
    /// Takes the result and the other arguments, in order. None of them is an error.
    pub solve: fn(&Heap, Value, &[Value]) -> Wanted,
}

/// What an [`Inverse`] finds out about an argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    /// Only this value gives the result.
    Exactly(Value),
    /// Several values give the result.
    Several,
    /// No value gives the result.
    Impossible,
}

impl Primitive {
    /// A constant.
    pub fn constant<T: Native + Clone + Send + Sync + 'static>(name: &str, value: T) -> Self {
        Self::function(name, move || value.clone())
    }

    /// A plain Rust function, whose signature gives the type. To fail, return `None`; do not panic.
    pub fn function<Signature>(name: &str, function: impl Function<Signature>) -> Self {
        let data_types = function.data_types();
        let (ty, operation) = function.into_operation();
        let mut primitive = Self::define(name, ty, operation);
        Arc::make_mut(&mut primitive.0).data_types = data_types;
        primitive
    }

    /// A polymorphic or higher-order primitive of the type spelled `ty`, on the machine's values.
    /// No argument is an error. To fail, return [`Value::ERROR`].
    ///
    /// # Panics
    /// If `ty` is no type with `N` parameters.
    pub fn new<const N: usize>(
        name: &str,
        ty: &str,
        function: impl Fn(&mut Machine<'_>, [Value; N]) -> Value + Send + Sync + 'static,
    ) -> Self {
        let ty: Type = ty.parse().unwrap_or_else(|error| panic!("the type of `{name}`: {error}"));
        assert_eq!(ty.arity(), N, "`{name}` has type {ty} but takes {N} arguments");
        Self::define(name, ty, Arc::new(Strict::<_, N, FUELLED>(function)))
    }

    /// Like `new`, for a type that is only known at run time. `function` gets one value per
    /// parameter, and is assumed to be slow, so a search memoises it if it is first order.
    pub fn dynamic(
        name: &str,
        ty: Type,
        function: impl Fn(&mut Machine<'_>, &[Value]) -> Value + Send + Sync + 'static,
    ) -> Self {
        let is_first_order = ty.arity() > 0 && !ty.parameters().any(Type::has_arrow);
        let key = is_first_order.then(|| fingerprint(name));
        Self::define(name, ty, Arc::new(Variadic { function, key }))
    }

    /// `if`, of type `bool -> t0 -> t0 -> t0`, which evaluates only the branch that it takes.
    pub fn conditional(name: &str) -> Self {
        let choose = |_: &mut Machine<'_>, [condition, a, b]: [Value; 3]| {
            if condition.as_bool() { a } else { b }
        };
        Self::new(name, "bool -> t0 -> t0 -> t0", choose).with_role(PrimitiveKind::Conditional)
    }

    /// General recursion, of type `t0 -> ((t0 -> t1) -> t0 -> t1) -> t1`: `(fix x f)` is
    /// `(f self x)`. The 50th call of one `self` fails.
    pub fn fixpoint(name: &str) -> Self {
        let fix = |machine: &mut Machine<'_>, [argument, body]: [Value; 2]| {
            let recurse = machine.recursion(body);
            machine.call(recurse, &[argument])
        };
        Self::new(name, "t0 -> ((t0 -> t1) -> t0 -> t1) -> t1", fix)
            .with_role(PrimitiveKind::Fixpoint)
    }

    /// Binary `fixpoint`: `(fix x y f)` is `(f self x y)`. Only top-down enumeration uses it.
    #[doc(hidden)]
    pub fn binary_fixpoint(name: &str) -> Self {
        let ty = "t0 -> t1 -> ((t0 -> t1 -> t2) -> t0 -> t1 -> t2) -> t2";
        Self::new(name, ty, |machine, [first, second, body]| {
            let recurse = machine.recursion(body);
            machine.call(recurse, &[first, second])
        })
    }

    /// A primitive of the type spelled `ty` that each task fills in. `function` gets what fills the
    /// `hole` before its arguments.
    ///
    /// # Panics
    /// If `ty` is no type with `N - 1` parameters.
    pub fn with_hole<const N: usize>(
        name: &str,
        ty: &str,
        hole: Hole,
        function: impl Fn(&mut Machine<'_>, [Value; N]) -> Value + Send + Sync + 'static,
    ) -> Self {
        let mut primitive = Self::new(name, &format!("{} -> {ty}", hole.ty()), function)
            .with_role(PrimitiveKind::Hole(hole));
        let rest = primitive.ty().arguments()[1].clone();
        Arc::make_mut(&mut primitive.0).ty = rest;
        primitive
    }

    /// The literal that has `value` in this primitive's hole.
    pub fn filled(&self, value: &Json) -> Self {
        Self::symbol(&hole::spelling(value), self.ty().clone())
            .with_role(PrimitiveKind::Literal(self.clone(), value.clone()))
    }

    /// A name with a type and no behaviour, for programs that are compressed but never run.
    #[doc(hidden)]
    pub fn symbol(name: &str, ty: Type) -> Self {
        let fail = |_: &mut Machine<'_>, []: [Value; 0]| Value::ERROR;
        Self::define(name, ty, Arc::new(Strict::<_, 0, PLAIN>(fail)))
    }

    /// Lets the search reason backward through this primitive, with an [`Inverse`]. A wrong one
    /// wastes time, but never admits a wrong program.
    pub fn with_inverse(
        mut self,
        unknown: usize,
        solve: fn(&Heap, Value, &[Value]) -> Wanted,
    ) -> Self {
        Arc::make_mut(&mut self.0).inverses.push(Inverse { unknown, solve });
        self
    }

    /// Lets the tasks of its language hold values of `T`, which has a [JSON form](Opaque::JSON).
    /// [`Self::function`] does that by itself for the types in its signature.
    pub fn with_data<T: Opaque>(mut self) -> Self {
        Arc::make_mut(&mut self.0).data_types.extend(DataType::of::<T>());
        self
    }

    pub(crate) fn data_types(&self) -> &[DataType] {
        &self.0.data_types
    }

    /// Sets the primitive's initial grammar weight. The default, also for variables, is 1.
    pub fn with_weight(mut self, weight: f64) -> Self {
        Arc::make_mut(&mut self.0).log_weight = weight.ln();
        self
    }

    /// The log of the primitive's initial grammar weight.
    #[doc(hidden)]
    pub fn log_weight(&self) -> f64 {
        self.0.log_weight
    }

    /// The kind of the primitive's hole, if it has an unfilled one.
    #[doc(hidden)]
    pub fn hole(&self) -> Option<Hole> {
        if let PrimitiveKind::Hole(hole) = self.0.role { Some(hole) } else { None }
    }

    /// For a literal: the primitive that has the hole, and the value that fills it.
    pub fn literal(&self) -> Option<(&Self, &Json)> {
        if let PrimitiveKind::Literal(primitive, value) = &self.0.role {
            Some((primitive, value))
        } else {
            None
        }
    }

    /// The name in programs.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The type, whose variables are fresh at each use.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// Whether this was made by [`Self::conditional`].
    #[doc(hidden)]
    pub fn is_conditional(&self) -> bool {
        matches!(self.0.role, PrimitiveKind::Conditional)
    }

    /// Whether this was made by [`Self::fixpoint`].
    #[doc(hidden)]
    pub fn is_fixpoint(&self) -> bool {
        matches!(self.0.role, PrimitiveKind::Fixpoint)
    }

    /// The inverses given to [`Self::with_inverse`].
    #[doc(hidden)]
    pub fn inverses(&self) -> &[Inverse] {
        &self.0.inverses
    }

    pub(super) fn operation(&self) -> &dyn Operation {
        &*self.0.operation
    }

    fn with_role(mut self, role: PrimitiveKind) -> Self {
        Arc::make_mut(&mut self.0).role = role;
        self
    }

    fn define(name: &str, ty: Type, operation: Arc<dyn Operation>) -> Self {
        Self(Arc::new(PrimitiveData {
            key: fingerprint(name),
            name: name.to_owned(),
            ty,
            operation,
            role: PrimitiveKind::Plain,
            log_weight: 0.0,
            inverses: Vec::new(),
            data_types: Vec::new(),
        }))
    }
}

impl PartialEq for Primitive {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
            && self.0.name == other.0.name
            && self.literal().map(|own| own.0) == other.literal().map(|own| own.0)
    }
}

impl Eq for Primitive {}

impl Hash for Primitive {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}

impl fmt::Debug for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} : {}", self.name(), self.ty())
    }
}
