//! Finding the witnesses of each rule, for primitives and inventions alike.
//!
//! A domain may declare inverses, and the usual ones are recognised on samples. The type shows that
//! a result is made of a callback's results (`map`). All other witnesses are tested on samples.

use dreamcoder_language::eval::inverses::USUAL;
use dreamcoder_language::eval::{Heap, Inverse, Limits, Wanted};
use dreamcoder_language::{Deadline, Library, Machine, Term, Type, Value};

use super::{Witness, embedded};
use crate::bank::rules::{Argument, GroundRule, GroundRules, SMALL_BODY, TypeId, bare_parameter};

const SAMPLE_LIMITS: Limits = Limits { fuel: 5_000, length: 100 };
/// Lists that are nested deeper than this have one element, or a sample would grow exponentially.
const LONG_LEVELS: usize = 2;

pub fn discover(rules: &mut GroundRules, library: &Library, deadline: &Deadline) {
    let mut machine = Machine::new(library, SAMPLE_LIMITS);
    machine.deadline = deadline.clone();
    for position in (0..rules.rules.len()).take_while(|_| !deadline.has_passed()) {
        let (cells, rule) = (machine.heap.cells(), &rules.rules[position]);
        let (witnesses, is_append) =
            (witnesses_of(rule, rules, library, &mut machine), appends(rule, rules, &mut machine));
        machine.heap.truncate(cells);
        let inherited = inherit(rule, rules, library);
        let rule = &mut rules.rules[position];
        (rule.witnesses, rule.appends) = (witnesses, is_append);
        if let Some((witnesses, outer_arguments)) = inherited {
            rule.witnesses.extend(witnesses);
            rule.outer_arguments = outer_arguments;
        }
    }
}

/// The inverses of an invention's outermost primitive, for the arguments that are bare parameters,
/// and all arguments of that primitive as functions of the parameters.
fn inherit(
    rule: &GroundRule,
    rules: &GroundRules,
    library: &Library,
) -> Option<(Vec<Witness>, Vec<Term>)> {
    let production = &library.productions()[rule.production];
    if matches!(production.term(), Term::Primitive(_)) || !production.is_first_order() {
        return None;
    }
    let (body, arity) = (production.inlined(SMALL_BODY)?, rule.arguments.len());
    let (outermost, arguments) = (library.position(body.spine().0)?, body.spine().1);
    let is_outer =
        |outer: &&GroundRule| outer.production == outermost && outer.result == rule.result;
    let inverses = rules.rules.iter().find(is_outer)?.witnesses.iter().filter_map(|witness| {
        let &Witness::Inverse { inverse, .. } = witness else { return None };
        let unknown = bare_parameter(arguments.get(inverse.unknown)?, &body, arity)?;
        Some(Witness::Inverse { inverse, unknown })
    });
    let inverses: Vec<_> = inverses.collect();
    let functions = arguments.iter().map(|argument| argument.clone().under_lambdas(arity));
    (!inverses.is_empty()).then(|| (inverses, functions.collect()))
}

/// If the rule appends its two arguments: the position of the one that comes first.
fn appends(rule: &GroundRule, rules: &GroundRules, machine: &mut Machine<'_>) -> Option<usize> {
    let is_list = |argument: &Argument| argument.ty == rule.result && argument.binds.is_empty();
    if rule.arguments.len() != 2 || !rule.arguments.iter().all(is_list) {
        return None;
    }
    rules.element(rule.result)?;
    let lists =
        [0, 1].map(|trial| sample(rule.result, trial, &mut (20 * trial), rules, &mut machine.heap));
    let lists = [lists[0]?, lists[1]?];
    let (result, heap) = (machine.apply(rule.production, &lists), &machine.heap);
    (0..2).find(|&first| {
        let both = heap.elements(lists[first]).chain(heap.elements(lists[1 - first]));
        heap.elements(result).map(Value::identity).eq(both.map(Value::identity))
    })
}

