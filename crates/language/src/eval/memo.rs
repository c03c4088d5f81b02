//! A cache of the results of costly functions, so that a slow primitive or a loop in an invention
//! runs once per input.

use super::value::mix;
use super::{Heap, Value};

const SLOTS: usize = 1 << 16;

/// Direct mapped: a new result evicts the one in its slot.
#[derive(Default)]
pub(super) struct Memo {
    slots: Vec<(u64, Value)>,
    /// How many heap cells remembered lists may keep alive.
    cells: usize,
}

impl Memo {
    pub fn new(cells: usize) -> Self {
        Self { slots: vec![(0, Value::ERROR); SLOTS], cells }
    }

    #[inline]
    pub fn key(function: u64, arguments: &[Value]) -> u64 {
        arguments.iter().fold(function, |key, argument| mix(argument.identity(), key))
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Value> {
        let (known, result) = self.slots[key as usize % SLOTS];
        (known == key).then_some(result)
    }

    pub fn insert(&mut self, key: u64, result: Value, heap: &mut Heap) {
        if !result.is_list() || heap.retained < self.cells {
            heap.pin(result);
            self.slots[key as usize % SLOTS] = (key, result);
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}
