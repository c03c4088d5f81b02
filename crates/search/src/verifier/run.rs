//! How well a program without holes fits, by the domain's likelihood.

use dreamcoder_language::{Example, FittingProgram, Likelihood, Machine, Term, Value};
use smallvec::SmallVec;

use super::{FUEL_WORK, Verdict, Verifier};
use crate::meter::Meter;

const VERDICT_WORK: u64 = 2_000;

impl Verifier<'_> {
    /// Runs a `program` without holes on every example; `None` if it does not fit.
    pub(super) fn run(&mut self, program: Term, meter: &mut Meter) -> Option<Verdict> {
        let Self { task, likelihood, examples, machine, last_misfit, scorers, tolerance, .. } =
            self;
        meter.charge(0, VERDICT_WORK);
        let (count, mut squares, mut reals) =
            (examples.len() as f64, 0.0, SmallVec::<[f64; 64]>::new());
        let mut log_likelihood = machine.with_compiled(&program, |machine, node| {
            let as_json = |result, machine: &Machine<'_>| {
                machine.heap.write(result, task.request.result(), machine.limits().fuel as usize)
            };
            if let Likelihood::Custom(model) = likelihood {
                let (burnt, result) = (machine.burnt(), machine.run(node, &examples[0].0));
                meter.charge(0, FUEL_WORK * (machine.burnt() - burnt));
                let fit = |(position, example): (usize, &Example)| {
                    let score = scorers[position].get_or_init(|| model.scorer(&example.output));
                    let mut work = 0;
                    let fit = score(result, &machine.heap, &mut work);
                    meter.charge(0, work);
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
                    Likelihood::Exact | Likelihood::Ranked(_) => {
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
        if let Likelihood::Ranked(ranking) = self.likelihood {
            let mut fitting =
                FittingProgram::new(&program, self.task, &self.examples, &mut self.machine);
            log_likelihood -= ranking.penalty(&mut fitting);
            meter.charge(0, fitting.work);
        }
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
        // The Gaussian log likelihood at the best-fitting variance, so exact fits beat near ones.
        log_likelihood -= count / 2.0 * excess.max(1.0).ln();
        let is_enough =
            !self.is_training || self.task.cutoff.is_none_or(|cutoff| log_likelihood >= cutoff);
        is_enough.then_some(Verdict { program, log_likelihood, is_approximate: excess > 1.0 })
    }
}
