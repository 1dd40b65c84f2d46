//! The longest run: an adversary for the lower end, ceilings for the upper, and searches to close the gap.
//!
//! `docs/worst-case.md` explains the wheel, segments and marks, and proves each ceiling.

mod adversary;
mod allowance;
mod bounds;
mod bracket;
mod condensation;
mod cuts;
mod deadline_ceiling;
mod evidence;
mod forecast;
mod game;
mod hazards;
mod joint_ceiling;
mod mark;
mod memo;
mod most;
mod order_ceiling;
mod paths;
mod phases;
mod player;
mod product;
mod rows;
mod search;
mod segment;
mod spins;
mod steps;
mod trial;
mod wait;
mod wheel;
mod word;

pub use most::{most, moves};
pub use phases::Phase;
pub use steps::{Comparison, Groundwork, steps};

use crate::Result;
use crate::figures::Worst;
use crate::witness::Witness;

/// A worst case, and the run behind its lower end.
pub struct Finding {
    /// The figure.
    pub worst: Worst,
    /// Why the graph could not be built, if so. The figure is then only a crude lower end.
    pub limit: Option<String>,
    gaps: Vec<phases::Gap>,
    witness: Box<dyn Fn() -> Result<Witness> + Send + Sync>,
}

impl Finding {
    fn new(worst: Worst, witness: impl Fn() -> Result<Witness> + Send + Sync + 'static) -> Self {
        Self { worst, limit: None, gaps: Vec::new(), witness: Box::new(witness) }
    }

    /// The run behind the lower end, or the cycle that makes the figure unbounded. It is written out
    /// only now, because it can be long.
    pub fn witness(&self) -> Result<Witness> {
        (self.witness)()
    }
}
