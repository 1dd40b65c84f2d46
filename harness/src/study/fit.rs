//! Growth fits: the power of n, or of b, that best matches a series. A fit is evidence, not proof.

use super::task::claimed;
use crate::Formula;
use crate::figures::Worst;
use crate::rows::{Record, Table, Value};
use crate::schedule::Scheduler;
use crate::{Catalog, Family, row};
use std::collections::{BTreeMap, BTreeSet};

/// Points whose logarithms miss their lines by less than this, squared and summed, lie on them.
const STRAIGHT: f64 = 1e-20;
/// Small sizes are left out of a fit, down to this many different ones.
const ENOUGH_SIZES: usize = 4;
/// Growth is no power if its slope rises by this much, and an exponential misses this many times less.
const RISE: f64 = 1.0;
const CLOSER: f64 = 4.0;

/// A figure at a point. Its ends differ only if it is a bracket.
struct Datum {
    n: usize,
    b: u64,
    low: f64,
    high: f64,
    is_exact: bool,
}

impl Datum {
    fn middle(&self) -> f64 {
        // The product of the ends may be too large to hold.
        self.low * (self.high / self.low).sqrt()
    }
}

/// A way through the grid, on which one thing varies and another stays the same.
struct Path {
    varies: &'static str,
    size: fn(&Datum) -> u64,
    held: Option<&'static str>,
    /// The same for all points on one line.
    line: fn(&Datum) -> u64,
}

const ALONG_N_ALONE: [Path; 1] = [Path { varies: "n", size: |at| at.n as u64, held: None, line: |_| 0 }];
const ALONG_N: [Path; 3] = [
    Path { held: Some("b"), line: |at| at.b, ..ALONG_N_ALONE[0] },
    Path { held: Some("b/n"), line: |at| (at.b as f64 / at.n as f64).to_bits(), ..ALONG_N_ALONE[0] },
    Path { held: Some("b - n"), line: |at| at.b.wrapping_sub(at.n as u64), ..ALONG_N_ALONE[0] },
];
const ALONG_B: [Path; 1] = [Path { varies: "b", size: |at| at.b, held: Some("n"), line: |at| at.n as u64 }];

/// Parallel straight lines through the logarithms: each line has its own height, and all one slope.
struct Lines<'a> {
    path: &'a Path,
    lines: Vec<Vec<&'a Datum>>,
}

impl<'a> Lines<'a> {
    /// Lower-order terms fade with size, so each line keeps only its larger half.
    fn along(path: &'a Path, data: &'a [Datum]) -> Self {
        let mut lines: BTreeMap<u64, Vec<&Datum>> = BTreeMap::new();
        data.iter().for_each(|datum| lines.entry((path.line)(datum)).or_default().push(datum));
        let larger_half = |mut line: Vec<&'a Datum>| {
            line.split_off((line.len() / 2).min(line.len().saturating_sub(ENOUGH_SIZES)))
        };
        Self { path, lines: lines.into_values().filter(|line| line.len() > 1).map(larger_half).collect() }
    }

    fn data(&self) -> impl Iterator<Item = &'a Datum> {
        self.lines.iter().flatten().copied()
    }

    /// The points beyond those that the heights and the slope use up.
    fn freedom(&self) -> usize {
        self.data().count().saturating_sub(self.lines.len() + 1)
    }

    /// The logarithm of `figure` at each point, less its mean on that point's line.
    fn centred(&self, figure: &dyn Fn(&Datum) -> f64) -> Vec<f64> {
        self.centred_by(&|datum| figure(datum).ln())
    }

    fn centred_by(&self, value: &dyn Fn(&Datum) -> f64) -> Vec<f64> {
        let centre = |line: &Vec<&Datum>| {
            let values: Vec<f64> = line.iter().map(|datum| value(datum)).collect();
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            values.into_iter().map(move |value| value - mean)
        };
        self.lines.iter().flat_map(centre).collect()
    }

    fn sizes(&self) -> Vec<f64> {
        self.centred(&|datum| (self.path.size)(datum) as f64)
    }

    fn slope(&self, figure: &dyn Fn(&Datum) -> f64) -> f64 {
        let sizes = self.sizes();
        dot(&sizes, &self.centred(figure)) / dot(&sizes, &sizes)
    }

    /// Whether the figures are known, and follow one power exactly. Otherwise their scatter comes from
    /// lower-order terms, not from chance, and sets no limit on the power at larger sizes.
    fn is_pure_power(&self) -> bool {
        self.data().all(|datum| datum.is_exact) && self.scatter(&self.sizes()) < STRAIGHT
    }

    /// The sum of the squares by which the best straight lines against these centred `sizes` miss.
    fn scatter(&self, sizes: &[f64]) -> f64 {
        let heights = self.centred(&Datum::middle);
        let slope = dot(sizes, &heights) / dot(sizes, sizes);
        heights.iter().zip(sizes).map(|(y, x)| (y - slope * x).powi(2)).sum()
    }

    /// The slope between the first two points, and between the last two.
    fn end_slopes(&self) -> (f64, f64) {
        let slope_at = |start: fn(usize) -> usize| {
            let lines = self.lines.iter().map(|line| line[start(line.len())..][..2].to_vec()).collect();
            Self { path: self.path, lines }.slope(&Datum::middle)
        };
        (slope_at(|_| 0), slope_at(|points| points - 2))
    }

    /// Why no power describes these points, if none does.
    fn objection(&self) -> Option<String> {
        let (first, last) = self.end_slopes();
        let exponential = self.scatter(&self.centred_by(&|datum| (self.path.size)(datum) as f64));
        (last - first >= RISE && CLOSER * exponential < self.scatter(&self.sizes())).then(|| {
            format!(
                "No power fits: the slope rises from {first:.1} to {last:.1}, and an exponential fits better."
            )
        })
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(x, y)| x * y).sum()
}

