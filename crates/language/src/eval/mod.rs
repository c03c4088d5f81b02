//! Running programs: values, primitives and the machine that evaluates terms.

mod code;
mod hole;
mod json;
mod machine;
mod memo;
mod native;
mod operation;
mod primitive;
mod value;

pub use code::{CodeMark, Node};
pub use hole::Hole;
pub use json::{Mismatch, is_data};
pub use machine::{Environment, Limits, Machine};
pub use native::{Function, Native};
pub use operation::LANES;
pub use primitive::{Inverse, Primitive, Wanted};
pub use value::{Heap, Value};
