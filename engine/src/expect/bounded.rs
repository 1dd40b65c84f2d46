//! The chain under `bounded`, whose states add to each node how long every process has been away.
//!
//! A process not yet seen counts as having come at step 0. One rule then covers the opening and the
//! rest: if those away longest exactly fill the steps left to them, one of them comes.

use super::chain::{Chain, Edge, Moments};
use crate::graph::{EventGraph, Form, Node};
use crate::interner::Interner;
use crate::{Error, Progress, Result};

const MAX_PROCESSES: usize = 16;
/// A process is stored as its steps away times this, plus its class.
const ONE_STEP: u32 = MAX_PROCESSES as u32;

pub(super) struct Bounded<'a> {
    graph: &'a EventGraph,
    /// Each state's node, and then its processes in increasing order.
    states: Interner<u32>,
    edges: Vec<Edge>,
    /// Where each state's edges begin, and where the last one's end.
    bounds: Vec<u32>,
    pub(super) origins: Vec<(u32, f64)>,
}

/// Refuses a point at which the wheel alone has too many positions.
pub(super) fn check_size(n: usize, b: u64, limit: u64) -> Result<()> {
    if n > MAX_PROCESSES || placings(b + 1, &[n as u32]) > limit as f64 {
        return Err(too_large(n, b, limit));
    }
    Ok(())
}

fn too_large(n: usize, b: u64, limit: u64) -> Error {
    Error::Limit(format!(
        "an exact mean under `bounded` at n = {n} and b = {b} is beyond the limits of {limit} states and \
         n = {MAX_PROCESSES}. Use `sample`, a smaller -n or -b, or --scheduler uniform."
    ))
}

/// The ways to give different slots to the processes of classes with these sizes.
fn placings(slots: u64, counts: &[u32]) -> f64 {
    let ranks = counts.iter().flat_map(|&count| 1..=count);
    ranks.zip((1..=slots).rev()).map(|(rank, free)| free as f64 / f64::from(rank)).product()
}

impl<'a> Bounded<'a> {
    pub(super) fn new(graph: &'a EventGraph, b: u64, limit: u64, progress: &dyn Progress) -> Result<Self> {
        // The slot of the latest step is never free.
        let at = |node| placings(b + 1, &graph.form(node).counts) * graph.n as f64 / (b + 1) as f64;
        let estimate: f64 = (0..graph.node_count() as Node).map(at).sum();
        if estimate > limit as f64 {
            return Err(too_large(graph.n, b, limit));
        }
        let mut chain = Self {
            graph,
            states: Interner::default(),
            edges: Vec::new(),
            bounds: vec![0],
            origins: Vec::new(),
        };
        for origin in &graph.origins {
            let form = graph.form(origin.node);
            let members = |class: u32| std::iter::repeat_n(class, form.counts[class as usize] as usize);
            let state: Vec<u32> = [origin.node].into_iter().chain(form.classes().flat_map(members)).collect();
            chain.origins.push((chain.states.insert(&state).0, origin.weight));
        }
        let (mut state, mut next) = (Vec::new(), Vec::new());
        while let done = chain.bounds.len() - 1
            && done < chain.states.len()
        {
            if done.is_multiple_of(1 << 14) {
                progress.status(&format!("chain under `bounded`: {done} states"));
            }
            if chain.states.len() as u64 > limit {
                return Err(too_large(graph.n, b, limit));
            }
            chain.states.get(done as u32).clone_into(&mut state);
            chain.expand(state[0], &state[1..], b, &mut next);
            chain.bounds.push(chain.edges.len() as u32);
        }
        Ok(chain)
    }

    pub(super) fn node(&self, state: u32) -> Node {
        self.states.get(state)[0]
    }

    fn expand(&mut self, node: Node, processes: &[u32], b: u64, next: &mut Vec<u32>) {
        // A finished run, or a deadlock, goes nowhere.
        if self.graph.form(node).moves.is_empty() {
            return;
        }
        let longest = processes[processes.len() - 1] / ONE_STEP;
        let oldest = processes.partition_point(|process| process / ONE_STEP < longest);
        let pressed = (processes.len() - oldest) as u64 == b + 1 - u64::from(longest);
        let mut index = if pressed { oldest } else { 0 };
        for alike in processes[index..].chunk_by(|a, b| a == b) {
            self.after_visit(node, self.graph.form(node), processes, index, next);
            self.edges.push(Edge { target: self.states.insert(next).0, weight: alike.len() as u32 });
            index += alike.len();
        }
    }

    fn after_visit(&self, node: Node, form: &Form, processes: &[u32], visitor: usize, next: &mut Vec<u32>) {
        let class = processes[visitor] % ONE_STEP;
        let others =
            processes[..visitor].iter().chain(&processes[visitor + 1..]).map(|other| other + ONE_STEP);
        next.clear();
        match form.move_of(class) {
            None => next.extend([node, class].into_iter().chain(others)),
            Some((index, step)) => {
                next.extend([self.graph.links.target(node, index), step.mover]);
                next.extend(others.map(|other| other - other % ONE_STEP + step.after(other % ONE_STEP)));
                next[1..].sort_unstable();
            }
        }
    }
}

impl Chain for Bounded<'_> {
    fn len(&self) -> usize {
        self.states.len()
    }

    fn is_finished(&self, state: u32) -> bool {
        self.graph.form(self.node(state)).finished
    }

    fn leave(&self, state: u32, edges: &mut Vec<Edge>) -> Moments {
        edges.extend(
            &self.edges[self.bounds[state as usize] as usize..self.bounds[state as usize + 1] as usize],
        );
        Moments { mean: 1.0, variance: 0.0 }
    }
}
