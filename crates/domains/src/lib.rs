//! The built-in domains, one folder each.

mod list;
pub mod original;

pub use list::List;

use std::sync::Arc;

use dreamcoder_language::Domain;

/// All built-in domains.
pub fn all() -> Vec<Arc<dyn Domain>> {
    vec![Arc::new(List)]
}

/// The built-in domain called `name`.
pub fn find(name: &str) -> Option<Arc<dyn Domain>> {
    all().into_iter().find(|domain| domain.name() == name)
}
