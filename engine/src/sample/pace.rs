//! News of a sample in progress. It reads the clock, and no result depends on it.

use crate::{Progress, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// The pace is judged after this many seconds.
const JUDGE_AFTER: f64 = 2.0;
/// The user is told of a sample that will take more seconds than this.
const LONG: f64 = 120.0;

pub(super) struct Pace<'a> {
    progress: &'a dyn Progress,
    began: Instant,
    done: AtomicU64,
    total: AtomicU64,
    warned: AtomicBool,
}

impl<'a> Pace<'a> {
    pub(super) fn new(progress: &'a dyn Progress) -> Self {
        progress.status("sampling");
        Self { progress, began: Instant::now(), done: 0.into(), total: 1.into(), warned: false.into() }
    }

    /// The sample is now expected to have this many runs.
    pub(super) fn expect(&self, total: u64) {
        self.total.store(total, Relaxed);
    }

    /// This many more runs are over.
    pub(super) fn count(&self, runs: u64) {
        let (done, total) = (self.done.fetch_add(runs, Relaxed) + runs, self.total.load(Relaxed));
        self.progress.advance(done, total);
        let elapsed = self.began.elapsed().as_secs_f64();
        // Every thread may be about to finish a run, so the estimate errs on the short side.
        let seconds = elapsed * total as f64 / (done + rayon::current_num_threads() as u64) as f64;
        if elapsed > JUDGE_AFTER && seconds > LONG && !self.warned.swap(true, Relaxed) {
            let (amount, unit) = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")]
                .into_iter()
                .map(|(length, unit)| ((seconds / length) as u64, unit))
                .find(|&(amount, _)| amount >= 2)
                .unwrap_or((2, "minutes"));
            self.progress.note(&format!(
                "at this pace, {total} runs take {amount} {unit} or more. Fewer runs or a smaller n are \
                 quicker."
            ));
        }
    }

    /// A long run has reached this step.
    pub(super) fn within(&self, number: u64, steps: u64) -> Result<()> {
        self.progress.status(&format!("sampling: run {number} is at step {steps}"));
        self.count(0);
        self.proceed()
    }

    pub(super) fn proceed(&self) -> Result<()> {
        self.progress.proceed()
    }
}
