//! A graph as a sequence of segments, in which repeated rounds are one and the same.
//!
//! A cut is a node that every run passes once, entered by a move for which everybody else was idle
//! and after which they are all in one class. One wheel is then best for the adversary: the others
//! came just before the mover. So a segment's ceiling from that wheel holds however it is reached.

use super::condensation::{Condensation, END};
use super::segment::{Entry, Segment};
use crate::explore::{Graph, Links, Node};
use crate::system::{Form, Move};
use crate::{Progress, Result};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// A cut takes the memory of many nodes, so after this many, no segment is made this short.
const MANY_CUTS: usize = 1 << 14;
const SHORT: Node = 256;

#[derive(Clone)]
pub(super) struct Cuts {
    pub(super) segments: Arc<[Segment]>,
    /// Indexes into `segments`, in the order of a run.
    pub(super) sequence: Vec<usize>,
}

impl Cuts {
    /// Cuts wherever possible.
    pub(super) fn new(graph: &Graph, order: &Condensation, progress: &dyn Progress) -> Result<Self> {
        let (mut known, mut segments, mut sequence) = (FxHashMap::default(), Vec::new(), Vec::new());
        let (mut entry, mut first) = (origins(graph, order), 0);
        let ends = find_cuts(graph, order, progress)?.into_iter().map(|(place, entry)| (place, Some(entry)));
        for (end, next) in ends.chain([(order.len(), None)]) {
            progress.proceed()?;
            let links = relink(graph, order, first..end, |_| 0);
            sequence.push(*known.entry((entry.clone(), links)).or_insert_with(|| {
                segments.push(first..end);
                segments.len() - 1
            }));
            (entry, first) = (next.unwrap_or(entry), end);
        }
        let mut known: Vec<_> = known.into_iter().collect();
        known.sort_by_key(|&(_, index)| index);
        let segment = |(((entry, links), _), places): (_, Range<Node>)| {
            let inside = order.cycles.iter().filter(|cycle| places.contains(&cycle.start));
            let cycles = inside.map(|cycle| cycle.start - places.start..cycle.end - places.start);
            Segment::new(graph, links, entry, cycles)
        };
        Ok(Self { segments: known.into_iter().zip(segments).map(segment).collect(), sequence })
    }

    /// The graph as one segment, in which a move to the graph's end node i leads to the exit plus i.
    pub(super) fn none(graph: &Graph, order: &Condensation) -> Self {
        let links = relink(graph, order, 0..order.len(), |end| end);
        let whole = Segment::new(graph, links, origins(graph, order), order.cycles.iter().cloned());
        Self { segments: [whole].into(), sequence: vec![0] }
    }

    pub(super) fn bytes(&self) -> usize {
        self.segments.iter().map(Segment::bytes).sum()
    }
}

fn origins(graph: &Graph, order: &Condensation) -> Entry {
    let placed = graph.origins.iter().map(|origin| order.place(origin.node)).enumerate();
    Entry::Origins(placed.filter(|&(_, place)| place != END).collect())
}

fn find_cuts(graph: &Graph, order: &Condensation, progress: &dyn Progress) -> Result<Vec<(Node, Entry)>> {
    let origins = graph.origins.iter().map(|origin| order.place(origin.node));
    // The furthest place that anything so far leads to, and the entry there if all of it agrees on one.
    let (mut furthest, mut entry) =
        (origins.filter(|&place| place != END).max().unwrap_or(0), None::<[u32; 2]>);
    let mut cuts = Vec::new();
    for place in 0..order.len() {
        if place.is_multiple_of(1 << 16) {
            progress.proceed()?;
        }
        if place == furthest && entry.is_some() {
            let last = cuts.last().map_or(0, |&(place, _)| place);
            let worth_it = cuts.len() < MANY_CUTS || place - last >= SHORT;
            let fits = worth_it && order.cycle(place).is_none_or(|cycle| cycle.start == place);
            cuts.extend(
                entry.take().filter(|_| fits).map(|[mover, others]| (place, Entry::Cut { mover, others })),
            );
        }
        let node = order.node(place);
        for (index, target) in graph.links.targets(node).map(|target| order.place(target)).enumerate() {
            let offered = || entry_after(graph.form(node), &graph.form(node).moves[index]);
            if target > furthest {
                (furthest, entry) = (target, offered());
            } else if target == furthest && entry.is_some() && entry != offered() {
                entry = None;
            }
        }
    }
    Ok(cuts)
}

/// The classes of the mover and of the others, if a cut may follow `step`.
#[inline]
fn entry_after(form: &Form, step: &Move) -> Option<[u32; 2]> {
    let (_, others) = form.bystanders(step).next()?;
    let alike = form.bystanders(step).all(|(before, after)| after == others && !form.can_move(before));
    alike.then_some([step.mover, others])
}

/// The nodes at `places`, numbered from 0. A move to any other node leads to the exit plus `beyond` of it.
fn relink(graph: &Graph, order: &Condensation, places: Range<Node>, beyond: impl Fn(Node) -> Node) -> Links {
    let (mut links, mut targets) = (Links::default(), Vec::new());
    let renumber = |target| match order.place(target) {
        place if place < places.end => place - places.start,
        _ => places.len() as Node + beyond(target),
    };
    for node in places.clone().map(|place| order.node(place)) {
        targets.clear();
        targets.extend(graph.links.targets(node).map(renumber));
        links.push(graph.links.form(node), &targets);
    }
    links
}
