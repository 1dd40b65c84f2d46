//! A study, checked against a catalog and cut into tasks.

use super::claim::Claim;
use super::outline::{Outline, Points};
use super::settings::Study;
use super::task::Task;
use super::variants;
use crate::analysis::sample;
use crate::rows::Set;
use crate::system::Facts;
use crate::{Catalog, Error, Family, Kind, Limits, Result, usage};
use std::collections::BTreeMap;

const MAX_TITLE: usize = 200;

/// A study in which nothing is wrong.
pub(crate) struct Plan {
    /// The study, with every protocol named.
    pub(super) study: Study,
    pub(super) outline: Outline,
    pub(super) points: Points,
    pub(super) tasks: Vec<Task>,
    /// Why the first size that a protocol refuses is left out.
    pub(super) refusal: Option<String>,
    /// Those of each task.
    pub(super) limits: Limits,
    /// Whether all tasks together must keep to that memory.
    pub(super) is_confined: bool,
}

/// Each version of each protocol, with its facts at some size, if it can be made at any.
type Versions = BTreeMap<(String, Set), (Family, Option<Facts>)>;

impl Plan {
    /// Refuses whatever is wrong with `study`, measuring nothing.
    pub(crate) fn new(study: &Study, catalog: &Catalog) -> Result<Self> {
        let families = families(&study.protocols, catalog)?;
        let mut study =
            Study { protocols: families.keys().map(|&name| name.into()).collect(), ..study.clone() };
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
            Claim::parse(claim, &catalog.names(), &catalog.parameters())
                .map_err(|why| usage!("--claim: {why}"))?;
        }
        let of_kind = |shared: bool| {
            let families = families.values().filter(|family| (family.kind == Kind::SharedMemory) == shared);
            families.map(|family| family.about.name.into()).collect()
        };
        let mut outline = Outline {
            shared_memory_protocols: of_kind(true),
            message_protocols: of_kind(false),
            n: study.n.clone(),
            b: study.bounds().into(),
            schedulers: study.schedulers.iter().map(|scheduler| scheduler.name().into()).collect(),
            worst_settings: study.worst_settings(),
            sample_settings: study.sample_settings(),
            claims: study.claims.clone(),
            spares_bound: study.spares_bound(),
            sets: BTreeMap::new(),
            units: BTreeMap::new(),
            refused: Default::default(),
        };
        outline.check_commas()?;
        let (versions, refusal) = versions(&study, &families, &mut outline)?;
        let points = outline.points()?;
        let limits = Limits { work: study.effort.saturating_mul(1_000_000), ..Limits::SWEEP };
        Ok(Self {
            tasks: tasks(&points, &versions),
            study,
            outline,
            points,
            refusal,
            limits,
            is_confined: false,
        })
    }

    /// The same plan within the user's limits on memory and states.
    pub(crate) fn within(self, limits: Limits, is_confined: bool) -> Self {
        Self { limits: Limits { work: self.limits.work, ..limits }, is_confined, ..self }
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

/// Completes `outline` with the protocols' sets and units, and with the sizes that they refuse.
fn versions(
    study: &Study,
    families: &BTreeMap<&str, &Family>,
    outline: &mut Outline,
) -> Result<(Versions, Option<String>)> {
    let (grids, sizes) = (variants::grids(&study.sets)?, outline.sizes()?);
    let (mut versions, mut refusal) = (Versions::new(), None);
    for (name, values) in &grids {
        if !families.values().any(|family| variants::has_parameter(family, name)) {
            families.values().try_for_each(|&family| family.clone().set(name, values[0]).map(drop))?;
        }
    }
    for (&name, &family) in families {
        sizes.iter().try_for_each(|&n| family.check_size(n)).map_err(|error| usage!("{name}: {error}"))?;
        for version in variants::versions(family, &grids)? {
            let (set, mut facts, mut refused) = (Set::of(&version.setting), None, Vec::new());
            // Only networks and populations refuse sizes, so the others need not be made at each.
            for &n in sizes.iter().take(if family.kind == Kind::SharedMemory { 1 } else { usize::MAX }) {
                match version.at(n) {
                    Err(Error::Usage(why)) => refused.push((n, why)),
                    made => facts = facts.or(made.ok().map(|protocol| protocol.facts().clone())),
                }
            }
            if let (None, Some((_, why))) = (&facts, refused.first()) {
                return Err(usage!("{why}"));
            }
            refusal = refusal.or(refused.first().map(|first| first.1.clone()));
            outline.refused.extend(refused.iter().map(|&(n, _)| (name.into(), set.to_string(), n)));
            let units = facts.as_ref().map(|facts| variants::units(facts, &study.measures)).transpose()?;
            let is_implied =
                |units: &Vec<&str>| study.measures.is_empty() && ["steps", "messages"].contains(&units[0]);
            if let Some(units) = units.filter(|units| !is_implied(units)) {
                outline.units.insert(name.into(), units.iter().map(|unit| unit.to_lowercase()).collect());
            }
            if versions.insert((name.into(), set.clone()), (version, facts)).is_none() && !set.is_empty() {
                outline.sets.entry(name.into()).or_default().push(set.to_string());
            }
        }
    }
    let mut all_facts = versions.values().filter_map(|version| version.1.as_ref());
    let is_known = |measure: &&String| all_facts.clone().any(|facts| facts.measure(Some(measure)).is_ok());
    if let Some(unknown) = study.measures.iter().find(|measure| !is_known(measure)) {
        all_facts.try_for_each(|facts| facts.measure(Some(unknown)).map(drop))?;
    }
    Ok((versions, refusal))
}

/// One task for each measurement. A scheduler that ignores b is measured once for all b.
fn tasks(points: &Points, versions: &Versions) -> Vec<Task> {
    let mut tasks = BTreeMap::new();
    for point in &points.wanted {
        let (n, scheduler) = (point.n, point.scheduler);
        let key = (
            &point.protocol,
            &point.set,
            n,
            scheduler,
            &point.unit,
            point.b.filter(|_| scheduler.uses_bound()),
        );
        let task = || {
            let (family, facts) = &versions[&(point.protocol.clone(), point.set.clone())];
            let named = |name| facts.as_ref().and_then(|facts| Some(facts.unit(facts.measure(name).ok()?)));
            // A protocol that cannot be made gets a row that says why, under the unit asked for.
            let unit = named(Some(&point.unit)).unwrap_or_else(|| point.unit.clone().leak());
            Task {
                family: family.clone(),
                n,
                scheduler,
                unit,
                is_usual: named(None) == Some(unit),
                bounds: Vec::new(),
            }
        };
        tasks.entry(key).or_insert_with(task).bounds.push(point.b);
    }
    tasks.into_values().collect()
}

/// The protocols that `names` stand for.
pub(super) fn families<'a>(names: &[String], catalog: &'a Catalog) -> Result<BTreeMap<&'a str, &'a Family>> {
    let mut chosen = if names.is_empty() { catalog.usual() } else { Vec::new() };
    for name in names {
        match catalog.find(name) {
            Err(_) if name.trim().eq_ignore_ascii_case("all") => chosen.extend(catalog.families()),
            found => chosen.push(found?),
        }
    }
    if chosen.is_empty() {
        return Err(usage!("there is no protocol to measure. Add one to the catalog."));
    }
    Ok(chosen.into_iter().map(|family| (family.about.name, family)).collect())
}
