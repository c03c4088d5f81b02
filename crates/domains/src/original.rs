//! Every primitive of the original system, for programs that come from it.

use dreamcoder_language::{Domain, Primitive};

use crate::Grids;

/// The names and types of the primitives that no built-in domain runs.
const SYMBOLS: &[(&str, &str)] = &[
    ("fix2", "t0 -> t1 -> ((t0 -> t1 -> t2) -> t0 -> t1 -> t2) -> t2"),
    ("input", "input -> grid"),
    ("object x_mirror rotate_cw rotate_ccw left_half", "grid -> grid"),
    ("move_down draw_line_down reflect_down", "grid -> grid"),
    ("overlay combine_grids_vertically", "grid -> grid -> grid"),
    ("objects", "grid -> list(grid)"),
    ("order", "int -> int -> int -> int -> int -> int -> list(int)"),
    ("arrange", "list(grid) -> list(int) -> list(grid)"),
    ("reassemble", "list(grid) -> output"),
];

/// The primitives of all the original's base languages. A name means the same in each.
pub fn primitives() -> Vec<Primitive> {
    let symbols = SYMBOLS.iter().flat_map(|(names, ty)| {
        names.split(' ').map(|name| Primitive::symbol(name, ty.parse().expect("a type")))
    });
    let mut all: Vec<Primitive> = Vec::new();
    let papers = crate::all().into_iter().filter(|domain| domain.name() != Grids.name());
    for primitive in papers.flat_map(|domain| domain.primitives()).chain(symbols) {
        if !all.contains(&primitive) {
            all.push(primitive);
        }
    }
    all
}
