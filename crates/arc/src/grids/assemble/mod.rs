//! Getting from pieces to the outputs.
//!
//! A piece may be the answer, or become it by [`fitting`] a table. Where the outputs have another
//! size than the inputs, that is predicted from numbers ([`sizes`]), and [`resizing`] brings pieces
//! to it. Pieces of the right size are conditions and sources for rules that [`cover`] the outputs.

mod bits;
mod choice;
mod cover;
mod fitting;
mod resizing;
mod rule;
mod sets;
mod sizes;
mod writer;

use std::sync::{Arc, LazyLock};

use dreamcoder_language::assembly::{Assembler, Assembly, Found};
use dreamcoder_language::eval::Heap;
use dreamcoder_language::{Deadline, Example, Grammar, Grid, Task, Term, Type, Value};
use foldhash::HashSet;

use super::Grids;
use super::ops::tables;
use super::values::{Color, Field, GridType, Number};
use cover::Cover;
use sets::CellSets;
use sizes::Sizes;
use writer::{Code, Writer};

/// How many of the first pieces are tried with the tables that take long to fit, and with each other.
const FIRST: usize = 40;
/// What failing on a test input takes from the log likelihood.
const FAILING_NATS: f64 = 50.0;
/// How many pieces are kept to be resized, and how many colours for a gauge.
const MAX_KEPT: usize = 3_000;
/// How many nats dearer than the best so far a proposal may be.
const MARGIN: f64 = 30.0;

/// A program that gives grids, and those on the examples and then on the test inputs.
#[derive(Clone)]
struct GridPiece {
    code: Code,
    grids: Vec<Arc<Grid>>,
}

impl GridPiece {
    fn column(&self) -> Vec<&Grid> {
        self.grids.iter().map(|grid| &**grid).collect()
    }
}

struct SearchState<'a> {
    writer: Writer<'a>,
    outputs: Vec<Grid>,
    /// The colours of the examples, as bits.
    palette: u16,
    largest: usize,
    /// Whether each output has the size of its input.
    keeps_size: bool,
    sizes: Sizes,
    /// The pieces of another size, and how many of them have been resized to each predicted size.
    misfits: Vec<GridPiece>,
    resized: Vec<(Vec<[usize; 2]>, usize)>,
    colors: Vec<(Code, Vec<u8>)>,
    /// The first pieces of the right size.
    first: Vec<GridPiece>,
    sets: CellSets,
    partial: Option<(f64, Term)>,
    /// The cost of the best program so far.
    best: f64,
    proposed: HashSet<Term>,
}

impl Assembler for Grids {
    fn request(&self) -> Type {
        Type::function(vec![Type::grid()], Type::grid())
    }

    fn pieces(&self) -> Vec<Type> {
        [Grid::TYPE, Field::TYPE, Number::TYPE, Color::TYPE]
            .map(|name| Type::named(name, Vec::new()))
            .into()
    }

    fn reserves(&self, primitive: &str) -> bool {
        static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
            super::primitives::assembled().iter().map(|p| p.name().to_owned()).collect()
        });
        NAMES.iter().any(|name| name == primitive)
    }

    fn penalty(
        &self,
        examples: &[(Vec<Value>, Value)],
        test: &(Vec<Value>, Value),
        heap: &Heap,
    ) -> f64 {
        let read = |(inputs, output): &(Vec<Value>, Value)| {
            Some([heap.get::<Grid>(*inputs.first()?)?, heap.get(*output)?])
        };
        let pairs: Option<Vec<_>> = [test].into_iter().chain(examples).map(read).collect();
        let pairs: Vec<_> =
            pairs.iter().flatten().map(|pair| pair.each_ref().map(|grid| &**grid)).collect();
        pairs
            .split_first()
            .map_or(FAILING_NATS, |(&test, examples)| super::ranking::penalty(examples, test))
    }

    fn start<'a>(&self, task: &Task, prior: &'a Grammar) -> Box<dyn Assembly + 'a> {
        let read = |example: &Example| {
            Some([Grid::read(example.inputs.first()?).ok()?, Grid::read(&example.output).ok()?])
        };
        let pairs: Vec<_> = task.examples.iter().filter_map(read).collect();
        let grids = pairs.as_flattened();
        let outputs: Vec<_> = pairs.iter().map(|pair| pair[1].clone()).collect();
        Box::new(SearchState {
            writer: Writer::new(prior),
            palette: grids
                .iter()
                .flat_map(|grid| &grid.cells)
                .fold(0, |bits, color| bits | 1 << color),
            largest: grids.iter().map(|grid| grid.cells.len()).max().unwrap_or(0),
            keeps_size: pairs.iter().all(|[input, output]| input.size() == output.size()),
            sizes: Sizes::new(&outputs),
            sets: CellSets::new(&outputs),
            outputs,
            misfits: Vec::new(),
            resized: Vec::new(),
            colors: Vec::new(),
            first: Vec::new(),
            partial: None,
            best: f64::INFINITY,
            proposed: HashSet::default(),
        })
    }
}

