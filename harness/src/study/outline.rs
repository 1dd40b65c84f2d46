//! The points that a study asks for.

use super::grid::{Grid, MAX_ROWS};
use crate::Result;
use crate::error::usage;
use crate::rows::Point;
use crate::schedule::{MAX_BOUND, Scheduler};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// All that a folder keeps of a study. It tells which rows belong, with no need of a catalog.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub(super) shared_memory_protocols: Vec<String>,
    pub(super) message_protocols: Vec<String>,
    pub(super) n: String,
    pub(super) b: String,
    pub(super) schedulers: Vec<String>,
    pub(super) worst_settings: String,
    pub(super) sample_settings: String,
    pub(super) claims: Vec<String>,
}

/// The points of a study.
pub(super) struct Points {
    /// In the order of rows.
    pub(super) wanted: Vec<Point>,
    /// The pairs of n and b that have b < n.
    pub(super) left_out: u64,
}

impl Outline {
    pub(super) fn settings(&self, scheduler: Scheduler) -> &str {
        if scheduler == Scheduler::Worst { &self.worst_settings } else { &self.sample_settings }
    }

    pub(super) fn seed(&self) -> Option<u64> {
        self.sample_settings.split(' ').find_map(|setting| setting.strip_prefix("seed=")?.parse().ok())
    }

    pub(super) fn points(&self) -> Result<Points> {
        let schedulers =
            self.schedulers.iter().map(|name| Scheduler::named(name).map_err(|why| usage!("{why}")));
        let schedulers = schedulers.collect::<Result<BTreeSet<_>>>()?;
        // Messages are delivered, not scheduled, so there is only one kind of sample.
        let for_messages =
            |&scheduler| if scheduler == Scheduler::Worst { scheduler } else { Scheduler::Uniform };
        let message_schedulers: BTreeSet<_> = schedulers.iter().map(for_messages).collect();
        let sizes = self.sizes()?;
        let message_rows = sizes.len() * self.message_protocols.len() * message_schedulers.len();
        let room = MAX_ROWS.checked_sub(message_rows).ok_or_else(too_large)?;
        let (pairs, left_out) =
            self.pairs(&sizes, room, self.shared_memory_protocols.len() * schedulers.len())?;

        let mut wanted = Vec::new();
        let mut add = |protocols: &[String], n, b, schedulers: &BTreeSet<Scheduler>| {
            for protocol in protocols {
                let point = |&scheduler| Point { protocol: protocol.clone(), n, b, scheduler };
                wanted.extend(schedulers.iter().map(point));
            }
        };
        pairs.into_iter().for_each(|(n, b)| add(&self.shared_memory_protocols, n, Some(b), &schedulers));
        sizes.into_iter().for_each(|n| add(&self.message_protocols, n, None, &message_schedulers));
        wanted.sort();
        Ok(Points { wanted, left_out })
    }

    /// Refuses a comma that was probably meant to part thousands. Stored studies are taken as they were read.
    pub(super) fn check_commas(&self) -> Result<()> {
        Grid::parse(&self.n, &[])
            .and_then(|grid| grid.check_commas(None))
            .map_err(|why| usage!("-n: {why}"))?;
        let sizes = self.sizes()?;
        let bounds = Grid::parse(&self.b, &["n"]).and_then(|grid| grid.check_commas(Some(&sizes)));
        bounds.map_err(|why| usage!("-b: {why}"))
    }

    fn sizes(&self) -> Result<Vec<usize>> {
        let values = Grid::parse(&self.n, &[]).and_then(|grid| grid.values(None, 2..=MAX_BOUND));
        let values = values.map_err(|why| usage!("-n: {why}"))?;
        if values.left_out > 0 {
            return Err(usage!("-n {} goes below 2: a protocol needs two processes. Use 2 or more.", self.n));
        }
        Ok(values.kept.into_iter().map(|n| n as usize).collect())
    }

    /// The pairs with b ≥ n, each of which takes `rows_each` of `room` rows, and a count of the others.
    fn pairs(&self, sizes: &[usize], room: usize, rows_each: usize) -> Result<(Vec<(usize, u64)>, u64)> {
        let grid = Grid::parse(&self.b, &["n"]).map_err(|why| usage!("-b: {why}"))?;
        let (mut pairs, mut left_out) = (Vec::new(), 0_u64);
        if rows_each == 0 {
            return Ok((pairs, left_out));
        }
        for &n in sizes {
            let bounds = grid.values(Some(n), n as u64..=MAX_BOUND).map_err(|why| usage!("-b: {why}"))?;
            left_out = left_out.saturating_add(bounds.left_out);
            pairs.extend(bounds.kept.into_iter().map(|b| (n, b)));
            if pairs.len() * rows_each > room {
                return Err(too_large());
            }
        }
        if pairs.is_empty() {
            let (n, b) = (&self.n, &self.b);
            return Err(usage!("-n {n} and -b {b} leave no point: the model needs b ≥ n. Try -b n,2n."));
        }
        Ok((pairs, left_out))
    }
}

fn too_large() -> crate::Error {
    usage!("-n and -b give more than {MAX_ROWS} rows, the limit. Add a step to a range, such as :10 or :x2.")
}
