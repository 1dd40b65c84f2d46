//! Scenarios for the commission: resources, processes, and the crashes and recoveries that follow.

mod field;
mod generate;
mod play;
mod read;
mod roll;
mod write;

pub use generate::Shape;
pub use play::{Moment, Outcome, Playback, Step};

use conclave_protocols::messages::banker::Claim;
use std::sync::Arc;

/// The version of the file format.
const VERSION: u64 = 1;

/// The most processes.
const MAX_PROCESSES: usize = 1_000_000;
/// The most kinds of resource.
const MAX_RESOURCES: usize = 1_000;
/// The most events.
const MAX_EVENTS: usize = 100_000;

/// A scenario whose amounts fit together and whose events are all possible.
/// [`Display`](std::fmt::Display) writes its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    resources: Vec<String>,
    available: Vec<u64>,
    names: Vec<String>,
    claims: Vec<Arc<Claim>>,
    events: Vec<Event>,
}

impl Scenario {
    /// The resources' names.
    pub fn resources(&self) -> &[String] {
        &self.resources
    }

    /// The processes' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What happens after the first election.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// An event in a few words, such as `crash P1`.
    pub(crate) fn describe(&self, event: &Event) -> String {
        match event.action.parts() {
            (key @ "alarm", &[process]) => format!("{key} by {}", self.names[process]),
            (key, &[process]) => format!("{key} {}", self.names[process]),
            (key, processes) => format!("{key} by {} processes", processes.len()),
        }
    }
}

/// Something that happens to the processes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// What happens.
    pub action: Action,
    /// The deliveries between the event before and this one. `None` waits for all of them.
    pub after: Option<u64>,
}

/// The kinds of event. Processes are given by number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// A process stops.
    Crash {
        /// Which.
        process: usize,
        /// Who notices, if it was the coordinator. `None` is the live process with the lowest ID.
        detectors: Option<Vec<usize>>,
    },
    /// A crashed process comes back.
    Recover(usize),
    /// These processes suspect the coordinator, rightly or not.
    Alarm(Vec<usize>),
}

impl Action {
    /// Its key in a file, and the processes that follow the key.
    pub fn parts(&self) -> (&'static str, &[usize]) {
        match self {
            Self::Crash { process, .. } => ("crash", std::slice::from_ref(process)),
            Self::Recover(process) => ("recover", std::slice::from_ref(process)),
            Self::Alarm(processes) => ("alarm", processes),
        }
    }
}

fn default_process_name(number: usize) -> String {
    format!("P{number}")
}

fn default_resource_names(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("R{number}")).collect()
}
