//! Values of a domain's own Rust types, which the heap holds whole.

use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use super::{Heap, Machine, Native, Value};
use crate::Type;

/// A Rust type that programs pass around without looking into it.
pub trait Opaque: Any + Eq + Hash + Send + Sync {
    /// The name of its type in the language.
    const NAME: &str;

    /// The memory that it takes.
    fn bytes(&self) -> usize;
}

/// An [`Opaque`] of any type, on the heap.
pub(super) struct Held {
    /// The cell that stands for it.
    pub cell: usize,
    pub bytes: usize,
    value: Arc<dyn Any + Send + Sync>,
    equals: fn(&dyn Any, &dyn Any) -> bool,
}

impl Held {
    pub fn equals(&self, other: &Self) -> bool {
        (self.equals)(&*self.value, &*other.value)
    }
}

impl Heap {
    /// Keeps `value` until the heap is truncated to before it.
    pub fn hold<T: Opaque>(&mut self, value: Arc<T>) -> Value {
        let hash = foldhash::quality::FixedState::default().hash_one(&*value);
        let equals = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<T>() == b.downcast_ref::<T>();
        let bytes = value.bytes() + 2 * size_of::<Held>();
        self.push_held(hash, Held { cell: self.cells(), bytes, value, equals })
    }

    /// What [`Self::hold`] made `value` of, if that was a `T`.
    #[inline]
    pub fn get<T: Opaque>(&self, value: Value) -> Option<Arc<T>> {
        self.held(value)?.value.clone().downcast().ok()
    }
}

impl<T: Opaque> Native for Arc<T> {
    fn ty() -> Type {
        Type::named(T::NAME, Vec::new())
    }

    fn from_value(value: Value, heap: &Heap) -> Self {
        heap.get(value).expect("programs are well typed")
    }

    fn into_value(self, machine: &mut Machine<'_>) -> Value {
        machine.heap.hold(self)
    }
}
