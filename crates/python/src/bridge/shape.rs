//! Types, reduced to what decides how a value is converted to and from Python.

use std::sync::Arc;

use dreamcoder::Type;

pub enum ValueKind {
    Int,
    Real,
    Bool,
    Char,
    Text,
    Grid,
    List(Box<ValueKind>),
    Function(Arc<Signature>),
    /// A class of the user's, or a type that they named.
    Foreign,
    /// A type variable.
    Any,
}

pub struct Signature {
    pub parameters: Vec<ValueKind>,
    pub result: ValueKind,
}

impl ValueKind {
    pub fn of(ty: &Type) -> Self {
        match (ty.name(), ty.element().map(Self::of)) {
            (_, Some(Self::Char)) => Self::Text,
            (_, Some(element)) => Self::List(element.into()),
            (Some("int"), _) => Self::Int,
            (Some("real"), _) => Self::Real,
            (Some("bool"), _) => Self::Bool,
            (Some("char"), _) => Self::Char,
            (Some("grid"), _) => Self::Grid,
            (Some("->"), _) => Self::Function(Signature::of(ty).into()),
            (Some(_), _) => Self::Foreign,
            (None, _) => Self::Any,
        }
    }

    /// The shape of the elements, if a value of this shape may be a list.
    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::List(element) => Some(element),
            Self::Text => Some(&Self::Char),
            Self::Foreign | Self::Any => Some(self),
            _ => None,
        }
    }

    /// The kind's name in Python's terms, for error messages.
    pub fn name(&self) -> &str {
        match self {
            Self::Int => "an int",
            Self::Real => "a float",
            Self::Bool => "a bool",
            Self::Char => "a str of one character",
            Self::Text => "a str",
            Self::Grid | Self::List(_) => "a list",
            _ => "data",
        }
    }
}

impl Signature {
    pub fn of(ty: &Type) -> Self {
        Self {
            parameters: ty.parameters().map(ValueKind::of).collect(),
            result: ValueKind::of(ty.result()),
        }
    }
}
