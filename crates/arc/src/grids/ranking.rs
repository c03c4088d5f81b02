//! Ranking features: relations between input and output that hold in every example are likely to
//! hold in a test pair too. The network gets the same features.

use dreamcoder_language::task::HeldOut;
use dreamcoder_language::{FittingProgram, Ranking, Value};

use super::Grids;
use super::cells::{Cells, Counts, components, present, without};
use super::ops::geometry::turn;
use super::values::Motion;
use crate::Grid;

/// The penalty is `NATS * min(broken facts, MOST_BROKEN) * min(examples, MOST_EXAMPLES)`, for the
/// worst of the first `TESTS` test inputs. It is capped because one fault breaks many facts.
const NATS: f64 = 2.5;
const MOST_EXAMPLES: usize = 4;
const MOST_BROKEN: usize = 3;
const TESTS: usize = 4;
/// The penalty for failing on a test input.
const FAILING_NATS: f64 = 50.0;
const PAIR_WORK: u64 = 15_000;

impl Ranking for Grids {
    fn penalty(&self, fitting: &mut FittingProgram<'_, '_>) -> f64 {
        let FittingProgram { program, task, examples, machine, work, .. } = fitting;
        let tests = task.test.iter().take(TESTS).filter(|_| task.request == Self::request());
        machine.with_compiled(program, |machine, node| {
            let penalty = |case: &HeldOut| {
                let inputs = machine.read_inputs(&case.inputs, &task.request).ok()?;
                let test = (inputs.clone(), machine.run(node, &inputs));
                *work += PAIR_WORK * (1 + examples.len() as u64);
                let read = |(inputs, output): &(Vec<Value>, Value)| {
                    Some([machine.heap.get::<Grid>(inputs[0])?, machine.heap.get(*output)?])
                };
                let pairs: Option<Vec<_>> =
                    [&test].into_iter().chain(*examples).map(read).collect();
                let Some(pairs) = pairs else { return Some(FAILING_NATS) };
                let pairs: Vec<_> =
                    pairs.iter().map(|pair| pair.each_ref().map(|grid| &**grid)).collect();
                Some(broken_facts(&pairs[1..], pairs[0]))
            };
            tests.filter_map(penalty).fold(0.0, f64::max)
        })
    }
}

/// The penalty for the facts that all `examples` share and `prediction` breaks. Each is a pair.
fn broken_facts(examples: &[[&Grid; 2]], prediction: [&Grid; 2]) -> f64 {
    let Some((&first, others)) = examples.split_first() else { return 0.0 };
    let (usual, own) = (facts(first), facts(prediction));
    let is_broken = |&fact: &usize| usual[fact].1.is_some() && usual[fact] != own[fact];
    let mut broken: Vec<_> = (0..usual.len()).filter(is_broken).collect();
    for &example in others {
        if broken.is_empty() {
            break;
        }
        let shown = facts(example);
        broken.retain(|&fact| shown[fact] == usual[fact]);
    }
    NATS * (broken.len().min(MOST_BROKEN) * examples.len().min(MOST_EXAMPLES)) as f64
}

/// The network's features for a pair: its `facts`, plus two size ratios that ranking does not use.
pub fn stated_facts(pair @ [input, output]: [&Grid; 2]) -> Vec<(&'static str, i64)> {
    let ratio = |own: usize, other: usize| match (own % other, other % own) {
        (0, _) => (own / other).min(4) as i64,
        (_, 0) => -((other / own).min(4) as i64),
        _ => 5 * own.cmp(&other) as i64,
    };
    let sizes = [
        ("widening", ratio(output.width, input.width)),
        ("heightening", ratio(output.height, input.height)),
    ];
    facts(pair)
        .into_iter()
        .map(|(name, value)| (name, value.map_or(-1, |value| value as i64)))
        .chain(sizes)
        .collect()
}

/// The named features of an input and output. A `None` constrains no prediction.
fn facts([input, output]: [&Grid; 2]) -> [(&'static str, Option<u64>); 18] {
    let truth = |holds: bool| holds.then_some(1);
    let (background, [before, after]) = (input.background(), [input, output].map(Grid::counts));
    let palette = |counts: &Counts| present(counts).fold(0u64, |bits, color| bits | 1 << color);
    let [old, new] = [before, after].map(|counts| palette(&without(counts, background)));
    let keeps_size = input.size() == output.size();
    let everywhere = |holds: &dyn Fn(u8, u8) -> bool| {
        truth(keeps_size && input.cells.iter().zip(&output.cells).all(|(&a, &b)| holds(a, b)))
    };
    let shapes = |grid: &Grid| components(grid, 8, |cell| (cell != background).then_some(0)).len();
    let is_symmetric = |bits| truth(turn(&Motion(bits), output).as_ref() == Some(output));
    [
        ("mirror x", is_symmetric(1)),
        ("mirror y", is_symmetric(2)),
        ("half turn", is_symmetric(3)),
        ("transpose", is_symmetric(4)),
        ("changes", truth(input != output)),
        ("colorful", truth(present(&after).count() > 1)),
        ("keeps size", truth(keeps_size)),
        ("square", truth(output.width == output.height)),
        ("size", Some((output.width << 8 | output.height) as u64).filter(|_| !keeps_size)),
        ("colors gained", Some(new & !old)),
        ("colors lost", Some(old & !new)),
        ("colors", Some(new.count_ones().into()).filter(|_| new.count_ones() != old.count_ones())),
        ("keeps counts", truth(before == after)),
        ("keeps shapes", truth(shapes(input) == shapes(output))),
        ("keeps ink", everywhere(&|a, b| a == background || a == b)),
        ("erases nothing", everywhere(&|a, b| a == background || b != background)),
        ("adds nothing", everywhere(&|a, b| a != background || b == background)),
        ("only erases", everywhere(&|a, b| a == b || b == background)),
    ]
}
