//! What holds between the input and the output of every example is likely to hold for a test too.

use dreamcoder_language::Grid;

use super::cells::{Cells, Counts, components, present, without};
use super::ops::geometry::turn;
use super::values::Motion;

/// What breaking a habit takes from the log likelihood, for each of the first examples that show it.
const NATS_PER_EXAMPLE: f64 = 2.5;
const MOST_EXAMPLES: usize = 4;
/// One fault often breaks many.
const MOST_BROKEN: usize = 3;

/// How surprising `prediction` is, in nats. It and each of the `examples` is an input and an output.
pub fn penalty(examples: &[[&Grid; 2]], prediction: [&Grid; 2]) -> f64 {
    let Some((&first, others)) = examples.split_first() else { return 0.0 };
    let (profile, own) = (facts(first), facts(prediction));
    let mut broken: Vec<_> = (0..profile.len())
        .filter(|&fact| profile[fact].is_some() && profile[fact] != own[fact])
        .collect();
    for &example in others {
        if broken.is_empty() {
            break;
        }
        let shown = facts(example);
        broken.retain(|&fact| shown[fact] == profile[fact]);
    }
    NATS_PER_EXAMPLE * (broken.len().min(MOST_BROKEN) * examples.len().min(MOST_EXAMPLES)) as f64
}

/// Each is `None` where the pair says nothing.
fn facts([input, output]: [&Grid; 2]) -> Vec<Option<u64>> {
    let truth = |holds: bool| holds.then_some(1);
    let (background, [before, after]) = (input.background(), [input, output].map(Grid::counts));
    let palette = |counts: &Counts| present(counts).fold(0u64, |bits, color| bits | 1 << color);
    let [old, new] = [before, after].map(|counts| palette(&without(counts, background)));
    let everywhere = |holds: &dyn Fn(u8, u8) -> bool| {
        truth(
            input.size() == output.size()
                && input.cells.iter().zip(&output.cells).all(|(&a, &b)| holds(a, b)),
        )
    };
    let shapes = |grid: &Grid| components(grid, 8, |cell| (cell != background).then_some(0)).len();
    let symmetries =
        [1, 2, 3, 4].map(|bits| truth(turn(&Motion(bits), output).as_ref() == Some(output)));
    let others = [
        truth(input != output),
        truth(present(&after).count() > 1),
        truth(input.size() == output.size()),
        truth(output.width == output.height),
        Some((output.width << 8 | output.height) as u64).filter(|_| input.size() != output.size()),
        // The colours that come, that go, and that are there.
        Some(new & !old),
        Some(old & !new),
        Some(new.count_ones().into()).filter(|_| new.count_ones() != old.count_ones()),
        truth(before == after),
        truth(shapes(input) == shapes(output)),
        everywhere(&|a, b| a == background || a == b),
        everywhere(&|a, b| a == background || b != background),
        everywhere(&|a, b| a != background || b == background),
        everywhere(&|a, b| a == b || b == background),
    ];
    symmetries.into_iter().chain(others).collect()
}
