//! Dividing a study among machines.

use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::{fmt, str::FromStr};

const MAX_SHARDS: usize = 100_000;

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
