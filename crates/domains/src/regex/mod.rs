//! Probabilistic regular expressions that explain columns of strings.
//!
//! A value of type `pregex` is a list of items, which each primitive adds to the front of. An item
//! is a character's code, a class, or a list: an operator and its bodies.

mod chain;
mod fragments;
mod matcher;
mod pareto;
mod parse;
mod pattern;
mod tasks;

use std::sync::Arc;

use dreamcoder_language::eval::{Hole, Limits};
use dreamcoder_language::task::Obstacle;
use dreamcoder_language::{
    Example, Json, Likelihood, Machine, OutputModel, OutputScorer, Primitive, Random, Task,
    TaskSets, Term, Type, Value, random,
};
use dreamcoder_search::{Domain, Portfolio, Tuning};

use crate::paper::Paper;
use matcher::ObservedStrings;
use pattern::{CLASSES, Operator, RegexPattern};

pub use parse::Parser;

const FRAGMENT: &str = "pregex -> pregex";
/// The probabilities of longer strings could underflow an `f64`.
const MAX_LENGTH: usize = 200;
/// The most parts of a pattern, and the work of matching each against a string.
const MAX_PARTS: usize = 100_000;
const PART_WORK: u64 = 500;
const IMAGINED: usize = 4;

/// Each symbol and its name, as in the original DreamCoder, which swaps the two parentheses' names.
const SYMBOLS: &str = "#hash !bang \"double_quote $dollar %percent &ampersand 'single_quote )left_paren \
    (right_paren *astrisk +plus ,comma -dash .period /slash :colon ;semicolon <less_than =equal \
    >greater_than ?question_mark @at [left_bracket \\backslash ]right_bracket ^carrot _underscore \
    `backtick |bar {left_brace }right_brace ~tilde";

/// The domain of generative text models.
pub struct Regex;

impl Domain for Regex {
    fn name(&self) -> &str {
        "regex"
    }

    fn primitives(&self) -> Vec<Primitive> {
        let plain = ('0'..='9').chain('a'..='z').chain('A'..='Z').map(|c| (c, c.to_string()));
        let symbols = SYMBOLS
            .split(' ')
            .chain([" space", "\ttab"])
            .map(|entry| (char::from(entry.as_bytes()[0]), entry[1..].to_owned()));
        let characters = plain.chain(symbols).map(|(c, name)| (format!("string_{name}"), c as i64));
        let classes = classes().take(CLASSES.len() - 1);
        let constant = Primitive::with_hole(
            "r_const",
            FRAGMENT,
            Hole::Constant { nats_per_character: 96f64.ln(), guess },
            |machine, [text, rest]| {
                let characters: Vec<_> = machine.heap.elements(text).map(Value::as_char).collect();
                characters
                    .into_iter()
                    .rfold(rest, |rest, c| machine.heap.cons(Value::int(c as i64), rest))
            },
        );
        let one = format!("({FRAGMENT}) -> {FRAGMENT}");
        let operators = [
            Primitive::new("r_kleene", &one, |machine, [body, rest]| {
                group(Operator::Star, &[body], rest, machine)
            }),
            Primitive::new("r_maybe", &one, |machine, [body, rest]| {
                group(Operator::Maybe, &[body], rest, machine)
            }),
            Primitive::new("r_alt", &format!("({FRAGMENT}) -> {one}"), |machine, [a, b, rest]| {
                group(Operator::Either, &[a, b], rest, machine)
            }),
        ];
        let items = characters
            .chain(classes)
            .map(item)
            .chain([constant])
            .map(|primitive| primitive.with_weight(0.005));
        items.chain(operators.map(|primitive| primitive.with_weight(0.1))).collect()
    }

    fn likelihood(&self) -> Likelihood {
        Likelihood::Custom(Arc::new(Self))
    }

    /// As in the paper, a prediction mixes ten programs, so the runners-up need more time.
    fn portfolio(&self) -> Portfolio {
        let mut portfolio = Portfolio::of(chain::ChainSearch::default());
        (portfolio.stopping.test_width, portfolio.stopping.test_work) = (10, 5);
        portfolio
    }

    fn continuation(&self) -> Option<Type> {
        Some(Type::named("pregex", Vec::new()))
    }

    fn tuning(&self) -> Tuning {
        Tuning { has_bigrams: false, ..Tuning::default() }
    }

