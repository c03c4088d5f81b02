//! Fantasies: training tasks made by running sampled programs on the inputs of real tasks.

use dreamcoder_language::eval::{Hole, Limits};
use dreamcoder_language::{Beam, Example, Grammar, Json, Machine, Random, Task, Term, Type};
use dreamcoder_recognition::{Objective, Output, TrainingExample};
use dreamcoder_search::{Budget, Searcher};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::{Model, Run};

/// The share of fantasies that mutate a real solution; the others are samples of the prior.
const VARIATIONS: f64 = 0.7;
const SECOND_CHANGE: f64 = 0.4;
/// The chance of taking another task's inputs, so the network cannot recognise a program by them.
const BORROWED_INPUTS: f64 = 0.5;
const MAX_LEAVES: usize = 16;
/// The examples of a fantasy, and of one that is seen as a picture.
const EXAMPLES: usize = 12;
const DRAWN_EXAMPLES: usize = 64;
/// Holes are counted and filled with all inventions inlined, which may take only this many steps.
const MAX_INLINING_STEPS: usize = 10_000;
const ATTEMPTS: usize = 30;
/// The range of magnitudes from which a real parameter is drawn.
const PARAMETERS: std::ops::Range<f64> = 0.3..5.0;

impl Run {
    pub(crate) fn fantasy(
        &self,
        trusted: &[Beam],
        searcher: &Searcher,
        budget: &Budget,
        mut random: Random,
    ) -> Option<TrainingExample> {
        let (model, objective) = (&self.model, self.settings.network().objective);
        let mut imagination = (!budget.deadline.has_passed()).then(|| Imagination::new(model))?;
        let is_sequence = self.settings.network().output == Output::Sequence;
        let is_variation = random.random_bool(VARIATIONS);
        let (task, program) =
            (0..ATTEMPTS).take_while(|_| !budget.deadline.has_passed()).find_map(|_| {
                let position =
                    (!trusted.is_empty()).then(|| random.random_range(0..trusted.len()))?;
                let (own, other) =
                    (&self.tasks.train[position], self.tasks.train.choose(&mut random)?);
                let program = match trusted[position].best().filter(|_| is_variation) {
                    Some(solution) => {
                        vary(&model.grammar, &solution.program, &own.request, &mut random)
                    }
                    None => {
                        let least = if is_sequence { MAX_LEAVES } else { MAX_LEAVES / 2 };
                        sample(
                            &model.grammar,
                            &own.request,
                            random.random_range(1..least),
                            &mut random,
                        )
                    }
                }?;
                let borrows = other.request == own.request && random.random_bool(BORROWED_INPUTS);
                let source = if borrows { other } else { own };
                Some((imagination.task(&program, source, &mut random)?, program))
            })?;

        if is_sequence {
            return TrainingExample::sequence(&task, model.domain(), &program, model.library());
        }
        let mut beam = Beam::new(task.request.clone());
        if objective == Objective::Map {
            beam = searcher.search(&task, &model.grammar, budget, model.seed).beam;
        }
        // Under an exact likelihood, a program has log likelihood 0 on the outputs that it made.
        let likelihood = model.domain().likelihood();
        let is_certain = !program.has_hole()
            && (likelihood.is_exact()
                || likelihood.model().is_some() && !likelihood.is_generative());
        let verify = || searcher.finish(&task, &program).map(|(_, log_likelihood)| log_likelihood);
        if let Some(log_likelihood) = is_certain.then_some(0.0).or_else(verify) {
            beam.offer(program, log_likelihood, &model.grammar);
        }
        TrainingExample::new(&task, model.domain(), &beam, model.library(), objective)
    }
}

/// `program` with one or two subtrees resampled.
fn vary(grammar: &Grammar, program: &Term, request: &Type, random: &mut Random) -> Option<Term> {
    let varied = grammar.vary(program, request, MAX_LEAVES / 4, random)?;
    match random.random_bool(SECOND_CHANGE) {
        true => grammar.vary(&varied, request, MAX_LEAVES / 4, random),
        false => Some(varied),
    }
}

/// Rejection-samples a program with at least `least` leaves, since most samples are tiny.
fn sample(grammar: &Grammar, request: &Type, least: usize, random: &mut Random) -> Option<Term> {
    let samples = (0..ATTEMPTS).filter_map(|_| grammar.sample(request, MAX_LEAVES, random));
    samples.map(|(program, _)| program).find(|program| program.size() >= least)
}

/// Turns programs into tasks by running them, with little fuel for each.
pub struct Imagination<'a> {
    model: &'a Model,
    machine: Machine<'a>,
}

impl<'a> Imagination<'a> {
    /// The limits for running a sampled program.
    pub const LIMITS: Limits = Limits { fuel: 20_000, length: 100 };

    /// A task generator for programs over the library of `model`.
    pub fn new(model: &'a Model) -> Self {
        Self { model, machine: Machine::new(model.library(), Self::LIMITS) }
    }

    /// Fills the holes of `program` with random numbers or a constant of `source`, also returned.
    pub fn fill(
        &self,
        program: &Term,
        source: &Task,
        random: &mut Random,
    ) -> Option<(Term, Option<String>)> {
        if !program.has_hole() {
            return Some((program.clone(), None));
        }
        if !program.inlines_within(MAX_INLINING_STEPS) || !program.has_few_holes() {
            return None;
        }
        let (mut filled, mut constant) = (program.clone(), None);
        for (holder, hole) in program.open_holes() {
            match hole {
                Hole::Constant { .. } => {
                    let text = source.constants_for(self.model.library()).choose(random)?.clone();
                    (filled, constant) =
                        (filled.with_literal(&holder, &text.as_str().into()), Some(text));
                }
                Hole::Parameter => {}
                _ => return None,
            }
        }
        if filled.has_hole() {
            filled = filled.map_holes(|primitive, _| {
                let size = (100.0 * random.random_range(PARAMETERS)).round() / 100.0;
                let number = if random.random() { size } else { -size };
                Term::Primitive(primitive.filled(&number.into()))
            });
        }
        Some((filled, constant))
    }

    /// Runs `program` on inputs of `source`; `None` if it often fails, is constant or copies them.
    pub fn task(&mut self, program: &Term, source: &Task, random: &mut Random) -> Option<Task> {
        let (domain, (program, constant)) =
            (self.model.domain(), self.fill(program, source, random)?);
        let (mut examples, mut failures, likelihood) = (Vec::new(), 0, domain.likelihood());
        let count = if domain.painter().is_some() { DRAWN_EXAMPLES } else { EXAMPLES };
        for Example { inputs, .. } in source.examples.sample(random, count) {
            let output = self.machine.run_on_json(&program, &source.request, inputs).ok()?;
            let sample = |result: Json| {
                likelihood
                    .model()
                    .map_or(Some(result.clone()), |model| model.sample(&result, random))
            };
            match output.and_then(sample) {
                Some(output) => examples.push(Example { inputs: inputs.clone(), output }),
                None if failures < count / 4 => failures += 1,
                None => return None,
            }
        }
        let first = examples.first()?;
        let is_constant = examples.iter().all(|example| example.output == first.output)
            && !first.inputs.is_empty()
            && source.examples.len() > 1;
        let is_identity = examples.iter().all(|example| example.inputs.contains(&example.output));
        let constants = constant.into_iter().collect();
        (!is_constant && !is_identity)
            .then(|| Task { constants, ..Task::unchecked(source.request.clone(), examples) })
    }
}
