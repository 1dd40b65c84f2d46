//! A run under `bounded` or `round-robin`: blocks of visitors, searched for listeners.

use super::runner::{Leg, Runner};
use super::watch::{End, Watch};
use crate::schedule::{Block, Id, Random, Visitors};
use crate::witness::Schedule;

/// A way to store visitors that a [`Runner`] can follow.
pub(super) trait Followed: Id {
    fn follow(runner: &mut dyn Runner, visitors: Block<Self>, budget: u32) -> Leg;
}

impl Followed for u8 {
    fn follow(runner: &mut dyn Runner, visitors: Block<u8>, budget: u32) -> Leg {
        runner.follow_bytes(visitors, budget)
    }
}

impl Followed for u32 {
    fn follow(runner: &mut dyn Runner, visitors: Block<u32>, budget: u32) -> Leg {
        runner.follow_words(visitors, budget)
    }
}

/// Runs to the end or to `cap`. Returns the steps taken.
pub(super) fn run<I: Followed>(
    visitors: &mut Visitors<I>,
    runner: &mut dyn Runner,
    random: &mut Random,
    mut watch: Watch,
    cap: u64,
) -> (u64, End) {
    visitors.restart(random);
    let (mut steps, mut ahead) = (0, Block::default());
    let mut end = watch.inspect(runner, Leg::default(), 0);
    while end.is_none() && steps < cap {
        if ahead.visitors().is_empty() {
            ahead = visitors.next_block(random).take(cap - steps);
        }
        let leg = I::follow(runner, ahead, watch.budget());
        ahead = ahead.skip(leg.steps);
        steps += leg.steps as u64;
        end = watch.inspect(runner, leg, steps);
    }
    (steps, end.unwrap_or(End::Capped))
}

/// The first `steps` steps of the run that began with this `random`.
pub(super) fn schedule<I: Id>(visitors: &mut Visitors<I>, random: &mut Random, steps: u64) -> Schedule {
    visitors.restart(random);
    let (mut schedule, mut left) = (Schedule::default(), steps as usize);
    while left > 0 {
        for who in visitors.next_block(random).visitors().iter().take(left) {
            schedule.push(who.index(), 1);
            left -= 1;
        }
    }
    schedule
}
