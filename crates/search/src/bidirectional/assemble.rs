//! The search for domains that put programs together themselves.
//!
//! The bank makes pieces, cheapest first, and the domain's assembly takes each. Whenever the bank
//! has grown enough, the assembly looks for combinations. It may then name a stepping partial, a
//! program that gets part of the way. That becomes the input of a further stream of pieces.

use std::time::Duration;

use dreamcoder_language::Term;
use dreamcoder_language::assembly::{Assembler, Found};
use foldhash::HashSet;

use crate::bank::rules::{Argument, TypeId};
use crate::bank::{Bank, Cost, MAX_COST, ROOT, ScopeId};
use crate::meter::Meter;
use crate::verifier::Verifier;

/// How many examples, and how many test inputs, the pieces are run on.
pub const ROWS: usize = 12;
/// The work before the first assembling, and how much it grows until each further one.
const FIRST_WORK: u64 = 3_000_000;
const GROWTH: f64 = 1.7;
/// Assembling gets this share of the work so far.
const ASSEMBLING_SHARE: f64 = 0.3;
/// A stream from a stepping partial gets this share of the work that the first one gets, and those
/// before it half of what they had.
const PARTIAL_SHARE: f64 = 0.4;
/// Pieces are allocated one by one. The search stops in time to free them, at this much a byte.
const FREEING_NANOS: u64 = 1;

/// The pieces over one input.
struct PieceStream {
    scope: ScopeId,
    /// What the input stands for, if it is a stepping partial.
    partial: Option<Term>,
    cost: Cost,
    work: u64,
    share: f64,
}

/// Searches until the verifier is content or the bank's meter or memory is spent.
pub fn search<'a, 'j: 'a>(
    mut bank: Bank<'a>,
    verifier: &mut Verifier<'j>,
    assembler: &'a dyn Assembler,
) -> Meter {
    bank.assemble_with(assembler, verifier.task, verifier.prior);
    let types: Vec<_> = assembler.pieces().iter().filter_map(|ty| bank.rules.id(ty)).collect();
    let mut streams =
        vec![PieceStream { scope: ROOT, partial: None, cost: 0, work: 0, share: 1.0 }];
    let (mut partials, mut due) = (HashSet::default(), FIRST_WORK);
    let mut reserved = 0;
    while !is_over(&bank, verifier) {
        let open = streams.iter_mut().filter(|stream| stream.cost < MAX_COST && !bank.is_full());
        let next = open.min_by_key(|stream| (stream.work as f64 / stream.share) as u64);
        let is_last = next.is_none();
        next.into_iter().for_each(|stream| stream.advance(&types, &mut bank, verifier));
        let grown = (bank.overhead + bank.machine.bytes()).saturating_sub(reserved);
        bank.meter.hasten(Duration::from_nanos(FREEING_NANOS * grown as u64));
        reserved += grown;
        if bank.meter.work() < due && !is_last || is_over(&bank, verifier) {
            continue;
        }
        let (mut found, work) = (Found::default(), bank.meter.work() as f64);
        let deadline = bank.meter.deadline().clone();
        let Some((assembly, _)) = bank.assembly() else { break };
        assembly.assemble((work * ASSEMBLING_SHARE) as u64, &deadline, &mut found);
        let partial =
            assembly.partial_solution().filter(|partial| partials.insert(partial.clone()));
        settle(found, &mut bank, verifier);
        if is_last {
            break;
        }
        due = (work * GROWTH) as u64;
        if let Some(scope) = partial.as_ref().and_then(|partial| bank.scope_on(partial)) {
            streams[1..].iter_mut().for_each(|stream| stream.share /= 2.0);
            streams.push(PieceStream { scope, partial, cost: 0, work: 0, share: PARTIAL_SHARE });
        }
    }
    bank.meter
}

impl PieceStream {
    /// Hands over the pieces of the next cost.
    fn advance(&mut self, types: &[TypeId], bank: &mut Bank<'_>, verifier: &mut Verifier<'_>) {
        let (before, rules) = (bank.meter.work(), bank.rules);
        for &ty in types {
            let view = bank.view(self.scope, &Argument::root(ty), 0);
            for position in bank.level(view, self.cost) {
                if is_over(bank, verifier) {
                    return;
                }
                let (item, mut found) = (bank.items(view)[position], Found::default());
                let mut piece = bank.term(item.entry);
                if let Some(partial) = &self.partial {
                    piece = piece.with_innermost(partial);
                }
                let column = bank.column(item, self.scope)[..bank.rows(self.scope).len()].to_vec();
                if let Some((assembly, heap)) = bank.assembly() {
                    assembly.add(piece, &rules.types[ty], &column, heap, &mut found);
                }
                settle(found, bank, verifier);
            }
        }
        bank.charge(0, 1_000);
        (self.cost, self.work) = (self.cost + 1, self.work + bank.meter.work() - before);
    }
}

fn settle(found: Found, bank: &mut Bank<'_>, verifier: &mut Verifier<'_>) {
    bank.overhead += found.bytes;
    // Combining is counted as the candidates that the bank would make meanwhile.
    bank.charge(found.work as usize / 20_000, found.work as usize);
    for body in found.programs {
        verifier.consider(body.under_lambdas(bank.rules.inputs.len()), &mut bank.meter);
    }
}

fn is_over(bank: &Bank<'_>, verifier: &Verifier<'_>) -> bool {
    bank.meter.is_spent() || bank.meter.work() > verifier.content_at()
}
