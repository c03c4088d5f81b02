//! Making larger fragments of one: by adding an atom, by repeating it, or by wrapping it in a call.

use std::rc::Rc;

use dreamcoder_language::canvas::{Placement, Pose};

use super::atoms::{AtomId, Atoms};
use super::exits::Exit;
use super::moves::power;
use super::poses::Query;
use super::route::Route;
use super::shape::{Shape, Tally};
use super::sums::Sums;
use super::{Candidate, Composer, Fragment};

const LOOKUP_WORK: usize = 25;
const MATCH_WORK: usize = 25;
const COPY_WORK: usize = 70;
const OFFER_WORK: usize = 60;
const ROUTE_WORK: usize = 1_000;

/// How many of the calls that take a body are looked through for one with a loop's count.
const WRAPPERS: usize = 256;

/// One turn of a loop.
pub struct Turn {
    shape: Rc<Shape>,
    /// What it draws, and the same with the way to the next turn.
    motif: Route,
    body: Route,
    /// From the start of `shape` to the next one's, and from the start of the turn to that of `shape`.
    period: Pose,
    lead: Pose,
}

impl Composer<'_, '_> {
    pub(super) fn extend(&mut self, fragment: &Fragment) {
        // Where a shape fits in many places, a sample of them shows what it can be joined to.
        let placements = &fragment.shape.placements;
        let stride = placements.len().div_ceil(self.effort.starts) | 1;
        let starts: Vec<_> =
            placements.iter().skip(self.effort.round % stride).step_by(stride).collect();
        let mut growths = self.growths(fragment);
        for exit in self.exits(fragment, &starts) {
            let queries: Vec<_> =
                starts.iter().map(|start| Query::new(&start.pose.then(&exit.motion))).collect();
            self.tracer.bank.charge(0, LOOKUP_WORK * starts.len() * (2 + growths.len()));
            if queries.iter().any(|&query| fragment.shape.at(query).next().is_some()) {
                self.repeat(fragment, &exit, &starts, stride);
            }
            if exit.lead().is_none() {
                self.join(
                    fragment,
                    &exit,
                    starts.iter().copied().zip(queries.iter().copied()),
                    stride,
                );
                growths.retain_mut(|growth| self.count_up(growth, fragment, &exit, &queries));
            }
            if self.is_over() {
                return;
            }
        }
        self.wrap(fragment);
    }

    /// Offers the fragment with each atom that starts where `exit` leads, unless either adds nothing.
    fn join<'p>(
        &mut self,
        fragment: &Fragment,
        exit: &Exit,
        starts: impl Iterator<Item = (&'p Placement, Query)>,
        stride: usize,
    ) {
        let (mut found, mut matches, budget) =
            (Vec::<AtomId>::new(), 0, self.solutions.bound() - exit.cost);
        self.tallies.resize(self.atoms.len(), Tally::default());
        for (start, query) in starts {
            for (atom, placement) in self.placed.at(query) {
                let (atom, next) = (
                    atom as usize,
                    &self.atoms.shape(atom as usize).placements[placement as usize],
                );
                matches += 1;
                if self.atoms.cost(atom) < budget
                    && start.allows(next)
                    && !next.covered.is_subset(&start.covered)
                    && !start.covered.is_subset(&next.covered)
                {
                    found.extend((self.tallies[atom].fits == 0).then_some(atom));
                    let is_founded =
                        start.needs.is_empty() && next.needs.is_subset(&start.standing);
                    self.tallies[atom].note(
                        start.covered.count_with(&next.covered),
                        is_founded,
                        stride,
                    );
                }
            }
        }
        self.tracer.bank.charge(found.len(), MATCH_WORK * matches + OFFER_WORK * found.len());
        let mut prefix = None;
        for last in found {
            let (tally, cost) =
                (std::mem::take(&mut self.tallies[last]), exit.cost + self.atoms.cost(last));
            self.offer(tally, cost, |this| {
                let prefix =
                    prefix.get_or_insert_with(|| Rc::new(exit.route(fragment, this))).clone();
                Candidate::Join { first: fragment.shape.clone(), prefix, last }
            });
        }
        self.tracer.bank.charge(0, prefix.map_or(0, |_| ROUTE_WORK));
    }

