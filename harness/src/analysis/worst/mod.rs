//! The longest run.
#![allow(unused, missing_docs)]

use crate::figures::Worst;
use crate::witness::Witness;
use crate::{Family, Progress, Result};

/// How hard to try. Both limits are counted, not timed, so results are the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    /// Millions of states to examine, over all stages.
    pub work: u64,
    /// MiB of tables to hold.
    pub memory: u64,
}

impl Effort {
    /// For one point.
    pub const DEFAULT: Self = Self { work: 200, memory: 900 };
    /// For each of many points.
    pub const SWEEP: Self = Self { work: 10, memory: 900 };
}

pub struct Finding {
    pub worst: Worst,
    /// The steps of the longest run found, by phase.
    pub phases: Vec<(&'static str, u64)>,
}

impl Finding {
    /// The run behind the lower end.
    pub fn witness(&self) -> Result<Witness> {
        todo!()
    }
}

pub fn steps(family: &Family, n: usize, b: u64, effort: &Effort, progress: &dyn Progress) -> Result<Finding> {
    todo!()
}

pub fn moves(family: &Family, n: usize, effort: &Effort, progress: &dyn Progress) -> Result<Finding> {
    todo!()
}
