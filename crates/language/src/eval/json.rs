//! Between JSON and values, directed by their type.

use super::{Grid, Heap, Opaque, Value};
use crate::syntax::excerpt;
use crate::{Json, Type};

/// Floats beyond this may not be the whole number that was meant.
const EXACT_FLOATS: f64 = (1u64 << 53) as f64;

/// JSON that is not a value of the type asked for.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

impl Heap {
    /// The value of type `ty` that `json` spells. For a domain's own type, null is the empty list
    /// and a number is a real.
    pub fn read(&mut self, json: &Json, ty: &Type) -> Result<Value, Mismatch> {
        let wrong = || Mismatch(format!("expected {ty}, found {}", excerpt(&json.to_string())));
        match (json, ty.name(), ty.element()) {
            _ if ty.is_foreign() => Ok(self.read_foreign(json)),
            (_, Some(Grid::NAME), _) => Ok(self.hold(Grid::read(json).map_err(Mismatch)?.into())),
            (Json::Bool(truth), Some("bool"), _) => Ok(Value::bool(*truth)),
            (Json::Number(number), Some("int"), _) => {
                let float = number.as_f64().filter(|x| x.fract() == 0.0).ok_or_else(wrong)?;
                let exact =
                    number.as_i64().or((float.abs() < EXACT_FLOATS).then_some(float as i64));
                let integer = exact.filter(|integer| Value::INTEGERS.contains(integer));
                integer.map(Value::int).ok_or_else(|| {
                    Mismatch(format!("{number} is out of range: integers have 63 bits"))
                })
            }
            (Json::Number(number), Some(name), None)
                if name == "real" || ty.arguments().is_empty() && !is_data(ty) =>
            {
                let real = number.as_f64().map(Value::real).filter(|real| !real.is_error());
                real.ok_or_else(|| {
                    Mismatch(format!("{number} is out of range: reals go up to 1e154"))
                })
            }
            (Json::Null, ..) if !is_data(ty) => Ok(Value::EMPTY),
            (Json::String(text), Some("char"), _) => {
                text.parse().map(Value::char).map_err(|_| wrong())
            }
            (Json::String(text), _, Some(element)) if element.name() == Some("char") => {
                Ok(self.list(&text.chars().map(Value::char).collect::<Vec<_>>()))
            }
            (Json::Array(items), _, Some(element)) => {
                let values = items.iter().map(|item| self.read(item, element));
                let values: Vec<_> = values.collect::<Result<_, _>>()?;
                Ok(self.list(&values))
            }
            _ => Err(wrong()),
        }
    }

    /// `value`, of type `ty`, as JSON; `None` for an error, a function, an [`Opaque`] but a grid, or
    /// more than `most` parts. A value of a domain's own type is written as its structure: integers
    /// in nested arrays.
    pub fn write(&self, value: Value, ty: &Type, mut most: usize) -> Option<Json> {
        self.write_part(value, ty, &mut most)
    }

    fn write_part(&self, value: Value, ty: &Type, left: &mut usize) -> Option<Json> {
        *left = left.checked_sub(1)?;
        match (ty.name()?, ty.element()) {
            _ if value.is_error() => None,
            _ if ty.is_foreign() => self.write_foreign(value, left),
            (Grid::NAME, _) => {
                let grid = self.get::<Grid>(value)?;
                *left = left.checked_sub(grid.cells.len())?;
                Some(grid.to_json())
            }
            _ if self.is_opaque(value) => None,
            ("int", _) => Some(value.as_int().into()),
            ("real", _) => Some(value.as_real().into()),
            ("bool", _) => Some(value.as_bool().into()),
            ("char", _) => Some(value.as_char().to_string().into()),
            (_, Some(element)) if element.name() == Some("char") => {
                *left = left.checked_sub(self.elements(value).count())?;
                Some(self.elements(value).map(Value::as_char).collect::<String>().into())
            }
            (_, Some(element)) => {
                self.elements(value).map(|item| self.write_part(item, element, left)).collect()
            }
            ("->", _) => None,
            _ if value.is_list() => {
                self.elements(value).map(|part| self.write_part(part, ty, left)).collect()
            }
            _ => Some(value.as_int().into()),
        }
    }
}

/// Whether values of `ty` can be written as JSON.
pub fn is_data(ty: &Type) -> bool {
    let is_plain =
        || [Type::int(), Type::real(), Type::bool(), Type::char(), Type::grid()].contains(ty);
    ty.element().map_or_else(|| is_plain() || (ty.is_foreign() && ty.variables() == 0), is_data)
}
