//! Common inverses (witness functions), each of which solves for an integer argument.
//!
//! The search tries them on samples of every primitive that declares none.

use super::{Heap, Inverse, Value, Wanted};

/// The inverses of this module, each with the arity of the function that it inverts.
pub const USUAL: [(Inverse, usize); 6] = [
    (Inverse { unknown: 1, solve: addend }, 2),
    (Inverse { unknown: 0, solve: minuend }, 2),
    (Inverse { unknown: 1, solve: subtrahend }, 2),
    (Inverse { unknown: 1, solve: factor }, 2),
    (Inverse { unknown: 0, solve: position }, 2),
    (Inverse { unknown: 0, solve: range_end }, 1),
];

/// The second argument of a sum.
pub fn addend(_: &Heap, sum: Value, known: &[Value]) -> Wanted {
    exactly(sum.as_int() - known[0].as_int())
}

/// The first argument of a difference.
pub fn minuend(_: &Heap, difference: Value, known: &[Value]) -> Wanted {
    exactly(difference.as_int() + known[0].as_int())
}

/// The second argument of a difference.
pub fn subtrahend(_: &Heap, difference: Value, known: &[Value]) -> Wanted {
    exactly(known[0].as_int() - difference.as_int())
}

/// The second argument of a product.
pub fn factor(_: &Heap, product: Value, known: &[Value]) -> Wanted {
    match (product.as_int(), known[0].as_int()) {
        (0, 0) => Wanted::Several,
        (product, factor) if product.checked_rem(factor) == Some(0) => exactly(product / factor),
        _ => Wanted::Impossible,
    }
}

/// The index at which `element` occurs in the list.
pub fn position(heap: &Heap, element: Value, list: &[Value]) -> Wanted {
    let mut places =
        (0..).zip(heap.elements(list[0])).filter(|(_, x)| x.identity() == element.identity());
    match (places.next(), places.next()) {
        (None, _) => Wanted::Impossible,
        (Some((place, _)), None) => exactly(place),
        _ => Wanted::Several,
    }
}

/// The `n` for which `list` is `[0, 1, ..., n - 1]`.
pub fn range_end(heap: &Heap, list: Value, _: &[Value]) -> Wanted {
    match heap.elements(list).try_fold(0, |next, x| (x == Value::int(next)).then_some(next + 1)) {
        None => Wanted::Impossible,
        Some(0) => Wanted::Several,
        Some(end) => exactly(end),
    }
}

fn exactly(number: i64) -> Wanted {
    Wanted::Exactly(Value::int(number))
}
