//! Running protocols that pass messages.

use crate::figures::{Expectation, Worst};
use crate::schedule::Random;
use crate::{About, Result};
use std::sync::Arc;

/// What one election took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traffic {
    /// The messages sent.
    pub messages: u64,
    /// The rounds played.
    pub rounds: u64,
    /// Whether it was stopped at the cap, in which case `messages` is the cap.
    pub capped: bool,
}

/// A protocol that passes messages, at every size, with its types hidden.
pub trait Network: Send + Sync {
    /// The largest n.
    fn max_processes(&self) -> usize;

    /// Runs one election, of at most `cap` messages, and checks its outcome.
    fn run(&self, n: usize, cap: u64, random: &mut Random) -> Result<Traffic>;

    /// Refuses, saying why, if this many runs would not finish.
    fn check_sample(&self, n: usize, runs: u64) -> Result<()>;

    /// The exact mean and standard deviation of the messages.
    fn expect(&self, n: usize) -> Result<Expectation>;

    /// The most messages.
    fn worst(&self, n: usize) -> Result<Worst>;
}

pub(crate) fn builtin() -> Vec<(About, Arc<dyn Network>)> {
    Vec::new()
}
