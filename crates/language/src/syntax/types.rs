//! Polymorphic types, such as `(t0 -> t1) -> list(t0) -> list(t1)`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fingerprint;

const ARROW: &str = "->";

/// A type. It is parsed and printed in DreamCoder's notation.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Type {
    /// `t0`, `t1`, ...
    Variable(u32),
    /// A name with arguments, such as `list(int)`. An arrow is one too.
    Constructed(Arc<Constructed>),
}

#[derive(PartialEq, Eq)]
pub struct Constructed {
    /// A hash of the name and the number of arguments.
    pub(super) key: u64,
    /// A hash of the whole type, so that hashing need not walk it.
    digest: u64,
    variables: u32,
    is_arrow: bool,
    pub(super) name: String,
    pub(super) arguments: Vec<Type>,
}

impl Hash for Constructed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl Type {
    /// The type `name(arguments)`.
    pub fn named(name: &str, arguments: Vec<Type>) -> Self {
        let key = fingerprint((name, arguments.len()));
        Self::Constructed(Arc::new(Constructed {
            key,
            digest: fingerprint((key, &arguments)),
            variables: arguments.iter().map(Self::variables).max().unwrap_or(0),
            is_arrow: name == ARROW && arguments.len() == 2,
            name: name.to_owned(),
            arguments,
        }))
    }

    /// `int`
    pub fn int() -> Self {
        Self::named("int", vec![])
    }

    /// `real`
    pub fn real() -> Self {
        Self::named("real", vec![])
    }

    /// `bool`
    pub fn bool() -> Self {
        Self::named("bool", vec![])
    }

    /// `char`
    pub fn char() -> Self {
        Self::named("char", vec![])
    }

    /// `list(element)`
    pub fn list(element: Type) -> Self {
        Self::named("list", vec![element])
    }

    /// The curried function from `parameters` to `result`.
    pub fn function(parameters: Vec<Type>, result: Type) -> Self {
        parameters.into_iter().rev().fold(result, |to, from| Self::named(ARROW, vec![from, to]))
    }

    /// The outermost name, unless this is a variable.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Variable(_) => None,
            Self::Constructed(ty) => Some(&ty.name),
        }
    }

    /// The arguments of the outermost name.
    pub fn arguments(&self) -> &[Type] {
        match self {
            Self::Variable(_) => &[],
            Self::Constructed(ty) => &ty.arguments,
        }
    }

    /// Both sides, if this is an arrow.
    #[doc(hidden)]
    pub fn as_arrow(&self) -> Option<(&Type, &Type)> {
        match self {
            Self::Constructed(ty) if ty.is_arrow => Some((&ty.arguments[0], &ty.arguments[1])),
            _ => None,
        }
    }

    /// The element type, if this is a list.
    pub fn element(&self) -> Option<&Type> {
        match (self.name(), self.arguments()) {
            (Some("list"), [element]) => Some(element),
            _ => None,
        }
    }

    /// The types of all the arguments that a value of this type takes.
    pub fn parameters(&self) -> impl Iterator<Item = &Type> {
        std::iter::successors(self.as_arrow(), |(_, to)| to.as_arrow()).map(|(from, _)| from)
    }

    /// How many arguments a value of this type takes.
    pub fn arity(&self) -> usize {
        self.parameters().count()
    }

    /// The result type, after all arrows.
    pub fn result(&self) -> &Type {
        self.as_arrow().map_or(self, |(_, to)| to.result())
    }

    /// One more than the highest variable; 0 for a ground type.
    #[doc(hidden)]
    pub fn variables(&self) -> u32 {
        match self {
            Self::Variable(index) => index + 1,
            Self::Constructed(ty) => ty.variables,
        }
    }

    /// Whether there is an arrow anywhere in this type.
    #[doc(hidden)]
    pub fn has_arrow(&self) -> bool {
        self.as_arrow().is_some() || self.arguments().iter().any(Self::has_arrow)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.as_arrow()) {
            (_, Some((from, to))) if from.as_arrow().is_some() => write!(f, "({from}) -> {to}"),
            (_, Some((from, to))) => write!(f, "{from} -> {to}"),
            (Self::Variable(index), _) => write!(f, "t{index}"),
            (Self::Constructed(ty), _) if ty.arguments.is_empty() => f.write_str(&ty.name),
            (Self::Constructed(ty), _) => {
                let arguments: Vec<_> = ty.arguments.iter().map(Self::to_string).collect();
                write!(f, "{}({})", ty.name, arguments.join(", "))
            }
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<Type> for String {
    fn from(ty: Type) -> Self {
        ty.to_string()
    }
}

impl TryFrom<String> for Type {
    type Error = super::SyntaxError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
