//! The synthesizer for functions from grids to grids.
//!
//! The bank makes *pieces*: programs that give grids, masks, fields, numbers or colours, cheapest
//! first. A piece may be the answer, or become it by [`fitting`] a table. Where the outputs have
//! another size than the inputs, that is predicted from numbers ([`sizes`]), and [`resizing`] brings
//! pieces to it. Pieces of the right size are the conditions and actions ([`sets`]) of decision
//! [`lists`] over cells, which are sought each time that the bank has grown enough. The best list that
//! still has errors is a *partial solution*, and becomes the input of a further stream of pieces.

mod filter;
mod fitting;
mod lists;
mod resizing;
mod sets;
mod sizes;
mod state;

use std::sync::LazyLock;
use std::time::Duration;

use dreamcoder_language::{Example, Term, Type};
use dreamcoder_search::bank::rules::{Argument, GroundRule, TypeId};
use dreamcoder_search::bank::{Bank, Cost, MAX_COST, ROOT, ScopeId};
use dreamcoder_search::{
    Bidirectional, Code, Costs, Portfolio, SearchContext, Synthesizer, Verifier,
};
use foldhash::HashSet;

use super::Grids;
use super::primitives::{COLORS, LARGEST};
use super::values::{Color, Field, GridType, Mask, Number};
use crate::Grid;
use crate::grids::search::filter::PieceFilter;
use state::SearchState;

/// Pieces are allocated one by one. The search stops in time to free them, at this much a byte.
const FREEING_NANOS: u64 = 1;
/// Combining pieces is counted as the candidates that the bank would make meanwhile.
const WORK_PER_STEP: usize = 20_000;

/// The synthesizer of [`Grids`]. Each witness can be switched off.
#[derive(Clone, Copy, Debug)]
pub struct GridSearch {
    /// Reading tables off the examples.
    pub tables: bool,
    /// Predicting the size of the output, and bringing pieces to it.
    pub resizing: bool,
    /// Decision lists over cells.
    pub decision_lists: bool,
    /// Learning each list again without its costliest condition, for another prediction.
    pub second_lists: bool,
    /// Making further pieces from the best partial solution.
    pub partial_solutions: bool,
    /// How many examples, and how many test inputs, the pieces are run on.
    rows: usize,
    /// The work before pieces are first combined, and how much it grows until each further time.
    first_work: u64,
    growth: f64,
    /// Combining gets this share of the work so far.
    combining_share: f64,
    /// The share of work for a stream that starts from a partial solution, relative to the main
    /// stream. Each new one halves the shares of the older ones.
    partial_share: f64,
    /// How many of the first pieces are tried with the tables that are slow to fit, and with each other.
    first_pieces: usize,
    /// How many pieces are kept to be resized, and how many colours for a gauge.
    max_kept: usize,
    /// How many nats costlier than the best so far a proposal may be, and a decision list.
    margin: f64,
    list_margin: f64,
    /// No decision list of more nats is of interest.
    max_nats: f64,
}

impl Default for GridSearch {
    fn default() -> Self {
        Self {
            tables: true,
            resizing: true,
            decision_lists: true,
            second_lists: true,
            partial_solutions: true,
            rows: 12,
            first_work: 3_000_000,
            growth: 1.7,
            combining_share: 0.3,
            partial_share: 0.4,
            first_pieces: 40,
            max_kept: 3_000,
            margin: 30.0,
            list_margin: 25.0,
            max_nats: 220.0,
        }
    }
}

/// What came of one step of combining.
#[derive(Default)]
struct Proposals {
    /// Bodies of programs that seem to fit, with any table unfilled.
    programs: Vec<Term>,
    work: u64,
    /// The memory that is kept.
    bytes: usize,
}

impl GridSearch {
    /// The portfolio that has this synthesizer alone.
    pub fn portfolio(self) -> Portfolio {
        let mut portfolio = Portfolio::of(self);
        // A decision list can spell out any output, and those that predict something else may rank far down.
        let stopping = &mut portfolio.stopping;
        (stopping.trusted_nats, stopping.test_width, stopping.test_work) = (15.0, 24, 2);
        portfolio
    }
}

impl Synthesizer for GridSearch {
    fn run(&self, context: &mut SearchContext<'_>) {
        let task = context.task();
        if task.request != Grids::request() {
            return Bidirectional::default().run(context);
        }
        let read = |example: &Example| {
            Some([Grid::read(example.inputs.first()?).ok()?, Grid::read(&example.output).ok()?])
        };
        let Some(pairs) =
            task.examples.iter().take(self.rows).map(read).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        let state = SearchState::new(*self, context.costs().with_inner_uses(), &pairs);
        let filter = PieceFilter::new(context.library(), &pairs);
        Bank::search(context, &Vec::from_iter(0..pairs.len()), |mut bank, verifier| {
            bank.add_test_inputs(task, self.rows);
            bank.filter = Some(Box::new(filter));
            let types = [Grid::TYPE, Mask::TYPE, Field::TYPE, Number::TYPE, Color::TYPE];
            let types = types
                .iter()
                .filter_map(|name| bank.rules.id(&Type::named(name, Vec::new())))
                .collect();
            let mut streams = Streams { bank, verifier, state, types };
            streams.run(self);
            streams.bank.meter
        });
    }
}

