//! Completing a column of a CSV file from the cells that are filled in.
//!
//! ```
//! use dreamcoder::fill::{self, Column, Dialect, Table};
//! use dreamcoder::{Effort, Resources};
//!
//! let file = "name,initials\nAda Byron,AB\nAlan Turing,AT\nGrace Hopper,\n";
//! let table = Table::new("people.csv", file.into(), "initials", &Dialect::default())?;
//! let column = Column::of(&table, &[])?;
//! let effort = Effort::Steps(1_000_000);
//! let filling = column.fill(&fill::shipped_model()?, effort, &Resources::default())?;
//!
//! let mut filled = Vec::new();
//! table.write(filling.cells(), &mut filled)?;
//! assert!(filled.ends_with(b"Grace Hopper,GH\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use dreamcoder_fill::{
    Column, Dialect, Doubt, FillError, Filling, Gap, Rule, Table, TableError, shipped_model,
};
