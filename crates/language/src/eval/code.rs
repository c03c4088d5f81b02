//! Terms compiled to flat nodes, with every name resolved.

use smallvec::SmallVec;

use super::{Heap, Value};
use crate::{Library, Term};

/// A compiled term in a [`Machine`](super::Machine).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(pub(super) u32);

/// A run of [`Bytecode::operands`].
#[derive(Clone, Copy)]
pub(super) struct Operands {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Instruction {
    Constant(Value),
    Variable(u32),
    Lambda(Node),
    If(Node, Node, Node),
    /// A primitive, by its position in the library, on all its arguments.
    Unary(u32, Node),
    Binary(u32, Node, Node),
    Primitive(u32, Operands),
    /// Any function, on arguments that are evaluated when needed.
    Apply(Node, Operands),
    /// A closed function whose results are remembered.
    Recall(Node, Operands),
    /// The list of this many innermost variables, outermost first.
    Record(u32),
    /// The function that a fixpoint's body calls to recurse.
    Recursion(Node),
    /// The body of a `Recursion`. In scope: the call count, the fixpoint's body and the argument.
    Recurse,
}

/// How the library's productions are called.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    Constant(Value),
    Primitive { arity: usize },
    Conditional,
    Fixpoint,
    Hole { arity: usize, filling: Value },
    Invention(Node),
    Remembered(Node),
}

/// A point to which compiled code can be truncated.
#[derive(Clone, Copy)]
pub struct CodeMark(usize, usize);

pub(super) struct Bytecode {
    instructions: Vec<Instruction>,
    operands: Vec<Node>,
    pub callees: Vec<Callee>,
}

impl Default for Bytecode {
    fn default() -> Self {
        let instructions = vec![Instruction::Recurse, Instruction::Variable(0)];
        Self { instructions, operands: Vec::new(), callees: Vec::new() }
    }
}

impl Bytecode {
    pub const RECURSE: Node = Node(0);
    pub const INNERMOST: Node = Node(1);

    #[inline]
    pub fn instruction(&self, node: Node) -> Instruction {
        self.instructions[node.0 as usize]
    }

    #[inline]
    pub fn operand(&self, position: u32) -> Node {
        self.operands[position as usize]
    }

    pub fn push(&mut self, instruction: Instruction) -> Node {
        self.instructions.push(instruction);
        Node(self.instructions.len() as u32 - 1)
    }

    pub fn compile(&mut self, term: &Term, library: &Library, heap: &mut Heap) -> Node {
        let (head, arguments) = term.spine();
        let production = library.position(head).filter(|&known| known < self.callees.len());
        if let Term::Primitive(primitive) = head
            && let Some(missing @ 1..) = primitive.ty().arity().checked_sub(arguments.len())
        {
            let expanded = term.shift(missing as u32).on_variables(missing).under_lambdas(missing);
            return self.compile(&expanded, library, heap);
        }
        let arguments: SmallVec<[Node; 4]> =
            arguments.iter().map(|argument| self.compile(argument, library, heap)).collect();
        let function = match (production, head) {
            (Some(production), _) => return self.call(production, &arguments),
            (_, Term::Variable(index)) => self.push(Instruction::Variable(*index)),
            (_, Term::Invention(invention)) => self.compile(invention.body(), library, heap),
            (_, Term::Lambda(body)) => {
                let body = self.compile(body, library, heap);
                self.push(Instruction::Lambda(body))
            }
            (_, Term::Apply(..)) => self.compile(head, library, heap),
            (_, Term::Primitive(primitive)) => {
                if let Some((holder, value)) = primitive.literal()
                    && let Some(hole) = holder.hole()
                    && let Ok(value) = heap.read(value, &hole.ty())
                    && let Some(production) = library.position(&Term::Primitive(holder.clone()))
                {
                    return self.fill(production, holder.ty().arity(), value, &arguments);
                }
                // The primitive is not in this library.
                self.push(Instruction::Constant(Value::ERROR))
            }
        };
        self.apply(function, &arguments)
    }

    /// A call of a production; a primitive must get at least all its arguments.
    pub fn call(&mut self, production: usize, arguments: &[Node]) -> Node {
        let position = production as u32;
        let (instruction, taken) = match (self.callees[production], arguments) {
            (Callee::Constant(value), _) => (Instruction::Constant(value), 0),
            (Callee::Conditional, _) => {
                (Instruction::If(arguments[0], arguments[1], arguments[2]), 3)
            }
            (Callee::Hole { arity, filling }, _) => {
                return self.fill(production, arity, filling, arguments);
            }
            (Callee::Fixpoint, _) => {
                let recursion = self.push(Instruction::Recursion(arguments[1]));
                let operands = self.list(&arguments[..1]);
                (Instruction::Apply(recursion, operands), 2)
            }
            (Callee::Primitive { arity: 1 }, &[a, ..]) => (Instruction::Unary(position, a), 1),
            (Callee::Primitive { arity: 2 }, &[a, b, ..]) => {
                (Instruction::Binary(position, a, b), 2)
            }
            (Callee::Primitive { arity }, _) => {
                (Instruction::Primitive(position, self.list(&arguments[..arity])), arity)
            }
            (Callee::Invention(body), _) => return self.apply(body, arguments),
            (Callee::Remembered(body), _) => {
                (Instruction::Recall(body, self.list(arguments)), arguments.len())
            }
        };
        let call = self.push(instruction);
        self.apply(call, &arguments[taken..])
    }

    pub fn mark(&self) -> CodeMark {
        CodeMark(self.instructions.len(), self.operands.len())
    }

    pub fn truncate(&mut self, mark: CodeMark) {
        self.instructions.truncate(mark.0);
        self.operands.truncate(mark.1);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.instructions[..]) + size_of_val(&self.operands[..])
    }

    fn fill(&mut self, production: usize, arity: usize, value: Value, arguments: &[Node]) -> Node {
        let value = self.push(Instruction::Constant(value));
        let operands = self.list(&[&[value], &arguments[..arity]].concat());
        let call = self.push(Instruction::Primitive(production as u32, operands));
        self.apply(call, &arguments[arity..])
    }

    fn apply(&mut self, function: Node, arguments: &[Node]) -> Node {
        if arguments.is_empty() {
            return function;
        }
        let operands = self.list(arguments);
        self.push(Instruction::Apply(function, operands))
    }

    fn list(&mut self, nodes: &[Node]) -> Operands {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(nodes);
        Operands { start, end: self.operands.len() as u32 }
    }
}

impl Operands {
    pub fn positions(self) -> std::ops::Range<u32> {
        self.start..self.end
    }
}
