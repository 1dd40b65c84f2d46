//! The one rule for the confidence interval of a mean, whatever is counted.
//!
//! Student's interval trusts the sample's spread. When most runs are alike, the mean hangs on the rare
//! others, of which the sample may have met too few or none. Such samples get Gaffke's bound, which allows
//! for one more run at the far end. On outcomes of 0 and 1 that is Clopper and Pearson's interval.

use crate::figures::Estimate;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Nearly all runs are alike if at most one in this many differs.
const RARE: u64 = 10;
/// With this many rare runs, the sample's own extremes may stand for ends that are not known.
pub(super) const ENOUGH_RARE: u64 = 50;
/// Student's interval is left as it is with this many runs for each unit of squared skewness.
const RUNS_PER_SKEW: f64 = 100.0;

/// What is proved about every run, sampled or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Known {
    /// No run counts less.
    pub least: Option<u64>,
    /// No run counts more.
    pub most: Option<u64>,
}

/// The interval of the mean, from each value that came, in rising order, and the number of its runs.
///
/// `known` is asked only if nearly all runs are alike. There is no interval for one run, nor if too few
/// runs differ and nothing bounds the longest.
pub fn interval(counts: &[(u64, u64)], confidence: f64, known: &dyn Fn() -> Known) -> Option<(f64, f64)> {
    let runs: u64 = counts.iter().map(|&(_, count)| count).sum();
    if runs < 2 {
        return None;
    }
    let (min, max, others) = (counts[0].0, counts[counts.len() - 1].0, unusual_runs(counts));
    let (mean, sd) = moments(counts);
    let deviations =
        |sign: f64| counts.iter().map(move |&(value, count)| (sign * (value as f64 - mean), count as f64));
    let (below, above) = if 2 * others < runs {
        let (least, most) = match (RARE * others <= runs).then(known) {
            None => (min, max),
            Some(Known { least, most }) if others < ENOUGH_RARE => (least.unwrap_or(0), most?),
            Some(Known { least, most }) => (least.unwrap_or(min), most.unwrap_or(max)),
        };
        let side = |sign: f64, end: u64| {
            gaffke(
                &deviations(sign).chain([(sign * (end as f64 - mean), 1.0)]).collect::<Vec<_>>(),
                confidence,
            )
        };
        (side(-1.0, least), side(1.0, most))
    } else {
        let (t, size) = (critical_value(confidence, runs - 1), runs as f64);
        let skew = deviations(1.0 / sd).map(|(x, count)| x * x * x * count).sum::<f64>() / size;
        // The first term of the Cornish–Fisher expansion, on the side of the long tail only.
        let is_skewed = size < RUNS_PER_SKEW * skew * skew;
        let shift = if is_skewed { skew * (2.0 * t * t + 1.0) * sd / (6.0 * size) } else { 0.0 };
        let half = t * sd / size.sqrt();
        (half - shift.min(0.0), half + shift.max(0.0))
    };
    Some(((mean - below).max(0.0), mean + above))
}

/// The runs that do not have the commonest value.
pub(super) fn unusual_runs(counts: &[(u64, u64)]) -> u64 {
    let each = || counts.iter().map(|&(_, count)| count);
    each().sum::<u64>() - each().max().unwrap_or(0)
}

/// The mean and the sample standard deviation, which for one run is not a number.
pub(super) fn moments(counts: &[(u64, u64)]) -> (f64, f64) {
    let (min, runs) = (counts[0].0, counts.iter().map(|&(_, count)| count).sum::<u64>() as f64);
    // Counting from the least value keeps constant samples exact, however large it is.
    let excess: u128 = counts.iter().map(|&(value, count)| u128::from(value - min) * u128::from(count)).sum();
    let excess = excess as f64 / runs;
    let square = |&(value, count): &(u64, u64)| {
        let deviation = (value - min) as f64 - excess;
        deviation * deviation * count as f64
    };
    (min as f64 + excess, (counts.iter().map(square).sum::<f64>() / (runs - 1.0)).sqrt())
}

/// The interval of `estimate`, widened so that `among` such intervals all hold together at its level.
///
/// This is Bonferroni's rule. What an interval has beyond Student's comes from skew or from rare runs, and
/// grows at most with the square of the critical value.
pub fn simultaneous(estimate: &Estimate, among: usize) -> Option<(f64, f64)> {
    // Release 0.1.0 stored intervals of no width, which say nothing.
    let (low, high) = estimate.interval.filter(|(low, high)| low < high && estimate.runs > 1)?;
    if among <= 1 {
        return Some((low, high));
    }
    let t = |confidence| critical_value(confidence, estimate.runs - 1);
    let (own, joint) = (t(estimate.confidence), t(1.0 - (1.0 - estimate.confidence) / among as f64));
    let (student, growth) = (own * estimate.sd? / (estimate.runs as f64).sqrt(), joint / own);
    let widened = |side: f64| growth * (side.min(student) + growth * (side - student).max(0.0));
    let (below, above) = (widened(estimate.mean - low), widened(high - estimate.mean));
    Some(((estimate.mean - below).max(0.0), estimate.mean + above))
}

/// The upper quantile of the mean of `points`, each a value and its count, under uniformly random weights.
///
/// That mean exceeds m when a sum of exponentials, each times a value less m, is positive. The chance of
/// this comes from the saddlepoint approximation, in Barndorff-Nielsen's form.
fn gaffke(points: &[(f64, f64)], confidence: f64) -> f64 {
    let sum = |term: &dyn Fn(f64) -> f64| points.iter().map(|&(x, count)| count * term(x)).sum::<f64>();
    let (centre, top) = (sum(&|x| x) / sum(&|_| 1.0), points.iter().fold(0.0, |top, point| point.0.max(top)));
    if top <= centre {
        return top;
    }
    let z = Normal::standard().inverse_cdf(0.5 + confidence / 2.0);
    let quantile = bisect(centre, top, |m| {
        let tilted = |tilt: f64, x: f64| (x - m) / (1.0 - tilt * (x - m));
        let tilt = bisect(0.0, 1.0 / (top - m), |tilt| sum(&|x| tilted(tilt, x)) > 0.0);
        let w = (2.0 * sum(&|x| (-tilt * (x - m)).ln_1p())).sqrt();
        let u = tilt * sum(&|x| tilted(tilt, x).powi(2)).sqrt();
        w + (u / w).ln() / w > z
    });
    // The last bits of logarithms differ between systems, and must not reach the output.
    format!("{:.5e}", quantile.max(0.0)).parse().map_or(top, |rounded: f64| rounded.min(top))
}

/// The least number from `low` to `high` that `is_past`.
fn bisect(mut low: f64, mut high: f64, is_past: impl Fn(f64) -> bool) -> f64 {
    while high - low > 1e-10 * high.abs().max(low.abs()) && high - low > f64::EPSILON.powi(2) {
        let middle = low.midpoint(high);
        *(if is_past(middle) { &mut high } else { &mut low }) = middle;
    }
    high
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
