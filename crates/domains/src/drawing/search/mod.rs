//! Bottom-up search for drawing programs, pruned by where each piece fits the target.
//!
//! A program fragment is represented by its [`shape`], the set of placements where its marks fit
//! the target, and by its end pose. Fragments that fit nowhere are pruned. The smallest fragments
//! are [`atoms`]: single [`calls`] from the [`catalogue`]. To [`extend`] a fragment, the search
//! follows its cheapest [`exits`] (cursor moves) and looks up what starts at the resulting pose. An
//! atom there is appended; another copy of the fragment gives a loop, which becomes a new atom.
//! This takes only hash look-ups. The verifier renders just the [`solutions`] that cover all.
//!
//! Inventions that take a body ([`wrap`]) and loops that use their index ([`counting`]) are run.
//!
//! Each round works through an [`agenda`] of [`candidates`], from low coverage to high. The next
//! round has about twice the budget, and starts from all atoms found so far.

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

/// The synthesizer for drawing programs. The heuristics that run candidates can be switched off.
#[derive(Clone, Copy)]
pub struct DrawingSearch {
    canvas: &'static dyn Canvas,
    /// Whether to apply the inventions that take a body to each fragment.
    pub wrapping: bool,
    /// Whether to look for loops whose bodies use the loop index.
    pub counting: bool,
    /// More rounds than any budget allows. The cap ends the search when few calls fit the target.
    rounds: usize,
    /// Round r spends `first_calling * calling_growth^r` work on enumerating calls.
    first_calling: f64,
    calling_growth: f64,
    /// Round r scales the settings below by `√2^(r - full_round)`, within `RoundBudget`'s limits.
    full_round: i32,
    resolution: f64,
    starts: f64,
    lookups: f64,
    wrapping_work: f64,
}

#[derive(Clone, Copy)]
struct RoundBudget {
    round: usize,
    /// The work to spend on enumerating new calls.
    calling: u64,
    /// The agenda's classes per unit of the log odds of coverage.
    resolution: f64,
    /// How many fragments of each class are extended.
    width: usize,
    /// Per extended fragment: the placements to sample, the budget of (exit, placement) look-ups,
    /// and the work to spend on wrappers.
    starts: usize,
    lookups: usize,
    wrapping: u64,
}

impl RoundBudget {
    /// The first rounds are tiny, so that the guide's likeliest calls are combined at once.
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
    /// The earliest calls enumerated, to build moves from: those without marks, and those with.
    calls: [Vec<Route>; 2],
    /// The calls that take a body, each with its cost under the guide.
    wrappers: Rc<Vec<(f64, Rc<Template>)>>,
    /// The loops already tried: the body's shape key (0 for an indexed loop), and a term.
    closed: HashSet<(u64, Term)>,
    solutions: Solutions,

    effort: RoundBudget,
    moves: Moves,
    agenda: Agenda<Candidate>,
    /// The atoms that may be appended in this round, and `[atom, placement]` by start pose.
    joinable: HashSet<AtomId>,
    placed: PoseTable<[u32; 2]>,
    tallies: Vec<Coverage>,
    /// The part of the bank's memory overhead that is freed when the round ends.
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
        // Drawings are slow to solve, so many dreams train better than fewer, well-solved ones.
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

/// Runs rounds until the verifier stops the search or the bank is out of memory.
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
