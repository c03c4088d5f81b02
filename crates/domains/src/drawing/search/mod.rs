//! The search for programs that draw.
//!
//! A fragment of such a program is a value: where its marks fit the target ([`shape`]), and where
//! the cursor ends. One that fits nowhere is dropped. The smallest fragments are [`atoms`], single
//! [`calls`] from the [`catalogue`]. To [`extend`] a fragment, its cheapest [`exits`] are followed to
//! the poses where an atom starts, or the fragment itself again, which makes a loop and so a new
//! atom. That takes look-ups and no drawing. Only fragments that cover the whole target become
//! [`solutions`], for the verifier to render.
//!
//! Inventions that take a body are run on it ([`wrap`]), and so are [`counting`] loops.
//!
//! A round works through an [`agenda`] of [`candidates`], from small to large. The next has twice
//! the work, and starts from all the atoms so far.

mod agenda;
mod atoms;
mod calls;
mod candidates;
mod catalogue;
mod counting;
mod exits;
mod extend;
mod loops;
mod moves;
mod poses;
mod route;
mod shape;
mod solutions;
mod sums;
mod tracer;
mod wrap;

use std::rc::Rc;

use dreamcoder_language::Term;
use dreamcoder_search::bank::Bank;
use dreamcoder_search::{Guidance, Meter, Portfolio, SearchContext, Synthesizer, Verifier};
use foldhash::{HashMap, HashSet};

use crate::drawing::{Canvas, Target};
use agenda::Agenda;
use atoms::{AtomId, Atoms};
use calls::MAX_CALLS;
use candidates::{Candidate, Fragment};
use catalogue::Catalogue;
use moves::Moves;
use poses::{PoseTable, motion_key};
use route::{Route, Template};
use shape::Coverage;
use solutions::Solutions;
use tracer::Tracer;

const PLACING_WORK: usize = 80;

/// The synthesizer for programs that draw. Each way of finding a loop can be switched off.
#[derive(Clone, Copy)]
pub struct DrawingSearch {
    canvas: &'static dyn Canvas,
    /// Running the inventions that take a body on the fragments.
    pub wrapping: bool,
    /// Looking for loops whose bodies use the count.
    pub counting: bool,
    /// Far beyond any budget, but it ends the search where little fits.
    rounds: usize,
    /// The work of trying more calls in the first round, and its growth with each further one.
    first_calling: f64,
    calling_growth: f64,
    /// The round from which a fragment gets the full effort below. That grows by √2 a round.
    full_round: i32,
    resolution: f64,
    starts: f64,
    lookups: f64,
    wrapping_work: f64,
}

/// What a round may do.
#[derive(Clone, Copy)]
struct RoundBudget {
    round: usize,
    /// The work of trying more calls.
    calling: u64,
    /// How finely the agenda tells coverages apart.
    resolution: f64,
    /// How many fragments of each class are extended.
    width: usize,
    /// For each of those: the placements that it is tried in, the exits times those, and the work
    /// of wrapping it.
    starts: usize,
    lookups: usize,
    wrapping: u64,
}

impl RoundBudget {
    /// The first rounds are tiny, so that the guide's favourite calls are put together at once.
    fn of(round: usize, search: &DrawingSearch) -> Self {
        let scale = std::f64::consts::SQRT_2.powi(round as i32 - search.full_round);
        Self {
            round,
            calling: (search.first_calling * search.calling_growth.powi(round as i32)) as u64,
            resolution: search.resolution * scale.min(1.0),
            width: scale.round().max(1.0) as usize,
            starts: (search.starts * scale).max(4.0) as usize,
            lookups: (search.lookups * scale) as usize,
            wrapping: (search.wrapping_work * scale.max(1.0)) as u64,
        }
    }
}

struct Composer<'a, 'j> {
    settings: DrawingSearch,
    tracer: Tracer<'a>,
    verifier: &'a mut Verifier<'j>,
    catalogue: Catalogue<'a>,
    atoms: Atoms,
    /// The first calls that leave no mark, and that leave some.
    calls: [Vec<Route>; 2],
    /// The calls that take a body, each with its cost under the guide.
    wrappers: Rc<Vec<(f64, Rc<Template>)>>,
    /// The loops that have been tried, with the shapes of their bodies.
    closed: HashSet<(u64, Term)>,
    solutions: Solutions,

    effort: RoundBudget,
    moves: Moves,
    agenda: Agenda<Candidate>,
    /// The atoms that fragments may be joined to in this round, and each of their placements.
    joinable: HashSet<AtomId>,
    placed: PoseTable<[u32; 2]>,
    tallies: Vec<Coverage>,
    /// The part of the bank's overhead that ends with the round.
    passing_bytes: usize,
}

