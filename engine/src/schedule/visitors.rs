//! The visitors of one run, a block at a time.
//!
//! No scheduler here looks at the protocol, so visitors can be drawn ahead in bulk, and a run's
//! whole schedule follows from its seed.

use super::deadlines::Deadlines;
use super::draws::Draws;
use super::id::{Id, PADDING};
use super::wheel::Wheel;
use super::{Block, Random, Scheduler, branch_off};
use rand::SeedableRng;

const SMALLEST_BLOCK: u64 = 32;
const LARGEST_BLOCK: u64 = 4096;

enum Source<I> {
    Uniform,
    RoundRobin,
    Roomy(Deadlines),
    Crowded(Deadlines, Wheel<I>),
}

/// An endless schedule of `uniform`, `round-robin` or `bounded`.
pub(crate) struct Visitors<I> {
    source: Source<I>,
    draws: Draws<I>,
    /// The latest visitors, and padding.
    block: Vec<I>,
    /// Those of them that have come.
    passed: usize,
    random: Random,
    steps: u64,
    /// The steps of the run before. It sizes the blocks, which changes no visitor.
    expected: u64,
}

impl<I: Id> Visitors<I> {
    /// `bounded` if there is a bound, and otherwise `round-robin`.
    pub(crate) fn new(n: usize, b: Option<u64>) -> Self {
        b.map_or_else(|| Self::round_robin(n), |b| Self::bounded(n, b))
    }

    pub(crate) fn of(n: usize, scheduler: Scheduler, b: Option<u64>) -> Self {
        if scheduler == Scheduler::Uniform {
            Self::with(n, Source::Uniform, Vec::new())
        } else {
            Self::new(n, b)
        }
    }

    fn with(n: usize, source: Source<I>, block: Vec<I>) -> Self {
        let (draws, random) = (Draws::new(n), Random::seed_from_u64(0));
        Self { source, draws, block, passed: usize::MAX, random, steps: 0, expected: 0 }
    }

    fn round_robin(n: usize) -> Self {
        let mut block =
            (0..n).map(I::new).collect::<Vec<_>>().repeat((LARGEST_BLOCK as usize).div_ceil(4 * n));
        block.extend([I::default(); PADDING]);
        Self::with(n, Source::RoundRobin, block)
    }

    fn bounded(n: usize, b: u64) -> Self {
        let deadlines = Deadlines::new::<I>(n, b + 1);
        // Everybody has come after about n·ln n free steps. Above that, hardly anybody is ever due.
        let source = if b >= 96 + n as u64 * u64::from(7 * n.ilog2() + 15) / 10 {
            Source::Roomy(deadlines)
        } else {
            Source::Crowded(deadlines, Wheel::new(n, b as usize + 1))
        };
        Self::with(n, source, Vec::new())
    }

    /// Goes back to before step 1.
    pub(crate) fn restart(&mut self, random: &mut Random) {
        self.expected = std::mem::take(&mut self.steps);
        if let Source::Roomy(deadlines) | Source::Crowded(deadlines, _) = &mut self.source {
            deadlines.restart();
        }
        (self.passed, self.random) = (usize::MAX, branch_off(random));
        self.draws.seed(random);
    }

    /// The next visitors: at least one.
    #[inline]
    pub(crate) fn ahead(&mut self) -> Block<'_, I> {
        if self.passed >= self.block.len().saturating_sub(PADDING) {
            self.refill();
        }
        Block::new(&self.block[self.passed..])
    }

    /// Notes that so many of those have come.
    #[inline]
    pub(crate) fn pass(&mut self, steps: usize) {
        self.passed += steps;
    }

    /// The next visitor, who then has come.
    pub(crate) fn next(&mut self) -> usize {
        let who = self.ahead().visitors()[0].index();
        self.pass(1);
        who
    }

    fn refill(&mut self) {
        let random = &mut self.random;
        // Large blocks cost less, and small ones waste less when the run ends.
        let size = (self.expected.abs_diff(self.steps) / 2 + self.steps / 64)
            .clamp(SMALLEST_BLOCK, LARGEST_BLOCK) as usize;
        match &mut self.source {
            Source::RoundRobin => {}
            Source::Uniform => {
                self.block.clear();
                self.block.extend_from_slice(self.draws.take(size));
                self.block.extend([I::default(); PADDING]);
            }
            Source::Roomy(deadlines) => {
                self.block.clear();
                deadlines.extend(&mut self.block, size, &mut self.draws, random);
                self.block.extend([I::default(); PADDING]);
            }
            Source::Crowded(deadlines, wheel) if self.steps == 0 => {
                self.block.clear();
                deadlines.extend(&mut self.block, wheel.slots(), &mut self.draws, random);
                wheel.restart(&self.block);
                self.block.extend([I::default(); PADDING]);
            }
            Source::Crowded(_, wheel) => {
                let size = size.next_multiple_of(wheel.slots());
                self.block.resize(size + PADDING, I::default());
                wheel.turn(&mut self.block[..size], &mut self.draws);
            }
        }
        self.steps += (self.block.len() - PADDING) as u64;
        self.passed = 0;
    }
}
