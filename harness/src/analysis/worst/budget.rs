//! Work and memory, counted so that a result never depends on the machine.

/// Memory is added up only this often.
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;

/// The budget has run out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spent;

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    /// The states that may be examined.
    work: u64,
    pub(super) bytes: u64,
    pub(super) used: u64,
    next_check: u64,
}

impl Budget {
    pub(super) fn new(work: u64, bytes: u64) -> Self {
        Self { work, bytes, used: 0, next_check: 0 }
    }

    pub(super) fn left(&self) -> u64 {
        self.work.saturating_sub(self.used)
    }

    /// Counts `work`, by somebody who holds `bytes` of memory.
    #[inline]
    pub(super) fn spend(&mut self, work: u64, bytes: impl FnOnce() -> usize) -> Result<(), Spent> {
        self.used += work;
        if self.used < self.next_check {
            return Ok(());
        }
        if self.used > self.work || bytes() as u64 > self.bytes {
            return Err(Spent);
        }
        self.next_check = self.used + WORK_BETWEEN_CHECKS;
        Ok(())
    }

    /// `work` and the memory not `held`, for each of `parts` that run side by side.
    pub(super) fn share(&self, work: u64, held: usize, parts: usize) -> Self {
        Self::new(work.min(self.left()) / parts as u64, self.bytes.saturating_sub(held as u64) / parts as u64)
    }

    /// Runs `job` on at most `work` of what is left, and the memory not `held`.
    pub(super) fn lend<T>(&mut self, work: u64, held: usize, job: impl FnOnce(&mut Self) -> T) -> T {
        let mut part = self.share(work, held, 1);
        let result = job(&mut part);
        self.used += part.used;
        result
    }
}
