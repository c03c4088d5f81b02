//! The few most probable programs of a task.

use super::Grammar;
use crate::{Term, Type};

/// A program that fits a task.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The program.
    pub program: Term,
    /// ln P[program | library].
    pub log_prior: f64,
    /// ln P[task | program].
    pub log_likelihood: f64,
}

impl Solution {
    /// The log posterior, up to a constant of the task.
    pub fn log_joint(&self) -> f64 {
        self.log_prior + self.log_likelihood
    }
}

/// The solutions of one task, most probable first.
#[derive(Clone, Debug, PartialEq)]
pub struct Beam {
    request: Type,
    width: usize,
    solutions: Vec<Solution>,
}

impl Beam {
    /// How many solutions a beam keeps, unless it is made wider.
    pub const WIDTH: usize = 5;

    /// An empty beam for programs of type `request`.
    pub fn new(request: Type) -> Self {
        Self::with_width(request, Self::WIDTH)
    }

    /// An empty beam that keeps `width` solutions.
    pub fn with_width(request: Type, width: usize) -> Self {
        Self { request, width, solutions: Vec::new() }
    }

    /// How many solutions it keeps.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The type of the programs.
    pub fn request(&self) -> &Type {
        &self.request
    }

    /// The solutions, most probable first.
    pub fn solutions(&self) -> &[Solution] {
        &self.solutions
    }

    /// The most probable solution.
    pub fn best(&self) -> Option<&Solution> {
        self.solutions.first()
    }

    /// Scores `program` under `prior` and keeps it if it is new and among the best.
    /// Returns its rank if so. Of equally probable programs, the earlier ranks first.
    pub fn offer(&mut self, program: Term, log_likelihood: f64, prior: &Grammar) -> Option<usize> {
        if self.solutions.iter().any(|known| known.program == program) {
            return None;
        }
        let log_prior = prior.log_probability(&program, &self.request)?;
        let solution = Solution { program, log_prior, log_likelihood };
        // Sums of the same terms in another order differ in their last bits.
        let rank =
            self.solutions.partition_point(|known| known.log_joint() > solution.log_joint() - 1e-9);
        self.solutions.insert(rank, solution);
        self.solutions.truncate(self.width);
        (rank < self.width).then_some(rank)
    }

    /// A new beam with `change` applied to each program, rescored under `prior`.
    pub fn map(&self, prior: &Grammar, mut change: impl FnMut(&Term) -> Term) -> Self {
        let mut beam = Self::with_width(self.request.clone(), self.width);
        for solution in &self.solutions {
            beam.offer(change(&solution.program), solution.log_likelihood, prior);
        }
        beam
    }

    /// The beam of the solutions that `keep` accepts.
    pub fn filter(&self, keep: impl Fn(&Solution) -> bool) -> Self {
        let solutions = self.solutions.iter().filter(|solution| keep(solution)).cloned().collect();
        Self { request: self.request.clone(), width: self.width, solutions }
    }
}
