//! The machine: a library's compiled code, a heap, and fuel that bounds each evaluation.

mod interpret;

use smallvec::SmallVec;

use super::code::{Bytecode, Callee, CodeMark, Instruction};
use super::memo::Memo;
use super::operation::{Operation, select};
use super::{Heap, Node, Value};
use crate::eval::Hole;
use crate::{Deadline, Json, Library, Term};

/// What one evaluation may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Function calls and list elements visited.
    pub fuel: u64,
    /// The longest list that a primitive such as `range` may create.
    pub length: usize,
}

impl Limits {
    /// The limits for running a finished program.
    pub const GENEROUS: Self = Self { fuel: 1_000_000, length: usize::MAX };
}

/// The values of the variables in scope.
#[derive(Clone, Copy, Debug, Default)]
pub struct Environment(u32);

#[derive(Clone, Copy)]
struct VariableFrame {
    value: Value,
    outer: Environment,
}

/// Evaluates terms over one library, whose inventions it compiles once.
pub struct Machine<'a> {
    /// Where lists live.
    pub heap: Heap,
    /// The search's deadline, at which slow primitives [give up](Self::gives_up).
    pub deadline: Deadline,
    library: &'a Library,
    operations: Vec<&'a dyn Operation>,
    code: Bytecode,
    memo: Memo,
    frames: Vec<VariableFrame>,
    /// The frames below this outlive an evaluation.
    lasting_frames: usize,
    limits: Limits,
    fuel: i64,
    burnt: u64,
    depth: u32,
}

impl<'a> Machine<'a> {
    /// A machine that evaluates exactly.
    pub fn new(library: &'a Library, limits: Limits) -> Self {
        Self::build(library, limits, None, &|_| Json::Null)
    }

    /// A machine for searching, which memoises slow primitives and looping inventions, keeping up
    /// to `cells` heap cells alive. Keys are hashes ([`Value::identity`]), so a result can be
    /// wrong. `filling` gives the value of each hole.
    #[doc(hidden)]
    pub fn remembering(
        library: &'a Library,
        limits: Limits,
        cells: usize,
        filling: &dyn Fn(Hole) -> Json,
    ) -> Self {
        Self::build(library, limits, Some(cells), filling)
    }

    fn build(
        library: &'a Library,
        limits: Limits,
        memo_cells: Option<usize>,
        filling: &dyn Fn(Hole) -> Json,
    ) -> Self {
        let mut machine = Self {
            heap: Heap::of(library.primitives()),
            deadline: Deadline::default(),
            library,
            operations: library.primitives().map(|primitive| primitive.operation()).collect(),
            code: Bytecode::default(),
            memo: Memo::default(),
            frames: vec![VariableFrame { value: Value::ERROR, outer: Environment(0) }],
            lasting_frames: 1,
            limits,
            fuel: limits.fuel as i64,
            burnt: 0,
            depth: 0,
        };
        if let Some(cells) = memo_cells.filter(|_| machine.operations.iter().any(|o| o.remembers()))
        {
            machine.memo = Memo::new(cells);
        }
        for production in library.productions() {
            let arity = production.ty().arity();
            let callee = match production.term() {
                Term::Primitive(primitive) if primitive.is_conditional() => Callee::Conditional,
                Term::Primitive(primitive) if let Some(hole) = primitive.hole() => Callee::Hole {
                    arity,
                    filling: machine.heap.read(&filling(hole), &hole.ty()).unwrap_or(Value::ERROR),
                },
                Term::Primitive(primitive) if primitive.is_fixpoint() => Callee::Fixpoint,
                Term::Primitive(primitive) if arity == 0 => {
                    Callee::Constant(primitive.operation().apply(&mut machine, &[]))
                }
                Term::Primitive(_) => Callee::Primitive { arity },
                invention => {
                    let body = machine.compile(invention);
                    match memo_cells {
                        _ if arity == 0 && !production.ty().has_arrow() => {
                            Callee::Constant(machine.run(body, &[]))
                        }
                        Some(cells) if production.loops() && production.is_first_order() => {
                            if machine.memo.bytes() == 0 {
                                machine.memo = Memo::new(cells);
                            }
                            Callee::Remembered(body)
                        }
                        _ => Callee::Invention(body),
                    }
                }
            };
            machine.code.callees.push(callee);
        }
        machine
    }

