//! The choices by which a grammar generates a program.

use smallvec::SmallVec;

use super::{Library, Slot};
use crate::syntax::{Instance, Unifier};
use crate::{Term, Type};

/// The head of an application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// A production, by its position in the library.
    Production(usize),
    /// A variable, by its de Bruijn index.
    Variable(u32),
}

/// The types of the variables in scope, innermost last.
pub type Scope<'a> = SmallVec<[Instance<'a>; 8]>;

/// One choice of a head. It does not depend on the weights.
#[derive(Clone, Debug)]
pub struct Choice {
    /// Where the head goes.
    pub slot: Slot,
    /// The requested type, under the unifications made so far.
    pub request: Type,
    /// How many variables were candidates.
    pub variables: usize,
    /// The production chosen; `None` for a variable.
    pub production: Option<usize>,
}

impl Choice {
    /// The index of the chosen head in a row of weights.
    pub fn head(&self, library: &Library) -> usize {
        self.production.unwrap_or(library.variable_head())
    }

    /// ln(number of candidate variables) if a variable was chosen, as they share a weight; else 0.
    pub fn log_alternatives(&self) -> f64 {
        let is_shared = self.production.is_none() && self.variables > 1;
        if is_shared { (self.variables as f64).ln() } else { 0.0 }
    }
}

/// All the choices that make a program.
#[derive(Clone, Debug, Default)]
pub struct Derivation {
    /// The choices, in pre-order.
    pub choices: Vec<Choice>,
}

impl Library {
    /// The derivation of `program` at type `request`; `None` if the program is ill typed, is not
    /// η-long, or uses something from outside this library.
    #[doc(hidden)]
    pub fn derive(&self, program: &Term, request: &Type) -> Option<Derivation> {
        let (mut unifier, mut derivation) = (Unifier::default(), Derivation::default());
        let request = unifier.instantiate(request);
        self.follow(program, request, Self::ROOT, Scope::new(), &mut unifier, &mut derivation)?;
        Some(derivation)
    }

    /// The positions, in a row of weights, among which `choice` was made.
    #[doc(hidden)]
    pub fn candidates<'a>(&'a self, choice: &'a Choice) -> impl Iterator<Item = usize> {
        let mut unifier = Unifier::default();
        let request = unifier.instantiate(&choice.request);
        let variable = (choice.variables > 0).then_some(self.variable_head());
        self.productions_for(request, &mut unifier).into_iter().chain(variable)
    }

    /// The productions whose result type unifies with `request`.
    #[doc(hidden)]
    pub fn productions_for<'a>(
        &'a self,
        request: Instance<'a>,
        unifier: &mut Unifier<'a>,
    ) -> Vec<usize> {
        let fits = |&position: &usize| {
            let mark = unifier.mark();
            let result = unifier.instantiate(self.productions()[position].ty().result());
            let fits = unifier.unify(result, request);
            unifier.undo(mark);
            fits
        };
        (0..self.productions().len()).filter(fits).collect()
    }

    /// The variables of `scope` whose result type unifies with `request`, innermost first.
    #[doc(hidden)]
    pub fn variables_for<'a>(
        &self,
        request: Instance<'a>,
        scope: &[Instance<'a>],
        unifier: &mut Unifier<'a>,
    ) -> SmallVec<[u32; 8]> {
        let continues =
            self.continuation().is_some_and(|ty| unifier.resolve(request).as_ref() == Some(ty));
        let (mut variables, mut has_plain) = (SmallVec::new(), false);
        for (index, &ty) in (0..).zip(scope.iter().rev()) {
            let is_plain = unifier.as_arrow(ty).is_none();
            if !(continues && is_plain && has_plain)
                && unifier.could_unify(unifier.result(ty), request)
            {
                variables.push(index);
                has_plain |= is_plain;
            }
        }
        variables
    }

    /// Commits to `head` for `request`, and returns the requests and slots of its arguments.
    #[doc(hidden)]
    pub fn choose<'a>(
        &'a self,
        head: Head,
        request: Instance<'a>,
        scope: &[Instance<'a>],
        unifier: &mut Unifier<'a>,
    ) -> Option<SmallVec<[(Instance<'a>, Slot); 4]>> {
        let mut ty = match head {
            Head::Production(position) => unifier.instantiate(self.productions()[position].ty()),
            Head::Variable(index) => *scope.iter().rev().nth(index as usize)?,
        };
        let mut arguments = SmallVec::new();
        while let Some((from, to)) = unifier.as_arrow(ty) {
            let slot = match head {
                Head::Production(position) => self.productions()[position].slot(arguments.len()),
                Head::Variable(_) => Self::VARIABLE_ARGUMENT,
            };
            arguments.push((from, slot));
            ty = to;
        }
        unifier.unify(ty, request).then_some(arguments)
    }

    /// The leaf that `head` is written as.
    #[doc(hidden)]
    pub fn leaf(&self, head: Head) -> Term {
        match head {
            Head::Production(position) => self.productions()[position].term().clone(),
            Head::Variable(index) => Term::Variable(index),
        }
    }

    fn follow<'a>(
        &'a self,
        mut term: &Term,
        mut request: Instance<'a>,
        slot: Slot,
        mut scope: Scope<'a>,
        unifier: &mut Unifier<'a>,
        derivation: &mut Derivation,
    ) -> Option<()> {
        while let Some((from, to)) = unifier.as_arrow(request) {
            let Term::Lambda(body) = term else { return None };
            scope.push(from);
            (term, request) = (body, to);
        }
        let variables = self.variables_for(request, &scope, unifier);
        let (leaf, arguments) = term.spine();
        let head = match *leaf {
            Term::Variable(index) if variables.contains(&index) => Head::Variable(index),
            Term::Primitive(ref primitive) if let Some((holder, _)) = primitive.literal() => {
                Head::Production(self.position(&Term::Primitive(holder.clone()))?)
            }
            _ => Head::Production(self.position(leaf)?),
        };
        derivation.choices.push(Choice {
            slot,
            request: unifier.resolve(request)?,
            variables: variables.len(),
            production: if let Head::Production(position) = head { Some(position) } else { None },
        });
        let parameters = self.choose(head, request, &scope, unifier)?;
        (parameters.len() == arguments.len()).then_some(())?;
        arguments.iter().zip(parameters).try_for_each(|(argument, (request, slot))| {
            self.follow(argument, request, slot, scope.clone(), unifier, derivation)
        })
    }
}
