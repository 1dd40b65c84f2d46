//! Fingerprints, which tell whether a protocol has changed since its rows were stored.

use super::task::Task;
use crate::explore::Explorer;
use crate::reduce::Needs;
use crate::system::{Payloads, Reductions, Stop};
use crate::{Error, Family, Limits, Measure, Progress, Result, measure};
use crc32fast::Hasher;
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};

/// Ends a fingerprint that covers only as much of the graph as its limits allowed.
pub(super) const PARTIAL: char = '~';
/// The real states, payloads and all, are digested at these sizes.
const SMALL_SIZES: [usize; 2] = [2, 3];
const SMALL_WORK: u64 = 20_000;

/// Adds the graph to `digest`, and says whether that is the whole of it.
fn digest_graph(
    family: &Family,
    n: usize,
    mut reductions: Reductions,
    limits: Limits,
    digest: &mut Hasher,
    progress: &dyn Progress,
) -> Result<bool> {
    let Ok(protocol) = family.at(n) else { return Ok(true) };
    loop {
        let (graph, stop) = Explorer::new(protocol.as_ref(), reductions, limits, progress).explore(u64::MAX);
        // Where reads decide timing or payloads the measure, the erased graph is not all that rows rest on.
        let hides = graph.gaps.reads || Needs::of(reductions.measure).are_unmet_by(&graph);
        (&graph, protocol.facts().switches).hash(digest);
        match stop.map(|stop| stop.0) {
            Some(Stop::Failed(Error::Interrupted, _)) => return Err(Error::Interrupted),
            Some(Stop::Inputs) if reductions.lazy_inputs => reductions.lazy_inputs = false,
            Some(Stop::Payloads) if reductions.payloads != Payloads::Kept => {
                reductions = reductions.keeping_more()
            }
            stop => return Ok(stop.is_none() && !hides),
        }
    }
}

/// A digest of the graph at `n`, as far as it fits in a limit that does not depend on the user's.
fn fingerprint(
    family: &Family,
    n: usize,
    measure: Measure,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<String> {
    let (mut digest, erased) = (Hasher::new(), Needs::of(measure).reductions);
    for size in SMALL_SIZES {
        let real = Reductions { payloads: Payloads::Unchosen, ..erased };
        digest_graph(family, size, real, Limits { states: SMALL_WORK, ..limits }, &mut digest, progress)?;
    }
    let states = measure::quick(n, Limits::DEFAULT).states.min(4_000_000);
    let is_whole = digest_graph(family, n, erased, Limits { states, ..limits }, &mut digest, progress)?;
    // The letter keeps a spreadsheet from taking it for a number, and says how it was taken: 0.1.0 wrote `x`.
    Ok(format!("y{:08x}{}", digest.finalize(), if is_whole { String::new() } else { PARTIAL.into() }))
}

/// Each task's fingerprint.
pub(super) fn fingerprints(tasks: &[&Task], limits: Limits, progress: &dyn Progress) -> Result<Vec<String>> {
    let key = |task: &Task| (task.family.about.name, task.set(), task.n, task.unit);
    let needed: BTreeMap<_, &Task> = tasks.iter().map(|&task| (key(task), task)).collect();
    progress.status("taking the protocols' fingerprints");
    let done = AtomicU64::new(0);
    let digest = |(key, task): (_, &&Task)| {
        let measure = task.family.at(task.n).and_then(|protocol| protocol.facts().measure(Some(task.unit)));
        let digest = fingerprint(&task.family, task.n, measure.unwrap_or(Measure::Steps), limits, progress)?;
        progress.advance(done.fetch_add(1, Ordering::Relaxed) + 1, needed.len() as u64);
        Ok((key, digest))
    };
    let digests: BTreeMap<_, String> = match limits.memory < Limits::DEFAULT.memory {
        true => needed.iter().map(digest).collect::<Result<_>>()?,
        false => needed.par_iter().map(digest).collect::<Result<_>>()?,
    };
    Ok(tasks.iter().map(|task| digests[&key(task)].clone()).collect())
}
