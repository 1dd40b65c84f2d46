//! Work and memory, counted so that a result never depends on the machine.

/// How much an analysis may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// MiB of tables to hold, over all threads.
    pub memory: u64,
    /// The most work in exploring: about one for each outcome of each state.
    pub states: u64,
    /// The most work in narrowing an answer: about one for each state that a search examines.
    pub work: u64,
}

impl Limits {
    /// For one point: a minute or so.
    pub const DEFAULT: Self = Self { memory: 1024, states: 300_000_000, work: 100_000_000 };
    /// For each of many points.
    pub const SWEEP: Self = Self { work: 3_000_000, ..Self::DEFAULT };

    /// The memory in bytes.
    pub fn bytes(&self) -> u64 {
        self.memory.saturating_mul(1 << 20)
    }

    /// An account of the work, and of the memory that is not already `held`.
    pub(crate) fn budget(&self, held: usize) -> Budget {
        Budget::new(self.work, self.bytes().saturating_sub(held as u64))
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Memory is added up only this often.
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;

/// The budget has run out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spent;

/// What is left of the [`Limits`] while a search runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// The states that may be examined.
    work: u64,
    pub(crate) bytes: u64,
    pub(crate) used: u64,
    next_check: u64,
}

impl Budget {
    pub(crate) fn new(work: u64, bytes: u64) -> Self {
        Self { work, bytes, used: 0, next_check: 0 }
    }

    pub(crate) fn left(&self) -> u64 {
        self.work.saturating_sub(self.used)
    }

    /// Counts `work`, by somebody who holds `bytes` of memory.
    #[inline]
    pub(crate) fn spend(&mut self, work: u64, bytes: impl FnOnce() -> usize) -> Result<(), Spent> {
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
    pub(crate) fn share(&self, work: u64, held: usize, parts: usize) -> Self {
        Self::new(work.min(self.left()) / parts as u64, self.bytes.saturating_sub(held as u64) / parts as u64)
    }
}
