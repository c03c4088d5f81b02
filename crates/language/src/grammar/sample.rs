//! Drawing programs from a grammar.

use rand::RngExt;

use super::{Grammar, Head, Library, Scope, Slot, log_sum_exp};
use crate::syntax::{Instance, Unifier};
use crate::{Random, Term, Type};

impl Grammar {
    /// Draws a program of type `request`, with its log probability. It gives up, with `None`, on
    /// passing `max_size` leaves or on reaching a type that nothing produces.
    pub fn sample(&self, request: &Type, max_size: usize, random: &mut Random) -> Option<(Term, f64)> {
        let mut unifier = Unifier::default();
        let request = unifier.instantiate(request);
        let mut sampler = Sampler { grammar: self, unifier, random, leaves_left: max_size, log_probability: 0.0 };
        let program = sampler.draw(request, Library::ROOT, Scope::new())?;
        Some((program, sampler.log_probability))
    }
}

struct Sampler<'a, 'r> {
    grammar: &'a Grammar,
    unifier: Unifier<'a>,
    random: &'r mut Random,
    leaves_left: usize,
    log_probability: f64,
}

impl<'a> Sampler<'a, '_> {
    fn draw(&mut self, request: Instance<'a>, slot: Slot, mut scope: Scope<'a>) -> Option<Term> {
        if let Some((from, to)) = self.unifier.as_arrow(request) {
            scope.push(from);
            return Some(self.draw(to, slot, scope)?.under_lambdas(1));
        }
        self.leaves_left = self.leaves_left.checked_sub(1)?;
        let (library, weights) = (&**self.grammar.library(), self.grammar.weights(slot));
        let variables = library.variables_for(request, &scope, &mut self.unifier);
        let variable_weight = weights[library.variable_head()] - (variables.len() as f64).ln();
        let candidates: Vec<_> = (library.productions_for(request, &mut self.unifier).into_iter())
            .map(|position| (Head::Production(position), weights[position]))
            .chain(variables.into_iter().map(|index| (Head::Variable(index), variable_weight)))
            .collect();

        let total = log_sum_exp(candidates.iter().map(|&(_, weight)| weight));
        let mut remaining: f64 = self.random.random();
        let &(head, weight) = candidates.iter().find(|(_, weight)| {
            remaining -= (weight - total).exp();
            remaining < 0.0
        })?;
        self.log_probability += weight - total;

        let parameters = library.choose(head, request, &scope, &mut self.unifier)?;
        let arguments = parameters.into_iter().map(|(ty, slot)| self.draw(ty, slot, scope.clone()));
        Some(library.leaf(head).apply(arguments.collect::<Option<Vec<_>>>()?))
    }
}
