//! The one trait that a field of problems implements.

use std::sync::Arc;

use crate::{Json, Primitive, Task, Type};

/// A base language, and what it means to solve a task in it.
///
/// Only a name and primitives are required. Whatever makes the search faster (whole-column
/// evaluation, inverses) hangs on the [`Primitive`]s themselves.
pub trait Domain: Send + Sync {
    /// The name recorded in run folders.
    fn name(&self) -> &str;

    /// The base language. Names must be distinct.
    fn primitives(&self) -> Vec<Primitive>;

    /// How well a result fits an example.
    fn likelihood(&self) -> Likelihood {
        Likelihood::Exact
    }

    /// The type that stands for "the rest of the program", in a language written in that style.
    /// Of the variables of this type, programs may use only the innermost.
    fn continuation(&self) -> Option<Type> {
        None
    }

    /// Tasks to learn from when the user brings none.
    fn bundled_tasks(&self) -> TaskSets {
        TaskSets::default()
    }
}

/// The log probability of an example's output, given a program's result.
#[derive(Clone)]
pub enum Likelihood {
    /// The result must equal the output. Only this lets the search reason backward.
    Exact,
    /// A function of the output and the result, `None` where they do not fit at all.
    /// The output may be any JSON: a description of the result rather than the result itself.
    Graded(Arc<Grader>),
}

type Grader = dyn Fn(&Json, &Json) -> Option<f64> + Send + Sync;

impl Likelihood {
    /// The log likelihood of `output` given `result`, or `None` where they do not fit.
    pub fn of(&self, output: &Json, result: &Json) -> Option<f64> {
        match self {
            Self::Exact => (output == result).then_some(0.0),
            Self::Graded(grade) => grade(output, result).filter(|score| score.is_finite()),
        }
    }
}

/// Tasks to learn from, and tasks held out to measure what was learned.
#[derive(Clone, Debug, Default)]
pub struct TaskSets {
    /// Tasks to learn from.
    pub train: Vec<Task>,
    /// Tasks that learning never sees.
    pub test: Vec<Task>,
}
