//! The lines of the (n, b) plane along which a study's points lie.

use crate::report::table::number;
use crate::rows::Record;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The most lines that a grid typed as a list of formulas is taken to have.
const MOST_FORMULAS: usize = 16;

/// An n and a b.
pub(super) type Site = (u64, u64);

/// A rule that gives b at each n.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Line {
    Fixed(u64),
    Plus(u64),
    Times(u64),
    Square,
}

impl Line {
    pub(super) fn at(self, n: u64) -> u64 {
        match self {
            Self::Fixed(b) => b,
            Self::Plus(more) => n.saturating_add(more),
            Self::Times(factor) => n.saturating_mul(factor),
            Self::Square => n.saturating_mul(n),
        }
    }

    /// The right side of "b = …".
    pub(super) fn label(self) -> String {
        match self {
            Self::Fixed(b) => number(b),
            Self::Plus(0) => "n".into(),
            Self::Plus(more) => format!("n + {}", number(more)),
            Self::Times(factor) => format!("{}n", number(factor)),
            Self::Square => "n²".into(),
        }
    }

    pub(super) fn through((n, b): Site) -> impl Iterator<Item = Self> {
        let factor = b.checked_div(n).filter(|&factor| factor > 1).unwrap_or(0);
        [Self::Fixed(b), Self::Plus(b.saturating_sub(n)), Self::Times(factor), Self::Square]
            .into_iter()
            .filter(move |line| line.at(n) == b)
    }
}

/// The points at which some records were measured.
pub(super) struct Grid {
    sites: BTreeSet<Site>,
    /// Each n, in order, with the number of points there.
    pub(super) sizes: Vec<(u64, usize)>,
    /// Few lines that pass through every point, from the lowest, each with its number of points.
    pub(super) lines: Vec<(Line, usize)>,
}

impl Grid {
    pub(super) fn of<'a>(records: impl IntoIterator<Item = &'a Record>) -> Self {
        let sites: BTreeSet<Site> = records.into_iter().filter_map(site).collect();
        let sizes = counted(sites.iter().map(|&(n, _)| n));
        let all = counted(sites.iter().flat_map(|&site| Line::through(site)));
        let family = |is: fn(&Line) -> bool| all.iter().copied().filter(|(line, _)| is(line)).collect();
        let covers: [Vec<_>; 2] =
            [family(|line| matches!(line, Line::Fixed(_))), family(|line| matches!(line, Line::Plus(_)))];
        let whole =
            |lines: &Vec<(Line, usize)>| lines.iter().map(|line| line.1).sum::<usize>() == sites.len();
        let covers = covers.into_iter().filter(whole).chain(formulas(&sites, all.clone()));
        let mut lines = covers.min_by_key(Vec::len).unwrap_or_default();
        let largest = sizes.last().map_or(0, |&(n, _)| n);
        lines.sort_by_key(|&(line, _)| (line.at(largest), line));
        Self { sites, sizes, lines }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// Whether curves against n are at least as long as those against b, or long enough anyway.
    pub(super) fn varies_in_n(&self) -> bool {
        let longest = self.sizes.iter().map(|size| size.1).max().unwrap_or(0);
        self.sizes.len() >= longest.min(3)
    }
}

/// A short cover by lines of mixed kinds, as `n,n+1,2n` gives, found by taking the fullest first.
fn formulas(sites: &BTreeSet<Site>, mut lines: Vec<(Line, usize)>) -> Option<Vec<(Line, usize)>> {
    lines.sort_by_key(|&(_, points)| Reverse(points));
    lines.truncate(4 * MOST_FORMULAS);
    let mut left = sites.clone();
    lines.retain(|(line, _)| left.extract_if(.., |&(n, b)| line.at(n) == b).count() > 0);
    (left.is_empty() && lines.len() <= MOST_FORMULAS).then_some(lines)
}

fn counted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().collect()
}

/// The first, middle and last of those `choices` that have at least half as many points as the best.
pub(super) fn three_of<T: Copy + PartialEq>(choices: &[(T, usize)]) -> Vec<T> {
    let most = choices.iter().map(|choice| choice.1).max().unwrap_or(0);
    let full: Vec<T> = choices.iter().filter(|c| 2 * c.1 > most).map(|c| c.0).collect();
    let places = [0, full.len() / 2, full.len().saturating_sub(1)];
    let mut three: Vec<T> = places.iter().filter_map(|&at| full.get(at).copied()).collect();
    three.dedup();
    three
}

pub(super) fn site(record: &Record) -> Option<Site> {
    Some((record.n as u64, record.b?))
}

pub(super) fn has_formula(records: &[&Record]) -> bool {
    records.iter().any(|record| record.formula.is_some())
}

/// The records of each protocol. Those with a paper's formula come first, so that they stand together.
pub(super) fn by_protocol<'a>(
    records: impl IntoIterator<Item = &'a Record>,
) -> Vec<(&'a str, Vec<&'a Record>)> {
    let mut groups: Vec<(&str, Vec<&Record>)> = Vec::new();
    let mut places = BTreeMap::new();
    for record in records {
        let place = *places.entry(&record.protocol).or_insert_with(|| {
            groups.push((&record.protocol, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(record);
    }
    groups.sort_by_key(|(_, records)| !has_formula(records));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::Scheduler;

    fn lines(sizes: std::ops::RangeInclusive<u64>, bounds: impl Fn(u64) -> Vec<u64>) -> String {
        let record = |n: u64, b| Record::new("any", n as usize, Some(b), Scheduler::Worst);
        let records: Vec<_> = sizes.flat_map(|n| bounds(n).into_iter().map(move |b| record(n, b))).collect();
        Grid::of(&records).lines.iter().map(|(line, _)| line.label()).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_grid_is_recognised_as_it_was_typed() {
        assert_eq!(lines(8..=8, |n| vec![n]), "8");
        assert_eq!(lines(2..=16, |n| vec![n, 2 * n]), "n, 2n");
        assert_eq!(lines(2..=30, |n| vec![n, n + 1, 10 * n, 100, n * n]), "n, n + 1, 100, 10n, n²");
        assert_eq!(lines(2..=5, |n| (n..=6).collect()), "2, 3, 4, 5, 6");
        assert_eq!(lines(2..=9, |n| (n..n + 3).collect()), "n, n + 1, n + 2");
    }
}
