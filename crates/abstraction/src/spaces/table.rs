//! Version spaces: hash-consed sets of terms (the paper's Definition 3.1).

use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::arena::{Leaf, Variables, innermost, only, outside_lambda};

pub type Space = u32;
pub type Members = SmallVec<[Space; 8]>;

/// The empty set.
pub const VOID: Space = 0;
/// The set of all terms.
pub const ANY: Space = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpaceKind {
    Void,
    Any,
    Leaf(Leaf),
    Variable(u32),
    Lambda(Space),
    Apply(Space, Space),
    /// An index into `unions`. No member of a union is itself a union.
    Union(u32),
}

#[derive(Clone, Copy)]
struct SpaceEntry {
    kind: SpaceKind,
    /// The variables that are free in some member.
    free: Variables,
    /// Hashed sets of the members' leftmost and rightmost paths, to tell disjoint spaces quickly.
    edges: (u32, u32),
}

/// The table of version spaces. A space's parts have smaller ids than it has.
pub struct VersionTable {
    entries: Vec<SpaceEntry>,
    ids: HashMap<SpaceKind, Space>,
    unions: Vec<Rc<[Space]>>,
    union_ids: HashMap<Rc<[Space]>, Space>,
    intersections: HashMap<(Space, Space), Space>,
    shifted: HashMap<(Space, u32, i32), Space>,
    /// A measure of work and memory: about the nodes made plus the results cached.
    pub work: usize,
}

impl Default for VersionTable {
    fn default() -> Self {
        let entry = |kind, bits| SpaceEntry { kind, free: 0, edges: (bits, bits) };
        Self {
            entries: vec![entry(SpaceKind::Void, 0), entry(SpaceKind::Any, u32::MAX)],
            ids: HashMap::default(),
            unions: Vec::new(),
            union_ids: HashMap::default(),
            intersections: HashMap::default(),
            shifted: HashMap::default(),
            work: 0,
        }
    }
}

impl VersionTable {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn kind(&self, space: Space) -> SpaceKind {
        self.entries[space as usize].kind
    }

    pub fn members(&self, union: u32) -> Rc<[Space]> {
        self.unions[union as usize].clone()
    }

    pub fn parts(&self, space: Space) -> Members {
        match self.kind(space) {
            SpaceKind::Lambda(body) => Members::from_slice(&[body]),
            SpaceKind::Apply(f, x) => Members::from_slice(&[f, x]),
            SpaceKind::Union(union) => Members::from_slice(&self.unions[union as usize]),
            _ => Members::new(),
        }
    }

    /// The space of one shape, which is not a union.
    pub fn node(&mut self, kind: SpaceKind) -> Space {
        let entry = |space: Space| self.entries[space as usize];
        let bit = |key: u32| 1 << (key.wrapping_mul(0x9E37_79B9) >> 27);
        let (free, edges) = match kind {
            SpaceKind::Lambda(VOID) | SpaceKind::Apply(VOID, _) | SpaceKind::Apply(_, VOID) => {
                return VOID;
            }
            SpaceKind::Leaf(leaf) => (0, (bit(leaf + 64), bit(leaf + 977))),
            SpaceKind::Variable(index) => (only(index), (bit(index), bit(index + 4099))),
            SpaceKind::Lambda(body) => (
                outside_lambda(entry(body).free),
                (entry(body).edges.0.rotate_left(7), entry(body).edges.1.rotate_left(11)),
            ),
            SpaceKind::Apply(f, x) => (
                entry(f).free | entry(x).free,
                (entry(f).edges.0.rotate_left(1), entry(x).edges.1.rotate_left(3)),
            ),
            SpaceKind::Void | SpaceKind::Any | SpaceKind::Union(_) => {
                unreachable!("these are made otherwise")
            }
        };
        *self.ids.entry(kind).or_insert_with(|| {
            self.work += 1;
            self.entries.push(SpaceEntry { kind, free, edges });
            self.entries.len() as Space - 1
        })
    }

