//! The private states that one process reaches with one input.

use super::{Failure, Verdict, bits_for};
use crate::explore::{Explorer, Graph, Node};
use crate::system::{Opaque, Stop, System};
use rustc_hash::{FxHashMap, FxHashSet};

/// A cohort, and the number of a local state in which its members may begin.
type Beginning = (u32, u32);

/// The local states reached from each beginning, by their numbers in one system.
#[derive(Default)]
pub(super) struct Reached(FxHashSet<(Beginning, u32)>);

impl Reached {
    /// Follows the processes through `graph`, whose starts all have the same inputs.
    pub(super) fn follow(&mut self, explorer: &Explorer, graph: &Graph) {
        let Some(memories) = explorer.system.memories() else { return };
        let mut seats: Vec<_> =
            memories.cohorts().into_iter().zip(explorer.system.entrance().classes).collect();
        seats.sort_unstable();
        seats.dedup();
        let mut firsts = vec![0];
        (0..graph.node_count())
            .for_each(|node| firsts.push(firsts[node] + graph.form(node as Node).counts.len()));
        for seats in seats.chunks(16) {
            // For each class of each node, a bit for each seat whose process may be in it.
            let mut masks = vec![0_u16; firsts[graph.node_count()]];
            for (origin, (bit, seat)) in graph
                .origins
                .iter()
                .flat_map(|origin| seats.iter().enumerate().map(move |seat| (origin, seat)))
            {
                masks[firsts[origin.node as usize] + seat.1 as usize] |= 1 << bit;
            }
            spread(graph, &firsts, &mut masks);
            let mut holders = Vec::new();
            for node in (0..graph.node_count() as Node).filter(|&node| !graph.form(node).finished) {
                let state = explorer.state(node);
                for (class, mask) in (0..).zip(&masks[firsts[node as usize]..firsts[node as usize + 1]]) {
                    let local = memories.local(state, class) as usize;
                    holders.resize(holders.len().max(local + 1), 0);
                    holders[local] |= mask;
                }
            }
            for (local, mask) in (0..).zip(holders).filter(|&(_, mask)| mask != 0) {
                for (_, &(cohort, class)) in seats.iter().enumerate().filter(|(bit, _)| mask >> bit & 1 == 1)
                {
                    self.0.insert(((cohort, memories.local(explorer.state(0), class)), local));
                }
            }
        }
    }

    pub(super) fn pool(self, system: &dyn System) -> Result<Pool, Stop> {
        let Some(memories) = system.memories() else { return Ok(Pool::default()) };
        let states = self.0.into_iter().map(|(beginning, local)| Ok((beginning, memories.private(local)?)));
        Ok(Pool { cohorts: memories.cohorts(), states: states.collect::<Result<_, Stop>>()?, bytes: 0 })
    }
}

/// Carries the masks along every move. A node that gains bits after its turn gets another.
fn spread(graph: &Graph, firsts: &[usize], masks: &mut [u16]) {
    let mut waiting = Vec::new();
    for turn in 0..graph.node_count() as Node {
        waiting.push(turn);
        while let Some(node) = waiting.pop() {
            let form = graph.form(node);
            for (step, target) in graph.moves(node) {
                let (from, to, mut gains) = (firsts[node as usize], firsts[target as usize], 0);
                for (old, new) in form.bystanders(step).chain([(step.class, step.mover)]) {
                    gains |= masks[from + old as usize] & !masks[to + new as usize];
                    masks[to + new as usize] |= masks[from + old as usize];
                }
                waiting.extend((gains != 0 && target <= turn).then_some(target));
            }
        }
    }
}

/// The private states reached from each beginning, over any number of systems.
#[derive(Default)]
pub(super) struct Pool {
    cohorts: Vec<u32>,
    states: FxHashSet<(Beginning, Opaque)>,
    bytes: usize,
}

impl Pool {
    pub(super) fn join(mut self, other: Self) -> Self {
        for state in other.states {
            let bytes = 3 * state.1.bytes;
            self.bytes += if self.states.insert(state) { bytes } else { 0 };
        }
        Self { cohorts: other.cohorts, ..self }
    }

    /// The memory that it has taken in by joining.
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// For each process, the most states from one beginning.
    pub(super) fn counts(&self) -> Vec<u64> {
        let (mut counts, mut most) = (FxHashMap::default(), vec![0; self.cohorts.len()]);
        for &(beginning @ (cohort, _), _) in &self.states {
            let count = counts.entry(beginning).or_insert(0);
            *count += 1;
            most[cohort as usize] = most[cohort as usize].max(*count);
        }
        self.cohorts.iter().map(|&cohort| most[cohort as usize]).collect()
    }
}

pub(super) fn verdict(private_states: &[u64], declared: u64) -> Verdict {
    match private_states.iter().enumerate().rev().max_by_key(|&(_, states)| states) {
        Some((who, &states)) if bits_for(states) > declared => {
            let bits = bits_for(states);
            let what = format!(
                "process {who} reaches {states} private states, which need {bits} bits, not the {declared} declared"
            );
            Verdict::Fails(Box::new(Failure::new(what, None)))
        }
        _ => Verdict::Holds,
    }
}
