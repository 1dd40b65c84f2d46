//! Reading folders of results, and joining them.

use super::folder::{Folder, results_file};
use super::manifest::{Kept, Manifest};
use super::outline::Outline;
use super::results::Results;
use super::store::{self, Rows};
use crate::error::usage;
use crate::report::table::csv_field;
use crate::rows::{Point, Record, Value, read_records};
use crate::{Catalog, Progress, Result, input};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Numbers that differ by less than this share are the same one, rounded by a spreadsheet.
const ROUNDING: f64 = 1e-9;

/// Rows, each with the place where it was first found.
type Found<'a> = BTreeMap<Point, (Record, &'a Path)>;

/// What one folder's studies ask for.
struct Request<'a> {
    path: &'a Path,
    studies: Vec<Outline>,
    /// Each point, with the studies that ask for it.
    wanted: BTreeMap<Point, Vec<usize>>,
}

impl<'a> Request<'a> {
    fn new(path: &'a Path, studies: &[Outline]) -> Result<Self> {
        let mut wanted: BTreeMap<Point, Vec<usize>> = BTreeMap::new();
        for (index, study) in studies.iter().enumerate() {
            for point in study.points().map_err(|error| usage!("{}: {error}", path.display()))?.wanted {
                wanted.entry(point).or_default().push(index);
            }
        }
        Ok(Self { path, studies: studies.into(), wanted })
    }

    /// The points that have no row. A row with other settings than were asked for is refused.
    fn missing(&self, found: &Found) -> Result<Vec<Point>> {
        let mut missing = Vec::new();
        for (point, studies) in &self.wanted {
            let settings = |&study: &usize| self.studies[study].settings(point.scheduler);
            match found.get(point) {
                None => missing.push(point.clone()),
                Some((record, _)) if studies.iter().any(|study| settings(study) == record.settings) => {}
                Some((record, place)) => {
                    return Err(usage!(
                        "settings conflict for {point}: its row in {} has {}, but the study in {} has {}. \
                         Give every shard the same settings.",
                        place.display(),
                        record.settings,
                        self.path.display(),
                        settings(&studies[0])
                    ));
                }
            }
        }
        Ok(missing)
    }
}

fn finished_rows(path: &Path) -> Result<Vec<Record>> {
    let file = results_file(path);
    if !file.exists() {
        return Err(usage!("there is no {}. Give a folder that `sweep --out` wrote.", file.display()));
    }
    let text = input::read_text(&file, store::MAX_BYTES)?;
    read_records(&text).map_err(|why| usage!("{}: {why}.", file.display()))
}

fn unfinished_rows(path: &Path, request: &Request, progress: &dyn Progress) -> Result<Vec<Record>> {
    progress.note(&format!("the sweep in {} has not finished. Its command resumes it.", path.display()));
    let stored = store::read(path, progress)?.into_values();
    Ok(stored.filter(|record| request.wanted.contains_key(&record.point())).collect())
}

/// The results in `paths`, each a folder or a file like `results.csv`. Rows that conflict are refused.
pub(crate) fn read(paths: &[PathBuf], progress: &dyn Progress) -> Result<Results> {
    let (mut found, mut manifests) = (Found::new(), Vec::new());
    let mut asked: Vec<Request> = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        progress.status(&format!("reading {}", path.display()));
        progress.advance(index as u64, paths.len() as u64);
        let manifest = if path.is_dir() { Manifest::read(path)? } else { None };
        let studies = manifest.as_ref().map_or(&[][..], |manifest| &manifest.studies);
        // Shards share their studies, whose points are worked out only once.
        let known = asked.iter().position(|request| request.studies == studies);
        let request = match known {
            Some(known) => &asked[known],
            None => &*asked.push_mut(Request::new(path, studies)?),
        };
        let is_finished = manifest.as_ref().is_none_or(|manifest| manifest.finished);
        let records =
            if is_finished { finished_rows(path)? } else { unfinished_rows(path, request, progress)? };
        add(&mut found, records, path)?;
        manifests.extend(manifest);
    }
    progress.advance(0, 0);
    check_behaviour(&found)?;
    let mut missing = BTreeSet::new();
    for request in &asked {
        missing.extend(request.missing(&found)?);
    }
    if found.is_empty() && missing.is_empty() {
        return Err(usage!("{} has no rows. Give a folder that `sweep --out` wrote.", paths[0].display()));
    }
    let records = found.into_values().map(|(record, _)| record).collect();
    Ok(Results { records, missing: missing.into_iter().collect(), ..described(manifests) })
}

