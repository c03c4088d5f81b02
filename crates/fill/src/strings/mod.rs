//! Rules that make one column of a spreadsheet from others.
//!
//! Which rule a few examples mean is settled by three things: the learned prior, the price of
//! spelling the rule's literals, and how its results on the other rows compare with the examples.

mod boundaries;
mod corpus;
mod formula;
mod ops;
mod primitives;
mod ranking;
mod search;
mod spelling;

pub use formula::formula;
pub use ops::date::{DateOrder, DateParts};
pub use ranking::{OutputProfile, outline, shape, varied};
pub use search::StringSearch;

use std::sync::Arc;

use dreamcoder_language::{Likelihood, Primitive, TaskSets, Term, Type};
use dreamcoder_search::{Domain, Portfolio, Tuning};

/// The domain of real strings: names, addresses, codes, numbers and dates.
pub struct Strings;

impl Domain for Strings {
    fn name(&self) -> &str {
        "strings"
    }

    fn primitives(&self) -> Vec<Primitive> {
        primitives::all()
    }

    fn likelihood(&self) -> Likelihood {
        Likelihood::Ranked(Arc::new(Self))
    }

    fn portfolio(&self) -> Portfolio {
        StringSearch::default().portfolio()
    }

    /// There are many primitives and few uses of each. The search takes milliseconds, so a network
    /// would have little to save.
    fn tuning(&self) -> Tuning {
        Tuning { pseudo_count: 1.0, has_network: false, has_bigrams: false, ..Tuning::default() }
    }

    fn describe(&self, program: &Term, request: &Type) -> Option<String> {
        let names: Vec<_> = match request.arity() {
            1 => vec!["x".to_owned()],
            count => (1..=count).map(|number| format!("x{number}")).collect(),
        };
        Some(formula(program, &names))
    }

    fn bundled_tasks(&self) -> TaskSets {
        corpus::generate()
    }
}
