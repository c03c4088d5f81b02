//! The built-in domains, one folder each, and the primitives and notation that they share.

mod arc;
mod arithmetic;
mod formula;
mod list;
mod logo;
mod marks;
mod origami;
pub mod original;
mod paper;
mod physics;
mod regex;
mod regression;
pub mod small;
pub mod strings;
mod text;
mod tower;

pub use arc::Grids;
pub use list::List;
pub use logo::Logo;
pub use origami::Origami;
pub use physics::Physics;
pub use regex::Regex;
pub use regression::Regression;
pub use strings::Strings;
pub use text::Text;
pub use tower::Tower;

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use dreamcoder_language::task::HeldOut;
use dreamcoder_language::{Domain, Example, Json, Primitive, Task, TaskSets};

/// All built-in domains.
pub fn all() -> Vec<Arc<dyn Domain>> {
    vec![
        Arc::new(List),
        Arc::new(Text),
        Arc::new(Logo),
        Arc::new(Tower),
        Arc::new(Regex),
        Arc::new(Regression),
        Arc::new(Physics),
        Arc::new(Origami),
        Arc::new(Grids),
        Arc::new(Strings),
    ]
}

/// The built-in domain called `name`.
pub fn find(name: &str) -> Option<Arc<dyn Domain>> {
    all().into_iter().find(|domain| domain.name() == name)
}

/// Those of `primitives` that `names` lists, in its order.
fn named(names: &str, primitives: &[Primitive]) -> Vec<Primitive> {
    let find = |name| {
        primitives.iter().find(|primitive| primitive.name() == name).expect("a known name").clone()
    };
    names.split(' ').map(find).collect()
}

/// A generated task: `case` gives inputs and their output, for each example and each held-out one.
fn generated(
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

/// `tasks`, of which one in `every` is held out.
fn hold_out(every: usize, tasks: impl IntoIterator<Item = Task>) -> TaskSets {
    let mut sets = TaskSets::default();
    for (number, task) in (1usize..).zip(tasks) {
        if number.is_multiple_of(every) { &mut sets.test } else { &mut sets.train }.push(task);
    }
    sets
}

/// A hash that is the same in every run.
#[inline]
fn fingerprint(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
