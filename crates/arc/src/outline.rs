//! Lazily parsed JSON. Parsed values take a hundred times the memory of their text, so size limits
//! are checked before any value is built.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::Grid;

/// Whitespace does not count. The largest valid grid takes a fiftieth of this.
const MAX_GRID_BYTES: usize = 1 << 20;

/// The text of a well-formed value.
#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
pub struct Outline<'a>(#[serde(borrow)] &'a RawValue);

/// The keys and values of an object, in order.
#[derive(Default)]
pub struct Fields<'a>(pub Vec<(String, Outline<'a>)>);

impl<'a> Outline<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Whether the text begins with `signs`, ignoring whitespace.
    pub fn starts_with(self, signs: &str) -> bool {
        self.signs().take(signs.len()).eq(signs.bytes())
    }

    /// The fields of an object; empty for any other value.
    pub fn fields(self) -> Fields<'a> {
        let mut json = serde_json::Deserializer::from_str(self.0.get());
        let fields = self.starts_with("{").then(|| json.deserialize_map(Fields::default()).ok());
        fields.flatten().unwrap_or_default()
    }

    /// The length of an array; `None` for any other value.
    pub fn count(self) -> Option<usize> {
        serde_json::from_str(self.0.get()).ok().map(|items: Vec<IgnoredAny>| items.len())
    }

    /// The items of an array; `None` for any other value.
    pub fn items(self) -> Option<Vec<Self>> {
        serde_json::from_str(self.0.get()).ok()
    }

    pub fn grid(self) -> Result<Grid, String> {
        if self.signs().nth(MAX_GRID_BYTES).is_some() {
            return Err(format!("the grid is too large: the limit is {0} by {0}", Grid::MAX_SIDE));
        }
        let json = serde_json::from_str(self.0.get());
        Grid::read(&json.map_err(|error| format!("{error} of the grid"))?)
    }

    fn signs(self) -> impl Iterator<Item = u8> {
        self.0.get().bytes().filter(|byte| !byte.is_ascii_whitespace())
    }
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<Outline<'a>> {
        self.0.iter().rfind(|(own, _)| own == key).map(|&(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = Outline<'a>> {
        self.0.iter().map(|&(_, value)| value)
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
