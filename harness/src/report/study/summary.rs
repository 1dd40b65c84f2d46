//! What was studied and what came of it, in the few sentences that open a report.

use super::grid::{Grid, by_protocol, site};
use super::{CHECKS, Report, values};
use crate::figures::Verdict;
use crate::report::table::{number, readable};
use crate::rows::{Record, by_series};
use std::collections::{BTreeMap, BTreeSet};

/// The most protocols, lines of b or claims that a sentence or a list names.
const MOST_NAMED: usize = 12;

/// One line of the verdict.
pub(super) struct Finding {
    pub(super) subject: String,
    pub(super) text: String,
    /// What was judged, and how.
    pub(super) verdict: Option<(&'static str, String)>,
}

fn named(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = if names.len() > MOST_NAMED {
        format!(" and {} more", names.len() - MOST_NAMED)
    } else {
        String::new()
    };
    names.take(MOST_NAMED).collect::<Vec<_>>().join(", ") + &more
}

/// The protocols and the grid.
pub(super) fn scope(records: &[Record]) -> Option<String> {
    let range = |low: u64, high: u64| match low == high {
        true => format!("= {}", number(low)),
        false => format!("from {} to {}", number(low), number(high)),
    };
    let sizes = || records.iter().map(|record| record.n as u64);
    let bounds = || records.iter().filter_map(|record| record.b);
    let lines = Grid::of(records.iter().filter_map(site)).lines;
    let b = match lines.len() {
        0 => String::new(),
        1..=5 => format!(" and b = {}", named(lines.iter().map(|(line, _)| line.label()))),
        _ => format!(" and b {}", range(bounds().min()?, bounds().max()?)),
    };
    let protocols: BTreeSet<&str> = records.iter().map(|record| &*record.protocol).collect();
    let protocols = named(protocols.into_iter().map(String::from));
    Some(format!("This study measures {protocols}, at n {}{b}.", range(sizes().min()?, sizes().max()?)))
}

/// The verdict on each of the study's claims, and each protocol's figure at its largest point.
pub(super) fn findings(report: &Report) -> Vec<Finding> {
    let mut all = Vec::new();
    for table in report.tables().filter(|section| section.file == CHECKS).map(|section| &section.table) {
        for row in table.rows.iter().take(MOST_NAMED) {
            let cell = |name| table.columns.iter().position(|&own| own == name).map(|at| readable(&row[at]));
            let text = cell("protocol").filter(|name| !name.is_empty()).map(|name| format!("For {name}"));
            all.push(Finding {
                subject: cell("claim").unwrap_or_default(),
                text: text.unwrap_or_default(),
                verdict: cell("verdict").map(|verdict| ("the claim:", verdict)),
            });
        }
    }
    all.extend(
        by_protocol(&report.records).into_iter().take(MOST_NAMED).map(|(name, rows)| protocol(name, &rows)),
    );
    all
}

fn protocol(name: &str, rows: &[&Record]) -> Finding {
    let largest = by_series(rows.iter().copied()).into_iter().find_map(|(key, rows)| {
        let row =
            rows.into_iter().rfind(|row| row.reading().is_some_and(|reading| reading.value.is_finite()))?;
        let at = row.variables().into_iter().map(|(name, value)| format!("{name} = {}", number(value)));
        let (value, kind) = (readable(&values::cell(row)), row.reading()?.kind());
        Some(format!("At {}, the {} is {value} {} ({kind}).", named(at), key.figure(), key.unit))
    });
    let verdicts: Vec<Verdict> = rows.iter().filter_map(|row| row.formula_verdict()).collect();
    let overall = verdicts.iter().max().map(|worst| {
        let count = verdicts.iter().filter(|&verdict| verdict == worst).count();
        let tally = format!("{} at {} of {}", worst.name(), number(count), number(verdicts.len()));
        ("Its paper's formula, as a bound on the worst case:", tally)
    });
    let faults = rows.iter().filter(|row| row.kind() == "misbehaved").count();
    let fault = (faults > 0).then(|| ("Its runs:", format!("misbehaved at {}", number(faults))));
    Finding {
        subject: name.into(),
        text: largest.unwrap_or("It has no finite figure.".into()),
        verdict: fault.or(overall),
    }
}

/// How many figures of each kind there are. They are those of the table of values.
pub(super) fn kinds(records: &[Record]) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    records.iter().for_each(|record| *counts.entry(values::kind(record)).or_default() += 1);
    let parts: Vec<String> =
        counts.iter().map(|(kind, count)| format!("{kind} {}", number(*count))).collect();
    if parts.is_empty() {
        "There are no figures.".into()
    } else {
        format!("Figures by kind: {}.", parts.join(", "))
    }
}
