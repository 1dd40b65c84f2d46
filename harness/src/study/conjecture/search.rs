//! Fitting a formula on the small points, and confirming it on the large ones.

use super::region::{self, Region};
use super::solve::Combination;
use super::terms::{self, Monomial};
use crate::study::formula::{self, Span, Term};
use conclave_protocols::bits;
use std::collections::BTreeSet;

/// A formula is fitted on at least two values of a variable, and confirmed on at least this many larger ones.
const LEAST_UNSEEN: usize = 3;
pub(super) const LEAST_SIZES: usize = 2 + LEAST_UNSEEN;
/// The most points in one system of equations, and how many of them are simply the smallest.
const EQUATIONS: (usize, usize) = (100, 30);
/// A figure whose ends are this close, for its size, is exact up to rounding.
const ROUNDING: f64 = 1e-9;

/// What is known of a figure at one point.
pub(super) struct Datum {
    /// The variables' values, n first.
    pub(super) at: Vec<u64>,
    pub(super) value: Span,
}

impl Datum {
    fn exact(&self) -> Option<f64> {
        let (low, high) = (self.value.low.float(), self.value.high.float());
        (high - low <= ROUNDING * low.abs()).then_some(low.midpoint(high))
    }
}

/// A formula that agrees with every point at which its condition holds.
pub(super) struct ClosedForm {
    pub(super) formula: String,
    /// Lists of comparisons, one of each of which must hold.
    pub(super) condition: Vec<Vec<String>>,
    pub(super) fitted: usize,
    pub(super) confirmed: usize,
}

/// Why there is no closed form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lack {
    TooFewPoints,
    NothingFits,
}

/// The closed form of `data`, whose variables have these `names`.
pub(super) fn closed_form(names: &[&str], data: &[Datum]) -> Result<ClosedForm, Lack> {
    let exact: Vec<&Datum> = data.iter().filter(|datum| datum.exact().is_some()).collect();
    Split::of(&exact).ok_or(Lack::TooFewPoints)?;
    let within = |part: Vec<&Datum>| {
        let split = Split::of(&part)?;
        let candidate = simplest(names, &part, split)?;
        // A bracket fits nothing, but it can contradict.
        let wrong: Vec<&Datum> = data.iter().filter(|datum| !candidate.agrees(datum)).collect();
        let region = Region::without(names, &wrong, &exact)?;
        let inside: Vec<&Datum> = exact.iter().copied().filter(|datum| region.has(datum)).collect();
        let fitted = inside.iter().filter(|datum| split.is_seen(datum)).count();
        Split::of(&inside).filter(|_| fitted > 0 && inside.len() - fitted >= LEAST_UNSEEN)?;
        let condition = region.condition(names, &inside, &candidate.degrees);
        Some(ClosedForm { formula: candidate.text, condition, fitted, confirmed: inside.len() - fitted })
    };
    region::likely_parts(names, &exact).into_iter().find_map(within).ok_or(Lack::NothingFits)
}

/// The line between the points that a fit sees and the larger ones that test it.
#[derive(Clone, Copy)]
struct Split {
    variable: usize,
    first_unseen: u64,
}

impl Split {
    /// It hides the largest third of n, or of the first variable that has enough values.
    fn of(data: &[&Datum]) -> Option<Self> {
        (0..data.first()?.at.len()).find_map(|variable| {
            let values = values_of(data, variable);
            let unseen = (values.len() >= LEAST_SIZES).then_some((values.len() / 3).max(LEAST_UNSEEN))?;
            Some(Self { variable, first_unseen: values[values.len() - unseen] })
        })
    }

    fn is_seen(self, datum: &Datum) -> bool {
        datum.at[self.variable] < self.first_unseen
    }
}

/// The different values of one variable, in order.
pub(super) fn values_of(data: &[&Datum], variable: usize) -> Vec<u64> {
    data.iter().map(|datum| datum.at[variable]).collect::<BTreeSet<_>>().into_iter().collect()
}

/// A formula as it will be printed, and as `check` will read it.
struct Candidate {
    text: String,
    parsed: Term,
    terms: usize,
    /// The highest power of each variable.
    degrees: Vec<u32>,
}

impl Candidate {
    fn agrees(&self, datum: &Datum) -> bool {
        let width = || bits::width(datum.at[0] as usize).into();
        let value = self.parsed.value(&|name| datum.at.get(name).copied().unwrap_or_else(width).into());
        value.is_ok_and(|value| datum.value.low <= value.high && value.low <= datum.value.high)
    }
}

/// The formula with the fewest terms that is fitted on one side of `split` and right on both.
fn simplest(names: &[&str], data: &[&Datum], split: Split) -> Option<Candidate> {
    let mut seen: Vec<(usize, &Datum)> =
        data.iter().copied().filter(|at| split.is_seen(at)).enumerate().collect();
    // Steps of the golden ratio spread the choice evenly, and in step with no grid.
    seen.sort_by_key(|&(index, _)| (index.saturating_sub(EQUATIONS.1) as u32).wrapping_mul(0x9e37_79b9));
    seen.truncate(EQUATIONS.0);
    let target: Vec<f64> = seen.iter().filter_map(|(_, datum)| datum.exact()).collect();

    let free: Vec<usize> = (0..names.len()).filter(|&v| v == 0 || !region::is_tied(names, data, v)).collect();
    let free_names: Vec<&str> = free.iter().map(|&variable| names[variable]).collect();
    let places: Vec<Vec<u64>> =
        seen.iter().map(|(_, datum)| free.iter().map(|&v| datum.at[v]).collect()).collect();
    let known = [names, &["l"]].concat();
    let candidate = |sum: Vec<(_, &Monomial)>| {
        let text = terms::written(&sum, &free_names);
        let degree = |place: usize| sum.iter().map(|(_, term)| term.powers[place]).max();
        let degrees =
            (0..names.len()).map(|v| free.binary_search(&v).ok().and_then(degree).unwrap_or(0)).collect();
        let parsed = formula::formula(&text, 0..text.len(), &known).ok()?;
        Some(Candidate { text, parsed, terms: sum.len(), degrees })
    };
    let fit = |family: &Vec<Monomial>| {
        let (mut combination, mut kept) = (Combination::of(&target), Vec::new());
        for term in family {
            if kept.len() < target.len() && combination.add(places.iter().map(|place| term.at(place))) {
                kept.push(term);
                let sums = combination.proposals().map(|fractions| {
                    let sum = fractions.into_iter().zip(kept.iter().copied());
                    sum.filter(|(fraction, _)| fraction.numerator != 0).collect()
                });
                let is_right = |found: &Candidate| data.iter().rev().all(|datum| found.agrees(datum));
                if let Some(found) = sums.filter_map(candidate).find(is_right) {
                    return Some(found);
                }
            }
        }
        None
    };
    terms::families(&free_names).iter().filter_map(fit).min_by_key(|found| found.terms)
}
