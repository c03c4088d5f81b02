//! Data of another language, such as Python, whose functions are primitives.
//!
//! A type with a dot in its name, such as `py.Point`, is *foreign*: any JSON is a value of it. A
//! polymorphic function there must see what it is given, so these values are read and written by
//! their own form, without a type.

use super::{Heap, Opaque, Value};
use crate::{Json, Type};

/// JSON that the machine has no value for, as text. Equal text is equal data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Datum(pub Box<str>);

impl Opaque for Datum {
    const NAME: &str = "datum";

    fn bytes(&self) -> usize {
        2 * size_of::<Self>() + self.0.len()
    }
}

/// The kind of a value, as far as its bits show without a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// An integer, or the real 0.
    Int(i64),
    /// A real, or an integer beyond 2⁵⁹.
    Real(f64),
    /// A boolean.
    Bool(bool),
    /// A character.
    Char(char),
    /// A list or an [`Opaque`].
    OnHeap,
    /// A function, or a failure.
    NoData,
}

impl Type {
    /// Whether its values belong to another language.
    pub(crate) fn is_foreign(&self) -> bool {
        self.name().is_some_and(|name| name.contains('.'))
    }
}

impl Value {
    /// The boolean or the number that `json` is, if a value can hold it.
    #[doc(hidden)]
    pub fn of_plain(json: &Json) -> Option<Self> {
        match json {
            Json::Bool(truth) => Some(Self::bool(*truth)),
            _ if json.is_f64() => json.as_f64().map(Self::real).filter(|real| !real.is_error()),
            _ => json.as_i64().filter(|whole| Self::INTEGERS.contains(whole)).map(Self::int),
        }
    }

    /// The kind of this value, read from its bits.
    #[inline]
    #[doc(hidden)]
    pub fn form(self) -> Form {
        match self {
            _ if self.is_list() => Form::OnHeap,
            _ if self.0 & 1 == 1 => Form::NoData,
            _ if self.is_real() => Form::Real(self.as_real()),
            _ if self == Self::bool(self.as_bool()) => Form::Bool(self.as_bool()),
            _ if self == Self::char(self.as_char()) => Form::Char(self.as_char()),
            _ => Form::Int(self.as_int()),
        }
    }
}

impl Heap {
    /// Whether `value` is an [`Opaque`].
    #[inline]
    #[doc(hidden)]
    pub fn is_opaque(&self, value: Value) -> bool {
        self.held(value).is_some()
    }

    /// The value that stands for `json` as foreign data.
    pub(crate) fn read_foreign(&mut self, json: &Json) -> Value {
        if let Json::Array(items) = json {
            let values: Vec<_> = items.iter().map(|item| self.read_foreign(item)).collect();
            return self.list(&values);
        }
        Value::of_plain(json).unwrap_or_else(|| self.hold(Datum(json.to_string().into()).into()))
    }

    pub(super) fn write_foreign(&self, value: Value, left: &mut usize) -> Option<Json> {
        *left = left.checked_sub(1)?;
        match value.form() {
            Form::Int(number) => Some(number.into()),
            Form::Real(number) => Some(number.into()),
            Form::Bool(truth) => Some(truth.into()),
            Form::Char(character) => Some(character.to_string().into()),
            Form::OnHeap if self.is_opaque(value) => self.get::<Datum>(value)?.0.parse().ok(),
            Form::OnHeap => {
                self.elements(value).map(|item| self.write_foreign(item, left)).collect()
            }
            Form::NoData => None,
        }
    }
}
