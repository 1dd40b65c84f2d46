//! From what a survey saw to failures, each in words and with its run.

use super::Failure;
use super::cycles::{fair_loop, first_trap};
use super::plan::Plan;
use super::search::{Cut, Place, Searcher};
use super::survey::{Sightings, Survey};
use super::view::{ViewKey, view_of};
use crate::Start;
use crate::witness::{Shows, Witness};
use std::collections::BTreeMap;

/// How far, as a share of its own size, a representative's weight may be off through rounding.
const WEIGHT_TOLERANCE: f64 = 1e-9;
/// The most steps of a schedule that are spelled out.
const SPELLED_STEPS: usize = 200;

pub(super) struct Judge<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) survey: &'a Survey,
}

impl Judge<'_> {
    pub(super) fn property(&self, index: usize) -> Option<Failure> {
        let name = self.plan.declared.properties[index];
        self.sighted(&self.survey.properties[index], &format!("`{name}` does not hold"))
    }

    pub(super) fn visits(&self) -> Option<Failure> {
        let what = "the last visit returns `Idle` after a change, or `Moved` after none";
        self.sighted(&self.survey.false_visits, what)
    }

    pub(super) fn signals(&self) -> Option<Failure> {
        let what = "the last visit moves on a signal that `listens` rules out, or the signal is not below `SIGNALS`, which is at most 8";
        self.sighted(&self.survey.false_signals, what)
    }

    pub(super) fn termination(&self) -> Option<Failure> {
        let traps = &self.survey.traps;
        let graph = self.search_again(traps.first?.group, traps.extent).graph;
        let trap = first_trap(&graph)?;
        let (origin, mut visitors) = graph.run_to(trap[0]);
        let stem = visitors.len() as u64;
        let (what, shows) = if trap.len() == 1 {
            ("deadlock: nobody can move".into(), Shows::Deadlock)
        } else {
            visitors.extend(fair_loop(&graph, &trap));
            let what = format!(
                "livelock: steps {} to {} include everybody and can repeat for ever",
                stem + 1,
                visitors.len()
            );
            (what, Shows::Livelock { stem })
        };
        Some(self.failure(what, self.witness(self.start(origin), visitors, shows), traps))
    }

    pub(super) fn view(&self) -> Option<Failure> {
        let flaw = self.survey.view.flaw()?;
        let what = match flaw.rival {
            Some(rival) => format!("{} (the other: {})", flaw.what, spell(&self.run_to(rival, ""))),
            None => flaw.what.into(),
        };
        let witness = self.run_to(flaw.place, &format!("the view is false: {}", flaw.what));
        Some(Failure::new(what, Some(witness)))
    }

    /// Each view must have as much weight among the representatives as it has among the starts.
    pub(super) fn representatives(&self, representatives: &[(Start, f64)]) -> Option<Failure> {
        let Plan { n, unknowns, groups, group_size, .. } = *self.plan;
        let fail = |what: String, start: Option<Start>| {
            let witness = start.map(|start| self.witness(start, Vec::new(), Shows::Prefix(what.clone())));
            Some(Failure::new(what, witness))
        };
        let (mut tables, mut row, mut look) = (self.plan.model.tables(), vec![0; n + 1], vec![0; n + 2]);
        let mut weights = BTreeMap::<ViewKey, f64>::new();
        for (start, weight) in representatives {
            if let Err(cause) = unknowns.check(n, start) {
                return fail(format!("a representative is not a start: {cause}"), None);
            }
            if !(weight.is_finite() && *weight > 0.0) {
                return fail(
                    format!("a representative's weight is {weight}, not above 0"),
                    Some(start.clone()),
                );
            }
            if self.survey.cut.is_none() && tables.begin(start, false, &mut row) {
                tables.inspect(&mut look, &mut Vec::new());
                *weights.entry(view_of(&look)).or_default() += weight;
            }
        }
        let misweighed = |(view, &(count, first)): (&ViewKey, &(u64, u64))| {
            let (share, weight) =
                (count as f64 / (groups * group_size) as f64, *weights.get(view).unwrap_or(&0.0));
            ((share - weight).abs() > share * WEIGHT_TOLERANCE).then_some((first, share, weight))
        };
        let starts = self.survey.view.starts.iter().filter(|_| self.survey.cut.is_none());
        let (first, share, weight) = starts.filter_map(misweighed).min_by_key(|wrong| wrong.0)?;
        let what = format!(
            "starts with this one's view have probability {share}, but their representatives weigh {weight}"
        );
        fail(what, Some(self.start(first)))
    }

    /// How far a search that stopped early got, and what to do about it.
    pub(super) fn stop(&self) -> Option<String> {
        let (Survey { states, groups, .. }, limits) = (self.survey, self.plan.limits);
        let reach = match self.plan.groups {
            1 => format!("{states} states"),
            all => format!("{states} states, with {groups} of {all} vectors of intentions done"),
        };
        let (cause, flag) = match (self.survey.cut?, self.survey.forecast) {
            (Cut::Memory, _) => {
                (format!("it reached the limit of {} MiB", limits.max_memory), "--max-memory")
            }
            (_, None) => (format!("it reached the limit of {} states", limits.max_states), "--max-states"),
            (_, Some(all)) => {
                (format!("it would need about {all}, and the limit is {}", limits.max_states), "--max-states")
            }
        };
        Some(format!(
            "the search stopped after {reach}: {cause}. If the states are finite, use a smaller -n or raise {flag}."
        ))
    }

    fn sighted(&self, sightings: &Sightings, what: &str) -> Option<Failure> {
        Some(self.failure(what.into(), self.run_to(sightings.first?, what), sightings))
    }

    fn failure(&self, what: String, witness: Witness, sightings: &Sightings) -> Failure {
        let vector = |group: &u64| self.start(group * self.plan.group_size).intentions;
        let mut failure = Failure::new(what, Some(witness));
        if self.plan.by_intention {
            (failure.vector_count, failure.vectors) =
                (sightings.count, sightings.groups.iter().map(vector).collect());
        }
        failure
    }

    /// Graphs are not kept. A second search numbers a group's states as the first did.
    fn search_again(&self, group: u64, states: u64) -> Searcher<'_> {
        let mut searcher = Searcher::new(self.plan);
        let _stopped_on_purpose = searcher.search(group, states);
        searcher
    }

    fn run_to(&self, place: Place, what: &str) -> Witness {
        let searcher = self.search_again(place.group, u64::from(place.node) + 1);
        let (origin, mut visitors) = searcher.graph.run_to(place.node);
        visitors.extend(place.visitor.map(|who| who as usize));
        self.witness(self.start(origin), visitors, Shows::Prefix(what.into()))
    }

    fn start(&self, origin: u64) -> Start {
        self.plan.unknowns.nth(self.plan.n, origin)
    }

    fn witness(&self, start: Start, visitors: Vec<usize>, shows: Shows) -> Witness {
        Witness::new(self.plan.name, start, visitors.into_iter().collect(), shows)
    }
}

/// A witness's start and schedule on one line, such as `intentions 011, switches 00, schedule 0101`.
pub(crate) fn spell(witness: &Witness) -> String {
    let digits = |values: &[u32]| {
        let separator = if witness.n > 10 || values.iter().any(|&value| value > 9) { " " } else { "" };
        values.iter().map(u32::to_string).collect::<Vec<_>>().join(separator)
    };
    let visitors = witness.schedule.runs().flat_map(|(who, times)| (0..times).map(move |_| who as u32));
    let shown = digits(&visitors.take(SPELLED_STEPS).collect::<Vec<_>>());
    let schedule = match witness.schedule.steps() {
        0 => "at step 0".into(),
        steps if steps > SPELLED_STEPS as u64 => format!("schedule {shown}… ({steps} steps)"),
        _ => format!("schedule {shown}"),
    };
    let switches = match &witness.start.switches[..] {
        [] => String::new(),
        positions => format!("switches {}, ", digits(positions)),
    };
    format!("intentions {}, {switches}{schedule}", digits(&witness.start.intentions))
}
