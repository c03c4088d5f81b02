//! The base language. The weights are coarse, and only give learning a place to start.

use std::sync::Arc;

use dreamcoder_language::eval::{Heap, Hole, Native, Opaque};
use dreamcoder_language::{Example, Machine, Primitive, Type, Value};
use rust_decimal::Decimal;
use smallvec::SmallVec;

use super::ops::date::{self, Moment};
use super::ops::layout::{Layout, LayoutItem, PARTS};
use super::ops::pattern::{CLASSES, Class, Pattern, Place};
use super::ops::{number, text};

/// The greatest integer that is a primitive.
pub const GREATEST: usize = 12;
pub const PLACES: [(&str, i64); 9] = [
    ("1st", 0),
    ("2nd", 1),
    ("3rd", 2),
    ("4th", 3),
    ("5th", 4),
    ("6th", 5),
    ("last", -1),
    ("2nd-last", -2),
    ("3rd-last", -3),
];

/// Prior weights, relative to an input variable's weight of 1.
const COMMON: f64 = 0.15;
const RARE: f64 = 0.03;

type Sought = Arc<Pattern>;
type Maker<T> = fn(T) -> Pattern;
type Texts = Vec<String>;

pub fn all() -> Vec<Primitive> {
    // Literals are free here, because the ranking prices each one by its context.
    let constant = Hole::Constant { nats_per_character: 0.0, guess };
    let basics = vec![
        Primitive::with_hole("STRING", "str", constant, |_, [text]| text).with_weight(0.7),
        Primitive::new("concat", "str -> str -> str", concat).with_weight(0.7),
        Primitive::conditional("if").with_weight(RARE),
    ];
    [basics, counting(), patterns(), texts(), lists(), conditions(), numbers(), dates()].concat()
}

fn counting() -> Vec<Primitive> {
    let integers = (0..=GREATEST as i64)
        .map(|n| Primitive::constant(&n.to_string(), n).with_weight(1.0 / (n as f64).max(1.0)));
    let places = PLACES.map(|(name, index)| {
        Primitive::constant(name, Place(index))
            .with_weight(1.0 / (index + 1).max(-index).pow(2) as f64)
    });
    let computed = [
        Primitive::function("int", |text: String| {
            text.trim().parse::<i64>().ok().filter(|n| Value::INTEGERS.contains(n))
        }),
        Primitive::function("nth", |n: i64| (n > 0).then(|| Place(n - 1))),
        Primitive::function("nth-last", |n: i64| (n > 0).then(|| Place(-n))),
    ];
    integers.chain(places).chain(weighted(COMMON, computed)).collect()
}

fn patterns() -> Vec<Primitive> {
    let spelled: [(_, Maker<String>); _] =
        [("word", Pattern::Word), ("any-of", Pattern::AnyOf), ("word-with", Pattern::WordWith)];
    let counted: [(_, Maker<usize>); _] =
        [("digits-of", Pattern::DigitsOf), ("characters", Pattern::Characters)];
    let mut all =
        vec![Primitive::function("text", |text| Arc::new(Pattern::Text(text))).with_weight(4.0)];
    all.extend(CLASSES.map(|(name, class)| {
        let weight =
            if [Class::Words, Class::Digits].contains(&class) { 0.7 } else { COMMON / 2.0 };
        Primitive::function(name, move || Arc::new(Pattern::Class(class))).with_weight(weight)
    }));
    all.extend(weighted(
        COMMON,
        spelled.map(|(name, make)| Primitive::function(name, move |text| Arc::new(make(text)))),
    ));
    all.extend(weighted(
        COMMON,
        counted.map(|(name, make)| {
            Primitive::function(name, move |n| size(n).map(make).map(Arc::new))
        }),
    ));
    all
}

