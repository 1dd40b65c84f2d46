//! Records as the rows of `results.csv`.

use super::sheet::Row;
use super::{Failure, Mean, Record, Value};
use crate::figures::{Estimate, Verdict, Worst};
use crate::schedule::Scheduler;
use crate::{input, row};

const KINDS: [&str; 7] = ["exact", "bracket", "unbounded", "estimate", "expected", "limit", "misbehaved"];

/// The columns that are never negative, besides the counts. An interval's lower end may be.
const AMOUNTS: [&str; 9] =
    ["mean", "sd", "ci_high", "median", "p99", "rounds", "exact_mean", "exact_sd", "exact_rounds"];
/// Pairs of counts, of which the first is never above the second.
const ORDERED: [(&str, &str); 4] = [("n", "b"), ("lower", "upper"), ("min", "max"), ("capped", "runs")];

impl Record {
    /// What sort of figure the row has, or why it has none.
    pub fn kind(&self) -> &'static str {
        match (&self.failure, self.worst) {
            (Some(Failure::Unsampled(_)), _) => "expected",
            (Some(Failure::Limit(_)), _) => "limit",
            (Some(Failure::Misbehaved(_)), _) => "misbehaved",
            (None, Some(Worst::Exact(_))) => "exact",
            (None, Some(Worst::Bracket { .. })) => "bracket",
            (None, Some(Worst::Unbounded)) => "unbounded",
            (None, None) if self.expectation == Some(Mean::UNBOUNDED) => "unbounded",
            (None, None) if self.scheduler.is_optimal() => "expected",
            (None, None) => "estimate",
        }
    }

    /// The columns of `results.csv`.
    pub fn columns() -> Vec<&'static str> {
        Self::new("", 0, None, Scheduler::Worst).fields().into_iter().map(|field| field.0).collect()
    }

    /// The row of `results.csv`.
    pub fn fields(&self) -> Vec<(&'static str, Value)> {
        let (lower, upper) = (self.worst.and_then(Worst::lower), self.worst.and_then(Worst::upper));
        let (sample, exact) = (self.estimate, self.expectation.filter(|exact| exact.mean.is_finite()));
        // With no sample, the exact mean fills the columns that `expect` prints.
        let optimum = exact.filter(|_| self.scheduler.is_optimal());
        let (bounds, own_bounds) =
            (exact.and_then(|exact| exact.bounds), optimum.and_then(|exact| exact.bounds));
        let interval = sample.and_then(|sample| sample.interval);
        row![
            "protocol" => self.protocol.as_str(),
            "n" => self.n,
            "b" => self.b,
            "scheduler" => self.scheduler.name(),
            "unit" => self.unit.as_str(),
            "kind" => self.kind(),
            "switches" => self.switches,
            "lower" => own_bounds.map_or(Value::from(lower), |ends| ends.0.into()),
            "upper" => own_bounds.map_or(Value::from(upper), |ends| ends.1.into()),
            "exact" => self.worst.map(Worst::is_exact),
            "runs" => sample.map(|sample| sample.runs),
            "seed" => sample.map(|sample| sample.seed),
            "mean" => sample.map(|sample| sample.mean).or(optimum.map(|exact| exact.mean)),
            "sd" => sample.and_then(|sample| sample.sd),
            "ci_low" => interval.map(|interval| interval.0),
            "ci_high" => interval.map(|interval| interval.1),
            "min" => sample.map(|sample| sample.min),
            "median" => sample.map(|sample| sample.median),
            "p99" => sample.map(|sample| sample.p99),
            "max" => sample.map(|sample| sample.max),
            "confidence" => sample.map(|sample| sample.confidence),
            "capped" => sample.map(|sample| sample.capped),
            "rounds" => self.rounds,
            "exact_mean" => exact.map(|exact| exact.mean),
            "exact_sd" => exact.and_then(|exact| exact.sd),
            "exact_rounds" => exact.and_then(|exact| exact.rounds),
            "cost_lower" => lower.and_then(|steps| self.cost(steps)),
            "cost_upper" => upper.and_then(|steps| self.cost(steps)),
            "cost_mean" => sample.zip(self.switches).map(|(sample, switches)| sample.mean * switches as f64),
            "formula" => self.formula,
            "formula_verdict" => self.formula_verdict().map(Verdict::name),
            "lower_bound" => self.lower_bound,
            "lower_bound_verdict" => self.lower_bound_verdict().map(Verdict::name),
            "note" => self.failure.as_ref().map(Failure::why),
            "settings" => self.settings.as_str(),
            "fingerprint" => self.fingerprint.as_str(),
            "set" => self.set.clone(),
            "exact_lower" => bounds.map(|ends| ends.0),
            "exact_upper" => bounds.map(|ends| ends.1),
        ]
    }

    /// The record in `row`. Columns that follow from others, such as the costs, are not read.
    pub(super) fn from_row(row: &Row) -> Result<Self, String> {
        check_possible(row)?;
        let name = row.word("scheduler")?;
        let scheduler = crate::input::scheduler(&name)?;
        let n = needed("n", row.count("n"))? as usize;
        let mut record = Self::new(&row.word("protocol")?, n, row.count("b")?, scheduler);
        record.unit = needed(
            "unit",
            row.word("unit").map(|unit| Some(unit.to_lowercase()).filter(|unit| !unit.is_empty())),
        )?;
        record.set = row.optional_word("set").parse().map_err(|why| format!("`set`: {why}"))?;
        record.switches = row.count("switches")?;
        record.formula = row.number("formula")?;
        record.lower_bound = row.number("lower_bound")?;
        record.settings = row.word("settings")?.to_lowercase();
        // No verdict depends on it, so a user may well have removed it.
        record.fingerprint = row.optional_word("fingerprint").to_lowercase();
        if let Some(mean) = row.number("exact_mean")? {
            let end =
                |column| if row.optional_word(column).is_empty() { Ok(None) } else { row.number(column) };
            let (sd, bounds) = (row.number("exact_sd")?, end("exact_lower")?.zip(end("exact_upper")?));
            record.expectation = Some(Mean { mean, sd, bounds, rounds: row.number("exact_rounds")? });
        }
        match (row.word("kind")?.to_lowercase().as_str(), scheduler) {
            ("limit", _) => record.failure = Some(Failure::Limit(row.word("note")?)),
            ("misbehaved", _) => record.failure = Some(Failure::Misbehaved(row.word("note")?)),
            ("unbounded", Scheduler::Worst) => record.worst = Some(Worst::Unbounded),
            ("exact" | "bracket", Scheduler::Worst) => {
                record.worst =
                    Some(Worst::between(needed("lower", row.count("lower"))?, row.count("upper")?));
            }
            ("unbounded", _) if scheduler.is_optimal() => record.expectation = Some(Mean::UNBOUNDED),
            ("expected", _) if scheduler.is_optimal() => {
                needed("exact_mean", Ok(record.expectation)).map(drop)?
            }
            ("estimate", _) if scheduler != Scheduler::Worst && !scheduler.is_optimal() => {
                (record.estimate, record.rounds) = (Some(estimate(row)?), row.number("rounds")?);
            }
            ("expected", _) if scheduler != Scheduler::Worst => {
                needed("exact_mean", Ok(record.expectation))?;
                record.failure = Some(Failure::Unsampled(row.word("note")?));
            }
            (kind, _) if KINDS.contains(&kind) => return Err(format!("a `{name}` row cannot be `{kind}`")),
            (kind, _) => return Err(format!("there is no kind `{kind}`. {}", input::suggest(kind, KINDS))),
        }
        Ok(record)
    }
}

