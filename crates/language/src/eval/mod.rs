//! Running programs: values, primitives and the machine that evaluates terms.

mod code;
mod foreign;
mod grid;
mod hole;
pub mod inverses;
mod json;
mod machine;
mod memo;
mod native;
mod opaque;
mod operation;
mod primitive;
mod value;

pub use code::{CodeMark, Node};
pub use foreign::{Datum, Form};
pub use grid::Grid;
pub use hole::{Hole, Tabulate};
pub use json::{Mismatch, is_data};
pub use machine::{Environment, Limits, Machine};
pub use native::{Function, Native};
pub use opaque::Opaque;
pub use operation::LANES;
pub use primitive::{Inverse, Primitive, Wanted};
pub use value::{Heap, Value};
