//! Closed forms of exact figures. They are fitted and then confirmed, never proved, and so are conjectures.

mod region;
mod search;
mod solve;
mod terms;
#[cfg(test)]
mod tests;

use super::quantity::QUANTITIES;
use crate::row;
use crate::rows::{Record, SeriesKey, Set, Table, by_series};
use crate::schedule::Scheduler;
use rayon::prelude::*;
use search::{ClosedForm, Datum, LEAST_SIZES, Lack};

/// The exact figures that may have a closed form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Target {
    /// The worst case
    #[value(alias = "t_b")]
    Worst,
    /// The switches times the worst case
    Cost,
    /// The exact mean under each scheduler. Samples are never fitted
    #[value(name = "exact_mean", aliases = ["mean", "exact-mean"])]
    ExactMean,
}

impl Target {
    /// Its name in claims.
    pub(crate) fn name(self) -> &'static str {
        ["worst", "cost", "exact_mean"][self as usize]
    }
}

/// What was found for one series.
pub(crate) struct Conjecture<'a> {
    series: SeriesKey<'a>,
    /// The parameters that have one value in all its rows.
    set: Set,
    target: Target,
    rows: Vec<&'a Record>,
    found: Result<ClosedForm, Lack>,
}

/// A conjecture, or the lack of one, for each series of `records` that has figures of this kind.
pub(crate) fn conjectures<'a>(
    records: impl IntoIterator<Item = &'a Record>,
    target: Target,
) -> Vec<Conjecture<'a>> {
    let one = |series, rows: &[&'a Record]| {
        Some(Conjecture {
            series,
            set: fixed(rows),
            target,
            found: closed_form(rows, target.name())?,
            rows: rows.into(),
        })
    };
    // One formula in the parameters is best. Failing that, each set may have its own.
    let all = |(series, rows): (SeriesKey<'a>, Vec<&'a Record>)| match one(series, &rows) {
        Some(joint) if joint.found.is_ok() || joint.set == rows[0].set => vec![joint],
        _ => rows.chunk_by(|x, y| x.set == y.set).filter_map(|rows| one(series, rows)).collect(),
    };
    by_series(records).into_par_iter().flat_map_iter(all).collect()
}

fn fixed(rows: &[&Record]) -> Set {
    rows[0].set.only(|name, value| rows.iter().all(|row| row.set.values().any(|own| own == (name, value))))
}

/// The row's variables, and its parameters that are not `fixed`, if those are natural numbers.
fn variables<'a>(row: &'a Record, fixed: &Set) -> Option<Vec<(&'a str, u64)>> {
    let varying = row.set.values().filter(|&value| fixed.values().all(|own| own != value));
    let whole =
        varying.map(|(name, value)| (value >= 0.0 && value.fract() == 0.0).then_some((name, value as u64)));
    row.variables().into_iter().map(Some).chain(whole).collect()
}

/// The closed form of a quantity of claims, if any of the `rows` has that quantity.
fn closed_form(rows: &[&Record], quantity: &str) -> Option<Result<ClosedForm, Lack>> {
    let (quantity, fixed) = (QUANTITIES.iter().find(|known| known.name == quantity)?, fixed(rows));
    let names: Vec<&str> = variables(rows[0], &fixed)?.into_iter().map(|(name, _)| name).collect();
    let datum = |row: &&Record| {
        let (own, at): (Vec<&str>, Vec<u64>) = variables(row, &fixed)?.into_iter().unzip();
        Some(Datum { at, value: quantity.at(row).filter(|_| own == names)? })
    };
    let data: Vec<Datum> = rows.iter().filter_map(datum).collect();
    (!data.is_empty()).then(|| search::closed_form(&names, &data))
}

