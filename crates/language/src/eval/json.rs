//! Between JSON and values, directed by their type.

use super::{Heap, Value};
use crate::eval::DataType;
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
            _ if let Some(data) = self.data_type(ty) => (data.read)(json, self).map_err(Mismatch),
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
                if name == "real" || ty.arguments().is_empty() && !self.is_data(ty) =>
            {
                let real = number.as_f64().map(Value::real).filter(|real| !real.is_error());
                real.ok_or_else(|| {
                    Mismatch(format!("{number} is out of range: reals go up to 1e154"))
                })
            }
            (Json::Null, ..) if !self.is_data(ty) => Ok(Value::EMPTY),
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

    /// `value`, of type `ty`, as JSON; `None` for an error, a function, an opaque value without a
    /// JSON form, or more than `most` parts. A value of a domain's own type is written as its
    /// structure: integers in nested arrays.
    pub fn write(&self, value: Value, ty: &Type, mut most: usize) -> Option<Json> {
        self.write_part(value, ty, &mut most)
    }

    /// Whether values of `ty` can be written as JSON.
    #[doc(hidden)]
    pub fn is_data(&self, ty: &Type) -> bool {
        match ty.element() {
            Some(element) => self.is_data(element),
            None if ty.is_foreign() => ty.variables() == 0,
            None => {
                let is_plain = matches!(ty.name(), Some("int" | "real" | "bool" | "char"));
                ty.arguments().is_empty() && (is_plain || self.data_type(ty).is_some())
            }
        }
    }

    pub(crate) fn data_type(&self, ty: &Type) -> Option<DataType> {
        self.data_types.iter().find(|data| ty.name() == Some(data.name)).copied()
    }

    fn write_part(&self, value: Value, ty: &Type, left: &mut usize) -> Option<Json> {
        *left = left.checked_sub(1)?;
        match (ty.name()?, ty.element()) {
            _ if value.is_error() => None,
            _ if ty.is_foreign() => self.write_foreign(value, left),
            _ if let Some(data) = self.data_type(ty) => {
                let json = (data.write)(value, self)?;
                *left = left.checked_sub(count_values(&json))?;
                Some(json)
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

/// How many numbers, booleans, characters and lists `json` holds.
pub(crate) fn count_values(json: &Json) -> usize {
    1 + match json {
        Json::String(text) => text.chars().count(),
        Json::Array(items) => items.iter().map(count_values).sum(),
        Json::Object(fields) => fields.values().map(count_values).sum(),
        _ => 0,
    }
}
