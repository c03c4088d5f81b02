//! Shapes: the search represents a set of marks only by its placements in the target.
//!
//! The shape of a sequence or of a loop is computed from the shapes of its pieces.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use crate::drawing::{Placement, Pose};

use super::poses::{PoseTable, Query, place_key};

/// Candidate symmetries are compared by how much up to this many copies cover.
const SYMMETRY_COPIES: usize = 9;

pub struct Shape {
    pub placements: Vec<Placement>,
    pub tally: Coverage,
    /// Equal for shapes with the same placements.
    pub key: u64,
    table: OnceCell<PoseTable<u32>>,
}

/// Summary statistics of a set of placements, of which there are `fits`.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub fits: usize,
    /// The most parts that any one placement covers.
    pub coverage: usize,
    /// Whether some placement needs no earlier parts, so that a program can begin with it.
    pub is_founded: bool,
}

impl Coverage {
    /// Counts `fits` more placements, each covering `coverage` parts.
    #[inline]
    pub fn note(&mut self, coverage: usize, is_founded: bool, fits: usize) {
        self.fits += fits;
        self.coverage = self.coverage.max(coverage);
        self.is_founded |= is_founded;
    }
}

impl Shape {
    /// `None` unless some placement covers a part.
    pub fn new(placements: Vec<Placement>) -> Option<Self> {
        let mut tally = Coverage::default();
        placements.iter().for_each(|placement| {
            tally.note(placement.covered.count(), placement.needs.is_empty(), 1)
        });
        let hasher = foldhash::quality::FixedState::default();
        let keys = placements.iter().map(|p| hasher.hash_one((place_key(&p.pose), &p.covered)));
        let key = keys.fold(0, u64::wrapping_add);
        (tally.coverage > 0).then_some(Self { placements, tally, key, table: OnceCell::new() })
    }

    pub fn bytes(&self) -> usize {
        let each = self.placements[0].bytes() + PoseTable::<u32>::ENTRY_BYTES;
        size_of::<Self>() + self.placements.len() * each
    }

    /// The placements that start at the pose of `query`.
    #[inline]
    pub fn at(&self, query: Query) -> impl Iterator<Item = &Placement> {
        let table = self.table.get_or_init(|| {
            let mut table = PoseTable::default();
            (0..).zip(&self.placements).for_each(|(number, p)| table.insert(&p.pose, number));
            table
        });
        table.at(query).map(|number| &self.placements[number as usize])
    }

    /// The shape of this followed by `next`, which starts at `motion` from the start of this.
    pub fn then(&self, motion: &Pose, next: &Self) -> Option<Self> {
        let join = |first: &Placement| {
            let second = next.at(Query::new(&first.pose.then(motion))).find(|p| first.allows(p))?;
            let mut both = first.clone();
            both.extend(second);
            Some(both)
        };
        Self::new(self.placements.iter().filter_map(join).collect())
    }

    /// The shape of `count` copies, `period` apart, in a loop that starts `lead` before the first.
    pub fn repeated(&self, period: &Pose, count: usize, lead: &Pose) -> Option<Self> {
        let repeat = |first: &Placement| {
            let mut all = first.clone();
            let reached = self.run(&mut all, period, count, |_, _| ());
            (reached == count).then(|| Placement { pose: first.pose.then(&lead.inverse()), ..all })
        };
        Self::new(self.placements.iter().filter_map(repeat).collect())
    }

    /// Candidate loop periods: up to `most` motions from `starts` to other placements. At that cap,
    /// adds the best-covering symmetry and its inverse, relative to up to `most` placements: a ring
    /// fits at each of its corners, but the period may be a cheap move from only one.
    pub fn periods(&self, starts: &[&Placement], most: usize) -> Vec<Pose> {
        let pairs =
            starts.iter().flat_map(|&from| self.placements.iter().map(move |to| (from, to)));
        let pairs =
            pairs.filter(|(from, to)| from.allows(to) && !to.covered.is_subset(&from.covered));
        let pairs: Vec<_> =
            pairs.take(most).map(|(from, to)| (from, from.pose.inverse().then(&to.pose))).collect();
        let reach = |(from, period): &&(&Placement, Pose)| {
            let mut all = (*from).clone();
            self.run(&mut all, period, SYMMETRY_COPIES, |_, _| ());
            all.covered.count()
        };
        let best = pairs.iter().filter(|_| pairs.len() == most).max_by_key(reach);
        let symmetry = best.map(|(from, period)| from.pose.then(period).then(&from.pose.inverse()));
        let images = symmetry
            .into_iter()
            .flat_map(|symmetry| [symmetry, symmetry.inverse()])
            .flat_map(|symmetry| {
                let moved = self
                    .placements
                    .iter()
                    .take(most)
                    .map(move |from| (from, symmetry.then(&from.pose)));
                moved.filter(|(_, to)| self.at(Query::new(to)).next().is_some())
            });
        let seen = images.map(|(from, to)| from.pose.inverse().then(&to));
        pairs.iter().map(|pair| pair.1).chain(seen).collect()
    }

    /// Extends the placement `all` with copies `period` apart, until there are `most` or one does
    /// not fit. Calls `visit` after each copy, and returns the number of copies reached.
    pub fn run(
        &self,
        all: &mut Placement,
        period: &Pose,
        most: usize,
        mut visit: impl FnMut(usize, &Placement),
    ) -> usize {
        let mut pose = all.pose;
        for count in 2..=most {
            let Some(next) = self.at(Query::new(&pose.then(period))).find(|p| all.allows(p)) else {
                return count - 1;
            };
            all.extend(next);
            pose = next.pose;
            visit(count, all);
        }
        most
    }
}
