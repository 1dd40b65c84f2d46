//! The lengths of many runs, and their statistics.

use super::interval::{Known, interval, moments};
use super::{Plan, Run, Sample};
use crate::figures::Estimate;
use crate::{Error, Limits, Result};
use rustc_hash::FxHashMap;

/// How often each length came. Its size follows the spread of the lengths, not the number of runs.
#[derive(Default)]
pub(super) struct Tally {
    counts: FxHashMap<u64, u64>,
    runs: u64,
    capped: u64,
    longest: Option<Run>,
}

impl Tally {
    pub(super) fn runs(&self) -> u64 {
        self.runs
    }

    /// Refuses to go on once the counts, and a sorted copy of them, take a quarter of the memory.
    pub(super) fn check(&self, limits: Limits) -> Result<()> {
        if (4 * 48 * self.counts.len()) as u64 <= limits.bytes().max(1 << 24) {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "{} runs have {} different lengths, which is all that {} MiB can keep for exact quantiles. Use fewer \
             runs or raise --memory.",
            self.runs,
            self.counts.len(),
            limits.memory
        )))
    }

    pub(super) fn add(&mut self, run: Run) {
        *self.counts.entry(run.length).or_default() += 1;
        self.runs += 1;
        self.capped += u64::from(run.capped);
        if self.longest.is_none_or(|longest| (run.capped, run.length) > (longest.capped, longest.length)) {
            self.longest = Some(run);
        }
    }

    /// The sample so far, which has at least one run.
    pub(super) fn sample(&self, plan: &Plan, known: &dyn Fn() -> Known) -> Sample {
        let mut lengths: Vec<_> = self.counts.iter().map(|(&length, &count)| (length, count)).collect();
        lengths.sort_unstable();
        let longest = self.longest.expect("there is a run");
        Sample { estimate: self.estimate(&lengths, plan, known), lengths, longest }
    }

    fn estimate(&self, lengths: &[(u64, u64)], plan: &Plan, known: &dyn Fn() -> Known) -> Estimate {
        let (&Plan { seed, confidence, .. }, (mean, sd)) = (plan, moments(lengths));
        Estimate {
            runs: self.runs,
            seed,
            capped: self.capped,
            mean,
            sd: (self.runs > 1).then_some(sd),
            confidence,
            interval: interval(lengths, confidence, known),
            min: lengths[0].0,
            median: quantile(lengths, self.runs, 50),
            p99: quantile(lengths, self.runs, 99),
            max: lengths[lengths.len() - 1].0,
        }
    }
}

/// The quantile that R calls type 7, which is also numpy's default.
fn quantile(lengths: &[(u64, u64)], runs: u64, percent: u64) -> f64 {
    let ranked = |rank: u64| {
        let mut passed = 0;
        let reached = lengths.iter().find(|(_, count)| {
            passed += count;
            passed > rank.min(runs - 1)
        });
        reached.expect("the counts add up to the runs").0
    };
    let (rank, part) = ((runs - 1) * percent / 100, (runs - 1) * percent % 100);
    let (below, above) = (ranked(rank), ranked(rank + 1));
    below as f64 + (above - below) as f64 * part as f64 / 100.0
}
