//! One measured point of a study.

use super::Set;
use crate::figures::{Estimate, Expectation, Verdict, Worst};
use crate::schedule::Scheduler;
use std::fmt;

/// One row of `results.csv`. It holds all that a report needs, so reports need no catalog.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The protocol's name.
    pub protocol: String,
    /// Its parameters.
    pub set: Set,
    /// The number of processes.
    pub n: usize,
    /// The fairness bound, if there is one.
    pub b: Option<u64>,
    /// The scheduler.
    pub scheduler: Scheduler,
    /// What is counted, such as `steps` or `messages`.
    pub unit: String,
    /// The s in the cost s·t_b.
    pub switches: Option<u64>,
    /// The worst case, in the row of the `worst` scheduler.
    pub worst: Option<Worst>,
    /// The sample, in the other rows.
    pub estimate: Option<Estimate>,
    /// The mean number of rounds in that sample, beside a synchronous network's messages.
    pub rounds: Option<f64>,
    /// The exact mean: beside a sample, where it could be computed, and alone under `adversary` and `ally`.
    pub expectation: Option<Mean>,
    /// The paper's formula at this point.
    pub formula: Option<f64>,
    /// The paper's lower bound at this point.
    pub lower_bound: Option<f64>,
    /// Why the point has no worst case or sample, if it has none.
    pub failure: Option<Failure>,
    /// The settings on which the figures depend, such as `effort=10`.
    pub settings: String,
    /// A digest of how the protocol behaved when the point was measured.
    pub fingerprint: String,
}

/// An exact mean, as a row holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mean {
    /// The mean, which is infinite if it is unbounded.
    pub mean: f64,
    /// The standard deviation.
    pub sd: Option<f64>,
    /// The ends between which the true mean is proved to lie. Rows of format 1 have none.
    pub bounds: Option<(f64, f64)>,
    /// The mean number of rounds, beside a synchronous network's messages.
    pub rounds: Option<f64>,
}

impl Mean {
    pub(crate) const UNBOUNDED: Self = Self { mean: f64::INFINITY, sd: None, bounds: None, rounds: None };
}

impl From<Expectation> for Mean {
    fn from(Expectation { mean, sd, lower, upper }: Expectation) -> Self {
        Self { mean, sd, bounds: Some((lower, upper)), rounds: None }
    }
}

/// Why a point could not be measured.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Only its sample is beyond a limit. The row holds the exact mean, so it is still a result.
    Unsampled(String),
    /// It is beyond a limit.
    Limit(String),
    /// The protocol is at fault.
    Misbehaved(String),
}

impl Failure {
    /// The cause, in words.
    pub fn why(&self) -> &str {
        let (Self::Unsampled(why) | Self::Limit(why) | Self::Misbehaved(why)) = self;
        why
    }
}

/// What a [`Record`] is about. Rows stand in this type's order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    /// The protocol's name.
    pub protocol: String,
    /// Its parameters.
    pub set: Set,
    /// The number of processes.
    pub n: usize,
    /// The fairness bound, if there is one.
    pub b: Option<u64>,
    /// The scheduler.
    pub scheduler: Scheduler,
    /// What is counted.
    pub unit: String,
}

impl fmt::Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let bound = self.b.map_or(String::new(), |b| format!(", b = {b}"));
        let unit = if self.unit == usual_unit(self.b) { String::new() } else { format!(", {}", self.unit) };
        write!(
            out,
            "{} at n = {}{bound} ({}{unit})",
            self.set.after(&self.protocol),
            self.n,
            self.scheduler.name()
        )
    }
}

fn usual_unit(b: Option<u64>) -> &'static str {
    if b.is_some() { "steps" } else { "messages" }
}

impl Record {
    /// A row with no figures yet. It counts steps if there is a `b`, and messages otherwise.
    pub fn new(protocol: &str, n: usize, b: Option<u64>, scheduler: Scheduler) -> Self {
        Self::at(Point {
            protocol: protocol.into(),
            set: Set::default(),
            n,
            b,
            scheduler,
            unit: usual_unit(b).into(),
        })
    }

    /// A row about `point` with no figures yet.
    pub fn at(Point { protocol, set, n, b, scheduler, unit }: Point) -> Self {
        Self {
            protocol,
            set,
            n,
            b,
            scheduler,
            unit,
            rounds: None,
            switches: None,
            worst: None,
            estimate: None,
            expectation: None,
            formula: None,
            lower_bound: None,
            failure: None,
            settings: String::new(),
            fingerprint: String::new(),
        }
    }

    /// What the row is about.
    pub fn point(&self) -> Point {
        let (protocol, set, unit) = (self.protocol.clone(), self.set.clone(), self.unit.clone());
        Point { protocol, set, n: self.n, b: self.b, scheduler: self.scheduler, unit }
    }

    /// The cost of a run of this many `steps`.
    pub fn cost(&self, steps: u64) -> Option<u128> {
        Some(u128::from(self.switches?) * u128::from(steps))
    }

    /// Whether the paper's formula bounds the worst case.
    pub fn formula_verdict(&self) -> Option<Verdict> {
        Some(self.worst?.at_most(self.formula?))
    }

    /// Whether the worst case reaches the paper's lower bound.
    pub fn lower_bound_verdict(&self) -> Option<Verdict> {
        Some(self.worst?.at_least(self.lower_bound?))
    }
}
