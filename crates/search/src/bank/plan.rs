//! Inventions without loops as sequences of column operations, so that they vectorise as
//! primitives do.

use dreamcoder_language::grammar::Production;
use dreamcoder_language::{Library, Machine, Term, Value};
use smallvec::SmallVec;

/// Beyond this, evaluating row by row is as good.
const MAX_STEPS: usize = 64;

/// Straight-line code. The first registers hold the arguments; each step writes the next one.
pub struct ColumnPlan {
    arity: usize,
    steps: Vec<ColumnStep>,
}

#[derive(PartialEq)]
struct ColumnStep {
    production: usize,
    registers: SmallVec<[usize; 3]>,
}

impl ColumnPlan {
    pub fn of(production: &Production, library: &Library) -> Option<Self> {
        let arity = production.ty().arity();
        if production.loops() || arity == 0 || matches!(production.term(), Term::Primitive(_)) {
            return None;
        }
        let call = production.term().clone().on_variables(arity);
        Self::of_function(&call.under_lambdas(arity), library)
    }

    /// The plan of a function that is written out with all its lambdas.
    pub fn of_function(function: &Term, library: &Library) -> Option<Self> {
        let (arity, body) = function.strip_lambdas();
        let mut plan = Self { arity, steps: Vec::new() };
        let result = plan.evaluate(body, &Vec::from_iter(0..arity), library)?;
        (result + 1 == arity + plan.steps.len() && !plan.steps.is_empty()).then_some(plan)
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn run(
        &self,
        machine: &mut Machine<'_>,
        arguments: &[&[Value]],
        results: &mut [Value],
        scratch: &mut Vec<Value>,
    ) {
        let width = results.len();
        scratch.resize(self.steps.len() * width, Value::ERROR);
        for (position, step) in self.steps.iter().enumerate() {
            let (earlier, rest) = scratch.split_at_mut(position * width);
            let read = |&register: &usize| match register.checked_sub(self.arity) {
                None => arguments[register],
                Some(step) => &earlier[step * width..][..width],
            };
            let columns: SmallVec<[&[Value]; 3]> = step.registers.iter().map(read).collect();
            let into =
                if position + 1 == self.steps.len() { &mut *results } else { &mut rest[..width] };
            machine.apply_to_columns(step.production, &columns, into, width, true);
        }
    }

    /// Returns the register that holds `leaf` applied to `registers`.
    fn call(
        &mut self,
        leaf: &Term,
        registers: SmallVec<[usize; 3]>,
        library: &Library,
    ) -> Option<usize> {
        if let (Term::Invention(invention), false) = (leaf, registers.is_empty()) {
            let (lambdas, body) = invention.body().strip_lambdas();
            return (lambdas == registers.len())
                .then(|| self.evaluate(body, &registers, library))?;
        }
        let step = ColumnStep { production: library.position(leaf)?, registers };
        if library.productions()[step.production].ty().arity() != step.registers.len() {
            return None;
        }
        let position = self.steps.iter().position(|known| *known == step).unwrap_or_else(|| {
            self.steps.push(step);
            self.steps.len() - 1
        });
        (position < MAX_STEPS).then_some(self.arity + position)
    }

    fn evaluate(&mut self, term: &Term, variables: &[usize], library: &Library) -> Option<usize> {
        match term.spine() {
            (Term::Variable(index), []) => variables.iter().rev().nth(*index as usize).copied(),
            (leaf, arguments) => {
                let registers = arguments.iter().map(|a| self.evaluate(a, variables, library));
                let registers = registers.collect::<Option<_>>()?;
                self.call(leaf, registers, library)
            }
        }
    }
}
