//! A long run of a network that is too large to explore. It knows no protocol: it tries regular orders
//! of the identities under a few orders of delivery, and then improves the best by small changes.

use super::Networked;
use super::machine::Running;
use super::runs::{Lap, Order, Play};
use super::wiring::draws;
use crate::run::Shows;
use crate::schedule::Random;
use crate::system::{End, Given, LongRun, Measure, Trial};
use crate::{Limits, Progress, Result};
use conclave_model::Network;
use rand::{RngExt, SeedableRng};

/// The search gives up after this many changes in a row that gain nothing.
const PATIENCE: u32 = 20_000;
/// The longest run, whose witness must fit in memory.
const MAX_WORK: u64 = 40_000_000;

#[derive(Clone)]
struct Candidate {
    /// The identities by position, if there are any.
    identities: Vec<u32>,
    order: Order,
    /// That of its inputs and coins. With none, every coin goes way 0.
    seed: Option<u64>,
}

pub(super) fn long_run<N: Network>(
    instance: &Networked<N>,
    measure: Measure,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<LongRun> {
    progress.status("searching for a long run");
    let (facts, mut machine, budget) = (&instance.facts, Running::new(instance), limits.work / 4);
    let mut run = |candidate: &Candidate, witness| {
        let Candidate { ref identities, order, seed } = *candidate;
        let given = Given { switches: instance.identities.then(|| draws(identities)), intentions: None };
        let work = limits.work.max(16 * facts.n as u64).min(MAX_WORK);
        let play = Play { order, measure, is_rigged: seed.is_none(), is_sought: true, cap: u64::MAX, work };
        let (random, report) = (Random::seed_from_u64(seed.unwrap_or(0)), |_| progress.proceed());
        let mut trial = Trial { number: 1, random, witness, course: None, report: &report };
        let played = machine.play(play, &given, &mut trial);
        let scored = played.and_then(|(end, work)| Ok((end, work, machine.measured(measure, end)?)));
        (scored, trial.witness)
    };
    let (mut regular, mut random) = (regular(instance).into_iter(), Random::seed_from_u64(0));
    let (mut best, mut used, mut stale) = (None::<(u64, Candidate)>, 0, 0);
    let chosen = loop {
        progress.proceed()?;
        let candidate = match (regular.next(), &best) {
            (Some(candidate), _) if used < 4 * budget => candidate,
            (_, Some((_, best))) if used < budget && stale < PATIENCE => changed(best, &mut random),
            (_, Some((_, best))) => break best.clone(),
            (candidate, None) => candidate.expect("there is a regular candidate"),
        };
        match run(&candidate, None).0 {
            Ok((Ok(End::Finished | End::Capped), work, count)) => {
                let most = best.as_ref().map(|best| best.0);
                (used, stale) = (used + work, if Some(count) > most { 0 } else { stale + 1 });
                best = if Some(count) >= most { Some((count, candidate)) } else { best };
            }
            // A lap that has to be chosen is no fault, and it ends the search only if it counts.
            Ok((Err(lap @ Lap { is_forced: false, .. }), work, count)) if count == lap.count => {
                (used, stale) = (used + work, stale + 1);
                best.get_or_insert((count, candidate));
            }
            _ => break candidate,
        }
    };
    let (scored, witness) = run(&chosen, Some(facts.witness(Default::default(), Shows::Run)));
    let mut witness = witness.expect("the run is recorded");
    let (end, _, count) = scored.map_err(|error| error.shown_by(&witness))?;
    let fault;
    (witness.shows, fault) = match end {
        Ok(End::Finished) => (Shows::Run, None),
        Ok(End::Capped) => (Shows::Prefix("the search stopped here".into()), None),
        Ok(End::Deadlock) => (Shows::Deadlock, Some("it deadlocks".into())),
        Ok(End::Violated(unmet)) => {
            let what = format!("`{}` does not hold", facts.violated(unmet).next().unwrap_or_default());
            (Shows::Prefix(what.clone()), Some(what))
        }
        Err(Lap { stem, is_forced: false, .. }) => (Shows::Cycle { stem }, None),
        Err(Lap { stem, .. }) => (Shows::Livelock { stem }, Some("the network never falls quiet".into())),
    };
    match fault {
        Some(what) => Err(facts.fault(&what, Some(witness))),
        None => Ok(LongRun { count: (!end.is_err_and(|lap| count > lap.count)).then_some(count), witness }),
    }
}

/// Sorted and bit-reversed identities, each way round, under each order of delivery that may differ.
fn regular<N: Network>(instance: &Networked<N>) -> Vec<Candidate> {
    let sorted: Vec<u32> = (0..if instance.identities { instance.facts.n as u32 } else { 0 }).collect();
    let (mut places, mut spread) = (sorted.clone(), sorted.clone());
    places.sort_by_key(|place| place.reverse_bits());
    places.into_iter().zip(0..).for_each(|(place, identity)| spread[place as usize] = identity);
    let mirrored = |order: &[u32]| order.iter().rev().copied().collect();
    let mut lists = vec![mirrored(&sorted), sorted, mirrored(&spread), spread];
    lists.dedup();
    let one_order = instance.in_rounds() || instance.deliveries_commute();
    let mut candidates = Vec::new();
    for seed in [None, Some(0)] {
        for order in
            [Order::Wide, Order::Deep, Order::Uniform].into_iter().take(if one_order { 1 } else { 3 })
        {
            candidates.extend(lists.iter().cloned().map(|identities| Candidate { identities, order, seed }));
        }
    }
    candidates
}

/// `candidate` with two identities swapped, a stretch of them reversed, or other coins.
fn changed(candidate: &Candidate, random: &mut Random) -> Candidate {
    let (mut next, n) = (candidate.clone(), candidate.identities.len() as u32);
    let mut ends = [0; 2].map(|_| random.random_range(0..n.max(1)) as usize);
    ends.sort_unstable();
    match random.random_range(0..4) {
        0 | 1 if n > 0 => next.identities.swap(ends[0], ends[1]),
        2 if n > 0 => next.identities[ends[0]..=ends[1]].reverse(),
        _ => next.seed = Some(random.random()),
    }
    next
}
