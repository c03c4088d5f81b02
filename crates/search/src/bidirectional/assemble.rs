//! The search for domains that put programs together themselves.
//!
//! The bank makes pieces, cheapest first, and the domain's assembly takes each. Whenever the bank
//! has grown enough, the assembly looks for combinations. It may then name a stepping stone, a
//! program that gets part of the way. That becomes the input of a further stream of pieces.

use std::time::Duration;

use dreamcoder_language::Term;
use dreamcoder_language::assembly::{Assembler, Found};
use foldhash::HashSet;

use crate::bank::rules::{Argument, TypeId};
use crate::bank::{Bank, Cost, MAX_COST, ROOT, ScopeId};
use crate::meter::Meter;
use crate::verifier::Judge;

/// How many examples, and how many test inputs, the pieces are run on.
pub const ROWS: usize = 12;
/// The work before the first assembling, and how much it grows until each further one.
const FIRST_WORK: u64 = 3_000_000;
const GROWTH: f64 = 1.7;
/// Assembling gets this share of the work so far.
const ASSEMBLING_SHARE: f64 = 0.3;
/// A stream from a stepping stone gets this share of the work that the first one gets, and those
/// before it half of what they had.
const STONE_SHARE: f64 = 0.4;
/// Pieces are allocated one by one. The search stops in time to free them, at this much a byte.
const FREEING_NANOS: u64 = 1;

/// The pieces over one input.
struct Stream {
    scope: ScopeId,
    /// What the input stands for, if it is a stepping stone.
    stone: Option<Term>,
    cost: Cost,
    work: u64,
    share: f64,
}

/// Searches until the judge is content or the bank's meter or memory is spent.
pub fn search<'a, 'j: 'a>(
    mut bank: Bank<'a>,
    judge: &mut Judge<'j>,
    assembler: &'a dyn Assembler,
) -> Meter {
    bank.assemble_with(assembler, judge.task, judge.prior);
    let types: Vec<_> = assembler.pieces().iter().filter_map(|ty| bank.rules.id(ty)).collect();
    let mut streams = vec![Stream { scope: ROOT, stone: None, cost: 0, work: 0, share: 1.0 }];
    let (mut stones, mut due) = (HashSet::default(), FIRST_WORK);
    let mut reserved = 0;
    while !is_over(&bank, judge) {
        let open = streams.iter_mut().filter(|stream| stream.cost < MAX_COST && !bank.is_full());
        let next = open.min_by_key(|stream| (stream.work as f64 / stream.share) as u64);
        let is_last = next.is_none();
        next.into_iter().for_each(|stream| stream.advance(&types, &mut bank, judge));
        let grown = (bank.overhead + bank.machine.bytes()).saturating_sub(reserved);
        bank.meter.hasten(Duration::from_nanos(FREEING_NANOS * grown as u64));
        reserved += grown;
        if bank.meter.work() < due && !is_last || is_over(&bank, judge) {
            continue;
        }
        let (mut found, work) = (Found::default(), bank.meter.work() as f64);
        let deadline = bank.meter.deadline().clone();
        let Some((assembly, _)) = bank.assembly() else { break };
        assembly.assemble((work * ASSEMBLING_SHARE) as u64, &deadline, &mut found);
        let stone = assembly.stepping_stone().filter(|stone| stones.insert(stone.clone()));
        settle(found, &mut bank, judge);
        if is_last {
            break;
        }
        due = (work * GROWTH) as u64;
        if let Some(scope) = stone.as_ref().and_then(|stone| bank.scope_on(stone)) {
            streams[1..].iter_mut().for_each(|stream| stream.share /= 2.0);
            streams.push(Stream { scope, stone, cost: 0, work: 0, share: STONE_SHARE });
        }
    }
    bank.meter
}

impl Stream {
    /// Hands over the pieces of the next cost.
    fn advance(&mut self, types: &[TypeId], bank: &mut Bank<'_>, judge: &mut Judge<'_>) {
        let (before, rules) = (bank.meter.work(), bank.rules);
        for &ty in types {
            let view = bank.view(self.scope, &Argument::root(ty), 0);
            for position in bank.level(view, self.cost) {
                if is_over(bank, judge) {
                    return;
                }
                let (item, mut found) = (bank.items(view)[position], Found::default());
                let mut piece = bank.term(item.entry);
                if let Some(stone) = &self.stone {
                    piece = piece.with_innermost(stone);
                }
                let column = bank.column(item, self.scope)[..bank.rows(self.scope).len()].to_vec();
                if let Some((assembly, heap)) = bank.assembly() {
                    assembly.add(piece, &rules.types[ty], &column, heap, &mut found);
                }
                settle(found, bank, judge);
            }
        }
        bank.charge(0, 1_000);
        (self.cost, self.work) = (self.cost + 1, self.work + bank.meter.work() - before);
    }
}

fn settle(found: Found, bank: &mut Bank<'_>, judge: &mut Judge<'_>) {
    bank.overhead += found.bytes;
    // Combining is counted as the candidates that the bank would make meanwhile.
    bank.charge(found.work as usize / 20_000, found.work as usize);
    for body in found.programs {
        judge.consider(body.under_lambdas(bank.rules.inputs.len()), &mut bank.meter);
    }
}

fn is_over(bank: &Bank<'_>, judge: &Judge<'_>) -> bool {
    bank.meter.is_spent() || bank.meter.work() > judge.content_at()
}
