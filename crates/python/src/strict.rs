//! Rewriting programs for strict evaluation, as in Python.
//!
//! Inventions evaluate their arguments lazily, so a call is inlined wherever that could matter.

use dreamcoder::language::Invention;
use dreamcoder::{Library, Term};

pub fn made_strict(term: &Term, library: &Library) -> Term {
    match term.spine() {
        (Term::Lambda(body), []) => made_strict(body, library).under_lambdas(1),
        (head @ Term::Invention(invention), arguments)
            if !is_safe(invention, arguments, library) =>
        {
            let inline =
                |leaf: &Term, _| if leaf == head { invention.body() } else { leaf }.clone();
            made_strict(&term.map_leaves(&inline), library)
        }
        (head, arguments) => head.clone().apply(arguments.iter().map(|a| made_strict(a, library))),
    }
}

fn is_safe(invention: &Invention, arguments: &[Term], library: &Library) -> bool {
    let inlined = invention.body().inline_all();
    let (count, body) = inlined.strip_lambdas();
    let is_plain = library.derive(invention.body(), invention.ty()).is_some()
        && count == arguments.len()
        && !passes_work_to_variables(body);
    let mut indexed = (0..).zip(arguments.iter().rev());
    is_plain && indexed.all(|(index, argument)| is_value(argument) || surely_uses(body, index))
}

/// Whether evaluating `term` early can do no harm.
fn is_value(term: &Term) -> bool {
    match term {
        Term::Apply(..) => false,
        Term::Invention(invention) => is_value(invention.body()),
        _ => true,
    }
}

fn surely_uses(term: &Term, index: u32) -> bool {
    match term.spine() {
        (Term::Variable(own), _) => *own == index,
        (Term::Primitive(primitive), [condition, a, b]) if primitive.is_conditional() => {
            surely_uses(condition, index) || (surely_uses(a, index) && surely_uses(b, index))
        }
        (Term::Primitive(_), arguments) => arguments.iter().any(|a| surely_uses(a, index)),
        _ => false,
    }
}

/// Whether a variable is applied to an unevaluated argument, which that function might ignore.
fn passes_work_to_variables(term: &Term) -> bool {
    match term.spine() {
        (Term::Lambda(body), []) => passes_work_to_variables(body),
        (Term::Variable(_), arguments) if !arguments.iter().all(is_value) => true,
        (_, arguments) => arguments.iter().any(passes_work_to_variables),
    }
}
