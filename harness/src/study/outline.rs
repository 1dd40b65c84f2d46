//! The points that a study asks for.

use super::grid::{Grid, MAX_ROWS};
use crate::rows::{Point, Set};
use crate::schedule::{MAX_BOUND, Scheduler};
use crate::usage;
use crate::{Kind, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// All that a folder keeps of a study. It tells which rows belong, with no need of a catalog.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub(super) shared_memory_protocols: Vec<String>,
    /// Networks and populations, which have no b.
    pub(super) message_protocols: Vec<String>,
    pub(super) n: String,
    pub(super) b: String,
    pub(super) schedulers: Vec<String>,
    pub(super) worst_settings: String,
    pub(super) sample_settings: String,
    pub(super) claims: Vec<String>,
    /// Whether rows that can do without a b have none.
    #[serde(default)]
    pub(super) spares_bound: bool,
    /// The sets of each protocol that has parameters.
    #[serde(default)]
    pub(super) sets: BTreeMap<String, Vec<String>>,
    /// The units of each protocol that is not counted in steps, or in messages, by default.
    #[serde(default)]
    pub(super) units: BTreeMap<String, Vec<String>>,
    /// Each protocol, set and n that the protocol itself refuses.
    #[serde(default)]
    pub(super) refused: BTreeSet<(String, String, usize)>,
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
        if scheduler == Scheduler::Worst || scheduler.is_optimal() {
            &self.worst_settings
        } else {
            &self.sample_settings
        }
    }

    pub(super) fn seed(&self) -> Option<u64> {
        self.sample_settings.split(' ').find_map(|setting| setting.strip_prefix("seed=")?.parse().ok())
    }

    pub(super) fn points(&self) -> Result<Points> {
        let schedulers =
            self.schedulers.iter().map(|name| crate::input::scheduler(name).map_err(|why| usage!("{why}")));
        let schedulers = schedulers.collect::<Result<BTreeSet<_>>>()?;
        let sizes = self.sizes()?;
        let shared =
            self.shared_memory_protocols.iter().map(|protocol| self.series(protocol, true, &schedulers));
        let others = self.message_protocols.iter().map(|protocol| self.series(protocol, false, &schedulers));
        let series = shared.chain(others).collect::<Result<Vec<_>>>()?.concat();
        let bounded = series.iter().filter(|point| point.b.is_some()).count();
        let room = MAX_ROWS.checked_sub(sizes.len() * (series.len() - bounded)).ok_or_else(too_large)?;
        let (pairs, left_out) = self.pairs(&sizes, room, bounded)?;
        let pairs: Vec<_> = pairs.into_iter().map(|(n, b)| (n, Some(b))).collect();
        let alone: Vec<_> = sizes.into_iter().map(|n| (n, None)).collect();
        let mut wanted = Vec::new();
        for point in series {
            let (places, set) = (if point.b.is_some() { &pairs } else { &alone }, point.set.to_string());
            let is_taken = |&&(n, _): &&_| {
                self.refused.is_empty() || !self.refused.contains(&(point.protocol.clone(), set.clone(), n))
            };
            wanted.extend(places.iter().filter(is_taken).map(|&(n, b)| Point { n, b, ..point.clone() }));
        }
        wanted.sort();
        Ok(Points { wanted, left_out })
    }

    /// A point for each set, scheduler and unit of `protocol`. It has no n yet, and a b of 0 if it needs one.
    fn series(
        &self,
        protocol: &str,
        is_shared: bool,
        schedulers: &BTreeSet<Scheduler>,
    ) -> Result<Vec<Point>> {
        let mut ways = BTreeSet::new();
        for &scheduler in schedulers {
            let usual = match is_shared {
                true if self.spares_bound && scheduler.is_optimal() => "moves",
                true => "steps",
                false => "messages",
            };
            let units = self.units.get(protocol).cloned().unwrap_or_else(|| vec![usual.into()]);
            let scheduler = if is_shared { scheduler } else { scheduler.without_turns() };
            ways.extend(units.into_iter().map(|unit| (scheduler, unit)));
        }
        let needs_bound = |(scheduler, unit): &(Scheduler, String)| {
            *scheduler == Scheduler::Bounded || (*scheduler == Scheduler::Worst && unit == "steps")
        };
        // A scheduler that ignores b gets a row for each b that others have, to stand beside theirs.
        let has_bound = |way: &(Scheduler, String)| {
            is_shared
                && (!self.spares_bound
                    || needs_bound(way)
                    || (!way.0.uses_bound() && ways.iter().any(needs_bound)))
        };
        let mut series = Vec::new();
        for set in self.sets.get(protocol).map_or(&[String::new()][..], Vec::as_slice) {
            let set: Set = set.parse().map_err(|why| usage!("`{set}`: {why}."))?;
            series.extend(ways.iter().map(|way| {
                let (protocol, b, (scheduler, unit)) =
                    (protocol.into(), has_bound(way).then_some(0), way.clone());
                Point { protocol, set: set.clone(), n: 0, b, scheduler, unit }
            }));
        }
        Ok(series)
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

    pub(super) fn sizes(&self) -> Result<Vec<usize>> {
        let values = Grid::parse(&self.n, &[])
            .and_then(|grid| grid.values(None, 2..=Kind::Population.max_processes()));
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
