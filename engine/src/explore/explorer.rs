//! Explores a system breadth first.

use super::{Forms, Graph, Links, Node, Origin};
use crate::interner::Interner;
use crate::system::{Draft, Expansion, Facts, Instance, Reductions, Stop, System};
use crate::{Error, Limits, Progress};

/// After this many nodes in a row with nothing else waiting, the explorer is on a chain.
const CHAIN: usize = 1 << 10;
/// On a chain, only one state in this many is remembered, so that the tables stay small. A move back
/// into the chain then repeats some nodes, which changes no run.
const REMEMBER_EVERY: usize = 1 << 13;
const WORK_BETWEEN_CHECKS: u64 = 1 << 12;
/// What the analyses keep for each node, beside the graph.
const BYTES_A_NODE: usize = 10;

/// Builds the graphs of a system's starts: of all at once, or of one batch after another.
pub struct Explorer<'a> {
    /// The system, whose tables last from one graph to the next.
    pub system: Box<dyn System + 'a>,
    /// The work done, over all graphs.
    pub work: u64,
    /// The number of starts taken so far.
    pub started: u64,
    /// Whether it keeps every state, even on a chain, so that [`state`](Self::state) can be asked.
    pub keeps_states: bool,
    facts: &'a Facts,
    reductions: Reductions,
    limits: Limits,
    progress: &'a dyn Progress,
    next_check: u64,
    /// The states that are remembered. Those from number `expanded` on are waiting.
    states: Interner<u32>,
    expanded: usize,
    /// The node of each of `states`.
    nodes: Vec<Node>,
    forms: Forms,
    links: Links,
    origins: Vec<Origin>,
}

impl<'a> Explorer<'a> {
    /// An explorer that has taken no start yet.
    pub fn new(
        protocol: &'a dyn Instance,
        reductions: Reductions,
        limits: Limits,
        progress: &'a dyn Progress,
    ) -> Self {
        let (system, facts) = (protocol.system(reductions), protocol.facts());
        let (work, started, next_check, states, expanded, nodes, forms, links, origins) = Default::default();
        Self {
            system,
            work,
            started,
            keeps_states: false,
            facts,
            reductions,
            limits,
            progress,
            next_check,
            states,
            expanded,
            nodes,
            forms,
            links,
            origins,
        }
    }

    /// The graph of the next `starts` starts. Nodes are numbered as they are found.
    ///
    /// If it stops early, it also gives the cause and the node that was being expanded. That node and
    /// all later ones are then [`unexplored`](crate::system::Form::unexplored).
    pub fn explore(&mut self, starts: u64) -> (Graph, Option<(Stop, Node)>) {
        let stop = loop {
            self.states.truncate(0);
            self.nodes.clear();
            self.expanded = 0;
            let explored = self.enter(starts).and_then(|()| self.drain());
            let is_over = matches!(
                explored,
                Err(Stop::Without(_) | Stop::Failed(Error::Limit(_) | Error::Interrupted, _))
            );
            match if is_over { Ok(false) } else { self.system.revise() } {
                Ok(true) => (self.started, self.origins, self.forms, self.links) = Default::default(),
                revised => break revised.and(explored).err().map(|stop| (stop, self.links.len() as Node)),
            }
        };
        if stop.is_some() {
            let unexplored = self.forms.number(&Draft { unexplored: true, ..Draft::default() });
            (self.expanded..self.states.len()).for_each(|_| self.links.push(unexplored, &[]));
        }
        let mut gaps = self.system.gaps();
        gaps.start_roundings += self.started;
        let (forms, form_bytes) = std::mem::take(&mut self.forms).finish();
        let graph = Graph {
            n: self.facts.n,
            kind: self.facts.kind,
            origins: std::mem::take(&mut self.origins),
            reductions: self.reductions,
            group: None,
            gaps,
            forms,
            form_bytes,
            branches: self.system.branches().list().clone(),
            links: std::mem::take(&mut self.links),
        };
        (graph, stop)
    }

    /// [`explore`](Self::explore) for one [group](System::group_count) of starts.
    pub fn explore_group(&mut self, group: u64) -> (Graph, Option<(Stop, Node)>) {
        self.system.select_group(group);
        self.started = 0;
        let (graph, stop) = self.explore(u64::MAX);
        (Graph { group: Some(group), ..graph }, stop)
    }

    /// The state of a node of the last graph.
    #[inline]
    pub fn state(&self, node: Node) -> &[u32] {
        debug_assert!(self.keeps_states);
        self.states.get(node)
    }

    /// [`System::classes_after`], for move number `index` of a node of the last graph.
    pub fn classes_after(&mut self, graph: &Graph, node: Node, index: usize, class: u32) -> Vec<u32> {
        let states = [node, graph.target(node, index)].map(|node| self.states.get(node));
        self.system.classes_after(states, &graph.form(node).moves[index], class)
    }

