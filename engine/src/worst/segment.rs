//! The event graph, cut into stretches that can be measured one by one.
//!
//! A cut is a node that every run passes, entered by a move for which everybody else was idle and
//! after which they are all in one class. One wheel is then best for the adversary: the others came
//! just before the mover. So a stretch's ceiling from that wheel holds however the stretch is reached.

use crate::graph::{EventGraph, Form, Links, Move, Node};
use crate::interner::Interner;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The turn of a class that cannot move again in its segment.
pub(super) const NEVER: u8 = u8::MAX;

/// A cut takes the memory of many nodes, so after this many, no segment is made this short.
const MANY_CUTS: usize = 1 << 14;
const SHORT: usize = 256;

/// Part of an event graph, numbered from 0. Moves that leave it lead to [`exit`](Self::exit).
#[derive(Clone)]
pub(super) struct Segment {
    forms: Arc<Vec<Form>>,
    links: Links,
    pub(super) entry: Entry,
    /// Whether some move leads back. If not, every move leads to a higher number.
    pub(super) cyclic: bool,
    /// For each node, its entry in `turns`.
    outlooks: Vec<u32>,
    turns: Interner<u8>,
}

/// Where runs enter a segment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    /// At the graph's origins: each one's index there, and its node here.
    Origins(Vec<(usize, Node)>),
    /// At node 0, with the class of the last mover and the class of everybody else.
    Cut { mover: u32, others: u32 },
}

/// A graph as a sequence of segments, in which repeated rounds are one and the same.
pub(super) struct Cuts {
    pub(super) segments: Arc<[Segment]>,
    /// Indexes into `segments`, in the order of a run.
    pub(super) sequence: Vec<usize>,
}

impl Cuts {
    /// Cuts an acyclic graph wherever possible, given its nodes in topological order.
    pub(super) fn new(graph: &EventGraph, mut order: Vec<Node>) -> Self {
        let places = places(graph, &mut order);
        let mut sequence = Vec::new();
        let mut known = FxHashMap::<(Entry, Links), usize>::default();
        let (mut entry, mut first) = (origins(graph, &places), 0);
        let ends = find_cuts(graph, &order, &places).into_iter().map(|(place, entry)| (place, Some(entry)));
        for (end, next) in ends.chain([(order.len(), None)]) {
            let links = relink(graph, &order[first..end], &places, first as Node);
            let count = known.len();
            sequence.push(*known.entry((entry.clone(), links)).or_insert(count));
            (entry, first) = (next.unwrap_or(entry), end);
        }
        drop((places, order));
        let mut known: Vec<_> = known.into_iter().collect();
        known.sort_by_key(|&(_, index)| index);
        let segments =
            known.into_iter().map(|((entry, links), _)| Segment::new(graph, links, entry, false)).collect();
        Self { segments, sequence }
    }
}

/// Takes the finished nodes out of `order`. Returns each node's place in it, and theirs as beyond all.
fn places(graph: &EventGraph, order: &mut Vec<Node>) -> Vec<Node> {
    let mut places = vec![Node::MAX; order.len()];
    order.retain(|&node| !graph.form(node).finished);
    for (place, &node) in order.iter().enumerate() {
        places[node as usize] = place as Node;
    }
    places
}

fn origins(graph: &EventGraph, places: &[Node]) -> Entry {
    let placed = graph.origins.iter().map(|origin| places[origin.node as usize]).enumerate();
    Entry::Origins(placed.filter(|&(_, place)| place != Node::MAX).collect())
}

fn find_cuts(graph: &EventGraph, order: &[Node], places: &[Node]) -> Vec<(usize, Entry)> {
    let origins = graph.origins.iter().map(|origin| places[origin.node as usize]);
    // The furthest place that anything so far leads to, and the entry there if all of it agrees on one.
    let (mut furthest, mut entry) = (origins.filter(|&place| place != Node::MAX).max().unwrap_or(0), None);
    let mut cuts = Vec::new();
    for &node in order {
        if places[node as usize] == furthest {
            let last = cuts.last().map_or(0, |&(place, _)| place);
            let worth_it = cuts.len() < MANY_CUTS || furthest as usize - last >= SHORT;
            cuts.extend(entry.take().filter(|_| worth_it).map(|entry| (furthest as usize, entry)));
        }
        for (step, target) in graph.moves(node) {
            let (place, offered) = (places[target as usize], entry_after(graph.form(node), step));
            if place > furthest {
                (furthest, entry) = (place, offered);
            } else if place == furthest && entry != offered {
                entry = None;
            }
        }
    }
    cuts
}

