//! The eight domains exactly as the DreamCoder paper has them, for comparisons with its results.
//!
//! There, integers wrap, the primes end at 199, π is 3.14, and a close fit has an absolute limit.

use std::sync::Arc;

use dreamcoder_language::{Example, Likelihood, Primitive, Task, TaskSets, Term, Type};
use dreamcoder_search::{Domain, Picture, Portfolio, Tuning};

/// The value of π in the paper's primitives and data.
#[expect(clippy::approx_constant)]
pub const PI: f64 = 3.14;

/// A built-in domain, with the paper's primitives in place of those of the same name.
#[derive(Clone)]
pub struct Paper {
    domain: Arc<dyn Domain>,
    likelihood: Likelihood,
    tasks: Option<fn() -> TaskSets>,
}

impl Paper {
    pub fn of(domain: impl Domain + 'static) -> Self {
        Self { likelihood: domain.likelihood(), domain: Arc::new(domain), tasks: None }
    }

    /// Sets an absolute `limit` on the mean squared error.
    pub fn within(self, limit: f64) -> Self {
        Self { likelihood: Likelihood::Close(limit), ..self }
    }

    pub fn with_tasks(self, tasks: fn() -> TaskSets) -> Self {
        Self { tasks: Some(tasks), ..self }
    }
}

impl Domain for Paper {
    fn name(&self) -> &str {
        self.domain.name()
    }

    fn primitives(&self) -> Vec<Primitive> {
        let mut papers = crate::list::primitives::of_the_paper();
        papers.push(Primitive::constant("pi", PI));
        let replace = |ours| papers.iter().find(|&theirs| *theirs == ours).cloned().unwrap_or(ours);
        self.domain.primitives().into_iter().map(replace).collect()
    }

    fn likelihood(&self) -> Likelihood {
        self.likelihood.clone()
    }

    fn portfolio(&self) -> Portfolio {
        self.domain.portfolio()
    }

    fn continuation(&self) -> Option<Type> {
        self.domain.continuation()
    }

    fn tuning(&self) -> Tuning {
        self.domain.tuning()
    }

    fn painter(&self) -> Option<fn(&Task) -> Picture> {
        self.domain.painter()
    }

    fn facts(&self, example: &Example) -> Vec<(&'static str, i64)> {
        self.domain.facts(example)
    }

    fn draw(&self, examples: &[Example]) -> Option<String> {
        self.domain.draw(examples)
    }

    /// `pi` is written as its value, so that a formula is true as printed.
    fn describe(&self, program: &Term, request: &Type) -> Option<String> {
        let spelled = program.inline_all().map_leaves(&|leaf, _| match leaf {
            Term::Primitive(primitive) if primitive.name() == "pi" => {
                Term::Primitive(Primitive::constant(&PI.to_string(), PI))
            }
            _ => leaf.clone(),
        });
        self.domain.describe(&spelled, request)
    }

    fn bundled_tasks(&self) -> TaskSets {
        self.tasks.map_or_else(|| self.domain.bundled_tasks(), |generate| generate())
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(self.clone()))
    }

    fn is_paper(&self) -> bool {
        true
    }
}
