//! Patterns with holes, their matches, and the inventions that finished ones stand for.

use smallvec::SmallVec;

use crate::arena::{Arena, Children, Head, Id, Variables};

/// A pattern that is being filled in from left to right.
#[derive(Clone)]
pub struct Pattern {
    /// What is settled, in prefix order.
    pub tokens: Vec<Token>,
    /// For each hole, the pattern's lambdas above it. The next hole is last.
    pub holes: SmallVec<[u32; 8]>,
    pub matches: Vec<Match>,
}

#[derive(Clone, Copy)]
pub enum Token {
    /// A head with this many children.
    Fixed(Head, usize),
    /// A parameter, called on some of the pattern's variables, outermost first.
    Parameter(usize, Variables),
}

/// A subterm of the corpus that fits a pattern.
#[derive(Clone)]
pub struct Match {
    pub root: Id,
    /// What stands in each hole.
    pub holes: SmallVec<[Id; 8]>,
    /// What each parameter stands for.
    pub arguments: Children,
}

/// For each parameter, what its callback gets in place of each variable, as a term over `$0`.
pub type Refinements = Vec<SmallVec<[Id; 2]>>;

/// The members of `variables`, outermost first.
pub fn outermost_first(variables: Variables) -> impl Iterator<Item = u32> {
    (0..Variables::BITS - variables.leading_zeros())
        .rev()
        .filter(move |index| variables >> index & 1 == 1)
}

impl Match {
    /// The leaves that a call saves here, if the holes cost nothing more.
    pub fn saving(&self, arena: &Arena) -> f64 {
        let arguments: u32 = self.arguments.iter().map(|&argument| arena[argument].size).sum();
        (f64::from(arena[self.root].size) - 1.0 - f64::from(arguments)).max(0.0)
    }
}

impl Pattern {
    pub fn arity(&self) -> usize {
        self.matches[0].arguments.len()
    }

    /// The leaves of the invention so far, a hole being one.
    pub fn size(&self) -> usize {
        let leaves = self.tokens.iter().map(|token| match token {
            Token::Fixed(head, _) => usize::from(*head != Head::Lambda),
            Token::Parameter(_, variables) => 1 + variables.count_ones() as usize,
        });
        leaves.sum::<usize>() + self.holes.len()
    }

    /// Whether another pattern has the same matches and saves more: one in which a parameter that is
    /// always the same is written out, or two that are always equal are one.
    pub fn is_dominated(&self, arena: &Arena) -> bool {
        let always =
            |holds: &dyn Fn(&[Id]) -> bool| self.matches.iter().all(|m| holds(&m.arguments));
        self.matches[0].arguments.iter().enumerate().any(|(i, &first)| {
            (arena[first].free == 0 && always(&|arguments| arguments[i] == first))
                || (0..i).any(|j| always(&|arguments| arguments[i] == arguments[j]))
        })
    }

    /// Passes each callback the largest terms that all matches use its variables through, such as
    /// `(car $0)` for `$0`, and updates the matches. Returns them if any is more than a variable.
    pub fn refine(&mut self, arena: &mut Arena) -> Option<Refinements> {
        let identity = arena.variable(0);
        let mut refinements = vec![SmallVec::new(); self.arity()];
        for token in self.tokens.clone() {
            if let Token::Parameter(parameter, variables) = token
                && refinements[parameter].is_empty()
            {
                let count = variables.count_ones();
                let refine = |index| {
                    self.refine_variable(parameter, index, count, arena).unwrap_or(identity)
                };
                refinements[parameter] = (0..count).rev().map(refine).collect();
            }
        }
        refinements.iter().flatten().any(|&term| term != identity).then_some(refinements)
    }

    /// The closed term of a pattern without holes.
    pub fn body(&self, refinements: Option<&Refinements>, arena: &mut Arena) -> Id {
        let body = self.build(&mut self.tokens.iter(), 0, refinements, arena);
        (0..self.arity())
            .fold(body, |body, _| arena.node(Head::Lambda, [body].into_iter().collect()))
    }

    fn refine_variable(
        &mut self,
        parameter: usize,
        index: u32,
        count: u32,
        arena: &mut Arena,
    ) -> Option<Id> {
        let bodies: Vec<Id> = (self.matches.iter())
            .map(|m| (0..count).fold(m.arguments[parameter], |id, _| arena[id].children[0]))
            .collect();
        // A shared term encloses every use, so it lies on the way down to the first.
        let mut candidate = *bodies.iter().find(|&&body| arena[body].free >> index & 1 == 1)?;
        while arena[candidate].size > 1 && arena[candidate].head != Head::Lambda {
            if arena[candidate].free == 1 << index {
                let passed: Children = (0..count)
                    .rev()
                    .map(|i| if i == index { candidate } else { arena.variable(i) })
                    .collect();
                let callbacks =
                    bodies.iter().map(|&body| arena.abstract_over(body, count, &passed));
                if let Some(callbacks) = callbacks.collect::<Option<Vec<_>>>() {
                    self.matches
                        .iter_mut()
                        .zip(callbacks)
                        .for_each(|(m, new)| m.arguments[parameter] = new);
                    return Some(arena.rename(candidate, &|_| 0));
                }
            }
            candidate = *arena[candidate]
                .children
                .iter()
                .find(|&&child| arena[child].free >> index & 1 == 1)?;
        }
        None
    }

    fn build(
        &self,
        tokens: &mut std::slice::Iter<'_, Token>,
        depth: u32,
        refinements: Option<&Refinements>,
        arena: &mut Arena,
    ) -> Id {
        match *tokens.next().expect("a finished pattern") {
            Token::Fixed(head, count) => {
                let depth = depth + u32::from(head == Head::Lambda);
                let children =
                    (0..count).map(|_| self.build(tokens, depth, refinements, arena)).collect();
                arena.node(head, children)
            }
            Token::Parameter(parameter, variables) => {
                let passed =
                    outermost_first(variables).enumerate().map(
                        |(position, index)| match refinements {
                            Some(terms) => arena.rename(terms[parameter][position], &|_| index),
                            None => arena.variable(index),
                        },
                    );
                let passed = passed.collect();
                arena.node(Head::Variable(depth + (self.arity() - 1 - parameter) as u32), passed)
            }
        }
    }
}
