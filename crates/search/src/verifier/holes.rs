//! Filling a program's holes with what fits the task best.

use dreamcoder_language::eval::{Hole, Tabulate};
use dreamcoder_language::{Primitive, Term, Value};

use super::{Tolerance, Verdict, Verifier};
use crate::meter::Meter;
use crate::verifier::FUEL_WORK;

/// A fit counts as one step for this much of its work.
const WORK_PER_STEP: u64 = 1_000;
const TABLE_WORK: u64 = 3_000;
/// Fitted numbers are rounded to this many digits, where that does not harm the fit.
const DIGITS: usize = 7;
/// Filling holes, refactoring and describing a solution all inline its inventions. Nested calls
/// can make that exponential, so a program counts only if it takes at most this many steps.
const MAX_INLINING_STEPS: usize = 100_000;

impl Verifier<'_> {
    /// Checks `program` with the best filling of its holes; `None` if it does not fit.
    pub fn verdict(&mut self, program: &Term, meter: &mut Meter) -> Option<Verdict> {
        self.last_misfit = None;
        let can_be_inlined = || program.inlines_within(MAX_INLINING_STEPS);
        if !program.has_hole() {
            return self.run(program.clone(), meter).filter(|_| can_be_inlined());
        }
        (can_be_inlined() && program.has_few_holes()).then(|| self.fill(program, meter))?
    }

    /// Constants are chosen first, since a table and fitted numbers depend on them.
    fn fill(&mut self, program: &Term, meter: &mut Meter) -> Option<Verdict> {
        let holes = if program.has_hole() { program.open_holes() } else { Vec::new() };
        let order = |(_, hole): &&(Primitive, Hole)| match hole {
            Hole::Constant { .. } => 0,
            Hole::Table(_) => 1,
            _ => 2,
        };
        match holes.iter().min_by_key(order) {
            None => self.run(program.clone(), meter),
            Some((holder, Hole::Constant { .. })) => {
                let verdicts = self.constants.clone().into_iter().filter_map(|constant| {
                    let price = self.price_of(&constant);
                    Some(
                        self.fill(&program.with_literal(holder, &constant.into()), meter)?
                            .less(price),
                    )
                });
                verdicts.min_by(|a, b| b.log_likelihood.total_cmp(&a.log_likelihood))
            }
            Some((holder, Hole::Table(tabulate))) => {
                let (table, price) = self.table_for(program, *tabulate, meter)?;
                Some(self.fill(&program.with_literal(holder, &table.into()), meter)?.less(price))
            }
            Some(_) => self.fit_numbers(program, holes.len(), meter),
        }
    }

    /// Each number costs ln n for n examples, as in the Bayesian information criterion.
    fn fit_numbers(&mut self, program: &Term, count: usize, meter: &mut Meter) -> Option<Verdict> {
        let (fitter, Tolerance { limit, .. }) = self.fitter.as_mut().zip(self.tolerance)?;
        let (numbers, work) = (fitter.fit(program, limit), std::mem::take(&mut fitter.work));
        meter.charge(work / WORK_PER_STEP, work);
        let (numbers, price) = (numbers?, count as f64 * (self.examples.len() as f64).ln());
        let mut with_digits = |digits: usize| {
            let round =
                |number: &f64| format!("{number:.*e}", digits - 1).parse().unwrap_or(*number);
            let mut rounded = numbers.iter().map(round);
            let fill =
                |holder: &Primitive, _| Term::Primitive(holder.filled(&rounded.next().into()));
            self.run(program.map_holes(fill), meter)
        };
        let (rounded, whole) = (with_digits(DIGITS), with_digits(17)?);
        let is_as_good = |rounded: &Verdict| rounded.log_likelihood > whole.log_likelihood - 0.1;
        Some(rounded.filter(is_as_good).unwrap_or(whole).less(price))
    }

    /// The constant that the bank has in its holes, if there is one.
    pub fn constant(&self) -> Option<&str> {
        self.constants.first().map(String::as_str)
    }

    /// The log-likelihood penalty for using `constant`. As in DreamCoder, a generative program pays
    /// it in training only.
    pub fn price_of(&self, constant: &str) -> f64 {
        let is_free = !self.is_training && self.likelihood.is_generative();
        if is_free { 0.0 } else { self.prior.library().price_of_constant(constant) }
    }

    fn table_for(
        &mut self,
        program: &Term,
        tabulate: Tabulate,
        meter: &mut Meter,
    ) -> Option<(String, f64)> {
        let inlined = program.inline_all();
        let (inputs, body) = inlined.strip_lambdas();
        let (Term::Primitive(outermost), [_, arguments @ ..]) = body.spine() else { return None };
        let (mark, burnt, machine) = (self.machine.mark(), self.machine.burnt(), &mut self.machine);
        let nodes: Vec<_> =
            arguments.iter().map(|a| machine.compile(&a.clone().under_lambdas(inputs))).collect();
        let case = |(inputs, output): &(Vec<Value>, Value)| {
            (nodes.iter().map(|&node| machine.run(node, inputs)).collect(), *output)
        };
        let cases: Vec<_> = self.examples.iter().map(case).collect();
        let table = tabulate(outermost, &cases, &machine.heap);
        meter.charge(0, TABLE_WORK + FUEL_WORK * (machine.burnt() - burnt + cases.len() as u64));
        machine.release(mark);
        table
    }
}

impl Verdict {
    fn less(self, nats: f64) -> Self {
        Self { log_likelihood: self.log_likelihood - nats, ..self }
    }
}
