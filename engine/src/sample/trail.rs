//! The censuses that one thread's runs have met, and where their visits led. It changes no run.

use super::classes::Awake;
use crate::interner::Interner;
use crate::system::Move;

const UNKNOWN: u32 = u32::MAX;

/// A census is one cell and then one for each class, so that a visit reads little but one cache line.
///
/// The first has the processes awake, their mask, the number of classes and that of the census. A class's has
/// its members awake and, if known, the target of their visit, the number of its move and what it counts.
type Cell = [u32; 4];

/// A visit that was followed.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    step: u32,
    pub(super) is_move: bool,
    pub(super) count: u32,
}

#[derive(Default)]
pub(super) struct Trail {
    /// Each census as words, and its first cell.
    words: Interner<u32>,
    firsts: Vec<u32>,
    cells: Vec<Cell>,
    steps: Interner<Option<Move>>,
    /// The first cell of the census that the run is at.
    at: usize,
    pub(super) hits: u64,
    pub(super) misses: u64,
}

impl Trail {
    /// Goes to the census with these `words`, whose classes have so many members awake.
    pub(super) fn enter(&mut self, words: &[u32], awake: Awake, classes: impl ExactSizeIterator<Item = u32>) {
        let (number, is_new) = self.words.insert(words);
        if is_new {
            self.firsts.push(self.cells.len() as u32);
            self.cells.push([awake.members, awake.mask, classes.len() as u32, number]);
            self.cells.extend(classes.map(|awake| [awake, UNKNOWN, 0, 0]));
        }
        (self.at, self.misses) = (self.firsts[number as usize] as usize, self.misses + 1);
    }

    /// The cell of `class` in the present census.
    #[inline]
    pub(super) fn cell(&self, class: u32) -> usize {
        self.at + 1 + class as usize
    }

    /// Notes that the visit of `cell` always leads to the present census.
    pub(super) fn link(&mut self, cell: usize, step: Option<Move>, is_move: bool, count: u32) {
        let step = 2 * self.steps.insert_one(&step).0 + u32::from(is_move);
        self.cells[cell][1..].copy_from_slice(&[self.at as u32, step, count]);
    }

    /// Follows the visit of `class` if it is known, and says who is awake then.
    #[inline]
    pub(super) fn follow(&mut self, class: u32) -> Option<(Edge, Awake)> {
        let [_, target, step, count] = self.cells[self.cell(class)];
        let &[members, mask, ..] = self.cells.get(target as usize)?;
        (self.at, self.hits) = (target as usize, self.hits + 1);
        Some((Edge { step: step / 2, is_move: step % 2 == 1, count }, Awake::of(members, mask)))
    }

    /// How the classes change along `edge`, if they do.
    #[inline]
    pub(super) fn step(&self, edge: Edge) -> Option<&Move> {
        self.steps.items().get(edge.step as usize)?.as_ref()
    }

    /// The members of each class that are awake.
    #[inline]
    pub(super) fn classes(&self) -> impl Iterator<Item = u32> {
        self.cells[self.at + 1..][..self.cells[self.at][2] as usize].iter().map(|cell| cell[0])
    }

    pub(super) fn words(&self) -> &[u32] {
        self.words.get(self.cells[self.at][3])
    }

    pub(super) fn bytes(&self) -> usize {
        self.words.bytes() + 4 * self.firsts.len() + size_of_val(&self.cells[..]) + 256 * self.steps.len()
    }
}