/// Joins the results in `paths` and writes them to `out`, which may be one of them.
pub(crate) fn merge(
    paths: &[PathBuf],
    out: &Path,
    catalog: &Catalog,
    progress: &dyn Progress,
) -> Result<Results> {
    let results = read(paths, progress)?;
    let mut folder = Folder::open_after_reading(out, paths, progress)?;
    // The store takes rows from stores alone, so that no sweep ever reuses an edited one.
    let mut found = Found::new();
    let shown: BTreeSet<Point> = results.records.iter().map(Record::point).collect();
    for path in paths {
        let stored = store::read(path, &crate::Silent)?.into_values();
        add(&mut found, stored.filter(|record| shown.contains(&record.point())), path)?;
    }
    let already_there = std::mem::take(&mut folder.stored).into_values();
    add(&mut found, already_there, out).map_err(|error| usage!("{error} A new --out keeps both."))?;
    folder.stored = found.into_iter().map(|(point, (record, _))| (point, record)).collect::<Rows>();
    folder.finish(&results, catalog, progress)?;
    Ok(results)
}

fn add<'a>(found: &mut Found<'a>, records: impl IntoIterator<Item = Record>, path: &'a Path) -> Result<()> {
    for record in records {
        let Some((earlier, place)) = found.get(&record.point()) else {
            found.insert(record.point(), (record, path));
            continue;
        };
        if let Some((column, first, second)) = difference(earlier, &record) {
            return Err(usage!(
                "rows conflict for {}: `{column}` is `{first}` in {} and `{second}` in {}. Keep only one of them.",
                record.point(),
                place.display(),
                path.display()
            ));
        }
    }
    Ok(())
}

/// The first column in which two rows differ, and both cells. Other settings would explain the rest.
fn difference(first: &Record, second: &Record) -> Option<(&'static str, String, String)> {
    if first.settings != second.settings {
        return Some(("settings", first.settings.clone(), second.settings.clone()));
    }
    let differs = |first: &Value, second: &Value| match (first, second) {
        (Value::Float(x), Value::Float(y)) => (x - y).abs() > ROUNDING * x.abs(),
        _ => first != second,
    };
    let mut cells = first.fields().into_iter().zip(second.fields());
    cells.find(|(x, y)| differs(&x.1, &y.1)).map(|(x, y)| (x.0, csv_field(&x.1), csv_field(&y.1)))
}

/// Refuses rows that should share a fingerprint and do not.
fn check_behaviour(found: &Found) -> Result<()> {
    let mut seen = BTreeMap::new();
    for (point, (record, path)) in found {
        let key = (&point.protocol, point.n, point.scheduler);
        let (fingerprint, place) = *seen.entry(key).or_insert((&record.fingerprint, path));
        if *fingerprint != record.fingerprint {
            return Err(usage!(
                "rows conflict for {point}: the protocol or the engine behaved differently in {} and in {}. \
                 Measure the older one again, with --replace.",
                place.display(),
                path.display()
            ));
        }
    }
    Ok(())
}

/// What several manifests say together, in whatever order they came.
fn described(mut manifests: Vec<Manifest>) -> Results {
    manifests.sort_by(|first, second| first.command.cmp(&second.command));
    let titles =
        distinct(manifests.iter().map(|manifest| manifest.title.as_str()).filter(|title| !title.is_empty()));
    let commands = distinct(manifests.iter().flat_map(|manifest| manifest.command.lines()));
    let sections = distinct(manifests.iter().flat_map(|manifest| manifest.sections.iter().cloned()));
    Results {
        title: titles.join("; "),
        command: if manifests.is_empty() {
            "# These rows came without their command.".into()
        } else {
            commands.join("\n")
        },
        studies: distinct(manifests.iter().flat_map(|manifest| manifest.studies.iter().cloned())),
        shards: manifests.iter().flat_map(|manifest| manifest.shards.iter().copied()).collect(),
        sections: sections.into_iter().map(Kept::section).collect(),
        ..Results::default()
    }
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}
