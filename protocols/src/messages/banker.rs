//! The safety test of the Banker's algorithm.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What one process holds and may ask for. Both lists have one amount for each resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// What it holds.
    pub allocation: Vec<u64>,
    /// The most that it will ever hold.
    pub maximum: Vec<u64>,
}

impl Claim {
    /// How much more of `resource` it may ask for.
    pub fn need(&self, resource: usize) -> u64 {
        self.maximum[resource].saturating_sub(self.allocation[resource])
    }

    /// Adds what it holds to `free`. Saturating changes no verdict, since no need is above `u64::MAX`.
    pub fn release(&self, free: &mut [u64]) {
        for (free, &held) in free.iter_mut().zip(&self.allocation) {
            *free = free.saturating_add(held);
        }
    }
}

/// A process that cannot finish.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stuck {
    /// Its number.
    pub process: usize,
    /// How much of each resource it still lacks after all who can finish have done so.
    pub lacks: Vec<u64>,
}

/// The result of the safety test.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Safety {
    /// The processes that can finish, in the order in which they do.
    pub sequence: Vec<usize>,
    /// The others, by number.
    pub stuck: Vec<Stuck>,
}

impl Safety {
    /// Whether everybody can finish.
    pub fn is_safe(&self) -> bool {
        self.stuck.is_empty()
    }

    /// The virtual ID of the process at this `place` of the sequence: from n down to 1.
    pub fn virtual_id(&self, place: usize) -> Option<usize> {
        self.is_safe().then(|| self.sequence.len() - place)
    }
}

/// Lets the lowest-numbered process that can finish do so, until none can.
///
/// What is free only grows, so each resource meets the needs for it in ascending order, and one
/// sort replaces the textbook's repeated scans: O(n·m·log n) for n processes and m resources.
pub fn check(available: &[u64], claims: &[impl Borrow<Claim>]) -> Safety {
    let claim = |process: usize| -> &Claim { claims[process].borrow() };
    let mut short_of = vec![0_usize; claims.len()];
    let mut waiting = vec![Vec::new(); available.len()];
    for (process, short_of) in short_of.iter_mut().enumerate() {
        for (resource, queue) in waiting.iter_mut().enumerate() {
            let need = claim(process).need(resource);
            if need > available[resource] {
                queue.push((need, process));
                *short_of += 1;
            }
        }
    }
    waiting.iter_mut().for_each(|queue| queue.sort_unstable_by_key(|&(need, _)| Reverse(need)));

    let mut ready: BinaryHeap<_> = (0..claims.len()).filter(|&p| short_of[p] == 0).map(Reverse).collect();
    let mut free = available.to_vec();
    let mut sequence = Vec::with_capacity(claims.len());
    while let Some(Reverse(finisher)) = ready.pop() {
        sequence.push(finisher);
        claim(finisher).release(&mut free);
        for (queue, &free) in waiting.iter_mut().zip(&free) {
            while let Some((_, process)) = queue.pop_if(|(need, _)| *need <= free) {
                short_of[process] -= 1;
                if short_of[process] == 0 {
                    ready.push(Reverse(process));
                }
            }
        }
    }

    let stuck = |process| {
        let lack = |(resource, &free)| claim(process).need(resource).saturating_sub(free);
        Stuck { process, lacks: free.iter().enumerate().map(lack).collect() }
    };
    Safety { sequence, stuck: (0..claims.len()).filter(|&p| short_of[p] > 0).map(stuck).collect() }
}

/// How many of the n! orders are safe, by trying each. Only for a few processes.
pub fn count_safe_orders(available: &[u64], claims: &[Claim]) -> u64 {
    let starting_with = |(first, claim): (usize, &Claim)| {
        if available.iter().enumerate().any(|(resource, &free)| claim.need(resource) > free) {
            return 0;
        }
        let mut free = available.to_vec();
        claim.release(&mut free);
        count_safe_orders(&free, &[&claims[..first], &claims[first + 1..]].concat())
    };
    if claims.is_empty() { 1 } else { claims.iter().enumerate().map(starting_with).sum() }
}
