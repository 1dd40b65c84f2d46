//! A study's values as tables over n and b.

use super::grid::{Grid, site};
use crate::Result;
use crate::figures::Worst;
use crate::report::table::{self, Format, number};
use crate::rows::{Doubt, Reading, Record, Table, Value, by_series};
use std::collections::BTreeMap;
use std::io::Write;

pub(super) const FILE: &str = "values";
pub(super) const FORMATS: [(Format, &str); 2] = [(Format::Markdown, "md"), (Format::Latex, "tex")];
pub(super) const READING: &str = "A plain number is exact. “5 to 9” is a bracket, “≥ 5” a lower bound, and \
    “5 ± 1” an estimate with its confidence interval.";
/// The most values of b in one table, so that it fits a page.
const MOST_COLUMNS: usize = 5;

/// The kind of the row's best figure, or why it has none.
pub(super) fn kind(record: &Record) -> &'static str {
    record.reading().map_or(record.kind(), Reading::kind)
}

/// The row's best figure, in a form that shows its kind.
pub(super) fn cell(record: &Record) -> Value {
    let Some(Reading { value, doubt }) = record.reading() else { return Value::Empty };
    // A count may have more digits than a float.
    let end = |count: fn(Worst) -> Option<u64>, float: f64| {
        record.worst.and_then(count).map_or(float.into(), Value::from)
    };
    let low = end(Worst::lower, value);
    match doubt {
        Doubt::None if value.is_infinite() => "unbounded".into(),
        Doubt::None => low,
        Doubt::UpTo(upper) => format!("{} to {}", number(low), number(end(Worst::upper, upper))).into(),
        Doubt::AtLeast => format!("≥ {}", number(low)).into(),
        Doubt::Estimate(Some((from, to))) if from < to => {
            let margin = (value - from).max(to - value);
            // Two digits of the margin, rounded up.
            let unit = 10_f64.powi(margin.log10().floor() as i32 - 1);
            format!("{} ± {}", number((value / unit).round() * unit), number((margin / unit).ceil() * unit))
                .into()
        }
        Doubt::Estimate(_) => format!("about {}", number(value)).into(),
    }
}

/// A titled table for each series, with a row for each n and a column for each line of b.
pub(super) fn grids(records: &[Record]) -> Vec<(String, Table)> {
    let mut tables = Vec::new();
    for (key, rows) in by_series(records) {
        let title = format!("{}: {}, in {}", key.protocol, key.figure(), key.unit);
        let bounded = || rows.iter().filter(|row| row.effective_bound().is_some());
        let cells: BTreeMap<_, _> = bounded().filter_map(|&row| Some((site(row)?, row))).collect();
        let grid = Grid::of(cells.keys().copied());
        for lines in grid.lines.chunks(MOST_COLUMNS) {
            // Tables name their columns for the life of the program.
            let names = lines.iter().map(|(line, _)| &*format!("b = {}", line.label()).leak());
            let row = |&(n, _): &(u64, usize)| {
                let values = lines
                    .iter()
                    .map(|(line, _)| cells.get(&(n, line.at(n))).map_or(Value::Empty, |row| cell(row)));
                Some([n.into()].into_iter().chain(values).collect::<Vec<Value>>())
                    .filter(|row| row[1..].iter().any(|value| *value != Value::Empty))
            };
            let rows = grid.sizes.iter().filter_map(row).collect();
            tables.push((title.clone(), Table { columns: ["n"].into_iter().chain(names).collect(), rows }));
        }
        let free = rows.iter().filter(|row| row.effective_bound().is_none() && row.reading().is_some());
        tables.push((title, Table::of(free.map(|row| crate::row!["n" => row.n, "value" => cell(row)]))));
    }
    tables.retain(|(_, table)| !table.rows.is_empty());
    tables
}

/// The tables as one file, each under its title.
pub(super) fn written(grids: &[(String, Table)], format: Format) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    writeln!(out, "{}", table::escaped(READING, format))?;
    for (title, table) in grids {
        writeln!(out, "\n{}\n", table::escaped(&format!("Values of {title}"), format))?;
        table::write(table, format, &mut out)?;
    }
    Ok(out)
}
