//! Conclave's analyses, for any protocol written against `conclave-model`.
//!
//! Data flows one way. A [`Family`] gives a protocol at one size, as a transition [`system`].
//! [`explore`] turns that into a graph, and [`reduce`] finds the smallest graph that is still exact.
//! The analyses read the graph, and each of their runs is a [`witness`] that the real protocol replays.

mod components;
mod error;
pub mod expect;
pub mod explore;
mod family;
pub mod figures;
mod interner;
mod limits;
mod progress;
pub mod reduce;
mod run;
pub mod sample;
pub mod schedule;
pub mod system;
pub mod verify;
pub mod witness;
pub mod worst;

pub use error::{Error, Result};
pub use family::Family;
pub use limits::Limits;
pub use progress::{Progress, Silent};
