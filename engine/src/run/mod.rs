//! A run as plain data. An error may carry one, so this depends on nothing that can fail.

mod schedule;

pub use schedule::Schedule;

/// The way that each choice of a start went, counted from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inputs {
    /// Those of `initial`, process by process.
    pub processes: Vec<u32>,
    /// Those of `initial_shared`.
    pub shared: Vec<u32>,
}

/// What a witness is meant to show. `replay` checks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shows {
    /// A run that finishes at its last step. `replay` judges its outcome.
    Run,
    /// A run that stops early, in a state of which this is said: a violated property, a panic, a cap.
    /// A property that it names, alone or in backticks, must be violated on the way.
    Prefix(String),
    /// A run to a state in which nobody can move.
    Deadlock,
    /// A run whose later steps return to the same state, and include every process.
    Livelock {
        /// The number of steps before the loop.
        stem: u64,
    },
    /// A run whose later steps return to the same state, so that they can repeat at will.
    Cycle {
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
            Self::Cycle { .. } => "cycle",
        }
    }

    /// The number of steps before its loop, if it has one.
    pub fn stem(&self) -> Option<u64> {
        match *self {
            Self::Livelock { stem } | Self::Cycle { stem } => Some(stem),
            _ => None,
        }
    }
}

/// One run of a protocol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// The protocol's name.
    pub protocol: String,
    /// Its parameters, such as `k=4`.
    pub setting: String,
    /// The strategy that one process follows, if it cheats.
    pub cheater: Option<String>,
    /// The number of processes.
    pub n: usize,
    /// The fairness bound that the schedule meets, if it claims one.
    pub b: Option<u64>,
    /// The start. An empty list means that every choice in it went way 0.
    pub start: Inputs,
    /// Who visits at each step.
    pub schedule: Schedule,
    /// The step and the way of each coin or choice, in order. Any that is left out went way 0.
    pub coins: Vec<(u64, u32)>,
    /// What the run is meant to show.
    pub shows: Shows,
}
