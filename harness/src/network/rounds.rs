//! The Markov chain of a protocol in rounds. Its state is the number of active processes, which
//! never grows, so its only cycles are rounds that repeat.

use super::misbehaved;
use crate::Result;
use conclave_protocols::messages::Round;
use std::collections::BTreeMap;

/// The round that begins with a given number of active processes, at one n.
pub(super) type Law<'a> = &'a dyn Fn(usize) -> Option<Round>;

/// What remains from one state to the end. A figure too large to hold is not finite.
#[derive(Clone, Copy)]
pub(super) struct Remaining {
    pub(super) mean: f64,
    pub(super) sd: f64,
    pub(super) rounds: f64,
    /// The most messages, or `None` if a round that can repeat lies ahead.
    pub(super) most: Option<u128>,
}

const OVER: Remaining = Remaining { mean: 0.0, sd: 0.0, rounds: 0.0, most: Some(0) };

/// Solves every state that can follow from `n` active processes, the smallest first.
pub(super) fn solve(n: usize, law: Law) -> Result<Remaining> {
    let mut solved = vec![None; n + 1];
    solved[0] = Some(OVER);
    let mut wanted = vec![n];
    while let Some(active) = wanted.pop() {
        if solved[active].is_some() {
            continue;
        }
        let round = checked_round(active, law)?;
        let exits = || round.next.iter().filter(|&&(next, _)| next < active);
        match exits().map(|&(next, chance)| Some((solved[next]?, chance))).collect::<Option<Vec<_>>>() {
            Some(exits) => solved[active] = Some(combine(&round, active, &exits)),
            None => {
                let mut first: Vec<_> = exits().map(|&(next, _)| next).collect();
                first.sort_unstable();
                wanted.push(active);
                wanted.extend(first.into_iter().rev());
            }
        }
    }
    Ok(solved[n].unwrap_or(OVER))
}

/// A state is played a geometric number of times, and then left by one of its `exits`, independently.
fn combine(round: &Round, active: usize, exits: &[(Remaining, f64)]) -> Remaining {
    let stay: f64 = round.next.iter().filter(|&&(next, _)| next == active).map(|&(_, chance)| chance).sum();
    // Not 1 − stay, which rounds to 0 long before the chance of leaving does.
    let leave = exits.iter().fold(0.0, |sum, (_, chance)| sum + chance);
    let average = |figure: &dyn Fn(&Remaining) -> f64| {
        exits.iter().map(|(exit, chance)| figure(exit) * (chance / leave)).sum::<f64>()
    };
    let (here, later) = (round.messages as f64 / leave, average(&|exit| exit.mean));
    // Squares are taken in this unit, since a variance overflows long before its root does.
    let unit = exits.iter().fold(here.max(1.0), |unit, (exit, _)| unit.max(exit.mean).max(exit.sd));
    let square = |figure: f64| (figure / unit) * (figure / unit);
    let variance = stay * square(here) + average(&|exit| square(exit.sd) + square(exit.mean - later));
    let most_later = exits.iter().try_fold(0, |most, (exit, _)| Some(exit.most?.max(most)));
    Remaining {
        mean: here + later,
        sd: unit * variance.sqrt(),
        rounds: 1.0 / leave + average(&|exit| exit.rounds),
        most: most_later.filter(|_| stay == 0.0).map(|most| most + u128::from(round.messages)),
    }
}

/// The chance of each pair of total messages and rounds, among elections of at most `cap` messages.
pub(super) fn short_elections(n: usize, cap: u64, law: Law) -> Result<BTreeMap<(u64, u64), f64>> {
    let mut ended = BTreeMap::new();
    let mut open = BTreeMap::from([((0, 0, n), 1.0)]);
    while let Some(((messages, rounds, active), chance)) = open.pop_first() {
        if active == 0 {
            ended.insert((messages, rounds), chance);
            continue;
        }
        let round = checked_round(active, law)?;
        let messages = round.messages.saturating_add(messages);
        for (next, step) in round.next.into_iter().filter(|_| messages <= cap) {
            *open.entry((messages, rounds + 1, next)).or_default() += chance * step;
        }
    }
    Ok(ended)
}

fn checked_round(active: usize, law: Law) -> Result<Round> {
    let is_sound = |round: &Round| {
        let total: f64 = round.next.iter().map(|&(_, chance)| chance).sum();
        let is_possible = |&(next, chance): &(usize, f64)| next <= active && chance > 0.0;
        round.messages > 0 && round.next.iter().all(is_possible) && (total - 1.0).abs() < 1e-9
    };
    law(active).filter(is_sound).ok_or_else(|| {
        misbehaved(format!(
            "the protocol's round with {active} active processes must send a message and lead to at most \
             {active}, with positive chances that add up to 1"
        ))
    })
}
