//! Witness functions (Polozov and Gulwani, 2015): given a rule's result, what an argument must be.
//! The specification of a function argument is derived in `bidirectional::callback`.

mod discover;

pub use discover::discover;

use dreamcoder_language::eval::{Inverse, Wanted};
use dreamcoder_language::{Machine, Value};
use smallvec::SmallVec;

/// Stands in for the unknown argument, to see where it ends up.
const MARKER: Value = Value::int(0x00FA_55C1_7E02_9B4D);

#[derive(Clone, Copy)]
pub enum Witness {
    /// `inverse` undoes the rule's outermost primitive, and so gives the argument at `unknown`.
    Inverse { inverse: Inverse, unknown: usize },
    /// The argument is one element of the result, or if `spliced` a run of its elements.
    Embeds { unknown: usize, spliced: bool },
    /// The argument is a function, and each element of the result comes from one call of it.
    Elementwise { unknown: usize },
    /// The argument is a test, and the result is the elements of the one other argument on which it
    /// gives `keeps`.
    Selects { unknown: usize, keeps: bool },
    /// The rule is a right fold that builds a list. Of the other two arguments, the one at `source`
    /// is folded, and the other is the initial value.
    Folds { unknown: usize, source: usize },
    /// The rule is a right fold to an integer, with its other arguments as for [`Self::Folds`].
    Counts { unknown: usize, source: usize },
    /// The rule is a right fold from integers to a list. A function that ignores the elements is
    /// just iterated on the initial value, so the result gives the length of the folded list. Of
    /// the other two arguments, the one at `function` is the function.
    Repeats { unknown: usize, function: usize },
    /// The result is an element of the only argument, as the first or the greatest is.
    Picks,
}

impl Witness {
    /// The argument that the witness works out from the others.
    pub fn unknown(self) -> usize {
        match self {
            Self::Inverse { unknown, .. }
            | Self::Embeds { unknown, .. }
            | Self::Elementwise { unknown }
            | Self::Folds { unknown, .. }
            | Self::Counts { unknown, .. }
            | Self::Repeats { unknown, .. }
            | Self::Selects { unknown, .. } => unknown,
            Self::Picks => 0,
        }
    }
}

/// What the embedded argument must be for `production` to give `result` on the `known` arguments.
pub fn embedded(
    machine: &mut Machine<'_>,
    production: usize,
    (unknown, spliced): (usize, bool),
    known: &[Value],
    result: Value,
) -> Wanted {
    let mut arguments: SmallVec<[Value; 4]> = known.into();
    arguments.insert(unknown, if spliced { machine.heap.list(&[MARKER]) } else { MARKER });
    let (mut pattern, mut rest) = (machine.apply(production, &arguments), result);
    let suffix = loop {
        let ((expected, more), (found, others)) =
            (machine.heap.split(pattern), machine.heap.split(rest));
        match expected {
            MARKER => break more,
            _ if pattern == Value::EMPTY && rest == Value::EMPTY => return Wanted::Several,
            _ if expected.is_error() || expected.identity() != found.identity() => {
                return Wanted::Impossible;
            }
            _ => (pattern, rest) = (more, others),
        }
    };
    if spliced && suffix == Value::EMPTY {
        return Wanted::Exactly(rest);
    }
    let mut middle: SmallVec<[Value; 32]> = SmallVec::new();
    while rest.identity() != suffix.identity() {
        let (element, others) = machine.heap.split(rest);
        if element.is_error() || (!spliced && !middle.is_empty()) {
            return Wanted::Impossible;
        }
        middle.push(element);
        rest = others;
    }
    match spliced {
        true => Wanted::Exactly(machine.heap.list(&middle)),
        false => middle.first().map_or(Wanted::Impossible, |&element| Wanted::Exactly(element)),
    }
}

/// `[0, ..., n - 1]`, where `n` applications of `function` lead from `start` to `result`.
pub fn repetitions(
    machine: &mut Machine<'_>,
    function: Value,
    start: Value,
    result: Value,
) -> Wanted {
    let length = |list, machine: &Machine<'_>| machine.heap.elements(list).count();
    let (mut value, most) = (start, length(start, machine).max(length(result, machine)) as i64);
    for count in 0..=most {
        if value.identity() == result.identity() {
            return Wanted::Exactly(
                (0..count).rfold(Value::EMPTY, |rest, number| {
                    machine.heap.cons(Value::int(number), rest)
                }),
            );
        }
        let next = machine.call_afresh(function, &[Value::ERROR, value]);
        if next.is_error() || std::mem::replace(&mut value, next).identity() == next.identity() {
            break;
        }
    }
    Wanted::Impossible
}
