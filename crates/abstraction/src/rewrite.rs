//! The smallest way to write a term with a library.
//!
//! Terms are kept *plain*: with all inventions inlined. Each plain subterm lists the calls that
//! reduce to it, and dynamic programming extracts the smallest form. So the result does not depend
//! on the order in which inventions were found, and one can be dropped as easily as added.

use std::ops::Range;

use dreamcoder_language::{Library, Term};
use foldhash::HashMap;

use crate::arena::{Arena, Id, Ids, Leaf, Leaves, NodeShape};
use crate::matching::InventionPattern;

const NONE: u32 = u32::MAX;
/// Inlining can grow a term exponentially. A call that would pass this size stays a call.
const MAX_INLINED: u32 = 2_000;
/// Matching creates callbacks, which may match in turn. This caps the arena's growth factor.
const MAX_GROWTH: usize = 8;
/// Keeps a pattern's variables within a bit set.
const MAX_ARITY: u32 = 32;

#[derive(Clone, Default)]
pub struct Rewriter {
    pub arena: Arena,
    pub leaves: Leaves,
    is_typed: bool,
    /// The plain body of each invention.
    bodies: HashMap<Leaf, Id>,
    /// The patterns to match, each with its invention's leaf, or `NONE` if that was removed.
    patterns: Vec<(Leaf, InventionPattern)>,
    /// For each node: the head of its linked list in `calls`, and how many patterns were tried.
    covers: Vec<(u32, u32)>,
    calls: Vec<CallSite>,
    arguments: Vec<Id>,
}

#[derive(Clone)]
struct CallSite {
    leaf: Leaf,
    arguments: Range<u32>,
    /// The previous call for the same node.
    next: u32,
}

impl Rewriter {
    pub fn new(is_typed: bool) -> Self {
        Self { is_typed, ..Self::default() }
    }

    /// A typed rewriter that has the inventions of `library`.
    pub fn with(library: &Library) -> Self {
        let mut rewriter = Self::new(true);
        for (_, invention) in library.inventions() {
            let plain = rewriter.plain(invention.body());
            rewriter.define(&Term::Invention(invention.clone()), plain);
        }
        rewriter
    }

    /// The smallest form of `program`, which may be ill typed.
    pub fn smallest(&mut self, program: &Term) -> Term {
        let plain = self.plain(program);
        self.extraction().form(plain)
    }

    pub fn term(&self, id: Id) -> Term {
        self.arena.term(id, &self.leaves)
    }

    /// Defines `stand_in` as an invention whose closed, fully inlined body is `plain`.
    pub fn define(&mut self, stand_in: &Term, plain: Id) -> Leaf {
        let leaf = self.leaves.add(stand_in);
        self.bodies.insert(leaf, plain);
        let (lambdas, _) = self.arena.strip_lambdas(plain);
        let mut body = plain;
        for arity in 0..=lambdas.min(MAX_ARITY) {
            // Without types, a call may leave out its last arguments.
            if arity == lambdas || !self.is_typed {
                self.patterns.push((leaf, InventionPattern { arity, body }));
            }
            body = self.arena[body].shape.children().next().unwrap_or(body);
        }
        leaf
    }

    pub fn forget(&mut self, unwanted: Leaf) {
        self.bodies.remove(&unwanted);
        let leaves = self
            .patterns
            .iter_mut()
            .map(|(leaf, _)| leaf)
            .chain(self.calls.iter_mut().map(|call| &mut call.leaf));
        leaves.filter(|leaf| **leaf == unwanted).for_each(|leaf| *leaf = NONE);
    }

    /// `term` with its inventions inlined. The calls are remembered, since matching may miss them.
    pub fn plain(&mut self, term: &Term) -> Id {
        let id = self.arena.add(term, &mut self.leaves);
        self.inline(id)
    }

    fn inline(&mut self, id: Id) -> Id {
        if self.bodies.is_empty() {
            return id;
        }
        let (head, arguments) = self.arena.spine(id);
        let arguments: Ids = arguments.iter().map(|&argument| self.inline(argument)).collect();
        let head = match self.arena[head].shape {
            NodeShape::Lambda(body) => {
                let body = self.inline(body);
                self.arena.under_lambdas(body, 1)
            }
            NodeShape::Leaf(leaf) => {
                let inlined =
                    self.bodies.get(&leaf).and_then(|&body| self.arena.reduce(body, &arguments));
                if let Some(inlined) =
                    inlined.filter(|&inlined| self.arena[inlined].size <= MAX_INLINED)
                {
                    self.remember(inlined, leaf, &arguments);
                    return inlined;
                }
                head
            }
            _ => head,
        };
        self.arena.apply(head, &arguments)
    }

