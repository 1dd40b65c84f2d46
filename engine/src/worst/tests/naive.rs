//! Longest runs straight from the definitions: real states, real deadlines, no view and no symmetry.

use crate::{Protocol, State};
use rustc_hash::FxHashMap;
use std::hash::Hash;

type Real<P> = State<<P as Protocol>::Shared, <P as Protocol>::Local>;

/// The longest path from `at`, or `None` if there is a cycle.
fn longest<K: Clone + Eq + Hash>(
    at: K,
    next: &impl Fn(&K) -> Vec<K>,
    known: &mut FxHashMap<K, Option<u64>>,
) -> Option<u64> {
    if let Some(&length) = known.get(&at) {
        return length;
    }
    known.insert(at.clone(), None);
    let length =
        next(&at).into_iter().try_fold(0, |most, after| Some(most.max(1 + longest(after, next, known)?)));
    known.insert(at, length);
    length
}

/// Over every `stride`-th start.
fn from_starts<P: Protocol, K: Clone + Eq + Hash>(
    protocol: &P,
    n: usize,
    stride: usize,
    first: impl Fn(Real<P>) -> K,
    next: impl Fn(&K) -> Vec<K>,
) -> Option<u64> {
    let (unknowns, mut known) = (protocol.unknowns(), FxHashMap::default());
    let mut starts = (0..unknowns.count(n).unwrap()).step_by(stride).map(|index| unknowns.nth(n, index));
    starts.try_fold(0, |most, start| {
        Some(most.max(longest(first(protocol.initial(&start)), &next, &mut known)?))
    })
}

fn visited<P: Protocol>(protocol: &P, state: &Real<P>, who: usize) -> Real<P> {
    let mut after = state.clone();
    protocol.visit(who, &mut after.locals[who], &mut after.shared);
    after
}

pub(super) fn most_steps<P: Protocol>(protocol: &P, n: usize, b: u64, stride: usize) -> Option<u64> {
    // Each process's deadline, in steps from now.
    let next = |(state, deadlines): &(Real<P>, Vec<u64>)| {
        let step = |who| {
            let after: Vec<u64> = (0..n).map(|i| if i == who { b + 1 } else { deadlines[i] - 1 }).collect();
            let can_all_be_met =
                after.iter().all(|&due| after.iter().filter(|&&other| other <= due).count() as u64 <= due);
            can_all_be_met.then(|| (visited(protocol, state, who), after))
        };
        (0..n).filter(|_| !protocol.finished(state)).filter_map(step).collect()
    };
    from_starts(protocol, n, stride, |state| (state, vec![b + 1; n]), next)
}

pub(super) fn most_moves<P: Protocol>(protocol: &P, n: usize) -> Option<u64> {
    let next = |state: &Real<P>| {
        let visits = (0..n).filter(|_| !protocol.finished(state)).map(|who| visited(protocol, state, who));
        visits.filter(|after| after != state).collect()
    };
    from_starts(protocol, n, 1, |state| state, next)
}
