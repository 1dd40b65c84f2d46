//! Random scenarios that are safe by construction.

use super::{Action, Event, MAX_EVENTS, MAX_PROCESSES, MAX_RESOURCES, Scenario};
use super::{default_process_name, default_resource_names};
use crate::Result;
use crate::schedule::Random;
use crate::usage;
use conclave_protocols::messages::banker::{self, Claim};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The most processes times resources, at which the file is still small enough to be read back.
const MAX_AMOUNTS: usize = 10_000_000;

/// The size of a random scenario.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The number of processes.
    pub processes: usize,
    /// The kinds of resource.
    pub resources: usize,
    /// The events after the first election.
    pub events: usize,
}

impl Scenario {
    /// A safe scenario with crashes, recoveries and false alarms. It follows from `seed` alone.
    pub fn generate(shape: Shape, seed: u64) -> Result<Self> {
        for (flag, value, least, most) in [
            ("--generate", shape.processes, 1, MAX_PROCESSES),
            ("--resources", shape.resources, 1, MAX_RESOURCES),
            ("--events", shape.events, 0, MAX_EVENTS),
        ] {
            if !(least..=most).contains(&value) {
                return Err(usage!("{flag} {value} is out of range. Use {least} to {most}."));
            }
        }
        let Shape { processes, resources, .. } = shape;
        if resources > MAX_AMOUNTS / processes {
            return Err(usage!(
                "{processes} processes × {resources} resources is above the limit of {MAX_AMOUNTS}. Use \
                 --resources {} or less, or --generate {} or less.",
                MAX_AMOUNTS / processes,
                MAX_AMOUNTS / resources
            ));
        }
        let mut random = Random::seed_from_u64(seed);
        let available: Vec<u64> = (0..shape.resources).map(|_| random.random_range(1..=5)).collect();
        let claims = safe_claims(shape.processes, &available, &mut random);
        let events = events(shape.events, &banker::check(&available, &claims).sequence, &mut random);
        let names = (0..shape.processes).map(default_process_name).collect();
        Ok(Self { resources: default_resource_names(shape.resources), available, names, claims, events })
    }
}

/// Each process needs nearly all that is free when its turn comes, so few orders are safe.
fn safe_claims(count: usize, available: &[u64], random: &mut Random) -> Vec<Arc<Claim>> {
    let mut free = available.to_vec();
    let next = |_| {
        let allocation: Vec<u64> = free.iter().map(|_| random.random_range(0..=3)).collect();
        let most = |(held, free): (&u64, &u64)| held + free.saturating_sub(random.random_range(0..=6));
        let claim = Claim { maximum: allocation.iter().zip(&free).map(most).collect(), allocation };
        claim.release(&mut free);
        Arc::new(claim)
    };
    let mut claims: Vec<_> = (0..count).map(next).collect();
    claims.shuffle(random);
    claims
}

/// Works in places of the safe `sequence`, so that it can aim at the coordinator.
fn events(count: usize, sequence: &[usize], random: &mut Random) -> Vec<Event> {
    let mut live: BTreeSet<usize> = (0..sequence.len()).collect();
    let mut crashed = Vec::new();
    let some_of = |live: &BTreeSet<usize>, random: &mut Random| -> Vec<usize> {
        let from = random.random_range(0..sequence.len());
        live.range(from..).chain(live.range(..from)).take(random.random_range(1..=3)).copied().collect()
    };
    let processes = |places: Vec<usize>| places.into_iter().map(|place| sequence[place]).collect();
    let next = |_| {
        let draw = random.random_range(0..10);
        let action = match live.first().copied() {
            Some(_) if draw == 0 => Action::Alarm(processes(some_of(&live, random))),
            Some(coordinator) if draw < 5 || crashed.is_empty() => {
                let place = if draw < 2 { some_of(&live, random)[0] } else { coordinator };
                live.remove(&place);
                crashed.push(place);
                let detectors = (place == coordinator).then(|| processes(some_of(&live, random)));
                Action::Crash { process: sequence[place], detectors }
            }
            _ => {
                let place = crashed.swap_remove(random.random_range(0..crashed.len()));
                live.insert(place);
                Action::Recover(sequence[place])
            }
        };
        Event { action, after: None }
    };
    (0..count).map(next).collect()
}
