//! Runs through a process: to a state, to a fault, and round a cycle.

use super::process::{Choices, Deed, Edge, Process};
use super::wheel::Turns;
use crate::explore::Scribe;
use crate::interner::Interner;
use crate::schedule::Scheduler;
use crate::system::{Form, Kind};
use crate::witness::{Shows, Witness, close_loop};
use crate::{Error, Result};
use std::collections::VecDeque;

/// The edges that a run takes, each with the state that it leaves.
type Walk = Vec<(u32, Edge)>;

impl Process {
    /// A shortest real run to `state`, or to the start of its visit if it is a fork.
    pub fn run_to(&self, state: u32) -> Result<Witness> {
        let (origin, walk, _) = self.way_to(|at| at == state).expect("every state can be reached");
        self.witness(origin, &walk, Shows::Prefix("the run goes on".into()))
    }

    /// Refuses a protocol whose scheduler can reach a state in which a property fails.
    pub(super) fn check_properties(&self) -> Result<()> {
        let facts = self.reduced.protocol.facts();
        let violated = |form: &Form| facts.violated(form.unmet).next();
        if self.reduced.graph.forms.iter().any(|form| violated(form).is_some())
            && let Some((origin, stem, state)) = self.way_to(|state| violated(self.form(state)).is_some())
        {
            let what = format!("`{}` does not hold", violated(self.form(state)).unwrap_or_default());
            let witness = self.witness(origin, &stem, Shows::Prefix(what.clone()))?;
            return Err(
                facts.fault(&format!("{what} after {} steps", witness.schedule.steps()), Some(witness))
            );
        }
        Ok(())
    }

    /// The fault of a protocol that, under a random scheduler, cannot leave the states of `trap`.
    pub(super) fn trap(&self, trap: &[u32], scheduler: Scheduler) -> Result<Error> {
        let inside = self.set(trap);
        let (origin, mut stem, state) =
            self.way_to(|state| inside[state as usize]).expect("every state can be reached");
        let (fate, witness) = if self.form(state).is_deadlock() {
            let moves = stem.iter().position(|&(state, _)| self.form(state).is_deadlock());
            ("a deadlock", self.witness(origin, &stem[..moves.unwrap_or(stem.len())], Shows::Deadlock)?)
        } else {
            let lap = self.fair_lap(state, &mut stem);
            ("a cycle with no way out", self.lasso(origin, &stem, &lap, |stem| Shows::Livelock { stem })?)
        };
        let what = format!("under `{}` it may never finish, since a run can reach {fate}", scheduler.name());
        Ok(self.reduced.protocol.facts().fault(&what, Some(witness)))
    }

    /// Lets everybody come in turn, from `state` on, until the run repeats. What comes first joins `stem`.
    fn fair_lap(&self, mut state: u32, stem: &mut Walk) -> Walk {
        let (form, mut choices, mut seen) = (self.form(state), Choices::default(), Interner::default());
        // A wheel sees to that by itself. Without one, these are the classes of those who wait.
        let queues = self.turns.is_none() && self.reduced.protocol.facts().kind == Kind::SharedMemory;
        let members = |class: u32| std::iter::repeat_n(class, form.counts[class as usize] as usize);
        let mut queue: VecDeque<u32> = form.classes().filter(|_| queues).flat_map(members).collect();
        let first = stem.len();
        loop {
            // Only every nth state is remembered, so that a long lap takes little memory.
            if (stem.len() - first).is_multiple_of(queue.len().max(1))
                && let (number, false) = seen.insert(&[&[state], &*queue.make_contiguous()].concat())
            {
                return stem.split_off(first + number as usize * queue.len().max(1));
            }
            self.load(state, &mut choices);
            let (form, next) = (self.form(state), queue.pop_front());
            let class = |edge: &Edge| match edge.deed {
                Deed::Move(index) => form.moves[index as usize].class,
                Deed::Idle(class) => class,
                Deed::Begin => 0,
            };
            let edges = choices.edges.iter().filter(|edge| next.is_none_or(|next| class(edge) == next));
            let edge = *edges
                .max_by_key(|edge| self.node(edge.target) != self.node(state))
                .expect("a class has an edge");
            match (edge.deed, next) {
                (Deed::Move(index), Some(_)) => {
                    let step = &form.moves[index as usize];
                    queue.iter_mut().for_each(|class| *class = step.after(*class));
                    queue.push_back(step.mover);
                }
                _ => queue.extend(next),
            }
            stem.push((state, edge));
            state = edge.target;
        }
    }

