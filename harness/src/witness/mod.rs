//! Runs that can be saved, and replayed through the real protocol.

mod fairness;
mod fields;
mod file;
mod grid;
mod machine;
mod player;
mod replay;

pub use crate::run::{Schedule, Shows, Witness};
pub use grid::{Cell, Column, Grid};
pub use machine::{Machine, Runnable};
pub use player::{Replay, Stretch};
pub use replay::{Watcher, replay, replay_watched};
