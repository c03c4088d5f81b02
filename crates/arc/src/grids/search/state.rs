//! What the search knows of one task: the pieces so far, filed by what they may be used for.

use std::sync::Arc;

use dreamcoder_language::eval::Heap;
use dreamcoder_language::{Deadline, Term, Type, Value};
use dreamcoder_search::{Code, Costs};
use foldhash::HashSet;

use super::sets::CellSets;
use super::sizes::Sizes;
use super::{GridSearch, Proposals};
use crate::Grid;
use crate::grids::ops::tables;
use crate::grids::values::{Color, Field, GridType, Mask, Number};

/// A program that gives grids, and those on the examples and then on the test inputs.
#[derive(Clone)]
pub struct GridPiece {
    pub code: Code,
    pub grids: Vec<Arc<Grid>>,
}

impl GridPiece {
    pub fn column(&self) -> Vec<&Grid> {
        self.grids.iter().map(|grid| &**grid).collect()
    }
}

pub struct SearchState {
    pub settings: GridSearch,
    pub costs: Costs,
    pub outputs: Vec<Grid>,
    /// Whether each output has the size of its input.
    keeps_size: bool,
    pub sizes: Sizes,
    /// The pieces of another size, and how many of them have been resized to each predicted size.
    pub misfits: Vec<GridPiece>,
    pub resized: Vec<(Vec<[usize; 2]>, usize)>,
    pub colors: Vec<(Code, Vec<u8>)>,
    /// The first pieces of the right size.
    pub first: Vec<GridPiece>,
    pub sets: CellSets,
    /// The list with errors that gets furthest for its cost, with that worth.
    pub partial: Option<(f64, Term)>,
    /// The cost of the best program so far.
    pub best: f64,
    proposed: HashSet<Term>,
}

impl SearchState {
    /// For examples that are `pairs` of an input and an output.
    pub fn new(settings: GridSearch, costs: Costs, pairs: &[[Grid; 2]]) -> Self {
        let outputs: Vec<_> = pairs.iter().map(|pair| pair[1].clone()).collect();
        Self {
            settings,
            keeps_size: pairs.iter().all(|[input, output]| input.size() == output.size()),
            sizes: Sizes::new(&outputs),
            sets: CellSets::new(&outputs, &costs),
            costs,
            outputs,
            misfits: Vec::new(),
            resized: Vec::new(),
            colors: Vec::new(),
            first: Vec::new(),
            partial: None,
            best: f64::INFINITY,
            proposed: HashSet::default(),
        }
    }

    /// Takes a `piece`, whose `column` has its values on the examples and then on the test inputs.
    pub fn add(
        &mut self,
        piece: &Term,
        ty: &Type,
        column: &[Value],
        heap: &Heap,
        found: &mut Proposals,
    ) {
        let code = self.costs.code(piece);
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
            Some(Color::TYPE) if self.colors.len() < self.settings.max_kept => {
                self.colors.push((code, column.iter().map(|c| c.as_int() as u8).collect()))
            }
            Some(Grid::TYPE) => {
                let grids = column.iter().filter_map(|&grid| heap.get(grid)).collect();
                self.add_grids(GridPiece { code, grids }, found);
            }
            Some(Mask::TYPE) => {
                let masks: Vec<_> =
                    column.iter().filter_map(|&mask| heap.get::<Mask>(mask)).collect();
                let masks: Vec<_> = masks.iter().map(|mask| &mask.0).collect();
                if self.sets.fits(&masks) {
                    self.sets.add_mask(&code, &masks, found);
                }
            }
            Some(Field::TYPE) => {
                let fields: Vec<_> =
                    column.iter().filter_map(|&field| heap.get::<Field>(field)).collect();
                let fields: Vec<_> = fields.iter().map(|field| &field.0).collect();
                if self.sets.fits(&fields) {
                    self.sets.add_field(&code, &fields, &self.costs, found);
                    self.try_with_first("by_number", &code, &fields, 1, found);
                }
            }
            _ => {}
        }
    }

    /// Looks for programs that are made of several of the pieces so far, for about so much `work`.
    pub fn combine(&mut self, work: u64, deadline: &Deadline, found: &mut Proposals) {
        if !self.keeps_size && self.settings.resizing {
            self.resize(work / 2, deadline, found);
        }
        if self.settings.decision_lists {
            self.learn_lists(work, deadline, found);
        }
    }

    pub fn add_grids(&mut self, piece: GridPiece, found: &mut Proposals) {
        let grids = piece.column();
        if grids.iter().zip(&self.outputs).any(|(grid, output)| grid.size() != output.size()) {
            self.try_table("mosaic", &[(&piece.code, &grids)], found);
            if !self.keeps_size && self.misfits.len() < self.settings.max_kept {
                self.misfits.push(piece);
            }
            return;
        }
        if grids.iter().copied().zip(&self.outputs).all(|(grid, output)| grid == output) {
            return self.propose(piece.code, 0.0, found);
        }
        self.try_table("recolor", &[(&piece.code, &grids)], found);
        if self.sets.fits(&grids) {
            let partners = if self.first.len() < self.settings.first_pieces {
                self.settings.first_pieces
            } else {
                2
            };
            self.try_with_first("by_pair", &piece.code, &grids, partners, found);
            if self.sets.add_grids(&piece.code, &grids, &self.costs, found)
                && self.first.len() < self.settings.first_pieces
            {
                found.work += 100_000;
                self.try_table("stamp", &[(&piece.code, &grids)], found);
                self.first.push(piece);
            }
        }
    }

    pub fn propose(&mut self, program: Code, price: f64, found: &mut Proposals) {
        if program.cost + price < self.best + self.settings.margin
            && self.proposed.insert(program.term.clone())
        {
            self.best = self.best.min(program.cost + price);
            found.programs.push(program.term);
        }
    }
}
