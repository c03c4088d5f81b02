//! Loops whose bodies use the loop index, as in spirals and staircases.
//!
//! Such a body draws a different fragment in each iteration. So if a fragment contains a number n,
//! and its copy with n + 1 fits right after it, n is replaced by the index and the loop is run.

use std::cell::Cell;
use std::rc::Rc;

use dreamcoder_language::{Term, Type};

use super::exits::Exit;
use super::extend::PlacementSample;
use super::shape::Shape;
use super::{Composer, Fragment};

/// The values of n to try. An index passes through these, so larger ones would find the same loop.
const NUMBERS: std::ops::RangeInclusive<usize> = 1..=3;

/// A fragment with some occurrences of `number` raised by one.
pub struct Growth {
    number: usize,
    /// `None` if unknown, because the fragment fits only on top of other marks.
    shape: Option<Rc<Shape>>,
    /// How many more exits that lead to this shape will be tried.
    attempts: usize,
}

impl Composer<'_, '_> {
    pub(super) fn growths(&mut self, fragment: &Fragment) -> Vec<Growth> {
        let (body, mut growths) = (self.plainly(fragment).term(), Vec::<Growth>::new());
        let leans = !fragment.shape.tally.is_founded
            && fragment.prefix.cost == 0.0
            && self.tracer.shape_of(body.clone()).is_none();
        for number in NUMBERS.filter(|_| self.settings.counting) {
            let Some((old, new)) =
                self.catalogue.number(number).zip(self.catalogue.number(number + 1))
            else {
                continue;
            };
            for (grown, _) in replacements(&body, old, &|_| new.clone()) {
                let shape =
                    self.tracer.shape_of(grown).filter(|shape| shape.key != fragment.shape.key);
                growths.extend(shape.map(|shape| Growth {
                    number,
                    shape: Some(shape),
                    attempts: self.effort.starts,
                }));
            }
            growths.extend(leans.then_some(Growth {
                number,
                shape: None,
                attempts: 2 * self.effort.starts,
            }));
        }
        growths
    }

    /// Tries the indexed loops whose body is the fragment and `exit`, if `growth` fits at a pose of
    /// `sample`. Returns whether `growth` has attempts left for other exits.
    pub(super) fn count_up(
        &mut self,
        growth: &mut Growth,
        fragment: &Fragment,
        exit: &Exit,
        sample: &PlacementSample<'_>,
    ) -> bool {
        let fits = growth.shape.as_ref().is_none_or(|shape| sample.reaches(shape));
        let Some(number) = self.catalogue.number(growth.number).filter(|_| fits) else {
            return true;
        };
        let (route, saving) = (
            exit.route(fragment, self),
            self.catalogue.prices.code(number).cost
                - self.catalogue.prices.of_variable(&Type::int()),
        );
        for (body, uses) in replacements(&route.term(), number, &|depth| Term::Variable(depth + 1))
        {
            if !self.closed.insert((0, body.clone())) {
                continue;
            }
            self.tracer.bank.overhead += 100 * body.size();
            let (cost, loops) =
                (route.cost - saving * uses as f64, std::mem::take(&mut self.catalogue.loops));
            // If the loop does not fit at one count, it fits at no higher count.
            let mut longer = loops.iter().filter(|(count, _)| *count > growth.number.max(2));
            longer.try_for_each(|(_, template)| {
                self.try_call(|end| template.around_term(body.clone(), cost, end))
            });
            self.catalogue.loops = loops;
        }
        growth.attempts -= 1;
        growth.attempts > 0
    }
}

/// Copies of `term` with a subset of its `old` leaves replaced by `new(lambda depth)`, and the size
/// of each subset. Above three leaves, only singletons and the full set are tried, of the first 8.
fn replacements(term: &Term, old: &Term, new: &dyn Fn(u32) -> Term) -> Vec<(Term, usize)> {
    let choices: Vec<u32> = match term.count_leaves(|leaf, _| leaf == old).min(8) {
        few @ ..=3 => (1..1 << few).collect(),
        many => (0..many).map(|one| 1 << one).chain([(1 << many) - 1]).collect(),
    };
    let replace = |choice: u32| {
        let left = Cell::new(choice);
        let replaced = term.map_leaves(&|leaf, depth| {
            if leaf == old && left.replace(left.get() >> 1) & 1 == 1 {
                new(depth)
            } else {
                leaf.clone()
            }
        });
        (replaced, choice.count_ones() as usize)
    };
    choices.into_iter().map(replace).collect()
}
