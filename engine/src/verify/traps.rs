//! Sets of states in which a fair run can stay for ever.
//!
//! An endless run settles in one strongly connected component. A census does not say who is who, so
//! an actor is followed from class to class: the component is fair if each can come to act inside it.
//! The actors are processes, the messages that may arrive next, or ordered pairs of agents.
//! Idle actions count, so a deadlock is a fair component of one state.

use crate::components::{Component, Components, Digraph};
use crate::explore::{Explorer, Graph, Node};
use crate::system::Pick;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::convert::Infallible;

/// Stands for the target of a move that a run must not make if it is to stay.
const OUT: u32 = u32::MAX;

/// Some nodes of a graph, each known by its place here, and some of the moves among them.
#[derive(Clone, Default)]
pub(super) struct Region {
    pub(super) nodes: Vec<Node>,
    /// The place that each move leads to, node by node.
    targets: Vec<u32>,
    ends: Vec<usize>,
}

/// The nearest region that traps a run: for some fall of the coins, for every fall, and whoever acts.
pub(super) fn find(explorer: &mut Explorer, graph: &Graph) -> [Option<Region>; 3] {
    let mut whole = Region::default();
    (0..graph.node_count() as Node)
        .for_each(|node| whole.push(node, graph.moves(node).map(|(_, target)| target)));
    let mut is_fair = |region: &Region| {
        let home = region.place_of_home();
        let can_act = |class| region.way_to_act(explorer, graph, home, class).is_some();
        graph.form(region.home()).classes().all(can_act)
    };
    let mut waiting: Vec<_> = whole.split(graph).into_iter().filter(&mut is_fair).collect();
    drop(whole);
    let nearest = waiting.iter().min_by_key(|region| region.home()).cloned();
    let closed =
        waiting.iter().filter(|region| !region.targets.contains(&OUT)).min_by_key(|region| region.home());
    let (closed, mut end_components) = (closed.cloned(), Vec::new());
    while let Some(mut region) = waiting.pop() {
        match region.drop_risks(graph) {
            true => waiting.extend(region.split(graph).into_iter().filter(&mut is_fair)),
            false => end_components.push(region),
        }
    }
    [nearest, end_components.into_iter().min_by_key(Region::home), closed]
}

impl Region {
    /// The node that is nearest to a start.
    pub(super) fn home(&self) -> Node {
        self.nodes[self.place_of_home() as usize]
    }

    pub(super) fn place_of_home(&self) -> u32 {
        (0..self.nodes.len() as u32).min_by_key(|&place| self.nodes[place as usize]).unwrap_or(0)
    }

    /// Where each move at `place` leads.
    pub(super) fn exits(&self, place: u32) -> &[u32] {
        &self.targets[self.span(place)]
    }

    fn span(&self, place: u32) -> std::ops::Range<usize> {
        place.checked_sub(1).map_or(0, |before| self.ends[before as usize])..self.ends[place as usize]
    }

    fn push(&mut self, node: Node, targets: impl Iterator<Item = u32>) {
        self.nodes.push(node);
        self.targets.extend(targets);
        self.ends.push(self.targets.len());
    }

    /// Its components that have a cycle, and its deadlocks.
    fn split(&self, graph: &Graph) -> Vec<Self> {
        let (mut components, mut splitter) =
            (Components::among(self.nodes.len()), Splitter(self, graph, Vec::new()));
        for (place, &node) in (0..).zip(&self.nodes) {
            // Every cycle has a move that does not go forward.
            if self.exits(place).iter().any(|&target| target <= place) || graph.form(node).is_deadlock() {
                let Ok(()) = components.search(place, &mut splitter);
            }
        }
        splitter.2
    }

    /// Drops the moves that come with a chance of leaving, and says whether there were any.
    fn drop_risks(&mut self, graph: &Graph) -> bool {
        let inside = |region: &Self| region.targets.iter().filter(|&&target| target != OUT).count();
        let before = inside(self);
        for place in 0..self.nodes.len() as u32 {
            let (form, span) = (graph.form(self.nodes[place as usize]), self.span(place));
            let picks: Vec<_> = form.moves.iter().map(|step| &graph.branch(step).picks[..]).collect();
            for action in form.classes().map(|class| form.moves_of(class)) {
                keep_safe(&picks[action.clone()], &mut self.targets[span.clone()][action], 0);
            }
        }
        inside(self) < before
    }

