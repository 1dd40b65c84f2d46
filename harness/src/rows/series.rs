//! Rows that differ only in where they were measured.

use super::Record;
use crate::schedule::Scheduler;
use std::collections::{BTreeMap, BTreeSet};

/// What the rows of one series share. Figures of two series never share a formula, nor of two units an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SeriesKey<'a> {
    pub(crate) protocol: &'a str,
    pub(crate) unit: &'a str,
    pub(crate) scheduler: Scheduler,
}

impl SeriesKey<'_> {
    /// What its figures are: "worst case" or "uniform mean".
    pub(crate) fn figure(self) -> String {
        match self.scheduler {
            Scheduler::Worst => "worst case".into(),
            other => format!("{} mean", other.name()),
        }
    }
}

impl Record {
    /// The series to which the row belongs.
    pub(crate) fn series(&self) -> SeriesKey<'_> {
        SeriesKey { protocol: &self.protocol, unit: &self.unit, scheduler: self.scheduler }
    }

    /// The b on which the row's figures depend.
    pub(crate) fn effective_bound(&self) -> Option<u64> {
        self.b.filter(|_| self.scheduler.uses_bound())
    }

    /// The variables on which the row's figures depend, by name, n first.
    pub(crate) fn variables(&self) -> Vec<(&str, u64)> {
        [("n", self.n as u64)].into_iter().chain(self.effective_bound().map(|b| ("b", b))).collect()
    }
}

/// The rows of each series, in their order. Of rows that differ only in a b which they ignore, one is kept.
pub(crate) fn by_series<'a>(
    records: impl IntoIterator<Item = &'a Record>,
) -> BTreeMap<SeriesKey<'a>, Vec<&'a Record>> {
    let mut all: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
    records.into_iter().for_each(|record| all.entry(record.series()).or_default().push(record));
    all.values_mut().for_each(|rows| {
        rows.dedup_by(|x, y| x.n == y.n && x.set == y.set && x.variables() == y.variables())
    });
    all
}

/// The name of every parameter in `records`.
pub(crate) fn parameters<'a>(records: impl IntoIterator<Item = &'a Record>) -> Vec<&'a str> {
    let names: BTreeSet<_> =
        records.into_iter().flat_map(|row| row.set.values().map(|value| value.0)).collect();
    names.into_iter().collect()
}

/// The rows as figures show them: each set of the parameters that `tell` apart is a protocol of its own.
pub(crate) fn named_by_set<'a>(
    records: impl IntoIterator<Item = &'a Record>,
    tell: &dyn Fn(&str) -> bool,
) -> Vec<Record> {
    let named = |row: &Record| Record {
        protocol: row.set.only(|name, _| tell(name)).after(&row.protocol),
        ..row.clone()
    };
    records.into_iter().map(named).collect()
}
