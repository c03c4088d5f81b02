//! A finite map that is read off the examples, for any language.

use super::{Heap, Hole, Value};
use crate::{Json, Primitive, Type};

/// The log-likelihood penalty for each entry of a table.
const ENTRY_NATS: f64 = 4.0;

impl Primitive {
    /// Two primitives: `(name table key)`, which maps a `key` to a `value`, and a hole for the
    /// table. The search fills the table from the examples when the lookup is a program's outermost
    /// call. The lookup fails on a key that no example has.
    pub fn lookup(name: &str, key: Type, value: Type) -> [Self; 2] {
        let letters = name.replace(|c: char| !c.is_alphanumeric(), "_");
        let (table, hole) = (format!("{letters}_table"), Hole::Table(tabulate));
        let ty = Type::function(vec![Type::named(&table, Vec::new()), key.clone()], value.clone());
        let lookup = Self::dynamic(name, ty, move |machine, arguments| {
            let heap = &mut machine.heap;
            let text: String = heap.elements(arguments[0]).map(Value::as_char).collect();
            let entries: Vec<[Json; 2]> = serde_json::from_str(&text).unwrap_or_default();
            let sought = heap.write(arguments[1], &key, usize::MAX);
            let found = entries.iter().find(|[known, _]| Some(known) == sought.as_ref());
            found.and_then(|[_, json]| heap.read(json, &value).ok()).unwrap_or(Value::ERROR)
        });
        [lookup, Self::with_hole(&table.to_uppercase(), &table, hole, |_, [table]| table)]
    }
}

/// The table as JSON pairs. Any key that differs from example to example would fit, so there must
/// be at least two examples for each entry on average.
fn tabulate(
    lookup: &Primitive,
    cases: &[(Vec<Value>, Value)],
    heap: &Heap,
) -> Option<(String, f64)> {
    let mut entries: Vec<[Value; 2]> = Vec::new();
    for (arguments, output) in cases {
        let key = *arguments.first()?;
        match entries.iter().find(|entry| heap.equal(entry[0], key)) {
            Some(entry) if heap.equal(entry[1], *output) => {}
            None if 2 * (entries.len() + 1) <= cases.len() => entries.push([key, *output]),
            _ => return None,
        }
    }
    let types = [lookup.ty().parameters().nth(1)?, lookup.ty().result()];
    let write = |entry: &[Value; 2]| {
        entry.iter().zip(types).map(|(&value, ty)| heap.write(value, ty, usize::MAX)).collect()
    };
    let table: Json = entries.iter().map(write).collect::<Option<Vec<Json>>>()?.into();
    Some((table.to_string(), ENTRY_NATS * entries.len() as f64))
}