impl Conjecture<'_> {
    /// The formula, in the grammar of claims.
    pub(crate) fn formula(&self) -> Option<&str> {
        Some(&self.found.as_ref().ok()?.formula)
    }

    /// Where it holds, given that its points were chosen by the condition `chosen`.
    fn condition(&self, chosen: Option<&str>) -> Option<String> {
        let squeezed = |text: &str| text.replace([' ', '*'], "");
        let mut lists = self.found.as_ref().ok()?.condition.clone();
        lists.extend(self.set.values().map(|(name, value)| vec![format!("{name} == {value}")]));
        if let Some(chosen) = chosen {
            let words: Vec<&str> = chosen.split_whitespace().collect();
            let cases = words.split(|word| word.eq_ignore_ascii_case("or")).map(|case| case.join(" "));
            lists.retain(|list| squeezed(&list.join("or")) != squeezed(chosen));
            lists.insert(0, cases.collect());
        }
        // Conditions have no brackets, and `and` binds tighter than `or`.
        let both = |cases: Vec<String>, list: Vec<String>| {
            cases.iter().flat_map(|case| list.iter().map(move |more| format!("{case} and {more}"))).collect()
        };
        Some(lists.into_iter().reduce(both)?.join(" or "))
    }

    /// The claim that `check` tests on other points.
    pub(crate) fn claim(&self, chosen: Option<&str>) -> Option<String> {
        let SeriesKey { protocol, scheduler, .. } = self.series;
        let under =
            if scheduler == Scheduler::Worst { String::new() } else { format!(", {}", scheduler.name()) };
        let condition = self.condition(chosen).map_or(String::new(), |condition| format!(" if {condition}"));
        Some(format!("{protocol}{under}: {} == {}{condition}", self.target.name(), self.formula()?))
    }

    /// Why there is no formula, and the cure.
    pub(crate) fn lack(&self) -> Option<String> {
        let why = match self.found.as_ref().err()? {
            Lack::NothingFits => "no formula fits. A denser grid, or larger b, may show one".into(),
            Lack::TooFewPoints => {
                format!("no formula, since that needs exact values at {LEAST_SIZES} sizes or more")
            }
        };
        Some(format!("{}, {}: {why}.", self.set.after(self.series.protocol), self.series.figure()))
    }

    /// The rows of the `conjecture` command.
    pub(crate) fn table(all: &[Self], chosen: Option<&str>) -> Table {
        Table::of(all.iter().map(|one| {
            let found = one.found.as_ref().ok();
            row![
                "protocol" => one.series.protocol,
                "quantity" => one.target.name(),
                "formula" => one.formula(),
                "condition" => one.condition(chosen),
                "fitted" => found.map_or(0, |found| found.fitted),
                "confirmed" => found.map_or(0, |found| found.confirmed),
                "scheduler" => one.series.scheduler.name(),
                "unit" => one.series.unit,
                "kind" => if found.is_some() { "conjecture" } else { "none" },
                "set" => one.set.clone(),
            ]
        }))
    }
}

/// What a report says above [`beside_papers`].
pub(crate) const EXPLANATION: &str = "Each is a conjecture, not a theorem: it was fitted on the smaller exact \
    values, and then gave the larger ones, which it had not seen. The paper's formula is multiplied out in the \
    same way. L is ⌈log₂ n⌉, and H(n) is the harmonic number.";

/// The conjectures about these `targets` that had enough points, each beside its paper's formula.
pub(crate) fn beside_papers<'a>(
    records: impl Iterator<Item = &'a Record> + Clone,
    targets: &[Target],
) -> Table {
    let mut all: Vec<_> = targets.iter().flat_map(|&target| conjectures(records.clone(), target)).collect();
    // Few means have a closed form, so only that of a worst case is missed.
    all.retain(|one| {
        one.found.as_ref().err().is_none_or(|&lack| lack == Lack::NothingFits && one.target == Target::Worst)
    });
    all.sort_by_key(|one| (one.formula().is_none(), one.series));
    Table::of(all.iter().map(|one| {
        let printed =
            (one.target == Target::Worst).then(|| closed_form(&one.rows, "formula")?.ok()).flatten();
        let found = one.found.as_ref().ok();
        row![
            "protocol" => one.series.protocol,
            "figure" => format!("{}, in {}", one.series.figure(), one.series.unit),
            "conjecture" => one.formula().map_or("none fits".into(), typeset),
            "condition" => one.condition(None).as_deref().map(typeset),
            "paper's_formula" => printed.map(|printed| typeset(&printed.formula)),
            "fitted" => found.map(|found| found.fitted),
            "confirmed" => found.map(|found| found.confirmed),
        ]
    }))
}

/// A formula with the signs of print, which claims may also use.
fn typeset(text: &str) -> String {
    let signs = [("^2", "²"), ("^3", "³"), ("*", "·"), ("-", "−"), (">=", "≥"), ("==", "=")];
    signs.iter().fold(text.into(), |text, (plain, printed)| text.replace(plain, printed))
}
