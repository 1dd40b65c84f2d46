//! A stretch of the graph that can be measured by itself.

use super::spins::{Spin, Spins};
use super::wheel::Opening;
use crate::explore::{Graph, Links, Node, PAGE, Pages};
use crate::interner::Interner;
use crate::system::{Form, Move};
use std::ops::Range;
use std::sync::Arc;

/// The turn of a class that cannot move again in its segment.
pub(super) const NEVER: u8 = u8::MAX;

/// In [`Segment::prospect`], a move for which a whole new wait begins counts as this many others.
const WAIT: u32 = 64;

/// What the scheduler can do at a node: the index of a move, or else the number of moves plus an idle class.
pub(super) type Action = u32;

/// Part of a graph, numbered from 0 so that only moves inside a [`Spin`] lead back. Moves that leave
/// it lead to [`exit`](Self::exit) or beyond.
#[derive(Clone)]
pub(super) struct Segment {
    forms: Arc<Vec<Form>>,
    links: Links,
    pub(super) entry: Entry,
    pub(super) spins: Spins,
    /// For each node from the last to the first, its entry in `turns`.
    outlooks: Pages,
    turns: Interner<u8>,
    /// Empty if they would never guide a choice.
    prospects: Vec<u32>,
}

/// Where runs enter a segment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    /// At the graph's origins: each one's index there, and its node here.
    Origins(Vec<(usize, Node)>),
    /// At node 0, with the class of the last mover and the class of everybody else.
    Cut { mover: u32, others: u32 },
}

impl Segment {
    pub(super) fn new(
        graph: &Graph,
        links: Links,
        entry: Entry,
        cycles: impl Iterator<Item = Range<Node>>,
    ) -> Self {
        let (outlooks, spins, turns, prospects) = Default::default();
        let mut segment =
            Self { forms: graph.forms.clone(), links, entry, spins, outlooks, turns, prospects };
        segment.spins = Spins::new(&segment, cycles);
        let (mut turns, mut forks) = (Vec::new(), !segment.spins.is_empty());
        for node in (0..segment.exit()).rev() {
            let done = segment.outlooks.len();
            // Along a chain, the turns follow from the form and the next node's turns.
            if segment.links.repeats(node as usize..node as usize + PAGE + 2)
                && segment.outlooks.get(done - 1) == segment.outlooks.get(done - 1 - PAGE)
                && segment.spins.is_empty()
            {
                segment.outlooks.push(segment.outlooks.get(done - PAGE));
                continue;
            }
            segment.foresee(node, &mut turns);
            segment.outlooks.push(segment.turns.insert(&turns).0);
            forks |= segment.has_choice(node);
        }
        if forks {
            segment.estimate_prospects();
        }
        segment
    }

