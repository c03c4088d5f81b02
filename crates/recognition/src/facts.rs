//! What the examples of a task have in common.
//!
//! Each example is tested for the same properties of its flattened values, such as where a piece of
//! the output occurs in the inputs. A result that most examples share is a *fact* of the task, and
//! an input feature of the network, which has to learn which primitives go with which facts. A
//! domain may add facts of its own; a task that is seen as a picture has only those.

use std::collections::{BTreeMap, BTreeSet};

use dreamcoder_language::{Example, Json};
use dreamcoder_search::Domain;

use crate::features::{CHARACTERS, flatten};

/// Facts are hashed to numbers below this.
pub const FACTS: usize = 1024;
/// The share of the examples that must agree.
const MAJORITY: f64 = 0.7;
/// Counts and positions are clamped to this magnitude.
const SMALL: i64 = 8;
const MAX_PIECES: i64 = 4;
/// A sentinel for the position before an input's start or after its end.
const EDGE: i64 = i64::MIN;

/// The facts of `examples`, in rising order.
pub fn of(examples: &[Example], domain: &dyn Domain) -> Vec<u16> {
    let mut poll = Poll::default();
    for example in examples {
        for (property, value) in BTreeSet::from_iter(domain.facts(example)) {
            poll.check(property, [value], true);
        }
        if domain.painter().is_none() {
            poll.values(example);
        }
    }
    poll.facts(examples.len())
}

/// The examples' values for each hashed property. `None` is a failed check, which makes no fact.
#[derive(Default)]
struct Poll(BTreeMap<u64, Vec<Option<i64>>>);

impl Poll {
    fn values(&mut self, example: &Example) {
        let flat = |json| {
            let mut values = Vec::new();
            flatten(json, &mut values);
            values
        };
        let inputs: Vec<_> = example.inputs.iter().map(flat).collect();
        let (input, output) = (inputs.concat(), flat(&example.output));
        self.answer("inputs", [], inputs.len() as i64);
        self.symbols(&input, &output);
        self.places(&input, &output);
        match example.output {
            Json::Bool(_) | Json::Number(_) => {
                output.iter().for_each(|&result| self.measures(&input, result))
            }
            _ => {
                self.pieces(&inputs, &output);
                self.elements(&input, &output);
            }
        }
    }

    /// Facts about the lengths, and about which symbols the output adds or removes.
    fn symbols(&mut self, input: &[i64], output: &[i64]) {
        let (before, after) = (input.len() as i64, output.len() as i64);
        self.answer("length", [], small(after));
        self.answer("growth", [], small(after - before));
        self.answer("direction", [], (after - before).signum());
        self.ask("factor", [], (after.checked_rem(before) == Some(0)).then(|| after / before));
        self.check("sorted", [], output.is_sorted());
        let mut symbols: Vec<_> = input.iter().chain(output).map(|&x| symbol(x)).collect();
        symbols.sort_unstable();
        symbols.dedup();
        for kind in symbols {
            let [given, wanted] = [input, output]
                .map(|values| values.iter().filter(|&&x| symbol(x) == kind).count() as i64);
            let signs = [given, wanted, wanted - given].map(i64::signum);
            self.answer("fate", [kind], 9 * signs[0] + 3 * signs[1] + signs[2]);
            self.answer("copies", [kind], small(wanted - given));
        }
    }

    /// Facts about the output's first, second and last values, and where the input has them.
    fn places(&mut self, input: &[i64], output: &[i64]) {
        for to in [0, 1, -1] {
            let Some(wanted) = at(output, to) else { continue };
            self.answer("value", [to], symbol(wanted));
            for from in -SMALL..SMALL {
                if let Some(given) = at(input, from) {
                    self.check("place", [to, from], given == wanted);
                }
            }
        }
    }