    /// The library whose programs this machine runs.
    pub fn library(&self) -> &'a Library {
        self.library
    }

    /// Compiles `term` and keeps its code.
    pub fn compile(&mut self, term: &Term) -> Node {
        self.code.compile(term, self.library, &mut self.heap)
    }

    /// Compiles a call of the library's `production` on all its `arguments`.
    #[doc(hidden)]
    pub fn compile_call(&mut self, production: usize, arguments: &[Node]) -> Node {
        self.code.call(production, arguments)
    }

    /// Compiles `$index`.
    #[doc(hidden)]
    pub fn compile_variable(&mut self, index: u32) -> Node {
        self.code.push(Instruction::Variable(index))
    }

    /// Compiles a lambda around `body`.
    #[doc(hidden)]
    pub fn compile_lambda(&mut self, body: Node) -> Node {
        self.code.push(Instruction::Lambda(body))
    }

    /// The function of `arity` arguments that returns the list of them, whatever their types.
    /// Passing it as a callback shows what the callback is called on.
    #[doc(hidden)]
    pub fn recorder(&mut self, arity: usize) -> Value {
        self.function(arity, Instruction::Record(arity as u32))
    }

    /// The function of `arity` arguments that always gives `result`.
    #[doc(hidden)]
    pub fn constant_function(&mut self, arity: usize, result: Value) -> Value {
        self.function(arity, Instruction::Constant(result))
    }

    fn function(&mut self, arity: usize, body: Instruction) -> Value {
        let body = self.code.push(body);
        Self::closure(
            (1..arity).fold(body, |body, _| self.compile_lambda(body)),
            Environment::default(),
        )
    }

    /// Lends `work` the compiled `term`, then frees its code and the lists made meanwhile.
    pub fn with_compiled<T>(&mut self, term: &Term, work: impl FnOnce(&mut Self, Node) -> T) -> T {
        let mark = self.mark();
        let node = self.compile(term);
        let result = work(self, node);
        self.release(mark);
        result
    }

    /// The present extent of the code and the heap.
    #[doc(hidden)]
    pub fn mark(&self) -> (CodeMark, usize) {
        (self.code.mark(), self.heap.cells())
    }

    /// Frees the code and the lists made since a [`Self::mark`].
    #[doc(hidden)]
    pub fn release(&mut self, (code, cells): (CodeMark, usize)) {
        self.code.truncate(code);
        self.heap.truncate(cells);
    }

    /// Calls a closure with fresh fuel. Its environment must be empty or made by `environment`.
    #[inline]
    #[doc(hidden)]
    pub fn call_afresh(&mut self, function: Value, arguments: &[Value]) -> Value {
        self.refuel();
        self.call(function, arguments)
    }

    /// Evaluates a closed `program` on `inputs`, with fresh fuel.
    pub fn run(&mut self, program: Node, inputs: &[Value]) -> Value {
        self.refuel();
        let function = self.evaluate(program, Environment::default());
        if inputs.is_empty() { function } else { self.call(function, inputs) }
    }

    /// Extends `outer` with `values`, the last being `$0`. The result outlives evaluations.
    #[doc(hidden)]
    pub fn environment(&mut self, outer: Environment, values: &[Value]) -> Environment {
        self.frames.truncate(self.lasting_frames);
        let inner = values.iter().fold(outer, |outer, &value| self.bind(outer, value));
        self.lasting_frames = self.frames.len();
        inner
    }

    /// Applies the library's `production` row by row, each row with fresh fuel. All columns have
    /// the same length, a multiple of [`LANES`](super::LANES), of which the first `rows` matter.
    /// With `thorough` off, the first row to run out of fuel ends it. Returns whether it finished.
    #[doc(hidden)]
    pub fn apply_to_columns(
        &mut self,
        production: usize,
        arguments: &[&[Value]],
        results: &mut [Value],
        rows: usize,
        thorough: bool,
    ) -> bool {
        let callee = self.code.callees[production];
        match callee {
            Callee::Constant(value) => results[..rows].fill(value),
            Callee::Conditional => select(arguments, results),
            Callee::Primitive { .. } if !self.library.productions()[production].loops() => {
                self.operations[production].apply_to_columns(self, arguments, results);
            }
            _ => {
                let mut values: SmallVec<[Value; 8]> =
                    SmallVec::from_elem(Value::ERROR, arguments.len());
                for (row, result) in results[..rows].iter_mut().enumerate() {
                    values
                        .iter_mut()
                        .zip(arguments)
                        .for_each(|(value, column)| *value = column[row]);
                    *result = self.apply(production, &values);
                    if self.fuel < 0 && !thorough {
                        return false;
                    }
                }
            }
        }
        if rows < results.len() {
            results[rows..].fill(Value::ERROR);
        }
        true
    }

    /// Applies the library's `production` to all its `arguments`, with fresh fuel.
    #[inline]
    #[doc(hidden)]
    pub fn apply(&mut self, production: usize, arguments: &[Value]) -> Value {
        self.refuel();
        match self.code.callees[production] {
            Callee::Constant(value) => value,
            Callee::Conditional if arguments[0].is_error() => Value::ERROR,
            Callee::Conditional => arguments[if arguments[0].as_bool() { 1 } else { 2 }],
            Callee::Primitive { .. } | Callee::Fixpoint => {
                self.operate(production as u32, arguments)
            }
            Callee::Hole { filling, .. } => {
                self.operate(production as u32, &[&[filling], arguments].concat())
            }
            Callee::Invention(body) => self.run(body, arguments),
            Callee::Remembered(body) => self.recall(body, arguments),
        }
    }

    /// Takes `amount` from the fuel and says whether there was enough.
    /// A primitive that loops by itself must pay for each turn, and fail when it cannot.
    #[inline]
    pub fn spend(&mut self, amount: usize) -> bool {
        self.fuel -= amount.min(1 << 32) as i64;
        self.fuel >= 0
    }

    /// Whether the deadline has passed. A slow primitive should poll this, and fail if so.
    pub fn gives_up(&mut self) -> bool {
        self.deadline.has_passed()
    }

    /// Adds `amount` to the work done without spending fuel, so a slow primitive reports its cost.
    #[inline]
    #[doc(hidden)]
    pub fn charge(&mut self, amount: u64) {
        self.burnt += amount;
    }

    /// What one evaluation may use.
    #[inline]
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Whether the last evaluation ran out of fuel.
    pub fn is_exhausted(&self) -> bool {
        self.fuel < 0
    }

    /// All the fuel used so far: a measure of work that is the same on every computer.
    #[inline]
    #[doc(hidden)]
    pub fn burnt(&self) -> u64 {
        self.burnt + self.limits.fuel - self.fuel.max(0) as u64
    }

    /// The memory in use.
    #[inline]
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        let stacks = self.heap.bytes() + size_of_val(&self.frames[..]);
        stacks + self.code.bytes() + self.memo.bytes()
    }

    #[inline]
    pub(super) fn refuel(&mut self) {
        self.burnt = self.burnt();
        self.fuel = self.limits.fuel as i64;
        self.frames.truncate(self.lasting_frames);
    }
}
