//! Exits: the ways to get the cursor from a fragment to the start of the next piece.

use crate::drawing::{Placement, Pose};
use foldhash::HashSet;

use super::atoms::VariantId;
use super::poses::motion_key;
use super::route::Route;
use super::sums::Sums;
use super::{Composer, Fragment};

const EXIT_WORK: usize = 120;
const LOOKUP_WORK: usize = 30;

/// A way to end a fragment, followed by the cursor move with index `onward`.
pub struct Exit {
    /// The start of the next piece, relative to the start of the fragment.
    pub motion: Pose,
    /// The cost of the fragment and the exit together.
    pub cost: f64,
    ending: FragmentEnd,
    onward: usize,
}

#[derive(Clone, Copy)]
enum FragmentEnd {
    /// The fragment's last atom is written as this variant.
    Variant(VariantId),
    /// The cursor is restored to its pose before the call with this index.
    Return(usize),
    /// The move with this index (the lead) precedes the fragment, and the cursor is restored to its
    /// pose before the lead. Only for loop bodies, such as the spokes of a wheel.
    Lead(usize),
}

impl Exit {
    /// The index of the move before the fragment, if this exit only serves as a loop body.
    pub fn lead(&self) -> Option<usize> {
        if let FragmentEnd::Lead(lead) = self.ending { Some(lead) } else { None }
    }

    /// The calls of the fragment and of this exit.
    pub fn route(&self, fragment: &Fragment, composer: &Composer<'_, '_>) -> Route {
        let (moves, restore) = (&composer.moves.routes, composer.catalogue.restore.as_ref());
        let returning = |body: &Route| {
            restore.map_or_else(Route::default, |restore| restore.around(body, Pose::default()))
        };
        let finished = match self.ending {
            FragmentEnd::Variant(variant) => {
                fragment.prefix.then(composer.atoms.variant(fragment.last, variant))
            }
            FragmentEnd::Return(call) => {
                let [before, after] = composer.plainly(fragment).split(call);
                before.then(&returning(&after))
            }
            FragmentEnd::Lead(_) => returning(&self.motif(fragment, composer)),
        };
        finished.then(&moves[self.onward])
    }

    /// The fragment preceded by its lead, if any, without the exit.
    pub fn motif(&self, fragment: &Fragment, composer: &Composer<'_, '_>) -> Route {
        composer.moves.routes[self.lead().unwrap_or(0)].then(&composer.plainly(fragment))
    }

    fn then(&self, onward: usize, moves: &[Route]) -> Self {
        let motion = self.motion.then(&moves[onward].end);
        let motion = self.lead().map_or(motion, |lead| motion.then(&moves[lead].end));
        Self { motion, cost: self.cost + moves[onward].cost, ending: self.ending, onward }
    }
}

impl Composer<'_, '_> {
    /// The cheapest exits, plus any that lead from one of `starts` to another copy of the fragment.
    pub(super) fn exits(&mut self, fragment: &Fragment, starts: &[&Placement]) -> Vec<Exit> {
        let (count, moves) = (self.effort.lookups / starts.len().max(1), &self.moves.routes);
        let (variants, others) = self.endings(fragment, count);
        let endings: Vec<_> = variants.iter().chain(&others).collect();
        let costs = endings.iter().map(|ending| ending.cost);
        let sums = Sums::new(costs, |onward| moves.get(onward).map(|route: &Route| route.cost));
        let sums = sums.take(count).take_while(|sum| sum.0 < self.solutions.bound());
        let mut exits: Vec<_> =
            sums.map(|(_, at, onward)| endings[at].then(onward, moves)).collect();

        let periods = fragment.shape.periods(starts, self.effort.lookups / (3 + others.len()));
        for period in &periods {
            let led = self.moves.leading(period).zip(others.first()).map(|(lead, back)| Exit {
                motion: moves[lead].end.inverse(),
                cost: back.cost + moves[lead].cost,
                ending: FragmentEnd::Lead(lead),
                onward: 0,
            });
            for ending in variants.iter().take(1).chain(&others).chain(&led) {
                let wanted = ending.motion.inverse().then(period);
                let wanted =
                    if ending.lead().is_some() { wanted.then(&ending.motion) } else { wanted };
                exits.extend(self.moves.making(&wanted).map(|onward| ending.then(onward, moves)));
            }
        }
        self.tracer.bank.charge(
            0,
            EXIT_WORK * (endings.len() + exits.len())
                + LOOKUP_WORK * periods.len() * (6 + others.len()),
        );

        let mut seen = HashSet::default();
        exits.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        exits.retain(|exit| {
            let key = motion_key(&exit.motion);
            !seen.contains(&(key, false)) && seen.insert((key, exit.lead().is_some()))
        });
        self.tracer.bank.charge(exits.len(), 0);
        exits
    }

    /// `fragment` with the cheapest variant of its last atom.
    pub(super) fn plainly(&self, fragment: &Fragment) -> Route {
        fragment.prefix.then(self.atoms.cheapest(fragment.last))
    }

    /// The exits with no onward move: the `count` cheapest variants, and the cursor restorations.
    fn endings(&self, fragment: &Fragment, count: usize) -> (Vec<Exit>, Vec<Exit>) {
        let exit = |ending, cost, motion| Exit { motion, cost, ending, onward: 0 };
        let (prefix, mut others) = (&fragment.prefix, Vec::new());
        let variants = self.atoms.variants(fragment.last).take(count).map(|(variant, last)| {
            exit(FragmentEnd::Variant(variant), prefix.cost + last.cost, prefix.end.then(&last.end))
        });
        if let Some(restore) = &self.catalogue.restore {
            let whole = self.plainly(fragment);
            let (cost, stations) = (whole.cost + restore.cost, whole.stations().enumerate());
            others.extend(stations.map(|(call, pose)| exit(FragmentEnd::Return(call), cost, pose)));
        }
        (variants.collect(), others)
    }
}
