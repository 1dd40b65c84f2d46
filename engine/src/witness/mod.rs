//! Runs as plain data, and their replay through the real protocol.

mod fairness;
mod grid;
mod player;
mod replay;

pub use crate::run::{Inputs, Schedule, Shows, Witness};
pub use grid::{Cell, Column, Grid};
pub use player::{MAX_WORK, Replay, Stretch};
pub use replay::{Watcher, replay, replay_watched};

use crate::system::Instance;

/// The first of `with_laps(1)`, `with_laps(2)`, … that replays, each with that many laps of `lap`
/// steps in its loop.
///
/// One lap restores the census. It may take several to restore the real state, and a payload may
/// never come back, so the last resort is a prefix that says what goes on.
pub(crate) fn close_loop(
    protocol: &dyn Instance,
    lap: usize,
    with_laps: impl Fn(usize) -> Witness,
) -> Witness {
    const MOST_STEPS: usize = 1 << 20;
    let n = protocol.facts().n;
    let tries = [1, 2, n - 1, n, 12, n.saturating_mul(n - 1), 60, 840].into_iter();
    let short = tries.filter(|&laps| laps == 1 || laps.saturating_mul(lap) <= MOST_STEPS);
    short.map(&with_laps).find(|witness| replay(protocol, witness).is_ok()).unwrap_or_else(|| {
        let shows =
            Shows::Prefix("its last lap can repeat for ever, with other processes or payloads".into());
        Witness { shows, ..with_laps(1) }
    })
}
