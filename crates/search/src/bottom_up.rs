//! Bottom-up enumeration with observational equivalence (Udupa et al., 2013; Albarghouthi et al., 2013).

use dreamcoder_language::Value;
use dreamcoder_language::eval::Hole;

use crate::bank::rules::Argument;
use crate::bank::{
    Admission, Bank, BankHead, Filter, MAX_COST, NewEntry, ROOT, attempts, bound_after, column,
};
use crate::{Fitter, SearchContext, Synthesizer, Verifier};

/// Shows the verifier one program for each behaviour, most probable first. It needs nothing of the
/// outputs, so it serves any likelihood.
#[derive(Clone, Copy, Debug)]
pub struct BottomUp;

impl Synthesizer for BottomUp {
    fn run(&self, context: &mut SearchContext<'_>) {
        attempts(context, column::MAX_ROWS, |context, rows| {
            let library = context.library();
            Bank::search(context, rows, |mut bank, verifier| {
                if library.parameter().is_some() {
                    let fitter = Fitter::new(verifier.task, library, verifier.limits());
                    let fitter = fitter.on_generic_inputs(&verifier.task.request);
                    bank.filter = Some(Box::new(IndependentParameters(fitter)));
                }
                enumerate(&mut bank, verifier);
                bank.meter
            });
            None
        });
    }
}

fn enumerate(bank: &mut Bank<'_>, verifier: &mut Verifier<'_>) {
    let view = bank.view(ROOT, &Argument::root(bank.rules.output), 0);
    let (mut cost, mut bound) = (0, MAX_COST);
    while cost <= bound && !verifier.is_over(&bank.meter) {
        for position in bank.level(view, cost) {
            let program = bank.term(bank.items(view)[position].entry);
            let fit =
                verifier.consider(program.under_lambdas(bank.rules.inputs.len()), &mut bank.meter);
            bound = fit.map_or(bound, |fit| bound.min(bound_after(cost, fit)));
            if verifier.is_over(&bank.meter) {
                return;
            }
        }
        cost += 1;
    }
}

/// Drops a formula in which one fitted number can mimic another, since it has a shorter equal.
struct IndependentParameters<'a>(Fitter<'a>);

impl Filter for IndependentParameters<'_> {
    fn admits(&mut self, bank: &mut Bank<'_>, entry: &NewEntry<'_>, _: &[Value]) -> Admission {
        let (BankHead::Rule(rule), 2.., ROOT) = (entry.head, entry.holes, entry.scope) else {
            return Admission::Keep;
        };
        if rule.result != bank.rules.output {
            return Admission::Keep;
        }
        let body = bank.call(rule, entry.arguments.iter().map(|item| bank.term(item.entry)));
        let is_formula = body.open_holes().iter().all(|(_, hole)| matches!(hole, Hole::Parameter));
        let is_redundant =
            is_formula && self.0.is_redundant(&body.under_lambdas(bank.rules.inputs.len()));
        bank.charge(0, std::mem::take(&mut self.0.work) as usize);
        (!is_redundant).into()
    }
}
