//! The only way into a beam: running a program exactly, on every example.

use std::time::Instant;

use dreamcoder_language::eval::Limits;
use dreamcoder_language::{Beam, Grammar, Json, Likelihood, Machine, Task, Term, Value};

use crate::meter::Meter;
use crate::{Failure, Outcome, Used};

/// The work of one unit of fuel.
pub const FUEL_WORK: u64 = 30;
const VERDICT_WORK: u64 = 2_000;
/// After finding its best program, a search goes on until it has done this many times the work.
const PERSISTENCE: u64 = 3;

pub struct Judge<'a> {
    pub task: &'a Task,
    pub likelihood: &'a Likelihood,
    prior: &'a Grammar,
    machine: Machine<'a>,
    /// Each example's inputs, and its output if that is a value.
    examples: Vec<(Vec<Value>, Value)>,
    evidence: f64,
    beam: Beam,
    patience: u64,
    start: Instant,
    first: Option<Used>,
    content_at: u64,
    last_misfit: Option<usize>,
}

impl<'a> Judge<'a> {
    pub fn new(
        task: &'a Task,
        prior: &'a Grammar,
        likelihood: &'a Likelihood,
        patience: u64,
    ) -> Self {
        let mut machine = Machine::new(prior.library(), limits_for(task));
        let examples = (0..task.examples.len()).map(|i| load(task, i, &mut machine)).collect();
        Self {
            task,
            likelihood,
            prior,
            machine,
            examples,
            evidence: task.evidence(),
            beam: Beam::new(task.request.clone()),
            patience,
            start: Instant::now(),
            first: None,
            content_at: u64::MAX,
            last_misfit: None,
        }
    }

    pub fn limits(&self) -> Limits {
        self.machine.limits()
    }

    /// Keeps `program` if it fits and is among the best. Returns its log likelihood if it fits.
    pub fn consider(&mut self, program: Term, meter: &mut Meter) -> Option<f64> {
        let log_likelihood = self.log_likelihood(&program, meter)?;
        let rank = self.beam.offer(program, log_likelihood, self.prior);
        if let (Some(0), Some(best)) = (rank, self.beam.best()) {
            self.first.get_or_insert(Used { steps: meter.steps(), time: self.start.elapsed() });
            if !best.is_doubtful(self.evidence) {
                self.content_at = (meter.work() * PERSISTENCE).max(self.patience);
            }
        }
        Some(log_likelihood)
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

    /// The example that the last program to fail failed on.
    pub fn take_misfit(&mut self) -> Option<usize> {
        self.last_misfit.take()
    }

    pub fn outcome(self, steps: u64, ending: Failure) -> Outcome {
        Outcome { beam: self.beam, steps, first: self.first, ending }
    }

    fn log_likelihood(&mut self, program: &Term, meter: &mut Meter) -> Option<f64> {
        let Self { task, likelihood, examples, machine, last_misfit, .. } = self;
        meter.charge(0, VERDICT_WORK);
        machine.with_compiled(program, |machine, node| {
            let fit = |(position, (inputs, output)): (usize, &(Vec<Value>, Value))| {
                let (burnt, cells) = (machine.burnt(), machine.heap.cells());
                let result = machine.run(node, inputs);
                let fit = match *likelihood {
                    _ if result.is_error() => None,
                    Likelihood::Exact => machine.heap.equal(result, *output).then_some(0.0),
                    graded => (machine.heap.write(
                        result,
                        task.request.result(),
                        machine.limits().fuel as usize,
                    ))
                    .and_then(|result| graded.of(&task.examples[position].output, &result)),
                };
                machine.heap.truncate(cells);
                meter.charge(0, FUEL_WORK * (4 + machine.burnt() - burnt));
                *last_misfit = fit.is_none().then_some(position);
                fit.filter(|_| !meter.is_late())
            };
            examples.iter().enumerate().map(fit).sum()
        })
    }
}

/// The inputs and output of an example as `machine`'s values; errors where they do not fit the type.
pub fn load(task: &Task, example: usize, machine: &mut Machine<'_>) -> (Vec<Value>, Value) {
    let example = &task.examples[example];
    let mut read = |json: Option<&Json>, ty| {
        json.and_then(|json| machine.heap.read(json, ty).ok()).unwrap_or(Value::ERROR)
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
