//! Values serialized as 64-bit words, independent of any heap. Equal words mean equal values.

use dreamcoder::language::eval::Heap;
use dreamcoder::language::{Grid, Machine, Value};
use dreamcoder_language::eval::{Datum, Form};

use super::shape::ValueKind;

/// The most words of one value.
pub const MAX_WORDS: usize = 1 << 17;

const LIST: u64 = 0b01;
const JSON: u64 = 0b11;

/// The start of a value.
pub enum Token {
    /// Anything that needs no heap.
    Number(Value),
    /// A list, whose elements follow, with its length.
    List(usize),
    /// The text of a [`Datum`] or a grid.
    Json(String),
}

pub fn push_number(number: Value, words: &mut Vec<u64>) {
    words.push((number.as_int() as u64) << 1);
}

pub fn push_list(length: usize, words: &mut Vec<u64>) {
    words.push((length as u64) << 2 | LIST);
}

pub fn push_json(text: &str, words: &mut Vec<u64>) {
    words.push((text.len() as u64) << 2 | JSON);
    words.extend(text.as_bytes().chunks(8).map(|chunk| {
        let mut bytes = [0; 8];
        bytes[..chunk.len()].copy_from_slice(chunk);
        u64::from_le_bytes(bytes)
    }));
}

#[inline]
pub fn take(words: &mut &[u64]) -> Option<Token> {
    let word = *words.split_off_first()?;
    let length = (word >> 2) as usize;
    Some(match word & 0b11 {
        LIST => Token::List(length),
        JSON => {
            let packed = words.split_off(..length.div_ceil(8))?.iter();
            let bytes = packed.flat_map(|word| word.to_le_bytes()).take(length);
            Token::Json(String::from_utf8(bytes.collect()).ok()?)
        }
        _ => Token::Number(Value::int(word as i64 >> 1)),
    })
}

/// Serializes `value` onto `words`. Fails if it is not data of this `shape`, or is too large.
pub fn freeze(value: Value, shape: &ValueKind, heap: &Heap, words: &mut Vec<u64>) -> Option<()> {
    match (value.form(), shape) {
        (Form::NoData, _) => return None,
        (_, ValueKind::Grid) => push_json(&heap.get::<Grid>(value)?.to_json().to_string(), words),
        (Form::OnHeap, _) if heap.is_opaque(value) => {
            push_json(&heap.get::<Datum>(value)?.0, words)
        }
        (Form::OnHeap, _) => {
            let element = shape.element()?;
            push_list(heap.elements(value).count(), words);
            heap.elements(value).try_for_each(|item| freeze(item, element, heap, words))?;
        }
        _ => push_number(value, words),
    }
    (words.len() <= MAX_WORDS).then_some(())
}

/// Deserializes one value off `words`. Fails if a list is longer than `machine` allows.
pub fn thaw(words: &mut &[u64], shape: &ValueKind, machine: &mut Machine<'_>) -> Option<Value> {
    let value = match (take(words)?, shape) {
        (Token::Number(number), _) => number,
        (Token::Json(text), ValueKind::Grid) => {
            machine.heap.hold(Grid::read(&text.parse().ok()?).ok()?.into())
        }
        (Token::Json(text), _) => machine.heap.hold(Datum(text.into()).into()),
        (Token::List(length), _) if length > machine.limits().length => return None,
        (Token::List(length), _) => {
            let element = shape.element()?;
            let mut items = smallvec::SmallVec::<[Value; 32]>::new();
            for _ in 0..length {
                items.push(thaw(words, element, machine)?);
            }
            machine.heap.list(&items)
        }
    };
    (!value.is_error()).then_some(value)
}
