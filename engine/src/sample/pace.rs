//! News of a sample in progress. No result depends on it.

use crate::{Progress, Result};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const REPORTS_A_STATUS: u64 = 64;

pub(super) struct Pace<'a> {
    progress: &'a dyn Progress,
    done: AtomicU64,
    total: AtomicU64,
    reports: AtomicU64,
}

impl<'a> Pace<'a> {
    pub(super) fn new(progress: &'a dyn Progress) -> Self {
        progress.status("sampling");
        Self { progress, done: 0.into(), total: 1.into(), reports: 0.into() }
    }

    /// The sample is now expected to have this many runs.
    pub(super) fn expect(&self, total: u64) {
        self.total.store(total, Relaxed);
    }

    /// This many more runs are over.
    pub(super) fn count(&self, runs: u64) {
        let (done, total) = (self.done.fetch_add(runs, Relaxed) + runs, self.total.load(Relaxed));
        self.progress.advance(done, total);
    }

    /// A long run has reached this step.
    pub(super) fn within(&self, number: u64, steps: u64) -> Result<()> {
        if self.reports.fetch_add(1, Relaxed) % REPORTS_A_STATUS == REPORTS_A_STATUS - 1 && steps > 0 {
            self.progress.status(&format!("sampling: run {number} is at step {steps}"));
            self.count(0);
        }
        self.proceed()
    }

    pub(super) fn proceed(&self) -> Result<()> {
        self.progress.proceed()
    }
}
