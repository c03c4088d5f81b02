//! The bundled list tasks, generated from a fixed seed and graded from easy to hard.
//!
//! Most come in families that differ in a number. Every third member of a family is held out, and
//! so is every second task that chains two ideas.

use dreamcoder_language::task::{generated, type_of_values};
use dreamcoder_language::{Json, Random, Task, TaskSets, Type, random};
use rand::RngExt;
use serde_json::json;

const EXAMPLES: usize = 16;
const HELD_OUT: usize = 10;

type Numbers = Vec<i64>;

pub fn generate() -> TaskSets {
    let mut sets = ListTasks { sets: TaskSets::default(), random: random(0, &[]) };
    basics(&mut sets);
    elementwise(&mut sets);
    positions(&mut sets);
    selections(&mut sets);
    chains(&mut sets);
    order(&mut sets);
    sets.sets
}

fn basics(tasks: &mut ListTasks) {
    tasks.train("first", 1, |xs| json!(xs[0]));
    tasks.train("all but the first", 1, |xs| json!(xs[1..]));
    tasks.train("size", 0, |xs| json!(xs.len()));
    tasks.train("total", 0, |xs| json!(total(xs)));
    tasks.train("final", 1, |xs| json!(xs.last()));
    tasks.train("positions", 0, |xs| json!((0..xs.len()).collect::<Vec<_>>()));
    tasks.train("twice over", 0, |xs| json!(xs.repeat(2)));
    tasks.train("backwards", 0, |xs| json!(reversed(xs)));
    tasks.train("greatest", 1, |xs| json!(xs.iter().max()));
    tasks.train("least", 1, |xs| json!(xs.iter().min()));
    tasks.test("first times final", 1, |xs| json!(xs[0] * xs[xs.len() - 1]));
}

fn elementwise(tasks: &mut ListTasks) {
    tasks.train("square each", 0, |xs| json!(each(xs, |x| x * x)));
    tasks.family("raise each by", 1..=6, |_| 0, |k, xs| json!(each(xs, |x| x + k)));
    tasks.family("scale each by", 2..=7, |_| 0, |k, xs| json!(each(xs, |x| x * k)));
    tasks.family("remainders after dividing by", 2..=5, |_| 0, |k, xs| json!(each(xs, |x| x % k)));
    tasks.family("mark those above", 2..=5, |_| 0, |k, xs| json!(each(xs, |x| x > k)));
    tasks.family("cap each at", 2..=7, |_| 0, |k, xs| json!(each(xs, |x| x.min(k))));
}

fn positions(tasks: &mut ListTasks) {
    let longer = |k| k as usize + 1;
    tasks.family("item at", 1..=6, longer, |k, xs| json!(xs[k as usize]));
    tasks.family("skip", 2..=4, longer, |k, xs| json!(xs[k as usize..]));
    tasks.family("keep the first", 2..=7, longer, |k, xs| json!(xs[..k as usize]));
    tasks.family("end with", 0..=5, |_| 0, |k, xs| json!([xs, &[k]].concat()));
    tasks.family("cut the last", 1..=6, longer, |k, xs| json!(xs[..xs.len() - k as usize]));
    tasks.family("turn left by", 1..=6, longer, |k, xs| {
        json!([&xs[k as usize..], &xs[..k as usize]].concat())
    });
}

fn selections(tasks: &mut ListTasks) {
    tasks.train("the primes", 0, |xs| json!(those(xs, is_prime)));
    tasks.train("the squares", 0, |xs| json!(those(xs, is_square)));
    tasks.train("the non-primes", 0, |xs| json!(those(xs, |x| !is_prime(x))));
    tasks.family("those above", 0..=5, |_| 2, |k, xs| json!(those(xs, |x| x > k)));
    tasks.family("those below", 1..=6, |_| 2, |k, xs| json!(those(xs, |x| x < k)));
    tasks.family("without", 0..=5, |_| 3, |k, xs| json!(those(xs, |x| x != k)));
    tasks.family("multiples of", 2..=5, |_| 2, |k, xs| json!(those(xs, |x| x % k == 0)));
    tasks.family("how many are above", 0..=5, |_| 2, |k, xs| json!(those(xs, |x| x > k).len()));
    tasks.family("how many are below", 1..=6, |_| 2, |k, xs| json!(those(xs, |x| x < k).len()));
}