fn witnesses_of(
    rule: &GroundRule,
    rules: &GroundRules,
    library: &Library,
    machine: &mut Machine<'_>,
) -> Vec<Witness> {
    let production = &library.productions()[rule.production];
    if !production.is_first_order() {
        return elementwise(production.ty()).or_else(|| selects(rule, rules, machine)).map_or_else(
            || folds(rule, rules, machine).unwrap_or_default(),
            |witness| vec![witness],
        );
    }
    let mut witnesses = Vec::new();
    if let Term::Primitive(primitive) = production.term() {
        let inverses =
            primitive.inverses().iter().filter(|inverse| inverse.unknown < rule.arguments.len());
        let own = |inverse: Inverse| Witness::Inverse { inverse, unknown: inverse.unknown };
        witnesses.extend(inverses.copied().map(own));
        let usual = USUAL.into_iter().filter(|&(inverse, arity)| {
            primitive.inverses().is_empty()
                && arity == rule.arguments.len()
                && inverts(inverse, rule, rules, machine)
        });
        witnesses.extend(usual.map(|(inverse, _)| own(inverse)));
    }
    if picks(rule, rules, machine) {
        witnesses.push(Witness::Picks);
    }
    if let Some(element) = rules.element(rule.result).filter(|_| rule.branches.is_none()) {
        for (unknown, argument) in rule.arguments.iter().enumerate() {
            let spliced = argument.ty == rule.result;
            if (spliced || argument.ty == element)
                && embeds(rule, (unknown, spliced), rules, machine)
            {
                witnesses.push(Witness::Embeds { unknown, spliced });
            }
        }
    }
    witnesses
}

/// Whether `inverse` recovers its integer on every sample.
fn inverts(
    inverse: Inverse,
    rule: &GroundRule,
    rules: &GroundRules,
    machine: &mut Machine<'_>,
) -> bool {
    rules.types[rule.arguments[inverse.unknown].ty] == Type::int()
        && [[1, 4], [5, 2], [3, 8], [4, 0]].into_iter().all(|trials| {
            let (heap, next) = (&mut machine.heap, &mut 0);
            let samples =
                rule.arguments.iter().zip(trials).map(|(a, n)| sample(a.ty, n, next, rules, heap));
            let Some(mut arguments) = samples.collect::<Option<Vec<_>>>() else { return false };
            let result = machine.apply(rule.production, &arguments);
            let hidden = arguments.remove(inverse.unknown);
            !result.is_error()
                && (inverse.solve)(&machine.heap, result, &arguments) == Wanted::Exactly(hidden)
        })
}

/// Whether [`embedded`] recovers the argument on every sample.
fn embeds(
    rule: &GroundRule,
    place: (usize, bool),
    rules: &GroundRules,
    machine: &mut Machine<'_>,
) -> bool {
    (0..3).all(|trial| {
        let mut next = 20 * trial;
        let samples =
            rule.arguments.iter().map(|a| sample(a.ty, trial, &mut next, rules, &mut machine.heap));
        let Some(mut arguments) = samples.collect::<Option<Vec<_>>>() else { return false };
        let result = machine.apply(rule.production, &arguments);
        let hidden = arguments.remove(place.0);
        matches!(embedded(machine, rule.production, place, &arguments, result),
            Wanted::Exactly(found) if !result.is_error() && machine.heap.equal(found, hidden))
    })
}

/// Whether the rule returns an element of each sample list, and the element of a singleton.
fn picks(rule: &GroundRule, rules: &GroundRules, machine: &mut Machine<'_>) -> bool {
    let [source] = &rule.arguments[..] else { return false };
    rules.element(source.ty) == Some(rule.result)
        && (0..3).all(|trial| {
            let Some(list) = sample(source.ty, trial, &mut (20 * trial), rules, &mut machine.heap)
            else {
                return false;
            };
            let picked = machine.apply(rule.production, &[list]);
            let alone = machine.heap.list(&[picked]);
            machine.heap.elements(list).any(|element| element == picked)
                && machine.apply(rule.production, &[alone]) == picked
        })
}

fn selects(rule: &GroundRule, rules: &GroundRules, machine: &mut Machine<'_>) -> Option<Witness> {
    let element = rules.element(rule.result)?;
    let is_test = |a: &Argument| a.binds[..] == [element] && rules.types[a.ty] == Type::bool();
    let unknown = rule.arguments.iter().position(is_test).filter(|_| rule.arguments.len() == 2)?;
    let source = &rule.arguments[1 - unknown];
    let list = sample(source.ty, 0, &mut 0, rules, &mut machine.heap)
        .filter(|_| source.binds.is_empty())?;
    let [with_false, with_true] = [false, true].map(|answer| {
        let mut arguments = [list; 2];
        arguments[unknown] = machine.constant_function(1, Value::bool(answer));
        machine.apply(rule.production, &arguments)
    });
    let keeps = with_false == Value::EMPTY;
    let (all, none) = if keeps { (with_true, with_false) } else { (with_false, with_true) };
    (none == Value::EMPTY && machine.heap.equal(all, list))
        .then_some(Witness::Selects { unknown, keeps })
}

