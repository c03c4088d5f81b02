//! The verifier: a program enters a beam only after running exactly on every example.

mod holes;
mod run;
mod tolerance;

use std::cell::OnceCell;
use std::time::Instant;

use dreamcoder_language::eval::Limits;
use dreamcoder_language::task::Evidence;
use dreamcoder_language::{
    Beam, Deadline, Grammar, Json, Likelihood, Machine, OutputScorer, Task, Term, Value,
};

use crate::bank::column::MAX_ROWS;
use crate::fit::Fitter;
use crate::meter::Meter;
use crate::{Costs, Failure, Outcome, Searcher, StoppingRule, Used};
use tolerance::Tolerance;

/// The work of one unit of fuel.
pub const FUEL_WORK: u64 = 30;

/// Runs proposed programs on a task, and keeps the best of those that fit.
pub struct Verifier<'a> {
    /// The task that programs must fit.
    pub task: &'a Task,
    pub(crate) likelihood: &'a Likelihood,
    /// The string constants that a hole may be filled with.
    pub(crate) constants: Vec<String>,
    /// The grammar that ranks solutions.
    pub prior: &'a Grammar,
    is_training: bool,
    machine: Machine<'a>,
    fitter: Option<Fitter<'a>>,
    /// Each example's inputs, and its output if that is a value.
    examples: Vec<(Vec<Value>, Value)>,
    /// One scorer per example, for a custom likelihood. Each is made when first needed.
    scorers: Vec<OnceCell<OutputScorer>>,
    tolerance: Option<Tolerance>,
    stopping: StoppingRule,
    /// The costs under the prior, for `rewrite`.
    costs: OnceCell<Costs>,
    evidence: OnceCell<Evidence>,
    beam: Beam,
    min_work: u64,
    start: Instant,
    first: Option<Used>,
    stop_at: u64,
    last_misfit: Option<usize>,
}

/// A program that fits.
pub struct Verdict {
    /// The program, with its holes filled.
    pub program: Term,
    pub log_likelihood: f64,
    /// Whether the fit is only approximate, so that a longer program may be the right one.
    is_approximate: bool,
}

impl<'a> Verifier<'a> {
    pub(crate) fn new(task: &'a Task, searcher: &'a Searcher, min_work: u64) -> Self {
        let (library, mut limits) = (searcher.prior.library(), limits_for(task));
        let model = searcher.likelihood.model().zip(task.examples.first());
        limits.fuel =
            model.and_then(|(model, first)| model.fuel(&first.output)).unwrap_or(limits.fuel);
        let mut machine = Machine::new(library, limits);
        let examples = (0..task.examples.len()).map(|i| load(task, i, &mut machine)).collect();
        let stopping = searcher.portfolio.stopping;
        let (width, min_work) = match searcher.is_training {
            true => (Beam::WIDTH, min_work),
            false => (stopping.test_width, min_work.saturating_mul(stopping.test_work)),
        };
        Self {
            task,
            likelihood: &searcher.likelihood,
            constants: task.constants_for(library),
            prior: &searcher.prior,
            is_training: searcher.is_training,
            machine,
            fitter: library
                .parameter()
                .map(|_| Fitter::new(task, library, limits).for_likelihood(&searcher.likelihood)),
            examples,
            scorers: task.examples.iter().map(|_| OnceCell::new()).collect(),
            stopping,
            costs: OnceCell::new(),
            tolerance: Tolerance::of(task, &searcher.likelihood),
            evidence: OnceCell::new(),
            beam: Beam::with_width(task.request.clone(), width),
            min_work,
            start: Instant::now(),
            first: None,
            stop_at: u64::MAX,
            last_misfit: None,
        }
    }

    /// Lets slow primitives give up after `deadline`.
    pub(crate) fn until(mut self, deadline: &Deadline) -> Self {
        self.machine.deadline = deadline.clone();
        self
    }

    pub(crate) fn limits(&self) -> Limits {
        self.machine.limits()
    }