fn texts() -> Vec<Primitive> {
    let cuts = text::CUTS.map(|(name, cut)| {
        Primitive::function(name, move |text: String, pattern: Sought, place: Place| {
            cut(&text, &pattern, place).map(String::from)
        })
    });
    let slices = text::SLICES.map(|(name, slice)| {
        Primitive::function(name, move |text: String, n| Some(slice(&text, size(n)?).to_owned()))
    });
    let edits = (text::CASES.into_iter().chain(text::EDITS))
        .map(|(name, edit)| Primitive::function(name, move |text: String| edit(&text)));
    let erasures = text::ERASURES.map(|(name, erase)| {
        Primitive::function(name, move |text: String, pattern: Sought| erase(&text, &pattern))
    });
    let paddings = text::PADDINGS.map(|(name, pad)| {
        Primitive::function(name, move |text: String, width, fill: String| {
            pad(&text, size(width)?, &fill)
        })
    });
    let others = [
        Primitive::function("replace", |text: String, pattern: Sought, by: String| {
            text::replace(&text, &pattern, &by)
        }),
        Primitive::function("prefixed", |text: String, prefix: String| {
            text::wrap(&text, &prefix, "")
        }),
        Primitive::function("suffixed", |text: String, suffix: String| {
            text::wrap(&text, "", &suffix)
        }),
        Primitive::new("or-empty", "str -> (str -> str) -> str", |machine, [text, edit]| {
            attempt(machine, edit, text, Value::EMPTY)
        }),
        Primitive::new("or-same", "str -> (str -> str) -> str", |machine, [text, edit]| {
            attempt(machine, edit, text, text)
        }),
    ];
    let rare = edits.chain(erasures).chain(paddings).chain(others);
    weighted(COMMON, cuts.into_iter().chain(slices)).chain(weighted(RARE, rare)).collect()
}

fn lists() -> Vec<Primitive> {
    let owned = |items: Vec<&str>| items.into_iter().map(String::from).collect::<Texts>();
    let makers = [
        Primitive::function("split", move |text: String, by: Sought| {
            owned(text::split(&text, &by))
        }),
        Primitive::function("matches", move |text: String, of: Sought| {
            owned(text::matches(&text, &of))
        }),
        Primitive::new(
            "map",
            "list(str) -> (str -> str) -> list(str)",
            |machine, [items, edit]| {
                let items: Vec<_> = machine.heap.elements(items).collect();
                let edited: Vec<_> =
                    items.iter().map(|&item| machine.call(edit, &[item])).collect();
                machine.heap.list(&edited)
            },
        ),
        // A table is a list of alternating keys and values.
        Primitive::new("entry", "str -> str -> table -> table", |machine, [key, value, rest]| {
            let rest = machine.heap.cons(value, rest);
            machine.heap.cons(key, rest)
        }),
        Primitive::new("no-entries", "table", |_, []| Value::EMPTY),
    ];
    let rearrangements =
        text::REARRANGEMENTS.map(|(name, change)| Primitive::function(name, change));
    let users = [
        Primitive::function("join", |items: Texts, separator: String| {
            text::join(&items, &separator)
        }),
        Primitive::new("lookup", "str -> table -> str", |machine, [sought, table]| {
            let (heap, mut items) = (&machine.heap, machine.heap.elements(table));
            let mut entries = std::iter::from_fn(|| items.next().zip(items.next()));
            entries.find(|&(key, _)| heap.equal(key, sought)).map_or(Value::ERROR, |entry| entry.1)
        }),
    ];
    makers
        .into_iter()
        .chain(weighted(COMMON, rearrangements))
        .chain(weighted(RARE, users))
        .collect()
}

fn conditions() -> Vec<Primitive> {
    let tests = text::TESTS.map(|(name, test)| {
        Primitive::function(name, move |text: String, pattern: Sought| test(&text, &pattern))
    });
    let others = [
        Primitive::function("blank?", |text: String| text.trim().is_empty()),
        Primitive::function("same?", |a: String, b: String| a == b),
        Primitive::function("less?", |Amount(a), Amount(b)| a < b),
    ];
    tests.into_iter().chain(others).collect()
}

fn numbers() -> Vec<Primitive> {
    let readings = number::READINGS.map(|(name, marks)| {
        Primitive::function(name, move |text: String| number::read(&text, marks).map(Amount))
    });
    let operations =
        (number::ARITHMETIC.into_iter().chain(number::ROUNDINGS)).map(|(name, apply)| {
            Primitive::function(name, move |Amount(a), Amount(b)| apply(a, b).map(Amount))
        });
    let measures = [
        Primitive::function("abs", |Amount(n)| Amount(n.abs())),
        Primitive::function("length", |text: String| Amount(text::length(&text).into())),
        Primitive::function("count", |items: Texts| Amount(items.len().into())),
        Primitive::function("total", |items: Texts| number::total(&items).map(Amount)),
    ];
    let notations = number::NOTATIONS.map(|(name, write)| {
        Primitive::function(name, move |Amount(n), places| write(n, size(places)?))
    });
    let writings = [
        Primitive::function("plain", |Amount(n)| number::plain(n)),
        Primitive::function("ordinal", |Amount(n)| number::ordinal(n)),
    ];
    let rare = operations.chain(measures).chain(notations).chain(writings);
    readings.into_iter().chain(weighted(RARE, rare)).collect()
}

