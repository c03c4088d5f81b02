//! How large a program is in primitives. Nested calls can make that exponential in its own size.

use dreamcoder_language::Term;

/// About the leaves of [`Term::inline_all`], without building it. It errs on the large side.
pub fn inlined_size(program: &Term) -> usize {
    size(program, &mut Vec::new())
}

/// `scope` has the size of what each variable stands for.
fn size(term: &Term, scope: &mut Vec<usize>) -> usize {
    let (head, arguments) = term.spine();
    let arguments: Vec<_> = arguments.iter().map(|argument| size(argument, scope)).collect();
    let (own, rest) = match head {
        Term::Invention(invention) => applied(invention.body(), &arguments, &mut Vec::new()),
        Term::Lambda(_) => applied(head, &arguments, scope),
        Term::Variable(index) => {
            (scope.iter().rev().nth(*index as usize).copied().unwrap_or(1), &arguments[..])
        }
        _ => (1, &arguments[..]),
    };
    // Each leaf of a function may be a use of its arguments.
    own.saturating_mul(rest.iter().copied().fold(1, usize::saturating_add))
}

/// The size of `function` with `arguments` for its parameters, and those that are left over.
fn applied<'a>(
    function: &Term,
    arguments: &'a [usize],
    scope: &mut Vec<usize>,
) -> (usize, &'a [usize]) {
    let ((count, body), outer) = (function.strip_lambdas(), scope.len());
    scope.extend((0..count).map(|position| arguments.get(position).copied().unwrap_or(1)));
    let own = size(body, scope);
    scope.truncate(outer);
    (own, arguments.get(count..).unwrap_or_default())
}
