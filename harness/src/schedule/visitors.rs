//! The visitors of one run, a block at a time.
//!
//! No scheduler here looks at the protocol, so visitors can be drawn ahead in bulk, and a run's
//! whole schedule follows from its seed.

use super::Random;
use super::deadlines::Deadlines;
use super::draws::Id;
use super::wheel::Wheel;

const LARGEST_BLOCK: u64 = 4096;

enum Source<I> {
    RoundRobin,
    Roomy(Deadlines),
    Crowded(Deadlines, Wheel<I>),
}

/// An endless schedule of `round-robin` or `bounded`.
pub(crate) struct Visitors<I> {
    source: Source<I>,
    block: Vec<I>,
    steps: u64,
}

impl<I: Id> Visitors<I> {
    /// `bounded` if there is a bound, and otherwise `round-robin`.
    pub(crate) fn new(n: usize, b: Option<u64>) -> Self {
        b.map_or_else(|| Self::round_robin(n), |b| Self::bounded(n, b))
    }

    fn round_robin(n: usize) -> Self {
        let block = (0..n).map(I::new).collect::<Vec<_>>().repeat((LARGEST_BLOCK as usize).div_ceil(4 * n));
        Self { source: Source::RoundRobin, block, steps: 0 }
    }

    fn bounded(n: usize, b: u64) -> Self {
        let deadlines = Deadlines::new::<I>(n, b + 1);
        // Everybody has come after about n·ln n free steps. Well above that, hardly anybody is ever due.
        let source = if b >= n as u64 * u64::from(n.ilog2() + 3) && b >= 64 {
            Source::Roomy(deadlines)
        } else {
            Source::Crowded(deadlines, Wheel::new(n, b as usize + 1))
        };
        Self { source, block: Vec::new(), steps: 0 }
    }

    /// Goes back to before step 1.
    pub(crate) fn restart(&mut self) {
        self.steps = 0;
        if let Source::Roomy(deadlines) | Source::Crowded(deadlines, _) = &mut self.source {
            deadlines.restart();
        }
    }

    /// The next visitors: at least one.
    pub(crate) fn next_block(&mut self, random: &mut Random) -> &[I] {
        // Growing with the root of the steps balances the cost of a block against the waste at the end.
        let size = (32 + 8 * self.steps.isqrt()).min(LARGEST_BLOCK) as usize;
        match &mut self.source {
            Source::RoundRobin => {}
            Source::Roomy(deadlines) => {
                self.block.clear();
                deadlines.extend(&mut self.block, size, random);
            }
            Source::Crowded(deadlines, wheel) if self.steps == 0 => {
                self.block.clear();
                deadlines.extend(&mut self.block, wheel.slots(), random);
                wheel.restart(&self.block);
            }
            Source::Crowded(_, wheel) => {
                self.block.resize(size.next_multiple_of(wheel.slots()), I::default());
                wheel.turn(&mut self.block, random);
            }
        }
        self.steps += self.block.len() as u64;
        &self.block
    }
}