fn dates() -> Vec<Primitive> {
    let readings = date::READINGS.map(|(name, read)| {
        Primitive::function(name, move |text: String| read(&text).map(Arc::new))
    });
    let shifts = date::SHIFTS.map(|(name, shift)| {
        Primitive::function(name, move |moment: Arc<Moment>, by: i64| {
            shift(*moment, by).map(Arc::new)
        })
    });
    let landmarks = date::LANDMARKS.map(|(name, find)| {
        Primitive::function(name, move |moment: Arc<Moment>| find(*moment).map(Arc::new))
    });
    let intervals = date::INTERVALS.map(|(name, measure)| {
        Primitive::function(name, move |a: Arc<Moment>, b: Arc<Moment>| measure(*a, *b).map(Amount))
    });
    let parts = PARTS.iter().enumerate().map(|(index, part)| {
        Primitive::function(part.0, move |rest: Arc<Layout>| {
            Arc::new(rest.after(LayoutItem::Part(index)))
        })
    });
    let layouts = [
        Primitive::function("mark", |mark, rest: Arc<Layout>| {
            Arc::new(rest.after(LayoutItem::Mark(mark)))
        }),
        Primitive::function("end", || Arc::new(Layout::default())),
    ];
    let format = Primitive::function("format", |moment: Arc<Moment>, layout: Arc<Layout>| {
        layout.write(*moment)
    });
    (readings.into_iter().chain(layouts))
        .chain(weighted(COMMON, parts.chain([format])))
        .chain(weighted(RARE, shifts.into_iter().chain(landmarks).chain(intervals)))
        .collect()
}

fn weighted(
    weight: f64,
    all: impl IntoIterator<Item = Primitive>,
) -> impl Iterator<Item = Primitive> {
    all.into_iter().map(move |primitive| primitive.with_weight(weight))
}

/// Candidate string constants for the generic searches: the outputs' common prefix and suffix.
fn guess(examples: &[Example]) -> Vec<String> {
    let outputs: Vec<_> = examples.iter().filter_map(|example| example.output.as_str()).collect();
    text::affixes(&outputs).collect()
}

fn size(number: i64) -> Option<usize> {
    number.try_into().ok()
}

/// The result shares the cells of `rest`.
fn concat(machine: &mut Machine<'_>, [first, rest]: [Value; 2]) -> Value {
    let characters: SmallVec<[Value; 32]> = machine.heap.elements(first).collect();
    if !machine.spend(characters.len() / 8) {
        return Value::ERROR;
    }
    characters.iter().rfold(rest, |tail, &head| machine.heap.cons(head, tail))
}

/// Applies `edit` to `text`, and returns `fallback` if that fails.
fn attempt(machine: &mut Machine<'_>, edit: Value, text: Value, fallback: Value) -> Value {
    let result = machine.call(edit, &[text]);
    if result.is_error() && !machine.is_exhausted() { fallback } else { result }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Amount(pub Decimal);

macro_rules! opaque {
    ($($ty:ty: $name:literal),*) => {$(
        impl Opaque for $ty {
            const NAME: &str = $name;

            fn bytes(&self) -> usize {
                4 * size_of::<Self>()
            }
        }
    )*};
}

opaque!(Pattern: "pattern", Amount: "number", Moment: "date", Layout: "layout");

impl Native for Amount {
    fn ty() -> Type {
        Arc::<Self>::ty()
    }

    fn from_value(value: Value, heap: &Heap) -> Self {
        *Arc::<Self>::from_value(value, heap)
    }

    fn into_value(self, machine: &mut Machine<'_>) -> Value {
        Arc::new(self).into_value(machine)
    }
}

impl Native for Place {
    fn ty() -> Type {
        Type::named("place", Vec::new())
    }

    fn from_value(value: Value, _: &Heap) -> Self {
        Self(value.as_int())
    }

    fn into_value(self, _: &mut Machine<'_>) -> Value {
        Value::int(self.0)
    }
}
