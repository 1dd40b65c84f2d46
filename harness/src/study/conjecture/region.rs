//! Where a formula holds, and how much of that the points can vouch for.

use super::search::{Datum, values_of};
use crate::report::study::{Grid, Line};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The most of the smallest n that a formula may leave out.
const SMALL_SIZES: usize = 2;
/// The steepest line that may bound a region from below.
const STEEPEST: u64 = 4;
/// The most lines of b that a condition lists one by one.
const LISTED: usize = 4;

fn bound(names: &[&str]) -> Option<usize> {
    names.iter().position(|&name| name == "b")
}

/// The points from some n on, and on or above some line.
#[derive(Clone, Copy)]
pub(super) struct Region {
    /// Nothing if no n is left out.
    least_n: Option<u64>,
    /// The place of b among the variables, and the line.
    floor: Option<(usize, Line)>,
}

/// Parts of `data` in which a formula may hold, from the whole down. Costs are irregular at small n and b.
pub(super) fn likely_parts<'a>(names: &[&str], data: &[&'a Datum]) -> Vec<Vec<&'a Datum>> {
    let lines =
        [(0, 0), (1, 1), (2, 0), (3, 0), (STEEPEST, 0)].map(|(times, plus)| Line::Straight { times, plus });
    let mut parts: Vec<Vec<&Datum>> = Vec::new();
    for (line, least_n) in lines.into_iter().flat_map(|line| least_sizes(data).map(move |n| (line, n))) {
        let region = Region { least_n, floor: bound(names).map(|b| (b, line)) };
        let part: Vec<&Datum> = data.iter().copied().filter(|datum| region.has(datum)).collect();
        // A formula for one line is wrong on all others, so their points cannot show that there is a border.
        // Only at b = 2n is one to be expected.
        let is_steep = matches!(line, Line::Straight { times: 3.., .. });
        if !(is_steep && bound(names).is_some_and(|b| is_tied(names, &part, b))) {
            parts.push(part);
        }
    }
    parts.sort_by_key(|part| Reverse(part.len()));
    parts.dedup_by(|x, y| x.iter().map(|datum| &datum.at).eq(y.iter().map(|datum| &datum.at)));
    parts
}

fn least_sizes(data: &[&Datum]) -> impl Iterator<Item = Option<u64>> + use<> {
    [None].into_iter().chain(values_of(data, 0).into_iter().skip(1).take(SMALL_SIZES).map(Some))
}

/// Whether a variable is constant, or is a b that follows n, so that no formula can show how it matters.
pub(super) fn is_tied(names: &[&str], data: &[&Datum], variable: usize) -> bool {
    if bound(names) == Some(variable) {
        lines(data, variable).len() == 1
    } else {
        values_of(data, variable).len() == 1
    }
}

fn lines(data: &[&Datum], b: usize) -> Vec<(Line, usize)> {
    Grid::of(data.iter().map(|datum| (datum.at[0], datum.at[b]))).lines
}

impl Region {
    /// The region that has the most of `all` and nothing `wrong`. There is none if most of what it would
    /// leave out is right, since a stray wrong point is a counterexample and not a border.
    pub(super) fn without(names: &[&str], wrong: &[&Datum], all: &[&Datum]) -> Option<Self> {
        let (mut regions, middle) = (Vec::new(), values_of(all, 0));
        let middle = middle[middle.len() / 2];
        for least_n in least_sizes(all) {
            let sizes = Self { least_n, floor: None };
            let floor = |b: usize, times: u64| {
                let height = |datum: &&Datum| datum.at[b] as i64 - (times * datum.at[0]) as i64;
                let highest_wrong = wrong.iter().filter(|datum| sizes.has(datum)).map(height).max();
                // Among small n, one line of b runs close to the next. A border must show at large n.
                let counts = |datum: &Datum| highest_wrong.is_none() || datum.at[0] >= middle;
                let heights = all.iter().filter(|datum| sizes.has(datum) && counts(datum)).map(height);
                let plus = heights.filter(|&height| Some(height) > highest_wrong).min()?;
                Some(Self { least_n, floor: Some((b, Line::Straight { times, plus })) })
            };
            match bound(names) {
                Some(b) => regions.extend((0..=STEEPEST).filter_map(|times| floor(b, times))),
                None => {
                    regions.extend(Some(sizes).filter(|sizes| !wrong.iter().any(|datum| sizes.has(datum))))
                }
            }
        }
        let count = |test: &dyn Fn(&Datum) -> bool| all.iter().filter(|datum| test(datum)).count();
        let merit = |region: &Self| {
            let is_on_floor =
                |datum: &Datum| region.floor.is_some_and(|(b, line)| datum.at[b] == line.at(datum.at[0]));
            (count(&|datum| region.has(datum)), count(&is_on_floor))
        };
        // Of equally good regions, the first is the plainest.
        let best = regions.into_iter().rev().max_by_key(merit)?;
        (count(&|datum| !best.has(datum)) <= 2 * wrong.len()).then_some(best)
    }

    pub(super) fn has(self, datum: &Datum) -> bool {
        let n = datum.at[0];
        self.least_n.is_none_or(|least| n >= least)
            && self.floor.is_none_or(|(b, line)| datum.at[b] >= line.at(n))
    }

    /// The region as lists of comparisons, one of each of which must hold.
    ///
    /// A variable that has too few values `inside` to test a formula of these `degrees` is held to those
    /// values: any two lines of b fit a formula that is linear in b.
    pub(super) fn condition(self, names: &[&str], inside: &[&Datum], degrees: &[u32]) -> Vec<Vec<String>> {
        let mut parts = Vec::new();
        for (variable, name) in names.iter().enumerate() {
            let (values, needed) = (values_of(inside, variable), degrees[variable] as usize + 2);
            match self.floor.filter(|&(b, _)| b == variable) {
                Some((b, floor)) => {
                    let mut per_size: BTreeMap<u64, Vec<&Datum>> = BTreeMap::new();
                    inside.iter().for_each(|datum| per_size.entry(datum.at[0]).or_default().push(datum));
                    let is_tested = per_size.values().any(|same| values_of(same, b).len() >= needed);
                    let lines = lines(inside, b);
                    if !is_tested && lines.len() <= LISTED {
                        parts.push(one_of(name, lines.iter().map(|(line, _)| line.formula())));
                    } else if floor != (Line::Straight { times: 1, plus: 0 }) {
                        parts.push(vec![format!("b >= {}", floor.formula())]);
                    }
                }
                None if values.len() < needed => parts.push(one_of(name, values.iter().map(u64::to_string))),
                None if variable == 0 => {
                    parts.extend(self.least_n.map(|least| vec![format!("n >= {least}")]));
                    parts.extend(pattern(&values).map(|text| vec![text.into()]));
                }
                None => {}
            }
        }
        parts
    }
}

fn one_of(name: &str, values: impl Iterator<Item = String>) -> Vec<String> {
    values.map(|value| format!("{name} == {value}")).collect()
}

/// What all `sizes` have in common that could hide a term: at powers of two, L is log₂ n.
fn pattern(sizes: &[u64]) -> Option<&'static str> {
    let all = |test: fn(u64) -> bool| sizes.iter().all(|&n| test(n));
    let patterns = [
        (all(u64::is_power_of_two), "n == 2^L"),
        (all(|n| n % 2 == 0), "n == 2*floor(n/2)"),
        (all(|n| n % 2 == 1), "n == 2*floor(n/2) + 1"),
    ];
    patterns.into_iter().find_map(|(holds, text)| holds.then_some(text))
}
