//! How long a task is expected to take. Every shard must expect the same, so nothing here is timed
//! or rounded: it is all counted in trial runs.

use super::settings::Study;
use super::task::Task;
use crate::analysis::sample::{self, Until};
use crate::analysis::worst;
use crate::figures::Worst;
use crate::schedule::Scheduler;
use crate::wording::in_words;
use crate::{Family, Kind, Limits, Measure, Silent};
use std::collections::BTreeMap;

/// Everything is extrapolated from this size and its half.
const TRIAL_SIZE: usize = 12;
/// The most steps or messages in one trial run.
const CAP: u64 = 1_000_000;
/// Growth that looks steeper than this power may be no power at all.
const STEEPEST: u32 = 4;

// Rough prices, in nanoseconds.
const PER_TASK: u128 = 100_000;
const PER_SAMPLED_MOVE: u128 = 10;
const PER_BOUNDED_STEP: u128 = 2;
const PER_GRAPH_MOVE: u128 = 500;
const PER_STATE: u128 = 500;

/// A count that is taken to grow as a whole power of n.
struct Growth {
    at_trial_size: u64,
    power: u32,
}

impl Growth {
    fn between(half: u64, whole: u64) -> Self {
        // The factor, √2, rounds the logarithm to the nearest whole number.
        Self { at_trial_size: whole, power: (whole * 181 / 128 / half.max(1)).max(2).ilog2().min(STEEPEST) }
    }

    fn at(&self, n: usize) -> u64 {
        let count = u128::from(self.at_trial_size).saturating_mul((n as u128).saturating_pow(self.power));
        (count / (TRIAL_SIZE as u128).pow(self.power)).try_into().unwrap_or(u64::MAX)
    }
}

/// How a protocol's steps and moves grow.
fn growth(family: &Family) -> [Growth; 2] {
    let moves = if family.kind == Kind::SharedMemory { Measure::Moves } else { Measure::Steps };
    [Measure::Steps, moves].map(|measure| {
        let plan = sample::Plan { measure, until: Until::Runs(8), cap: Some(CAP), ..Default::default() };
        let mean =
            |n| sample::steps(family, n, &plan, &Silent).ok().map(|sample| sample.estimate.mean as u64);
        // Some protocols need an odd size.
        let [half, whole] =
            [TRIAL_SIZE / 2, TRIAL_SIZE].map(|n| mean(n).or_else(|| mean(n + 1)).unwrap_or(1));
        Growth::between(half, whole)
    })
}

/// The trial's b that leaves about as much room as `b` does at `n`: b/n in quarters, up to 4.
fn trial_bound(n: usize, b: u64) -> u64 {
    (4 * b / n as u64).min(16) * TRIAL_SIZE as u64 / 4
}

/// Whether the worst case is still open before any search.
fn needs_search(family: &Family, b: u64) -> bool {
    let found =
        worst::steps(family, TRIAL_SIZE, b, Limits { work: 0, states: 100_000, ..Limits::SWEEP }, &Silent);
    !matches!(found.map(|found| found.worst), Ok(Worst::Exact(_) | Worst::Unbounded))
}

/// Whether the task's sample will be refused as too long.
fn is_hopeless(task: &Task, study: &Study) -> bool {
    let measure = task.family.at(task.n).and_then(|protocol| protocol.facts().measure(Some(task.unit)));
    let plan = measure.map(|measure| sample::Plan { measure, until: study.until, ..Default::default() });
    plan.and_then(|plan| crate::measure::refuse_hopeless(&task.family, task.n, &plan, Limits::SWEEP)).is_err()
}

/// Each task's expected work, in something like nanoseconds.
pub(super) fn expected_work(tasks: &[Task], study: &Study) -> Vec<u64> {
    let runs = match study.until {
        Until::Runs(runs) => u128::from(runs),
        Until::Precision(_) => 1000,
    };
    let (mut growths, mut searches) = (BTreeMap::new(), BTreeMap::new());
    let work = |task: &Task| {
        let (family, n) = (&task.family, task.n);
        let growths = growths.entry((family.about.name, task.set())).or_insert_with(|| growth(family));
        let [steps, moves] = growths.each_ref().map(|growth| u128::from(growth.at(n)));
        let work = match (task.scheduler, task.b()) {
            (Scheduler::Worst, None) | (Scheduler::Adversary | Scheduler::Ally, _) => moves * PER_GRAPH_MOVE,
            (Scheduler::Worst, Some(b)) => {
                let trial = trial_bound(n, b);
                let searches = searches
                    .entry(((family.about.name, task.set()), trial))
                    .or_insert_with(|| needs_search(family, trial));
                // Wheels multiply with each process and each free slot, until the effort is spent.
                let wheels = u128::from(b + 1 - n as u64).pow(4).saturating_mul(1 << n.min(100));
                let states = if *searches { wheels.min(u128::from(study.effort) * 1_000_000) } else { 0 };
                moves * PER_GRAPH_MOVE + states * PER_STATE
            }
            (Scheduler::Bounded, _) => runs * (moves * PER_SAMPLED_MOVE + steps * PER_BOUNDED_STEP),
            _ if growths[0].power == STEEPEST && is_hopeless(task, study) => 0,
            _ => runs * moves * PER_SAMPLED_MOVE,
        };
        (PER_TASK + work).try_into().unwrap_or(u64::MAX)
    };
    tasks.iter().map(work).collect()
}

/// A warning, if tasks with this expected `work` will keep `threads` busy for long.
pub(super) fn warning(work: impl Iterator<Item = u64>, threads: usize) -> Option<String> {
    let seconds = work.map(|work| work as f64).sum::<f64>() / threads as f64 / 1e9;
    let time = (seconds >= 60.0).then(|| in_words(seconds))?;
    Some(format!(
        "at a rough guess, this takes {time}. The lightest points come first, and all are kept if you stop. \
         Fewer runs, less --effort or --shard make it quicker."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::Plan;

    #[test]
    fn searches_and_long_runs_are_expected_to_be_heavy() {
        let (catalog, protocols) = (crate::builtin(), vec!["two-switch".into()]);
        let study = Study { protocols, n: "40,4000".into(), b: "n+4,4n".into(), ..Study::default() };
        let plan = Plan::new(&study, &catalog).expect("the study is sound");
        let work = expected_work(&plan.tasks, &study);
        let (small, large) = work.split_at(5);
        assert!(small[0] > 100 * small[1], "only the tight point needs a search: {small:?}");
        assert_eq!(warning(small.iter().copied(), 2), None);
        assert!(warning(large.iter().copied(), 1).is_some_and(|said| said.contains("days")), "{large:?}");
    }
}
