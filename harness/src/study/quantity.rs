//! The names that a claim may use, and their values at a point.

use super::formula::{Number, Span};
use crate::analysis::sample::simultaneous;
use crate::figures::{Estimate, Worst};
use crate::rows::Record;
use conclave_protocols::bits;

/// Which of a point's rows a quantity comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// Any row: it is given, not measured.
    Point,
    /// Any row, and it is the paper's claim about the worst case.
    Paper,
    /// The row of the worst case.
    Worst,
    /// A row of a sample.
    Sample,
    /// The exact figures beside a sample.
    Expectation,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Quantity {
    pub(super) name: &'static str,
    pub(super) source: Source,
    value: fn(&Record) -> Option<Span>,
}

impl Quantity {
    /// All that it may be in `row`, if the row has it.
    pub(super) fn at(&self, row: &Record) -> Option<Span> {
        let parameter = || row.set.values().find(|(name, _)| name.eq_ignore_ascii_case(self.name));
        (self.value)(row).or_else(|| Some(parameter().filter(|_| self.source == Source::Point)?.1.into()))
    }
}

/// Every quantity, and then the protocols' `parameters`, unless one has such a name already.
pub(super) fn with_parameters(parameters: &[&str]) -> Vec<Quantity> {
    let mut all = QUANTITIES.to_vec();
    for name in parameters.iter().map(|name| name.to_lowercase()) {
        if all.iter().all(|known| known.name != name) {
            // A command reads a few formulas, and keeps their names to its end.
            all.push(quantity(name.leak(), Source::Point, |_| None));
        }
    }
    all
}

pub(super) fn names(quantities: &[Quantity]) -> Vec<&'static str> {
    quantities.iter().map(|quantity| quantity.name).collect()
}

const fn quantity(name: &'static str, source: Source, value: fn(&Record) -> Option<Span>) -> Quantity {
    Quantity { name, source, value }
}

pub(super) const QUANTITIES: [Quantity; 28] = [
    quantity("n", Source::Point, |row| Some((row.n as u64).into())),
    quantity("b", Source::Point, |row| Some(row.b?.into())),
    quantity("l", Source::Point, |row| Some(u64::from(bits::width(row.n)).into())),
    quantity("s", Source::Point, switches),
    quantity("switches", Source::Point, switches),
    quantity("formula", Source::Paper, |row| Some(row.formula?.into())),
    quantity("lower_bound", Source::Paper, |row| Some(row.lower_bound?.into())),
    quantity("worst", Source::Worst, worst),
    quantity("t_b", Source::Worst, worst),
    quantity("lower", Source::Worst, lower),
    quantity("upper", Source::Worst, upper),
    quantity("cost", Source::Worst, |row| cost(row, worst)),
    quantity("cost_lower", Source::Worst, |row| cost(row, lower)),
    quantity("cost_upper", Source::Worst, |row| cost(row, upper)),
    quantity("mean", Source::Sample, mean),
    quantity("cost_mean", Source::Sample, |row| cost(row, mean)),
    quantity("sd", Source::Sample, |row| Some(uncapped(row)?.sd?.into())),
    quantity("ci_low", Source::Sample, |row| Some(interval(row)?.0.into())),
    quantity("ci_high", Source::Sample, |row| Some(interval(row)?.1.into())),
    quantity("min", Source::Sample, |row| sampled(row, row.estimate?.min.into())),
    quantity("median", Source::Sample, |row| sampled(row, row.estimate?.median.into())),
    quantity("p99", Source::Sample, |row| sampled(row, row.estimate?.p99.into())),
    quantity("max", Source::Sample, |row| sampled(row, row.estimate?.max.into())),
    quantity("runs", Source::Sample, |row| Some(row.estimate?.runs.into())),
    quantity("rounds", Source::Sample, |row| sampled(row, row.rounds?.into())),
    quantity("exact_mean", Source::Expectation, exact_mean),
    quantity("exact_sd", Source::Expectation, |row| Some(row.expectation?.sd?.into())),
    quantity("exact_rounds", Source::Expectation, |row| Some(row.expectation?.rounds?.into())),
];

fn switches(row: &Record) -> Option<Span> {
    Some(row.switches?.into())
}

fn cost(row: &Record, steps: fn(&Record) -> Option<Span>) -> Option<Span> {
    steps(row)?.times(switches(row)?).ok()
}

fn worst(row: &Record) -> Option<Span> {
    let end = |end: Option<u64>| end.map_or(Number::INFINITY, Number::from);
    Some(Span { low: end(row.worst?.lower()), high: end(row.worst?.upper()) })
}

fn lower(row: &Record) -> Option<Span> {
    Some(worst(row)?.low.into())
}

fn upper(row: &Record) -> Option<Span> {
    match row.worst? {
        Worst::Bracket { upper: None, .. } => worst(row),
        _ => Some(worst(row)?.high.into()),
    }
}

fn uncapped(row: &Record) -> Option<Estimate> {
    row.estimate.filter(|sample| sample.capped == 0)
}

fn interval(row: &Record) -> Option<(f64, f64)> {
    simultaneous(&uncapped(row)?, 1)
}

/// A figure of a sample, which is only a floor if any run was stopped at the cap.
fn sampled(row: &Record, low: Number) -> Option<Span> {
    Some(Span { low, high: if row.estimate?.capped > 0 { Number::INFINITY } else { low } })
}

/// The mean itself where its proved ends differ only by rounding, and otherwise all between them.
fn exact_mean(row: &Record) -> Option<Span> {
    const ROUNDING: f64 = 1e-9;
    let exact = row.expectation?;
    Some(match exact.bounds.filter(|(low, high)| high - low > ROUNDING * high) {
        Some((low, high)) => Span { low: low.into(), high: high.into() },
        None if exact.mean.is_infinite() => Number::INFINITY.into(),
        None => exact.mean.into(),
    })
}

/// The confidence interval. Where the exact mean is known and the interval has missed it, the
/// interval is stretched to hold it, so that chance gives no false verdict there.
fn mean(row: &Record) -> Option<Span> {
    let exact = exact_mean(row);
    let (low, high) = match row.estimate.map(|sample| sample.interval) {
        Some(Some(interval)) => interval,
        Some(None) if exact.is_none() => (0.0, f64::INFINITY),
        _ => return exact,
    };
    let (low, high) = (Number::from(low), sampled(row, high.into())?.high);
    Some(Span {
        low: exact.map_or(low, |exact| low.min(exact.low)),
        high: exact.map_or(high, |exact| high.max(exact.high)),
    })
}