    fn describe(&self, program: &Term, request: &Type) -> Option<String> {
        let library = self.library().ok()?;
        let pattern = RegexPattern::read(
            &Machine::new(&library, Limits::GENEROUS).run_on_json(program, request, &[]).ok()??,
        )?;
        let random = &mut random(0, &[]);
        let imagined: Vec<_> =
            (0..IMAGINED).map(|_| Json::from(pattern.sample(random)).to_string()).collect();
        Some(format!("{pattern}   as in {}", imagined.join(", ")))
    }

    fn bundled_tasks(&self) -> TaskSets {
        tasks::generate()
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(Paper::of(Self)))
    }
}

impl OutputModel for Regex {
    fn request(&self) -> Type {
        FRAGMENT.parse().expect("a type")
    }

    fn check(&self, output: &Json) -> Result<(), String> {
        let length = output.as_str().ok_or("expected a string")?.chars().count();
        if length > MAX_LENGTH {
            Err(format!("it is longer than {MAX_LENGTH} characters"))
        } else {
            Ok(())
        }
    }

    fn obstacle(&self, task: &Task, constants: &[String]) -> Option<Obstacle> {
        let is_foreign = |&c: &char| {
            CLASSES[0].probability(c) == 0.0
                && !constants.iter().any(|constant| constant.contains(c))
        };
        (1..).zip(task.outputs()).find_map(|(number, output)| {
            Some(Obstacle::Foreign(number, output.as_str()?.chars().find(is_foreign)?.into()))
        })
    }

    fn scorer(&self, output: &Json) -> OutputScorer {
        let (strings, ty) = (ObservedStrings::new(output.as_str().into_iter()), self.request());
        Box::new(move |result, heap, work| {
            *work += PART_WORK * (1 + heap.elements(result).count() as u64);
            strings.explain(&heap.write(result, ty.result(), MAX_PARTS)?)
        })
    }

    fn sample(&self, result: &Json, random: &mut Random) -> Option<Json> {
        Some(RegexPattern::read(result)?.sample(random).into())
            .filter(|text| self.check(text).is_ok())
    }

    fn show(&self, result: &Json) -> Json {
        RegexPattern::read(result).map(|pattern| pattern.to_string()).into()
    }

    fn fallback(&self) -> Option<&str> {
        Some("(lambda (r_kleene (lambda (r_dot $0)) $0))")
    }
}

/// `r_w` and `r_plus`, which the original's `strConst` language adds to the paper's primitives.
pub fn word_and_plus() -> impl Iterator<Item = Primitive> {
    let plus = Primitive::new(
        "r_plus",
        &format!("({FRAGMENT}) -> {FRAGMENT}"),
        |machine, [body, rest]| {
            let more = group(Operator::Star, &[body], rest, machine);
            machine.call(body, &[more])
        },
    );
    classes().last().map(item).into_iter().chain([plus])
}

/// The primitive name and item code of each character class.
fn classes() -> impl Iterator<Item = (String, i64)> {
    (1..).zip(CLASSES).map(|(number, class)| (format!("r_{}", class.name), -number))
}

fn item((name, code): (String, i64)) -> Primitive {
    Primitive::new(&name, FRAGMENT, move |machine, [rest]| {
        machine.heap.cons(Value::int(code), rest)
    })
}

/// Prepends to `rest` the item for `operator`, with each of `bodies` applied to the empty regex.
fn group(operator: Operator, bodies: &[Value], rest: Value, machine: &mut Machine<'_>) -> Value {
    let bodies = bodies.iter().map(|&body| machine.call(body, &[Value::EMPTY]));
    let parts: Vec<_> = [Value::int(operator as i64)].into_iter().chain(bodies).collect();
    let item = machine.heap.list(&parts);
    machine.heap.cons(item, rest)
}

/// The longest substring of the first string that the next three have too.
fn guess(examples: &[Example]) -> Vec<String> {
    let strings: Vec<_> =
        examples.iter().take(4).filter_map(|example| example.output.as_str()).collect();
    let Some((first, others)) = strings.split_first() else { return Vec::new() };
    let longest_from = |(start, _): (usize, char)| {
        let prefixes =
            first[start..].char_indices().map(|(at, c)| &first[start..start + at + c.len_utf8()]);
        prefixes.take_while(|prefix| others.iter().all(|other| other.contains(prefix))).last()
    };
    first
        .char_indices()
        .rev()
        .filter_map(longest_from)
        .max_by_key(|shared| shared.chars().count())
        .map(String::from)
        .into_iter()
        .collect()
}
