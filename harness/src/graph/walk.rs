//! Runs the real protocol along a path of the graph, and checks that the two agree.

use super::{Entrance, EventGraph, Node, Roster};
use crate::schedule::Random;
use crate::witness::{Machine, Runnable, Schedule, Shows, Witness};
use crate::{Error, Result, Start, Visit};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// The most moves in one spot check.
const SPOT_MOVES: usize = 1 << 19;

/// A real run that follows the graph. It visits each idle class once at each node, to see that it is.
pub(crate) struct Walk<'a> {
    name: &'a str,
    protocol: &'a dyn Runnable,
    graph: &'a EventGraph,
    entrance: &'a Entrance,
    origin: Node,
    /// The order in which the members of each class first come.
    order: Vec<usize>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(
        name: &'a str,
        protocol: &'a dyn Runnable,
        graph: &'a EventGraph,
        entrance: &'a Entrance,
        origin: Node,
    ) -> Self {
        Self { name, protocol, graph, entrance, origin, order: (0..graph.n).collect() }
    }

    /// Walks at random from a real start.
    pub(super) fn spot_check(
        name: &str,
        protocol: &dyn Runnable,
        graph: &EventGraph,
        entrance: &Entrance,
        origin: Node,
        seed: u64,
    ) -> Result<()> {
        let (mut random, mut left) = (Random::seed_from_u64(seed), SPOT_MOVES);
        let mut walk = Walk::new(name, protocol, graph, entrance, origin);
        walk.order.shuffle(&mut random);
        let choose = move |node| {
            left = left.checked_sub(1)?;
            Some(random.random_range(0..graph.form(node).moves.len()))
        };
        walk.follow(choose).map(drop)
    }

    /// Takes move number `choose(node)` at each node, until that is `None` or there is no move.
    /// Returns the properties that do not hold at the end.
    pub(crate) fn follow(
        &self,
        choose: impl FnMut(Node) -> Option<usize> + Clone,
    ) -> Result<Vec<&'static str>> {
        // Recording every visit would cost more than the walk, so only a failed walk is recorded.
        self.run(choose.clone(), |_, _| {}).map_err(|mismatch| {
            false_view(self.name, &self.entrance.start, self.schedule(choose, |_| true), mismatch)
        })
    }

    /// The moves of the same walk.
    pub(crate) fn moves(&self, choose: impl FnMut(Node) -> Option<usize>) -> Schedule {
        self.schedule(choose, |visit| visit == Visit::Moved)
    }

    fn schedule(&self, choose: impl FnMut(Node) -> Option<usize>, wanted: fn(Visit) -> bool) -> Schedule {
        let mut schedule = Schedule::default();
        // A walk that fails is recorded up to its failure.
        let _ = self.run(choose, |who, visit| {
            if wanted(visit) {
                schedule.push(who, 1);
            }
        });
        schedule
    }

    fn run(
        &self,
        mut choose: impl FnMut(Node) -> Option<usize>,
        mut record: impl FnMut(usize, Visit),
    ) -> Result<Vec<&'static str>, &'static str> {
        let mut machine = self.protocol.machine(&self.entrance.start);
        let mut roster = Roster::new(&self.entrance.classes, self.order.iter().copied());
        let mut expect = |machine: &mut dyn Machine, who, expected, otherwise| {
            record(who, expected);
            if machine.visit(who) == expected { Ok(()) } else { Err(otherwise) }
        };
        let mut node = self.origin;
        loop {
            let form = self.graph.form(node);
            if machine.finished() != form.finished {
                return Err("states with the same view disagree on whether the run is over");
            }
            for class in form.classes().filter(|&class| !form.finished && !form.can_move(class)) {
                expect(
                    machine.as_mut(),
                    roster.idle(class),
                    Visit::Idle,
                    "the last visit is a move, and by the view it is idle",
                )?;
            }
            let Some(index) = (!form.moves.is_empty()).then(|| choose(node)).flatten() else {
                return Ok(machine.violated());
            };
            let who = roster.make(form, &form.moves[index]);
            expect(
                machine.as_mut(),
                who,
                Visit::Moved,
                "the last visit is idle, and by the view it is a move",
            )?;
            node = self.graph.links.target(node, index);
        }
    }
}

pub(super) fn false_view(name: &str, start: &Start, schedule: Schedule, mismatch: &str) -> Error {
    let (n, steps) = (start.intentions.len(), schedule.steps());
    let what = format!("the view of `{name}` is wrong at n = {n}, after {steps} steps: {mismatch}");
    let shows = Shows::Prefix(format!("a false view: {mismatch}"));
    let witness = Witness::new(name, start.clone(), schedule, shows);
    Error::Misbehaved { what, witness: Some(Box::new(witness)) }
}
