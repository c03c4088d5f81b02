//! The bundled regression tasks, generated from a fixed seed. Every third is held out.

use dreamcoder_language::task::hold_out;
use dreamcoder_language::{Example, Random, Task, TaskSets, random};
use rand::RngExt;

use super::WINDOW;

const POINTS: usize = 50;
/// (degree of the numerator, degree of the denominator, number of tasks).
const SHAPES: [(usize, usize, usize); 8] =
    [(1, 0, 6), (2, 0, 9), (3, 0, 9), (4, 0, 9), (0, 1, 6), (1, 1, 6), (0, 2, 9), (1, 2, 6)];

pub fn generate() -> TaskSets {
    let (mut tasks, random) = (Vec::new(), &mut random(0, &[]));
    for (above, below, count) in SHAPES {
        let drawn = std::iter::repeat_with(|| rational(above, below, random));
        tasks.extend(drawn.flatten().take(count));
    }
    hold_out(3, tasks)
}

/// A polynomial divided by `poles` linear factors; `None` if too little of its graph is in view.
fn rational(degree: usize, poles: usize, random: &mut Random) -> Option<Task> {
    let mut number = |most: i32| {
        f64::from(random.random_range(3..most) * if random.random() { 1 } else { -1 }) / 10.0
    };
    let coefficients: Vec<_> = (0..=degree).map(|_| number(30)).collect();
    let poles: Vec<_> = (0..poles).map(|_| number(45)).collect();
    let function = |x: f64| {
        coefficients.iter().fold(0.0, |sum, c| sum * x + c)
            / poles.iter().map(|pole| x - pole).product::<f64>()
    };

    let xs = (-500..500).map(|step| f64::from(step) * WINDOW[0] / 500.0);
    let visible: Vec<_> = xs.filter(|&x| function(x).abs() < WINDOW[1]).collect();
    let example = |point: usize| {
        let x = visible[point * visible.len() / POINTS];
        Example { inputs: vec![x.into()], output: function(x).into() }
    };
    let examples = (visible.len() >= 2 * POINTS).then(|| (0..POINTS).map(example).collect())?;
    let name = if poles.is_empty() {
        format!("coefficients {coefficients:?}")
    } else {
        format!("coefficients {coefficients:?} over poles {poles:?}")
    };
    Some(Task { name, ..Task::unchecked("real -> real".parse().ok()?, examples) })
}
