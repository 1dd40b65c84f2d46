//! The whole game, written out: every node with every wheel that can meet it. It suits any graph and
//! any measure, but only small sizes.

use super::adversary::Script;
use super::allowance::Allowance;
use super::game::{actions, calls_of, open, take};
use super::hazards::{Ending, Hazards};
use super::paths::{Edge, Paths};
use super::wheel::Opening;
use super::word::{Run, Word};
use crate::explore::Node;
use crate::interner::Interner;
use crate::limits::Spent;
use crate::system::Measure;
use std::ops::Range;

/// What the analyses keep for each state.
const BYTES_A_STATE: usize = 64;

struct Arc {
    target: Node,
    /// Whether the run takes it without the luck of a coin.
    is_sure: bool,
    cost: u64,
}

pub(super) struct Product<'a> {
    hazards: &'a Hazards<'a>,
    /// Each is a node, in two halves, and then its wheel unless the node is an exit.
    states: Interner<Run>,
    /// Each state's place in `arcs`, which is empty until it is expanded.
    ranges: Vec<Range<u32>>,
    arcs: Vec<Arc>,
    /// Depth first, so that long runs and cycles are met early.
    waiting: Vec<Node>,
    openings: Box<dyn Iterator<Item = Opening> + 'a>,
    /// The state of each opening so far, and the steps before it.
    roots: Vec<(Node, u32)>,
    key: Vec<Run>,
    fault: Option<Node>,
}

impl<'a> Product<'a> {
    pub(super) fn new(hazards: &'a Hazards<'a>) -> Self {
        let openings = Opening::all(hazards.segment, hazards.graph.n, hazards.b);
        let (states, ranges, arcs, waiting, roots, key, fault) = Default::default();
        Self { hazards, states, ranges, arcs, waiting, openings, roots, key, fault }
    }

    fn node(&self, state: Node) -> (Node, &[Run]) {
        let key = self.states.get(state);
        (Node::from(key[0]) << 16 | Node::from(key[1]), &key[2..])
    }

    fn reach(&mut self, node: Node, wheel: &[Run]) -> Node {
        let end = self.hazards.end(node);
        self.key.clear();
        self.key.extend([(node >> 16) as Run, node as Run]);
        self.key.extend_from_slice(if end.is_some() { &[] } else { wheel });
        let (state, is_new) = self.states.insert(&self.key);
        if is_new {
            self.ranges.push(0..0);
            self.waiting.extend(end.is_none().then_some(state));
            self.fault = self.fault.or(end.filter(|&end| self.hazards.is_fault(end)).map(|_| state));
        }
        state
    }

    /// Expands states until all are done or one is a fault.
    pub(super) fn grow(&mut self, allowance: &mut Allowance) -> Result<(), Spent> {
        let Hazards { segment, graph, .. } = *self.hazards;
        let (counts_steps, mut next) = (graph.reductions.measure == Measure::Steps, Word::default());
        while self.fault.is_none() {
            let Some(state) = self.waiting.pop() else {
                let Some(opening) = self.openings.next() else { break };
                let (word, came) = open(segment, &opening);
                let root = self.reach(opening.node, &word);
                self.roots.push((root, if counts_steps { came } else { 0 }));
                allowance.spend(graph.n as u64, || self.bytes())?;
                continue;
            };
            let ((node, runs), first) = (self.node(state), self.arcs.len());
            let runs = smallvec::SmallVec::<[Run; 32]>::from_slice(runs);
            for action in actions(segment, node, &runs) {
                let ((target, steps), step) =
                    (take(segment, node, &runs, action, &mut next), segment.after(node, action).1);
                let cost = if counts_steps { steps.into() } else { step.map_or(0, |step| graph.cost(step)) };
                let is_sure = step.is_none_or(|step| self.hazards.is_sure(node, step));
                let target = self.reach(target, &next);
                self.arcs.push(Arc { target, is_sure, cost });
            }
            self.ranges[state as usize] = first as u32..u32::try_from(self.arcs.len()).map_err(|_| Spent)?;
            allowance.spend(((self.arcs.len() - first) * (2 + runs.len() / 8)) as u64, || self.bytes())?;
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        let arcs = size_of_val(&self.arcs[..]) + size_of_val(&self.roots[..]);
        self.states.bytes() + BYTES_A_STATE * self.ranges.len() + arcs
    }

    fn arcs(&self, state: Node) -> &[Arc] {
        let range = &self.ranges[state as usize];
        &self.arcs[range.start as usize..range.end as usize]
    }

    /// The worst that is in the states so far: a fault, else a cycle with a cost, else the longest
    /// run if they are `complete`.
    pub(super) fn worst(&self, is_complete: bool) -> Option<Ending> {
        let paths = |only_sure: bool| {
            let edge = move |arc: &Arc| (arc.is_sure || !only_sure).then_some((arc.target, arc.cost));
            let is_end = |state| self.arcs(state).is_empty();
            Paths::new(self.ranges.len(), is_end, move |state| self.arcs(state).iter().map(edge))
        };
        let all = paths(false);
        let stem = |goal| all.route(self.roots.iter().map(|root| root.0), |_, _, _| true, |at| at == goal).0;
        let lasso = |lap: Vec<Edge>, is_livelock| {
            // Forced visits are listed before their choice, so the loop starts one choice further on.
            let lead_in = [&stem(lap[0].0), &lap[..1]].concat();
            let script = self.script(&[&lead_in, &lap[1..], &lap[..1]].concat());
            Ending::Loop { script, stem: self.script(&lead_in).calls.len(), is_livelock }
        };
        if let Some(fault) = self.fault {
            return Some(Ending::Exit(self.script(&stem(fault)), self.node(fault).0));
        }
        if !all.order.cycles.is_empty() {
            let sure = paths(true);
            let livelock = sure.on_cycle(|_| true).map(|edge| sure.lap(edge));
            if let Some(lap) = livelock.or_else(|| Some(all.lap(all.in_trap()?))) {
                return Some(lasso(lap, true));
            }
        }
        if let Some(edge) = all.on_cycle(|cost| cost > 0) {
            return Some(lasso(all.lap(edge), false));
        }
        let reward =
            |state| self.hazards.end(self.node(state).0).map_or(0, |end| self.hazards.graph.reward(end));
        let rest = is_complete.then(|| all.longest(reward))?;
        let total =
            |&index: &usize| rest[self.roots[index].0 as usize].saturating_add(self.roots[index].1.into());
        let (best, mut path) = ((0..self.roots.len()).max_by_key(total)?, Vec::new());
        all.follow(&rest, self.roots[best].0, |edge| path.push(edge));
        let &(last, index) = path.last()?;
        Some(Ending::Exit(self.script_from(best, &path), self.node(self.arcs(last)[index].target).0))
    }

    fn script(&self, path: &[Edge]) -> Script {
        let root = self.roots.iter().position(|root| root.0 == path[0].0);
        self.script_from(root.expect("paths begin at roots"), path)
    }

    fn script_from(&self, root: usize, path: &[Edge]) -> Script {
        let Hazards { segment, graph, b, .. } = *self.hazards;
        let opening = Opening::all(segment, graph.n, b).nth(root).expect("each root has its opening");
        let action = |&(state, index): &Edge| {
            let (node, runs) = self.node(state);
            actions(segment, node, runs).nth(index)
        };
        let line: Vec<_> = path.iter().filter_map(action).collect();
        Script { calls: calls_of(segment, &opening, &line), opening }
    }
}