fn chains(tasks: &mut ListTasks) {
    tasks.train("total of the primes", 2, |xs| json!(total(&those(xs, is_prime))));
    tasks.test("total of the even", 2, |xs| json!(total(&those(xs, |x| x % 2 == 0))));
    tasks.train("those above the first", 1, |xs| json!(those(xs, |x| x > xs[0])));
    tasks.test("those below the final", 1, |xs| json!(those(xs, |x| x < xs[xs.len() - 1])));
    tasks.train("without the greatest", 1, |xs| json!(those(xs, |x| x < greatest(xs))));
    tasks.test("distance to the greatest", 1, |xs| json!(each(xs, |x| greatest(xs) - x)));
    tasks.train("the primes backwards", 2, |xs| json!(reversed(&those(xs, is_prime))));
    tasks.test("the odd backwards", 2, |xs| json!(reversed(&those(xs, |x| x % 2 == 1))));
    tasks.train("greatest square", 3, |xs| json!(greatest(&those(xs, is_square))));
    tasks.test("greatest even", 3, |xs| json!(greatest(&those(xs, |x| x % 2 == 0))));
    tasks.train("double the primes", 2, |xs| json!(each(&those(xs, is_prime), |x| 2 * x)));
    tasks.test("square those above 3", 2, |xs| json!(each(&those(xs, |x| x > 3), |x| x * x)));
}

fn order(tasks: &mut ListTasks) {
    tasks.train("rank each", 1, |xs| json!(each(xs, |x| those(xs, |y| y < x).len())));
    tasks.test("count the greater for each", 1, |xs| {
        json!(each(xs, |x| those(xs, |y| y > x).len()))
    });
    tasks.family(
        "in rising order, item",
        1..=3,
        |k| k as usize + 2,
        |k, xs| json!(sorted(xs)[k as usize]),
    );
    tasks.train("in rising order", 0, |xs| json!(sorted(xs)));
    tasks.test("in falling order", 0, |xs| json!(reversed(&sorted(xs))));
}

struct ListTasks {
    sets: TaskSets,
    random: Random,
}

impl ListTasks {
    fn train(&mut self, name: &str, shortest: usize, function: impl Fn(&[i64]) -> Json) {
        let task = self.task(name, shortest, function);
        self.sets.train.push(task);
    }

    fn test(&mut self, name: &str, shortest: usize, function: impl Fn(&[i64]) -> Json) {
        let task = self.task(name, shortest, function);
        self.sets.test.push(task);
    }

    fn family(
        &mut self,
        name: &str,
        numbers: std::ops::RangeInclusive<i64>,
        shortest: impl Fn(i64) -> usize,
        function: impl Fn(i64, &[i64]) -> Json,
    ) {
        for (member, k) in (1..).zip(numbers) {
            let add = if member % 3 == 0 { Self::test } else { Self::train };
            add(self, &format!("{name} {k}"), shortest(k), &|xs: &[i64]| function(k, xs));
        }
    }

    fn task(&mut self, name: &str, shortest: usize, function: impl Fn(&[i64]) -> Json) -> Task {
        let task = generated(name, "list(int) -> t0", [EXAMPLES, HELD_OUT], || {
            let length = self.random.random_range(shortest as u32..shortest as u32 + 7);
            let bound = if self.random.random() { 8 } else { 16 };
            let input: Numbers = (0..length).map(|_| self.random.random_range(0..bound)).collect();
            (vec![json!(input)], function(&input))
        });
        let outputs: Vec<_> = task.examples.iter().map(|example| &example.output).collect();
        let result = type_of_values(&outputs, &Type::int());
        Task { request: Type::function(vec![Type::list(Type::int())], result), ..task }
    }
}

pub fn each<T>(xs: &[i64], function: impl Fn(i64) -> T) -> Vec<T> {
    xs.iter().copied().map(function).collect()
}

pub fn those(xs: &[i64], keep: impl Fn(i64) -> bool) -> Numbers {
    xs.iter().copied().filter(|&x| keep(x)).collect()
}

fn reversed(xs: &[i64]) -> Numbers {
    xs.iter().rev().copied().collect()
}

fn sorted(xs: &[i64]) -> Numbers {
    let mut xs = xs.to_vec();
    xs.sort_unstable();
    xs
}

pub fn total(xs: &[i64]) -> i64 {
    xs.iter().sum()
}

/// 0 for an empty list.
fn greatest(xs: &[i64]) -> i64 {
    xs.iter().copied().fold(0, i64::max)
}

fn is_prime(n: i64) -> bool {
    n > 1 && (2..n).all(|divisor| n % divisor != 0)
}

fn is_square(n: i64) -> bool {
    n.isqrt().pow(2) == n
}
