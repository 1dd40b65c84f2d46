//! Searching all groups, on all threads, with the result that one thread would get.

use super::cycles::first_trap;
use super::plan::Plan;
use super::search::{Cut, Place, Searcher};
use super::view::Evidence;
use crate::{Error, Result};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most groups that share one set of tables. More would save few visits, and keep threads idle.
const BATCH: u64 = 32;
/// The most faulty groups that are listed. All are counted.
const LISTED: usize = 100_000;

/// How much to check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// Leave out the search for cycles and the count of private states.
    View,
    All,
}

/// The occurrences of one kind of fault.
#[derive(Clone, Default)]
pub(super) struct Sightings {
    /// The one with the shortest run.
    pub(super) first: Option<Place>,
    /// The number of states that were searched in its group.
    pub(super) extent: u64,
    /// The number of groups in which it occurs.
    pub(super) count: u64,
    /// The first of those groups.
    pub(super) groups: Vec<u64>,
}

impl Sightings {
    fn of(first: Option<Place>, extent: u64) -> Self {
        Self {
            first,
            extent,
            count: first.is_some().into(),
            groups: first.iter().map(|place| place.group).collect(),
        }
    }

    fn merge(&mut self, later: Self) {
        if later.first.is_some_and(|place| self.first.is_none_or(|first| place < first)) {
            (self.first, self.extent) = (later.first, later.extent);
        }
        self.count += later.count;
        self.groups.extend(later.groups.into_iter().take(LISTED - self.groups.len()));
    }
}

/// What a search of consecutive groups found.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) states: u64,
    /// The groups searched to the end.
    pub(super) groups: u64,
    /// The states that all groups seem to need, if that is why the search stopped.
    pub(super) forecast: Option<u64>,
    pub(super) cut: Option<Cut>,
    pub(super) properties: Vec<Sightings>,
    pub(super) traps: Sightings,
    pub(super) false_visits: Sightings,
    pub(super) false_signals: Sightings,
    pub(super) view: Evidence,
}

impl Survey {
    pub(super) fn run(plan: &Plan, scope: Scope) -> Result<Self> {
        let (limit, crew) = (plan.limits.max_states, Crew { plan, scope, done: AtomicU64::new(0) });
        plan.progress.status(&format!("searching `{}` at n = {}", plan.name, plan.n));
        // One group goes ahead alone: it foretells the size, and an endless one fills memory only once.
        let mut survey = crew.batch(0..1, limit);
        let forecast = survey.states.saturating_mul(plan.groups);
        if survey.cut.is_none() && forecast / 2 > limit && scope == Scope::All {
            (survey.cut, survey.forecast) = (Some(Cut::States), Some(forecast));
        }
        while survey.cut.is_none() && survey.groups < plan.groups {
            crew.wave(&mut survey);
        }
        plan.progress.advance(plan.groups, plan.groups);
        if survey.cut == Some(Cut::Malformed) {
            let what = format!(
                "`{}`'s `initial` must give one local for each of the {} processes.",
                plan.name, plan.n
            );
            return Err(Error::Misbehaved { what, witness: None });
        }
        Ok(survey)
    }

    fn merge(&mut self, later: Self) {
        self.states += later.states;
        self.groups += later.groups;
        self.cut = later.cut;
        self.properties.resize_with(later.properties.len(), Sightings::default);
        self.properties.iter_mut().zip(later.properties).for_each(|(ours, later)| ours.merge(later));
        self.traps.merge(later.traps);
        self.false_visits.merge(later.false_visits);
        self.false_signals.merge(later.false_signals);
        self.view.merge(later.view);
    }
}

struct Crew<'a> {
    plan: &'a Plan<'a>,
    scope: Scope,
    /// The groups searched, for progress only.
    done: AtomicU64,
}

impl Crew<'_> {
    /// Searches the next few batches side by side, and adds them to `survey` in order.
    fn wave(&self, survey: &mut Survey) {
        let Plan { groups, limits, .. } = *self.plan;
        let size = BATCH.min(groups.div_ceil(2));
        let firsts = (survey.groups..groups).step_by(size as usize).take(8 * rayon::current_num_threads());
        let batches: Vec<Range<u64>> = firsts.map(|first| first..groups.min(first + size)).collect();
        let (room, first_cut) = (limits.max_states - survey.states, AtomicU64::new(u64::MAX));
        let search = |groups: &Range<u64>| {
            let batch = (groups.start < first_cut.load(Relaxed)).then(|| self.batch(groups.clone(), room))?;
            first_cut.fetch_min(if batch.cut.is_some() { groups.start } else { u64::MAX }, Relaxed);
            Some(batch)
        };
        let found: Vec<Option<Survey>> = batches.par_iter().with_max_len(1).map(search).collect();
        for (groups, batch) in batches.into_iter().zip(found) {
            if survey.cut.is_none() {
                // It ran beside earlier batches, unaware of how much room they would leave.
                let room = limits.max_states - survey.states;
                let fitting = batch.filter(|batch| batch.states <= room);
                survey.merge(fitting.unwrap_or_else(|| self.batch(groups, room)));
            }
        }
    }

    fn batch(&self, mut groups: Range<u64>, max_states: u64) -> Survey {
        let mut survey = Survey::default();
        while survey.cut.is_none() && !groups.is_empty() {
            let mut searcher = Searcher::new(self.plan);
            for group in groups.by_ref() {
                survey.merge(self.group(&mut searcher, group, max_states - survey.states));
                if survey.cut.is_some() || searcher.is_crowded() {
                    break;
                }
            }
            if self.scope == Scope::All && survey.cut.is_none() {
                searcher.pool_private_states();
            }
            survey.view.merge(searcher.looks.into_evidence());
        }
        survey
    }

    fn group(&self, searcher: &mut Searcher, group: u64, max_states: u64) -> Survey {
        let cut = searcher.search(group, max_states).err();
        let (graph, faults) = (&searcher.graph, &searcher.faults);
        let states = graph.len() as u64;
        let trap = if self.scope == Scope::All { first_trap(graph) } else { None };
        let place = |node| Place { steps: graph.run_to(node).1.len() as u32, group, node, visitor: None };
        self.plan.progress.advance(self.done.fetch_add(1, Relaxed) + 1, self.plan.groups);
        Survey {
            states,
            groups: cut.is_none().into(),
            cut,
            properties: faults.properties.iter().map(|&first| Sightings::of(first, states)).collect(),
            traps: Sightings::of(trap.map(|trap| place(trap[0])), states),
            false_visits: Sightings::of(faults.false_visit, states),
            false_signals: Sightings::of(faults.false_signal, states),
            ..Survey::default()
        }
    }
}
