//! Longest paths in a graph whose edges have costs, and whose cycles may cost nothing.

use super::condensation::{Condensation, END};
use crate::explore::Node;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

/// A node, and the index of one of its edges.
pub(super) type Edge = (Node, usize);

pub(super) struct Paths<E> {
    count: usize,
    /// Each edge's target and cost, or `None` for one that is to be ignored.
    edges: E,
    pub(super) order: Condensation,
}

impl<I: Iterator<Item = Option<(Node, u64)>>, E: Fn(Node) -> I> Paths<E> {
    pub(super) fn new(count: usize, is_end: impl Fn(Node) -> bool, edges: E) -> Self {
        let order = Condensation::new(count, is_end, |node| edges(node).flatten().map(|edge| edge.0));
        Self { count, edges, order }
    }

    /// The edges of the nodes at `places`, each with its target and its cost.
    fn edges_of(&self, places: Range<Node>) -> impl Iterator<Item = (Edge, Node, u64)> {
        places.map(|place| self.order.node(place)).flat_map(move |node| {
            let edges = (self.edges)(node).enumerate();
            edges.filter_map(move |(index, edge)| edge.map(|(target, cost)| ((node, index), target, cost)))
        })
    }

    /// An edge on a cycle whose cost is `wanted`.
    pub(super) fn on_cycle(&self, wanted: impl Fn(u64) -> bool) -> Option<Edge> {
        self.order.cycles.iter().find_map(|cycle| {
            let mut edges = self.edges_of(cycle.clone());
            edges.find(|&(_, to, cost)| wanted(cost) && cycle.contains(&self.order.place(to))).map(|at| at.0)
        })
    }

    /// An edge of a component that no edge leaves.
    pub(super) fn in_trap(&self) -> Option<Edge> {
        let is_closed = |cycle: &&Range<Node>| {
            self.edges_of((*cycle).clone()).all(|(_, target, _)| cycle.contains(&self.order.place(target)))
        };
        Some(self.edges_of(self.order.cycles.iter().find(is_closed)?.clone()).next()?.0)
    }

    /// The most that a path from each node costs, with the `reward` of its end. No cycle may have a cost.
    pub(super) fn longest(&self, reward: impl Fn(Node) -> u64) -> Vec<u64> {
        let at_end = |node| if self.order.place(node) == END { reward(node) } else { 0 };
        let (mut rest, mut end) = ((0..self.count as Node).map(at_end).collect::<Vec<_>>(), self.order.len());
        while end > 0 {
            let places = self.order.cycle(end - 1).unwrap_or(end - 1..end);
            let most =
                self.edges_of(places.clone()).map(|(_, to, cost)| rest[to as usize].saturating_add(cost));
            let most = most.max().unwrap_or(0);
            end = places.start;
            places.for_each(|place| rest[self.order.node(place) as usize] = most);
        }
        rest
    }

    /// Tells `each` the edges of a path from `node` to an end that attains `rest`. There must be no trap.
    pub(super) fn follow(&self, rest: &[u64], mut node: Node, mut each: impl FnMut(Edge)) {
        let is_tight =
            |from: Node, to: Node, cost| rest[to as usize].saturating_add(cost) == rest[from as usize];
        while let Some(place) = Some(self.order.place(node)).filter(|&place| place != END) {
            if let Some(cycle) = self.order.cycle(place) {
                let path;
                (path, node) = self.route([node], is_tight, |at| !cycle.contains(&self.order.place(at)));
                path.into_iter().for_each(&mut each);
            } else {
                let tight = self.edges_of(place..place + 1).find(|&(_, to, cost)| is_tight(node, to, cost));
                let (edge, target, _) = tight.expect("some edge attains the most");
                each(edge);
                node = target;
            }
        }
    }

    /// The fewest `allowed` edges from one of `roots` to a `goal`, which must be in reach, and that goal.
    pub(super) fn route(
        &self,
        roots: impl IntoIterator<Item = Node>,
        allowed: impl Fn(Node, Node, u64) -> bool,
        goal: impl Fn(Node) -> bool,
    ) -> (Vec<Edge>, Node) {
        let mut queue = VecDeque::from_iter(roots);
        let mut before: FxHashMap<Node, Option<(Node, u32)>> =
            queue.iter().map(|&root| (root, None)).collect();
        let end = loop {
            let node = queue.pop_front().expect("the goal is in reach");
            if goal(node) {
                break node;
            }
            for (edge, index) in (self.edges)(node).zip(0..) {
                if let Some((target, _)) = edge.filter(|&(target, cost)| allowed(node, target, cost)) {
                    before.entry(target).or_insert_with(|| {
                        queue.push_back(target);
                        Some((node, index))
                    });
                }
            }
        };
        let back = std::iter::successors(before[&end], |edge| before[&edge.0]);
        let mut path: Vec<Edge> = back.map(|(node, index)| (node, index as usize)).collect();
        path.reverse();
        (path, end)
    }

    /// A shortest cycle that begins with `edge`, which must lie on one.
    pub(super) fn lap(&self, edge @ (node, index): Edge) -> Vec<Edge> {
        let target = (self.edges)(node).nth(index).flatten().map(|edge| edge.0);
        [vec![edge], self.route(target, |_, _, _| true, |at| at == node).0].concat()
    }
}
