//! The wake phase: finding the programs ρ that maximise P[task | ρ] P[ρ | library].
//!
//! A [`Domain`] lists its [`Synthesizer`]s in a [`Portfolio`]. Each proposes programs through a
//! [`SearchContext`], and the [`Verifier`] alone accepts them: it runs each on every example, and
//! scores it by the likelihood and the exact prior.
//!
//! The standard synthesizers are [`Bidirectional`], [`BottomUp`] and [`TopDown`]. A domain's own can
//! build on the same parts: the [`bank`], [`Costs`], [`concatenation`] and [`decision_list`].

pub mod bank;
mod bidirectional;
mod bottom_up;
pub mod concatenation;
mod context;
mod costs;
pub mod decision_list;
mod domain;
mod fit;
mod meter;
mod portfolio;
mod searcher;
mod top_down;
mod verifier;
mod witness;

pub use bidirectional::Bidirectional;
pub use bottom_up::BottomUp;
pub use context::{Expression, SearchContext, Synthesizer};
pub use costs::{Code, Costs};
pub use domain::{Domain, MAX_FEATURES, Picture, Tuning};
pub use fit::{Clip, Fitter};
pub use meter::Meter;
pub use portfolio::{Guidance, Portfolio, StoppingRule};
pub use searcher::{Budget, Failure, Outcome, Searcher, Strategy, Used};
pub use top_down::{Sweep, TopDown, enumerate};
pub use verifier::Verifier;
