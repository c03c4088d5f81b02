//! Model-written list tasks, in other styles than the paper's: few examples, larger and negative
//! numbers, second inputs, and chains of several steps.

use std::ops::Range;

use anyhow::Result;
use dreamcoder::{Json, Likelihood, Task, parse_tasks};
use dreamcoder_language::random;
use rand::RngExt;
use serde_json::json;

const HELD_OUT: usize = 10;

type Numbers = Vec<i64>;
/// From a list and a small number, which only some tasks are given. `None` rules an input out.
type Function = fn(&[i64], usize) -> Option<Json>;

/// How a group of tasks draws its examples.
struct Style {
    examples: usize,
    values: Range<i64>,
    lengths: Range<u32>,
    has_number: bool,
}

macro_rules! functions {
    ($xs:ident, $k:ident: $($name:literal => $body:expr,)*) => {
        &[$(($name, (|$xs, $k| Some(json!($body))) as Function)),*]
    };
}

/// Rearranging, where the values hardly matter.
const POSITIONAL: &[(&str, Function)] = functions! { xs, _k:
    "third, as a list" => [xs.get(2)?],
    "seventh, as a list" => [xs.get(6)?],
    "last, as a list" => [xs.last()?],
    "next to last, as a list" => [xs.iter().nth_back(1)?],
    "first six" => xs.get(..6)?,
    "second to fourth" => xs.get(1..4)?,
    "third to seventh" => xs.get(2..7)?,
    "last three" => xs.get(xs.len().checked_sub(3)?..)?,
    "last two" => xs.get(xs.len().checked_sub(2)?..)?,
    "without both ends" => xs.get(1..xs.len().checked_sub(1)?)?,
    "without the last two" => xs.get(..xs.len().checked_sub(2)?)?,
    "without the last" => xs.split_last()?.1,
    "without the second" => ([xs.get(..1)?, xs.get(2..)?].concat()),
    "without the fifth" => ([xs.get(..4)?, xs.get(5..)?].concat()),
    "swap the first two" => ([&[*xs.get(1)?, xs[0]], &xs[2..]].concat()),
    "swap the ends" => ([&[*xs.last()?], xs.get(1..xs.len() - 1)?, &xs[..1]].concat()),
    "last to the front" => ([&[*xs.last()?], &xs[..xs.len() - 1]].concat()),
    "first to the back" => ([xs.get(1..)?, &xs[..1]].concat()),
    "both ends" => [xs.first()?, xs.last()?],
    "first three backwards" => reversed(xs.get(..3)?),
    "mirror" => ([xs, &reversed(xs)].concat()),
    "mirror on the last" => ([xs, reversed(xs).get(1..)?].concat()),
    "each twice" => xs.iter().flat_map(|&x| [x, x]).collect::<Numbers>(),
    "every other" => xs.iter().step_by(2).collect::<Vec<_>>(),
    "those at even places" => xs.iter().skip(1).step_by(2).collect::<Vec<_>>(),
    "first, five times" => vec![*xs.first()?; 5],
    "last, everywhere" => vec![*xs.last()?; xs.len()],
    "zero after each" => xs.iter().flat_map(|&x| [x, 0]).collect::<Numbers>(),
    "end with the length" => ([xs, &[xs.len() as i64]].concat()),
    "length, then backwards" => ([&[xs.len() as i64], &reversed(xs)[..]].concat()),
    "five in second place" => ([xs.get(..1)?, &[5], &xs[1..]].concat()),
    "eight for the second" => ([xs.get(..1)?, &[8], xs.get(2..)?].concat()),
    "between three and one" => ([&[3], xs, &[1]].concat()),
    "end with seven and two" => ([xs, &[7, 2]].concat()),
    "first half" => xs[..xs.len() / 2],
    "largest, as a list" => [xs.iter().max()?],
    "least and largest" => [xs.iter().min()?, xs.iter().max()?],
    "rising" => sorted(xs),
    "falling" => reversed(&sorted(xs)),
    "without the largest" => those(xs, |x| Some(&x) != xs.iter().max()),
};

