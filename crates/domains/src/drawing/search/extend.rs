//! Extends a fragment: follows each exit, and looks up what fits the target from there.

use std::rc::Rc;

use crate::drawing::Placement;

use super::exits::Exit;
use super::poses::Query;
use super::shape::{Coverage, Shape};
use super::{Candidate, Composer, Fragment};

const LOOKUP_WORK: usize = 25;
const MATCH_WORK: usize = 25;
const OFFER_WORK: usize = 60;
const ROUTE_WORK: usize = 1_000;

/// A sample of a fragment's placements, each with the pose that one exit leads to from it.
pub struct PlacementSample<'f> {
    pub starts: Vec<(&'f Placement, Query)>,
    /// How many placements each sampled one represents.
    pub stride: usize,
}

impl PlacementSample<'_> {
    /// Whether `shape` has a placement that starts at one of the sampled poses.
    pub fn reaches(&self, shape: &Shape) -> bool {
        self.starts.iter().any(|&(_, query)| shape.at(query).next().is_some())
    }
}

impl Composer<'_, '_> {
    pub(super) fn extend(&mut self, fragment: &Fragment) {
        let (placements, effort) = (&fragment.shape.placements, self.effort);
        // The stride is odd, since a symmetric picture's placements often repeat with even period.
        let every = |count: usize, shift: usize| {
            let stride = placements.len().div_ceil(count) | 1;
            (placements.iter().skip((effort.round + shift) % stride).step_by(stride), stride)
        };
        let (mut growths, mut counts) = (self.growths(fragment), Vec::new());
        let exits = self.exits(fragment, &Vec::from_iter(every(effort.starts, 0).0));
        for (rank, exit) in exits.iter().enumerate() {
            // The cheaper an exit, the more placements it is tried in.
            let (starts, stride) = every(effort.starts.max(effort.lookups / (rank + 1)), rank);
            let starts = starts.map(|start| (start, Query::new(&start.pose.then(&exit.motion))));
            let sample = PlacementSample { starts: starts.collect(), stride };
            self.tracer.bank.charge(0, LOOKUP_WORK * sample.starts.len() * (2 + growths.len()));
            if sample.reaches(&fragment.shape)
                && let Some(count) = self.repeat(fragment, exit, &sample)
                && !counts.contains(&(count, exit.lead()))
            {
                counts.push((count, exit.lead()));
                self.wrap_with_count(&exit.motif(fragment, self), count);
            }
            if exit.lead().is_none() && exit.cost < self.solutions.bound() {
                self.join(fragment, exit, &sample);
                growths.retain_mut(|growth| self.count_up(growth, fragment, exit, &sample));
            }
            if self.is_over() {
                return;
            }
        }
        self.wrap(&self.plainly(fragment));
    }

    /// Offers the fragment joined to each atom that starts after `exit`, if both add coverage.
    fn join(&mut self, fragment: &Fragment, exit: &Exit, sample: &PlacementSample<'_>) {
        let (mut found, mut matches) = (Vec::new(), 0);
        let budget = self.solutions.bound() - exit.cost;
        self.tallies.resize(self.atoms.len(), Coverage::default());
        for &(start, query) in &sample.starts {
            for [atom, placement] in self.placed.at(query).map(|entry| entry.map(|at| at as usize))
            {
                let next = &self.atoms.shape(atom).placements[placement];
                matches += 1;
                if self.atoms.cost(atom) < budget
                    && start.allows(next)
                    && !next.covered.is_subset(&start.covered)
                    && !start.covered.is_subset(&next.covered)
                {
                    found.extend((self.tallies[atom].fits == 0).then_some(atom));
                    let coverage = start.covered.count_with(&next.covered);
                    let is_founded =
                        start.needs.is_empty() && next.needs.is_subset(&start.standing);
                    self.tallies[atom].note(coverage, is_founded, sample.stride);
                }
            }
        }
        self.tracer.bank.charge(found.len(), MATCH_WORK * matches + OFFER_WORK * found.len());
        let mut prefix = None;
        for last in found {
            let tally = std::mem::take(&mut self.tallies[last]);
            self.offer(tally, exit.cost + self.atoms.cost(last), |this| {
                let prefix = prefix.get_or_insert_with(|| Rc::new(exit.route(fragment, this)));
                Candidate::Join { first: fragment.shape.clone(), prefix: prefix.clone(), last }
            });
        }
        self.tracer.bank.charge(0, prefix.map_or(0, |_| ROUTE_WORK));
    }
}