impl Assembly for SearchState<'_> {
    fn admits(&self, ty: &Type, column: &[Value], heap: &Heap) -> bool {
        let mut shown = column.iter().take(self.outputs.len());
        !column.iter().any(|value| value.is_error())
            && match ty.name() {
                Some(Color::TYPE) => shown.all(|color| self.palette >> color.as_int() & 1 == 1),
                Some(Grid::TYPE) => shown.all(|&grid| {
                    heap.get::<Grid>(grid)
                        .is_some_and(|grid| grid.cells.len() <= 2 * self.largest + 20)
                }),
                _ => true,
            }
    }

    fn add(&mut self, piece: Term, ty: &Type, column: &[Value], heap: &Heap, found: &mut Found) {
        let code = self.writer.code(piece);
        found.work += 500;
        match ty.name() {
            Some(Number::TYPE) => {
                let numbers: Vec<_> =
                    column.iter().map(|number| number.as_int() as usize).collect();
                let (shown, tests) = numbers.split_at(self.outputs.len());
                if tests.iter().all(|number| shown.contains(number)) {
                    let keys: Vec<_> = shown.iter().map(|&number| tables::key_of(number)).collect();
                    self.try_table("by_case", &[(&code, &Vec::from_iter(&keys))], found);
                }
                self.sizes.add(code, numbers);
            }
            Some(Color::TYPE) if self.colors.len() < MAX_KEPT => {
                self.colors.push((code, column.iter().map(|c| c.as_int() as u8).collect()))
            }
            Some(Grid::TYPE) => {
                let grids = column.iter().filter_map(|&grid| heap.get(grid)).collect();
                self.add_grids(GridPiece { code, grids }, found);
            }
            Some(Field::TYPE) => {
                let fields: Vec<_> =
                    column.iter().filter_map(|&field| heap.get::<Field>(field)).collect();
                let fields: Vec<_> = fields.iter().map(|field| &field.0).collect();
                if self.sets.fits(&fields) {
                    self.sets.add_field(&code, &fields, &self.writer, found);
                    self.try_with_first("by_number", &code, &fields, 1, found);
                }
            }
            _ => {}
        }
    }

    fn assemble(&mut self, work: u64, deadline: &Deadline, found: &mut Found) {
        if !self.keeps_size {
            self.resize(work / 2, deadline, found);
        }
        let cover = Cover::search(
            &self.sets,
            &self.writer,
            self.best,
            work.saturating_sub(found.work),
            deadline,
        );
        found.work += cover.work;
        cover.programs.into_iter().for_each(|program| self.propose(program, 0.0, found));
        if cover
            .partial
            .as_ref()
            .is_some_and(|new| self.partial.as_ref().is_none_or(|old| new.0 > old.0 + 1.0))
        {
            self.partial = cover.partial;
        }
    }

    fn partial_solution(&self) -> Option<Term> {
        self.partial.as_ref().map(|partial| partial.1.clone())
    }
}

impl SearchState<'_> {
    fn add_grids(&mut self, piece: GridPiece, found: &mut Found) {
        let grids = piece.column();
        if grids.iter().zip(&self.outputs).any(|(grid, output)| grid.size() != output.size()) {
            self.try_table("mosaic", &[(&piece.code, &grids)], found);
            if !self.keeps_size && self.misfits.len() < MAX_KEPT {
                self.misfits.push(piece);
            }
            return;
        }
        if grids.iter().copied().zip(&self.outputs).all(|(grid, output)| grid == output) {
            return self.propose(piece.code, 0.0, found);
        }
        self.try_table("recolor", &[(&piece.code, &grids)], found);
        if self.sets.fits(&grids) {
            let partners = if self.first.len() < FIRST { FIRST } else { 2 };
            self.try_with_first("by_pair", &piece.code, &grids, partners, found);
            if self.sets.add_grids(&piece.code, &grids, &self.writer, found)
                && self.first.len() < FIRST
            {
                found.work += 100_000;
                self.try_table("stamp", &[(&piece.code, &grids)], found);
                self.first.push(piece);
            }
        }
    }

    fn propose(&mut self, program: Code, price: f64, found: &mut Found) {
        if program.nats + price < self.best + MARGIN && self.proposed.insert(program.term.clone()) {
            self.best = self.best.min(program.nats + price);
            found.programs.push(program.term);
        }
    }
}
