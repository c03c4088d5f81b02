//! Printing for people: variables named after their types, inventions by their names.

use super::{Term, Type};
use crate::Library;

impl Library {
    /// `term`, of type `ty`, as in `(λ (xs) (map (λ (x) (f0 x)) xs))`. [`Self::parse`] reads it.
    pub fn readable(&self, term: &Term, ty: &Type) -> String {
        let binders = term.binder_types(ty).into_iter();
        Printer { library: self, binders, scope: Vec::new() }.print(term)
    }
}

struct Printer<'a> {
    library: &'a Library,
    binders: std::vec::IntoIter<Option<Type>>,
    scope: Vec<String>,
}

impl Printer<'_> {
    fn print(&mut self, term: &Term) -> String {
        match term {
            Term::Variable(index) => {
                let name = self.scope.iter().rev().nth(*index as usize);
                name.cloned().unwrap_or_else(|| term.to_string())
            }
            Term::Primitive(_) | Term::Invention(_) => match self.library.position(term) {
                Some(position) => self.library.productions()[position].name().to_owned(),
                None => term.to_string(),
            },
            Term::Lambda(_) => {
                let (count, body) = term.strip_lambdas();
                let outer = self.scope.len();
                (0..count).for_each(|_| self.bind());
                let body = self.print(body);
                format!("(λ ({}) {body})", self.scope.split_off(outer).join(" "))
            }
            Term::Apply(head, arguments) => {
                let parts = std::iter::once(&**head).chain(arguments.iter());
                format!("({})", parts.map(|part| self.print(part)).collect::<Vec<_>>().join(" "))
            }
        }
    }

    fn bind(&mut self) {
        let stems = match self.binders.next().flatten().as_ref().and_then(Type::name) {
            Some("->") => ["f", "g", "h"],
            Some("list") => ["xs", "ys", "zs"],
            Some("bool") => ["b", "p", "q"],
            Some("char") => ["c", "d", "e"],
            _ => ["x", "y", "z"],
        };
        let mut names = (0..).map(|n| format!("{}{}", stems[n % 3], "'".repeat(n / 3)));
        let name =
            names.find(|name| !self.scope.contains(name) && self.library.find(name).is_none());
        self.scope.extend(name);
    }
}
