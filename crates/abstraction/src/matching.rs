//! Finding the arguments for which a call of an invention reduces to a given term.

use smallvec::SmallVec;

use crate::arena::{Arena, Id, Ids, NodeShape, innermost, outermost_first};

const UNKNOWN: Id = Id::MAX;

/// An invention's body, under the lambdas of its first `arity` parameters.
#[derive(Clone, Copy)]
pub struct InventionPattern {
    pub arity: u32,
    pub body: Id,
}

impl InventionPattern {
    /// The arguments, each smaller than `id`, for which a call reduces to `id`. With types, a
    /// parameter never matches a partial application, which would not be η-long.
    pub fn arguments_for(self, id: Id, is_typed: bool, arena: &mut Arena) -> Option<Ids> {
        let found = Ids::from_elem(UNKNOWN, self.arity as usize);
        let mut matcher = Matcher { arena, is_typed, found, calls: SmallVec::new() };
        matcher.part(self.body, id, 0)?;
        matcher.callbacks()?;
        let Matcher { found, arena, .. } = matcher;
        let is_smaller =
            |&argument: &Id| argument != UNKNOWN && arena[argument].size < arena[id].size;
        found.iter().all(is_smaller).then(|| found.iter().rev().copied().collect())
    }
}

struct Matcher<'a> {
    arena: &'a mut Arena,
    is_typed: bool,
    /// The argument found for each parameter, by de Bruijn index.
    found: Ids,
    /// Deferred higher-order matches: a call of a parameter, its target term, and the lambda depth.
    calls: SmallVec<[(Id, Id, u32); 2]>,
}

impl Matcher<'_> {
    /// Matches a part of the body that lies under `depth` of its lambdas.
    fn part(&mut self, part: Id, id: Id, depth: u32) -> Option<()> {
        let node = self.arena[part];
        if node.free & !innermost(depth) == 0 {
            return (part == id).then_some(());
        }
        let could_be_callback = self.is_typed || node.free & innermost(depth) != 0;
        if could_be_callback
            && matches!(node.shape, NodeShape::Apply(..))
            && self.parameter(self.arena.head(part), depth).is_some()
        {
            let before = (self.found.clone(), self.calls.len());
            if self.is_typed || self.structure(part, id, depth).is_none() {
                self.found = before.0;
                self.calls.truncate(before.1);
                self.calls.push((part, id, depth));
            }
            return Some(());
        }
        self.structure(part, id, depth)
    }

    fn structure(&mut self, part: Id, id: Id, depth: u32) -> Option<()> {
        if let Some(parameter) = self.parameter(part, depth) {
            return self.bind(parameter, id, depth, &[]);
        }
        match (self.arena[part].shape, self.arena[id].shape) {
            (NodeShape::Lambda(part), NodeShape::Lambda(id)) => self.part(part, id, depth + 1),
            (NodeShape::Apply(f, x), NodeShape::Apply(g, y)) => {
                // Inlining would reduce a redex whose lambda is an argument.
                (self.arena.is_lambda(f) == self.arena.is_lambda(g)).then_some(())?;
                self.part(x, y, depth)?;
                self.structure(f, g, depth)
            }
            _ => (part == id).then_some(()),
        }
    }

    /// Solves the calls of parameters, once the other parameters that they are passed are known.
    fn callbacks(&mut self) -> Option<()> {
        for (call, id, depth) in std::mem::take(&mut self.calls) {
            let (head, mut passed) = self.arena.spine(call);
            for term in &mut passed {
                let is_known = |index: u32| {
                    self.found.get(index as usize).is_some_and(|&found| found != UNKNOWN)
                };
                outermost_first(self.arena[*term].free >> depth.min(63))
                    .all(is_known)
                    .then_some(())?;
                *term = self.arena.substitute(*term, depth, &self.found)?;
            }
            self.bind(self.parameter(head, depth)?, id, depth, &passed)?;
        }
        Some(())
    }

    fn parameter(&self, part: Id, depth: u32) -> Option<usize> {
        let NodeShape::Variable(index) = self.arena[part].shape else { return None };
        Some(index.checked_sub(depth)? as usize)
    }

    fn bind(&mut self, parameter: usize, id: Id, depth: u32, passed: &[Id]) -> Option<()> {
        let argument = self.arena.abstract_over(id, depth, passed)?;
        let known = std::mem::replace(&mut self.found[parameter], argument);
        (known == UNKNOWN || known == argument).then_some(())
    }
}