    /// Greedily cuts the output into the longest runs of the inputs, and notes their context there.
    fn pieces(&mut self, inputs: &[Vec<i64>], mut output: &[i64]) {
        let mut number = 0;
        while let [first, ..] = *output
            && number < MAX_PIECES
        {
            let starts = (0..).zip(inputs).flat_map(|(source, input)| {
                (0..input.len()).map(move |start| (source, input.split_at(start)))
            });
            let runs = starts.map(|(source, (before, rest))| {
                let length = rest.iter().zip(output).take_while(|(a, b)| a == b).count();
                (length, source, before, rest)
            });
            let longest = runs.min_by_key(|run| std::cmp::Reverse(run.0)).filter(|run| run.0 > 0);
            // A lone punctuation mark is more likely a constant than a copy from the input.
            let longest = longest.filter(|run| run.0 > 1 || !is_mark(first));
            let Some((length, source, before, rest)) = longest else {
                if is_mark(first) || first < CHARACTERS {
                    self.answer("written", [number], symbol(first));
                    self.check("writes", [symbol(first)], true);
                    number += 1;
                }
                output = &output[1..];
                continue;
            };
            let (piece, after) = rest.split_at(length);
            let [left, right] =
                [before.last(), after.first()].map(|x| x.map_or(EDGE, |&x| symbol(x)));
            let count =
                |values: &[i64], kind| values.iter().filter(|&&x| symbol(x) == kind).count() as i64;
            self.answer("source", [number], source);
            self.answer("size", [number], small(length as i64));
            self.answer("skipped", [number], small(before.len() as i64));
            self.answer("left out", [number], small(after.len() as i64));
            self.answer("left", [number], left);
            self.answer("right", [number], right);
            self.answer("edges", [number], 2 * i64::from(left == EDGE) + i64::from(right == EDGE));
            self.answer("field", [number], small(count(before, left)));
            self.answer("spans", [number], small(count(piece, left) + count(piece, right)));
            self.check("same sides", [number], left == right);
            self.check("borders", [left], true);
            self.check("borders", [right], true);
            (output, number) = (&output[length..], number + 1);
        }
        self.answer("pieces", [], number);
    }

    /// Facts about each element's image, when the output is a map or a filter of the input.
    fn elements(&mut self, input: &[i64], output: &[i64]) {
        let mut rest = output.iter().peekable();
        let kept: Vec<i64> = input.iter().map(|x| rest.next_if_eq(&x).is_some().into()).collect();
        let is_selection = rest.peek().is_none();
        self.check("selection", [], is_selection);
        let results = if is_selection { &kept } else { output };
        if results.len() != input.len() || input.iter().any(|x| x.unsigned_abs() > 1 << 30) {
            return;
        }
        let holds =
            |law: &dyn Fn(i64) -> i64| input.iter().zip(results).all(|(&x, &y)| law(x) == y);
        for k in -2..SMALL {
            self.check("plus", [k], holds(&|x| x + k));
            self.check("times", [k], holds(&|x| x * k));
            self.check("above", [k], holds(&|x| (x > k).into()));
            self.check("up to", [k], holds(&|x| (x <= k).into()));
            self.check("equal", [k], holds(&|x| (x == k).into()));
            self.check("unequal", [k], holds(&|x| (x != k).into()));
            if k > 1 {
                self.check("remainder", [k], holds(&|x| x % k));
                self.check("multiple", [k], holds(&|x| (x % k == 0).into()));
            }
        }
        for (&x, &y) in input.iter().zip(results).filter(|(x, _)| (0..SMALL).contains(*x)) {
            self.answer("image", [x], small(y));
        }
    }

    /// Facts that compare a scalar `result` with the input's length, sum, ranks and counts.
    fn measures(&mut self, input: &[i64], result: i64) {
        let mut sorted = input.to_vec();
        sorted.sort_unstable();
        let total = input.iter().fold(0, |total: i64, &x| total.wrapping_add(x));
        self.answer("beside the length", [], small(result.wrapping_sub(input.len() as i64)));
        self.answer("beside the total", [], small(result.wrapping_sub(total)));
        for k in -SMALL..SMALL {
            if let Some(ranked) = at(&sorted, k) {
                self.check("rank", [k], ranked == result);
            }
        }
        for k in 0..SMALL {
            let count = input.iter().filter(|&&x| x == k).count() as i64;
            self.check("count", [k], count == result);
            self.check("has", [k], count.min(1) == result);
        }
    }

