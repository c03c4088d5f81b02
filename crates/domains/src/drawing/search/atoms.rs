//! Atoms: single calls, such as a stroke or a loop, merged if they fit the target in the same ways.

use std::rc::Rc;

use foldhash::HashMap;

use super::poses::motion_key;
use super::route::Route;
use super::shape::Shape;

const MAX_VARIANTS: usize = 2_000;

pub type AtomId = usize;
/// The index of a variant within its atom. It stays valid when cheaper variants are added.
pub type VariantId = usize;

#[derive(Default)]
pub struct Atoms {
    atoms: Vec<Atom>,
    by_shape: HashMap<u64, AtomId>,
    /// For each atom and motion, the cost of the cheapest variant.
    costs: HashMap<(AtomId, u64), f64>,
}

struct Atom {
    shape: Rc<Shape>,
    /// The calls that have this shape. They differ in cost, or in where the cursor ends.
    variants: Vec<Route>,
    /// The variants as of the last `settle`, cheapest first, and the cost of the cheapest.
    ranked: Vec<VariantId>,
    cost: f64,
}

impl Atoms {
    /// The approximate size of a variant.
    pub const VARIANT_BYTES: usize = 600;

    pub fn len(&self) -> usize {
        self.atoms.len()
    }

    /// The atom of `shape`, and whether it is new. A new atom needs `offer` and `settle` first.
    pub fn of(&mut self, shape: Rc<Shape>) -> (AtomId, bool) {
        let next = self.atoms.len();
        let atom = *self.by_shape.entry(shape.key).or_insert(next);
        if atom == next {
            let (variants, ranked) = Default::default();
            self.atoms.push(Atom { shape, variants, ranked, cost: f64::INFINITY });
        }
        (atom, atom == next)
    }

    /// Whether the atom of `shape` already has `MAX_VARIANTS` variants.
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

    /// Sorts the newly offered variants of `atom` into its ranking, which makes them usable.
    pub fn settle(&mut self, atom: AtomId) {
        let Atom { variants, ranked, cost, .. } = &mut self.atoms[atom];
        if ranked.len() < variants.len() {
            ranked.extend(ranked.len()..variants.len());
            ranked.sort_by(|&a, &b| variants[a].cost.total_cmp(&variants[b].cost));
            *cost = variants[ranked[0]].cost;
        }
    }

    /// Cheapest first.
    pub fn variants(&self, atom: AtomId) -> impl Iterator<Item = (VariantId, &Route)> {
        self.atoms[atom].ranked.iter().map(move |&variant| (variant, self.variant(atom, variant)))
    }

    pub fn variant(&self, atom: AtomId, variant: VariantId) -> &Route {
        &self.atoms[atom].variants[variant]
    }

    pub fn cheapest(&self, atom: AtomId) -> &Route {
        self.variant(atom, self.atoms[atom].ranked[0])
    }

    #[inline]
    pub fn cost(&self, atom: AtomId) -> f64 {
        self.atoms[atom].cost
    }

    #[inline]
    pub fn shape(&self, atom: AtomId) -> &Rc<Shape> {
        &self.atoms[atom].shape
    }
}

#[cfg(test)]
mod tests {
    use crate::drawing::{Parts, Placement};

    use super::*;

    #[test]
    fn a_variant_keeps_its_number_when_a_cheaper_one_comes() {
        let mut covered = Parts::none(1);
        covered.insert(0);
        let shape = Shape::new(vec![Placement { covered, ..Placement::default() }]).unwrap();
        let mut atoms = Atoms::default();
        let (atom, _) = atoms.of(Rc::new(shape));
        let mut settled_with = |cost: f64| {
            let mut call = Route::default();
            (call.cost, call.end.position) = (cost, [cost, 0.0]);
            assert!(atoms.offer(atom, call));
            atoms.settle(atom);
            Vec::from_iter(atoms.variants(atom).map(|(variant, call)| (variant, call.cost)))
        };
        assert_eq!(settled_with(5.0), [(0, 5.0)]);
        assert_eq!(settled_with(3.0), [(1, 3.0), (0, 5.0)]);
        assert_eq!([atoms.cost(atom), atoms.cheapest(atom).cost], [3.0; 2]);
    }
}