    pub fn union(&mut self, spaces: &[Space]) -> Space {
        let mut members = Members::new();
        for &space in spaces {
            match self.kind(space) {
                SpaceKind::Void => {}
                SpaceKind::Any => return ANY,
                SpaceKind::Union(union) => members.extend_from_slice(&self.unions[union as usize]),
                _ => members.push(space),
            }
        }
        members.sort_unstable();
        members.dedup();
        if members.len() < 2 {
            return members.first().copied().unwrap_or(VOID);
        }
        if let Some(&known) = self.union_ids.get(&members[..]) {
            return known;
        }
        let mut whole =
            SpaceEntry { kind: SpaceKind::Union(self.unions.len() as u32), free: 0, edges: (0, 0) };
        for member in members.iter().map(|&member| self.entries[member as usize]) {
            whole.free |= member.free;
            whole.edges = (whole.edges.0 | member.edges.0, whole.edges.1 | member.edges.1);
        }
        self.work += 1 + members.len() / 8;
        self.unions.push(members[..].into());
        self.union_ids
            .insert(self.unions[self.unions.len() - 1].clone(), self.entries.len() as Space);
        self.entries.push(whole);
        self.entries.len() as Space - 1
    }

    #[inline]
    pub fn intersect(&mut self, a: Space, b: Space) -> Space {
        let (x, y) = (self.entries[a as usize].edges, self.entries[b as usize].edges);
        if x.0 & y.0 == 0 || x.1 & y.1 == 0 {
            VOID
        } else {
            self.intersect_parts(a.min(b), a.max(b))
        }
    }

    /// Downshift: drops members that use the `count` innermost variables, and renumbers the rest.
    pub fn lower(&mut self, space: Space, count: u32) -> Space {
        if count == 0 { space } else { self.shift(space, 0, -(count as i32)) }
    }

    /// Upshift: adds 1 to every free variable whose index is at least `inner`.
    pub fn raise(&mut self, space: Space, inner: u32) -> Space {
        self.shift(space, inner, 1)
    }

    /// Adds `amount` to every variable from `inner` on, and drops members where one falls below it.
    fn shift(&mut self, space: Space, inner: u32, amount: i32) -> Space {
        if self.entries[space as usize].free & !innermost(inner) == 0 {
            return space;
        }
        if let Some(&known) = self.shifted.get(&(space, inner, amount)) {
            return known;
        }
        let shifted = match self.kind(space) {
            SpaceKind::Variable(index) if index >= inner => {
                match index.checked_add_signed(amount) {
                    Some(index) if index >= inner => self.node(SpaceKind::Variable(index)),
                    _ => VOID,
                }
            }
            _ => self.map(space, |table, part, lambdas| table.shift(part, inner + lambdas, amount)),
        };
        self.work += 1;
        self.shifted.insert((space, inner, amount), shifted);
        shifted
    }

    /// The same shape over changed parts. `change` is told whether a lambda was entered.
    fn map(
        &mut self,
        space: Space,
        mut change: impl FnMut(&mut Self, Space, u32) -> Space,
    ) -> Space {
        let kind = match self.kind(space) {
            SpaceKind::Lambda(body) => SpaceKind::Lambda(change(self, body, 1)),
            SpaceKind::Apply(f, x) => SpaceKind::Apply(change(self, f, 0), change(self, x, 0)),
            SpaceKind::Union(union) => {
                let members: Members =
                    self.members(union).iter().map(|&member| change(self, member, 0)).collect();
                return self.union(&members);
            }
            _ => return space,
        };
        self.node(kind)
    }

    fn intersect_parts(&mut self, a: Space, b: Space) -> Space {
        if a == b || a == ANY {
            return b;
        }
        let (union, other) = match (self.kind(a), self.kind(b)) {
            (SpaceKind::Union(_), _) => (a, b),
            (_, SpaceKind::Union(_)) => (b, a),
            (SpaceKind::Lambda(a), SpaceKind::Lambda(b)) => {
                let body = self.intersect(a, b);
                return self.node(SpaceKind::Lambda(body));
            }
            (SpaceKind::Apply(f, x), SpaceKind::Apply(g, y)) => {
                let function = self.intersect(f, g);
                let argument = if function == VOID { VOID } else { self.intersect(x, y) };
                return self.node(SpaceKind::Apply(function, argument));
            }
            _ => return VOID,
        };
        if let Some(&known) = self.intersections.get(&(a, b)) {
            return known;
        }
        let common = self.map(union, |table, member, _| table.intersect(member, other));
        self.work += 1;
        self.intersections.insert((a, b), common);
        common
    }
}