    fn enter(&mut self, starts: u64) -> Result<(), Stop> {
        let count = if self.started == 0 { self.system.start_count()? } else { 0.0 };
        if count > self.limits.states as f64 {
            let Facts { name, n, .. } = self.facts;
            let count = if count < 1e15 { format!("about {count}") } else { "over 10¹⁵".into() };
            let what = format!(
                "`{name}` has {count} starts at n = {n}, which are too many to try each. Use a smaller -n."
            );
            return Err(Error::Limit(what).into());
        }
        let mut state = Vec::new();
        for _ in 0..starts {
            let Some(weight) = self.system.next_start(&mut state)? else { break };
            let node = self.reach(&state);
            match self.origins.get_mut(node as usize) {
                Some(origin) => origin.weight += weight,
                None => self.origins.push(Origin { node, weight, start: self.started }),
            }
            self.started += 1;
            self.charge(1 + state.len() as u64 / 16)?;
        }
        Ok(())
    }

    fn drain(&mut self) -> Result<(), Stop> {
        let (mut expansion, mut targets) = (Expansion::default(), Vec::new());
        let (mut streak, mut marked) = (0, 0);
        while self.expanded < self.states.len() {
            streak =
                if self.expanded + 1 == self.states.len() && !self.keeps_states { streak + 1 } else { 0 };
            if streak == CHAIN {
                self.system.mark();
                marked = self.states.len();
            } else if streak >= CHAIN + REMEMBER_EVERY.max(marked) {
                self.forget(marked);
                (streak, marked) = (CHAIN, marked + 1);
            }
            expansion.clear();
            let state = self.states.get(self.expanded as u32);
            if streak == CHAIN {
                let before = self.links.len();
                let mut passed =
                    |form: &Draft| self.links.push(self.forms.number(form), &[self.links.len() as Node + 1]);
                self.system.follow_chain(state, REMEMBER_EVERY.max(marked), &mut passed, &mut expansion);
                streak += self.links.len() - before;
                self.work += (self.links.len() - before) as u64;
            }
            if expansion.ends.is_empty() {
                self.system.expand(state, &mut expansion)?;
            }
            targets.clear();
            targets.extend((0..expansion.ends.len()).map(|index| self.reach(expansion.target(index))));
            self.links.push(self.forms.number(&expansion.form), &targets);
            self.expanded += 1;
            self.charge(expansion.work + targets.len() as u64 + expansion.words.len() as u64 / 16)?;
        }
        Ok(())
    }

    /// The node of `state`, which waits to be expanded if it is new.
    #[inline]
    fn reach(&mut self, state: &[u32]) -> Node {
        let (number, is_new) = self.states.insert(state);
        if is_new {
            self.nodes.push((self.links.len() + number as usize - self.expanded) as Node);
        }
        self.nodes[number as usize]
    }

    /// Forgets all states but the first `kept` and the one that is waiting.
    fn forget(&mut self, kept: usize) {
        let mut state = self.states.get(self.expanded as u32).to_vec();
        self.system.forget(&mut state);
        self.states.truncate(kept);
        self.nodes.truncate(kept);
        self.expanded = kept;
        self.reach(&state);
    }

    #[inline]
    fn charge(&mut self, work: u64) -> Result<(), Error> {
        self.work += work;
        if self.work < self.next_check { Ok(()) } else { self.check() }
    }

    fn check(&mut self) -> Result<(), Error> {
        self.next_check = self.work + WORK_BETWEEN_CHECKS;
        let (Facts { name, n, .. }, count) =
            (self.facts, self.links.len() + self.states.len() - self.expanded);
        if self.work % (1 << 17) < WORK_BETWEEN_CHECKS && count > 1 << 12 {
            self.progress.status(&format!("exploring `{name}` at n = {n}: {count} states"));
        }
        self.progress.proceed()?;
        let graph = self.links.bytes() + self.forms.bytes() + size_of_val(&self.origins[..]);
        // A search that stops still has to close the nodes that are waiting.
        let search = self.states.bytes() + 4 * self.states.len() + 8 * (self.states.len() - self.expanded);
        // Whoever keeps the states goes on to split the graph into components, again and again.
        let components = if self.keeps_states { 5 * self.links.bytes() + 32 * count } else { 0 };
        let bytes = graph + search + components + self.system.bytes() + count * BYTES_A_NODE;
        let (limit, flag) = if bytes as u64 >= self.limits.bytes() || self.links.bytes() > Links::MAX_BYTES {
            (format!("{} MiB", self.limits.memory), "--memory")
        } else if self.work > self.limits.states {
            (format!("{} moves", self.limits.states), "--max-states")
        } else {
            return Ok(());
        };
        Err(Error::Limit(format!(
            "the graph of `{name}` at n = {n} outgrew the limit of {limit} at {count} states: {}. If the states \
             are finite, use a smaller -n or raise {flag}.",
            self.system.growth()
        )))
    }
}
