//! Helpers of the drawing domains: loop primitives, command lists, and marks as JSON.

use dreamcoder_language::eval::Limits;
use dreamcoder_language::task::{generated, hold_out};
use dreamcoder_language::{Json, Machine, Primitive, TaskSets, Value};
use dreamcoder_search::Domain;
use serde_json::json;

use crate::drawing::Mark;

/// An integer constant for each of `values`, named by its digits.
pub fn numbers(values: std::ops::RangeInclusive<i64>) -> impl Iterator<Item = Primitive> {
    values.map(|number| Primitive::constant(&number.to_string(), number))
}

/// A loop primitive that runs its body for each index in `0..n`, then a continuation of type `ty`.
pub fn counted_loop(name: &str, ty: &str) -> Primitive {
    let ty = format!("int -> (int -> {ty} -> {ty}) -> {ty} -> {ty}");
    Primitive::new(name, &ty, |machine, [count, body, mut rest]| {
        for index in (0..count.as_int()).rev() {
            rest = machine.call(body, &[Value::int(index), rest]);
            if rest.is_error() {
                break;
            }
        }
        rest
    })
}

/// A primitive that puts the commands `before` and `after` around its body.
pub fn bracket(name: &str, ty: &str, [before, after]: [i64; 2]) -> Primitive {
    let ty = format!("({ty} -> {ty}) -> {ty} -> {ty}");
    Primitive::new(name, &ty, move |machine, [body, rest]| {
        let rest = machine.heap.cons(Value::int(after), rest);
        let inside = machine.call(body, &[rest]);
        machine.heap.cons(Value::int(before), inside)
    })
}

/// Prepends the command `code` and its `operands` to the list `rest`.
#[inline]
pub fn command(code: i64, operands: &[Value], rest: Value, machine: &mut Machine<'_>) -> Value {
    let rest = operands.iter().rfold(rest, |rest, &operand| machine.heap.cons(operand, rest));
    machine.heap.cons(Value::int(code), rest)
}

/// Reads the list of at most `most` marks at `output[key]`. Errors show `form` as a mark's syntax.
pub fn read(output: &Json, key: &str, form: &str, most: usize) -> Result<Vec<Mark>, String> {
    let mut fields = output.as_object().into_iter().flatten();
    let listed = fields.find(|(name, _)| name.eq_ignore_ascii_case(key));
    let listed = listed.and_then(|(_, marks)| marks.as_array());
    let listed = listed.ok_or_else(|| format!("expected {{\"{key}\": [{form}, ...]}}"))?;
    if listed.len() > most {
        return Err(format!("it has more than {most} {key}"));
    }
    let mark = |(number, json): (usize, &Json)| {
        let numbers: Option<Vec<_>> =
            json.as_array().and_then(|parts| parts.iter().map(Json::as_f64).collect());
        numbers
            .and_then(|numbers| numbers.try_into().ok())
            .ok_or_else(|| format!("entry {number} of \"{key}\" is not four numbers, {form}"))
    };
    (1..).zip(listed).map(mark).collect()
}

/// The least and the greatest of `values`.
pub fn span(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let empty = [f64::INFINITY, f64::NEG_INFINITY];
    values.into_iter().fold(empty, |[low, high], value| [low.min(value), high.max(value)])
}

/// Sequences two program texts, by substituting `second` for the last `k` in `first`.
pub fn then(first: &str, second: &str) -> String {
    let (before, after) = first.rsplit_once('k').expect("a continuation");
    format!("{before}{second}{after}")
}

/// A task for each `(name, body)`, whose output is what the body draws. Every third is held out.
pub fn tasks(domain: &dyn Domain, programs: Vec<(String, String)>) -> TaskSets {
    let (library, likelihood) = (domain.library().expect("a language"), domain.likelihood());
    let request = likelihood.request().expect("a domain that draws");
    let mut machine = Machine::new(&library, Limits::GENEROUS);
    let tasks = programs.into_iter().map(|(name, body)| {
        let program = library.parse(&format!("(λ (k) {body})")).expect("a program");
        let result = machine.run_on_json(&program, &request, &[]).ok().flatten();
        let output = likelihood.show(json!(result));
        generated(&name, &request.to_string(), [1, 0], || (Vec::new(), output.clone()))
    });
    hold_out(3, tasks)
}
