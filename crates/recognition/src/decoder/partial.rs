//! A program that is written from left to right, one head at a time, and is well typed so far.

use dreamcoder_language::grammar::{Head, Scope, Slot};
use dreamcoder_language::syntax::{Instance, Unifier};
use dreamcoder_language::{Library, Term, Type};

/// How many of the innermost variables have a token.
const VARIABLES: usize = 8;

/// The size of the vocabulary: the productions and then the variables.
pub fn tokens(library: &Library) -> usize {
    library.productions().len() + VARIABLES
}

#[derive(Clone)]
pub struct PartialProgram<'a> {
    library: &'a Library,
    unifier: Unifier<'a>,
    /// The open holes, as a stack whose top is filled next.
    holes: Vec<NextSlot<'a>>,
    /// Each head, with the lambdas above it and its number of arguments.
    written: Vec<(Head, usize, usize)>,
}

#[derive(Clone)]
struct NextSlot<'a> {
    request: Instance<'a>,
    slot: Slot,
    scope: Scope<'a>,
}

impl<'a> PartialProgram<'a> {
    pub fn new(library: &'a Library, request: &'a Type) -> Self {
        let mut unifier = Unifier::default();
        let request = unifier.instantiate(request);
        let holes = vec![NextSlot { request, slot: Library::ROOT, scope: Scope::new() }];
        Self { library, unifier, holes, written: Vec::new() }
    }

    /// A lower bound on the leaves of the finished program.
    pub fn least_size(&self) -> usize {
        self.written.len() + self.holes.len()
    }

    /// The next slot and the tokens that fit it; `None` if the program is finished.
    pub fn options(&mut self) -> Option<(Slot, Vec<usize>)> {
        let (NextSlot { request, slot, scope }, _) = self.next_hole()?;
        let mut options = self.library.productions_for(request, &mut self.unifier);
        let variables = self.library.variables_for(request, &scope, &mut self.unifier);
        options.extend(variables.iter().filter_map(|&index| self.token(&Term::Variable(index))));
        Some((slot, options))
    }

    pub fn token(&self, leaf: &Term) -> Option<usize> {
        match *leaf {
            Term::Variable(index) => ((index as usize) < VARIABLES)
                .then(|| self.library.variable_head() + index as usize),
            _ => self.library.position(leaf),
        }
    }

    pub fn write(&mut self, token: usize) -> Option<()> {
        let (NextSlot { request, scope, .. }, lambdas) = self.next_hole()?;
        let variable = token.checked_sub(self.library.variable_head());
        let head = variable.map_or(Head::Production(token), |index| Head::Variable(index as u32));
        let arguments = self.library.choose(head, request, &scope, &mut self.unifier)?;
        self.written.push((head, lambdas, arguments.len()));
        self.holes.pop();
        let hole = |&(request, slot)| NextSlot { request, slot, scope: scope.clone() };
        self.holes.extend(arguments.iter().rev().map(hole));
        Some(())
    }

    /// The program, once it is finished.
    pub fn program(&self) -> Option<Term> {
        let mut terms = Vec::new();
        for &(head, lambdas, count) in self.written.iter().rev().filter(|_| self.holes.is_empty()) {
            let arguments = terms.split_off(terms.len() - count).into_iter().rev();
            terms.push(self.library.leaf(head).apply(arguments).under_lambdas(lambdas));
        }
        terms.pop()
    }

    /// The next hole under all the lambdas that its type asks for, and how many those are.
    fn next_hole(&self) -> Option<(NextSlot<'a>, usize)> {
        let (mut hole, mut lambdas) = (self.holes.last()?.clone(), 0);
        while let Some((from, to)) = self.unifier.as_arrow(hole.request) {
            hole.scope.push(from);
            (hole.request, lambdas) = (to, lambdas + 1);
        }
        Some((hole, lambdas))
    }
}
