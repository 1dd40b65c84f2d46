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

use crate::error::usage;
use crate::{Result, input};
use clap::ValueEnum;

/// The generator behind every random choice. It gives the same numbers on every machine.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The largest fairness bound.
pub(crate) const MAX_BOUND: u64 = 1_000_000_000;

/// A way to choose each step's visitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum)]
pub enum Scheduler {
    /// The adversary: the longest b-bounded run.
    Worst,
    /// Whoever is due, and otherwise anybody: random and b-bounded.
    Bounded,
    /// Anybody, with equal chances. It is not b-bounded.
    Uniform,
    /// 0, 1, …, n − 1, and again.
    RoundRobin,
}

impl Scheduler {
    /// The scheduler of this name, in any letter case.
    pub(crate) fn named(name: &str) -> Result<Self, String> {
        Self::from_str(name.trim(), true).map_err(|_| {
            let known = Self::value_variants().iter().map(|scheduler| scheduler.name());
            format!("there is no scheduler `{name}`. {}", input::suggest(name, known))
        })
    }

    /// Its name in flags and rows.
    pub fn name(self) -> &'static str {
        ["worst", "bounded", "uniform", "round-robin"][self as usize]
    }

    /// Whether its runs depend on b.
    pub(crate) fn uses_bound(self) -> bool {
        matches!(self, Self::Worst | Self::Bounded)
    }
}

/// Refuses a fairness bound that no schedule of `n` processes meets, or that is too large.
pub(crate) fn check_bound(n: usize, b: u64) -> Result<()> {
    if b < n as u64 {
        return Err(usage!("-b {b} is less than -n {n}: the model needs b ≥ n. Use -b {n} or more."));
    }
    if b > MAX_BOUND {
        return Err(usage!("-b {b} is above the limit. Use -b {MAX_BOUND} or less."));
    }
    Ok(())
}
