//! The rows of one folder or file. Where there is a checksummed log, it decides.

use super::folder::{LOCK, results_file};
use super::manifest::Manifest;
use super::store;
use crate::report::table::csv_field;
use crate::rows::{Point, Record, Value, read_records};
use crate::schedule::Scheduler;
use crate::usage;
use crate::{Progress, Result, input};
use std::collections::BTreeSet;
use std::path::Path;

/// Numbers that differ by less than this share are the same one, rounded by a spreadsheet.
const ROUNDING: f64 = 1e-9;

pub(super) struct Source {
    /// Rows that were measured.
    pub(super) logged: Vec<Record>,
    /// Rows that stand only in a CSV file, where anybody may have typed them.
    pub(super) given: Vec<Record>,
}

/// The rows at `path`. Of those in its log, these are the ones that its studies want or its CSV file shows.
pub(super) fn read(
    path: &Path,
    manifest: Option<&Manifest>,
    is_wanted: &dyn Fn(&Point) -> bool,
    progress: &dyn Progress,
) -> Result<Source> {
    let file = results_file(path);
    let mut log = if path.is_dir() { store::read(path, progress)? } else { store::Rows::new() };
    let is_unfinished = match manifest {
        Some(manifest) => !manifest.finished,
        None => !file.exists() && path.join(LOCK).exists(),
    };
    let shown = if is_unfinished {
        progress.note(&format!("the sweep in {} has not finished. Its command resumes it.", path.display()));
        Vec::new()
    } else {
        match shown_rows(&file) {
            Err(error) if !log.is_empty() => {
                progress.note(&format!("the rows come from {} alone, since {error}", store::FILE));
                Vec::new()
            }
            rows => rows?,
        }
    };
    let differences =
        shown.iter().filter_map(|row| Some((row.point(), difference(row, log.get(&row.point())?)?)));
    let mut differences = differences.filter(|(_, (column, ..))| *column != "fingerprint");
    if let Some((point, (column, shown, logged))) = differences.next() {
        progress.note(&format!(
            "{} differs from {}, which decides. Rows that differ: {}. The first is {point}, where `{column}` is \
             `{shown}`, but `{logged}` was measured.",
            file.display(),
            store::FILE,
            1 + differences.count()
        ));
    }
    let points: BTreeSet<Point> = shown.iter().map(Record::point).collect();
    let given: Vec<Record> = shown.into_iter().filter(|row| !log.contains_key(&row.point())).collect();
    if let count @ 1.. = given.len() {
        progress.note(&format!(
            "rows of {} that are the user's figures, since no log shows that they were measured: {count}.",
            file.display()
        ));
    }
    log.retain(|point, _| {
        is_wanted(point) || points.contains(point) || (manifest.is_none() && points.is_empty())
    });
    Ok(Source { logged: log.into_values().collect(), given })
}

fn shown_rows(file: &Path) -> Result<Vec<Record>> {
    if !file.exists() {
        return Err(usage!("there is no {}. Give a folder that `sweep --out` wrote.", file.display()));
    }
    read_records(&input::read_text(file, store::MAX_BYTES)?)
        .map_err(|why| usage!("{}: {why}.", file.display()))
}

/// The first column in which two rows differ, and both cells. Other settings would explain the rest.
pub(super) fn difference(first: &Record, second: &Record) -> Option<(&'static str, String, String)> {
    if first.scheduler != Scheduler::Worst
        && !first.scheduler.is_optimal()
        && first.settings != second.settings
    {
        return Some(("settings", first.settings.clone(), second.settings.clone()));
    }
    let differs = |first: &Value, second: &Value| match (first, second) {
        (Value::Float(x), Value::Float(y)) => (x - y).abs() > ROUNDING * x.abs(),
        _ => first != second,
    };
    let mut cells = first.fields().into_iter().zip(second.fields());
    cells.find(|(x, y)| differs(&x.1, &y.1)).map(|(x, y)| (x.0, csv_field(&x.1), csv_field(&y.1)))
}
