//! Which stored rows a sweep keeps, and how two rows for one point become one.

use super::probe::PARTIAL;
use crate::figures::Worst;
use crate::rows::{Failure, Record};
use crate::schedule::Scheduler;

/// What a sweep makes of a stored row.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// Measuring again would add nothing.
    Suits,
    /// It is measured again, and the new row is joined with it.
    Improvable,
    /// It is measured again, since nothing tells whether it is still right.
    Unvouched,
    /// Measuring again would lose it, for this reason.
    Conflicts(String),
}

/// What a sweep would store at a point.
pub(super) struct Wanted<'a> {
    pub(super) settings: &'a str,
    pub(super) fingerprint: &'a str,
    /// Whether the protocol is known not to have changed since release 0.1.0.
    pub(super) is_built_in: bool,
    pub(super) replace: bool,
}

impl Wanted<'_> {
    pub(super) fn standing(&self, row: &Record) -> Standing {
        // A fault may lie in a payload, where no fingerprint looks, and may have been mended since.
        if matches!(row.failure, Some(Failure::Misbehaved(_))) {
            return Standing::Unvouched;
        }
        let is_older = !are_comparable(&row.fingerprint, self.fingerprint);
        if !is_older && row.fingerprint != self.fingerprint {
            return Standing::Conflicts("before the protocol's behaviour changed".into());
        }
        let is_worst = row.scheduler == Scheduler::Worst;
        if !is_worst && !row.scheduler.is_optimal() && row.settings != self.settings {
            return Standing::Conflicts(format!(
                "with other settings: {}, not {}",
                row.settings, self.settings
            ));
        }
        let is_open = matches!(row.worst, Some(Worst::Bracket { .. }))
            || matches!(row.failure, Some(Failure::Limit(_)));
        let is_renewed = is_older && self.replace;
        let is_doubted =
            !self.is_built_in && (is_older || (self.replace && self.fingerprint.ends_with(PARTIAL)));
        if is_doubted || (is_renewed && !is_worst) {
            Standing::Unvouched
        } else if is_worst && is_open && (is_renewed || effort(&row.settings) < effort(self.settings)) {
            Standing::Improvable
        } else {
            Standing::Suits
        }
    }
}

/// A fingerprint's first letter says how it was taken.
fn are_comparable(first: &str, second: &str) -> bool {
    first.chars().next() == second.chars().next()
}

fn effort(settings: &str) -> Option<u64> {
    settings.split(' ').find_map(|setting| setting.strip_prefix("effort=")?.parse().ok())
}

/// The row that has the tighter of each end of two worst cases, unless they contradict each other.
pub(super) fn intersection(first: &Record, second: &Record) -> Option<Record> {
    let is_same_protocol =
        first.fingerprint == second.fingerprint || !are_comparable(&first.fingerprint, &second.fingerprint);
    if first.scheduler != Scheduler::Worst || !is_same_protocol {
        return None;
    }
    let is_limited = |row: &Record| matches!(row.failure, Some(Failure::Limit(_)));
    let worst = match (first.worst, second.worst) {
        (Some(x), Some(y)) => Some(common(x, y)?),
        (worst, None) if is_limited(second) && (worst.is_some() || is_limited(first)) => worst,
        (None, worst @ Some(_)) if is_limited(first) => worst,
        _ => return None,
    };
    // The row's settings are the greater effort, unless the lesser already settled it. Order plays no part.
    let is_settled = |row: &Record| matches!(row.worst, Some(Worst::Exact(_) | Worst::Unbounded));
    let rank = |row: &&Record| (is_settled(row), effort(&row.settings), row.fingerprint.clone());
    let base = [first, second].into_iter().max_by_key(rank)?;
    Some(Record { worst, failure: base.failure.clone().filter(|_| worst.is_none()), ..base.clone() })
}

fn common(first: Worst, second: Worst) -> Option<Worst> {
    let upper = first.upper().into_iter().chain(second.upper()).min();
    match first.lower().zip(second.lower()).map(|(x, y)| x.max(y)) {
        Some(lower) => upper.is_none_or(|upper| lower <= upper).then(|| Worst::between(lower, upper)),
        None => upper.is_none().then_some(Worst::Unbounded),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(lower: u64, upper: Option<u64>, effort: u64) -> Record {
        Record {
            worst: Some(Worst::between(lower, upper)),
            settings: format!("effort={effort}"),
            fingerprint: "y1".into(),
            ..Record::new("p", 2, Some(2), Scheduler::Worst)
        }
    }

    #[test]
    fn brackets_only_tighten() {
        for (first, second, joined) in [
            (row(5, Some(9), 1), row(3, Some(7), 2), Some(row(5, Some(7), 2))),
            (row(5, None, 3), row(3, Some(5), 2), Some(row(5, Some(5), 3))),
            (row(6, Some(6), 1), row(3, Some(7), 2), Some(row(6, Some(6), 1))),
            (row(8, Some(9), 1), row(3, Some(7), 2), None),
            (row(5, Some(9), 1), Record { fingerprint: "y2".into(), ..row(5, Some(9), 1) }, None),
        ] {
            assert_eq!(
                [intersection(&first, &second), intersection(&second, &first)],
                [joined.clone(), joined]
            );
        }
    }
}
