//! Wrappers: calls with a body and no known role, such as inventions. They have to be run.

use crate::drawing::Pose;

use super::Composer;
use super::route::{Route, Template};
use super::sums::Sums;

/// How many wrappers are scanned for one that takes a given loop count as an argument.
const COUNTED: usize = 256;
const CHOOSING_WORK: usize = 60;

impl Composer<'_, '_> {
    /// Applies the likeliest wrappers to `body`, with and without a move before it.
    pub(super) fn wrap(&mut self, body: &Route) {
        let (wrappers, limit) =
            (self.wrappers.clone(), self.tracer.bank.meter.work() + self.effort.wrapping);
        let leads = self.moves.routes.iter().take(self.effort.starts).map(|lead| lead.cost);
        for (_, lead, wrapper) in Sums::new(leads, |at| wrappers.get(at).map(|wrapper| wrapper.0)) {
            self.tracer.bank.charge(0, CHOOSING_WORK);
            self.try_around(&wrappers[wrapper].1, &self.moves.routes[lead].then(body));
            if self.tracer.bank.meter.work() > limit || self.is_over() {
                break;
            }
        }
    }

    /// Applies the wrappers that take the number `count` to `body`, which repeats that often.
    pub(super) fn wrap_with_count(&mut self, body: &Route, count: usize) {
        let (wrappers, number) = (self.wrappers.clone(), self.catalogue.number(count).cloned());
        let templates = wrappers.iter().take(COUNTED).map(|wrapper| &wrapper.1);
        let counted =
            templates.filter(|template| number.iter().any(|n| template.terms.contains(n)));
        counted.take(self.effort.starts).for_each(|template| self.try_around(template, body));
    }

    /// Runs a call, and keeps it as an atom if it fits. `call` builds it from its end pose.
    pub(super) fn try_call(&mut self, call: impl Fn(Pose) -> Route) -> Option<()> {
        let figure = self.tracer.run(call(Pose::default()).term())?;
        let shape = self.tracer.shape(&figure)?;
        self.admit(shape, call(figure.end));
        Some(())
    }

    fn try_around(&mut self, template: &Template, body: &Route) {
        if template.cost + body.cost < self.solutions.bound() {
            self.try_call(|end| template.around(body, end));
        }
    }
}
