//! The log likelihood of a program on each task, as the original defines it.

use std::cell::OnceCell;
use std::sync::LazyLock;

use dreamcoder_domains::drawing::{Canvas, Mark, Target};
use dreamcoder_domains::original::{Parser, Strokes};
use dreamcoder_domains::{Logo, Tower};
use dreamcoder_language::eval::{Hole, Node};
use dreamcoder_language::{Deadline, Machine, Value};
use dreamcoder_search::Fitter;

use super::frontier::SolverFrontier;
use super::goal::{Criterion, Fit};
use super::{SolverRequest, holes};
use crate::{Json, Term, Type};

/// The cost of a drawing per unit of line length, in nats, in tasks that charge for it.
const LINE_COST: f64 = 10.0;
/// The heap limit for the lists that one evaluation builds.
const HEAP_BYTES: usize = 64 << 20;
/// The most items in a regex.
const MAX_PARTS: usize = 10_000;
const FUEL_PER_LOOK: u64 = 100_000;

/// What one thread scores programs with.
pub struct Scorer<'a> {
    runner: ScoringMachine<'a>,
    trials: Vec<LoadedTask<'a>>,
}

struct ScoringMachine<'a> {
    machine: Machine<'a>,
    deadline: &'a Deadline,
    /// The total fuel at which to check the deadline again.
    next_look: u64,
    /// The values for the current program's holes. Its inputs are appended during a run.
    arguments: Vec<Value>,
}

/// A task, loaded into this thread's heap.
struct LoadedTask<'a> {
    goal: &'a Criterion,
    examples: Vec<(Vec<Value>, Value)>,
    max_holes: usize,
    /// What may fill a hole, with its price in nats, cheapest first.
    fillings: Vec<(Value, f64)>,
    fitter: Option<Fitter<'a>>,
    building: Option<Box<dyn Target>>,
}

/// A program, with a cache of those results that are the same for all tasks.
struct ScoredProgram {
    /// The program as a function of its hole values and then of its inputs.
    function: Term,
    node: Node,
    holes: usize,
    strokes: OnceCell<Option<Strokes>>,
    blocks: OnceCell<Option<Vec<Mark>>>,
    parser: OnceCell<Option<Parser>>,
}

impl<'a> Scorer<'a> {
    pub fn new(request: &'a SolverRequest, deadline: &'a Deadline) -> Self {
        let (library, limits) = (&request.runnable, request.limits);
        let mut machine = Machine::new(library, limits);
        let trials = request.problems.iter().map(|problem| {
            let (goal, (name, max_holes)) = (&problem.goal, problem.goal.hole());
            let hole = library.holes().find(|(primitive, _)| primitive.name() == name);
            let constants = match goal {
                Criterion::Examples { constants, .. } => &constants[..],
                Criterion::Strings { constant, .. } => constant.as_slice(),
                _ => &[],
            };
            let filling = |constant: &String| {
                let Some((primitive, Hole::Constant { nats_per_character, .. })) = hole else {
                    return None;
                };
                let literal = Term::Primitive(primitive.filled(&constant.as_str().into()));
                let node = machine.compile(&literal);
                Some((machine.run(node, &[]), nats_per_character * constant.chars().count() as f64))
            };
            let mut fillings: Vec<_> = constants.iter().filter_map(filling).collect();
            fillings.sort_by(|a, b| a.1.total_cmp(&b.1));
            LoadedTask {
                goal,
                examples: problem.load(&mut machine.heap).expect("it loaded when it was read"),
                max_holes: hole.map_or(0, |_| max_holes),
                fillings,
                fitter: matches!(goal, Criterion::Fit(_))
                    .then(|| Fitter::new(&problem.task, library, limits)),
                building: match goal {
                    Criterion::Building(blocks) => Tower.target(blocks).ok(),
                    _ => None,
                },
            }
        });
        let trials = trials.collect();
        machine.heap.limit(machine.heap.bytes() + HEAP_BYTES);
        Self {
            runner: ScoringMachine { machine, deadline, next_look: 0, arguments: Vec::new() },
            trials,
        }
    }

    /// Adds `program`, which has this many `holes`, to the frontier of each task that it fits.
    pub fn offer(
        &mut self,
        program: &Term,
        holes: usize,
        log_prior: f64,
        frontiers: &[SolverFrontier],
    ) {
        let (mark, function) = (self.runner.machine.mark(), holes::opened(program, holes));
        let candidate = ScoredProgram {
            node: self.runner.machine.compile(&function),
            function,
            holes,
            strokes: OnceCell::new(),
            blocks: OnceCell::new(),
            parser: OnceCell::new(),
        };
        for (trial, frontier) in self.trials.iter_mut().zip(frontiers) {
            if holes <= trial.max_holes
                && frontier.admits(log_prior)
                && let Some(log_likelihood) = trial.score(&candidate, &mut self.runner)
            {
                frontier.add(program, log_prior, log_likelihood);
            }
        }
        self.runner.machine.release(mark);
    }
}

