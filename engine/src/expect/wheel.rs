//! The graph times the wheel: states that add to each node how long every process has been away.
//!
//! A process not yet seen counts as having come at step 0. One rule then covers the opening and the
//! rest: if those away longest exactly fill the steps left to them, one of them comes.

use crate::explore::{Graph, Node};
use crate::interner::Interner;
use crate::reduce::Reduced;
use crate::{Error, Limits, Progress, Result};

/// The units of [`Limits::work`] that a state stands for.
const WORK_A_STATE: u64 = 3;
/// About what the solver keeps for each state.
const SOLVER_BYTES: usize = 28;

/// Who may come next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turns {
    /// Anybody that this b allows, with equal chances.
    Drawn(u64),
    /// The same, as the scheduler likes. Of each class, only the member away longest need be tried:
    /// calling it leaves the same node, and no deadline sooner.
    Chosen(u64),
    /// Whoever has been away longest.
    RoundRobin,
}

impl Turns {
    pub(super) fn bound(self) -> Option<u64> {
        if let Self::Drawn(b) | Self::Chosen(b) = self { Some(b) } else { None }
    }

    /// The most work that the graph is worth, unless the wheel alone has too many positions.
    pub(super) fn most_graph_work(self, n: usize, limits: Limits) -> Result<u64> {
        let slots = self.bound().map_or(n as u64, |b| b + 1);
        if slots * n.next_power_of_two() as u64 > 1 << 32
            || !self.fits(self.positions(n, &[n as u32]), n, limits)
        {
            return Err(self.too_large(n, limits));
        }
        Ok(limits.work.saturating_mul(WORK_A_STATE))
    }

    pub(super) fn too_large(self, n: usize, limits: Limits) -> Error {
        let b = self.bound().map_or(String::new(), |b| format!(" and b = {b}"));
        Error::Limit(format!(
            "an exact mean that follows whose turn it is, at n = {n}{b}, is beyond the limits of {} states and {} \
             MiB. Use `sample`, a smaller -n or -b, more --memory, or --scheduler uniform.",
            limits.work / WORK_A_STATE,
            limits.memory
        ))
    }

    /// About the number of states at a node with classes of these sizes, where that can be foreseen.
    fn positions(self, n: usize, counts: &[u32]) -> f64 {
        let Self::Drawn(b) = self else { return 1.0 };
        let ranks = counts.iter().flat_map(|&count| 1..=count);
        let placings: f64 =
            ranks.zip((1..=b + 1).rev()).map(|(rank, free)| free as f64 / f64::from(rank)).product();
        // The slot of the latest step is never free.
        placings * n as f64 / (b + 1) as f64
    }

    fn fits(self, states: f64, n: usize, limits: Limits) -> bool {
        states <= (limits.work / WORK_A_STATE) as f64 && states * (4 * n + 40) as f64 <= limits.bytes() as f64
    }
}

#[derive(Default)]
pub(super) struct Wheel {
    pub(super) origins: Vec<u32>,
    pub(super) nodes: Vec<Node>,
    /// For each visit: its class, the number of processes that it stands for, and the state after each
    /// of the class's moves, or after its idle visit.
    visits: Vec<u32>,
    /// Where each state's visits end.
    ends: Vec<u32>,
}

