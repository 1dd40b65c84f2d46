//! A run as plain data. An error may carry one, so this depends on nothing that can fail.

mod schedule;

pub use schedule::Schedule;

use crate::Start;

/// What a witness is meant to show. `replay` checks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shows {
    /// A run that finishes at its last step. `replay` judges its outcome.
    Run,
    /// A run that stops early, in a state of which this is said: a violated property, a false hint, a cap.
    /// A property that it names, alone or in backticks, must be violated on the way.
    Prefix(String),
    /// A run to a state in which nobody can move.
    Deadlock,
    /// A run whose later steps return to the same state, and include every process.
    Livelock {
        /// The number of steps before the loop.
        stem: u64,
    },
}

impl Shows {
    /// Its word in files and rows.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Prefix(_) => "prefix",
            Self::Deadlock => "deadlock",
            Self::Livelock { .. } => "livelock",
        }
    }
}

/// One run of a protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// The protocol's name.
    pub protocol: String,
    /// The strategy that one cardinal follows, if he cheats.
    pub cheater: Option<String>,
    /// The number of processes.
    pub n: usize,
    /// The fairness bound that the schedule meets, if it claims one.
    pub b: Option<u64>,
    /// The intentions and the initial switches. No switches at all means that all are at 0.
    pub start: Start,
    /// Who visits at each step.
    pub schedule: Schedule,
    /// What the run is meant to show.
    pub shows: Shows,
}

impl Witness {
    /// An honest run from `start` that claims no fairness bound.
    pub fn new(protocol: &str, start: Start, schedule: Schedule, shows: Shows) -> Self {
        let n = start.intentions.len();
        Self { protocol: protocol.into(), cheater: None, n, b: None, start, schedule, shows }
    }
}
