//! The bank: bottom-up enumeration by cost and on demand, pruned by observational equivalence
//! (Udupa et al., 2013; Albarghouthi et al., 2013). A program's *behaviour* is its output column.
//!
//! A *scope* is a set of variables with a few rows of values: the examples at the root, and guessed
//! arguments (*probes*) under a lambda. A *nonterminal* is a type in a scope. Each of its heads is
//! a *producer*, which builds *entries* from smaller ones. With bigrams a head's cost depends on
//! its slot, so producers file entries by argument cost, and a *view* merges them for one slot.

pub mod column;
mod entry;
mod filter;
mod grow;
pub(crate) mod plan;
pub mod rules;
mod scope;
mod start;
mod tables;
mod view;

pub use filter::{Admission, Filter, NewEntry};
pub use grow::{Split, Tuples};
pub use scope::ScopeRow;
pub use start::attempts;

use std::rc::Rc;

use dreamcoder_language::eval::Node;
use dreamcoder_language::grammar::Slot;
use dreamcoder_language::{Grammar, Machine, Random, Value};
use foldhash::HashMap;
use hashbrown::HashTable;
use smallvec::SmallVec;

use crate::meter::Meter;
use crate::verifier::FUEL_WORK;
use rules::{GroundRule, GroundRules, TypeId};
use scope::BankScope;

/// A description length, in units of [`QUANTUM`] nats.
pub type Cost = usize;
/// The nats in one unit of [`Cost`].
pub const QUANTUM: f64 = 0.4;

/// The cost that is nearest to `amount` nats.
pub const fn nats(amount: f64) -> Cost {
    (amount / QUANTUM + 0.5) as Cost
}

/// A position among the scopes.
pub type ScopeId = usize;
type NonterminalId = usize;
/// A position among the producers.
pub type ProducerId = usize;
/// A position among the views.
pub type ViewId = usize;
/// A position among the entries.
pub type EntryId = u32;
/// One view for each argument of a rule.
pub type Views = SmallVec<[ViewId; 4]>;

/// The scope of the inputs, whose rows are the task's examples.
pub const ROOT: ScopeId = 0;
/// The highest cost. It is far beyond any search, but ends the search of a finite language.
pub const MAX_COST: Cost = 400;
/// The share of memory for stored programs. The rest is for streaming and growing hash tables.
const STORED_SHARE: f64 = 0.75;
/// A bank of more than `SMALL` bytes moves to arrays of at least `LARGE` bytes.
const SMALL: usize = 4 << 20;
const LARGE: usize = 40 << 20;

/// The programs so far, for one task under one grammar.
pub struct Bank<'a> {
    /// Evaluates the programs, and holds their values.
    pub machine: Machine<'a>,
    /// Counts the work of the bank and of its user.
    pub meter: Meter,
    /// The productions, at ground types.
    pub rules: &'a GroundRules,
    /// Bytes in small collections, which are counted as they grow.
    pub overhead: usize,
    /// The grammar that gives the costs, and so the order of enumeration.
    pub guide: &'a Grammar,
    /// Keeps useless programs out. It must be set before anything is asked of the bank.
    pub filter: Option<Box<dyn Filter + 'a>>,
    closed_scope: Option<ScopeId>,
    random: Random,
    /// The bytes that the bank may store.
    pub capacity: usize,
    is_full: bool,
    charged_fuel: u64,
    scopes: Vec<BankScope>,
    nonterminals: Vec<Nonterminal>,
    producers: Vec<Producer<'a>>,
    views: Vec<View>,
    entries: Vec<BankEntry>,
    children: Vec<Item>,
    behaviours: Vec<Behaviour>,
    columns: Vec<Value>,
    scratch: Vec<Value>,
    closures: Vec<Value>,
    known_costs: HashMap<(TypeId, usize, Slot, Cost), Rc<[Cost]>>,
    constant_functions: HashMap<(usize, Value), Value>,
}

/// A slot, its detour, and the variables that it binds.
type ViewKey = (Slot, Cost, usize);

struct Nonterminal {
    scope: ScopeId,
    producers: std::ops::Range<ProducerId>,
    views: Vec<(ViewKey, ViewId)>,
    /// Fingerprints, with their behaviours.
    known: HashTable<(u64, u32)>,
    /// The fingerprint of the target outputs. Storing them would only yield padded solutions.
    answer: Option<u64>,
}

