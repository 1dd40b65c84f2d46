//! What to sample, and the limits on it.

use crate::Result;
use crate::error::usage;
use crate::schedule::Scheduler;
use std::ops::RangeInclusive;

/// The most runs in one sample.
pub(crate) const MAX_RUNS: u64 = 10_000_000_000;

/// The largest cap. Every length below it is exact as a JSON number.
pub(super) const MAX_CAP: u64 = 1 << 53;

const CONFIDENCE_LEVELS: RangeInclusive<f64> = 0.5..=0.999_999;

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
    /// Who visits next. Protocols that pass messages ignore it.
    pub scheduler: Scheduler,
    /// The fairness bound, which only `bounded` uses.
    pub b: Option<u64>,
    /// When to stop.
    pub until: Until,
    /// The seed from which every run follows.
    pub seed: u64,
    /// The confidence level of the interval, between 0 and 1.
    pub confidence: f64,
    /// The most steps or messages in one run. With `None`, a generous default applies, and the
    /// first run to reach it ends the sample.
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
}

/// Reads a precision: `1%` or `0.01`. A bare `1` could be either, and is refused.
pub fn parse_precision(text: &str) -> Result<f64, String> {
    share(text).filter(|&share| share > 0.0 && share < 1.0).ok_or_else(|| {
        "write a percentage between 0% and 100% with its sign, such as 1%, or a fraction, such as 0.01".into()
    })
}

/// Reads a confidence level: `95%`, `95` or `0.95`.
pub fn parse_confidence(text: &str) -> Result<f64, String> {
    let readings = [share(text), share(&format!("{text}%"))];
    let level = readings.into_iter().flatten().find(|level| CONFIDENCE_LEVELS.contains(level));
    level.ok_or_else(|| "write a level from 50% to 99.9999%, such as 95% or 0.95".into())
}

fn share(text: &str) -> Option<f64> {
    match text.trim().strip_suffix('%') {
        // Shifting the point in the text makes 99.9% the very number that 0.999 is.
        Some(percent) => format!("{:}e-2", percent.trim().parse::<f64>().ok()?).parse().ok(),
        None => text.trim().parse().ok(),
    }
}