    /// Offers the loops over the fragment and `exit`, at each count that covers more than the last.
    fn repeat(&mut self, fragment: &Fragment, exit: &Exit, starts: &[&Placement], stride: usize) {
        let Some(&(most, _)) = self.catalogue.loops.last() else { return };
        let (mut tallies, mut copies) = (vec![Tally::default(); most + 1], 0);
        for &start in starts {
            let visit = |count: usize, all: &Placement| {
                tallies[count].note(all.covered.count(), all.needs.is_empty(), stride)
            };
            copies += fragment.shape.run(&mut start.clone(), &exit.motion, most, visit);
        }
        self.tracer.bank.charge(0, COPY_WORK * copies);
        let (mut turn, mut covered) = (None, fragment.shape.tally.coverage);
        for position in 0..self.catalogue.loops.len() {
            let (count, ref template) = self.catalogue.loops[position];
            let (tally, cost) = (tallies[count], exit.cost + template.cost);
            if tally.coverage > covered {
                covered = tally.coverage;
                self.tracer.bank.charge(1, OFFER_WORK);
                self.offer(tally, cost, |this| {
                    let turn = turn.get_or_insert_with(|| {
                        Rc::new(Turn {
                            shape: fragment.shape.clone(),
                            motif: exit.motif(fragment, this),
                            body: exit.route(fragment, this),
                            period: exit.motion,
                            lead: this.moves.routes[exit.lead().unwrap_or(0)].end,
                        })
                    });
                    Candidate::Loop(turn.clone(), position)
                });
            }
        }
    }

    /// Makes the atom of the loop at this `position` in the catalogue, if that is news.
    pub(super) fn close_loop(&mut self, turn: &Turn, position: usize) -> Option<()> {
        let (Turn { shape, motif, body, period, lead }, (count, template)) =
            (turn, &self.catalogue.loops[position]);
        let (call, count) = (template.around(body, power(&body.end, *count)), *count);
        // Each round meets the loops of the last one again.
        self.closed.insert((shape.key, call.term())).then_some(())?;
        self.tracer
            .bank
            .charge(0, ROUTE_WORK + COPY_WORK * shape.placements.len() * (2 + count / 2));
        self.tracer.bank.overhead += Atoms::VARIANT_BYTES;
        self.admit(Rc::new(shape.repeated(period, count, lead)?), call).then_some(())?;

        // An invention that takes the same count may do the same for less.
        let (number, wrappers) =
            (self.catalogue.number(count)?.clone(), std::mem::take(&mut self.wrappers));
        let counted =
            wrappers.iter().take(WRAPPERS).filter(|(_, template)| template.terms.contains(&number));
        for (_, template) in counted.take(self.effort.starts) {
            self.try_call(|end| template.around(motif, end));
        }
        self.wrappers = wrappers;
        Some(())
    }

    /// Runs the likeliest calls that take a body on the fragment, with and without a move before it.
    fn wrap(&mut self, fragment: &Fragment) {
        let (plain, limit) =
            (self.plainly(fragment), self.tracer.bank.meter.work() + self.effort.wrapping);
        let (wrappers, moves) = (std::mem::take(&mut self.wrappers), self.moves.routes.iter());
        let leads: Vec<_> = moves.take(self.effort.starts).map(|lead| lead.cost).collect();
        for (_, lead, wrapper) in
            Sums::new(leads, |wrapper| wrappers.get(wrapper).map(|known| known.0))
        {
            let (template, lead) = (&wrappers[wrapper].1, &self.moves.routes[lead]);
            self.tracer.bank.charge(0, OFFER_WORK);
            if template.cost + lead.cost + plain.cost < self.solutions.bound() {
                let body = lead.then(&plain);
                self.try_call(|end| template.around(&body, end));
            }
            if self.tracer.bank.meter.work() > limit || self.is_over() {
                break;
            }
        }
        self.wrappers = wrappers;
    }

    /// Runs a `call`, which is made from where it ends, and keeps it if it fits.
    pub(super) fn try_call(&mut self, call: impl Fn(Pose) -> Route) -> Option<()> {
        let figure = self.tracer.run(call(Pose::default()).term())?;
        let shape = self.tracer.shape(&figure)?;
        self.admit(shape, call(figure.end));
        Some(())
    }
}
