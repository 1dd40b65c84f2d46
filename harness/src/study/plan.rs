//! A study, checked against a catalog and cut into tasks.

use super::claim::Claim;
use super::outline::{Outline, Points};
use super::settings::Study;
use super::task::Task;
use crate::analysis::sample;
use crate::error::usage;
use crate::rows::Point;
use crate::{Catalog, Entry, Kind, Result};
use std::collections::BTreeMap;

const MAX_TITLE: usize = 200;

/// A study in which nothing is wrong.
pub(crate) struct Plan<'a> {
    /// The study, with every protocol named.
    pub(super) study: Study,
    pub(super) outline: Outline,
    pub(super) points: Points,
    pub(super) tasks: Vec<Task<'a>>,
}

impl<'a> Plan<'a> {
    /// Refuses whatever is wrong with `study`, measuring nothing.
    pub(crate) fn new(study: &Study, catalog: &'a Catalog) -> Result<Self> {
        let entries = entries(&study.protocols, catalog)?;
        let mut study =
            Study { protocols: entries.keys().map(|&name| name.into()).collect(), ..study.clone() };
        study.schedulers.sort();
        study.schedulers.dedup();
        if study.schedulers.is_empty() {
            return Err(usage!("the study has no scheduler. Add --scheduler worst."));
        }
        if study.title.chars().count() > MAX_TITLE || study.title.contains(char::is_control) {
            return Err(usage!("--title must be one line of at most {MAX_TITLE} characters."));
        }
        sample::Plan { until: study.until, confidence: study.confidence, ..Default::default() }.check()?;
        for claim in &study.claims {
            Claim::parse(claim, &names(catalog)).map_err(|why| usage!("--claim: {why}"))?;
        }
        let of_kind = |shared: bool| {
            let entries = entries.values().filter(|entry| is_shared(entry) == shared);
            entries.map(|entry| entry.about.name.into()).collect()
        };
        let outline = Outline {
            shared_memory_protocols: of_kind(true),
            message_protocols: of_kind(false),
            n: study.n.clone(),
            b: study.b.clone(),
            schedulers: study.schedulers.iter().map(|scheduler| scheduler.name().into()).collect(),
            worst_settings: study.worst_settings(),
            sample_settings: study.sample_settings(),
            claims: study.claims.clone(),
        };
        outline.check_commas()?;
        let points = outline.points()?;
        let tasks = tasks(&points.wanted, &entries)?;
        Ok(Self { study, outline, points, tasks })
    }

    /// Puts the claims that a folder already has before the study's own, and takes its title if need be.
    pub(super) fn inherit(&mut self, mut claims: Vec<String>, title: &str) {
        let new: Vec<_> = self.study.claims.iter().filter(|claim| !claims.contains(claim)).cloned().collect();
        claims.extend(new);
        (self.study.claims, self.outline.claims) = (claims.clone(), claims);
        if self.study.title.is_empty() {
            self.study.title = title.into();
        }
    }
}

/// One task for each measurement. A scheduler that ignores b is measured once for all b.
fn tasks<'a>(points: &[Point], entries: &BTreeMap<&str, &'a Entry>) -> Result<Vec<Task<'a>>> {
    let mut tasks = BTreeMap::new();
    for Point { protocol, n, b, scheduler } in points {
        let entry = entries[protocol.as_str()];
        entry.check_size(*n).map_err(|error| usage!("{protocol}: {error}"))?;
        let key = (protocol, n, scheduler, b.filter(|_| scheduler.uses_bound()));
        let task = Task { entry, n: *n, scheduler: *scheduler, bounds: Vec::new() };
        tasks.entry(key).or_insert(task).bounds.push(*b);
    }
    Ok(tasks.into_values().collect())
}

fn is_shared(entry: &Entry) -> bool {
    matches!(entry.kind, Kind::Shared(_))
}

/// The name of every protocol.
pub(super) fn names(catalog: &Catalog) -> Vec<&str> {
    catalog.entries().iter().map(|entry| entry.about.name).collect()
}

/// The protocols that `names` stand for.
pub(super) fn entries<'a>(names: &[String], catalog: &'a Catalog) -> Result<BTreeMap<&'a str, &'a Entry>> {
    let all = catalog.entries();
    let mut chosen = Vec::new();
    for name in names {
        match catalog.find(name) {
            Err(_) if name.trim().eq_ignore_ascii_case("all") => chosen.extend(all),
            found => chosen.push(found?),
        }
    }
    if names.is_empty() {
        let any_shared = all.iter().any(is_shared);
        chosen.extend(all.iter().filter(|entry| is_shared(entry) == any_shared));
    }
    if chosen.is_empty() {
        return Err(usage!("there is no protocol to measure. Add one to the catalog."));
    }
    Ok(chosen.into_iter().map(|entry| (entry.about.name, entry)).collect())
}