/// Three decimals. More would only show how this machine rounds logarithms.
fn rounded(value: f64) -> Option<f64> {
    Some((value * 1000.0).round() / 1000.0 + 0.0).filter(|value| value.is_finite())
}

fn datum(record: &Record) -> Option<Datum> {
    let (low, high) = match (record.worst, record.expectation, record.estimate) {
        (Some(worst @ (Worst::Exact(_) | Worst::Bracket { .. })), ..) => {
            (worst.lower()? as f64, worst.upper()? as f64)
        }
        (_, Some(exact), _) => (exact.mean, exact.mean),
        (_, _, Some(sample)) if sample.capped == 0 => (sample.mean, sample.mean),
        _ => return None,
    };
    let is_exact = low == high && (record.worst.is_some() || record.expectation.is_some());
    (low > 0.0 && high.is_finite()).then_some(Datum {
        n: record.n,
        b: record.b.unwrap_or(0),
        low,
        high,
        is_exact,
    })
}

/// A row for each protocol, set, unit, scheduler and variable that has enough points. `records` are in order.
pub(super) fn fits(records: &[Record], catalog: &Catalog) -> Table {
    let mut rows = Vec::new();
    for version in records.chunk_by(|x, y| (&x.protocol, &x.set) == (&y.protocol, &y.set)) {
        let family = catalog.find(&version[0].protocol).ok();
        for (unit, scheduler) in version.iter().map(|row| (&row.unit, row.scheduler)).collect::<BTreeSet<_>>()
        {
            let own: Vec<_> =
                version.iter().filter(|row| (&row.unit, row.scheduler) == (unit, scheduler)).collect();
            // A paper's claims are about its protocol's usual measure.
            let is_usual = |family: &&Family| {
                let usual = family
                    .at(own[0].n)
                    .ok()
                    .and_then(|at| Some(at.facts().unit(at.facts().measure(None).ok()?)));
                usual == Some(unit)
            };
            rows.extend(series(
                &own,
                scheduler,
                family.filter(is_usual).and_then(|family| family.about.claims.growth),
            ));
        }
    }
    Table::of(rows)
}

