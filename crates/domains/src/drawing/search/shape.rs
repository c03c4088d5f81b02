//! Shapes: all that the search keeps of some marks is where they fit the target.
//!
//! The shape of two parts in a row, or of a repeated one, follows from the shapes of the parts.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use crate::drawing::{Placement, Pose};

use super::poses::{PoseTable, Query, place_key};

/// So many copies tell the best symmetry from the others.
const SYMMETRY_COPIES: usize = 9;

pub struct Shape {
    pub placements: Vec<Placement>,
    pub tally: Coverage,
    /// Equal for shapes with the same placements.
    pub key: u64,
    table: OnceCell<PoseTable<u32>>,
}

/// What some placements come to.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub fits: usize,
    /// The most parts that one covers.
    pub coverage: usize,
    /// Whether one needs nothing before it, so that a program can begin with it.
    pub is_founded: bool,
}

impl Coverage {
    /// Adds `fits` placements that cover so much.
    #[inline]
    pub fn note(&mut self, coverage: usize, is_founded: bool, fits: usize) {
        self.fits += fits;
        self.coverage = self.coverage.max(coverage);
        self.is_founded |= is_founded;
    }
}

impl Shape {
    /// `None` unless it covers something.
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

    /// Its placements that start at the pose of `query`.
    #[inline]
    pub fn at(&self, query: Query) -> impl Iterator<Item = &Placement> {
        let table = self.table.get_or_init(|| {
            let mut table = PoseTable::default();
            (0..).zip(&self.placements).for_each(|(number, p)| table.insert(&p.pose, number));
            table
        });
        table.at(query).map(|number| &self.placements[number as usize])
    }

    /// This shape, and then `next` after `motion` from this one's start.
    pub fn then(&self, motion: &Pose, next: &Self) -> Option<Self> {
        let join = |first: &Placement| {
            let second = next.at(Query::new(&first.pose.then(motion))).find(|p| first.allows(p))?;
            let mut both = first.clone();
            both.extend(second);
            Some(both)
        };
        Self::new(self.placements.iter().filter_map(join).collect())
    }

    /// `count` copies, each `period` from the last, as seen from where `lead` leads to the first.
    pub fn repeated(&self, period: &Pose, count: usize, lead: &Pose) -> Option<Self> {
        let repeat = |first: &Placement| {
            let mut all = first.clone();
            let reached = self.run(&mut all, period, count, |_, _| ());
            (reached == count).then(|| Placement { pose: first.pose.then(&lead.inverse()), ..all })
        };
        Self::new(self.placements.iter().filter_map(repeat).collect())
    }

    /// The motions from `starts` to other placements, at most `most` of them. Then the symmetry among
    /// those that covers most, both ways and as every placement sees it: a ring fits at each of its
    /// corners, and the period may be simple from only one.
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

    /// Adds copies to the one in `all`, each `period` from the last, up to `most` or until one does
    /// not fit. `visit` sees each number of copies, and the last of those is returned.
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
