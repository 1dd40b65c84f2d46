//! A lower end that needs no event graph, for when that does not fit: everybody comes in turn.

use super::subject::{deadlock, wrong_outcome};
use crate::witness::{Runnable, Schedule, Shows, Witness};
use crate::{Result, Visit};

/// The most work done, so that the run is quick. A visit costs one, and a move more at large n.
const MOST_WORK: u64 = 20_000_000;

/// Completes `blank` with a b-bounded run in which process 0 takes all the spare steps of each lap.
pub(super) fn rotation(protocol: &dyn Runnable, blank: Witness, b: u64) -> Result<Witness> {
    let (mut machine, mut schedule, mut work) = (protocol.machine(&blank.start), Schedule::default(), 0);
    let shows = 'run: loop {
        let mut moved = false;
        for who in 0..blank.n {
            let mut left = if who == 0 { b + 2 - blank.n as u64 } else { 1 };
            while left > 0 {
                if machine.finished() {
                    break 'run Shows::Run;
                }
                if work >= MOST_WORK {
                    break 'run Shows::Prefix("the run was stopped here, unfinished".into());
                }
                let idle = machine.visit(who) == Visit::Idle;
                let times = if idle { left } else { 1 };
                schedule.push(who, times);
                (left, moved, work) =
                    (left - times, moved || !idle, work + if idle { 1 } else { 1 + blank.n as u64 / 64 });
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