    /// Keeps `program` if it fits and is among the best. Returns its log likelihood if it fits.
    pub fn consider(&mut self, program: Term, meter: &mut Meter) -> Option<f64> {
        let Verdict { log_likelihood, is_approximate, .. } = self.verdict(&program, meter)?;
        let rank = self.beam.offer(program, log_likelihood, self.prior);
        if let (Some(0), Some(best)) = (rank, self.beam.best()) {
            self.first.get_or_insert(Used { steps: meter.steps(), time: self.start.elapsed() });
            let evidence = || self.task.evidence(self.prior.library(), self.likelihood);
            if !best.is_doubtful(*self.evidence.get_or_init(evidence)) && !is_approximate {
                let min_work =
                    self.min_work as f64 * self.stopping.effort_for(-best.log_joint()).max(1.0);
                self.stop_at = (meter.work() * self.stopping.persistence)
                    .max((min_work as u64).min(u64::MAX - 1));
            }
        }
        Some(log_likelihood)
    }

    /// Clears the beam except for its best solution, then considers `programs`.
    pub fn reconsider(&mut self, programs: Vec<Term>, meter: &mut Meter) {
        let earlier = self.beam.clone();
        self.beam = earlier.filter(|solution| Some(solution) == earlier.best());
        programs.into_iter().for_each(|program| _ = self.consider(program, meter));
        // Past the deadline no program verifies, so restore the earlier solutions.
        for solution in earlier.solutions().iter().filter(|_| meter.is_late()) {
            self.beam.offer(solution.program.clone(), solution.log_likelihood, self.prior);
        }
    }

    pub(crate) fn has_solution(&self) -> bool {
        self.beam.best().is_some()
    }

    /// The best solutions so far.
    pub fn beam(&self) -> &Beam {
        &self.beam
    }

    /// Whether `meter` is spent, or the stopping rule says that more work is not worthwhile.
    #[inline]
    pub fn is_over(&self, meter: &Meter) -> bool {
        meter.is_spent() || meter.work() > self.stop_at
    }

    /// `program` with inventions wherever they make it more probable.
    pub fn rewrite(&self, program: &Term) -> Term {
        if self.prior.library().inventions().next().is_none() {
            return program.clone();
        }
        let costs = self.costs.get_or_init(|| Costs::new(self.prior, &self.task.request));
        costs.written(&costs.code(program))
    }

    /// Whether it has a solution that is neither doubtful nor merely close.
    pub(crate) fn is_satisfied(&self) -> bool {
        self.stop_at < u64::MAX
    }

    /// The example that the last program failed on, if it is not among the `known` and there is
    /// room for another row.
    pub fn counterexample(&mut self, known: &[usize]) -> Option<usize> {
        self.last_misfit.take().filter(|example| known.len() < MAX_ROWS && !known.contains(example))
    }

    pub(crate) fn outcome(self, steps: u64, ending: Failure) -> Outcome {
        Outcome { beam: self.beam, steps, first: self.first, ending }
    }
}

/// An example's inputs and output as values of `machine`; errors where they do not fit the type.
pub fn load(task: &Task, example: usize, machine: &mut Machine<'_>) -> (Vec<Value>, Value) {
    let example = &task.examples[example];
    let mut read = |json: Option<&Json>, ty| {
        machine.heap.read(json.unwrap_or(&Json::Null), ty).unwrap_or(Value::ERROR)
    };
    let inputs =
        task.request.parameters().enumerate().map(|(i, ty)| read(example.inputs.get(i), ty));
    (inputs.collect(), read(Some(&example.output), task.request.result()))
}

/// `fuel = 4n²` (capped) and `length = 2n`, where n is 16 plus the largest example's size. That
/// allows two nested loops, yet stops a runaway candidate within microseconds.
fn limits_for(task: &Task) -> Limits {
    const LARGEST_COUNT: u64 = 1_000;
    fn extent(json: &Json, counts: bool) -> u64 {
        match json {
            Json::Array(items) => items.iter().map(|item| 1 + extent(item, false)).sum(),
            Json::Object(fields) => fields.values().map(|field| extent(field, false)).sum(),
            Json::String(text) => text.len() as u64,
            other => other.as_u64().filter(|&n| counts && n <= LARGEST_COUNT).unwrap_or(0),
        }
    }
    let extents = task.examples.iter().map(|example| {
        let inputs: u64 = example.inputs.iter().map(|input| extent(input, true)).sum();
        inputs.max(extent(&example.output, false))
    });
    let size = 16 + extents.max().unwrap_or(0);
    Limits { fuel: (4 * size * size).min(Limits::GENEROUS.fuel / 2), length: 2 * size as usize }
}
