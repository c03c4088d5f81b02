//! Rewriting programs to call inventions, by matching the inventions' bodies as patterns.

use dreamcoder_language::{Invention, Term};
use foldhash::HashMap;
use smallvec::SmallVec;

use crate::arena::{Arena, Children, Head, Id, innermost};

/// Finds the smallest form of a term, given some inventions.
#[derive(Default)]
pub struct Rewriter {
    /// By the head of their body.
    patterns: HashMap<Head, Vec<Pattern>>,
    smallest: HashMap<Id, Id>,
}

#[derive(Clone, Copy)]
struct Pattern {
    invention: Head,
    arity: usize,
    /// What is under the lambdas of the parameters.
    body: Id,
}

impl Rewriter {
    pub fn new<'a>(inventions: impl Iterator<Item = &'a Invention>, arena: &mut Arena) -> Self {
        let mut rewriter = Self::default();
        inventions.for_each(|invention| rewriter.add(invention, arena));
        rewriter
    }

    pub fn add(&mut self, invention: &Invention, arena: &mut Arena) {
        let leaf = arena.leaf(&Term::Invention(invention.clone()));
        // The inlined form matches programs that were written without the inventions inside.
        let inlined = (invention.depth() > 1).then(|| invention.body().inline_all());
        for form in [invention.body()].into_iter().chain(&inlined) {
            let (arity, body) = form.strip_lambdas();
            let body = arena.add(body);
            self.patterns.entry(arena[body].head).or_default().push(Pattern {
                invention: leaf,
                arity,
                body,
            });
        }
        self.smallest.clear();
    }

    /// The smallest form of `program`, also by way of undoing the inventions that it has.
    pub fn refactor(&mut self, program: &Term, arena: &mut Arena) -> Term {
        let mut settle = |term: &Term| {
            let mut id = arena.add(term);
            while let smaller = self.rewrite(id, arena)
                && smaller != id
            {
                id = smaller;
            }
            id
        };
        let (direct, afresh) = (settle(program), settle(&program.inline_all()));
        arena.term(if arena[afresh].size < arena[direct].size { afresh } else { direct })
    }

    /// The smallest way to cover `id` with matches. Where nothing is smaller, it is `id`.
    pub fn rewrite(&mut self, id: Id, arena: &mut Arena) -> Id {
        if let Some(&known) = self.smallest.get(&id) {
            return known;
        }
        // A parameter could be matched with the very term that is being rewritten.
        self.smallest.insert(id, id);
        let (head, children) = (arena[id].head, arena[id].children.clone());
        let rewritten: Children =
            children.iter().map(|&child| self.rewrite(child, arena)).collect();
        let mut best = if rewritten == children { id } else { arena.node(head, rewritten) };
        for position in 0..self.patterns.get(&head).map_or(0, Vec::len) {
            let pattern = self.patterns[&head][position];
            let Some(arguments) = pattern.arguments_for(id, arena) else { continue };
            let arguments =
                arguments.into_iter().map(|argument| self.rewrite(argument, arena)).collect();
            let call = arena.node(pattern.invention, arguments);
            if arena[call].size < arena[best].size {
                best = call;
            }
        }
        self.smallest.insert(id, best);
        best
    }
}

impl Pattern {
    fn arguments_for(self, id: Id, arena: &mut Arena) -> Option<Children> {
        let mut arguments = SmallVec::from_elem(None, self.arity);
        unify(self.body, id, 0, &mut arguments, arena)?;
        arguments.into_iter().rev().collect()
    }
}

/// Matches a part of a body, under `depth` of its lambdas. `found` is by de Bruijn index.
fn unify(
    part: Id,
    id: Id,
    depth: u32,
    found: &mut SmallVec<[Option<Id>; 4]>,
    arena: &mut Arena,
) -> Option<()> {
    let (head, parts) = (arena[part].head, arena[part].children.clone());
    if let Head::Variable(index) = head
        && let Some(parameter) = index.checked_sub(depth)
    {
        // What a function parameter is called on must be made of the body's own variables.
        let is_own =
            |&part: &Id| arena[part].free != 0 && arena[part].free & !innermost(depth) == 0;
        parts.iter().all(is_own).then_some(())?;
        let argument = arena.abstract_over(id, depth, &parts)?;
        return (*found[parameter as usize].get_or_insert(argument) == argument).then_some(());
    }
    let children = arena[id].children.clone();
    (arena[id].head == head && children.len() == parts.len()).then_some(())?;
    let depth = depth + u32::from(head == Head::Lambda);
    parts
        .iter()
        .zip(children)
        .try_for_each(|(&part, child)| unify(part, child, depth, found, arena))
}
