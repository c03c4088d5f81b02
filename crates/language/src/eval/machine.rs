//! The evaluator: call-by-need, bounded by fuel, with failure as a value.

use smallvec::SmallVec;

use super::code::{Callee, Code, Instruction, Operands};
use super::memo::Memo;
use super::operation::{Operation, select};
use super::{Heap, Node, Value};
use crate::{Library, Term};

/// Calls may nest this deep, which keeps any program within the native stack.
const MAX_DEPTH: u32 = 400;
const CLOSURE: u64 = 0b0011;
const THUNK: u64 = 0b1011;

/// What one evaluation may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Function calls and list elements visited.
    pub fuel: u64,
    /// The length of a list that a primitive makes up, as `range` does.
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
struct Frame {
    value: Value,
    outer: Environment,
}

/// Evaluates terms over one library, whose inventions it compiles once.
pub struct Machine<'a> {
    /// Where lists live.
    pub heap: Heap,
    library: &'a Library,
    operations: Vec<&'a dyn Operation>,
    code: Code,
    memo: Memo,
    frames: Vec<Frame>,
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
        Self::build(library, limits, None)
    }

    /// A machine for searching, which remembers the results of inventions that loop, keeping up to
    /// `cells` heap cells alive. It looks them up by [`Value::identity`], so it can be wrong.
    pub fn remembering(library: &'a Library, limits: Limits, cells: usize) -> Self {
        Self::build(library, limits, Some(cells))
    }

    fn build(library: &'a Library, limits: Limits, memo_cells: Option<usize>) -> Self {
        let mut machine = Self {
            heap: Heap::default(),
            library,
            operations: library.primitives().map(|primitive| primitive.operation()).collect(),
            code: Code::default(),
            memo: Memo::default(),
            frames: vec![Frame { value: Value::ERROR, outer: Environment(0) }],
            lasting_frames: 1,
            limits,
            fuel: limits.fuel as i64,
            burnt: 0,
            depth: 0,
        };
        for production in library.productions() {
            let arity = production.ty().arity();
            let callee = match production.term() {
                Term::Primitive(primitive) if primitive.is_conditional() => Callee::Conditional,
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

    /// Compiles `term` for good.
    pub fn compile(&mut self, term: &Term) -> Node {
        self.code.compile(term, self.library)
    }

    /// Compiles a call of the library's `production` on all its `arguments`.
    pub fn compile_call(&mut self, production: usize, arguments: &[Node]) -> Node {
        self.code.call(production, arguments)
    }

    /// Compiles `$index`.
    pub fn compile_variable(&mut self, index: u32) -> Node {
        self.code.push(Instruction::Variable(index))
    }

    /// Compiles a lambda around `body`.
    pub fn compile_lambda(&mut self, body: Node) -> Node {
        self.code.push(Instruction::Lambda(body))
    }

    /// The function of `arity` arguments that returns the list of them, whatever their types.
    /// Passing it as a callback shows what the callback is called on.
    pub fn recorder(&mut self, arity: usize) -> Value {
        self.function(arity, Instruction::Record(arity as u32))
    }

    /// The function of `arity` arguments that always gives `result`.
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
        let (code, cells) = (self.code.mark(), self.heap.cells());
        let node = self.compile(term);
        let result = work(self, node);
        self.code.truncate(code);
        self.heap.truncate(cells);
        result
    }

    /// Evaluates a closed `program` on `inputs`, with fresh fuel.
    pub fn run(&mut self, program: Node, inputs: &[Value]) -> Value {
        self.refuel();
        let function = self.evaluate(program, Environment::default());
        if inputs.is_empty() { function } else { self.call(function, inputs) }
    }

    /// A lasting environment: `outer` and then `values`, the last of which is `$0`.
    pub fn environment(&mut self, outer: Environment, values: &[Value]) -> Environment {
        self.frames.truncate(self.lasting_frames);
        let inner = values.iter().fold(outer, |outer, &value| self.bind(outer, value));
        self.lasting_frames = self.frames.len();
        inner
    }

    /// The function whose parameter is `$0` of `body`, with `environment` beyond it.
    #[inline]
    pub fn closure(body: Node, environment: Environment) -> Value {
        Self::pack(CLOSURE, body, environment)
    }

    /// Applies the library's `production` row by row, each row with fresh fuel. All columns have
    /// the same length, a multiple of [`LANES`](super::LANES), of which the first `rows` matter.
    /// With `thorough` off, the first row to run out of fuel ends it. Returns whether it finished.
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
    pub fn apply(&mut self, production: usize, arguments: &[Value]) -> Value {
        self.refuel();
        match self.code.callees[production] {
            Callee::Constant(value) => value,
            Callee::Conditional if arguments[0].is_error() => Value::ERROR,
            Callee::Conditional => arguments[if arguments[0].as_bool() { 1 } else { 2 }],
            Callee::Primitive { .. } => self.operate(production as u32, arguments),
            Callee::Invention(body) => self.run(body, arguments),
            Callee::Remembered(body) => self.recall(body, arguments),
        }
    }

    /// Calls a function value. This is how a higher-order primitive uses its argument.
    #[inline]
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Value {
        self.nested(|this| this.enter(function, arguments.len(), |_, position| arguments[position]))
    }

    /// Takes `amount` from the fuel and says whether there was enough.
    /// A primitive that loops by itself must pay for each turn, and fail when it cannot.
    #[inline]
    pub fn spend(&mut self, amount: usize) -> bool {
        self.fuel -= amount.min(1 << 32) as i64;
        self.fuel >= 0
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
    pub fn burnt(&self) -> u64 {
        self.burnt + self.limits.fuel - self.fuel.max(0) as u64
    }

    /// The memory in use.
    #[inline]
    pub fn bytes(&self) -> usize {
        let stacks = self.heap.cells() * Heap::CELL_BYTES + size_of_val(&self.frames[..]);
        stacks + self.code.bytes() + self.memo.bytes()
    }

    #[inline]
    pub(super) fn refuel(&mut self) {
        self.burnt = self.burnt();
        self.fuel = self.limits.fuel as i64;
        self.frames.truncate(self.lasting_frames);
    }

    /// Leaves are most nodes, and are worth handling without a call.
    #[inline(always)]
    fn evaluate(&mut self, node: Node, environment: Environment) -> Value {
        match self.code.instruction(node) {
            Instruction::Variable(index) => self.variable(index, environment),
            Instruction::Constant(value) => value,
            _ => self.evaluate_branch(node, environment),
        }
    }

    fn evaluate_branch(&mut self, node: Node, environment: Environment) -> Value {
        match self.code.instruction(node) {
            Instruction::Constant(_) | Instruction::Variable(_) => self.evaluate(node, environment),
            Instruction::Lambda(body) => Self::closure(body, environment),
            Instruction::If(condition, then, otherwise) => {
                let condition = self.evaluate(condition, environment);
                if condition.is_error() {
                    return Value::ERROR;
                }
                self.evaluate(if condition.as_bool() { then } else { otherwise }, environment)
            }
            Instruction::Unary(primitive, a) => {
                let a = self.evaluate(a, environment);
                self.operate(primitive, &[a])
            }
            Instruction::Binary(primitive, a, b) => {
                let arguments = [self.evaluate(a, environment), self.evaluate(b, environment)];
                self.operate(primitive, &arguments)
            }
            Instruction::Primitive(primitive, operands) => {
                self.with_operands(operands, environment, |this, values| {
                    this.operate(primitive, values)
                })
            }
            Instruction::Recall(body, operands) => {
                self.with_operands(operands, environment, |this, values| this.recall(body, values))
            }
            Instruction::Record(count) => self.record(count, environment),
            Instruction::Apply(function, operands) => {
                self.apply_lazily(function, operands, environment)
            }
        }
    }

    #[inline(never)]
    fn with_operands(
        &mut self,
        operands: Operands,
        environment: Environment,
        consume: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let mut values: SmallVec<[Value; 4]> = SmallVec::new();
        for position in operands.positions() {
            values.push(self.evaluate(self.code.operand(position), environment));
        }
        consume(self, &values)
    }

    #[inline(never)]
    fn apply_lazily(
        &mut self,
        function: Node,
        operands: Operands,
        environment: Environment,
    ) -> Value {
        let function = self.evaluate(function, environment);
        let positions = operands.positions();
        self.nested(|this| {
            this.enter(function, positions.len(), |this, offset| {
                this.delay(this.code.operand(positions.start + offset as u32), environment)
            })
        })
    }

    #[inline(never)]
    fn record(&mut self, count: u32, environment: Environment) -> Value {
        (0..count).fold(Value::EMPTY, |rest, index| {
            let value = self.variable(index, environment);
            self.heap.cons(value, rest)
        })
    }

    #[inline(always)]
    fn variable(&mut self, index: u32, environment: Environment) -> Value {
        let frame = self.frame(index, environment);
        let value = self.frames[frame].value;
        if value.0 & 0xF == THUNK { self.force(frame) } else { value }
    }

    #[inline(always)]
    fn operate(&mut self, primitive: u32, arguments: &[Value]) -> Value {
        if arguments.iter().any(|argument| argument.is_error()) {
            return Value::ERROR;
        }
        self.operations[primitive as usize].apply(self, arguments)
    }

    fn recall(&mut self, body: Node, arguments: &[Value]) -> Value {
        let key = Memo::key(body, arguments);
        if let Some(result) = self.memo.get(key) {
            return result;
        }
        let function = self.evaluate(body, Environment::default());
        let result = self.call(function, arguments);
        if self.fuel >= 0 {
            self.memo.insert(key, result, &mut self.heap);
        }
        result
    }

    /// Binds `count` arguments, one lambda each, and evaluates the body that this reaches.
    #[inline(always)]
    fn enter(
        &mut self,
        mut function: Value,
        count: usize,
        argument: impl Fn(&Self, usize) -> Value,
    ) -> Value {
        if !self.spend(1) {
            return Value::ERROR;
        }
        for position in 0..count {
            if function.0 & 0xF != CLOSURE {
                return Value::ERROR;
            }
            let (body, outer) = Self::unpack(function);
            let inner = self.bind(outer, argument(self, position));
            function = match self.code.instruction(body) {
                Instruction::Lambda(body) => Self::closure(body, inner),
                _ => self.evaluate(body, inner),
            };
        }
        function
    }

    /// The value of `node` if that takes no work, and otherwise a thunk for it.
    #[inline]
    fn delay(&self, node: Node, environment: Environment) -> Value {
        let value = match self.code.instruction(node) {
            Instruction::Constant(value) => value,
            Instruction::Lambda(body) => Self::closure(body, environment),
            Instruction::Variable(index) => self.frames[self.frame(index, environment)].value,
            _ => Value(THUNK),
        };
        if value.0 & 0xF == THUNK { Self::pack(THUNK, node, environment) } else { value }
    }

    #[inline(never)]
    fn force(&mut self, frame: usize) -> Value {
        let (node, environment) = Self::unpack(self.frames[frame].value);
        let value = self.nested(|this| this.evaluate_branch(node, environment));
        self.frames[frame].value = value;
        value
    }

    #[inline(always)]
    fn nested(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.depth == MAX_DEPTH {
            self.fuel = -1;
            return Value::ERROR;
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        value
    }

    #[inline]
    fn frame(&self, index: u32, environment: Environment) -> usize {
        (0..index).fold(environment.0 as usize, |frame, _| self.frames[frame].outer.0 as usize)
    }

    #[inline]
    fn bind(&mut self, outer: Environment, value: Value) -> Environment {
        self.frames.push(Frame { value, outer });
        Environment(self.frames.len() as u32 - 1)
    }

    #[inline]
    fn pack(tag: u64, node: Node, environment: Environment) -> Value {
        Value(u64::from(node.0) << 32 | u64::from(environment.0) << 4 | tag)
    }

    #[inline]
    fn unpack(value: Value) -> (Node, Environment) {
        (Node((value.0 >> 32) as u32), Environment(value.0 as u32 >> 4))
    }
}
