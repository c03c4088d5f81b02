//! One step of inverse β-reduction (the paper's Figure 5).

use std::rc::Rc;

use dreamcoder_language::Deadline;
use foldhash::HashMap;

use super::table::{ANY, Members, Space, SpaceKind, VOID, VersionTable};

/// Pairs `(value, body)` of spaces, where substituting `value` into `body` gives the target space.
type Substitutions = Rc<[(Space, Space)]>;

pub struct Inverter<'a> {
    pub table: VersionTable,
    /// Whether to make the redexes that drop their argument or just return it. They belong to
    /// Equation 6, but no invention comes of them.
    keeps_trivial: bool,
    max_work: usize,
    deadline: &'a Deadline,
    next_look_at_clock: usize,
    substitutions: HashMap<(Space, u32), Substitutions>,
    inverted: HashMap<(Space, Reach), Space>,
}

/// Where a step may put its redex.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    Anywhere,
    /// At the head, which is where a call of an invention has it.
    Head,
}

impl<'a> Inverter<'a> {
    pub fn new(keeps_trivial: bool, max_work: usize, deadline: &'a Deadline) -> Self {
        Self {
            table: VersionTable::default(),
            keeps_trivial,
            max_work,
            deadline,
            next_look_at_clock: 0,
            substitutions: HashMap::default(),
            inverted: HashMap::default(),
        }
    }

    /// Whether work or time has run out. Steps then give fewer refactorings, but no wrong ones.
    pub fn is_full(&mut self) -> bool {
        if self.table.work >= self.next_look_at_clock {
            self.next_look_at_clock = self.table.work + 10_000;
            if self.deadline.has_passed() {
                self.max_work = 0;
            }
        }
        self.table.work >= self.max_work
    }

    /// Iβ′: the terms that reduce to a member of `space` in one step.
    pub fn invert(&mut self, space: Space, reach: Reach) -> Space {
        if let Some(&known) = self.inverted.get(&(space, reach)) {
            return known;
        }
        if self.is_full() {
            return VOID;
        }
        let mut results = Members::new();
        let unused = self.keeps_trivial.then(|| {
            [(space, self.table.node(SpaceKind::Variable(0))), (ANY, self.table.raise(space, 0))]
        });
        for &(value, body) in self.inside(space, 0).iter().chain(unused.iter().flatten()) {
            let function = self.table.node(SpaceKind::Lambda(body));
            results.push(self.table.node(SpaceKind::Apply(function, value)));
        }
        for member in self.alternatives(space) {
            let deeper = match (self.table.kind(member), reach) {
                (SpaceKind::Lambda(body), Reach::Anywhere) => {
                    [Some(SpaceKind::Lambda(self.invert(body, reach))), None]
                }
                (SpaceKind::Apply(f, x), Reach::Anywhere) => [
                    Some(SpaceKind::Apply(self.invert(f, reach), x)),
                    Some(SpaceKind::Apply(f, self.invert(x, reach))),
                ],
                (SpaceKind::Apply(f, x), Reach::Head) => {
                    [Some(SpaceKind::Apply(self.invert(f, reach), x)), None]
                }
                _ => [None, None],
            };
            results.extend(deeper.into_iter().flatten().map(|kind| self.table.node(kind)));
        }
        let inverted = self.table.union(&results);
        self.inverted.insert((space, reach), inverted);
        inverted
    }

    fn alternatives(&self, space: Space) -> Members {
        match self.table.kind(space) {
            SpaceKind::Union(_) => self.table.parts(space),
            _ => Members::from_slice(&[space]),
        }
    }

    /// Sₖ: the ways to abstract a value out of `space`, which lies under `depth` lambdas.
    fn substitutions(&mut self, space: Space, depth: u32) -> Vec<(Space, Space)> {
        let mut pairs = self.inside(space, depth).to_vec();
        let whole = self.table.lower(space, depth);
        pairs.extend((whole != VOID).then(|| (whole, self.table.node(SpaceKind::Variable(depth)))));
        pairs
    }

    /// The `substitutions` whose value is a proper subterm of `space`.
    fn inside(&mut self, space: Space, depth: u32) -> Substitutions {
        if let Some(known) = self.substitutions.get(&(space, depth)) {
            return known.clone();
        }
        // Pairs of a value and the shape of a body.
        let mut found: Vec<(Space, SpaceKind)> = Vec::new();
        for member in self.alternatives(space) {
            match self.table.kind(member) {
                _ if self.is_full() => break,
                SpaceKind::Lambda(body) => found.extend(
                    self.substitutions(body, depth + 1)
                        .into_iter()
                        .map(|(value, body)| (value, SpaceKind::Lambda(body))),
                ),
                SpaceKind::Apply(f, x) => {
                    let (in_f, in_x) = (self.substitutions(f, depth), self.substitutions(x, depth));
                    let (f, x) = (self.table.raise(f, depth), self.table.raise(x, depth));
                    found.extend(
                        in_f.iter().map(|&(value, body)| (value, SpaceKind::Apply(body, x))),
                    );
                    found.extend(
                        in_x.iter().map(|&(value, body)| (value, SpaceKind::Apply(f, body))),
                    );
                    for &(a, function) in &in_f {
                        self.table.work += in_x.len() / 32;
                        if self.is_full() {
                            break;
                        }
                        for &(b, argument) in &in_x {
                            let value = self.table.intersect(a, b);
                            found.extend(
                                (value != VOID)
                                    .then_some((value, SpaceKind::Apply(function, argument))),
                            );
                        }
                    }
                }
                _ => {}
            }
        }
        found.sort_by_key(|&(value, _)| value);
        self.table.work += found.len() / 4;
        let merge = |same: &[(Space, SpaceKind)]| {
            let bodies: Members = same.iter().map(|&(_, kind)| self.table.node(kind)).collect();
            (same[0].0, self.table.union(&bodies))
        };
        let pairs: Substitutions = found.chunk_by(|a, b| a.0 == b.0).map(merge).collect();
        self.substitutions.insert((space, depth), pairs.clone());
        pairs
    }
}