/// The head of an entry's program.
#[derive(Clone, Copy)]
pub enum BankHead<'a> {
    /// A variable, by its de Bruijn index.
    Variable(u32),
    /// A primitive or an invention.
    Rule(&'a GroundRule),
}

struct Producer<'a> {
    head: BankHead<'a>,
    nonterminal: NonterminalId,
    /// The views of its arguments, once they are needed.
    arguments: Option<Views>,
    /// The producer's entries, indexed by the cost of everything but the head.
    levels: Vec<Vec<EntryId>>,
    grown: Cost,
    /// Whether the filter has excluded this producer.
    is_dead: bool,
}

#[derive(Default)]
struct View {
    nonterminal: NonterminalId,
    /// How many of the scope's variables the slot binds. Its items are functions unless this is 0.
    binds: usize,
    /// The cost of each producer in this slot.
    costs: Rc<[Cost]>,
    /// The minimum of `costs`.
    least: Option<Cost>,
    items: Vec<Item>,
    /// Where the items of each finished cost end.
    ends: Vec<u32>,
    /// The costs that have items.
    occupied: Vec<Cost>,
    /// The behaviours among the items, as bits.
    seen: Vec<u64>,
}

/// An entry, ready to be an argument.
#[derive(Clone, Copy)]
pub struct Item {
    /// The entry's id.
    pub entry: EntryId,
    payload: Payload,
}

#[derive(Clone, Copy)]
enum Payload {
    /// Where the entry's column starts in `columns`, in units of `LANES`.
    Column(u32),
    /// The entry's compiled code, as the body of a function argument.
    Body(Node),
}

struct BankEntry {
    producer: u32,
    /// Where its arguments start among the bank's children.
    children: u32,
    behaviour: u32,
    node: Option<Node>,
}

struct Behaviour {
    first: EntryId,
    /// The behaviour's index within its nonterminal.
    number: u32,
    /// Most entries under a lambda are never arguments, so their columns are stored on demand.
    column: Option<u32>,
    cost: u16,
    /// The number of holes in its programs. Equal columns with different counts are not merged.
    holes: u8,
    /// The producers that have an entry for it, as bits.
    producers: u64,
}

impl<'a> Bank<'a> {
    /// Charges `steps`, `work`, and the fuel burnt since the last charge.
    #[inline]
    pub fn charge(&mut self, steps: usize, work: usize) {
        let burnt = self.machine.burnt();
        let fuel = burnt - std::mem::replace(&mut self.charged_fuel, burnt);
        self.meter.charge(steps as u64, work as u64 + FUEL_WORK * fuel);
    }

    /// Whether the memory is used up. Once it is, nothing more is stored.
    #[inline]
    pub fn is_full(&mut self) -> bool {
        let arrays = size_of_val(&self.entries[..])
            + size_of_val(&self.children[..])
            + size_of_val(&self.behaviours[..])
            + size_of_val(&self.columns[..]);
        let bytes = arrays + self.overhead + self.machine.bytes();
        if bytes > SMALL && self.entries.capacity() * size_of::<BankEntry>() < LARGE {
            self.move_to_large_arrays();
        }
        // Offsets are 32 bits wide.
        self.is_full |= bytes > self.capacity || self.children.len() > 1 << 30;
        self.is_full
    }

    /// Reserves large arrays. Allocators retain the mid-sized blocks that a growing array frees,
    /// which can double memory use; large blocks are mapped lazily and returned to the system.
    #[cold]
    fn move_to_large_arrays(&mut self) {
        fn enlarge<T>(array: &mut Vec<T>) {
            array.reserve(LARGE.div_ceil(size_of::<T>()));
        }
        enlarge(&mut self.entries);
        enlarge(&mut self.children);
        enlarge(&mut self.behaviours);
        enlarge(&mut self.columns);
        self.machine.heap.reserve(LARGE);
    }
}

/// The key of the behaviour that has this column and this many holes.
fn with_holes(fingerprint: u64, holes: u8) -> u64 {
    fingerprint ^ u64::from(holes).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// The cost bound once a program of this `cost` fits: `cost - log_likelihood + 4 nats`, in cost
/// units. Dearer programs are not worth a place in the beam.
pub fn bound_after(cost: Cost, log_likelihood: f64) -> Cost {
    const MARGIN: Cost = nats(4.0);
    cost + (-log_likelihood / QUANTUM).clamp(0.0, MAX_COST as f64) as Cost + MARGIN
}
