//! Values of a domain's own Rust types, which the heap holds whole.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Heap, Machine, Native, Value};
use crate::{Json, Type, fingerprint};

/// A Rust type that programs pass around without looking into it.
pub trait Opaque: Any + Eq + Hash + Send + Sync + Sized {
    /// The name of its type in the language.
    const NAME: &str;

    /// How its values are written in tasks. Without this they only pass between primitives.
    const JSON: Option<JsonForm<Self>> = None;

    /// The value's memory, in bytes.
    fn bytes(&self) -> usize;
}

/// How the values of an [`Opaque`] type are read from JSON and written to it.
pub struct JsonForm<T> {
    /// Gives the value, or says what is wrong with the JSON.
    pub read: fn(&Json) -> Result<T, String>,
    /// The inverse of `read`.
    pub write: fn(&T) -> Json,
}

impl<T: Serialize + DeserializeOwned> JsonForm<T> {
    /// The form that serde gives the type.
    pub const SERDE: Self = Self {
        read: |json| T::deserialize(json).map_err(|error| error.to_string()),
        write: |value| serde_json::to_value(value).unwrap_or_default(),
    };
}

/// The [`JsonForm`] of some opaque type, with the Rust type erased.
#[derive(Clone, Copy, Debug)]
pub struct DataType {
    pub(crate) name: &'static str,
    pub(super) read: fn(&Json, &mut Heap) -> Result<Value, String>,
    pub(super) write: fn(Value, &Heap) -> Option<Json>,
}

impl DataType {
    pub(super) fn of<T: Opaque>() -> Option<Self> {
        T::JSON.map(|_| Self {
            name: T::NAME,
            read: |json, heap| {
                let form = T::JSON.expect("it has a JSON form");
                Ok(heap.hold(Arc::new((form.read)(json)?)))
            },
            write: |value, heap| Some((T::JSON?.write)(&*heap.get::<T>(value)?)),
        })
    }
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
        let hash = fingerprint(&*value);
        let equals = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<T>() == b.downcast_ref::<T>();
        let bytes = value.bytes() + 2 * size_of::<Held>();
        self.push_held(hash, Held { cell: self.cells(), bytes, value, equals })
    }

    /// The `T` that [`Self::hold`] stored as `value`, if it is one.
    #[inline]
    pub fn get<T: Opaque>(&self, value: Value) -> Option<Arc<T>> {
        self.held(value)?.value.clone().downcast().ok()
    }
}

impl<T: Opaque> Native for Arc<T> {
    fn ty() -> Type {
        Type::named(T::NAME, Vec::new())
    }

    fn data_type() -> Option<DataType> {
        DataType::of::<T>()
    }

    fn from_value(value: Value, heap: &Heap) -> Self {
        heap.get(value).expect("programs are well typed")
    }

    fn into_value(self, machine: &mut Machine<'_>) -> Value {
        machine.heap.hold(self)
    }
}