    /// The fewest moves from `place` after which an actor of `class` can act without leaving, and its class then.
    pub(super) fn way_to_act(
        &self,
        explorer: &mut Explorer,
        graph: &Graph,
        place: u32,
        class: u32,
    ) -> Option<(Vec<usize>, u32)> {
        let form = |place: u32| graph.form(self.nodes[place as usize]);
        let can_act = |(place, class)| {
            let exits = &self.exits(place)[form(place).moves_of(class)];
            exits.is_empty() || exits.iter().any(|&target| target != OUT)
        };
        self.way((place, class), can_act, |(place, class), index| {
            explorer.classes_after(graph, self.nodes[place as usize], index, class)
        })
    }

    /// The fewest moves from a place and class to a `wanted` pair, and the class in that.
    pub(super) fn way<C: IntoIterator<Item = u32>>(
        &self,
        from: (u32, u32),
        wanted: impl Fn((u32, u32)) -> bool,
        mut classes_after: impl FnMut((u32, u32), usize) -> C,
    ) -> Option<(Vec<usize>, u32)> {
        let (mut came_by, mut queue) = (FxHashMap::default(), VecDeque::from([from]));
        while let Some(at) = queue.pop_front() {
            if wanted(at) {
                let back = std::iter::successors(came_by.get(&at), |(before, _)| came_by.get(before));
                let mut moves: Vec<usize> = back.map(|&(_, index)| index).collect();
                moves.reverse();
                return Some((moves, at.1));
            }
            for (index, &target) in self.exits(at.0).iter().enumerate().filter(|(_, target)| **target != OUT)
            {
                for next in classes_after(at, index).into_iter().map(|class| (target, class)) {
                    if next != from && !came_by.contains_key(&next) {
                        came_by.insert(next, (at, index));
                        queue.push_back(next);
                    }
                }
            }
        }
        None
    }

    /// The first of these moves at `place` that stays inside.
    pub(super) fn staying(&self, place: u32, mut moves: std::ops::Range<usize>) -> Option<usize> {
        moves.find(|&index| self.exits(place)[index] != OUT)
    }
}

/// Whether a scheduler can stay inside, among moves whose first `depth` picks agree. It needs every
/// fall of a coin to stay, but only one way of a choice. Moves that it cannot risk are dropped.
fn keep_safe(picks: &[&[Pick]], targets: &mut [u32], depth: usize) -> bool {
    let Some(fork) = picks.first().and_then(|picks| picks.get(depth)).filter(|_| picks.len() > 1) else {
        return targets.iter().any(|&target| target != OUT);
    };
    let (mut first, mut all, mut any) = (0, true, false);
    for way in picks.chunk_by(|a, b| a.get(depth) == b.get(depth)) {
        let is_safe = keep_safe(way, &mut targets[first..first + way.len()], depth + 1);
        (first, all, any) = (first + way.len(), all && is_safe, any || is_safe);
    }
    if fork.is_coin() && !all {
        targets.fill(OUT);
        return false;
    }
    any
}

struct Splitter<'a>(&'a Region, &'a Graph, Vec<Region>);

impl Digraph for Splitter<'_> {
    type Stop = Infallible;

    fn targets(&mut self, place: u32) -> impl Iterator<Item = Option<u32>> {
        self.0.exits(place).iter().map(|&target| (target != OUT).then_some(target))
    }

    fn found(&mut self, component: Component) -> Result<(), Infallible> {
        let Self(region, graph, parts) = self;
        if let &[place] = component.members
            && !region.exits(place).contains(&place)
            && !graph.form(region.nodes[place as usize]).is_deadlock()
        {
            return Ok(());
        }
        let mut part = Region::default();
        for &place in component.members {
            let inside =
                |&target: &u32| if target == OUT { OUT } else { component.place(target).unwrap_or(OUT) };
            part.push(region.nodes[place as usize], region.exits(place).iter().map(inside));
        }
        parts.push(part);
        Ok(())
    }
}
