//! Running protocols that pass messages.
//!
//! [`of`] turns a [`MessageProtocol`] into the [`Network`] that commands measure.

mod chance;
mod election;
pub mod facts;
mod rounds;
pub mod scenario;
mod simulator;

pub(crate) use election::SAMPLE_BUDGET;
pub use simulator::Order;

use crate::figures::{Expectation, Worst};
use crate::schedule::Random;
use crate::{About, Error, Result};
use conclave_protocols::messages::{MessageProtocol, coin, commission};
use std::sync::Arc;

/// What one election took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traffic {
    /// The messages sent.
    pub messages: u64,
    /// The rounds played, if the protocol has any.
    pub rounds: Option<u64>,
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

/// The network that runs `protocol`, for [`Kind::Messages`](crate::Kind::Messages).
pub fn of(protocol: impl MessageProtocol) -> Arc<dyn Network> {
    Arc::new(election::Elections(protocol))
}

pub(crate) fn builtin() -> Vec<(About, Arc<dyn Network>)> {
    vec![
        (commission::ABOUT, of(commission::FirstElection)),
        (coin::REPEAT, of(coin::CoinFlips::Repeat)),
        (coin::KNOCKOUT, of(coin::CoinFlips::Knockout)),
    ]
}

/// The error for a protocol at fault. Runs of messages have no witness file.
fn misbehaved(what: String) -> Error {
    Error::Misbehaved { what, witness: None }
}
