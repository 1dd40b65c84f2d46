//! What a state looks like, wherever it stands in the graph.

use smallvec::SmallVec;
use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::Arc;

/// A state's classes and moves. States in repeated rounds share one, and most others share their moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form<Moves = Arc<[Move]>> {
    /// The number of actors in each class, never 0. A random scheduler draws among all of them.
    pub counts: SmallVec<[u32; 6]>,
    /// The moves, class by class. Those of one class are the branches of its action.
    pub moves: Moves,
    /// Whether the run is over.
    pub finished: bool,
    /// A bit for each condition that is judged here, and does not hold.
    pub unmet: u64,
    /// Whether a search stopped before it came to this state, so that nothing is known of it.
    pub unexplored: bool,
}

/// A form that is being written.
pub type Draft = Form<Vec<Move>>;

/// One thing that may happen when any member of a class acts. Only shared memory says here where
/// actors go. Other systems are [asked](super::System::classes_after).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move {
    /// The visitor's class.
    pub class: u32,
    /// The visitor's class afterwards.
    pub mover: u32,
    /// The number of classes afterwards.
    pub classes_after: u32,
    /// The number of its [`Branch`](super::Branch).
    pub branch: u32,
    /// The new class of everybody else.
    pub renumbering: Renumbering,
}

impl<Moves: Deref<Target = [Move]>> Form<Moves> {
    /// The same, with other `moves`.
    #[inline]
    pub(crate) fn with<Other>(&self, moves: Other) -> Form<Other> {
        let &Self { finished, unmet, unexplored, .. } = self;
        Form { counts: SmallVec::from_slice(&self.counts), moves, finished, unmet, unexplored }
    }

    /// The first move of `class`, and its index.
    #[inline]
    pub fn move_of(&self, class: u32) -> Option<(usize, &Move)> {
        self.moves.iter().enumerate().find(|(_, step)| step.class == class)
    }

    /// The indexes of the moves of `class`.
    #[inline]
    pub fn moves_of(&self, class: u32) -> std::ops::Range<usize> {
        self.moves.partition_point(|step| step.class < class)
            ..self.moves.partition_point(|step| step.class <= class)
    }

    /// Whether the run is not over, and nobody can move.
    pub fn is_deadlock(&self) -> bool {
        !self.finished && self.moves.is_empty() && !self.unexplored
    }

    /// Whether a visit by `class` can be a move.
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
        if self.renumbering == Renumbering::None {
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
        self.renumbering.after(class)
    }
}

/// The new class of each process that is not the mover.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Renumbering {
    /// No number changes.
    #[default]
    None,
    /// One class is gone, or one is new, or both. `u32::MAX` stands for no class.
    Shift {
        /// The old number of the class that is gone.
        removed: u32,
        /// The number of the new class.
        inserted: u32,
    },
    /// The new number of each class.
    Table(SmallVec<[u32; 4]>),
}

impl Renumbering {
    /// The new number of `class`.
    #[inline]
    pub fn after(&self, class: u32) -> u32 {
        match *self {
            Self::None => class,
            Self::Shift { removed, inserted } => {
                let closed = class - u32::from(class > removed);
                closed + u32::from(closed >= inserted)
            }
            Self::Table(ref table) => table.get(class as usize).copied().unwrap_or(class),
        }
    }
}
