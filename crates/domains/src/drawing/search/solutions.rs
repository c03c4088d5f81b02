//! Turning fragments that cover the whole target into programs for the verifier.

use dreamcoder_language::{Beam, Term};
use foldhash::HashSet;

use super::{Composer, Fragment};

/// Solutions this many nats costlier than the best are not worth a place in the beam.
const MARGIN: f64 = 4.0;

#[derive(Default)]
pub struct Solutions {
    /// The costs of the solutions so far, in ascending order.
    costs: Vec<f64>,
    proposed: HashSet<Term>,
}

impl Solutions {
    /// The pruning bound: `min(cost of the beam's last solution, best cost + MARGIN)`.
    #[inline]
    pub fn bound(&self) -> f64 {
        let [best, last] = [0, Beam::WIDTH - 1]
            .map(|rank| self.costs.get(rank).map_or(f64::INFINITY, |&cost| cost));
        last.min(best + MARGIN) - 1e-9
    }
}

impl Composer<'_, '_> {
    /// Prepends the cheapest move to the right heading, and verifies. Position does not matter.
    pub(super) fn propose(&mut self, fragment: &Fragment) {
        let parts = self.tracer.target.parts();
        let whole =
            fragment.shape.placements.iter().filter(|placement| placement.covered.count() == parts);
        let turns = whole.filter_map(|placement| self.moves.facing(&placement.pose));
        let Some(turn) = turns.min_by(|a, b| a.cost.total_cmp(&b.cost)) else { return };
        let start = turn.then(&fragment.prefix);
        for (_, last) in self.atoms.variants(fragment.last).take(Beam::WIDTH) {
            let (cost, bank) = (start.cost + last.cost, &mut self.tracer.bank);
            if cost >= self.solutions.bound() {
                break;
            }
            let program = start.then(last).term().under_lambdas(1);
            if self.solutions.proposed.insert(program.clone()) {
                bank.overhead += 100 * program.size();
                if self.verifier.consider(program, &mut bank.meter).is_none() {
                    break;
                }
                let costs = &mut self.solutions.costs;
                costs.insert(costs.partition_point(|&other| other <= cost), cost);
            }
        }
    }
}