impl Wheel {
    pub(super) fn new(
        reduced: &Reduced,
        turns: Turns,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (graph, n) = (&reduced.graph, reduced.graph.n);
        let at = |node| turns.positions(n, &graph.form(node).counts);
        if !turns.fits((0..graph.node_count() as Node).map(at).sum(), n, limits) {
            return Err(turns.too_large(n, limits));
        }
        // A state is its node, and then its processes in increasing order: steps away × `tick` + class.
        let (mut wheel, mut states, tick) =
            (Self::default(), Interner::default(), n.next_power_of_two() as u32);
        let order = if turns == Turns::RoundRobin { Some(first_order(reduced, tick)?) } else { None };
        for origin in &graph.origins {
            let form = graph.form(origin.node);
            let members = |class: u32| std::iter::repeat_n(class, form.counts[class as usize] as usize);
            let processes = order.clone().unwrap_or_else(|| form.classes().flat_map(members).collect());
            wheel.origins.push(states.insert(&[&[origin.node], &processes[..]].concat()).0);
        }
        let (mut state, mut next, held) = (Vec::new(), Vec::new(), graph.bytes());
        while let done = wheel.nodes.len()
            && done < states.len()
        {
            if done.is_multiple_of((1 << 14) / tick as usize + 1) {
                progress.status(&format!("following whose turn it is: {done} states"));
                progress.proceed()?;
                let bytes = held + wheel.bytes() + states.bytes().max(SOLVER_BYTES * states.len());
                if bytes as u64 > limits.bytes().min(1 << 33) || !turns.fits(states.len() as f64, 0, limits) {
                    return Err(turns.too_large(n, limits));
                }
            }
            states.get(done as u32).clone_into(&mut state);
            wheel.expand(graph, turns, &state, &mut next, &mut states);
            wheel.nodes.push(state[0]);
            wheel.ends.push(wheel.visits.len() as u32);
        }
        Ok(wheel)
    }

    pub(super) fn bytes(&self) -> usize {
        4 * self.visits.len() + 8 * self.nodes.len()
    }

    #[inline]
    pub(super) fn visits(&self, state: u32) -> &[u32] {
        let first = state.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.visits[first as usize..self.ends[state as usize] as usize]
    }

    fn expand(
        &mut self,
        graph: &Graph,
        turns: Turns,
        state: &[u32],
        next: &mut Vec<u32>,
        states: &mut Interner<u32>,
    ) {
        let (node, processes, form) = (state[0], &state[1..], graph.form(state[0]));
        if form.finished {
            return;
        }
        let tick = graph.n.next_power_of_two() as u32;
        let class_of = |process: u32| process & (tick - 1);
        let longest = processes[graph.n - 1] / tick;
        let oldest = processes.partition_point(|&process| process < longest * tick);
        let pressed = turns.bound().is_none_or(|b| (graph.n - oldest) as u64 == b + 1 - u64::from(longest));
        let mut end = if pressed { oldest } else { 0 };
        for alike in processes[end..].chunk_by(|a, b| a == b) {
            end += alike.len();
            let class = class_of(alike[0]);
            if matches!(turns, Turns::Chosen(_))
                && processes[end..].iter().any(|&older| class_of(older) == class)
            {
                continue;
            }
            self.visits.extend([class, alike.len() as u32]);
            let others = || processes[..end - 1].iter().chain(&processes[end..]).map(|other| other + tick);
            let moves = form.moves_of(class);
            if moves.is_empty() {
                next.clear();
                next.extend([node, class].into_iter().chain(others()));
                self.visits.push(states.insert(next).0);
            }
            for index in moves {
                let step = &form.moves[index];
                next.clear();
                next.extend([graph.target(node, index), step.mover]);
                next.extend(others().map(|other| other - class_of(other) + step.after(class_of(other))));
                next[1..].sort_unstable();
                self.visits.push(states.insert(next).0);
            }
        }
    }
}

/// The processes as if they had just come in the order of their numbers.
fn first_order(Reduced { protocol, graph }: &Reduced, tick: u32) -> Result<Vec<u32>> {
    // Inputs that are chosen at the start are listed without saying which process has which.
    if !graph.reductions.lazy_inputs {
        return Err(Error::Limit(format!(
            "`{}` looks at a process's inputs before its first visit, so it has no exact mean under `round-robin`. \
             Use `sample`, or another scheduler.",
            protocol.facts().name
        )));
    }
    let classes = graph.entrance(protocol.as_ref(), 0)?.classes;
    Ok(classes.iter().rev().zip(0..).map(|(class, away)| away * tick + class).collect())
}
