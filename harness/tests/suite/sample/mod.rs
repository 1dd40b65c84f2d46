//! `sample`: its fast paths, its statistics, its faults and its command line.

mod command;
mod faults;
mod intervals;
mod paths;
mod statistics;
pub(crate) mod toy;

use conclave::Entry;
use conclave::analysis::sample::{Plan, Until};
use conclave::schedule::Scheduler;

pub(crate) fn builtin(name: &str) -> Entry {
    conclave::builtin().find(name).unwrap().clone()
}

/// `bounded` if there is a bound, and otherwise `uniform`.
pub(crate) fn plan(b: Option<u64>, runs: u64) -> Plan {
    let scheduler = if b.is_some() { Scheduler::Bounded } else { Scheduler::Uniform };
    Plan { scheduler, b, until: Until::Runs(runs), ..Plan::default() }
}
