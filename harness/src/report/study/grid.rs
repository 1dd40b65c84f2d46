//! The lines of the (n, b) plane along which a study's points lie.

use crate::report::table::number;
use crate::rows::Record;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The most lines that a grid typed as a list of formulas is taken to have.
const MOST_FORMULAS: usize = 16;

/// An n and a b.
pub(crate) type Site = (u64, u64);

/// A rule that gives b at each n.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Line {
    Straight { times: u64, plus: i64 },
    Square,
}

impl Line {
    pub(crate) fn at(self, n: u64) -> u64 {
        match self {
            Self::Straight { times, plus } => n.saturating_mul(times).saturating_add_signed(plus),
            Self::Square => n.saturating_mul(n),
        }
    }

    /// The right side of "b = …", as claims and grids spell it.
    pub(crate) fn formula(self) -> String {
        let Self::Straight { times, plus } = self else { return "n^2".into() };
        let multiple = if times == 1 { "n".into() } else { format!("{times}n") };
        match plus {
            _ if times == 0 => plus.to_string(),
            0 => multiple,
            1.. => format!("{multiple} + {plus}"),
            _ => format!("{multiple} - {}", -plus),
        }
    }

    /// The same in print. No real b is 0, so that stands for none.
    pub(super) fn label(self) -> String {
        match self {
            Self::Straight { times: 0, plus: 0 } => "any".into(),
            Self::Straight { times: 0, .. } => number(self.at(0)),
            _ => self.formula().replace("^2", "²").replace('-', "−"),
        }
    }

    pub(super) fn through((n, b): Site) -> impl Iterator<Item = Self> {
        let ratio = b / n.max(1);
        let slopes = [0, 1].into_iter().chain(ratio.saturating_sub(2).max(2)..=ratio.saturating_add(1));
        let straight = move |times: u64| {
            Some(Self::Straight { times, plus: b.checked_signed_diff(n.checked_mul(times)?)? })
        };
        slopes.filter_map(straight).chain([Self::Square]).filter(move |line| line.at(n) == b)
    }

    /// Less for a line that somebody is more likely to have typed.
    fn oddness(self) -> u64 {
        match self {
            Self::Straight { times: 0, .. } | Self::Square => 1,
            Self::Straight { plus, .. } => plus.unsigned_abs(),
        }
    }
}

/// The points at which some records were measured.
pub(crate) struct Grid {
    sites: BTreeSet<Site>,
    /// Each n, in order, with the number of points there.
    pub(crate) sizes: Vec<(u64, usize)>,
    /// Few lines that pass through every point, from the lowest, each with its number of points.
    pub(crate) lines: Vec<(Line, usize)>,
}

impl Grid {
    pub(crate) fn of(sites: impl IntoIterator<Item = Site>) -> Self {
        let sites: BTreeSet<Site> = sites.into_iter().collect();
        let sizes = counted(sites.iter().map(|&(n, _)| n));
        let all = counted(sites.iter().flat_map(|&site| Line::through(site)));
        let covers: [Vec<_>; 2] = [0, 1].map(|slope| {
            let is_parallel = |line| matches!(line, Line::Straight { times, .. } if times == slope);
            all.iter().copied().filter(|&(line, _)| is_parallel(line)).collect()
        });
        let whole =
            |lines: &Vec<(Line, usize)>| lines.iter().map(|line| line.1).sum::<usize>() == sites.len();
        let covers = covers.into_iter().filter(whole).chain(formulas(&sites, all.clone()));
        let mut lines = covers.min_by_key(Vec::len).unwrap_or_default();
        let largest = sizes.last().map_or(0, |&(n, _)| n);
        lines.sort_by_key(|&(line, _)| (line.at(largest), line));
        Self { sites, sizes, lines }
    }

    pub(crate) fn is_empty(&self) -> bool {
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
    lines.sort_by_key(|&(line, points)| (Reverse(points), line.oddness()));
    if lines.iter().take(MOST_FORMULAS).map(|line| line.1).sum::<usize>() < sites.len() {
        return None;
    }
    let (mut left, mut chosen) = (sites.clone(), Vec::new());
    lines.truncate(4 * MOST_FORMULAS);
    while !left.is_empty() && chosen.len() < MOST_FORMULAS {
        let gain = |line: &&(Line, usize)| left.iter().filter(|&&(n, b)| line.0.at(n) == b).count();
        // Of equally good lines, the first is the plainest.
        let best = *lines.iter().rev().max_by_key(gain)?;
        left.retain(|&(n, b)| best.0.at(n) != b);
        chosen.push(best);
    }
    left.is_empty().then_some(chosen)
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

pub(crate) fn site(record: &Record) -> Option<Site> {
    Some((record.n as u64, record.b?))
}

pub(super) fn has_formula(records: &[&Record]) -> bool {
    records.iter().any(|record| record.formula.is_some())
}

/// The records of each protocol and unit. Those with a paper's formula come first, to stand together.
pub(super) fn by_protocol<'a>(
    records: impl IntoIterator<Item = &'a Record>,
) -> Vec<(&'a str, Vec<&'a Record>)> {
    let mut groups: Vec<(&str, Vec<&Record>)> = Vec::new();
    let mut places = BTreeMap::new();
    for record in records {
        let place = *places.entry((&record.protocol, &record.unit)).or_insert_with(|| {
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

    fn lines(sizes: std::ops::RangeInclusive<u64>, bounds: impl Fn(u64) -> Vec<u64>) -> String {
        let sites = sizes.flat_map(|n| bounds(n).into_iter().map(move |b| (n, b)));
        Grid::of(sites).lines.iter().map(|(line, _)| line.label()).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_grid_is_recognised_as_it_was_typed() {
        assert_eq!(lines(8..=8, |n| vec![n]), "8");
        assert_eq!(lines(2..=16, |n| vec![n, 2 * n]), "n, 2n");
        assert_eq!(lines(2..=30, |n| vec![n, n + 1, 10 * n, 100, n * n]), "n, n + 1, 100, 10n, n²");
        assert_eq!(lines(3..=40, |n| vec![2 * n - 1, 3 * n + 5, 4 * n + 1]), "2n − 1, 3n + 5, 4n + 1");
        assert_eq!(lines(2..=3, |n| vec![n, 2 * n]), "n, 2n");
        assert_eq!(lines(2..=5, |n| (n..=6).collect()), "2, 3, 4, 5, 6");
        assert_eq!(lines(2..=9, |n| (n..n + 3).collect()), "n, n + 1, n + 2");
    }
}
