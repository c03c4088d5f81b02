//! Reasoning backward in a domain's own way: putting programs together from pieces that the search
//! supplies, cheapest first.

use crate::eval::Heap;
use crate::{Deadline, Grammar, Task, Term, Type, Value};

/// What a domain knows about getting from pieces to its outputs. Results must still equal those.
pub trait Assembler: Send + Sync {
    /// The type of the tasks that it is for. Others are searched as usual.
    fn request(&self) -> Type;

    /// The types of the pieces that it wants.
    fn pieces(&self) -> Vec<Type>;

    /// Whether it alone applies the primitive of this name, so that no piece needs to.
    fn reserves(&self, primitive: &str) -> bool;

    /// What a program's result on a `test` takes from its log likelihood, if it is unlike the `examples`.
    fn penalty(
        &self,
        _examples: &[(Vec<Value>, Value)],
        _test: &(Vec<Value>, Value),
        _heap: &Heap,
    ) -> f64 {
        0.0
    }

    /// Begins on `task`. Programs should be probable under `prior`.
    fn start<'a>(&self, task: &Task, prior: &'a Grammar) -> Box<dyn Assembly + 'a>;
}

/// The work on one task. A *column* has a value for each example, and then for each test input.
pub trait Assembly {
    /// Whether a program of type `ty` with this column may be of use, as a piece or a part of one.
    fn admits(&self, ty: &Type, column: &[Value], heap: &Heap) -> bool;

    /// Takes a `piece`, whose free variables are the inputs.
    fn add(&mut self, piece: Term, ty: &Type, column: &[Value], heap: &Heap, found: &mut Found);

    /// Looks for programs that are made of several of the pieces so far, for about so much `work`.
    fn assemble(&mut self, work: u64, deadline: &Deadline, found: &mut Found);

    /// A program whose results are nearer to the outputs than the inputs are, to make pieces from.
    fn partial_solution(&self) -> Option<Term>;
}

/// What came of a step.
#[derive(Debug, Default)]
pub struct Found {
    /// Bodies of programs that seem to fit, with any hole unfilled.
    pub programs: Vec<Term>,
    /// An estimate in nanoseconds, which does not depend on the computer.
    pub work: u64,
    /// The memory that is kept.
    pub bytes: usize,
}
