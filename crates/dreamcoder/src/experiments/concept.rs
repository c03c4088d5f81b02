//! Testing whether a library has an invention for a concept, by observational equivalence.

use dreamcoder_language::eval::Limits;
use serde::Serialize;
use serde_json::json;

use crate::language::Machine;
use crate::{Json, Library, Type};

/// The argument that is passed to an invention's function parameters.
const ACTION: &str = "(lambda (reflect_down (move_down $0)))";

/// An invention that the paper reports. It is looked for afterwards, and never guides learning.
pub struct Concept {
    pub name: &'static str,
    /// A reference expression for its result on the grids `$0` and `$1`, and on [`ACTION`].
    pub meaning: &'static str,
}

/// Whether one of the paper's inventions was made.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// A description of the concept.
    pub concept: &'static str,
    /// The name and definition of the first invention that behaves like the concept.
    pub invention: Option<[String; 2]>,
}

impl Concept {
    pub fn find_in(&self, library: &Library) -> Finding {
        let wanted = result_of(self.meaning, library).expect("a meaning runs on the probes");
        let found = library.inventions().find(|(name, invention)| {
            let calls = [[0, 1], [1, 0]].map(|order| call(name, invention.ty(), order));
            calls.iter().any(|call| result_of(call, library).as_ref() == Some(&wanted))
        });
        let invention = found.map(|(name, invention)| {
            [name.to_owned(), library.readable(invention.body(), invention.ty())]
        });
        Finding { concept: self.name, invention }
    }
}

/// A call of `name` on arguments that suit its type, with the two grids in this `order`.
fn call(name: &str, ty: &Type, order: [usize; 2]) -> String {
    let mut grids = order.into_iter().cycle();
    let arguments = ty.parameters().map(|ty| match ty.has_arrow() {
        true => ACTION.to_owned(),
        false => {
            format!("${}", grids.next().unwrap_or(0) + 2 * usize::from(ty.element().is_some()))
        }
    });
    format!("({name} {})", arguments.collect::<Vec<_>>().join(" "))
}

/// Evaluates `body` on two asymmetric grids, in both orders. `$2` and `$3` are `$0` and `$1`
/// wrapped in one-element lists, as a task's input is.
fn result_of(body: &str, library: &Library) -> Option<[Json; 2]> {
    let sparse = json!([[0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 7, 0, 0, 0], [0, 0, 0, 0, 0]]);
    let dense = json!([[1, 2, 3, 4, 5], [6, 7, 8, 9, 1], [3, 5, 7, 9, 2], [4, 6, 8, 2, 7]]);
    let request = "list(grid) -> list(grid) -> grid -> grid -> grid".parse().ok()?;
    let program = library.parse(&format!("(lambda (lambda (lambda (lambda {body}))))")).ok()?;
    program.infer_as(&request).ok()?;
    let mut machine = Machine::new(library, Limits::GENEROUS);
    let mut run = |a: &Json, b: &Json| {
        let inputs = [json!([a]), json!([b]), a.clone(), b.clone()];
        machine.run_on_json(&program, &request, &inputs).ok()?
    };
    Some([run(&sparse, &dense)?, run(&dense, &sparse)?])
}
