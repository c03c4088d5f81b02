//! Calls of inventions and of a user's own primitives, which run on the machine.
//!
//! An invention whose outermost primitive is `concat` or `if` inherits that witness: each of its parts
//! is called by itself at the invention's price, and the whole is then put together as usual.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use dreamcoder_language::eval::Native;
use dreamcoder_language::{Library, Primitive, Term, Type};
use dreamcoder_search::{Code, Costs, SearchContext};
use foldhash::HashMap;

use super::sheet::{Piece, Sheet};
use super::steps::landmarks;
use super::trial::Trial;
use crate::strings::ops::pattern::{Pattern, Place};
use crate::strings::primitives;

const MAX_INLINING_STEPS: usize = 2_000;
/// One call is tried for so much of a round's effort.
const EFFORT_PER_CALL: u64 = 40_000;
const CALL_WORK: u64 = 3_000;
/// How many of the cheapest texts are read as numbers, dates and lists for an argument.
const READ: usize = 4;

/// A term over some parameters, which costs `cost` beside its arguments.
pub struct Template {
    body: Term,
    result: Type,
    /// Outermost first; `None` for those that the body does not use.
    parameters: Vec<Option<Type>>,
    cost: f64,
}

/// Those of the productions that no single step of the search covers.
pub fn templates(library: &Library, costs: &Costs) -> Vec<Template> {
    static BUILT_IN: LazyLock<foldhash::HashSet<Primitive>> =
        LazyLock::new(|| primitives::all().into_iter().collect());
    let is_users = |leaf: &Term, _| matches!(leaf, Term::Primitive(p) if p.literal().is_none() && !BUILT_IN.contains(p));
    let mut templates = Vec::<Template>::new();
    for production in library.productions().iter().filter(|production| production.is_first_order())
    {
        if matches!(production.term(), Term::Primitive(_)) && !is_users(production.term(), 0) {
            continue;
        }
        let (ty, cost) = (production.ty(), costs.of(production.name()));
        let whole = production.term().clone().on_variables(ty.arity());
        let mut parts =
            vec![(production.inlined(MAX_INLINING_STEPS).unwrap_or(whole), ty.result().clone())];
        while let Some((body, result)) = parts.pop() {
            if let (Term::Primitive(head), arguments) = body.spine()
                && (head.name() == "concat" || head.is_conditional())
            {
                let of = |ty: &Type| if ty.variables() == 0 { ty } else { &result }.clone();
                parts.extend(arguments.iter().cloned().zip(head.ty().parameters().map(of)));
            } else if (depth(&body) > 1 || body.count_leaves(is_users) > 0) && !body.has_hole() {
                let uses = (0..ty.arity() as u32).rev().map(|index| body.uses_of(index) > 0);
                let parameters =
                    ty.parameters().zip(uses).map(|(ty, is_used)| is_used.then(|| ty.clone()));
                templates.push(Template { parameters: parameters.collect(), body, result, cost });
            }
        }
    }
    templates
}

/// The most calls on the way from `term` to a parameter. Making a pattern or a layout is not counted.
fn depth(term: &Term) -> usize {
    let (head, arguments) = term.strip_lambdas().1.spine();
    let is_setting =
        |ty: &Type| matches!(ty.result().name(), Some("pattern" | "layout" | "place" | "int"));
    match head {
        Term::Primitive(primitive) if is_setting(primitive.ty()) => 0,
        // One that is too large to inline.
        Term::Invention(_) => 2,
        _ => {
            let is_open = |argument: &&Term| {
                argument.count_leaves(|leaf, _| matches!(leaf, Term::Variable(_))) > 0
            };
            arguments.iter().filter(is_open).map(|argument| 1 + depth(argument)).max().unwrap_or(0)
        }
    }
}

