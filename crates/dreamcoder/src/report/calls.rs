//! Example calls of an invention, with arguments from real programs and with sampled ones.

use std::cmp::Reverse;
use std::collections::HashSet;

use dreamcoder_language::{Invention, Machine, Random};
use dreamcoder_learn::Imagination;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::exhibit::{Exhibit, Look, Specimen, is_empty, spelled};
use super::source::SourceText;
use crate::{Json, Model, Task, Term, Type};

/// How many calls are shown: as pictures, and as text.
const PICTURES: usize = 6;
const LINES: usize = 3;
/// They are chosen among this many calls, of which at most `REAL` keep a real program's arguments.
const CANDIDATES: usize = 16;
const REAL: usize = 8;
/// The most leaves of a sampled argument.
const MAX_LEAVES: usize = 6;
/// Bounds the inlining of inventions that a domain may do to describe a program.
const MAX_INLINING_STEPS: usize = 10_000;

/// The arguments at a call site of an invention, and a task whose solution reaches that site.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub arguments: &'a [Term],
    pub task: &'a Task,
}

/// Calls the inventions of one model.
pub struct InventionCaller<'a> {
    model: &'a Model,
    imagination: Imagination<'a>,
    machine: Machine<'a>,
    random: Random,
    /// The attempts per invention.
    attempts: usize,
}

