//! The cheapest ways to move the cursor without making a mark.

use crate::drawing::Pose;
use foldhash::HashSet;

use super::catalogue::Catalogue;
use super::poses::{PoseTable, Query, motion_key};
use super::route::Route;
use super::sums::Sums;

/// How many of the cheapest steps are also tried as loop bodies.
const LOOPED: usize = 16;
/// The (move, step) pairs to try for each move requested.
const ATTEMPTS: usize = 4;

pub struct Moves {
    /// One route per distinct motion, cheapest first. Route 0 is empty, and leaves the cursor be.
    pub routes: Vec<Route>,
    by_motion: PoseTable<u32>,
    by_heading: PoseTable<u32>,
    /// Indexed by the start position, relative to the end pose.
    by_origin: PoseTable<u32>,
}

impl Moves {
    /// The approximate work and memory per route.
    pub const WORK: usize = 1_200;
    pub const BYTES: usize = 500;

    pub fn none() -> Self {
        let (by_motion, by_heading, by_origin) = Default::default();
        let mut moves = Self { routes: Vec::new(), by_motion, by_heading, by_origin };
        moves.push(Route::default());
        moves
    }

    /// The `count` cheapest sequences of `blank` calls, hidden `inked` calls, and loops of either.
    pub fn new(blank: &[Route], inked: &[Route], catalogue: &Catalogue<'_>, count: usize) -> Self {
        let hidden = catalogue
            .hide
            .iter()
            .flat_map(|hide| inked.iter().take(count).map(|call| hide.around(call, call.end)));
        let mut steps: Vec<_> = blank.iter().take(count).cloned().chain(hidden).collect();
        cheapest_of_each(&mut steps);
        let looped: Vec<_> = steps
            .iter()
            .take(LOOPED)
            .flat_map(|step| {
                catalogue
                    .loops
                    .iter()
                    .map(|(count, template)| template.around(step, power(&step.end, *count)))
            })
            .collect();
        steps.extend(looped);
        cheapest_of_each(&mut steps);

        let (mut moves, mut seen) =
            (Self::none(), HashSet::from_iter([motion_key(&Pose::default())]));
        let mut sums = Sums::new([0.0], |step: usize| steps.get(step).map(|step| step.cost));
        for _ in 0..ATTEMPTS * count {
            let Some((cost, earlier, step)) = sums.next().filter(|_| moves.routes.len() < count)
            else {
                break;
            };
            if seen.insert(motion_key(&moves.routes[earlier].end.then(&steps[step].end))) {
                moves.push(moves.routes[earlier].then(&steps[step]));
                sums.add(cost);
            }
        }
        moves
    }

    /// The cheapest move that ends with the heading of `pose`, at any position.
    pub fn facing(&self, pose: &Pose) -> Option<&Route> {
        let query = Query::new(&Pose { position: [0.0; 2], ..*pose });
        self.by_heading.at(query).next().map(|number| &self.routes[number as usize])
    }

    /// The index of the cheapest move that makes `motion`.
    #[inline]
    pub fn making(&self, motion: &Pose) -> Option<usize> {
        self.by_motion.at(Query::new(motion)).next().map(|number| number as usize)
    }

    /// The index of the cheapest lead into a fragment that repeats with this period: a move from
    /// the centre of the rotation or, for a translation, from a pose that heads along it.
    pub fn leading(&self, &Pose { position: [x, y], heading: [cos, sin] }: &Pose) -> Option<usize> {
        let (table, pose) = if cos > 1.0 - 1e-6 {
            (
                &self.by_heading,
                Pose { position: [0.0; 2], heading: [x, -y].map(|part| part / x.hypot(y)) },
            )
        } else {
            let cotangent = sin / (1.0 - cos);
            let centre = [(x - cotangent * y) / 2.0, (y + cotangent * x) / 2.0];
            (&self.by_origin, Pose { position: centre, ..Pose::default() })
        };
        table.at(Query::new(&pose)).next().map(|number| number as usize).filter(|&lead| lead > 0)
    }

    fn push(&mut self, route: Route) {
        let origin = Pose { position: route.end.inverse().position, ..Pose::default() };
        if self.by_origin.at(Query::new(&origin)).next().is_none() {
            self.by_origin.insert(&origin, self.routes.len() as u32);
        }
        self.by_motion.insert(&route.end, self.routes.len() as u32);
        if self.facing(&route.end).is_none() {
            self.by_heading
                .insert(&Pose { position: [0.0; 2], ..route.end }, self.routes.len() as u32);
        }
        self.routes.push(route);
    }
}

pub fn power(motion: &Pose, count: usize) -> Pose {
    (0..count).fold(Pose::default(), |pose, _| pose.then(motion))
}

/// Sorts by cost, and keeps one route for each motion.
fn cheapest_of_each(routes: &mut Vec<Route>) {
    let mut seen = HashSet::from_iter([motion_key(&Pose::default())]);
    routes.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    routes.retain(|route| seen.insert(motion_key(&route.end)));
}