/// The cheapest calls that give a `T` which `suits` each example. Their texts are the `sources`.
pub fn run<T: Native>(
    sheet: &Sheet<'_>,
    sources: &[Piece],
    effort: u64,
    context: &mut SearchContext<'_>,
    suits: impl Fn(usize, &T) -> bool,
) -> Option<Vec<Piece<T>>> {
    let templates: Vec<_> =
        sheet.templates.iter().filter(|template| template.result == T::ty()).collect();
    if templates.is_empty() {
        return Some(Vec::new());
    }
    let mut pools = HashMap::default();
    for ty in templates.iter().flat_map(|template| &template.parameters) {
        pools.entry(ty).or_insert_with(|| pool(sheet, sources, ty.as_ref()));
    }
    // A call is a template, and a position in the pool of each parameter. They come cheapest first.
    let call = |template: usize, choice: Vec<usize>| {
        let arguments = templates[template].parameters.iter().zip(&choice);
        let costs: Option<f64> = arguments.map(|(ty, &at)| Some(pools[ty].get(at)?.cost)).sum();
        Some(Reverse(((templates[template].cost + costs?).to_bits(), template, choice)))
    };
    let firsts =
        (0..templates.len()).filter_map(|at| call(at, vec![0; templates[at].parameters.len()]));
    let (mut queue, mut pieces) = (BinaryHeap::from_iter(firsts), Vec::new());
    let mut trial = Trial::new(sheet.rows, context.library());
    for _ in 0..effort / EFFORT_PER_CALL {
        let Some(Reverse((_, template, choice))) = queue.pop() else { break };
        // Each call has one predecessor: that with its last raised position lowered.
        for raised in choice.iter().rposition(|&at| at > 0).unwrap_or(0)..choice.len() {
            let mut next = choice.clone();
            next[raised] += 1;
            queue.extend(call(template, next));
        }
        let Template { body, parameters, .. } = templates[template];
        let arguments: Vec<_> =
            parameters.iter().zip(choice).map(|(ty, at)| pools[ty][at].clone()).collect();
        let code = sheet.instantiate(body, &arguments);
        let is_suited = |(row, value): (usize, &Option<T>)| {
            value.as_ref().is_some_and(|value| suits(row, value))
        };
        // Most calls fail on the first example.
        let (first, others) = sheet.positions.split_at(1);
        let mut values = trial.results::<T>(&code.term, first.iter().copied());
        if is_suited((0, &values[0])) {
            values.extend(trial.results(&code.term, others.iter().copied()));
            if values[..sheet.examples()].iter().enumerate().all(is_suited) {
                pieces.push(Piece { code, values });
            }
        }
        context.spend(CALL_WORK + trial.take_work()).then_some(())?;
    }
    Some(pieces)
}

/// The arguments to try for a parameter of type `ty`, cheapest first.
fn pool(sheet: &Sheet<'_>, sources: &[Piece], ty: Option<&Type>) -> Vec<Code> {
    let Some(ty) = ty else { return vec![sheet.subject.clone()] };
    let texts = || sources.iter().map(|source| &source.code);
    let read = |names: &[&str], more: &[&Code]| -> Vec<Code> {
        let calls = texts().take(READ + sheet.columns()).flat_map(|text| {
            names.iter().map(move |name| sheet.call(name, &[&[text], more].concat()))
        });
        calls.collect()
    };
    let marks = || landmarks(sheet, Vec::new()).into_iter();
    let mut pool: Vec<Code> = match (ty.name(), ty.element().and_then(Type::name)) {
        (_, Some("char")) => {
            let sought = marks().filter_map(|mark| match &*mark.pattern {
                Pattern::Text(text) => Some(sheet.spelled("text", text)),
                _ => None,
            });
            let separators =
                sheet.separators().into_iter().map(|text| sheet.spelled("concat", text));
            texts().cloned().chain(sought).chain(separators).collect()
        }
        (_, Some("list")) => {
            marks().flat_map(|mark| read(&["split", "matches"], &[&mark.code])).collect()
        }
        (Some("pattern"), _) => marks().map(|mark| mark.code).collect(),
        (Some("place"), _) => primitives::PLACES.map(|(_, index)| sheet.place(Place(index))).into(),
        (Some("int"), _) => {
            (0..=primitives::GREATEST as i64).map(|number| sheet.int(number)).collect()
        }
        (Some("number"), _) => read(&["number"], &[]),
        (Some("date"), _) => read(&["date-mdy", "date-dmy"], &[]),
        _ => Vec::new(),
    };
    pool.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    pool
}
