//! A run whose visitors are drawn ahead in blocks, which are searched for those who are awake.

use super::classes::Classes;
use super::escort::Escort;
use super::members::Members;
use super::plain::{is_audited, stride};
use crate::Result;
use crate::schedule::{Block, Id, Random, Visitors};
use crate::system::{Facts, Machine, Tape, Trial};

/// Runs to the end or to `cap`. Gives the steps, and the visits that were made.
pub(super) fn run<I: Id>(
    classes: &mut impl Classes,
    escort: &mut Escort,
    trial: &mut Trial,
    (cap, visitors): (u64, &mut Visitors<I>),
) -> Result<(u64, u64)> {
    let (n, is_escorted) = (escort.facts.n, escort.machine.is_some() || trial.witness.is_some());
    let (mut steps, mut visits, mut next_report) = (0, 0, stride(n));
    while escort.allows(classes) && steps < cap {
        let (block, most) = (visitors.ahead().take(cap - steps), if is_escorted { 1 } else { stride(n) });
        let (taken, made) = follow(classes, escort.members, (block, n), most, &mut trial.random);
        if is_escorted {
            if trial.witness.is_some() {
                block.visitors()[..taken].iter().try_for_each(|who| trial.record(who.index(), 1))?;
            }
            if made > 0 {
                escort.follow(block.visitors()[taken - 1].index(), classes, trial);
            }
        }
        visitors.pass(taken);
        (steps, visits) = (steps + taken as u64, visits + made);
        if visits + steps / 64 >= next_report {
            next_report = visits + steps / 64 + stride(n);
            (trial.report)(steps)?;
        }
    }
    Ok((steps, visits))
}

/// Makes at `most` this many visits of `block`. Gives the steps taken and the visits made.
#[inline]
fn follow<I: Id>(
    classes: &mut impl Classes,
    members: &mut Members,
    (block, n): (Block<I>, usize),
    most: u64,
    random: &mut Random,
) -> (usize, u64) {
    let (mut at, mut made, visitors) = (0, 0, block.visitors());
    while made < most {
        let awake = classes.awake();
        let only = || I::new(members.of(awake.first)[0] as usize);
        let next = match awake.members as usize {
            0 => break,
            all if all == n => at,
            1 if n < 8 => block.find::<16>(at, only()),
            1 if n < 32 => block.find::<48>(at, only()),
            1 => block.find::<128>(at, only()),
            all if awake.mover.is_some() || all == members.of(awake.first).len() => {
                block.find_by(at, members.within(awake.first, I::table(n)))
            }
            _ => block.find_by(at, members.among(awake.mask, I::table(n))),
        };
        let Some(who) = visitors.get(next).map(|who| who.index()) else { return (visitors.len(), made) };
        if let Some(mover) = awake.mover {
            classes.go_on();
            members.shift(who, awake.first, mover.into());
        } else if let Some(step) = classes.visit(members.class(who), random, true) {
            members.apply(who, step);
        }
        (at, made) = (next + 1, made + 1);
    }
    (at, made)
}

/// Takes one or more steps of the real run, and at `most` this many. Gives the steps, and those that were
/// moves or, unless they `count`, may have been.
pub(super) fn sprint<I: Id>(
    (machine, facts): (&mut dyn Machine, &Facts),
    (visitors, buffer): (&mut Visitors<I>, &mut Vec<u32>),
    trial: &mut Trial,
    (steps, most, count): (u64, u64, bool),
) -> Result<(u64, u64)> {
    let is_audited = is_audited(trial.number, steps + 1);
    let block = visitors.ahead().take(if is_audited || trial.witness.is_some() { 1 } else { most });
    buffer.clear();
    buffer.extend(block.visitors().iter().map(|who| who.index() as u32));
    trial.record(buffer[0] as usize, 1)?;
    if is_audited && !machine.is_repeatable(buffer[0] as usize) {
        return Err(facts.error("visit", Tape::two_results()));
    }
    let (taken, moves) = machine.sprint(buffer, &mut |fork| trial.toss(fork), count)?;
    visitors.pass(taken);
    Ok((taken as u64, moves))
}
