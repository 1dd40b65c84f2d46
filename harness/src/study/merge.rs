//! Reading folders of results, and joining them.

use super::folder::Folder;
use super::manifest::{Kept, Manifest};
use super::outline::Outline;
use super::results::Results;
use super::reuse::intersection;
use super::source::{self, difference};
use super::store::{self, Rows};
use crate::rows::{Point, Record};
use crate::schedule::Scheduler;
use crate::usage;
use crate::{Catalog, Progress, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Rows, each with the place where it was first found.
type Found<'a> = BTreeMap<Point, (Record, &'a Path)>;

/// What one folder's studies ask for.
struct Request<'a> {
    /// The folders that ask for it.
    paths: Vec<&'a Path>,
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
        Ok(Self { paths: Vec::new(), studies: studies.into(), wanted })
    }

    /// The points that have no row. A row with other settings than were asked for is refused.
    fn missing(&self, found: &Found) -> Result<Vec<Point>> {
        let mut missing = Vec::new();
        for (point, studies) in &self.wanted {
            let settings = |&study: &usize| self.studies[study].settings(point.scheduler);
            match found.get(point) {
                None => missing.push(point.clone()),
                // A worst case is true at any effort, and `--replace` may not have reached a folder's own row.
                Some((_, place))
                    if point.scheduler == Scheduler::Worst
                        || point.scheduler.is_optimal()
                        || self.paths.contains(place) => {}
                Some((record, _)) if studies.iter().any(|study| settings(study) == record.settings) => {}
                Some((record, place)) => {
                    return Err(usage!(
                        "settings conflict for {point}: its row in {} has {}, but the study in {} has {}. \
                         Give every shard the same settings.",
                        place.display(),
                        record.settings,
                        self.paths[0].display(),
                        settings(&studies[0])
                    ));
                }
            }
        }
        Ok(missing)
    }
}

/// The rows that a sweep has stored in `folder`.
pub fn stored(folder: &Path) -> Result<Vec<Record>> {
    Ok(read(&[folder.into()], &crate::Silent)?.records)
}

/// The results in `paths`, each a folder or a file like `results.csv`. Rows that conflict are refused.
pub(crate) fn read(paths: &[PathBuf], progress: &dyn Progress) -> Result<Results> {
    let (mut found, mut manifests, mut given) = (Found::new(), Vec::new(), BTreeSet::new());
    let mut asked: Vec<Request> = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        progress.status(&format!("reading {}", path.display()));
        progress.advance(index as u64, paths.len() as u64);
        let manifest = if path.is_dir() { Manifest::read(path)? } else { None };
        let studies = manifest.as_ref().map_or(&[][..], |manifest| &manifest.studies);
        // Shards share their studies, whose points are worked out only once.
        let known = asked.iter().position(|request| request.studies == studies);
        let request = match known {
            Some(known) => &mut asked[known],
            None => asked.push_mut(Request::new(path, studies)?),
        };
        request.paths.push(path);
        let is_wanted = |point: &Point| request.wanted.contains_key(point);
        let rows = source::read(path, manifest.as_ref(), &is_wanted, progress)?;
        given.extend(rows.given.iter().map(Record::point));
        add(&mut found, rows.logged.into_iter().chain(rows.given), path)?;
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
    Ok(Results { records, given, missing: missing.into_iter().collect(), ..described(manifests) })
}

/// Joins the results in `paths` and writes them to `out`, which may be one of them.
pub(crate) fn merge(
    paths: &[PathBuf],
    out: &Path,
    catalog: &Catalog,
    progress: &dyn Progress,
) -> Result<Results> {
    let mut results = read(paths, progress)?;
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
    // What `out` already holds may be tighter, and its claims and tables stay.
    for row in results.records.iter_mut().filter(|row| !results.given.contains(&row.point())) {
        *row = folder.stored.get(&row.point()).unwrap_or(row).clone();
    }
    let claims = results.claims();
    if let Some(study) = results.studies.first_mut() {
        study.claims.extend(folder.earlier.claims().into_iter().filter(|claim| !claims.contains(claim)));
    }
    for kept in &folder.earlier.sections {
        if results.sections.iter().all(|section| section.file != kept.file) {
            results.sections.push(kept.clone().section());
        }
    }
    folder.finish(&results, catalog, progress)?;
    Ok(results)
}

fn add<'a>(found: &mut Found<'a>, records: impl IntoIterator<Item = Record>, path: &'a Path) -> Result<()> {
    for record in records {
        let Some((earlier, place)) = found.get_mut(&record.point()) else {
            found.insert(record.point(), (record, path));
            continue;
        };
        if let Some(joined) = intersection(earlier, &record) {
            *earlier = joined;
        } else if let Some((column, first, second)) = difference(earlier, &record) {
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

/// Refuses rows that should share a fingerprint and do not.
fn check_behaviour(found: &Found) -> Result<()> {
    let mut seen = BTreeMap::new();
    for (point, (record, path)) in found {
        let key = (
            &point.protocol,
            &point.set,
            &point.unit,
            point.n,
            point.scheduler,
            record.fingerprint.chars().next(),
        );
        let (fingerprint, place) = *seen.entry(key).or_insert((&record.fingerprint, path));
        // Within one folder they differ only until `--replace` has finished.
        if *fingerprint != record.fingerprint && place != path {
            return Err(usage!(
                "rows conflict for {point}: the protocol behaved differently in {} and in {}. \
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
