//! Routes: programs as sequences of calls, each taking its continuation (`rest`) as an argument.

use std::rc::Rc;

use crate::drawing::Pose;
use dreamcoder_language::Term;
use smallvec::SmallVec;

/// A production applied to its data, with the continuation and the body (if any) left open.
pub struct Template {
    pub head: Term,
    /// The arguments, with `$0` as a placeholder for the continuation and the body.
    pub terms: Vec<Term>,
    pub rest: usize,
    /// The position of the body, and how many variables it binds.
    pub body: Option<(usize, usize)>,
    /// The cost in nats under the prior, including the continuation variable that ends the body.
    pub cost: f64,
}

struct RouteCall {
    head: Term,
    arguments: Vec<Term>,
    rest: usize,
    cost: f64,
    end: Pose,
}

/// A sequence of calls. The default is empty.
#[derive(Clone, Default)]
pub struct Route {
    calls: SmallVec<[Rc<RouteCall>; 4]>,
    /// The cost in nats under the prior.
    pub cost: f64,
    pub end: Pose,
}

impl Template {
    /// The route of this one call, given the pose `end` at which it leaves the cursor.
    pub fn call(self, end: Pose) -> Route {
        let Self { head, terms: arguments, rest, cost, .. } = self;
        Route::of(Rc::new(RouteCall { head, arguments, rest, cost, end }))
    }

    /// The route of this call applied to `body`, where `cost` is the cost of `body`.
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

    pub fn split(&self, count: usize) -> [Self; 2] {
        let join = |route: Self, call: &Rc<RouteCall>| route.then(&Self::of(call.clone()));
        [&self.calls[..count], &self.calls[count..]]
            .map(|calls| calls.iter().fold(Self::default(), join))
    }

    /// The program, with `$0` as its continuation.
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
