//! What a task asks for or a program does: a picture where the domain draws one, else examples.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::shortened;
use super::source::SourceText;
use crate::{Domain, Example, Json, Task};

const ROWS: usize = 4;
const VALUE_LENGTH: usize = 80;
/// Above this size only the first example is drawn, and if that is too large, text is shown.
const PICTURE_BYTES: usize = 300_000;
/// Pixels are rounded to the levels `0..=SHADES` to compare pictures. Level 0 is blank.
const SHADES: f32 = 3.0;

#[derive(Clone, Default, Serialize)]
pub struct Exhibit {
    /// SVG in base 64. A domain's picture is only ever shown as an image, where no script runs.
    pub picture: Option<String>,
    /// Inputs and output.
    rows: Vec<[String; 2]>,
    /// How many examples are left out.
    more: usize,
}

/// A program that was run for the report.
#[derive(Clone, Serialize)]
pub struct Specimen {
    pub source: SourceText,
    /// The program in the domain's notation, or what its holes were filled with.
    pub note: Option<String>,
    pub exhibit: Exhibit,
    /// A score for choosing what to show; higher is better.
    pub interest: usize,
}

/// A summary of a task's appearance, to drop duplicates and rank the rest.
#[derive(Clone, Copy)]
pub struct Look {
    /// Equal for tasks that look the same.
    pub key: u64,
    /// The number of non-blank pixels in the network's input, if that is a picture.
    pub ink: Option<usize>,
}

impl Exhibit {
    pub fn of(examples: &[Example], domain: &dyn Domain) -> Self {
        let draw = |examples| domain.draw(examples).filter(|svg| svg.len() <= PICTURE_BYTES);
        if let Some(svg) =
            draw(examples).or_else(|| draw(examples.get(..1).filter(|_| examples.len() > 1)?))
        {
            return Self { picture: Some(BASE64_STANDARD.encode(svg)), ..Self::default() };
        }
        let row = |Example { inputs, output }: &Example| {
            [inputs.iter().map(spelled).collect::<Vec<_>>().join(", "), spelled(output)]
        };
        let rows = examples.iter().take(ROWS).map(row).collect();
        Self { picture: None, rows, more: examples.len().saturating_sub(ROWS) }
    }

    pub fn of_result(result: &Json) -> Self {
        Self { rows: vec![[String::new(), spelled(result)]], ..Self::default() }
    }
}

impl Look {
    /// `None` if the task is blank.
    pub fn of(task: &Task, domain: &dyn Domain) -> Option<Self> {
        let Some(paint) = domain.painter() else {
            // The examples of a dreamed task come in any order, so their hashes are summed.
            let keys = task.examples.iter().map(|case| Self::key_of(&(&case.inputs, &case.output)));
            let shows = task.examples.iter().any(|example| !is_empty(&example.output));
            return shows.then(|| Self { key: keys.fold(0, u64::wrapping_add), ink: None });
        };
        let shades = paint(task).0.map(|row| row.map(|pixel| (pixel * SHADES).round() as u8));
        let ink = shades.as_flattened().iter().filter(|&&shade| shade > 0).count();
        (ink > 0).then(|| Self { key: Self::key_of(&shades), ink: Some(ink) })
    }

    pub fn key_of(value: &impl Hash) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
    }
}

pub fn is_empty(value: &Json) -> bool {
    value == "" || value.as_array().is_some_and(Vec::is_empty)
}

/// A value as people read it: reals rounded, and a long one cut short.
pub fn spelled(value: &Json) -> String {
    let text = match value {
        Json::Array(items) => {
            let items: Vec<_> = items.iter().take(VALUE_LENGTH).map(spelled).collect();
            format!("[{}]", items.join(", "))
        }
        // A foreign value, such as a Python object, names its class with its first key.
        Json::Object(fields) if let Some((class, content)) = fields.iter().next() => {
            let parts: Vec<_> = match content {
                Json::Array(items) => items.iter().take(VALUE_LENGTH).map(spelled).collect(),
                Json::Object(fields) => fields
                    .iter()
                    .map(|(name, field)| format!("{name}={}", spelled(field)))
                    .collect(),
                single => vec![spelled(single)],
            };
            format!("{class}({})", parts.join(", "))
        }
        Json::Number(number) if number.is_f64() => {
            let rounded =
                number.as_f64().and_then(|real| format!("{real:.3e}").parse::<f64>().ok());
            Json::from(rounded).to_string()
        }
        _ => value.to_string(),
    };
    shortened(&text, VALUE_LENGTH)
}