struct Streams<'a, 'v> {
    bank: Bank<'a>,
    verifier: &'a mut Verifier<'v>,
    state: SearchState,
    /// Of the pieces.
    types: Vec<TypeId>,
}

/// The pieces over one input.
struct PieceStream {
    scope: ScopeId,
    /// What the input stands for, if that is a partial solution.
    partial: Option<Term>,
    cost: Cost,
    work: u64,
    share: f64,
}

impl Streams<'_, '_> {
    fn run(&mut self, settings: &GridSearch) {
        let mut streams =
            vec![PieceStream { scope: ROOT, partial: None, cost: 0, work: 0, share: 1.0 }];
        let (mut partials, mut due, mut reserved) = (HashSet::default(), settings.first_work, 0);
        while !self.is_over() {
            let open =
                streams.iter_mut().filter(|stream| stream.cost < MAX_COST && !self.bank.is_full());
            let next = open.min_by_key(|stream| (stream.work as f64 / stream.share) as u64);
            let is_last = next.is_none();
            next.into_iter().for_each(|stream| self.advance(stream));
            let grown = (self.bank.overhead + self.bank.machine.bytes()).saturating_sub(reserved);
            self.bank.meter.hasten(Duration::from_nanos(FREEING_NANOS * grown as u64));
            reserved += grown;
            if self.bank.meter.work() < due && !is_last || self.is_over() {
                continue;
            }
            let (mut found, work) = (Proposals::default(), self.bank.meter.work() as f64);
            self.state.combine(
                (work * settings.combining_share) as u64,
                self.bank.meter.deadline(),
                &mut found,
            );
            self.settle(found);
            if is_last {
                break;
            }
            due = (work * settings.growth) as u64;
            let partial = self.state.partial.as_ref().map(|(_, partial)| partial.clone());
            let partial =
                partial.filter(|new| settings.partial_solutions && partials.insert(new.clone()));
            if let Some(scope) = partial.as_ref().and_then(|partial| self.bank.scope_on(partial)) {
                streams[1..].iter_mut().for_each(|stream| stream.share /= 2.0);
                streams.push(PieceStream {
                    scope,
                    partial,
                    cost: 0,
                    work: 0,
                    share: settings.partial_share,
                });
            }
        }
    }

    /// Takes in the pieces of the stream's next cost, and the calls of inventions that take a table.
    fn advance(&mut self, stream: &mut PieceStream) {
        let (before, rules) = (self.bank.meter.work(), self.bank.rules);
        let on_input = |term: Term| {
            stream.partial.as_ref().map_or(term.clone(), |input| term.with_innermost(input))
        };
        for ty in self.types.clone() {
            let view = self.bank.view(stream.scope, &Argument::root(ty), 0);
            for position in self.bank.level(view, stream.cost) {
                if self.is_over() {
                    return;
                }
                let (bank, mut found) = (&self.bank, Proposals::default());
                let item = bank.items(view)[position];
                let column = &bank.column(item, stream.scope)[..bank.rows(stream.scope).len()];
                let piece = on_input(bank.term(item.entry));
                self.state.add(&piece, &rules.types[ty], column, &bank.machine.heap, &mut found);
                self.settle(found);
            }
        }
        let primitives = self.bank.guide.library().primitives().count();
        let is_wanted =
            |rule: &GroundRule| self.state.settings.tables && rule.production >= primitives;
        for call in self.bank.table_calls(stream.scope, stream.cost, is_wanted) {
            if self.is_over() {
                return;
            }
            self.bank.charge(1, 0);
            self.verifier.consider(on_input(call).under_lambdas(1), &mut self.bank.meter);
        }
        self.bank.charge(0, 1_000);
        (stream.cost, stream.work) =
            (stream.cost + 1, stream.work + self.bank.meter.work() - before);
    }

    fn settle(&mut self, found: Proposals) {
        self.bank.overhead += found.bytes;
        self.bank.charge(found.work as usize / WORK_PER_STEP, found.work as usize);
        for body in found.programs {
            let program = self.verifier.rewrite(&body.under_lambdas(1));
            self.verifier.consider(program, &mut self.bank.meter);
        }
    }

    fn is_over(&self) -> bool {
        self.verifier.is_over(&self.bank.meter)
    }
}

fn color_code(costs: &Costs, color: u8) -> Code {
    costs.call(COLORS[usize::from(color)], &[])
}

fn number_code(costs: &Costs, number: usize) -> Code {
    match number.checked_sub(LARGEST.into()).filter(|&rest| rest > 0) {
        Some(rest) => {
            costs.call("plus", &[&number_code(costs, LARGEST.into()), &number_code(costs, rest)])
        }
        None => costs.call(&number.to_string(), &[]),
    }
}
