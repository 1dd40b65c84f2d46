//! Telling two studies apart, point by point.

use crate::analysis::sample::simultaneous;
use crate::figures::Worst;
use crate::row;
use crate::rows::{Doubt, Failure, Reading, Record, Table, Value};
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// Exact means this close, for their size, differ only by rounding.
const ROUNDING: f64 = 1e-9;

/// How the later figure stands to the earlier. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Same,
    Better,
    Worse,
    /// Brackets or intervals overlap, or a figure is missing.
    Open,
}

impl Change {
    pub(crate) const ALL: [Self; 4] = [Self::Same, Self::Better, Self::Worse, Self::Open];

    pub(crate) fn name(self) -> &'static str {
        ["same", "better", "worse", "open"][self as usize]
    }
}

/// One point that both studies have.
pub(crate) struct Difference<'a> {
    before: &'a Record,
    after: &'a Record,
    pub(crate) change: Change,
}

impl<'a> Difference<'a> {
    /// The points that both have. If each has only one protocol, their names need not agree.
    pub(crate) fn all(before: &[&'a Record], after: &[&'a Record]) -> Vec<Self> {
        let has_one = |rows: &[&Record]| rows.iter().all(|row| row.protocol == rows[0].protocol);
        let is_renamed = has_one(before) && has_one(after);
        let key = |row: &'a Record| {
            let mut point = row.point();
            point.protocol.retain(|_| !is_renamed);
            point
        };
        let earlier: BTreeMap<_, _> = before.iter().map(|&row| (key(row), row)).collect();
        let pairs: Vec<_> = after.iter().filter_map(|&row| Some((*earlier.get(&key(row))?, row))).collect();
        let is_sampled = |row: &&Record| row.estimate.is_some() && row.expectation.is_none();
        let among = pairs.iter().flat_map(|&(before, after)| [before, after]).filter(is_sampled).count();
        pairs
            .into_iter()
            .map(|(before, after)| Self { before, after, change: change(before, after, among) })
            .collect()
    }

    pub(crate) fn table(all: &[Self]) -> Table {
        Table::of(all.iter().map(|&Self { before, after, change }| {
            let values = before.reading().zip(after.reading()).map(|(old, new)| (old.value, new.value));
            let percent = values.map(|(old, new)| (1e4 * (new / old - 1.0)).round() / 100.0 + 0.0);
            let kind = |row: &Record| row.reading().map_or(row.kind(), Reading::kind);
            row![
                "protocol" => after.protocol.as_str(),
                "n" => after.n,
                "b" => after.b,
                "scheduler" => after.scheduler.name(),
                "before" => value(before),
                "after" => value(after),
                "verdict" => change.name(),
                "percent" => percent.filter(|percent| percent.is_finite()),
                "unit" => after.unit.as_str(),
                "before_kind" => kind(before),
                "after_kind" => kind(after),
                "set" => after.set.clone(),
            ]
        }))
    }
}

/// The worst case or its lower end, or the best mean known.
fn value(row: &Record) -> Value {
    row.worst.map_or_else(|| row.reading().map(|mean| mean.value).into(), |worst| worst.lower().into())
}

/// The intervals are widened so that all `among` them hold together, lest chance make one point worse.
fn change(before: &Record, after: &Record, among: usize) -> Change {
    let is_faulty = |row: &Record| matches!(row.failure, Some(Failure::Misbehaved(_)));
    match (is_faulty(before), is_faulty(after)) {
        (false, true) => return Change::Worse,
        (true, false) if after.reading().is_some() => return Change::Better,
        _ => {}
    }
    let order = match (before.worst, after.worst) {
        (Some(old), Some(new)) => order_of_worst(old, new),
        _ => order_of_means(before, after, among),
    };
    order.map_or(Change::Open, |order| match order {
        Ordering::Less => Change::Worse,
        Ordering::Equal => Change::Same,
        Ordering::Greater => Change::Better,
    })
}

fn order_of_worst(old: Worst, new: Worst) -> Option<Ordering> {
    let is_below = |low: Worst, high: Worst| {
        low.upper().is_some_and(|upper| high.lower().is_none_or(|lower| upper < lower))
    };
    order(old == new && !matches!(old, Worst::Bracket { .. }), is_below(old, new), is_below(new, old))
}

fn order_of_means(before: &Record, after: &Record, among: usize) -> Option<Ordering> {
    let ends = |row: &Record| {
        let Reading { value, doubt } = row.reading()?;
        let joint = || simultaneous(&row.estimate?, among);
        Some(match doubt {
            Doubt::None if let Some((low, high)) = row.expectation.and_then(|exact| exact.bounds) => {
                (low.min(value * (1.0 - ROUNDING)), high.max(value * (1.0 + ROUNDING)), true)
            }
            Doubt::None => (value * (1.0 - ROUNDING), value * (1.0 + ROUNDING), true),
            Doubt::UpTo(upper) => (value, upper, false),
            Doubt::Estimate(_) => {
                joint().map_or((0.0, f64::INFINITY, false), |(low, high)| (low, high, false))
            }
            Doubt::AtLeast => (joint().map_or(0.0, |(low, _)| low), f64::INFINITY, false),
        })
    };
    let (old, new) = (ends(before)?, ends(after)?);
    // The same seed gave the same runs, so nothing that was sampled has changed.
    let is_repeat =
        before.estimate.is_some_and(|sample| sample.capped == 0) && before.estimate == after.estimate;
    order(old.2 && new.2 || is_repeat, old.1 < new.0, new.1 < old.0)
}

fn order(may_be_equal: bool, is_less: bool, is_greater: bool) -> Option<Ordering> {
    let cases = [(is_less, Ordering::Less), (is_greater, Ordering::Greater), (may_be_equal, Ordering::Equal)];
    cases.into_iter().find_map(|(holds, order)| holds.then_some(order))
}
