//! Plain Rust functions as primitives.

use std::sync::Arc;

use super::operation::{ON_REALS, Operation, PLAIN, Strict};
use super::{Heap, Machine, Value};
use crate::Type;
use crate::eval::DataType;

/// A Rust type that stands for a type of the language.
pub trait Native: Sized {
    /// The type that it stands for.
    fn ty() -> Type;

    #[doc(hidden)]
    fn data_type() -> Option<DataType> {
        None
    }

    /// Reads a value of that type.
    fn from_value(value: Value, heap: &Heap) -> Self;

    /// Makes a value of that type, or [`Value::ERROR`].
    fn into_value(self, machine: &mut Machine<'_>) -> Value;
}

/// A result beyond 63 bits is failure.
impl Native for i64 {
    fn ty() -> Type {
        Type::int()
    }

    #[inline]
    fn from_value(value: Value, _: &Heap) -> Self {
        value.as_int()
    }

    #[inline]
    fn into_value(self, _: &mut Machine<'_>) -> Value {
        Value::checked_int(self)
    }
}

impl Native for f64 {
    fn ty() -> Type {
        Type::real()
    }

    #[inline]
    fn from_value(value: Value, _: &Heap) -> Self {
        value.as_real()
    }

    #[inline]
    fn into_value(self, _: &mut Machine<'_>) -> Value {
        Value::real(self)
    }
}

impl Native for bool {
    fn ty() -> Type {
        Type::bool()
    }

    #[inline]
    fn from_value(value: Value, _: &Heap) -> Self {
        value.as_bool()
    }

    #[inline]
    fn into_value(self, _: &mut Machine<'_>) -> Value {
        Value::bool(self)
    }
}

impl Native for char {
    fn ty() -> Type {
        Type::char()
    }

    fn from_value(value: Value, _: &Heap) -> Self {
        value.as_char()
    }

    fn into_value(self, _: &mut Machine<'_>) -> Value {
        Value::char(self)
    }
}

impl<T: Native> Native for Vec<T> {
    fn ty() -> Type {
        Type::list(T::ty())
    }

    fn data_type() -> Option<DataType> {
        T::data_type()
    }

    fn from_value(value: Value, heap: &Heap) -> Self {
        heap.elements(value).map(|element| T::from_value(element, heap)).collect()
    }

    fn into_value(self, machine: &mut Machine<'_>) -> Value {
        if self.len() > machine.limits().length {
            return Value::ERROR;
        }
        self.into_iter().rev().fold(Value::EMPTY, |tail, element| {
            let head = element.into_value(machine);
            machine.heap.cons(head, tail)
        })
    }
}

impl Native for String {
    fn ty() -> Type {
        Vec::<char>::ty()
    }

    fn from_value(value: Value, heap: &Heap) -> Self {
        // A list does not know its length, and growing from nothing costs more than the copying.
        let mut text = String::with_capacity(48);
        text.extend(heap.elements(value).map(|element| char::from_value(element, heap)));
        text
    }

    fn into_value(self, machine: &mut Machine<'_>) -> Value {
        if self.chars().count() > machine.limits().length {
            return Value::ERROR;
        }
        self.chars().rfold(Value::EMPTY, |tail, c| machine.heap.cons(Value::char(c), tail))
    }
}

/// `None` is failure.
impl<T: Native> Native for Option<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn data_type() -> Option<DataType> {
        T::data_type()
    }

    fn from_value(value: Value, heap: &Heap) -> Self {
        Some(T::from_value(value, heap))
    }

    #[inline]
    fn into_value(self, machine: &mut Machine<'_>) -> Value {
        self.map_or(Value::ERROR, |value| value.into_value(machine))
    }
}

/// A function of up to five [`Native`] arguments with a [`Native`] result.
pub trait Function<Signature> {
    #[doc(hidden)]
    fn into_operation(self) -> (Type, Arc<dyn Operation>);

    #[doc(hidden)]
    fn data_types(&self) -> Vec<DataType>;
}

macro_rules! function {
    ($count:literal $(, $parameter:ident $value:ident)*) => {
        impl<F, R: Native $(, $parameter: Native)*> Function<fn($($parameter),*) -> R> for F
        where
            F: Fn($($parameter),*) -> R + Send + Sync + 'static,
        {
            fn data_types(&self) -> Vec<DataType> {
                [$($parameter::data_type(),)* R::data_type()].into_iter().flatten().collect()
            }

            fn into_operation(self) -> (Type, Arc<dyn Operation>) {
                let apply = move |machine: &mut Machine<'_>, [$($value),*]: [Value; $count]| {
                    self($($parameter::from_value($value, &machine.heap)),*).into_value(machine)
                };
                let ty = Type::function(vec![$($parameter::ty()),*], R::ty());
                match ty.arity() > 0 && ty.parameters().all(|parameter| *parameter == Type::real()) {
                    true => (ty, Arc::new(Strict::<_, $count, ON_REALS>(apply))),
                    false => (ty, Arc::new(Strict::<_, $count, PLAIN>(apply))),
                }
            }
        }
    };
}

function!(0);
function!(1, A a);
function!(2, A a, B b);
function!(3, A a, B b, C c);
function!(4, A a, B b, C c, D d);
function!(5, A a, B b, C c, D d, E e);
