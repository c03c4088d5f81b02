//! Physical laws over numbers, and over vectors as lists.

mod tasks;

use std::f64::consts::PI;
use std::sync::Arc;

use dreamcoder_language::{Likelihood, Machine, Primitive, TaskSets, Term, Type, Value};
use dreamcoder_search::{Domain, Tuning};
use smallvec::SmallVec;

use crate::paper::{self, Paper};

/// The domain in which vector algebra has to be discovered.
pub struct Physics;

impl Domain for Physics {
    fn name(&self) -> &str {
        "physics"
    }

    fn primitives(&self) -> Vec<Primitive> {
        let constants = [("0.", 0.0), ("1.", 1.0), ("pi", PI)]
            .map(|(name, value)| Primitive::constant(name, value));
        let zip =
            Primitive::new("zip", "list(t0) -> list(t1) -> (t0 -> t1 -> t2) -> list(t2)", zip);
        let lists = crate::named("map fold empty cons car cdr", &crate::list::primitives::core());
        [constants.into(), crate::arithmetic::primitives(), vec![zip], lists].concat()
    }

    fn likelihood(&self) -> Likelihood {
        crate::arithmetic::CLOSE_FIT
    }

    fn tuning(&self) -> Tuning {
        Tuning { structure_penalty: 0.5, pseudo_count: 10.0, ..Tuning::default() }
    }

    fn describe(&self, program: &Term, request: &Type) -> Option<String> {
        Some(crate::formula::of(program, request))
    }

    fn bundled_tasks(&self) -> TaskSets {
        tasks::generate(PI)
    }

    fn paper(&self) -> Option<Arc<dyn Domain>> {
        Some(Arc::new(Paper::of(Self).within(0.001).with_tasks(|| tasks::generate(paper::PI))))
    }
}

fn zip(machine: &mut Machine<'_>, [mut first, mut second, function]: [Value; 3]) -> Value {
    let mut results = SmallVec::<[Value; 8]>::new();
    while first != Value::EMPTY || second != Value::EMPTY {
        let ((a, a_rest), (b, b_rest)) = (machine.heap.split(first), machine.heap.split(second));
        if a_rest.is_error() || b_rest.is_error() {
            return Value::ERROR;
        }
        match machine.call(function, &[a, b]) {
            Value::ERROR => return Value::ERROR,
            result => results.push(result),
        }
        (first, second) = (a_rest, b_rest);
    }
    machine.heap.list(&results)
}
