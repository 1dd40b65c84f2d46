//! A study's rows, beside what was asked for.

use super::outline::Outline;
use super::shard::Shard;
use crate::report::study::Section;
use crate::rows::{Point, Record};
use std::collections::BTreeSet;

/// Rows, and what is known of where they come from.
#[derive(Default)]
pub(crate) struct Results {
    pub(super) title: String,
    pub(super) command: String,
    pub(super) studies: Vec<Outline>,
    /// The shards that the rows come from.
    pub(super) shards: BTreeSet<Shard>,
    /// Tables that are shown with the rows but do not follow from them.
    pub(super) sections: Vec<Section>,
    /// In the order of their points, each point once.
    pub(crate) records: Vec<Record>,
    /// The points whose rows no log vouches for: they are the user's figures.
    pub(super) given: BTreeSet<Point>,
    /// The points that the studies ask for and that have no row.
    pub(crate) missing: Vec<Point>,
}

impl Results {
    /// The studies' claims, each once.
    pub(crate) fn claims(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        self.studies
            .iter()
            .flat_map(|study| &study.claims)
            .filter(|&claim| seen.insert(claim))
            .cloned()
            .collect()
    }

    /// The protocols that have rows, or should have.
    pub(crate) fn protocols(&self) -> BTreeSet<&str> {
        let missing = self.missing.iter().map(|point| point.protocol.as_str());
        self.records.iter().map(|record| record.protocol.as_str()).chain(missing).collect()
    }

    /// The names of those protocols' parameters.
    pub(crate) fn parameters(&self) -> Vec<&str> {
        let missing = self.missing.iter().flat_map(|point| point.set.values().map(|value| value.0));
        BTreeSet::from_iter(crate::rows::parameters(&self.records).into_iter().chain(missing))
            .into_iter()
            .collect()
    }

    /// The shards that would complete those present.
    pub(crate) fn missing_shards(&self) -> Vec<Shard> {
        let all = self.shards.first().into_iter().flat_map(|shard| shard.siblings());
        all.filter(|shard| !self.shards.contains(shard)).collect()
    }
}
