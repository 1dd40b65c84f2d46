//! Runs that can be saved, and replayed through the real protocol.
#![allow(unused, missing_docs)]

mod machine;

pub use machine::{Machine, Runnable};

use crate::{Result, Start};
use std::path::Path;

/// Who visits at each step.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule(Vec<(u32, u64)>);

impl Schedule {
    /// Appends `times` visits in a row by `who`.
    pub fn push(&mut self, who: usize, times: u64) {
        self.0.push((who as u32, times));
    }

    /// The number of steps.
    pub fn steps(&self) -> u64 {
        self.0.iter().map(|run| run.1).sum()
    }

    /// Each visitor, with the number of its visits in a row.
    pub fn runs(&self) -> impl Iterator<Item = (usize, u64)> {
        self.0.iter().map(|&(who, times)| (who as usize, times))
    }
}

impl FromIterator<usize> for Schedule {
    fn from_iter<I: IntoIterator<Item = usize>>(visitors: I) -> Self {
        Self(visitors.into_iter().map(|who| (who as u32, 1)).collect())
    }
}

/// What a witness is meant to show. `replay` checks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shows {
    /// A run that finishes at its last step. `replay` judges its outcome.
    Run,
    /// A run that stops early, in a state of which this is said: a violated property, a false hint, a cap.
    Prefix(String),
    /// A run to a state in which nobody can move.
    Deadlock,
    /// A run whose steps after the first `stem` return to the same state, and include every process.
    Livelock { stem: u64 },
}

/// One run of a protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub protocol: String,
    /// The strategy that one cardinal follows, if he cheats.
    pub cheater: Option<String>,
    pub n: usize,
    /// The fairness bound that the schedule meets, if it claims one.
    pub b: Option<u64>,
    pub start: Start,
    pub schedule: Schedule,
    pub shows: Shows,
}

impl Witness {
    /// Writes the file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        todo!()
    }
}

/// What a replay found.
pub struct Replay {
    pub steps: u64,
    pub moves: u64,
    /// What the protocol did wrong: violated properties, a deadlock or a livelock.
    pub faults: Vec<String>,
}

/// Runs `witness` with no view or hint. An unfair, short or overlong schedule is an error that names the step.
pub fn replay(protocol: &dyn Runnable, witness: &Witness) -> Result<Replay> {
    todo!()
}
