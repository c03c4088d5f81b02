//! Filling a program's holes with what fits the task best.

use dreamcoder_language::eval::{Hole, Tabulate};
use dreamcoder_language::{Likelihood, Term, Value};

use super::{Tolerance, Verdict, Verifier};
use crate::meter::Meter;

/// A fit counts as one step for this much of its work.
const WORK_PER_STEP: u64 = 1_000;
/// Fitted numbers are rounded to this many digits, where that does not harm the fit.
const DIGITS: usize = 7;
/// Filling holes, refactoring and describing a solution all inline its inventions. Nested calls
/// can make that exponential, so a program counts only if it takes at most this many steps.
const MAX_INLINING_STEPS: usize = 100_000;

impl Verifier<'_> {
    /// How `program` fits, with the best that its holes can be filled with.
    pub fn verdict(&mut self, program: &Term, meter: &mut Meter) -> Option<Verdict> {
        self.last_misfit = None;
        let can_be_inlined = || program.inlines_within(MAX_INLINING_STEPS);
        let Some((_, hole)) = self.prior.library().hole().filter(|_| program.has_hole()) else {
            return self.run(program.clone(), meter).filter(|_| can_be_inlined());
        };
        can_be_inlined().then_some(())?;
        let holes = Some(program.holes()).filter(|&holes| holes <= hole.most_uses())?;
        if let Hole::Table(tabulate) = hole {
            let (table, price) = self.table_for(program, tabulate)?;
            return Some(self.run(program.with_constant(&table.into()), meter)?.less(price));
        }
        if let (Some(fitter), Some(Tolerance { limit, .. })) = (&mut self.fitter, self.tolerance) {
            let (numbers, work) = (fitter.fit(program, limit), std::mem::take(&mut fitter.work));
            meter.charge(work / WORK_PER_STEP, work);
            let (numbers, price) = (numbers?, holes as f64 * (self.examples.len() as f64).ln());
            let mut with_digits = |digits: usize| {
                let mut rounded = numbers
                    .iter()
                    .map(|number| format!("{number:.*e}", digits - 1).parse().unwrap_or(*number));
                self.run(
                    program.map_holes(|primitive, _| {
                        Term::Primitive(primitive.filled(&rounded.next().into()))
                    }),
                    meter,
                )
            };
            let (rounded, whole) = (with_digits(DIGITS), with_digits(17)?);
            let verdict = rounded
                .filter(|rounded| rounded.log_likelihood > whole.log_likelihood - 0.1)
                .unwrap_or(whole);
            return Some(verdict.less(price));
        }
        let verdicts = self.constants.clone().into_iter().filter_map(|constant| {
            let price = self.price_of(&constant);
            Some(self.run(program.with_constant(&constant.into()), meter)?.less(price))
        });
        verdicts.min_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood))
    }

    /// What using the first constant takes from the log likelihood.
    pub fn price_of_constant(&self) -> f64 {
        self.constants.first().map_or(0.0, |constant| self.price_of(constant))
    }

    /// What it takes to spell the first constant out.
    pub fn nats_of_constant(&self) -> f64 {
        self.constants.first().map_or(0.0, |constant| self.nats_of(constant))
    }

    /// As in the paper, a generative program pays for its constant in training only.
    fn price_of(&self, constant: &str) -> f64 {
        let is_free = !self.is_training && matches!(self.likelihood, Likelihood::Generative(_));
        if is_free { 0.0 } else { self.nats_of(constant) }
    }

    fn nats_of(&self, constant: &str) -> f64 {
        match self.prior.library().hole() {
            Some((_, Hole::Constant { nats_per_character, .. })) => {
                nats_per_character * constant.chars().count() as f64
            }
            _ => 0.0,
        }
    }

    fn table_for(&mut self, program: &Term, tabulate: Tabulate) -> Option<(String, f64)> {
        let inlined = program.inline_all();
        let (inputs, body) = inlined.strip_lambdas();
        let (Term::Primitive(outermost), [_, arguments @ ..]) = body.spine() else { return None };
        let (mark, machine) = (self.machine.mark(), &mut self.machine);
        let nodes: Vec<_> =
            arguments.iter().map(|a| machine.compile(&a.clone().under_lambdas(inputs))).collect();
        let case = |(inputs, output): &(Vec<Value>, Value)| {
            (nodes.iter().map(|&node| machine.run(node, inputs)).collect(), *output)
        };
        let cases: Vec<_> = self.examples.iter().map(case).collect();
        let table = tabulate(outermost.name(), &cases, &machine.heap);
        machine.release(mark);
        table
    }
}

impl Verdict {
    fn less(self, nats: f64) -> Self {
        Self { log_likelihood: self.log_likelihood - nats, ..self }
    }
}
