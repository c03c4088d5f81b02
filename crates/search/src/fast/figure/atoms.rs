//! Atoms: single calls, such as a stroke or a whole loop, grouped by their shape.

use std::rc::Rc;

use foldhash::HashMap;

use super::poses::motion_key;
use super::route::Route;
use super::shape::Shape;

const MAX_VARIANTS: usize = 2_000;

pub type AtomId = usize;

#[derive(Default)]
pub struct Atoms {
    atoms: Vec<Atom>,
    by_shape: HashMap<u64, AtomId>,
    /// For each atom and motion, the cost of the cheapest variant.
    costs: HashMap<(AtomId, u64), f64>,
}

struct Atom {
    shape: Rc<Shape>,
    /// The calls that have this shape and end in different places. The first `sorted` are in order
    /// of cost, and are the only ones in use.
    variants: Vec<Route>,
    sorted: usize,
}

impl Atoms {
    /// About the bytes of a variant.
    pub const VARIANT_BYTES: usize = 600;

    pub fn len(&self) -> usize {
        self.atoms.len()
    }

    /// The atom of `shape`, and whether it is new. It must get a variant before it is used.
    pub fn of(&mut self, shape: Rc<Shape>) -> (AtomId, bool) {
        let next = self.atoms.len();
        let atom = *self.by_shape.entry(shape.key).or_insert(next);
        if atom == next {
            self.atoms.push(Atom { shape, variants: Vec::new(), sorted: 0 });
        }
        (atom, atom == next)
    }

    /// Whether `shape` has so many variants that no more would be looked at.
    pub fn is_crowded(&self, shape: &Shape) -> bool {
        self.by_shape
            .get(&shape.key)
            .is_some_and(|&atom| self.atoms[atom].variants.len() >= MAX_VARIANTS)
    }

    /// Adds `call`, unless a variant that costs no more ends in the same place.
    pub fn offer(&mut self, atom: AtomId, call: Route) -> bool {
        let known = self.costs.entry((atom, motion_key(&call.end))).or_insert(f64::INFINITY);
        let is_better = call.cost < *known - 1e-9;
        if is_better {
            *known = call.cost;
            self.atoms[atom].variants.push(call);
        }
        is_better
    }

    /// Puts the variants that `atom` was offered to use. That changes their positions.
    pub fn settle(&mut self, atom: AtomId) {
        let Atom { variants, sorted, .. } = &mut self.atoms[atom];
        if *sorted < variants.len() {
            variants.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            *sorted = variants.len();
        }
    }

    /// Cheapest first.
    pub fn variants(&self, atom: AtomId) -> &[Route] {
        let Atom { variants, sorted, .. } = &self.atoms[atom];
        &variants[..*sorted]
    }

    #[inline]
    pub fn cost(&self, atom: AtomId) -> f64 {
        self.atoms[atom].variants[0].cost
    }

    #[inline]
    pub fn shape(&self, atom: AtomId) -> &Rc<Shape> {
        &self.atoms[atom].shape
    }
}