    /// A run to the end component `states`, and round it by a choice that costs.
    pub(super) fn costly_cycle(&self, states: &[u32]) -> Result<Witness> {
        let (inside, mut choices) = (self.set(states), Choices::default());
        let stays = |edges: &[Edge]| edges.iter().all(|edge| inside[edge.target as usize]);
        let costly = states.iter().find_map(|&state| {
            self.load(state, &mut choices);
            Some((state, *choices.iter().filter(|edges| stays(edges)).flatten().find(|edge| edge.cost > 0)?))
        });
        let (from, edge) = costly.expect("an unbounded mean has an end component that costs");
        // An edge that costs ends a visit, so the loop begins between two visits.
        let (origin, stem, _) =
            self.way_to(|state| state == edge.target).expect("every state can be reached");
        let (_, mut lap, _) =
            self.search([edge.target], stays, |state| state == from).expect("it is connected");
        lap.push((from, edge));
        self.lasso(origin, &stem, &lap, |stem| Shows::Cycle { stem })
    }

    fn lasso(&self, origin: usize, stem: &Walk, lap: &Walk, shows: fn(u64) -> Shows) -> Result<Witness> {
        let once = self.witness(origin, stem, Shows::Run)?;
        Ok(close_loop(self.reduced.protocol.as_ref(), lap.len(), |laps| {
            // Under a bound, the scribe's turns take some laps to settle.
            let settling = if matches!(self.turns, Some(Turns::Drawn(_))) { laps } else { 0 };
            let witness = self.scribe(origin).and_then(|mut scribe| {
                self.write(&mut scribe, stem);
                (0..settling).for_each(|_| self.write(&mut scribe, lap));
                let shows = shows(scribe.steps());
                (0..laps).for_each(|_| self.write(&mut scribe, lap));
                self.finish(scribe, shows)
            });
            witness.unwrap_or_else(|_| once.clone())
        }))
    }

    fn set(&self, states: &[u32]) -> Vec<bool> {
        let mut inside = vec![false; self.state_count()];
        states.iter().for_each(|&state| inside[state as usize] = true);
        inside
    }

    fn way_to(&self, wanted: impl Fn(u32) -> bool) -> Option<(usize, Walk, u32)> {
        self.search(self.origins(), |_| true, wanted)
    }

    /// A shortest walk by `usable` choices to a `wanted` state: the index of its root, its edges and its end.
    fn search(
        &self,
        roots: impl IntoIterator<Item = u32> + Clone,
        usable: impl Fn(&[Edge]) -> bool,
        wanted: impl Fn(u32) -> bool,
    ) -> Option<(usize, Walk, u32)> {
        let (mut before, mut choices) = (vec![u32::MAX; self.state_count()], Choices::default());
        let mut queue: VecDeque<u32> = roots.clone().into_iter().collect();
        queue.iter().for_each(|&root| before[root as usize] = root);
        let end = loop {
            let state = queue.pop_front()?;
            if wanted(state) {
                break state;
            }
            self.load(state, &mut choices);
            for edge in choices.iter().filter(|edges| usable(edges)).flatten() {
                if before[edge.target as usize] == u32::MAX {
                    before[edge.target as usize] = state;
                    queue.push_back(edge.target);
                }
            }
        };
        let (mut state, mut walk) = (end, Vec::new());
        while let from = before[state as usize]
            && from != state
        {
            self.load(from, &mut choices);
            walk.push((
                from,
                *choices.iter().filter(|edges| usable(edges)).flatten().find(|edge| edge.target == state)?,
            ));
            state = from;
        }
        walk.reverse();
        Some((roots.into_iter().position(|root| root == state)?, walk, end))
    }

    fn witness(&self, origin: usize, walk: &[(u32, Edge)], shows: Shows) -> Result<Witness> {
        let mut scribe = self.scribe(origin)?;
        self.write(&mut scribe, walk);
        self.finish(scribe, shows)
    }

    pub(super) fn scribe(&self, origin: usize) -> Result<Scribe<'_>> {
        let graph = &self.reduced.graph;
        Ok(Scribe::new(graph, &graph.entrance(self.reduced.protocol.as_ref(), origin)?, 0..graph.n))
    }

    /// The scribe calls the member of a class that has been away longest, which is never less fair.
    pub(super) fn write(&self, scribe: &mut Scribe, walk: &[(u32, Edge)]) {
        for &(state, edge) in walk {
            match edge.deed {
                Deed::Move(index) => scribe.make(self.form(state), &self.form(state).moves[index as usize]),
                Deed::Idle(class) => scribe.idle(class),
                Deed::Begin => {}
            }
        }
    }

    pub(super) fn finish(&self, scribe: Scribe, shows: Shows) -> Result<Witness> {
        Ok(Witness {
            b: self.turns.and_then(Turns::bound),
            ..scribe.finish(self.reduced.protocol.as_ref(), shows)?
        })
    }
}
