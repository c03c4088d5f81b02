//! Bounding the cost of inlining, since each layer of inventions may square a program's size.

use super::Term;

/// A term, and the index of the binding of its `$0`.
type Closure<'a> = (&'a Term, usize);

#[derive(Default)]
struct Binding<'a> {
    value: Option<Closure<'a>>,
    /// The binding of the next variable outward.
    outer: usize,
    is_used: bool,
}

impl Term {
    /// Whether [`Self::inline_all`] takes at most `max_steps`, at a few steps per leaf. The steps
    /// are counted without building the result.
    #[doc(hidden)]
    pub fn inlines_within(&self, max_steps: usize) -> bool {
        // The first binding binds nothing.
        let (mut bindings, mut unchecked) = (vec![Binding::default()], Vec::<usize>::new());
        let (mut waiting, mut arguments, mut steps) = (vec![(self, 0)], Vec::new(), 0);
        while steps <= max_steps {
            let Some((term, scope)) = waiting.pop() else {
                // An argument is inlined even if it is then dropped.
                let Some(at) = unchecked.pop() else { return true };
                waiting.extend(bindings[at].value.filter(|_| !bindings[at].is_used));
                continue;
            };
            steps += 1;
            let next = match term {
                Self::Apply(head, all) => {
                    steps += all.len();
                    arguments.extend(all.iter().rev().map(|argument| (argument, scope)));
                    Some((&**head, scope))
                }
                Self::Lambda(body) => {
                    unchecked.push(bindings.len());
                    bindings.push(Binding { value: arguments.pop(), outer: scope, is_used: false });
                    Some((&**body, bindings.len() - 1))
                }
                Self::Variable(index) => {
                    let at = (0..*index).fold(scope, |at, _| bindings[at].outer);
                    bindings[at].is_used = true;
                    bindings[at].value
                }
                Self::Invention(invention) => Some((invention.body(), 0)),
                Self::Primitive(_) => None,
            };
            match next {
                Some(next) => waiting.push(next),
                None => waiting.append(&mut arguments),
            }
        }
        false
    }
}
