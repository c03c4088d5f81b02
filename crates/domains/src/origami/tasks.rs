//! The bundled origami tasks, from a fixed seed. Test tasks combine the training tasks' ideas.

use dreamcoder_language::task::generated;
use dreamcoder_language::{Json, Random, Task, TaskSets, random};
use rand::RngExt;
use serde_json::json;

use crate::list::tasks::{each, those, total};

const CASES: [usize; 2] = [12, 8];
const INTS: &str = "list(int) -> list(int)";

pub fn generate() -> TaskSets {
    let random = &mut random(0, &[]);
    let train = vec![
        on_list("count", "list(int) -> int", random, |xs| json!(xs.len())),
        on_list("total", "list(int) -> int", random, |xs| json!(total(xs))),
        on_list("alternating total", "list(int) -> int", random, |xs| {
            json!(xs.iter().rfold(0, |rest, x| x - rest))
        }),
        on_list("one less each", INTS, random, |xs| json!(each(xs, |x| x - 1))),
        on_list("twice each", INTS, random, |xs| json!(each(xs, |x| 2 * x))),
        on_list("one minus each", INTS, random, |xs| json!(each(xs, |x| 1 - x))),
        on_list("mark the zeros", "list(int) -> list(bool)", random, |xs| {
            json!(each(xs, |x| x == 0))
        }),
        on_list("end with one", INTS, random, |xs| json!([xs, &[1]].concat())),
        on_list("twice over", INTS, random, |xs| json!(xs.repeat(2))),
        on_list("zero after each", INTS, random, |xs| json!(each(xs, |x| [x, 0]).concat())),
        on_list("the positive", INTS, random, |xs| json!(those(xs, |x| x > 0))),
        on_list("all but the ones", INTS, random, |xs| json!(those(xs, |x| x != 1))),
        on_list("add the count", INTS, random, |xs| json!(each(xs, |x| x + xs.len() as i64))),
        on_lists("first of each", "list(list(int)) -> list(int)", random, |lists| {
            json!(lists.iter().map(|xs| xs[0]).collect::<Vec<_>>())
        }),
        on_lists("total of each", "list(list(int)) -> list(int)", random, |lists| {
            json!(lists.iter().map(|xs| total(xs)).collect::<Vec<_>>())
        }),
        on_number("down to one", "int -> list(int)", random, |n| {
            json!((1..=n).rev().collect::<Vec<_>>())
        }),
        on_number("up from one", "int -> list(int)", random, |n| {
            json!((1..=n).collect::<Vec<_>>())
        }),
        on_number("so many zeros", "int -> list(int)", random, |n| json!(vec![0; n as usize])),
        on_number("n copies of n", "int -> list(int)", random, |n| json!(vec![n; n as usize])),
        on_number("triangle number", "int -> int", random, |n| json!(n * (n + 1) / 2)),
    ];
    let test = vec![
        on_list("those above one", INTS, random, |xs| json!(those(xs, |x| x > 1))),
        on_list("three times each, plus one", INTS, random, |xs| json!(each(xs, |x| 3 * x + 1))),
        on_list("add the total", INTS, random, |xs| json!(each(xs, |x| x + total(xs)))),
        on_list("count the positive", "list(int) -> int", random, |xs| {
            json!(those(xs, |x| x > 0).len())
        }),
        on_list("backwards", INTS, random, |xs| json!(xs.iter().rev().collect::<Vec<_>>())),
        on_list("count down from the count", INTS, random, |xs| {
            json!((1..=xs.len()).rev().collect::<Vec<_>>())
        }),
        on_lists("total of all", "list(list(int)) -> int", random, |lists| {
            json!(total(&lists.concat()))
        }),
        on_lists("join", "list(list(int)) -> list(int)", random, |lists| json!(lists.concat())),
        on_lists("count of each", "list(list(int)) -> list(int)", random, |lists| {
            json!(lists.iter().map(Vec::len).collect::<Vec<_>>())
        }),
        on_number("even numbers", "int -> list(int)", random, |n| {
            json!((1..=n).map(|x| 2 * x).collect::<Vec<_>>())
        }),
    ];
    TaskSets { train, test }
}

fn on_list(name: &str, ty: &str, random: &mut Random, function: impl Fn(&[i64]) -> Json) -> Task {
    generated(name, ty, CASES, || {
        let xs = numbers(0, random);
        (vec![json!(xs)], function(&xs))
    })
}

fn on_lists(
    name: &str,
    ty: &str,
    random: &mut Random,
    function: impl Fn(&[Vec<i64>]) -> Json,
) -> Task {
    generated(name, ty, CASES, || {
        let lists: Vec<_> = (0..random.random_range(1..5)).map(|_| numbers(1, random)).collect();
        (vec![json!(lists)], function(&lists))
    })
}

fn on_number(name: &str, ty: &str, random: &mut Random, function: impl Fn(i64) -> Json) -> Task {
    generated(name, ty, CASES, || {
        let n = random.random_range(0..12);
        (vec![json!(n)], function(n))
    })
}

fn numbers(least: usize, random: &mut Random) -> Vec<i64> {
    (0..random.random_range(least..7)).map(|_| random.random_range(0..6)).collect()
}
