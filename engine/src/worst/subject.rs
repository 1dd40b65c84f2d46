//! A protocol at one size with its event graph, and the checks that tie a result to the real thing.

use super::Effort;
use crate::graph::{Entrance, EventGraph, Graphed, Node, Room, Walk};
use crate::witness::{Schedule, Shows, Witness};
use crate::{Error, Progress, Result, Sizes, Start};

pub(super) struct Subject {
    pub(super) name: &'static str,
    pub(super) protocol: Box<dyn Graphed>,
    pub(super) graph: EventGraph,
}

/// A witness that still lacks its schedule.
pub(super) fn blank_witness(name: &str, b: Option<u64>, start: Start) -> Witness {
    Witness { b, ..Witness::new(name, start, Schedule::default(), Shows::Run) }
}

/// The error for a protocol's fault, which `witness` shows.
pub(super) fn fault(what: &str, witness: Witness) -> Error {
    let what = format!("`{}` is broken at n = {}: {what}.", witness.protocol, witness.n);
    Error::Misbehaved { what, witness: Some(Box::new(witness)) }
}

pub(super) fn wrong_outcome(violated: &[&str], witness: Witness) -> Error {
    fault(&format!("a run ends without {}", violated.join(", ")), witness)
}

pub(super) fn deadlock(witness: Witness) -> Error {
    fault(&format!("it deadlocks after {} steps", witness.schedule.steps()), witness)
}

impl Subject {
    /// Builds the graph, and refuses one with a deadlock.
    pub(super) fn new(
        family: &dyn Sizes<dyn Graphed>,
        n: usize,
        effort: &Effort,
        progress: &dyn Progress,
    ) -> Result<Self> {
        // Without a graph there is next to no answer, so a low effort only spares the searches.
        let room = Room { memory: effort.memory, work: effort.work.max(Room::DEFAULT.work) };
        let graph = EventGraph::build(family, n, room, progress)?;
        let subject = Self { name: family.name(), protocol: family.member(n)?, graph };
        let is_stuck = |form: &crate::graph::Form| form.moves.is_empty() && !form.finished;
        if subject.graph.forms.iter().any(is_stuck) {
            let stuck = |node| is_stuck(subject.graph.form(node));
            return Err(deadlock(subject.graph.way_to(
                stuck,
                subject.name,
                subject.protocol.as_ref(),
                Shows::Deadlock,
            )));
        }
        Ok(subject)
    }

    pub(super) fn entrance(&self, origin: usize) -> Entrance {
        self.protocol.entrance(self.graph.n, &self.graph.origins[origin])
    }

    /// Runs the real protocol along the path on which `choices` are the classes that move wherever
    /// several can, and judges the outcome.
    pub(super) fn confirm(&self, origin: usize, choices: impl Iterator<Item = u32> + Clone) -> Result<()> {
        let entrance = self.entrance(origin);
        let violated = self.walk(origin, &entrance).follow(self.chooser(choices.clone()))?;
        if violated.is_empty() { Ok(()) } else { Err(wrong_outcome(&violated, self.walked(origin, choices))) }
    }

    /// Such a path as a witness, with no fairness bound.
    pub(super) fn walked(&self, origin: usize, choices: impl Iterator<Item = u32> + Clone) -> Witness {
        let entrance = self.entrance(origin);
        let schedule = self.walk(origin, &entrance).moves(self.chooser(choices));
        Witness::new(self.name, entrance.start, schedule, Shows::Run)
    }

    fn walk<'a>(&'a self, origin: usize, entrance: &'a Entrance) -> Walk<'a> {
        Walk::new(self.name, self.protocol.as_ref(), &self.graph, entrance, self.graph.origins[origin].node)
    }

    fn chooser(
        &self,
        mut choices: impl Iterator<Item = u32> + Clone,
    ) -> impl FnMut(Node) -> Option<usize> + Clone {
        move |node| match self.graph.form(node) {
            form if form.moves.len() == 1 => Some(0),
            form => Some(form.move_of(choices.next()?)?.0),
        }
    }
}
