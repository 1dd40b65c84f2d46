//! A budget that also ends when the user calls the work off.

use crate::limits::{Budget, Spent};
use crate::{Error, Limits, Progress, Result};
use std::sync::Mutex;

/// Asks [`Progress::proceed`] for all threads, and keeps its first refusal.
pub(super) struct Pulse<'a> {
    pub(super) progress: &'a dyn Progress,
    refusal: Mutex<Option<Error>>,
}

impl<'a> Pulse<'a> {
    pub(super) fn new(progress: &'a dyn Progress) -> Self {
        Self { progress, refusal: Mutex::default() }
    }

    pub(super) fn is_stopped(&self) -> bool {
        let mut refusal = self.refusal.lock().expect("no search panics");
        *refusal = refusal.take().or_else(|| self.progress.proceed().err());
        refusal.is_some()
    }

    /// Whatever was cut short by a refusal must not pass for a result.
    pub(super) fn check(&self) -> Result<()> {
        self.refusal.lock().expect("no search panics").take().map_or_else(|| self.progress.proceed(), Err)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Allowance<'a> {
    pub(super) budget: Budget,
    pub(super) pulse: &'a Pulse<'a>,
}

impl<'a> Allowance<'a> {
    /// The work of `limits`, and the memory that is not `held`. A third of that is kept back for what
    /// growing tables leave behind.
    pub(super) fn new(limits: Limits, held: usize, pulse: &'a Pulse<'a>) -> Self {
        let mut budget = limits.budget(held);
        budget.bytes -= budget.bytes / 3;
        Self { budget, pulse }
    }

    pub(super) fn left(&self) -> u64 {
        self.budget.left()
    }

    /// Counts `work`, by somebody who holds `bytes` of memory.
    #[inline]
    pub(super) fn spend(&mut self, work: u64, bytes: impl FnOnce() -> usize) -> Result<(), Spent> {
        self.budget.spend(work, || if self.pulse.is_stopped() { usize::MAX } else { bytes() })
    }

    /// Runs `job` on at most `work` of what is left, and the memory not `held`.
    pub(super) fn lend<T>(&mut self, work: u64, held: usize, job: impl FnOnce(&mut Self) -> T) -> T {
        let mut part = Self { budget: self.budget.share(work, held, 1), ..*self };
        let result = job(&mut part);
        self.budget.used += part.budget.used;
        result
    }

    /// A separate account of at least `work`, for what must be tried even with no effort.
    pub(super) fn at_least(&self, work: u64) -> Self {
        Self { budget: Budget::new(work.max(self.left() / 8), self.budget.bytes), ..*self }
    }
}
