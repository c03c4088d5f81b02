//! Functions on lists of integers, in the base language of the DreamCoder paper.

pub(crate) mod primitives;
pub(crate) mod tasks;

use std::sync::Arc;

use dreamcoder_language::{Primitive, TaskSets};
use dreamcoder_search::Domain;

use crate::paper::Paper;

/// The list-processing domain.
pub struct List;

impl Domain for List {
    fn name(&self) -> &str {
        "list"
    }

    fn primitives(&self) -> Vec<Primitive> {
        [primitives::core(), primitives::numeric()].concat()
    }

    fn bundled_tasks(&self) -> TaskSets {
        tasks::generate()
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(Paper::of(Self)))
    }
}