impl DrawingSearch {
    /// For the programs that draw on `canvas`.
    pub fn new(canvas: &'static dyn Canvas) -> Self {
        Self {
            canvas,
            wrapping: true,
            counting: true,
            rounds: 35,
            first_calling: 34_000.0,
            calling_growth: 1.8,
            full_round: 7,
            resolution: 3.0,
            starts: 8.0,
            lookups: 600.0,
            wrapping_work: 60_000.0,
        }
    }

    /// The portfolio of a domain that has this synthesizer alone.
    pub fn portfolio(self) -> Portfolio {
        let mut portfolio = Portfolio::of(self);
        portfolio.turns = vec![(Guidance::Guide, 0.05), (Guidance::Blend, 0.95)];
        portfolio.training_turns = portfolio.turns.clone();
        portfolio.stopping.trusted_nats = 15.0;
        // Solving a drawing takes so long that more dreams teach more than better solved ones.
        portfolio.dream_steps = 30;
        portfolio
    }
}

impl Synthesizer for DrawingSearch {
    fn run(&self, context: &mut SearchContext<'_>) {
        let Some(Ok(target)) =
            context.task().outputs().next().map(|output| self.canvas.target_of(output))
        else {
            return;
        };
        Bank::search(context, &[0], |bank, verifier| search(*self, bank, verifier, &*target));
    }
}

/// Searches until the search is over or the bank's memory is spent.
fn search<'a>(
    settings: DrawingSearch,
    bank: Bank<'a>,
    verifier: &'a mut Verifier<'_>,
    target: &'a dyn Target,
) -> Meter {
    let mut tracer = Tracer::new(bank, settings.canvas, target);
    let mut composer = Composer {
        catalogue: Catalogue::new(&mut tracer, verifier),
        settings,
        tracer,
        verifier,
        atoms: Atoms::default(),
        calls: Default::default(),
        wrappers: Rc::default(),
        closed: HashSet::default(),
        solutions: Solutions::default(),
        effort: RoundBudget::of(0, &settings),
        moves: Moves::none(),
        agenda: Agenda::new(target.parts(), 1.0, 1),
        joinable: HashSet::default(),
        placed: PoseTable::default(),
        tallies: Vec::new(),
        passing_bytes: 0,
    };
    for round in 0..settings.rounds {
        if !composer.is_over() {
            composer.round(RoundBudget::of(round, &settings));
        }
    }
    composer.tracer.bank.meter
}

impl Composer<'_, '_> {
    fn round(&mut self, effort: RoundBudget) {
        self.effort = effort;
        self.tracer.bank.overhead -= std::mem::take(&mut self.passing_bytes);
        self.agenda = Agenda::new(self.tracer.target.parts(), effort.resolution, effort.width);
        (self.joinable, self.placed) = Default::default();
        self.try_more_calls();
        let ([blank, inked], count) = (&self.calls, (effort.lookups / 2).min(MAX_CALLS));
        self.moves = Moves::new(blank, inked, &self.catalogue, count);
        self.borrow_memory(Moves::BYTES * count, Moves::WORK * count);

        (0..self.atoms.len()).for_each(|atom| self.enter(atom));
        let atom = |leader: &Candidate| {
            if let Candidate::Atom(atom) = leader { Some(*atom) } else { None }
        };
        let leaders: Vec<_> = self.agenda.leaders().filter_map(atom).collect();
        leaders.into_iter().for_each(|atom| self.make_joinable(atom));

        let mut extended: HashMap<_, f64> = HashMap::default();
        while let Some((standing, candidate)) = self.agenda.pop().filter(|_| !self.is_over()) {
            if standing.cost < self.solutions.bound()
                && let Some(fragment) = self.realise(&candidate)
                && let key = (fragment.shape.key, fragment.last, motion_key(&fragment.prefix.end))
                && extended.get(&key).is_none_or(|&cost| standing.cost < cost - 1e-9)
            {
                extended.insert(key, standing.cost);
                self.agenda.note_extended(standing);
                if let Candidate::Atom(atom) = candidate {
                    self.make_joinable(atom);
                }
                self.borrow_memory(
                    fragment.shape.bytes(),
                    PLACING_WORK * fragment.shape.placements.len(),
                );
                self.atoms.settle(fragment.last);
                self.extend(&fragment);
            }
        }
    }

    fn is_over(&mut self) -> bool {
        self.verifier.is_over(&self.tracer.bank.meter) || self.tracer.bank.is_full()
    }

    fn make_joinable(&mut self, atom: AtomId) {
        if self.joinable.insert(atom) {
            let placements = &self.atoms.shape(atom).placements;
            (0..)
                .zip(placements)
                .for_each(|(number, p)| self.placed.insert(&p.pose, [atom as u32, number]));
            let count = placements.len();
            self.borrow_memory(PoseTable::<u32>::ENTRY_BYTES * count, PLACING_WORK * count);
        }
    }

    fn borrow_memory(&mut self, bytes: usize, work: usize) {
        self.passing_bytes += bytes;
        self.tracer.bank.overhead += bytes;
        self.tracer.bank.charge(0, work);
    }
}
