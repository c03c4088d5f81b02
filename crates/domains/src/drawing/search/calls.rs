//! Enumerates the catalogue's calls, and files them as atoms, cursor moves or wrappers.

use std::rc::Rc;

use super::Composer;
use super::atoms::Atoms;
use super::catalogue::CallForm;
use dreamcoder_search::bank::Item;

/// The cap on each list of calls: those without marks, those with marks, and wrappers.
pub const MAX_CALLS: usize = 20_000;

impl Composer<'_, '_> {
    /// Resumes enumerating the catalogue, until this round's budget for calls is spent.
    pub(super) fn try_more_calls(&mut self) {
        let limit = self.tracer.bank.meter.work() + self.effort.calling;
        while self.tracer.bank.meter.work() < limit
            && let Some((form, data, rank)) = self.catalogue.next()
        {
            for split in self.tracer.bank.splits(&form.views, data, data, false) {
                let mut tuples = self.tracer.bank.tuples(&form.views, &split);
                while let Some(data) = tuples.next(&self.tracer.bank) {
                    if self.is_over() {
                        return;
                    }
                    if form.body.is_none() {
                        self.try_plain_call(&form, data);
                    } else if self.settings.wrapping && self.wrappers.len() < MAX_CALLS {
                        let template = self.catalogue.template(&form, data, &self.tracer.bank);
                        Rc::make_mut(&mut self.wrappers).push((rank, Rc::new(template)));
                        self.tracer.bank.charge(0, 500);
                    } else {
                        break;
                    }
                }
            }
        }
    }

    fn try_plain_call(&mut self, form: &CallForm<'_>, data: &[Item]) -> Option<()> {
        let figure =
            self.tracer.apply(form.rule.production, &form.values(data, &self.tracer.bank))?;
        let (shape, kept) =
            (self.tracer.shape(&figure), &mut self.calls[usize::from(!figure.marks.is_empty())]);
        let is_kept = kept.len() < MAX_CALLS;
        let shape = shape.filter(|shape| !self.atoms.is_crowded(shape));
        (is_kept || shape.is_some()).then_some(())?;
        let call = self.catalogue.template(form, data, &self.tracer.bank).call(figure.end);
        self.tracer.bank.charge(0, 700);
        self.tracer.bank.overhead += Atoms::VARIANT_BYTES;
        kept.extend(is_kept.then(|| call.clone()));
        let (atom, _) = self.atoms.of(shape?);
        if self.atoms.offer(atom, call)
            && self.atoms.shape(atom).tally.coverage == self.tracer.target.parts()
        {
            self.enter(atom);
        }
        Some(())
    }
}