    fn answer<const N: usize>(&mut self, question: &str, about: [i64; N], answer: i64) {
        self.ask(question, about, Some(answer));
    }

    fn check<const N: usize>(&mut self, question: &str, about: [i64; N], holds: bool) {
        self.ask(question, about, holds.then_some(0));
    }

    fn ask<const N: usize>(&mut self, question: &str, about: [i64; N], answer: Option<i64>) {
        let key = question.bytes().map(i64::from).chain(about).fold(0, mix);
        self.0.entry(key).or_default().push(answer);
    }

    fn facts(self, examples: usize) -> Vec<u16> {
        let fact = |(question, mut answers): (u64, Vec<Option<i64>>)| {
            answers.sort_unstable();
            let same = answers.chunk_by(|a, b| a == b).max_by_key(|same| same.len())?;
            let is_agreed =
                same.len() as f64 >= MAJORITY * answers.len() as f64 && 2 * same.len() >= examples;
            Some((mix(question, same[0].filter(|_| is_agreed)?) >> 48) as u16 % FACTS as u16)
        };
        let mut facts: Vec<_> = self.0.into_iter().filter_map(fact).collect();
        facts.sort_unstable();
        facts.dedup();
        facts
    }
}

/// The value at `place`, which counts from the end if it is negative.
fn at(values: &[i64], place: i64) -> Option<i64> {
    let position = if place < 0 { values.len() as i64 + place } else { place };
    values.get(usize::try_from(position).ok()?).copied()
}

fn small(number: i64) -> i64 {
    number.clamp(-SMALL, SMALL)
}

/// The class of a value: itself for punctuation or a small number; one for all letters and digits.
fn symbol(value: i64) -> i64 {
    match value {
        _ if is_mark(value) => value,
        CHARACTERS.. => CHARACTERS + 'a' as i64,
        _ => value.clamp(-1, SMALL),
    }
}

fn is_mark(value: i64) -> bool {
    let code = value.checked_sub(CHARACTERS).and_then(|code| u32::try_from(code).ok());
    code.and_then(char::from_u32).is_some_and(|c| !c.is_alphanumeric())
}

/// Stored networks depend on this hash, so it is spelled out.
fn mix(hash: u64, value: i64) -> u64 {
    (hash.rotate_left(23) ^ value as u64).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

#[cfg(test)]
mod tests {
    use dreamcoder_domains::List;
    use serde_json::json;

    use super::*;

    fn facts(pairs: [(Json, Json); 2]) -> Vec<u16> {
        of(&pairs.map(|(input, output)| Example { inputs: vec![input], output }), &List)
    }

    #[test]
    fn the_numbers_are_those_that_stored_networks_know() {
        let tasks = [
            [(json!("ab-cd e"), json!("cd.")), (json!("f-gh ij"), json!("gh."))],
            [(json!([1, 4, 2]), json!([4, 2])), (json!([6, 3]), json!([6]))],
            [(json!([5, 3, 9]), json!(9)), (json!([2, 1]), json!(2))],
        ];
        let digest = |pairs| facts(pairs).into_iter().map(i64::from).fold(0, mix);
        assert_eq!(
            tasks.map(digest),
            [5341028480222956879, 3054572309455835801, 11917066375561636655]
        );
    }

    #[test]
    fn no_number_is_too_large() {
        for output in [json!(i64::MIN), json!([i64::MIN, 1]), json!([1]), json!(true), json!("")] {
            let pair = |input: Json| (input, output.clone());
            assert!(!facts([pair(json!([i64::MAX, i64::MIN])), pair(json!([]))]).is_empty());
        }
    }
}
