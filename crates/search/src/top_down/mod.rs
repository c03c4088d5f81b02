//! DreamCoder's enumeration (Ellis et al., 2021): depth first, in windows of description length.

mod bounds;

use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use dreamcoder_language::grammar::{Head, Scope, Slot, log_sum_exp};
use dreamcoder_language::syntax::{Instance, Unifier};
use dreamcoder_language::{Beam, Deadline, Grammar, Library, Term, Type};
use foldhash::HashMap;

use crate::{SearchContext, Synthesizer};
use bounds::LowerBounds;

const WINDOW: f64 = 1.5;
/// DreamCoder's size limit. It also ends chains of forced choices, which cost nothing.
pub(crate) const MAX_LEAVES: usize = 99;
const HOLE_WORK: u64 = 100;
/// This many partial programs in a row without a complete one count as one candidate. Skewed
/// weights can make such runs endless, and a search that is limited by steps must still end.
const IDLE_PER_STEP: u32 = 1_000;
/// A *parcel*, the unit of work for a thread, is a partial program that has just reached this cost,
/// so has at most e⁻⁸ of the probability. Every thread walks the few thousand cheaper ones.
const PARCEL_COST: f64 = 8.0;
const STEPS_PER_LOOK: u32 = 1024;

/// Calls `visit` on each program of type `request` whose -log probability lies in `window`,
/// with its log probability.
pub fn enumerate(
    grammar: &Grammar,
    request: &Type,
    window: Range<f64>,
    visit: impl FnMut(Term, f64),
) {
    Sweep::new(grammar, request, window).work(&Deadline::default(), visit);
}

/// One window of [`enumerate`], which any number of threads work through together.
pub struct Sweep<'a> {
    grammar: &'a Grammar,
    request: &'a Type,
    window: Range<f64>,
    bounds: LowerBounds,
    /// How many parcels of programs have been taken.
    taken: AtomicU64,
}

impl<'a> Sweep<'a> {
    /// The programs of type `request` whose -log probability lies in `window`.
    pub fn new(grammar: &'a Grammar, request: &'a Type, window: Range<f64>) -> Self {
        Self {
            grammar,
            request,
            window,
            bounds: LowerBounds::new(grammar, request),
            taken: AtomicU64::new(0),
        }
    }

    /// Calls `visit` on this thread's share of the programs, each with its log probability. Returns
    /// whether this call saw that programs may lie beyond the window; `None` at `deadline`.
    pub fn work(&self, deadline: &Deadline, mut visit: impl FnMut(Term, f64)) -> Option<bool> {
        let mut steps = 0u32;
        let mut visit = |found: Option<(Term, f64)>| {
            steps = steps.wrapping_add(1);
            if (found.is_some() || steps.is_multiple_of(STEPS_PER_LOOK)) && deadline.has_passed() {
                return ControlFlow::Break(());
            }
            if let Some((program, log_probability)) = found {
                visit(program, log_probability);
            }
            ControlFlow::Continue(())
        };
        let mut enumerator = Enumerator::new(self.grammar, &self.bounds, &mut visit);
        enumerator.parcels = Some((&self.taken, 0));
        enumerator.run(self.request, self.window.clone()).continue_value()
    }
}

/// The paper's enumeration: every program in order of probability. It misses none, and is the
/// baseline that the other synthesizers are tested against.
#[derive(Clone, Copy, Debug)]
pub struct TopDown;

impl Synthesizer for TopDown {
    /// Enumerates until the beam is full of certain solutions, or the search is over.
    fn run(&self, context: &mut SearchContext<'_>) {
        let SearchContext { verifier, meter, guide, .. } = context;
        let request = &verifier.task.request;
        let bounds = LowerBounds::new(guide, request);
        let mut idle = 0;
        for lower in (0..).map(|window| WINDOW * f64::from(window)) {
            let mut visit = |found: Option<(Term, f64)>| {
                if verifier.is_over(meter) {
                    return ControlFlow::Break(());
                }
                idle = if found.is_some() { 0 } else { (idle + 1) % IDLE_PER_STEP };
                meter.charge((idle == 0).into(), HOLE_WORK);
                if let Some((program, _)) = found {
                    verifier.consider(program, meter);
                }
                ControlFlow::Continue(())
            };
            let has_more =
                Enumerator::new(guide, &bounds, &mut visit).run(request, lower..lower + WINDOW);
            let certain = verifier.beam().solutions().iter().filter(|s| s.log_likelihood > -0.01);
            if has_more != ControlFlow::Continue(true) || certain.count() == Beam::WIDTH {
                return;
            }
        }
    }
}

/// Called with each program, and with `None` for each partial one. It may end the enumeration.
type Visitor<'v> = dyn FnMut(Option<(Term, f64)>) -> ControlFlow<()> + 'v;

/// A part of the program still to be chosen.
struct OpenSlot<'a> {
    request: Instance<'a>,
    slot: Slot,
    scope: Rc<Scope<'a>>,
    /// The least that the holes after it can cost.
    later: f64,
}

/// The productions that fit a request in a slot, heaviest first.
struct Menu {
    productions: Vec<(usize, f64)>,
    total: f64,
    total_with_variables: f64,
}