/// With a callback that lists its arguments, a right fold of `[a, b]` from `[]` is `[a, [b, []]]`.
fn folds(
    rule: &GroundRule,
    rules: &GroundRules,
    machine: &mut Machine<'_>,
) -> Option<Vec<Witness>> {
    let function =
        rule.arguments.iter().position(|a| a.binds.len() == 2 && a.binds[1] == rule.result)?;
    let (element, own) = (rule.arguments[function].binds[0], rules.element(rule.result));
    let others: Vec<_> = (0..rule.arguments.len())
        .filter(|&position| position != function && rule.arguments[position].binds.is_empty())
        .collect();
    (rule.arguments.len() == 3 && others.len() == 2).then_some(())?;
    let source = (0..2).find(|&source| {
        let (ty, start) =
            (rule.arguments[others[source]].ty, rule.arguments[others[1 - source]].ty);
        let Some(list) = sample(ty, 0, &mut 0, rules, &mut machine.heap)
            .filter(|_| rules.element(ty) == Some(element) && start == rule.result)
        else {
            return false;
        };
        let elements: Vec<_> = machine.heap.elements(list).collect();
        let nested = elements
            .iter()
            .rfold(Value::EMPTY, |rest, &element| machine.heap.list(&[element, rest]));
        let mut arguments = [Value::EMPTY; 3];
        (arguments[others[source]], arguments[function]) = (list, machine.recorder(2));
        let result = machine.apply(rule.production, &arguments);
        machine.heap.equal(result, nested)
    })?;
    let repeats = Witness::Repeats {
        unknown: others[source],
        function: function - usize::from(others[source] < function),
    };
    let is_int = |ty: TypeId| rules.types[ty] == Type::int();
    let witnesses = [
        (own == Some(element)).then_some(Witness::Folds { unknown: function, source }),
        is_int(rule.result).then_some(Witness::Counts { unknown: function, source }),
        (own.is_some() && is_int(element)).then_some(repeats),
    ];
    Some(witnesses.into_iter().flatten().collect())
}

/// A small number, or a list of distinct, unsorted elements that such a number can index.
fn sample(
    ty: TypeId,
    trial: i64,
    next: &mut i64,
    rules: &GroundRules,
    heap: &mut Heap,
) -> Option<Value> {
    sample_below(0, ty, trial, next, rules, heap)
}

/// `sample` for a value that is nested inside `lists` lists.
fn sample_below(
    lists: usize,
    ty: TypeId,
    trial: i64,
    next: &mut i64,
    rules: &GroundRules,
    heap: &mut Heap,
) -> Option<Value> {
    let Some(element) = rules.element(ty) else {
        return match rules.types[ty].name()? {
            "bool" => Some(Value::bool(trial % 2 == 0)),
            "real" => Some(Value::real(trial as f64 + 1.5)),
            "int" => Some(Value::int(trial + 1)),
            "char" => Some(Value::char((trial as u8 + 1).into())),
            _ => None,
        };
    };
    let length = if lists < LONG_LEVELS { 7 + trial } else { 1 };
    let elements = (0..length).map(|_| {
        *next += 1;
        let trial = if rules.element(element).is_some() { 0 } else { *next * 37 % 101 };
        sample_below(lists + 1, element, trial, next, rules, heap)
    });
    let elements: Vec<_> = elements.collect::<Option<_>>()?;
    Some(heap.list(&elements))
}

/// Recognises `map` by parametricity: if the result's element type is a variable that occurs only
/// as one callback's result, then every element comes unchanged from a call of that callback.
fn elementwise(ty: &Type) -> Option<Witness> {
    fn mentions(ty: &Type, variable: &Type) -> bool {
        ty == variable || ty.arguments().iter().any(|part| mentions(part, variable))
    }
    let element = ty.result().element().filter(|element| element.name().is_none())?;
    let (unknown, callback) = ty.parameters().enumerate().find(|(_, ty)| ty.has_arrow())?;
    let others = ty.parameters().enumerate().filter(|&(position, _)| position != unknown);
    let mut others = others.map(|(_, ty)| ty).chain(callback.parameters());
    (callback.result() == element && others.all(|ty| !ty.has_arrow() && !mentions(ty, element)))
        .then_some(Witness::Elementwise { unknown })
}
