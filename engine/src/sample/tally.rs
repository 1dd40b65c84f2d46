//! The lengths of many runs, and their statistics.

use super::{Plan, Run, Sample};
use crate::figures::Estimate;
use rustc_hash::FxHashMap;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// How often each length came. Its size follows the spread of the lengths, not the number of runs.
#[derive(Default)]
pub(super) struct Tally {
    counts: FxHashMap<u64, u64>,
    runs: u64,
    capped: u64,
    rounds: Option<u128>,
    longest: Option<Run>,
}

impl Tally {
    pub(super) fn runs(&self) -> u64 {
        self.runs
    }

    pub(super) fn add(&mut self, run: Run) {
        *self.counts.entry(run.length).or_default() += 1;
        self.runs += 1;
        self.capped += u64::from(run.capped);
        if let Some(rounds) = run.rounds {
            *self.rounds.get_or_insert(0) += u128::from(rounds);
        }
        if self.longest.is_none_or(|longest| (run.length, run.capped) > (longest.length, longest.capped)) {
            self.longest = Some(run);
        }
    }

    /// The sample so far, which has at least one run.
    pub(super) fn sample(&self, plan: &Plan) -> Sample {
        let mut lengths: Vec<_> = self.counts.iter().map(|(&length, &count)| (length, count)).collect();
        lengths.sort_unstable();
        let longest = self.longest.expect("there is a run");
        Sample { estimate: self.estimate(&lengths, plan.seed, plan.confidence), lengths, longest }
    }

    fn estimate(&self, lengths: &[(u64, u64)], seed: u64, confidence: f64) -> Estimate {
        let runs = self.runs as f64;
        let min = lengths[0].0;
        // Counting from the shortest run keeps constant samples exact, however long they are.
        let excess: u128 =
            lengths.iter().map(|&(length, count)| u128::from(length - min) * u128::from(count)).sum();
        let excess = excess as f64 / runs;
        let square = |&(length, count): &(u64, u64)| {
            let deviation = (length - min) as f64 - excess;
            deviation * deviation * count as f64
        };
        let sd = (self.runs > 1).then(|| (lengths.iter().map(square).sum::<f64>() / (runs - 1.0)).sqrt());
        let mean = min as f64 + excess;
        let half_width = sd.map(|sd| critical_value(confidence, self.runs - 1) * sd / runs.sqrt());
        Estimate {
            runs: self.runs,
            seed,
            capped: self.capped,
            mean,
            sd,
            confidence,
            interval: half_width.map(|half| ((mean - half).max(0.0), mean + half)),
            min,
            median: quantile(lengths, self.runs, 50),
            p99: quantile(lengths, self.runs, 99),
            max: lengths[lengths.len() - 1].0,
            rounds: self.rounds.map(|rounds| rounds as f64 / runs),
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

/// The two-sided critical value of Student's t.
pub fn critical_value(confidence: f64, freedom: u64) -> f64 {
    let (level, degrees) = (0.5 + confidence / 2.0, freedom as f64);
    // statrs loses accuracy, and then hangs, as the degrees of freedom grow.
    let value = if freedom > 10_000 {
        let z = Normal::standard().inverse_cdf(level);
        z + (z * z * z + z) / (4.0 * degrees)
    } else {
        StudentsT::new(0.0, 1.0, degrees).expect("the degrees of freedom are positive").inverse_cdf(level)
    };
    // The last bits of logarithms differ between systems, and must not reach the output.
    (value * 1e7).round() / 1e7
}