struct Enumerator<'a, 'v> {
    grammar: &'a Grammar,
    unifier: Unifier<'a>,
    menus: HashMap<(Slot, u64), Rc<Menu>>,
    window: Range<f64>,
    bounds: &'a LowerBounds,
    /// The open holes, as a stack whose top is filled next.
    holes: Vec<OpenSlot<'a>>,
    /// The program so far, in prefix order: lambdas, head and number of arguments.
    chosen: Vec<(usize, Head, usize)>,
    has_more: bool,
    /// The counts of parcels claimed by all threads and passed by this one; `None` inside a parcel.
    parcels: Option<(&'v AtomicU64, u64)>,
    visit: &'v mut Visitor<'v>,
}

impl<'a, 'v> Enumerator<'a, 'v> {
    fn new(grammar: &'a Grammar, bounds: &'a LowerBounds, visit: &'v mut Visitor<'v>) -> Self {
        Self {
            grammar,
            unifier: Unifier::default(),
            menus: HashMap::default(),
            window: 0.0..0.0,
            bounds,
            holes: Vec::new(),
            chosen: Vec::new(),
            has_more: false,
            parcels: None,
            visit,
        }
    }

    /// Unless the visitor ends it, returns whether programs may lie beyond the window.
    fn run(mut self, request: &'a Type, window: Range<f64>) -> ControlFlow<(), bool> {
        self.window = window;
        let request = self.unifier.instantiate(request);
        self.holes.push(OpenSlot {
            request,
            slot: Library::ROOT,
            scope: Rc::default(),
            later: 0.0,
        });
        self.fill(0.0)?;
        ControlFlow::Continue(self.has_more)
    }

    fn fill(&mut self, cost: f64) -> ControlFlow<()> {
        let is_parcel = cost >= PARCEL_COST || self.holes.is_empty();
        if let Some((taken, passed)) = self.parcels.take_if(|_| is_parcel) {
            if taken.fetch_max(passed + 1, Ordering::Relaxed) <= passed {
                self.fill(cost)?;
            }
            self.parcels = Some((taken, passed + 1));
            return ControlFlow::Continue(());
        }
        let Some(hole) = self.holes.pop() else {
            let program = (cost >= self.window.start).then(|| self.build(&mut self.chosen.iter()));
            return (self.visit)(program.flatten().map(|program| (program, -cost)));
        };
        (self.visit)(None)?;
        if self.chosen.len() < MAX_LEAVES {
            self.try_heads(&hole, cost)?;
        }
        self.holes.push(hole);
        ControlFlow::Continue(())
    }

    fn try_heads(&mut self, hole: &OpenSlot<'a>, cost: f64) -> ControlFlow<()> {
        let library = &**self.grammar.library();
        let (mut request, mut scope) = (hole.request, hole.scope.clone());
        while let Some((from, to)) = self.unifier.as_arrow(request) {
            Rc::make_mut(&mut scope).push(from);
            request = to;
        }
        let lambdas = scope.len() - hole.scope.len();
        let variables = library.variables_for(request, &scope, &mut self.unifier);
        let menu = self.menu(request, hole.slot);
        let total = if variables.is_empty() { menu.total } else { menu.total_with_variables };
        let shared = self.grammar.weights(hole.slot)[library.variable_head()];
        let variable_weight = shared - (variables.len() as f64).ln();

        let variables = variables.iter().map(|&index| (Head::Variable(index), variable_weight));
        let productions = menu.productions.iter().map(|&(i, weight)| (Head::Production(i), weight));
        for (head, weight) in variables.chain(productions) {
            let cost = cost + (total - weight);
            let least = cost + hole.later;
            if least >= self.window.end {
                self.has_more |= cost.is_finite();
                match head {
                    Head::Variable(_) => continue,
                    Head::Production(_) => break,
                }
            }
            if let Head::Production(position) = head
                && least + self.bounds.arguments[position] >= self.window.end
            {
                self.has_more |= self.bounds.arguments[position].is_finite();
                continue;
            }
            let (mark, pending) = (self.unifier.mark(), self.holes.len());
            if let Some(arguments) = library.choose(head, request, &scope, &mut self.unifier) {
                self.chosen.push((lambdas, head, arguments.len()));
                let mut later = hole.later;
                for &(request, slot) in arguments.iter().rev() {
                    self.holes.push(OpenSlot { request, slot, scope: scope.clone(), later });
                    later += self.bounds.slots[slot];
                }
                self.fill(cost)?;
                self.holes.truncate(pending);
                self.chosen.pop();
            }
            self.unifier.undo(mark);
        }
        ControlFlow::Continue(())
    }

    fn menu(&mut self, request: Instance<'a>, slot: Slot) -> Rc<Menu> {
        let (library, weights) = (&**self.grammar.library(), self.grammar.weights(slot));
        let menu = self.menus.entry((slot, self.unifier.shape(request))).or_insert_with(|| {
            let fitting = library.productions_for(request, &mut self.unifier);
            let mut productions: Vec<_> = fitting.into_iter().map(|i| (i, weights[i])).collect();
            productions.retain(|&(_, weight)| weight > f64::NEG_INFINITY);
            productions.sort_by(|a, b| b.1.total_cmp(&a.1));
            let total = log_sum_exp(productions.iter().map(|&(_, weight)| weight));
            let total_with_variables =
                log_sum_exp([total, weights[library.variable_head()]].into_iter());
            Rc::new(Menu { productions, total, total_with_variables })
        });
        menu.clone()
    }

    fn build(&self, chosen: &mut std::slice::Iter<'_, (usize, Head, usize)>) -> Option<Term> {
        let &(lambdas, head, arity) = chosen.next()?;
        let arguments: Vec<_> = (0..arity).map(|_| self.build(chosen)).collect::<Option<_>>()?;
        Some(self.grammar.library().leaf(head).apply(arguments).under_lambdas(lambdas))
    }
}
