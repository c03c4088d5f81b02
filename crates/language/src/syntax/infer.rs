//! Type inference for any term, whether or not it is in normal form.

use super::{Instance, Term, Type, Unifier};
use crate::Json;
use crate::task::type_of_values;

/// Why a term has no type.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct TypeError(String);

impl Term {
    /// The most general type of a closed term.
    pub fn infer(&self) -> Result<Type, TypeError> {
        self.infer_as(&Type::Variable(0))
    }

    /// The ground type of this program when `inputs` are all its arguments.
    pub fn type_on(&self, inputs: &[Json]) -> Result<Type, TypeError> {
        let with_integers = self.type_with(inputs, &Type::int());
        with_integers.clone().or_else(|_| self.type_with(inputs, &Type::real()).or(with_integers))
    }

    /// Whether one of its primitives gives the opaque type `ty` a JSON form.
    fn reads_as_data(&self, ty: &Type) -> bool {
        let reads = |leaf: &Term, _| match leaf {
            Self::Primitive(p) => p.data_types().iter().any(|data| ty.name() == Some(data.name)),
            Self::Invention(invention) => invention.body().reads_as_data(ty),
            _ => false,
        };
        self.count_leaves(reads) > 0
    }

    /// `type_on`, with JSON numbers given the type `number`.
    fn type_with(&self, inputs: &[Json], number: &Type) -> Result<Type, TypeError> {
        let own = self
            .infer()
            .map_err(|error| TypeError(format!("the program is ill typed: {error}")))?;
        let mut unifier = Unifier::default();
        let whole = unifier.instantiate(&own);
        // The JSON of an opaque value does not show its type, so the program's own type decides.
        let opaque = own.parameters().map(|ty| self.reads_as_data(ty).then_some(ty));
        let shown = inputs
            .iter()
            .zip(opaque.chain(std::iter::repeat(None)))
            .map(|(input, ty)| ty.cloned().unwrap_or_else(|| type_of_values(&[input], number)));
        let shown: Vec<_> = shown.collect();
        let mut rest = whole;
        let miscounted = || {
            TypeError(format!("the program has type {own}, but there are {} inputs", inputs.len()))
        };
        for (position, shown) in (1..).zip(&shown) {
            let ((parameter, result), given) =
                (unifier.expect_arrow(rest).ok_or_else(miscounted)?, unifier.instantiate(shown));
            if !unifier.unify(parameter, given) {
                return Err(TypeError(format!(
                    "the program has type {own}, but input {position} has type {shown}"
                )));
            }
            rest = result;
        }
        let ty = unifier
            .resolve(whole)
            .filter(|ty| ty.arity() == inputs.len())
            .ok_or_else(miscounted)?;
        // A variable that is still free is the element type of lists that are all empty.
        fn ground(ty: &Type, default: &Type) -> Type {
            let arguments = ty.arguments().iter().map(|part| ground(part, default));
            ty.name().map_or(default.clone(), |name| Type::named(name, arguments.collect()))
        }
        Ok(ground(&ty, number))
    }

    /// The most general type of a closed term that is also an instance of `request`.
    #[doc(hidden)]
    pub fn infer_as(&self, request: &Type) -> Result<Type, TypeError> {
        let mut inference = Inference::default();
        let ty = inference.unifier.instantiate(request);
        inference.check(self, ty)?;
        inference.unifier.resolve(ty).ok_or_else(|| TypeError("its type is too large".into()))
    }

    /// The types of the bound variables, in the order their lambdas are written.
    pub(super) fn binder_types(&self, request: &Type) -> Vec<Option<Type>> {
        let mut inference = Inference::default();
        let ty = inference.unifier.instantiate(request);
        if inference.check(self, ty).is_err() {
            return Vec::new();
        }
        inference.binders.iter().map(|&ty| inference.unifier.resolve(ty)).collect()
    }
}

#[derive(Default)]
struct Inference<'a> {
    unifier: Unifier<'a>,
    scope: Vec<Instance<'a>>,
    binders: Vec<Instance<'a>>,
}

impl<'a> Inference<'a> {
    fn check(&mut self, term: &'a Term, expected: Instance<'a>) -> Result<(), TypeError> {
        let actual = match term {
            Term::Variable(index) => *(self.scope.iter().rev().nth(*index as usize))
                .ok_or_else(|| TypeError(format!("`{term}` is not bound by any lambda")))?,
            Term::Primitive(primitive) => self.unifier.instantiate(primitive.ty()),
            Term::Invention(invention) => self.unifier.instantiate(invention.ty()),
            Term::Lambda(body) => {
                let Some((from, to)) = self.unifier.expect_arrow(expected) else {
                    let expected = self.show(expected);
                    return Err(TypeError(format!("`{term}` is a function, not {expected}")));
                };
                self.scope.push(from);
                self.binders.push(from);
                self.check(body, to)?;
                self.scope.pop();
                return Ok(());
            }
            Term::Apply(head, arguments) => {
                let mut ty = self.unifier.fresh();
                self.check(head, ty)?;
                for argument in arguments.iter() {
                    let (from, to) = (self.unifier.expect_arrow(ty))
                        .ok_or_else(|| TypeError(format!("`{term}` has too many arguments")))?;
                    self.check(argument, from)?;
                    ty = to;
                }
                ty
            }
        };
        let mark = self.unifier.mark();
        if self.unifier.unify(actual, expected) {
            return Ok(());
        }
        self.unifier.undo(mark);
        let (actual, expected) = (self.show(actual), self.show(expected));
        Err(TypeError(format!("`{term}` has type {actual} where {expected} is needed")))
    }

    fn show(&self, ty: Instance<'a>) -> String {
        self.unifier.resolve(ty).map_or("(too large to show)".into(), |ty| ty.to_string())
    }
}
