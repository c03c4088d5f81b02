//! The only way into a beam: running a program exactly, on every example.

mod holes;
mod run;
mod tolerance;

use std::cell::OnceCell;
use std::rc::Rc;
use std::time::Instant;

use dreamcoder_language::canvas::Target;
use dreamcoder_language::eval::{Hole, Limits};
use dreamcoder_language::task::Evidence;
use dreamcoder_language::{Beam, Deadline, Grammar, Json, Likelihood, Machine, Task, Term, Value};

use crate::fit::Fitter;
use crate::meter::Meter;
use crate::{Failure, Outcome, Searcher, Used};
use tolerance::Tolerance;

/// The work of one unit of fuel.
pub const FUEL_WORK: u64 = 30;
/// A drawing has no inputs to loop over, so its fuel goes by the size of its target.
const DRAWING_FUEL: u64 = 2_000;
const FUEL_PER_MARK: u64 = 20;
/// After finding its best program, a search goes on until it has done this many times the work.
const PERSISTENCE: u64 = 3;
/// As in the paper, a generative program's predictions mix this many programs.
const PREDICTING_WIDTH: usize = 10;
/// The runners-up matter then, so the search has this many times the patience.
const PREDICTING_PATIENCE: u64 = 5;
/// Assembled programs are many, and those that predict something else may rank far down.
const RIVALS_WIDTH: usize = 24;
const RIVALS_PATIENCE: u64 = 2;

pub struct Verifier<'a> {
    pub task: &'a Task,
    pub likelihood: &'a Likelihood,
    /// Those that a hole may be filled with.
    pub constants: Vec<String>,
    /// What must be drawn, in a domain that draws.
    pub target: Option<Rc<dyn Target>>,
    pub prior: &'a Grammar,
    pub is_training: bool,
    machine: Machine<'a>,
    fitter: Option<Fitter<'a>>,
    /// Each example's inputs, and its output if that is a value.
    examples: Vec<(Vec<Value>, Value)>,
    tolerance: Option<Tolerance>,
    evidence: OnceCell<Evidence>,
    beam: Beam,
    patience: u64,
    start: Instant,
    first: Option<Used>,
    content_at: u64,
    last_misfit: Option<usize>,
}

/// A program that fits.
pub struct Verdict {
    /// With its holes filled.
    pub program: Term,
    pub log_likelihood: f64,
    /// Whether it is only close, so that a longer program may be the right one.
    is_approximate: bool,
}

impl<'a> Verifier<'a> {
    pub fn new(task: &'a Task, searcher: &'a Searcher, patience: u64) -> Self {
        let (library, mut limits, mut target) = (searcher.prior.library(), limits_for(task), None);
        if let (Likelihood::Drawn(canvas), Some(example)) =
            (&searcher.likelihood, task.examples.first())
        {
            let marks = canvas.read(&example.output).unwrap_or_default();
            limits.fuel = DRAWING_FUEL + FUEL_PER_MARK * marks.len() as u64;
            target = canvas.target(&marks).ok().map(Rc::from);
        }
        let mut machine = Machine::new(library, limits);
        let examples = (0..task.examples.len()).map(|i| load(task, i, &mut machine)).collect();
        let (width, patience) = match searcher.likelihood {
            Likelihood::Generative(_) if !searcher.is_training => {
                (PREDICTING_WIDTH, patience.saturating_mul(PREDICTING_PATIENCE))
            }
            Likelihood::Assembled(_) | Likelihood::Deduced(_) if !searcher.is_training => {
                (RIVALS_WIDTH, patience.saturating_mul(RIVALS_PATIENCE))
            }
            _ => (Beam::WIDTH, patience),
        };
        Self {
            task,
            likelihood: &searcher.likelihood,
            constants: task.constants_for(library),
            target,
            prior: &searcher.prior,
            is_training: searcher.is_training,
            machine,
            fitter: matches!(library.hole(), Some((_, Hole::Parameter)))
                .then(|| Fitter::new(task, library, limits).for_likelihood(&searcher.likelihood)),
            examples,
            tolerance: Tolerance::of(task, &searcher.likelihood),
            evidence: OnceCell::new(),
            beam: Beam::with_width(task.request.clone(), width),
            patience,
            start: Instant::now(),
            first: None,
            content_at: u64::MAX,
            last_misfit: None,
        }
    }

    /// Lets slow primitives give up after `deadline`.
    pub fn until(mut self, deadline: &Deadline) -> Self {
        self.machine.deadline = deadline.clone();
        self
    }

    pub fn limits(&self) -> Limits {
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
                let patience =
                    self.patience as f64 * self.likelihood.scrutiny(-best.log_joint()).max(1.0);
                self.content_at =
                    (meter.work() * PERSISTENCE).max((patience as u64).min(u64::MAX - 1));
            }
        }
        Some(log_likelihood)
    }

    /// Considers `programs` in place of all but the best so far.
    pub fn reconsider(&mut self, programs: Vec<Term>, meter: &mut Meter) {
        let earlier = self.beam.clone();
        self.beam = earlier.filter(|solution| Some(solution) == earlier.best());
        programs.into_iter().for_each(|program| _ = self.consider(program, meter));
        // Past the deadline nothing is accepted any more.
        for solution in earlier.solutions().iter().filter(|_| meter.is_late()) {
            self.beam.offer(solution.program.clone(), solution.log_likelihood, self.prior);
        }
    }

    pub fn has_solution(&self) -> bool {
        self.beam.best().is_some()
    }

    pub fn beam(&self) -> &Beam {
        &self.beam
    }

    /// The work after which looking for better solutions is no longer worth it.
    pub fn content_at(&self) -> u64 {
        self.content_at
    }

    /// Whether it has a solution that is neither doubtful nor merely close.
    pub fn is_satisfied(&self) -> bool {
        self.content_at < u64::MAX
    }

    /// The example that the last program to fail failed on.
    pub fn take_misfit(&mut self) -> Option<usize> {
        self.last_misfit.take()
    }

    pub fn outcome(self, steps: u64, ending: Failure) -> Outcome {
        Outcome { beam: self.beam, steps, first: self.first, ending }
    }
}

/// The inputs and output of an example as `machine`'s values; errors where they do not fit the type.
pub fn load(task: &Task, example: usize, machine: &mut Machine<'_>) -> (Vec<Value>, Value) {
    let example = &task.examples[example];
    let mut read = |json: Option<&Json>, ty| {
        machine.heap.read(json.unwrap_or(&Json::Null), ty).unwrap_or(Value::ERROR)
    };
    let inputs =
        task.request.parameters().enumerate().map(|(i, ty)| read(example.inputs.get(i), ty));
    (inputs.collect(), read(Some(&example.output), task.request.result()))
}

/// Room for two nested loops over the largest example, or a loop up to a modest input number.
/// A runaway candidate then costs microseconds.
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
