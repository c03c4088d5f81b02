//! Renaming, substitution, and its inverse.

use super::{Arena, Id, Ids, NodeShape, innermost};

/// Untyped reduction need not end, so one substitution may take this many steps ...
const MAX_STEPS: u32 = 50_000;
/// ... and nest this many reductions.
const MAX_NESTED_REDUCTIONS: u32 = 32;

impl Arena {
    /// Replaces each free variable `i` of `id` by `rename(i)`.
    pub fn rename(&mut self, id: Id, rename: &mut dyn FnMut(u32) -> u32) -> Id {
        self.rename_under(id, 0, rename)
    }

    /// Adds `amount` to every free variable.
    pub fn shift(&mut self, id: Id, amount: u32) -> Id {
        if amount == 0 { id } else { self.rename(id, &mut |index| index + amount) }
    }

    /// Abstracts the free variables of `id` as parameters, in the order of their first use.
    pub fn close(&mut self, id: Id) -> Id {
        let mut seen = Ids::new();
        let numbered = self.rename(id, &mut |index| {
            seen.iter().position(|&other| other == index).unwrap_or_else(|| {
                seen.push(index);
                seen.len() - 1
            }) as u32
        });
        let count = seen.len() as u32;
        let body = self.rename(numbered, &mut |number| count - 1 - number);
        self.under_lambdas(body, count)
    }

    /// Applies `function` to `arguments` and reduces the new redexes; `None` past the step limits.
    pub fn reduce(&mut self, function: Id, arguments: &[Id]) -> Option<Id> {
        Reduction { arena: self, steps: 0, nesting: 0 }.apply(function, arguments)
    }

    /// `id`, which lies under `depth` lambdas, with `values` for the variables beyond them,
    /// innermost first. The values lie outside the lambdas.
    pub fn substitute(&mut self, id: Id, depth: u32, values: &[Id]) -> Option<Id> {
        Reduction { arena: self, steps: 0, nesting: 0 }.substitute(id, depth, values)
    }

    /// Solves `(f passed...) = id` for the argument `f` of an invention: inverse substitution.
    ///
    /// `id` and `passed` lie under `depth` lambdas of the invention. The result lies outside them:
    /// it is `id` with one lambda for each term passed and that lambda's variable in its place.
    /// There is none if `id` uses one of the `depth` variables in another way.
    pub fn abstract_over(&mut self, id: Id, depth: u32, passed: &[Id]) -> Option<Id> {
        if passed.is_empty() && (depth == 0 || self[id].free == 0) {
            return Some(id);
        }
        let body = self.replace(id, 0, depth, passed)?;
        Some(self.under_lambdas(body, passed.len() as u32))
    }

    fn replace(&mut self, id: Id, inner: u32, depth: u32, passed: &[Id]) -> Option<Id> {
        if let Some(position) = passed.iter().rev().position(|&term| term == id) {
            return Some(self.variable(inner + position as u32));
        }
        let is_local = self[id].free & !innermost(inner) == 0;
        let shape = match self[id].shape {
            _ if is_local && passed.iter().all(|&term| self[term].free != 0) => return Some(id),
            NodeShape::Variable(index) if index >= inner + depth => {
                NodeShape::Variable(index - depth + passed.len() as u32)
            }
            NodeShape::Variable(index) if index >= inner => return None,
            NodeShape::Lambda(body) => {
                let shifted: Ids = passed.iter().map(|&term| self.shift(term, 1)).collect();
                NodeShape::Lambda(self.replace(body, inner + 1, depth, &shifted)?)
            }
            NodeShape::Apply(f, x) => NodeShape::Apply(
                self.replace(f, inner, depth, passed)?,
                self.replace(x, inner, depth, passed)?,
            ),
            leaf => leaf,
        };
        Some(self.node(shape))
    }

    fn rename_under(&mut self, id: Id, inner: u32, rename: &mut dyn FnMut(u32) -> u32) -> Id {
        let shape = match self[id].shape {
            _ if self[id].free & !innermost(inner) == 0 => return id,
            NodeShape::Variable(index) if index >= inner => {
                NodeShape::Variable(rename(index - inner) + inner)
            }
            NodeShape::Lambda(body) => {
                NodeShape::Lambda(self.rename_under(body, inner + 1, rename))
            }
            NodeShape::Apply(f, x) => NodeShape::Apply(
                self.rename_under(f, inner, rename),
                self.rename_under(x, inner, rename),
            ),
            leaf => leaf,
        };
        self.node(shape)
    }
}

struct Reduction<'a> {
    arena: &'a mut Arena,
    steps: u32,
    nesting: u32,
}

impl Reduction<'_> {
    fn apply(&mut self, mut function: Id, mut arguments: &[Id]) -> Option<Id> {
        self.nesting += 1;
        while self.arena.is_lambda(function) && !arguments.is_empty() {
            (self.nesting <= MAX_NESTED_REDUCTIONS).then_some(())?;
            let mut values = Ids::new();
            while let NodeShape::Lambda(body) = self.arena[function].shape
                && let [first, rest @ ..] = arguments
            {
                values.insert(0, *first);
                (function, arguments) = (body, rest);
            }
            function = self.substitute(function, 0, &values)?;
        }
        self.nesting -= 1;
        Some(self.arena.apply(function, arguments))
    }

    fn substitute(&mut self, id: Id, depth: u32, values: &[Id]) -> Option<Id> {
        self.steps += 1;
        let shape = match self.arena[id].shape {
            _ if self.steps > MAX_STEPS => return None,
            _ if self.arena[id].free & !innermost(depth) == 0 => return Some(id),
            NodeShape::Variable(index) if index >= depth => {
                match values.get((index - depth) as usize) {
                    Some(&value) => {
                        self.steps = self.steps.saturating_add(
                            self.arena[value].size * u32::from(self.arena[value].free != 0),
                        );
                        return (self.steps <= MAX_STEPS).then(|| self.arena.shift(value, depth));
                    }
                    None => NodeShape::Variable(index - values.len() as u32),
                }
            }
            NodeShape::Lambda(body) => {
                NodeShape::Lambda(self.substitute(body, depth + 1, values)?)
            }
            NodeShape::Apply(..) => {
                let (head, arguments) = self.arena.spine(id);
                let function = self.substitute(head, depth, values)?;
                let arguments =
                    arguments.iter().map(|&argument| self.substitute(argument, depth, values));
                let arguments: Ids = arguments.collect::<Option<_>>()?;
                // A redex that the input already had is part of it, and stays.
                return match self.arena.is_lambda(head) {
                    true => Some(self.arena.apply(function, &arguments)),
                    false => self.apply(function, &arguments),
                };
            }
            leaf => leaf,
        };
        Some(self.arena.node(shape))
    }
}
