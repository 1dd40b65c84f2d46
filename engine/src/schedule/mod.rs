//! Who visits next.

mod block;
mod deadlines;
mod draws;
mod id;
mod visitors;
mod wheel;

pub(crate) use block::Block;
pub(crate) use id::Id;
pub(crate) use visitors::Visitors;

use crate::{Result, usage};
use rand::{Rng, SeedableRng};

/// The generator behind every random choice. It gives the same numbers on every machine.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// A generator of its own for a part of a run, so that the rest does not depend on how much that draws.
#[inline]
pub fn branch_off(random: &mut Random) -> Random {
    Random::seed_from_u64(random.next_u64())
}

/// The largest fairness bound.
pub const MAX_BOUND: u64 = 1_000_000_000;

/// A way to choose each step's visitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scheduler {
    /// The adversary: the longest b-bounded run.
    Worst,
    /// Whoever is due, and otherwise anybody: random and b-bounded.
    Bounded,
    /// Anybody, with equal chances. It is not b-bounded.
    Uniform,
    /// 0, 1, …, n − 1, and again.
    RoundRobin,
    /// Whichever makes an expectation largest. It sees the whole state, but no coin before it falls.
    Adversary,
    /// Whichever makes it smallest.
    Ally,
}

impl Scheduler {
    /// Every scheduler.
    pub const ALL: [Self; 6] =
        [Self::Worst, Self::Bounded, Self::Uniform, Self::RoundRobin, Self::Adversary, Self::Ally];

    /// Its name in flags and rows.
    pub fn name(self) -> &'static str {
        ["worst", "bounded", "uniform", "round-robin", "adversary", "ally"][self as usize]
    }

    /// What stands for it where processes do not take turns: in a network or a population.
    #[must_use]
    pub fn without_turns(self) -> Self {
        if matches!(self, Self::Bounded | Self::RoundRobin) { Self::Uniform } else { self }
    }

    /// Whether it decides each step to suit its ends, and not by chance or by rote.
    pub fn is_optimal(self) -> bool {
        matches!(self, Self::Adversary | Self::Ally)
    }

    /// Whether its runs depend on b.
    pub fn uses_bound(self) -> bool {
        !matches!(self, Self::Uniform | Self::RoundRobin)
    }
}

/// Refuses a fairness bound that no schedule of `n` processes meets, or that is too large.
pub fn check_bound(n: usize, b: u64) -> Result<()> {
    if b < n as u64 {
        return Err(usage!("-b {b} is less than -n {n}: the model needs b ≥ n. Use -b {n} or more."));
    }
    if b > MAX_BOUND {
        return Err(usage!("-b {b} is above the limit. Use -b {MAX_BOUND} or less."));
    }
    Ok(())
}
