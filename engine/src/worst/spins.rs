//! The components of a segment that have a cycle, and who can visit without ending a stay in one.
//!
//! A process who does not come is carried from class to class by the others' moves. An **orbit** is
//! all the places that he can be carried to inside the component. If no visit from an orbit stays in
//! the component, then a run leaves it by the time that one of those processes is due.

use super::segment::Segment;
use crate::explore::Node;
use std::ops::Range;

#[derive(Clone, Copy, Default)]
pub(super) struct Orbit {
    /// Its processes, who are equally many at every node.
    pub(super) members: u32,
    /// Whether some visit by one of them, at some node, stays in the component.
    pub(super) may_stay: bool,
}

/// A strongly connected component with a cycle.
#[derive(Clone)]
pub(super) struct Spin {
    pub(super) nodes: Range<Node>,
    pub(super) orbits: Vec<Orbit>,
    /// Whether every orbit may stay, so that a fair run can stay for ever.
    pub(super) is_fair: bool,
    /// The orbit of each class of each node, and where each node's classes begin in that.
    orbit_of: Vec<u32>,
    firsts: Vec<u32>,
}

impl Spin {
    fn new(segment: &Segment, nodes: Range<Node>) -> Self {
        let mut firsts = vec![0];
        for node in nodes.clone() {
            firsts.push(firsts[firsts.len() - 1] + segment.form(node).counts.len() as u32);
        }
        let seat = |node: Node, class: u32| firsts[(node - nodes.start) as usize] + class;
        let inner = |node| segment.moves(node).filter(|(_, target)| nodes.contains(target));
        // A forest of seats, in which a parent is never after its child.
        let mut parents: Vec<u32> = (0..firsts[nodes.len()]).collect();
        for (node, (step, target)) in nodes.clone().flat_map(|node| inner(node).map(move |to| (node, to))) {
            for (before, after) in segment.form(node).bystanders(step).chain([(step.class, step.mover)]) {
                let [one, other] = [seat(node, before), seat(target, after)].map(|at| root(&mut parents, at));
                parents[one.max(other) as usize] = one.min(other);
            }
        }
        let (mut orbit_of, mut orbits) = (parents, Vec::<Orbit>::new());
        for node in nodes.clone() {
            let form = segment.form(node);
            for (class, at) in form.classes().map(|class| (class, seat(node, class) as usize)) {
                let (parent, next) = (orbit_of[at] as usize, orbits.len() as u32);
                orbit_of[at] = if parent == at { next } else { orbit_of[parent] };
                orbits.extend((parent == at).then(Orbit::default));
                let orbit = &mut orbits[orbit_of[at] as usize];
                orbit.members += if node == nodes.start { form.counts[class as usize] } else { 0 };
                orbit.may_stay |= form.moves_of(class).is_empty();
            }
            for (step, _) in inner(node) {
                orbits[orbit_of[seat(node, step.class) as usize] as usize].may_stay = true;
            }
        }
        Self { is_fair: orbits.iter().all(|orbit| orbit.may_stay), nodes, orbits, orbit_of, firsts }
    }

    /// The orbit of each class at `node`.
    #[inline]
    pub(super) fn orbits_at(&self, node: Node) -> &[u32] {
        let index = (node - self.nodes.start) as usize;
        &self.orbit_of[self.firsts[index] as usize..self.firsts[index + 1] as usize]
    }
}

fn root(parents: &mut [u32], mut at: u32) -> u32 {
    while parents[at as usize] != at {
        parents[at as usize] = parents[parents[at as usize] as usize];
        at = parents[at as usize];
    }
    at
}

#[derive(Clone, Default)]
pub(super) struct Spins {
    all: Vec<Spin>,
    /// For each node up to the last that is in one, its index in `all`, or a number beyond.
    of: Vec<u32>,
}

impl Spins {
    pub(super) fn new(segment: &Segment, cycles: impl Iterator<Item = Range<Node>>) -> Self {
        let mut spins = Self::default();
        for nodes in cycles {
            spins.of.resize(nodes.start as usize, u32::MAX);
            spins.of.resize(nodes.end as usize, spins.all.len() as u32);
            spins.all.push(Spin::new(segment, nodes));
        }
        spins
    }

    #[inline]
    pub(super) fn at(&self, node: Node) -> Option<&Spin> {
        self.all.get(*self.of.get(node as usize)? as usize)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn any_is_fair(&self) -> bool {
        self.all.iter().any(|spin| spin.is_fair)
    }

    pub(super) fn bytes(&self) -> usize {
        let of = |spin: &Spin| 160 + 8 * spin.orbits.len() + 4 * (spin.orbit_of.len() + spin.firsts.len());
        self.all.iter().map(of).sum::<usize>() + 4 * self.of.len()
    }
}
