//! Replaying a witness, with or without watchers.

use super::Witness;
use super::player::{Player, Replay, Stretch};
use crate::system::{Instance, Machine, Pick};
use crate::{Progress, Result, Silent};
use std::ops::RangeInclusive;

/// The most steps that are handed to the protocol at once.
const BATCH: usize = 1024;

/// Follows part of a replay.
pub trait Watcher {
    /// Sees the state just before the first step of the part.
    fn begin(&mut self, machine: &dyn Machine);
    /// Sees the next steps, their coins and choices, and the state after them.
    fn see(&mut self, stretch: Stretch, picks: &[Pick], machine: &dyn Machine);
}

/// Runs `witness` on the real protocol, with no reduction.
///
/// A schedule that is unfair, or does not show what it claims, is a [`Misbehaved`](crate::Error::Misbehaved) error that
/// names the step. The protocol's own faults are part of the result.
pub fn replay(protocol: &dyn Instance, witness: &Witness) -> Result<Replay> {
    replay_watched(protocol, witness, 1..=u64::MAX, &mut [], &Silent)
}

/// [`replay`], showing the steps in `range` to the `watchers`.
pub fn replay_watched(
    protocol: &dyn Instance,
    witness: &Witness,
    range: RangeInclusive<u64>,
    watchers: &mut [&mut dyn Watcher],
    progress: &dyn Progress,
) -> Result<Replay> {
    let mut player = Player::new(protocol, witness)?;
    // Stretches are cut at these steps, so that the loop for the steps between tests nothing else.
    let (begin, end) = (range.start().saturating_sub(1), *range.end());
    let stem = witness.shows.stem().unwrap_or(u64::MAX);
    let mut stops = vec![begin, end, stem, u64::MAX]
        .into_iter()
        .map(|stop| stop.min(witness.schedule.steps()))
        .collect::<Vec<_>>();
    stops.sort_unstable();
    stops.dedup();

    let (mut runs, mut held, mut batch) = (witness.schedule.runs(), None, Vec::new());
    for stop in stops {
        let watching = begin < stop && stop <= end && !watchers.is_empty();
        while player.done < stop {
            if !watching && held.is_none() && witness.coins.is_empty() {
                let room = (stop - player.done).min(BATCH as u64) as usize;
                held = gather(&mut runs, protocol.facts().actors, room, &mut batch);
                player.take_all(&batch, progress)?;
                continue;
            }
            let Some((who, times)) = held.take().or_else(|| runs.next()) else { break };
            let taken = player.take(who, times.min(stop - player.done), progress)?;
            if watching {
                watchers
                    .iter_mut()
                    .for_each(|watcher| watcher.see(taken, &player.picks, player.machine.as_ref()));
            }
            let left = times - (taken.last - taken.first + 1);
            held = (left > 0).then_some((who, left));
        }
        if stop == begin {
            watchers.iter_mut().for_each(|watcher| watcher.begin(player.machine.as_ref()));
        }
        if stop == stem {
            player.machine.mark();
        }
    }
    player.conclude()
}

/// Fills `batch` with up to `room` steps, and returns the run that needs more care, if one stopped it.
fn gather(
    runs: &mut impl Iterator<Item = (usize, u64)>,
    n: usize,
    room: usize,
    batch: &mut Vec<u32>,
) -> Option<(usize, u64)> {
    batch.clear();
    while batch.len() < room {
        let (who, times) = runs.next()?;
        if who >= n || times > 1 {
            return Some((who, times));
        }
        batch.push(who as u32);
    }
    None
}