/// A call, and a hash of its output that identifies duplicates.
type ShownCall = (Specimen, u64);
/// The arguments of a call, each `None` where one is still to be chosen.
type CallArguments = Vec<Option<Term>>;
type CallStrategy<'a> =
    fn(&mut InventionCaller<'a>, &Invention, CallArguments, &Task) -> Option<ShownCall>;

impl<'a> InventionCaller<'a> {
    pub fn new(model: &'a Model, attempts: usize) -> Self {
        let (imagination, machine) =
            (Imagination::new(model), Machine::new(model.library(), Imagination::LIMITS));
        Self {
            model,
            imagination,
            machine,
            random: dreamcoder_language::random(model.seed, &[]),
            attempts,
        }
    }

    /// Distinct calls of `invention`, like those at `sites`.
    pub fn examples(&mut self, invention: &Invention, sites: &[Site<'_>]) -> Vec<Specimen> {
        let domain = self.model.domain();
        let is_drawn = sites.first().is_some_and(|site| domain.draw(&site.task.examples).is_some());
        let takes_no_inputs = domain.likelihood().request().is_some();
        let mut calls = Vec::new();
        if is_drawn || takes_no_inputs {
            calls = self.gather(invention, sites, Self::as_program);
            calls.truncate(if is_drawn { PICTURES } else { LINES });
        }
        if calls.is_empty() && !takes_no_inputs {
            calls = self.gather(invention, sites, Self::on_values);
            calls.truncate(LINES);
        }
        calls
    }

    fn gather(
        &mut self,
        invention: &Invention,
        sites: &[Site<'_>],
        way: CallStrategy<'a>,
    ) -> Vec<Specimen> {
        let (arity, mut calls) = (invention.ty().arity(), Vec::new());
        let (mut looks, mut shown) = (HashSet::new(), HashSet::new());
        for attempt in 0..self.attempts {
            let Some(site) = sites.choose(&mut self.random).filter(|_| calls.len() < CANDIDATES)
            else {
                break;
            };
            let closed =
                |position| site.arguments.get(position).filter(|term: &&Term| term.infer().is_ok());
            let mut arguments: CallArguments =
                (0..arity).map(|position| closed(position).cloned()).collect();
            let is_real = attempt < self.attempts / 3 && calls.len() < REAL;
            if is_real && shown.contains(&arguments) {
                continue;
            } else if !is_real && arity > 0 {
                arguments[self.random.random_range(0..arity)] = None;
            }
            if let Some((call, look)) = way(self, invention, arguments.clone(), site.task)
                && looks.insert(look)
            {
                shown.extend((call.interest > 0).then_some(arguments));
                calls.push((call.interest * if is_real { 3 } else { 2 }, call));
            }
        }
        calls.sort_by_key(|&(rank, _)| Reverse(rank));
        calls.into_iter().map(|(_, call)| call).collect()
    }

    /// Wraps the call into a whole program of the type of `task`, and runs it on the task's inputs.
    fn as_program(
        &mut self,
        invention: &Invention,
        given: CallArguments,
        task: &Task,
    ) -> Option<ShownCall> {
        let (model, request) = (self.model, &task.request);
        let arguments = invention.ty().parameters().zip(given).map(|(ty, given)| {
            let input = request.parameters().position(|input| can_be(ty, input));
            let input =
                input.map(|position| Term::Variable((request.arity() - 1 - position) as u32));
            let is_continuation = Some(ty) == model.library().continuation();
            let input = input.filter(|_| is_continuation || self.random.random_bool(0.7));
            given.or(input).or_else(|| self.sample(ty))
        });
        let call = Term::Invention(invention.clone()).apply(arguments.collect::<Option<Vec<_>>>()?);
        let sketch = call.under_lambdas(request.arity());
        sketch.infer_as(request).ok()?;
        let (program, _) = self.imagination.fill(&sketch, task, &mut self.random)?;
        let made = self.imagination.task(&program, task, &mut self.random)?;
        let Look { key, ink } = Look::of(&made, model.domain())?;
        let specimen = Specimen {
            source: SourceText::call(&sketch, request, model.library(), &[]),
            note: note(&program, Some(request), model),
            exhibit: Exhibit::of(&made.examples, model.domain()),
            interest: ink.unwrap_or(1),
        };
        Some((specimen, key))
    }

    /// Runs the call on values taken from one example of `task`.
    fn on_values(
        &mut self,
        invention: &Invention,
        given: CallArguments,
        task: &Task,
    ) -> Option<ShownCall> {
        let (example, mut pool) = (task.examples.choose(&mut self.random)?, Vec::new());
        let values = example.inputs.iter().zip(task.request.parameters());
        for (value, ty) in values.chain([(&example.output, task.request.result())]) {
            self.add_with_parts(value.clone(), ty, &mut pool);
        }
        let (mut inputs, mut types) = (Vec::new(), Vec::new());
        let arguments = invention.ty().parameters().zip(given).map(|(ty, given)| {
            let fitting: Vec<_> = pool.iter().filter(|(_, own)| can_be(ty, own)).collect();
            let Some((value, ty)) = fitting.choose(&mut self.random).filter(|_| given.is_none())
            else {
                return given.or_else(|| self.sample(ty));
            };
            // Each new parameter goes outside the earlier ones.
            inputs.insert(0, value.clone());
            types.insert(0, ty.clone());
            Some(Term::Variable(inputs.len() as u32 - 1))
        });
        let call = Term::Invention(invention.clone()).apply(arguments.collect::<Option<Vec<_>>>()?);
        let sketch = call.under_lambdas(inputs.len());
        let ty = sketch.infer_as(&Type::function(types, Type::Variable(0))).ok()?;
        let (program, _) = self.imagination.fill(&sketch, task, &mut self.random)?;
        let result = self.machine.run_on_json(&program, &ty, &inputs).ok()??;

        let is_dull = inputs.contains(&result) || inputs.iter().chain([&result]).any(is_empty);
        let values: Vec<_> = inputs.iter().map(spelled).collect();
        let specimen = Specimen {
            source: SourceText::call(&sketch, &ty, self.model.library(), &values),
            note: note(&program, None, self.model),
            exhibit: Exhibit::of_result(&result),
            interest: usize::from(!is_dull),
        };
        Some((specimen, Look::key_of(&result)))
    }

    fn add_with_parts(&mut self, value: Json, ty: &Type, pool: &mut Vec<(Json, Type)>) {
        let parts: Vec<Json> = match &value {
            Json::String(text) => text.chars().map(|c| c.to_string().into()).collect(),
            _ => value.as_array().cloned().unwrap_or_default(),
        };
        if let (Some(element), Some(part)) = (ty.element(), parts.choose(&mut self.random)) {
            self.add_with_parts(part.clone(), element, pool);
        }
        pool.push((value, ty.clone()));
    }

    fn sample(&mut self, ty: &Type) -> Option<Term> {
        (0..3).find_map(|_| Some(self.model.grammar().sample(ty, MAX_LEAVES, &mut self.random)?.0))
    }
}

/// `program` in the domain's own notation if there is one, or else the literals in its holes.
pub fn note(program: &Term, request: Option<&Type>, model: &Model) -> Option<String> {
    let request = request.filter(|_| program.inlines_within(MAX_INLINING_STEPS));
    request.and_then(|request| model.domain().describe(program, request)).or_else(|| {
        let mut literals = Vec::<(String, Vec<String>)>::new();
        program.for_each_leaf(&mut |leaf, _| {
            let Term::Primitive(primitive) = leaf else { return };
            let Some(name) = primitive.literal().map(|(holder, _)| holder.name()) else { return };
            match literals.iter_mut().find(|known| known.0 == name) {
                Some((_, values)) => values.push(leaf.to_string()),
                None => literals.push((name.to_owned(), vec![leaf.to_string()])),
            }
        });
        let each = literals.iter().map(|(name, values)| format!("{name} = {}", values.join(", ")));
        (!literals.is_empty()).then(|| format!("with {}", Vec::from_iter(each).join("; ")))
    })
}

/// Whether `ground` matches `ty`, where a type variable matches anything.
fn can_be(ty: &Type, ground: &Type) -> bool {
    let parts = || ty.arguments().iter().zip(ground.arguments());
    ty.name().is_none() || (ty.name() == ground.name() && parts().all(|(a, b)| can_be(a, b)))
}
