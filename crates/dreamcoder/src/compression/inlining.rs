//! A short text can stand for a huge program: each layer of inventions may square its size.

use dreamcoder_language::Term;

/// Far above what any program of the paper's runs takes.
const MAX_STEPS: usize = 1_000_000;

/// A term, and where among the bindings the value of its `$0` is.
type Closure<'a> = (&'a Term, usize);

/// Refuses `term` if writing it in primitives alone takes too long. It only counts the steps.
pub fn check(term: &Term) -> Result<(), String> {
    // The value of a variable, if it has one, and the binding beyond it. The first binds nothing.
    let mut bindings: Vec<(Option<Closure<'_>>, usize)> = vec![(None, 0)];
    let (mut waiting, mut arguments, mut steps) = (vec![(term, 0)], Vec::new(), 0);
    while let Some((term, scope)) = waiting.pop() {
        steps += 1;
        if steps > MAX_STEPS {
            return Err(format!("it is too large: inlining it takes more than {MAX_STEPS} steps"));
        }
        let next = match term {
            Term::Apply(head, all) => {
                steps += all.len();
                arguments.extend(all.iter().rev().map(|argument| (argument, scope)));
                Some((&**head, scope))
            }
            Term::Lambda(body) => {
                bindings.push((arguments.pop(), scope));
                Some((&**body, bindings.len() - 1))
            }
            Term::Variable(index) => bindings[(0..*index).fold(scope, |at, _| bindings[at].1)].0,
            Term::Invention(invention) => Some((invention.body(), 0)),
            Term::Primitive(_) => None,
        };
        match next {
            Some(next) => waiting.push(next),
            None => waiting.append(&mut arguments),
        }
    }
    Ok(())
}
