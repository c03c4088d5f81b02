//! The built-in domains.

use std::sync::Arc;

pub use dreamcoder_arc::Grids;
pub use dreamcoder_domains::{List, Logo, Origami, Physics, Regex, Regression, Text, Tower};
pub use dreamcoder_fill::Strings;

use crate::Domain;

/// All built-in domains: the paper's eight, then those of ARC and of `fill`.
pub fn all() -> Vec<Arc<dyn Domain>> {
    [dreamcoder_domains::all(), vec![Arc::new(Grids), Arc::new(Strings)]].concat()
}

/// The built-in domain called `name`.
pub fn find(name: &str) -> Option<Arc<dyn Domain>> {
    all().into_iter().find(|domain| domain.name() == name)
}
