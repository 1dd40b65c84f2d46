//! The nodes at which a run goes on, in an order in which no edge leads to an earlier component.

use crate::components::{Component, Components, Digraph};
use crate::explore::Node;
use std::convert::Infallible;
use std::ops::Range;

/// The place of a node at which runs end.
pub(super) const END: Node = Node::MAX;

/// Only the first nodes are listed. From some node on, a long chain is in order as it is.
pub(super) struct Condensation {
    nodes: Vec<Node>,
    places: Vec<Node>,
    /// The nodes that keep their order, after the listed ones. All beyond are ends.
    tail: Range<Node>,
    /// The places of each component that has a cycle, in order.
    pub(super) cycles: Vec<Range<Node>>,
}

struct Sorter<T> {
    targets: T,
    nodes: Vec<Node>,
    cycles: Vec<Range<Node>>,
}

impl<I: Iterator<Item = Option<Node>>, T: Fn(Node) -> I> Sorter<T> {
    /// Kahn's order, unless there is a cycle. Work that goes level by level is easier to foresee.
    fn sort_by_levels(&mut self, all: impl Iterator<Item = Node> + Clone, bound: Node) -> bool {
        let (mut entering, mut done) = (vec![0_u32; bound as usize], 0);
        all.clone().flat_map(&self.targets).flatten().for_each(|target| entering[target as usize] += 1);
        self.nodes.extend(all.clone().filter(|&node| entering[node as usize] == 0));
        while let Some(&node) = self.nodes.get(done) {
            for target in (self.targets)(node).flatten() {
                entering[target as usize] -= 1;
                self.nodes.extend((entering[target as usize] == 0).then_some(target));
            }
            done += 1;
        }
        let is_acyclic = done == all.count();
        self.nodes.truncate(if is_acyclic { done } else { 0 });
        is_acyclic
    }
}

impl<I: Iterator<Item = Option<Node>>, T: Fn(Node) -> I> Digraph for Sorter<T> {
    type Stop = Infallible;

    fn targets(&mut self, node: Node) -> impl Iterator<Item = Option<Node>> {
        (self.targets)(node)
    }

    fn found(&mut self, Component { members, .. }: Component) -> Result<(), Infallible> {
        let first = self.nodes.len() as Node;
        self.nodes.extend(members.iter().rev());
        if members.len() > 1 || (self.targets)(members[0]).any(|target| target == Some(members[0])) {
            self.cycles.push(first..self.nodes.len() as Node);
        }
        Ok(())
    }
}

impl Condensation {
    pub(super) fn new<I: Iterator<Item = Node>>(
        count: usize,
        is_end: impl Fn(Node) -> bool,
        targets: impl Fn(Node) -> I,
    ) -> Self {
        let last = (0..count as Node).rfind(|&node| !is_end(node)).map_or(0, |node| node + 1);
        let is_disorderly = |&node: &Node| is_end(node) || targets(node).any(|target| target <= node);
        let listed = (0..last).rfind(is_disorderly).map_or(0, |node| node + 1);
        let inner = |node| targets(node).map(|target| (target < listed && !is_end(target)).then_some(target));
        let all = (0..listed).filter(|&node| !is_end(node));
        let mut sorter = Sorter { targets: inner, nodes: Vec::new(), cycles: Vec::new() };
        if !sorter.sort_by_levels(all.clone(), listed) {
            let mut components = Components::among(listed as usize);
            let Ok(()) = all.into_iter().try_for_each(|root| components.search(root, &mut sorter));
            sorter.nodes.reverse();
        }
        let Sorter { nodes, cycles, .. } = sorter;
        let mut places = vec![END; listed as usize];
        nodes.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = place);
        let total = nodes.len() as Node;
        let cycles = cycles.into_iter().rev().map(|cycle| total - cycle.end..total - cycle.start).collect();
        Self { nodes, places, tail: listed..last, cycles }
    }

    /// The number of places.
    pub(super) fn len(&self) -> Node {
        (self.nodes.len() + self.tail.len()) as Node
    }

    #[inline]
    pub(super) fn node(&self, place: Node) -> Node {
        let in_tail = || place - self.nodes.len() as Node + self.tail.start;
        self.nodes.get(place as usize).copied().unwrap_or_else(in_tail)
    }

    #[inline]
    pub(super) fn place(&self, node: Node) -> Node {
        match self.places.get(node as usize) {
            Some(&place) => place,
            None if node < self.tail.end => node - self.tail.start + self.nodes.len() as Node,
            None => END,
        }
    }

    /// The places of the component with a cycle that holds `place`, if one does.
    #[inline]
    pub(super) fn cycle(&self, place: Node) -> Option<Range<Node>> {
        let index = self.cycles.partition_point(|cycle| cycle.end <= place);
        self.cycles.get(index).filter(|cycle| cycle.start <= place).cloned()
    }
}
