//! Runs the programs whose shapes cannot be derived from their pieces, and caches the shapes.

use std::rc::Rc;

use crate::drawing::{Canvas, Figure, Target};
use dreamcoder_language::{Machine, Term, Value};
use foldhash::HashMap;

use super::poses::{key, mix};
use super::shape::Shape;
use dreamcoder_search::bank::Bank;

const RUN_WORK: usize = 300;
const MARK_WORK: usize = 40;
/// The work of compiling one leaf of a term.
const LEAF_WORK: usize = 150;
/// The work of searching for placements, per part of the target.
const MISFIT_WORK: usize = 30;
const KNOWN_BYTES: usize = 48;

pub struct Tracer<'a> {
    pub bank: Bank<'a>,
    pub canvas: &'a dyn Canvas,
    pub target: &'a dyn Target,
    /// Cached shapes by the hash of their marks; `None` for marks that fit nowhere.
    shapes: HashMap<u64, Option<Rc<Shape>>>,
}

impl<'a> Tracer<'a> {
    pub fn new(bank: Bank<'a>, canvas: &'a dyn Canvas, target: &'a dyn Target) -> Self {
        Self { bank, canvas, target, shapes: HashMap::default() }
    }

    /// The figure that `production` draws on `arguments`, without its invisible marks.
    pub fn apply(&mut self, production: usize, arguments: &[Value]) -> Option<Figure> {
        self.trace(|machine| machine.apply(production, arguments))
    }

    /// The visible figure that `body` draws. Its only free variable is the continuation.
    pub fn run(&mut self, body: Term) -> Option<Figure> {
        self.bank.charge(0, LEAF_WORK * body.size());
        let program = body.under_lambdas(1);
        let mark = self.bank.machine.mark();
        let node = self.bank.machine.compile(&program);
        let figure = self.trace(|machine| machine.run(node, &[Value::EMPTY]));
        self.bank.machine.release(mark);
        figure
    }

    /// The shape of `figure`, if it fits the target.
    pub fn shape(&mut self, Figure { marks, .. }: &Figure) -> Option<Rc<Shape>> {
        let hash = marks.iter().fold(0, |hash, &mark| mix(hash, key(mark, [1e-6; 4])));
        let find = || {
            let shape = Shape::new(self.target.place(marks));
            let placements = shape.as_ref().map_or(0, |shape| shape.placements.len());
            let work =
                MISFIT_WORK * self.target.parts() + placements * (200 + MARK_WORK * marks.len());
            self.bank.charge(0, work);
            self.bank.overhead += KNOWN_BYTES + shape.as_ref().map_or(0, Shape::bytes);
            shape.map(Rc::new)
        };
        self.shapes.entry(hash).or_insert_with(find).clone()
    }

    pub fn shape_of(&mut self, body: Term) -> Option<Rc<Shape>> {
        let figure = self.run(body)?;
        self.shape(&figure)
    }

    fn trace(&mut self, run: impl FnOnce(&mut Machine<'_>) -> Value) -> Option<Figure> {
        let machine = &mut self.bank.machine;
        let cells = machine.heap.cells();
        let commands = run(machine);
        let mut figure = self.canvas.trace(&mut machine.heap.elements(commands));
        machine.heap.truncate(cells);
        self.bank.charge(1, RUN_WORK + MARK_WORK * figure.marks.len());
        figure.marks.retain(|mark| self.canvas.is_visible(mark));
        let end = figure.end.position.iter().chain(&figure.end.heading);
        (!commands.is_error() && end.sum::<f64>().is_finite()).then_some(figure)
    }
}
