//! Primitives that stand for a value which each task fills in: its constant, a fitted number
//! or a table.
//!
//! The grammar and the library see the hole. A finished program has a *literal* in its place.

use super::{Heap, Value};
use crate::{Example, Json, Primitive, Term, Type};

/// What fills a hole.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Hole {
    /// One of the task's constant strings. A program may use it once.
    Constant {
        /// The log-likelihood penalty per character of the constant.
        nats_per_character: f64,
        /// Guesses the constants of a task that lists none.
        guess: fn(&[Example]) -> Vec<String>,
    },
    /// A real number that is fitted to the examples, each occurrence by itself.
    Parameter,
    /// A string that is worked out from the examples. A program may use it once, as the first
    /// argument of its outermost primitive.
    Table(Tabulate),
}

/// Builds the table with which a primitive maps its other arguments to the output in each example.
/// Returns the table and its log-likelihood penalty in nats.
pub type Tabulate = fn(&Primitive, &[(Vec<Value>, Value)], &Heap) -> Option<(String, f64)>;

impl Hole {
    /// How often a program may use it, with all inventions inlined.
    #[doc(hidden)]
    pub fn most_uses(self) -> usize {
        match self {
            Self::Constant { .. } | Self::Table(_) => 1,
            Self::Parameter => 6,
        }
    }

    /// The type of the value that fills the hole.
    #[doc(hidden)]
    pub fn ty(self) -> Type {
        match self {
            Self::Constant { .. } | Self::Table(_) => Type::list(Type::char()),
            Self::Parameter => Type::real(),
        }
    }

    /// Parses `word` as a literal for this hole: a JSON string, or a number with a decimal point.
    pub(crate) fn read(self, word: &str) -> Option<Json> {
        let is_literal = match self {
            Self::Constant { .. } | Self::Table(_) => word.starts_with('"'),
            Self::Parameter => word.contains('.'),
        };
        word.parse().ok().filter(|json: &Json| is_literal && (json.is_string() || json.is_number()))
    }
}

/// How a literal is written. A number has a point and no exponent.
pub(super) fn spelling(value: &Json) -> String {
    match value.as_f64() {
        Some(number) if number.fract() == 0.0 => format!("{number:.1}"),
        Some(number) => number.to_string(),
        None => value.to_string(),
    }
}

impl Term {
    /// Whether it uses no hole more often than [allowed](Hole::most_uses).
    #[doc(hidden)]
    pub fn has_few_holes(&self) -> bool {
        let holes = self.open_holes();
        let uses =
            |primitive: &Primitive| holes.iter().filter(|other| other.0 == *primitive).count();
        holes.iter().all(|(primitive, hole)| uses(primitive) <= hole.most_uses())
    }

    /// Whether it has an unfilled hole, itself or in an invention.
    pub fn has_hole(&self) -> bool {
        let is_open = |leaf: &Term, _| match leaf {
            Self::Primitive(primitive) => primitive.hole().is_some(),
            Self::Invention(invention) => invention.has_hole(),
            _ => false,
        };
        self.count_leaves(is_open) > 0
    }

    /// How many holes it has with all inventions inlined.
    #[doc(hidden)]
    pub fn holes(&self) -> usize {
        if self.has_hole() { self.open_holes().len() } else { 0 }
    }

    /// The term's unfilled holes from left to right, with all inventions inlined.
    #[doc(hidden)]
    pub fn open_holes(&self) -> Vec<(Primitive, Hole)> {
        let mut holes = Vec::new();
        self.inline_all().for_each_leaf(&mut |leaf, _| {
            if let Self::Primitive(primitive) = leaf {
                holes.extend(primitive.hole().map(|hole| (primitive.clone(), hole)));
            }
        });
        holes
    }

    /// Replaces each hole, from left to right, by `fill(primitive, number of lambdas above it)`.
    /// Inventions are inlined first, since one may use its argument twice.
    #[doc(hidden)]
    pub fn map_holes(&self, fill: impl FnMut(&Primitive, u32) -> Term) -> Term {
        let fill = std::cell::RefCell::new(fill);
        self.inline_all().map_leaves(&|leaf, depth| match leaf {
            Self::Primitive(primitive) if primitive.hole().is_some() => {
                fill.borrow_mut()(primitive, depth)
            }
            _ => leaf.clone(),
        })
    }

    /// Fills each occurrence of `holder` with `value`. Only inventions with holes are inlined.
    #[doc(hidden)]
    pub fn with_literal(&self, holder: &Primitive, value: &Json) -> Term {
        self.map_leaves(&|leaf, _| match leaf {
            Self::Primitive(primitive) if primitive == holder => {
                Self::Primitive(holder.filled(value))
            }
            Self::Invention(invention) if invention.has_hole() => {
                invention.body().with_literal(holder, value)
            }
            _ => leaf.clone(),
        })
    }
}
