//! Running rules, and parts of them, on row after row.

use dreamcoder_language::eval::{Limits, Native, Node};
use dreamcoder_language::{Library, Machine, Term};

/// The rows that one thread takes at a time.
pub const CHUNK: usize = 4_096;

/// Programs that take texts. Each is known by its position.
pub struct Programs(Vec<Term>);

pub struct Runner<'a> {
    machine: Machine<'a>,
    nodes: Vec<Node>,
}

impl Programs {
    /// The position of the rule itself, which is added first.
    pub const RULE: usize = 0;

    pub fn of(rule: &Term) -> Self {
        Self(vec![rule.clone()])
    }

    pub fn add(&mut self, program: Term) -> usize {
        self.0.push(program);
        self.0.len() - 1
    }

    pub fn runner<'a>(&self, library: &'a Library) -> Runner<'a> {
        let mut machine = Machine::new(library, Limits::GENEROUS);
        Runner { nodes: self.0.iter().map(|program| machine.compile(program)).collect(), machine }
    }
}

impl Runner<'_> {
    /// Runs the `program` at this position on `inputs`; `None` if it fails.
    pub fn run<T: Native>(&mut self, program: usize, inputs: &[impl AsRef<str>]) -> Option<T> {
        let cells = self.machine.heap.cells();
        let inputs: Vec<_> = inputs
            .iter()
            .map(|text| text.as_ref().to_owned().into_value(&mut self.machine))
            .collect();
        let result = self.machine.run(self.nodes[program], &inputs);
        let result = (!result.is_error()).then(|| T::from_value(result, &self.machine.heap));
        self.machine.heap.truncate(cells);
        result
    }
}
