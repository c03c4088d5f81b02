//! Detecting unsolvable tasks without searching.

use foldhash::{HashMap, HashSet};

use super::{Json, Task};
use crate::{Library, Likelihood, Type};

/// Why no program can solve a task.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    /// Two examples, counted from 1, contradict each other.
    #[error("examples {0} and {1} contradict each other: same inputs, different outputs")]
    Contradiction(usize, usize),
    /// The outputs hold values of this type, and nothing makes one from the inputs.
    #[error("no primitive can produce the type {0} from the inputs")]
    Unreachable(Type),
    /// The output of an example, counted from 1, contains text that no primitive can produce.
    #[error("no primitive can produce the {1:?} in example {0}")]
    Foreign(usize, String),
    /// The domain's likelihood rules the outputs out, for this reason.
    #[error("{0}")]
    Impossible(String),
}

impl Task {
    /// What makes this task unsolvable, if that shows without searching.
    #[doc(hidden)]
    pub fn obstacle(&self, library: &Library, likelihood: &Likelihood) -> Option<Obstacle> {
        if let Some(model) = likelihood.model() {
            return model.obstacle(self, &self.constants_for(library));
        }
        let is_exact = likelihood.is_exact();
        if let Some(contradiction) = is_exact.then(|| self.contradiction()).flatten() {
            return Some(contradiction);
        }
        let available = available_names(library, &self.request);
        let levels = self.examples.iter().map(|example| filled_levels(&example.output)).max();
        std::iter::successors(Some(self.request.result()), |ty| ty.element())
            .take(levels.filter(|_| is_exact).unwrap_or(1))
            .find(|ty| ty.name().is_some_and(|name| !available.contains(name)))
            .map(|ty| Obstacle::Unreachable(ty.clone()))
    }

    fn contradiction(&self) -> Option<Obstacle> {
        let mut first_with = HashMap::default();
        self.examples.iter().enumerate().find_map(|(later, example)| {
            let earlier = *first_with.entry(&example.inputs).or_insert(later);
            (self.examples[earlier].output != example.output)
                .then_some(Obstacle::Contradiction(earlier + 1, later + 1))
        })
    }
}

/// Over-approximates the type constructors that a program for `request` can have values of: once a
/// primitive's data arguments are available, so is every constructor in its type.
fn available_names<'a>(library: &'a Library, request: &'a Type) -> HashSet<&'a str> {
    fn add<'a>(ty: &'a Type, names: &mut HashSet<&'a str>) {
        names.extend(ty.name());
        ty.arguments().iter().for_each(|part| add(part, names));
    }
    let mut names = HashSet::from_iter(["->"]);
    request.parameters().for_each(|input| add(input, &mut names));
    loop {
        let known = names.len();
        for ty in library.primitives().map(|primitive| primitive.ty()) {
            if ty.parameters().filter_map(Type::name).all(|name| names.contains(name)) {
                add(ty, &mut names);
            }
        }
        if names.len() == known {
            return names;
        }
    }
}

/// The nesting depth of `json`. An empty list counts 1, as it needs no value of the element type.
fn filled_levels(json: &Json) -> usize {
    1 + match json {
        Json::String(text) => usize::from(!text.is_empty()),
        Json::Array(items) => items.iter().map(filled_levels).max().unwrap_or(0),
        _ => 0,
    }
}