    /// Works out [`turns`](Self::turns) from the nodes that follow.
    fn foresee(&self, node: Node, turns: &mut Vec<u8>) {
        let form = self.form(node);
        turns.clear();
        if self.spins.at(node).is_some() {
            return turns.extend(form.classes().map(|class| u8::from(!self.must_leave(node, class))));
        }
        turns.resize(form.counts.len(), NEVER);
        for (step, target) in self.moves(node) {
            turns[step.class as usize] = 0;
            if target >= self.exit() {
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

    /// Whether a class has several moves, or several classes have one and nobody can pass the time.
    fn has_choice(&self, node: Node) -> bool {
        let Form { moves, counts, .. } = self.form(node);
        moves.len() > 1
            && (moves.len() == counts.len() || moves.windows(2).any(|two| two[0].class == two[1].class))
    }

    fn estimate_prospects(&mut self) {
        self.prospects = vec![0; self.exit() as usize];
        let mut end = self.exit();
        while end > 0 {
            let nodes = self.component(end - 1);
            let of = |node| (0..self.form(node).moves.len()).map(move |index| (node, index));
            let leaving = nodes.clone().flat_map(of).filter(|&(node, index)| self.target(node, index) >= end);
            let best = leaving.map(|(node, index)| self.prospect(node, index)).max().unwrap_or(0);
            let is_fair = self.spins.at(nodes.start).is_some_and(|spin| spin.is_fair);
            self.prospects[nodes.start as usize..end as usize].fill(if is_fair { u32::MAX } else { best });
            end = nodes.start;
        }
    }

    /// A guess at how long a run can last from move number `index` of `node` on, in no unit.
    pub(super) fn prospect(&self, node: Node, index: usize) -> u32 {
        let (form, target) = (self.form(node), self.target(node, index));
        let Some(&rest) = self.prospects.get(target as usize) else { return 0 };
        if self.component(node).contains(&target) {
            return rest;
        }
        let is_overdue = |(before, after)| self.must_leave(node, before) && self.must_leave(target, after);
        let hurries = form.bystanders(&form.moves[index]).any(is_overdue)
            || self.form(target).classes().all(|class| self.must_leave(target, class));
        rest.saturating_add(if hurries { 1 } else { WAIT }).min(u32::MAX - 1)
    }

    pub(super) fn bytes(&self) -> usize {
        self.links.bytes()
            + self.outlooks.bytes()
            + 4 * self.prospects.len()
            + self.turns.bytes()
            + self.spins.bytes()
    }

    /// The number of nodes.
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

    #[inline]
    pub(super) fn target(&self, node: Node, index: usize) -> Node {
        self.links.target(node, index)
    }

    /// The class that takes `action`, its move if it makes one, and the node afterwards.
    #[inline(always)]
    pub(super) fn after(&self, node: Node, action: Action) -> (u32, Option<&Move>, Node) {
        let moves = &self.form(node).moves;
        match moves.get(action as usize) {
            Some(step) => (step.class, Some(step), self.target(node, action as usize)),
            None => (action - moves.len() as u32, None, node),
        }
    }

    /// The nodes that lead to `node` and that it leads to.
    #[inline]
    pub(super) fn component(&self, node: Node) -> Range<Node> {
        self.spins.at(node).map_or(node..node + 1, |Spin { nodes, .. }| nodes.clone())
    }

    /// Whether the next visit by a member of `class` takes the run out of this component, whenever it is.
    #[inline]
    pub(super) fn must_leave(&self, node: Node, class: u32) -> bool {
        match self.spins.at(node) {
            Some(spin) => !spin.orbits[spin.orbits_at(node)[class as usize] as usize].may_stay,
            None => self.form(node).can_move(class),
        }
    }

    /// The order in which the classes at `node` can next move: 0 for now, up to [`NEVER`].
    #[inline]
    pub(super) fn turns(&self, node: Node) -> &[u8] {
        self.turns.get(self.outlooks.get((self.exit() - 1 - node) as usize))
    }

    /// Whether a page of a chain begins at `node`, and is just like the ones before and after it.
    /// Whatever comes to it in the state in which it came to the last one can skip it.
    #[inline]
    pub(super) fn repeats(&self, node: Node) -> bool {
        let (node, rest) = (node as usize, self.exit().saturating_sub(node) as usize);
        node.is_multiple_of(PAGE)
            && node.min(rest) > 2 * PAGE
            && self.spins.is_empty()
            && self.links.repeats(node - PAGE..node + 2 * PAGE)
            && self.outlooks.repeats(rest - 2 * PAGE..rest + PAGE)
    }

    /// If `other`, which may be from another graph, has every run that this has: the opening here that is like its `opening`.
    pub(super) fn counterpart(&self, other: &Self, opening: &Opening) -> Option<Opening> {
        let (Entry::Origins(ours), Entry::Origins(theirs)) = (&self.entry, &other.entry) else {
            let same = |node| self.form(node) == other.form(node) && self.moves(node).eq(other.moves(node));
            let is_like =
                self.entry == other.entry && self.exit() == other.exit() && (0..self.exit()).all(same);
            return is_like.then(|| opening.clone());
        };
        // One may have more starts, which act like others. Nodes with the same future get the same number.
        let (mut forms, mut futures) = (Interner::default(), Interner::default());
        let [here, there] = [self, other].map(|segment| {
            let mut numbers = vec![0; segment.exit() as usize];
            for node in (0..segment.exit()).rev() {
                let after =
                    segment.links.targets(node).map(|to| numbers.get(to as usize).map_or(u32::MAX, |&to| to));
                let future: Vec<u32> = after.chain([forms.insert_one(&segment.form(node)).0]).collect();
                numbers[node as usize] = futures.insert(&future).0;
            }
            numbers
        });
        let is_like = |ours: Node, theirs: Node| here[ours as usize] == there[theirs as usize];
        let is_covered = ours.iter().all(|our| theirs.iter().any(|their| is_like(our.1, their.1)));
        let &(origin, node) = ours.iter().find(|our| is_like(our.1, opening.node))?;
        (is_covered && self.spins.is_empty() && other.spins.is_empty()).then(|| Opening {
            origin,
            node,
            ..opening.clone()
        })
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
