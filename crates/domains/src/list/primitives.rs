//! The 22 list primitives. Arithmetic fails where it overflows.

use dreamcoder_language::eval::inverses::{
    addend, factor, minuend, position, range_end, subtrahend,
};
use dreamcoder_language::{Machine, Primitive, Value};
use smallvec::SmallVec;

type Elements = SmallVec<[Value; 32]>;

/// Whether each small number is prime. The paper's `is-prime` knows no others.
const PRIMES: [bool; 200] = {
    let (mut primes, mut n) = ([true; 200], 0);
    while n < primes.len() {
        let mut divisor = 2;
        while divisor < n && n % divisor != 0 {
            divisor += 1;
        }
        primes[n] = divisor == n;
        n += 1;
    }
    primes
};

/// Counting, branching and the functions on lists.
pub fn core() -> Vec<Primitive> {
    vec![
        Primitive::constant("0", 0),
        Primitive::constant("1", 1),
        // Integers have 63 bits, so sums and differences cannot wrap an `i64`.
        sum(i64::wrapping_add),
        difference(i64::wrapping_sub),
        Primitive::conditional("if"),
        Primitive::new("empty", "list(t0)", |_, []| Value::EMPTY),
        Primitive::new("cons", "t0 -> list(t0) -> list(t0)", |m, [x, xs]| m.heap.cons(x, xs)),
        Primitive::new("car", "list(t0) -> t0", |m, [xs]| m.heap.split(xs).0),
        Primitive::new("cdr", "list(t0) -> list(t0)", |m, [xs]| m.heap.split(xs).1),
        Primitive::new("empty?", "list(t0) -> bool", |_, [xs]| Value::bool(xs == Value::EMPTY)),
        Primitive::new("length", "list(t0) -> int", length),
        Primitive::new("index", "int -> list(t0) -> t0", index).with_inverse(0, position),
        Primitive::new("range", "int -> list(int)", range).with_inverse(0, range_end),
        Primitive::new("map", "(t0 -> t1) -> list(t0) -> list(t1)", map),
        Primitive::new("fold", "list(t0) -> t1 -> (t0 -> t1 -> t1) -> t1", fold),
        Primitive::new(
            "unfold",
            "t0 -> (t0 -> bool) -> (t0 -> t1) -> (t0 -> t0) -> list(t1)",
            unfold,
        ),
    ]
}

/// Products, remainders and tests on numbers.
pub fn numeric() -> Vec<Primitive> {
    vec![
        product(saturating_product),
        Primitive::function("mod", i64::checked_rem),
        Primitive::function("gt?", |a: i64, b: i64| a > b),
        Primitive::function("eq?", |a: i64, b: i64| a == b),
        Primitive::function("is-prime", |n: i64| {
            small_prime(n)
                .unwrap_or_else(|| u64::try_from(n).is_ok_and(|n| machine_prime::is_prime(n)))
        }),
        Primitive::function("is-square", |n: i64| n.checked_isqrt().map(|root| root * root == n)),
    ]
}

/// The primitives that differ in the paper: its arithmetic wraps, and its primes end at 199.
pub fn of_the_paper() -> Vec<Primitive> {
    let wrapped = |number| Value::int(number).as_int();
    vec![
        sum(move |a, b| wrapped(a.wrapping_add(b))),
        difference(move |a, b| wrapped(a.wrapping_sub(b))),
        product(move |a, b| wrapped(a.wrapping_mul(b))),
        Primitive::function("is-prime", |n: i64| small_prime(n) == Some(true)),
    ]
}

fn sum(add: impl Fn(i64, i64) -> i64 + Send + Sync + 'static) -> Primitive {
    Primitive::function("+", add).with_inverse(1, addend)
}

fn difference(subtract: impl Fn(i64, i64) -> i64 + Send + Sync + 'static) -> Primitive {
    Primitive::function("-", subtract).with_inverse(0, minuend).with_inverse(1, subtrahend)
}

fn product(multiply: impl Fn(i64, i64) -> i64 + Send + Sync + 'static) -> Primitive {
    Primitive::function("*", multiply).with_inverse(1, factor)
}

/// The product, or some number beyond 63 bits on overflow. Unlike `checked_mul`, this vectorises.
#[inline]
fn saturating_product(a: i64, b: i64) -> i64 {
    const BETWEEN_63_AND_64_BITS: f64 = 7e18;
    if (a as f64 * b as f64).abs() < BETWEEN_63_AND_64_BITS { a.wrapping_mul(b) } else { i64::MAX }
}

#[inline]
fn small_prime(number: i64) -> Option<bool> {
    PRIMES.get(usize::try_from(number).ok()?).copied()
}

fn length(machine: &mut Machine<'_>, [list]: [Value; 1]) -> Value {
    let length = machine.heap.elements(list).count();
    if machine.spend(length / 4) { Value::int(length as i64) } else { Value::ERROR }
}

fn index(machine: &mut Machine<'_>, [position, list]: [Value; 2]) -> Value {
    let Ok(position) = usize::try_from(position.as_int()) else { return Value::ERROR };
    let (visited, element) =
        machine.heap.elements(list).enumerate().take(position + 1).last().unzip();
    let found = machine.spend(visited.unwrap_or(0) / 4) && visited == Some(position);
    element.filter(|_| found).unwrap_or(Value::ERROR)
}

fn range(machine: &mut Machine<'_>, [end]: [Value; 1]) -> Value {
    let end = end.as_int().max(0);
    if end as usize > machine.limits().length || !machine.spend(end as usize / 2) {
        return Value::ERROR;
    }
    (0..end).rev().fold(Value::EMPTY, |rest, n| machine.heap.cons(Value::int(n), rest))
}

fn map(machine: &mut Machine<'_>, [function, mut list]: [Value; 2]) -> Value {
    let mut results = Elements::new();
    while list != Value::EMPTY {
        let (element, rest) = machine.heap.split(list);
        let result = machine.call(function, &[element]);
        if result.is_error() || rest.is_error() {
            return Value::ERROR;
        }
        results.push(result);
        list = rest;
    }
    machine.heap.list(&results)
}

fn fold(machine: &mut Machine<'_>, [list, mut total, function]: [Value; 3]) -> Value {
    let mut elements = Elements::new();
    // `extend` is measurably slower on lists this short.
    machine.heap.elements(list).for_each(|element| elements.push(element));
    for (left, &element) in elements.iter().enumerate().rev() {
        total = machine.call(function, &[element, total]);
        if total.is_error() {
            machine.spend(left / 4);
            break;
        }
    }
    total
}

fn unfold(machine: &mut Machine<'_>, [mut seed, stop, emit, next]: [Value; 4]) -> Value {
    let mut results = Elements::new();
    loop {
        match machine.call(stop, &[seed]) {
            Value::ERROR => return Value::ERROR,
            done if done.as_bool() => return machine.heap.list(&results),
            _ => {}
        }
        let (result, following) = (machine.call(emit, &[seed]), machine.call(next, &[seed]));
        let never_ends = following == seed || results.len() == machine.limits().length;
        if result.is_error() || following.is_error() || never_ends {
            return Value::ERROR;
        }
        results.push(result);
        seed = following;
    }
}
