//! Recursive programs from the primitives of 1959 Lisp.

mod tasks;

use std::sync::Arc;

use dreamcoder_language::{Primitive, TaskSets};
use dreamcoder_search::{Domain, Tuning};

use crate::paper::Paper;

/// The domain in which `fold` and `unfold` have to be discovered.
pub struct Origami;

impl Domain for Origami {
    fn name(&self) -> &str {
        "origami"
    }

    fn primitives(&self) -> Vec<Primitive> {
        let mut primitives =
            crate::named("0 1 + - if empty cons car cdr empty? gt? eq?", &crate::List.primitives());
        primitives.push(Primitive::fixpoint("fix1"));
        primitives
    }

    fn tuning(&self) -> Tuning {
        Tuning { structure_penalty: 1.0, max_arity: 4, has_network: false, ..Tuning::default() }
    }

    fn bundled_tasks(&self) -> TaskSets {
        tasks::generate()
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(Paper::of(Self)))
    }
}
