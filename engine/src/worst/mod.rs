//! The longest run: an adversary for the lower end, ceilings for the upper, and searches to close the gap.

mod adversary;
mod bracket;
mod budget;
mod evidence;
mod exhaustive;
mod forecast;
mod game;
mod joint_ceiling;
mod longest;
mod mark;
mod memo;
mod most_moves;
mod most_steps;
mod order_ceiling;
mod part;
mod plain_ceiling;
mod player;
mod rotation;
mod rows;
mod search;
mod segment;
mod subject;
#[cfg(test)]
mod tests;
mod wheel;
mod word;

pub use most_moves::moves;
pub use most_steps::{Comparison, Groundwork, steps};

use crate::figures::Worst;
use crate::witness::Witness;
use crate::{Error, Result};

/// How hard to try. Both limits are counted, not timed, so results are the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// Millions of states to examine, over all searches.
    pub work: u64,
    /// MiB of tables to hold.
    pub memory: u64,
}

impl Effort {
    /// For one point.
    pub const DEFAULT: Self = Self { work: 100, memory: 900 };
    /// For each of many points.
    pub const SWEEP: Self = Self { work: 3, memory: 900 };

    fn budget(&self) -> budget::Budget {
        budget::Budget::new(self.work.saturating_mul(1_000_000), self.memory.saturating_mul(1 << 20))
    }
}

/// A worst case, and the run behind its lower end.
pub struct Finding {
    /// The figure.
    pub worst: Worst,
    /// Whether the upper end rests on the protocol's view.
    pub viewed: bool,
    /// Why the event graph could not be built, if so. The figure is then only a crude lower end.
    pub limit: Option<String>,
    witness: Option<Box<dyn Fn() -> Witness + Send + Sync>>,
}

impl Finding {
    /// The run behind the lower end. It is written out only now, because it can be long.
    pub fn witness(&self) -> Result<Witness> {
        let write = self
            .witness
            .as_ref()
            .ok_or_else(|| Error::Usage("no run is the longest, so there is no witness.".into()));
        Ok(write?())
    }
}
