//! The ways to go on after a fragment, cheapest first.

use dreamcoder_language::canvas::Pose;
use foldhash::HashSet;

use super::poses::motion_key;
use super::route::Route;
use super::sums::Sums;
use super::{Composer, Fragment};

/// A loop's body may begin with one of this many moves, for each 1,000 exits that are tried.
const LEADS: usize = 8;
const EXIT_WORK: usize = 120;

/// A way to finish a fragment, and a move after it.
pub struct Exit {
    /// Where whatever comes next starts, from the start of the fragment.
    pub motion: Pose,
    /// With the fragment.
    pub cost: f64,
    ending: Ending,
    onward: usize,
}

#[derive(Clone, Copy)]
enum Ending {
    /// Its last atom is written as this variant.
    Variant(usize),
    /// The cursor returns to where it was before this call.
    Return(usize),
    /// This move comes before the fragment, and the cursor returns to where that began. What comes
    /// next is the same again.
    Lead(usize),
}

impl Exit {
    /// The move in front of the fragment, if this exit only serves to repeat the two.
    pub fn lead(&self) -> Option<usize> {
        if let Ending::Lead(lead) = self.ending { Some(lead) } else { None }
    }
}

impl Composer<'_, '_> {
    /// The distinct ones among the cheapest `count`.
    pub(super) fn exits(&mut self, fragment: &Fragment, count: usize) -> Vec<Exit> {
        let (prefix, moves) = (&fragment.prefix, &self.moves.routes);
        let variants = self.atoms.variants(fragment.last).iter().take(count).enumerate();
        let mut endings: Vec<_> = variants
            .map(|(number, last)| {
                (Ending::Variant(number), prefix.cost + last.cost, prefix.end.then(&last.end))
            })
            .collect();
        if let Some(restore) = &self.catalogue.restore {
            let whole = self.plainly(fragment);
            let cost = whole.cost + restore.cost;
            endings.extend(
                whole.stations().enumerate().map(|(call, pose)| (Ending::Return(call), cost, pose)),
            );
            let leads = moves.iter().enumerate().skip(1).take(LEADS + LEADS * count / 1_000);
            endings.extend(leads.map(|(number, lead)| {
                (Ending::Lead(number), cost + lead.cost, lead.end.inverse())
            }));
        }
        let costs = endings.iter().map(|ending| ending.1);
        let sums = Sums::new(costs, |onward| moves.get(onward).map(|route: &Route| route.cost));
        let (mut exits, mut seen, mut tried) = (Vec::new(), HashSet::default(), endings.len());
        for (cost, ending, onward) in
            sums.take(count).take_while(|sum| sum.0 < self.solutions.bound())
        {
            let (ending, _, end) = endings[ending];
            let mut exit = Exit { motion: end.then(&moves[onward].end), cost, ending, onward };
            if let Some(lead) = exit.lead() {
                exit.motion = exit.motion.then(&moves[lead].end);
            }
            let key = motion_key(&exit.motion);
            if !seen.contains(&(key, None)) && seen.insert((key, exit.lead().map(drop))) {
                exits.push(exit);
            }
            tried += 1;
        }
        self.tracer.bank.charge(exits.len(), EXIT_WORK * tried);
        exits
    }

    /// `fragment` with the cheapest variant of its last atom.
    pub(super) fn plainly(&self, fragment: &Fragment) -> Route {
        fragment.prefix.then(&self.atoms.variants(fragment.last)[0])
    }
}

impl Exit {
    pub fn route(&self, fragment: &Fragment, composer: &Composer<'_, '_>) -> Route {
        let (moves, here) = (&composer.moves.routes, Pose::default());
        let returning = |body: &Route| {
            composer
                .catalogue
                .restore
                .as_ref()
                .map_or_else(Route::default, |restore| restore.around(body, here))
        };
        let finished = match self.ending {
            Ending::Variant(number) => {
                fragment.prefix.then(&composer.atoms.variants(fragment.last)[number])
            }
            Ending::Return(call) => {
                let [before, after] = composer.plainly(fragment).split(call);
                before.then(&returning(&after))
            }
            Ending::Lead(lead) => returning(&moves[lead].then(&composer.plainly(fragment))),
        };
        finished.then(&moves[self.onward])
    }
}
