//! The only way into a beam: running a program exactly, on every example.

use std::rc::Rc;
use std::time::Instant;

use dreamcoder_language::canvas::Target;
use dreamcoder_language::eval::{Hole, Limits, Tabulate};
use dreamcoder_language::task::HeldOut;
use dreamcoder_language::{Beam, Example, Grammar, Json, Likelihood, Machine, Task, Term, Value};

use crate::fit::Fitter;
use crate::meter::Meter;
use crate::{Failure, Outcome, Searcher, Used};

/// The work of one unit of fuel.
pub const FUEL_WORK: u64 = 30;
const VERDICT_WORK: u64 = 2_000;
const EXPLAINING_WORK: u64 = 500;
const MARK_WORK: u64 = 100;
/// A drawing has no inputs to loop over, so its fuel goes by the size of its target.
const DRAWING_FUEL: u64 = 2_000;
const FUEL_PER_MARK: u64 = 20;
/// A fit counts as one step for this much of its work.
const WORK_PER_STEP: u64 = 1_000;
/// After finding its best program, a search goes on until it has done this many times the work.
const PERSISTENCE: u64 = 3;
/// As in the paper, a generative program's predictions mix this many programs.
const PREDICTING_WIDTH: usize = 10;
/// The runners-up matter then, so the search has this many times the patience.
const PREDICTING_PATIENCE: u64 = 5;
/// Assembled programs are many, and those that predict something else may rank far down.
const RIVALS_WIDTH: usize = 24;
const RIVALS_PATIENCE: u64 = 2;
const SURPRISING_TESTS: usize = 4;
const SURPRISE_WORK: u64 = 15_000;
/// Where results must be close, an error below this share of the limit is as good as none.
const NEGLIGIBLE: f64 = 1e-6;
/// Fitted numbers are rounded to this many digits, where that does not harm the fit.
const DIGITS: usize = 7;

pub struct Judge<'a> {
    pub task: &'a Task,
    pub likelihood: &'a Likelihood,
    /// Those that a hole may be filled with.
    pub constants: Vec<String>,
    /// What must be drawn, in a domain that draws.
    pub target: Option<Rc<dyn Target>>,
    pub prior: &'a Grammar,
    is_training: bool,
    machine: Machine<'a>,
    fitter: Option<Fitter<'a>>,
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

/// A program that fits.
pub struct Verdict {
    /// With its holes filled.
    pub program: Term,
    pub log_likelihood: f64,
    /// Whether it is only close, so that a longer program may be the right one.
    is_approximate: bool,
}

impl<'a> Judge<'a> {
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
            Likelihood::Assembled(_) if !searcher.is_training => {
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
                .then(|| Fitter::new(task, library, limits)),
            examples,
            evidence: task.evidence(),
            beam: Beam::with_width(task.request.clone(), width),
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
        let Verdict { log_likelihood, is_approximate, .. } = self.verdict(&program, meter)?;
        let rank = self.beam.offer(program, log_likelihood, self.prior);
        if let (Some(0), Some(best)) = (rank, self.beam.best()) {
            self.first.get_or_insert(Used { steps: meter.steps(), time: self.start.elapsed() });
            if !best.is_doubtful(self.evidence) && !is_approximate {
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

    /// How `program` fits, with the best that its holes can be filled with.
    pub fn verdict(&mut self, program: &Term, meter: &mut Meter) -> Option<Verdict> {
        self.last_misfit = None;
        let Some((_, hole)) = self.prior.library().hole().filter(|_| program.has_hole()) else {
            return self.run(program.clone(), meter);
        };
        let holes = Some(program.holes()).filter(|&holes| holes <= hole.most_uses())?;
        if let Hole::Table(tabulate) = hole {
            let (table, price) = self.table_for(program, tabulate)?;
            return Some(self.run(program.with_constant(&table.into()), meter)?.less(price));
        }
        if let (Some(fitter), &Likelihood::Close(limit)) = (&mut self.fitter, self.likelihood) {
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

    /// How unlike the examples the results of `program` on the test inputs are, where a domain knows.
    fn surprise(&mut self, program: &Term, meter: &mut Meter) -> f64 {
        let Self { likelihood: Likelihood::Assembled(assembler), task, examples, machine, .. } =
            self
        else {
            return 0.0;
        };
        let tests =
            task.test.iter().take(SURPRISING_TESTS).filter(|_| assembler.request() == task.request);
        machine.with_compiled(program, |machine, node| {
            let surprise = |case: &HeldOut| {
                let inputs = machine.read_inputs(&case.inputs, &task.request).ok()?;
                let result = machine.run(node, &inputs);
                meter.charge(0, SURPRISE_WORK * (1 + examples.len() as u64));
                Some(assembler.surprise(examples, &(inputs, result), &machine.heap))
            };
            tests.filter_map(surprise).fold(0.0, f64::max)
        })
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

    /// As in the paper, a generative program pays for its constant in training only.
    fn price_of(&self, constant: &str) -> f64 {
        match self.prior.library().hole() {
            Some((_, Hole::Constant { nats_per_character, .. }))
                if self.is_training || !matches!(self.likelihood, Likelihood::Generative(_)) =>
            {
                nats_per_character * constant.chars().count() as f64
            }
            _ => 0.0,
        }
    }

    /// How a `program` without holes fits.
    fn run(&mut self, program: Term, meter: &mut Meter) -> Option<Verdict> {
        let Self { task, likelihood, examples, machine, last_misfit, target, .. } = self;
        meter.charge(0, VERDICT_WORK);
        let (count, mut squares) = (examples.len() as f64, 0.0);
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
                    Likelihood::Exact | Likelihood::Assembled(_) => {
                        machine.heap.equal(result, *output).then_some(0.0)
                    }
                    Likelihood::Close(limit) => {
                        (machine
                            .heap
                            .pair_reals(result, *output, &mut |a, b| squares += (a - b).powi(2))
                            && squares < limit * count)
                            .then_some(0.0)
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
        log_likelihood -= self.surprise(&program, meter);
        // Gaussian noise of the best fitting size, which ranks an exact law above a near one.
        let excess = if let Likelihood::Close(limit) = self.likelihood {
            squares / count / (limit * NEGLIGIBLE)
        } else {
            0.0
        };
        log_likelihood -= count / 2.0 * excess.max(1.0).ln();
        let is_enough =
            !self.is_training || self.task.cutoff.is_none_or(|cutoff| log_likelihood >= cutoff);
        is_enough.then_some(Verdict { program, log_likelihood, is_approximate: excess > 1.0 })
    }
}

impl Verdict {
    fn less(self, nats: f64) -> Self {
        Self { log_likelihood: self.log_likelihood - nats, ..self }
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