impl Row<'_> {
    /// A cell of a column that a file may lack.
    fn optional_word(&self, column: &str) -> String {
        self.word(column).unwrap_or_default()
    }
}

fn needed<T>(column: &str, cell: Result<Option<T>, String>) -> Result<T, String> {
    cell?.ok_or_else(|| format!("`{column}` is empty"))
}

/// Refuses figures that no measurement gives, in a row of any kind.
fn check_possible(row: &Row) -> Result<(), String> {
    // A cell that is absent or is no number is reported only where the row's kind needs it.
    let count = |column| row.count(column).ok().flatten();
    let number = |column| row.number(column).ok().flatten();
    for (column, least) in [("n", 2), ("runs", 1)] {
        if let Some(count) = count(column).filter(|&count| count < least) {
            return Err(format!("`{column}` is {count}, and must be at least {least}"));
        }
    }
    for column in AMOUNTS {
        if let Some(amount) = number(column).filter(|&amount| amount < 0.0) {
            return Err(format!("`{column}` is {amount}, and cannot be negative"));
        }
    }
    for (first, second) in ORDERED {
        if let Some((low, high)) = count(first).zip(count(second)).filter(|(low, high)| low > high) {
            return Err(format!("`{first}` is {low}, and cannot be above `{second}`, {high}"));
        }
    }
    match number("confidence").filter(|&level| level <= 0.0 || level > 1.0) {
        Some(level) => Err(format!("`confidence` is {level}, and must be between 0 and 1")),
        None => Ok(()),
    }
}

fn estimate(row: &Row) -> Result<Estimate, String> {
    let count = |column| needed(column, row.count(column));
    let number = |column| needed(column, row.number(column));
    let interval = row.number("ci_low")?.zip(row.number("ci_high")?);
    if interval.is_some_and(|(low, high)| low > high) {
        return Err("`ci_low` is above `ci_high`".into());
    }
    Ok(Estimate {
        runs: count("runs")?,
        seed: count("seed")?,
        capped: count("capped")?,
        mean: number("mean")?,
        sd: row.number("sd")?,
        confidence: number("confidence")?,
        interval,
        min: count("min")?,
        median: number("median")?,
        p99: number("p99")?,
        max: count("max")?,
    })
}