/// Small digits, where values repeat.
const DIGITS: &[(&str, Function)] = functions! { xs, _k:
    "without repeats" => distinct(xs),
    "how many differ" => distinct(xs).len(),
    "how often the first occurs" => those(xs, |x| x == xs[0]).len(),
    "how often the last occurs" => those(xs, |x| Some(&x) == xs.last()).len(),
    "without copies of the first" => those(xs, |x| x != xs[0]),
    "how often each occurs" => each(xs, |x| those(xs, |y| y == x).len() as i64),
    "those that occur once" => those(xs, |x| those(xs, |y| y == x).len() == 1),
    "without threes" => those(xs, |x| x != 3),
    "zeros become ones" => each(xs, |x| x.max(1)),
    "before the first zero" => xs.split(|&x| x == 0).next()?,
    "the item that the first names" => xs.get(*xs.first()? as usize)?,
    "as many as the first says" => xs.get(1..=*xs.first()? as usize)?,
    "skip as many as the first says" => xs.get(*xs.first()? as usize..)?,
    "second, as often as the first says" => vec![*xs.get(1)?; xs[0] as usize],
    "count up to the first" => (1..=*xs.first()?).collect::<Numbers>(),
    "count down from the last" => (0..=*xs.last()?).rev().collect::<Numbers>(),
    "add the place" => xs.iter().zip(0..).map(|(x, i)| x + i).collect::<Numbers>(),
    "times the place" => xs.iter().zip(1..).map(|(x, i)| x * i).collect::<Numbers>(),
    "running total" => (1..=xs.len()).map(|n| xs[..n].iter().sum()).collect::<Numbers>(),
    "running maximum" => (1..=xs.len()).map(|n| xs[..n].iter().max()).collect::<Vec<_>>(),
    "sums of neighbours" => xs.windows(2).map(|w| w[0] + w[1]).collect::<Numbers>(),
    "places of the zeros" => (0..xs.len()).filter(|&i| xs[i] == 0).collect::<Vec<_>>(),
    "place of the largest" => xs.iter().position(|x| Some(x) == xs.iter().max())?,
    "evens, then odds" => ([those(xs, is_even), those(xs, |x| !is_even(x))].concat()),
    "how many are odd" => those(xs, |x| !is_even(x)).len(),
    "between two and six" => those(xs, |x| 2 < x && x < 6),
    "spread" => xs.iter().max()? - xs.iter().min()?,
    "end with the total" => ([xs, &[xs.iter().sum()]].concat()),
    "product of the first three" => xs.get(..3)?.iter().product::<i64>(),
    "largest less each" => each(xs, |x| xs.iter().fold(0, |a, &b| b.max(a)) - x),
};

/// Pipelines over signed numbers.
const PIPELINES: &[(&str, Function)] = functions! { xs, _k:
    "total of the positive" => those(xs, |x| x > 0).iter().sum::<i64>(),
    "total of the squares" => xs.iter().map(|x| x * x).sum::<i64>(),
    "how many are negative" => those(xs, |x| x < 0).len(),
    "negative ones, times four" => each(&those(xs, |x| x < 0), |x| 4 * x),
    "positive ones, backwards" => reversed(&those(xs, |x| x > 0)),
    "positive ones, rising" => sorted(&those(xs, |x| x > 0)),
    "even ones, squared" => each(&those(xs, is_even), |x| x * x),
    "largest even one" => those(xs, is_even).into_iter().max()?,
    "least positive one" => those(xs, |x| x > 0).into_iter().min()?,
    "last negative one" => those(xs, |x| x < 0).last()?,
    "first odd one" => those(xs, |x| !is_even(x)).first()?,
    "negated, backwards" => reversed(&each(xs, |x| -x)),
    "tripled, less one" => each(xs, |x| 3 * x - 1),
    "absolute values" => each(xs, i64::abs),
    "largest square" => xs.iter().map(|x| x * x).max()?,
    "differences" => xs.windows(2).map(|w| w[1] - w[0]).collect::<Numbers>(),
    "plus its mirror" => xs.iter().zip(reversed(xs)).map(|(x, y)| x + y).collect::<Numbers>(),
    "less the least" => each(xs, |x| x - xs.iter().fold(x, |a, &b| b.min(a))),
    "second largest" => sorted(&distinct(xs)).iter().nth_back(1)?,
    "three least" => sorted(xs).get(..3)?,
    "total of the last two" => xs.get(xs.len().checked_sub(2)?..)?.iter().sum::<i64>(),
    "total without the last" => xs.split_last()?.1.iter().sum::<i64>(),
    "those above the last" => those(xs, |x| Some(&x) > xs.last()),
    "how many are above the first" => those(xs, |x| x > xs[0]).len(),
    "doubled and rising" => sorted(&each(xs, |x| 2 * x)),
    "even ones less odd ones" => each(xs, |x| if is_even(x) { x } else { -x }).iter().sum::<i64>(),
};

