//! The price of a literal: its description length in nats, which depends on its context.

use dreamcoder_language::Term;

use super::ops::pattern::{Class, Pattern, is_alphanumeric, is_digit};
use super::ops::text::{common_prefix, matches};

/// The price per character of a literal that is spelled out, by the kind of character.
const SPACE: f64 = 0.5;
const SYMBOL: f64 = 1.2;
const ALPHANUMERIC: f64 = 2.6;
/// The price of a word that could be copied from the inputs, divided by the examples that show it.
const COINCIDENCE: f64 = 12.0;
/// The price of a pattern's text: once if it has a letter or digit, and per character.
const KEYWORD: f64 = 2.5;
const PICKED: f64 = 0.2;
/// The price per character of a number: `DIGIT` for 2 to 9, and `ROUND` for any other.
const ROUND: f64 = 0.6;
const DIGIT: f64 = 1.8;

/// The parent name for a `replace` of a `word`, whose new text is often a variant and costs half.
pub const REWORDING: &str = "rewording";

/// The price of `text` as an argument of the primitive called `parent`, in a task with these
/// `examples`: inputs, and their output.
pub fn price<'a>(
    parent: &str,
    text: &str,
    examples: impl Iterator<Item = (&'a [&'a str], &'a str)> + Clone,
) -> f64 {
    let each = |price: fn(char) -> f64| text.chars().map(price).sum::<f64>();
    match parent {
        "text" | "word" | "any-of" | "word-with" | "pad-left" | "pad-right" => {
            each(|_| PICKED) + if text.contains(is_alphanumeric) { KEYWORD } else { 0.0 }
        }
        "int" | "number" => each(|c| if ('2'..='9').contains(&c) { DIGIT } else { ROUND }),
        "entry" | REWORDING => written(text) / 2.0,
        _ => {
            let words = matches(text, &Pattern::Class(Class::Humps));
            let coincidence = |word: &str| {
                let word = word.to_lowercase();
                let mut showing = examples.clone().filter(|(_, output)| output.contains(text));
                let count = showing
                    .try_fold(0, |count, (inputs, _)| echoes(&word, inputs).then_some(count + 1));
                count.filter(|&count| count > 0).map_or(0.0, |count| COINCIDENCE / f64::from(count))
            };
            written(text) + words.into_iter().map(coincidence).sum::<f64>()
        }
    }
}

/// The price of spelling out `text` character by character.
pub fn written(text: &str) -> f64 {
    let price = |c| match c {
        ' ' => SPACE,
        c if is_alphanumeric(c) => ALPHANUMERIC,
        _ => SYMBOL,
    };
    text.chars().map(price).sum()
}

/// Calls `visit` on each literal of `term`, which has no inventions, with the name of its parent.
pub fn for_each_literal(term: &Term, parent: &str, visit: &mut impl FnMut(&str, &str)) {
    match term.strip_lambdas().1.spine() {
        (Term::Primitive(primitive), _) if let Some((_, text)) = primitive.literal() => {
            visit(parent, text.as_str().unwrap_or_default())
        }
        (head, arguments) => {
            let name = match (name(head), arguments) {
                ("replace", [_, pattern, _]) if name(pattern) == "word" => REWORDING,
                (name, _) => name,
            };
            arguments.iter().for_each(|argument| for_each_literal(argument, name, visit));
        }
    }
}

fn name(term: &Term) -> &str {
    if let Term::Primitive(primitive) = term.spine().0 { primitive.name() } else { "" }
}

/// Whether the lowercase `word` could come from the `inputs`: it is part of one of their words,
/// contains one, or is a concatenation of their prefixes.
fn echoes(word: &str, inputs: &[&str]) -> bool {
    let parts = inputs.iter().flat_map(|input| matches(input, &Pattern::Class(Class::Humps)));
    let parts: Vec<_> = parts.take(100).map(str::to_lowercase).collect();
    let is_number = word.starts_with(is_digit);
    let is_echo = |part: &String| {
        part.trim_start_matches('0') == word.trim_start_matches('0')
            || part.len() > 2 && word.contains(part)
            || word.len() > if is_number { 1 } else { 2 } && part.contains(word)
            || word.len() > 1 && part.ends_with(word)
    };
    let mut rest = word;
    for _ in 0..if is_number { 1 } else { 3 } {
        let beginnings = parts.iter().map(|part| common_prefix(&[rest, part]).len());
        rest = &rest[beginnings.max().unwrap_or(0)..];
    }
    rest.is_empty() || parts.iter().any(is_echo)
}
