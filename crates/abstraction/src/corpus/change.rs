//! Rewriting the corpus after its library has changed.

use std::sync::Arc;

use dreamcoder_language::Term;

use super::{CorpusInvention, IndexedCorpus, Written};
use crate::objective::{charged_leaves, contracted};
use crate::rewrite::Extraction;

/// Which programs and invention bodies to rewrite.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// Every term that can be made smaller.
    Any,
    /// Every term that this new invention makes smaller.
    Added(&'a Term),
    /// Every term that calls this removed invention.
    Removed(&'a Term),
}

impl IndexedCorpus<'_> {
    pub(super) fn rewritten(mut self, change: Change<'_>) -> Option<Self> {
        let mut extraction = self.rewriter.extraction();
        for position in 0..self.members.len() {
            let member = &self.members[position];
            if member.is_fixed
                || !change
                    .touches(&member.body, || extraction.body_size(member.body.plain, member.leaf))
            {
                continue;
            }
            let accept = |body: &Term| {
                let keeps_type = !matches!(&member.stand_in, Term::Invention(old) if body.infer().ok().as_ref() != Some(old.ty()));
                (keeps_type && !reaches(body, &member.stand_in, &self.members))
                    .then(|| charged_leaves(&contracted(body)))
            };
            let smallest = extraction.body(member.body.plain, member.leaf);
            if let Some((body, charged)) =
                change.choose(&member.body, smallest, &extraction, accept)?
            {
                (self.members[position].body, self.members[position].charged) = (body, charged);
            }
        }
        for program in &mut self.programs {
            let request = &self.problem.tasks[program.task].request;
            let accept = |term: &Term| {
                let Some(library) = &self.library else { return Some(None) };
                // A match is ill typed if a parameter matches equal terms of different types.
                let keeps_type = || term.infer_as(request).is_ok_and(|ty| ty == *request);
                let is_checked = program.derivation.is_some() && request.variables() == 0;
                let derivation = library.derive(term, request).map(Arc::new);
                (derivation.is_some() >= program.derivation.is_some()
                    && (is_checked || keeps_type()))
                .then_some(derivation)
            };
            if change.touches(&program.text, || extraction.size(program.text.plain)) {
                let smallest = extraction.form(program.text.plain);
                if let Some(changed) =
                    change.choose(&program.text, smallest, &extraction, accept)?
                {
                    (program.text, program.derivation) = changed;
                }
            } else if let Change::Removed(_) = change {
                // The productions after the removed one have moved.
                program.derivation = accept(&program.text.form)?;
            }
        }
        Some(self.scored())
    }
}

impl Change<'_> {
    fn touches(self, old: &Written, smallest_size: impl FnOnce() -> usize) -> bool {
        match self {
            Self::Removed(leaf) => old.form.mentions(leaf),
            _ => smallest_size() < old.size,
        }
    }

    /// `Some(Some(_))` is the replacement for `old` with the result of `accept`; `Some(None)` keeps
    /// `old`. `None` means that `old` calls a removed invention and no other form is accepted.
    fn choose<T>(
        self,
        old: &Written,
        smallest: Term,
        extraction: &Extraction<'_>,
        accept: impl Fn(&Term) -> Option<T>,
    ) -> Option<Option<(Written, T)>> {
        let take = |form: Term| {
            accept(&form)
                .map(|accepted| (Written { size: form.size(), form, plain: old.plain }, accepted))
        };
        match self {
            Self::Added(leaf) if !smallest.mentions(leaf) => Some(None),
            Self::Added(_) | Self::Any => Some(take(smallest)),
            Self::Removed(leaf) => {
                let take = |form: Term| if form.mentions(leaf) { None } else { take(form) };
                take(smallest).or_else(|| take(extraction.rewriter.term(old.plain))).map(Some)
            }
        }
    }
}

/// Whether `body` calls `target`, itself or through other members.
fn reaches(body: &Term, target: &Term, members: &[CorpusInvention]) -> bool {
    let (mut open, mut unseen): (_, Vec<_>) = (vec![body], members.iter().collect());
    while let Some(body) = open.pop() {
        if body.mentions(target) {
            return true;
        }
        open.extend(
            unseen
                .extract_if(.., |member| body.mentions(&member.stand_in))
                .map(|member| &member.body.form),
        );
    }
    false
}
