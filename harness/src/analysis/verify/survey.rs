//! Searching all groups, on all threads, with the result that one thread would get.

use super::cycles::first_trap;
use super::plan::Plan;
use super::search::{Cut, Place, Searcher};
use super::view::Evidence;
use crate::{Error, Result};
use rayon::prelude::*;
use std::ops::Range;

/// The most groups that share one set of tables. More would save few visits, and keep threads idle.
const BATCH: u64 = 32;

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
    /// The groups in which it occurs, in order.
    pub(super) groups: Vec<u64>,
}

impl Sightings {
    fn of(first: Option<Place>, extent: u64) -> Self {
        Self { first, extent, groups: first.iter().map(|place| place.group).collect() }
    }

    fn merge(&mut self, later: Self) {
        if later.first.is_some_and(|place| self.first.is_none_or(|first| place < first)) {
            (self.first, self.extent) = (later.first, later.extent);
        }
        self.groups.extend(later.groups);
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
        let limit = plan.limits.max_states;
        // One group goes ahead alone: it foretells the size, and an endless one fills memory only once.
        let mut survey = Self::batch(plan, scope, 0..1, limit);
        let forecast = survey.states.saturating_mul(plan.groups);
        if survey.cut.is_none() && forecast / 2 > limit && scope == Scope::All {
            (survey.cut, survey.forecast) = (Some(Cut::States), Some(forecast));
        }
        let size = BATCH.min(plan.groups.div_ceil(2));
        while survey.cut.is_none() && survey.groups < plan.groups {
            plan.progress
                .status(&format!("searching each vector of intentions: {} states so far", survey.states));
            plan.progress.advance(survey.groups, plan.groups);
            let firsts =
                (survey.groups..plan.groups).step_by(size as usize).take(4 * rayon::current_num_threads());
            let wave: Vec<Range<u64>> = firsts.map(|first| first..plan.groups.min(first + size)).collect();
            let search =
                |groups: &Range<u64>| Self::batch(plan, scope, groups.clone(), limit - survey.states);
            let found: Vec<Self> = wave.par_iter().with_max_len(1).map(search).collect();
            for (groups, mut batch) in wave.into_iter().zip(found) {
                if survey.cut.is_some() {
                    break;
                }
                // It ran beside earlier batches, unaware of how much of the limit they would use.
                if batch.states > limit - survey.states {
                    batch = Self::batch(plan, scope, groups, limit - survey.states);
                }
                survey.merge(batch);
            }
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

    fn batch(plan: &Plan, scope: Scope, groups: Range<u64>, max_states: u64) -> Self {
        let (mut searcher, mut survey) = (Searcher::new(plan), Self::default());
        for group in groups {
            let cut = searcher.search(group, max_states - survey.states).err();
            let (graph, faults) = (&searcher.graph, &searcher.faults);
            let states = graph.len() as u64;
            let trap = if scope == Scope::All { first_trap(graph) } else { None };
            let place = |node| Place { depth: graph.run_to(node).1.len() as u32, group, node, visitor: None };
            survey.merge(Self {
                states,
                groups: cut.is_none().into(),
                cut,
                properties: faults.properties.iter().map(|&first| Sightings::of(first, states)).collect(),
                traps: Sightings::of(trap.map(|trap| place(trap[0])), states),
                false_visits: Sightings::of(faults.false_visit, states),
                false_signals: Sightings::of(faults.false_signal, states),
                ..Self::default()
            });
            if cut.is_some() {
                break;
            }
        }
        if scope == Scope::All && survey.cut.is_none() {
            searcher.pool_private_states();
        }
        survey.view = searcher.looks.into_evidence();
        survey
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
