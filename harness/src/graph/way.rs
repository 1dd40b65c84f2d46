//! The shortest real run to a node, as evidence of what is there.

use super::Graphed;
use super::{EventGraph, Node, Walk};
use crate::witness::{Shows, Witness};
use std::collections::VecDeque;

impl EventGraph {
    /// A run of `protocol` with the fewest moves to a `wanted` node, of which there must be one.
    pub(crate) fn way_to(
        &self,
        wanted: impl Fn(Node) -> bool,
        name: &str,
        protocol: &dyn Graphed,
        shows: Shows,
    ) -> Witness {
        let mut before = vec![Node::MAX; self.node_count()];
        let mut queue: VecDeque<Node> = self.origins.iter().map(|origin| origin.node).collect();
        queue.iter().for_each(|&node| before[node as usize] = node);
        let mut node = loop {
            let node = queue.pop_front().expect("every node is reachable");
            if wanted(node) {
                break node;
            }
            for (_, target) in self.moves(node) {
                if before[target as usize] == Node::MAX {
                    before[target as usize] = node;
                    queue.push_back(target);
                }
            }
        };
        let mut moves = Vec::new();
        while before[node as usize] != node {
            moves.extend(self.moves(before[node as usize]).position(|(_, target)| target == node));
            node = before[node as usize];
        }
        let origin =
            self.origins.iter().find(|origin| origin.node == node).expect("the way begins at an origin");
        let entrance = protocol.entrance(self.n, origin);
        let schedule = Walk::new(name, protocol, self, &entrance, node).moves(|_| moves.pop());
        Witness::new(name, entrance.start, schedule, shows)
    }
}
