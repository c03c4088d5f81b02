//! Programs as rows of calls, each of which takes the rest as an argument.

use std::rc::Rc;

use crate::drawing::Pose;
use dreamcoder_language::Term;
use smallvec::SmallVec;

/// A production with all its arguments but the rest, and but its body if it takes one.
pub struct Template {
    pub head: Term,
    /// The arguments. The rest and the body have `$0` in their places.
    pub terms: Vec<Term>,
    pub rest: usize,
    /// The position of the body, and how many variables it binds.
    pub body: Option<(usize, usize)>,
    /// In nats under the prior, with the variable that ends the body.
    pub cost: f64,
}

struct RouteCall {
    head: Term,
    arguments: Vec<Term>,
    rest: usize,
    cost: f64,
    end: Pose,
}

/// Calls one after another. The default has none.
#[derive(Clone, Default)]
pub struct Route {
    calls: SmallVec<[Rc<RouteCall>; 4]>,
    /// In nats under the prior.
    pub cost: f64,
    pub end: Pose,
}

impl Template {
    /// The call, which is known to lead to `end`.
    pub fn call(self, end: Pose) -> Route {
        let Self { head, terms: arguments, rest, cost, .. } = self;
        Route::of(Rc::new(RouteCall { head, arguments, rest, cost, end }))
    }

    /// The call on `body`, which costs `cost`.
    pub fn around_term(&self, body: Term, cost: f64, end: Pose) -> Route {
        let mut arguments = self.terms.clone();
        if let Some((position, binds)) = self.body {
            arguments[position] = body.under_lambdas(binds);
        }
        let (head, cost) = (self.head.clone(), self.cost + cost);
        Route::of(Rc::new(RouteCall { head, arguments, rest: self.rest, cost, end }))
    }

    pub fn around(&self, body: &Route, end: Pose) -> Route {
        self.around_term(body.term(), body.cost, end)
    }
}

impl Route {
    pub fn then(&self, next: &Self) -> Self {
        let calls = self.calls.iter().chain(&next.calls).cloned().collect();
        Self { calls, cost: self.cost + next.cost, end: self.end.then(&next.end) }
    }

    /// The pose before each call.
    pub fn stations(&self) -> impl Iterator<Item = Pose> {
        let advance = |pose: &mut Pose, call: &Rc<RouteCall>| {
            Some(std::mem::replace(pose, pose.then(&call.end)))
        };
        self.calls.iter().scan(Pose::default(), advance)
    }

    /// The first `count` calls, and the others.
    pub fn split(&self, count: usize) -> [Self; 2] {
        let join = |route: Self, call: &Rc<RouteCall>| route.then(&Self::of(call.clone()));
        [&self.calls[..count], &self.calls[count..]]
            .map(|calls| calls.iter().fold(Self::default(), join))
    }

    /// With `$0` as the rest.
    pub fn term(&self) -> Term {
        self.calls.iter().rfold(Term::Variable(0), |rest, call| {
            let mut arguments = call.arguments.clone();
            arguments[call.rest] = rest;
            call.head.clone().apply(arguments)
        })
    }

    fn of(call: Rc<RouteCall>) -> Self {
        Self { cost: call.cost, end: call.end, calls: [call].into_iter().collect() }
    }
}