    /// Starts looking for smallest forms with the inventions that there are now.
    pub fn extraction(&mut self) -> Extraction<'_> {
        let max_nodes = MAX_GROWTH * (self.arena.len() + 1000);
        Extraction { best: vec![Best::UNKNOWN; self.arena.len()], max_nodes, rewriter: self }
    }

    /// Tries any new patterns on `id`, and returns the head of its list of calls.
    #[inline]
    fn latest_call(&mut self, id: Id, max_nodes: usize) -> u32 {
        let (latest, tried) = *self.cover(id);
        if tried as usize == self.patterns.len()
            || self.arena[id].size == 1
            || self.arena.len() > max_nodes
        {
            return latest;
        }
        let is_lambda = self.arena.is_lambda(id);
        for position in tried as usize..self.patterns.len() {
            let (leaf, pattern) = self.patterns[position];
            if leaf != NONE
                && self.arena.is_lambda(pattern.body) == is_lambda
                && let Some(arguments) = pattern.arguments_for(id, self.is_typed, &mut self.arena)
            {
                self.remember(id, leaf, &arguments);
            }
        }
        self.covers[id as usize].1 = self.patterns.len() as u32;
        self.covers[id as usize].0
    }

    fn remember(&mut self, id: Id, leaf: Leaf, arguments: &[Id]) {
        let (start, position) = (self.arguments.len() as u32, self.calls.len() as u32);
        self.arguments.extend_from_slice(arguments);
        let next = std::mem::replace(&mut self.cover(id).0, position);
        self.calls.push(CallSite { leaf, arguments: start..self.arguments.len() as u32, next });
    }

    #[inline]
    fn cover(&mut self, id: Id) -> &mut (u32, u32) {
        if id as usize >= self.covers.len() {
            self.covers.resize(self.arena.len(), (NONE, 0));
        }
        &mut self.covers[id as usize]
    }
}

/// The smallest forms of plain terms, worked out as they are asked for.
pub struct Extraction<'a> {
    pub rewriter: &'a mut Rewriter,
    best: Vec<Best>,
    max_nodes: usize,
}

#[derive(Clone, Copy)]
struct Best {
    size: u32,
    /// The call to write, unless the node is written as it is.
    call: u32,
}

impl Best {
    const UNKNOWN: Self = Self { size: 0, call: NONE };
}

impl Extraction<'_> {
    /// The leaves of the smallest form.
    pub fn size(&mut self, plain: Id) -> usize {
        self.best(plain).size as usize
    }

    pub fn form(&mut self, plain: Id) -> Term {
        let best = self.best(plain);
        self.write(plain, best.call)
    }

    /// The leaves of [`Self::body`].
    pub fn body_size(&mut self, plain: Id, itself: Leaf) -> usize {
        self.choose(self.rewriter.arena.strip_lambdas(plain).1, itself).size as usize
    }

    /// The smallest form of an invention's body, other than a call of `itself`.
    pub fn body(&mut self, plain: Id, itself: Leaf) -> Term {
        let (lambdas, inner) = self.rewriter.arena.strip_lambdas(plain);
        let best = self.choose(inner, itself);
        self.write(inner, best.call).under_lambdas(lambdas as usize)
    }

    #[inline]
    fn best(&mut self, plain: Id) -> Best {
        match self.best.get(plain as usize) {
            Some(&best) if best.size > 0 => best,
            _ => self.work_out(plain),
        }
    }

    fn work_out(&mut self, plain: Id) -> Best {
        if plain as usize >= self.best.len() {
            self.best.resize(self.rewriter.arena.len(), Best::UNKNOWN);
        }
        // Break cycles: a recorded call may have this very term among its arguments.
        self.best[plain as usize].size = self.rewriter.arena[plain].size;
        self.best[plain as usize] = self.choose(plain, NONE);
        self.best[plain as usize]
    }

    #[inline]
    fn choose(&mut self, plain: Id, banned: Leaf) -> Best {
        let size = match self.rewriter.arena[plain].shape {
            NodeShape::Lambda(body) => self.best(body).size,
            NodeShape::Apply(f, x) => self.best(f).size + self.best(x).size,
            _ => 1,
        };
        let (mut best, mut call) =
            (Best { size, call: NONE }, self.rewriter.latest_call(plain, self.max_nodes));
        while let Some(CallSite { leaf, arguments, next }) =
            self.rewriter.calls.get(call as usize).cloned()
        {
            if leaf != NONE && leaf != banned {
                let size = arguments.fold(1, |size, at| {
                    size + self.best(self.rewriter.arguments[at as usize]).size
                });
                best = if size < best.size { Best { size, call } } else { best };
            }
            call = next;
        }
        best
    }

    fn write(&mut self, mut plain: Id, mut call: u32) -> Term {
        let mut arguments = Ids::new();
        while let (NONE, NodeShape::Apply(function, argument)) =
            (call, self.rewriter.arena[plain].shape)
        {
            arguments.push(argument);
            (plain, call) = (function, self.best(function).call);
        }
        let head = match (self.rewriter.calls.get(call as usize), self.rewriter.arena[plain].shape)
        {
            (Some(call), _) => {
                arguments.extend(
                    call.arguments.clone().rev().map(|at| self.rewriter.arguments[at as usize]),
                );
                self.rewriter.leaves.term(call.leaf).clone()
            }
            (_, NodeShape::Lambda(body)) => self.form(body).under_lambdas(1),
            _ => self.rewriter.term(plain),
        };
        if arguments.is_empty() {
            return head;
        }
        Term::Apply(
            head.into(),
            arguments.iter().rev().map(|&argument| self.form(argument)).collect(),
        )
    }
}
