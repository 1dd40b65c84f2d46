//! The wheel: who is due at each of the next b + 1 steps.
//!
//! A slot holds a class or is free. At a free slot anybody may come, and his old slot becomes free.

use super::segment::{Entry, Segment};
use crate::explore::Node;

/// The slots from the next step on, as runs of a class, or of `None` for free slots.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Wheel(Vec<(Option<u32>, u64)>);

impl Wheel {
    /// The wheel whose free slots all come first, and then these runs of classes.
    pub(super) fn packed(b: u64, runs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut wheel = Self::default();
        wheel.push(None, b + 1 - runs.clone().map(|(_, count)| u64::from(count)).sum::<u64>());
        runs.for_each(|(class, count)| wheel.push(Some(class), count.into()));
        wheel
    }

    pub(super) fn push(&mut self, slot: Option<u32>, count: u64) {
        match self.0.last_mut() {
            Some(last) if last.0 == slot => last.1 += count,
            _ if count > 0 => self.0.push((slot, count)),
            _ => {}
        }
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = (Option<u32>, u64)> {
        self.0.iter().copied()
    }
}

/// Where a run through a segment begins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Opening {
    /// The index of the graph's origin, in the first segment.
    pub(super) origin: usize,
    pub(super) node: Node,
    pub(super) wheel: Wheel,
}

impl Opening {
    /// After a cut, with this wheel.
    pub(super) fn at_cut(wheel: Wheel) -> Self {
        Self { origin: 0, node: 0, wheel }
    }

    /// A few openings worth trying: at each origin, one with each class in the last slots.
    pub(super) fn likely(segment: &Segment, n: usize, b: u64) -> Box<dyn Iterator<Item = Self> + '_> {
        match &segment.entry {
            &Entry::Cut { mover, others } => {
                let wheel = Wheel::packed(b, [(others, n as u32 - 1), (mover, 1)].into_iter());
                Box::new([Self::at_cut(wheel)].into_iter())
            }
            Entry::Origins(origins) => Box::new(origins.iter().flat_map(move |&(origin, node)| {
                let form = segment.form(node);
                form.classes().map(move |last| {
                    let order = form.classes().filter(move |&class| class != last).chain([last]);
                    Self {
                        origin,
                        node,
                        wheel: Wheel::packed(b, order.map(|class| (class, form.counts[class as usize]))),
                    }
                })
            })),
        }
    }

    /// Openings from which the adversary can do whatever he can do in the segment at all.
    pub(super) fn all(segment: &Segment, n: usize, b: u64) -> Box<dyn Iterator<Item = Self> + '_> {
        let Entry::Origins(origins) = &segment.entry else { return Self::likely(segment, n, b) };
        Box::new(origins.iter().flat_map(move |&(origin, node)| {
            let form = segment.form(node);
            let sorted =
                form.classes().flat_map(|class| (0..form.counts[class as usize]).map(move |_| class));
            std::iter::successors(Some(sorted.collect::<Vec<_>>()), |order| next_order(order)).map(
                move |order| Self {
                    origin,
                    node,
                    wheel: Wheel::packed(b, order.iter().map(|&class| (class, 1))),
                },
            )
        }))
    }
}

/// The next arrangement in dictionary order.
fn next_order(order: &[u32]) -> Option<Vec<u32>> {
    let pivot = order.windows(2).rposition(|pair| pair[0] < pair[1])?;
    let mut next = order.to_vec();
    next.swap(pivot, order.iter().rposition(|&class| class > order[pivot])?);
    next[pivot + 1..].reverse();
    Some(next)
}
