//! The search for domains that work whole programs out themselves.

use dreamcoder_language::deduction::{Deducer, Host};
use dreamcoder_language::{Grammar, Term};

use crate::meter::Meter;
use crate::verifier::Verifier;

/// About the work of one candidate.
const WORK_PER_STEP: u64 = 500;

/// Lets `deducer` search until it is content or `meter` is spent, and hands the meter back.
pub fn deduce(
    deducer: &dyn Deducer,
    guide: &Grammar,
    verifier: &mut Verifier<'_>,
    meter: Meter,
    memory: usize,
) -> Meter {
    let task = verifier.task;
    let mut host = Judged { verifier, meter, memory, uncounted: 0 };
    deducer.deduce(task, guide, &mut host);
    host.meter
}

struct Judged<'a, 'j> {
    verifier: &'a mut Verifier<'j>,
    meter: Meter,
    memory: usize,
    /// The work since the last whole step.
    uncounted: u64,
}

impl Host for Judged<'_, '_> {
    fn spend(&mut self, work: u64) -> bool {
        self.uncounted += work;
        self.meter.charge(self.uncounted / WORK_PER_STEP, work);
        self.uncounted %= WORK_PER_STEP;
        !self.meter.is_spent()
    }

    fn memory(&self) -> usize {
        self.memory
    }

    fn offer(&mut self, mut programs: Vec<Term>) {
        // The beam ranks programs as they are written, and these do not use the library yet.
        programs.truncate(self.verifier.beam().width());
        self.verifier.reconsider(programs, &mut self.meter);
    }
}
