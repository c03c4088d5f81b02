//! Running programs: values, primitives and the machine that evaluates terms.

mod code;
mod foreign;
mod hole;
pub mod inverses;
mod json;
mod lookup;
mod machine;
mod memo;
mod native;
mod opaque;
mod operation;
mod primitive;
mod value;

pub use code::{CodeMark, Node};
pub use foreign::{Datum, Form};
pub use hole::{Hole, Tabulate};
pub use json::Mismatch;
pub use machine::{Environment, Limits, Machine};
pub use native::{Function, Native};
pub use opaque::{DataType, JsonForm, Opaque};
pub use operation::LANES;
pub use primitive::{Inverse, Primitive, Wanted};
pub use value::{Heap, Value};

pub(crate) use json::count_values;
