//! Every primitive of the original system, for programs that come from it.

use dreamcoder_language::Primitive;

/// The names and types of the primitives that no built-in domain runs.
const SYMBOLS: &[(&str, &str)] = &[
    ("fix2", "t0 -> t1 -> ((t0 -> t1 -> t2) -> t0 -> t1 -> t2) -> t2"),
    ("2 3 4 5 6 7 8 9 logo_IFTY", "int"),
    ("logo_ZL logo_epsL logo_UL", "tlength"),
    ("logo_ZA logo_epsA logo_UA", "tangle"),
    ("logo_MULL logo_DIVL", "tlength -> int -> tlength"),
    ("logo_MULA logo_DIVA", "tangle -> int -> tangle"),
    ("logo_ADDA logo_SUBA", "tangle -> tangle -> tangle"),
    ("logo_FWRT", "tlength -> tangle -> turtle -> turtle"),
    ("logo_forLoop", "int -> (int -> turtle -> turtle) -> turtle -> turtle"),
    ("logo_GETSET logo_PT", "(turtle -> turtle) -> turtle -> turtle"),
    ("1x3 3x1 reverseHand", "tower -> tower"),
    ("moveHand", "int -> tower -> tower"),
    ("tower_loopM", "int -> (int -> tower -> tower) -> tower -> tower"),
    ("tower_embed", "(tower -> tower) -> tower -> tower"),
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
    for primitive in crate::all().iter().flat_map(|domain| domain.primitives()).chain(symbols) {
        if !all.contains(&primitive) {
            all.push(primitive);
        }
    }
    all
}
