//! How well a program without holes fits, by the domain's likelihood.

use dreamcoder_language::task::HeldOut;
use dreamcoder_language::{Example, Likelihood, Machine, Term, Value};
use smallvec::SmallVec;

use super::{FUEL_WORK, Verdict, Verifier};
use crate::meter::Meter;

const VERDICT_WORK: u64 = 2_000;
const EXPLAINING_WORK: u64 = 500;
const MARK_WORK: u64 = 100;
const SURPRISING_TESTS: usize = 4;
const PENALTY_WORK: u64 = 15_000;

impl Verifier<'_> {
    /// How a `program` without holes fits.
    pub(super) fn run(&mut self, program: Term, meter: &mut Meter) -> Option<Verdict> {
        let Self { task, likelihood, examples, machine, last_misfit, target, tolerance, .. } = self;
        meter.charge(0, VERDICT_WORK);
        let (count, mut squares, mut reals) =
            (examples.len() as f64, 0.0, SmallVec::<[f64; 64]>::new());
        let mut log_likelihood = machine.with_compiled(&program, |machine, node| {
            let as_json = |result, machine: &Machine<'_>| {
                machine.heap.write(result, task.request.result(), machine.limits().fuel as usize)
            };
            if let Likelihood::Drawn(canvas) = likelihood {
                let (burnt, commands) = (machine.burnt(), machine.run(node, &examples[0].0));
                let marks = canvas.trace(&mut machine.heap.elements(commands)).marks;
                meter.charge(
                    0,
                    FUEL_WORK * (machine.burnt() - burnt) + MARK_WORK * marks.len() as u64,
                );
                return target.as_ref()?.is_made_by(&marks).then_some(0.0);
            }
            if let Likelihood::Generative(generator) = likelihood {
                let result = machine.run(node, &examples[0].0);
                let result = as_json(result, machine)?;
                let fit = |(position, example): (usize, &Example)| {
                    meter.charge(0, EXPLAINING_WORK * program.size() as u64);
                    let fit = generator.observe(&[&example.output]).explain(&result);
                    *last_misfit = fit.is_none().then_some(position);
                    fit.filter(|_| !meter.is_late())
                };
                return task.examples.iter().enumerate().map(fit).sum::<Option<f64>>();
            }
            let fit = |(position, (inputs, output)): (usize, &(Vec<Value>, Value))| {
                let (burnt, cells) = (machine.burnt(), machine.heap.cells());
                let result = machine.run(node, inputs);
                let fit = match *likelihood {
                    _ if result.is_error() => None,
                    Likelihood::Exact | Likelihood::Assembled(_) | Likelihood::Deduced(_) => {
                        machine.heap.equal(result, *output).then_some(0.0)
                    }
                    _ if let Some(tolerance) = tolerance => {
                        let is_alike = machine.heap.pair_reals(result, *output, &mut |a, b| {
                            squares += (a - b).powi(2);
                            reals.push(a);
                        });
                        (is_alike && squares < tolerance.limit * count).then_some(0.0)
                    }
                    graded => as_json(result, machine)
                        .and_then(|result| graded.of(&task.examples[position].output, &result)),
                };
                machine.heap.truncate(cells);
                meter.charge(0, FUEL_WORK * (4 + machine.burnt() - burnt));
                *last_misfit = fit.is_none().then_some(position);
                fit.filter(|_| !meter.is_late())
            };
            examples.iter().enumerate().map(fit).sum()
        })?;
        log_likelihood -= self.penalty(&program, meter);
        let mut excess = 0.0;
        if let Some(tolerance) = self.tolerance {
            let is_fitted =
                |leaf: &Term, _| matches!(leaf, Term::Primitive(p) if p.literal().is_some());
            if !tolerance.admits(
                self.task,
                &reals,
                squares / count,
                program.count_leaves(is_fitted),
            ) {
                return None;
            }
            excess = squares / count / tolerance.negligible;
        }
        // Gaussian noise of the best fitting size, which ranks an exact law above a near one.
        log_likelihood -= count / 2.0 * excess.max(1.0).ln();
        let is_enough =
            !self.is_training || self.task.cutoff.is_none_or(|cutoff| log_likelihood >= cutoff);
        is_enough.then_some(Verdict { program, log_likelihood, is_approximate: excess > 1.0 })
    }

    /// How unlike the examples the results of `program` on the test inputs are, where a domain knows.
    fn penalty(&mut self, program: &Term, meter: &mut Meter) -> f64 {
        if let Likelihood::Deduced(deducer) = self.likelihood {
            meter.charge(0, PENALTY_WORK);
            return deducer.price(self.task, program, self.prior.library());
        }
        let Self { likelihood: Likelihood::Assembled(assembler), task, examples, machine, .. } =
            self
        else {
            return 0.0;
        };
        let tests =
            task.test.iter().take(SURPRISING_TESTS).filter(|_| assembler.request() == task.request);
        machine.with_compiled(program, |machine, node| {
            let penalty = |case: &HeldOut| {
                let inputs = machine.read_inputs(&case.inputs, &task.request).ok()?;
                let result = machine.run(node, &inputs);
                meter.charge(0, PENALTY_WORK * (1 + examples.len() as u64));
                Some(assembler.penalty(examples, &(inputs, result), &machine.heap))
            };
            tests.filter_map(penalty).fold(0.0, f64::max)
        })
    }
}
