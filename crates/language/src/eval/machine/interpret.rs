//! The interpreter: call-by-need, with failure as a value.

use smallvec::SmallVec;

use super::{Environment, Machine, VariableFrame};
use crate::eval::code::{Bytecode, Instruction, Operands};
use crate::eval::memo::Memo;
use crate::eval::{Node, Value};

/// Calls may nest this deep, which keeps any program within the native stack.
const MAX_DEPTH: u32 = 1000;
/// As in DreamCoder, a recursive function fails after this many calls in total.
const MAX_RECURSIONS: i64 = 50;
const CLOSURE: u64 = 0b0011;
const THUNK: u64 = 0b1011;

impl Machine<'_> {
    /// The closure of `(lambda body)` over `environment`.
    #[inline]
    #[doc(hidden)]
    pub fn closure(body: Node, environment: Environment) -> Value {
        Self::pack(CLOSURE, body, environment)
    }

    /// Calls a function value. This is how a higher-order primitive uses its argument.
    #[inline]
    pub fn call(&mut self, function: Value, arguments: &[Value]) -> Value {
        self.nested(|this| this.enter(function, arguments.len(), |_, position| arguments[position]))
    }

    /// Leaves are most nodes, and are worth handling without a call.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, node: Node, environment: Environment) -> Value {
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
            Instruction::Recursion(body) => {
                let body = self.evaluate(body, environment);
                self.recursion(body)
            }
            Instruction::Recurse => self.recurse(environment),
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

    /// The function `self` for which `(self x)` is `(body self x)`.
    pub(in crate::eval) fn recursion(&mut self, body: Value) -> Value {
        let counter = self.bind(Environment::default(), Value::int(0));
        Self::closure(Bytecode::RECURSE, self.bind(counter, body))
    }

    #[inline(never)]
    fn recurse(&mut self, environment: Environment) -> Value {
        let own = self.frames[environment.0 as usize].outer;
        let VariableFrame { value: body, outer: counter } = self.frames[own.0 as usize];
        let calls = &mut self.frames[counter.0 as usize].value;
        if calls.as_int() == MAX_RECURSIONS {
            return Value::ERROR;
        }
        *calls = Value::int(calls.as_int() + 1);
        let arguments =
            [Self::closure(Bytecode::RECURSE, own), self.delay(Bytecode::INNERMOST, environment)];
        self.call(body, &arguments)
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
    pub(super) fn operate(&mut self, primitive: u32, arguments: &[Value]) -> Value {
        if arguments.iter().any(|argument| argument.is_error()) {
            return Value::ERROR;
        }
        self.operations[primitive as usize].apply(self, arguments)
    }

    pub(super) fn recall(&mut self, body: Node, arguments: &[Value]) -> Value {
        self.remember(Some(body.0.into()), arguments, |this| {
            let function = this.evaluate(body, Environment::default());
            this.call(function, arguments)
        })
    }

    /// Memoises `work`, which computes `function` on `arguments`. `None` bypasses the memo.
    #[inline]
    pub(in crate::eval) fn remember(
        &mut self,
        function: Option<u64>,
        arguments: &[Value],
        work: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let Some(function) = function.filter(|_| self.memo.bytes() > 0) else { return work(self) };
        let key = Memo::key(function, arguments);
        if let Some(result) = self.memo.get(key) {
            return result;
        }
        let result = work(self);
        // A partial application gives a closure, whose frames are soon freed: do not cache it.
        if self.fuel >= 0 && result.0 & 0xF != CLOSURE {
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
    pub(super) fn bind(&mut self, outer: Environment, value: Value) -> Environment {
        self.frames.push(VariableFrame { value, outer });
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
