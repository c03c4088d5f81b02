//! Fragments, and how candidates enter and leave the agenda.

use std::rc::Rc;

use super::atoms::{AtomId, Atoms};
use super::loops::Turn;
use super::route::Route;
use super::shape::{Coverage, Shape};
use super::{Composer, PLACING_WORK};

/// A sequence of atoms, with cursor moves between them.
pub struct Fragment {
    pub shape: Rc<Shape>,
    /// The calls before the last atom, whose variant is chosen only once its successor is known.
    pub prefix: Rc<Route>,
    pub last: AtomId,
}

/// An agenda entry. Its shape is computed lazily, when it is popped.
pub enum Candidate {
    Atom(AtomId),
    Join {
        first: Rc<Shape>,
        prefix: Rc<Route>,
        last: AtomId,
    },
    /// One iteration of the loop, and the index of its count in `Catalogue::loops`.
    Loop(Rc<Turn>, usize),
}

impl Composer<'_, '_> {
    /// Adds `call` to the atom of `shape`, and offers the atom if it got cheaper or covers all.
    pub(super) fn admit(&mut self, shape: Rc<Shape>, call: Route) {
        let (bytes, cost) = (shape.bytes(), call.cost);
        let (atom, is_new) = self.atoms.of(shape);
        let is_best = is_new || cost < self.atoms.cost(atom) - 1e-9;
        if self.atoms.offer(atom, call) {
            self.tracer.bank.overhead += Atoms::VARIANT_BYTES + if is_new { bytes } else { 0 };
            if is_best || self.atoms.shape(atom).tally.coverage == self.tracer.target.parts() {
                self.enter(atom);
            }
        }
    }

    pub(super) fn enter(&mut self, atom: AtomId) {
        self.atoms.settle(atom);
        let (shape, cost) = (self.atoms.shape(atom), self.atoms.cost(atom));
        self.offer(shape.tally, cost, |_| Candidate::Atom(atom));
    }

    /// Queues a candidate if its class has room, or proposes it if it covers the whole target.
    pub(super) fn offer(
        &mut self,
        tally: Coverage,
        cost: f64,
        candidate: impl FnOnce(&Self) -> Candidate,
    ) {
        if cost >= self.solutions.bound() {
            return;
        }
        if tally.coverage == self.tracer.target.parts() {
            self.realise(&candidate(self)).inspect(|fragment| self.propose(fragment));
        } else if let Some(standing) = self.agenda.room(tally, cost) {
            self.agenda.push(standing, candidate(self));
        }
    }

    /// Computes the fragment of `candidate`. A loop gives `None`, and is offered again as an atom.
    pub(super) fn realise(&mut self, candidate: &Candidate) -> Option<Fragment> {
        match *candidate {
            Candidate::Atom(last) => Some(Fragment {
                shape: self.atoms.shape(last).clone(),
                prefix: Rc::default(),
                last,
            }),
            Candidate::Join { ref first, ref prefix, last } => {
                self.tracer.bank.charge(0, 500 + PLACING_WORK * first.placements.len());
                let shape = Rc::new(first.then(&prefix.end, self.atoms.shape(last))?);
                Some(Fragment { shape, prefix: prefix.clone(), last })
            }
            Candidate::Loop(ref turn, position) => {
                self.close_loop(turn, position);
                None
            }
        }
    }
}
