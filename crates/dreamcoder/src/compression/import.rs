//! Importing a library that the original DreamCoder learned into a domain of this crate.

use std::sync::Arc;

use dreamcoder_language::{Grammar, Invention, Library, Term, Type};
use dreamcoder_search::Domain;

use super::{InputError, read_grammar};

/// Capped, since the network has a weight for each pair of a production and an argument slot.
const MAX_INVENTIONS: usize = 1_000;

/// Imports the original's grammar in `text` into `domain`, naming its inventions `f0`, `f1`, ... Of
/// a bigram grammar only the root weights are used. Missing primitives get the lowest weight.
pub fn import_grammar(text: &str, domain: &dyn Domain) -> Result<Grammar, InputError> {
    let theirs = read_grammar(text)?;
    adapted(&theirs, domain).map_err(|problem| {
        InputError(format!("it is no library for the domain `{}`: {problem}", domain.name()))
    })
}

fn adapted(theirs: &Grammar, domain: &dyn Domain) -> Result<Grammar, String> {
    if theirs.library().inventions().count() > MAX_INVENTIONS {
        return Err(format!("it has more than {MAX_INVENTIONS} inventions"));
    }
    let mut library = domain.library().map_err(|error| error.to_string())?;
    let given = theirs.weights(Library::ROOT);
    let least = given.iter().copied().filter(|weight| weight.is_finite()).fold(f64::MAX, f64::min);
    let mut weights = vec![least; library.productions().len()];
    for (production, &weight) in theirs.library().productions().iter().zip(given) {
        match own_leaf(production.term(), &library)? {
            leaf if let Some(known) = library.position(&leaf) => {
                weights[known] = weights[known].max(weight);
            }
            Term::Invention(invention) => {
                let name = format!("f{}", library.inventions().count());
                library.add(name, invention).map_err(|error| error.to_string())?;
                weights.push(weight.max(least));
            }
            _ => {}
        }
    }
    weights.push(given[theirs.library().variable_head()]);
    if weights.iter().any(|weight| weight.abs() > Grammar::MAX_LOG_WEIGHT) {
        return Err(format!("it has a log weight beyond ±{}", Grammar::MAX_LOG_WEIGHT));
    }
    Ok(Grammar::new(Arc::new(library), weights))
}

/// Rewrites `leaf` with the primitives of `library` that have the same names.
fn own_leaf(leaf: &Term, library: &Library) -> Result<Term, String> {
    match leaf {
        Term::Primitive(primitive) => match library.find(primitive.name()) {
            Some(own) => Ok(own.term().clone()),
            None => Err(format!("that has no `{}`", primitive.name())),
        },
        Term::Invention(invention) => {
            let body = expanded(invention.body(), invention.ty().arity(), library)?;
            Invention::new(body).map(Term::Invention).map_err(|error| error.to_string())
        }
        Term::Lambda(_) => expanded(leaf, 0, library),
        _ => Ok(leaf.clone()),
    }
}

/// η-expands `term`, which takes at least `arity` arguments. The original allows partial
/// applications inside inventions, as in `#(+ 1)`, but the fast search needs η-long terms.
fn expanded(term: &Term, arity: usize, library: &Library) -> Result<Term, String> {
    let (lambdas, body) = term.strip_lambdas();
    let (head, arguments) = body.spine();
    let parameters: Vec<_> = match head {
        Term::Primitive(primitive) => primitive.ty().parameters().map(Type::arity).collect(),
        Term::Invention(invention) => invention.ty().parameters().map(Type::arity).collect(),
        _ => Vec::new(),
    };
    let missing =
        arity.saturating_sub(lambdas).max(parameters.len().saturating_sub(arguments.len()));
    let call = body.shift(missing as u32).apply((0..missing as u32).rev().map(Term::Variable));
    let (head, arguments) = call.spine();
    let arguments = arguments.iter().zip(parameters.into_iter().chain(std::iter::repeat(0)));
    let arguments = arguments.map(|(argument, arity)| expanded(argument, arity, library));
    let arguments: Vec<_> = arguments.collect::<Result<_, _>>()?;
    Ok(own_leaf(head, library)?.apply(arguments).under_lambdas(lambdas + missing))
}
