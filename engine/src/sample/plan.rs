//! What to sample, and the limits on it.

use crate::schedule::{Scheduler, check_bound};
use crate::system::{Facts, Given, Kind, Measure, Terms};
use crate::{Limits, Result, usage};
use std::ops::RangeInclusive;

/// The most runs in one sample.
pub const MAX_RUNS: u64 = 10_000_000_000;

/// The largest cap. Every length below it is exact as a JSON number.
const MAX_CAP: u64 = 1 << 53;

/// The confidence levels that a plan may have.
pub const CONFIDENCE_LEVELS: RangeInclusive<f64> = 0.5..=0.999_999;

/// When to stop sampling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Until {
    /// After this many runs.
    Runs(u64),
    /// Once the interval's half-width is at most this fraction of the mean.
    Precision(f64),
}

/// What to sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// Who acts next.
    pub scheduler: Scheduler,
    /// The fairness bound, which `uniform` and `round-robin` ignore.
    pub b: Option<u64>,
    /// What is counted. [`Measure::Steps`] stands for the default of any kind of protocol.
    pub measure: Measure,
    /// When to stop.
    pub until: Until,
    /// The seed from which every run follows.
    pub seed: u64,
    /// The confidence level of the interval, between 0 and 1.
    pub confidence: f64,
    /// The most steps, messages or interactions in one run. With `None`, a generous default applies,
    /// and the first run to reach it ends the sample.
    pub cap: Option<u64>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            scheduler: Scheduler::Uniform,
            b: None,
            measure: Measure::Steps,
            until: Until::Runs(1000),
            seed: 1,
            confidence: 0.95,
            cap: None,
        }
    }
}

impl Plan {
    /// Refuses runs, a precision, a confidence level or a cap out of range.
    pub fn check(&self) -> Result<()> {
        match (self.until, self.cap) {
            (Until::Runs(runs), _) if !(1..=MAX_RUNS).contains(&runs) => {
                Err(usage!("--runs {runs} is out of range. Use 1 to {MAX_RUNS}."))
            }
            (Until::Precision(share), _) if !(share > 0.0 && share < 1.0) => {
                Err(usage!("--precision must be above 0% and below 100%, such as 1%."))
            }
            _ if !CONFIDENCE_LEVELS.contains(&self.confidence) => {
                Err(usage!("--confidence must be from 50% to 99.9999%, such as 95%."))
            }
            (_, Some(cap)) if !(1..=MAX_CAP).contains(&cap) => {
                Err(usage!("--cap {cap} is out of range. Use 1 to {MAX_CAP}."))
            }
            _ => Ok(()),
        }
    }

    /// What it asks of each run of the protocol with these `facts`.
    pub(super) fn terms(&self, facts: &Facts, given: Given, limits: Limits) -> Result<Terms> {
        let (&Self { scheduler, b, .. }, &Facts { name, kind, n, .. }) = (self, facts);
        self.check()?;
        let is_shared = kind == Kind::SharedMemory;
        b.filter(|_| is_shared).map_or(Ok(()), |b| check_bound(n, b))?;
        match (scheduler, b) {
            (Scheduler::Worst, _) => {
                return Err(usage!("the worst case is not sampled. Use the `worst` command."));
            }
            (Scheduler::Bounded | Scheduler::RoundRobin, _) if !is_shared => {
                let scheduler = scheduler.name();
                return Err(usage!(
                    "`{scheduler}` needs a shared memory, and `{name}` has none. Use `uniform`."
                ));
            }
            (Scheduler::Bounded, None) => {
                return Err(usage!("--scheduler bounded needs a fairness bound. Add -b {n} or more."));
            }
            _ => {}
        }
        let measure = if self.measure == Measure::Steps { facts.measure(None)? } else { self.measure };
        if facts.measures().all(|(_, known)| known != measure) {
            return Err(usage!("`{name}` has no such measure. Take one from its `Facts::measure`."));
        }
        // Far above the n³·log n steps of a protocol that polls everybody about every bit.
        let generous = (n as u64).saturating_pow(3).saturating_mul(200).clamp(100_000_000, MAX_CAP);
        // One round may send n² messages, and coins may take very many rounds.
        let in_rounds = kind == Kind::Network && facts.counters.get(1) == Some(&"rounds");
        let rounds = || (100_000_000 * n.min(1000) as u64).max(1000 * (n as u64).pow(2));
        let generous = if in_rounds { rounds() } else { generous };
        let b = b.filter(|_| is_shared && scheduler.uses_bound());
        Ok(Terms { scheduler, b, measure, cap: self.cap.unwrap_or(generous), given, limits })
    }
}
