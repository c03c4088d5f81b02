//! Printing for people: variables named after their types, inventions by their names.

use super::{Term, Type};
use crate::Library;

impl Library {
    /// `term`, of type `ty`, as in `(λ (xs) (map (λ (x) (f0 x)) xs))`. [`Self::parse`] reads it.
    pub fn readable(&self, term: &Term, ty: &Type) -> String {
        let group = |parts: Vec<String>| format!("({})", parts.join(" "));
        self.fold_readable(term, ty, &|word, _| word, &group)
    }

    /// Folds over the readable form bottom-up. `word` gets each token, with its term if it is a
    /// leaf, and `group` gets the contents of each pair of parentheses.
    #[doc(hidden)]
    pub fn fold_readable<T>(
        &self,
        term: &Term,
        ty: &Type,
        word: &dyn Fn(String, Option<&Term>) -> T,
        group: &dyn Fn(Vec<T>) -> T,
    ) -> T {
        let binders = term.binder_types(ty).into_iter();
        Printer { library: self, binders, scope: Vec::new(), word, group }.print(term)
    }
}

struct Printer<'a, T> {
    library: &'a Library,
    binders: std::vec::IntoIter<Option<Type>>,
    scope: Vec<String>,
    word: &'a dyn Fn(String, Option<&Term>) -> T,
    group: &'a dyn Fn(Vec<T>) -> T,
}

impl<T> Printer<'_, T> {
    fn print(&mut self, term: &Term) -> T {
        let name = match term {
            Term::Variable(index) => self.scope.iter().rev().nth(*index as usize).cloned(),
            Term::Primitive(_) | Term::Invention(_) => (self.library.position(term))
                .map(|position| self.library.productions()[position].name().to_owned()),
            Term::Lambda(_) => {
                let (count, body) = term.strip_lambdas();
                let outer = self.scope.len();
                (0..count).for_each(|_| self.bind(term, outer));
                let body = self.print(body);
                let names = self.scope.drain(outer..).map(|name| (self.word)(name, None));
                let names = (self.group)(names.collect());
                return (self.group)(vec![(self.word)("λ".to_owned(), None), names, body]);
            }
            Term::Apply(head, arguments) => {
                let parts = std::iter::once(&**head).chain(arguments.iter());
                return (self.group)(parts.map(|part| self.print(part)).collect());
            }
        };
        (self.word)(name.unwrap_or_else(|| term.to_string()), Some(term))
    }

    /// Names the next variable of `lambda`, around which `outer` variables are in scope.
    fn bind(&mut self, lambda: &Term, outer: usize) {
        let (ty, continuation) = (self.binders.next().flatten(), self.library.continuation());
        let is_continuation = ty.is_some() && ty.as_ref() == continuation;
        let stems: &[_] = match ty.as_ref().and_then(Type::name) {
            _ if is_continuation => &["k"],
            Some("int") if continuation.is_some() && outer > 0 => &["i", "j"],
            Some("int") if continuation.is_some() => &["n", "m"],
            Some("->") => &["f", "g", "h"],
            Some("list") => &["xs", "ys", "zs"],
            Some("bool") => &["b", "p", "q"],
            Some("char") => &["c", "d", "e"],
            _ => &["x", "y", "z"],
        };
        // A continuation may shadow the name of an outer variable that `lambda` does not use.
        let mut taken = vec![!is_continuation; outer];
        taken.resize(self.scope.len(), true);
        lambda.for_each_leaf(&mut |leaf, depth| {
            if let Term::Variable(index) = *leaf
                && index >= depth
                && let Some(position) = outer.checked_sub((index - depth) as usize + 1)
            {
                taken[position] = true;
            }
        });
        let is_free = |name: &String| {
            !self.scope.iter().zip(&taken).any(|(other, &is_taken)| is_taken && other == name)
                && self.library.find(name).is_none()
        };
        let count = stems.len();
        let name =
            (0..).map(|n| format!("{}{}", stems[n % count], "'".repeat(n / count))).find(is_free);
        self.scope.extend(name);
    }
}
