//! Every move that a protocol can make at one size.

use super::Links;
use crate::system::{Branch, Form, Gaps, Kind, Measure, Move, Reductions};
use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// A node's number, below [`Graph::node_count`].
pub type Node = u32;

/// A node at which runs begin.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The node.
    pub node: Node,
    /// The probability that a random start is here.
    pub weight: f64,
    /// The number of one such start, in the system's order.
    pub start: u64,
}

/// A way through a graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    /// Its index in [`Graph::origins`].
    pub origin: usize,
    /// The index of the move taken at each node.
    pub moves: Vec<usize>,
}

/// The states that a system can reach, and their moves.
pub struct Graph {
    /// The number of processes.
    pub n: usize,
    /// How they communicate.
    pub kind: Kind,
    /// Where runs begin.
    pub origins: Vec<Origin>,
    /// The reductions that it was built with.
    pub reductions: Reductions,
    /// The group of starts that it is limited to, if any.
    pub group: Option<u64>,
    /// What those hide.
    pub gaps: Gaps,
    pub(crate) forms: Arc<Vec<Form>>,
    pub(crate) form_bytes: usize,
    pub(crate) branches: Arc<Vec<Branch>>,
    pub(crate) links: Links,
}

/// All that the analyses can see of it, and so a digest of the protocol at this size.
impl Hash for Graph {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.forms, &self.links).hash(hasher);
        self.origins.iter().for_each(|origin| (origin.node, origin.weight.to_bits()).hash(hasher));
        for branch in self.branches.iter() {
            (branch.probability.to_bits(), branch.changes, branch.count).hash(hasher);
            branch.picks.iter().for_each(|pick| pick.words().hash(hasher));
        }
    }
}

impl Graph {
    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.links.len()
    }

    /// The memory held.
    pub fn bytes(&self) -> usize {
        self.links.bytes() + self.form_bytes + size_of_val(&self.origins[..])
    }

    /// The classes and moves at `node`.
    #[inline]
    pub fn form(&self, node: Node) -> &Form {
        &self.forms[self.links.form(node) as usize]
    }

    /// Each move at `node`, with the node that it leads to.
    #[inline]
    pub fn moves(&self, node: Node) -> impl Iterator<Item = (&Move, Node)> + Clone {
        self.links.moves(&self.forms, node)
    }

    /// Where move number `index` of `node` leads.
    #[inline]
    pub fn target(&self, node: Node, index: usize) -> Node {
        self.links.target(node, index)
    }

    /// The probability and the picks of a move.
    #[inline]
    pub fn branch(&self, step: &Move) -> &Branch {
        &self.branches[step.branch as usize]
    }

    /// What a move adds to the measure that the graph was built for. An idle action adds only to `Steps`.
    #[inline]
    pub fn cost(&self, step: &Move) -> u64 {
        match self.reductions.measure {
            Measure::Steps => 1,
            Measure::Moves => self.branch(step).changes.into(),
            Measure::Counter(_) | Measure::Outcome(_) => self.branch(step).count,
        }
    }

    /// What ending at `node` adds to that measure.
    #[inline]
    pub fn reward(&self, node: Node) -> u64 {
        match (self.reductions.measure, self.form(node)) {
            (Measure::Outcome(index), Form { finished: true, unmet, .. }) => !unmet >> index & 1,
            _ => 0,
        }
    }

    /// Whether any action flips a coin.
    pub fn has_coins(&self) -> bool {
        self.branches.iter().any(|branch| branch.picks.iter().any(|pick| pick.is_coin()))
    }

    /// A path with the fewest moves to a `wanted` node, and that node.
    pub fn path_to(&self, wanted: impl Fn(Node) -> bool) -> Option<(Path, Node)> {
        let mut before = vec![Node::MAX; self.node_count()];
        let mut queue: VecDeque<Node> = self.origins.iter().map(|origin| origin.node).collect();
        queue.iter().for_each(|&node| before[node as usize] = node);
        let end = loop {
            let node = queue.pop_front()?;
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
        let (mut node, mut moves) = (end, Vec::new());
        while before[node as usize] != node {
            moves.extend(self.moves(before[node as usize]).position(|(_, target)| target == node));
            node = before[node as usize];
        }
        moves.reverse();
        Some((Path { origin: self.origins.iter().position(|origin| origin.node == node)?, moves }, end))
    }

    /// The nodes in an order in which every move goes forward, unless there is a cycle.
    pub fn topological_order(&self) -> Option<Vec<Node>> {
        let nodes = 0..self.node_count() as Node;
        let mut entering = vec![0_u32; self.node_count()];
        nodes
            .clone()
            .flat_map(|node| self.moves(node))
            .for_each(|(_, target)| entering[target as usize] += 1);
        let mut order = Vec::with_capacity(self.node_count());
        order.extend(nodes.filter(|&node| entering[node as usize] == 0));
        let mut done = 0;
        while let Some(&node) = order.get(done) {
            for (_, target) in self.moves(node) {
                entering[target as usize] -= 1;
                if entering[target as usize] == 0 {
                    order.push(target);
                }
            }
            done += 1;
        }
        (done == self.node_count()).then_some(order)
    }
}
