//! A lower end that needs no event graph, for when that does not fit: everybody comes in turn.

use super::subject::{deadlock, wrong_outcome};
use crate::witness::{Runnable, Schedule, Shows, Witness};
use crate::{Result, Visit};

/// The most visits tried, so that the witness is quick to make and to replay.
const MOST_VISITS: u64 = 20_000_000;

/// Completes `blank` with a b-bounded run in which process 0 takes all the spare steps of each lap.
pub(super) fn rotation(protocol: &dyn Runnable, blank: Witness, b: u64) -> Result<Witness> {
    let (mut machine, mut schedule, mut visits) = (protocol.machine(&blank.start), Schedule::default(), 0);
    let shows = 'run: loop {
        let mut moved = false;
        for who in 0..blank.n {
            let mut left = if who == 0 { b + 2 - blank.n as u64 } else { 1 };
            while left > 0 {
                if machine.finished() {
                    break 'run Shows::Run;
                }
                if visits >= MOST_VISITS {
                    break 'run Shows::Prefix("the run was stopped here, unfinished".into());
                }
                let idle = machine.visit(who) == Visit::Idle;
                let times = if idle { left } else { 1 };
                schedule.push(who, times);
                (left, moved, visits) = (left - times, moved || !idle, visits + 1);
            }
        }
        if !moved {
            break Shows::Deadlock;
        }
    };
    let witness = Witness { schedule, shows, ..blank };
    match machine.violated() {
        _ if witness.shows == Shows::Deadlock => Err(deadlock(witness)),
        violated if violated.is_empty() => Ok(witness),
        violated => Err(wrong_outcome(&violated, witness)),
    }
}
