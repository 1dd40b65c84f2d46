//! Dividing a study among machines. Every machine must divide it alike, so all sums are in integers.

use super::probe::Trial;
use super::settings::Study;
use super::task::Task;
use crate::Entry;
use crate::analysis::sample::Until;
use crate::schedule::Scheduler;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::{fmt, str::FromStr};

const MAX_SHARDS: usize = 100_000;
/// Run lengths are extrapolated from this size and its half.
const TRIAL_SIZE: usize = 12;

/// Part `index` of `count`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Shard {
    count: usize,
    index: usize,
}

impl Shard {
    pub(super) fn siblings(self) -> impl Iterator<Item = Self> {
        (1..=self.count).map(move |index| Self { index, ..self })
    }

    /// Whether each task is this shard's. The heaviest left always goes to the shard with least work.
    pub(super) fn owns(self, work: &[u64]) -> Vec<bool> {
        let mut order = Vec::from_iter(0..work.len());
        order.sort_by_key(|&task| Reverse(work[task]));
        let mut loads: BinaryHeap<_> = (1..=self.count).map(|index| Reverse((0_u128, index))).collect();
        let mut owned = vec![false; work.len()];
        for task in order {
            let Reverse((load, index)) = &mut *loads.peek_mut().expect("there is a shard");
            *load += u128::from(work[task]);
            owned[task] = *index == self.index;
        }
        owned
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse().ok();
        match text.split_once('/').map(|(index, count)| (number(index), number(count))) {
            Some((Some(index @ 1..), Some(count @ ..=MAX_SHARDS))) if index <= count => {
                Ok(Self { count, index })
            }
            _ => Err(format!("write I/N, such as 2/3, with I from 1 to N and N at most {MAX_SHARDS}.")),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

/// A count that is taken to grow as a whole power of n.
struct Growth {
    at_trial_size: u64,
    power: u32,
}

impl Growth {
    fn between(half: u64, whole: u64) -> Self {
        // The factor, √2, rounds the logarithm to the nearest whole number.
        Self { at_trial_size: whole, power: (whole * 181 / 128 / half.max(1)).max(2).ilog2().min(4) }
    }

    fn at(&self, n: usize) -> u64 {
        let count = u128::from(self.at_trial_size) * (n as u128).pow(self.power);
        (count / (TRIAL_SIZE as u128).pow(self.power)).try_into().unwrap_or(u64::MAX)
    }
}

/// How a protocol's steps and moves grow.
fn growth(entry: &Entry) -> [Growth; 2] {
    let [half, whole] = [TRIAL_SIZE / 2, TRIAL_SIZE].map(|n| Trial::of(entry, n));
    let of = |count: fn(&Trial) -> u64| Growth::between(count(&half) / half.runs, count(&whole) / whole.runs);
    [of(|trial| trial.steps), of(|trial| trial.moves)]
}

/// Each task's expected work, in units of about one plain step.
pub(super) fn expected_work(tasks: &[Task], study: &Study) -> Vec<u64> {
    let runs = match study.until {
        Until::Runs(runs) => runs,
        Until::Precision(_) => 1000,
    };
    let mut growths = BTreeMap::new();
    let work = |task: &Task| {
        let [steps, moves] = growths.entry(task.entry.about.name).or_insert_with(|| growth(task.entry));
        let (steps, moves) = (steps.at(task.n), moves.at(task.n));
        let work = match (task.scheduler, task.b()) {
            (Scheduler::Worst, None) => 0,
            (Scheduler::Worst, Some(b)) => {
                // A search meets each move with many wheels, until its effort is spent.
                let wheels = (b + 2 - task.n as u64).saturating_mul(2).saturating_pow(task.n as u32 / 2);
                let states = moves.saturating_mul(wheels).min(study.effort.saturating_mul(1_000_000));
                states.saturating_add(moves.saturating_mul(10)).saturating_mul(20)
            }
            (Scheduler::Uniform, _) => runs.saturating_mul(moves).saturating_mul(5),
            _ => runs.saturating_mul(steps),
        };
        work.saturating_add(10_000)
    };
    tasks.iter().map(work).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_share_out_every_task_once_and_evenly() {
        let work: Vec<u64> = (1..=40).map(|n| n * n * n).collect();
        let owned: Vec<_> = Shard { count: 3, index: 1 }.siblings().map(|shard| shard.owns(&work)).collect();
        assert!((0..work.len()).all(|task| owned.iter().filter(|owns| owns[task]).count() == 1));
        for owns in owned {
            let load: u64 = work.iter().zip(owns).filter(|task| task.1).map(|task| task.0).sum();
            assert!((3 * load).abs_diff(work.iter().sum()) < load / 100);
        }
    }
}
