//! One measured point of a study.

use crate::figures::{Estimate, Expectation, Worst};
use crate::schedule::Scheduler;

/// One row of `results.csv`. It holds all that a report needs, so reports need no catalog.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The protocol's name.
    pub protocol: String,
    /// The number of processes.
    pub n: usize,
    /// The fairness bound. Protocols that pass messages have none.
    pub b: Option<u64>,
    /// The scheduler. Protocols that pass messages have `Worst`, and `Uniform` for sampled runs.
    pub scheduler: Scheduler,
    /// `steps` or `messages`.
    pub unit: String,
    /// The s in the cost s·t_b.
    pub switches: Option<u64>,
    /// The worst case, in the row of the `worst` scheduler.
    pub worst: Option<Worst>,
    /// The sample, in the other rows.
    pub estimate: Option<Estimate>,
    /// The exact mean beside the sample, where it could be computed.
    pub expectation: Option<Expectation>,
    /// The paper's formula at this point.
    pub formula: Option<f64>,
    /// The paper's lower bound at this point.
    pub lower_bound: Option<f64>,
}
