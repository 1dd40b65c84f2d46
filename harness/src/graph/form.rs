//! What a node looks like, wherever it stands in the graph.

use smallvec::SmallVec;
use std::collections::VecDeque;

/// A node's classes and moves. Nodes in repeated rounds share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form {
    /// The number of processes in each class, never 0.
    pub counts: SmallVec<[u32; 4]>,
    /// The classes that can move, in order.
    pub moves: SmallVec<[Move; 1]>,
    /// Whether the run is over.
    pub finished: bool,
}

/// What happens when any member of a class visits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// The visitor's class.
    pub class: u32,
    /// The visitor's class afterwards.
    pub mover: u32,
    /// The number of classes afterwards.
    pub classes_after: u32,
    /// The new class of everybody else, by old class. Empty if no number changes.
    pub(super) renumbering: SmallVec<[u32; 4]>,
}

impl Form {
    /// The move that a visit by `class` makes, and its index.
    #[inline]
    pub fn move_of(&self, class: u32) -> Option<(usize, &Move)> {
        self.moves.iter().enumerate().find(|(_, step)| step.class == class)
    }

    /// Whether a visit by `class` is a move.
    #[inline]
    pub fn can_move(&self, class: u32) -> bool {
        self.move_of(class).is_some()
    }

    /// The classes, by number.
    #[inline]
    pub fn classes(&self) -> std::ops::Range<u32> {
        0..self.counts.len() as u32
    }

    /// The classes that have a member other than the mover, each with its class after `step`.
    #[inline]
    pub fn bystanders<'a>(&'a self, step: &'a Move) -> impl Iterator<Item = (u32, u32)> + 'a {
        let remains = move |&class: &u32| class != step.class || self.counts[class as usize] > 1;
        self.classes().filter(remains).map(|class| (class, step.after(class)))
    }
}

impl Move {
    /// Renumbers a queue for each class, from which the mover has been taken. Queues that merge
    /// stay sorted by `key`. `spare` holds empty queues, kept for their allocations.
    #[inline]
    pub(crate) fn regroup<T>(
        &self,
        form: &Form,
        queues: &mut Vec<VecDeque<T>>,
        spare: &mut Vec<VecDeque<T>>,
        key: impl Fn(&T) -> u64,
    ) {
        if self.renumbering.is_empty() {
            return;
        }
        spare.resize_with(self.classes_after as usize, VecDeque::new);
        for (old, new) in form.bystanders(self) {
            let (from, into) = (&mut queues[old as usize], &mut spare[new as usize]);
            if into.is_empty() {
                std::mem::swap(from, into);
            } else {
                into.append(from);
                into.make_contiguous().sort_by_key(&key);
            }
        }
        std::mem::swap(queues, spare);
    }

    /// The new class of a process in `class` that is not the mover.
    #[inline]
    pub fn after(&self, class: u32) -> u32 {
        self.renumbering().after(class)
    }

    /// [`after`](Self::after), looked up once for a hot loop.
    #[inline]
    pub(crate) fn renumbering(&self) -> Renumbering<'_> {
        Renumbering(&self.renumbering)
    }
}

/// The new class of each process that is not the mover.
#[derive(Clone, Copy)]
pub(crate) struct Renumbering<'a>(&'a [u32]);

impl Renumbering<'_> {
    pub(crate) const NONE: Self = Self(&[]);

    #[inline]
    pub(crate) fn after(self, class: u32) -> u32 {
        self.0.get(class as usize).copied().unwrap_or(class)
    }
}
