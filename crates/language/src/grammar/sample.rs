//! Drawing programs from a grammar.

use rand::RngExt;

use super::{Grammar, Head, Library, Scope, Slot, log_sum_exp};
use crate::syntax::{Instance, Unifier};
use crate::{Random, Term, Type};

impl Grammar {
    /// Draws a program of type `request`, with its log probability. It gives up, with `None`, on
    /// passing `max_size` leaves or on reaching a type that nothing produces.
    pub fn sample(
        &self,
        request: &Type,
        max_size: usize,
        random: &mut Random,
    ) -> Option<(Term, f64)> {
        let mut unifier = Unifier::default();
        let request = unifier.instantiate(request);
        let mut sampler =
            Sampler { grammar: self, unifier, random, leaves_left: max_size, log_probability: 0.0 };
        let program = sampler.draw(request, Library::ROOT, Scope::new())?;
        Some((program, sampler.log_probability))
    }

    /// Mutates `program` by resampling one random subtree, with at most `max_size` leaves. Returns
    /// `None` if sampling fails or the result is not of type `request`.
    #[doc(hidden)]
    pub fn vary(
        &self,
        program: &Term,
        request: &Type,
        max_size: usize,
        random: &mut Random,
    ) -> Option<Term> {
        let mut kept = random.random_range(0..program.size() as u32);
        let mut unifier = Unifier::default();
        let ty = unifier.instantiate(request);
        let mut sampler =
            Sampler { grammar: self, unifier, random, leaves_left: max_size, log_probability: 0.0 };
        sampler.copy(program, &mut kept, ty, Library::ROOT, Scope::new())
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
    /// Copies `term`, but resamples the subtree that follows the first `kept` heads in pre-order.
    fn copy(
        &mut self,
        term: &Term,
        kept: &mut u32,
        request: Instance<'a>,
        slot: Slot,
        mut scope: Scope<'a>,
    ) -> Option<Term> {
        if let (Term::Lambda(body), Some((from, to))) = (term, self.unifier.as_arrow(request)) {
            scope.push(from);
            return Some(self.copy(body, kept, to, slot, scope)?.under_lambdas(1));
        }
        *kept = kept.wrapping_sub(1);
        if *kept == u32::MAX {
            return self.draw(request, slot, scope);
        }
        let (library, (leaf, arguments)) = (&**self.grammar.library(), term.spine());
        let head = match *leaf {
            Term::Variable(index) => Head::Variable(index),
            _ => Head::Production(library.position(leaf)?),
        };
        let parameters = library.choose(head, request, &scope, &mut self.unifier)?;
        (parameters.len() == arguments.len()).then_some(())?;
        let arguments = arguments
            .iter()
            .zip(parameters)
            .map(|(argument, (ty, slot))| self.copy(argument, kept, ty, slot, scope.clone()));
        Some(leaf.clone().apply(arguments.collect::<Option<Vec<_>>>()?))
    }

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
