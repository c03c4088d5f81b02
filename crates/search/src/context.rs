//! What a synthesizer is, and what it works with.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use dreamcoder_language::task::MAX_TASK_VALUES;
use dreamcoder_language::{Deadline, Grammar, Json, Library, Task, Term, Type};

use crate::bank::rules::{Argument, GroundRules};
use crate::bank::{Bank, MAX_COST, QUANTUM, ROOT, column};
use crate::{Budget, Costs, Meter, Searcher, Verifier};

/// So much work counts as one candidate, where a synthesizer does not count those itself.
const WORK_PER_STEP: u64 = 500;

/// A way of proposing programs. It need not be right: the verifier checks all that it offers.
pub trait Synthesizer: Send + Sync {
    /// Offers programs for the context's task, the most probable under its guide first, until
    /// [`SearchContext::spend`] says to stop or there is nothing more to try.
    fn run(&self, context: &mut SearchContext<'_>);
}

/// One task, the grammar to follow, and the budget.
pub struct SearchContext<'a> {
    pub(crate) verifier: Verifier<'a>,
    pub(crate) meter: Meter,
    pub(crate) guide: Cow<'a, Grammar>,
    pub(crate) searcher: &'a Searcher,
    /// The library at ground types, once a bank needs it.
    pub(crate) rules: OnceCell<Arc<GroundRules>>,
    pub(crate) budget: &'a Budget,
    pub(crate) seed: u64,
    /// The work since the last whole step.
    uncounted: u64,
}

/// The body of a program, with its value on each example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expression {
    /// Its free variables are the inputs.
    pub term: Term,
    /// -log of its probability under the guide.
    pub cost: f64,
    /// On the first 64 examples; `None` where it fails.
    pub values: Vec<Option<Json>>,
}

impl<'a> SearchContext<'a> {
    pub(crate) fn new(
        searcher: &'a Searcher,
        task: &'a Task,
        guide: &'a Grammar,
        budget: &'a Budget,
        seed: u64,
    ) -> Self {
        Self {
            verifier: Verifier::new(task, searcher, budget.min_work).until(&budget.deadline),
            meter: Meter::new(budget.deadline.clone(), budget.steps),
            guide: Cow::Borrowed(guide),
            searcher,
            rules: OnceCell::new(),
            budget,
            seed,
            uncounted: 0,
        }
    }

    /// What is to be solved. The outputs of its `test` examples must not be read.
    pub fn task(&self) -> &'a Task {
        self.verifier.task
    }

    /// The primitives and inventions that programs may call.
    pub fn library(&self) -> &'a Library {
        self.searcher.prior.library()
    }

    /// What calls cost under the grammar of this turn, which may be the network's.
    pub fn costs(&self) -> Costs {
        Costs::new(&self.guide, &self.task().request)
    }

    /// The bytes that a synthesizer may keep.
    pub fn memory(&self) -> usize {
        self.budget.memory
    }

    /// When the synthesizer's time ends.
    pub fn deadline(&self) -> &Deadline {
        self.meter.deadline()
    }

    /// The `count` most probable expressions of type `ty` whose values differ, or as many as the
    /// budget allows.
    pub fn enumerate(&mut self, ty: &Type, count: usize) -> Vec<Expression> {
        let rows = Vec::from_iter(0..self.task().examples.len().min(column::MAX_ROWS));
        let mut found = Vec::new();
        Bank::search(self, &rows, |mut bank, _| {
            let Some(id) = bank.rules.id(ty) else { return bank.meter };
            let view = bank.view(ROOT, &Argument::root(id), 0);
            for cost in 0..=MAX_COST {
                for position in bank.level(view, cost).take(count - found.len()) {
                    let item = bank.items(view)[position];
                    let column = bank.column(item, ROOT)[..rows.len()].iter();
                    let write = |&value| bank.machine.heap.write(value, ty, MAX_TASK_VALUES);
                    let (term, values) = (bank.term(item.entry), column.map(write).collect());
                    found.push(Expression { term, cost: cost as f64 * QUANTUM, values });
                }
                if found.len() == count || bank.meter.is_spent() {
                    break;
                }
            }
            bank.meter
        });
        found
    }

    /// Counts `work`, an estimate in nanoseconds that must not depend on the computer, and returns
    /// whether there is budget for more.
    pub fn spend(&mut self, work: u64) -> bool {
        self.uncounted += work;
        self.meter.charge(self.uncounted / WORK_PER_STEP, work);
        self.uncounted %= WORK_PER_STEP;
        !self.meter.is_spent()
    }

    /// Has `program` verified, written with the library's inventions where that is more probable.
    /// Returns whether it fits.
    pub fn offer(&mut self, program: &Term) -> bool {
        let program = self.verifier.rewrite(program);
        self.verifier.consider(program, &mut self.meter).is_some()
    }

    /// Offers `programs`, best first, in place of all earlier ones but the best.
    pub fn offer_instead(&mut self, programs: &[Term]) {
        let programs = programs.iter().take(self.verifier.beam().width());
        let programs = programs.map(|program| self.verifier.rewrite(program)).collect();
        self.verifier.reconsider(programs, &mut self.meter);
    }

    /// Runs `work` with these shares of the remaining time and steps. Returns whether it ended
    /// before they did.
    pub(crate) fn lend(&mut self, shares: [f64; 2], work: impl FnOnce(&mut Self)) -> bool {
        let share = self.meter.share(shares);
        let whole = std::mem::replace(&mut self.meter, share);
        work(self);
        let share = std::mem::replace(&mut self.meter, whole);
        self.meter.absorb(&share);
        !share.is_spent()
    }

    /// Divides the budget among `parts` by their weights. What one leaves goes to the later ones.
    pub(crate) fn divide<T>(
        &mut self,
        parts: &[(T, f64)],
        ends_when_solved: bool,
        mut work: impl FnMut(&mut Self, &T),
    ) {
        for (position, (part, weight)) in parts.iter().enumerate() {
            // The first runs even if an earlier turn found a solution, to look for a likelier one.
            let is_solved = position > 0 && ends_when_solved && self.verifier.is_satisfied();
            if self.meter.is_spent() || is_solved {
                break;
            }
            let share = weight / parts[position..].iter().map(|part| part.1).sum::<f64>();
            self.lend([share; 2], |context| work(context, part));
        }
    }
}