fn series(
    records: &[&Record],
    scheduler: Scheduler,
    growth: Option<(&'static str, Formula)>,
) -> Vec<Vec<(&'static str, Value)>> {
    let has_bound = records[0].b.is_some();
    let mut data: Vec<Datum> = records.iter().copied().filter_map(datum).collect();
    let choices: &[&[Path]] = if has_bound && scheduler.uses_bound() {
        &[&ALONG_N, &ALONG_B]
    } else {
        data.dedup_by_key(|datum| datum.n);
        &[&ALONG_N_ALONE]
    };
    // A claim in b says nothing of a scheduler that ignores b.
    let growth = growth.filter(|_| !has_bound || scheduler.uses_bound());
    let fit = |paths: &&[Path]| {
        // Of equally good paths, the first is the plainest.
        let lines = paths.iter().rev().map(|path| Lines::along(path, &data)).max_by_key(Lines::freedom)?;
        let power = (lines.freedom() > 0).then(|| lines.slope(&Datum::middle))?;
        let objection = lines.objection();
        let shown = |power| rounded(power).filter(|_| objection.is_none());
        let (is_pure, (first, last)) = (lines.is_pure_power(), lines.end_slopes());
        let drift = (!is_pure).then(|| format!("No interval: the slope goes from {first:.2} to {last:.2}."));
        let sizes = || lines.data().map(lines.path.size);
        let claimed_power = |(_, formula)| {
            rounded(lines.slope(&|at| claimed(formula, at.n, has_bound.then_some(at.b)).unwrap_or(f64::NAN)))
        };
        Some(row![
            "protocol" => records[0].protocol.as_str(),
            "scheduler" => scheduler.name(),
            "variable" => lines.path.varies,
            "held" => lines.path.held,
            "from" => sizes().min(),
            "to" => sizes().max(),
            "points" => sizes().count(),
            "power" => shown(power),
            "ci_low" => shown(power).filter(|_| is_pure),
            "ci_high" => shown(power).filter(|_| is_pure),
            "claim" => growth.map(|(label, _)| label),
            "claimed_power" => growth.and_then(claimed_power),
            "note" => objection.as_deref().or(drift.as_deref()),
            "unit" => records[0].unit.as_str(),
            "set" => records[0].set.clone(),
        ])
    };
    choices.iter().filter_map(fit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `power`, `ci_low`, `ci_high` and `claimed_power` of each fit.
    fn powers(points: impl Iterator<Item = (u64, u64, Worst)>) -> Vec<Vec<Value>> {
        let record = |(n, b, worst)| Record {
            worst: Some(worst),
            ..Record::new("p", n as usize, Some(b), Scheduler::Worst)
        };
        let records: Vec<Record> = points.map(record).collect();
        let rows = series(&Vec::from_iter(&records), Scheduler::Worst, Some(("O(bn)", |n, b| b * n)));
        rows.iter().map(|row| [7, 8, 9, 11].map(|column| row[column].1.clone()).into()).collect()
    }

    fn floats(values: [f64; 4]) -> Vec<Value> {
        values.map(Value::Float).into()
    }

    #[test]
    fn a_power_law_is_found_with_b_or_its_ratio_held() {
        let law = |(n, b)| (n, b, Worst::Exact(7 * b * n * n));
        let square = (2..9).flat_map(|n| [10, 23, 47].map(|b| (n, b)));
        assert_eq!(powers(square.map(law)), [floats([2.0, 2.0, 2.0, 1.0]), floats([1.0; 4])]);
        assert_eq!(powers((2..9).map(|n| (n, 2 * n)).map(law)), [floats([3.0, 3.0, 3.0, 2.0])]);
    }

    #[test]
    fn a_lower_order_term_leaves_no_interval() {
        for law in [|n| 3 * n - 5, |n| 3 * n + 2, |n| n + 1000] {
            let fit = &powers((2..17).map(|n| (n, 64, Worst::Exact(law(n)))))[0];
            assert!(fit[0] != Value::Empty && fit[1..3] == [Value::Empty, Value::Empty], "{fit:?}");
        }
    }

    #[test]
    fn exponential_growth_is_given_no_power() {
        let has_power = |sizes: &[u64], law: fn(u64) -> u64| {
            powers(sizes.iter().map(|&n| (n, 64, Worst::Exact(law(n)))))[0][0] != Value::Empty
        };
        for sizes in [&[2, 3, 4, 5, 6, 7, 8][..], &[2, 4, 8, 16, 32], &[10, 20, 30]] {
            assert!(!has_power(sizes, |n| (n - 1) << n), "{sizes:?}");
            assert!(has_power(sizes, |n| n * n * n * u64::from(n.ilog2())), "{sizes:?}");
            assert!(has_power(sizes, |n| n * n + 50), "{sizes:?}");
        }
    }

    #[test]
    fn brackets_leave_no_interval() {
        let points = [2, 4, 8].map(|n| (n, 8, Worst::between(n, Some(2 * n))));
        assert_eq!(powers(points.into_iter())[0][..3], [Value::Float(1.0), Value::Empty, Value::Empty]);
    }
}