impl LoadedTask<'_> {
    fn score(&mut self, candidate: &ScoredProgram, runner: &mut ScoringMachine<'_>) -> Option<f64> {
        runner.arguments.clear();
        match self.goal {
            Criterion::Examples { .. } => self.cheapest_match(candidate, runner).map(|nats| -nats),
            Criterion::Fit(fit) => self.best_fit(fit, candidate, runner),
            Criterion::Picture { pixels, has_line_cost } => {
                let strokes = || Strokes::new(&runner.marks(candidate.node, &Logo)?);
                let strokes = candidate.strokes.get_or_init(strokes).as_ref()?;
                let cost = || if *has_line_cost { LINE_COST * strokes.length() } else { 0.0 };
                pixels.show(strokes).then(|| -cost())
            }
            Criterion::Building(_) => {
                let blocks = candidate.blocks.get_or_init(|| runner.marks(candidate.node, &Tower));
                self.building.as_ref()?.is_made_by(blocks.as_ref()?).then_some(0.0)
            }
            Criterion::Strings { strings, cutoff, .. } => {
                let (own, filling) = (OnceCell::new(), self.fillings.first());
                let filling = filling.filter(|_| candidate.holes > 0);
                runner.arguments.extend(filling.map(|(value, _)| value));
                let parser = if filling.is_some() { &own } else { &candidate.parser };
                let parser = parser.get_or_init(|| Parser::new(&runner.regex(candidate.node)?));
                let parse = |string: &Vec<char>| {
                    let score = parser.as_ref()?.log_probability(string);
                    score.filter(|_| !runner.deadline.has_passed())
                };
                let total: f64 = strings.iter().map(parse).sum::<Option<_>>()?;
                let Some(cutoff) = cutoff else { return Some(total) };
                (total >= *cutoff).then(|| total - filling.map_or(0.0, |(_, nats)| *nats))
            }
        }
    }

    /// The lowest cost, in nats, of a filling of the remaining holes that matches every output.
    fn cheapest_match(
        &self,
        candidate: &ScoredProgram,
        runner: &mut ScoringMachine<'_>,
    ) -> Option<f64> {
        let filled = runner.arguments.len();
        if filled == candidate.holes {
            let matches = |(inputs, output): &(Vec<Value>, Value)| {
                let is_equal =
                    |result, machine: &Machine<'_>| Some(machine.heap.equal(result, *output));
                runner.with_result(candidate.node, inputs, is_equal) == Some(true)
            };
            return self.examples.iter().all(matches).then_some(0.0);
        }
        let prices = self.fillings.iter().map_while(|&(value, nats)| {
            runner.arguments.truncate(filled);
            runner.arguments.push(value);
            (!runner.is_late()).then(|| Some(nats + self.cheapest_match(candidate, runner)?))
        });
        prices.flatten().min_by(f64::total_cmp)
    }

    fn best_fit(
        &mut self,
        fit: &Fit,
        candidate: &ScoredProgram,
        runner: &mut ScoringMachine<'_>,
    ) -> Option<f64> {
        let (limit, count) = (fit.threshold.unwrap_or(f64::INFINITY), self.examples.len() as f64);
        if candidate.holes > 0 {
            let fitter = self.fitter.as_mut().filter(|_| !runner.deadline.has_passed())?;
            let enough = fit.threshold.unwrap_or(0.0);
            let numbers = fitter.minimize(
                &candidate.function,
                candidate.holes,
                fit.starts,
                enough,
                fit.clip,
            )?;
            runner.arguments.extend(numbers.into_iter().map(Value::real));
        }
        let mut squares = 0.0;
        for (inputs, output) in &self.examples {
            let add = &mut |result, wanted| squares += fit.clip.error(result, wanted).powi(2);
            runner.with_result(candidate.node, inputs, |result, machine| {
                machine.heap.pair_reals(result, *output, add).then_some(())
            })?;
            (squares < limit * count).then_some(())?;
        }
        let misfit = if fit.threshold.is_none() { squares / fit.temperature } else { 0.0 };
        Some(-fit.penalty * candidate.holes as f64 - misfit).filter(|score| score.is_finite())
    }
}

impl ScoringMachine<'_> {
    /// Applies `read` to the result of `program` on `inputs`; `None` if it fails or time is up.
    fn with_result<T>(
        &mut self,
        program: Node,
        inputs: &[Value],
        read: impl FnOnce(Value, &Machine<'_>) -> Option<T>,
    ) -> Option<T> {
        if self.is_late() {
            return None;
        }
        let (filled, cells) = (self.arguments.len(), self.machine.heap.cells());
        self.arguments.extend_from_slice(inputs);
        let result = self.machine.run(program, &self.arguments);
        self.arguments.truncate(filled);
        let reading = if result.is_error() { None } else { read(result, &self.machine) };
        self.machine.heap.truncate(cells);
        reading
    }

    fn marks(&mut self, program: Node, canvas: &dyn Canvas) -> Option<Vec<Mark>> {
        self.with_result(program, &[Value::EMPTY], |commands, machine| {
            Some(canvas.trace(&mut machine.heap.elements(commands)).marks)
        })
    }

    fn regex(&mut self, program: Node) -> Option<Json> {
        static REGEX: LazyLock<Type> = LazyLock::new(|| Type::named("pregex", Vec::new()));
        self.with_result(program, &[Value::EMPTY], |regex, machine| {
            machine.heap.write(regex, &REGEX, MAX_PARTS)
        })
    }

    /// Checks the deadline between examples, since a program may use all its fuel on each of many.
    fn is_late(&mut self) -> bool {
        let is_due = self.machine.burnt() >= self.next_look;
        if is_due && !self.deadline.has_passed() {
            self.next_look = self.machine.burnt() + FUEL_PER_LOOK;
            return false;
        }
        is_due
    }
}
