//! The eight domains of DreamCoder (Ellis et al., 2021), and the code that they share.

mod arithmetic;
pub mod drawing;
mod formula;
mod list;
mod logo;
mod origami;
pub mod original;
mod paper;
mod physics;
mod regex;
mod regression;
mod text;
mod tower;

pub use list::List;
pub use logo::Logo;
pub use origami::Origami;
pub use physics::Physics;
pub use regex::Regex;
pub use regression::Regression;
pub use text::Text;
pub use tower::Tower;

use std::sync::Arc;

use dreamcoder_language::Primitive;
use dreamcoder_search::Domain;

/// The eight domains.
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
    ]
}

/// Selects from `primitives` by the space-separated `names`, in that order.
fn named(names: &str, primitives: &[Primitive]) -> Vec<Primitive> {
    let find = |name| {
        primitives.iter().find(|primitive| primitive.name() == name).expect("a known name").clone()
    };
    names.split(' ').map(find).collect()
}