/// With a second input.
const PAIRED: &[(&str, Function)] = functions! { xs, k:
    "first k" => xs.get(..k)?,
    "last k" => xs.get(xs.len().checked_sub(k)?..)?,
    "without the first k" => xs.get(k..)?,
    "without the last k" => xs.get(..xs.len().checked_sub(k)?)?,
    "turn left by k" => ([xs.get(k..)?, &xs[..k]].concat()),
    "turn right by k" => ([&xs[xs.len().checked_sub(k)?..], &xs[..xs.len() - k]].concat()),
    "without place k" => ([xs.get(..k)?, xs.get(k + 1..)?].concat()),
    "place k from the end" => xs.iter().nth_back(k)?,
    "total of the first k" => xs.get(..k)?.iter().sum::<i64>(),
    "largest of the first k" => xs.get(..k)?.iter().max()?,
    "least after place k" => xs.get(k..)?.iter().min()?,
    "first k backwards" => reversed(xs.get(..k)?),
    "place k when rising" => sorted(xs).get(k)?,
    "k largest" => reversed(&sorted(xs)).get(..k)?,
    "how many are above k" => those(xs, |x| x > k as i64).len(),
    "how often k occurs" => those(xs, |x| x == k as i64).len(),
    "without k" => those(xs, |x| x != k as i64),
    "total of those above k" => those(xs, |x| x > k as i64).iter().sum::<i64>(),
    "at least k" => each(xs, |x| x.max(k as i64)),
    "k times over" => xs.repeat(k),
    "end with k" => ([xs, &[k as i64]].concat()),
    "k before each" => xs.iter().flat_map(|&x| [k as i64, x]).collect::<Numbers>(),
    "times k, backwards" => reversed(&each(xs, |x| x * k as i64)),
    "place of k" => xs.iter().position(|&x| x == k as i64)?,
};

/// Each function as a task.
pub fn all() -> Result<Vec<Task>> {
    let style =
        |examples, values, lengths, has_number| Style { examples, values, lengths, has_number };
    let groups = [
        (POSITIONAL, style(8, 0..100, 1..11, false)),
        (DIGITS, style(10, 0..8, 1..10, false)),
        (PIPELINES, style(6, -30..31, 3..9, false)),
        (PAIRED, style(8, 0..10, 2..9, true)),
    ];
    let all = groups.iter().flat_map(|(group, style)| group.iter().map(move |task| (task, style)));
    parse(
        (0..).zip(all).map(|(seed, (&(name, function), style))| task(name, &function, style, seed)),
    )
}

/// Up to 1,600 different tasks with so many `examples`, each of which rearranges a list, and
/// then again if it is long enough.
pub fn chained(count: usize, examples: usize) -> Result<Vec<Task>> {
    let style = Style { examples, values: 0..16, lengths: 7..12, has_number: false };
    let chain = |number: usize| {
        let [first, second] = [number, number + number / POSITIONAL.len() * 7 + 1]
            .map(|place| POSITIONAL[place % POSITIONAL.len()].1);
        let both = |xs: &[i64], k| {
            let ys: Numbers = serde_json::from_value(first(xs, k)?).ok()?;
            second(&ys, k).filter(|zs| *zs != json!([])).or(Some(json!(ys)))
        };
        task(&number.to_string(), &both, &style, number as u64)
    };
    parse((0..count).map(chain))
}

fn parse(tasks: impl Iterator<Item = Json>) -> Result<Vec<Task>> {
    let lines: String = tasks.map(|task| format!("{task}\n")).collect();
    Ok(parse_tasks(&lines, "lists", &Likelihood::Exact)?)
}

fn task(
    name: &str,
    function: &dyn Fn(&[i64], usize) -> Option<Json>,
    style: &Style,
    seed: u64,
) -> Json {
    let random = &mut random(seed, &[]);
    let draw = || {
        let length = random.random_range(style.lengths.clone());
        let xs: Numbers = (0..length).map(|_| random.random_range(style.values.clone())).collect();
        let k = random.random_range(0..6u32) as usize;
        let inputs = if style.has_number { json!([xs, k]) } else { json!([xs]) };
        Some(json!({"inputs": inputs, "output": function(&xs, k)?}))
    };
    let cases: Vec<_> =
        std::iter::repeat_with(draw).flatten().take(style.examples + HELD_OUT).collect();
    let (examples, test) = cases.split_at(style.examples);
    json!({"name": name, "examples": examples, "test": test})
}

fn each(xs: &[i64], function: impl Fn(i64) -> i64) -> Numbers {
    xs.iter().copied().map(function).collect()
}

fn those(xs: &[i64], keep: impl Fn(i64) -> bool) -> Numbers {
    xs.iter().copied().filter(|&x| keep(x)).collect()
}

fn distinct(xs: &[i64]) -> Numbers {
    (0..xs.len()).filter(|&i| !xs[..i].contains(&xs[i])).map(|i| xs[i]).collect()
}

fn reversed(xs: &[i64]) -> Numbers {
    xs.iter().rev().copied().collect()
}

fn sorted(xs: &[i64]) -> Numbers {
    let mut xs = xs.to_vec();
    xs.sort_unstable();
    xs
}

fn is_even(x: i64) -> bool {
    x % 2 == 0
}
