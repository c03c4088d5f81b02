//! The holes `REAL`, `STRING` and `r_const`, counted as the original does: once per occurrence in
//! the text, also inside an invention, however often the program then uses the value.

use std::cell::Cell;

use crate::Term;

pub fn count(term: &Term) -> usize {
    let mut holes = 0;
    term.for_each_leaf(&mut |leaf, _| {
        holes += match leaf {
            Term::Invention(invention) if leaf.has_hole() => count(invention.body()),
            _ => leaf.has_hole().into(),
        }
    });
    holes
}

/// Abstracts the `holes` of `program` into parameters, which come before its inputs.
pub fn opened(program: &Term, holes: usize) -> Term {
    fn open(term: &Term, outer: u32, left: &Cell<u32>) -> Term {
        term.map_leaves(&|leaf, depth| match leaf {
            _ if !leaf.has_hole() => leaf.clone(),
            Term::Invention(invention) => open(invention.body(), outer + depth, left),
            _ => {
                left.set(left.get() - 1);
                Term::Variable(outer + depth + left.get())
            }
        })
    }
    match holes {
        0 => program.clone(),
        _ => open(program, 0, &Cell::new(holes as u32)).under_lambdas(holes),
    }
}