fn entry_after(form: &Form, step: &Move) -> Option<Entry> {
    let (_, others) = form.bystanders(step).next()?;
    let alike = form.bystanders(step).all(|(before, after)| after == others && !form.can_move(before));
    alike.then_some(Entry::Cut { mover: step.mover, others })
}

fn relink(graph: &EventGraph, nodes: &[Node], places: &[Node], first: Node) -> Links {
    let (mut links, mut targets) = (Links::default(), Vec::new());
    for &node in nodes {
        targets.clear();
        targets.extend(
            graph.moves(node).map(|(_, target)| (places[target as usize] - first).min(nodes.len() as Node)),
        );
        links.push(graph.links.form(node), &targets);
    }
    links
}

impl Segment {
    /// The whole graph as one segment, which may have cycles.
    pub(super) fn whole(graph: &EventGraph) -> Self {
        let mut order: Vec<Node> = (0..graph.node_count() as Node).collect();
        let places = places(graph, &mut order);
        Self::new(graph, relink(graph, &order, &places, 0), origins(graph, &places), true)
    }

    fn new(graph: &EventGraph, links: Links, entry: Entry, cyclic: bool) -> Self {
        let outlooks = vec![0; links.len()];
        let mut segment =
            Self { forms: graph.forms.clone(), links, entry, cyclic, outlooks, turns: Interner::default() };
        let mut turns = Vec::new();
        for node in (0..segment.exit()).rev() {
            segment.foresee(node, &mut turns);
            segment.outlooks[node as usize] = segment.turns.insert(&turns).0;
        }
        segment
    }

    /// Works out [`turns`](Self::turns) from the nodes that follow.
    fn foresee(&self, node: Node, turns: &mut Vec<u8>) {
        let form = self.form(node);
        turns.clear();
        turns.resize(form.counts.len(), if self.cyclic { 1 } else { NEVER });
        for (step, target) in self.moves(node) {
            turns[step.class as usize] = 0;
            if self.cyclic || target == self.exit() {
                continue;
            }
            let later = self.turns(target);
            for (before, after) in form.bystanders(step).filter(|&(_, after)| later[after as usize] != NEVER)
            {
                turns[before as usize] = turns[before as usize].min(later[after as usize] + 1);
            }
        }
        // Only the order matters. Closing the gaps keeps the numbers small and the lists few.
        let used = turns.iter().filter(|&&turn| turn != NEVER).fold(0_u128, |used, turn| used | 1 << turn);
        for turn in turns.iter_mut().filter(|turn| **turn != NEVER) {
            *turn = (used & ((1 << *turn) - 1)).count_ones().min(126) as u8;
        }
    }

    /// The number of nodes, and so the target of every move that leaves.
    #[inline]
    pub(super) fn exit(&self) -> Node {
        self.links.len() as Node
    }

    #[inline]
    pub(super) fn form(&self, node: Node) -> &Form {
        &self.forms[self.links.form(node) as usize]
    }

    #[inline]
    pub(super) fn moves(&self, node: Node) -> impl Iterator<Item = (&Move, Node)> + Clone {
        self.links.moves(&self.forms, node)
    }

    /// The move, if any, that a visit by `class` makes, and the node after the visit.
    #[inline(always)]
    pub(super) fn after(&self, node: Node, class: u32) -> (Option<&Move>, Node) {
        let found = self.form(node).move_of(class);
        found.map_or((None, node), |(index, step)| (Some(step), self.links.target(node, index)))
    }

    /// The order in which the classes at `node` can next move: 0 for now, up to [`NEVER`].
    #[inline]
    pub(super) fn turns(&self, node: Node) -> &[u8] {
        self.turns.get(self.outlooks[node as usize])
    }

    /// Whether `other`, which may be from another graph, has the same classes and moves.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        let same = |node| self.form(node) == other.form(node) && self.moves(node).eq(other.moves(node));
        self.entry == other.entry && self.exit() == other.exit() && (0..self.exit()).all(same)
    }

    /// The most classes at any node, the exit included.
    pub(super) fn most_classes(&self) -> usize {
        let at = |node| {
            self.moves(node)
                .map(|(step, _)| step.classes_after as usize)
                .fold(self.form(node).counts.len(), usize::max)
        };
        (0..self.exit()).map(at).max().unwrap_or(0)
    }
}
