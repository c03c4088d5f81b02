//! Writing whole programs, after RobustFill (Devlin et al., ICML 2017): a GRU starts from the
//! task's vector and emits heads, among those that the types allow. It is a baseline.

#[cfg(feature = "network")]
mod gru;
mod partial;

use dreamcoder_language::{Library, Term, Type};

use crate::example::TargetChoice;
use partial::PartialProgram;

pub use partial::tokens;

/// The choices that write `program`.
pub fn targets(program: &Term, request: &Type, library: &Library) -> Option<Vec<TargetChoice>> {
    let (mut partial, mut leaves) = (PartialProgram::new(library, request), Vec::new());
    program.for_each_leaf(&mut |leaf, _| leaves.push(leaf.clone()));
    let target = |leaf: &Term| {
        let ((slot, options), head) = (partial.options()?, partial.token(leaf)?);
        partial.write(head).filter(|()| options.contains(&head))?;
        let candidates = options.iter().map(|&token| token as u16).collect();
        Some(TargetChoice { slot, candidates, head, weight: 1.0 })
    };
    leaves.iter().map(target).collect()
}
