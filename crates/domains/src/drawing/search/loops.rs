//! Loops that ignore their index: a fragment that fits again and again where its exit leads.

use std::rc::Rc;

use crate::drawing::Pose;

use super::atoms::Atoms;
use super::exits::Exit;
use super::extend::PlacementSample;
use super::moves::power;
use super::route::Route;
use super::shape::{Coverage, Shape};
use super::{Candidate, Composer, Fragment};

const COPY_WORK: usize = 70;
const CLOSING_WORK: usize = 1_000;

/// One iteration of a loop.
pub struct Turn {
    shape: Rc<Shape>,
    body: Route,
    /// The motion from the start of one copy of `shape` to the start of the next.
    period: Pose,
    /// The motion from the start of the iteration to the start of `shape`.
    lead: Pose,
}

impl Composer<'_, '_> {
    /// Offers a loop whose body is the fragment and `exit`, for each count that covers more than
    /// the lower counts. Returns the highest such count.
    pub(super) fn repeat(
        &mut self,
        fragment: &Fragment,
        exit: &Exit,
        sample: &PlacementSample<'_>,
    ) -> Option<usize> {
        let most = self.catalogue.loops.last()?.0;
        let (mut tallies, mut copies) = (vec![Coverage::default(); most + 1], 0);
        for &(start, _) in &sample.starts {
            copies += fragment.shape.run(&mut start.clone(), &exit.motion, most, |count, all| {
                tallies[count].note(all.covered.count(), all.needs.is_empty(), sample.stride);
            });
        }
        self.tracer.bank.charge(0, COPY_WORK * copies);
        let (mut turn, mut highest, mut covered) = (None, None, fragment.shape.tally.coverage);
        for position in 0..self.catalogue.loops.len() {
            let (count, ref template) = self.catalogue.loops[position];
            if tallies[count].coverage > covered {
                (highest, covered) = (Some(count), tallies[count].coverage);
                self.tracer.bank.charge(1, COPY_WORK);
                self.offer(tallies[count], exit.cost + template.cost, |this| {
                    let new = || Turn {
                        shape: fragment.shape.clone(),
                        body: exit.route(fragment, this),
                        period: exit.motion,
                        lead: this.moves.routes[exit.lead().unwrap_or(0)].end,
                    };
                    Candidate::Loop(turn.get_or_insert_with(|| Rc::new(new())).clone(), position)
                });
            }
        }
        highest
    }

    /// Adds the loop with the count at `position` in the catalogue as an atom, unless tried before.
    pub(super) fn close_loop(
        &mut self,
        Turn { shape, body, period, lead }: &Turn,
        position: usize,
    ) {
        let (count, ref template) = self.catalogue.loops[position];
        let call = template.around(body, power(&body.end, count));
        // Each round rediscovers the loops of the previous round.
        if self.closed.insert((shape.key, call.term())) {
            let work = CLOSING_WORK + COPY_WORK * shape.placements.len() * (2 + count / 2);
            self.tracer.bank.charge(0, work);
            self.tracer.bank.overhead += Atoms::VARIANT_BYTES;
            if let Some(shape) = shape.repeated(period, count, lead) {
                self.admit(Rc::new(shape), call);
            }
        }
    }
}
