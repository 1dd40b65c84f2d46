//! Random runs and their statistics.
#![allow(unused, missing_docs)]

use crate::figures::Estimate;
use crate::network::Network;
use crate::schedule::Scheduler;
use crate::{Family, Progress, Protocol, Result};

/// When to stop sampling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Until {
    /// After this many runs.
    Runs(u64),
    /// Once the interval's half-width is at most this fraction of the mean.
    Precision(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub scheduler: Scheduler,
    pub b: Option<u64>,
    pub until: Until,
    pub seed: u64,
    pub confidence: f64,
    /// The most steps or messages in one run. `None` takes the default.
    pub cap: Option<u64>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            scheduler: Scheduler::Uniform,
            b: None,
            until: Until::Runs(1000),
            seed: 1,
            confidence: 0.95,
            cap: None,
        }
    }
}

pub struct Sample {
    pub estimate: Estimate,
}

pub trait Sampled {}
impl<P: Protocol> Sampled for P {}

pub fn steps(family: &Family, n: usize, plan: &Plan, progress: &dyn Progress) -> Result<Sample> {
    todo!()
}

pub fn messages(
    name: &str,
    network: &dyn Network,
    n: usize,
    plan: &Plan,
    progress: &dyn Progress,
) -> Result<Sample> {
    todo!()
}
