//! Spreads runs over threads, and decides from the results alone when there are enough.

use super::interval::{ENOUGH_RARE, critical_value, unusual_runs};
use super::pace::Pace;
use super::tally::Tally;
use super::{MAX_RUNS, Run, Sample, Sampler, Until};
use crate::{Error, Progress, Result};
use rayon::prelude::*;
use std::cell::LazyCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most runs held at once.
const BATCH: u64 = 1 << 16;
/// A batch is cut into this many pieces for each thread, so that none waits long at its end.
const PIECES: u64 = 64;
/// The runs of a piece this small may be slow, so each is reported as it ends.
const SMALL_PIECE: u64 = 16;
/// Short runs make no report of their own, so the sample asks after so many whether it may go on.
const RUNS_A_LOOK: u64 = 8;
/// No precision is judged on fewer runs, since their standard deviation is too uncertain.
const FIRST_LOOK: u64 = 100;
/// If this many runs are all alike and give no precision, more are not expected to.
const LAST_LOOK: u64 = 10_000;

pub(super) fn sample(
    sampler: &Sampler,
    progress: &dyn Progress,
    each: &mut dyn FnMut(Run) -> Result<()>,
) -> Result<Sample> {
    let (plan, pace, mut tally) = (sampler.plan, Pace::new(progress), Tally::default());
    let known = LazyCell::new(&sampler.known);
    // A run that reaches the default cap is most likely endless, and so would the others be.
    let is_last = |run: &Run| run.capped && plan.cap.is_none();
    let mut target = if let Until::Runs(runs) = plan.until { runs } else { FIRST_LOOK };
    let mut expected = target;
    loop {
        pace.expect(expected);
        while tally.runs() < target {
            tally.check(sampler.terms.limits)?;
            let numbers = tally.runs() + 1..target.min(tally.runs() + BATCH) + 1;
            for (runs, error) in batch(sampler, numbers, &pace, &is_last) {
                for run in runs {
                    tally.add(run);
                    each(run)?;
                    if is_last(&run) {
                        return Ok(tally.sample(plan, &|| *known));
                    }
                }
                if let Some(error) = error {
                    return Err(sampler.explain(tally.runs() + 1, error, progress));
                }
            }
        }
        let sample = tally.sample(plan, &|| *known);
        let Until::Precision(precision) = plan.until else { return Ok(sample) };
        let Some(needed) = runs_needed(&sample, precision)? else { return Ok(sample) };
        // Growing by a tenth at least keeps the looks few, and by four at most keeps a bad guess cheap.
        target = needed.clamp(target + target / 10, 4 * target).min(MAX_RUNS);
        expected = needed.max(target);
    }
}

/// The runs in pieces, in order. They are complete up to the first error or last run.
fn batch(
    sampler: &Sampler,
    numbers: Range<u64>,
    pace: &Pace,
    is_last: &(dyn Fn(&Run) -> bool + Sync),
) -> Vec<(Vec<Run>, Option<Error>)> {
    let threads = rayon::current_num_threads() as u64;
    let size = (numbers.end - numbers.start).div_ceil(PIECES * threads);
    let (next, end) = (AtomicU64::new(numbers.start), AtomicU64::new(numbers.end));
    let work = |_| {
        let (mut simulator, mut pieces) = (None, Vec::new());
        while let first = next.fetch_add(size, Relaxed)
            && first < end.load(Relaxed)
        {
            let source = sampler.source.wait();
            let simulator =
                simulator.get_or_insert_with(|| source.simulator(sampler.protocol.as_ref(), &sampler.terms));
            let (mut runs, mut error) = (Vec::with_capacity(size as usize), None);
            for number in (first..first + size).take_while(|&number| number < end.load(Relaxed)) {
                let proceed =
                    if number == first || number % RUNS_A_LOOK == 0 { pace.proceed() } else { Ok(()) };
                match proceed.and_then(|()| sampler.make(simulator.as_mut(), number, pace)) {
                    Ok(run) => runs.push(run),
                    Err(fault) => error = Some(fault),
                }
                if error.is_some() || runs.last().is_some_and(is_last) {
                    end.fetch_min(number, Relaxed);
                }
                if size <= SMALL_PIECE {
                    pace.count(1);
                }
            }
            if size > SMALL_PIECE {
                pace.count(runs.len() as u64);
            }
            pieces.push((first, runs, error));
        }
        pieces
    };
    let mut pieces: Vec<_> = (0..threads).into_par_iter().flat_map_iter(work).collect();
    pieces.sort_unstable_by_key(|piece| piece.0);
    pieces.into_iter().map(|(_, runs, error)| (runs, error)).collect()
}

/// About how many runs reach `precision`, unless `sample` already does or no number would.
fn runs_needed(sample: &Sample, precision: f64) -> Result<Option<u64>> {
    let (estimate, unusual) = (&sample.estimate, unusual_runs(&sample.lengths));
    let (runs, wanted) = (estimate.runs as f64, precision * estimate.mean);
    let needed = match estimate.margin() {
        Some(margin) if margin <= wanted => return Ok(None),
        // The spread's part of a margin shrinks with the root of the runs, and the rest in proportion.
        Some(margin) if wanted > 0.0 => {
            let spread = critical_value(estimate.confidence, estimate.runs - 1) * estimate.sd.unwrap_or(0.0);
            (spread / wanted).powi(2).max(runs * margin / wanted).ceil()
        }
        _ if unusual > 0 => runs * ENOUGH_RARE as f64 / unusual as f64,
        _ if estimate.runs < LAST_LOOK => LAST_LOOK as f64,
        _ => return Ok(None),
    };
    if needed > MAX_RUNS as f64 || estimate.runs == MAX_RUNS {
        return Err(Error::Limit(format!(
            "that precision needs about {needed:.1e} runs, and the limit is {MAX_RUNS}. Use a wider \
             --precision, or `expect` for the exact mean."
        )));
    }
    Ok(Some(needed as u64))
}
