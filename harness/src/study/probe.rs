//! Short trial runs, which tell whether behaviour has changed and how long a task will take.

use super::settings::Study;
use super::task::Task;
use crate::analysis::sample::Until;
use crate::network::Network;
use crate::schedule::{Random, Scheduler};
use crate::witness::Runnable;
use crate::{Entry, Kind, Progress, Silent, Visit};
use crc32fast::Hasher;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

/// The most steps or messages in one trial run.
const CAP: u64 = 1_000_000;
/// Runs are added while all of them together are shorter than this.
const ENOUGH: u64 = 20_000;
const MAX_RUNS: u64 = 64;
/// A move may take time in proportion to n, so moves times n are limited too.
const MAX_MOVE_WORK: u64 = 20_000_000;
/// The engine is tried at the first size, and also at the second for tasks that large.
const ENGINE_SIZES: [usize; 2] = [3, 12];

/// What seeded runs of a protocol did.
#[derive(Default)]
pub(super) struct Trial {
    digest: Hasher,
    pub(super) runs: u64,
    pub(super) steps: u64,
    pub(super) moves: u64,
}

impl Trial {
    pub(super) fn of(entry: &Entry, n: usize) -> Self {
        let mut trial = Self::default();
        let mut random = Random::seed_from_u64(n as u64);
        while trial.runs < MAX_RUNS && trial.steps < ENOUGH && trial.moves * n as u64 <= MAX_MOVE_WORK {
            trial.runs += 1;
            match &entry.kind {
                Kind::Shared(family) => match family.at(n) {
                    Ok(protocol) => trial.visit(protocol.as_ref(), n, &mut random),
                    Err(_) => break,
                },
                Kind::Messages(network) => trial.send(network.as_ref(), n, &mut random),
            }
        }
        trial
    }

    fn visit(&mut self, protocol: &dyn Runnable, n: usize, random: &mut Random) {
        let start = protocol.start_values().draw(n, |limit| random.random_range(0..limit));
        let mut machine = protocol.machine(&start);
        let (last, mut is_over) = (self.steps + CAP, machine.finished());
        while !is_over && self.steps < last && self.moves * n as u64 <= MAX_MOVE_WORK {
            self.steps += 1;
            if machine.visit(random.random_range(0..n)) == Visit::Moved {
                self.moves += 1;
                self.digest.update(&self.steps.to_le_bytes());
                is_over = machine.finished();
            }
        }
        let outcome = (self.steps, machine.violated(), protocol.shared_bits());
        self.digest.update(format!("{outcome:?}").as_bytes());
    }

    fn send(&mut self, network: &dyn Network, n: usize, random: &mut Random) {
        let traffic = network.run(n, CAP, random).ok().map(|traffic| (traffic.messages, traffic.rounds));
        self.steps += traffic.map_or(CAP, |traffic| traffic.0);
        self.moves = self.steps;
        self.digest.update(format!("{traffic:?}").as_bytes());
    }
}

/// What the engine makes of a protocol at a small size, with settings that never change.
fn engine_trial(entry: &Entry, scheduler: Scheduler, n: usize) -> String {
    let study = Study { until: Until::Runs(8), seed: 1, confidence: 0.95, effort: 1, ..Study::default() };
    let bounds = match entry.kind {
        Kind::Shared(_) if scheduler.uses_bound() => vec![Some(n as u64), Some(4 * n as u64)],
        _ => vec![None],
    };
    let figures = |b| {
        let record =
            Task { entry, n, scheduler, bounds: vec![b] }.measure(&study, Some(CAP), &mut None, &Silent);
        let worst = record.worst.map(|worst| (worst.lower(), worst.upper()));
        let sample = record.estimate.map(|runs| (runs.mean, runs.interval, runs.median, runs.p99));
        format!("{} {worst:?} {sample:?} {:?}", record.kind(), record.expectation.map(|exact| exact.mean))
    };
    bounds.into_iter().map(figures).collect()
}

/// Each task's fingerprint: a digest of the protocol's runs at its n, and of the engine's answers.
pub(super) fn fingerprints(tasks: &[&Task], progress: &dyn Progress) -> Vec<String> {
    let trials = |task: &Task| {
        let sizes = ENGINE_SIZES.into_iter().filter(|&size| size <= task.n.max(ENGINE_SIZES[0]));
        let of_engine = sizes.map(|size| (task.entry.about.name, size, Some(task.scheduler)));
        of_engine.chain([(task.entry.about.name, task.n, None)]).collect::<Vec<_>>()
    };
    let needed: BTreeMap<_, &Entry> =
        tasks.iter().flat_map(|task| trials(task).into_iter().map(|trial| (trial, task.entry))).collect();
    progress.status("taking the protocols' fingerprints");
    let done = AtomicU64::new(0);
    let digest = |(&(name, n, scheduler), &entry)| {
        let digest = match scheduler {
            Some(scheduler) => crc32fast::hash(engine_trial(entry, scheduler, n).as_bytes()),
            None => Trial::of(entry, n).digest.finalize(),
        };
        progress.advance(done.fetch_add(1, Ordering::Relaxed) + 1, needed.len() as u64);
        ((name, n, scheduler), digest)
    };
    let digests: BTreeMap<_, u32> = needed.par_iter().map(digest).collect();
    let fingerprint = |task: &&Task| {
        let bytes: Vec<u8> = trials(task).iter().flat_map(|trial| digests[trial].to_le_bytes()).collect();
        // The letter keeps a spreadsheet from taking it for a number. Release 0.1.0 wrote `x`.
        format!("y{:08x}", crc32fast::hash(&bytes))
    };
    tasks.iter().map(fingerprint).collect()
}
