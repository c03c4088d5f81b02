//! Making the tasks that a domain bundles.

use super::{Example, HeldOut, Json, Task};
use crate::TaskSets;

/// A task with `shown` training and `held_out` test examples, each drawn by calling `case`.
pub fn generated(
    name: &str,
    ty: &str,
    [shown, held_out]: [usize; 2],
    mut case: impl FnMut() -> (Vec<Json>, Json),
) -> Task {
    let examples = std::iter::repeat_with(&mut case)
        .take(shown)
        .map(|(inputs, output)| Example { inputs, output })
        .collect();
    let test = std::iter::repeat_with(case)
        .take(held_out)
        .map(|(inputs, output)| HeldOut { inputs, output: Some(output) });
    Task {
        name: name.to_owned(),
        test: test.collect(),
        ..Task::unchecked(ty.parse().expect("a type"), examples)
    }
}

/// Splits `tasks` into training and test sets, holding out one in `every`.
pub fn hold_out(every: usize, tasks: impl IntoIterator<Item = Task>) -> TaskSets {
    let mut sets = TaskSets::default();
    for (number, task) in (1usize..).zip(tasks) {
        if number.is_multiple_of(every) { &mut sets.test } else { &mut sets.train }.push(task);
    }
    sets
}
